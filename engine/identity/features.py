"""A take's features, in three groups. None depends on when a move happens, so they hold across choreographies.

Each is one vector, with NaN for whatever needs a bone that was never tracked.
"""

from typing import NamedTuple

import numpy as np

from ..motion.series import length, moving_mean, rotate_z, subsample
from .normalisation import JOINT_PAIRS, USED_BONES, NormalisedTake

_POSTURE_FRAMES = 150
# Radians: an offset, a step in one frame and a slow step, beyond which each counts by its logarithm.
_SMALL_OFFSET, _SMALL_STEP, _SMALL_DRIFT = 0.05, 0.005, 0.003
_STILL = 3e-4
"""Radians a frame added to every speed, so that a still joint has a logarithm."""
_SHRINKAGE = 0.3
"""Added to every eigenvalue of the correlations, so that the smallest do not add their noise."""


class FeatureGroup(NamedTuple):
    """A run of features that are scaled together."""

    size: int
    weight: float
    """Its variance once scaled. The two groups that describe movement come to 1, as posture does."""
    standardised: bool
    """Its features have different units, so each is divided by its own spread."""


_BONES = len(USED_BONES)
_CHANNELS = 3 * _BONES + JOINT_PAIRS.shape[1]
_COUPLED = 2 * _CHANNELS + 4 * _BONES + 4
COORDINATION = FeatureGroup(_COUPLED * (_COUPLED + 1) // 2, 5 / 6, standardised=False)
ENERGY = FeatureGroup(12 * _CHANNELS, 1 / 6, standardised=True)
POSTURE = FeatureGroup(3 * (_BONES * (_BONES - 1) // 2 + 3 * _BONES), 1.0, standardised=True)
FEATURE_GROUPS = (COORDINATION, ENERGY, POSTURE)
FEATURE_COUNT = sum(group.size for group in FEATURE_GROUPS)


def extract_features(take: NormalisedTake) -> np.ndarray:
    """Return all of a take's features, in the order of `FEATURE_GROUPS`."""
    return np.concatenate([coordination(take), energy(take), posture(take)])


def coordination(take: NormalisedTake) -> np.ndarray:
    """Measure what moves with what: the matrix logarithm of the correlations of every offset, velocity and speed.

    The logarithm lifts the faint couplings, which are the dancer's, beside the few strong ones that the steps dictate.
    """
    channels = _channels(take)
    velocities = _velocities(channels, 1)
    motion = [
        np.arcsinh((channels - np.median(channels, axis=0)) / _SMALL_OFFSET),
        np.arcsinh(velocities / _SMALL_STEP),
        np.arcsinh(_velocities(channels[:, : 3 * _BONES], 4, 4) / _SMALL_DRIFT),
        np.log(length(velocities[:, : 3 * _BONES].reshape(take.directions.shape)) + 0.002),
        np.arcsinh(2 * take.travel),
        np.arcsinh(_velocities(take.heading[:, None], 1) / _SMALL_STEP),
    ]
    columns = np.hstack(motion)
    tracked = np.isfinite(columns[0])
    columns = _standardise(columns[:, tracked], 0.005)
    # Every frame gets the same weight, so a glitch or a single big move cannot outweigh the rest.
    columns = _standardise(columns / np.sqrt((columns**2).mean(axis=1, keepdims=True) + 1e-4), 0.2)
    eigenvalues, eigenvectors = np.linalg.eigh(columns.T @ columns / len(columns))
    logarithm = np.full((len(tracked),) * 2, np.nan, np.float32)
    logarithm[np.ix_(tracked, tracked)] = (eigenvectors * np.log(eigenvalues + _SHRINKAGE)) @ eigenvectors.T
    return logarithm[np.triu_indices(len(tracked))]


def energy(take: NormalisedTake) -> np.ndarray:
    """Measure how fast each bone and joint moves: the logarithms of four quantiles of speed, at three time scales."""
    channels = _channels(take)
    speeds = np.abs(np.hstack([_velocities(channels, *radii) for radii in ((1,), (2, 2), (5, 6))]))
    return np.log(_quantiles(speeds, 0.2, 0.5, 0.8, 0.97) + _STILL)


def posture(take: NormalisedTake) -> np.ndarray:
    """Measure how the body is held: three quantiles of the angle between every two bones, and of their directions."""
    directions, heading = subsample(take.directions, _POSTURE_FRAMES), subsample(take.heading, _POSTURE_FRAMES)
    first, second = np.triu_indices(directions.shape[1], 1)
    cosines = (directions @ directions.swapaxes(1, 2))[:, first, second]
    front = rotate_z(directions, -heading[:, None]).reshape(len(directions), -1)
    return _quantiles(np.hstack([np.arccos(np.clip(cosines, -1, 1)), front]), 0.1, 0.5, 0.9)


def _channels(take: NormalisedTake) -> np.ndarray:
    return np.hstack([take.directions.reshape(len(take), -1), take.angles])


def _velocities(channels: np.ndarray, *radii: int) -> np.ndarray:
    """Return the change in a frame, after a moving mean of each radius."""
    for radius in radii:
        channels = moving_mean(channels, radius)
    return np.gradient(channels, axis=0)


def _standardise(columns: np.ndarray, min_spread: float) -> np.ndarray:
    """Return z-scores. `min_spread` keeps the rounding error in a constant column from passing for movement."""
    return (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), min_spread)


def _quantiles(columns: np.ndarray, *levels: float) -> np.ndarray:
    ranks = np.round(np.multiply(levels, len(columns) - 1)).astype(int)
    return np.sort(columns, axis=0)[ranks].ravel().astype(np.float32)
