"""Guesses a depth for a flat take, so that it can be aligned with any standard and its faults put into words."""

from dataclasses import replace

import numpy as np

from ...motion.series import interpolate_gaps, length, moving_mean, nan_to_zero
from ...motion.skeleton import BONE_HEADS, JOINT, JOINTS
from ...motion.take import Take
from . import network
from .points import JOINT_OF_POINT, from_segments, least_of_ends, pair, to_segments

_DISTANCE = 4.0
"""Metres. The file does not say how far away the camera was."""


def with_depth(take: Take) -> Take:
    """Give a flat take a depth, and leave its picture exactly as it is. Any other take is returned unchanged."""
    if not take.flat or take.one_camera or not take.confidence.any():
        return take
    picture = interpolate_gaps(take.positions[:, JOINT_OF_POINT][..., ::2] * (1, -1), np.zeros(2))
    visibility = least_of_ends((take.confidence[:, JOINT_OF_POINT] > 0).astype(float))
    flat = to_segments(picture)
    seen = network.observations(flat / _DISTANCE, np.full(visibility.shape, np.nan), visibility)
    vectors = network.estimate(seen, take.fps)[0]
    # The network answers at an adult's size, and a picture has any.
    own, adult = ((length(each[..., :2]) * visibility).sum(axis=1) for each in (flat, vectors))
    points = from_segments(moving_mean(vectors, round(take.fps / 15)))[..., 2] * (own / (adult + 1e-9))[:, None]
    depths = np.full((len(take), len(JOINTS)), np.nan)
    depths[:, JOINT_OF_POINT] = points
    hips, shoulders = (points[:, pair(joint)].mean(axis=1) for joint in ("hip", "shoulder"))
    for joint, share in (("pelvis", 0), ("spine", 0.5), ("chest", 1)):
        depths[:, JOINT[joint]] = hips + share * (shoulders - hips)
    for tail, head in enumerate(BONE_HEADS, 1):
        depths[:, tail] = np.where(np.isnan(depths[:, tail]), depths[:, head], depths[:, tail])
    positions = take.positions + nan_to_zero(depths - hips[:, None])[..., None] * (0, 1, 0)
    middle = np.nanmedian(take.positions, axis=(0, 1))
    return replace(take, positions=positions, one_camera=True, viewpoint=middle - (0, _DISTANCE, 0))
