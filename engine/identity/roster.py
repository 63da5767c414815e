"""The enrolled dancers, and which of them a take shows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..motion.segments import facing_front, segment_directions
from ..motion.series import bridged
from ..motion.take import Take
from ..storage import Archive

_ARCHIVE = Archive("roster", 1)


@dataclass(frozen=True)
class Identification:
    dancer: str
    """The best match, even for a stranger."""
    probability: float
    known: bool
    """False when the take probably shows nobody enrolled."""
    probabilities: dict[str, float]


def describe(take: Take) -> np.ndarray:
    take.require_analysable()
    directions = bridged(facing_front(segment_directions(take.positions)))
    speeds = np.log(np.abs(np.diff(directions, axis=0)).mean(axis=0) * take.fps + 0.01)
    return np.concatenate([np.percentile(directions, [10, 50, 90], axis=0).ravel(), speeds.ravel()])


@dataclass(frozen=True, eq=False)
class Roster:
    dancers: tuple[str, ...]
    weights: np.ndarray
    offsets: np.ndarray

    def identify(self, take: Take) -> Identification:
        scores = describe(take) @ self.weights + self.offsets
        odds = np.exp(10 * (scores - scores.max()))
        shares, best = odds / odds.sum(), int(scores.argmax())
        probabilities = dict(zip(self.dancers, shares.tolist(), strict=True))
        return Identification(self.dancers[best], float(shares[best]), bool(scores[best] > 0.3), probabilities)

    def save(self, path: Path) -> None:
        _ARCHIVE.save(path, {"dancers": self.dancers}, {"weights": self.weights, "offsets": self.offsets})

    @staticmethod
    def load(path: Path) -> "Roster":
        return _ARCHIVE.load(path, lambda facts, arrays: Roster(tuple(facts["dancers"]), **arrays))
