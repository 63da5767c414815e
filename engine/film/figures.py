"""Draws the mannequin, a flat-shaded quad at a time from back to front, which needs no OpenGL."""

from typing import TYPE_CHECKING

import numpy as np

from ..motion import quaternions as q
from ..motion.kinematics import Animation
from ..motion.series import cross, rotate_z, unit
from ..motion.skeleton import BONE_HEADS
from ..reports.palette import rgb
from .look import DARK, TILT
from .mannequin import mannequin

if TYPE_CHECKING:
    from PIL.ImageDraw import ImageDraw

_LIGHT = unit(np.array([-0.35, -0.45, 0.82]))
_AMBIENT = 0.48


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
        self._vertices, self._quads = np.concatenate(shape.vertices), np.concatenate(shape.quads)
        self._weights, self._columns = np.concatenate(shape.weights), np.concatenate(shape.columns)[self._quads[:, 0]]
        positions, self._rotations = animation.forward_kinematics()
        self._heads, self._view, self._tilt = animation.rest[BONE_HEADS], view, tilt
        self.joints = to_screen(positions, view, tilt)
        """(frames, joints, 3) on screen."""

    def quads(self, frame: int, colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the (n, 4, 3) quads that face the camera, and their lit colours, given one for each segment."""
        axes = to_screen(q.rotate(self._rotations[frame][:, None], np.eye(3)), self._view, self._tilt)
        origins = self.joints[frame, BONE_HEADS] - np.einsum("bi,bij->bj", self._heads, axes)
        blended = (self._weights @ axes.reshape(-1, 9)).reshape(-1, 3, 3)
        corners = (np.einsum("vi,vij->vj", self._vertices, blended) + self._weights @ origins)[self._quads]
        normals = -unit(cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]))
        facing = normals[:, 2] > 0
        light = _AMBIENT + (1.08 - _AMBIENT) * np.maximum(normals[facing] @ _LIGHT, 0)
        return corners[facing], np.minimum(np.r_[colours, [rgb(DARK)]][self._columns[facing]] * light[:, None], 1)


def draw_quads(draw: "ImageDraw", corners: np.ndarray, colours: np.ndarray, origin: np.ndarray, scale: float) -> None:
    """Paint quads from the furthest to the nearest, with `origin` at the top left and `scale` pixels to a metre."""
    order = corners[..., 2].sum(axis=1).argsort()
    places = ((corners[order, :, :2] - origin) * scale).round().reshape(-1, 8).tolist()
    inks = (255 * colours[order]).astype(int) @ (1, 1 << 8, 1 << 16)
    for place, ink in zip(places, inks.tolist(), strict=True):
        draw.polygon(place, ink)
