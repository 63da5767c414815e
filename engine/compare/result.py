"""What a comparison finds, as plain values that can be stored with a take and shown without working anything out."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

from ..messages import Message, from_json, to_json
from ..storage import Archive, Arrays, Facts
from .finding import Finding
from .wording import LIMB_SUBJECTS, SHAPE_DIRECTIONS, fault_words, sentence

WELL_SEEN = 0.7
"""Below this share, a score is shown as resting on part of the take."""
_ARCHIVE = Archive("comparison", 2)
_SUMMARY_KEYS = (
    "standard",
    "score",
    "shape",
    "timing",
    "danced",
    "seen",
    "pace",
    "mirrored",
    "same_movement",
    "facing",
)
_ARRAY_KEYS = ("moments", "lags", "aligned_times", "degrees", "excess")


@dataclass(frozen=True)
class Correction(Finding):
    """One thing for a dancer to work on. Its `text`, `caption` and `fault` are worded from the fields of `Finding`."""

    @property
    def text(self) -> Message:
        """The sentence, such as "left knee 20° too straight in Bow, 1.0 to 2.5 s"."""
        return sentence(self, capital=False)

    @property
    def caption(self) -> Message:
        """The sentence with a capital, unless it begins with the user's own name for a phrase."""
        return sentence(self, capital=True)

    @property
    def fault(self) -> Message:
        """The same words for every dancer with this fault, such as "left knee too straight"."""
        return fault_words(self)

    def summary(self) -> Facts:
        """Return what a command prints of it as JSON."""
        keys = (
            "part",
            "start",
            "end",
            "text",
            "kind",
            "fault",
            "size",
            "phrase",
            "view",
            "side",
            "subject",
            "direction",
        )
        return {key: getattr(self, key) for key in keys}

    def to_record(self) -> Facts:
        """Return what is stored of it: the summary, and whatever else its words are made from."""
        keys = ("stated_size", "in_beats", "names", "standard_span", "stored_text")
        return self.summary() | {key: getattr(self, key) for key in keys}

    @staticmethod
    def from_record(record: Facts, standard: str = "") -> "Correction":
        """Read a stored correction of any version. Version 1 needs the name of the `standard`."""
        correction = Correction(
            **{key: record[key] for key in ("part", "start", "end", "kind", "size", "phrase", "view")}
        )
        if "stated_size" not in record:
            return _migrate(correction, record["fault"], record["text"], standard)
        keys = ("direction", "side", "subject", "stated_size", "in_beats", "stored_text")
        names, span = tuple(record["names"]), tuple(record["standard_span"])
        return replace(correction, names=names, standard_span=span, **{key: record[key] for key in keys})


@cache
def _all_faults() -> dict[str, Facts]:
    """List the fields behind every fault that has a direction, by its English."""
    limbs = product(("left", "right", "both"), (*LIMB_SUBJECTS, *LIMB_SUBJECTS["arm"], *LIMB_SUBJECTS["leg"]))
    subjects = [*limbs, *product([""], ("head", "body", "shoulders", "hips"))]
    faults = [("shape", way, *subject) for way in SHAPE_DIRECTIONS for subject in subjects]
    faults += [("timing", way, "", "") for way in ("late", "early", "slow", "fast")]
    keys = ("direction", "side", "subject")
    return {Correction("", 0, 0, *each).fault: dict(zip(keys, each[1:], strict=True)) for each in faults}


def _migrate(correction: Correction, fault: str, text: str, standard: str) -> Correction:
    """Recover the fields that version 1 held only as English, by trying which of them give the stored sentence."""
    if correction.kind in ("shape", "timing", "tempo"):
        correction = replace(correction, **_all_faults()[fault])
    size = abs(1 / (1 + correction.size) - 1) if correction.kind == "tempo" else abs(correction.size)
    # The size was rounded after the sentence was made, so a half may have gone either way.
    for stated, names in product((size, size + 1e-3, size - 1e-3), ((), (correction.phrase,), (standard,))):
        if (guess := replace(correction, stated_size=stated, names=names)).text == text:
            return guess
    return replace(correction, stated_size=size, stored_text=text)


@dataclass(frozen=True)
class Marks:
    """The marks of a take, a phrase or a part, each from 0 to 100.

    All are None where the dancer was untracked. What was left out scores 0 and has no others.
    """

    name: str
    score: float | None
    shape: float | None
    timing: float | None


@dataclass(frozen=True, eq=False)
class Comparison:
    """How one take differs from a standard: its marks, its corrections, and the differences frame by frame."""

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
        """Return everything but the arrays, ready for JSON."""
        return {key: getattr(self, key) for key in _SUMMARY_KEYS} | {
            "parts": self.parts,
            "part_marks": _marks_records(self.part_marks),
            "phrase_marks": _marks_records(self.phrase_marks),
            "corrections": [each.summary() for each in self.corrections],
            "notes": self.notes,
        }

    def to_record(self) -> Facts:
        """Return the summary, with each correction as it is stored."""
        return self.summary() | {"corrections": [each.to_record() for each in self.corrections]}

    def pack(self) -> bytes:
        """Return the bytes that `unpack` reads."""
        facts = self.to_record() | {"notes": [to_json(note) for note in self.notes]}
        return _ARCHIVE.pack(facts, {key: getattr(self, key) for key in _ARRAY_KEYS})

    @staticmethod
    def unpack(source: Path | bytes) -> "Comparison":
        """Read a packed comparison of any version."""
        return _ARCHIVE.load(source, _build)


def _marks_records(marks: tuple[Marks, ...]) -> list[Facts]:
    return [{"name": each.name, "score": each.score, "shape": each.shape, "timing": each.timing} for each in marks]


def _read_marks(records: list[Facts]) -> tuple[Marks, ...]:
    return tuple(Marks(each["name"], each["score"], each["shape"], each["timing"]) for each in records)


def _build(facts: Facts, arrays: Arrays, version: int) -> Comparison:
    return Comparison(
        **{key: facts[key] for key in _SUMMARY_KEYS},
        parts=facts["parts"],
        part_marks=_read_marks(facts["part_marks"]),
        phrase_marks=_read_marks(facts["phrase_marks"]),
        corrections=tuple(Correction.from_record(each, facts["standard"]) for each in facts["corrections"]),
        notes=tuple(map(from_json, facts["notes"])),
        **{key: arrays[key] for key in _ARRAY_KEYS},
    )
