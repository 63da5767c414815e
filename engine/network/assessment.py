"""What a network says about one take."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from ..motion.segments import PART_OF_SEGMENT
from ..motion.skeleton import PARTS
from ..storage import Archive

_ARCHIVE = Archive("assessment", 1)


@dataclass(frozen=True, eq=False)
class Assessment:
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
        facts = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays = {name: facts.pop(name) for name in ("scores_over_time", "attention")}
        return _ARCHIVE.pack(facts, arrays)

    @staticmethod
    def unpack(source: Path | bytes) -> "Assessment":
        return _ARCHIVE.load(source, lambda facts, arrays, version: Assessment(**facts | arrays))
