"""Left and right, which a sensor swaps when a dancer turns away or their legs cross."""

from dataclasses import replace

import numpy as np

from ..series import length
from ..skeleton import JOINT, JOINTS, MIRRORED_JOINTS
from ..take import Take
from .measures import counted_as, known

_LEGS = [JOINT[f"left_{joint}"] for joint in ("knee", "ankle", "foot")]
_TRUNK = [JOINT[f"left_{joint}"] for joint in ("shoulder", "hip")]
_LIMBS = [index for index, name in enumerate(JOINTS) if name.startswith("left")]
_LONGEST_LEG_SWAP = 0.5
_SHORTEST_TRUSTED_OPENING = 0.5


def unswap_sides(take: Take) -> Take:
    """Undo swaps of the whole body, and brief swaps of the legs alone."""
    flips = _flips(take, _TRUNK)
    swapped = np.zeros(len(take), bool)
    for flip in flips:
        swapped[flip:] ^= True
    if len(flips) and flips[0] < _SHORTEST_TRUSTED_OPENING * take.fps and swapped.mean() > 0.5:
        swapped = ~swapped
    take = _exchanged(take, swapped, _LIMBS, "sides")

    swapped = np.zeros(len(take), bool)
    flips = _flips(take, _LEGS[:2])
    while len(flips) > 1:
        start = flips.pop(0)
        if flips[0] - start <= _LONGEST_LEG_SWAP * take.fps:
            swapped[start : flips.pop(0)] = True
    return _exchanged(take, swapped, _LEGS, "legs")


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
