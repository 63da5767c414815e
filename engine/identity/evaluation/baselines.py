"""What can be told without watching anybody dance. A method that does no better has learnt nothing of style."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...motion.series import interpolate_gaps, length, rotate_z, unit
from ...motion.skeleton import bone_vectors
from ...motion.take import Take
from ..normalisation import ALL_HERTZ, TAPER_HERTZ, VISIBLE_HERTZ, NormalisedTake, low_pass, normalise
from ..ridge import log_softmax
from ..strangers import margin

_SAMPLED_FRAMES = 9
_NOISE = 0.003
"""Metres, or radians: a sensor's noise. Cleaning holds bones at one length, which would leave no spread at all."""


def bone_lengths(take: Take) -> np.ndarray:
    """Return the dancer's build, in a few frames."""
    return _sample_frames(length(bone_vectors(take.positions)))


def floor_position(take: Take) -> np.ndarray:
    """Return where the dancer is in a few frames, for a take that is still in the room's own space."""
    return _sample_frames(take.positions[:, 0, :2])


def still_frames(take: NormalisedTake) -> np.ndarray:
    """Return the opening poses, in which a dancer stands as they always do and gives most away."""
    return _sample_frames(rotate_z(take.directions, -take.heading[:, None])[:_SAMPLED_FRAMES])


def without_posture(takes: Sequence[NormalisedTake]) -> list[NormalisedTake]:
    """Return each take moving as it did, but about the median pose of them all."""
    poses, common = _median_poses(takes)
    return [
        replace(take, directions=unit(take.directions - pose + common)) for take, pose in zip(takes, poses, strict=True)
    ]


def jitter(takes: Sequence[Take], visible: Sequence[NormalisedTake]) -> Iterator[NormalisedTake]:
    """Yield what each take has above `VISIBLE_HERTZ`, about the median pose of the `visible` ones.

    Nobody could see it, but a tracker's noise depends on a person's clothes and build, and on the day.
    """
    common = _median_poses(visible)[1]
    for whole in (normalise(take, ALL_HERTZ) for take in takes):
        parts = whole.directions, whole.heading, whole.travel
        directions, heading, travel = (each - low_pass(each, VISIBLE_HERTZ + TAPER_HERTZ) for each in parts)
        yield NormalisedTake(unit(common + directions), heading, travel)


def _median_poses(takes: Sequence[NormalisedTake]) -> tuple[np.ndarray, np.ndarray]:
    """Return each take's median pose, and the median of those."""
    poses = np.array([np.median(take.directions, axis=0) for take in takes])
    return poses, np.median(interpolate_gaps(poses), axis=0)


@dataclass(frozen=True, eq=False)
class LinearDiscriminant:
    """Linear discriminant analysis that learns from several frames of a take, and is shown only the first."""

    weights: np.ndarray
    offsets: np.ndarray

    def predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each dancer's probability and each take's margin, from frame 0 of (takes, frames, features)."""
        probabilities = np.exp(log_softmax(features[:, 0] @ self.weights + self.offsets))
        return probabilities, margin(probabilities)


def fit_discriminant(features: Sequence[np.ndarray], dancers: np.ndarray) -> LinearDiscriminant:
    """Fit a linear discriminant. `dancers` numbers each take's dancer from 0."""
    samples = np.array(features)
    means = np.array([samples[dancers == dancer].mean(axis=(0, 1)) for dancer in range(dancers.max() + 1)])
    within = np.cov(np.vstack(list(samples - means[dancers, None])), rowvar=False)
    weights = np.linalg.solve(within + _NOISE**2 * np.eye(len(within)), means.T)
    return LinearDiscriminant(weights, -(means.T * weights).sum(axis=0) / 2)


def _sample_frames(values: np.ndarray) -> np.ndarray:
    frames = np.linspace(0, len(values) - 1, _SAMPLED_FRAMES).astype(int)
    return interpolate_gaps(values)[frames].reshape(_SAMPLED_FRAMES, -1)
