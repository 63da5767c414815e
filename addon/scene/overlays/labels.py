"""The words on stage: names, scores, the legend and captions."""

from functools import partial

import bpy
import numpy as np

from ....engine.compare.result import WELL_SEEN
from ....engine.compare.template import Template
from ....engine.messages import Message, comma_list
from ....engine.reports.palette import UNKNOWN, Scale
from ...language import translated
from ..body.skin import GHOST
from ..data import keyed_action, set_action
from ..figure import Figure
from ..staging import Staging
from ..timeline import Clock
from .drawing import FAINT, Box, Drawing, text_width
from .wrapping import wrap_text

LABEL_HEIGHT = 0.65
_HIGHLIGHT = "#ffe9a8"


def draw_label(drawing: Drawing, figure: Figure, cell: Box, staging: Staging, size: float) -> None:
    """Write a figure's name and result at the bottom of its cell, with any remarks on the result under it."""
    room, small = 0.85 * cell.width, min(0.11, 0.9 * size)
    drawing.text(figure.label, cell.middle, cell.bottom + 0.49, min(0.19, 1.3 * size), room=room)
    text, remarks = _result(figure, staging)
    if text:
        drawing.text(text, cell.middle, cell.bottom + 0.3, min(0.17, 1.15 * size), FAINT, room=room)
        if not figure.is_standard and (bodies := figure.summary("take").get("bodies", 1)) > 1:
            remarks.append(Message("{count} people in view", count=bodies))
    if remarks:
        rows = [comma_list(remarks)] if text_width(translated(comma_list(remarks)), small) < room else remarks
        lines = [translated(each) for each in ([comma_list(rows[:2]), rows[2]] if len(rows) > 2 else rows)]
        drawing.text("\n".join(lines), cell.middle, cell.bottom + 0.2 - small * len(lines) / 2, small, FAINT, room=room)


def _result(figure: Figure, staging: Staging) -> tuple[str, list[str]]:
    """Word the line under a figure's name, and the remarks on it."""
    comparison, assessment = figure.summary("comparison"), figure.summary("assessment")
    if figure.is_standard:
        return Message("Standard (synthetic)" if figure.summary("take")["layout"] == "synthetic" else "Standard"), []
    if assessment and (staging.colouring == "ATTENTION" or not comparison):
        if not assessment["familiar"]:
            return Message("Unlike anything trained on"), []
        score, uncertainty = assessment["score"], assessment["uncertainty"]
        text = Message("Network score {score:.0f} ± {uncertainty:.0f}", score=score, uncertainty=uncertainty)
        return text, [Message("mirrored")] if assessment["mirrored"] else []
    if not comparison:
        return "", []
    if comparison["score"] is None:
        return Message("Too poorly tracked to score"), []
    if not comparison["same_movement"]:
        return Message("Another movement"), []
    remarks: list[str] = [Message("mirrored")] if comparison["mirrored"] else []
    if comparison["seen"] < WELL_SEEN:
        remarks.append(Message("partly untracked"))
    return Message("Score {score:.0f}", score=comparison["score"]), remarks


def draw_legend(drawing: Drawing, scale: Scale, above: Box, size: float, ghost: bool) -> Box:
    """Draw a colour scale under `above`, with letters of height `size`, and return the box round both."""
    keys = [(UNKNOWN, Message("not judged")), *([(GHOST, Message("standard"))] if ghost else [])]
    top, middle = above.bottom - 0.8 * size, above.middle - 2.6 * size * len(keys)
    bar = Box(middle - 9 * size, top - 2.3 * size, middle + 9 * size, top - 1.5 * size)
    low, high = scale.stops[0][0], scale.stops[-1][0]
    drawing.text(Message(scale.title), above.middle, top - 0.5 * size, size, FAINT)
    drawing.cells(bar, scale.colours(np.linspace(low, high, 90))[None])
    for value, words in scale.ticks:
        x = bar.left + bar.width * (value - low) / (high - low)
        drawing.text(Message(words), x, bar.bottom - 0.7 * size, 0.9 * size, FAINT)
    swatch = bar
    for colour, words in keys:
        swatch = bar._replace(left=swatch.right + 3.2 * size, right=swatch.right + 5.2 * size)
        drawing.box(swatch, colour)
        drawing.text(words, swatch.middle, bar.bottom - 0.7 * size, 0.9 * size, FAINT)
    return above.union(Box(bar.left - 1.6 * size, bar.bottom - 1.4 * size, swatch.right + 1.6 * size, top))


def draw_phrases(drawing: Drawing, template: Template, clock: Clock, counts: bool, below: Box, size: float) -> Box:
    """Write the phrase being danced, and the count of eight, each keyed to show only in its own frames."""
    labels = {p.name: np.zeros(len(clock.times), bool) for p in template.phrases}
    for frame, time in enumerate(clock.times if labels else ()):
        if name := template.phrase_at(min(time, template.take.seconds)):
            labels[name][frame] = True
    counted = counts and template.beat is not None
    y, aside = below.top + 0.9 * size, 2 * size if counted and labels else 0
    align = "RIGHT" if counted else "CENTER"
    for name, showing in labels.items():
        words = drawing.text(name, below.middle + aside, y, 1.2 * size, align=align, room=below.width)
        _show_only(words, showing, clock)
    if counts and template.beat:
        beats = np.floor((clock.times - template.beat.first) * template.beat.tempo / 60 + 1e-6)
        for count in range(8):
            words = drawing.text(str(count + 1), below.middle + 1.7 * aside, y, 1.5 * size, _HIGHLIGHT)
            _show_only(words, (beats >= 0) & (beats % 8 == count), clock)
    return below._replace(top=below.top + 1.9 * size) if labels or counted else below


def _show_only(words: bpy.types.Object, showing: np.ndarray, clock: Clock) -> None:
    changes = np.flatnonzero(np.diff(showing))
    keys = np.unique(np.r_[0, changes, changes + 1])
    scales = np.outer(showing[keys], np.ones(3))
    set_action(words, keyed_action("Words", clock.frames[keys], {("Words", "scale"): scales}))


def draw_heading(drawing: Drawing, staging: Staging, below: Box, size: float, room: float) -> Box:
    """Write the caption and the title above `below`, clear of every dancer, wrapped to the width `room`."""
    for text, font_size, colour in ((staging.caption, 1.35 * size, _HIGHLIGHT), (staging.title, 1.15 * size, FAINT)):
        if text := translated(text):
            lines = wrap_text(text, room, partial(text_width, size=font_size))
            height, half = font_size * (len(lines) + 0.5), min(text_width(text, font_size), room) / 2
            drawing.text("\n".join(lines), below.middle, below.top + height / 2, font_size, colour, room=room)
            below = below.union(Box(below.middle - half, below.top, below.middle + half, below.top + height))
    return below
