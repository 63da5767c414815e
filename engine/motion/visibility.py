"""Finds the joints that a tracker reports but cannot have seen, so that nobody is judged on its inventions."""

from dataclasses import replace

import numpy as np

from .segments import segment_confidence
from .series import cross, dot, length, moving_mean, nan_quantile, subsample, true_spans, unit
from .skeleton import JOINT, JOINTS, SIDES
from .take import Take

GUESSED = 0.2
"""A confidence up to this gives a joint a place to be drawn at, and nothing more."""

_LIMBS = [
    [JOINT[f"{side}_{joint}"] for joint in joints]
    for joints in (("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle"))
    for side in SIDES
]
_ROOTS, LIMB_MIDDLES, LIMB_ENDS = np.array(_LIMBS).T
_TIGHTEST_BEND = np.cos(np.radians([165, 165, 155, 155]))
_BACKWARD_KNEE = np.sin(np.radians(30))
_FURTHEST_HEAD = np.cos(np.radians(75))
_NARROWEST_SHOULDERS, _TRUNK_LEAP_SPEED = 0.65, np.radians(1200)
"""As a share of their usual width; and radians a second."""
_LEAP_SPEED = np.radians(1500)
"""Radians a second. Professional street dancers pass this in about one frame in a thousand."""
_SETTLING_SECONDS, _SETTLING_SPEED = 1.0, np.radians(450)
_MOST_JITTER = np.radians(2.8)
"""A bone's mean shaking from frame to frame. Real movement is far smoother, even in fast dance."""
_ONE_JOLT = np.radians(11.2)
"""The most that a frame adds to that mean, so that a single jolt is not shaking."""
_UNSTEADY_SECONDS, _UNSTEADY_SHARE = 2.5, 0.5
_RECOVERY_SECONDS = 0.13
"""A tracker is also wrong just before it loses a joint, and just after it finds it again."""


def trusted_confidence(take: Take) -> np.ndarray:
    """Return the take's (frames, joints) confidence, with 0 wherever a joint is hidden, impossible or unsettled."""
    positions, doubted = take.positions, np.zeros((len(take), len(JOINTS)), bool)
    upper, lower = (
        unit(positions[:, LIMB_MIDDLES] - positions[:, _ROOTS]),
        unit(positions[:, LIMB_ENDS] - positions[:, LIMB_MIDDLES]),
    )
    folded, dislocated = _impossible_joints(positions, upper, lower)
    doubted[:, LIMB_ENDS] = folded | _glitches(lower, take.fps)
    doubted[:, LIMB_MIDDLES] = dislocated | _glitches(upper, take.fps)
    # A tracker that keeps losing a limb has not really found it in between.
    lost = doubted | ((take.confidence == 0) & take.confidence.any(axis=1, keepdims=True) & doubted.any(axis=0))
    if (failing := lost[:, LIMB_MIDDLES] | lost[:, LIMB_ENDS]).any():
        unsteady = moving_mean(failing, round(_UNSTEADY_SECONDS * take.fps)) > _UNSTEADY_SHARE
        # One that fails for most of a take never had the limb, as when the legs are out of view.
        never_found = (unsteady | failing).mean(axis=0) > 0.6
        doubted[:, LIMB_MIDDLES] |= unsteady | (
            never_found & (doubted[:, LIMB_MIDDLES] | doubted[:, LIMB_ENDS]).any(axis=0)
        )
    doubted[:, JOINT["head"]] = _broken_neck(positions)
    if take.viewpoint is not None:
        joints = np.r_[LIMB_MIDDLES, LIMB_ENDS]
        doubted[:, joints] |= _behind_trunk(positions, joints, take.viewpoint)
    if not (take.one_camera or take.flat):
        doubted[_flipped_trunk(positions, take.fps)] = True
    if doubted.any():
        doubted = moving_mean(doubted, round(_RECOVERY_SECONDS * take.fps)) > 0
    return np.where(doubted | (take.confidence <= GUESSED), 0, take.confidence)


def trusted_segments(take: Take) -> np.ndarray:
    """Return the same for each of the (frames, segments)."""
    return segment_confidence(replace(take, confidence=trusted_confidence(take)))


