"""Mistakes of known place and size."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..motion import quaternions as q
from ..motion.series import cross, unit
from ..motion.skeleton import BONES, JOINT

_EASE_SECONDS = 0.3


@dataclass(frozen=True)
class Fault:
    """A mistake of known size in one phrase.

    `lower` drops a limb and `straighten` opens its elbow or knee, by `size` degrees; a negative size does the
    opposite. `lean` tips the trunk forward by degrees, `shallow` sinks less by a share, `late` lags by seconds.
    `sag` holds both hands too low, and in a team `close` is too near the dancer in front, by metres.
    """

    kind: Literal["lower", "straighten", "lean", "shallow", "late", "sag", "close"]
    size: float
    phrase: str
    part: str = "left_arm"
    """The limb, for `lower` and `straighten`."""

    def amount(self, times: np.ndarray, phrases: dict[str, tuple[float, float]]) -> np.ndarray:
        """Return its size at each time: full throughout the phrase, easing in and out just beyond it."""
        start, end = phrases[self.phrase]
        ease = _EASE_SECONDS + (2 * abs(self.size) if self.kind in ("late", "close") else 0)
        share = np.interp(times, [start - ease, start, end, end + ease], [0, 1, 1, 0])
        return self.size * share**2 * (3 - 2 * share)


def total_amount(
    faults: Sequence[Fault], kind: str, times: np.ndarray, phrases: dict[str, tuple[float, float]]
) -> np.ndarray:
    """Add up the faults of one kind at each time."""
    return sum((fault.amount(times, phrases) for fault in faults if fault.kind == kind), np.zeros(len(times)))


def misplace_limb(positions: np.ndarray, fault: Fault, degrees: np.ndarray) -> None:
    """Apply a `lower` or `straighten` fault, in place."""
    limb = [bone for bone in BONES if bone.part == fault.part]
    root, middle, end = (positions[:, JOINT[name]].copy() for name in (limb[0].head, limb[0].tail, limb[1].tail))
    if fault.kind == "lower":
        pivot, moved, axis = root, limb, cross(end - root, np.array([0, 0, -1.0]))
    else:
        pivot, moved, axis = middle, limb[1:], cross(end - middle, middle - root)
    joints = [JOINT[bone.tail] for bone in moved]
    turn = q.from_axis_angle(unit(axis), np.radians(degrees))[:, None]
    positions[:, joints] = pivot[:, None] + q.rotate(turn, positions[:, joints] - pivot[:, None])
