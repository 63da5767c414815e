"""Turns a sensor's tracking states or scores into confidence, which is 0 where the sensor lost a joint."""

import numpy as np

_LEAST_CONFIDENCE, _LEAST_SCORE = 0.25, 0.05
"""Of a joint that has a position at all: by its state, and by its score, which may say that it is a mere guess."""
_LEAST_PERCENT = 20
"""ZED places every joint of its model, and marks those that it cannot see only by a low score."""
_MOST_STRAYS = 0.005
"""The share of a column's cells that may be damaged."""


def confidence_from(states: np.ndarray, seen: np.ndarray) -> np.ndarray | None:
    """Convert `states` (detections, slots), where `seen` marks the joints with a position. None if they are neither."""
    given = states[seen & (states == states)]
    if not len(given):
        return None

    def mostly(fits: np.ndarray) -> bool:
        return bool(fits.mean() >= 1 - _MOST_STRAYS)

    if not mostly(given >= 0):
        return None
    whole = given == np.round(given)
    if mostly(whole & (given <= 3)):
        # NiTE's rare 0.5 is no stray.
        return _from_states(np.where(np.isin(states, (0, 0.5, 1, 2, 3)), states, np.nan), seen)
    if mostly(given <= 1.5):
        return _from_scores(states, given[given <= 1.5].max(), 0)
    if mostly(given <= 100) and _are_percentages(states, given):
        return _from_scores(states, 100, _LEAST_PERCENT)
    return None


def _are_percentages(states: np.ndarray, given: np.ndarray) -> bool:
    """Tell percentages from a frame's number or a joint's, which stay the same along a row or down a column."""
    in_time, by_joint = (
        np.any(np.fmax.reduce(states, axis=axis) > np.fmin.reduce(states, axis=axis)) for axis in (0, 1)
    )
    return bool(np.median(given) > 40 and by_joint and (in_time or given.max() == 100))


def _from_scores(scores: np.ndarray, highest: float, lost: float) -> np.ndarray:
    return np.where(scores <= lost, 0, np.clip(scores / highest, _LEAST_SCORE, 1))


def _from_states(states: np.ndarray, seen: np.ndarray) -> np.ndarray:
    given = states[seen & (states == states)]
    if (given == 0).mean() > 0.5:  # This recorder counts the other way: 0 is tracked and 1 is inferred.
        return np.where(states == 0, 1, 0.5)
    if (given > 1).mean() <= _MOST_STRAYS:  # NiTE leaves a joint that it has lost where it last saw it.
        return np.minimum(states, 1)
    # A joint that is never tracked, such as a leg out of range, keeps the sensor's estimate.
    lost = (states == 0) & ((states > 0).sum(axis=0) > seen.sum(axis=0) / 2)
    return np.where(lost, 0, np.clip(states / 2, _LEAST_CONFIDENCE, 1))