def _impossible_joints(positions: np.ndarray, upper: np.ndarray, lower: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mark the (frames, limbs) whose elbow or knee is bent as none can be, and those whose shoulder is."""
    hips, shoulders = positions[:, _ROOTS[2:]], positions[:, _ROOTS[:2]]
    folded, dislocated = dot(upper, lower) < _TIGHTEST_BEND, np.zeros(upper.shape[:2], bool)
    # A knee's hinge turns with the thigh, but never so far round that it points to the dancer's right.
    folded[:, 2:] |= dot(cross(upper[:, 2:], lower[:, 2:]), unit(hips[:, :1] - hips[:, 1:])) < -_BACKWARD_KNEE
    # An upper arm crosses the body in front of the chest, and never through it.
    left = unit(shoulders[:, :1] - shoulders[:, 1:])
    front = unit(cross(left, (shoulders - hips).sum(axis=1, keepdims=True)))
    dislocated[:, :2] = (dot(upper[:, :2], left) * (-1, 1) > 0.6) & (dot(upper[:, :2], front) < 0.35)
    return folded, dislocated


def _broken_neck(positions: np.ndarray) -> np.ndarray:
    """Mark the frames where the head is further from the line of the spine than a neck allows."""
    hips, shoulders = positions[:, _ROOTS[2:]].mean(axis=1), positions[:, _ROOTS[:2]].mean(axis=1)
    return dot(unit(positions[:, JOINT["head"]] - shoulders), unit(shoulders - hips)) < _FURTHEST_HEAD


def _flipped_trunk(positions: np.ndarray, fps: float) -> np.ndarray:
    """Mark the frames where a sensor has spun the trunk at a leap and crushed it. Limbs are judged from where it faces.

    In a real turn it narrows the shoulders too, but gradually.
    """
    lines = positions[:, _ROOTS[::2]] - positions[:, _ROOTS[1::2]]
    widths, leaps = length(lines[:, 0]), (_steps(unit(lines)) * fps > _TRUNK_LEAP_SPEED).all(axis=1)
    crushed = widths < _NARROWEST_SHOULDERS * nan_quantile(widths)
    for start, end in true_spans(crushed):
        crushed[start:end] = leaps[max(start - 1, 0) : end].any()
    return crushed


def _glitches(directions: np.ndarray, fps: float) -> np.ndarray:
    """Mark the (frames, limbs) where a bone leaps or shakes, and those before the tracker settles on it."""
    speeds = _steps(directions) * fps
    glitches = (speeds > _LEAP_SPEED) | find_shaking(directions, fps, _MOST_JITTER)
    opening = speeds[: round(_SETTLING_SECONDS * fps)]
    snaps = opening > np.maximum(_SETTLING_SPEED, 3 * np.percentile(subsample(speeds, 500), 95, axis=0))
    glitches[: len(opening)] |= np.logical_or.accumulate(snaps[::-1])[::-1]
    return glitches


def _steps(directions: np.ndarray) -> np.ndarray:
    return np.nan_to_num(length(np.diff(directions, axis=0, append=directions[-1:])))


def find_shaking(directions: np.ndarray, fps: float, most: float) -> np.ndarray:
    """Mark the (frames, lines) that jitter by over `most` radians for about a second, beyond what speed explains."""
    shakes = np.zeros(directions.shape[:2], bool)
    if len(directions) > 8 and fps > 20:
        wobble = np.nan_to_num(length(np.diff(directions, 4, axis=0))) / 8 - 0.12 * _steps(directions)[2:-2]
        shakes[2:-2] = moving_mean(np.minimum(wobble, _ONE_JOLT), round(fps / 2)) > most
    return shakes


def _behind_trunk(positions: np.ndarray, joints: np.ndarray, viewpoint: np.ndarray) -> np.ndarray:
    """Mark the (frames, joints) whose line of sight from the sensor passes through the trunk first."""
    left, right = (positions[:, [JOINT[f"{side}_hip"], JOINT[f"{side}_shoulder"]]] for side in SIDES)
    hips, shoulders = np.moveaxis((left + right)[:, :, None] / 2, 1, 0)
    spine, across = shoulders - hips, (left - right)[:, 1:]
    sight = unit(positions[:, joints] - viewpoint)
    # The trunk is an elliptic cylinder, from a little under the hips to the shoulders.
    sideways, offset = unit(cross(sight, spine)), positions[:, joints] - hips
    half_width = np.hypot(0.42 * dot(sideways, across), 0.26 * length(cross(sideways, across)))
    upward = cross(sideways, sight)
    share = dot(offset, upward) / np.maximum(dot(spine, upward), 1e-6)
    depth = dot(offset - share[..., None] * spine, sight)
    return (np.abs(dot(offset, sideways)) < half_width) & (share > -0.15) & (share < 1.05) & (depth > 0.05)
