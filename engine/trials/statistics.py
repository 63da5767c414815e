"""Tests and intervals for a trial's results.

The participant is the unit throughout: people keep picking one dancer, so rounds are not independent.
"""

from collections.abc import Sequence

import numpy as np

from .scores import Scorecard

SHUFFLES = 9999
Interval = tuple[float, float]


def recognition_p(cards: Sequence[Scorecard]) -> float | None:
    """Return the one-sided permutation p for self-recognition; None unless two participants share a line-up.

    It is how often the participants' own scores would total at least as much if those who saw the same line-up swapped
    their whole scorecards at random. A dancer whom everyone picks raises both sides alike, and so proves nothing.
    """
    random, gains = np.random.default_rng(0), []
    for lineup in sorted({card.lineup for card in cards}):
        peers = [card for card in cards if card.lineup == lineup]
        if len(peers) > 1:
            scores = np.array([[card.means[other.code] for other in peers] for card in peers])
            rows = np.arange(len(peers))
            swaps = random.permuted(np.tile(rows, (SHUFFLES, 1)), axis=1)
            gains.append(scores[rows, swaps].sum(axis=1) - scores.trace())
    return _permutation_p(np.sum(gains, axis=0), 0) if gains else None


def difference_p(first: Sequence[float], second: Sequence[float]) -> float:
    """Return the two-sided permutation p for a difference between two groups' means."""
    shuffled = np.random.default_rng(0).permuted(np.tile([*first, *second], (SHUFFLES, 1)), axis=1)
    differences = shuffled[:, : len(first)].mean(axis=1) - shuffled[:, len(first) :].mean(axis=1)
    return _permutation_p(np.abs(differences), abs(float(np.mean(first) - np.mean(second))))


def _permutation_p(shuffled: np.ndarray, observed: float) -> float:
    """Return the share of shuffles that reach `observed`. The real arrangement counts as one, so it is never 0."""
    return (1 + int((shuffled >= observed - 1e-9).sum())) / (1 + len(shuffled))


def mean_interval(values: Sequence[float], most: float) -> Interval | None:
    """Return Student's 95% interval for the mean, kept from 0 to `most`; None for fewer than two values.

    Values that are all the same have no spread to go by. The interval then allows for as large a share of people who
    differ as could have been missed, and lets those be anywhere from 0 to `most`.
    """
    from scipy import stats

    if len(values) < 2:
        return None
    if np.ptp(values) < 1e-9:
        missed = proportion_interval(0, len(values))[1]
        return values[0] * (1 - missed), values[0] + (most - values[0]) * missed
    mean, half = np.mean(values), stats.t.ppf(0.975, len(values) - 1) * np.std(values, ddof=1) / len(values) ** 0.5
    return max(float(mean - half), 0.0), min(float(mean + half), most)


def proportion_interval(count: int, total: int) -> Interval:
    """Return Clopper and Pearson's exact 95% interval for a proportion."""
    from scipy import stats

    low, high = stats.binomtest(count, total).proportion_ci()
    return float(low), float(high)


def p_text(value: float | None) -> str:
    """Word a p, or a dash for none."""
    return "–" if value is None else f"{max(value, 0.0001):.4f}" if value < 0.1 else f"{value:.2f}"
