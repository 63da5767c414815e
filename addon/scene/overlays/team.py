"""Under a judged team: a view from above with paths and marks, and a strip of its unison over time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy
import numpy as np

from ....engine.film.look import BACKDROP, FAINT, PANEL, member_colour
from ....engine.messages import Message
from ....engine.motion.series import interpolate_at, interpolate_gaps, moving_mean, subsample
from ....engine.reports.palette import LATENESS, UNISON
from ....engine.teams.result import TeamComparison
from ....engine.teams.words import STRIP_TITLE, plan_title
from ..data import keyed_action, set_action
from ..figure import Figure, judged_teams
from ..layout import Spot, own_cells, to_world
from ..posing import clock_of
from ..staging import Staging
from ..timeline import Clock
from .charts import MOST_POINTS, draw_time_axis
from .drawing import SCREEN_AXES, Box, Drawing

_TALLEST, _TITLE = 11, 2.4
"""In letters' heights."""
_OVERHANG = 0.5
"""Metres by which travelling names may pass the edge of their floor."""


@contextmanager
def travelling_with(drawing: Drawing, spot: Spot, staging: Staging, fps: float) -> Iterator[None]:
    """Have the words that are written meanwhile go sideways with a team that crosses the stage."""
    if len(partners := spot.figures) == 1 or spot.screens:
        yield
        return
    before = set(drawing.collection.objects)
    yield
    words, clock = set(drawing.collection.objects) - before, clock_of(partners[0], staging, fps)
    takes = [(figure, figure.take()) for figure in partners]
    paths = [
        np.interp(clock.times, take.times, to_world(figure, interpolate_gaps(take.positions[:, 0]))[:, 0])
        for figure, take in takes
    ]
    middle = moving_mean(np.mean(paths, axis=0), round(0.5 * fps))
    first, *_, last = own_cells(spot).values()
    room = spot.cell.left - first.left - _OVERHANG, spot.cell.right - last.right + _OVERHANG
    travel = np.outer((middle - (middle.min() + middle.max()) / 2).clip(*room), SCREEN_AXES[:, 0])
    carrier = drawing.link(bpy.data.objects.new("Names", None))
    set_action(carrier, keyed_action("Names", clock.frames, {("Names", "location"): travel}))
    for item in words:
        item.parent = carrier


def draw_teams(drawing: Drawing, shown: Sequence[Figure], staging: Staging, fps: float, above: Box, size: float) -> Box:
    """Draw what the staging asks for of each team that is shown whole, under `above`, and return the box round all."""
    box = above
    for result, members in judged_teams(shown):
        has_strip = staging.unison and result.unison is not None
        if not (staging.plan or has_strip):
            continue
        clocks = [clock_of(figure, staging, fps) for figure in members]
        half, top = max(above.width, 44 * size) / 2, box.bottom - _TITLE * size
        panel = Box(above.middle - half, top - min(5 + 0.7 * len(members), _TALLEST) * size, above.middle + half, top)
        divide = panel.left + panel.width * (0.46 if staging.plan and has_strip else staging.plan)
        if staging.plan:
            _draw_plan(drawing, result, members, clocks, panel._replace(right=divide), size)
        if has_strip:
            _draw_strip(drawing, result, members, clocks[0], panel._replace(left=divide), size)
        box = box.union(panel)
    return box


def _draw_plan(
    drawing: Drawing, result: TeamComparison, members: list[Figure], clocks: list[Clock], panel: Box, size: float
) -> None:
    """Draw the floor the way round that it is on stage, with the audience below."""
    has_marks = not np.isnan(result.marks).all()
    drawing.text(plan_title(result), panel.middle, panel.top + 0.9 * size, size, room=panel.width)
    drawing.box(panel, PANEL)
    places = np.stack([result.paths, result.marks])
    places = to_world(members[0], np.concatenate([places, np.zeros_like(places[..., :1])], axis=-1))[..., :2]
    if np.isnan(places).all():
        return
    low, high = np.nanmin(places, axis=(0, 1, 2)), np.nanmax(places, axis=(0, 1, 2))
    scale = np.min((np.array([panel.width, panel.height]) - 2.2 * size) / np.maximum(high - low, 1.5))
    paths, marks = (places - (low + high) / 2) * scale + (panel.middle, (panel.top + panel.bottom) / 2)
    left, bottom = panel.left + 0.6 * size, panel.bottom + 0.6 * size
    drawing.box(Box(left, bottom, left + scale, bottom + 0.08 * size), FAINT)
    drawing.text(Message("1 m"), left + scale / 2, bottom + 0.5 * size, 0.75 * size, FAINT)
    for number, index in enumerate(result.in_role_order):
        colour, frames = (
            member_colour(number),
            np.interp(clocks[index].times, result.times, np.arange(len(paths))),
        )
        drawing.line(subsample(paths[:, index], MOST_POINTS), 0.07 * size, colour)
        if has_marks:
            ring = Drawing(drawing.collection, drawing.depth + 0.5 + 0.004 * number)
            ring.ring(0, 0, 0.56 * size, 0.66 * size, colour)
            _move(ring, interpolate_at(marks[:, index], frames), clocks[index])
        dot = Drawing(drawing.collection, drawing.depth + 0.7 + 0.32 * number)
        dot.ring(0, 0, 0, 0.46 * size, colour)
        dot.text(str(number + 1), 0, 0, 0.8 * size, BACKDROP).parent = _move(
            dot, interpolate_at(paths[:, index], frames), clocks[index]
        )


def _move(layer: Drawing, points: np.ndarray, clock: Clock) -> bpy.types.Object:
    """Key a layer to pass through points on screen, and to vanish where they are unknown."""
    marker, known = layer.finish("Place"), ~np.isnan(points[:, :1])
    channels = {("Place", "location"): interpolate_gaps(points) @ SCREEN_AXES[:, :2].T}
    channels |= {} if known.all() else {("Place", "scale"): known.repeat(3, axis=1)}
    set_action(marker, keyed_action("Place", clock.frames, channels))
    return marker


def _draw_strip(
    drawing: Drawing, result: TeamComparison, members: list[Figure], clock: Clock, panel: Box, size: float
) -> None:
    """Draw the team's unison, and under it a row for each dancer's lateness."""
    left, right = panel.left + 8 * size, panel.right
    unison = Box(left, panel.top - 1.3 * size, right, panel.top)
    rows = Box(left, panel.bottom + 1.2 * size, right, unison.bottom - 0.3 * size)
    order, step = result.in_role_order, rows.height / len(members)
    drawing.text(STRIP_TITLE, panel.middle, panel.top + 0.9 * size, size, room=panel.width - size)
    drawing.cells(unison, UNISON.colours(subsample(result.in_unison, MOST_POINTS))[None])
    drawing.cells(rows, LATENESS.colours(subsample(result.lags, MOST_POINTS)[:, order].T))
    words = Message("Everybody together: {unison:.0f}", unison=result.unison)
    drawing.text(words, left - 0.4 * size, unison.top - unison.height / 2, 0.9 * size, align="RIGHT", room=7 * size)
    for number, index in enumerate(order):
        top, colour = rows.top - step * number, member_colour(number)
        drawing.box(Box(left, top - 0.03 * size, right, top + 0.03 * size), BACKDROP)
        name = f"{members[index].shown_name}  {number + 1}"
        drawing.text(name, left - 0.4 * size, top - step / 2, min(0.9 * size, step), colour, "RIGHT", 7 * size)
    draw_time_axis(drawing, rows.union(unison), float(result.times[-1]), clock, size)
