"""Finds the frames in which a noisy tracker's legs are no evidence of a step. Distances are an average adult's."""

from typing import NamedTuple

import numpy as np

from ..kinematics import ANKLES
from ..series import dot, length, moving_mean, nan_quantile, unit
from ..skeleton import ANKLE_HEIGHT
from ..take import Take
from ..visibility import GUESSED, trusted_confidence
from .contacts import find_falls
from .signals import change, drop_short, moving_median, widen
from .tracking import HIPS, IMPOSSIBLE_SNAP, KNEES, ankle_snaps

_SNAP = 0.15
_CLEAR_LIFT, _UNEVEN_FLOOR = 0.13, 0.02
_SELDOM, _MOSTLY = 0.1, 0.45


class Losses(NamedTuple):
    """Where the tracker did not have each leg."""

    lost: np.ndarray
    unsteadiness: np.ndarray
    """How often it fails round about then, from 0 to 1. What it draws between its failures is the less certain."""
    lifted: np.ndarray
    """A camera shows the foot well off the floor. It sees height well, even where it has to guess at depth."""


def find_losses(positions: np.ndarray, take: Take) -> Losses:
    """Take a leg as lost where it is doubted or snaps, unless the rest of the body shows that it really moves."""
    doubted, fps = trusted_confidence(take)[:, [KNEES, ANKLES]].min(axis=1) == 0, take.fps
    snaps, margin = ankle_snaps(positions, fps), round(0.3 * fps)
    walking = widen(_travelling(positions, fps) | _striding(positions, fps), margin)[:, None]
    jumping = widen(_jumping(positions, fps), margin)[:, None]
    doubted = (doubted | widen(snaps > _SNAP, round(0.2 * fps))) & ~walking & ~jumping
    raised = widen(_raised(positions, doubted, fps), margin)
    snapped = widen(snaps > IMPOSSIBLE_SNAP, round(0.2 * fps))
    lifted = take.one_camera & _lifted(take, snapped, standing_hips(positions))
    kicking = widen(lifted, margin)
    doubted = ((doubted & ~raised) | snapped) & ~kicking
    # One failure may fill most of a short take, and says little about the rest of it.
    shares = moving_mean(doubted, round(10 * fps)) * min(len(doubted) / fps / 6, 1)
    # A leg that is lost again so soon was never found.
    between = ~drop_short(~doubted, round(0.6 * fps)) & ~raised & ~jumping
    lost = doubted | ((between | (shares > _MOSTLY)) & ~walking & ~kicking)
    return Losses(lost, np.maximum(np.maximum(shares, shares.mean(axis=1, keepdims=True)) - _SELDOM, 0), lifted)


def standing_hips(positions: np.ndarray) -> float:
    """Return how high the hips are above the soles when the legs are straight."""
    hips, knees, ankles = (positions[:, joints] for joints in (HIPS, KNEES, ANKLES))
    return float(nan_quantile(length(hips - knees) + length(knees - ankles)).mean()) + ANKLE_HEIGHT


def _travelling(positions: np.ndarray, fps: float) -> np.ndarray:
    """Say in which frames the pelvis goes further than it can over feet that stay put."""
    return length(change(moving_median(positions[:, 0, :2], round(0.5 * fps)), round(0.75 * fps))) > 0.5


def _striding(positions: np.ndarray, fps: float) -> np.ndarray:
    """Say in which frames the legs keep swinging past each other, knees and ankles alike, as on a treadmill."""
    left, right = (positions[:, [knee, ankle], :2] for knee, ankle in zip(KNEES, ANKLES, strict=True))
    knees, ankles = np.moveaxis(change(moving_mean(left - right, round(0.07 * fps)), round(0.2 * fps)), 1, 0)
    tall = (positions[:, HIPS, 2] - positions[:, ANKLES, 2]).min(axis=1) > 0.7 * standing_hips(positions)
    return moving_mean(tall & (dot(knees, unit(ankles)) > 0.12) & (length(ankles) > 0.24), round(1.5 * fps)) > 0.4


def _jumping(positions: np.ndarray, fps: float) -> np.ndarray:
    """Say in which frames the hips fall freely, higher than the legs could hold them."""
    return find_falls(positions[:, 0, 2], fps) & (positions[:, HIPS, 2].min(axis=1) > standing_hips(positions) + 0.08)


def _lifted(take: Take, snapped: np.ndarray, adult_hips: float) -> np.ndarray:
    """Say when each foot was measured well above the other or the floor, for longer than a glitch lasts.

    A guessed ankle counts, unless it `snapped` there.
    """
    soles = (take.positions[:, ANKLES, 2] - ANKLE_HEIGHT) * adult_hips / standing_hips(take.positions)
    high = soles > np.fmin(soles[:, ::-1], _UNEVEN_FLOOR) + _CLEAR_LIFT
    return drop_short(high & (take.confidence[:, ANKLES] > GUESSED * snapped), round(0.04 * take.fps))


def _raised(positions: np.ndarray, doubted: np.ndarray, fps: float) -> np.ndarray:
    """Say when each leg has both its knee and its ankle well above those of the other, which is not `doubted`."""
    heights = positions[:, [KNEES, ANKLES], 2]
    return drop_short(((heights - heights[..., ::-1]).min(axis=1) > 0.1) & ~doubted[:, ::-1], round(0.12 * fps))
