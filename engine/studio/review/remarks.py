"""A review: what the teacher has said about one take."""

import math
from dataclasses import dataclass, replace

from ...compare.result import Correction
from ...errors import Refusal
from ...motion.skeleton import JOINT, PARTS, other_side
from ...storage import Facts
from .lines import Line, LineEnd

LONGEST_WORDS = 240
"""Characters, which is as much as a video can show at once."""
_OPPOSITES = {
    f"{how}{a}": f"{how}{b}" for how in ("", "turned_", "tilted_") for a, b in [("left", "right"), ("right", "left")]
}


def tidy_words(words: str) -> str:
    """Return the teacher's words on one line, or refuse them as too long."""
    if len(words := " ".join(words.split())) > LONGEST_WORDS:
        problem = "That is {count} characters, and a video can show {limit}. Shorten it."
        raise Refusal(problem, count=len(words), limit=LONGEST_WORDS)
    return words


@dataclass(frozen=True)
class Remark:
    """One place in the list of corrections: one of the judge's as the teacher last saw it, or one of their own."""

    start: float
    end: float
    """Seconds into the take."""
    part: str = ""
    """The one of `PARTS` to ring, if any."""
    view: float = 0.0
    """Where it shows best from: degrees round from the take's front, toward the dancer's left."""
    words: str = ""
    """The teacher's, which replace the judge's cue."""
    struck: bool = False
    correction: Correction | None = None
    """None for the teacher's own."""

    @staticmethod
    def about(correction: Correction, words: str = "", struck: bool = False) -> "Remark":
        """Make the remark on one of the judge's corrections."""
        part = correction.part if correction.kind == "shape" else ""
        return Remark(correction.start, correction.end, part, correction.view, words, struck, correction)

    def shifted(self, seconds: float) -> "Remark":
        """Return it so many seconds later."""
        start, end = round(self.start + seconds, 3), round(self.end + seconds, 3)
        return replace(
            self, start=start, end=end, correction=self.correction and replace(self.correction, start=start, end=end)
        )

    def mirrored(self) -> "Remark":
        """Return it as it applies to the take's mirror image."""
        if found := self.correction:
            side, direction = (_OPPOSITES.get(each, each) for each in (found.side, found.direction))
            found = replace(found, part=other_side(found.part), side=side, direction=direction, view=-found.view)
        return replace(self, part=other_side(self.part), view=-self.view, correction=found)


@dataclass(frozen=True)
class Pin:
    """A note, some drawn lines, or both, at one moment of a take."""

    time: float
    """Seconds into the take."""
    words: str = ""
    lines: tuple[Line, ...] = ()
    view: float = 0.0
    """Where the teacher saw the figure from: degrees round from the take's front, toward the dancer's left."""
    on_footage: bool = False
    """The lines were drawn on the take's video, and not on its figure."""

    def mirrored(self) -> "Pin":
        """Return it as it applies to the take's mirror image."""
        return replace(self, lines=tuple((a.mirrored(), b.mirrored()) for a, b in self.lines), view=-self.view)


@dataclass(frozen=True)
class Review:
    """All that the teacher has said about one take. `feedback.apply_review` lays it over a comparison."""

    remarks: tuple[Remark, ...] = ()
    """In the teacher's order."""
    pins: tuple[Pin, ...] = ()
    praise: str = ""

    def __bool__(self) -> bool:
        return bool(self.remarks or self.pins or self.praise)

    def words(self) -> list[str]:
        """List all that the teacher typed."""
        return list(filter(None, (self.praise, *(e.words for e in self.remarks), *(e.words for e in self.pins))))

    def shifted(self, seconds: float) -> "Review":
        """Return it with everything so many seconds later."""
        pins = tuple(replace(pin, time=round(pin.time + seconds, 3)) for pin in self.pins)
        return replace(self, remarks=tuple(each.shifted(seconds) for each in self.remarks), pins=pins)

    def mirrored(self) -> "Review":
        """Return it as it applies to the take's mirror image."""
        return replace(
            self, remarks=tuple(map(Remark.mirrored, self.remarks)), pins=tuple(map(Pin.mirrored, self.pins))
        )

    def to_json(self) -> Facts:
        """Return what is stored of it."""
        pins = [
            {"time": pin.time, "words": pin.words, "view": pin.view, "on_footage": pin.on_footage}
            | {"lines": [[[end.joint, end.right, end.down] for end in line] for line in pin.lines]}
            for pin in self.pins
        ]
        return {"praise": self.praise, "remarks": list(map(_remark_record, self.remarks)), "pins": pins}

    @staticmethod
    def from_json(facts: Facts) -> "Review":
        """Read what `to_json` gave. Raises ValueError, or the like, at what does not fit."""
        remarks, pins = tuple(map(_read_remark, facts["remarks"])), tuple(map(_read_pin, facts["pins"]))
        return Review(remarks, pins, str(facts["praise"]))


def _number(stored: float) -> float:
    if not math.isfinite(stored):
        raise ValueError("A review's numbers are finite.")
    return float(stored)


def _remark_record(remark: Remark) -> Facts:
    facts = {"words": remark.words, "struck": remark.struck}
    if remark.correction:  # Its sentences are made again from the rest.
        record = remark.correction.to_record()
        return facts | {"correction": {key: record[key] for key in record if key not in ("cue", "text", "fault")}}
    return facts | {"start": remark.start, "end": remark.end, "part": remark.part, "view": remark.view}


def _read_remark(facts: Facts) -> Remark:
    words, struck = str(facts["words"]), bool(facts["struck"])
    if "correction" in facts:
        found = Remark.about(Correction.from_record(facts["correction"]), words, struck)
    else:
        found = Remark(facts["start"], facts["end"], facts["part"], facts["view"], words, struck)
    if found.part not in ("", *PARTS):
        raise ValueError(f"A remark is about one of {PARTS}, or none.")
    return replace(found, start=_number(found.start), end=_number(found.end), view=_number(found.view))


def _read_end(joint: str, right: float, down: float) -> LineEnd:
    if joint not in JOINT:
        raise ValueError("A line's end is tied to a joint.")
    return LineEnd(joint, _number(right), _number(down))


def _read_pin(facts: Facts) -> Pin:
    lines = tuple((_read_end(*first), _read_end(*last)) for first, last in facts["lines"])
    return Pin(_number(facts["time"]), str(facts["words"]), lines, _number(facts["view"]), bool(facts["on_footage"]))
