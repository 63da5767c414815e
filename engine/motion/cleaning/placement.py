"""Levels takes, and places them on the floor at the origin, facing the audience."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...messages import Message
from ..series import degrees_between, dot, length, nan_quantile, nan_to_zero, rotate_z, subsample, unit
from ..skeleton import ANKLE_HEIGHT, BALL_HEIGHT, JOINT, JOINTS, REST_VECTORS, join_bones
from ..take import Take
from .floor import Floor
from .measures import joint_pair, midpoint, right_to_left
from .repairs import REPAIRED

_UP = np.array([0.0, 0.0, 1.0])
_LOWEST_SENSOR, _NEAREST_SENSOR, _FURTHEST_SENSOR = 0.25, 1.0, 10.0
_STEEPEST_TILT = 40
_TILT_UNCERTAINTY = 2.0
"""Degrees. A tilt this small is as likely the dancer's as the sensor's, so only half of it is removed."""
_CALIBRATED_TILT = 8.0
"""A recording whose floor is already at 0 was calibrated, and is trusted up to this tilt."""
_REST_HEIGHTS = join_bones(np.zeros(3), REST_VECTORS)[:, 2]
_REST_HEIGHTS += ANKLE_HEIGHT - _REST_HEIGHTS[JOINT["left_ankle"]]
_CLEARANCES = np.array([ANKLE_HEIGHT if name.endswith("ankle") else BALL_HEIGHT for name in JOINTS])


def level_and_place(takes: Sequence[Take], level: bool, floor: Floor | None = None) -> list[Take]:
    """Move all takes as one, so that partners stay together. The first decides the facing and the origin."""
    main = takes[0]
    samples = [subsample(take.positions, 1000) for take in takes]
    rotation, notes = np.eye(3), []
    if not main.flat:
        if level and floor:
            rotation = _rotation_to_z(floor.up)
        elif level:
            confident = np.concatenate([subsample(take.confidence, 1000) > REPAIRED for take in takes])
            rotation = _levelling_rotation(np.concatenate(samples), confident)
            if (tilt := degrees_between(rotation[2], _UP)) >= 1:
                notes.append(Message("Levelled a sensor tilt of {degrees:.0f}°.", degrees=tilt))
        rotation = rotate_z(rotation.T, -_facing(samples[0] @ rotation.T)).T
    anchor = np.argmax(main.confidence.any(axis=0))  # The pelvis, or the first joint above it that is seen.
    origin = rotation @ main.positions[np.argmax(main.confidence[:, anchor] > 0), anchor]
    origin[2] = _floor_height(np.concatenate(samples) @ rotation[2])
    placed = [(take.positions.reshape(-1, 3) @ rotation.T - origin).reshape(len(take), -1, 3) for take in takes]
    # A camera's coordinates start at its lens, off the floor and away from the dancer. Motion capture's do not.
    is_camera = (
        not main.flat and -origin[2] > _LOWEST_SENSOR and _NEAREST_SENSOR < length(origin[:2]) < _FURTHEST_SENSOR
    )
    viewpoint = -origin if is_camera else None
    if main.viewpoint is not None:
        viewpoint = rotation @ main.viewpoint - origin
    moved = (replace(take, positions=each, viewpoint=viewpoint) for take, each in zip(takes, placed, strict=True))
    return [take.with_notes(*notes) for take in moved]


def _levelling_rotation(positions: np.ndarray, confident: np.ndarray) -> np.ndarray:
    """Find the rotation that undoes the sensor's tilt. Legs that the sensor only guessed say nothing about it."""
    tracked = positions[joint_pair(confident, "ankle").all(axis=1) & joint_pair(confident, "knee").all(axis=1)]
    if not np.isfinite(joint_pair(positions, "ankle")).any():
        return _rotation_to_z(_resting_trunk(positions))
    rotation = _rotation_to_z(_balance_line(tracked))
    up = _floor_normal(joint_pair(tracked, "ankle") @ rotation.T) @ rotation
    tilt = degrees_between(up, _UP)
    if tilt < _CALIBRATED_TILT and abs(_floor_height(positions[..., 2])) < 0.1:
        return np.eye(3)
    return _rotation_to_z(unit(_UP + (up - _UP) * tilt**2 / (tilt**2 + _TILT_UNCERTAINTY**2)))


