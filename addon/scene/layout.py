"""Decides where each figure stands. It sets only delta transforms, so a dancer whom the user has moved stays moved."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...engine.film.look import FLOOR
from ...engine.motion.series import rotate_z
from .figure import Figure
from .overlays.drawing import CIRCLE, SCREEN_AXES, Box, Drawing
from .overlays.labels import LABEL_HEIGHT
from .staging import LONGEST_ROW, Staging

_NARROWEST, _BODY_MARGIN = 1.5, 0.2
_OVERLAY_STRETCH = 1.45
"""About how much taller the legend and headings make the picture."""
_GHOST_GAP = 0.5
_SCREEN_GAP = 0.15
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
    spots = [_measure_spot(group, staging) for group in groups.values()]
    lowest, highest = min(spot.cell.bottom for spot in spots), max(spot.cell.top for spot in spots)
    spots = [_with_screens(spot, screens, lowest + LABEL_HEIGHT, highest) for spot in spots]
    height = max(spot.cell.height for spot in spots) + 0.1
    columns = len(spots)
    if staging.layout == "GRID" or (staging.layout == "GHOST" and columns > LONGEST_ROW):
        width = max(spot.cell.width for spot in spots)
        row_height = height * _OVERLAY_STRETCH
        columns = min(range(1, columns + 1), key=lambda n: max(n * width / aspect, -(-len(spots) // n) * row_height))
        spots = [replace(spot, cell=_widen(spot.cell, width)) for spot in spots]
    placed, x = [], 0.0
    for index, spot in enumerate(spots):
        if index % columns == 0:
            x = spots[0].cell.left + spot.cell.width * max(index + columns - len(spots), 0) / 2
        across, down = x - spot.cell.left, height * (index // columns)
        shift = np.array([across, 0, -down / SCREEN_AXES[2, 1]])
        for figure in spot.figures:
            _move_figure(figure, shift)
        cell = Box(x, lowest - down, x + spot.cell.width, spot.cell.top - down)
        moved = {figure: Box(*np.add(box, (across, -down) * 2)) for figure, box in spot.screens.items()}
        placed.append(Spot(spot.figures, cell, spot.floor + shift, moved))
        x = cell.right
    return placed


def _with_screens(spot: Spot, aspects: Mapping[Figure, float], bottom: float, top: float) -> Spot:
    """Make room for the footage of a spot's figures."""
    screens, left = {}, spot.cell.left
    for figure in filter(aspects.__contains__, reversed(spot.figures)):
        screens[figure] = Box(left - aspects[figure] * (top - bottom), bottom, left, top)
        left = screens[figure].left - _SCREEN_GAP
    return replace(spot, cell=spot.cell._replace(left=left, top=top), screens=screens) if screens else spot


def _move_figure(figure: Figure, place: np.ndarray) -> None:
    """Put a figure in its place, a step toward the camera from its ghost so that the ghost hides no colours."""
    rig, ghosts = figure.rig, figure.ghosts
    step = SCREEN_AXES[:, 2] * (_GHOST_GAP if ghosts else 0)
    rig.delta_location = place + step
    for ghost in ghosts:
        ghost.location = rotate_z(-step, -rig.delta_rotation_euler.z) * rig.delta_scale


def _widen(cell: Box, width: float) -> Box:
    spare = max(width - cell.width, 0) / 2
    return cell._replace(left=cell.left - spare, right=cell.right + spare)


def _measure_spot(group: list[Figure], staging: Staging) -> Spot:
    """Turn and mirror a group for the view, and measure the room that it needs."""
    comparison = group[0].summary("comparison") if len(group) == 1 else None
    facing = comparison["facing"] if comparison and comparison["same_movement"] else 0
    turn = -np.radians(staging.focus_view) if staging.focus else -np.radians(staging.view) - facing
    turn += 0 if staging.focus else group[0].prop_turn
    side = -1 if staging.mirror else 1
    for figure in group:
        figure.rig.delta_scale, figure.rig.delta_rotation_euler = (side, 1, 1), (0, 0, turn * side)
    outlines = [outline for figure in group for outline in (figure.outline, figure.ghost_outline)]
    outlines += [figure.prop_outline for figure in group if not staging.focus]
    points = np.concatenate([np.reshape(outline, (-1, 3)) for outline in outlines])
    points = rotate_z(points, turn) * (side, 1, 1)
    low, high = points.min(axis=0), points.max(axis=0)
    radii = np.maximum((high - low)[:2] / 2 + 0.1, 0.62)
    radii[1] *= 1.4 if len(group) > 1 else 1  # Partners also stand in the corners.
    floor = floor_edge(radii) + np.r_[(low + high)[:2] / 2, 0]
    screen = np.r_[points + _BODY_MARGIN * np.array([1, 0, 1.3]), points - (_BODY_MARGIN, 0, 0), floor] @ SCREEN_AXES
    (left, bottom, _), (right, top, _) = screen.min(axis=0), screen.max(axis=0)
    bottom -= _RING_REACH if staging.part.endswith("leg") else 0
    return Spot(group, _widen(Box(left, bottom - LABEL_HEIGHT, right, top), _NARROWEST), floor)


def floor_edge(radii: np.ndarray | float) -> np.ndarray:
    """Return points round a round or oval floor at the origin."""
    return np.c_[CIRCLE * radii, np.zeros(len(CIRCLE))]


def draw_floor(drawing: Drawing, edge: np.ndarray) -> None:
    """Fill a `floor_edge` that has been moved to its place in the world."""
    half = len(edge) // 2
    near, far = edge[half:], edge[half::-1]
    drawing.world_quads(np.stack([near[:-1], near[1:], far[1:], far[:-1]], axis=1), FLOOR)
