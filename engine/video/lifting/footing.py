"""Finds when a body rests on the floor, which foot is planted, and how high the floor seems to be."""

import numpy as np

from ...motion.series import interpolate_gaps, length, moving_mean
from ...motion.skeleton import ANKLE_HEIGHT, BALL_HEIGHT
from .points import POINT, POINTS, TRUNK, pair

ANKLES, TOES = pair("ankle"), pair("foot")
CLEARANCES = np.array([BALL_HEIGHT if name.endswith("foot") else ANKLE_HEIGHT for name in POINTS])
"""How high each point is when it rests on the floor."""
SOLE_ERROR = 0.02
"""Metres."""
_HEAVY = [POINT["head"], *TRUNK, *pair("knee")]
_PLANTED_SPEED, _FALLING, _LIFTED = 0.25, 4.5, 0.06
"""Metres a second across the picture, metres a second squared, and metres above the other foot."""


def support(rays: np.ndarray, distances: np.ndarray, fps: float) -> np.ndarray:
    """Weigh each frame from 0, where the body falls as freely as in a jump, to 1, where it rests on the floor."""
    step = max(1, round(0.1 * fps))
    heights = moving_mean(rays[:, _HEAVY, 2].mean(axis=1) * distances, step // 2)
    heights = np.pad(heights, step, "reflect", reflect_type="odd")
    falling = -(heights[: -2 * step] - 2 * heights[step:-step] + heights[2 * step :]) * (fps / step) ** 2
    # Averaging hides the first and last moments of a flight, so widen it again.
    return np.clip(1 - 4 * moving_mean(falling > _FALLING, step), 0, 1)


def planted(body: np.ndarray, rays: np.ndarray, distances: np.ndarray, fps: float) -> np.ndarray:
    """Weigh (frames, 2) feet from 0 to 1 by how surely they stand: still in the picture, and not above the other."""
    frames, step = np.arange(len(body)), max(1, round(fps / 15))
    feet = moving_mean(rays[:, ANKLES] + rays[:, TOES], step // 2) / 2
    moves = length(feet[np.minimum(frames + step, len(body) - 1)] - feet[np.maximum(frames - step, 0)])
    speeds = moves * distances[:, None] * fps / (2 * step)
    lows = np.minimum(body[:, ANKLES, 2] - ANKLE_HEIGHT, body[:, TOES, 2] - BALL_HEIGHT)
    return np.exp(-((speeds / _PLANTED_SPEED) ** 2) - ((lows - lows.min(axis=1, keepdims=True)) / _LIFTED) ** 2)


def follow_floor(soles: np.ndarray, supported: np.ndarray, frames: float) -> np.ndarray:
    """Return the height of the floor as it seems to wander, from that of the soles while they bear weight."""
    radius, weights = round(frames), supported
    for _ in range(3):
        total, count = (moving_mean(moving_mean(each, radius), radius) for each in (soles * weights, weights))
        floor = interpolate_gaps(np.where(count > 0.02, total / np.maximum(count, 0.02), np.nan), np.median(soles))
        weights = supported / (1 + (np.maximum(soles - floor, 0) / SOLE_ERROR) ** 2)
    return floor
