"""Flat colour for what is drawn straight onto an editor, in its pixels."""

import bpy  # noqa: F401  Under the wheel, it is what provides gpu.

# isort: split
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ....engine.reports.palette import rgb


def corners(left: float, bottom: float, width: float, height: float) -> list[tuple[float, float]]:
    """List a box's corners, as a triangle strip."""
    return [(left, bottom), (left + width, bottom), (left, bottom + height), (left + width, bottom + height)]


def fill(colour: str, left: float, bottom: float, width: float, height: float, opacity: float = 1.0) -> None:
    """Fill a box."""
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", (*rgb(colour), opacity))
    before = gpu.state.blend_get()
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners(left, bottom, width, height)}).draw(shader)
    gpu.state.blend_set(before)


def fill_along(colours: np.ndarray, left: float, bottom: float, width: float, height: float) -> None:
    """Fill a box with sRGB (steps, 3) colours, from left to right."""
    shader, across = gpu.shader.from_builtin("SMOOTH_COLOR"), np.linspace(left, left + width, len(colours))
    places = np.c_[across.repeat(2), np.tile((bottom, bottom + height), len(colours))]
    opaque = np.c_[colours, np.ones(len(colours))].repeat(2, axis=0)
    batch_for_shader(shader, "TRI_STRIP", {"pos": places.astype("f4"), "color": opaque.astype("f4")}).draw(shader)
