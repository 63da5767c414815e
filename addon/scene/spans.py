"""What the workspace's timeline shows: phrases, what is said to the selected student, and their team's unison."""

from typing import NamedTuple

import bpy
import numpy as np

from ...engine.classroom.results import phrase_in_take
from ...engine.compare.template import Phrase, Template
from ...engine.messages import Message
from ...engine.motion.series import interpolate_at
from . import timeline
from .data import dump_json, load_json
from .figure import Figure, judged_teams
from .posing import clock_of
from .reviews import feedback_on
from .staging import Staging

_KEY = "choreoscope_spans"
_UNISON_KEY, _MOST_SAMPLES = "choreoscope_unison", 240
_LINE = Message("A drawn line")


class Span(NamedTuple):
    """Some frames, and what to write on them."""

    kind: str
    """"phrase", "unscored", "correction" or "note"."""
    first: int
    last: int
    text: str
    """Only a `Message` is to be translated."""


class Lane(NamedTuple):
    """A team's unison, or one member's seconds late, at even steps from the first frame to the last."""

    name: str
    """Empty for the whole team."""
    first: int
    last: int
    values: list[float]


def unison_of(scene: bpy.types.Scene) -> list[Lane]:
    """Read the lane of the selected dancer's team, and then its members' by role. It has none until it is judged."""
    return [Lane(*each) for each in load_json(scene.get(_UNISON_KEY, "[]"))]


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
            *(_phrases_danced(figure, template and figure.own_role(template), clock) or phrases),
            *(_span("correction", clock, each.start, each.end, each.cue) for each in feedback.advice),
            *(_span("note", clock, each.time, each.time, each.words or _LINE) for each in feedback.pins),
        ]
    scene[_KEY] = dump_json({"standard": phrases, "selected": selected})
    scene[_UNISON_KEY] = dump_json(_unison_lanes(shown, staging, fps))


def _unison_lanes(shown: list[Figure], staging: Staging, fps: float) -> list[Lane]:
    def lane(name: str, figure: Figure, times: np.ndarray, values: np.ndarray) -> Lane:
        clock = clock_of(figure, staging, fps)
        seconds = interpolate_at(clock.times, np.linspace(0, len(clock.times) - 1, _MOST_SAMPLES))
        sampled = interpolate_at(values.astype(float), np.interp(seconds, times, np.arange(len(times))))
        return Lane(name, int(clock.frames[0]), int(clock.frames[-1]), sampled.round(2).tolist())

    for result, members in judged_teams(shown):
        if result.unison is not None and any(each.uid == staging.active for each in members):
            own = [
                lane(members[at].shown_name, members[at], result.times, result.lags[:, at])
                for at in result.in_role_order
            ]
            return [lane("", members[0], result.times, result.in_unison), *own]
    return []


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
