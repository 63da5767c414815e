"""Lines that the teacher draws. Each end is tied to a joint, so a line fits any picture of that moment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...errors import Refusal
from ...motion.series import length
from ...motion.skeleton import JOINT, REST_LENGTHS, SIDES, bone_vectors, other_side

_LIMB_JOINTS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
_ANCHORS = ("pelvis", "chest", "head", *(f"{side}_{joint}" for side in SIDES for joint in _LIMB_JOINTS))
"""The joints that every tracker gives."""
_NEARLY = np.tan(np.radians(2.5))


class LineEnd(NamedTuple):
    """A place in a picture of a dancer: so far right of and below a joint, in metres of an adult's body."""

    joint: str
    right: float
    down: float

    def mirrored(self) -> "LineEnd":
        """Return the same place in the mirror image."""
        return LineEnd(other_side(self.joint), -self.right, self.down)


Line = tuple[LineEnd, LineEnd]


def _metre(joints: np.ndarray) -> float:
    """Measure how long a metre of an adult's body is in a picture. It is NaN where no bone is seen."""
    lengths = length(bone_vectors(joints))
    seen = np.isfinite(lengths)
    return float(lengths[seen].sum() / REST_LENGTHS[seen].sum()) if lengths[seen].any() else np.nan


def straightened(ends: np.ndarray) -> np.ndarray:
    """Make a line's (2, 2) ends exactly level or upright, if they nearly are. Its first end stays."""
    along = ends[1] - ends[0]
    return np.array([ends[0], ends[0] + along * (np.abs(along) > _NEARLY * np.abs(along).max())])


def tie_line(ends: np.ndarray, joints: np.ndarray) -> Line:
    """Tie a line's (2, 2) ends to the nearest of a dancer's (joints, 2). Both run right and down, in any one unit."""
    anchors, metre = joints[[JOINT[name] for name in _ANCHORS]], _metre(joints)
    if np.isnan(metre) or np.isnan(anchors).all():
        raise Refusal("The dancer is not tracked at this moment. Move to another, and draw again.")

    def tied(end: np.ndarray) -> LineEnd:
        nearest = int(np.nanargmin(length(anchors - end)))
        return LineEnd(_ANCHORS[nearest], *((end - anchors[nearest]) / metre).round(4).tolist())

    return tied(ends[0]), tied(ends[1])


def place_lines(lines: Sequence[Line], joints: np.ndarray) -> np.ndarray:
    """Return the (lines, 2, 2) ends in a picture where the dancer is at (joints, 2), which run right and down.

    An end whose joint is untracked there is NaN.
    """
    metre = _metre(joints)
    ends = [joints[JOINT[end.joint]] + metre * np.array([end.right, end.down]) for line in lines for end in line]
    return np.reshape(ends, (-1, 2, 2))
