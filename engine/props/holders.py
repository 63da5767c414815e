"""The dancers who carry a prop: how many, which way they face and how they grip a pole."""

import numpy as np

from ..errors import Refusal
from ..motion.group import MOST_MEMBERS
from ..motion.kinematics import COMMON_REST, body_scale
from ..motion.series import dot, interpolate_gaps, moving_mean, nan_to_zero, unit
from ..motion.skeleton import JOINT, SIDES

HOLDERS = {"pole": range(1, MOST_MEMBERS + 1), "lion": range(1, 3), "dragon": range(3, MOST_MEMBERS + 1)}
"""How many dancers each prop may have."""
PROPS = tuple(HOLDERS)
UP = np.array([0.0, 0.0, 1.0])
_UPRIGHT_PULL = 0.04
"""Metres. Hands that are about this near each other show no direction, and the pole then stands upright."""


def require_holders(prop: str, count: int) -> None:
    """Refuse a prop that this many dancers cannot carry."""
    if not (allowed := HOLDERS.get(prop)):
        raise ValueError(f"Choose a prop from {PROPS}.")
    if count not in allowed:
        raise Refusal(
            "This prop is carried by {fewest} to {most} dancers, and this take has {count}. Choose another prop.",
            fewest=allowed[0],
            most=allowed[-1],
            count=count,
        )


def without_gaps(dancers: np.ndarray) -> np.ndarray:
    """Fill in untracked joints. They travel with the hips meanwhile, so a lost hand is not left behind."""
    pelvis = interpolate_gaps(dancers[:, :, :1], COMMON_REST[0])
    return pelvis + interpolate_gaps(dancers - pelvis, COMMON_REST - COMMON_REST[0])


def size_of(dancers: np.ndarray) -> float:
    """Return how large a prop suits these dancers, where an adult's is 1."""
    return float(
        np.median([body_scale(pose) for pose in dancers[:: len(dancers) // 20 + 1].reshape(-1, len(JOINT), 3)])
    )


def across(dancers: np.ndarray, joint: str) -> np.ndarray:
    """Return the vector from a right joint to the left one."""
    return dancers[..., JOINT[f"left_{joint}"], :] - dancers[..., JOINT[f"right_{joint}"], :]


def facing(dancers: np.ndarray) -> np.ndarray:
    """Return the level direction that each faces, even when bent double."""
    return unit(np.cross(nan_to_zero(across(dancers, "shoulder") + across(dancers, "hip")), UP))


def palms(dancers: np.ndarray) -> np.ndarray:
    """Return (frames, holders, 2, 3), left then right. Trackers find a wrist far better than a hand."""
    wrists, elbows = (dancers[:, :, [JOINT[f"{side}_{joint}"] for side in SIDES]] for joint in ("wrist", "elbow"))
    return wrists + 0.06 * unit(wrists - elbows)


def pole_directions(dancers: np.ndarray, fps: float, aloft: bool) -> np.ndarray:
    """Return the way that each pole points, through both hands.

    One that holds something `aloft` points up and away from the body, whichever hand is uppermost. Any other keeps
    its top beyond the same hand, so that it can be spun.
    """
    hands = palms(dancers)
    through = moving_mean(hands[:, :, 0] - hands[:, :, 1], round(0.05 * fps))
    if not aloft:
        return unit(through * np.copysign(1, through[..., 2:].mean(axis=0)) + UP * _UPRIGHT_PULL / 4)
    outward = unit(hands.mean(axis=2) - dancers[:, :, 0]) + UP
    through *= np.copysign(1, moving_mean(dot(through, outward), round(0.15 * fps)))[..., None]
    return unit(moving_mean(through, round(0.07 * fps)) + UP * _UPRIGHT_PULL)
