"""Paints one member's place from above, for their own page: they face up the picture, and the others are bare dots."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...compare.poses import RATE, poses_of
from ...motion.take import Take
from ...teams.result import TeamComparison
from ...video.lifting.flat import with_depth
from ..look import FLOOR, GHOST, PANEL, member_colour
from ..strokes import OVERSAMPLING

if TYPE_CHECKING:
    from PIL.Image import Image

OTHERS = "#8a93a6"
_RADIUS, _MARGIN = 0.17, 0.45
"""Metres: a dancer's dot, and the floor that shows beyond the two nearest dancers."""
_ARROWHEAD = np.array([-1.35j, 1 + 1j, 0.45j, -1 + 1j])


class Membership(NamedTuple):
    """A take as one of a judged team."""

    result: TeamComparison
    member: int
    take: Take


def paint_own_place(membership: Membership, start: float, end: float, size: tuple[int, int]) -> "Image":
    """Show the moment between two times at which the member is furthest from their mark."""
    from PIL import Image, ImageDraw

    mark, others = _seen_by_member(membership, start, end)
    shown = np.r_[0, mark, others[np.argsort(np.abs(others))[:2]]]
    low, high = (complex(edge(shown.real), edge(shown.imag)) for edge in (np.min, np.max))
    width, height = (side * OVERSAMPLING for side in size)
    scale = min(width / ((high - low).real + 2 * _MARGIN), height / max((high - low).imag + 2 * _MARGIN, 2))
    picture = Image.new("RGB", (width, height), PANEL)
    draw, line, corner = ImageDraw.Draw(picture), 3 * OVERSAMPLING, _RADIUS * (1 + 1j)

    def pixels(*places: complex) -> list[tuple[float, float]]:
        points = (np.array(places) - (low + high) / 2) * scale + complex(width, height) / 2
        return [(each.real, each.imag) for each in points]

    for place in others:
        draw.ellipse(pixels(place - corner, place + corner), OTHERS)
    draw.line(pixels(0, mark), GHOST, line)
    draw.ellipse(pixels(mark - 1.2 * corner, mark + 1.2 * corner), FLOOR, GHOST, line)
    draw.polygon(pixels(*_RADIUS * _ARROWHEAD), member_colour(0))
    return picture.reduce(OVERSAMPLING)


def _seen_by_member(membership: Membership, start: float, end: float) -> tuple[complex, np.ndarray]:
    """Return the mark and the others' places in metres from the member: real to their right, imaginary behind them."""
    result, member, take = membership
    during = (start <= result.times) & (result.times <= end)
    frame = int(np.argmax(np.nan_to_num(result.off_mark[:, member]) * during))
    heading = poses_of(with_depth(take)).heading
    turn = np.exp(-1j * heading[min(round(result.times[frame] * RATE), len(heading) - 1)])
    places = np.r_[result.marks[frame, [member]], np.delete(result.paths[frame], member, axis=0)]
    mark, *others = -((places - result.paths[frame, member]) @ (1, 1j) * turn).conj()
    return complex(np.nan_to_num(mark)), np.array([each for each in others if not np.isnan(each)], complex)
