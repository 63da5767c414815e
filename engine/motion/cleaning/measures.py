"""Measures of a body that tolerate untracked joints."""

import numpy as np

from ..series import dot, nan_to_zero, unit
from ..skeleton import JOINT, JOINTS

_JOINT_MASSES = {
    "head": 0.08,
    "shoulder": 0.125,
    "elbow": 0.025,
    "wrist": 0.015,
    "hip": 0.16,
    "knee": 0.095,
    "ankle": 0.04,
}
"""Shares of the body's mass, with each segment's split between its ends. The limbs' are for one side."""
_MASSES = np.array([_JOINT_MASSES.get(name.rpartition("_")[2], 0) for name in JOINTS])


def joint_pair(positions: np.ndarray, joint: str) -> np.ndarray:
    """Return a joint on the left and on the right, as (frames, 2, 3)."""
    left, right = JOINT[f"left_{joint}"], JOINT[f"right_{joint}"]
    return positions[:, left : right + 1 : right - left]


def midpoint(positions: np.ndarray, joint: str) -> np.ndarray:
    """Return the point halfway between a left joint and the right one."""
    return (positions[:, JOINT[f"left_{joint}"]] + positions[:, JOINT[f"right_{joint}"]]) / 2


def right_to_left(positions: np.ndarray, joint: str) -> np.ndarray:
    """Return the vector from a right joint to the left one."""
    return positions[:, JOINT[f"left_{joint}"]] - positions[:, JOINT[f"right_{joint}"]]


def chest_direction(positions: np.ndarray) -> np.ndarray:
    """Return the way that the chest faces (frames, 3), if the axes are right-handed and left is left."""
    shoulders = midpoint(positions, "shoulder")
    trunk = shoulders - midpoint(positions, "hip")
    trunk = np.where(trunk == trunk, trunk, positions[:, JOINT["head"]] - shoulders)
    return unit(np.cross(right_to_left(positions, "shoulder"), trunk))


def forwardness(vectors: np.ndarray, forward: np.ndarray, distance: float) -> float:
    """Measure, from -1 to 1, how steadily `vectors` (frames, ..., 3) reach `distance` metres forward."""
    reach = dot(vectors.reshape(len(vectors), -1, 3), forward[:, None])
    return float(nan_to_zero(np.clip(reach / distance, -1, 1)).mean())


def limb_forwardness(positions: np.ndarray, toes: float) -> float:
    """Measure how far forearms, knees and toes (weighted by `toes`) point forward. A real body's is positive."""
    forward = chest_direction(positions)
    hips, knees, ankles = (joint_pair(positions, joint) for joint in ("hip", "knee", "ankle"))
    return (
        forwardness(joint_pair(positions, "wrist") - joint_pair(positions, "elbow"), forward, 0.1)
        + forwardness(knees - (hips + ankles) / 2, forward, 0.1)
        + forwardness(joint_pair(positions, "foot") - ankles, forward, 0.07) * toes
    )


def centre_of_mass(positions: np.ndarray) -> np.ndarray:
    """Return the (frames, 3) centre of mass. An untracked joint's share is put at the waist."""
    waist = (midpoint(positions, "hip") + midpoint(positions, "shoulder")) / 2
    return waist + _MASSES @ nan_to_zero(positions[:, : len(JOINTS)] - waist[:, None])
