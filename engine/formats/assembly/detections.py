"""Finds every body in every frame of the chosen candidate, still in the file's own space."""

from dataclasses import dataclass

import numpy as np

from ...motion.skeleton import JOINT, SIDES
from ..candidate import NOBODY_TRACKED, Candidate, Metadata, Unreadable
from ..joints.anatomy import filled_names, gather_joints
from ..parsing.columns import body_ids, floor_plane, hand_states, untracked_rows
from .choice import Choice
from .confidence import confidence_from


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
    metadata |= floor_plane(metadata)
    if len(candidate.columns) > 1:
        return Detections(joints, confidence, metadata, rows, slots.astype(float), None)
    hands = hand_states(metadata, candidate.is_native)
    return Detections(joints, confidence, metadata, rows, body_ids(metadata), hands)


def _joints(candidate: Candidate, names: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Return each detection's joints and nose, and their confidence."""
    points = candidate.points()
    seen = points[..., 0] == points[..., 0]
    confidence = seen.astype(float)
    names = names if candidate.is_native else filled_names(points, names)
    for columns in candidate.confidences:
        states = candidate.values.take(columns.ravel(), axis=1).reshape(seen.shape)
        converted = np.clip(states, 0, 1) if candidate.is_native else confidence_from(states, seen)
        if converted is not None and (candidate.is_native or not _rates_rotations(converted, names)):
            confidence = np.where(seen, np.nan_to_num(converted, nan=1), 0)
            points[confidence == 0] = np.nan
            break
    joints = gather_joints(points, names)
    return joints, np.where(joints[..., 0] == joints[..., 0], gather_joints(confidence, names), 0)


def _rates_rotations(confidence: np.ndarray, names: tuple[str, ...]) -> bool:
    """Recognise NiTE's confidence in rotations, which is always 0 for both hands and both feet, as they have none."""
    never = gather_joints((confidence == 0).all(axis=0)[None].astype(float), names)[0]
    return all(never[JOINT[f"{side}_{end}"]] == 1 for side in SIDES for end in ("wrist", "ankle"))
