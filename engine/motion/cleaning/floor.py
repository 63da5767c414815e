"""The floor that a recording states or shows, and whether a body rests on it."""

from typing import NamedTuple

import numpy as np

from ..series import length, moving_mean, nan_quantile, nan_to_zero
from ..skeleton import ANKLE_HEIGHT, BALL_HEIGHT, JOINT, JOINTS, REST_VECTORS, join_bones
from .measures import centre_of_mass, joint_pair, midpoint

_REST_HEIGHTS = join_bones(np.zeros(3), REST_VECTORS)[:, 2]
_REST_HEIGHTS += ANKLE_HEIGHT - _REST_HEIGHTS[JOINT["left_ankle"]]
_CLEARANCES = np.array([ANKLE_HEIGHT if name.endswith("ankle") else BALL_HEIGHT for name in JOINTS])
NEAR_FLOOR, _TRACKING_ERROR = 0.12, 0.03
_TOUCHING, _OVERHANG = 0.2, 0.12
"""Metres: how far above the floor a joint may be and bear weight, and how far the weight may be beyond its support."""
SUPPORTED = 0.7
"""The `supported_share` above which a body is taken to be resting on the floor as it is."""
_STILL_HIPS, _SWINGING_HIPS = 0.01, 0.15
_DRIFT_SECONDS = 10


class Floor(NamedTuple):
    """A plane, in metres."""

    up: np.ndarray
    """Its unit normal."""
    height: float
    """How far it is from the origin, along `up`."""


def floor_height(heights: np.ndarray, stated: float | None = None) -> float:
    """Find the floor under (frames, joints) heights; or, where no whole leg was seen, as far below as in an adult.

    A `stated` floor is kept if the feet ever come near it, and seldom go far below.
    """
    seen = np.isfinite(heights)
    grounded = seen[:, _REST_HEIGHTS <= ANKLE_HEIGHT + 1e-6].any(axis=1)
    if grounded.any():
        lowest = np.sort(np.fmin.reduce(heights[grounded] - _CLEARANCES, axis=1))
        least, usual = np.quantile(lowest, (0.03, 0.4))
        if stated is not None and least - NEAR_FLOOR < stated < usual + NEAR_FLOOR:
            return stated
        # The lowest level at which the feet dwell: a jumper is mostly above it, and a lost ankle sinks below.
        dwell = np.searchsorted(lowest, lowest + _TRACKING_ERROR) - np.arange(len(lowest))
        first = np.argmax(dwell >= 0.5 * dwell.max())
        return float(min(usual, lowest[first + dwell[first] // 2]))
    joint = np.argmin(np.where(seen.any(axis=0), _REST_HEIGHTS, np.inf))
    return float(nan_to_zero(nan_quantile(heights[:, joint]))) - _REST_HEIGHTS[joint]


def supported_share(positions: np.ndarray, up: np.ndarray) -> float:
    """Return the share of a movement in which the weight is over joints that rest on a floor, if this way is `up`.

    Somebody lying down is supported throughout. Somebody who stands before a sensor on its side is not: their limbs
    pass through the supposed floor, or their trunk slides along it.
    """
    heights = positions[:, : len(JOINTS)] @ up
    floor = nan_quantile(np.fmin.reduce(heights, axis=1), 0.05)
    steps = nan_to_zero(length(np.diff(positions[:, : len(JOINTS)], axis=0, append=positions[-1:, : len(JOINTS)])))
    briskness = steps.max(axis=1, keepdims=True)
    resting = (heights < floor + _TOUCHING) & (steps <= np.maximum(0.3 * briskness, 2 * np.median(steps.min(axis=1))))
    along = nan_to_zero(midpoint(positions, "shoulder") - midpoint(positions, "ankle"))
    along -= np.outer(along @ up, up)
    along /= np.maximum(length(along), 1e-6)[:, None]
    reach = ((positions[:, : len(JOINTS)] - centre_of_mass(positions)[:, None]) * along[:, None]).sum(axis=2)
    supported = (resting & (reach > -_OVERHANG)).any(axis=1) & (resting & (reach < _OVERHANG)).any(axis=1)
    return float(np.average(supported, weights=briskness[:, 0] + 1e-9))


def is_hip_centred(positions: np.ndarray) -> bool:
    """Say whether the hips stay in one place while the feet move, as in a pose estimator's output."""
    middle = midpoint(positions, "hip")
    hips, ankles = (
        length(nan_quantile(each, 0.98) - nan_quantile(each, 0.02)) for each in (middle, joint_pair(positions, "ankle"))
    )
    # Where a rig's root is the origin, the hips swing a little round it.
    most = _SWINGING_HIPS if length(nan_quantile(middle)) < _SWINGING_HIPS else _STILL_HIPS
    return bool(hips < most and ankles.min() > max(_STILL_HIPS, 1.5 * hips))


def stand_on_floor(positions: np.ndarray, fps: float) -> np.ndarray:
    """Move each frame of hip-centred positions so that it touches the floor, and the standing foot stays in place."""
    ankles = joint_pair(positions, "ankle")
    seen = np.isfinite(ankles).all(axis=(1, 2))
    if seen.sum() < 2:
        return positions
    lowest, ankles = np.fmin.reduce(positions[seen, :, 2] - _CLEARANCES, axis=1), ankles[seen]
    loads = np.exp((ankles[..., 2].min(axis=1, keepdims=True) - ankles[..., 2]) / 0.02)[..., None]
    slides = np.diff(ankles[..., :2], axis=0, prepend=ankles[:1, :, :2])
    path = np.cumsum((slides * loads).sum(axis=1) / loads.sum(axis=1), axis=0)
    path -= moving_mean(path, round(_DRIFT_SECONDS * fps))  # Or small errors would walk the dancer off the stage.
    moves = moving_mean(np.c_[path, lowest], round(fps / 15))
    frames = np.arange(len(positions))
    return positions - np.stack([np.interp(frames, frames[seen], each) for each in moves.T], axis=1)[:, None]
