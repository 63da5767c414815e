"""Draws everything round the dancers: floors, words, pointers and charts."""

from functools import reduce

import bpy

from ....engine.compare.template import Template
from .. import camera, timeline
from ..colouring import NEEDS, SCALES
from ..figure import Figure
from ..layout import Spot, draw_floor, to_world
from ..posing import clock_of, shown_animation
from ..staging import Staging, staging_of
from .charts import attention_charts, deviation_charts, draw_similarity, draw_style_map, draw_take_charts
from .drawing import Box, Drawing
from .labels import LABEL_HEIGHT, draw_heading, draw_label, draw_legend, draw_phrases
from .pointers import add_ring, add_trails

MOVING = "choreoscope_moving"
"""Where the scene notes the part of the screen in which dancers move."""
_TRAIL_SECONDS, _RING_REACH = 0.6, 0.4


def draw_overlays(
    scene: bpy.types.Scene, drawing: Drawing, spots: list[Spot], template: Template | None, staging: Staging
) -> Box:
    """Draw all that the staging asks for round the placed figures, and return the part of the screen covered."""
    fps, shown = timeline.frame_rate(scene), [figure for spot in spots for figure in spot.figures]
    box = reduce(Box.union, (spot.cell for spot in spots))
    width = max(box.width, 1.3 * box.height * camera.aspect(scene))
    size = width / (10 + 20 * camera.aspect(scene) + 1.4 * len(spots))
    for spot in spots:
        draw_floor(drawing, spot.floor)
        share = spot.cell.width / len(spot.figures)
        for index, figure in enumerate(spot.figures):
            left = spot.cell.left + share * index
            draw_label(drawing, figure, spot.cell._replace(left=left, right=left + share), staging, size)
    for figure in shown if staging.trails or staging.part else ():
        positions = to_world(figure, shown_animation(figure, staging, fps).positions())
        if staging.trails:
            add_trails(drawing.collection, positions, _TRAIL_SECONDS * fps / staging.speed)
        if staging.part:
            add_ring(drawing.collection, positions, staging.part, drawing.depth)
    moving = Box(box.left, min(spot.cell.bottom for spot in spots) + LABEL_HEIGHT, box.right, box.top)
    if template and not staging.focus:
        clock = timeline.Clock.steady(template.take.seconds, staging.speed / fps, staging.delay)
        box = draw_phrases(drawing, template, clock, staging.counts, box, size)
    # A ring reaches past the limb that it circles.
    reach = _RING_REACH if staging.part else 0
    edges = moving.left - reach, moving.bottom - reach, moving.right + reach, box.top + reach
    scene[MOVING] = [float(edge) for edge in edges]
    box = draw_heading(drawing, staging, box, size, width)
    if any(figure.has(NEEDS[staging.colouring]) for figure in shown):
        has_ghost = staging.ghosts and bool(template)
        box = draw_legend(drawing, SCALES[staging.colouring], box, min(size, width / 32), has_ghost)
    if staging.charts:
        box = _draw_charts(scene, drawing, shown, template, box, size)
    if staging.style_map and not staging.focus:
        box = draw_style_map(drawing, scene, [figure.label for figure in shown], box, size)
    drawing.finish("Floors and signs")
    return box


def _draw_charts(
    scene: bpy.types.Scene, drawing: Drawing, shown: list[Figure], template: Template | None, box: Box, size: float
) -> Box:
    staging = staging_of(scene)
    attention = staging.colouring == "ATTENTION" or not template
    ready = [figure for figure in shown if figure.has("assessment" if attention else "comparison")]
    beside = box
    if figure := next((each for each in ready if each.uid == staging.active), ready[0] if ready else None):
        if template and not attention:
            charts = deviation_charts(figure, template, staging.joint)
        else:
            charts = attention_charts(figure)
        clock, seconds = clock_of(figure, staging, timeline.frame_rate(scene)), figure.summary("take")["seconds"]
        room = box._replace(right=box.right - 20 * size) if len(shown) > 1 else box
        beside = draw_take_charts(drawing, charts, seconds, clock, room, size)
    return box.union(draw_similarity(drawing, scene, shown, beside, size))
