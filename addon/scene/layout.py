"""Decides where each figure stands. It sets only delta transforms, so a dancer whom the user has moved stays moved."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from mathutils import Vector

from ...engine.film.look import FLOOR
from ...engine.motion.series import rotate_z
from ...engine.props.viewing import file_turn
from ...engine.studio.names import counting_key
from .figure import Figure
from .overlays.drawing import CIRCLE, SCREEN_AXES, Box, Drawing
from .overlays.labels import LABEL_HEIGHT, label_scale
from .staging import LONGEST_ROW, Staging

_NARROWEST, _BODY_MARGIN = 1.5, 0.2
_USUAL = 0.75
"""The share of a class whose cells are all made as wide as each other."""
_OVERLAY_STRETCH = 1.15
"""About how much taller the legend and headings make the picture."""
_SPOTLIGHT = "#b9a468"
GHOST_GAP = 0.5
_SCREEN_GAP = 0.15
_MOST_ON_A_LINE = 5
_TEAM_WIDTH, _LARGEST_TEAM_LABEL = 8.0, 1.5
"""The metres of floor beyond which a team's labels grow with it, and the most that they grow."""
_RING_REACH = 0.25
"""How far the ring round a leg goes below the floor."""


@dataclass(frozen=True, eq=False)
class Spot:
    """One dancer's place, or that of partners who were recorded together."""

    figures: list[Figure]
    cell: Box
    """On screen, with room for the label."""
    floor: np.ndarray
    """Points round the edge of its floor, in the world."""
    label_scale: float
    screens: dict[Figure, Box] = field(default_factory=dict)
    """Where its figures' footage plays, to their left and within the cell."""


def to_world(figure: Figure, points: np.ndarray) -> np.ndarray:
    """Carry points from a figure's own space to where it stands."""
    rig = figure.rig
    return rotate_z(points * rig.delta_scale, rig.delta_rotation_euler.z) + rig.delta_location + rig.location


def place_figures(shown: list[Figure], staging: Staging, aspect: float, screens: Mapping[Figure, float]) -> list[Spot]:
    """Lay the figures out. The first stays where it was recorded, and the rest follow to its right and below.

    `screens` gives the width over the height of each figure's footage that is to be beside it.
    """
    groups: dict[str, list[Figure]] = {}
    for figure in shown:
        groups.setdefault(figure.group, []).append(figure)
    # With names hidden, their usual order would give them away.
    in_order = sorted(groups.values(), key=lambda group: counting_key(group[0].alias))
    spots = [_measure_spot(group, staging, label_scale(len(groups))) for group in in_order]
    tallest = max(spot.cell.height for spot in spots)
    spots = [_with_screens(spot, screens, spot.cell.bottom + tallest) for spot in spots]
    rows = [spots]
    if staging.layout == "GRID" or (staging.layout == "GHOST" and len(spots) > LONGEST_ROW):
        rows = _grid(spots, aspect)
    placed, widest, first = [], _size_of(rows)[0], rows[0][0].cell
    base = first.bottom
    for row in rows:
        x, height = first.left + (widest - _size_of([row])[0]) / 2, _size_of([row])[1]
        base -= 0 if row is rows[0] else height
        for spot in row:
            # A row's labels share a line, so a dancer who was recorded nearer the sensor stands further back.
            across, back = x - spot.cell.left, round(first.bottom - spot.cell.bottom, 1)
            shift = np.array([across, back / SCREEN_AXES[1, 1], (base - first.bottom) / SCREEN_AXES[2, 1]])
            on_screen = (across, base - spot.cell.bottom) * 2
            moved = {figure: Box(*np.add(box, on_screen)) for figure, box in spot.screens.items()}
            for figure in spot.figures:
                _move_figure(figure, shift)
            placed.append(
                replace(spot, cell=Box(*np.add(spot.cell, on_screen)), floor=spot.floor + shift, screens=moved)
            )
            x += spot.cell.width
    for spot in placed:
        for figure, cell in own_cells(spot).items():
            figure.cell = [*map(float, cell), float((spot.floor @ SCREEN_AXES)[:, 2].mean())]
    return placed


