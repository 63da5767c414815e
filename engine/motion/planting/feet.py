"""How each foot is turned. Its heading is 0 toward -Y, and its pitch is 0 when flat and positive on the toes."""

from typing import NamedTuple

import numpy as np

from .. import quaternions as q
from ..kinematics import ANKLES
from ..series import cross, dot, moving_mean, nan_quantile, rotate_z, unit
from ..skeleton import ANKLE_HEIGHT, REST_DIRECTIONS
from .legs import FEET, SHINS
from .signals import moving_median
from .tracking import BALLS

_X, _Z = np.eye(3)[::2]
_HEEL, TOE = 0.035, 0.16
"""How far the sole reaches behind the ankle and before it, in metres on an average adult."""
_REST_PITCH = np.arcsin(-REST_DIRECTIONS[FEET[0], 2])
_STEEPEST_FLAT = np.radians(42)
"""Skeletons differ in how steeply a flat foot's bone points down, up to this."""
_TOES_BEND = 1.25
"""A rigid foot lifts its ankle up to this many times as far as a real one does."""
_TURNOUTS = np.radians([[-5, -50], [50, 5]])


class Feet(NamedTuple):
    """The feet's rotations in the world, and the angles that they would have on the floor."""

    rotations: np.ndarray
    heading: np.ndarray
    pitch: np.ndarray


def measured_feet(positions: np.ndarray, world: np.ndarray, upright: np.ndarray) -> Feet:
    """Follow well-tracked feet. A foot is taken to be flat when its middle is lowest."""
    directions = q.rotate(world[:, FEET], REST_DIRECTIONS[FEET])
    # A foot that points straight down shows its heading only by its side.
    forward = unit((directions + directions[..., 2:] ** 6 * cross(q.rotate(world[:, FEET], _X), _Z)) * (1, 1, 0))
    pitch = np.arctan2(-directions[..., 2], dot(directions, forward))
    heights = (positions[:, ANKLES, 2] + positions[:, BALLS, 2]) / 2
    lowest = upright & (heights < nan_quantile(np.where(upright, heights, np.nan), 0.2) + 0.01)
    flat = np.nan_to_num(nan_quantile(np.where(lowest, pitch, np.nan)), nan=_REST_PITCH).clip(0, _STEEPEST_FLAT)
    return Feet(q.product(world[:, FEET], q.from_axis_angle(_X, _REST_PITCH - flat)), _heading(forward), pitch - flat)


def limit_pitch(feet: Feet, ankles: np.ndarray, upright: np.ndarray, error: float, fps: float) -> Feet:
    """Let a foot point down only as far as its ankle has risen, or one that flips would jack the dancer up.

    `ankles` are their heights on an average adult, and the floor wavers by the tracker's `error`.
    """
    depths = sole_depth(on_floor(feet.heading, feet.pitch), 1)
    soles = (ankles - depths).min(axis=1)
    usual = min(float(nan_quantile(soles)), 0.05 + error)
    floor = moving_median(soles, round(0.5 * fps)).clip(usual, usual + error)
    shares = _TOES_BEND * (ankles - ANKLE_HEIGHT - floor[:, None]) / np.maximum(depths - ANKLE_HEIGHT, 1e-6)
    return feet._replace(pitch=feet.pitch * np.where(upright & (feet.pitch > 0), shares.clip(0, 1), 1))


def steadied_feet(world: np.ndarray, local: np.ndarray, fps: float) -> Feet:
    """Replace feet that flip with ones that keep their usual turn-out from the hips, and trail their shins."""
    facing = _heading(cross(q.rotate(world[:, :1], _X), _Z))
    turnout = _heading(rotate_z(q.rotate(world[:, FEET], REST_DIRECTIONS[FEET]), -facing))
    heading = moving_mean(np.unwrap(facing, axis=0), round(0.15 * fps)) + nan_quantile(turnout).clip(*_TURNOUTS)
    ankles = unit(moving_mean(local[:, FEET] * np.copysign(1, local[:, FEET, :1]), round(0.2 * fps)))
    return Feet(q.product(world[:, SHINS], ankles), heading, np.zeros_like(heading))


def _heading(forward: np.ndarray) -> np.ndarray:
    return np.arctan2(forward[..., 0], -forward[..., 1])


def on_floor(heading: np.ndarray, pitch: np.ndarray) -> np.ndarray:
    """Return the rotations of feet that do not roll onto their sides."""
    return q.product(q.from_axis_angle(_Z, heading), q.from_axis_angle(_X, pitch))


def sole_depth(rotations: np.ndarray, size: float) -> np.ndarray:
    """Return how far below its ankle the lowest point of each foot is, on a body of this `size`."""
    _, back, up = np.moveaxis(q.rotate(q.inverse(rotations), _Z), -1, 0)
    return size * np.maximum(TOE * back, -_HEEL * back) + np.maximum(ANKLE_HEIGHT * up, 0)
