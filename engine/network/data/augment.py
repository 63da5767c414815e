"""Ways in which two sound takes of one action differ: timing, size, habit and the sensor's place."""

from dataclasses import replace

import numpy as np

from ...motion.segments import PART_OF_SEGMENT, SEGMENTS
from ...motion.series import interpolate_at, moving_mean, unit
from .clips import Clip

# Standard deviations. Turns are about X, Y and Z; parts are in the order of `PARTS`.
_TURN_DEGREES = np.array([4.0, 3.0, 10.0])
_PART_DEGREES = np.array([10.0, 3.0, 10.0, 10.0, 4.0, 4.0])
_SEGMENT_DEGREES = 3.0
_PACE, _ENDS, _SIZE, _RANGE, _TEMPO = 0.25, 0.05, 0.08, 0.08, 0.15
_PAIR_OF_SEGMENT = PART_OF_SEGMENT // 2


def rotations(turns: np.ndarray) -> np.ndarray:
    """Matrices (..., 3, 3) that turn row vectors by about these rotation vectors, in radians."""
    x, y, z = np.moveaxis(turns / 2, -1, 0)
    skew = np.zeros((*turns.shape, 3), np.float32)
    skew[..., 0, 1], skew[..., 1, 2], skew[..., 2, 0] = z, x, y
    skew = skew - skew.swapaxes(-1, -2)
    # The Cayley transform: an exact rotation with no trigonometry.
    scale = (2 / (1 + x * x + y * y + z * z)).astype(np.float32)[..., None, None]
    return np.eye(3, dtype=np.float32) + scale * (skew + skew @ skew)


def varied(clip: Clip, random: np.random.Generator, strength: float = 1.0) -> Clip:
    """The clip as it might have come out another time, or from another dancer."""
    count = len(clip.directions)
    # A long dance keeps to its music better than a single movement does.
    slack = strength * 64 / count
    knots = np.r_[0, np.cumsum(np.exp(random.normal(0, _PACE * slack, 4)))]
    start, end = np.clip(random.normal(0, _ENDS * strength, 2), -0.2, 0.2) + np.array([0, 1])
    times = start + (end - start) * knots / knots[-1]
    frames = np.interp(np.arange(count), np.linspace(0, count - 1, len(times)), times) * (count - 1)
    directions, travel = interpolate_at(clip.directions, frames), interpolate_at(clip.travel, frames)

    size = np.exp(random.normal(0, _SIZE * strength))
    ranges = size * np.exp(random.normal(0, _RANGE * strength, _PAIR_OF_SEGMENT.max() + 1))[_PAIR_OF_SEGMENT, None]
    directions += (ranges - 1) * (directions - directions.mean(axis=0))
    habits = random.normal(0, _PART_DEGREES[:, None], (len(_PART_DEGREES), 3))[PART_OF_SEGMENT]
    habits += random.normal(0, _SEGMENT_DEGREES, (len(SEGMENTS), 3))
    turn = rotations(np.radians(random.normal(0, _TURN_DEGREES)) * strength)
    directions = unit((directions.swapaxes(0, 1) @ (rotations(np.radians(habits) * strength) @ turn)).swapaxes(0, 1))
    seconds = clip.seconds * (end - start) * np.exp(random.normal(0, _TEMPO * strength))
    return Clip(directions, (travel - travel.mean(axis=0)) @ turn * size, float(seconds), clip.seen).hiding()


def blended(clip: Clip, other: Clip, random: np.random.Generator) -> Clip:
    """The clip with its trunk, its arms and its legs each carried more, or less, as in the `other` take."""
    shares = random.normal(0.2, 0.6, _PAIR_OF_SEGMENT.max() + 1)[_PAIR_OF_SEGMENT] * other.seen
    # The two are not aligned in time, so only slow differences are borrowed.
    difference = moving_mean(other.directions - clip.directions, len(clip.directions) // 8)
    return replace(clip, directions=clip.directions + shares[:, None] * difference)
