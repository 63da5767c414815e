"""Who is tested against whom, and on which takes: the paper's groups and splits, for a sheet of any shape."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from ..errors import Refusal

_PILES, _TESTED_SHARE = 5, 0.4


def groups_by_experience(years: Mapping[str, float]) -> dict[str, list[str]]:
    """The less and the more experienced half, each joined by the nearest dancer from the other."""
    ranked, half = sorted(years, key=lambda dancer: (years[dancer], dancer)), len(years) // 2
    return {"little experience": ranked[: half + 1], "rich experience": ranked[half - 1 :]}


def random_groups(dancers: Sequence[str], size: int, seed: int) -> dict[str, list[str]]:
    """As many whole groups as there are dancers for."""
    if not 2 <= size <= len(dancers):
        raise Refusal(f"These dancers cannot make groups of {size}. Choose a size from 2 to {len(dancers)}.")
    order = [dancers[index] for index in np.random.default_rng(seed).permutation(len(dancers))]
    return {f"group {index + 1}": order[index * size : (index + 1) * size] for index in range(len(order) // size)}


def splits(dancers: Sequence[str], actions: Sequence[str] | None = None) -> list[np.ndarray]:
    """For each split, which takes are tested. Each dancer's takes, or else the actions, are dealt into five piles,
    and every two piles are tested in turn: with five takes each, the paper's ten splits of three and two."""
    if actions is None:
        order = np.array([list(dancers[:index]).count(dancer) for index, dancer in enumerate(dancers)])
    else:
        order = np.unique(actions, return_inverse=True)[1]
    piles = min(_PILES, order.max() + 1)
    if piles < 2:
        lacking = "a second take of each dancer" if actions is None else "takes of a second action"
        raise Refusal(f"Nothing is left to test once the dancers are enrolled. Add {lacking}.")
    return [np.isin(order % piles, tested) for tested in combinations(range(piles), round(piles * _TESTED_SHARE))]
