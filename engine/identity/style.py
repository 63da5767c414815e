"""Who moves like whom, whatever they are dancing. Plain numpy, so that a panel can call it.

descriptions = [describe_style(take) for take in takes]  # cache each; `is_current` tells a stale one
takes = style_similarity(descriptions, dancers, actions)
takes.nearest(0), takes.of_dancers(dancers).nearest(0), takes.map()
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..errors import Refusal
from ..motion.take import Take
from .features import COORDINATION, ENERGY, coordination, energy
from .normalisation import normalise
from .scaling import scale_in_place

STYLE_VERSION = 2
"""The first number of every description. Raise it whenever the features change."""
MAX_TAKES = 5000
_SKETCHED = COORDINATION._replace(size=8192)
_GROUPS = (_SKETCHED, ENERGY)
_WHITENING_RIDGE = 10.0
"""A direction in which the takes vary by more than this many takes' worth is the choreography's, and is damped."""


def describe_style(take: Take) -> np.ndarray:
    """Describe how a take moves, with neither build nor posture, as one float32 vector of about 37 kB."""
    normalised = normalise(take)
    buckets, signs = _count_sketch()
    sketch = np.bincount(buckets, signs * np.nan_to_num(coordination(normalised)), _SKETCHED.size)
    return np.concatenate([[STYLE_VERSION], sketch, energy(normalised)]).astype(np.float32)


def is_current(description: np.ndarray) -> bool:
    """Tell whether a cached description is still good, or must be made again."""
    return description.shape == (1 + sum(group.size for group in _GROUPS),) and bool(description[0] == STYLE_VERSION)


@dataclass(frozen=True, eq=False)
class Similarity:
    """The cosine similarity of style among some takes or dancers."""

    matrix: np.ndarray
    """Between every two takes, or dancers: 1 for the same, about 0 for as alike as any two, and down to -1."""
    centring: np.ndarray | None = None
    """(takes, takes): what subtracted their peers' mean from the takes. None for dancers."""
    cosines: np.ndarray | None = None
    """The takes' `matrix` before the bias of that subtraction was taken out, which is what dancers are pooled from."""

    def nearest(self, query: int) -> list[tuple[int, float]]:
        """Return every other one's index and similarity, the most alike first."""
        row = self.matrix[query]
        return [(int(other), float(row[other])) for other in np.argsort(-row, kind="stable") if other != query]

    def of_dancers(self, dancers: Sequence[str]) -> "Similarity":
        """Pool the takes by their dancers, who are numbered as in `dancer_names(dancers)`."""
        if len(names := dancer_names(dancers)) < 2:
            raise Refusal("Comparing dancers needs takes of at least two. Name the dancer of more takes.")
        members = (np.array(names)[:, None] == np.array(dancers)).astype(float)
        pooled = _cosines(members @ (self.matrix if self.cosines is None else self.cosines) @ members.T)
        return Similarity(pooled if self.centring is None else _unbiased(pooled, members @ self.centring))

    def map(self) -> np.ndarray:
        """Return points (count, 2) from -1 to 1, by classical multidimensional scaling. The axes have no meaning."""
        centred = self.matrix - self.matrix.mean(axis=0)
        eigenvalues, eigenvectors = np.linalg.eigh(centred - centred.mean(axis=1, keepdims=True))
        points = eigenvectors[:, :-3:-1] * np.sqrt(np.maximum(eigenvalues[:-3:-1], 0))
        # An axis comes with either sign, which would flip the map from one run to the next.
        points *= np.where((points**3).sum(axis=0) < 0, -1, 1)
        return points / max(np.abs(points).max(), 1e-9)


def dancer_names(dancers: Sequence[str]) -> list[str]:
    """Return the dancers' names in order, each once, without the blank."""
    return sorted(set(dancers) - {""})


def style_similarity(descriptions: Sequence[np.ndarray], dancers: Sequence[str], actions: Sequence[str]) -> Similarity:
    """Compare takes by how each differs from other dancers' takes of its action. A name may be ""."""
    if not 3 <= len(descriptions) <= MAX_TAKES:
        raise Refusal(
            "Style search compares 3 to {limit} takes, not {count}. Choose more or fewer.",
            limit=MAX_TAKES,
            count=len(descriptions),
        )
    if not all(map(is_current, descriptions)):
        raise Refusal("Another version of Choreoscope described the style of these takes. Describe them again.")
    scaled = np.array([description[1:] for description in descriptions], np.float32)
    scale_in_place(scaled, _GROUPS)
    centring = (np.eye(len(scaled)) - _peer_weights(dancers, actions)).astype(np.float32)
    kernel = centring @ (scaled @ scaled.T) @ centring.T
    ridge = _WHITENING_RIDGE * np.eye(len(scaled))
    cosines = _cosines(ridge - _WHITENING_RIDGE**2 * np.linalg.inv(kernel + ridge))
    return Similarity(_unbiased(cosines, centring), centring, cosines)


take_likeness = style_similarity
"""Its name in version 0.1.0, whose manual showed it."""


def _peer_weights(dancers: Sequence[str], actions: Sequence[str]) -> np.ndarray:
    """Return (takes, takes): the weight of each in the mean that is subtracted from a take."""
    numbered = (np.unique(names, return_inverse=True)[1] for names in (dancers, actions))
    same_dancer, same_action = (numbers[:, None] == numbers for numbers in numbered)
    peers = same_action & ~(same_dancer & (np.array(dancers) != "")) & ~np.eye(len(dancers), dtype=bool)
    # An unnamed take may be this dancer's own, and subtracting it would make the two look unlike.
    named = peers & (np.array(dancers) != "")
    peers = np.where(named.any(axis=1, keepdims=True), named, peers)
    peers[~peers.any(axis=1)] = True
    return peers / peers.sum(axis=1, keepdims=True)


def _unbiased(cosines: np.ndarray, centring: np.ndarray) -> np.ndarray:
    """Take out what centring alone gives: measuring each of n peers against the others puts any two at -1 / (n - 1)."""
    chance = np.minimum(_cosines(centring @ centring.T), 0)
    return (cosines - chance) / (1 - chance)


def _cosines(kernel: np.ndarray) -> np.ndarray:
    sizes = np.sqrt(np.maximum(np.diag(kernel), 1e-12))
    return np.clip(kernel / sizes / sizes[:, None], -1, 1)


@cache
def _count_sketch() -> tuple[np.ndarray, np.ndarray]:
    """Return buckets and signs that keep distances in a quarter of the room. RandomState's stream never changes."""
    rng = np.random.RandomState(0)
    return rng.permutation(COORDINATION.size) % _SKETCHED.size, rng.choice([-1, 1], COORDINATION.size)
