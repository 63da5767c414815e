"""Measures how together a team is, in time and in shape, and finds who is out of time with it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..compare.aligning.costs import speeds
from ..compare.judge.differences import Differences, weighted_moving_mean
from ..compare.judge.faults import Fault
from ..compare.judge.timing import nearness_of, timing_clarity
from ..compare.poses import RATE, SEGMENT_WEIGHTS, Poses
from ..compare.result import Correction
from ..compare.settings import SETTINGS
from ..compare.template import Template
from ..motion.series import dot, moving_mean, true_spans
from .places import nan_mean
from .settings import TEAM_SETTINGS

_WINDOW = RATE // 2
_HYSTERESIS = 0.6
"""The share of a tolerance to which a fault must fall before it ends."""


def usual_speed(members: Sequence[Poses]) -> float:
    """Return the degrees a frame by which a member's body moves."""
    return float(np.median([np.percentile(speeds(each), 70) for each in members])) + 1e-6


def ordinary_degrees(speed: float) -> float:
    """Return how far two right takes are from each other, at this speed."""
    return SETTINGS.usual_degrees + SETTINGS.usual_frames * speed


def lag_tolerance(speed: float) -> float:
    """Return the seconds by which a dancer may trail a team that moves at this speed."""
    return float(np.clip(TEAM_SETTINGS.visible_degrees / speed / RATE, *TEAM_SETTINGS.lag_tolerances))


def lag_faults(poses: Poses, lags: np.ndarray, tolerance: float, template: Template | None) -> Iterator[Fault]:
    """Yield each stretch in which a member is behind the team or ahead of it. `lags` are seconds, or NaN."""
    known, lags, beat = ~np.isnan(lags), np.nan_to_num(lags), template and template.beat
    clarity = timing_clarity(poses) * known
    lateness = weighted_moving_mean(lags, clarity, _WINDOW) / (tolerance * SETTINGS.timing_threshold)
    for sign, direction in ((1, "behind"), (-1, "ahead")):
        for start, end in true_spans((sign * lateness > _HYSTERESIS) & known):
            plain = start + np.flatnonzero(sign * lateness[start:end] > 1)
            if np.minimum(2 * clarity[plain], 1).sum() >= TEAM_SETTINGS.shortest_lag * RATE:
                seconds = float(np.median(sign * lags[plain]))
                found = Correction("trunk", round(start / RATE, 2), round((end - 1) / RATE, 2), "timing", direction)
                stated = seconds * beat.tempo / 60 if beat else seconds
                found = replace(found, size=round(sign * seconds, 3), stated_size=stated, in_beats=bool(beat))
                yield Fault(found, 1.5 * float(np.median(sign * lateness[plain])), 0)


def measure_unison(behind: np.ndarray, differences: Sequence[Differences], speed: float, slack: float) -> np.ndarray:
    """Return each frame's unison from 0 to 100, given the (frames, members) tolerances by which each trails.

    In shape it goes by how the members' differences from their roles differ, so a mistake that all make is in unison.
    """
    gaps = (behind[:, :, None] - behind[:, None])[:, *np.triu_indices(behind.shape[1], 1)]
    factors = [nearness_of(np.sqrt(nan_mean(gaps**2, 1)) / np.sqrt(2))]
    if len(differences) > 1:
        factors.append(nearness_of(_disagreement(differences) / (ordinary_degrees(speed) * slack)))
    stacked = np.array(factors)
    return 100 * np.where(np.isnan(stacked).all(axis=0), np.nan, np.nanprod(stacked, axis=0))


def _disagreement(differences: Sequence[Differences]) -> np.ndarray:
    """Return the degrees by which two members usually differ at each frame, once each is in time."""
    errors = np.array([each.take.directions - each.standard.directions for each in differences])
    weights = np.array([each.confidence > 0 for each in differences]).astype(float)
    counts = weights.sum(axis=0)
    departures = errors - (errors * weights[..., None]).sum(axis=0) / np.maximum(counts, 1)[..., None]
    variance = (dot(departures, departures) * weights).sum(axis=0) / np.maximum(counts - 1, 1)
    counted = (counts > 1) * SEGMENT_WEIGHTS
    total, count = (moving_mean(each.sum(axis=1), _WINDOW // 2) for each in (np.sqrt(2 * variance) * counted, counted))
    return np.degrees(np.where(counted.any(axis=1), total / np.maximum(count, 1e-6), np.nan))
