"""The joint angles that a teacher talks about."""

import numpy as np

from ..motion.segments import SEGMENT
from ..motion.series import degrees_between
from ..motion.skeleton import SIDES

HINGES = {
    f"{side}_{limb}": (SEGMENT[f"{side}_{upper}"], SEGMENT[f"{side}_{lower}"])
    for side in SIDES
    for limb, upper, lower in (("arm", "upper_arm", "forearm"), ("leg", "thigh", "shin"))
}
"""For each limb, the segments on either side of its elbow or knee."""

ANGLES = {
    f"{side}_{joint}": (SEGMENT[first.format(side)], SEGMENT[second.format(side)])
    for joint, first, second in (
        ("knee", "{}_thigh", "{}_shin"),
        ("hip", "torso", "{}_thigh"),
        ("elbow", "{}_upper_arm", "{}_forearm"),
        ("shoulder", "torso", "{}_upper_arm"),
    )
    for side in SIDES
}


def joint_angle(directions: np.ndarray, joint: str) -> np.ndarray:
    """Degrees of bend or lift, which are 0 for every joint of someone standing with their arms down."""
    first, second = ANGLES[joint]
    down = -1 if first == SEGMENT["torso"] else 1
    return degrees_between(down * directions[..., first, :], directions[..., second, :])
