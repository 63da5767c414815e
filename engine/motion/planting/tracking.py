"""Measures how far a take's feet can be believed. Distances are metres on an average adult."""

from typing import NamedTuple

import numpy as np

from ..kinematics import ANKLES
from ..series import length, moving_mean, nan_quantile, unit
from ..skeleton import JOINT, SIDES
from .signals import acceleration, change

HIPS, KNEES, BALLS = ([JOINT[f"{side}_{name}"] for side in SIDES] for name in ("hip", "knee", "foot"))
_STEADY_DRIFT, _STEADY_JITTER = 0.035, np.radians(3.5)
"""Motion capture stays under both of these, and a depth sensor seldom does."""
IMPOSSIBLE_SNAP = 0.45
"""No foot starts or stops so sharply: it is 40 times gravity."""
_CAMERA_DRIFT, _JITTERY_ERROR, _LARGEST_ERROR = 0.05, 0.1, 0.2


class Tracking(NamedTuple):
    """How well the feet were tracked."""

    error: float
    """How far an ankle strays while its foot stands still."""
    noisy: bool
    """The ankles leap about, and the feet say nothing of how the dancer's were turned."""


def measure_tracking(positions: np.ndarray, standing: np.ndarray, one_camera: bool, fps: float) -> Tracking:
    """Judge a take by what its feet do that no dancer's can, in the frames where the dancer is `standing`.

    Feet from `one_camera` wander in depth, however smoothly they do it.
    """
    drift, jitter = max(_drift(positions, standing, fps), one_camera * _CAMERA_DRIFT), _jitter(positions, fps)
    if drift < _STEADY_DRIFT and jitter < _STEADY_JITTER and ankle_snaps(positions, fps).max() < IMPOSSIBLE_SNAP:
        return Tracking(drift, noisy=False)
    return Tracking(min(max(1.5 * drift, _JITTERY_ERROR * min(jitter / _STEADY_JITTER, 1)), _LARGEST_ERROR), noisy=True)


def ankle_snaps(positions: np.ndarray, fps: float) -> np.ndarray:
    """Return how far each ankle has leapt from its path, within about a thirtieth of a second."""
    return length(acceleration(positions[:, ANKLES], 1 / 30, fps)) / 30**2


def _shared(moves: np.ndarray) -> np.ndarray:
    """Return the movement that all points (frames, points, 3) have in common, along each axis."""
    return np.maximum(moves.min(axis=1), 0) + np.minimum(moves.max(axis=1), 0)


def _drift(positions: np.ndarray, standing: np.ndarray, fps: float) -> float:
    """Measure how far both feet move together in a second.

    A step, a pivot and a rise each leave some point of the feet still, and a slide or a stair takes the pelvis along.
    """
    lag, points = max(1, min(round(fps), len(positions) // 2)), positions[:, [0, *ANKLES, *BALLS]]
    moves = points[lag:] - points[:-lag]
    feet = _shared(moves[:, 1:])
    drift = np.minimum(length(feet - _shared(moves) * (1, 1, 0)), 2 * length(moves[:, 0] - feet))
    # After a step, only a change of height is evidence, and weaker: the floor may not be level.
    stepped = length(moves[:, 1] - moves[:, 2]) > 0.12
    drift = np.where(stepped, np.minimum(drift, 0.45 * np.abs(feet[:, 2])), drift)
    return float(nan_quantile(drift * (standing[lag:] & standing[:-lag]), 0.9))


def _jitter(positions: np.ndarray, fps: float) -> float:
    """Measure, in radians, how much the feet twitch while their ankles rest. A few wild flips count too."""
    lag, ankles = max(1, round(fps / 30)), positions[:, ANKLES]
    directions = unit(positions[:, BALLS] - ankles)
    twitches = length(directions - moving_mean(directions, lag))[length(change(ankles, 2 * lag)) < 0.03]
    return float(max(nan_quantile(twitches, 0.95), nan_quantile(twitches, 0.995) / 4)) if len(twitches) else 0.0
