"""Draws everything round the dancers: floors, words, pointers and charts."""

from collections.abc import Mapping
from functools import reduce

import bpy

from ....engine.compare.template import Template
from .. import camera, timeline
from ..colouring import NEEDS, SCALES
from ..figure import Figure
from ..footage import Screen
from ..layout import Spot, draw_floor, label_cells, to_world
from ..posing import clock_of, shown_animation
from ..staging import staging_of
from .charts import attention_charts, deviation_charts, draw_similarity, draw_style_map, draw_take_charts
from .drawing import SCREEN_AXES, Box, Drawing
from .labels import draw_caption, draw_label, draw_legend, draw_phrases
from .pins import draw_pins
from .pointers import add_ring, add_trails
from .screens import draw_screen
from .team import draw_teams, travelling_with

_TRAIL_SECONDS = 0.6


def draw_overlays(
    scene: bpy.types.Scene,
    drawing: Drawing,
    spots: list[Spot],
    template: Template | None,
    screens: Mapping[Figure, Screen | None],
) -> Box:
    """Draw all that the staging asks for round the placed figures, and return the part of the screen covered."""
    fps, shown = timeline.frame_rate(scene), [figure for spot in spots for figure in spot.figures]
    staging, box = staging_of(scene), reduce(Box.union, (spot.cell for spot in spots))
    places = {figure: place for spot in spots for figure, place in spot.screens.items()}
    apart = _places_apart([each for each in screens.values() if each and each.figure not in places], box)
    box = reduce(Box.union, apart.values(), box)
    aspect = camera.room_aspect(scene)
    width = max(box.width, 1.3 * box.height * aspect)
    size = width / (10 + 20 * aspect + 1.4 * len(spots))
    for spot in spots:
        draw_floor(drawing, spot.floor, len(spots) > 1 and any(each.uid == staging.active for each in spot.figures))
        with travelling_with(drawing, spot, staging, fps):
            for figure, cell in label_cells(spot).items():
                draw_label(drawing, figure, cell, scene, size, spot.label_scale, not screens.get(figure, True))
    for figure, place in apart.items():
        drawing.text(figure.shown_name, place.middle, place.bottom + 0.8 * size, 1.1 * size, room=place.width)
        inset = 0.8 * size * place.width / place.height
        places[figure] = Box(place.left + inset, place.bottom + 1.6 * size, place.right - inset, place.top)
    for screen in filter(None, screens.values()):
        draw_screen(drawing, screen, places[screen.figure], clock_of(screen.figure, staging, fps), staging)
    for figure in shown if staging.trails or staging.part else ():
        positions = to_world(figure, shown_animation(figure, staging, fps).positions())
        if staging.trails:
            add_trails(drawing.collection, positions, _TRAIL_SECONDS * fps / staging.speed)
        if staging.part:
            add_ring(drawing.collection, positions @ SCREEN_AXES[:, :2], staging.part, drawing.depth)
    if template and (not staging.focus or shown[0].is_standard):
        clock = timeline.Clock.steady(template.take.seconds, staging.speed / fps)
        box = draw_phrases(drawing, template, clock, box, size)
    active = next((figure for figure in shown if figure.uid == staging.active), None)
    box = draw_pins(scene, drawing, active, places.get(active) if active else None, box, 1.2 * size)
    box = draw_caption(drawing, staging.caption, box, 1.35 * size, width)
    if any(figure.has(NEEDS[staging.colouring]) for figure in shown):
        has_ghost = staging.ghosts and bool(template)
        box = draw_legend(drawing, SCALES[staging.colouring], box, min(max(size, width / 54), width / 32), has_ghost)
    box = draw_teams(drawing, shown, staging, fps, box, size)
    if staging.charts:
        box = _draw_charts(scene, drawing, shown, template, box, size)
    if staging.style_map and not staging.focus:
        box = draw_style_map(drawing, scene, [figure.shown_name for figure in shown], box, size)
    drawing.finish("Floors and signs")
    return box


def _places_apart(screens: list[Screen], figures: Box) -> dict[Figure, Box]:
    """Place footage to the left of a whole class, and as tall as it."""
    places, right = {}, figures.left
    for screen in reversed(screens):
        places[screen.figure] = figures._replace(left=right - figures.height * screen.aspect, right=right)
        right = places[screen.figure].left
    return places


def _draw_charts(
    scene: bpy.types.Scene, drawing: Drawing, shown: list[Figure], template: Template | None, box: Box, size: float
) -> Box:
    staging = staging_of(scene)
    attention = staging.colouring == "ATTENTION" or not template
    ready = [figure for figure in shown if figure.has("assessment" if attention else "comparison")]
    beside = box
    if figure := next((each for each in ready if each.uid == staging.active), ready[0] if ready else None):
        if template and not attention:
            charts = deviation_charts(figure, figure.own_role(template), staging.joint)
        else:
            charts = attention_charts(figure)
        clock, seconds = clock_of(figure, staging, timeline.frame_rate(scene)), figure.summary("take")["seconds"]
        room = box._replace(right=box.right - 20 * size) if len(shown) > 1 else box
        beside = draw_take_charts(drawing, charts, seconds, clock, room, size)
    return box.union(draw_similarity(drawing, scene, shown, beside, size))
