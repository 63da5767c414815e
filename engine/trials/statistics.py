"""Tests and intervals. The participant is the unit throughout: people keep picking one dancer, so rounds are not
independent."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from .scores import Scorecard

SHUFFLES = 9999
Interval = tuple[float, float]


def recognition_p(cards: Sequence[Scorecard]) -> float | None:
    """How often the participants' own scores would total at least as much if those who saw the same line-up swapped
    their whole scorecards at random. A dancer whom everyone picks raises both sides alike, and so proves nothing.

    None unless two participants share a line-up."""
    random, gains = np.random.default_rng(0), []
    for lineup in sorted({card.lineup for card in cards}):
        alike = [card for card in cards if card.lineup == lineup]
        if len(alike) > 1:
            scores = np.array([[card.means[other.code] for other in alike] for card in alike])
            rows = np.arange(len(alike))
            swaps = random.permuted(np.tile(rows, (SHUFFLES, 1)), axis=1)
            gains.append(scores[rows, swaps].sum(axis=1) - scores.trace())
    return _share_reaching(np.sum(gains, axis=0), 0) if gains else None


def least_p(cards: Sequence[Scorecard]) -> float:
    """What `recognition_p` tends to if every one of these participants is perfect."""
    return math.prod(1 / math.factorial(size) for size in Counter(card.lineup for card in cards).values())


def difference_p(first: Sequence[float], second: Sequence[float]) -> float:
    """Two-sided, by dealing the participants into the two groups at random."""
    dealt = np.random.default_rng(0).permuted(np.tile([*first, *second], (SHUFFLES, 1)), axis=1)
    gaps = dealt[:, : len(first)].mean(axis=1) - dealt[:, len(first) :].mean(axis=1)
    return _share_reaching(np.abs(gaps), abs(float(np.mean(first) - np.mean(second))))


def _share_reaching(shuffled: np.ndarray, observed: float) -> float:
    """The real arrangement counts as one of the shuffles, so it is never 0."""
    return (1 + int((shuffled >= observed - 1e-9).sum())) / (1 + len(shuffled))


def holm(values: Sequence[float | None]) -> list[float | None]:
    """p values corrected for there being so many of them."""
    rising = sorted(value for value in values if value is not None)
    corrected = np.minimum(np.maximum.accumulate([p * (len(rising) - rank) for rank, p in enumerate(rising)]), 1)
    return [None if value is None else float(corrected[rising.index(value)]) for value in values]


def mean_interval(values: Sequence[float], most: float) -> Interval | None:
    """Student's 95%, kept from 0 to `most`."""
    from scipy import stats

    if len(values) < 2:
        return None
    mean, half = np.mean(values), stats.t.ppf(0.975, len(values) - 1) * np.std(values, ddof=1) / len(values) ** 0.5
    return max(float(mean - half), 0.0), min(float(mean + half), most)


def share_interval(count: int, total: int) -> Interval:
    """Clopper and Pearson's exact 95%."""
    from scipy import stats

    low, high = stats.binomtest(count, total).proportion_ci()
    return float(low), float(high)
