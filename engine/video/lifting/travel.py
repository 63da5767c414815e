"""Finds where people are in the room, with their feet on one level floor.

The picture says exactly in which direction somebody is. How far away they are is weighed from their size, from where
they touch the floor, from feet that stay planted, and from their being unable to change speed at once.
"""

from collections.abc import Sequence

import numpy as np

from ...motion.cleaning.levelling import rotation_to_z
from ...motion.series import dot, interpolate_gaps, length, moving_mean, nan_quantile, nan_to_zero, unit
from ...motion.skeleton import ANKLE_HEIGHT, BALL_HEIGHT
from ...motion.visibility import GUESSED
from .points import POINT, POINTS, TRUNK, pair
from .pose import Pose, unbroken_spans

_CAMERA_TO_ROOM = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
_ANKLES, _TOES = pair("ankle"), pair("foot")
_CLEARANCES = np.array([BALL_HEIGHT if name.endswith("foot") else ANKLE_HEIGHT for name in POINTS])
_MASSES = np.zeros(len(POINTS))
_MASSES[[POINT["head"], *TRUNK, *pair("knee")]] = 1 / 7
_STANDING_TRUNK = 1.15
"""Metres from the floor to the middle of an adult's trunk."""
# Errors are averages over a second, so that the frame rate does not matter.
_SIZE_ERROR = 0.03
"""A share of the distance."""
_FLOOR_ERROR, _SLIDING, _ACCELERATION = 0.02, 0.03, 0.6
"""Metres, metres a second, and metres a second squared."""
_PLANTED_SPEED, _FALLING, _LIFTED = 0.25, 4.5, 0.06
"""Metres a second across the picture, metres a second squared, and metres above the other foot."""
_DRIFT_SECONDS, _SETTLING_SECONDS = 2.0, 0.2
_BUILD_SPREAD, _CAMERA_HEIGHT_ERROR = 0.15, 0.06


def place_in_room(poses: Sequence[Pose], fps: float) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """Return each person's (frames, points, 3) with Z up from the floor, the camera's place, and its (3, 3) axes."""
    up = sum(nan_to_zero(pose.up * pose.confidence.mean(axis=1, keepdims=True)).sum(axis=0) for pose in poses)
    rotation = rotation_to_z(unit(_CAMERA_TO_ROOM @ up)) @ _CAMERA_TO_ROOM
    placed, heights = zip(*(_place(pose, rotation, fps) for pose in poses), strict=True)
    # Whoever seems to float, or to sink, is really smaller and nearer, or bigger and further away.
    known = [height for height in heights if np.isfinite(height)]
    camera = float(np.median(known)) if known else _STANDING_TRUNK
    people: list[np.ndarray] = []
    for points, height in zip(placed, heights, strict=True):
        if not np.isfinite(height):
            height = _STANDING_TRUNK - float(nan_to_zero(nan_quantile(points[:, TRUNK, 2].mean(axis=1))))
            camera = camera if known or people else height
        trust = (_BUILD_SPREAD / _CAMERA_HEIGHT_ERROR) ** 2
        scale = np.clip((1 + trust * camera * height) / (1 + trust * height**2), 0.55, 1.45)
        people.append((points + np.array([0, 0, height])) * scale)
    return people, np.array([0, 0, camera]), rotation.T


def _place(pose: Pose, rotation: np.ndarray, fps: float) -> tuple[np.ndarray, float]:
    """Return the points from the camera on level axes, and its height above their feet: NaN if none was seen."""
    placed = np.full(pose.points.shape, np.nan)
    present, grounded, floors = np.isfinite(pose.distances), [], []
    for start, end in unbroken_spans(present, fps):
        span = slice(start, end)
        body, sight, rays = (interpolate_gaps(each[span]) @ rotation.T for each in (pose.points, pose.sight, pose.rays))
        distances, seen = interpolate_gaps(pose.distances[span]), pose.confidence[span] > GUESSED
        reach = moving_mean(distances, round(fps))
        lowest = (body[..., 2] - _CLEARANCES).min(axis=1)
        support = _support(rays[..., 2] @ _MASSES * reach, fps) * seen[:, _ANKLES].any(axis=1)
        planted = _planted(body, rays, reach, fps) * seen[:, _ANKLES] * support[:, None]
        distances = _solve(distances, body, sight, lowest, support, planted, fps)
        placed[span] = body + (sight * distances[:, None])[:, None]
        if support.sum() > 1:
            floor = _follow_floor(lowest + sight[:, 2] * distances, support, _SETTLING_SECONDS * fps)
            placed[span, :, 2] -= floor[:, None]
            grounded.append(span)
            floors.append(floor[support > 0])
    height = -float(np.median(np.concatenate(floors))) if floors else np.nan
    for span in grounded:
        placed[span, :, 2] -= height
    placed[~present] = np.nan
    return placed, height


def _support(heights: np.ndarray, fps: float) -> np.ndarray:
    """Weigh each frame from 0, where the body falls as freely as in a jump, to 1, where it rests on the floor."""
    step = max(1, round(0.1 * fps))
    heights = np.pad(moving_mean(heights, step // 2), step, "reflect", reflect_type="odd")
    falling = -(heights[: -2 * step] - 2 * heights[step:-step] + heights[2 * step :]) * (fps / step) ** 2
    # Averaging hides the first and last moments of a flight, so widen it again.
    return np.clip(1 - 4 * moving_mean(falling > _FALLING, step), 0, 1)


def _planted(body: np.ndarray, rays: np.ndarray, distances: np.ndarray, fps: float) -> np.ndarray:
    """Weigh (frames, 2) feet from 0 to 1 by how surely they stand: still in the picture, and not above the other."""
    frames, step = np.arange(len(body)), max(1, round(fps / 15))
    feet = moving_mean(rays[:, _ANKLES] + rays[:, _TOES], step // 2) / 2
    moves = length(feet[np.minimum(frames + step, len(body) - 1)] - feet[np.maximum(frames - step, 0)])
    speeds = moves * distances[:, None] * fps / (2 * step)
    lows = np.minimum(body[:, _ANKLES, 2] - ANKLE_HEIGHT, body[:, _TOES, 2] - BALL_HEIGHT)
    return np.exp(-((speeds / _PLANTED_SPEED) ** 2) - ((lows - lows.min(axis=1, keepdims=True)) / _LIFTED) ** 2)


def _follow_floor(soles: np.ndarray, support: np.ndarray, frames: float) -> np.ndarray:
    """Return the height of the floor as it seems to wander, from that of the soles while they bear weight."""
    radius, weights = round(frames), support
    for _ in range(3):
        total, count = (moving_mean(moving_mean(each, radius), radius) for each in (soles * weights, weights))
        floor = interpolate_gaps(np.where(count > 0.02, total / np.maximum(count, 0.02), np.nan), np.median(soles))
        weights = support / (1 + (np.maximum(soles - floor, 0) / _FLOOR_ERROR) ** 2)
    return floor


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
    floor = _follow_floor(lowest + sight[:, 2] * by_size, support, _DRIFT_SECONDS * fps)
    expect([sight[:, 2]], floor - lowest, support / _FLOOR_ERROR**2)
    away = unit(sight[1:] * (1, 1, 0))
    for foot in range(2):
        slide = dot(np.diff(body[:, _ANKLES[foot]], axis=0), away)
        weight = np.minimum(planted[1:, foot], planted[:-1, foot]) * (fps / _SLIDING) ** 2
        expect([dot(sight[:-1], away), -dot(sight[1:], away)], slide, weight)
    return solveh_banded(bands, totals, lower=True)
