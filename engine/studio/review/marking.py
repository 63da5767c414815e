"""How a teacher marks: the pass mark, any bands or letter grades, and what is hidden."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ...compare.settings import PASS_MARK
from ...errors import Refusal
from ...messages import Message, from_json, to_json
from ...storage import Facts

MOST_BANDS, LONGEST_BAND_NAME = 8, 24
NO_MARK = "–"


class Band(NamedTuple):
    """What every score from `lowest` up to the next band is called."""

    name: str
    lowest: float


class Mark(NamedTuple):
    """A score as it is shown. Each text is safe to translate."""

    text: str
    """The whole of it: "86", "B (86)", "B" or "Passed"."""
    number: str
    """"86"; empty where numbers are hidden or there is no score."""
    band: str
    """Empty where there are no bands or no score."""
    passed: bool | None
    """None where there is no score."""


@dataclass(frozen=True)
class Marking:
    """A studio's way of showing scores. It never changes what is measured."""

    pass_mark: float = PASS_MARK
    bands: tuple[Band, ...] = ()
    """From the highest down. The last also takes whatever is below it."""
    hide_numbers: bool = False
    """Students see no score as a number: not on stage, in a video or on their page."""
    hide_names: bool = False
    """The stage and the sidebar name nobody, for projecting."""

    def __post_init__(self) -> None:
        if not 0 <= self.pass_mark <= 100:
            raise Refusal("A pass mark cannot be {mark:g}. Choose one from 0 to 100.", mark=self.pass_mark)
        if len(self.bands) > MOST_BANDS or not all(0 < len(b.name.strip()) <= LONGEST_BAND_NAME for b in self.bands):
            problem = "Give up to {count} bands, each with a name of up to {limit} characters."
            raise Refusal(problem, count=MOST_BANDS, limit=LONGEST_BAND_NAME)
        if not all(100 >= above.lowest > below.lowest >= 0 for above, below in pairwise(self.bands)):
            raise Refusal("Each band must start lower than the one above it, from 100 down to 0. Change their scores.")

    def mark(self, score: float | None) -> Mark:
        """Turn a score into what is shown. It is rounded first, so that nobody is shown the pass mark and fails."""
        if score is None:
            return Mark(NO_MARK, "", "", None)
        whole = round(score)
        passed, number = whole >= self.pass_mark, "" if self.hide_numbers else str(whole)
        if not self.bands:
            return Mark(number or Message("Passed" if passed else "Not yet"), number, "", passed)
        name = next((band for band in self.bands if whole >= band.lowest), self.bands[-1]).name
        band = Message("{words}", words=name)
        return Mark(Message("{band} ({number})", band=name, number=number) if number else band, number, band, passed)

    def name(self, dancer: str, number: int) -> str:
        """Return what to call a dancer on a screen that the class can see. `number` stands in for a hidden name."""
        return Message("Dancer {number}", number=number) if self.hide_names else dancer

    def to_json(self) -> Facts:
        """Return what is stored of it."""
        bands = [{"name": to_json(band.name), "lowest": band.lowest} for band in self.bands]
        hidden = {"hide_numbers": self.hide_numbers, "hide_names": self.hide_names}
        return {"pass_mark": self.pass_mark, "bands": bands, **hidden}

    @staticmethod
    def from_json(facts: Facts) -> "Marking":
        """Read what `to_json` gave."""
        bands = tuple(Band(from_json(each["name"]), float(each["lowest"])) for each in facts["bands"])
        return Marking(float(facts["pass_mark"]), bands, bool(facts["hide_numbers"]), bool(facts["hide_names"]))


def word_bands(pass_mark: float) -> tuple[Band, ...]:
    """Suggest four bands in words, of which the top two pass."""
    names = Message("Excellent"), Message("Good"), Message("Nearly there"), Message("Keep practising")
    return _bands(names, ((100 + pass_mark) / 2, pass_mark, 0.8 * pass_mark, 0))


def letter_bands(pass_mark: float) -> tuple[Band, ...]:
    """Suggest the letters A to E, of which A to C pass."""
    step = (100 - pass_mark) / 4
    return _bands(tuple("ABCDE"), (pass_mark + 2 * step, pass_mark + step, pass_mark, 0.8 * pass_mark, 0))


def _bands(names: tuple[str, ...], scores: tuple[float, ...]) -> tuple[Band, ...]:
    """Round each band's start. A pass mark near 0 or 100 leaves no room for some, which are dropped."""
    return tuple({round(score): Band(name, round(score)) for name, score in zip(names, scores, strict=True)}.values())
