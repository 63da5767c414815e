"""The metrics of a method's held-out predictions, with bootstrap intervals over the dancers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...statistics import bootstrap_samples, finite_mean, spearman_within, widened_to_wilson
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
    """With `low`, the 95% interval from resampling the dancers. A share's is at least as wide as Wilson's."""
    lowest: float
    highest: float
    """With `lowest`, its range over the seeds."""


def resample_figures(runs: Sequence[Predictions], truth: TrainingSet, pass_mark: float, seed: int = 0) -> Resampled:
    """Compute every figure that these takes can give. A take scored under the `pass_mark` counts as faulty."""
    samples = bootstrap_samples(truth.dancers, _RESAMPLES, seed)
    figures = [[_metrics_of(run, truth, rows, pass_mark) for run in runs] for rows in samples]
    means = {
        name: np.array([finite_mean(np.array([run[name] for run in sample])) for sample in figures])
        for name in figures[0][0]
    }
    return {name: values for name, values in means.items() if np.isfinite(values[0])}


def compute_metrics(
    runs: Sequence[Predictions], resampled: Resampled, truth: TrainingSet, pass_mark: float
) -> dict[str, Metric]:
    """Give each figure its interval, and its range over the seeds."""
    by_seed = [_metrics_of(run, truth, np.arange(len(truth.takes)), pass_mark) for run in runs]
    sizes, metrics = _share_sizes(runs, truth, pass_mark), {}
    for name, values in resampled.items():
        low, high = np.nanpercentile(values[1:], [2.5, 97.5]).tolist()
        if name in sizes:
            low, high = widened_to_wilson(low, high, values[0], sizes[name])
        over_seeds = np.nanpercentile([each[name] for each in by_seed], [0, 100]).tolist()
        metrics[name] = Metric(float(values[0]), low, high, *over_seeds)
    return metrics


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
    return {
        "accuracy": float(correct.sum() / len(rows)),
        "recall": finite_mean(correct / true),
        "f1": finite_mean(2 * correct / (true + predicted)),
        "rmse": finite_mean(errors**2) ** 0.5,
        "mae": finite_mean(errors),
        "spearman": spearman_within(scores, true_scores, truth.actions[scored]),
        "agreement": finite_mean(failed == faulty),
        "false_alarms": finite_mean(failed[~faulty]),
        "missed_faults": finite_mean(~failed[faulty]),
        "within_uncertainty": finite_mean(np.heaviside(predictions.uncertainties[scored] - errors, 1)),
        "familiar": finite_mean(predictions.familiar[rows]),
        "faults_found": finite_mean(predictions.found_fault[rows]),
        "change_attended": finite_mean(predictions.repair_gains[rows, 0]),
        "change_random": finite_mean(predictions.repair_gains[rows, 1]),
        "best_repair": finite_mean(predictions.repair_gains[rows, 2]),
        "scrambled_likeness": finite_mean(predictions.shuffled_correlation[rows]),
        "milliseconds": 1000 * float(np.median(predictions.seconds[rows])),
    }


def _share_sizes(runs: Sequence[Predictions], truth: TrainingSet, pass_mark: float) -> dict[str, int]:
    """Count the takes behind each figure that is a share."""
    scored, faulty = int(truth.scored.sum()), int((truth.scores[truth.scored] < pass_mark).sum())
    probed = {"faults_found": [run.found_fault for run in runs], "best_repair": [r.repair_gains[:, 2] for r in runs]}
    sizes = dict.fromkeys(("accuracy", "recall", "f1", "familiar"), len(truth.takes))
    sizes |= {"agreement": scored, "within_uncertainty": scored, "false_alarms": scored - faulty}
    return (
        sizes
        | {"missed_faults": faulty}
        | {name: int(np.isfinite(each).any(axis=0).sum()) for name, each in probed.items()}
    )
