"""Statistics that evaluations and trials share."""

from collections.abc import Sequence

import numpy as np

_FLIPS = 9999


def holm(values: Sequence[float | None]) -> list[float | None]:
    """Correct p values for multiple comparisons, by Holm's method."""
    ascending = sorted(value for value in values if value is not None)
    corrected = np.minimum(np.maximum.accumulate([p * (len(ascending) - rank) for rank, p in enumerate(ascending)]), 1)
    return [None if value is None else float(corrected[ascending.index(value)]) for value in values]


def finite_mean(values: np.ndarray) -> float:
    """Return the mean of the values that are known, or NaN if none is."""
    finite = values[np.isfinite(values)]
    return float(finite.mean()) if len(finite) else np.nan


def spearman_within(scores: np.ndarray, truth: np.ndarray, groups: np.ndarray) -> float:
    """Return the rank correlation's mean over the groups whose truth varies. Scores that are all equal give 0."""
    from scipy.stats import rankdata

    pairs = (np.array([scores[groups == group], truth[groups == group]]) for group in np.unique(groups))
    found = [np.corrcoef(rankdata(pair, axis=1))[0, 1] if np.ptp(pair[0]) else 0.0 for pair in pairs if np.ptp(pair[1])]
    return finite_mean(np.array(found))


def bootstrap_samples(people: np.ndarray, count: int, seed: int) -> list[np.ndarray]:
    """Return the indices of all the takes, and then `count` samples of them, in which whole `people` are drawn."""
    takes = [np.flatnonzero(people == person) for person in np.unique(people)]
    draws = np.random.default_rng(seed).integers(len(takes), size=(count, len(takes)))
    return [np.concatenate([takes[person] for person in draw]) for draw in (range(len(takes)), *draws)]


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    """Return Wilson's 95% interval for a share of `count` trials. Unlike a bootstrap's, it has a width at 0 and 1."""
    from scipy.stats import binomtest

    interval = binomtest(round(share * count), count).proportion_ci(method="wilson")
    return float(interval.low), float(interval.high)


def widened_to_wilson(low: float, high: float, share: float, count: int) -> tuple[float, float]:
    """Widen a share's bootstrap interval to at least Wilson's. Alone, it would call a flawless sample certain."""
    least, most = wilson_interval(share, count)
    return float(min(low, least)), float(max(high, most))


def interval_text(low: float, high: float, digits: int = 2, kind: str = "f", sign: str = "") -> str:
    """Word an interval, with more than `digits` decimals if its ends need them to differ. `kind` is "f" or "%".

    Ends that are equal come from a sample that did not vary, which is no proof of certainty.
    """
    for places in range(digits, digits + 3) if np.isfinite([low, high]).all() else ():
        first, last = (f"{end:{sign}.{places}{kind}}" for end in (low, high))
        if float(first.rstrip("%")) != float(last.rstrip("%")):
            return f"{first} to {last}"
    return "no interval"


def paired_p(differences: np.ndarray) -> float:
    """Return the two-sided p that these paired differences, one for each person, are centred on zero.

    It is a permutation test that flips their signs, and is exact for up to 13 people.
    """
    from scipy.stats import permutation_test

    test = permutation_test(
        (differences,), np.sum, permutation_type="samples", n_resamples=_FLIPS, random_state=0, vectorized=True
    )
    return float(test.pvalue)
