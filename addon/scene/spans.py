"""What the workspace's timeline shows: the standard's phrases, and what is said to the selected student."""

from typing import NamedTuple

import bpy

from ...engine.classroom.results import phrase_in_take
from ...engine.compare.template import Phrase, Template
from ...engine.messages import Message
from . import timeline
from .data import dump_json, load_json
from .figure import Figure
from .posing import clock_of
from .reviews import feedback_on
from .staging import Staging

_KEY = "choreoscope_spans"
_LINE = Message("A drawn line")


class Span(NamedTuple):
    """Some frames, and what to write on them."""

    kind: str
    """"phrase", "unscored", "correction" or "note"."""
    first: int
    last: int
    text: str
    """Only a `Message` is to be translated."""


def spans_of(scene: bpy.types.Scene, of_standard: bool = False) -> list[Span]:
    """Read the selected dancer's spans, or the standard's own. This unpacks nothing, so it suits every redraw."""
    stored = load_json(scene.get(_KEY, "{}"))
    return [Span(*each) for each in stored.get("standard" if of_standard else "selected", ())]


def update_spans(scene: bpy.types.Scene, shown: list[Figure], template: Template | None, staging: Staging) -> None:
    """Work out the spans for the figures on show, each by the clock of whoever dances it."""
    fps, phrases = timeline.frame_rate(scene), []
    if template:
        clock = timeline.Clock.steady(template.take.seconds, staging.speed / fps)
        phrases = [_span(_kind(each), clock, each.start, each.end, each.name) for each in template.phrases]
    selected = phrases
    if figure := next((each for each in shown if each.uid == staging.active), None):
        clock, feedback = clock_of(figure, staging, fps), feedback_on(figure)
        selected = [
            *(_phrases_danced(figure, template, clock) or phrases),
            *(_span("correction", clock, each.start, each.end, each.cue) for each in feedback.advice),
            *(_span("note", clock, each.time, each.time, each.words or _LINE) for each in feedback.pins),
        ]
    scene[_KEY] = dump_json({"standard": phrases, "selected": selected})


def _phrases_danced(figure: Figure, template: Template | None, clock: timeline.Clock) -> list[Span]:
    """Place the actions that were found in a take, or else the standard's phrases where this dancer has them."""
    if search := figure.summary("search"):
        return [_span("phrase", clock, each["start"], each["end"], each["standard"]) for each in search["found"]]
    if not (template and template.phrases and (comparison := figure.comparison()) and comparison.same_movement):
        return []
    danced = (phrase_in_take(template, comparison, index) for index in range(len(template.phrases)))
    return [_span(_kind(each), clock, *own[1:3], each.name) for each, own in zip(template.phrases, danced, strict=True)]


def _kind(phrase: Phrase) -> str:
    return "phrase" if phrase.scored else "unscored"


def _span(kind: str, clock: timeline.Clock, start: float, end: float, text: str) -> Span:
    return Span(kind, clock.frame(start), clock.frame(end), text)
