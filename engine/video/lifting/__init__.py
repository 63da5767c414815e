"""Lifts people's keypoints into takes on one floor. docs/methods/video.md gives the method and its errors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...messages import Message
from ...motion.cleaning import clean_take, level_and_place
from ...motion.cleaning.floor import Floor
from ...motion.cleaning.levelling import UP
from ...motion.cleaning.repairs import REPAIRED
from ...motion.series import interpolate_gaps, nan_to_zero, unit
from ...motion.skeleton import BONE, JOINT, JOINTS, REST_LENGTHS, SIDES
from ...motion.take import DEFAULT_FPS, Take
from ..keypoints import Keypoints
from .points import JOINT_OF_POINT, POINT, from_landmarks, pair
from .pose import estimate_pose
from .reversals import mend_reversals
from .sighting import sight
from .travel import find_travel, level_camera, share_floor


def lift_people(people: Sequence[Keypoints], name: str) -> list[Take]:
    """Return each person's cleaned take, in one space and on one clock. The first decides the facing and the origin."""
    times, fps = people[0].times - people[0].times[0], _fps(people[0])
    sightings = [sight(person, fps) for person in people]
    poses = [estimate_pose(sighting) for sighting in sightings]
    rotation = level_camera(poses)
    placed, viewpoint = share_floor([find_travel(pose, rotation) for pose in poses])
    takes = []
    for sighting, points in zip(sightings, placed, strict=True):
        positions, confidence = whole_skeleton(points, sighting.confidence, sighting.wrist_bends @ rotation.T)
        take = Take(name, times, positions, confidence, viewpoint=viewpoint, one_camera=True)
        if count := sighting.reversed_frames:
            take = take.with_notes(Message("Swapped the left and right sides back in {count} frame(s).", count=count))
        takes.append(_cleaned(take) if confidence.any() else take)
    return level_and_place(takes, False, Floor(UP, 0)) if takes[0].confidence.any() else takes


def joints_in_picture(keypoints: Keypoints) -> np.ndarray:
    """Return (frames, joints, 2) pixels in the order of `JOINTS`, with left and right as they are in the take."""
    return from_landmarks(mend_reversals(keypoints, _fps(keypoints)).keypoints.points)


def _fps(keypoints: Keypoints) -> float:
    times = keypoints.times
    return float((len(times) - 1) / (times[-1] - times[0])) if len(times) > 1 else DEFAULT_FPS


def _cleaned(take: Take) -> Take:
    """Clean a take. What fills a gap between two guesses is still a guess."""
    around, cleaned = interpolate_gaps(np.where(take.confidence > 0, take.confidence, np.nan)), clean_take(take)
    return replace(cleaned, confidence=np.minimum(cleaned.confidence, around))


def whole_skeleton(points: np.ndarray, known: np.ndarray, wrist_bends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Add the spine, neck and hands to the points and their confidence. Fingers and thumbs are too small to track."""
    positions, confidence = np.zeros((len(points), len(JOINTS), 3)), np.zeros((len(points), len(JOINTS)))
    positions[:, JOINT_OF_POINT], confidence[:, JOINT_OF_POINT] = points, known

    def put(joint: str, place: np.ndarray, sources: list[int], most: float = 1) -> None:
        positions[:, JOINT[joint]], confidence[:, JOINT[joint]] = place, known[:, sources].min(axis=1).clip(0, most)

    hips, shoulders = (points[:, pair(joint)].mean(axis=1) for joint in ("hip", "shoulder"))
    put("pelvis", hips + 0.04 * (shoulders - hips), pair("hip"))
    put("spine", hips + 0.57 * (shoulders - hips), pair("hip", "shoulder"))
    put("chest", hips + 1.06 * (shoulders - hips), pair("shoulder"))
    put("neck", (shoulders + points[:, POINT["head"]]) / 2, [POINT["head"], *pair("shoulder")])
    for side, elbow, wrist, bend in zip(SIDES, pair("elbow"), pair("wrist"), wrist_bends.swapaxes(0, 1), strict=True):
        direction = unit(unit(points[:, wrist] - points[:, elbow]) + nan_to_zero(bend))
        put(f"{side}_hand", points[:, wrist] + REST_LENGTHS[BONE["hand.L"]] * direction, [wrist], REPAIRED)
    confidence[~np.isfinite(positions).all(axis=2)] = 0
    positions[confidence == 0] = np.nan
    return positions, confidence
