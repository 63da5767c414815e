"""Paints one pane of a shot, frame by frame: from the dancer's footage if they have some, and otherwise as figures."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from ..motion.kinematics import Animation
from ..motion.planting import animate_planted, lay_over
from ..motion.segments import PART_OF_SEGMENT, SEGMENTS
from ..motion.series import interpolate_at, nan_to_zero
from ..motion.skeleton import MIRRORED_JOINTS, PARTS
from ..motion.take import Take
from ..reports.palette import Scale, rgb
from ..studio.review.lines import place_lines
from .figures import Figure, back_to_front, to_screen
from .framing import Extent, body_height, footage_extent, into_crop
from .look import FLOOR, GHOST, INK, PLAIN, TILT, WALL
from .raster import Canvas
from .shots import Pane, Role
from .source import Source
from .strokes import draw_lines, draw_ring, draw_skeleton, ring_round, seen_joints

if TYPE_CHECKING:
    from PIL.Image import Image

_ALL = np.ones(len(SEGMENTS))
_WALL, _FLOOR, _GHOST = rgb(WALL), rgb(FLOOR), np.outer(_ALL, rgb(GHOST))
_PLANTED = WeakKeyDictionary[Take, Animation]()
"""A take's feet are planted once for all the shots that show it, and a standard's for all the videos."""


class Painter(ABC):
    """Paints a pane. Its `extent` says what room it needs; `fit` it to a size before asking for frames."""

    extent: Extent
    _plain = PLAIN

    def __init__(self, pane: Pane, scale: Scale | None, fps: float, points: np.ndarray) -> None:
        self.pane, self._scale, self._fps, self._points = pane, scale, fps, points
        self._colours = list(map(self._colours_of, pane.roles))

    def fit(self, size: tuple[int, int], reach: float, tallest: float) -> None:
        """Choose the pane's size in pixels, and how many of the dancer's heights it spans from top to bottom.

        `tallest` is the most that any pane of the shot needs.
        """
        self._size, self._height, self._tallest = size, size[1] / reach, tallest
        self._crops = self._crop(np.divide(size, self._height))
        self._placed = self._place(self._points)
        self._ring = ring_round(self._placed, self.pane.ringed, self._height) if self.pane.ringed else None

    def paint(self, frame: int) -> "Image":
        """Return the picture for one frame of the shot."""
        picture = self._dancers(frame)
        if self._ring and self.pane.ring_shown is not None and self.pane.ring_shown[frame]:
            centres, radius = self._ring
            inset = min(radius + 3, min(self._size) / 2)
            draw_ring(picture, np.clip(centres[frame], inset, np.subtract(self._size, inset)), inset - 3, self._height)
        if self._has_lines(frame):
            draw_lines(picture, place_lines(self.pane.lines, self._placed[frame]), self._height)
        return picture

    def moment(self, frame: int) -> object:
        """Return what is the same for any two frames that look the same."""
        return [role.times[frame] for role in (*self.pane.roles, self.pane.ghost) if role]

    def _has_lines(self, frame: int) -> bool:
        return bool(self.pane.lines) and self.pane.roles[0].times[frame] == self.pane.lines_at

    def close(self) -> None:  # noqa: B027
        """Let go of any file."""

    def _crop(self, size: np.ndarray) -> np.ndarray:
        return self.extent.crops(size, self._fps, tallest=self._tallest)

    def _place(self, points: np.ndarray) -> np.ndarray:
        return into_crop(points, self._crops, self._size[0])

    def _colours_of(self, role: Role) -> np.ndarray:
        """Return a role's (frames, segments, 3) colours."""
        if self._scale and (values := _values(role)) is not None:
            return self._scale.colours(values)
        return np.broadcast_to(rgb(self._plain), (len(role.times), len(SEGMENTS), 3))

    @abstractmethod
    def _dancers(self, frame: int) -> "Image": ...


def _values(role: Role) -> np.ndarray | None:
    return None if role.values is None else interpolate_at(role.values, (role.times * role.take.fps).round())


def _animation(role: Role, rest: np.ndarray | None = None) -> Animation:
    if rest is None and role.take not in _PLANTED:
        _PLANTED[role.take] = animate_planted(role.take)
    whole = _PLANTED[role.take] if rest is None else animate_planted(role.take, rest)
    return whole.at(role.times * role.take.fps).rotated_z(role.turn)


