"""Undoes swaps of left and right, which a sensor makes when a dancer turns away or their legs cross."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...messages import Message
from ..series import length, nan_to_zero
from ..skeleton import JOINT, JOINTS, MIRRORED_JOINTS
from ..take import Take
from .measures import limb_forwardness

_LEGS = [JOINT[f"left_{joint}"] for joint in ("knee", "ankle", "foot")]
_TRUNK = [JOINT[f"left_{joint}"] for joint in ("shoulder", "hip")]
_LIMBS = [index for index, name in enumerate(JOINTS) if name.startswith("left")]
_BRIEF_SWAP = 0.5
"""Seconds."""


def unswap_sides(take: Take) -> Take:
    """Undo swaps of the whole body, and brief swaps of the legs alone."""
    take = _swap(take, _swapped_frames(take), _LIMBS, "Swapped the left and right sides back in {count} frame(s).")
    swapped = np.zeros(len(take), bool)
    flips = _flips(take, _LEGS[:2])
    while len(flips) > 1:
        start = flips.pop(0)
        if flips[0] - start <= _BRIEF_SWAP * take.fps:
            swapped[start : flips.pop(0)] = True
    return _swap(take, swapped, _LEGS, "Swapped the left and right legs back in {count} frame(s).")


def _swapped_frames(take: Take) -> np.ndarray:
    """Mark the frames whose sides are swapped. Each flip changes that, but a missed one must not spoil the rest.

    So a long stretch is judged by whether its limbs point forward, and the others follow from their neighbours.
    """
    edges = [0, *_flips(take, _TRUNK), len(take)]
    if len(edges) == 2:
        return np.zeros(len(take), bool)
    judged = {}
    for stretch, (start, end) in enumerate(pairwise(edges)):
        # A sensor that mistakes back for front also draws the toes that way, so they count for little.
        forward = limb_forwardness(take.positions[start:end], toes=0.5) if end - start > _BRIEF_SWAP * take.fps else 0
        if abs(forward) > 0.3:
            judged[stretch] = forward < 0
    judged = judged or {int(np.argmax(np.diff(edges))): False}
    swapped, nearest = [], min(judged)
    for stretch in range(len(edges) - 1):
        nearest = stretch if stretch in judged else nearest
        swapped.append(judged[nearest] ^ bool((stretch - nearest) % 2))
    return np.repeat(swapped, np.diff(edges))


def _flips(take: Take, left: list[int]) -> list[int]:
    """Find the frames at which the lines from right to left reverse, faster than anybody can turn."""
    lines = take.positions[:, left] - take.positions[:, MIRRORED_JOINTS[left]]
    frames = np.flatnonzero(np.isfinite(lines[..., 0]).all(axis=1))
    lines = lines[frames]
    kept, swapped = (nan_to_zero(length(lines[1:] + sign * lines[:-1])).mean(axis=1) for sign in (-1, 1))
    sudden = np.diff(frames) <= max(1, 0.15 * take.fps)
    return frames[1:][sudden & (kept > 0.25) & (swapped < 0.35 * kept)].tolist()


def _swap(take: Take, frames: np.ndarray, left: list[int], note: str) -> Take:
    if not frames.any():
        return take
    joints = np.array([*left, *MIRRORED_JOINTS[left]])
    target, source = np.ix_(frames, joints), np.ix_(frames, MIRRORED_JOINTS[joints])
    positions, confidence, hands = take.positions.copy(), take.confidence.copy(), take.hand_states
    positions[target], confidence[target] = take.positions[source], take.confidence[source]
    if hands is not None and JOINT["left_hand"] in left:
        hands = np.where(frames[:, None], hands[:, ::-1], hands)
    repaired = replace(take, positions=positions, confidence=confidence, hand_states=hands)
    return repaired.with_notes(Message(note, count=frames.sum()))
