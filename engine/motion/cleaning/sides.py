"""Left and right, which a sensor swaps when a dancer turns away or their legs cross."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..series import length
from ..skeleton import JOINT, JOINTS, MIRRORED_JOINTS
from ..take import Take
from .measures import counted_as, known, limbs_ahead

_LEGS = [JOINT[f"left_{joint}"] for joint in ("knee", "ankle", "foot")]
_TRUNK = [JOINT[f"left_{joint}"] for joint in ("shoulder", "hip")]
_LIMBS = [index for index, name in enumerate(JOINTS) if name.startswith("left")]
_BRIEF = 0.5
"""Seconds."""


def unswap_sides(take: Take) -> Take:
    """Undo swaps of the whole body, and brief swaps of the legs alone."""
    take = _exchanged(take, _turned_about(take), _LIMBS, "sides")
    swapped = np.zeros(len(take), bool)
    flips = _flips(take, _LEGS[:2])
    while len(flips) > 1:
        start = flips.pop(0)
        if flips[0] - start <= _BRIEF * take.fps:
            swapped[start : flips.pop(0)] = True
    return _exchanged(take, swapped, _LEGS, "legs")


def _turned_about(take: Take) -> np.ndarray:
    """The frames whose sides are swapped. Each flip changes that, but one that was missed must not spoil the rest.

    So a long stretch is judged by whether its limbs point forward, and the others follow from their neighbours.
    """
    edges = [0, *_flips(take, _TRUNK), len(take)]
    if len(edges) == 2:
        return np.zeros(len(take), bool)
    judged = {}
    for stretch, (start, end) in enumerate(pairwise(edges)):
        # A sensor that mistakes back for front also draws the toes that way, so they count for little.
        if end - start > _BRIEF * take.fps and abs(lead := limbs_ahead(take.positions[start:end], toes=0.5)) > 0.3:
            judged[stretch] = lead < 0
    judged = judged or {int(np.argmax(np.diff(edges))): False}
    swapped, known_at = [], min(judged)
    for stretch in range(len(edges) - 1):
        known_at = stretch if stretch in judged else known_at
        swapped.append(judged[known_at] ^ bool((stretch - known_at) % 2))
    return np.repeat(swapped, np.diff(edges))


def _flips(take: Take, left: list[int]) -> list[int]:
    """The frames at which the lines from right to left reverse, faster than anybody can turn."""
    lines = take.positions[:, left] - take.positions[:, MIRRORED_JOINTS[left]]
    frames = np.flatnonzero(np.isfinite(lines[..., 0]).all(axis=1))
    lines = lines[frames]
    kept, swapped = (known(length(lines[1:] + sign * lines[:-1])).mean(axis=1) for sign in (-1, 1))
    sudden = np.diff(frames) <= max(1, 0.15 * take.fps)
    return frames[1:][sudden & (kept > 0.25) & (swapped < 0.35 * kept)].tolist()


def _exchanged(take: Take, frames: np.ndarray, left: list[int], what: str) -> Take:
    if not frames.any():
        return take
    joints = np.array([*left, *MIRRORED_JOINTS[left]])
    wrong, right = np.ix_(frames, joints), np.ix_(frames, MIRRORED_JOINTS[joints])
    positions, confidence, hands = take.positions.copy(), take.confidence.copy(), take.hand_states
    positions[wrong], confidence[wrong] = take.positions[right], take.confidence[right]
    if hands is not None and JOINT["left_hand"] in left:
        hands = np.where(frames[:, None], hands[:, ::-1], hands)
    repaired = replace(take, positions=positions, confidence=confidence, hand_states=hands)
    return repaired.noting(f"Swapped the left and right {what} back in {counted_as(int(frames.sum()), 'frame')}.")
