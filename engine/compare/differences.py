"""How an aligned take differs from a standard at each frame, before any tolerance is applied."""

from dataclasses import dataclass

import numpy as np

from ..motion.segments import SEGMENT
from ..motion.series import cross, degrees_between, dot, interpolate_gaps, length, moving_mean, rotate_z, unit
from ..motion.skeleton import PARTS
from .alignment import Alignment
from .poses import SEGMENTS_OF_PART, Poses

_ACROSS = [SEGMENT["shoulders"], SEGMENT["hips"]]
_HABIT_SHARE = 0.8
_ENDS_SHARE = 0.1
_SMOOTHING = 2
_SLIGHT = 5.0
_ON_TORSO = [SEGMENTS_OF_PART[PARTS.index(part)] for part in ("head", "left_arm", "right_arm")]


@dataclass(frozen=True, eq=False)
class Differences:
    """Each array covers all of the take's frames at `RATE`, and has no NaN."""

    mine: np.ndarray
    """(frames, segments, 3) directions. The shoulder and hip lines carry any error of facing."""
    theirs: np.ndarray
    moments: np.ndarray
    """(frames,): the standard's fractional frame."""
    effort: np.ndarray
    """(frames,): how much the frame counts; 0 while waiting."""
    trust: np.ndarray
    """(frames, segments): tracking confidence in both; 0 while waiting."""
    degrees: np.ndarray
    """(frames, segments) between the two."""
    beyond_habit: np.ndarray
    """(frames, segments): the same, smoothed, and less what is put down to build, sensor or a leaning trunk."""
    at_rest: np.ndarray
    """(segments,) degrees by which they differ at the start and the end."""
    facing: float
    """Radians by which the whole take is turned from the standard."""


def differences(take: Poses, standard: Poses, alignment: Alignment, allowance: np.ndarray) -> Differences:
    """`allowance` is the most degrees, for each segment, to put down to the dancer's build and the sensor."""
    moments, effort = interpolate_gaps(alignment.moments), alignment.effort()
    theirs = standard.at(moments)
    trust = np.minimum(take.confidence, theirs.confidence) * (effort > 0)[:, None]
    apart = take.heading - theirs.heading
    facing = _usual_angle(apart[effort > 0])
    mine = take.directions.copy()
    mine[:, _ACROSS] = rotate_z(mine[:, _ACROSS], (apart - facing)[:, None])
    degrees = degrees_between(mine, theirs.directions)
    errors = unit(mine - theirs.directions) * degrees[..., None]
    errors -= _carried_by_torso(errors, mine, theirs.directions, trust)
    at_rest = _at_rest(errors, effort, trust)
    habit = unit(at_rest) * np.minimum(_HABIT_SHARE * length(at_rest), allowance)[:, None]
    beyond_habit = length(trusted_mean(errors - habit, trust[..., None], _SMOOTHING))
    return Differences(mine, theirs.directions, moments, effort, trust, degrees, beyond_habit, length(at_rest), facing)


def trusted_mean(values: np.ndarray, trust: np.ndarray, radius: int) -> np.ndarray:
    """A moving mean in which untracked frames have no say."""
    return moving_mean(values * trust, radius) / np.maximum(moving_mean(trust, radius), 1e-6)


def _usual_angle(radians: np.ndarray) -> float:
    mean = np.angle(np.exp(1j * radians).sum())
    return float(mean + np.median(np.angle(np.exp(1j * (radians - mean)))))


def _at_rest(errors: np.ndarray, effort: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """Bodies and sensors differ by a few degrees even at rest, which shows at the start and the end of a take."""
    done = np.cumsum(effort) / effort.sum()
    weights = (trust * (effort * (np.abs(done - 0.5) > 0.5 - _ENDS_SHARE))[:, None])[..., None]
    return (errors * weights).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-6)


def _carried_by_torso(errors: np.ndarray, mine: np.ndarray, theirs: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """The share of the head's and arms' errors that only follows from a leaning body, which is the trunk's fault."""
    torso = SEGMENT["torso"]
    lean = cross(theirs[:, torso], mine[:, torso]) * (trust[:, [torso]] > 0)
    carried = np.zeros(errors.shape)
    for segments in _ON_TORSO:
        expected = np.degrees(cross(lean[:, None], theirs[:, segments] + mine[:, segments]) / 2)
        share = dot(errors[:, segments], expected).sum(axis=1) / (dot(expected, expected).sum(axis=1) + _SLIGHT**2)
        carried[:, segments] = expected * np.clip(share, 0, 1)[:, None, None]
    return carried
