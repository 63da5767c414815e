"""Draws one of a trial's figures as a video, as the participant's window would show it."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..motion.kinematics import Animation
from ..motion.segments import SEGMENTS
from ..reports.palette import rgb
from ..trials.plan import Plan
from ..trials.stimuli import FPS, POINTS, STICKS
from ..trials.view import (
    GAP_FRAMES,
    GROUND,
    HEADROOM,
    LIGHT,
    POINT_RADIUS,
    STICK_WIDTH,
    VIEW_DEGREES,
    cell_size,
    frame_shown,
    project,
)
from .encoding import write_video
from .figures import Figure, draw_quads, to_screen
from .look import PLAIN

if TYPE_CHECKING:
    from PIL.ImageDraw import ImageDraw

_HEIGHT, _OVERSAMPLING = 320, 2
Painter = Callable[["ImageDraw", int], None]


def write_stimulus(path: Path, figure: Animation, plan: Plan, condition: str) -> None:
    """Write one play of a figure, and the blank that follows it. All of a trial's videos have one size and length."""
    from PIL import Image, ImageDraw

    width, height = (each + HEADROOM for each in cell_size(plan))
    size = 2 * round(_HEIGHT * width / height / 2), _HEIGHT
    large, scale = np.multiply(size, _OVERSAMPLING), _HEIGHT * _OVERSAMPLING / height
    painter = _body_painter if plan.protocol.look == "body" else _stick_painter
    paint = painter(figure, plan, condition == "upside-down", large / 2, scale)

    def pictures() -> Iterator[Image.Image | None]:
        last: int | None = -1
        for frame in (frame_shown(plan, condition, moment) for moment in range(plan.frames + GAP_FRAMES)):
            if frame == last:
                yield None
                continue
            picture, last = Image.new("RGB", tuple(large.tolist()), GROUND), frame
            if frame is not None:
                paint(ImageDraw.Draw(picture), frame)
            yield picture.reduce(_OVERSAMPLING)

    write_video(path, pictures(), size, FPS)


def _stick_painter(figure: Animation, plan: Plan, upside_down: bool, middle: np.ndarray, scale: float) -> Painter:
    joints = (middle + project(figure.positions(), plan, upside_down) * (scale, -scale)).round()
    radius = round(POINT_RADIUS * scale)

    def paint(draw: "ImageDraw", frame: int) -> None:
        for stick in joints[frame, STICKS].reshape(-1, 4).tolist() if plan.protocol.look == "stick" else ():
            draw.line(stick, LIGHT, round(STICK_WIDTH * scale))
        for box in np.c_[joints[frame, POINTS] - radius, joints[frame, POINTS] + radius].tolist():
            draw.ellipse(box, LIGHT)

    return paint


def _body_painter(figure: Animation, plan: Plan, upside_down: bool, middle: np.ndarray, scale: float) -> Painter:
    view = VIEW_DEGREES[plan.protocol.view]
    body, colours = Figure(figure, view, detail=1, tilt=0), np.tile(rgb(PLAIN), (len(SEGMENTS), 1))
    from_screen = to_screen(np.eye(3), view, 0).T

    def paint(draw: "ImageDraw", frame: int) -> None:
        corners, lit = body.quads(frame, colours)
        corners[..., :2] = project(corners @ from_screen, plan, upside_down) * (1, -1)
        draw_quads(draw, corners, lit, -middle / scale, scale)

    return paint
