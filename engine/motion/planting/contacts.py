"""Finds when each foot is on the floor. Distances are metres on an average adult."""

from typing import NamedTuple

import numpy as np

from ..kinematics import ANKLES
from ..series import dot, length, nan_quantile, unit
from ..skeleton import ANKLE_HEIGHT, JOINTS
from .signals import blend_out, change, drop_short, widen
from .tracking import BALLS, KNEES, Tracking, without_glitches

_ABOVE_FEET = [index for index in range(len(JOINTS)) if index not in ANKLES + BALLS]
_FREE_FALL = -5.0
"""Metres a second squared. Half of gravity, which no squat keeps up."""
_ALOFT = 0.22
"""Feet this high are off the floor whatever the tracker: in a lift, on a pole or in a slow-motion jump."""
_DEEPEST_FLOOR = 0.3


class Contacts(NamedTuple):
    """Where the feet are in relation to the floor."""

    ground: np.ndarray
    """(frames,): the height at which the take has the floor."""
    lifts: np.ndarray
    """Each sole's height above that, which is 0 for a foot that is down."""
    still: np.ndarray
    """The foot is down, and not sliding."""
    pivots: np.ndarray
    """Where on the floor each foot is believed to be."""


def find_contacts(
    positions: np.ndarray, pivots: np.ndarray, soles: np.ndarray, upright: np.ndarray, tracking: Tracking, fps: float
) -> Contacts:
    """Find the contacts, from the point that each foot turns about and the height of its sole's lowest point."""
    flying, error = find_flights(positions, fps, sunken=tracking.noisy), tracking.error
    ground = _ground(positions, soles, upright.any(axis=1) & ~flying, error, fps)
    lifts = soles - ground[:, None]
    believed = np.dstack([pivots, lifts])
    if tracking.noisy:
        believed = without_glitches(believed, positions, fps)
    down = upright & (believed[..., 2] < 0.02 + 0.7 * min(error, 0.12)) & ~_leaps(lifts, flying, error, fps)[:, None]
    lifts = np.maximum(lifts - blend_out(believed[..., 2], down, fps), 0) * ~down
    return Contacts(ground, lifts, _stances(believed, positions[:, 0], down, error, fps), believed[..., :2])


def upright_legs(positions: np.ndarray, fps: float) -> np.ndarray:
    """Say which legs could be standing. Those of a dancer who kneels, lies or is upside down could not."""
    ankles = positions[:, ANKLES]
    upright = (unit(positions[:, KNEES] - ankles)[..., 2] > 0.25) & (positions[:, :1, 2] > ankles[..., 2])
    return ~drop_short(~upright, round(0.1 * fps))


def _acceleration(heights: np.ndarray, seconds: float, fps: float) -> np.ndarray:
    """Measure acceleration over `seconds` on either side. It is zero where the take has no frames that far off."""
    lag, acceleration = max(1, round(seconds * fps)), np.zeros(len(heights))
    acceleration[lag:-lag] = (heights[2 * lag :] - 2 * heights[lag:-lag] + heights[: -2 * lag]) * (fps / lag) ** 2
    return acceleration


def find_flights(positions: np.ndarray, fps: float, sunken: bool) -> np.ndarray:
    """Say in which frames the dancer may be in the air: rising and falling freely, or well clear of the floor.

    If the floor is `sunken`, by ankles that the tracker lost, it is taken to be where the dancer usually stands.
    """
    sharp, broad = (_acceleration(positions[:, 0, 2], seconds, fps) for seconds in (0.1, 0.2))
    falling = drop_short(sharp < _FREE_FALL, round(0.04 * fps)) & (broad < _FREE_FALL / 2)
    heights = positions[:, ANKLES, 2].min(axis=1) - ANKLE_HEIGHT
    floor = nan_quantile(heights, 0.7).clip(0, _DEEPEST_FLOOR) if sunken else 0
    aloft = drop_short(heights > floor + _ALOFT, round(0.1 * fps))
    return widen(falling, round(0.12 * fps)) | widen(aloft, round(0.3 * fps))


def _ground(positions: np.ndarray, soles: np.ndarray, standing: np.ndarray, error: float, fps: float) -> np.ndarray:
    """Return the height (frames,) at which the take has the floor. It wavers with the tracker's `error`."""
    # Whoever sits or leans on their hands may lift both feet.
    support = np.minimum(soles.min(axis=1), np.maximum(positions[:, _ABOVE_FEET, 2].min(axis=1) - 0.1, 0))
    usual = min(float(nan_quantile(support[standing])), 0.05 + error) if standing.any() else 0
    return blend_out(support, standing & (support < usual + 0.05 + 1.5 * error), fps, seconds=0.6)


def _leaps(lifts: np.ndarray, flying: np.ndarray, error: float, fps: float) -> np.ndarray:
    """Say in which frames both feet are off the ground, in a flight that goes higher than the `error` explains."""
    clearance = lifts.min(axis=1) * flying
    return (clearance > 0.02) & widen(clearance > 0.03 + error / 2, round(0.15 * fps))


def _stances(pivots: np.ndarray, pelvis: np.ndarray, down: np.ndarray, error: float, fps: float) -> np.ndarray:
    """Say when each foot that is `down` stays in one place. The larger the `error`, the longer a slide must be."""
    window, stride = max(1, round(min(0.07 + 2 * error, 0.25) * fps)), min(0.02 + error, 0.14)
    moves, travel = change(pivots[..., :2], window), change(pelvis[:, None, :2], window)
    apart = length(moves[:, :1] - moves[:, 1:]) > stride
    carried = dot(moves, travel) > 0.5 * dot(moves, moves)
    sliding = (length(moves) > stride) & (apart | carried)
    return drop_short(down & ~widen(sliding, round(min(error, 0.05) * fps)), round(0.04 * fps))
