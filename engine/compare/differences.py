"""Measures how an aligned take differs from a standard at each frame, before any tolerance is applied."""

from dataclasses import dataclass

import numpy as np

from ..motion.segments import SEGMENT
from ..motion.series import cross, degrees_between, dot, interpolate_gaps, length, moving_mean, rotate_z, unit
from ..motion.skeleton import PARTS
from .alignment import Alignment
from .poses import SEGMENTS_OF_PART, Poses

_FACING_LINES = [SEGMENT["shoulders"], SEGMENT["hips"]]
_OFFSET_SHARE = 0.8
_ENDS_SHARE = 0.1
_SMOOTHING = 2
_SLIGHT = 5.0
"""Degrees of lean below which little is put down to it."""
_ON_TORSO = [SEGMENTS_OF_PART[PARTS.index(part)] for part in ("head", "left_arm", "right_arm")]


@dataclass(frozen=True, eq=False)
class Differences:
    """How a take differs from a standard. Each array covers all of the take's frames at `RATE`, and has no NaN."""

    take: np.ndarray
    """(frames, segments, 3) directions. The shoulder and hip lines carry any error of facing."""
    standard: np.ndarray
    """(frames, segments, 3): the standard's directions at the matching moments."""
    moments: np.ndarray
    """(frames,): the standard's fractional frame."""
    frame_weights: np.ndarray
    """(frames,): how much the frame counts; 0 while waiting."""
    confidence: np.ndarray
    """(frames, segments): tracking confidence in both; 0 while waiting."""
    degrees: np.ndarray
    """(frames, segments) between the two."""
    residual: np.ndarray
    """(frames, segments): the same, smoothed, and less what is put down to build, sensor or a leaning trunk."""
    at_rest: np.ndarray
    """(segments,) degrees by which they differ at the start and the end."""
    facing: float
    """Radians by which the whole take is turned from the standard."""


def measure_differences(take: Poses, standard: Poses, alignment: Alignment, allowance: np.ndarray) -> Differences:
    """Compare matching frames. `allowance` is the most degrees of each segment to put down to build and sensor."""
    moments, frame_weights = interpolate_gaps(alignment.moments), alignment.frame_weights()
    matched = standard.at(moments)
    confidence = np.minimum(take.confidence, matched.confidence) * (frame_weights > 0)[:, None]
    turn = take.heading - matched.heading
    facing = _circular_median(turn[frame_weights > 0])
    directions = take.directions.copy()
    directions[:, _FACING_LINES] = rotate_z(directions[:, _FACING_LINES], (turn - facing)[:, None])
    degrees = degrees_between(directions, matched.directions)
    errors = unit(directions - matched.directions) * degrees[..., None]
    errors -= _lean_errors(errors, directions, matched.directions, confidence)
    at_rest = _rest_offsets(errors, frame_weights, confidence)
    offset = unit(at_rest) * np.minimum(_OFFSET_SHARE * length(at_rest), allowance)[:, None]
    residual = length(weighted_moving_mean(errors - offset, confidence[..., None], _SMOOTHING))
    return Differences(
        directions, matched.directions, moments, frame_weights, confidence, degrees, residual, length(at_rest), facing
    )


def weighted_moving_mean(values: np.ndarray, confidence: np.ndarray, radius: int) -> np.ndarray:
    """Return a moving mean in which untracked frames have no say."""
    return moving_mean(values * confidence, radius) / np.maximum(moving_mean(confidence, radius), 1e-6)


def _circular_median(radians: np.ndarray) -> float:
    mean = np.angle(np.exp(1j * radians).sum())
    return float(mean + np.median(np.angle(np.exp(1j * (radians - mean)))))


def _rest_offsets(errors: np.ndarray, frame_weights: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """Average the errors at the start and the end of a take, where bodies and sensors differ even at rest."""
    done = np.cumsum(frame_weights) / frame_weights.sum()
    weights = (confidence * (frame_weights * (np.abs(done - 0.5) > 0.5 - _ENDS_SHARE))[:, None])[..., None]
    return (errors * weights).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-6)


def _lean_errors(errors: np.ndarray, take: np.ndarray, standard: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """Return the share of the head's and arms' errors that follows from a leaning body, which is the trunk's fault."""
    torso = SEGMENT["torso"]
    lean = cross(standard[:, torso], take[:, torso]) * (confidence[:, [torso]] > 0)
    carried = np.zeros(errors.shape)
    for segments in _ON_TORSO:
        expected = np.degrees(cross(lean[:, None], standard[:, segments] + take[:, segments]) / 2)
        share = dot(errors[:, segments], expected).sum(axis=1) / (dot(expected, expected).sum(axis=1) + _SLIGHT**2)
        carried[:, segments] = expected * np.clip(share, 0, 1)[:, None, None]
    return carried
