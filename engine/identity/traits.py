"""What a teacher can see and name in a frame, such as how deep a knee is bent, and the words for more or less of it."""

from typing import NamedTuple

import numpy as np

from ..compare.angles import joint_angle
from ..motion.segments import SEGMENT, heading, segment_directions
from ..motion.series import degrees_between, length, moving_mean, rotate_z, unit
from ..motion.skeleton import JOINT, SIDES
from ..motion.take import Take


class Trait(NamedTuple):
    """One measure of a pose, and the words for it."""

    subject: str
    """The part of the body. With no side, this is the word that opens its sentence."""
    more: str
    less: str
    """Format strings for a positive and a negative difference of some `size`."""
    noise: float
    """What a depth sensor cannot tell apart, in the trait's unit: degrees, or percent."""
    side: str = ""
    is_ratio: bool = False
    """Measured as 100 times a logarithm."""

    def displayed(self, difference: float) -> float:
        """Convert a difference to the degrees or percent that a sentence gives."""
        return 100 * float(np.expm1(difference / 100)) if self.is_ratio else difference


_SIDED_TRAITS = {
    "knee": Trait("knee", "{size}° deeper", "{size}° straighter", 2),
    "elbow": Trait("elbow", "{size}° more bent", "{size}° straighter", 3),
    "arm height": Trait("arm", "{size}° higher", "{size}° lower", 2),
    "arm reach": Trait("arm", "{size}° further forward", "{size}° further back", 3),
    "leg spread": Trait("leg", "{size}° further out", "{size}° further in", 1.5),
    "arm pace": Trait("arm", "{size}% livelier", "{size}% calmer", 8, is_ratio=True),
    "leg pace": Trait("leg", "{size}% livelier", "{size}% calmer", 8, is_ratio=True),
    "wrist": Trait("wrist", "{size}° more bent", "{size}° straighter", 5),
    "hand tip": Trait("hand", "tipped {size}° further up", "tipped {size}° further down", 5),
    "fingers": Trait("hand", "curled {size}° more", "{size}° flatter", 6),
    "thumb": Trait("thumb", "{size}° further out", "{size}° further in", 6),
    "fist": Trait("hand", "closed for {size}% more of the time", "closed for {size}% less of the time", 10),
}
_CENTRAL_TRAITS = {
    "lean": Trait("Body", "leaning {size}° further forward", "leaning {size}° further back", 1.5),
    "tilt": Trait("Body", "leaning {size}° further left", "leaning {size}° further right", 1.5),
    "nod": Trait("Head", "{size}° further forward", "{size}° further back", 2),
    "head tilt": Trait("Head", "tilted {size}° further left", "tilted {size}° further right", 2),
    "twist": Trait("Shoulders", "turned {size}° further left", "turned {size}° further right", 2),
}
TRAITS = {f"{side} {name}": trait._replace(side=side) for name, trait in _SIDED_TRAITS.items() for side in SIDES}
TRAITS |= _CENTRAL_TRAITS
HAND_TRAITS = ("wrist", "hand tip", "fingers", "thumb", "fist")
_PERCENT_CLOSED = np.array([np.nan, 0, 100, 0])
_RESTING_PACE = 10.0
"""Degrees a second added to every pace, so that the jitter of a still limb is not compared."""


def measure_traits(take: Take) -> np.ndarray:
    """Return (frames, traits) in the order of `TRAITS`, with NaN where the sensor does not give one."""
    directions = segment_directions(take.positions)
    front = rotate_z(directions, -heading(directions)[:, None])
    torso, head, shoulders, hips = (front[:, SEGMENT[name]] for name in ("torso", "head", "shoulders", "hips"))
    values = {
        "lean": -_elevation(torso, 1),
        "tilt": _elevation(torso, 0),
        "nod": _elevation(torso, 1) - _elevation(head, 1),
        "head tilt": _elevation(head, 0) - _elevation(torso, 0),
        "twist": _elevation(shoulders, 1) - _elevation(hips, 1),
    }
    for side in SIDES:
        measured = _limb_traits(front, side, take.fps) | _hand_traits(take, side)
        values |= {f"{side} {name}": value for name, value in measured.items()}
    return np.stack([values[name] for name in TRAITS], axis=1)


def _limb_traits(front: np.ndarray, side: str, fps: float) -> dict[str, np.ndarray]:
    arm, leg = (
        front[:, [SEGMENT[f"{side}_{name}"] for name in pair]] for pair in (("upper_arm", "forearm"), ("thigh", "shin"))
    )
    return {
        "knee": joint_angle(front, f"{side}_knee"),
        "elbow": joint_angle(front, f"{side}_elbow"),
        "arm height": _elevation(unit(arm.sum(axis=1)), 2),
        "arm reach": -_elevation(unit(arm.sum(axis=1)), 1),
        "leg spread": _elevation(unit(leg.sum(axis=1)), 0) * (1 if side == "left" else -1),
        "arm pace": _pace(arm, fps),
        "leg pace": _pace(leg, fps),
    }


def _hand_traits(take: Take, side: str) -> dict[str, np.ndarray]:
    def direction(start: str, end: str) -> np.ndarray:
        return unit(take.positions[:, JOINT[f"{side}_{end}"]] - take.positions[:, JOINT[f"{side}_{start}"]])

    palm = direction("wrist", "hand")
    states = np.zeros(len(take), int) if take.hand_states is None else take.hand_states[:, SIDES.index(side)]
    return {
        "wrist": degrees_between(direction("elbow", "wrist"), palm),
        "hand tip": _elevation(palm, 2) - _elevation(direction("elbow", "wrist"), 2),
        "fingers": degrees_between(palm, direction("hand", "hand_tip")),
        "thumb": degrees_between(palm, direction("wrist", "thumb")),
        "fist": _PERCENT_CLOSED.take(states.astype(int), mode="clip"),
    }


def _elevation(direction: np.ndarray, axis: int) -> np.ndarray:
    """Return the degrees by which directions lean towards an axis."""
    return np.degrees(np.arcsin(np.clip(direction[:, axis], -1, 1)))


def _pace(limb: np.ndarray, fps: float) -> np.ndarray:
    """Return the limb's speed around each frame, as 100 times its logarithm."""
    speed = np.degrees(length(np.gradient(limb, axis=0)).mean(axis=1)) * fps
    pace = 100 * np.log(moving_mean(np.nan_to_num(speed), round(fps / 2)) + _RESTING_PACE)
    return np.where(np.isfinite(speed), pace, np.nan)
