"""Finds a movement that passes down a line, in which each dancer is meant to trail the one before."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from ..compare.poses import RATE, Poses
from .lags import TOGETHER, Lag, measure_lag, shift_poses
from .places import floor_places, line_order
from .result import Wave
from .settings import TEAM_SETTINGS

_ON_THE_WAVE = 0.75
"""The share of the dancers who must keep an even step."""


def find_wave(people: Sequence[Poses], is_meant: bool = False) -> Wave | None:
    """Find the wave along the line in which people stand. Unless it `is_meant`, it must be plain and even."""
    if len(people) < 3 and not is_meant:
        return None
    order = line_order(floor_places(people))
    steps = [measure_lag(people[after], people[before], may_mirror=False) for before, after in pairwise(order)]
    step, off_wave = _fit_line(np.arange(len(order)), np.cumsum([0, *(each.usual for each in steps)]) / RATE)
    # Three can fall into a small even step by chance.
    is_large = abs(step) >= TEAM_SETTINGS.least_wave_step * (2 if len(order) == 3 else 1)
    is_even = (off_wave < 0.4 * abs(step)).mean() >= _ON_THE_WAVE
    is_alike = np.median([each.correlation for each in steps]) > TEAM_SETTINGS.least_correlation
    if not (is_meant or (is_large and is_even and is_alike)):
        return None
    # Three who are half a step from end to end are far more often on different feet, with the middle one out of time.
    if not is_meant and len(order) == 3 and _ends_are_in_time(people[order[0]], people[order[-1]]):
        return None
    # Small errors add up from one neighbour to the next, so the step is measured again from the middle.
    places, frames = np.arange(len(order)) - len(order) // 2, np.arange(len(people[0]))
    in_step = [
        shift_poses(people[each], frames + place * step * RATE) for each, place in zip(order, places, strict=True)
    ]
    left = [measure_lag(each, in_step[len(order) // 2], may_mirror=False).usual for each in in_step]
    step += _fit_line(places, np.array(left) / RATE)[0]
    return Wave(tuple(order if step > 0 else order[::-1]), round(abs(step), 3), None)


def _ends_are_in_time(first: Poses, last: Poses) -> bool:
    return (lag := measure_lag(last, first)).clear and abs(lag.usual) < TOGETHER


def danced_wave(meant: Wave, by_role: Mapping[int, tuple[int, Lag]]) -> Wave | None:
    """Say how a team danced a standard's wave, given the member who has each role and how far they trail it."""
    line = [(place, *by_role[role]) for place, role in enumerate(meant.order) if role in by_role]
    if len(clear := [(place, lag.usual / RATE) for place, _, lag in line if lag.clear]) < 3:
        return None
    slower, _ = _fit_line(*np.transpose(clear))
    return Wave(tuple(member for _, member, _ in line), round(meant.step + slower, 3), meant.step)


def _fit_line(places: np.ndarray, lags: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the median slope between any two, which one late dancer cannot tilt, and how far each is off it."""
    first, second = np.triu_indices(len(places), 1)
    slope = float(np.median((lags[second] - lags[first]) / (places[second] - places[first])))
    offsets = lags - slope * places
    return slope, np.abs(offsets - np.median(offsets))
