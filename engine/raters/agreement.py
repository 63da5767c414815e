"""Holds each rater, and each method in that rater's place, against the mean of the other raters.

So a rater and a method face the same reference on the same takes, and neither is part of it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..statistics import bootstrap_samples, finite_mean, spearman_within, widened_to_wilson
from .panel import Panel

METRICS = ("spearman", "mae", "agreement", "false_alarms", "missed_faults")
ANY_RATER = "A rater, on average"
_RESAMPLES = 300


class Scores(NamedTuple):
    """What a method gave the panel's takes."""

    values: np.ndarray
    """(seeds, takes)."""
    pass_mark: float | None = None
    """Its own, if it scores on another scale than the raters."""


class Estimate(NamedTuple):
    """A metric with its 95% interval, from resampling the dancers."""

    value: float
    low: float
    high: float


class Agreement(NamedTuple):
    """Metrics by who gave the scores, and then by name. One that the takes cannot give is left out."""

    metrics: dict[str, dict[str, Estimate]]
    gaps: dict[str, dict[str, Estimate]]
    """Each method's, less those of `ANY_RATER`."""


def measure_agreement(panel: Panel, methods: Mapping[str, Scores], seed: int = 0) -> Agreement:
    """Measure each rater, the average rater and each method."""
    references, samples = panel.others_mean().T, bootstrap_samples(panel.dancers, _RESAMPLES, seed)

    def resampled(scores: np.ndarray, pass_mark: float | None, reference: np.ndarray) -> np.ndarray:
        rated = (rows[np.isfinite(reference[rows])] for rows in samples)
        return np.array([_metrics(panel, rows, scores, pass_mark, reference) for rows in rated])

    raters = [resampled(own, None, others) for own, others in zip(panel.ratings.T, references, strict=True)]
    average, sizes = _mean(raters), np.array([_share_sizes(panel, each) for each in references])
    found = {
        name: _mean([resampled(run, each.pass_mark, others) for run in each.values for others in references])
        for name, each in methods.items()
    }
    metrics = dict(zip(panel.raters, map(_estimates, raters, sizes), strict=True))
    metrics |= {name: _estimates(each, sizes.max(axis=0)) for name, each in ({ANY_RATER: average} | found).items()}
    return Agreement(
        metrics, {name: _estimates(each - average, np.zeros_like(sizes[0])) for name, each in found.items()}
    )


def _metrics(
    panel: Panel, rows: np.ndarray, scores: np.ndarray, pass_mark: float | None, reference: np.ndarray
) -> list[float]:
    scores, reference = scores[rows], reference[rows]
    failed, faulty = scores < (panel.pass_mark if pass_mark is None else pass_mark), reference < panel.pass_mark
    error = finite_mean(np.abs(scores - reference)) if pass_mark is None else np.nan
    shares = map(finite_mean, (failed == faulty, failed[~faulty], ~failed[faulty]))
    return [spearman_within(scores, reference, panel.actions[rows]), error, *shares]


def _share_sizes(panel: Panel, reference: np.ndarray) -> list[int]:
    """Count the takes of which each metric is a share. One that is no share gets 0."""
    sound, faulty = int((reference >= panel.pass_mark).sum()), int((reference < panel.pass_mark).sum())
    return [0, 0, sound + faulty, sound, faulty]


def _mean(tables: list[np.ndarray]) -> np.ndarray:
    known = np.isfinite(tables).sum(axis=0)
    return np.nansum(tables, axis=0) / np.where(known > 0, known, np.nan)


def _estimates(resampled: np.ndarray, sizes: np.ndarray) -> dict[str, Estimate]:
    estimates = {}
    for name, values, size in zip(METRICS, resampled.T, sizes.tolist(), strict=True):
        if np.isfinite(value := float(values[0])):
            low, high = np.nanpercentile(values, [2.5, 97.5]).tolist()
            estimates[name] = Estimate(value, *(widened_to_wilson(low, high, value, size) if size else (low, high)))
    return estimates
