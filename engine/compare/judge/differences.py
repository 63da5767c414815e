"""Lays an aligned take against a standard, frame by frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...motion.series import degrees_between, interpolate_gaps, moving_mean, rotate_z
from ..aligning.alignment import Alignment
from ..poses import ACROSS, Poses
from .depth import beyond_doubt, toward_in_depth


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


def measure_differences(take: Poses, standard: Poses, alignment: Alignment, starts: Sequence[int] = ()) -> Differences:
    """Pair each of the take's frames with its moment of the standard, which is already mirrored if the take is.

    `starts` are the take's frames at which its second and later repetitions begin.
    """
    moments, frame_weights = interpolate_gaps(alignment.moments), alignment.frame_weights()
    matched = standard.at(moments)
    confidence = np.minimum(take.confidence, matched.confidence) * (frame_weights > 0)[:, None]
    turns = take.heading - matched.heading
    facing = _circular_median(turns[frame_weights > 0])
    directions, turns = take.directions.copy(), np.angle(np.exp(1j * (turns - facing)))
    directions[:, ACROSS] = rotate_z(directions[:, ACROSS], turns[:, None])
    if take.sight is not None or standard.sight is not None:
        directions, matched = _with_depth_doubted(replace(take, directions=directions), matched, turns, facing)
    path = np.c_[rotate_z(take.path[:, :3], -facing)[:, :2], take.path[:, 2:]]
    turned = replace(take, directions=directions, path=path)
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
    )


def _with_depth_doubted(take: Poses, standard: Poses, turns: np.ndarray, facing: float) -> tuple[np.ndarray, Poses]:
    """Return the take's directions and the standard, with what one camera may have got wrong taken out."""
    # Which way a body faces is read from depth too, and an error there would swing every limb round.
    directions = rotate_z(take.directions, (turns - beyond_doubt(turns))[:, None])
    directions[:, ACROSS] = take.directions[:, ACROSS]
    sights = [
        rotate_z(np.tile(each.sight, (len(take), 1)), -standard.heading - turn)
        for each, turn in ((take, facing), (standard, 0))
        if each.sight is not None
    ]
    if take.sight is not None:
        directions = toward_in_depth(directions, standard.directions, sights[0])
    if standard.sight is not None:
        standard = replace(standard, directions=toward_in_depth(standard.directions, directions, sights[-1]))
    return directions, standard


def weighted_moving_mean(values: np.ndarray, confidence: np.ndarray, radius: int) -> np.ndarray:
    """Take a moving mean in which untracked frames have no say."""
    return moving_mean(values * confidence, radius) / np.maximum(moving_mean(confidence, radius), 1e-6)


def _circular_median(radians: np.ndarray) -> float:
    mean = np.angle(np.exp(1j * radians).sum())
    return float(mean + np.median(np.angle(np.exp(1j * (radians - mean)))))
