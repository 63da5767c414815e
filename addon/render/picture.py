"""Renders the stage as a picture."""

from pathlib import Path

import bpy

from ...engine.storage import replacing
from ..scene.compat import set_output_format


def use_renderer(scene: bpy.types.Scene, opengl: bool = True) -> None:
    """Switch to Cycles where there is no OpenGL. Workbench is faster and needs no GPU, but does need OpenGL."""
    if not opengl:
        scene.render.engine, scene.render.use_persistent_data = "CYCLES", True
        cycles = scene.cycles
        cycles.device, cycles.samples, cycles.max_bounces, cycles.use_denoising = "CPU", 8, 0, False


def render_picture(scene: bpy.types.Scene, path: Path) -> None:
    """Render the current frame to a PNG file."""
    set_output_format(scene, "PNG")
    scene.display.render_aa, scene.render.use_border, scene.render.film_transparent = "8", False, False
    bpy.ops.render.render(scene=scene.name)
    with replacing(path) as scratch:
        bpy.data.images["Render Result"].save_render(str(scratch), scene=scene)
