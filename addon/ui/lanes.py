"""Draws the scene's spans over the workspace's timeline, in lanes."""

from itertools import zip_longest

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from ...engine.film.look import BACKDROP, FAINT, HIGHLIGHT, INK, PANEL
from ...engine.messages import Message
from ...engine.reports.palette import rgb
from ..language import translated
from ..scene.spans import Span, spans_of
from .framework.workspace import in_workspace

_FILLS = {"phrase": "#3d5a8a", "unscored": PANEL, "correction": "#9a4f1c", "note": HIGHLIGHT}
_RULER, _LANE, _TEXT, _GAP = 25, 20, 11, 4
"""In pixels, at an interface scale of 1."""
_handlers: list[tuple[bpy.types.Space, object]] = []


def _lanes_of(spans: list[Span]) -> list[list[Span]]:
    """Give the phrases one lane, each correction its own, and the notes one."""
    phrases, notes = ([each for each in spans if each.kind in kinds] for kinds in (("phrase", "unscored"), ("note",)))
    return list(filter(None, [phrases, *([each] for each in spans if each.kind == "correction"), notes]))


def _fill(left: float, bottom: float, right: float, top: float, colour: str) -> None:
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    corners = [(left, bottom), (right, bottom), (left, top), (right, top)]
    shader.uniform_float("color", (*rgb(colour), 1))
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)


def _write(text: str, x: float, y: float, room: float, colour: str) -> None:
    shortened = (text[:end] + "…" * (end < len(text)) for end in range(len(text), 0, -1))
    blf.color(0, *rgb(colour), 1)
    blf.position(0, x, y, 0)
    blf.draw(0, next((each for each in shortened if blf.dimensions(0, each)[0] <= room), ""))


def _draw() -> None:
    context = bpy.context
    if not in_workspace(context):
        return
    region, scale = context.region, context.preferences.system.ui_scale
    lanes = _lanes_of(spans_of(context.scene, of_standard=context.scene.choreoscope.step == "STANDARD"))
    top, gap = region.height - _RULER * scale, _GAP * scale
    height = min(_LANE * scale, top / max(len(lanes), 1))
    _fill(0, 0, region.width, top, BACKDROP)
    blf.size(0, min(_TEXT * scale, 0.8 * height))

    def x_of(frame: int) -> float:
        return float(region.view2d.view_to_region(frame, 0, clip=False)[0])

    for number, lane in enumerate(lanes):
        bottom = top - (number + 1) * height
        for span, following in zip_longest(lane, lane[1:]):
            left, right = x_of(span.first), max(x_of(span.last) - 1, x_of(span.first) + gap)
            _fill(left, bottom + 1, right, bottom + height - 1, _FILLS[span.kind])
            text = translated(span.text) if isinstance(span.text, Message) else " ".join(span.text.split())
            start = max(right if span.kind == "note" else left, 0) + gap
            end = x_of(following.first) if following else region.width
            width = blf.dimensions(0, text)[0]
            if len(lane) == 1 and start + width > end and left > gap + width:  # It would run off the edge.
                start = left - gap - width - 1
            _write(text, start, bottom + 0.3 * height, end - start, FAINT if span.kind == "unscored" else INK)


def _draw_margin() -> None:
    """Cover the editor that shows beside the list, when the window has grown wider than it was."""
    if in_workspace(bpy.context):
        _fill(0, 0, bpy.context.region.width, bpy.context.region.height, BACKDROP)


def start_drawing() -> None:
    """Begin to draw on the workspace's timeline."""
    for space, draw in ((bpy.types.SpaceDopeSheetEditor, _draw), (bpy.types.SpaceClipEditor, _draw_margin)):
        _handlers.append((space, space.draw_handler_add(draw, (), "WINDOW", "POST_PIXEL")))


def stop_drawing() -> None:
    """Leave the timelines as Blender draws them."""
    while _handlers:
        space, handler = _handlers.pop()
        space.draw_handler_remove(handler, "WINDOW")
