"""Flat shapes and words that face the camera. They are ordinary objects, so they show in every view and render."""

import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Euler

from ....engine.film.look import INK, TILT
from ....engine.messages import Message
from ....engine.reports.palette import rgb
from ...language import translated
from ..body.nodes import ink, material
from ..data import quad_mesh, set_colours, srgb_to_linear

FACING_CAMERA = Euler((np.pi / 2 - TILT, 0, 0))
SCREEN_AXES = np.array(FACING_CAMERA.to_matrix())
"""Its columns point right, up and toward the camera, so `points @ SCREEN_AXES` gives screen coordinates."""
CIRCLE = np.stack([wave(np.linspace(0, 2 * np.pi, 49)) for wave in (np.cos, np.sin)], axis=1)
_LAYER = 0.002


class Box(NamedTuple):
    """A rectangle on screen, in metres."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def holds(self, x: float, y: float) -> bool:
        """Say whether a point is inside."""
        return self.left <= x < self.right and self.bottom <= y < self.top

    def overlap(self, other: "Box") -> float:
        """Return the area that two boxes share."""
        across = min(self.right, other.right) - max(self.left, other.left)
        return max(across, 0) * max(min(self.top, other.top) - max(self.bottom, other.bottom), 0)

    def union(self, other: "Box") -> "Box":
        """Return the smallest box that holds both."""
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


def _is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in "WF"


def text_width(text: str, size: float) -> float:
    """Estimate a line's width, a little over what Blender's font needs."""
    return size * sum(1.02 if _is_wide(letter) else 0.85 if letter in "mwMW" else 0.45 for letter in text)


def set_text(curve: bpy.types.TextCurve, text: str) -> None:
    """Set the words, a little bolder to stay legible; but not Chinese ones, whose strokes Blender 4.5 would drop."""
    curve.body = text
    curve.offset, curve.space_line = (0, 1.15) if any(map(_is_wide, text)) else (0.008 * curve.size, 1)


@dataclass
class Drawing:
    """Gathers flat shapes into one mesh. Coordinates are metres across and up the screen; later shapes lie on top."""

    collection: bpy.types.Collection
    depth: float
    """How far toward the camera it lies."""
    _corners: list[np.ndarray] = field(default_factory=list)
    _colours: list[np.ndarray] = field(default_factory=list)

    def quads(self, corners: np.ndarray, colours: np.ndarray | str) -> None:
        """Add (n, 4, 2) corners, anticlockwise. Colours are sRGB for all, for each quad (n, 1, 3), or each corner."""
        depths = np.full((*corners.shape[:2], 1), self.depth + _LAYER * len(self._corners))
        self.world_quads(np.dstack([corners, depths]) @ SCREEN_AXES.T, colours)

    def world_quads(self, corners: np.ndarray, colours: np.ndarray | str) -> None:
        """Add quads whose (n, 4, 3) corners are in the world."""
        kept = ~np.isnan(corners).any(axis=(1, 2))
        colours = rgb(colours) if isinstance(colours, str) else colours
        self._corners.append(corners[kept].reshape(-1, 3))
        self._colours.append(np.broadcast_to(colours, (len(corners), 4, 3))[kept].reshape(-1, 3))

    def box(self, box: Box, colour: str) -> None:
        """Fill a box with one colour."""
        self.cells(box, rgb(colour)[None, None])

    def cells(self, box: Box, colours: np.ndarray) -> None:
        """Fill a box with a grid of (rows, columns, 3) colours, from the top left."""
        rows, columns = colours.shape[:2]
        x, y = np.meshgrid(np.linspace(box.left, box.right, columns + 1), np.linspace(box.top, box.bottom, rows + 1))
        grid = np.dstack([x, y])
        corners = np.stack([grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:], grid[:-1, :-1]], axis=2)
        self.quads(corners.reshape(-1, 4, 2), colours.reshape(-1, 1, 3))

    def band(self, lower: np.ndarray, upper: np.ndarray, colour: str) -> None:
        """Fill between two (n, 2) lines. NaN leaves a gap."""
        self.quads(np.stack([lower[:-1], lower[1:], upper[1:], upper[:-1]], axis=1), colour)

    def ring(self, x: float, y: float, inner: float, outer: float, colour: str) -> None:
        """Fill between two radii."""
        self.band((x, y) + CIRCLE * outer, (x, y) + CIRCLE * inner, colour)

    def line(self, points: np.ndarray, width: float, colour: str) -> None:
        """Draw a line through (n, 2) points. NaN leaves a gap."""
        along = np.gradient(points, axis=0)
        aside = along[:, ::-1] * (-1, 1) * width / 2 / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
        self.band(points - aside, points + aside, colour)

    def text(
        self,
        text: str,
        x: float,
        y: float,
        size: float,
        colour: str = INK,
        align: str = "CENTER",
        room: float = np.inf,
    ) -> bpy.types.Object:
        """Add words above the shapes, centred on `y` and shrunk to fit in `room`. Only a `Message` is translated."""
        text = translated(text) if isinstance(text, Message) else text
        curve = bpy.data.curves.new("Words", "FONT")
        curve.align_x, curve.align_y, curve.resolution_u = align, "CENTER", 3
        curve.size = size * min(1, room / max(*(text_width(line, size) for line in text.split("\n")), 1e-9))
        set_text(curve, text)
        curve.materials.append(ink(colour))
        words = bpy.data.objects.new("Words", curve)
        words.location, words.rotation_euler = SCREEN_AXES @ (x, y, self.depth + 0.3), FACING_CAMERA
        words.color = srgb_to_linear(rgb(colour))
        return self.link(words)

    def link(self, item: bpy.types.Object) -> bpy.types.Object:
        """Put an object among the overlays, where it cannot be selected and casts no shadow."""
        item.hide_select, item.visible_shadow = True, False
        self.collection.objects.link(item)
        return item

    def finish(self, name: str) -> bpy.types.Object | None:
        """Make one object of all the shapes, if there are any."""
        if not sum(map(len, self._corners)):
            return None
        vertices = np.concatenate(self._corners)
        mesh = quad_mesh(name, vertices, np.arange(len(vertices)).reshape(-1, 4))
        set_colours(mesh, srgb_to_linear(np.concatenate(self._colours)))
        mesh.materials.append(material("Paper"))
        return self.link(bpy.data.objects.new(name, mesh))
