"""Data augmentation: how two good takes of one action differ in timing, size, habit and the sensor's place."""

from dataclasses import replace

import numpy as np

from ...motion.segments import PART_OF_SEGMENT, SEGMENTS
from ...motion.series import interpolate_at, moving_mean, unit
from .clips import Clip

# Standard deviations. The camera's are about X, Y and Z; parts are in the order of `PARTS`.
_CAMERA_DEGREES = np.array([4.0, 3.0, 10.0])
_PART_DEGREES = np.array([10.0, 3.0, 10.0, 10.0, 4.0, 4.0])
_SEGMENT_DEGREES = 3.0
_PACE, _ENDS, _SIZE, _RANGE, _TEMPO = 0.25, 0.05, 0.08, 0.08, 0.15
"""As shares: of the speed in each quarter, the place of each end, the size of all movement and of each pair of parts'
movement, and the duration."""
_PAIR_OF_SEGMENT = PART_OF_SEGMENT // 2
"""The head and trunk are pair 0, the arms 1 and the legs 2."""


def rotation_matrices(vectors: np.ndarray) -> np.ndarray:
    """Return matrices (..., 3, 3) that turn row vectors by about these rotation vectors, in radians."""
    x, y, z = np.moveaxis(vectors / 2, -1, 0)
    skew = np.zeros((*vectors.shape, 3), np.float32)
    skew[..., 0, 1], skew[..., 1, 2], skew[..., 2, 0] = z, x, y
    skew = skew - skew.swapaxes(-1, -2)
    # The Cayley transform: an exact rotation with no trigonometry.
    scale = (2 / (1 + x * x + y * y + z * z)).astype(np.float32)[..., None, None]
    return np.eye(3, dtype=np.float32) + scale * (skew + skew @ skew)


def augment(clip: Clip, rng: np.random.Generator, strength: float = 1.0) -> Clip:
    """Return the clip as it might have come out another time, or from another dancer."""
    count = len(clip.directions)
    # A long dance keeps to its music better than a single movement does.
    warp_strength = strength * 64 / count
    knots = np.r_[0, np.cumsum(np.exp(rng.normal(0, _PACE * warp_strength, 4)))]
    start, end = np.clip(rng.normal(0, _ENDS * strength, 2), -0.2, 0.2) + np.array([0, 1])
    times = start + (end - start) * knots / knots[-1]
    frames = np.interp(np.arange(count), np.linspace(0, count - 1, len(times)), times) * (count - 1)
    directions, travel = interpolate_at(clip.directions, frames), interpolate_at(clip.travel, frames)

    size = np.exp(rng.normal(0, _SIZE * strength))
    ranges = size * np.exp(rng.normal(0, _RANGE * strength, _PAIR_OF_SEGMENT.max() + 1))[_PAIR_OF_SEGMENT, None]
    directions += (ranges - 1) * (directions - directions.mean(axis=0))
    offsets = rng.normal(0, _PART_DEGREES[:, None], (len(_PART_DEGREES), 3))[PART_OF_SEGMENT]
    offsets += rng.normal(0, _SEGMENT_DEGREES, (len(SEGMENTS), 3))
    camera = rotation_matrices(np.radians(rng.normal(0, _CAMERA_DEGREES)) * strength)
    rotations = rotation_matrices(np.radians(offsets) * strength) @ camera
    directions = unit((directions.swapaxes(0, 1) @ rotations).swapaxes(0, 1))
    seconds = clip.seconds * (end - start) * np.exp(rng.normal(0, _TEMPO * strength))
    return Clip(directions, (travel - travel.mean(axis=0)) @ camera * size, float(seconds), clip.tracked).masked()


def mix_with(clip: Clip, other: Clip, rng: np.random.Generator) -> Clip:
    """Return the clip with its trunk, arms and legs each moved towards or away from the `other` take's, as in mixup."""
    shares = rng.normal(0.2, 0.6, _PAIR_OF_SEGMENT.max() + 1)[_PAIR_OF_SEGMENT] * other.tracked
    # The two are not aligned in time, so only slow differences are borrowed.
    difference = moving_mean(other.directions - clip.directions, len(clip.directions) // 8)
    return replace(clip, directions=clip.directions + shares[:, None] * difference)
