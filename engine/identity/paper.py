"""The features of the dance personality paper: joint angles, and distances moved, for each second of a take."""

import numpy as np

from ..motion.series import degrees_between, interpolate_gaps, length, unit
from ..motion.skeleton import JOINT, SIDES
from ..motion.take import Take
from .normalisation import FPS, resample

MAX_SECONDS = 60
_SMOOTHING_FACTOR = 0.3
"""The new frame's weight in the exponential moving average. The paper does not give its own."""

# The 15-point skeleton's neck, chest, hands and feet are our chest, spine, wrists and ankles.
_OUR_JOINTS = {"hand": "wrist", "foot": "ankle"}
_POINTS = {"chest": JOINT["spine"]} | {
    f"{side} {point}": JOINT[f"{side}_{_OUR_JOINTS.get(point, point)}"]
    for point in ("shoulder", "elbow", "hand", "hip", "knee", "foot")
    for side in SIDES
}
_ANGLES = {
    f"{side} {corner}": [JOINT[name.format(side)] for name in joints]
    for corner, joints in (
        ("elbow", ("{}_shoulder", "{}_elbow", "{}_wrist")),
        ("shoulder", ("chest", "{}_shoulder", "{}_elbow")),
        ("knee", ("{}_hip", "{}_knee", "{}_ankle")),
    )
    for side in SIDES
}
FEATURE_JOINTS = {"angles": tuple(_ANGLES), "movement": tuple(_POINTS)}
"""For each kind of feature, the joints that it has in every second."""


def feature_kind(table: np.ndarray) -> str:
    """Tell which kind of feature a (seconds, joints) table is about."""
    return {len(joints): kind for kind, joints in FEATURE_JOINTS.items()}[table.shape[1]]


def median_seconds(takes: list[Take]) -> int:
    """Return how many whole seconds the features cover: 14 for the paper's takes of just under 15."""
    return int(np.clip(np.median([take.seconds for take in takes]) + 1e-3, 1, MAX_SECONDS))


def paper_features(take: Take, kind: str, seconds: int) -> np.ndarray:
    """Return (seconds, joints) of mean degrees, or of metres moved. A shorter take repeats its last second."""
    take.require_analysable()
    positions = resample(interpolate_gaps(take.positions, np.nan), take.fps)
    positions = _exponential_average(positions[: round(seconds * FPS) + 1])
    if kind == "angles":
        before, corner, after = (positions[:-1, joints] for joints in np.transpose(list(_ANGLES.values())))
        frames = degrees_between(unit(before - corner), unit(after - corner))
    else:
        frames = length(np.diff(positions[:, list(_POINTS.values())], axis=0)) * FPS
    starts = np.minimum(np.arange(seconds) * FPS, max(len(frames) - FPS, 0)).astype(int)
    return np.nan_to_num([frames[start : start + int(FPS)].mean(axis=0) for start in starts])


def _exponential_average(positions: np.ndarray) -> np.ndarray:
    smooth = positions.copy()
    for frame in range(1, len(smooth)):
        smooth[frame] += (1 - _SMOOTHING_FACTOR) * (smooth[frame - 1] - smooth[frame])
    return smooth
