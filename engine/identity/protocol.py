"""Who is tested against whom, and on which takes: the paper's groups and splits, for a sheet of any shape."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from ..errors import Refusal
from ..messages import Message

_FOLDS, _TESTED_SHARE = 5, 0.4


def groups_by_experience(years: Mapping[str, float]) -> dict[str, list[str]]:
    """Split dancers into the less and the more experienced, each joined by the nearest one from the other.

    The cut is as near the middle as it can be without parting equals. There are no groups unless each side has two.
    """
    ranked = sorted(years, key=lambda dancer: (years[dancer], dancer))
    cuts = [cut for cut in range(2, len(ranked) - 1) if years[ranked[cut - 1]] < years[ranked[cut]]]
    if not cuts:
        return {}
    cut = min(cuts, key=lambda each: abs(2 * each - len(ranked)))
    return {"little experience": ranked[: cut + 1], "rich experience": ranked[cut - 1 :]}


def random_groups(dancers: Sequence[str], size: int, seed: int) -> dict[str, list[str]]:
    """Deal the dancers at random into as many whole groups as there are dancers for."""
    if not 2 <= size <= len(dancers):
        raise Refusal(
            "These dancers cannot make groups of {size}. Choose a size from 2 to {count}.",
            size=size,
            count=len(dancers),
        )
    order = [dancers[index] for index in np.random.default_rng(seed).permutation(len(dancers))]
    return {f"group {index + 1}": order[index * size : (index + 1) * size] for index in range(len(order) // size)}


def splits(dancers: Sequence[str], held_out: Sequence[str] | None = None) -> list[np.ndarray]:
    """Return, for each split of the cross-validation, a mask of the takes that are tested.

    Each dancer's takes are dealt into five folds, and every two folds are tested in turn. With five takes each, those
    are the paper's ten splits of three and two. Takes that share a value of `held_out`, such as a date, stay together.
    """
    if held_out is None:
        order = np.array([list(dancers[:index]).count(dancer) for index, dancer in enumerate(dancers)])
    else:
        order = np.unique(held_out, return_inverse=True)[1]
    folds = min(_FOLDS, order.max() + 1)
    if folds < 2:
        cure = Message("Add a second take of each dancer." if held_out is None else "Hold out by a column that varies.")
        raise Refusal("Nothing is left to test once the dancers are enrolled. {cure}", cure=cure)
    return [np.isin(order % folds, tested) for tested in combinations(range(folds), round(folds * _TESTED_SHARE))]
