"""Three descriptions of a bearing. None depends on when a move happens, so they hold across choreographies.

Each is one vector, with NaN for whatever needs a bone that was never tracked.
"""

from typing import NamedTuple

import numpy as np

from ..motion.series import length, moving_mean, rotate_z
from .normalisation import JOINT_PAIRS, READ_BONES, NormalisedTake

_POSTURE_FRAMES = 150
# Radians: an offset, a step in one frame and a slow step, beyond which each counts by its logarithm.
_SMALL_OFFSET, _SMALL_STEP, _SMALL_DRIFT = 0.05, 0.005, 0.003
_STILL = 3e-4
_SHRINKAGE = 0.3


class Kind(NamedTuple):
    """One stretch of a take's features."""

    size: int
    weight: float
    """Its variance once scaled. The two kinds that describe movement come to 1, as posture does."""
    evened: bool
    """Its features have different units, so each is divided by its own spread."""


_BONES = len(READ_BONES)
_CHANNELS = 3 * _BONES + JOINT_PAIRS.shape[1]
_COUPLED = 2 * _CHANNELS + 4 * _BONES + 4
COORDINATION = Kind(_COUPLED * (_COUPLED + 1) // 2, 5 / 6, evened=False)
ENERGY = Kind(12 * _CHANNELS, 1 / 6, evened=True)
POSTURE = Kind(3 * (_BONES * (_BONES - 1) // 2 + 3 * _BONES), 1.0, evened=True)
KINDS = (COORDINATION, ENERGY, POSTURE)
FEATURE_COUNT = sum(kind.size for kind in KINDS)


def describe(bearing: NormalisedTake) -> np.ndarray:
    return np.concatenate([coordination(bearing), energy(bearing), posture(bearing)])


def coordination(bearing: NormalisedTake) -> np.ndarray:
    """What moves with what: the matrix logarithm of the correlations among every offset, velocity and speed.

    The logarithm lifts the faint couplings, which are the dancer's, beside the few strong ones that the steps dictate.
    """
    channels = _channels(bearing)
    steps = _steps(channels, 1)
    motion = [
        np.arcsinh((channels - np.median(channels, axis=0)) / _SMALL_OFFSET),
        np.arcsinh(steps / _SMALL_STEP),
        np.arcsinh(_steps(channels[:, : 3 * _BONES], 4, 4) / _SMALL_DRIFT),
        np.log(length(steps[:, : 3 * _BONES].reshape(bearing.directions.shape)) + 0.002),
        np.arcsinh(2 * bearing.travel),
        np.arcsinh(_steps(bearing.heading[:, None], 1) / _SMALL_STEP),
    ]
    columns = np.hstack(motion)
    tracked = np.isfinite(columns[0])
    columns = _standardised(columns[:, tracked], 0.005)
    # Every frame gets one vote, so a glitch or a single big move cannot outweigh the rest.
    columns = _standardised(columns / np.sqrt((columns**2).mean(axis=1, keepdims=True) + 1e-4), 0.2)
    spreads, axes = np.linalg.eigh(columns.T @ columns / len(columns))
    logarithm = np.full((len(tracked),) * 2, np.nan, np.float32)
    logarithm[np.ix_(tracked, tracked)] = (axes * np.log(spreads + _SHRINKAGE)) @ axes.T
    return logarithm[np.triu_indices(len(tracked))]


def energy(bearing: NormalisedTake) -> np.ndarray:
    """How fast each bone and joint moves, from its calmest moments to its liveliest, at three time scales."""
    channels = _channels(bearing)
    speeds = np.abs(np.hstack([_steps(channels, *radii) for radii in ((1,), (2, 2), (5, 6))]))
    return np.log(_quantiles(speeds, 0.2, 0.5, 0.8, 0.97) + _STILL)


def posture(bearing: NormalisedTake) -> np.ndarray:
    """How the body is held: the low, usual and high angle between every two bones, and each bone's usual direction."""
    some = bearing[:: len(bearing) // _POSTURE_FRAMES + 1]
    first, second = np.triu_indices(some.directions.shape[1], 1)
    cosines = (some.directions @ some.directions.swapaxes(1, 2))[:, first, second]
    front = rotate_z(some.directions, -some.heading[:, None]).reshape(len(some), -1)
    return _quantiles(np.hstack([np.arccos(np.clip(cosines, -1, 1)), front]), 0.1, 0.5, 0.9)


def _channels(bearing: NormalisedTake) -> np.ndarray:
    return np.hstack([bearing.directions.reshape(len(bearing), -1), bearing.angles])


def _steps(channels: np.ndarray, *radii: int) -> np.ndarray:
    """The change in a frame, after a moving mean of each radius."""
    for radius in radii:
        channels = moving_mean(channels, radius)
    return np.gradient(channels, axis=0)


def _standardised(columns: np.ndarray, least_spread: float) -> np.ndarray:
    """The least spread keeps the rounding error in a constant column from being blown up into movement."""
    return (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), least_spread)


def _quantiles(columns: np.ndarray, *shares: float) -> np.ndarray:
    ranks = np.round(np.multiply(shares, len(columns) - 1)).astype(int)
    return np.sort(columns, axis=0)[ranks].ravel().astype(np.float32)
