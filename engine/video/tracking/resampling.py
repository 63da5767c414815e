"""Turns a person's sightings into keypoints at even times."""

from itertools import pairwise

import numpy as np

from ...motion.series import interpolate_at, length, moving_mean
from ..blazepose import LANDMARKS
from ..keypoints import Keypoints
from .follower import LONGEST_STEP, is_within_reach
from .linking import Person, is_unbroken
from .sides import reconcile_sides
from .sightings import POINTS, VISIBILITY, WORLD, Sighting, Tracklet

_CUT_SECONDS = 0.2
"""Left empty on each side of a cut, which makes the gap too long for cleaning to fill."""
_PIECE = 5000
"""Sightings that are worked on at once, which bounds the memory."""
_BIAS_RADIUS = 2
_DISAGREEMENT = 0.04
"""Sides of a region between the two looks at a landmark, beyond which it is less and less believed."""


def resample_person(person: Person, times: np.ndarray, fps: float, size: tuple[int, int]) -> Keypoints:
    """Return a person at these times, which are `fps` a second. They are unseen between tracklets."""
    values = np.full((len(times), LANDMARKS, 6), np.nan, np.float32)
    for run in _unbroken_runs(person):
        seen = np.array([each.time for each in run])
        mirrored, sides = np.array([each.mirrored for each in run]), np.array([each.region.side for each in run])
        found, leaps = reconcile_sides(seen, np.array([each.values for each in run]))
        pieces = (
            np.split(each, np.union1d(leaps, np.arange(_PIECE, len(run), _PIECE)))
            for each in (seen, found, mirrored, sides)
        )
        found = np.concatenate(list(map(_cancel_bias, *pieces)))
        first, last = np.searchsorted(times, [seen[0] - 0.5 / fps, seen[-1] + 0.5 / fps])
        places = np.interp(times[first:last], seen, np.arange(len(seen)))
        leaping = np.isin(np.ceil(places), leaps)
        places[leaping] = np.round(places[leaping])
        steps = seen[np.ceil(places - 1e-3).astype(int)] - seen[np.floor(places + 1e-3).astype(int)]
        near = steps <= max(LONGEST_STEP, 1.5 / fps) + 1 / fps
        for frames in np.array_split(np.flatnonzero(near), len(near) // _PIECE + 1):
            values[first + frames] = interpolate_at(found, places[frames])
    for before, after in pairwise(person):
        if _is_cut_between(before, after):
            cut = (before.end + after.start) / 2
            values[slice(*np.searchsorted(times, [cut - _CUT_SECONDS, cut + _CUT_SECONDS]))] = np.nan
    return Keypoints(times, values[..., POINTS], values[..., WORLD], np.nan_to_num(values[..., VISIBILITY]), size)


def _is_cut_between(first: Tracklet, second: Tracklet) -> bool:
    """Tell whether the scene changed, or the dancer moved faster than anybody can, as at a cut within one room."""
    before, after = first.sightings[-1], second.sightings[0]
    return not is_unbroken(first, second) and (first.shot != second.shot or not is_within_reach(before, after))


def _unbroken_runs(person: Person) -> list[list[Sighting]]:
    runs = [list(person[0].sightings)]
    for first, second in pairwise(person):
        if not is_unbroken(first, second):
            runs.append([])
        runs[-1] += second.sightings
    return runs


def _cancel_bias(times: np.ndarray, values: np.ndarray, mirrored: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Bring plain and mirrored looks to their mean. What sets them apart changes slowly, so movement stays sharp."""
    if len(values) < 3:
        return values
    signs = np.where(mirrored, -1, 1).astype(np.float32)[:, None, None]
    shares = ((times[1:-1] - times[:-2]) / (times[2:] - times[:-2])).astype(np.float32)[:, None, None]
    residuals = values[1:-1] - values[:-2] * (1 - shares) - values[2:] * shares
    # Smoothing by 1, 2, 1 first removes the movement's own curvature, whose sign alternates here.
    halves = np.pad(residuals * signs[1:-1] / 2, ((2, 2), (0, 0), (0, 0)), mode="reflect")
    bias = moving_mean((halves[:-2] + 2 * halves[1:-1] + halves[2:]) / 4, _BIAS_RADIUS)
    values = values - signs * bias.astype(np.float32)
    trust = (2 - 2 * length(bias[..., POINTS]) / sides[:, None] / _DISAGREEMENT).clip(0.1, 1)
    values[..., VISIBILITY] = values[..., VISIBILITY].clip(0, 1) * trust
    return values
