"""Charts on stage, with a playhead that is keyed like any other object."""

import json
from dataclasses import dataclass

import bpy
import numpy as np

from ....engine.compare.angles import angle_curves
from ....engine.compare.poses import SEGMENTS_OF_PART
from ....engine.compare.result import Comparison
from ....engine.compare.template import Template
from ....engine.compare.words.wording import body_words
from ....engine.film.look import FAINT, INK, PANEL
from ....engine.messages import Message
from ....engine.motion.series import interpolate_at
from ....engine.motion.skeleton import PARTS
from ....engine.network.assessment import Assessment
from ....engine.reports.palette import ATTENTION, DEVIATION, Scale
from ..data import keyed_action, set_action
from ..figure import Figure
from ..timeline import Clock
from .drawing import SCREEN_AXES, Box, Drawing, text_width

_SIMILARITY_KEY, _STYLE_KEY = "choreoscope_similarity", "choreoscope_style_map"
_SIMILARITY_SCALE = Scale("", ((0, "#1b2033"), (60, "#283b6b"), (85, "#22699a"), (100, "#14958f")))
_BAND, _STANDARD, _DANCER = "#465069", "#aab4c8", "#ffb547"
MOST_POINTS = 600


def keep_similarity(scene: bpy.types.Scene, uids: list[str], scores: np.ndarray) -> None:
    """Store the similarity matrix of the figures with these uids, for the next `arrange` to draw."""
    scene[_SIMILARITY_KEY] = json.dumps({"figures": uids, "scores": scores.round(1).tolist()})


def draw_similarity(drawing: Drawing, scene: bpy.types.Scene, shown: list[Figure], beside: Box, size: float) -> Box:
    """Draw the matrix to the right of `beside`, for those figures that have been measured."""
    stored = json.loads(scene.get(_SIMILARITY_KEY, '{"figures": []}'))
    shown = [figure for figure in shown if figure.uid in stored["figures"]]
    if len(shown) < 2:
        return beside
    order = [stored["figures"].index(figure.uid) for figure in shown]
    scores, side = np.array(stored["scores"])[np.ix_(order, order)], max(12 * size, 0.7 * size * len(shown))
    left, top, cell = beside.right + 12 * size, beside.top - 3 * size, side / len(shown)
    drawing.text(Message("Similarity, 0 to 100"), left + side / 2, top + 2.2 * size, size)
    drawing.cells(Box(left, top - side, left + side, top), _SIMILARITY_SCALE.colours(scores))
    font_size = min(0.85 * size, 0.7 * cell)
    for row, figure in enumerate(shown):
        y = top - cell * (row + 0.5)
        drawing.text(f"{figure.shown_name}  {row + 1}", left - 0.4 * size, y, font_size, FAINT, "RIGHT", 11 * size)
        drawing.text(str(row + 1), left + cell * (row + 0.5), top + 0.7 * size, font_size, FAINT)
        for column, score in enumerate(scores[row] if len(shown) <= 8 else ()):
            drawing.text(f"{score:.0f}", left + cell * (column + 0.5), y, font_size)
    return beside.union(Box(left, top - side, left + side, top))


def keep_style_map(scene: bpy.types.Scene, places: dict[str, list[float]]) -> None:
    """Store each dancer's place on the style map, for the next `arrange` to draw."""
    scene[_STYLE_KEY] = json.dumps(places)


def draw_style_map(drawing: Drawing, scene: bpy.types.Scene, on_stage: list[str], above: Box, size: float) -> Box:
    """Draw a named dot for each dancer, under `above`."""
    places = json.loads(scene.get(_STYLE_KEY, "{}"))
    if not places:
        return above
    panel = Box(above.middle - 17 * size, above.bottom - 17 * size, above.middle + 17 * size, above.bottom - 2.4 * size)
    drawing.text(Message("Style map: dancers who move alike lie close"), panel.middle, panel.top + 0.9 * size, size)
    drawing.box(panel, PANEL)
    points = np.array(list(places.values()))
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    points *= np.min(np.array([13, 5.8]) * size / np.maximum(np.abs(points).max(axis=0), 1e-9))
    font_size, labels = 0.8 * size, list[Box]()
    for name, (x, y) in zip(places, points + np.array([panel.middle, (panel.top + panel.bottom) / 2]), strict=True):
        drawing.ring(x, y, 0, 0.28 * size, _DANCER if name in on_stage else _STANDARD)
        half = min(text_width(name, font_size), 7 * size) / 2
        steps = [(dx * (half + 0.4 * size), dy * font_size) for dx, dy in ((0, 0.9), (0, -0.9), (1, 0), (-1, 0))]
        boxes = [Box(x + dx - half, y + dy - font_size / 2, x + dx + half, y + dy + font_size / 2) for dx, dy in steps]
        labels.append(min(boxes, key=lambda box: sum(box.overlap(other) for other in labels)))
        drawing.text(name, labels[-1].middle, labels[-1].bottom + font_size / 2, font_size, FAINT, room=2 * half)
    return above.union(panel)


