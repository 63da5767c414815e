"""The words on stage: names, scores, the legend and captions."""

from functools import partial

import bpy
import numpy as np

from ....engine.compare.result import WELL_SEEN
from ....engine.compare.template import Template
from ....engine.reports.palette import UNKNOWN, Scale
from ...language import translated
from ..body.skin import GHOST
from ..data import keyed_action, play
from ..figure import Figure
from ..staging import Staging
from ..timeline import Clock
from .drawing import FAINT, Box, Drawing, text_width
from .wrapping import wrapped

LABEL_HEIGHT = 0.5
_HIGHLIGHT = "#ffe9a8"


def draw_label(drawing: Drawing, figure: Figure, cell: Box, staging: Staging, size: float) -> None:
    """In the bottom of the figure's cell."""
    drawing.text(
        figure.label, cell.middle, cell.bottom + 0.34, min(0.19, 1.3 * size), room=0.95 * cell.width, translate=False
    )
    if text := _result(figure, staging):
        drawing.text(text, cell.middle, cell.bottom + 0.14, min(0.17, 1.15 * size), FAINT, room=0.85 * cell.width)


def _result(figure: Figure, staging: Staging) -> str:
    comparison, assessment = figure.summary("comparison"), figure.summary("assessment")
    if figure.is_standard:
        return "Standard (synthetic)" if figure.summary("take")["layout"] == "synthetic" else "Standard"
    if assessment and (staging.colouring == "ATTENTION" or not comparison):
        known = (
            "Network score {score:.0f} ± {uncertainty:.0f}".format_map(assessment)
            + ", mirrored" * assessment["mirrored"]
        )
        return known if assessment["familiar"] else "Unlike anything trained on"
    if comparison and not comparison["same_movement"]:
        return "Another movement"
    if not comparison:
        return ""
    remarks = ["mirrored"] * comparison["mirrored"] + ["partly untracked"] * (comparison["seen"] < WELL_SEEN)
    return ", ".join([f"Score {comparison['score']:.0f}", *remarks])


def draw_legend(drawing: Drawing, scale: Scale, above: Box, size: float, ghost: bool) -> Box:
    """Under `above`. `size` is the height of its letters."""
    keys = [(UNKNOWN, "not judged")] + [(GHOST, "standard")] * ghost
    top, middle = above.bottom - 0.8 * size, above.middle - 2.6 * size * len(keys)
    bar = Box(middle - 9 * size, top - 2.3 * size, middle + 9 * size, top - 1.5 * size)
    low, high = scale.stops[0][0], scale.stops[-1][0]
    drawing.text(scale.title, above.middle, top - 0.5 * size, size, FAINT)
    drawing.cells(bar, scale.colours(np.linspace(low, high, 90))[None])
    for value, words in scale.ticks:
        x = bar.left + bar.width * (value - low) / (high - low)
        drawing.text(words, x, bar.bottom - 0.7 * size, 0.9 * size, FAINT)
    swatch = bar
    for colour, words in keys:
        swatch = bar._replace(left=swatch.right + 3.2 * size, right=swatch.right + 5.2 * size)
        drawing.box(swatch, colour)
        drawing.text(words, swatch.middle, bar.bottom - 0.7 * size, 0.9 * size, FAINT)
    return above.joined(Box(bar.left - 1.6 * size, bar.bottom - 1.4 * size, swatch.right + 1.6 * size, top))


def draw_phrases(drawing: Drawing, template: Template, clock: Clock, counts: bool, below: Box, size: float) -> Box:
    """The name of the phrase being danced, and the count of eight, each keyed to show only in its own frames."""
    signs = {p.name: np.zeros(len(clock.times), bool) for p in template.phrases}
    for frame, time in enumerate(clock.times if signs else ()):
        if name := template.phrase_at(min(time, template.take.seconds)):
            signs[name][frame] = True
    counted = counts and template.beat is not None
    y, aside = below.top + 0.9 * size, 2 * size * counted * bool(signs)
    for name, showing in signs.items():
        words = drawing.text(
            name,
            below.middle + aside,
            y,
            1.2 * size,
            align="RIGHT" if counted else "CENTER",
            room=below.width,
            translate=False,
        )
        _show_only(words, showing, clock)
    if counts and template.beat:
        beats = np.floor((clock.times - template.beat.first) * template.beat.tempo / 60 + 1e-6)
        for count in range(8):
            words = drawing.text(str(count + 1), below.middle + 1.7 * aside, y, 1.5 * size, _HIGHLIGHT)
            _show_only(words, (beats >= 0) & (beats % 8 == count), clock)
    return below._replace(top=below.top + 1.9 * size) if signs or counted else below


def _show_only(words: bpy.types.Object, showing: np.ndarray, clock: Clock) -> None:
    changes = np.flatnonzero(np.diff(showing))
    keys = np.unique(np.r_[0, changes, changes + 1])
    play(words, keyed_action("Words", clock.frames[keys], {("Words", "scale"): np.outer(showing[keys], np.ones(3))}))


def draw_heading(drawing: Drawing, staging: Staging, below: Box, size: float, room: float) -> Box:
    """The caption and the title, above `below` and so clear of every dancer, wrapped to the width `room`."""
    for text, letters, colour in ((staging.caption, 1.35 * size, _HIGHLIGHT), (staging.title, 1.15 * size, FAINT)):
        if text := translated(text):
            lines = wrapped(text, room, partial(text_width, size=letters))
            height, half = letters * (len(lines) + 0.5), min(text_width(text, letters), room) / 2
            drawing.text(
                "\n".join(lines), below.middle, below.top + height / 2, letters, colour, room=room, translate=False
            )
            below = below.joined(Box(below.middle - half, below.top, below.middle + half, below.top + height))
    return below
