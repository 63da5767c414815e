"""Stands takes on a level floor at the origin, facing the audience."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..series import degrees_between, dot, length, rotate_z, unit
from ..skeleton import ANKLE_HEIGHT, BALL_HEIGHT, JOINT, JOINTS, REST_STEPS, join_bones
from ..take import Take
from .measures import across, known, middle, pair, typical
from .repairs import REPAIRED

_UP = np.array([0.0, 0.0, 1.0])
_STEEPEST_TILT = 40
_DOUBT = 2.0
"""Degrees. A tilt this small is as likely the dancer's as the sensor's, so only half of it is removed."""
_CALIBRATED_DOUBT = 8.0
"""A recording whose floor is already at 0 was calibrated, and is trusted up to this tilt."""
_REST_HEIGHTS = join_bones(np.zeros(3), REST_STEPS)[:, 2]
_REST_HEIGHTS += ANKLE_HEIGHT - _REST_HEIGHTS[JOINT["left_ankle"]]
_CLEARANCES = np.array([ANKLE_HEIGHT if name.endswith("ankle") else BALL_HEIGHT for name in JOINTS])


def staged(takes: Sequence[Take], level: bool) -> list[Take]:
    """Move all takes as one, so that partners stay together. The first decides the facing and the origin."""
    main = takes[0]
    samples = [take.positions[:: len(take) // 1000 + 1] for take in takes]
    rotation, notes = np.eye(3), []
    if not main.flat:
        if level:
            sure = np.concatenate([take.confidence[:: len(take) // 1000 + 1] > REPAIRED for take in takes])
            rotation = _levelling(np.concatenate(samples), sure)
            if (tilt := degrees_between(rotation[2], _UP)) >= 1:
                notes.append(f"Levelled a sensor tilt of {tilt:.0f}°.")
        rotation = rotate_z(rotation.T, -_facing(samples[0] @ rotation.T)).T
    anchor = np.argmax(main.confidence.any(axis=0))  # The pelvis, or the first joint above it that is seen.
    origin = rotation @ main.positions[np.argmax(main.confidence[:, anchor] > 0), anchor]
    origin[2] = _floor(np.concatenate(samples) @ rotation[2])
    return [
        replace(take, positions=(take.positions.reshape(-1, 3) @ rotation.T - origin).reshape(len(take), -1, 3)).noting(
            *notes
        )
        for take in takes
    ]


def _levelling(positions: np.ndarray, sure: np.ndarray) -> np.ndarray:
    """The rotation that undoes the sensor's tilt. Legs that the sensor only guessed say nothing about it."""
    tracked = positions[pair(sure, "ankle").all(axis=1) & pair(sure, "knee").all(axis=1)]
    if not np.isfinite(pair(positions, "ankle")).any():
        return _raising(_resting_trunk(positions))
    rotation = _raising(_balance_line(tracked))
    up = _floor_normal(pair(tracked, "ankle") @ rotation.T) @ rotation
    tilt = degrees_between(up, _UP)
    if tilt < _CALIBRATED_DOUBT and abs(_floor(positions[..., 2])) < 0.1:
        return np.eye(3)
    return _raising(unit(_UP + (up - _UP) * tilt**2 / (tilt**2 + _DOUBT**2)))


def _raising(up: np.ndarray) -> np.ndarray:
    """The shortest rotation that takes `up` to Z."""
    x, y, z = up
    cross = np.array([[0, 0, -x], [0, 0, -y], [x, y, 0]])
    return np.eye(3) + cross + cross @ cross / (1 + z)


def _balance_line(positions: np.ndarray) -> np.ndarray:
    """Up, from the frames where the dancer stands tallest: however they lean, their weight is above their feet."""
    hips, knees, ankles = (pair(positions, joint) for joint in ("hip", "knee", "ankle"))
    hip, shoulder, ankle = middle(positions, "hip"), middle(positions, "shoulder"), middle(positions, "ankle")
    legs = unit(hips - ankles)
    line = unit(0.45 * hip + 0.4 * shoulder + 0.15 * middle(positions, "knee") - ankle)
    bend = degrees_between(unit(hips - knees), unit(knees - ankles)).max(axis=1)
    stoop = degrees_between(unit(shoulder - hip), unit(hip - ankle))
    unrest = degrees_between(legs[:, 0], legs[:, 1]) + (bend + stoop) / 2
    standing = (bend < 50) & (degrees_between(line, _UP) < _STEEPEST_TILT) & np.isfinite(unrest)
    if not standing.any():
        return _UP
    weights = np.exp(-np.maximum(unrest[standing] - typical(unrest[standing], 0.1), 0) / 3)
    weight_line, leg_line = unit(weights @ line[standing]), unit(weights @ unit(hip - ankle)[standing])
    # In a lean the legs may be upright instead, so of the lines between the two, take the one that changes least.
    between = leg_line - weight_line
    return unit(
        weight_line + between * np.clip(dot(_UP - weight_line, between) / (dot(between, between) + 1e-12), 0, 1)
    )


def _resting_trunk(positions: np.ndarray) -> np.ndarray:
    """Up, for a dancer seen without legs: the trunk at either end of the take, when they are likely at rest."""
    trunk = unit(middle(positions, "shoulder") - middle(positions, "hip"))
    trunk = trunk[degrees_between(trunk, _UP) < _STEEPEST_TILT]
    few = len(trunk) // 30 + 1
    return unit(np.median(np.r_[trunk[:few], trunk[-few:]], axis=0)) if len(trunk) else _UP


def _floor_normal(ankles: np.ndarray) -> np.ndarray:
    """Up, from the footprints. It stays Z along any direction in which the dancer does not travel."""
    prints = np.where(ankles[:, :1, 2] < ankles[:, 1:, 2], ankles[:, 0], ankles[:, 1])
    prints = prints[np.isfinite(prints[:, 0])]
    if len(prints) < 10:
        return _UP
    kept = prints
    for _ in range(3):
        centre = kept.mean(axis=0)
        spread = (kept - centre).T @ (kept - centre) / len(kept)
        slope = np.linalg.solve(spread[:2, :2] + 0.15**2 * np.eye(2), spread[:2, 2])
        normal = unit(np.append(-slope, 1))
        errors = np.abs(dot(prints - centre, normal))
        kept = prints[errors <= (roughness := typical(errors, 0.7))]
    # Steps, poles and badly tracked feet make no plane.
    return normal if roughness < 0.03 and length(slope) < 0.3 else _UP


def _facing(positions: np.ndarray) -> float:
    """The usual heading in radians. The opening settles it for a dancer who faces every way equally."""
    left = unit(known(across(positions, "shoulder")) + known(across(positions, "hip")))[:, :2]
    x, y = left.mean(axis=0) + 0.1 * left[np.argmax(left.any(axis=1))]
    return float(np.arctan2(y, x))


def _floor(heights: np.ndarray) -> float:
    """Under the lowest joint; or, where no leg was seen to its end, as far below as it would be in an adult."""
    seen = np.isfinite(heights)
    grounded = seen[:, _REST_HEIGHTS <= ANKLE_HEIGHT + 1e-6].any(axis=1)
    if grounded.any():
        return float(typical(np.fmin.reduce(heights[grounded] - _CLEARANCES, axis=1), 0.4))
    lowest = np.argmin(np.where(seen.any(axis=0), _REST_HEIGHTS, np.inf))
    return float(known(typical(heights[:, lowest]))) - _REST_HEIGHTS[lowest]
