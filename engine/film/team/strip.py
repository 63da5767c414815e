"""Paints a team's unison along the time, with a lane for each member's lateness."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...messages import Message
from ...reports.palette import LATENESS, UNISON, Scale
from ...teams.result import TeamComparison
from ..lettering import Lettering
from ..look import BACKDROP, INK, member_colour

if TYPE_CHECKING:
    from PIL.Image import Image

NAMES_SHARE = 0.2
"""Of the strip's width."""


def lane(values: np.ndarray, scale: Scale, size: tuple[int, int]) -> "Image":
    """Paint values along the time in a scale's colours."""
    from PIL import Image

    return Image.fromarray((255 * scale.colours(values)[None]).astype(np.uint8)).resize(size, Image.Resampling.BOX)


def paint_strip(result: TeamComparison, names: Sequence[str], size: tuple[int, int], lettering: Lettering) -> "Image":
    """Paint all the lanes, each with its name. The time runs across what the names leave."""
    from PIL import Image

    picture, left = Image.new("RGB", size, BACKDROP), round(NAMES_SHARE * size[0])
    lanes: list[tuple[str, str, np.ndarray, Scale]] = [(Message("Everybody"), INK, result.in_unison, UNISON)]
    for place, member in enumerate(result.in_role_order):
        label = Message("{name}  {number}", name=names[member], number=place + 1)
        lanes.append((label, member_colour(place), result.lags[:, member], LATENESS))
    edges = np.round(np.r_[0, 1.5 + np.arange(len(lanes))] / (len(lanes) + 0.5) * size[1]).astype(int).tolist()
    for (name, colour, values, scale), top, bottom in zip(lanes, edges, edges[1:], strict=False):
        height = max(bottom - top - (2 if top else 6), 1)
        picture.paste(lane(values, scale, (size[0] - left, height)), (left, top))
        letters, room = min(0.9 * height, 0.11 * size[1]), 0.92 * left
        width = min(lettering.width(name, letters), room)
        lettering.write(picture, name, 0.95 * left - width / 2, top + height / 2, letters, colour, room)
    return picture
