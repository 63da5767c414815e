"""Lays the standard over a dancer without dragging its feet."""

from dataclasses import replace

import numpy as np

from ..kinematics import ANKLES, Animation, body_scale
from ..series import length, moving_mean
from ..skeleton import ANKLE_HEIGHT
from .signals import blend_out, change, mean_of_feet, stance_means, within


def lay_over(ghost: Animation, dancer: Animation, fps: float) -> Animation:
    """Keep a planted ghost as near the dancer's pelvis as it can be while its standing feet stay put."""
    gap, size = (dancer.pelvis - ghost.pelvis)[:, :2], body_scale(ghost.rest)
    feet, lag = ghost.positions()[:, ANKLES], max(1, round(0.1 * fps))
    still = (length(change(feet[..., :2], lag)) < 0.02 * size) & (feet[..., 2] < ANKLE_HEIGHT + 0.03 * size)
    held = mean_of_feet(stance_means(np.stack([gap, gap], axis=1), still) - gap[:, None], still)
    gap = moving_mean(gap + blend_out(within(held, 0.2 * size), still.any(axis=1), fps), lag)
    return replace(ghost, pelvis=ghost.pelvis + np.c_[gap, np.zeros(len(gap))])
