"""The default method: ridge regression from a take's features to its dancer, with calibrated probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..motion.take import Take
from .features import FEATURE_COUNT, FEATURE_GROUPS, POSTURE, extract_features
from .normalisation import ALL_HERTZ, VISIBLE_HERTZ, normalise
from .scaling import scale_in_place
from .strangers import margin, rejection_threshold

_RIDGE = 0.01
_INTERCEPT_KERNEL = 100.0
"""Added to every product of two takes, it gives the regression an all but unpenalised intercept."""
_PRIOR_SCALE, _PRIOR_SPREAD = 13.0, 0.3
"""The prior of the logit scale: its median, and the standard deviation of its logarithm."""
_MIN_MARGIN = 0.2
_POSTURE_SHARES, _DEFAULT_POSTURE_SHARE = [0.025, 0.055, 0.15, 0.33, 0.6], 0.25


@dataclass(frozen=True, eq=False)
class RidgeClassifier:
    """A linear model from a take's scaled features to a score for each dancer."""

    centre: np.ndarray
    scale: np.ndarray
    weights: np.ndarray
    """(features, dancers)."""
    offsets: np.ndarray
    logit_scale: np.ndarray
    """One number, the inverse temperature, which turns scores into logits."""
    min_margin: np.ndarray
    """One number: a take with a smaller margin is a stranger's."""
    max_hertz: np.ndarray
    """One number: the quickest movement that it reads."""

    @property
    def dancer_count(self) -> int:
        """How many dancers it tells apart."""
        return len(self.offsets)

    def __post_init__(self) -> None:
        arrays = self.centre, self.scale, self.weights, self.offsets, self.logit_scale, self.min_margin, self.max_hertz
        shapes, count = [array.shape for array in arrays], self.dancer_count
        if shapes != [(FEATURE_COUNT,), (FEATURE_COUNT,), (FEATURE_COUNT, count), (count,), (), (), ()]:
            raise ValueError("The arrays of a ridge classifier do not fit together.")
        if not 0 < self.max_hertz <= ALL_HERTZ:
            raise ValueError("A ridge classifier reads some movement.")

    def describe(self, take: Take) -> np.ndarray:
        """Return the features that it reads from a take."""
        return extract_features(normalise(take, float(self.max_hertz)))

    def predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each dancer's probability and each take's margin, given features (takes, features)."""
        # A feature that a take lacks is taken as the mean.
        scaled = np.nan_to_num((features - self.centre) * self.scale, copy=False)
        scores, margins = _discount_outliers(scaled @ self.weights + self.offsets, (scaled**2).sum(axis=1))
        return np.exp(log_softmax(scores * self.logit_scale)), margins


class _Solution(NamedTuple):
    """The regression for one weight of posture, and how well it does on takes that are left out."""

    posture_share: float
    duals: np.ndarray
    """(takes, dancers): the dual coefficients, which give the weights as a mix of the takes."""
    margins: np.ndarray
    """Of each take whose dancer has another, had it been left out."""
    loss: float
    logit_scale: float


def fit_ridge(features: Sequence[np.ndarray], dancers: np.ndarray) -> RidgeClassifier:
    """Fit a ridge classifier. `dancers` numbers each take's dancer from 0.

    Leave-one-out cross-validation sets posture's weight, the logit scale and the margin that a known dancer needs.
    """
    scaled = np.array(features)
    centre, scale = scale_in_place(scaled, FEATURE_GROUPS)
    movement, posture = ((part @ part.T).astype(float) for part in np.split(scaled, [-POSTURE.size], axis=1))
    shares = _POSTURE_SHARES if np.bincount(dancers).max() > 1 else [_DEFAULT_POSTURE_SHARE]
    best = min((_solve(movement, posture, share, dancers) for share in shares), key=lambda solution: solution.loss)
    emphasis = np.full(FEATURE_COUNT, np.sqrt(1 - best.posture_share), np.float32)
    emphasis[-POSTURE.size :] = np.sqrt(best.posture_share)
    # A new take lies this much further from the centre than those that made it.
    inflation = ((len(dancers) + 1) / (len(dancers) - 1)) ** 0.5
    return RidgeClassifier(
        centre,
        scale * emphasis / inflation,
        weights=scaled.T @ best.duals.astype(np.float32) * (emphasis * inflation)[:, None],
        offsets=_INTERCEPT_KERNEL * best.duals.sum(axis=0),
        logit_scale=np.array(best.logit_scale),
        min_margin=np.array(rejection_threshold(best.margins, _MIN_MARGIN)),
        max_hertz=np.array(VISIBLE_HERTZ),
    )


def _solve(movement: np.ndarray, posture: np.ndarray, posture_share: float, dancers: np.ndarray) -> _Solution:
    kernel = (1 - posture_share) * movement + posture_share * posture
    targets = np.eye(dancers.max() + 1)[dancers]
    inverse = np.linalg.inv(kernel + _INTERCEPT_KERNEL + _RIDGE * np.eye(len(dancers)))
    duals, repeated = inverse @ targets, np.bincount(dancers)[dancers] > 1
    # Ridge regression gives every leave-one-out score without being fitted again.
    held_out = (targets - duals / np.diag(inverse)[:, None])[repeated]
    discounted, margins = _discount_outliers(held_out, np.diag(kernel)[repeated])

    def loss(log_ratio: float) -> float:
        cross_entropy = -(log_softmax(discounted * _PRIOR_SCALE * np.exp(log_ratio)) * targets[repeated]).sum()
        return cross_entropy + (log_ratio / _PRIOR_SPREAD) ** 2 / 2

    log_ratio = min(np.linspace(-1.5, 1.5, 31), key=loss)
    return _Solution(posture_share, duals, margins, loss(log_ratio), _PRIOR_SCALE * np.exp(log_ratio))


def _discount_outliers(scores: np.ndarray, squared_distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return scores and margins, shrunk for takes whose squared distance from the centre is over the usual 1."""
    weights = 1 / np.maximum(squared_distances, 1)
    return scores * weights[:, None], margin(scores) * weights


def log_softmax(logits: np.ndarray) -> np.ndarray:
    """Turn each row of logits into log probabilities."""
    return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