def _grid(spots: list[Spot], aspect: float) -> list[list[Spot]]:
    """Choose the rows that show the dancers largest. One who wanders takes more room, and the rest keep theirs."""
    usual = float(np.quantile([spot.cell.width for spot in spots], _USUAL))
    width = max(usual, _NARROWEST * label_scale(len(spots)) ** 0.6)  # Larger labels need more room.
    spots = [replace(spot, cell=_widen(spot.cell, width)) for spot in spots]
    grids = ([spots[first : first + n] for first in range(0, len(spots), n)] for n in range(1, len(spots) + 1))
    return min(grids, key=lambda rows: max(_size_of(rows)[0] / aspect, _size_of(rows)[1] * _OVERLAY_STRETCH))


def _size_of(rows: list[list[Spot]]) -> tuple[float, float]:
    width = max(sum(spot.cell.width for spot in row) for row in rows)
    return width, sum(max(spot.cell.height for spot in row) for row in rows)


def own_cells(spot: Spot) -> dict[Figure, Box]:
    """Share a spot's cell among its figures. Each partner has the part where they stand, unless they are in file."""
    if len(spot.figures) == 1:
        return {spot.figures[0]: spot.cell}
    in_order, middles = sorted(spot.figures, key=_usual_x), np.sort(list(map(_usual_x, spot.figures)))
    share = spot.cell.width / len(in_order)
    if np.diff(middles).min() >= _NARROWEST / 2:
        share = min(share, np.diff(middles).min())
    elif (step := np.diff(middles).mean()) >= _NARROWEST / 2:  # A line, in which somebody is too close.
        share, middles = min(share, step), np.linspace(middles[0], middles[-1], len(middles))
    else:
        middles = spot.cell.left + share * (np.arange(len(in_order)) + 0.5)
    cells = (spot.cell._replace(left=middle - share / 2, right=middle + share / 2) for middle in middles)
    return dict(zip(in_order, cells, strict=True))


def label_cells(spot: Spot) -> dict[Figure, Box]:
    """Place each figure's label: under its own footage if partners have that, and among many on two lines by turns."""
    if len(spot.screens) == len(spot.figures) > 1:
        return {figure: box._replace(bottom=spot.cell.bottom) for figure, box in spot.screens.items()}
    cells, lines = own_cells(spot), _label_lines(len(spot.figures))
    return {
        figure: _widen(cell, lines * cell.width)._replace(
            bottom=cell.bottom + (place + 1) % lines * LABEL_HEIGHT * spot.label_scale
        )
        for place, (figure, cell) in enumerate(cells.items())
    }


def _label_lines(partners: int) -> int:
    return 1 if partners <= _MOST_ON_A_LINE else 2


def _usual_x(figure: Figure) -> float:
    return float(to_world(figure, np.reshape(figure.outline, (-1, 3)))[:, 0].mean())


def figure_at(figures: Iterable[Figure], origin: Sequence[float], direction: Sequence[float]) -> Figure | None:
    """Find the figure on show whose cell a ray passes through. A label or a floor is as good a target as a body."""
    start, way = np.array(origin) @ SCREEN_AXES, np.array(direction) @ SCREEN_AXES
    shown = [each for each in figures if way[2] and each.cell and not each.rig.hide_viewport]
    for figure in shown:
        left, bottom, right, top, depth = figure.cell
        x, y, _ = start + way * (depth - start[2]) / way[2] - np.array(figure.rig.location) @ SCREEN_AXES
        if left <= x <= right and bottom <= y <= top:
            # Partners move about their floor, so among them it is whoever is there now.
            partners = [each for each in shown if each.group == figure.group]
            return min(partners, key=lambda each: abs(_hips_of(each).x - figure.rig.location.x - x))
    return None


def _hips_of(figure: Figure) -> Vector:
    return figure.rig.matrix_world @ figure.rig.pose.bones[0].head


