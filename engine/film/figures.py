"""Draws the mannequin, a flat-shaded quad at a time from back to front, which needs no OpenGL."""

from typing import TYPE_CHECKING

import numpy as np

from ..motion import quaternions as q
from ..motion.kinematics import Animation
from ..motion.series import rotate_z, unit
from ..motion.skeleton import BONE_HEADS
from ..reports.palette import rgb
from .look import DARK, TILT
from .mannequin import mannequin

if TYPE_CHECKING:
    from PIL.ImageDraw import ImageDraw

_LIGHT = unit(np.array([-0.35, -0.45, 0.82]))
_AMBIENT = 0.48
_DARK = rgb(DARK)[None]
_BLOCK = 64
"""Frames that are posed together."""


def to_screen(points: np.ndarray, view: float, tilt: float = TILT) -> np.ndarray:
    """Carry points to metres right, down and toward a camera that stands `view` degrees round."""
    screen = np.array([[1, 0, 0], [0, -np.sin(tilt), -np.cos(tilt)], [0, -np.cos(tilt), np.sin(tilt)]])
    return rotate_z(points, -np.radians(view)) @ screen.T


class Figure:
    """A mannequin that plays an animation, as seen from one side."""

    def __init__(
        self, animation: Animation, view: float, detail: float, girth: float = 1.0, tilt: float = TILT
    ) -> None:
        shape = mannequin(animation.rest, girth, detail)
        self._vertices, self._quads = np.concatenate(shape.vertices).T.copy(), np.concatenate(shape.quads).T.copy()
        self._columns = np.concatenate(shape.columns)[self._quads[0]]
        # Most vertices move with one bone, so there are few distinct blends.
        weights = np.concatenate(shape.weights)
        differs = np.r_[True, np.diff(weights, axis=0).any(axis=1)]
        self._blends, self._blend_of_vertex = weights[differs], differs.cumsum() - 1
        positions, self._rotations = animation.forward_kinematics()
        self._heads, self._view, self._tilt = animation.rest[BONE_HEADS], view, tilt
        self.joints = to_screen(positions, view, tilt)
        """(frames, joints, 3) on screen."""
        self._block, self._matrices = -1, np.empty(0)

    def quads(self, frame: int, colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the (n, 4, 3) quads that face the camera, and their lit colours, given one for each segment."""
        *axes, origins = self._posed(frame).take(self._blend_of_vertex, axis=2)
        vertices = sum(map(np.multiply, axes, self._vertices), origins)
        corners = vertices.take(self._quads, axis=1)
        (ax, ay, az), (bx, by, bz) = corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]
        normals = np.array([az * by - ay * bz, ax * bz - az * bx, ay * bx - ax * by])
        normals = normals.take(facing := np.flatnonzero(normals[2] > 0), axis=1)
        light = _AMBIENT + (1.08 - _AMBIENT) * np.maximum(_LIGHT @ normals / np.linalg.norm(normals, axis=0), 0)
        unlit = np.concatenate([colours, _DARK]).take(self._columns[facing], axis=0)
        return corners.take(facing, axis=2).T, np.minimum(unlit * light[:, None], 1)

    def _posed(self, frame: int) -> np.ndarray:
        """Return (4, 3, blends): each blend's three axes and its origin on screen."""
        block, within = divmod(frame, _BLOCK)
        if block != self._block:
            frames = slice(block * _BLOCK, (block + 1) * _BLOCK)
            axes = to_screen(q.rotate(self._rotations[frames, :, None], np.eye(3)), self._view, self._tilt)
            origins = self.joints[frames, BONE_HEADS] - np.einsum("bi,fbij->fbj", self._heads, axes)
            bones = np.concatenate([axes, origins[:, :, None]], axis=2)
            self._block, self._matrices = block, np.moveaxis(bones, 1, -1) @ self._blends.T
        return self._matrices[within]


def back_to_front(
    corners: np.ndarray, colours: np.ndarray, origin: np.ndarray, scale: float
) -> tuple[np.ndarray, np.ndarray]:
    """Sort quads for painting, and place them with `origin` at the top left and `scale` pixels to a metre."""
    x, y, depths = corners.T
    order = depths.sum(axis=0).argsort()
    places = np.array([x - origin[0], y - origin[1]]).take(order, axis=2) * scale
    return places.T, colours.take(order, axis=0)


def draw_quads(draw: "ImageDraw", corners: np.ndarray, colours: np.ndarray, origin: np.ndarray, scale: float) -> None:
    """Paint quads `back_to_front` on a picture that holds other things. A `Canvas` is quicker."""
    places, colours = back_to_front(corners, colours, origin, scale)
    inks = (255 * colours).astype(int) @ (1, 1 << 8, 1 << 16)
    for place, ink in zip(places.round().reshape(-1, 8).tolist(), inks.tolist(), strict=True):
        draw.polygon(place, ink)
