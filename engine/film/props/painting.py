"""Poses a prop's own meshes for the videos, which paint quads from the furthest to the nearest."""

import numpy as np

from ...motion import quaternions as q
from ...motion.series import cross, length, unit
from ...props import prop_path
from ...props.viewing import reach_of
from ..figures import to_screen
from .parts import Part, prop_parts
from .shapes import Shape, Y

_SMALLEST = 6e-5
"""Square metres. A smaller quad is not worth painting."""
_LIGHT = unit(np.array([0.3, -0.5, 0.8]))


class PropFigure:
    """A prop that some (frames, holders, joints, 3) dancers carry, as seen from `view` degrees round."""

    def __init__(self, prop: str, dancers: np.ndarray, fps: float, view: float, tilt: float) -> None:
        self._path, self._to_screen = prop_path(prop, dancers, fps), to_screen(np.eye(3), view, tilt)
        self._parts = [part._replace(shape=_coarse(part.shape)) for part in prop_parts(prop, self._path)]
        self._colours = np.concatenate([shape.colours[shape.quads].max(axis=1) for *_, shape in self._parts])
        self.outline = (reach_of(prop, self._path) @ self._to_screen)[..., :2]
        """(frames, points, 2) on screen."""

    def quads(self, frame: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the corners on screen and the lit colours of the quads that face the camera."""
        corners = np.concatenate([self._posed(part, frame)[part.shape.quads] for part in self._parts])
        normals = -_normals(corners)  # The screen's axes are left-handed.
        seen = normals[:, 2] > 0
        return corners[seen], self._colours[seen] * (0.66 + 0.34 * (unit(normals[seen]) @ _LIGHT).clip(0))[:, None]

    def _posed(self, part: Part, frame: int) -> np.ndarray:
        places, rotations = (each[frame] for each in self._path.tracks[part.track])
        matrices, rest = q.rotate(rotations[:, None], np.eye(3)), part.shape.vertices
        if part.track == "body":
            along = (rest[:, 1] / self._path.link).clip(0, len(places) - 1.001)
            before, share = along.astype(int), (along % 1)[:, None]
            first, second = (
                places[link] + np.einsum("vi,vij->vj", rest - np.outer(link * self._path.link, Y), matrices[link])
                for link in (before, before + 1)
            )
            posed = first + (second - first) * share
        else:
            posed = places[part.link] + rest @ matrices[part.link]
        return posed @ (self._to_screen * self._path.size)


def _normals(corners: np.ndarray) -> np.ndarray:
    """Return each quad's normal, as long as its area."""
    return cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]) / 2


def _coarse(shape: Shape) -> Shape:
    kept = ~shape.is_hair & (length(_normals(shape.vertices[shape.quads])) > _SMALLEST)
    used, renumbered = np.unique(shape.quads[kept], return_inverse=True)
    return Shape(shape.vertices[used], renumbered.reshape(-1, 4), shape.colours[used], shape.is_hair[kept])
