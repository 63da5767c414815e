"""Everything round the dancers: floors, words, pointers and charts."""

import bpy

from ....engine.compare.template import Template
from .. import camera, timeline
from ..colouring import NEEDS, SCALES
from ..figure import Figure
from ..layout import Spot, draw_floors, to_world
from ..posing import clock_of, shown_animation
from ..staging import Staging, staging_of
from .charts import attention_charts, deviation_charts, draw_similarity, draw_style_map, draw_take_charts
from .drawing import Box, Drawing
from .labels import LABEL_HEIGHT, draw_heading, draw_label, draw_legend, draw_phrases
from .pointers import add_ring, add_trails

MOVING = "choreoscope_moving"
"""Where the scene notes the part of the screen in which dancers move."""
_TRAIL_SECONDS, _RING_REACH = 0.6, 0.4


def furnish(
    scene: bpy.types.Scene, drawing: Drawing, spots: list[Spot], template: Template | None, staging: Staging
) -> Box:
    """Returns the part of the screen that it all covers."""
    fps, shown = timeline.frame_rate(scene), [figure for spot in spots for figure in spot.figures]
    draw_floors(drawing, spots)
    box = spots[0].cell
    for spot in spots:
        box = box.joined(spot.cell)
    width = max(box.width, 1.3 * box.height * camera.aspect(scene))
    size = width / (10 + 20 * camera.aspect(scene) + 1.4 * len(spots))
    for spot in spots:
        share = spot.cell.width / len(spot.figures)
        for index, figure in enumerate(spot.figures):
            left = spot.cell.left + share * index
            draw_label(drawing, figure, spot.cell._replace(left=left, right=left + share), staging, size)
    for figure in shown if staging.trails or staging.part else ():
        positions = to_world(figure, shown_animation(figure, staging, fps).positions())
        if staging.trails:
            add_trails(drawing.home, positions, _TRAIL_SECONDS * fps / staging.speed)
        if staging.part:
            add_ring(drawing.home, positions, staging.part, drawing.depth)
    moving = Box(box.left, min(spot.cell.bottom for spot in spots) + LABEL_HEIGHT, box.right, box.top)
    if template and not staging.focus:
        clock = timeline.Clock.steady(template.take.seconds, staging.speed / fps, staging.delay)
        box = draw_phrases(drawing, template, clock, staging.counts, box, size)
    # A ring reaches past the limb that it circles.
    reach = _RING_REACH * bool(staging.part)
    edges = moving.left - reach, moving.bottom - reach, moving.right + reach, box.top + reach
    scene[MOVING] = [float(edge) for edge in edges]
    box = draw_heading(drawing, staging, box, size, width)
    if any(figure.has(NEEDS[staging.colouring]) for figure in shown):
        box = draw_legend(
            drawing, SCALES[staging.colouring], box, min(size, width / 32), staging.ghosts and bool(template)
        )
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
        charts = (
            deviation_charts(figure, template, staging.joint)
            if template and not attention
            else attention_charts(figure)
        )
        clock, room = clock_of(figure, staging, timeline.frame_rate(scene)), box.right - 20 * size * (len(shown) > 1)
        beside = draw_take_charts(
            drawing, charts, figure.summary("take")["seconds"], clock, box._replace(right=room), size
        )
    return box.joined(draw_similarity(drawing, scene, shown, beside, size))
