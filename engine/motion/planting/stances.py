"""Explains each foot's noisy path as the cheapest sequence of stances and moves, by change-point detection."""

from typing import NamedTuple

import numpy as np

from ..series import dot, moving_mean

_RATE = 15
"""Decisions a second."""
_BEAM = 12


class Evidence(NamedTuple):
    """What each frame says about each foot. Costs are for a second, except for `switching`."""

    places: np.ndarray
    """Where on the floor it was seen."""
    weights: np.ndarray
    """The cost of standing a metre from there. It grows with the square of the distance."""
    standing: np.ndarray
    """The cost of standing at all."""
    moving: np.ndarray
    switching: np.ndarray
    """The cost of leaving a stance, or of beginning one."""


def decode_stances(evidence: Evidence, fps: float) -> np.ndarray:
    """Say when each foot stands. This is Viterbi's search, over a beam of stances that began at different times."""
    frames, stride = len(evidence.places), max(1, round(fps / _RATE))
    places, weights, standing, moving, switching = (moving_mean(each, stride // 2)[::stride] for each in evidence)
    weights, standing, moving = (each[..., None] * stride / fps for each in (weights, standing, moving))
    feet, free = np.arange(2), switching[0].copy()
    # Each stance has its cost so far, its first step, and the total weight and mean of the places seen in it.
    costs, starts = np.full((2, _BEAM), np.inf), np.zeros((2, _BEAM), int)
    costs[:, 0] = 0
    totals, means = np.zeros((2, _BEAM)), np.zeros((2, _BEAM, 2))
    ended = np.full((len(places) + 1, 2), -1)
    """The start of the stance that the cheapest moving foot has just left, or -1 if it was already moving."""
    for step, price in enumerate(switching):
        best, worst = costs.argmin(axis=1), costs.argmax(axis=1)
        leaving = costs[feet, best] + price
        if step:
            ended[step] = np.where(leaving < free, starts[feet, best], -1)
            costs[feet, worst], starts[feet, worst], totals[feet, worst] = free + price, step, 0
        free = np.minimum(free, leaving) + moving[step, :, 0]
        misses = places[step, :, None] - means
        shares = weights[step] / (totals + weights[step])
        costs += totals * shares * dot(misses, misses) + standing[step]
        totals += weights[step]
        means += shares[..., None] * misses
    ended[-1] = np.where(costs.min(axis=1) < free + switching[-1], starts[feet, costs.argmin(axis=1)], -1)
    return np.stack([_trace_back(each) for each in ended.T.tolist()], axis=1).repeat(stride, axis=0)[:frames]


def _trace_back(ended: list[int]) -> np.ndarray:
    step = len(ended) - 1
    still = np.zeros(step, bool)
    while step > 0:
        if (start := ended[step]) >= 0:
            still[start:step], step = True, start
        step -= 1
    return still
