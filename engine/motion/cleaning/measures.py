"""Measures of a body that bear with untracked joints."""

import numpy as np

from ..series import dot, unit
from ..skeleton import JOINT


def typical(values: np.ndarray, share: float = 0.5) -> np.ndarray:
    """The median over time, or another quantile, of the known values; NaN where there are none."""
    ordered = np.sort(values[:: len(values) // 2000 + 1], axis=0)
    last = np.maximum((ordered == ordered).sum(axis=0, keepdims=True) - 1, 0) * share
    below, above = (np.take_along_axis(ordered, rank.astype(int), axis=0) for rank in (last, np.ceil(last)))
    return (below[0] + above[0]) / 2


def pair(positions: np.ndarray, joint: str) -> np.ndarray:
    """(frames, 2, 3): a joint on the left and on the right."""
    left, right = JOINT[f"left_{joint}"], JOINT[f"right_{joint}"]
    return positions[:, left : right + 1 : right - left]


def middle(positions: np.ndarray, joint: str) -> np.ndarray:
    return (positions[:, JOINT[f"left_{joint}"]] + positions[:, JOINT[f"right_{joint}"]]) / 2


def across(positions: np.ndarray, joint: str) -> np.ndarray:
    """The step from the right joint to the left one."""
    return positions[:, JOINT[f"left_{joint}"]] - positions[:, JOINT[f"right_{joint}"]]


def known(values: np.ndarray) -> np.ndarray:
    """With zero for NaN, so that what is untracked adds nothing to a sum."""
    return np.where(values == values, values, 0)


def front(positions: np.ndarray) -> np.ndarray:
    """(frames, 3): the way the chest faces, if the axes are right-handed and left is left."""
    shoulders = middle(positions, "shoulder")
    trunk = shoulders - middle(positions, "hip")
    trunk = np.where(trunk == trunk, trunk, positions[:, JOINT["head"]] - shoulders)
    return unit(np.cross(across(positions, "shoulder"), trunk))


def ahead(steps: np.ndarray, forward: np.ndarray, clearly: float) -> float:
    """From -1 to 1: how steadily `steps` (frames, ..., 3) reach at least `clearly` metres forward."""
    return float(known(np.clip(dot(steps.reshape(len(steps), -1, 3), forward[:, None]) / clearly, -1, 1)).mean())


def limbs_ahead(positions: np.ndarray, toes: float) -> float:
    """Positive if forearms, knees and toes (weighted by `toes`) point to the front, as a real body's mostly do."""
    forward = front(positions)
    hips, knees, ankles = (pair(positions, joint) for joint in ("hip", "knee", "ankle"))
    return (
        ahead(pair(positions, "wrist") - pair(positions, "elbow"), forward, 0.1)
        + ahead(knees - (hips + ankles) / 2, forward, 0.1)
        + ahead(pair(positions, "foot") - ankles, forward, 0.07) * toes
    )


def counted_as(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"
