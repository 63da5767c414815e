"""Lifts people's keypoints into takes on one floor."""

from collections.abc import Sequence

import numpy as np

from ...motion.cleaning import clean_take
from ...motion.skeleton import JOINTS
from ...motion.take import Take
from ..keypoints import Keypoints

_MIDDLE = {"pelvis": [23, 24], "spine": [11, 12, 23, 24], "chest": [11, 12], "neck": [7, 8, 11, 12], "head": [7, 8]}
_LEFT = {"shoulder": [11], "elbow": [13], "wrist": [15], "hand": [17, 19], "hand_tip": [19], "thumb": [21]}
_LEFT |= {"hip": [23], "knee": [25], "ankle": [27], "foot": [31]}
_SOURCES = _MIDDLE | {f"left_{name}": each for name, each in _LEFT.items()}
_SOURCES |= {f"right_{name}": [index + 1 for index in each] for name, each in _LEFT.items()}


def _joints(values: np.ndarray) -> np.ndarray:
    return np.stack([values[:, _SOURCES[name]].mean(axis=1, dtype=float) for name in JOINTS], axis=1)


def joints_in_picture(keypoints: Keypoints) -> np.ndarray:
    """Return (frames, joints, 2) pixels in the order of `JOINTS`."""
    return _joints(keypoints.points)


def lift_people(people: Sequence[Keypoints], name: str) -> list[Take]:
    """Return each person's cleaned take from their world landmarks, with the lowest joint on the floor."""
    takes = []
    for person in people:
        positions = _joints(person.world)[..., [0, 2, 1]] * (1, 1, -1)
        positions[..., 2] -= positions[..., 2].min(axis=1, keepdims=True)
        confidence, viewpoint = np.isfinite(positions[..., 0]).astype(float), np.array([0, -3.0, 1])
        take = Take(name, person.times - person.times[0], positions, confidence, viewpoint=viewpoint, one_camera=True)
        takes.append(clean_take(take))
    return takes
