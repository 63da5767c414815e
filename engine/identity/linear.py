"""The default method: ridge regression from a take's features to its dancer, with calibrated probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..motion.take import Take
from .features import FEATURE_COUNT, POSTURE, describe
from .normalisation import normalise
from .scaling import Scaling, scale_in_place
from .strangers import lead, least_known_lead

_RIDGE = 0.01
_FREE_OFFSET = 100.0
"""Added to every product of two takes, it gives the regression an all but unpenalised intercept."""
_USUAL_SHARPNESS, _SHARPNESS_DOUBT = 13.0, 0.3
"""What the sharpness is believed to be before any take has been held out, and the spread of its logarithm."""
_LEAST_LEAD = 0.2
_POSTURE_SHARES, _UNTESTED_POSTURE_SHARE = [0.025, 0.055, 0.15, 0.33, 0.6], 0.25


@dataclass(frozen=True, eq=False)
class Linear:
    centre: np.ndarray
    scale: np.ndarray
    weights: np.ndarray
    """(features, dancers)."""
    offsets: np.ndarray
    sharpness: np.ndarray
    """One number, which turns scores into log odds."""
    least_lead: np.ndarray

    @property
    def dancer_count(self) -> int:
        return len(self.offsets)

    def __post_init__(self) -> None:
        shapes = [array.shape for array in vars(self).values()]
        count = self.dancer_count
        if shapes != [(FEATURE_COUNT,), (FEATURE_COUNT,), (FEATURE_COUNT, count), (count,), (), ()]:
            raise ValueError("The arrays of a linear model do not fit together.")

    def describe(self, take: Take) -> np.ndarray:
        return describe(normalise(take))

    def weigh(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For (takes, features): each dancer's probability, and each take's lead."""
        scaled = Scaling(self.centre, self.scale).applied(features)
        scores, leads = _tempered(scaled @ self.weights + self.offsets, (scaled**2).sum(axis=1))
        return np.exp(log_shares(scores * self.sharpness)), leads


class _Solution(NamedTuple):
    posture_share: float
    pulls: np.ndarray
    """(takes, dancers): the weights, as a mix of the takes."""
    leads: np.ndarray
    """Of each take whose dancer has another, had it been left out."""
    loss: float
    sharpness: float


def fit_linear(features: Sequence[np.ndarray], dancers: np.ndarray) -> Linear:
    """`dancers` numbers each take's dancer from 0. Posture counts for as much as the held-out takes show it should."""
    scaled = np.array(features)
    centre, scale = scale_in_place(scaled)
    movement, posture = ((part @ part.T).astype(float) for part in np.split(scaled, [-POSTURE.size], axis=1))
    shares = _POSTURE_SHARES if np.bincount(dancers).max() > 1 else [_UNTESTED_POSTURE_SHARE]
    best = min((_solved(movement, posture, share, dancers) for share in shares), key=lambda solution: solution.loss)
    emphasis = np.full(FEATURE_COUNT, np.sqrt(1 - best.posture_share), np.float32)
    emphasis[-POSTURE.size :] = np.sqrt(best.posture_share)
    # A new take lies this much further from the centre than those that made it.
    novelty = ((len(dancers) + 1) / (len(dancers) - 1)) ** 0.5
    return Linear(
        centre,
        scale * emphasis / novelty,
        weights=scaled.T @ best.pulls.astype(np.float32) * (emphasis * novelty)[:, None],
        offsets=_FREE_OFFSET * best.pulls.sum(axis=0),
        sharpness=np.array(best.sharpness),
        least_lead=np.array(least_known_lead(best.leads, _LEAST_LEAD)),
    )


def _solved(movement: np.ndarray, posture: np.ndarray, posture_share: float, dancers: np.ndarray) -> _Solution:
    products = (1 - posture_share) * movement + posture_share * posture
    targets = np.eye(dancers.max() + 1)[dancers]
    inverse = np.linalg.inv(products + _FREE_OFFSET + _RIDGE * np.eye(len(dancers)))
    pulls, repeated = inverse @ targets, np.bincount(dancers)[dancers] > 1
    # Ridge regression gives every leave-one-out score without being fitted again.
    held_out = (targets - pulls / np.diag(inverse)[:, None])[repeated]
    tempered, leads = _tempered(held_out, np.diag(products)[repeated])

    def loss(stretch: float) -> float:
        surprise = -(log_shares(tempered * _USUAL_SHARPNESS * np.exp(stretch)) * targets[repeated]).sum()
        return surprise + (stretch / _SHARPNESS_DOUBT) ** 2 / 2

    stretch = min(np.linspace(-1.5, 1.5, 31), key=loss)
    return _Solution(posture_share, pulls, leads, loss(stretch), _USUAL_SHARPNESS * np.exp(stretch))


def _tempered(scores: np.ndarray, oddness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scores and leads. `oddness` is a take's squared distance from the centre, and beyond the usual 1 costs trust."""
    trust = 1 / np.maximum(oddness, 1)
    return scores * trust[:, None], lead(scores) * trust


def log_shares(odds: np.ndarray) -> np.ndarray:
    return odds - np.logaddexp.reduce(odds, axis=1, keepdims=True)
