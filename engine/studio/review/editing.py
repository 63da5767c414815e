"""The changes that a teacher makes to a review. An `index` counts in `Feedback.listed`, as the teacher sees it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...compare.result import Correction
from ...errors import Refusal
from .feedback import Advice, Feedback, apply_review
from .lines import Line
from .remarks import Pin, Remark, Review, tidy_words

SAME_MOMENT = 0.2
"""Seconds on either side of a pin in which it shows on stage, and in which more is added to it."""
_SAME_VIEW = 25.0
_MARGIN = 0.75
"""Seconds on either side of the playhead that a new correction lasts for."""


def is_same_view(first: float, second: float) -> bool:
    """Say whether a line that was drawn from so many degrees round still means the same from another angle."""
    return abs((first - second + 180) % 360 - 180) <= _SAME_VIEW


@dataclass(frozen=True)
class Editor:
    """A review, with the corrections that the teacher is looking at. Each method returns the changed review."""

    review: Review
    corrections: Sequence[Correction]
    seconds: float
    """The take's length."""
    seen: float = 1.0
    """The share of it that was tracked."""

    @property
    def feedback(self) -> Feedback:
        """What the teacher sees."""
        return apply_review(self.review, self.corrections, self.seconds, self.seen)

    def advice_at(self, index: int) -> Advice:
        """Return one of the listed corrections, or refuse."""
        if not 0 <= index < len(listed := self.feedback.listed):
            raise Refusal("That correction is no longer in the list. Choose it again.")
        return listed[index]

    def _listed(self, required: int | None = None) -> list[Remark]:
        if required is not None:
            self.advice_at(required)
        return [Remark(e.start, e.end, e.part, e.view, e.words, e.struck, e.correction) for e in self.feedback.listed]

    def _with(self, listed: Sequence[Remark]) -> Review:
        return replace(self.review, remarks=(*listed, *self.feedback.unlisted))

    def strike(self, index: int, struck: bool = True) -> Review:
        """Strike a correction out, or restore it."""
        listed = self._listed(index)
        listed[index] = replace(listed[index], struck=struck)
        return self._with(listed)

    def reword(self, index: int, words: str) -> Review:
        """Put a correction into the teacher's words. With none, the judge's come back, and one of their own goes."""
        listed = self._listed(index)
        listed[index] = replace(listed[index], words=tidy_words(words))
        return self._with([each for each in listed if each.words or each.correction])

    def move(self, index: int, steps: int) -> Review:
        """Move a correction down the list, or with `steps` below 0 up it."""
        listed = self._listed(index)
        listed.insert(max(index + steps, 0), listed.pop(index))
        return self._with(listed)

    def add(self, words: str, time: float, part: str = "", view: float = 0.0) -> Review:
        """Add the teacher's own correction, round a moment."""
        if not (words := tidy_words(words)):
            raise Refusal("A correction needs words. Type what the dancer should do.")
        start, end = max(time - _MARGIN, 0), min(time + _MARGIN, self.seconds)
        return self._with([*self._listed(), Remark(start, end, part, view, words)])

    def praise(self, words: str) -> Review:
        """Set the word of praise, or with none remove it."""
        return replace(self.review, praise=tidy_words(words))

    def pin_near(self, time: float) -> Pin | None:
        """Return the pin that shows at this moment, if one does."""
        near = (pin for pin in self.feedback.pins if abs(pin.time - time) <= SAME_MOMENT)
        return min(near, key=lambda pin: abs(pin.time - time), default=None)

    def _repin(self, old: Pin, new: Pin) -> Review:
        pins = [pin for pin in self.review.pins if pin != old]
        return replace(self.review, pins=(*pins, new) if new.words or new.lines else tuple(pins))

    def note(self, pin: Pin, words: str) -> Review:
        """Give words to a pin, which may be a new one."""
        return self._repin(pin, replace(pin, words=tidy_words(words)))

    def draw(self, line: Line, time: float, view: float, on_footage: bool) -> Review:
        """Add a line to the pin at this moment; or to a new one, if that has lines on another picture."""

        def fits(pin: Pin) -> bool:
            same_picture = pin.on_footage == on_footage and (on_footage or is_same_view(pin.view, view))
            return abs(pin.time - time) <= SAME_MOMENT and (same_picture or not pin.lines)

        pin = min(filter(fits, self.feedback.pins), key=lambda pin: abs(pin.time - time), default=Pin(time))
        return self._repin(pin, replace(pin, lines=(*pin.lines, line), view=view, on_footage=on_footage))

    def erase(self, pin: Pin) -> Review:
        """Erase a pin's last line; or, once it has none, its words."""
        return self._repin(pin, replace(pin, lines=pin.lines[:-1], words=pin.words if pin.lines else ""))