@dataclass(frozen=True, eq=False)
class TakeCharts:
    """A strip of colour for each part, over a curve. Arrays run over the take's frames."""

    strip_title: str
    scale: Scale
    values: np.ndarray
    """(frames, segments)."""
    curve_title: str
    curves: np.ndarray
    """(3, frames): the dancer's, and the middle and half width of a band."""
    unit: str


def deviation_charts(figure: Figure, template: Template, joint: str) -> TakeCharts:
    """Chart a compared figure's deviation by part, and one joint's angle."""
    comparison = Comparison.unpack(figure.packed("comparison"))
    name = body_words(joint, capital=True)
    title = Message("{joint} angle (orange) against the standard and the spread of its takes", joint=name)
    curves = angle_curves(figure.take(), template, comparison, joint)
    strip_title = Message("{name}: deviation by part", name=figure.shown_name)
    return TakeCharts(strip_title, DEVIATION, comparison.excess, title, curves, "°")


def attention_charts(figure: Figure) -> TakeCharts:
    """Chart an assessed figure's attention by part, and the network's score over time."""
    assessment = Assessment.unpack(figure.packed("assessment"))
    title = Message("The network's score over time (orange), against its score and uncertainty for the take")
    curves = np.array(np.broadcast_arrays(assessment.scores_over_time, assessment.score, assessment.uncertainty))
    strip_title = Message("{name}: attention by part", name=figure.shown_name)
    return TakeCharts(strip_title, ATTENTION, assessment.attention, title, curves, "")


def draw_take_charts(
    drawing: Drawing, charts: TakeCharts, seconds: float, clock: Clock, above: Box, size: float
) -> Box:
    """Draw the charts against the take's own seconds, under `above`."""
    frames = np.linspace(0, len(charts.values) - 1, min(len(charts.values), MOST_POINTS))
    left, right = above.left + 5 * size, max(above.right - 2 * size, above.left + 30 * size)
    strip = Box(left, above.bottom - 8.4 * size, right, above.bottom - 2.4 * size)
    plot = Box(left, strip.bottom - 8.4 * size, right, strip.bottom - 2.2 * size)
    for title, box in ((charts.strip_title, strip), (charts.curve_title, plot)):
        drawing.text(title, left, box.top + 0.9 * size, size, align="LEFT", room=box.width)
    worst = np.stack([np.fmax.reduce(charts.values[:, within], axis=1) for within in SEGMENTS_OF_PART], axis=1)
    drawing.cells(strip, charts.scale.colours(interpolate_at(worst, frames).T))
    for row, part in enumerate(PARTS):
        y = strip.top - size * row
        drawing.text(body_words(part), left - 0.4 * size, y - size / 2, 0.85 * size, FAINT, "RIGHT")
        drawing.line(np.array([(left, y), (right, y)]), 0.06 * size, PANEL)
    _draw_curves(drawing, interpolate_at(charts.curves.T, frames).T, charts.unit, plot, size)
    draw_time_axis(drawing, strip.union(plot), seconds, clock, size)
    return Box(above.left, plot.bottom - 1.4 * size, right, above.bottom)


def draw_time_axis(drawing: Drawing, span: Box, seconds: float, clock: Clock, size: float) -> None:
    """Write a take's seconds under a chart, and run a playhead across it."""
    step = next(step for step in (1, 2, 5, 10, 30, 60, 300, 1800, np.inf) if seconds / step <= 10)
    for second in np.arange(0, seconds, step):
        x = span.left + span.width * second / seconds
        drawing.text(Message("{seconds:.0f} s", seconds=second), x, span.bottom - 0.7 * size, 0.85 * size, FAINT)
    _add_playhead(drawing, span, clock, seconds, size)


def _draw_curves(drawing: Drawing, curves: np.ndarray, unit: str, plot: Box, size: float) -> None:
    dancer, middle, band = curves
    highest = 10 * np.ceil(np.nanmax(np.r_[dancer, middle + band, 1]) / 10)

    def points(values: np.ndarray) -> np.ndarray:
        heights = plot.bottom + plot.height * np.maximum(values, 0) / highest
        return np.c_[np.linspace(plot.left, plot.right, len(values)), heights]

    drawing.box(plot, PANEL)
    drawing.band(points(middle - band), points(middle + band), _BAND)
    drawing.line(points(middle), 0.07 * size, _STANDARD)
    drawing.line(points(dancer), 0.14 * size, _DANCER)
    for share in (0, 0.5, 1):
        y = plot.bottom + plot.height * share
        drawing.text(f"{highest * share:.0f}{unit}", plot.left - 0.4 * size, y, 0.85 * size, FAINT, "RIGHT")


def _add_playhead(drawing: Drawing, span: Box, clock: Clock, seconds: float, size: float) -> None:
    layer = Drawing(drawing.collection, drawing.depth + 0.2)
    layer.box(span._replace(left=span.left - 0.06 * size, right=span.left + 0.06 * size), INK)
    travel = np.outer(np.minimum(clock.times / seconds, 1) * span.width, SCREEN_AXES[:, 0])
    set_action(layer.finish("Playhead"), keyed_action("Playhead", clock.frames, {("Playhead", "location"): travel}))
