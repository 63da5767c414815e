"""What a method's held-out answers come to, with intervals from resampling the dancers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from ..data.dataset import Syllabus

_RESAMPLES = 300


@dataclass(frozen=True, eq=False)
class Answers:
    """One row for each take. NaN where a take was not put to a test."""

    actions: np.ndarray
    scores: np.ndarray
    uncertainties: np.ndarray
    familiar: np.ndarray
    seconds: np.ndarray
    found_fault: np.ndarray
    scrambled_likeness: np.ndarray
    replacement_changes: np.ndarray
    """(takes, 2): for the most attended part, and for a random one."""
    curves: list[list[dict[str, float]]]
    """One for each fold."""

    @staticmethod
    def blank(takes: int) -> "Answers":
        scores, uncertainties, familiar, seconds, found, likeness = np.full((6, takes), np.nan)
        changes = np.full((takes, 2), np.nan)
        return Answers(np.zeros(takes, int), scores, uncertainties, familiar, seconds, found, likeness, changes, [])

    def mean_losses(self) -> list[float]:
        return np.mean([[epoch["loss"] for epoch in curve] for curve in self.curves], axis=0).tolist()


class Figure(NamedTuple):
    value: float
    low: float
    high: float
    """With `low`, the 95% interval."""


def compute_metrics(answers: Answers, truth: Syllabus, pass_mark: float, seed: int = 0) -> dict[str, Figure]:
    """Every figure that these takes can give. A take scored under the `pass_mark` counts as faulty."""
    random = np.random.default_rng(seed)
    takes = [np.flatnonzero(truth.dancers == dancer) for dancer in np.unique(truth.dancers)]
    samples = [
        np.concatenate([takes[i] for i in row]) for row in random.integers(len(takes), size=(_RESAMPLES, len(takes)))
    ]
    whole, *resampled = (_measured(answers, truth, rows, pass_mark) for rows in (np.concatenate(takes), *samples))
    return {
        name: Figure(value, *np.nanpercentile([each[name] for each in resampled], [2.5, 97.5]).tolist())
        for name, value in whole.items()
        if np.isfinite(value)
    }


def confusion(true: np.ndarray, named: np.ndarray, actions: int) -> np.ndarray:
    """Counts (true action, named action)."""
    return np.bincount(true * actions + named, minlength=actions * actions).reshape(actions, actions)


def _measured(answers: Answers, truth: Syllabus, rows: np.ndarray, pass_mark: float) -> dict[str, float]:
    counts = confusion(truth.actions[rows], answers.actions[rows], len(truth.action_names))
    present = counts.any(axis=1)
    right, true, named = counts.diagonal()[present], counts.sum(axis=1)[present], counts.sum(axis=0)[present]
    low, high = truth.scale
    marked = rows[truth.marked[rows]]
    given, teachers = answers.scores[marked], (low + (high - low) * truth.grades[marked]).round(9)
    errors, failed, faulty = np.abs(given - teachers), given < pass_mark, teachers < pass_mark
    actions = truth.actions[marked]
    return {
        "accuracy": float(right.sum() / len(rows)),
        "recall": _mean(right / true),
        "f1": _mean(2 * right / (true + named)),
        "rmse": _mean(errors**2) ** 0.5,
        "mae": _mean(errors),
        "spearman": _mean(np.array([_spearman(given[actions == a], teachers[actions == a]) for a in set(actions)])),
        "agreement": _mean(failed == faulty),
        "false_alarms": _mean(failed[~faulty]),
        "missed_faults": _mean(~failed[faulty]),
        "within_uncertainty": _mean(np.heaviside(answers.uncertainties[marked] - errors, 1)),
        "familiar": _mean(answers.familiar[rows]),
        "faults_found": _mean(answers.found_fault[rows]),
        "change_attended": (high - low) * _mean(answers.replacement_changes[rows, 0]),
        "change_random": (high - low) * _mean(answers.replacement_changes[rows, 1]),
        "scrambled_likeness": _mean(answers.scrambled_likeness[rows]),
        "milliseconds": 1000 * float(np.median(answers.seconds[rows])),
    }


def _mean(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else np.nan


def _spearman(given: np.ndarray, teachers: np.ndarray) -> float:
    """Scores that tell no takes apart earn 0. Where the teacher tells none apart there is nothing to earn."""
    if np.ptp(teachers) == 0:
        return np.nan
    return float(np.corrcoef(rankdata(given), rankdata(teachers))[0, 1]) if np.ptp(given) else 0.0
