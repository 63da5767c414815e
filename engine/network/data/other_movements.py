"""Generated movements that nobody taught, from which a network learns what is none of its actions."""

from dataclasses import replace

import numpy as np

from ...motion.segments import PART_OF_SEGMENT
from ...motion.series import unit
from .augment import rotation_matrices
from .clips import STANDING, Clip

_LEADING = 0.4
"""A part with this share of the largest variance makes the movement what it is."""
_REACH = (0.35, 0.35, 1.0, 1.0, 0.6, 0.6)
"""How far each of `PARTS` can swing, against an arm."""
_TURNED, _SWUNG = 0.4, 0.8
"""Below the first chance a part moves in another plane; up to the second it swings anew; above, it is at rest."""
_LEFT_OVER = 0.15


def other_movement(clip: Clip, rng: np.random.Generator) -> Clip:
    """Return the same dancer, on the same sensor, doing something else."""
    changed = _with_parts_changed(clip, _leading_parts(clip) | (rng.random(len(_REACH)) < 0.5), rng)
    return replace(changed, travel=clip.travel * np.float32(rng.random()))


def with_idle_parts_changed(clip: Clip, rng: np.random.Generator) -> Clip:
    """Return what is still the same movement. A squat is a squat wherever the arms are."""
    return _with_parts_changed(clip, ~_leading_parts(clip) & (rng.random(len(_REACH)) < 0.5), rng)


def _leading_parts(clip: Clip) -> np.ndarray:
    variances = np.bincount(PART_OF_SEGMENT, clip.directions.var(axis=0).sum(axis=1))
    return variances >= _LEADING * variances.max()


def _with_parts_changed(clip: Clip, parts: np.ndarray, rng: np.random.Generator) -> Clip:
    directions = clip.directions.copy()
    phase = np.linspace(0, np.pi * np.exp(rng.uniform(0, 2)), len(directions))
    for part in np.flatnonzero(parts):
        segments = np.flatnonzero(part == PART_OF_SEGMENT)
        pose, kind = unit(directions[:, segments].mean(axis=0)), rng.random()
        movement = directions[:, segments] - pose
        if kind < _TURNED:
            turn = rng.choice([-1, 1]) * rng.uniform(1, 5)
            changed = pose + movement @ rotation_matrices(unit(pose.sum(axis=0)) * turn)
        else:
            changed = (pose if rng.random() < 0.5 else STANDING[segments]) + _LEFT_OVER * movement
            if kind < _SWUNG:
                swing = _REACH[part] * rng.uniform(0.4, 1.8) * np.sin(phase + rng.choice([0, 0, np.pi / 2])) ** 2
                changed = changed @ rotation_matrices(unit(rng.normal(size=3)) * swing[:, None])
        directions[:, segments] = unit(changed)
    return replace(clip, directions=directions).masked()
