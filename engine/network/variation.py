"""Ways in which two sound takes of one action differ: timing, build, habit and the sensor's place."""

import numpy as np

from ..motion.segments import SEGMENTS
from ..motion.series import unit
from .clips import Clip

_TURN_DEGREES = np.array([4.0, 3.0, 10.0])
_HABIT_DEGREES = 3.0


def rotations(turns: np.ndarray) -> np.ndarray:
    """Matrices (..., 3, 3) that turn row vectors by about these rotation vectors, in radians."""
    x, y, z = np.moveaxis(turns / 2, -1, 0)
    skew = np.zeros((*turns.shape, 3), np.float32)
    skew[..., 0, 1], skew[..., 1, 2], skew[..., 2, 0] = z, x, y
    skew = skew - skew.swapaxes(-1, -2)
    # The Cayley transform: an exact rotation with no trigonometry.
    scale = (2 / (1 + x * x + y * y + z * z)).astype(np.float32)[..., None, None]
    return np.eye(3, dtype=np.float32) + scale * (skew + skew @ skew)


def at_frames(values: np.ndarray, frames: np.ndarray) -> np.ndarray:
    from ..motion.series import sampled

    return sampled(values, frames).astype(np.float32)


def varied(clip: Clip, random: np.random.Generator, strength: float = 1.0) -> Clip:
    """The clip as it might have come out another time."""
    count = len(clip.directions)
    knots = np.cumsum(np.exp(random.normal(0, 0.25 * strength, 5)))
    knots = (knots - knots[0]) / (knots[-1] - knots[0])
    start, end = random.normal(0, 0.05 * strength, 2) + np.array([0, 1])
    frames = np.interp(np.arange(count), np.linspace(0, count - 1, 5), start + (end - start) * knots) * (count - 1)
    directions, travel = at_frames(clip.directions, frames), at_frames(clip.travel, frames)
    size = np.float32(np.exp(random.normal(0, 0.08 * strength)))
    directions += (size - 1) * (directions - directions.mean(axis=0))
    turn = rotations(random.normal(0, np.radians(_TURN_DEGREES) * strength))
    habits = rotations(random.normal(0, np.radians(_HABIT_DEGREES) * strength, (len(SEGMENTS), 3)))
    directions = unit((directions.swapaxes(0, 1) @ (habits @ turn)).swapaxes(0, 1))
    seconds = clip.seconds * (end - start) * np.exp(random.normal(0, 0.12 * strength))
    return Clip(directions, (travel - travel.mean(axis=0)) @ turn * size, float(seconds), clip.seen)
