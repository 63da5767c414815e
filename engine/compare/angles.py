"""The joint angles that a teacher talks about."""

import numpy as np

from ..motion.segments import SEGMENT, segment_directions
from ..motion.series import degrees_between, interpolate_at, interpolate_gaps
from ..motion.skeleton import SIDES
from ..motion.take import Take
from ..video.lifting.flat import with_depth
from .poses import RATE
from .result import Comparison
from .template import Template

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
"""For each joint whose angle can be charted, the segments on either side of it."""


def joint_angle(directions: np.ndarray, joint: str) -> np.ndarray:
    """Measure degrees of bend or lift, which are 0 for every joint of someone standing with their arms down."""
    first, second = ANGLES[joint]
    down = -1 if first == SEGMENT["torso"] else 1
    return degrees_between(down * directions[..., first, :], directions[..., second, :])


def angle_curves(take: Take, template: Template, comparison: Comparison, joint: str) -> np.ndarray:
    """Return (3, take frames) degrees: the dancer's angle, the standard's, and its takes' spread. NaN where unknown."""
    template = template.mirror_image if comparison.mirrored else template
    band = np.hypot(*template.spread[:, ANGLES[joint]].T)
    standard = np.c_[joint_angle(segment_directions(template.take.positions), joint), band]
    aligned = interpolate_at(standard, interpolate_gaps(comparison.moments) * RATE)
    aligned[np.isnan(comparison.moments)] = np.nan
    return np.vstack([joint_angle(segment_directions(with_depth(take).positions), joint), aligned.T])
