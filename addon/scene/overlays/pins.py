"""The teacher's notes and drawn lines, each shown at its own moment."""

from functools import partial
from typing import NamedTuple

import bpy
import numpy as np

from ....engine.film.look import BACKDROP, PEN
from ....engine.film.wrapping import wrap_text
from ....engine.motion.skeleton import MIRRORED_JOINTS
from ....engine.studio.review.editing import SAME_MOMENT, is_same_view
from ....engine.studio.review.lines import place_lines
from ....engine.studio.review.remarks import Pin
from .. import timeline
from ..figure import Figure
from ..footage import screens_for
from ..layout import to_world
from ..posing import clock_of, shown_animation
from ..reviews import feedback_on
from ..staging import Staging, staging_of
from .drawing import SCREEN_AXES, Box, Drawing, text_width
from .labels import show_only

_FOOTAGE_BOX = "choreoscope_footage_box"
_LINE_WIDTH, _NOTE_SECONDS = 0.016, 2.0


class Picture(NamedTuple):
    """A dancer's figure or their footage, as it stands on stage."""

    joints: np.ndarray
    """(scene frames, joints, 2), running right and down as a review's lines do, and not as in a mirror."""
    axes: np.ndarray
    """What turns those into metres across and up the screen, and back."""
    box: Box | None = None
    """Where it is, if it is footage."""


def shown_view(figure: Figure, staging: Staging) -> float:
    """Return the degrees round from its take's front from which a figure is seen."""
    return round(float(-np.degrees(figure.rig.delta_rotation_euler.z) * (-1 if staging.mirror else 1)), 1)


def pictures_of(scene: bpy.types.Scene, figure: Figure) -> list[Picture]:
    """List the selected dancer's pictures as they were last drawn: their figure, and then any footage."""
    staging, fps = staging_of(scene), timeline.frame_rate(scene)
    axes = np.array([-1 if staging.mirror else 1, -1])
    positions = to_world(figure, shown_animation(figure, staging, fps).positions())
    pictures = [Picture(positions @ SCREEN_AXES[:, :2] * axes, axes)]
    if _FOOTAGE_BOX in scene and (screen := screens_for([figure], staging).get(figure)):
        box, footage = Box(*scene[_FOOTAGE_BOX]), screen.proxy.footage
        shares = screen.proxy.points(footage.samples_at(clock_of(figure, staging, fps).times)) / screen.proxy.size
        across = 1 - shares[..., 0] if footage.mirrored != staging.mirror else shares[..., 0]
        points = np.dstack([box.left + across * box.width, box.top - shares[..., 1] * box.height]) * axes
        pictures.append(Picture(points[:, MIRRORED_JOINTS] if footage.mirrored else points, axes, box))
    return pictures


def draw_pins(
    scene: bpy.types.Scene, drawing: Drawing, figure: Figure | None, footage: Box | None, below: Box, size: float
) -> Box:
    """Draw one dancer's lines on their figure or `footage`, and their notes above `below`. Return all they cover."""
    scene.pop(_FOOTAGE_BOX, None)
    if footage:
        scene[_FOOTAGE_BOX] = [float(edge) for edge in footage]
    if not figure or not (pins := feedback_on(figure).pins):
        return below
    staging = staging_of(scene)
    clock = clock_of(figure, staging, timeline.frame_rate(scene))
    pictures = pictures_of(scene, figure) if any(pin.lines for pin in pins) else []
    for pin in (each for each in pins if each.lines):
        picture = pictures[-1] if pin.on_footage else pictures[0]
        if picture.box or is_same_view(pin.view, shown_view(figure, staging)):
            _draw_lines(Drawing(drawing.collection, drawing.depth + 0.4), pin, picture, clock)
    return _draw_notes(drawing, [pin for pin in pins if pin.words], clock, below, size)


def _draw_lines(layer: Drawing, pin: Pin, picture: Picture, clock: timeline.Clock) -> None:
    lines = place_lines(pin.lines, picture.joints[clock.frame(pin.time) - clock.frames[0]]) * picture.axes
    for width, colour in ((1.7 * _LINE_WIDTH, BACKDROP), (_LINE_WIDTH, PEN)):
        for line in lines:
            layer.line(line, width, colour)
            for x, y in line:
                layer.ring(x, y, 0, width / 2 + 0.5 * _LINE_WIDTH, colour)
    if drawn := layer.finish("Drawn lines"):
        show_only(drawn, np.abs(clock.times - pin.time) <= SAME_MOMENT, clock)


def _draw_notes(drawing: Drawing, pins: list[Pin], clock: timeline.Clock, below: Box, size: float) -> Box:
    """Show each note for long enough to read, unless the next one comes first."""
    room, box = max(below.width, 22 * size), below
    for pin, then in zip(pins, [*(each.time for each in pins[1:]), np.inf], strict=False):
        lines = wrap_text(pin.words, room, partial(text_width, size=size))
        height, half = size * (len(lines) + 0.5), min(text_width(pin.words, size), room) / 2
        words = drawing.text("\n".join(lines), below.middle, below.top + height / 2, size, room=room)
        last = min(pin.time + _NOTE_SECONDS, then - SAME_MOMENT)
        show_only(words, (clock.times >= pin.time - SAME_MOMENT) & (clock.times < last), clock)
        box = box.union(Box(below.middle - half, below.top, below.middle + half, below.top + height))
    return box
