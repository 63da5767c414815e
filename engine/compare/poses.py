"""A take as comparison sees it: the same for any body size, place, facing, sensor and frame rate."""

from dataclasses import dataclass

import numpy as np

from ..motion.segments import (
    MIRRORED_SEGMENTS,
    PART_OF_SEGMENT,
    SEGMENTS,
    heading,
    mirrored_directions,
    segment_confidence,
    segment_directions,
)
from ..motion.series import dot, interpolate_at, interpolate_gaps, moving_mean, rotate_z, unit
from ..motion.skeleton import PARTS
from ..motion.take import Take

RATE = 30
"""Frames a second at which all takes are compared."""

SEGMENT_WEIGHTS = np.array([0.1 if segment.name.endswith("foot") else 1.0 for segment in SEGMENTS])
"""A depth sensor hardly sees which way a foot points."""

IN_PART = np.eye(len(PARTS))[PART_OF_SEGMENT] * SEGMENT_WEIGHTS[:, None]
"""(segments, parts): each segment's weight in its own part."""
SEGMENTS_OF_PART = [np.flatnonzero(weights) for weights in IN_PART.T]

_PART_WEIGHTS = np.array([0.4 if part == "head" else 1.0 for part in PARTS])
_PART_WEIGHTS *= np.degrees(1) / _PART_WEIGHTS.sum()
_SHARES = IN_PART / IN_PART.sum(axis=0) @ _PART_WEIGHTS**2
_TURN_WEIGHT = 1.6
"""Degrees of unlikeness for each radian a second by which two frames differ in turning."""


@dataclass(frozen=True, eq=False)
class Poses:
    directions: np.ndarray
    """(frames, segments, 3), each frame turned to face front. Gaps are bridged, so there is no NaN."""
    confidence: np.ndarray
    """(frames, segments), 0 in those gaps."""
    heading: np.ndarray
    """(frames,) radians turned to the left."""

    def __len__(self) -> int:
        return len(self.heading)

    def __getitem__(self, frames: slice | np.ndarray) -> "Poses":
        return Poses(self.directions[frames], self.confidence[frames], self.heading[frames])

    def at(self, frames: np.ndarray) -> "Poses":
        """At fractional frame numbers."""
        known = interpolate_at(np.where(self.confidence > 0, self.confidence, np.nan), frames)
        return Poses(
            unit(interpolate_at(self.directions, frames)), np.nan_to_num(known), interpolate_at(self.heading, frames)
        )

    def mirrored(self) -> "Poses":
        return Poses(mirrored_directions(self.directions), self.confidence[:, MIRRORED_SEGMENTS], -self.heading)


def frames_at_rate(take: Take) -> np.ndarray:
    """The take's own fractional frame number at each frame of `RATE`."""
    return np.arange(round(take.seconds * RATE) + 1) * take.fps / RATE


def poses_of(take: Take) -> Poses:
    directions = segment_directions(take.positions)
    facing = heading(directions)
    front = unit(interpolate_gaps(rotate_z(directions, -facing[:, None])))
    return Poses(front, segment_confidence(take), facing).at(frames_at_rate(take))


def cost_matrix(take: Poses, standard: Poses, step: int = 1) -> np.ndarray:
    """(take frames, standard frames), in about degrees, with frames first averaged in blocks of `step`.

    Parts are measured apart and then added, so that one wrong limb cannot drag an alignment its way.
    """
    mine, theirs = (_blocks(_turning(poses), step) for poses in (take, standard))
    return _pose_unlikeness(take, standard, step) + np.abs(mine[:, None] - theirs)


def _pose_unlikeness(take: Poses, standard: Poses, step: int) -> np.ndarray:
    """Laid out so that one matrix product gives a part's squared distance between every pair of frames."""
    shares = _blocks((take.confidence > 0) * standard.confidence.any(axis=0) * _SHARES, step)
    mine, theirs = _blocks(take.directions, step), _blocks(standard.directions, step)
    left = np.dstack([-2 * mine, dot(mine, mine), np.ones_like(shares)]) * shares[..., None]
    right = np.dstack([theirs, np.ones(theirs.shape[:2], np.float32), dot(theirs, theirs)])
    total = np.zeros((len(left), len(right)), np.float32)
    for within in SEGMENTS_OF_PART:
        squares = left[:, within].reshape(len(left), -1) @ right[:, within].reshape(len(right), -1).T
        total += np.sqrt(np.abs(squares, out=squares), out=squares)
    return total


def apart_from(poses: Poses, frame: int) -> np.ndarray:
    """(frames,): how unlike each pose is to one of them, in the same unit."""
    steps = poses.directions - poses.directions[frame]
    return np.sqrt((dot(steps, steps) * _SHARES) @ (IN_PART > 0)).sum(axis=1)


def motion_scale(poses: Poses) -> float:
    """How unlike two of its frames usually are. Penalties scale with it, to suit a small gesture and a big dance."""
    few = poses.at(np.linspace(0, len(poses) - 1, min(len(poses), 100)))
    return max(4.0, float(_pose_unlikeness(few, few, 1).mean()))


def _blocks(values: np.ndarray, step: int) -> np.ndarray:
    """The mean of each `step` frames; a short last block repeats the last frame."""
    padded = np.concatenate([values, values[[-1] * (-len(values) % step)]], dtype=np.float32)
    return padded.reshape(-1, step, *values.shape[1:]).mean(axis=1)


def _turning(poses: Poses) -> np.ndarray:
    return moving_mean(np.diff(poses.heading, prepend=poses.heading[0]), 4) * RATE * _TURN_WEIGHT
