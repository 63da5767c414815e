"""Makes neighbouring sightings agree on left and right, so that they can be averaged.

A mistake that plain and mirrored looks share for longer than a moment is left as a clean leap, which lifting mends.
"""

from itertools import product

import numpy as np

from ...motion.series import length
from ..blazepose import LANDMARKS, OTHER_SIDE
from .sightings import WORLD

_SAME = np.arange(LANDMARKS)
_LEGS, _ARMS = (np.where(np.isin(_SAME, part), OTHER_SIDE, _SAME) for part in (range(25, 33), range(11, 23)))
_WAYS = list(product((0, 1), repeat=3))
"""The ways to read a sighting: whether front and back were mistaken, whether the arms were, and whether the legs."""
_LIMBS = [*range(11, 17), *range(23, 29), 31, 32]
_COSTS = np.array(_WAYS) @ (20, 15, 10)
"""Of overruling the model for a second, against the metres by which all the limbs' landmarks would jump."""
_SWITCH, _LEAP = 0.6, 1.0


def reconcile_sides(times: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Read each of (sightings, 33, 6) values in the way that makes the movement smoothest, by the Viterbi algorithm.

    Return them, and the indices of those at which the sides still leap.
    """
    ways = range(len(_WAYS))
    poses = (_read(values, way)[1:, _LIMBS, WORLD] for way in ways)
    # A reading applied to both of two sightings keeps their distance, so only the change of reading matters.
    jumps = np.stack([length(each - values[:-1, _LIMBS, WORLD]).sum(axis=1) for each in poses], axis=1)
    jumps[:, 1:] += _SWITCH
    change = np.bitwise_xor.outer(ways, ways)
    totals, origins = 1e-3 * _COSTS, []
    for jump, seconds in zip(jumps, np.diff(times), strict=True):
        options = totals[:, None] + jump[change]
        origins.append(options.argmin(axis=0))
        totals = options.min(axis=0) + _COSTS * seconds
    path = [int(totals.argmin())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    chosen, result = np.array(path[::-1]), values.copy()
    for way in ways[1:]:
        result[chosen == way] = _read(values[chosen == way], way)
    steps = jumps[np.arange(len(jumps)), chosen[1:] ^ chosen[:-1]]
    return result, np.flatnonzero(steps - jumps.min(axis=1) > _LEAP) + 1


def _read(values: np.ndarray, way: int) -> np.ndarray:
    order = _SAME
    for swapped, part in zip(_WAYS[way], (OTHER_SIDE, _ARMS, _LEGS), strict=True):
        order = order[part] if swapped else order
    values = values[:, order]
    values[..., WORLD.stop - 1] *= -1 if _WAYS[way][0] else 1
    return values
