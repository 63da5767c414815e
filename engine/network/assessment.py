"""What a network says about one take."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..motion.segments import PART_OF_SEGMENT
from ..storage import Archive, Arrays, Facts
from .abstaining import REASONS, UNTRACKED
from .hypergraph import HYPEREDGES, hyperedge_totals

_ARCHIVE = Archive("assessment", 2)
_STORED_KEYS = ("action", "score", "uncertainty", "familiar", "next_action", "mirrored", "seen", "withheld", "graded")
_MOST_CHARGED = 0.15
"""If the surcharge takes more than this share of the scale, a score says more of the tracker than of the dancer."""


@dataclass(frozen=True, eq=False)
class Assessment:
    """A network's result for one take: its action, its score, and where the points were lost."""

    action: str
    score: float
    """On the teacher's scale, or from 0 to 100 when the network learnt from standards alone. NaN if `withheld`."""
    uncertainty: float
    """The typical size of the score's error, on the same scale."""
    familiar: bool
    """False for a take unlike the good ones in training, and for any that has no score. Its action is a guess."""
    next_action: str | None
    scores_over_time: np.ndarray
    """(frames,) on the take's own frames."""
    attention: np.ndarray
    """(frames, segments): where the points were lost, as a multiple of an even share."""
    mirrored: bool = False
    """The take was danced with the other side, and was judged as its mirror image."""
    seen: float = 1.0
    """The share of the body, over the take, that was tracked."""
    withheld: str = ""
    """Why it has no score and no attention, as one of `abstaining.REASONS`; empty when it has them."""
    graded: bool = False
    """The network learnt from a teacher's grades, and scores on their scale."""
    scale: tuple[float, float] = (0, 100)
    """The lowest and highest scores that the network gives."""

    @staticmethod
    def from_losses(
        action: str,
        grade: float,
        losses: np.ndarray,
        scale: tuple[float, float],
        uncertainty: float,
        familiar: bool,
        mirrored: bool,
        seen: float,
        surcharge: float,
    ) -> "Assessment":
        """Return the result for a grade from 0 to 1, whose points were lost in proportion to (frames, segments).

        The grade is for what was seen, and `surcharge` is that of `abstaining.surcharge_for`.
        """
        (low, high), attention, charged = scale, losses / losses.mean(), grade - grade**surcharge
        if charged > _MOST_CHARGED:
            return Assessment.without_score(action, len(losses), seen, UNTRACKED)
        # A fault that lies wholly in a gap cannot be charged, so even a high score is less sure.
        grade, uncertainty = grade - charged, math.hypot(uncertainty, (high - low) * (1 - 1 / surcharge) / 2)
        score, over_time = low + (high - low) * grade, low + (high - low) * grade ** attention.mean(axis=1)
        return Assessment(action, score, uncertainty, familiar, None, over_time, attention, mirrored, seen)

    @staticmethod
    def without_score(action: str, frames: int, seen: float, withheld: str) -> "Assessment":
        """Return the result for a take whose score would be a guess."""
        scores, attention = np.full(frames, np.nan), np.full((frames, len(PART_OF_SEGMENT)), np.nan)
        return Assessment(action, math.nan, math.nan, False, None, scores, attention, False, seen, withheld)

    @property
    def parts(self) -> dict[str, float]:
        """Each body part's share of the attention. There are none if the score is `withheld`."""
        return self.hyperedges.get("parts", {})

    @property
    def hyperedges(self) -> dict[str, dict[str, float]]:
        """Each named hyperedge's weight, by group: its share of the points lost. A group's weights add up to 1."""
        if self.withheld:
            return {}
        totals = self.attention.sum(axis=0, dtype=float)
        return {group: hyperedge_totals(totals / totals.sum(), edges) for group, edges in HYPEREDGES.items()}

    def summary(self) -> Facts:
        """Return everything but the arrays, ready for JSON. What is withheld is None."""
        facts = {key: getattr(self, key) for key in _STORED_KEYS} | {"scale": list(self.scale)}
        return facts | dict.fromkeys(("score", "uncertainty") if self.withheld else ())

    def pack(self) -> bytes:
        """Return the assessment as the bytes of an archive."""
        return _ARCHIVE.pack(self.summary(), {"scores_over_time": self.scores_over_time, "attention": self.attention})

    @staticmethod
    def unpack(source: Path | bytes) -> "Assessment":
        """Read what `pack` returned, from a file or from bytes."""
        return _ARCHIVE.load(source, _build_assessment)


def _build_assessment(facts: Facts, arrays: Arrays, version: int) -> Assessment:
    if version == 1:
        facts |= {"seen": 1.0, "withheld": ""}
    facts.setdefault("graded", False)
    if facts["withheld"]:
        if facts["withheld"] not in REASONS:
            raise ValueError("No score is withheld for this reason.")
        facts |= {"score": math.nan, "uncertainty": math.nan}
    low, high = map(float, facts.get("scale", (0, 100)))
    summary: Facts = {key: facts[key] for key in _STORED_KEYS} | {"scale": (low, high)}
    return Assessment(scores_over_time=arrays["scores_over_time"], attention=arrays["attention"], **summary)
