"""Draws a box round everybody who was seen at all, so that they can be hidden. It errs on the side of covering."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from ..blazepose import Region
from .sightings import Sighting

Trail = tuple[np.ndarray, np.ndarray]
"""(sightings,) seconds and (sightings, 4) boxes of one person."""
_MARGIN = 0.07
"""In sides of a region: the hair and clothes beyond the landmarks."""
_HELD, _GLIMPSE_HELD, _BRIDGED = 0.5, 3.0, 3.0
"""Seconds for which a box stays before and after somebody is seen, and the longest loss that it stays through."""
_MOST_SPARE_BOXES = 16


def trail_of(sightings: list[Sighting]) -> Trail:
    """Box each of a person's sightings."""
    points, margins = np.array([each.points for each in sightings]), [[_MARGIN * s.region.side] for s in sightings]
    return np.array([each.time for each in sightings]), np.c_[
        points.min(axis=1) - margins, points.max(axis=1) + margins
    ]


def cover(
    people: list[Trail], rest: list[Trail], glimpses: list[tuple[float, Region]], times: np.ndarray
) -> np.ndarray:
    """Return (times, boxes, 4): a column for each of `people`, then as few as hold the rest. NaN while absent."""
    columns = [np.full((len(times), 4), np.nan, np.float32) for _ in people]
    for column, trail in zip(columns, people, strict=True):
        for span, boxes in _stretches(trail, times, _HELD):
            column[span] = _union(column[span], boxes)
    stretches = [stretch for trail in rest for stretch in _stretches(trail, times, _HELD)]
    for time, (x, y, side, _) in glimpses:
        box = np.array([[x - 0.25 * side, y - 0.45 * side, x + 0.25 * side, y + 0.45 * side]])
        stretches += _stretches((np.array([time]), box), times, _GLIMPSE_HELD)
    spare: list[np.ndarray] = []
    for span, boxes in stretches:
        growths = [np.fmax.reduce(_area(_union(each[span], boxes)) - _area(each[span]), initial=0) for each in spare]
        # A free column grows by nothing, and so does one that already covers this place.
        if min(growths, default=np.inf) > 0.3 * _area(boxes[:1]).sum() and len(spare) < _MOST_SPARE_BOXES:
            spare.append(np.full((len(times), 4), np.nan, np.float32))
            growths.append(-1)
        column = spare[np.argmin(growths)]
        column[span] = _union(column[span], boxes)
    return np.stack(columns + spare, axis=1) if columns or spare else np.zeros((len(times), 0, 4), np.float32)


def _stretches(trail: Trail, times: np.ndarray, held: float) -> Iterable[tuple[slice, np.ndarray]]:
    """Yield the boxes for each stretch of time. Between two sightings, a box covers both."""
    seen, boxes = trail
    for first, last in pairwise([0, *(np.flatnonzero(np.diff(seen) > _BRIDGED) + 1), len(seen)]):
        span = slice(*np.searchsorted(times, [seen[first] - held, seen[last - 1] + held]))
        places = np.interp(times[span], seen[first:last], np.arange(first, last))
        yield span, _union(boxes[np.floor(places).astype(int)], boxes[np.ceil(places).astype(int)])


def _union(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.c_[np.fmin(first[:, :2], second[:, :2]), np.fmax(first[:, 2:], second[:, 2:])]


def _area(boxes: np.ndarray) -> np.ndarray:
    return np.prod(boxes[:, 2:] - boxes[:, :2], axis=1)
