"""Finds which way is up in a recording that does not say, from the dancer's balance and footprints.

A tilt is the pair of slopes (roll, pitch) of the true vertical. Each kind of evidence is a Gaussian over it. Together
they are weighed against the ways in which sensors are really set up, so weak evidence leaves a take as it is.
"""

from typing import NamedTuple

import numpy as np

from ..series import cross, degrees_between, length, nan_quantile, nan_to_zero, unit
from .floor import SUPPORTED, supported_share
from .measures import centre_of_mass, joint_pair, midpoint, right_to_left

UP = np.array([0.0, 0.0, 1.0])
STEEPEST = 62
"""Degrees. Every direction is within 55° of one of a file's axes, and the reader has chosen the nearest."""
_STEEP = 28
"""Degrees beyond which a body that rests on its hands is taken to be leaning on them."""
_SET_UPS = ((0.4, 0.01, 0.01), (0.38, 1.5, 15), (0.22, 12, 20))
"""Level, pitched on a tripod, and anyhow: each one's share of recordings, and its degrees of roll and of pitch."""
_BALANCE_ERROR, _TRUNK_ERROR, _UPRIGHT_TRUNK = np.radians([2, 3, 4])
# Lengths are in leg lengths.
_AHEAD_OF_ANKLES, _WIDE_STANCE, _LIFTED = 0.055, 0.17, 0.2
_FOOT_ERROR, _STILL_FOOT = 0.004, 0.35
_STANDING = 0.88
"""How far the straighter leg must reach for the dancer not to be sitting."""


class _Evidence(NamedTuple):
    tilt: np.ndarray
    precision: np.ndarray
    """(2, 2): the inverse of its covariance."""


def find_up(positions: np.ndarray, fps: float, footprints: bool = True) -> np.ndarray:
    """Return the unit vector that is up, within `STEEPEST` of Z. Joints that were only guessed must be NaN."""
    whole = np.isfinite(np.hstack([joint_pair(positions, name) for name in ("shoulder", "hip", "knee", "ankle")]))
    whole = whole.all(axis=(1, 2))
    up, precision = _from_legs(positions, whole, fps, footprints) if whole.any() else _from_trunk(positions)
    tilt = degrees_between(up, UP)
    if tilt > STEEPEST or (tilt > _STEEP and supported_share(positions, UP) > SUPPORTED):
        return UP
    slopes = _posterior_tilt(_Evidence(up[:2] * np.radians(tilt) / max(length(up[:2]), 1e-9), precision))
    return np.r_[unit(slopes) * np.sin(length(slopes)), np.cos(length(slopes))]


def rotation_to_z(up: np.ndarray) -> np.ndarray:
    """Return the shortest rotation that takes `up` to Z, as a matrix."""
    x, y, z = up
    skew = np.array([[0, 0, -x], [0, 0, -y], [x, y, 0]])
    return np.eye(3) + skew + skew @ skew / (1 + z)


def _posterior_tilt(evidence: _Evidence) -> np.ndarray:
    """Return the posterior mean; or no tilt, if that is under a degree."""
    error, weights, tilts = np.linalg.inv(evidence.precision + 1e-6 * np.eye(2)), [], []
    for share, *spread in _SET_UPS:
        prior = np.diag(np.radians(spread) ** 2)
        pulled = np.linalg.solve(prior + error, evidence.tilt)
        weights.append(share * np.exp(-evidence.tilt @ pulled / 2) / np.sqrt(np.linalg.det(prior + error)))
        tilts.append(prior @ pulled)
    tilt = np.average(tilts, axis=0, weights=weights)
    return tilt if length(tilt) > np.radians(1) else np.zeros(2)


