"""Finds every body in every frame of the chosen candidate, still in the file's own space."""

from dataclasses import dataclass

import numpy as np

from ..candidate import NOBODY_TRACKED, Candidate, Metadata, Unreadable
from ..joints.anatomy import gather_joints
from ..parsing.columns import body_ids, hand_states, untracked_rows
from .choice import Choice

_LEAST_CONFIDENCE = 0.25
"""Of a joint that has a position at all."""


@dataclass(frozen=True, eq=False)
class Detections:
    """Every detection in a file. A detection is one body in one frame."""

    joints: np.ndarray
    """(detections, joints and nose, 2 or 3)."""
    confidence: np.ndarray
    metadata: Metadata
    rows: np.ndarray
    """The candidate's row that each comes from."""
    ids: np.ndarray | None
    hands: np.ndarray | None


def find_detections(choice: Choice) -> Detections:
    """Collect the detections, leaving out empty body slots. In our own files an empty row is an untracked frame."""
    candidate = choice.candidate
    joints, confidence = _joints(candidate, choice.names)
    rows, slots = np.divmod(np.arange(len(joints)), len(candidate.columns))
    seen = confidence.any(axis=1)
    if (untracked := untracked_rows(candidate.metadata)) is not None:
        seen &= ~untracked[rows]
    if not seen.any():
        raise Unreadable(NOBODY_TRACKED)
    if not candidate.is_native and not seen.all():
        joints, confidence, rows, slots = joints[seen], confidence[seen], rows[seen], slots[seen]
    metadata = {name: values[rows] for name, values in candidate.metadata.items()}
    if len(candidate.columns) > 1:
        return Detections(joints, confidence, metadata, rows, slots.astype(float), None)
    hands = hand_states(metadata, candidate.is_native)
    return Detections(joints, confidence, metadata, rows, body_ids(metadata), hands)


def _joints(candidate: Candidate, names: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Return each detection's joints and nose, and their confidence."""
    points = candidate.points()
    seen = points[..., 0] == points[..., 0]
    confidence = seen.astype(float)
    for columns in candidate.confidences:
        states = candidate.values.take(columns.ravel(), axis=1).reshape(seen.shape)
        if (converted := np.clip(states, 0, 1) if candidate.is_native else _confidence(states, seen)) is not None:
            confidence = np.where(seen, np.nan_to_num(converted, nan=1), 0)
            points[confidence == 0] = np.nan
            break
    joints = gather_joints(points, names)
    return joints, np.where(joints[..., 0] == joints[..., 0], gather_joints(confidence, names), 0)


def _confidence(states: np.ndarray, seen: np.ndarray) -> np.ndarray | None:
    """Convert tracking states or scores to a confidence. Return None if these numbers are neither."""
    given = states[seen & (states == states)]
    if not len(given) or given.min() < 0:
        return None
    if not (given == np.round(given)).all() or given.max() == 100:
        is_score = given.max() <= 1.5 or given.max() == 100
        return np.maximum(states / given.max(), _LEAST_CONFIDENCE) if is_score else None
    if given.max() > 3:
        return None
    if (given == 0).mean() > 0.5:  # This recorder counts the other way: 0 is tracked and 1 is inferred.
        return np.where(states == 0, 1, 0.5)
    if given.max() == 1:
        return np.where(states == 0, 0.5, 1)
    # A joint that is never tracked, such as a leg out of range, keeps the sensor's estimate.
    lost = (states == 0) & ((states > 0).sum(axis=0) > seen.sum(axis=0) / 2)
    return np.where(lost, 0, np.clip(states / 2, _LEAST_CONFIDENCE, 1))
