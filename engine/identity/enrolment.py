"""Learning to tell dancers apart from their named takes."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..errors import Refusal
from ..motion.series import unit
from ..motion.skeleton import bone_steps
from ..motion.take import Take
from ..progress import Progress, silent, subprogress, with_progress
from .features import describe
from .forest import fit_forest
from .linear import fit_linear
from .normalisation import normalise
from .paper import FEATURE_JOINTS, paper_features, usual_seconds
from .roster import METHODS, Roster

MOST_TAKES = 4000
_SAME_DIRECTIONS = 0.003
"""The mean difference between two copies of a recording that were rounded differently."""


def enrol(
    takes: Sequence[tuple[str, Take]], *, method: str = "default", features: str = "angles", progress: Progress = silent
) -> Roster:
    """Each take comes with its dancer's name. `features` chooses between the paper's two kinds."""
    if method not in METHODS or features not in FEATURE_JOINTS:
        raise Refusal(
            f"The method must be {' or '.join(METHODS)}, and the features {' or '.join(FEATURE_JOINTS)}. Choose again."
        )
    takes = [takes[index] for index in unique_takes(takes)]
    dancers = sorted({dancer for dancer, _ in takes})
    numbers = np.array([dancers.index(dancer) for dancer, _ in takes])
    each = with_progress([take for _, take in takes], subprogress(progress, 0, 0.9), "Describing take")
    if method == "paper":
        seconds = usual_seconds([take for _, take in takes])
        return Roster(tuple(dancers), fit_forest([paper_features(take, features, seconds) for take in each], numbers))
    return Roster(tuple(dancers), fit_linear([describe(normalise(take)) for take in each], numbers))


def unique_takes(takes: Sequence[tuple[str, Take]]) -> list[int]:
    """Which takes are not copies of an earlier one. Refuses takes from which no dancers could be told apart."""
    if len(takes) > MOST_TAKES:
        raise Refusal(f"Up to {MOST_TAKES} takes can be enrolled, not {len(takes)}. Keep fewer takes of each dancer.")
    if len(dancers := {dancer for dancer, _ in takes}) < 2:
        named = f"Only {dancers.pop()} is named" if dancers else "No dancer is named"
        raise Refusal(f"{named}, and telling dancers apart needs at least two. Name the dancer of more takes.")
    kept: dict[int, dict[int, np.ndarray]] = defaultdict(dict)
    for index, (dancer, take) in enumerate(takes):
        take.require_analysable()
        sketch, as_long = _sketch(take), kept[len(take)]
        differences = np.abs(np.reshape(list(as_long.values()), (-1, len(sketch))) - sketch).mean(axis=1)
        if not (differences < _SAME_DIRECTIONS).any():
            as_long[index] = sketch
            continue
        other, original = takes[list(as_long)[differences.argmin()]]
        if other != dancer:
            raise Refusal(
                f"{original.name} ({other}) and {take.name} ({dancer}) are the same recording under two names. "
                "Remove the wrong one."
            )
    return sorted(index for as_long in kept.values() for index in as_long)


def _sketch(take: Take) -> np.ndarray:
    tracked = np.flatnonzero(take.confidence.any(axis=1))
    frames = tracked[np.linspace(0, len(tracked) - 1, 6).astype(int)]
    return np.nan_to_num(unit(bone_steps(take.positions[frames]))).ravel()
