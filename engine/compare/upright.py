"""Stands up a take that lies down throughout, which is how a sensor on its side sees a dancer who hardly moves."""

import numpy as np

from ..motion.cleaning import level_and_place
from ..motion.cleaning.levelling import rotation_to_z
from ..motion.cleaning.measures import midpoint
from ..motion.segments import SEGMENT, segment_directions
from ..motion.series import nan_quantile, nan_to_zero, subsample, unit
from ..motion.take import Take
from .result import Comparison

_UPRIGHT = 0.6


def lies_down(take: Take) -> bool:
    """Say whether a take's trunk is hardly ever upright."""
    return bool(
        nan_quantile(segment_directions(subsample(take.positions, 100))[:, SEGMENT["torso"], 2], 0.9) < _UPRIGHT
    )


def stand_up(take: Take) -> Take:
    """Turn a lying take onto its feet, and level it."""
    joints = [midpoint(take.positions, name) for name in ("ankle", "hip", "shoulder")]
    line = nan_to_zero(np.diff(joints, axis=0)).sum(axis=(0, 1)) * (1, 1, 0)
    return level_and_place([take.rotated(rotation_to_z(unit(line)))], level=True)[0]


def oriented_for(take: Take, comparison: Comparison) -> Take:
    """Return a take the way up that its comparison judged it."""
    return stand_up(take) if comparison.stood_up and lies_down(take) else take
