"""The pieces that the teacher's page and the students' share, in one language."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...messages import Message, for_reader, translate
from ...reports.page import Markup, embedded, styled_page, tag
from ...reports.provenance import Provenance, provenance_block
from ...studio.review.feedback import Advice
from ...studio.review.remarks import Pin
from ..chronology import day_of
from ..pictures import Pictures
from ..results import StudentResult
from .style import STYLE

TITLE_PREFIX = "Choreoscope: "
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_SHORT_MARK = 4


@dataclass(frozen=True)
class Writer:
    """Words the pieces of a page."""

    language: str

    def say(self, template: str, /, **values: object) -> str:
        """Translate a format string, and fill it in."""
        return translate(Message(template, **values), self.language)

    def words(self, text: str) -> str:
        """Translate a `Message`, and leave a teacher's own words alone."""
        return for_reader(text, self.language)

    def page(
        self, title: str, heading: Sequence[Markup], blocks: Iterable[Markup], made: Provenance, wide: bool = False
    ) -> bytes:
        """Make a whole page."""
        footer = tag("footer", provenance_block(made, self.language), class_="faint")
        main = tag("main", tag("header", *heading), *blocks, footer, class_="wide" if wide else "narrow")
        return styled_page(TITLE_PREFIX + title, STYLE, main, language=self.language)

    def day(self, day: datetime.date) -> str:
        """Word a day without its year."""
        return self.say("{day} {month}", day=day.day, month=Message(_MONTHS[day.month - 1]))

    def date(self, cell: str) -> str:
        """Word a sheet's date, or leave it as it was typed if it is no one day."""
        return self.say("{date} {year}", date=self.day(day), year=day.year) if (day := day_of(cell)) else cell

    def standard(self, result: StudentResult) -> str:
        """Name the standard that a take was compared with."""
        name = result.template.name
        return self.say("{name} (against a synthetic standard)", name=name) if result.template.is_synthetic else name

    def badge(self, mark: str, about: str, passed: bool) -> Markup:
        """Show a take's headline, with a few words under it."""
        mark = self.words(mark)
        figure = tag("b", mark, class_="short" if len(mark) <= _SHORT_MARK else "long")
        return tag("div", figure, tag("small", self.words(about)), class_="badge passed" if passed else "badge")

    def point(self, picture: bytes, number: int | None, words: str, *details: str) -> Markup:
        """Show something to say above its picture."""
        lines = (tag("p", self.words(each), class_="faint sentence") for each in details if each)
        numeral = [tag("span", number, class_="number")] if number else []
        caption = tag("figcaption", *numeral, tag("div", tag("b", self.words(words)), *lines))
        image = tag("img", src=embedded(picture, "image/jpeg"), alt=self.words(words))
        return tag("figure", image, caption)

    def corrections(self, pictures: Pictures, advice: Sequence[tuple[Advice, str]]) -> list[Markup]:
        """Show corrections in their order, each with what was measured."""
        key = Message("From above: you are the arrow, and the ring is where you should stand.")
        points = (
            self.point(pictures.of(each), number, each.cue, text, key if pictures.is_from_above(each) else "")
            for number, (each, text) in enumerate(advice, 1)
        )
        return [tag("h3", self.say("To work on")), tag("div", *points, class_="points")] if advice else []

    def pins(self, pictures: Pictures, pins: Sequence[Pin]) -> list[Markup]:
        """Show the teacher's notes and lines at their moments."""
        points = (self.point(pictures.of(pin), None, pin.words or Message("Look at the lines")) for pin in pins)
        return [tag("h3", self.say("Moments to look at")), tag("div", *points, class_="points")] if pins else []

    def went_well(self, result: StudentResult, most: int = 2) -> list[Markup]:
        """Show the teacher's praise, and what the comparison found to praise."""
        praise, found = result.feedback.praise, [tag("li", self.words(each.words)) for each in result.strengths[:most]]
        said = [*([tag("p", praise, class_="praise")] if praise else []), *([tag("ul", *found)] if found else [])]
        return [tag("div", tag("h3", self.say("What went well")), *said, class_="well")] if said else []

    def note(self, result: StudentResult) -> list[Markup]:
        """Show the teacher's note on the whole take."""
        heading, note = tag("h3", self.say("From your teacher")), result.row.note
        return [tag("div", heading, note, class_="said")] if note else []

    def bars(self, title: str, bars: Sequence[tuple[str, float, str, bool]]) -> list[Markup]:
        """Draw a bar for each name, with its length out of 100, the words beside it, and whether it passes."""
        cells = []
        for name, length, words, passed in bars:
            bar = tag("div", style=f"width:{length:.0f}%", class_="passed" if passed else "short")
            cells += [tag("span", self.words(name)), tag("div", bar, class_="bar"), tag("small", self.words(words))]
        return [tag("h3", self.words(title)), tag("div", *cells, class_="bars")] if bars else []

    def small_print(self, sentences: Iterable[str]) -> Markup:
        """Show what is good to know about how a take was measured."""
        return tag(
            "div", *(tag("p", self.words(each), class_="faint sentence") for each in sentences), class_="small-print"
        )


def dotted(*texts: str) -> str:
    """Join the parts of a heading that are not empty."""
    return " · ".join(filter(None, texts))
