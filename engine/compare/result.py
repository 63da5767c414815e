"""What a comparison finds, as plain values that can be stored with a take and shown without working anything out."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path

import numpy as np

from ..storage import Archive, Arrays, Facts

WELL_SEEN = 0.7
"""Below this share, a score is shown as resting on part of the take."""
_ARCHIVE = Archive("comparison", 1)


@dataclass(frozen=True)
class Correction:
    part: str
    """One of `PARTS`; `trunk` for what concerns the whole body."""
    start: float
    end: float
    """Seconds into the take."""
    text: str
    kind: str
    """shape, timing, tempo, left_out, order or other_movement."""
    fault: str
    """The same words for every dancer with this fault, such as "left knee too straight"."""
    size: float = 0.0
    """Degrees for shape, seconds late for timing, the share slower for tempo."""
    phrase: str = ""
    view: float = 0.0
    """Where it shows best from: degrees round from the take's front, toward the dancer's left."""


@dataclass(frozen=True)
class Marks:
    """Each from 0 to 100. All are None where the dancer was untracked; what was left out scores 0 and has no others."""

    name: str
    score: float | None
    shape: float | None
    timing: float | None


@dataclass(frozen=True, eq=False)
class Comparison:
    standard: str
    score: float
    shape: float
    timing: float
    danced: float
    """The share of the standard that was danced."""
    seen: float
    """The share of what was danced that was tracked, by the parts' importance. The score rests on that alone."""
    pace: float
    """Time taken, against the standard's."""
    mirrored: bool
    same_movement: bool
    facing: float
    """Radians by which the take is turned from the standard."""
    parts: dict[str, float]
    """Each part's deviation over its worst 0.6 s, in tolerances; 0 for an untracked part."""
    part_marks: tuple[Marks, ...]
    """Only the parts that matter and were tracked."""
    phrase_marks: tuple[Marks, ...]
    corrections: tuple[Correction, ...]
    notes: tuple[str, ...]
    moments: np.ndarray
    """(frames,): seconds into the standard at each of the take's frames; NaN while waiting."""
    lags: np.ndarray
    """(frames,) seconds late."""
    aligned_times: np.ndarray
    """(standard frames,): seconds into the take at each of the standard's frames; NaN where it was passed over."""
    degrees: np.ndarray
    """(frames, segments) from the standard; NaN while waiting and where untracked."""
    excess: np.ndarray
    """(frames, segments): degrees beyond tolerance, which is what colours the body."""

    def summary(self) -> Facts:
        """Everything but the arrays, ready for JSON."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        listed = {name: [asdict(item) for item in values[name]] for name in _RECORDS}
        return {name: value for name, value in values.items() if not isinstance(value, np.ndarray)} | listed

    def pack(self) -> bytes:
        return _ARCHIVE.pack(self.summary(), {k: v for k, v in vars(self).items() if isinstance(v, np.ndarray)})

    @staticmethod
    def unpack(source: Path | bytes) -> "Comparison":
        return _ARCHIVE.load(source, _build)


_RECORDS = {"part_marks": Marks, "phrase_marks": Marks, "corrections": Correction}


def _build(facts: Facts, arrays: Arrays, version: int) -> Comparison:
    facts |= {name: tuple(kind(**item) for item in facts[name]) for name, kind in _RECORDS.items()}
    return Comparison(notes=tuple(facts.pop("notes")), **facts, **arrays)
