"""Whether two methods really differ, tested on the same held-out takes with the dancer as the unit."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata, zscore

from ...statistics import holm, paired_p
from ..data.dataset import TrainingSet
from .metrics import Predictions, Resampled


class Difference(NamedTuple):
    """One method's figure minus the reference's."""

    method: str
    figure: str
    value: float
    low: float
    high: float
    """With `low`, the 95% interval, which is not corrected."""
    p: float
    p_holm: float | None = None
    """Corrected over the methods that are compared on this figure."""


def paired_differences(
    predictions: Mapping[str, Sequence[Predictions]],
    resampled: Mapping[str, Resampled],
    truth: TrainingSet,
    reference: str,
) -> list[Difference]:
    """Compare each other method with the `reference`, on each figure that these takes give."""
    terms = {method: _dancers_terms(runs, truth) for method, runs in predictions.items()}
    found = []
    for figure, own in terms[reference].items():
        if figure not in resampled[reference]:
            continue
        family = []
        for method in (each for each in terms if each != reference):
            value, *draws = resampled[method][figure] - resampled[reference][figure]
            low, high = np.nanpercentile(draws, [2.5, 97.5]).tolist()
            family.append(Difference(method, figure, float(value), low, high, paired_p(terms[method][figure] - own)))
        found += [each._replace(p_holm=p) for each, p in zip(family, holm([each.p for each in family]), strict=True)]
    return found


def _dancers_terms(runs: Sequence[Predictions], truth: TrainingSet) -> dict[str, np.ndarray]:
    """Split each figure into a term for each dancer, as a mean over the seeds. The figure grows with their sum."""
    terms = [_takes_terms(each, truth) for each in runs]
    return {name: np.bincount(truth.dancers, np.mean([each[name] for each in terms], axis=0)) for name in terms[0]}


def _takes_terms(predictions: Predictions, truth: TrainingSet) -> dict[str, np.ndarray]:
    terms = {"accuracy": (predictions.actions == truth.actions).astype(float)} if len(truth.action_names) > 1 else {}
    errors, products = np.where(truth.scored, predictions.scores - truth.scores, 0), np.zeros(len(truth.actions))
    for action in np.unique(truth.actions[truth.scored]):
        rows = truth.scored & (truth.actions == action)
        if np.ptp(predictions.scores[rows]) and np.ptp(truth.scores[rows]):
            products[rows] = zscore(rankdata(predictions.scores[rows])) * zscore(rankdata(truth.scores[rows]))
            products[rows] /= rows.sum()
    return terms | {"spearman": products, "rmse": errors**2, "mae": np.abs(errors)}
