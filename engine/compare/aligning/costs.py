"""The costs that DTW aligns by: how far one frame's pose and velocity are from another's, in about degrees."""

from typing import NamedTuple

import numpy as np

from ...motion.series import dot, moving_mean
from ...motion.skeleton import PARTS
from ..poses import IN_PART, PART_MEANS, RATE, SEGMENTS_OF_PART, Poses, remembered

_PART_WEIGHTS = np.array([0.4 if part == "head" else 1.0 for part in PARTS])
_PART_WEIGHTS *= np.degrees(1) / _PART_WEIGHTS.sum()
_SEGMENT_WEIGHTS = (PART_MEANS @ _PART_WEIGHTS**2).astype(np.float32)
_PART_SLICES = [slice(within[0], within[-1] + 1) for within in SEGMENTS_OF_PART]
_TURN_WEIGHT, _FACING_WEIGHT = 1.6, 6.0
"""Degrees of cost for each radian a second by which two frames differ in turning, and for each radian of facing."""
_OFFSET_SHARE, _GAIN_POWER = 0.7, 0.7
"""How much of a difference in mean pose, and in range, is taken out. The rest still tells similar passages apart."""
_OFTEN_LOST = 0.6, 0.8
"""Shares of the take for which a segment is tracked."""
_VELOCITY_SHARE = 0.3


class Features(NamedTuple):
    """What is compared, for each block of frames."""

    vectors: np.ndarray
    """(blocks, segments, values)."""
    weights: np.ndarray
    """(blocks, segments)."""
    turning: np.ndarray
    """(blocks, 2): how fast the body turns, and how far it is from its recent facing."""


@remembered
def segment_weights(poses: Poses) -> np.ndarray:
    """Weigh each segment in a cost. One that is never tracked has no weight."""
    return _SEGMENT_WEIGHTS * poses.confidence.any(axis=0)


@remembered
def speeds(poses: Poses) -> np.ndarray:
    """Return the cost between each frame and the next, smoothed a little."""
    steps = np.diff(moving_mean(poses.directions, 2), axis=0, append=np.nan)
    steps[-1] = steps[-2] if len(steps) > 1 else 0
    return np.sqrt((dot(steps, steps) * (poses.confidence > 0)) @ _SEGMENT_WEIGHTS)


def count_swings(poses: Poses) -> float:
    """Measure the length of a movement's path, in its own `motion_scale`. One gesture out and back is about 4."""
    return float(speeds(poses).sum() / motion_scale(poses))


def pose_features(poses: Poses, step: int = 1) -> Features:
    """Describe blocks of `step` frames by their poses alone."""
    speed = moving_mean(np.diff(poses.heading, prepend=poses.heading[0]), 4) * RATE * _TURN_WEIGHT
    turning = np.c_[speed, np.clip(poses.heading - moving_mean(poses.heading, 3 * RATE), -1, 1) * _FACING_WEIGHT]
    weights = (poses.confidence > 0) * _SEGMENT_WEIGHTS
    return Features(block_means(poses.directions, step), block_means(weights, step), block_means(turning, step))


def motion_features(take: Poses, sides: list[Poses], step: int, pace: float = 1) -> list[tuple[Features, Features]]:
    """Describe a take and each side of a standard by pose and velocity, given the time that the take takes.

    The take is first moved toward the standard's mean pose and range. Otherwise a limb that is held wrongly, or moves
    too little, would drag the alignment toward whichever frames hide it.
    """
    own, take_mean, take_range, _ = _described(take, step)
    # A limb that is often lost may have gone anywhere meanwhile, so its mean and range are not known.
    known = np.interp((take.confidence > 0).mean(axis=0), _OFTEN_LOST, (0, 1))[:, None]
    pairs = []
    for side in sides:
        other, mean, extent, speed = _described(side, step)
        gain = np.clip((extent + 0.05) / (take_range + 0.05), 0.7, 2.5)[:, None] ** (_GAIN_POWER * known)
        moved = (own.vectors - take_mean) * gain + take_mean + _OFFSET_SHARE * known * (mean - take_mean)
        # Velocities count for about as much in a slow exercise as in a fast dance.
        blocks = float(
            np.clip(_VELOCITY_SHARE * np.sqrt(2 * extent**2 @ _SEGMENT_WEIGHTS) / speed, 1 / step, 15 / step)
        )
        pairs.append(
            (
                Features(_with_velocity(moved, blocks * pace), own.weights, own.turning * np.array([pace, 1], "f4")),
                other._replace(vectors=_with_velocity(other.vectors, blocks)),
            )
        )
    return pairs


