"""Paints a team from above: each member's path, where they are now, and where the standard would have them."""

from typing import TYPE_CHECKING

import numpy as np

from ...messages import Message
from ...motion.series import rotate_z, subsample, true_spans
from ...teams.result import TeamComparison
from ..lettering import Lettering
from ..look import FAINT, GHOST, PANEL, member_colour
from ..strokes import OVERSAMPLING
from .badges import paste_number

if TYPE_CHECKING:
    from PIL.Image import Image

_LEAST_METRES, _MOST_POINTS = 2.0, 400


class TeamPlan:
    """The floor the way round that it is seen from `view` degrees, with the audience below. It shows some `frames`."""

    def __init__(
        self,
        result: TeamComparison,
        view: float,
        size: tuple[int, int],
        lettering: Lettering,
        frames: slice = slice(None),
    ) -> None:
        self._result, self._lettering, self._side = result, lettering, round(0.055 * np.sqrt(size[0] * size[1])) + 2
        places = np.stack([result.paths, result.marks])
        places = rotate_z(np.concatenate([places, places[..., :1]], axis=-1), -np.radians(view))[..., :2] * (1, -1)
        shown = places[:, frames].reshape(-1, 2)
        low, high = np.nan_to_num(np.fmin.reduce(shown)), np.nan_to_num(np.fmax.reduce(shown))
        self._scale = float(np.min((np.array(size) - 2.6 * self._side) / np.maximum(high - low, _LEAST_METRES)))
        self._paths, self._marks = (places - (low + high) / 2) * self._scale + np.array(size) / 2
        self._floor = self._draw_paths(size, frames)

    def _draw_paths(self, size: tuple[int, int], frames: slice) -> "Image":
        from PIL import Image, ImageDraw

        picture, side = Image.new("RGB", (size[0] * OVERSAMPLING, size[1] * OVERSAMPLING), PANEL), self._side
        draw = ImageDraw.Draw(picture)
        for place, member in enumerate(self._result.in_role_order):
            path = subsample(self._paths[frames, member], _MOST_POINTS) * OVERSAMPLING
            for start, end in true_spans(~np.isnan(path[:, 0])):
                draw.line(path[start:end].ravel().tolist(), member_colour(place), max(side // 7, 2), "curve")
        left, bottom = 0.5 * side, size[1] - 0.5 * side
        draw.line([each * OVERSAMPLING for each in (left, bottom, left + self._scale, bottom)], FAINT, 3)
        picture = picture.reduce(OVERSAMPLING)
        middle = left + max(self._scale / 2, side / 2)
        self._lettering.write(picture, Message("1 m"), middle, bottom - 0.45 * side, 0.6 * side, FAINT, 3 * side)
        return picture

    def paint(self, frame: int) -> "Image":
        """Paint one of the group's frames."""
        from PIL import Image, ImageDraw

        picture, radius = self._floor.copy(), 0.66 * self._side * OVERSAMPLING
        rings = Image.new("L", (picture.width * OVERSAMPLING, picture.height * OVERSAMPLING))
        draw, width = ImageDraw.Draw(rings), max(self._side // 6, 3)
        for place, mark in zip(self._paths[frame] * OVERSAMPLING, self._marks[frame] * OVERSAMPLING, strict=True):
            if not np.isnan(place + mark).any():
                draw.line([*place, *mark], 255, width)
                draw.ellipse([*(mark - radius), *(mark + radius)], 0, 255, width)
        picture.paste(GHOST, (0, 0), rings.reduce(OVERSAMPLING))
        for place, member in enumerate(self._result.in_role_order):
            if not np.isnan(self._paths[frame, member, 0]):
                paste_number(picture, self._lettering, place, self._paths[frame, member], self._side)
        return picture
