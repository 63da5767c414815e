"""The metrics of a method's held-out predictions, with bootstrap intervals over the dancers."""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from ..data.dataset import TrainingSet

_RESAMPLES = 300


class Predictions:
    """One method's held-out results, with a row for each take. NaN where a take was not put to a test."""

    def __init__(self, takes: int) -> None:
        self.actions = np.zeros(takes, int)
        self.scores, self.uncertainties, self.familiar, self.seconds = np.full((4, takes), np.nan)
        self.found_fault, self.shuffled_correlation = np.full((2, takes), np.nan)
        self.repair_gains = np.full((takes, 3), np.nan)
        """As `faithfulness.repair_gains` gives them, on the sheet's scale."""
        self.curves: list[list[dict[str, float]]] = []
        """One for each fold."""

    def mean_losses(self) -> list[float]:
        """Return each epoch's training loss, as a mean over the folds."""
        return np.mean([[epoch["loss"] for epoch in curve] for curve in self.curves], axis=0).tolist()


class Metric(NamedTuple):
    """A measured value and its uncertainty."""

    value: float
    low: float
    high: float
    """With `low`, the 95% interval."""


def compute_metrics(predictions: Predictions, truth: TrainingSet, pass_mark: float, seed: int = 0) -> dict[str, Metric]:
    """Compute every metric that these takes can give. A take scored under the `pass_mark` counts as faulty."""
    rng = np.random.default_rng(seed)
    takes = [np.flatnonzero(truth.dancers == dancer) for dancer in np.unique(truth.dancers)]
    draws = rng.integers(len(takes), size=(_RESAMPLES, len(takes)))
    samples = [np.concatenate([takes[dancer] for dancer in draw]) for draw in draws]
    overall = _metrics_of(predictions, truth, np.concatenate(takes), pass_mark)
    resampled = [_metrics_of(predictions, truth, rows, pass_mark) for rows in samples]
    return {
        name: Metric(value, *np.nanpercentile([each[name] for each in resampled], [2.5, 97.5]).tolist())
        for name, value in overall.items()
        if np.isfinite(value)
    }


def confusion_matrix(true: np.ndarray, predicted: np.ndarray, actions: int) -> np.ndarray:
    """Count the takes by (true action, predicted action)."""
    return np.bincount(true * actions + predicted, minlength=actions * actions).reshape(actions, actions)


def _metrics_of(predictions: Predictions, truth: TrainingSet, rows: np.ndarray, pass_mark: float) -> dict[str, float]:
    counts = confusion_matrix(truth.actions[rows], predictions.actions[rows], len(truth.action_names))
    present = counts.any(axis=1)
    correct, true, predicted = counts.diagonal()[present], counts.sum(axis=1)[present], counts.sum(axis=0)[present]
    low, high = truth.scale
    scored = rows[truth.scored[rows]]
    scores, true_scores = predictions.scores[scored], (low + (high - low) * truth.grades[scored]).round(9)
    errors, failed, faulty = np.abs(scores - true_scores), scores < pass_mark, true_scores < pass_mark
    actions = truth.actions[scored]
    spearmans = [_spearman(scores[actions == action], true_scores[actions == action]) for action in set(actions)]
    return {
        "accuracy": float(correct.sum() / len(rows)),
        "recall": _finite_mean(correct / true),
        "f1": _finite_mean(2 * correct / (true + predicted)),
        "rmse": _finite_mean(errors**2) ** 0.5,
        "mae": _finite_mean(errors),
        "spearman": _finite_mean(np.array(spearmans)),
        "agreement": _finite_mean(failed == faulty),
        "false_alarms": _finite_mean(failed[~faulty]),
        "missed_faults": _finite_mean(~failed[faulty]),
        "within_uncertainty": _finite_mean(np.heaviside(predictions.uncertainties[scored] - errors, 1)),
        "familiar": _finite_mean(predictions.familiar[rows]),
        "faults_found": _finite_mean(predictions.found_fault[rows]),
        "change_attended": _finite_mean(predictions.repair_gains[rows, 0]),
        "change_random": _finite_mean(predictions.repair_gains[rows, 1]),
        "best_repair": _finite_mean(predictions.repair_gains[rows, 2]),
        "scrambled_likeness": _finite_mean(predictions.shuffled_correlation[rows]),
        "milliseconds": 1000 * float(np.median(predictions.seconds[rows])),
    }


def _finite_mean(values: np.ndarray) -> float:
    finite = values[np.isfinite(values)]
    return float(finite.mean()) if len(finite) else np.nan


def _spearman(scores: np.ndarray, true_scores: np.ndarray) -> float:
    """Return the rank correlation: 0 if the scores are all equal, and NaN if the teacher's are."""
    if np.ptp(true_scores) == 0:
        return np.nan
    return float(np.corrcoef(rankdata(scores), rankdata(true_scores))[0, 1]) if np.ptp(scores) else 0.0
