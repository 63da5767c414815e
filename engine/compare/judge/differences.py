"""Lays an aligned take against a standard, frame by frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...motion.segments import ACROSS
from ...motion.series import degrees_between, interpolate_gaps, moving_mean, rotate_z
from ...motion.visibility import find_shaking
from ..aligning.alignment import Alignment
from ..poses import RATE, Poses, remembered
from .depth import degrees_in_picture, doubt_depth

_MOST_TRUNK_JITTER = np.radians(1.0)
"""Professional street dancers' shoulders and hips pass this in under one frame in a hundred."""


@dataclass(frozen=True, eq=False)
class Differences:
    """A take beside the standard's matching frames. Each array covers all of the take's frames at `RATE`."""

    take: Poses
    """Its shoulder and hip lines carry any error of facing."""
    standard: Poses
    moments: np.ndarray
    """(frames,): the standard's fractional frame, with no NaN."""
    frame_weights: np.ndarray
    """(frames,): how much the frame counts; 0 while waiting."""
    confidence: np.ndarray
    """(frames, segments): tracking confidence in both; 0 while waiting."""
    degrees: np.ndarray
    """(frames, segments) between the two."""
    facing: float
    """Radians by which the whole take is turned from the standard."""
    repetition: np.ndarray
    """(frames,): counts up where a new repetition begins. Each is judged by itself."""
    as_tracked: tuple[np.ndarray, np.ndarray]
    """The take's and the standard's directions before any doubt about depth drew them together."""
    shaking: np.ndarray
    """(frames, segments): true for the shoulder or hip line where the tracker's shakes, in either."""

    @property
    def by_one_camera(self) -> bool:
        """Whether the take's depth, or the standard's, was only estimated."""
        return bool(self.take.sight or self.standard.sight)

    @property
    def is_flat(self) -> bool:
        """Whether either has only two dimensions."""
        return any(each.sight and each.sight.flat for each in (self.take, self.standard))


def measure_differences(
    take: Poses, standard: Poses, alignment: Alignment, starts: Sequence[int] = (), other_side: np.ndarray | None = None
) -> Differences:
    """Pair each of the take's frames with its moment of the standard, which is already mirrored if the take is.

    `starts` are the take's frames at which its second and later repetitions begin. Those that are true in `other_side`
    are paired with the standard's mirror image.
    """
    moments, frame_weights = interpolate_gaps(alignment.moments), alignment.frame_weights()
    matched = standard.at(moments) if other_side is None else standard.at(moments).mirrored_during(other_side)
    confidence = np.minimum(take.confidence, matched.confidence) * (frame_weights > 0)[:, None]
    turns = take.heading - matched.heading
    facing = _circular_median(turns[frame_weights > 0])
    directions, turns = take.directions.copy(), np.angle(np.exp(1j * (turns - facing)))
    directions[:, ACROSS] = rotate_z(directions[:, ACROSS], turns[:, None])
    as_tracked = directions, matched.directions
    if take.sight or standard.sight:
        directions, matched = doubt_depth(replace(take, directions=directions), matched, turns, facing)
    path = np.c_[rotate_z(take.path[:, :3], -facing)[:, :2], take.path[:, 2:]]
    turned = replace(take, directions=directions, path=path)
    if (degrees := degrees_in_picture(turned, matched, facing)) is None:
        degrees = degrees_between(directions, matched.directions)
    return Differences(
        turned,
        matched,
        moments,
        frame_weights,
        confidence,
        degrees,
        facing,
        np.searchsorted(starts, np.arange(len(take)), side="right"),
        as_tracked,
        _shaking(take) | _shaking(standard)[moments.round().astype(int)],
    )


@remembered
def _shaking(poses: Poses) -> np.ndarray:
    shaking = np.zeros(poses.confidence.shape, bool)
    lines = rotate_z(poses.directions[:, ACROSS], poses.heading[:, None])
    shaking[:, ACROSS] = find_shaking(lines, RATE, _MOST_TRUNK_JITTER)
    return shaking


def weighted_moving_mean(values: np.ndarray, confidence: np.ndarray, radius: int) -> np.ndarray:
    """Take a moving mean in which untracked frames have no say."""
    return moving_mean(values * confidence, radius) / np.maximum(moving_mean(confidence, radius), 1e-6)


def _circular_median(radians: np.ndarray) -> float:
    mean = np.angle(np.exp(1j * radians).sum())
    return float(mean + np.median(np.angle(np.exp(1j * (radians - mean)))))