def _rotation_to_z(up: np.ndarray) -> np.ndarray:
    """Return the shortest rotation that takes `up` to Z, as a matrix."""
    x, y, z = up
    cross = np.array([[0, 0, -x], [0, 0, -y], [x, y, 0]])
    return np.eye(3) + cross + cross @ cross / (1 + z)


def _balance_line(positions: np.ndarray) -> np.ndarray:
    """Find up from the frames where the dancer stands tallest: however they lean, their weight is over their feet."""
    hips, knees, ankles = (joint_pair(positions, joint) for joint in ("hip", "knee", "ankle"))
    hip, shoulder, ankle = midpoint(positions, "hip"), midpoint(positions, "shoulder"), midpoint(positions, "ankle")
    legs = unit(hips - ankles)
    line = unit(0.45 * hip + 0.4 * shoulder + 0.15 * midpoint(positions, "knee") - ankle)
    bend = degrees_between(unit(hips - knees), unit(knees - ankles)).max(axis=1)
    stoop = degrees_between(unit(shoulder - hip), unit(hip - ankle))
    deviation = degrees_between(legs[:, 0], legs[:, 1]) + (bend + stoop) / 2
    standing = (bend < 50) & (degrees_between(line, _UP) < _STEEPEST_TILT) & np.isfinite(deviation)
    if not standing.any():
        return _UP
    weights = np.exp(-np.maximum(deviation[standing] - nan_quantile(deviation[standing], 0.1), 0) / 3)
    weight_line, leg_line = unit(weights @ line[standing]), unit(weights @ unit(hip - ankle)[standing])
    # In a lean the legs may be upright instead, so of the lines between the two, take the one that changes least.
    between = leg_line - weight_line
    share = np.clip(dot(_UP - weight_line, between) / (dot(between, between) + 1e-12), 0, 1)
    return unit(weight_line + between * share)


def _resting_trunk(positions: np.ndarray) -> np.ndarray:
    """Find up for a dancer with no legs in view, from the trunk at either end of the take, where they likely rest."""
    trunk = unit(midpoint(positions, "shoulder") - midpoint(positions, "hip"))
    trunk = trunk[degrees_between(trunk, _UP) < _STEEPEST_TILT]
    count = len(trunk) // 30 + 1
    return unit(np.median(np.r_[trunk[:count], trunk[-count:]], axis=0)) if len(trunk) else _UP


def _floor_normal(ankles: np.ndarray) -> np.ndarray:
    """Fit a plane to the footprints, and return its normal. It stays Z along any direction without travel."""
    footprints = np.where(ankles[:, :1, 2] < ankles[:, 1:, 2], ankles[:, 0], ankles[:, 1])
    footprints = footprints[np.isfinite(footprints[:, 0])]
    if len(footprints) < 10:
        return _UP
    inliers = footprints
    for _ in range(3):
        centre = inliers.mean(axis=0)
        covariance = (inliers - centre).T @ (inliers - centre) / len(inliers)
        slope = np.linalg.solve(covariance[:2, :2] + 0.15**2 * np.eye(2), covariance[:2, 2])
        normal = unit(np.append(-slope, 1))
        errors = np.abs(dot(footprints - centre, normal))
        inliers = footprints[errors <= (roughness := nan_quantile(errors, 0.7))]
    # Steps, poles and badly tracked feet make no plane.
    return normal if roughness < 0.03 and length(slope) < 0.3 else _UP


def _facing(positions: np.ndarray) -> float:
    """Return the usual heading in radians. The opening settles it for a dancer who faces every way equally."""
    left = unit(nan_to_zero(right_to_left(positions, "shoulder")) + nan_to_zero(right_to_left(positions, "hip")))[:, :2]
    x, y = left.mean(axis=0) + 0.1 * left[np.argmax(left.any(axis=1))]
    return float(np.arctan2(y, x))


def _floor_height(heights: np.ndarray) -> float:
    """Find the floor under the lowest joint; or, where no whole leg was seen, as far below as in an adult."""
    seen = np.isfinite(heights)
    grounded = seen[:, _REST_HEIGHTS <= ANKLE_HEIGHT + 1e-6].any(axis=1)
    if grounded.any():
        return float(nan_quantile(np.fmin.reduce(heights[grounded] - _CLEARANCES, axis=1), 0.4))
    lowest = np.argmin(np.where(seen.any(axis=0), _REST_HEIGHTS, np.inf))
    return float(nan_to_zero(nan_quantile(heights[:, lowest]))) - _REST_HEIGHTS[lowest]
