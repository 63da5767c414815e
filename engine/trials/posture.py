"""Takes posture out of figures: each keeps its own movement, about the mean pose of the whole class."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..motion import quaternions as q
from ..motion.kinematics import ANKLES, Animation
from ..motion.series import unit

_UP = np.array([0.0, 0.0, 1.0])


def with_common_posture(figures: Sequence[Animation]) -> list[Animation]:
    """Turn each bone of each figure by a constant, so that its mean rotation is the same in all of them."""
    postures = np.array([_mean_rotation(each.rotations[:, 1:]) for each in figures])
    # A dancer who turns has no mean heading, so the root gives up only its lean.
    uprights = unit(np.array([q.rotate(q.inverse(each.rotations[:, 0]), _UP).mean(axis=0) for each in figures]))
    offsets = q.product(_mean_rotation(postures), q.inverse(postures))
    leans = q.swing(unit(uprights.mean(axis=0)), uprights)
    return [_reposed(*each) for each in zip(figures, leans, offsets, strict=True)]


def _mean_rotation(rotations: np.ndarray) -> np.ndarray:
    """Return the chordal mean (bones, 4) of rotations (n, bones, 4), which their signs do not affect."""
    return np.linalg.eigh(np.einsum("nbi,nbj->bij", rotations, rotations))[1][..., -1]


def _reposed(figure: Animation, lean: np.ndarray, offsets: np.ndarray) -> Animation:
    root, others = q.product(figure.rotations[:, :1], lean), q.product(offsets, figure.rotations[:, 1:])
    moved = replace(figure, rotations=np.concatenate([root, others], axis=1))
    before, after = (each.positions()[:, ANKLES, 2].min(axis=1) for each in (figure, moved))
    return replace(moved, pelvis=moved.pelvis + np.outer(before - after, _UP))
