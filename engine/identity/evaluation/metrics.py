"""From the answers given in cross-validation to the figures that are reported."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

_BANDS = (0.0, 0.5, 0.7, 0.9, 0.99, 1.0)
_RESAMPLES = 2000


class Answers(NamedTuple):
    """What one model said of the takes that it was tested on."""

    takes: np.ndarray
    """Their numbers in the group."""
    truth: np.ndarray
    enrolled: np.ndarray
    """False for a take whose dancer the model has never seen."""
    shares: np.ndarray
    """(takes, dancers)."""
    margins: np.ndarray
    """Below 0 where it said "nobody I know"."""
    importance: np.ndarray | None


class Band(NamedTuple):
    """The answers whose probability lay from `low` to `high`."""

    low: float
    high: float
    answers: int
    claimed: float
    right: float


class Strangers(NamedTuple):
    turned_away: float
    """The share of strangers' takes that were called unknown."""
    let_in: float
    """The share of enrolled dancers' takes that were called known."""
    auc: float


@dataclass(frozen=True, eq=False)
class Result:
    group: str
    method: str
    is_baseline: bool
    dancers: list[str]
    splits: int
    accuracy: float
    interval: tuple[float, float]
    """At 95%."""
    probabilities: np.ndarray
    """(dancers, dancers): the mean that each column's dancer was given, for takes of each row's. NaN if untested."""
    bands: list[Band]
    strangers: Strangers | None
    importance: np.ndarray | None
    """A forest's, as (seconds, joints)."""

    @property
    def calibration_error(self) -> float:
        """The mean gap between the probability claimed and the share of right answers."""
        gaps = [abs(band.claimed - band.right) for band in self.bands]
        return float(np.average(gaps, weights=[band.answers for band in self.bands]))


def summarise(
    group: str, method: str, is_baseline: bool, dancers: list[str], trials: Sequence[Answers], visits: Sequence[Answers]
) -> Result:
    """`visits` are the trials in which some people were held out as strangers."""
    truth = np.concatenate([answers.truth[answers.enrolled] for answers in trials])
    shares = np.vstack([answers.shares[answers.enrolled] for answers in trials])
    right, whose = shares.argmax(axis=1) == truth, np.eye(len(dancers))[truth]
    tested = whose.sum(axis=0)
    takes = len(np.unique(np.concatenate([answers.takes[answers.enrolled] for answers in trials])))
    importances = [answers.importance for answers in trials if answers.importance is not None]
    return Result(
        group,
        method,
        is_baseline,
        dancers,
        splits=len(trials),
        accuracy=float(right.mean()),
        interval=_interval((right @ whose)[tested > 0], tested[tested > 0], takes),
        probabilities=whose.T @ shares / np.where(tested > 0, tested, np.nan)[:, None],
        bands=_bands(shares.max(axis=1), right),
        strangers=_strangers(visits) if visits else None,
        importance=np.mean(importances, axis=0) if importances else None,
    )


def _interval(right: np.ndarray, tested: np.ndarray, takes: int) -> tuple[float, float]:
    """One dancer's takes are not independent, so dancers are resampled. That alone would call no error a certainty,
    so the interval is never narrower than Wilson's for the number of different takes."""
    from scipy.stats import binomtest

    picks = np.random.default_rng(0).integers(len(right), size=(_RESAMPLES, len(right)))
    low, high = np.percentile(right[picks].sum(axis=1) / tested[picks].sum(axis=1), [2.5, 97.5])
    wilson = binomtest(round(takes * right.sum() / tested.sum()), takes).proportion_ci(method="wilson")
    return float(min(low, wilson.low)), float(max(high, wilson.high))


def _bands(claimed: np.ndarray, right: np.ndarray) -> list[Band]:
    places = np.digitize(claimed, _BANDS[1:-1])
    inside = {place: places == place for place in np.unique(places)}
    return [
        Band(_BANDS[place], _BANDS[place + 1], int(mask.sum()), float(claimed[mask].mean()), float(right[mask].mean()))
        for place, mask in inside.items()
    ]


def _strangers(visits: Sequence[Answers]) -> Strangers | None:
    from sklearn.metrics import roc_auc_score

    enrolled = np.concatenate([answers.enrolled for answers in visits])
    margins = np.concatenate([answers.margins for answers in visits])
    if enrolled.all() or not enrolled.any():
        return None
    known = margins >= 0
    return Strangers(
        float(1 - known[~enrolled].mean()), float(known[enrolled].mean()), roc_auc_score(enrolled, margins)
    )
