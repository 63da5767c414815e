"""Finds where people are in the room, with their feet on one level floor.

The picture says exactly in which direction somebody is. How far away they are is weighed from their size, from where
they touch the floor, from feet that stay planted, and from their being unable to change speed at once.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...motion.cleaning.levelling import UP, rotation_to_z
from ...motion.series import dot, interpolate_gaps, moving_mean, nan_to_zero, unit
from ...motion.visibility import GUESSED
from . import footing
from .footing import ANKLES, CLEARANCES, SOLE_ERROR, follow_floor
from .points import TRUNK, finite_quantile
from .pose import Pose

_LEVEL_CAMERA = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
_STANDING_TRUNK = 1.15
"""Metres from the floor to the middle of an adult's trunk."""
_SIZE_ERROR, _SLIDING, _ACCELERATION = 0.03, 0.04, 1.0
"""A share of the distance, metres a second, and metres a second squared: each as a mean over about a second."""
_STRIDE_ERROR = 0.5
"""The share by which the pose misjudges how far the body moves over a planted foot."""
_DRIFT_SECONDS, _SETTLING_SECONDS = 2.0, 0.2
_RAISED = 0.2
"""Metres above the floor beyond which somebody is on something else."""
_BUILD_SPREAD, _CAMERA_HEIGHT_ERROR = 0.15, 0.06
"""How much people's sizes differ, as a share; and metres."""


class Travel(NamedTuple):
    """One person at an adult's size. NaN while they are not seen."""

    points: np.ndarray
    """(frames, points, 3) metres from the camera, on level axes."""
    floors: np.ndarray
    """(frames,): the height of whatever they stand on. NaN too where no foot is seen."""


def level_camera(poses: Sequence[Pose]) -> np.ndarray:
    """Return the rotation from the camera's axes to level ones, by how everybody stands in every frame."""
    up = np.sum([nan_to_zero(pose.up).T @ pose.sighting.confidence.mean(axis=1) for pose in poses], axis=0)
    return rotation_to_z(_LEVEL_CAMERA @ unit(up)) @ _LEVEL_CAMERA


def find_travel(pose: Pose, rotation: np.ndarray) -> Travel:
    """Place a person before the camera. `rotation` takes its axes to level ones."""
    sighting, fps = pose.sighting, pose.sighting.fps
    points, floors = np.full(pose.points.shape, np.nan), np.full(len(pose.points), np.nan)
    for span in sighting.spans:
        body, sight, rays = (
            interpolate_gaps(each[span]) @ rotation.T for each in (pose.points, sighting.axes[:, 2], sighting.rays)
        )
        by_size, seen = interpolate_gaps(pose.distances[span]), sighting.confidence[span, ANKLES] > GUESSED
        usual, lowest = moving_mean(by_size, round(fps)), (body[..., 2] - CLEARANCES).min(axis=1)
        support = footing.support(rays, usual, fps) * seen.any(axis=1)
        planted = footing.planted(body, rays, usual, fps) * seen * support[:, None]
        distances = _solve(by_size, body, sight, lowest, support, planted, fps)
        points[span] = body + (sight * distances[:, None])[:, None]
        if support.any():
            floors[span] = follow_floor(lowest + sight[:, 2] * distances, support, _SETTLING_SECONDS * fps)
    points[~sighting.present] = np.nan
    return Travel(points, floors)


def share_floor(people: Sequence[Travel]) -> tuple[list[np.ndarray], np.ndarray]:
    """Return each person's points with the floor at 0, and the camera's place.

    Whoever seems to float or to sink is really smaller and nearer, or bigger and further away. Without feet to go by,
    people are taken to be standing.
    """
    heights = -np.array([finite_quantile(each.floors, 0.3) for each in people])
    # A floor that wanders is an error, or a camera that moves; unless it rises under one person, who is being lifted.
    wandering = np.array([each.floors for each in people]) + heights[:, None]
    raised = wandering - np.fmin.reduce(wandering)
    wandering = nan_to_zero(wandering - raised * (1 - np.exp(-((raised / _RAISED) ** 4))))
    standing = _STANDING_TRUNK - np.array([finite_quantile(each.points[:, TRUNK, 2].mean(axis=1)) for each in people])
    camera = np.nan_to_num(finite_quantile(heights if np.isfinite(heights).any() else standing))
    heights = np.where(np.isfinite(heights), heights, standing)
    trust = (_BUILD_SPREAD / _CAMERA_HEIGHT_ERROR) ** 2
    scales = np.clip((1 + trust * camera * heights) / (1 + trust * heights**2), 0.55, 1.45)
    lifts = (heights[:, None] - wandering)[..., None, None] * UP
    return [(each.points + lift) * scale for each, lift, scale in zip(people, lifts, scales, strict=True)], camera * UP


def _solve(
    by_size: np.ndarray,
    body: np.ndarray,
    sight: np.ndarray,
    lowest: np.ndarray,
    support: np.ndarray,
    planted: np.ndarray,
    fps: float,
) -> np.ndarray:
    """Return the distances that best fit all the evidence. The equations are banded, so the time is linear."""
    from scipy.linalg import solveh_banded

    count = len(by_size)
    if count < 3:
        return by_size
    bands, totals = np.zeros((3, count)), np.zeros(count)

    def expect(factors: Sequence[np.ndarray | float], value: np.ndarray | float, weight: np.ndarray | float) -> None:
        """Ask that neighbouring frames' distances, times these factors, add up to this value."""
        rows = count - len(factors) + 1
        for first, factor in enumerate(factors):
            totals[first : first + rows] += weight * factor * value
            for band, other in enumerate(factors[first:]):
                bands[band, first : first + rows] += weight * factor * other

    usual = moving_mean(by_size, round(fps))
    expect([1], by_size, 1 / (_SIZE_ERROR * usual) ** 2 / (1 + (10 * (by_size / usual - 1)) ** 2))
    expect([1, -2, 1], 0, (fps**2 / _ACCELERATION) ** 2)
    soles = lowest + sight[:, 2] * by_size
    floor = follow_floor(soles, support, _DRIFT_SECONDS * fps)
    expect([sight[:, 2]], floor - lowest, support * np.exp(-((2 * (soles - floor) / _RAISED) ** 2)) / SOLE_ERROR**2)
    away = unit(sight[1:] * (1, 1, 0))
    for foot in range(2):
        slide = dot(np.diff(body[:, ANKLES[foot]], axis=0), away)
        error = np.hypot(_SLIDING / fps, _STRIDE_ERROR * moving_mean(slide, round(_SETTLING_SECONDS * fps)))
        weight = np.minimum(planted[1:, foot], planted[:-1, foot]) / error**2
        expect([dot(sight[:-1], away), -dot(sight[1:], away)], slide, weight)
    return solveh_banded(bands, totals, lower=True)
