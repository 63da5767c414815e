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
_COST_WEIGHTS = IN_PART / IN_PART.sum(axis=0) @ _PART_WEIGHTS**2
_TURN_WEIGHT = 1.6
"""Degrees of cost for each radian a second by which two frames differ in turning."""


@dataclass(frozen=True, eq=False)
class Poses:
    """The directions of a take's segments, at `RATE`."""

    directions: np.ndarray
    """(frames, segments, 3), each frame turned to face front. Gaps are interpolated, so there is no NaN."""
    confidence: np.ndarray
    """(frames, segments), 0 in those gaps."""
    heading: np.ndarray
    """(frames,) radians turned to the left."""

    def __len__(self) -> int:
        return len(self.heading)

    def __getitem__(self, frames: slice | np.ndarray) -> "Poses":
        return Poses(self.directions[frames], self.confidence[frames], self.heading[frames])

    def at(self, frames: np.ndarray) -> "Poses":
        """Interpolate at fractional frame numbers."""
        directions, heading = unit(interpolate_at(self.directions, frames)), interpolate_at(self.heading, frames)
        return Poses(directions, interpolate_confidence(self.confidence, frames), heading)

    def mirrored(self) -> "Poses":
        """Return the same poses done with the other side."""
        return Poses(mirrored_directions(self.directions), self.confidence[:, MIRRORED_SEGMENTS], -self.heading)


def interpolate_confidence(confidence: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Interpolate at fractional frame numbers. Next to an untracked frame it is 0."""
    return np.nan_to_num(interpolate_at(np.where(confidence > 0, confidence, np.nan), frames))


def frames_at_rate(take: Take) -> np.ndarray:
    """Return the take's own fractional frame number at each frame of `RATE`."""
    return np.arange(round(take.seconds * RATE) + 1) * take.fps / RATE


def poses_of(take: Take) -> Poses:
    """Turn each frame of a take to face front, and resample it to `RATE`."""
    directions = segment_directions(take.positions)
    facing = heading(directions)
    front = unit(interpolate_gaps(rotate_z(directions, -facing[:, None])))
    return Poses(front, segment_confidence(take), facing).at(frames_at_rate(take))


def cost_matrix(take: Poses, standard: Poses, step: int = 1) -> np.ndarray:
    """Return DTW's (take frames, standard frames) costs, in about degrees, over blocks of `step` frames.

    Parts are measured separately and then added, so that one wrong limb cannot drag an alignment its way.
    """
    take_turns, standard_turns = (_block_means(_turn_speeds(poses), step) for poses in (take, standard))
    return _pose_costs(take, standard, step) + np.abs(take_turns[:, None] - standard_turns)


def _pose_costs(take: Poses, standard: Poses, step: int) -> np.ndarray:
    """Sum the parts' distances. One matrix product gives a part's squared distance between every pair of frames."""
    weights = _block_means((take.confidence > 0) * standard.confidence.any(axis=0) * _COST_WEIGHTS, step)
    rows, columns = _block_means(take.directions, step), _block_means(standard.directions, step)
    left = np.dstack([-2 * rows, dot(rows, rows), np.ones_like(weights)]) * weights[..., None]
    right = np.dstack([columns, np.ones(columns.shape[:2], np.float32), dot(columns, columns)])
    total = np.zeros((len(left), len(right)), np.float32)
    for within in SEGMENTS_OF_PART:
        squares = left[:, within].reshape(len(left), -1) @ right[:, within].reshape(len(right), -1).T
        total += np.sqrt(np.abs(squares, out=squares), out=squares)
    return total


def costs_from_frame(poses: Poses, frame: int) -> np.ndarray:
    """Return how far each pose is from one of them, in the unit of `cost_matrix`."""
    steps = poses.directions - poses.directions[frame]
    return np.sqrt((dot(steps, steps) * _COST_WEIGHTS) @ (IN_PART > 0)).sum(axis=1)


def motion_scale(poses: Poses) -> float:
    """Return the usual cost between two frames. Penalties scale with it, to suit a small gesture and a big dance."""
    sample = poses.at(np.linspace(0, len(poses) - 1, min(len(poses), 100)))
    return max(4.0, float(_pose_costs(sample, sample, 1).mean()))


def _block_means(values: np.ndarray, step: int) -> np.ndarray:
    """Average each `step` frames. A short last block repeats the last frame."""
    padded = np.concatenate([values, values[[-1] * (-len(values) % step)]], dtype=np.float32)
    return padded.reshape(-1, step, *values.shape[1:]).mean(axis=1)


def _turn_speeds(poses: Poses) -> np.ndarray:
    return moving_mean(np.diff(poses.heading, prepend=poses.heading[0]), 4) * RATE * _TURN_WEIGHT
