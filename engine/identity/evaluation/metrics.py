"""The metrics of the predictions made in cross-validation: accuracy, calibration and open-set recognition."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...statistics import widened_to_wilson

_BIN_EDGES = (0.0, 0.5, 0.7, 0.9, 0.99, 1.0)
_RESAMPLES = 2000


class Predictions(NamedTuple):
    """What one model said of the takes that it was tested on."""

    takes: np.ndarray
    """Their numbers in the group."""
    truth: np.ndarray
    enrolled: np.ndarray
    """False for a take whose dancer the model has never seen."""
    probabilities: np.ndarray
    """(takes, dancers)."""
    margins: np.ndarray
    """Less the model's threshold, so below 0 where it said "nobody I know"."""
    importance: np.ndarray | None


class CalibrationBin(NamedTuple):
    """The predictions whose probability lay from `low` to `high`: how many, their mean, and the share correct."""

    low: float
    high: float
    size: int
    confidence: float
    accuracy: float


class OpenSetMetrics(NamedTuple):
    """How well a method tells strangers from enrolled dancers."""

    turned_away: float
    """The share of strangers' takes that were called unknown."""
    let_in: float
    """The share of enrolled dancers' takes that were called known."""
    auc: float


@dataclass(frozen=True, eq=False)
class MethodResult:
    """How one method or baseline did on one group of dancers."""

    group: str
    method: str
    is_baseline: bool
    dancers: list[str]
    held_out: Sequence[Predictions]
    """One for each split."""
    takes: int
    """How many different takes the accuracy is about."""
    accuracy: float
    interval: tuple[float, float]
    """At 95%."""
    probabilities: np.ndarray
    """(dancers, dancers): the mean that each column's dancer was given, for takes of each row's. NaN if untested."""
    calibration: list[CalibrationBin]
    strangers: OpenSetMetrics | None
    importance: np.ndarray | None
    """A forest's, as (seconds, joints)."""

    @property
    def calibration_error(self) -> float:
        """The mean gap between the probability claimed and the share of right answers."""
        gaps = [abs(each.confidence - each.accuracy) for each in self.calibration]
        return float(np.average(gaps, weights=[each.size for each in self.calibration]))


def summarise(
    group: str,
    method: str,
    is_baseline: bool,
    dancers: list[str],
    closed_set: Sequence[Predictions],
    open_set: Sequence[Predictions],
) -> MethodResult:
    """Pool the splits' predictions. `open_set` are the splits in which some people were held out as strangers."""
    truth = np.concatenate([split.truth[split.enrolled] for split in closed_set])
    probabilities = np.vstack([split.probabilities[split.enrolled] for split in closed_set])
    correct, one_hot = probabilities.argmax(axis=1) == truth, np.eye(len(dancers))[truth]
    tested = one_hot.sum(axis=0)
    takes = len(np.unique(np.concatenate([split.takes[split.enrolled] for split in closed_set])))
    importances = [split.importance for split in closed_set if split.importance is not None]
    return MethodResult(
        group,
        method,
        is_baseline,
        dancers,
        held_out=closed_set,
        takes=takes,
        accuracy=float(correct.mean()),
        interval=_interval((correct @ one_hot)[tested > 0], tested[tested > 0], takes),
        probabilities=one_hot.T @ probabilities / np.where(tested > 0, tested, np.nan)[:, None],
        calibration=_calibration_bins(probabilities.max(axis=1), correct),
        strangers=_open_set_metrics(open_set) if open_set else None,
        importance=np.mean(importances, axis=0) if importances else None,
    )


def _interval(correct: np.ndarray, tested: np.ndarray, takes: int) -> tuple[float, float]:
    """Return the accuracy's 95% interval, by a bootstrap over dancers, whose own takes are not independent."""
    picks = np.random.default_rng(0).integers(len(correct), size=(_RESAMPLES, len(correct)))
    low, high = np.percentile(correct[picks].sum(axis=1) / tested[picks].sum(axis=1), [2.5, 97.5])
    return widened_to_wilson(low, high, correct.sum() / tested.sum(), takes)


def _calibration_bins(confidence: np.ndarray, correct: np.ndarray) -> list[CalibrationBin]:
    bins = np.digitize(confidence, _BIN_EDGES[1:-1])
    return [
        CalibrationBin(low, high, int(inside.sum()), float(confidence[inside].mean()), float(correct[inside].mean()))
        for index, (low, high) in enumerate(pairwise(_BIN_EDGES))
        if (inside := bins == index).any()
    ]


def _open_set_metrics(open_set: Sequence[Predictions]) -> OpenSetMetrics | None:
    from sklearn.metrics import roc_auc_score

    enrolled = np.concatenate([split.enrolled for split in open_set])
    margins = np.concatenate([split.margins for split in open_set])
    if enrolled.all() or not enrolled.any():
        return None
    known = margins >= 0
    turned_away, let_in = float(1 - known[~enrolled].mean()), float(known[enrolled].mean())
    return OpenSetMetrics(turned_away, let_in, roc_auc_score(enrolled, margins))
