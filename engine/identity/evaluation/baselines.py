"""What can be told without watching anybody dance. A method that does no better has learnt nothing of style."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...motion.series import interpolate_gaps, length, rotate_z, unit
from ...motion.skeleton import bone_steps
from ...motion.take import Take
from ..linear import log_shares
from ..normalisation import NormalisedTake
from ..strangers import lead

_GLIMPSES = 9
_FINEST = 0.003
"""Metres, or radians: a sensor's noise. Cleaning holds bones at one length, which would leave no spread at all."""


def build(take: Take) -> np.ndarray:
    return _glimpses(length(bone_steps(take.positions)))


def position(take: Take) -> np.ndarray:
    """Where on the floor, for a take that is still in the room's own space."""
    return _glimpses(take.positions[:, 0, :2])


def still_frames(body: NormalisedTake) -> np.ndarray:
    """From the opening, where a dancer stands as they always do and gives most away."""
    return _glimpses(rotate_z(body.directions, -body.heading[:, None])[:_GLIMPSES])


def without_posture(bodies: Sequence[NormalisedTake]) -> list[NormalisedTake]:
    """Each take moving as it did, but about the median pose of them all."""
    poses = np.array([np.median(body.directions, axis=0) for body in bodies])
    common = np.median(interpolate_gaps(poses), axis=0)
    return [
        replace(body, directions=unit(body.directions - pose + common))
        for body, pose in zip(bodies, poses, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class Glance:
    """Linear discriminant analysis that learns from several frames of a take, and is shown only the first."""

    weights: np.ndarray
    offsets: np.ndarray

    def weigh(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = np.exp(log_shares(features[:, 0] @ self.weights + self.offsets))
        return shares, lead(shares)


def fit_glance(features: Sequence[np.ndarray], dancers: np.ndarray) -> Glance:
    glimpses = np.array(features)
    means = np.array([glimpses[dancers == dancer].mean(axis=(0, 1)) for dancer in range(dancers.max() + 1)])
    within = np.cov(np.vstack(list(glimpses - means[dancers, None])), rowvar=False)
    weights = np.linalg.solve(within + _FINEST**2 * np.eye(len(within)), means.T)
    return Glance(weights, -(means.T * weights).sum(axis=0) / 2)


def _glimpses(values: np.ndarray) -> np.ndarray:
    frames = np.linspace(0, len(values) - 1, _GLIMPSES).astype(int)
    return interpolate_gaps(values)[frames].reshape(_GLIMPSES, -1)
