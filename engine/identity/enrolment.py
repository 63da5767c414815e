"""Learning to tell dancers apart from their named takes."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..errors import Refusal
from ..messages import Message
from ..motion.series import unit
from ..motion.skeleton import bone_vectors
from ..motion.take import Take
from ..progress import Progress, silent, subprogress, with_progress
from .features import extract_features
from .forest import fit_forest
from .normalisation import normalise
from .paper import FEATURE_JOINTS, median_seconds, paper_features
from .ridge import fit_ridge
from .roster import METHODS, Roster

MAX_TAKES = 4000
_SAME_DIRECTIONS = 0.003
"""The mean difference between two copies of a recording that were rounded differently."""


def enrol(
    takes: Sequence[tuple[str, Take]], *, method: str = "default", features: str = "angles", progress: Progress = silent
) -> Roster:
    """Learn to tell dancers apart, from pairs of a name and a take. `features` chooses between the paper's kinds."""
    if method not in METHODS or features not in FEATURE_JOINTS:
        raise Refusal("The method must be default or paper, and the features angles or movement. Choose again.")
    takes = [takes[index] for index in unique_takes(takes)]
    dancers = tuple(sorted({dancer for dancer, _ in takes}))
    labels = np.array([dancers.index(dancer) for dancer, _ in takes])
    reported = with_progress([take for _, take in takes], subprogress(progress, 0, 0.9), "Describing take")
    if method == "paper":
        seconds = median_seconds([take for _, take in takes])
        return Roster(dancers, fit_forest([paper_features(take, features, seconds) for take in reported], labels))
    return Roster(dancers, fit_ridge([extract_features(normalise(take)) for take in reported], labels))


def unique_takes(takes: Sequence[tuple[str, Take]]) -> list[int]:
    """Return the indices of the takes that copy no earlier one. Refuses takes that could tell no dancers apart."""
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
    kept: dict[int, dict[int, np.ndarray]] = defaultdict(dict)
    for index, (dancer, take) in enumerate(takes):
        take.require_analysable()
        fingerprint, same_length = _fingerprint(take), kept[len(take)]
        differences = np.abs(np.reshape(list(same_length.values()), (-1, len(fingerprint))) - fingerprint).mean(axis=1)
        if not (differences < _SAME_DIRECTIONS).any():
            same_length[index] = fingerprint
            continue
        other, original = takes[list(same_length)[differences.argmin()]]
        if other != dancer:
            raise Refusal(
                "{first} ({other}) and {second} ({dancer}) are the same recording under two names. "
                "Remove the wrong one.",
                first=original.name,
                other=other,
                second=take.name,
                dancer=dancer,
            )
    return sorted(index for same_length in kept.values() for index in same_length)


def _fingerprint(take: Take) -> np.ndarray:
    """Return the bones' directions in a few frames, which two copies of a recording share."""
    tracked = np.flatnonzero(take.confidence.any(axis=1))
    frames = tracked[np.linspace(0, len(tracked) - 1, 6).astype(int)]
    return np.nan_to_num(unit(bone_vectors(take.positions[frames]))).ravel()
