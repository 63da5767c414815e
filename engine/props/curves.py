"""Smooth curves through points, and the rotations of things that lie along them."""

import numpy as np

from ..motion import quaternions as q
from ..motion.series import cross, dot, unit
from .holders import UP

FORWARD = np.array([0.0, -1.0, 0.0])


def spline_weights(points: int, steps: int) -> np.ndarray:
    """Return the matrix that turns points into a Catmull-Rom curve through them, with `steps` from each to the next."""
    at = np.arange((points - 1) * steps + 1) / steps
    span = np.minimum(at.astype(int), points - 2)
    t, values = (at - span)[:, None], np.eye(points)
    slopes = np.gradient(values, axis=0)
    ease = t * t * (3 - 2 * t)
    bends = t * (1 - t) * ((1 - t) * slopes[span] - t * slopes[span + 1])
    return values[span] * (1 - ease) + values[span + 1] * ease + bends


def aimed(axis: np.ndarray, along: np.ndarray, second_axis: np.ndarray, toward: np.ndarray) -> np.ndarray:
    """Return the rotations that lay a unit `axis` `along` a direction, with `second_axis` nearest to `toward`."""
    swing = q.swing(axis, along := unit(along))
    second = q.rotate(swing, second_axis)
    toward = toward - along * dot(toward, along)[..., None]
    roll = np.arctan2(dot(cross(second, toward), along), dot(second, toward))
    return q.continuous(q.product(q.from_axis_angle(along, roll), swing))


def looking(forward: np.ndarray, up: np.ndarray = UP) -> np.ndarray:
    """Return the rotations of something that faces -Y at rest."""
    return aimed(FORWARD, forward, UP, up)