@remembered
def _described(poses: Poses, step: int) -> tuple[Features, np.ndarray, np.ndarray, float]:
    """Return `pose_features`, each segment's mean direction and spread, and the usual speed. Waiting has little say."""
    features = pose_features(poses, step)
    steps = np.diff(features.vectors, axis=0, prepend=features.vectors[:1])
    speed = np.sqrt((dot(steps, steps) * features.weights).sum(axis=1))
    usual, brisk = np.percentile(speed, (60, 80)).tolist()
    weights = (np.minimum(speed, 0.5 * brisk) + 1e-6)[:, None] * (features.weights + 1e-6)
    weights /= weights.sum(axis=0)
    mean = np.einsum("fs,fsv->sv", weights, features.vectors)
    extent = np.sqrt(np.maximum((weights * dot(features.vectors, features.vectors)).sum(axis=0) - dot(mean, mean), 0))
    return features, mean, extent, usual + 1e-6


def _with_velocity(vectors: np.ndarray, blocks: float) -> np.ndarray:
    velocity = np.gradient(vectors, axis=0) * blocks if len(vectors) > 1 else np.zeros_like(vectors)
    return np.dstack([vectors, velocity]).astype(np.float32)


def feature_costs(take: Features, standard: Features) -> np.ndarray:
    """Return the (take blocks, standard blocks) costs.

    Parts are measured separately and then added, so that one wrong limb cannot drag an alignment its way.
    One matrix product gives a part's squared distance between every pair of blocks.
    """
    rows, columns, weights = take.vectors, standard.vectors, take.weights * standard.weights.any(axis=0)
    left = np.dstack([-2 * rows, dot(rows, rows), np.ones_like(weights)]) * weights[..., None]
    right = np.dstack([columns, np.ones(columns.shape[:2], np.float32), dot(columns, columns)])
    # Subtracting as a product too is several times quicker than broadcasting.
    total, term = np.zeros((2, len(left), len(right)), np.float32)
    for own, other in zip(take.turning.T, standard.turning.T, strict=True):
        np.matmul(np.array([own, np.ones_like(own)]).T, np.array([np.ones_like(other), -other]), out=term)
        total += np.abs(term, out=term)
    for within in _PART_SLICES:
        np.matmul(left[:, within].reshape(len(left), -1), right[:, within].reshape(len(right), -1).T, out=term)
        total += np.sqrt(np.abs(term, out=term), out=term)
    return total


def cost_matrix(take: Poses, standard: Poses, step: int = 1) -> np.ndarray:
    """Return the costs between poses as they are, over blocks of `step` frames."""
    return feature_costs(pose_features(take, step), pose_features(standard, step))


def costs_between(first: Poses, second: Poses) -> np.ndarray:
    """Return the cost between each frame of `first` and the same frame, or the only frame, of `second`."""
    steps = first.directions - second.directions
    return np.sqrt((dot(steps, steps) * segment_weights(first)) @ (IN_PART > 0)).sum(axis=1)


@remembered
def motion_scale(poses: Poses) -> float:
    """Return the usual cost between two frames. Penalties scale with it, to suit a small gesture and a big dance."""
    sample = poses[np.linspace(0, len(poses) - 1, min(len(poses), 64)).astype(int)]
    weights, turning = (sample.confidence > 0) * _SEGMENT_WEIGHTS, np.zeros((len(sample), 2), np.float32)
    still = Features(sample.directions.astype(np.float32), weights, turning)
    return max(4.0, float(feature_costs(still, still).mean()))


def block_means(values: np.ndarray, step: int) -> np.ndarray:
    """Average each `step` frames. A short last block repeats the last frame."""
    if step == 1:
        return values.astype(np.float32)
    padded = np.concatenate([values, values[[-1] * (-len(values) % step)]], dtype=np.float32)
    return sum((padded[offset::step] for offset in range(1, step)), padded[::step]) / step
