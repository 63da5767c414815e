"""BlazePose's landmarks as joints; the fifteen of those that lifting works on, its points; and their segments."""

import numpy as np

from ...motion.segments import SEGMENTS
from ...motion.skeleton import JOINT, JOINTS, SIDES

_MIDDLE = {"pelvis": [23, 24], "spine": [11, 12, 23, 24], "chest": [11, 12], "neck": [7, 8, 11, 12], "head": [7, 8]}
_LEFT = {"shoulder": [11], "elbow": [13], "wrist": [15], "hand": [17, 19], "hand_tip": [19], "thumb": [21]}
_LEFT |= {"hip": [23], "knee": [25], "ankle": [27], "foot": [31]}
_LANDMARKS = _MIDDLE | {
    f"{side}_{name}": [index + step for index in each]
    for step, side in enumerate(SIDES)
    for name, each in _LEFT.items()
}
_PAIRED = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot")
POINTS = ("head", *(f"{side}_{joint}" for joint in _PAIRED for side in SIDES))
POINT = {name: index for index, name in enumerate(POINTS)}
JOINT_OF_POINT = np.array([JOINT[name] for name in POINTS])
_ENDS = np.array([[POINT[name] for name in (*segment.start, *segment.end)] for segment in SEGMENTS])
_TO_SEGMENTS = np.array([-0.5, -0.5, 0.5, 0.5]) @ np.eye(len(POINTS))[_ENDS]


def pair(*joints: str) -> list[int]:
    """Return the indices of each left point and its right one."""
    return [POINT[f"{side}_{joint}"] for joint in joints for side in SIDES]


TRUNK = pair("shoulder", "hip")
_TO_POINTS = np.linalg.pinv(_TO_SEGMENTS)
_TO_POINTS -= _TO_POINTS[TRUNK].mean(axis=0)


def from_landmarks(values: np.ndarray, joints: tuple[str, ...] = JOINTS) -> np.ndarray:
    """Turn BlazePose's (frames, 33, ...) into (frames, joints, ...). The head is between the ears."""
    return np.stack([values[:, _LANDMARKS[name]].mean(axis=1, dtype=float) for name in joints], axis=1)


def to_segments(points: np.ndarray) -> np.ndarray:
    """Return each segment's vector (..., segments, axes) from (..., points, axes). One NaN spoils its whole frame."""
    return _TO_SEGMENTS.astype(points.dtype) @ points


def from_segments(vectors: np.ndarray) -> np.ndarray:
    """Undo `to_segments`, with the middle of the trunk at the origin."""
    return _TO_POINTS.astype(vectors.dtype) @ vectors


def least_of_ends(values: np.ndarray) -> np.ndarray:
    """Give each of the (..., segments) the least value among its (..., points)."""
    first, second, third, fourth = (values[..., end] for end in _ENDS.T)
    return np.minimum(np.minimum(first, second), np.minimum(third, fourth))


def finite_quantile(values: np.ndarray, quantile: float = 0.5) -> float:
    """Return a quantile of the finite values, however few of a long video's they are; or NaN."""
    values = values[np.isfinite(values)]
    return float(np.quantile(values, quantile)) if len(values) else np.nan
