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
from ..motion.series import bridged, dot, moving_mean, sampled, turned, unit
from ..motion.skeleton import PARTS
from ..motion.take import Take

RATE = 30
"""Frames a second at which all takes are compared."""

SEGMENT_WEIGHTS = np.array([0.1 if segment.name.endswith("foot") else 1.0 for segment in SEGMENTS])
"""A depth sensor hardly sees which way a foot points."""

_PART_WEIGHTS = np.array([0.4 if part == "head" else 1.0 for part in PARTS])
_TURN_WEIGHT = 0.5
_TURN_SECONDS = 0.3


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
        known = sampled(np.where(self.confidence > 0, self.confidence, np.nan), frames)
        return Poses(unit(sampled(self.directions, frames)), np.nan_to_num(known), sampled(self.heading, frames))

    def mirrored(self) -> "Poses":
        return Poses(mirrored_directions(self.directions), self.confidence[:, MIRRORED_SEGMENTS], -self.heading)


def frames_at_rate(take: Take) -> np.ndarray:
    """The take's own fractional frame number at each frame of `RATE`."""
    return np.arange(round(take.seconds * RATE) + 1) * take.fps / RATE


def poses_of(take: Take) -> Poses:
    directions = segment_directions(take.positions)
    facing = heading(directions)
    front = unit(bridged(turned(directions, -facing[:, None])))
    return Poses(front, segment_confidence(take), facing).at(frames_at_rate(take))


def unlikeness(take: Poses, standard: Poses, step: int = 1) -> np.ndarray:
    """(take frames, standard frames), in about degrees, with frames first averaged in blocks of `step`.

    Parts are measured apart and then added, so that one wrong limb cannot drag an alignment its way.
    """
    seen = (take.confidence > 0) * standard.confidence.any(axis=0) * SEGMENT_WEIGHTS
    total = _distances(_turning(take), _turning(standard), np.full((len(take), 1), _TURN_WEIGHT**2), step)
    for part, weight in enumerate(_PART_WEIGHTS):
        within = part == PART_OF_SEGMENT
        shares = seen[:, within] / SEGMENT_WEIGHTS[within].sum() * weight**2
        total += _distances(take.directions[:, within], standard.directions[:, within], shares, step)
    return total * np.float32(np.degrees(1) / _PART_WEIGHTS.sum())


def liveliness(poses: Poses) -> float:
    """How unlike two of its frames usually are. Penalties scale with it, to suit a small gesture and a big dance."""
    return max(4.0, float(unlikeness(poses, poses, max(1, len(poses) // 200)).mean()))


def _distances(mine: np.ndarray, theirs: np.ndarray, shares: np.ndarray, step: int) -> np.ndarray:
    """Weighted distances between every pair of frames, laid out so that one matrix product gives them all."""
    mine, theirs, shares = (_blocks(values, step) for values in (mine, theirs, shares))
    left = np.dstack([-2 * mine, dot(mine, mine), np.ones(shares.shape)]) * shares[..., None]
    right = np.dstack([theirs, np.ones(theirs.shape[:2]), dot(theirs, theirs)])
    squares = left.reshape(len(left), -1).astype(np.float32) @ right.reshape(len(right), -1).astype(np.float32).T
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def _blocks(values: np.ndarray, step: int) -> np.ndarray:
    """The mean of each `step` frames."""
    starts = np.arange(0, len(values), step)
    counts = np.diff(starts, append=len(values)).reshape((-1,) + (1,) * (values.ndim - 1))
    return values if step == 1 else np.add.reduceat(values, starts) / counts


def _turning(poses: Poses) -> np.ndarray:
    speed = moving_mean(np.diff(poses.heading, prepend=poses.heading[0]), 4) * RATE
    return (speed * _TURN_SECONDS)[:, None, None]
