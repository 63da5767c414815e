"""Learning to tell dancers apart from their named takes."""

from collections.abc import Sequence

import numpy as np

from ..errors import Refusal
from ..messages import Message
from ..motion.overlap import overlap_groups
from ..motion.take import Take
from ..progress import Progress, silent, subprogress, with_progress
from .features import extract_features
from .forest import fit_forest
from .normalisation import normalise
from .paper import FEATURE_JOINTS, median_seconds, paper_features
from .ridge import fit_ridge
from .roster import METHODS, Roster

MAX_TAKES = 4000


def enrol(
    takes: Sequence[tuple[str, Take]], *, method: str = "default", features: str = "angles", progress: Progress = silent
) -> Roster:
    """Learn to tell dancers apart, from pairs of a name and a take. `features` chooses between the paper's kinds."""
    return fit_roster([takes[index] for index in unique_takes(takes)], method, features, progress)


def fit_roster(takes: Sequence[tuple[str, Take]], method: str, features: str, progress: Progress) -> Roster:
    """Enrol takes that `unique_takes` has chosen."""
    if method not in METHODS or features not in FEATURE_JOINTS:
        raise Refusal("The method must be default or paper, and the features angles or movement. Choose again.")
    dancers = tuple(sorted({dancer for dancer, _ in takes}))
    labels = np.array([dancers.index(dancer) for dancer, _ in takes])
    reported = with_progress([take for _, take in takes], subprogress(progress, 0, 0.9), "Describing take")
    if method == "paper":
        seconds = median_seconds([take for _, take in takes])
        return Roster(dancers, fit_forest([paper_features(take, features, seconds) for take in reported], labels))
    return Roster(dancers, fit_ridge([extract_features(normalise(take)) for take in reported], labels))


def unique_takes(takes: Sequence[tuple[str, Take]], progress: Progress = silent) -> list[int]:
    """Return the indices of the takes to use: of those that overlap, only the longest.

    Refuses takes that could tell no dancers apart.
    """
    if len(takes) > MAX_TAKES:
        raise Refusal(
            "Up to {limit} takes can be enrolled, not {count}. Keep fewer takes of each dancer.",
            limit=MAX_TAKES,
            count=len(takes),
        )
    if len(dancers := {dancer for dancer, _ in takes}) < 2:
        named = Message("Only {name} is named", name=dancers.pop()) if dancers else Message("No dancer is named")
        raise Refusal(
            "{named}, and telling dancers apart needs at least two. Name the dancer of more takes.", named=named
        )
    for _, take in takes:
        take.require_analysable()
    longest: dict[int, int] = {}
    for index, group in enumerate(overlap_groups([take for _, take in takes], progress).tolist()):
        (dancer, take), (other, original) = takes[index], takes[longest.setdefault(group, index)]
        if other != dancer:
            raise Refusal(
                "{first} ({other}) and {second} ({dancer}) are the same recording under two names. "
                "Remove the wrong one.",
                first=original.name,
                other=other,
                second=take.name,
                dancer=dancer,
            )
        if take.seconds > original.seconds + 1e-3:
            longest[group] = index
    return sorted(longest.values())
