"""Who moves like whom, whatever they are dancing. Plain numpy, so that a panel can call it.

descriptions = [describe_style(take) for take in takes]  # cache each; `is_current` tells a stale one
takes = take_likeness(descriptions, dancers, actions)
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

STYLE_VERSION = 1
"""The first number of every description. Raise it whenever the features change."""
MOST_TAKES = 5000
_FOLDED = COORDINATION._replace(size=8192)
_KINDS = (_FOLDED, ENERGY)
_LOUDEST = 10.0
"""A direction in which the takes vary by more than this many takes' worth is the steps, and is turned down."""


def describe_style(take: Take) -> np.ndarray:
    """How the take moves, with neither build nor posture: one float32 vector of about 37 kB."""
    body = normalise(take)
    places, signs = _folding()
    folded = np.bincount(places, signs * np.nan_to_num(coordination(body)), _FOLDED.size)
    return np.concatenate([[STYLE_VERSION], folded, energy(body)]).astype(np.float32)


def is_current(description: np.ndarray) -> bool:
    """False for a cached description that must be made again."""
    return description.shape == (1 + sum(kind.size for kind in _KINDS),) and bool(description[0] == STYLE_VERSION)


@dataclass(frozen=True, eq=False)
class Likeness:
    matrix: np.ndarray
    """Between every two takes, or dancers: 1 for the same, about 0 for as alike as any two, and down to -1."""

    def nearest(self, query: int) -> list[tuple[int, float]]:
        """Every other one's number and likeness, the most alike first."""
        row = self.matrix[query]
        return [(int(other), float(row[other])) for other in np.argsort(-row, kind="stable") if other != query]

    def of_dancers(self, dancers: Sequence[str]) -> "Likeness":
        """From takes to their dancers, who are numbered as in `named(dancers)`."""
        if len(names := named(dancers)) < 2:
            raise Refusal("Comparing dancers needs takes of at least two. Name the dancer of more takes.")
        members = (np.array(names)[:, None] == np.array(dancers)).astype(float)
        return Likeness(_cosines(members @ self.matrix @ members.T))

    def map(self) -> np.ndarray:
        """(count, 2) from -1 to 1: the flat picture that keeps most of the likeness. Its axes have no meaning."""
        centred = self.matrix - self.matrix.mean(axis=0)
        spreads, axes = np.linalg.eigh(centred - centred.mean(axis=1, keepdims=True))
        points = axes[:, :-3:-1] * np.sqrt(np.maximum(spreads[:-3:-1], 0))
        # An axis comes with either sign, which would flip the map from one run to the next.
        points *= np.where((points**3).sum(axis=0) < 0, -1, 1)
        return points / max(np.abs(points).max(), 1e-9)


def named(dancers: Sequence[str]) -> list[str]:
    return sorted(set(dancers) - {""})


def take_likeness(descriptions: Sequence[np.ndarray], dancers: Sequence[str], actions: Sequence[str]) -> Likeness:
    """Each take is described by how it departs from other dancers' takes of its action. A name may be ""."""
    if not 3 <= len(descriptions) <= MOST_TAKES:
        raise Refusal(f"Style search compares 3 to {MOST_TAKES} takes, not {len(descriptions)}. Choose more or fewer.")
    if not all(map(is_current, descriptions)):
        raise Refusal("Another version of Choreoscope described the style of these takes. Describe them again.")
    scaled = np.array([description[1:] for description in descriptions], np.float32)
    scale_in_place(scaled, _KINDS)
    departure = (np.eye(len(scaled)) - _peers(dancers, actions)).astype(np.float32)
    products = departure @ (scaled @ scaled.T) @ departure.T
    loudest = _LOUDEST * np.eye(len(scaled))
    return Likeness(_cosines(loudest - _LOUDEST**2 * np.linalg.inv(products + loudest)))


def _peers(dancers: Sequence[str], actions: Sequence[str]) -> np.ndarray:
    """(takes, takes): the share of each in the mean that a take is set against."""
    same_dancer, same_action = (np.equal.outer(*[np.unique(x, return_inverse=True)[1]] * 2) for x in (dancers, actions))
    peers = same_action & ~(same_dancer & (np.array(dancers) != "")) & ~np.eye(len(dancers), dtype=bool)
    peers[~peers.any(axis=1)] = True
    return peers / peers.sum(axis=1, keepdims=True)


def _cosines(products: np.ndarray) -> np.ndarray:
    sizes = np.sqrt(np.maximum(np.diag(products), 1e-12))
    return np.clip(products / sizes / sizes[:, None], -1, 1)


@cache
def _folding() -> tuple[np.ndarray, np.ndarray]:
    """A count sketch, which keeps distances in a quarter of the room. RandomState's stream never changes."""
    random = np.random.RandomState(0)
    return random.permutation(COORDINATION.size) % _FOLDED.size, random.choice([-1, 1], COORDINATION.size)
