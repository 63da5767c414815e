"""Dividing a standard into phrases: suggesting them, and adding, naming, trimming and removing one.

Each phrase runs to the next. Only before the first and after the last may some of the standard have none.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ..compare.phrasing import suggest_boundaries
from ..compare.poses import RATE
from ..compare.template import Phrase, Template
from ..compare.words.phrase_names import phrase_name, phrase_words
from ..errors import Refusal
from ..messages import ENGLISH, Message, translate

SHORTEST_PHRASE, LONGEST_NAME = 0.3, 40
"""Seconds, and characters."""


def with_suggested_phrases(template: Template, language: str = ENGLISH) -> Template:
    """Replace a standard's phrases with suggested ones, which are numbered in this language."""
    return _with(template, [Phrase("", *span) for span in pairwise(suggest_boundaries(template))], language)


def phrase_near(phrases: Sequence[Phrase], seconds: float) -> int:
    """Return the index of the phrase at this time; outside them all, that of the first or the last."""
    return max(sum(phrase.start <= seconds for phrase in phrases) - 1, 0)


def add_phrase(template: Template, seconds: float, name: str = "", language: str = ENGLISH) -> Template:
    """Begin a phrase at this time. It runs to the next one, or to the end; but not over a closing bow."""
    phrases, seconds = list(template.phrases), max(seconds, 0.0)
    at = sum(phrase.start <= seconds for phrase in phrases)
    end = min(template.required_frames[1] / RATE, template.take.seconds)
    end = end if seconds < end - SHORTEST_PHRASE else template.take.seconds
    new = Phrase(_checked(name, phrases), seconds, phrases[at].start if at < len(phrases) else end)
    if at:
        if seconds < (before := phrases[at - 1]).end - SHORTEST_PHRASE:
            new = new._replace(end=before.end, scored=before.scored)
        phrases[at - 1] = before._replace(end=seconds)
    phrases.insert(at, new)
    _require_room(phrases[max(at - 1, 0) : at + 1])
    return _with(template, phrases, language)


def trim_phrase(template: Template, seconds: float, end: bool) -> Template:
    """Have the phrase at this time start here, or `end` here. Its neighbour takes up what it leaves."""
    phrases, seconds = _required(template, 0), min(max(seconds, 0.0), template.take.seconds)
    after = phrase_near(phrases, seconds) + end
    if after > 0:
        phrases[after - 1] = phrases[after - 1]._replace(end=seconds)
    if after < len(phrases):
        phrases[after] = phrases[after]._replace(start=seconds)
    _require_room(phrases[max(after - 1, 0) : after + 1])
    return replace(template, phrases=tuple(phrases))


def rename_phrase(template: Template, index: int, name: str, language: str = ENGLISH) -> Template:
    """Name a phrase. With no name it is numbered."""
    phrases = _required(template, index)
    phrases[index] = phrases[index]._replace(name=_checked(name, [*phrases[:index], *phrases[index + 1 :]]))
    return _with(template, phrases, language)


def remove_phrase(template: Template, index: int, language: str = ENGLISH) -> Template:
    """Join a phrase to the one before it; or, if it is the first, to the next."""
    phrases = _required(template, index)
    gone = phrases.pop(index)
    if phrases:
        heir = phrases[at := max(index - 1, 0)]
        phrases[at] = heir._replace(start=min(heir.start, gone.start), end=max(heir.end, gone.end))
    return _with(template, phrases, language)


def score_phrase(template: Template, index: int, scored: bool) -> Template:
    """Say whether dancers are scored and corrected in a phrase."""
    phrases = _required(template, index)
    phrases[index] = phrases[index]._replace(scored=scored)
    return _scorable(replace(template, phrases=tuple(phrases)))


def has_own_name(phrase: Phrase) -> bool:
    """Tell a name that the teacher gave from a number, in whichever language that was written."""
    return bool(phrase.name) and not isinstance(phrase_words(phrase.name), Message)


def _required(template: Template, index: int) -> list[Phrase]:
    if not 0 <= index < len(template.phrases):
        raise Refusal("The standard has no such phrase. Add one first.")
    return list(template.phrases)


def _checked(name: str, others: Sequence[Phrase]) -> str:
    if len(name := " ".join(name.split())) > LONGEST_NAME:
        raise Refusal("A phrase's name can have {limit} characters. Shorten it.", limit=LONGEST_NAME)
    if name.casefold() in (each.name.casefold() for each in others if has_own_name(each)):
        raise Refusal("Another phrase is called {name}. Choose a different name, or add a number.", name=name)
    return name


def _require_room(phrases: Sequence[Phrase]) -> None:
    if any(phrase.end - phrase.start < SHORTEST_PHRASE for phrase in phrases):
        raise Refusal("That would leave a phrase under {limit} s. Move the playhead first.", limit=SHORTEST_PHRASE)


def _with(template: Template, phrases: Sequence[Phrase], language: str) -> Template:
    """Give a standard these phrases, and number in order those that the teacher has not named."""
    numbered = (
        phrase if has_own_name(phrase) else phrase._replace(name=str(translate(phrase_name(number), language)))
        for number, phrase in enumerate(phrases, 1)
    )
    return _scorable(replace(template, phrases=tuple(numbered)))


def _scorable(template: Template) -> Template:
    if template.phrases and not any(phrase.scored for phrase in template.phrases):
        raise Refusal("At least one phrase must be scored. Tick another first.")
    return template
