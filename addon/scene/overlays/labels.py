"""The words on stage: names, scores, the legend and captions."""

from functools import partial

import bpy
import numpy as np

from ....engine.compare.template import Template
from ....engine.film.labels import brief_result, result_words, standard_words
from ....engine.film.look import FAINT, GHOST, HIGHLIGHT, INK
from ....engine.film.wrapping import wrap_text
from ....engine.messages import Message, comma_list, for_reader
from ....engine.reports.palette import UNKNOWN, Scale
from ...language import current_language, translated
from ..data import keyed_action, set_action
from ..figure import Figure
from ..reviews import staged_marking
from ..staging import staging_of
from ..timeline import Clock
from .drawing import Box, Drawing, text_width

LABEL_HEIGHT = 0.65
_CROWDED = 1.2
"""The label scale, at 15 dancers, beyond which only a bare mark can be made large enough to read on a laptop."""


def label_scale(dancers: int) -> float:
    """Say how much larger than usual labels are beside their figures, so that a whole class's can be read."""
    return float(np.clip(np.sqrt(dancers / 10), 1, 1.7))


def draw_label(
    drawing: Drawing, figure: Figure, cell: Box, scene: bpy.types.Scene, size: float, scale: float, no_video: bool
) -> None:
    """Write a figure's name and result at the bottom of its cell, with any remarks on the result under it."""
    staging, room, small = staging_of(scene), 0.93 * cell.width, min(0.11 * scale, 0.9 * size)
    ink = HIGHLIGHT if figure.uid == staging.active else INK
    name_size = 0.22 * scale if scale > _CROWDED else min(0.19 * scale, 1.3 * size)
    drawing.text(figure.shown_name, cell.middle, cell.bottom + 0.52 * scale, name_size, ink, room=room)
    take, comparison, marking = figure.summary("take"), figure.summary("comparison"), staged_marking(scene)
    bodies = 1 if figure.labels.get("together") else take.get("bodies", 1)  # The others are beside them.
    text, remarks = result_words(comparison, figure.summary("assessment"), staging.colouring, bodies, marking)
    if figure.is_standard:
        text, remarks = standard_words(take["layout"] == "synthetic"), []
    under = cell.bottom + 0.23 * scale
    if comparison and scale > _CROWDED:
        under = _draw_brief(
            drawing, brief_result(comparison, marking), cell.middle, cell.bottom + 0.42 * scale, scale, room
        )
    elif text:
        drawing.text(text, cell.middle, cell.bottom + 0.33 * scale, min(0.17 * scale, 1.15 * size), FAINT, room=room)
    if no_video:
        remarks.append(Message("video not available"))
    if remarks:
        rows = [comma_list(remarks)] if text_width(translated(comma_list(remarks)), small) < room else remarks
        lines = [translated(each) for each in ([comma_list(rows[:2]), comma_list(rows[2:])] if rows[2:] else rows)]
        drawing.text("\n".join(lines), cell.middle, under - small * len(lines) / 2, small, FAINT, room=room)


def _draw_brief(drawing: Drawing, mark: str, x: float, top: float, scale: float, room: float) -> float:
    """Write a mark as large as it can be, and return where it ends. A long band takes two lines rather than shrink."""
    text = for_reader(mark, current_language())
    size = (0.27 if (is_short := len(text) < 4) else 0.19) * scale
    lines = text.rsplit(" ", 1) if text_width(text, size) > 1.1 * room else [text]
    drawing.text("\n".join(lines), x, top - size * len(lines) / 2, size, INK if is_short else FAINT, room=room)
    return top - size * len(lines)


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


def draw_phrases(drawing: Drawing, template: Template, clock: Clock, below: Box, size: float) -> Box:
    """Write the phrase being danced, keyed to show only in its own frames."""
    labels = {p.name: np.zeros(len(clock.times), bool) for p in template.phrases}
    for frame, time in enumerate(clock.times if labels else ()):
        if name := template.phrase_at(min(time, template.take.seconds)):
            labels[name][frame] = True
    for name, showing in labels.items():
        words = drawing.text(name, below.middle, below.top + 0.9 * size, 1.2 * size, room=below.width)
        show_only(words, showing, clock)
    return below._replace(top=below.top + 1.9 * size) if labels else below


def show_only(words: bpy.types.Object, showing: np.ndarray, clock: Clock) -> None:
    """Key an object to be seen only in those of a clock's frames that are true in a mask."""
    changes = np.flatnonzero(np.diff(showing))
    keys = np.unique(np.r_[0, changes, changes + 1])
    scales = np.outer(showing[keys], np.ones(3))
    set_action(words, keyed_action("Words", clock.frames[keys], {("Words", "scale"): scales}))


def draw_caption(drawing: Drawing, caption: str, below: Box, size: float, room: float) -> Box:
    """Write a caption above `below`, clear of every dancer, wrapped to the width `room`."""
    if not (text := translated(caption)):
        return below
    lines = wrap_text(text, room, partial(text_width, size=size))
    height, half = size * (len(lines) + 0.5), min(text_width(text, size), room) / 2
    drawing.text("\n".join(lines), below.middle, below.top + height / 2, size, HIGHLIGHT, room=room)
    return below.union(Box(below.middle - half, below.top, below.middle + half, below.top + height))
