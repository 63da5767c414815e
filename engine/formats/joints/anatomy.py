"""Maps the points that a sensor names to the joints of our skeleton."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ...motion.series import length
from ...motion.skeleton import JOINT, JOINTS, SIDES
from .rigs import points_from_names

NOSE = len(JOINTS)
"""The nose follows the joints, since it shows which way a body faces."""
_NECK_SHARE = 0.4
"""How far the neck is along the way from the chest to the head."""
_HEAD_SOURCES = (
    *("head head_top", "head", "left_ear right_ear", "head_top head_top neck"),
    *("face", "left_eye right_eye", "nose"),
)

Slots = tuple[int, ...]
"""A joint lies at the mean of these slots."""


@lru_cache(maxsize=256)
def _sources(names: tuple[str, ...]) -> dict[str, Slots]:
    slots = {point: slot for slot, point in reversed(list(enumerate(points_from_names(names)))) if point}

    def first(*choices: str) -> Slots:
        groups = (choice.split() for choice in choices)
        return next((tuple(slots[point] for point in group) for group in groups if slots.keys() >= set(group)), ())

    sources = {
        "pelvis": first("pelvis", "left_thigh right_thigh", "left_hip right_hip"),
        "spine": first("spine", "spine_chest"),
        "chest": first("spine_shoulder", "chest"),
        "neck": first("neck"),
        "head": first(*_HEAD_SOURCES),
        "nose": first("nose"),
    }
    for side in SIDES:
        # Rigs name a joint after the bone that starts there, and NiTE's hand and foot are a wrist and an ankle.
        has_wrist, has_ankle = f"{side}_wrist" in slots, f"{side}_ankle" in slots
        choices = {
            "shoulder": ["upper_arm", "shoulder"],
            "elbow": ["elbow"],
            "wrist": ["wrist", "hand", "elbow_end"],
            "hand": ["hand", "index pinky", "knuckle"] if has_wrist else ["knuckle"],
            "hand_tip": ["hand_tip"],
            "thumb": ["thumb"],
            "hip": ["thigh", "hip"],
            "knee": ["knee"],
            "ankle": ["ankle", "foot", "knee_end"],
            "foot": ["foot", "toe", "foot_end"] if has_ankle else ["toe", "foot_end"],
        }
        for joint, groups in choices.items():
            sided = (" ".join(f"{side}_{point}" for point in group.split()) for group in groups)
            sources[f"{side}_{joint}"] = first(*sided)
    return {joint: group for joint, group in sources.items() if group}


def filled_names(points: np.ndarray, names: Sequence[str]) -> tuple[str, ...]:
    """Leave out the names of slots that are empty throughout. OpenNI's wrist is, and its hand then stands for it."""
    filled = (points[..., 0] == points[..., 0]).any(axis=0)
    named = points_from_names(tuple(names))
    return tuple(point if point and used else "-" for point, used in zip(named, filled.tolist(), strict=True))


def gather_joints(values: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """Put values (detections, slots, ...) in the order of `JOINTS` and then the nose, with NaN for any lacking."""
    sources = _sources(tuple(names))
    groups = [sources.get(joint, ()) for joint in (*JOINTS, "nose")]
    joints = values.take([slots[0] if slots else 0 for slots in groups], axis=1)
    for joint, slots in enumerate(groups):
        if len(slots) != 1:
            joints[:, joint] = values[:, slots].mean(axis=1) if slots else np.nan
    return joints


def complete_trunk(positions: np.ndarray, confidence: np.ndarray) -> None:
    """Place, between their neighbours, the middle joints that a skeleton lacks or that it puts somewhere else."""

    def place(joint: str, start: str, end: str, share: float) -> None:
        a, b = JOINT[start], JOINT[end]
        positions[:, JOINT[joint]] = positions[:, a] * (1 - share) + positions[:, b] * share
        confidence[:, JOINT[joint]] = np.minimum(confidence[:, a], confidence[:, b])

    def distance(start: np.ndarray, end: np.ndarray) -> float:
        distances = length(start - end)
        distances = distances[np.isfinite(distances)]
        return float(distances.mean()) if len(distances) else np.nan

    joint = dict(zip(JOINTS, positions.swapaxes(0, 1), strict=False))
    width = distance(joint["left_shoulder"], joint["right_shoulder"])
    between_shoulders = (joint["left_shoulder"] + joint["right_shoulder"]) / 2
    torso = np.fmax(distance(between_shoulders, joint["pelvis"]), width)
    # A rig's "chest" often starts halfway up the back.
    sunk = distance(joint["chest"], joint["pelvis"]) < 0.8 * distance(between_shoulders, joint["pelvis"])
    if sunk or np.isnan(joint["chest"]).all():
        place("chest", "left_shoulder", "right_shoulder", 0.5)
    if np.isnan(joint["pelvis"]).all():
        place("pelvis", "left_hip", "right_hip", 0.5)
    if not all(distance(joint["spine"], joint[end]) > 0.05 * torso for end in ("pelvis", "chest")):
        place("spine", "pelvis", "chest", 0.5)
    if not distance(joint["neck"], joint["chest"]) > 0.05 * torso:
        place("neck", "chest", "head", _NECK_SHARE)
