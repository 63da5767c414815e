"""Gives a take from one camera the benefit of the doubt along its line of sight, where it is mostly a guess."""

import numpy as np

from ...motion.series import dot, unit

DEPTH_DOUBT = np.radians(30)
"""A difference in depth of this size counts half. Smaller ones hardly count, and much larger ones count in full."""


def beyond_doubt(radians: np.ndarray) -> np.ndarray:
    """Return how much of a difference in depth is put down to the dancer."""
    return radians**3 / (radians**2 + DEPTH_DOUBT**2)


def toward_in_depth(directions: np.ndarray, others: np.ndarray, sight: np.ndarray) -> np.ndarray:
    """Tip (frames, segments, 3) directions toward `others` along the (frames, 3) line of sight.

    Their angles across the picture do not change.
    """
    sight = sight[:, None]
    own, other = (np.arcsin(np.clip(dot(each, sight), -1, 1))[..., None] for each in (directions, others))
    depth = other + beyond_doubt(own - other)
    # A bone that points straight at the camera has no angle in the picture, and takes the other's.
    across = unit(directions - np.sin(own) * sight + 0.05 * (others - np.sin(other) * sight) * np.sin(own) ** 2 + 1e-9)
    return across * np.cos(depth) + sight * np.sin(depth)