def _with_screens(spot: Spot, aspects: Mapping[Figure, float], top: float) -> Spot:
    """Make room for the footage of a spot's figures, in the order in which they stand."""
    screens, left, bottom = {}, spot.cell.left, spot.cell.bottom + LABEL_HEIGHT * spot.label_scale
    for figure in sorted(filter(aspects.__contains__, spot.figures), key=_usual_x, reverse=True):
        screens[figure] = Box(left - aspects[figure] * (top - bottom), bottom, left, top)
        left = screens[figure].left - _SCREEN_GAP
    return replace(spot, cell=spot.cell._replace(left=left, top=top), screens=screens) if screens else spot


def _move_figure(figure: Figure, place: np.ndarray) -> None:
    """Put a figure in its place, a step toward the camera from its ghost so that the ghost hides no colours."""
    rig, ghosts = figure.rig, figure.ghosts
    step = SCREEN_AXES[:, 2] * (GHOST_GAP if ghosts else 0)
    rig.delta_location = place + step
    for ghost in ghosts:
        ghost.location = rotate_z(-step, -rig.delta_rotation_euler.z) * rig.delta_scale


def _widen(cell: Box, width: float) -> Box:
    spare = max(width - cell.width, 0) / 2
    return cell._replace(left=cell.left - spare, right=cell.right + spare)


def _measure_spot(group: list[Figure], staging: Staging, scale: float) -> Spot:
    """Turn and mirror a group for the view, and measure the room that it needs."""
    comparison = group[0].summary("comparison") if len(group) == 1 else None
    facing = comparison["facing"] if comparison and comparison["same_movement"] else 0
    turn = -np.radians(staging.focus_view) if staging.focus else -np.radians(staging.view) - facing
    if not staging.focus and len(group) > 1:
        places = np.array([np.reshape(figure.outline, (-1, 3)).mean(axis=0) for figure in group])
        turn += group[0].prop_turn or file_turn(places)
    side = -1 if staging.mirror else 1
    for figure in group:
        figure.rig.delta_scale, figure.rig.delta_rotation_euler = (side, 1, 1), (0, 0, turn * side)
    outlines = [outline for figure in group for outline in (figure.outline, figure.ghost_outline)]
    outlines += [figure.prop_outline for figure in group if not staging.focus]
    outlines += [np.reshape(each.outline, (-1, 3)) * (1, 1, each.stature) for each in group if each.stature]
    points = np.concatenate([np.reshape(outline, (-1, 3)) for outline in outlines])
    points = rotate_z(points, turn) * (side, 1, 1)
    low, high = points.min(axis=0), points.max(axis=0)
    radii = np.maximum((high - low)[:2] / 2 + 0.1, 0.62)
    radii[1] *= 1.4 if len(group) > 1 else 1  # Partners also stand in the corners.
    floor = floor_edge(radii) + np.r_[(low + high)[:2] / 2, 0]
    screen = np.r_[points + _BODY_MARGIN * np.array([1, 0, 1.3]), points - (_BODY_MARGIN, 0, 0), floor] @ SCREEN_AXES
    (left, bottom, _), (right, top, _) = screen.min(axis=0), screen.max(axis=0)
    bottom -= _RING_REACH if staging.part.endswith("leg") else 0
    if len(group) > 1:  # A wide floor is seen from further off.
        scale = max(scale, min(float(right - left) / _TEAM_WIDTH, _LARGEST_TEAM_LABEL))
    bottom -= LABEL_HEIGHT * scale * _label_lines(len(group))
    return Spot(group, _widen(Box(left, bottom, right, top), _NARROWEST), floor, scale)


def floor_edge(radii: np.ndarray | float) -> np.ndarray:
    """Return points round a round or oval floor at the origin."""
    return np.c_[CIRCLE * radii, np.zeros(len(CIRCLE))]


def draw_floor(drawing: Drawing, edge: np.ndarray, is_selected: bool = False) -> None:
    """Fill a `floor_edge` that has been moved to its place in the world."""
    half = len(edge) // 2
    near, far = edge[half:], edge[half::-1]
    drawing.world_quads(
        np.stack([near[:-1], near[1:], far[1:], far[:-1]], axis=1), _SPOTLIGHT if is_selected else FLOOR
    )
