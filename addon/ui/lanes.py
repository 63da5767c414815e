"""Draws the scene's spans, or a team's unison, over the workspace's timeline, in lanes."""

from itertools import zip_longest

import blf
import bpy
import numpy as np

from ...engine.film.look import BACKDROP, FAINT, HIGHLIGHT, INK, PANEL
from ...engine.messages import Message
from ...engine.motion.series import true_spans
from ...engine.reports.palette import LATENESS, UNISON, rgb
from ...engine.teams.words import lag_words
from ..language import translated
from ..scene.spans import Lane, Span, spans_of, unison_of
from .framework.painting import fill, fill_along
from .framework.workspace import in_workspace

_FILLS = {"phrase": "#3d5a8a", "unscored": PANEL, "correction": "#9a4f1c", "note": HIGHLIGHT}
_PHRASES = ("phrase", "unscored")
_RULER, _LANE, _THINNEST, _TEXT, _GAP, _SCROLLBAR = 25, 20, 13, 11, 4, 6
"""In pixels, at an interface scale of 1."""
_LONGEST_NAME = 36
"""In gaps."""
_PLAIN_LAG = 0.17
"""Seconds from which a lane is plainly not blue."""
_handlers: list[tuple[bpy.types.Space, object]] = []


def _lanes_of(spans: list[Span]) -> list[list[Span]]:
    """Give the phrases one lane, each correction its own, and the notes one."""
    phrases, notes = ([each for each in spans if each.kind in kinds] for kinds in (_PHRASES, ("note",)))
    return list(filter(None, [phrases, *([each] for each in spans if each.kind == "correction"), notes]))


def _write(text: str, x: float, y: float, room: float, colour: str) -> None:
    shortened = (text[:end] + "…" * (end < len(text)) for end in range(len(text), 0, -1))
    blf.color(0, *rgb(colour), 1)
    blf.position(0, x, y, 0)
    blf.draw(0, next((each for each in shortened if blf.dimensions(0, each)[0] <= room), ""))


def _x_of(frame: int) -> float:
    return float(bpy.context.region.view2d.view_to_region(frame, 0, clip=False)[0])


def _draw() -> None:
    context = bpy.context
    if not in_workspace(context):
        return
    scene, scale = context.scene, context.preferences.system.ui_scale
    spans, top = spans_of(scene, scene.choreoscope.step == "STANDARD"), context.region.height - _RULER * scale
    team = unison_of(scene) if scene.choreoscope.step == "TEAM" else []
    lanes = _lanes_of([each for each in spans if not team or each.kind in _PHRASES])
    shown = lanes_that_fit(team, int((top / scale - _SCROLLBAR) / _THINNEST) - len(lanes))
    height = min(_LANE * scale, (top - _SCROLLBAR * scale) / max(len(lanes) + len(shown), 1))
    fill(BACKDROP, 0, 0, context.region.width, top)
    blf.size(0, min(_TEXT * scale, 0.8 * height))
    for row, spans in enumerate(lanes, 1):
        _draw_spans(spans, top - row * height, height, _GAP * scale)
    for row, number in enumerate(shown, len(lanes) + 1):
        _draw_unison(team[number], number, top - row * height, height, _GAP * scale)


def lanes_that_fit(team: list[Lane], room: int) -> list[int]:
    """Choose the whole team's lane and every member's; or without room for all, those who are most out of time."""
    if len(team) <= room or not team:
        return list(range(len(team)))
    out_of_time = [number for number in range(1, len(team)) if lapses_of(team[number])]
    by_lag = sorted(out_of_time, key=lambda each: -np.nansum(np.square(team[each].values)))
    return [0, *sorted(by_lag[: max(room - 1, 0)])]


def lapses_of(lane: Lane) -> list[Span]:
    """List the stretches in which a member's lane is plainly not blue, each with how late or early they are."""
    lags, frames = np.array(lane.values), np.linspace(lane.first, lane.last, len(lane.values))
    return [
        Span("correction", round(frames[start]), round(frames[end - 1]), lag_words(float(np.median(lags[start:end]))))
        for sign in (1, -1)
        for start, end in true_spans(sign * lags > _PLAIN_LAG)
    ]


def _draw_spans(lane: list[Span], bottom: float, height: float, gap: float) -> None:
    for span, following in zip_longest(lane, lane[1:]):
        left, right = _x_of(span.first), max(_x_of(span.last) - 1, _x_of(span.first) + gap)
        fill(_FILLS[span.kind], left, bottom + 1, right - left, height - 2)
        text = translated(span.text) if isinstance(span.text, Message) else " ".join(span.text.split())
        start = max(right if span.kind == "note" else left, 0) + gap
        end = _x_of(following.first) if following else bpy.context.region.width
        width = blf.dimensions(0, text)[0]
        if len(lane) == 1 and start + width > end and left > gap + width:  # It would run off the edge.
            start = left - gap - width - 1
        _write(text, start, bottom + 0.3 * height, end - start, FAINT if span.kind == "unscored" else INK)


def _draw_unison(lane: Lane, number: int, bottom: float, height: float, gap: float) -> None:
    """Draw the whole team's lane, which is number 0, or a member's."""
    colours = (LATENESS if number else UNISON).colours(np.array(lane.values))
    fill_along(colours, left := _x_of(lane.first), bottom + 1, _x_of(lane.last) - left, height - 2)
    name, y = f"{number}  {lane.name}" if number else translated("Unison"), bottom + 0.28 * height
    start, width = max(left, 0) + gap, min(blf.dimensions(0, name)[0], _LONGEST_NAME * gap)
    # The name is on a veil, since the lane must show through it and may be of any colour.
    fill(BACKDROP, start - gap, bottom + 1, width + 2 * gap, height - 2, opacity=0.6)
    _write(name, start, y, width, INK)
    for lapse in lapses_of(lane) if number else ():
        text, first = translated(lapse.text), max(_x_of(lapse.first), start + width + gap)
        if (spare := _x_of(lapse.last) - first - blf.dimensions(0, text)[0]) > 0:
            _write(text, first + spare / 2, y, np.inf, BACKDROP)


def _draw_margin() -> None:
    """Cover the editor that shows beside the list, when the window has grown wider than it was."""
    if in_workspace(bpy.context):
        fill(BACKDROP, 0, 0, bpy.context.region.width, bpy.context.region.height)


def start_drawing() -> None:
    """Begin to draw on the workspace's timeline."""
    for space, draw in ((bpy.types.SpaceDopeSheetEditor, _draw), (bpy.types.SpaceClipEditor, _draw_margin)):
        _handlers.append((space, space.draw_handler_add(draw, (), "WINDOW", "POST_PIXEL")))


def stop_drawing() -> None:
    """Leave the timelines as Blender draws them."""
    while _handlers:
        space, handler = _handlers.pop()
        space.draw_handler_remove(handler, "WINDOW")
