"""Collects what the participant's window shows, as plain triangles and labels. None of it is ever Blender data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import blf
import numpy as np

from ...engine.film.look import INK
from ...engine.film.wrapping import wrap_text
from ...engine.reports.palette import rgb
from ..language import translated
from ..scene.overlays.drawing import Box

WIDTH, HEIGHT = 1280, 720
"""A canvas is laid out at least this large, and scaled to the window."""

_SIDES = 16
_LINE_SPACING, _PARAGRAPH_WIDTH = 1.45, 860


class Label(NamedTuple):
    """One line of text, already translated and placed."""

    text: str
    x: float
    """Where its left end is."""
    y: float
    """Where its middle is."""
    size: float
    colour: str


class ClickTarget(NamedTuple):
    """An area that can be clicked, and what each button does there."""

    name: str
    box: Box
    click: Callable[[], None]
    right_click: Callable[[], None] | None = None


def contains(box: Box, point: tuple[float, float]) -> bool:
    """Whether a point lies in a box."""
    return box.left <= point[0] < box.right and box.bottom <= point[1] < box.top


def inset(box: Box, by: float) -> Box:
    """Shrink a box by a margin on every side."""
    return Box(box.left + by, box.bottom + by, box.right - by, box.top - by)


@dataclass
class Canvas:
    """One screen being drawn, measured from the bottom left. Later shapes lie on earlier ones, and labels on all."""

    width: float
    height: float
    scale: float = 1.0
    """How many pixels make one unit."""
    pointer: tuple[float, float] = (-1, -1)
    corners: list[np.ndarray] = field(default_factory=list)
    colours: list[np.ndarray] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    targets: list[ClickTarget] = field(default_factory=list)

    def triangles(self, corners: np.ndarray, colours: np.ndarray) -> None:
        """Add triangles: (..., 3, 2) corners, with RGBA that broadcasts to them."""
        self.corners.append(corners.reshape(-1, 2))
        self.colours.append(np.broadcast_to(colours, (*corners.shape[:-1], 4)).reshape(-1, 4))

    def box(self, box: Box, colour: str) -> None:
        """Add a filled rectangle."""
        corners = np.array([box[:2], (box.right, box.bottom), box[2:], (box.left, box.top)])
        self.triangles(corners[[[0, 1, 2], [0, 2, 3]]], np.append(rgb(colour), 1))

    def dots(self, centres: np.ndarray, radius: float, colour: str) -> None:
        """Add filled circles."""
        self.lines(centres, centres, 2 * radius, colour)

    def lines(self, starts: np.ndarray, ends: np.ndarray, width: float, colour: str) -> None:
        """Add lines with round ends. Their edge fades over one pixel, so that slow movement does not flicker."""
        run = ends - starts
        angles = np.arctan2(run[:, 1], run[:, 0])[:, None] + _HALF_TURNS
        outward = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
        centres = np.repeat(np.stack([ends, starts], axis=1), _SIDES // 2, axis=1)
        inner, outer = (centres + outward * (width + fade / self.scale) / 2 for fade in (-1, 1))
        self.triangles(np.concatenate([inner, outer], axis=1)[:, _CAPSULE], _capsule_colours(colour))

    def measure(self, text: str, size: float) -> float:
        """Return the width of a line of text."""
        blf.size(0, size * self.scale)
        return float(blf.dimensions(0, text)[0]) / self.scale

    def text(
        self, text: str, x: float, y: float, size: float, colour: str = INK, anchor: float = 0.5, translate: bool = True
    ) -> None:
        """Add a line of text. `anchor` is the share of it that lies left of `x`."""
        text = translated(text) if translate else text
        self.labels.append(Label(text, x - anchor * self.measure(text, size), y, size, colour))

    def wrapped(self, text: str, size: float, width: float) -> list[str]:
        """Break text into lines that fit a width."""
        return wrap_text(text, width, lambda line: self.measure(line, size))

    def paragraph(self, text: str, top: float, size: float, colour: str = INK) -> float:
        """Add centred, wrapped text, and return the height of its bottom edge."""
        for line in self.wrapped(translated(text), size, _PARAGRAPH_WIDTH):
            self.text(line, self.width / 2, top - size * _LINE_SPACING / 2, size, colour, translate=False)
            top -= size * _LINE_SPACING
        return top

    def target_at(self, point: tuple[float, float]) -> ClickTarget | None:
        """Return the topmost target under a point, if any."""
        return next((target for target in reversed(self.targets) if contains(target.box, point)), None)


def _capsule_colours(colour: str) -> np.ndarray:
    return np.c_[np.tile(rgb(colour), (2 * _SIDES, 1)), np.repeat([1, 0], _SIDES)][_CAPSULE]


_HALF_TURN = np.linspace(-np.pi / 2, np.pi / 2, _SIDES // 2)
_HALF_TURNS = np.concatenate([_HALF_TURN, _HALF_TURN + np.pi])
_CAPSULE = np.array(
    [(0, i, i + 1) for i in range(1, _SIDES - 1)]
    + [(i, j, _SIDES + k) for i in range(_SIDES) for k in [(i + 1) % _SIDES] for j in (k, _SIDES + i)]
)
"""A fan over the solid outline, then a band from it to the clear one."""
