"""Open-set recognition: telling when the best match is too weak to be anybody enrolled."""

import numpy as np

_SHARE_OF_MEDIAN = 0.62


def margin(scores: np.ndarray) -> np.ndarray:
    """Return how far the best of some scores that sum to 1 stands out: 0 when all are equal, 1 when it has all."""
    chance = 1 / scores.shape[-1]
    return (scores.max(axis=-1) - chance) / (1 - chance)


def rejection_threshold(margins: np.ndarray, floor: float) -> float:
    """Return the margin below which a take is a stranger's, given the enrolled takes' `margins` when held out."""
    return max(floor, _SHARE_OF_MEDIAN * float(np.median(margins))) if len(margins) else floor
