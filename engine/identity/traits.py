"""What a teacher can see and name in a frame, such as how deep a knee is bent, and the words for more or less of it."""

from typing import NamedTuple

import numpy as np

from ..compare.angles import joint_angle
from ..motion.segments import SEGMENT, heading, segment_directions
from ..motion.series import degrees_between, length, moving_mean, rotate_z, unit
from ..motion.skeleton import JOINT, SIDES
from ..motion.take import Take


class Trait(NamedTuple):
    subject: str
    """As "knee"."""
    more: str
    less: str
    """With a place for the size of the difference."""
    noise: float
    """What a depth sensor cannot tell apart, in the trait's unit: degrees, or percent."""
    side: str = ""
    is_ratio: bool = False
    """Measured as 100 times a logarithm."""

    def as_spoken(self, difference: float) -> float:
        return 100 * float(np.expm1(difference / 100)) if self.is_ratio else difference


_OF_EACH_SIDE = {
    "knee": Trait("knee", "{}° deeper", "{}° straighter", 2),
    "elbow": Trait("elbow", "{}° more bent", "{}° straighter", 3),
    "arm height": Trait("arm", "{}° higher", "{}° lower", 2),
    "arm reach": Trait("arm", "{}° further forward", "{}° further back", 3),
    "leg spread": Trait("leg", "{}° further out", "{}° further in", 1.5),
    "arm pace": Trait("arm", "{}% livelier", "{}% calmer", 8, is_ratio=True),
    "leg pace": Trait("leg", "{}% livelier", "{}% calmer", 8, is_ratio=True),
    "wrist": Trait("wrist", "{}° more bent", "{}° straighter", 5),
    "hand tip": Trait("hand", "tipped {}° further up", "tipped {}° further down", 5),
    "fingers": Trait("hand", "curled {}° more", "{}° flatter", 6),
    "thumb": Trait("thumb", "{}° further out", "{}° further in", 6),
    "fist": Trait("hand", "closed for {}% more of the time", "closed for {}% less of the time", 10),
}
_OF_THE_MIDDLE = {
    "lean": Trait("body", "leaning {}° further forward", "leaning {}° further back", 1.5),
    "tilt": Trait("body", "leaning {}° further left", "leaning {}° further right", 1.5),
    "nod": Trait("head", "{}° further forward", "{}° further back", 2),
    "head tilt": Trait("head", "tilted {}° further left", "tilted {}° further right", 2),
    "twist": Trait("shoulders", "turned {}° further left", "turned {}° further right", 2),
}
TRAITS = {f"{side} {name}": trait._replace(side=side) for name, trait in _OF_EACH_SIDE.items() for side in SIDES}
TRAITS |= _OF_THE_MIDDLE
HAND_TRAITS = ("wrist", "hand tip", "fingers", "thumb", "fist")
_OPEN_OR_CLOSED = np.array([np.nan, 0, 100, 0])
_RESTING_PACE = 10.0
"""Degrees a second added to every pace, so that the jitter of a still limb is not compared."""


def measure_traits(take: Take) -> np.ndarray:
    """(frames, traits) in the order of `TRAITS`, NaN where the sensor does not give one."""
    directions = segment_directions(take.positions)
    front = rotate_z(directions, -heading(directions)[:, None])
    torso, head, shoulders, hips = (front[:, SEGMENT[name]] for name in ("torso", "head", "shoulders", "hips"))
    values = {
        "lean": -_slope(torso, 1),
        "tilt": _slope(torso, 0),
        "nod": _slope(torso, 1) - _slope(head, 1),
        "head tilt": _slope(head, 0) - _slope(torso, 0),
        "twist": _slope(shoulders, 1) - _slope(hips, 1),
    }
    for side in SIDES:
        measured = _of_limbs(front, side, take.fps) | _of_hand(take, side)
        values |= {f"{side} {name}": value for name, value in measured.items()}
    return np.stack([values[name] for name in TRAITS], axis=1)


def _of_limbs(front: np.ndarray, side: str, fps: float) -> dict[str, np.ndarray]:
    arm, leg = (
        front[:, [SEGMENT[f"{side}_{name}"] for name in pair]] for pair in (("upper_arm", "forearm"), ("thigh", "shin"))
    )
    return {
        "knee": joint_angle(front, f"{side}_knee"),
        "elbow": joint_angle(front, f"{side}_elbow"),
        "arm height": _slope(unit(arm.sum(axis=1)), 2),
        "arm reach": -_slope(unit(arm.sum(axis=1)), 1),
        "leg spread": _slope(unit(leg.sum(axis=1)), 0) * (1 if side == "left" else -1),
        "arm pace": _pace(arm, fps),
        "leg pace": _pace(leg, fps),
    }


def _of_hand(take: Take, side: str) -> dict[str, np.ndarray]:
    def line(start: str, end: str) -> np.ndarray:
        return unit(take.positions[:, JOINT[f"{side}_{end}"]] - take.positions[:, JOINT[f"{side}_{start}"]])

    palm = line("wrist", "hand")
    states = np.zeros(len(take), int) if take.hand_states is None else take.hand_states[:, SIDES.index(side)]
    return {
        "wrist": degrees_between(line("elbow", "wrist"), palm),
        "hand tip": _slope(palm, 2) - _slope(line("elbow", "wrist"), 2),
        "fingers": degrees_between(palm, line("hand", "hand_tip")),
        "thumb": degrees_between(palm, line("wrist", "thumb")),
        "fist": _OPEN_OR_CLOSED.take(states.astype(int), mode="clip"),
    }


def _slope(direction: np.ndarray, axis: int) -> np.ndarray:
    """Degrees toward an axis."""
    return np.degrees(np.arcsin(np.clip(direction[:, axis], -1, 1)))


def _pace(limb: np.ndarray, fps: float) -> np.ndarray:
    """The limb's speed around each frame, as 100 times its logarithm."""
    speed = np.degrees(length(np.gradient(limb, axis=0)).mean(axis=1)) * fps
    return 100 * np.log(moving_mean(np.nan_to_num(speed), round(fps / 2)) + _RESTING_PACE) + 0 * speed
