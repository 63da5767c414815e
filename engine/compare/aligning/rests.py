"""Finds where a dancer lowers their arms and stands at ease, in a drill that keeps the arms up throughout."""

import numpy as np

from ...motion.segments import SEGMENT
from ...motion.series import true_spans
from ...motion.skeleton import SIDES
from ..poses import RATE, Poses
from .alignment import Alignment
from .costs import speeds
from .pieces import extent

_ARMS, _LEGS = (
    [SEGMENT[f"{side}_{bone}"] for side in SIDES for bone in bones]
    for bones in (("upper_arm", "forearm"), ("thigh", "shin"))
)
_RAISED, _HANGING = 55.0, 35.0
"""Degrees from straight down."""
_LOWERED = 0.75
"""As a share of the lowest that the standard's arms come."""
_SHORTEST_REST, _ON_THE_WAY = RATE // 3, RATE
_SCRAP = 0.35
"""Less than this share of a repetition, between two rests, is only a wave or a false start."""
_JOINS_IN, _SWAY = 0.35, 10.0
"""The trunk and legs are still dancing if they move by this share of the standard's `extent`, and by this cost."""
_MOST_MISSED = 1 / 3
"""The share of their movement that rests may hold, where the standard moves them."""


def find_rests(take: Poses, standard: Poses, cycles: list[tuple[int, int]]) -> np.ndarray:
    """Mark the frames of each rest before, between or after the repetitions, with the way into it and out of it."""
    resting, lifts = np.zeros(len(take), bool), _lift(standard, _ARMS)
    # The usual repetition decides, since the standard may have a rest in one too.
    start, end = sorted(cycles, key=lambda cycle: lifts[slice(*cycle)].min())[len(cycles) // 2]
    repeated, opening, lowest = standard[start:end], lifts[start], np.percentile(lifts[start:end], 2)
    if not repeated.confidence[:, _ARMS].any() or lowest < _RAISED:
        return resting
    arms = _lift(take, _ARMS)
    legs = _lift(take, _LEGS) * take.confidence[:, _LEGS].all(axis=1)
    at_ease = (np.maximum(arms, legs) < _HANGING) & take.confidence[:, _ARMS].any(axis=1)
    body = ("trunk", "left_leg", "right_leg")
    most = max(_JOINS_IN * (asked := extent(repeated.of_parts(body))), _SWAY)
    for start, end in true_spans(arms < _LOWERED * lowest):
        is_cut_off = start == 0 or end == len(take)  # The recording may stop while the arms are coming down.
        lasts = at_ease[start:end].sum() >= _SHORTEST_REST or (is_cut_off and end - start < _ON_THE_WAY)
        if lasts and extent(take[start:end].of_parts(body)) < most:
            resting[start - _rising(arms[start::-1], opening) : end + _rising(arms[end - 1 :], opening)] = True
    for start, end in true_spans(~resting):
        resting[start:end] = end - start < _SCRAP * len(repeated)
    # Somebody who hardly lifts their arms at all is dancing it wrongly, and so is one who drops them with each squat.
    movement = speeds(take.of_parts(body)) ** 2
    dances_on = asked > _SWAY and movement[resting].sum() > _MOST_MISSED * movement.sum()
    return resting & ((~resting).sum() > len(repeated) and not dances_on)


def around_rests(alignment: Alignment, resting: np.ndarray) -> Alignment:
    """Put back, as waiting, the frames that were taken out of a take before it was aligned."""
    frames, moments, passes = np.flatnonzero(~resting), np.full(len(resting), np.nan), []
    moments[frames] = alignment.moments
    for start, end in alignment.passes:
        first = int(frames[start])
        passes += [(first + a, first + b) for a, b in true_spans(~resting[first : frames[end - 1] + 1])]
    return Alignment(moments, passes, alignment.mirrored)


def _rising(lift: np.ndarray, opening: float) -> int:
    """Count the frames that arms take to come most of the way up, to where a repetition opens."""
    lift = np.minimum(lift[:_ON_THE_WAY], opening)
    return int(np.argmax(lift >= lift[0] + 0.9 * (lift.max() - lift[0])))


def _lift(poses: Poses, limbs: list[int]) -> np.ndarray:
    """Return the degrees by which the higher of two limbs is from hanging, as the mean of its two bones."""
    return np.degrees(np.arccos(np.clip(-poses.directions[:, limbs, 2], -1, 1))).reshape(-1, 2, 2).mean(2).max(1)
