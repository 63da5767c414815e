"""Statistics that evaluations and trials share."""

from collections.abc import Sequence

import numpy as np

_FLIPS = 9999


def holm(values: Sequence[float | None]) -> list[float | None]:
    """Correct p values for multiple comparisons, by Holm's method."""
    ascending = sorted(value for value in values if value is not None)
    corrected = np.minimum(np.maximum.accumulate([p * (len(ascending) - rank) for rank, p in enumerate(ascending)]), 1)
    return [None if value is None else float(corrected[ascending.index(value)]) for value in values]


def paired_p(differences: np.ndarray) -> float:
    """Return the two-sided p that these paired differences, one for each person, are centred on zero.

    It is a permutation test that flips their signs, and is exact for up to 13 people.
    """
    from scipy.stats import permutation_test

    test = permutation_test(
        (differences,), np.sum, permutation_type="samples", n_resamples=_FLIPS, random_state=0, vectorized=True
    )
    return float(test.pvalue)
