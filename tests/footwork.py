"""Synthetic footwork whose truth is known, and the errors that a depth sensor makes in it."""

from dataclasses import replace

import numpy as np

from choreoscope.engine.motion.kinematics import ANKLES, COMMON_REST
from choreoscope.engine.motion.planting.tracking import BALLS, KNEES
from choreoscope.engine.motion.series import cross, length, unit
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.motion.take import Take

HIPS = [JOINT["left_hip"], JOINT["right_hip"]]


def as_take(positions, fps=30):
    return Take("synthetic", np.arange(len(positions)) / fps, positions, 1.0 * np.isfinite(positions[..., 0]))


def ease(times, start, end):
    return (1 - np.cos(np.pi * np.clip((times - start) / (end - start), 0, 1))) / 2


def on_legs(trunk, feet):
    """The common body, with its trunk (frames, 3) and feet (frames, 2, 3) moved so far. The knees follow."""
    positions = COMMON_REST + trunk[:, None] - (0, 0, 0.008)
    positions[:, ANKLES], positions[:, BALLS] = COMMON_REST[ANKLES] + feet, COMMON_REST[BALLS] + feet
    legs = positions[:, ANKLES] - positions[:, HIPS]
    along = ((length(legs) ** 2 + 0.42**2 - 0.4**2) / (2 * length(legs)))[..., None]
    forward = unit(cross(np.array([-1.0, 0, 0]), legs)) * np.sqrt(np.maximum(0.42**2 - along**2, 0))
    positions[:, KNEES] = positions[:, HIPS] + unit(legs) * along + forward
    return positions


def squats(depth=0.35, half_width=0.18, fps=30):
    """Two squats in six seconds, on feet that never move."""
    times = np.arange(6 * fps) / fps
    down = ease(times % 3, 0.5, 1.5) - ease(times % 3, 1.5, 2.5)
    out = half_width - 0.09
    trunk = np.outer(down * depth, (0, 0.5, -1)) - (0, 0, out**2 / 1.6)
    return as_take(on_legs(trunk, np.array([[out, 0, 0], [-out, 0, 0]])), fps)


def tracked_badly(take, seed=0, drift=1):
    """The feet twitch and flip; and as the hips go down, the whole body drifts forward and through the floor."""
    rng, positions = np.random.default_rng(seed), take.positions.copy()
    moments = (take.times * 30).astype(int)
    directions = unit(positions[:, BALLS] - positions[:, ANKLES]) + rng.normal(0, 0.3, (moments[-1] + 1, 2, 3))[moments]
    directions[(rng.random((moments[-1] + 1, 2)) < 0.03)[moments]] *= -1
    positions[:, ANKLES, :2] += rng.normal(0, 0.004, (moments[-1] + 1, 2, 2))[moments]
    positions[:, BALLS] = positions[:, ANKLES] + 0.13 * unit(directions)
    sunk = positions[:, 0, 2].max() - positions[:, 0, 2]
    positions += drift * np.outer(sunk, (0, -0.4, -0.3))[:, None]
    return replace(take, positions=positions)
