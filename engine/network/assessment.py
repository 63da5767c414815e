"""What a network says about one take."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..motion.segments import PART_OF_SEGMENT
from ..motion.skeleton import PARTS
from ..storage import Archive, Arrays, Facts

_ARCHIVE = Archive("assessment", 1)
_STORED_KEYS = ("action", "score", "uncertainty", "familiar", "next_action", "mirrored")


@dataclass(frozen=True, eq=False)
class Assessment:
    """A network's result for one take: its action, its score, and where the points were lost."""

    action: str
    score: float
    """On the teacher's scale, or from 0 to 100 when the network learnt from standards alone."""
    uncertainty: float
    """The typical size of the score's error, on the same scale."""
    familiar: bool
    """False for a take unlike anything in training, whose action and score are guesses."""
    next_action: str | None
    scores_over_time: np.ndarray
    """(frames,) on the take's own frames."""
    attention: np.ndarray
    """(frames, segments): where the points were lost, as a multiple of an even share."""
    mirrored: bool = False
    """The take was danced with the other side, and was judged as its mirror image."""

    @property
    def parts(self) -> dict[str, float]:
        """Each body part's share of the attention."""
        totals = np.bincount(PART_OF_SEGMENT, self.attention.sum(axis=0, dtype=float))
        return dict(zip(PARTS, (totals / totals.sum()).tolist(), strict=True))

    def pack(self) -> bytes:
        """Return the assessment as the bytes of an archive."""
        facts = {key: getattr(self, key) for key in _STORED_KEYS}
        return _ARCHIVE.pack(facts, {"scores_over_time": self.scores_over_time, "attention": self.attention})

    @staticmethod
    def unpack(source: Path | bytes) -> "Assessment":
        """Read what `pack` returned, from a file or from bytes."""
        return _ARCHIVE.load(source, _build_assessment)


def _build_assessment(facts: Facts, arrays: Arrays, version: int) -> Assessment:
    summary = {key: facts[key] for key in _STORED_KEYS}
    return Assessment(scores_over_time=arrays["scores_over_time"], attention=arrays["attention"], **summary)
