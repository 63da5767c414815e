"""The metrics of a method's held-out predictions, with bootstrap intervals over the dancers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from ..data.dataset import TrainingSet

_RESAMPLES = 300
CURVES = ("accuracy", "recall", "f1", "rmse", "mae", "spearman", "agreement", "milliseconds")
"""The figures that are followed from epoch to epoch, beside the training loss."""

Resampled = dict[str, np.ndarray]
"""For each figure, its value and then its value in each bootstrap sample. Every method has the same samples."""


class Predictions:
    """One method's held-out results from one seed, with a row for each take. NaN where a take was not put to a test."""

    def __init__(self, takes: int) -> None:
        self.actions, self.folds = np.zeros((2, takes), int)
        self.scores, self.uncertainties, self.familiar, self.seconds = np.full((4, takes), np.nan)
        self.withheld = np.full(takes, "", object)
        self.found_fault, self.shuffled_correlation = np.full((2, takes), np.nan)
        self.repair_gains = np.full((takes, 3), np.nan)
        """As `faithfulness.repair_gains` gives them, on the sheet's scale."""
        self.losses: list[list[float]] = []
        """For each fold, each epoch's training loss."""
        self.epochs: list[Predictions] = []
        """What the learnt layers alone said after each epoch."""


class Metric(NamedTuple):
    """A measured value, as a mean over the seeds, and its uncertainty."""

    value: float
    low: float
    high: float
    """With `low`, the 95% interval from resampling the dancers."""
    lowest: float
    highest: float
    """With `lowest`, its range over the seeds."""


def resample_figures(runs: Sequence[Predictions], truth: TrainingSet, pass_mark: float, seed: int = 0) -> Resampled:
    """Compute every figure that these takes can give. A take scored under the `pass_mark` counts as faulty."""
    takes = [np.flatnonzero(truth.dancers == dancer) for dancer in np.unique(truth.dancers)]
    draws = np.random.default_rng(seed).integers(len(takes), size=(_RESAMPLES, len(takes)))
    samples = [np.concatenate([takes[dancer] for dancer in draw]) for draw in (range(len(takes)), *draws)]
    figures = [[_metrics_of(run, truth, rows, pass_mark) for run in runs] for rows in samples]
    means = {
        name: np.array([_finite_mean(np.array([run[name] for run in sample])) for sample in figures])
        for name in figures[0][0]
    }
    return {name: values for name, values in means.items() if np.isfinite(values[0])}


def compute_metrics(
    runs: Sequence[Predictions], resampled: Resampled, truth: TrainingSet, pass_mark: float
) -> dict[str, Metric]:
    """Give each figure its interval, and its range over the seeds."""
    by_seed = [_metrics_of(run, truth, np.arange(len(truth.takes)), pass_mark) for run in runs]
    return {
        name: Metric(
            float(values[0]),
            *np.nanpercentile(values[1:], [2.5, 97.5]).tolist(),
            *np.nanpercentile([each[name] for each in by_seed], [0, 100]).tolist(),
        )
        for name, values in resampled.items()
    }


def learning_curves(run: Predictions, truth: TrainingSet, pass_mark: float) -> dict[str, list[float]]:
    """Return the training loss after each epoch, as a mean over the folds, and those `CURVES` that the takes give."""
    epochs = [_metrics_of(each, truth, np.arange(len(truth.takes)), pass_mark) for each in run.epochs]
    curves = {name: [each[name] for each in epochs] for name in CURVES}
    known = {name: curve for name, curve in curves.items() if np.isfinite(curve).any()}
    return {"loss": np.mean(run.losses, axis=0).tolist()} | known


def confusion_matrix(true: np.ndarray, predicted: np.ndarray, actions: int) -> np.ndarray:
    """Count the takes by (true action, predicted action)."""
    return np.bincount(true * actions + predicted, minlength=actions * actions).reshape(actions, actions)


def _metrics_of(predictions: Predictions, truth: TrainingSet, rows: np.ndarray, pass_mark: float) -> dict[str, float]:
    counts = confusion_matrix(truth.actions[rows], predictions.actions[rows], len(truth.action_names))
    present = counts.any(axis=1)
    correct, true, predicted = counts.diagonal()[present], counts.sum(axis=1)[present], counts.sum(axis=0)[present]
    scored = rows[truth.scored[rows]]
    scores, true_scores = predictions.scores[scored], truth.scores[scored]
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
