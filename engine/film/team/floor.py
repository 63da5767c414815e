"""Paints a team as mannequins on one floor, each on a disc of their own colour."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from ...motion.group import Group
from ...motion.planting import animate_planted
from ...motion.segments import SEGMENTS, heading, segment_directions
from ...motion.series import interpolate_gaps, subsample
from ...reports.palette import DEVIATION, rgb
from ...teams.result import Cue, TeamComparison
from ..figures import Figure, draw_quads, to_screen
from ..framing import Extent, body_height
from ..lettering import Lettering
from ..look import FLOOR, GHOST, PLAIN, WALL, member_colour
from ..props.painting import PropFigure
from ..strokes import OVERSAMPLING
from .badges import paste_number

if TYPE_CHECKING:
    from PIL.Image import Image

_TILT = np.radians(17)
"""More than for a soloist, so that who stands further back shows."""
_VIEWS = np.arange(-80, 81, 10)
_CLEAR = 0.9
"""Metres apart on screen at which two dancers no longer hide each other."""
_DISC, _DIMMED = 0.3, 0.62
_CLOTH, _VEIL = 0.7, 0.25
"""How opaque a lion is, and how opaque while somebody under it is called."""
_DOT = np.array([0.07, 0.025])
_CENTRED = 0.42
"""The camera follows a team as if it were at least twice this share of the picture wide."""


def best_view(group: Group, result: TeamComparison) -> float:
    """Choose the degrees round from which the dancers hide each other least, as near their front as will do."""
    facing = np.mean(
        [np.exp(1j * heading(segment_directions(subsample(m.positions, 30)))).mean() for m in group.members]
    )
    views = np.degrees(np.angle(facing)) * (abs(facing) > 0.3) + _VIEWS
    places = subsample(interpolate_gaps(result.paths), 30)
    across = np.einsum("fmi,iv->vfm", places, [np.cos(np.radians(views)), np.sin(np.radians(views))])
    clear = np.minimum(np.diff(np.sort(across, axis=2), axis=2) / _CLEAR, 1).mean(axis=(1, 2))
    return float(views[(clear - 0.003 * np.abs(_VIEWS - 1)).argmax()])


class TeamFloor:
    """A team as seen from `view` degrees round. Frames are the group's own."""

    def __init__(self, group: Group, result: TeamComparison, view: float, lettering: Lettering) -> None:
        self._group, self._result, self._view, self._lettering = group, result, view, lettering
        animations = [animate_planted(each) for each in group.members]
        detail = 1.5 if len(group) < 4 else 0.9
        self._figures = [Figure(each, view, detail, tilt=_TILT) for each in animations]
        self._seen = np.stack([each.confidence.any(axis=1) for each in group.members], axis=1)
        self._spots = self._on_floor(np.stack([each.pelvis[:, :2] for each in animations], axis=1))
        # A mark is drawn as far from the disc as it is from the dancer, whose sway the judge leaves out.
        self._marks = self._spots + self._on_floor(result.marks - result.paths)
        joints = np.stack([each.joints[..., :2] for each in self._figures], axis=1)
        points = np.concatenate([joints, self._spots[:, :, None] + (0, 0.3)], axis=2)
        self._prop = None
        if result.carriers:
            dancers = np.stack([animations[each].positions() for each in result.carriers], axis=1)
            self._prop = PropFigure(result.prop, dancers, group.members[0].fps, view, _TILT)
        self._points = np.where(self._seen[..., None, None], points, np.nan)
        self._height = body_height(animations[0].rest[None], 1.7)

    def _on_floor(self, places: np.ndarray) -> np.ndarray:
        return to_screen(np.concatenate([places, np.zeros_like(places[..., :1])], axis=-1), self._view, _TILT)[..., :2]

    def crops(
        self, aspect: float, frames: slice = slice(None), members: Collection[int] = (), cue: Cue | None = None
    ) -> np.ndarray:
        """Return a crop, `aspect` times as wide as high, for each of some frames. It holds `members`, or everybody."""
        points = self._points[frames][:, list(members) or slice(None)]
        points = points.reshape(len(points), -1, 2)
        if self._prop and _shows_prop(cue):  # Over a few members, only as much of it as is above them.
            outline = self._prop.outline[frames].copy()
            outline[..., 0] = np.fmin.reduce(points[..., :1], axis=1) if members else outline[..., 0]
            points = np.concatenate([points, outline], axis=1)
        extent = Extent.of(points, self._height)
        height = max(extent.size[1], 1.06 * extent.size[0] / aspect)
        middle, reach = (extent.low + extent.high) / 2, (_CENTRED * aspect * height * self._height, 0)
        extent = Extent(np.minimum(extent.low, middle - reach), np.maximum(extent.high, middle + reach), self._height)
        return extent.crops(np.array([aspect * height, height]), self._group.members[0].fps)

    def paint(self, frame: int, crop: np.ndarray, size: tuple[int, int], cue: Cue | None = None) -> "Image":
        """Paint one frame. Those whom a `cue` does not call are dimmed, and one who is out of time gets a ghost."""
        from PIL import Image, ImageDraw

        picture = Image.new("RGB", (size[0] * OVERSAMPLING, size[1] * OVERSAMPLING), WALL)
        draw, scale = ImageDraw.Draw(picture), picture.width / (crop[2] - crop[0])
        for dot in (self._lattice(crop) - crop[:2]) * scale:
            draw.ellipse([*(dot - _DOT * scale), *(dot + _DOT * scale)], FLOOR)
        present, radii = np.flatnonzero(self._seen[frame]), _DISC * scale * np.array([1, np.sin(_TILT)])
        spots, marks = ((each[frame] - crop[:2]) * scale for each in (self._spots, self._marks))
        numbers = np.argsort(self._result.in_role_order)
        for member in present:
            colour = _faded(rgb(member_colour(numbers[member])), 0.45)
            draw.ellipse([*(spots[member] - radii), *(spots[member] + radii)], tuple((255 * colour).astype(int)))
            if self._result.off_mark[frame, member] > 0.7:
                draw.line([*spots[member], *marks[member]], GHOST, 2 * OVERSAMPLING)
                draw.ellipse([*(marks[member] - radii), *(marks[member] + radii)], None, GHOST, 2 * OVERSAMPLING)
        called = cue.who if cue else ()
        for member in called if cue and cue.kind == "timing" else ():  # Behind everybody, so that it hides no colours.
            draw_quads(draw, *self._on_time(member, frame), crop[:2], scale)
        quads = [self._quads(member, frame, bool(called) and member not in called) for member in present]
        if quads:
            carried = [self._prop.quads(frame)] if self._prop and _shows_prop(cue) else []
            # A lion covers its dancers, so they are also painted without it, and show through.
            bare = picture.copy() if carried and self._result.prop == "lion" else None
            _draw_all(picture, quads + carried, crop, scale)
            if bare:
                _draw_all(bare, quads, crop, scale)
                picture = Image.blend(bare, picture, _VEIL if called else _CLOTH)
        picture, side = picture.reduce(OVERSAMPLING), round(np.clip(0.2 * scale / OVERSAMPLING, 16, 0.08 * size[1]))
        for member in present:
            below = (spots[member] + (0, radii[1])) / OVERSAMPLING + (0, 0.7 * side)
            paste_number(picture, self._lettering, int(numbers[member]), below, side)
        return picture

    def _quads(self, member: int, frame: int, dimmed: bool) -> tuple[np.ndarray, np.ndarray]:
        comparison, colours = self._result.members[member].comparison, np.tile(rgb(PLAIN), (len(SEGMENTS), 1))
        if comparison and comparison.score is not None:
            colours = DEVIATION.colours(comparison.excess[frame])
        corners, lit = self._figures[member].quads(frame, colours)
        return corners, _faded(lit, _DIMMED) if dimmed else lit

    def _on_time(self, member: int, frame: int) -> tuple[np.ndarray, np.ndarray]:
        """Return a member as they would be now if they kept with the team."""
        due = frame + np.nan_to_num(self._result.lags[frame, member]) * self._group.members[0].fps
        colours = np.tile(rgb(GHOST), (len(SEGMENTS), 1))
        corners, lit = self._figures[member].quads(round(np.clip(due, 0, len(self._seen) - 1)), colours)
        return corners, _faded(lit, 0.25)

    def _lattice(self, crop: np.ndarray) -> np.ndarray:
        """Return a point for each metre of the floor under and around the team, against which its travel shows."""
        depths = self._spots[..., 1] / -np.sin(_TILT)
        far, near = np.ceil(depths.max() + 1), np.floor(depths.min() - 2)
        points = np.meshgrid(np.arange(np.floor(crop[0]), crop[2] + 1), np.arange(near, far + 1))
        return np.reshape(points, (2, -1)).T * (1, -np.sin(_TILT))


def _shows_prop(cue: Cue | None) -> bool:
    """A prop would hide the dancer whom a cue is about, unless it is about the prop."""
    return not cue or cue.kind == "prop"


def _draw_all(picture: "Image", quads: list[tuple[np.ndarray, np.ndarray]], crop: np.ndarray, scale: float) -> None:
    from PIL import ImageDraw

    corners, colours = map(np.concatenate, zip(*quads, strict=True))
    draw_quads(ImageDraw.Draw(picture), corners, colours, crop[:2], scale)


def _faded(colours: np.ndarray, share: float) -> np.ndarray:
    return colours + share * (rgb(WALL) - colours)
