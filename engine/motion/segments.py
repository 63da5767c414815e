"""What every analysis reads: the directions of fourteen body segments.

Sensors disagree about where the spine and neck joints lie, so segments use only joints that they agree on.
Directions carry neither the dancer's build nor their place in the room.
"""

from typing import NamedTuple

import numpy as np

from .series import interpolate_gaps, length, unit
from .skeleton import JOINT, PARTS, SIDES, other_side
from .take import Take

_HIPS, _SHOULDERS = ("left_hip", "right_hip"), ("left_shoulder", "right_shoulder")


class Segment(NamedTuple):
    """A segment runs from the middle of the two `start` joints to the middle of the two `end` joints."""

    name: str
    part: str
    start: tuple[str, str]
    end: tuple[str, str]


def _limbs(side: str) -> list[Segment]:
    def segment(name: str, limb: str, start: str, end: str) -> Segment:
        start, end = f"{side}_{start}", f"{side}_{end}"
        return Segment(f"{side}_{name}", f"{side}_{limb}", (start, start), (end, end))

    return [
        segment("upper_arm", "arm", "shoulder", "elbow"),
        segment("forearm", "arm", "elbow", "wrist"),
        segment("thigh", "leg", "hip", "knee"),
        segment("shin", "leg", "knee", "ankle"),
        segment("foot", "leg", "ankle", "foot"),
    ]


SEGMENTS = (
    Segment("head", "head", _SHOULDERS, ("head", "head")),
    Segment("torso", "trunk", _HIPS, _SHOULDERS),
    Segment("shoulders", "trunk", (_SHOULDERS[1],) * 2, (_SHOULDERS[0],) * 2),
    Segment("hips", "trunk", (_HIPS[1],) * 2, (_HIPS[0],) * 2),
    *(segment for side in SIDES for segment in _limbs(side)),
)
SEGMENT = {segment.name: index for index, segment in enumerate(SEGMENTS)}
PART_OF_SEGMENT = np.array([PARTS.index(segment.part) for segment in SEGMENTS])
MIRRORED_SEGMENTS = np.array([SEGMENT[other_side(segment.name)] for segment in SEGMENTS])

_ENDS = np.array([[JOINT[name] for name in (*segment.start, *segment.end)] for segment in SEGMENTS])
ACROSS = [SEGMENT["shoulders"], SEGMENT["hips"]]
# The shoulder and hip lines point to the left in a mirror image too.
_MIRROR_SIGNS = np.array([(1, -1, -1) if index in ACROSS else (-1, 1, 1) for index in range(len(SEGMENTS))])


def segment_directions(positions: np.ndarray) -> np.ndarray:
    """Return each segment's unit vector (..., segments, 3), with NaN where a joint is untracked."""
    start_a, start_b, end_a, end_b = (positions.take(joints, axis=-2) for joints in _ENDS.T)
    return unit(end_a + end_b - start_a - start_b)


def segment_ends(points: np.ndarray) -> np.ndarray:
    """Return where each segment starts and ends, (..., segments, 2, axes), from the joints in a picture or in space."""
    return (points[..., _ENDS[:, ::2], :] + points[..., _ENDS[:, 1::2], :]) / 2


def segment_confidence(take: Take) -> np.ndarray:
    """Return the confidence (frames, segments) of each segment's least certain joint."""
    return take.confidence[:, _ENDS].min(axis=2)


def mirrored_directions(directions: np.ndarray) -> np.ndarray:
    """Return the segment directions of the same movement done with the other side."""
    return directions.take(MIRRORED_SEGMENTS, axis=-2) * _MIRROR_SIGNS


def segment_ranges(directions: np.ndarray) -> np.ndarray:
    """Return how far each of (..., frames, segments, 3) strays from its mean direction, in about radians."""
    return np.sqrt(directions.var(axis=-3).sum(axis=-1))


def heading(directions: np.ndarray) -> np.ndarray:
    """Return each frame's radians to the left of facing -Y, counting whole turns and interpolating over gaps."""
    left = np.nansum(directions[:, ACROSS, :2], axis=1)
    left = interpolate_gaps(np.where(length(left)[:, None] > 0.2, left, np.nan), np.array([1.0, 0.0]))
    return np.unwrap(np.arctan2(left[:, 1], left[:, 0]))
