"""Finds the contacts of noisy feet, which move only on evidence of a step. Distances are an average adult's."""

import numpy as np

from ..kinematics import ANKLES
from ..series import dot, interpolate_gaps, length, moving_mean, nan_quantile, unit
from ..skeleton import ANKLE_HEIGHT, JOINT
from .contacts import Contacts, find_flights, find_ground, find_leaps, lifts_between, lower_sole
from .losses import Losses, standing_hips
from .signals import change, drop_short, fade, moving_max, moving_median, stance_means, widen
from .stances import Evidence, decode_stances
from .tracking import HIPS

_LIFT, _STEP, _SPREAD, _CARRY = 0.02, 0.035, 0.08, 0.05
"""The least that hints at a step, in each of the ways that `_doubt_steps` lists. Three times as much proves one."""
_PLACE_ERROR, _LIFT_ERROR = 0.03, 0.025
"""How far the ankle of a dancer who stands tall strays, along the floor and off it."""
_LOST_ERROR = 0.35
"""How far from under its hip a foot may well be."""
_MOVING, _SWITCHING = 0.5, 0.2
_UNEXPLAINED_MOVING, _UNEXPLAINED_SWITCHING, _IMPOSSIBLE_STANCE, _LIFTED_STANCE = 40, 25, 30, 1000
"""Costs, where 1 is a second of standing at the usual error from where the foot was seen."""


def find_steps(
    positions: np.ndarray, upright: np.ndarray, losses: Losses, error: float, fps: float
) -> tuple[Contacts, np.ndarray]:
    """Find the contacts, and what takes each still ankle back to its place on the floor."""
    lost, unsteadiness, lifted = losses
    upright = np.where(lost, _on_feet(positions, fps)[:, None], upright)
    soles = positions[:, ANKLES, 2] - ANKLE_HEIGHT
    lowest = _lowest_sole(positions, soles, lost)
    flying = find_flights(positions[:, 0, 2], lowest, fps, sunken=True)
    flying |= widen(lifted.all(axis=1), round(0.15 * fps))
    ground = find_ground(positions, lowest, upright.any(axis=1) & ~flying, error, fps)
    leaps = drop_short(find_leaps(lowest - ground, flying, min(error, 0.06), fps), round(0.1 * fps))[:, None] & ~lost
    lifts, radius = soles - ground[:, None], round(0.07 * fps)
    # Outside a leap one foot is on the floor, so the other is no higher than it is above that one.
    heights = moving_median(np.where(leaps, lifts, np.minimum(lifts, soles - soles[:, ::-1])).clip(0), radius) * ~lost
    # A slight lift that lasts is the tracker leaning the whole skeleton.
    heights = np.maximum(heights - np.minimum(moving_median(heights, round(0.6 * fps)), 0.08), 0)
    ankles, hips = moving_median(positions[:, ANKLES, :2], radius), positions[:, HIPS, :2]

    # A depth sensor loses the ankles behind the knees in a squat, the more so the deeper it goes.
    depth = _squat_depth(positions, fps)[:, None]
    blur = 0.7 * depth + 0.3 * unsteadiness
    doubt = _doubt_steps(positions[:, 0, :2], ankles, heights, lost, 1 + 6 * depth + 8 * unsteadiness, fps)
    doubt = np.maximum(-moving_max(-doubt * ~leaps, round(0.15 * fps)), lost & upright)
    doubt *= ~widen(lifted, round(0.2 * fps))
    evidence = Evidence(
        places=np.where(lost[..., None], hips + (hips - hips[:, ::-1]) / 4, ankles),
        weights=np.where(lost, _LOST_ERROR, _PLACE_ERROR + blur) ** -2,
        standing=(heights / (_LIFT_ERROR + blur)) ** 2
        + _IMPOSSIBLE_STANCE * (~upright | leaps) / (1 + 8 * unsteadiness) ** 2
        + _LIFTED_STANCE * lifted,
        moving=_MOVING + _UNEXPLAINED_MOVING * doubt * (upright & ~lost),
        switching=_SWITCHING + _UNEXPLAINED_SWITCHING * doubt,
    )
    still, weights = decode_stances(evidence, fps), evidence.weights[..., None]
    places = stance_means(evidence.places * weights, still) / stance_means(weights, still)
    still = ~widen(~still, round(0.04 * fps))
    return Contacts(ground, lifts_between(lifts, still, fps), still, upright | still), places - positions[:, ANKLES, :2]


def _on_feet(positions: np.ndarray, fps: float) -> np.ndarray:
    """Say, from the trunk alone, in which frames the dancer is not lying down."""
    leaning = unit(positions[:, JOINT["chest"]] - positions[:, 0])[:, 2] < 0.3
    return ~drop_short(leaning, round(0.5 * fps)) | (positions[:, 0, 2] > 0.5)


def _lowest_sole(positions: np.ndarray, soles: np.ndarray, lost: np.ndarray) -> np.ndarray:
    """Return the height (frames,) of the lower sole. If it is never seen, the dancer stands tall at their highest."""
    seen = (~lost & (soles < soles[:, ::-1] + 0.05)).any(axis=1)
    guess = nan_quantile(positions[:, HIPS, 2], 0.9).mean() - 0.98 * standing_hips(positions)
    return interpolate_gaps(np.where(seen, lower_sole(positions), np.nan), guess)


def _squat_depth(positions: np.ndarray, fps: float) -> np.ndarray:
    """Return how far (frames,) the pelvis is under its standing height, or has just been, or is about to be."""
    heights, radius = positions[:, 0, 2], round(0.4 * fps)
    return moving_mean(moving_max((nan_quantile(heights, 0.9) - 0.03 - heights).clip(0), radius), radius)


def _doubt_steps(
    pelvis: np.ndarray, ankles: np.ndarray, heights: np.ndarray, lost: np.ndarray, slack: np.ndarray, fps: float
) -> np.ndarray:
    """Return 0 where a foot shows a sign of stepping, up to 1 where it shows none.

    It lifts, it moves while the other stays, the two part or close, or the pelvis goes with it. Feet that drift
    together, and against the pelvis, do none of these. Signs from the feet alone must be `slack` times as large.
    """
    radius = round(0.2 * fps)
    moves, seen = change(ankles, radius), ~widen(lost, radius)
    sizes, travel = length(moves), change(moving_median(pelvis[:, None], round(0.15 * fps)), round(0.5 * fps))
    signs = [
        heights / _LIFT / slack,
        (sizes - sizes[:, ::-1]) / _STEP / slack * seen,
        length(moves - moves[:, ::-1]) / _SPREAD / slack * seen.all(axis=1, keepdims=True),
        np.minimum(dot(travel, unit(moves)), sizes) / _CARRY * seen,
    ]
    return fade(np.max(signs, axis=0), 1)
