"""Measures how far a take's feet can be believed. Distances are metres on an average adult."""

from typing import NamedTuple

import numpy as np

from ..kinematics import ANKLES
from ..series import degrees_between, interpolate_gaps, length, moving_mean, nan_quantile, true_spans, unit
from ..skeleton import JOINT, SIDES
from ..take import Take
from ..visibility import trusted_confidence
from .signals import change, windows

_HIPS, KNEES, BALLS = ([JOINT[f"{side}_{name}"] for side in SIDES] for name in ("hip", "knee", "foot"))
_STEADY_DRIFT, _STEADY_JITTER = 0.035, np.radians(3.5)
"""Motion capture stays under both of these, and a depth sensor seldom does."""
_FURTHEST_STANCE, _OFTEN_LOST = 0.45, 0.2
_JITTERY_ERROR, _LARGEST_ERROR = 0.1, 0.2


class Tracking(NamedTuple):
    """How well the feet were tracked."""

    error: float
    """How far an ankle strays while its foot stands still."""
    noisy: bool
    """The ankles leap about, and the feet say nothing of how the dancer's were turned."""


def measure_tracking(positions: np.ndarray, standing: np.ndarray, fps: float) -> Tracking:
    """Judge a take by what its feet do that no dancer's can, in the frames where the dancer is `standing`."""
    drift, jitter = _drift(positions, standing, fps), _jitter(positions, fps)
    if drift < _STEADY_DRIFT and jitter < _STEADY_JITTER:
        return Tracking(drift, noisy=False)
    return Tracking(min(max(1.5 * drift, _JITTERY_ERROR * min(jitter / _STEADY_JITTER, 1)), _LARGEST_ERROR), noisy=True)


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


def invented_feet(take: Take, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the tracker keeps losing both legs, mark the frames in which the dancer stays put, and place the feet.

    What it draws between its losses is no better, and would have the legs flail.
    """
    doubted = trusted_confidence(take)[:, [KNEES, ANKLES]].min(axis=1) == 0
    hips = np.median(positions[:, _HIPS, :2], axis=0)
    places = nan_quantile(np.where(doubted[..., None], np.nan, positions[:, ANKLES, :2]))
    places = np.where(length(places - hips)[:, None] < _FURTHEST_STANCE, places, hips)
    trunk = unit(positions[:, JOINT["chest"]] - positions[:, 0])
    stays = (length(hips - positions[:, _HIPS, :2]) < _FURTHEST_STANCE) & (trunk[:, 2:] > 0.3)
    return stays & (doubted.mean(axis=0).min() > _OFTEN_LOST and stays.mean() > 0.8), places


def without_glitches(ankles: np.ndarray, positions: np.ndarray, fps: float) -> np.ndarray:
    """Return noisy ankles with their brief leaps removed, and held still through each squat that ends where it began.

    A depth sensor loses the ankles behind the knees in a squat, for as long as it lasts.
    """
    radius = round(0.15 * fps)
    ankles = np.partition(windows(ankles, radius), radius)[..., radius]
    depths = nan_quantile(positions[:, 0, 2], 0.9) - positions[:, 0, 2]
    thighs, shins = positions[:, KNEES] - positions[:, _HIPS], positions[:, ANKLES] - positions[:, KNEES]
    # On two deeply bent knees, nobody holds a foot out and brings it back.
    limits = np.where(degrees_between(unit(thighs), unit(shins)).min(axis=1) > 70, 0.55, 0.3)
    for start, end in true_spans(depths > 0.05):
        edges = ankles[[frame for frame in (start - 1, end) if 0 <= frame < len(ankles)]]
        strays = ankles[start:end] - edges.mean(axis=0)
        stance = length(strays[:, 0] - strays[:, 1])
        returns = length(edges[0, :, :2] - edges[-1, :, :2]).max() < 0.14
        if (
            returns
            and depths[start:end].max() > 0.12
            and np.median(stance) < 0.2
            and (stance < limits[start:end]).all()
        ):
            ankles[start:end] = np.nan
    return interpolate_gaps(ankles)
