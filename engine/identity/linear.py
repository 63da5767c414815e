"""The default method: ridge regression from a take's features to its dancer, with calibrated probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..motion.take import Take
from .bearing import bearing
from .features import FEATURE_COUNT, describe
from .scaling import Scaling, scale_in_place
from .strangers import lead, least_known_lead

_RIDGE = 0.01
_FREE_OFFSET = 100.0
"""Added to every product of two takes, it gives the regression an all but unpenalised intercept."""
_USUAL_SHARPNESS, _SHARPNESS_DOUBT = 14.0, 0.3
"""What the sharpness is believed to be before any take has been held out, and the spread of its logarithm."""
_LEAST_LEAD = 0.22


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
        return describe(bearing(take))

    def weigh(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For (takes, features): each dancer's probability, and each take's lead."""
        scaled = Scaling(self.centre, self.scale).applied(features)
        scores = scaled @ self.weights + self.offsets
        return np.exp(log_shares(_tempered(scores, (scaled**2).sum(axis=1)) * self.sharpness)), lead(scores)


def fit_linear(features: Sequence[np.ndarray], dancers: np.ndarray) -> Linear:
    """`dancers` numbers each take's dancer from 0."""
    scaled = np.array(features)
    scaling = scale_in_place(scaled)
    products = (scaled @ scaled.T).astype(float)
    targets = np.eye(dancers.max() + 1)[dancers]
    inverse = np.linalg.inv(products + _FREE_OFFSET + _RIDGE * np.eye(len(dancers)))
    pulls = inverse @ targets
    # What each take would have scored had it been left out, which ridge regression gives without fitting again.
    repeated = np.bincount(dancers)[dancers] > 1
    held_out = (targets - pulls / np.diag(inverse)[:, None])[repeated]
    return Linear(
        *scaling,
        weights=scaled.T @ pulls.astype(np.float32),
        offsets=_FREE_OFFSET * pulls.sum(axis=0),
        sharpness=np.array(_best_sharpness(_tempered(held_out, np.diag(products)[repeated]), dancers[repeated])),
        least_lead=np.array(least_known_lead(held_out, _LEAST_LEAD)),
    )


def _tempered(scores: np.ndarray, oddness: np.ndarray) -> np.ndarray:
    """A take that lies further from the enrolled ones than they do from each other earns less trust."""
    return scores / np.maximum(oddness, 1)[:, None]


def _best_sharpness(scores: np.ndarray, dancers: np.ndarray) -> float:
    def loss(stretch: float) -> float:
        shares = log_shares(scores * _USUAL_SHARPNESS * np.exp(stretch))
        return (stretch / _SHARPNESS_DOUBT) ** 2 / 2 - shares[np.arange(len(dancers)), dancers].sum()

    return _USUAL_SHARPNESS * float(np.exp(min(np.linspace(-2, 2, 81), key=loss)))


def log_shares(odds: np.ndarray) -> np.ndarray:
    return odds - np.logaddexp.reduce(odds, axis=1, keepdims=True)
