"""What is seen of a figure, and when. The window, the preview and the exported videos all go by this."""

import math

import numpy as np

from ..motion.series import rotate_z
from .plan import Plan
from .stimuli import FPS

GROUND, LIGHT = "#1d222d", "#f2f5fa"
STICK_WIDTH, POINT_RADIUS = 0.02, 0.032
"""In metres."""
HEADROOM = 0.1
"""What a picture adds to a cell's width and height, so that no point is cut by its edge."""
VIEW_DEGREES = {"front": 0, "mirror": 0, "oblique": 45, "side": 90, "back": 180}
GAP_FRAMES = FPS // 2
"""The figures vanish between plays, so that the jump back to the start is not seen as a movement."""
_STILL_FRAMES, _BLANK_FRAMES = 18, 6
"""A blank of 0.2 s between two poses keeps the eye from joining them into a movement."""
_BELOW_FLOOR, _BODY_MARGIN = 0.08, 0.12


def cell_size(plan: Plan) -> tuple[float, float]:
    """Return the width and height, in metres, that hold every figure of the trial."""
    margin = _BODY_MARGIN if plan.protocol.look == "body" else 0
    return 2 * (plan.extent[0] + margin), plan.extent[1] + margin + _BELOW_FLOOR


def grid_columns(count: int, figure_size: tuple[float, float]) -> int:
    """Return how many columns suit a wide screen. It depends on nothing else, so a place is the same everywhere."""

    def size(columns: int) -> float:
        rows = math.ceil(count / columns)
        return min(16 / columns / figure_size[0], 7.6 / rows / figure_size[1]) * (count / (rows * columns)) ** 0.5

    return max(range(1, count + 1), key=size, default=1)


def view_matrix(plan: Plan) -> np.ndarray:
    """Return the matrix that carries rows of points to the viewer's right, away and up."""
    view = plan.protocol.view
    return rotate_z(np.eye(3), -np.radians(VIEW_DEGREES[view])) * (-1 if view == "mirror" else 1, 1, 1)


def project(points: np.ndarray, plan: Plan, upside_down: bool = False) -> np.ndarray:
    """Carry points (..., 3) to metres right of and above the middle of their cell."""
    flat = (points @ view_matrix(plan))[..., ::2] - (0, cell_size(plan)[1] / 2 - _BELOW_FLOOR)
    return -flat if upside_down else flat


def choose_stills(frames: int, random: np.random.Generator) -> list[int]:
    """Choose the still control's frames: the first, and then others from all through the dance, out of order.

    A single pose would be a straw man, since the moving figure could beat it just by showing a more telling one.
    """
    spread = np.linspace(0, frames - 1, max(frames // (_STILL_FRAMES + _BLANK_FRAMES), 1)).round().astype(int)
    return [0, *random.permutation(spread[1:]).tolist()]


def frame_shown(plan: Plan, condition: str, moment: int) -> int | None:
    """Return the figures' frame so many frames into a play; None while they are hidden."""
    if condition != "still":
        return moment if moment < plan.frames else None
    if len(plan.stills) == 1:
        return plan.stills[0]
    number, within = divmod(moment, _STILL_FRAMES + _BLANK_FRAMES)
    return plan.stills[number] if number < len(plan.stills) and within < _STILL_FRAMES else None
