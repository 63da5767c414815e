"""Finds the floor, flights, and when each well-tracked foot is down. Distances are metres on an average adult."""

from typing import NamedTuple

import numpy as np

from ..kinematics import ANKLES
from ..series import dot, length, nan_quantile, unit
from ..skeleton import ANKLE_HEIGHT, JOINTS
from .signals import acceleration, blend_out, change, drop_short, fade, mean_of_feet, stance_means, widen
from .tracking import BALLS, KNEES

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
    upright: np.ndarray
    """The leg could be standing."""


def find_contacts(
    positions: np.ndarray, pivots: np.ndarray, soles: np.ndarray, upright: np.ndarray, error: float, fps: float
) -> Contacts:
    """Find well-tracked feet's contacts, from the point that each turns about and the height of its lowest point."""
    flying = find_flights(positions[:, 0, 2], lower_sole(positions), fps, sunken=False)
    ground = find_ground(positions, soles.min(axis=1), upright.any(axis=1) & ~flying, error, fps)
    lifts = soles - ground[:, None]
    down = upright & (lifts < 0.02 + 0.7 * error) & ~find_leaps(lifts.min(axis=1), flying, error, fps)[:, None]
    still = _stances(pivots, positions[:, 0], down, error, fps)
    return Contacts(ground, lifts_between(lifts, down, fps), still, upright)


def lifts_between(lifts: np.ndarray, down: np.ndarray, fps: float) -> np.ndarray:
    """Return `lifts` that are 0 while each foot is `down`, and that rise from there with no jump."""
    return np.maximum(lifts - blend_out(lifts, down, fps), 0) * ~down


def lower_sole(positions: np.ndarray) -> np.ndarray:
    """Return the height (frames,) of the lower sole, taking it to be flat."""
    return positions[:, ANKLES, 2].min(axis=1) - ANKLE_HEIGHT


def upright_legs(positions: np.ndarray, fps: float) -> np.ndarray:
    """Say which legs could be standing. Those of a dancer who kneels, lies or is upside down could not."""
    ankles = positions[:, ANKLES]
    upright = (unit(positions[:, KNEES] - ankles)[..., 2] > 0.25) & (positions[:, :1, 2] > ankles[..., 2])
    return ~drop_short(~upright, round(0.1 * fps))


def find_falls(pelvis: np.ndarray, fps: float) -> np.ndarray:
    """Say in which frames the height of the `pelvis` changes as it does in free fall."""
    sharp, broad = (acceleration(pelvis, seconds, fps) for seconds in (0.1, 0.2))
    return drop_short(sharp < _FREE_FALL, round(0.04 * fps)) & (broad < _FREE_FALL / 2)


def find_flights(pelvis: np.ndarray, lowest: np.ndarray, fps: float, sunken: bool) -> np.ndarray:
    """Say in which frames the dancer may be in the air, from the heights of the pelvis and the `lowest` sole.

    If the floor is `sunken`, by ankles that the tracker lost, it is taken to be where the dancer usually stands.
    """
    floor = nan_quantile(lowest, 0.7).clip(0, _DEEPEST_FLOOR) if sunken else 0
    aloft = drop_short(lowest > floor + _ALOFT, round(0.1 * fps))
    return widen(find_falls(pelvis, fps), round(0.12 * fps)) | widen(aloft, round(0.3 * fps))


def find_ground(
    positions: np.ndarray, lowest: np.ndarray, standing: np.ndarray, error: float, fps: float
) -> np.ndarray:
    """Return the height (frames,) at which the take has the floor. It wavers with the tracker's `error`."""
    # Whoever sits or leans on their hands may lift both feet.
    support = np.minimum(lowest, np.maximum(positions[:, _ABOVE_FEET, 2].min(axis=1) - 0.1, 0))
    usual = min(float(nan_quantile(support[standing])), 0.05 + error) if standing.any() else 0
    return blend_out(support, standing & (support < usual + 0.05 + 1.5 * error), fps, seconds=0.6)


def find_leaps(clearance: np.ndarray, flying: np.ndarray, error: float, fps: float) -> np.ndarray:
    """Say in which frames both feet are off the ground, in a flight that goes higher than the `error` explains."""
    clearance = clearance * flying
    return (clearance > 0.02) & widen(clearance > 0.03 + error / 2, round(0.15 * fps))


def _stances(pivots: np.ndarray, pelvis: np.ndarray, down: np.ndarray, error: float, fps: float) -> np.ndarray:
    """Say when each foot that is `down` stays in one place. The larger the `error`, the longer a slide must be."""
    window, stride = max(1, round((0.07 + 2 * error) * fps)), 0.02 + error
    moves, travel = change(pivots, window), change(pelvis[:, None, :2], window)
    separately = length(moves[:, :1] - moves[:, 1:]) > stride
    carried = dot(moves, travel) > 0.5 * dot(moves, moves)
    sliding = (length(moves) > stride) & (separately | carried)
    return drop_short(down & ~widen(sliding, round(error * fps)), round(0.04 * fps))


def find_slips(pivots: np.ndarray, still: np.ndarray, error: float) -> np.ndarray:
    """Return what takes each still foot back to its place. One that creeps far is sliding slowly, and is let go."""
    creep = stance_means(pivots, still) - pivots
    together = mean_of_feet(creep, still)[:, None]
    hold = fade(length(together), 0.02 + 3 * error) * fade(length(creep - together), 0.015 + 1.5 * error)
    return creep * hold[..., None] * fade(stance_means(length(creep)[..., None], still), 0.015 + 2 * error)