def _from_trunk(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With no legs in view, take up from the trunk at either end of the take, where the dancer likely rests."""
    trunk = unit(midpoint(positions, "shoulder") - midpoint(positions, "hip"))
    trunk = trunk[degrees_between(trunk, UP) < STEEPEST]
    count = len(trunk) // 30 + 1
    up = unit(np.median(np.r_[trunk[:count], trunk[-count:]], axis=0)) if len(trunk) else UP
    return up, np.eye(2) / _TRUNK_ERROR**2


def _from_legs(positions: np.ndarray, whole: np.ndarray, fps: float, footprints: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return up and its precision. Which foot bears the weight depends on up, so the two are found in turn."""
    ankles = joint_pair(positions, "ankle")
    speeds = length(np.diff(ankles, axis=0, append=ankles[-1:]))[whole] * fps
    positions, ankles = positions[whole], ankles[whole]
    hips, knees = joint_pair(positions, "hip"), joint_pair(positions, "knee")
    legs = length(hips - knees) + length(knees - ankles)
    leg, reach = np.median(legs) + 1e-9, (length(hips - ankles) / (legs + 1e-9)).max(axis=1)
    line = unit(midpoint(positions, "hip") - midpoint(positions, "ankle"))
    forward = unit(cross(right_to_left(positions, "hip"), line))
    weight = centre_of_mass(positions) / leg - _AHEAD_OF_ANKLES * forward
    # Balance shows best where the dancer stands tallest.
    tall = np.exp(np.minimum(reach - nan_quantile(reach, 0.8), 0) / 0.06)
    tall *= (reach > _STANDING) & (degrees_between(line, UP) < STEEPEST + 10)
    stillness = nan_to_zero(np.exp(-((speeds / leg / _STILL_FOOT) ** 2))) * footprints
    tall *= _narrowness(ankles / leg, speeds / leg, tall > 0.5)
    up = unit(tall @ line) if tall.any() else UP
    body = np.stack([weight, midpoint(positions, "hip") / leg, midpoint(positions, "shoulder") / leg])
    for _ in range(3):
        rotation = rotation_to_z(up)
        feet = ankles @ rotation.T / leg
        # Each foot is measured from its own resting height, or a wrong tilt would unload one and so confirm itself.
        rests = nan_quantile(feet[..., 2], 0.2)
        lifts = feet[..., 2] - np.minimum(rests, rests.min() + _LIFTED)
        lifts -= lifts.min(axis=1, keepdims=True)
        balance = _balance(body @ rotation.T, feet, lifts, tall)
        tilt, precision = _with_footprints(balance, feet, stillness * np.exp(-((lifts / 0.07) ** 2)))
        up = unit(np.r_[tilt, 1]) @ rotation
    return up, precision


def _narrowness(ankles: np.ndarray, speeds: np.ndarray, standing: np.ndarray) -> np.ndarray:
    """Weigh frames from 0 to 1. A moving dancer's balance averages out; a still one's shows with the feet together."""
    widths = length(ankles[:, 0] - ankles[:, 1])
    excess = np.maximum(widths - nan_quantile(widths[standing], 0.1), 0) if standing.any() else 0
    return np.exp(-excess / 0.035 * nan_to_zero(np.exp(-((2 * speeds.max(axis=1) / _STILL_FOOT) ** 2))))


def _balance(body: np.ndarray, feet: np.ndarray, lifts: np.ndarray, tall: np.ndarray) -> _Evidence:
    """On average the weight is over the feet, though anywhere between two that are both on the floor."""
    weight, hips, shoulders = body
    if not tall.any():
        return _Evidence(np.zeros(2), np.eye(2) / np.radians(20) ** 2)
    loads = np.exp(-lifts / _LIFTED)
    loads /= loads.sum(axis=1, keepdims=True)
    support = (feet * loads[..., None]).sum(axis=1)
    stances = (feet[:, 0] - feet[:, 1])[:, :2] * np.sqrt(loads.prod(axis=1))[:, None]
    weights = tall / (1 + (length(stances) / _WIDE_STANCE) ** 2)
    lines = np.average([weight - support, hips - support, shoulders - hips], axis=1, weights=weights)
    plumb, legs, trunk = lines[:, :2] / np.maximum(lines[:, 2:], 0.3)
    # In a lean the legs may be the upright part. In a wide stance the trunk says where between the feet the weight is.
    stance = np.average(stances, axis=0, weights=weights)
    tilt = (plumb + legs) / 2 + stance * np.clip((trunk - plumb) @ stance / (stance @ stance + _WIDE_STANCE**2), -1, 1)
    lean = (trunk - tilt) * max(0, 1 - _UPRIGHT_TRUNK / (length(trunk - tilt) + 1e-9))
    # Where the feet are level and the trunk upright under one tilt, the stance is even and leaves little doubt.
    between_feet = np.average(feet[:, 0] - feet[:, 1], axis=0, weights=weights)
    across = unit(between_feet[:2])
    uneven = np.hypot(
        (trunk - plumb) @ across, (between_feet[2] + between_feet[:2] @ plumb) / (length(between_feet[:2]) + 0.1)
    )
    doubt = across * min(0.45 * length(stance), 0.6 * uneven + 0.05 * length(stance))
    covariance = _BALANCE_ERROR**2 * np.eye(2) + np.outer(doubt, doubt) + 0.3 * np.outer(lean, lean)
    return _Evidence(tilt, np.linalg.inv(covariance))


def _with_footprints(balance: _Evidence, feet: np.ndarray, contacts: np.ndarray) -> _Evidence:
    """Add a robust plane through the places where each foot rests. Steps, poles and bad tracking make a rough one."""
    if contacts.sum() < 1:
        return balance
    contacts, tilt = contacts[..., None] + 1e-9, balance.tilt
    weights = contacts
    for _ in range(3):
        offsets = feet - (feet * weights).sum(axis=0) / weights.sum(axis=0)
        errors = offsets @ np.r_[tilt, 1][:, None]
        weights = contacts / (1 + (errors / 0.02) ** 2)
        moments = (offsets * weights).reshape(-1, 3).T @ offsets.reshape(-1, 3)
        moments /= (weights * (errors**2 / 2 + _FOOT_ERROR**2)).sum()
        precision = balance.precision + moments[:2, :2]
        tilt = np.linalg.solve(precision, balance.precision @ balance.tilt - moments[:2, 2])
    return _Evidence(tilt, precision)