class FigurePainter(Painter):
    """Paints mannequins on a floor."""

    def __init__(self, pane: Pane, scale: Scale | None, fps: float, detail: float) -> None:
        animations = [_animation(role) for role in pane.roles]
        self._figures = [Figure(each, pane.view, detail) for each in animations]
        ghost = pane.ghost and lay_over(_animation(pane.ghost, animations[0].rest), animations[0], fps)
        self._ghosts = [Figure(ghost, pane.view, detail, girth=0.9)] if ghost else []
        self._spots = [to_screen(each.pelvis * (1, 1, 0), pane.view)[:, :2] for each in animations]
        super().__init__(pane, scale, fps, self._figures[0].joints[..., :2])
        joints = [each.joints[..., :2] for each in (*self._figures, *self._ghosts)]
        if pane.lines:
            ends = place_lines(pane.lines, self._points[np.abs(pane.roles[0].times - pane.lines_at).argmin()])
            joints.append(np.tile(ends.reshape(1, -1, 2), (len(self._points), 1, 1)))
        everything = np.concatenate([*joints, np.stack(self._spots, axis=1)], axis=1)
        self.extent = Extent.of(everything, body_height(animations[0].rest[None], 1.7))

    def fit(self, size: tuple[int, int], reach: float, tallest: float) -> None:
        super().fit(size, reach, tallest)
        self._canvas = Canvas(size)

    def _dancers(self, frame: int) -> "Image":
        canvas, crop = self._canvas, self._crops[frame]
        scale, radii = self._size[0] / (crop[2] - crop[0]), 0.33 * self.extent.body_height * np.array([1, np.sin(TILT)])
        canvas.clear(_WALL)
        for spot in self._spots:
            canvas.ellipse((spot[frame] - crop[:2]) * scale, radii * scale, _FLOOR)
        for ghost in self._ghosts:  # Behind the dancer, so that it hides no colours.
            corners, colours = ghost.quads(frame, _GHOST)
            canvas.quads(*back_to_front(corners, 0.75 * colours + 0.25 * _WALL, crop[:2], scale))
        quads = [figure.quads(frame, each[frame]) for figure, each in zip(self._figures, self._colours, strict=True)]
        corners, colours = map(np.concatenate, zip(*quads, strict=True))
        canvas.quads(*back_to_front(corners, colours, crop[:2], scale))
        return canvas.picture()


class FootagePainter(Painter):
    """Paints a dancer's own picture under their skeleton. A mirrored take's picture is mirrored too."""

    _plain = INK

    def __init__(self, pane: Pane, scale: Scale | None, fps: float) -> None:
        (self._role,) = pane.roles
        assert self._role.take.footage
        self._footage = footage = self._role.take.footage
        self._samples, self._source = footage.samples_at(self._role.times), Source(footage, remember=True)
        points = footage.points[self._samples]
        super().__init__(pane, scale, fps, points[:, MIRRORED_JOINTS] if footage.mirrored else points)
        self.extent = footage_extent(footage, self._samples)
        self._seen, self._weights = seen_joints(self._role.take, self._role.times), self._line_weights()
        self._latest: tuple[int, Image] | None = None

    def fit(self, size: tuple[int, int], reach: float, tallest: float) -> None:
        super().fit(size, reach, tallest)
        self._ghost = self._place(self._ghost_points(self.pane.ghost)) if self.pane.ghost else None

    def moment(self, frame: int) -> object:
        return self._samples[frame], self.pane.ghost and self.pane.ghost.times[frame], self._has_lines(frame)

    def close(self) -> None:
        self._source.close()

    def _crop(self, size: np.ndarray) -> np.ndarray:
        crops = self.extent.crops(size, self._fps, self._footage.size)
        _, first, which = np.unique(np.cumsum(np.diff(self._samples, prepend=0) != 0), True, True)
        return crops[first[which]]  # A picture that is held keeps its crop, and is made only once.

    def _place(self, points: np.ndarray) -> np.ndarray:
        placed = super()._place(points)
        return placed * (-1, 1) + (self._size[0], 0) if self._footage.mirrored else placed

    def _ghost_points(self, ghost: Role) -> np.ndarray:
        """Move the dancer's points by how far the standard's joints are from theirs, as this camera sees it."""
        animation = _animation(self._role)
        own, standard = (each.positions() for each in (animation, _animation(ghost, animation.rest)))
        own, standard, points = (each - each[:, :1] for each in (own, standard, self._points))
        seen = np.isfinite(points[..., 0])
        camera = np.linalg.lstsq(own[seen], points[seen], rcond=1e-2)[0]
        return self._points + (standard - own) @ camera

    def _dancers(self, frame: int) -> "Image":
        from PIL import ImageOps

        sample = int(self._samples[frame])
        if not self._latest or self._latest[0] != sample:
            self._latest = sample, self._source.picture(sample, self._crops[frame], self._size)
        picture = ImageOps.mirror(self._latest[1]) if self._footage.mirrored else self._latest[1].copy()
        if self._ghost is not None:
            draw_skeleton(picture, self._ghost[frame], _GHOST, 1.3 * _ALL, self._height)
        points = np.where(self._seen[frame, :, None], self._placed[frame], np.nan)
        draw_skeleton(picture, points, self._colours[0][frame], self._weights[frame], self._height)
        return picture

    def _line_weights(self) -> np.ndarray:
        """In each frame, thicken what is being corrected; or, while nothing is, whatever is high on the scale."""
        if self.pane.ringed or (values := _values(self._role)) is None or not self._scale:
            ringed = np.isin(PART_OF_SEGMENT, [PARTS.index(part) for part in self.pane.ringed])
            return np.tile(np.where(ringed, 1.6, 0.7), (len(self._samples), 1))
        return 1 + 0.8 * np.minimum(nan_to_zero(values) / self._scale.stops[-1][0] * 2, 1)


def painter_for(pane: Pane, scale: Scale | None, fps: float, detail: float = 2.0) -> Painter:
    """Choose how to paint a pane. `detail` is how finely its figures are shaped."""
    if len(pane.roles) == 1 and pane.roles[0].take.footage and not pane.as_figure:
        return FootagePainter(pane, scale, fps)
    return FigurePainter(pane, scale, fps, detail)
