"""What a comparison finds, as plain values that can be stored with a take and shown without working anything out."""

from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..messages import Message, from_json, to_json
from ..storage import Archive, Arrays, Facts
from .words.cues import cue_words
from .words.finding import Finding
from .words.wording import LIMB_SUBJECTS, SHAPE_DIRECTIONS, fault_words, sentence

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
        """What was measured, such as "both knees 20° too straight in Bow, 1.0 to 2.5 s"."""
        return sentence(self)

    @property
    def cue(self) -> Message:
        """What a teacher would say, such as "Sit lower"."""
        return cue_words(self)

    @property
    def caption(self) -> Message:
        """The cue, with what was measured beside it."""
        return Message("{cue}: {measured}", cue=self.cue, measured=self.text)

    @property
    def fault(self) -> Message:
        """The same words for every dancer with this fault, such as "left knee too straight"."""
        return fault_words(self)

    def summary(self) -> Facts:
        """Return what a command prints of it as JSON."""
        keys = ("part", "start", "end", "kind", "size", "points", "phrase", "view", "side", "subject", "direction")
        return {key: getattr(self, key) for key in ("cue", "text", "fault", *keys)}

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
        keys = ("direction", "side", "subject", "stated_size", "in_beats", "stored_text", "points")
        names, span = tuple(record["names"]), tuple(record["standard_span"])
        return replace(correction, names=names, standard_span=span, **{key: record[key] for key in keys})


@cache
def _all_faults() -> dict[str, Facts]:
    """List the fields behind every fault that has a direction, by its English."""
    limbs = product(("left", "right", "both"), (*LIMB_SUBJECTS, *LIMB_SUBJECTS["arm"], *LIMB_SUBJECTS["leg"]))
    subjects = [*limbs, *product([""], ("head", "body", "shoulders", "hips"))]
    faults = [("shape", way, *subject) for way in SHAPE_DIRECTIONS for subject in subjects]
    faults += [
        ("timing", "late", "", ""),
        ("timing", "early", "", ""),
        ("tempo", "slow", "", ""),
        ("tempo", "fast", "", ""),
    ]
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
    lost: float = 0.0
    """The points of the whole take's score that were lost here."""


class Repetition(NamedTuple):
    """One time through the movement, in seconds of the take, scored as if it were the whole."""

    start: float
    end: float
    score: float | None


@dataclass(frozen=True, eq=False)
class Comparison:
    """How one take differs from a standard: its marks, its corrections, and the differences frame by frame."""

    standard: str
    score: float | None
    """From 0 to 100, where 80 is danced rightly. None, like the next two, for a take that was too poorly seen."""
    shape: float | None
    timing: float | None
    danced: float
    """The share of the standard that was danced."""
    seen: float
    """The share of what was danced that was tracked, over the parts that matter. The score rests on that alone."""
    pace: float
    """Time taken, against the standard's."""
    mirrored: bool
    same_movement: bool
    facing: float
    """Radians by which the take is turned from the standard."""
    parts: dict[str, float]
    """Each part's worst deviation, in tolerances, of which about 1 is corrected; 0 for an untracked part."""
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
    """(frames, segments): degrees of fault beyond what right takes do, which is what colours the body."""
    lost: dict[str, float] = field(default_factory=dict)
    """The points lost, by part and by each other kind of fault. They add up to 100 less the score."""
    repetitions: tuple[Repetition, ...] = ()
    stood_up: bool = False
    """The take lay on its side, and was judged as `upright.stand_up` turns it."""

    def summary(self) -> Facts:
        """Return everything but the arrays, ready for JSON."""
        return {key: getattr(self, key) for key in _SUMMARY_KEYS} | {
            "parts": self.parts,
            "part_marks": _marks_records(self.part_marks),
            "phrase_marks": _marks_records(self.phrase_marks),
            "corrections": [each.summary() for each in self.corrections],
            "notes": self.notes,
            "lost": self.lost,
            "stood_up": self.stood_up,
            "repetitions": [{"start": start, "end": end, "score": score} for start, end, score in self.repetitions],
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
    return [
        {"name": each.name, "score": each.score, "shape": each.shape, "timing": each.timing, "lost": each.lost}
        for each in marks
    ]


def _read_marks(records: list[Facts]) -> tuple[Marks, ...]:
    return tuple(
        Marks(each["name"], each["score"], each["shape"], each["timing"], each.get("lost", 0.0)) for each in records
    )


def _build(facts: Facts, arrays: Arrays, version: int) -> Comparison:
    return Comparison(
        **{key: facts[key] for key in _SUMMARY_KEYS},
        parts=facts["parts"],
        part_marks=_read_marks(facts["part_marks"]),
        phrase_marks=_read_marks(facts["phrase_marks"]),
        corrections=tuple(Correction.from_record(each, facts["standard"]) for each in facts["corrections"]),
        notes=tuple(map(from_json, facts["notes"])),
        lost=facts.get("lost", {}),
        stood_up=facts.get("stood_up", False),
        repetitions=tuple(
            Repetition(each["start"], each["end"], each["score"]) for each in facts.get("repetitions", ())
        ),
        **{key: arrays[key] for key in _ARRAY_KEYS},
    )
