"""When the best match is too weak to be anybody enrolled."""

import numpy as np

_SHARE_OF_USUAL = 0.62


def lead(scores: np.ndarray) -> np.ndarray:
    """How far the best of some scores that sum to 1 stands out: 0 when all are equal, 1 when it has everything."""
    chance = 1 / scores.shape[-1]
    return (scores.max(axis=-1) - chance) / (1 - chance)


def least_known_lead(held_out_leads: np.ndarray, floor: float) -> float:
    """The lead below which a take is a stranger's, from those of the enrolled takes when each is held out."""
    return max(floor, _SHARE_OF_USUAL * float(np.median(held_out_leads))) if len(held_out_leads) else floor
