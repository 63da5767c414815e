"""The camera's own picture, shown as in a mirror while the dancer finds their place."""

import bpy
import numpy as np

from .data import set_colours, srgb_to_linear
from .overlays.drawing import FACING_CAMERA, SCREEN_AXES, Box
from .overlays.screens import pixel_grid

_LINEAR = srgb_to_linear(np.linspace(0, 1, 256)[:, None])[:, 0]


def new_preview(
    collection: bpy.types.Collection, shape: tuple[int, ...], within: Box, depth: float
) -> bpy.types.Object:
    """Add a screen for pictures of this many rows and columns, as large as fits in a box."""
    rows, columns = shape[:2]
    pixel = min(within.width / columns, within.height / rows)
    screen = bpy.data.objects.new("Live picture", pixel_grid(columns, rows))
    screen.location = SCREEN_AXES @ (within.middle - pixel * columns / 2, within.bottom, depth)
    screen.rotation_euler, screen.scale = FACING_CAMERA, (pixel * columns, pixel * rows, 1)
    screen.hide_select, screen.visible_shadow = True, False
    collection.objects.link(screen)
    return screen


def paint_preview(screen: bpy.types.Object, pixels: np.ndarray) -> None:
    """Show (rows, columns, 3) bytes on a screen."""
    set_colours(screen.data, _LINEAR[np.pad(pixels[::-1, ::-1], ((0, 0), (0, 0), (0, 1)), constant_values=255)])
