"""What the workspace's timeline shows: the standard's phrases, and what is said to the selected student."""

from typing import NamedTuple

import bpy

from ...engine.classroom.results import phrase_in_take
from ...engine.compare.template import Template
from ...engine.messages import Message
from . import timeline
from .data import dump_json, load_json
from .figure import Figure
from .posing import clock_of
from .reviews import feedback_on
from .staging import Staging

_KEY = "choreoscope_spans"


class Span(NamedTuple):
    """Some frames, and what to write on them."""

    kind: str
    """"phrase", "unscored", "correction" or "note"."""
    first: int
    last: int
    text: str
    """Only a `Message` is to be translated."""


def spans_of(scene: bpy.types.Scene) -> list[Span]:
    """Read the spans that the last `stage.arrange` left. This unpacks nothing, so it can be called at every frame."""
    return [Span(*each) for each in load_json(scene.get(_KEY, "[]"))]


def update_spans(scene: bpy.types.Scene, shown: list[Figure], template: Template | None, staging: Staging) -> None:
    """Work out the spans for the figures on show, each by the clock of whoever dances it."""
    fps, spans = timeline.frame_rate(scene), []
    figure = next((each for each in shown if each.uid == staging.active), None)
    clock = clock_of(figure, staging, fps) if figure else None
    alone = figure.comparison() if figure and staging.focus else None
    if figure and clock and (search := figure.summary("search")):
        spans += [
            Span("phrase", clock.frame(e["start"]), clock.frame(e["end"]), e["standard"]) for e in search["found"]
        ]
    elif template:
        own = timeline.Clock.steady(template.take.seconds, staging.speed / fps)
        for index, phrase in enumerate(template.phrases):
            frames = own.frame(phrase.start), own.frame(phrase.end)
            if alone and clock:  # The standard has left the stage, so its phrases go where this dancer has them.
                start, end = phrase_in_take(template, alone, index)[1:3]
                frames = clock.frame(start), clock.frame(end)
            spans.append(Span("phrase" if phrase.scored else "unscored", *frames, phrase.name))
    if figure and clock:
        feedback = feedback_on(figure)
        spans += [Span("correction", clock.frame(e.start), clock.frame(e.end), e.cue) for e in feedback.advice]
        spans += [
            Span("note", clock.frame(e.time), clock.frame(e.time), e.words or Message("A drawn line"))
            for e in feedback.pins
        ]
    scene[_KEY] = dump_json(spans)
