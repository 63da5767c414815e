"""The camera, light and backdrop, and the same view in every 3D viewport."""

import bpy
import numpy as np

from ...engine.reports.palette import rgb
from .compat import shader_nodes
from .data import collection, linear
from .overlays.drawing import FACING_CAMERA, SCREEN_AXES, Box

BACKDROP = "#171b24"
_MARGIN = 1.07
_STARTUP = {"Cube", "Light", "Camera"}
_FRAMED = "choreoscope_framed"
_in_view: list[Box] = []


def dress(scene: bpy.types.Scene) -> None:
    """Set up the scene, unless the user has begun on it. The startup cube is hidden: it would hide the dancer."""
    if not set(scene.objects.keys()) <= _STARTUP:
        return
    for item in scene.objects:
        if not bpy.data.filepath:
            item.hide_viewport = item.hide_render = True
    scene.world = bpy.data.worlds.new("Choreoscope")
    scene.world.color = linear(rgb(BACKDROP))[:3]
    # Not by its name, which Blender gives it in the user's language.
    background = next(node for node in shader_nodes(scene.world).nodes if node.type == "BACKGROUND")
    background.inputs["Color"].default_value = linear(rgb(BACKDROP))
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.render.resolution_x, scene.render.resolution_y, scene.render.dither_intensity = 1280, 720, 0
    scene.view_settings.view_transform = "Standard"  # The default, AgX, would shift the scales' colours.
    scene.camera = None
    for name, power, angles in (("Key light", 2.6, (60, 0, 25)), ("Fill light", 1.0, (85, 0, -50))):
        lamp = bpy.data.objects.new(name, bpy.data.lights.new(name, "SUN"))
        lamp.data.energy, lamp.rotation_euler, lamp.location = power, np.radians(angles), (0, 0, 40)
        collection(scene, "Camera and light").objects.link(lamp)
    for space in _viewports():
        overlay = space.overlay
        space.shading.background_type = "WORLD"
        overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = overlay.show_ortho_grid = False
        overlay.show_cursor = overlay.show_extras = overlay.show_relationship_lines = overlay.show_text = False
        overlay.show_object_origins = overlay.show_bones = False


def _viewports() -> list[bpy.types.SpaceView3D]:
    """Those of every workspace, so that a file saved without a window also opens ready."""
    return [area.spaces[0] for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"]


def show_colours(scene: bpy.types.Scene) -> None:
    for shading in (scene.display.shading, *(space.shading for space in _viewports())):
        shading.color_type, shading.show_specular_highlight = "VERTEX", False
        if (shading.type, shading.light) == ("SOLID", "STUDIO"):
            shading.studio_light = "paint.sl"  # The one that leaves a colour as the legend gives it.


def aspect(scene: bpy.types.Scene) -> float:
    return float(scene.render.resolution_x / scene.render.resolution_y)


def frame(scene: bpy.types.Scene, box: Box, depth: float, move_view: bool) -> None:
    """Fit our camera to `box`. It is orthographic, so every dancer in a row is seen from the same angle."""
    home = collection(scene, "Camera and light")
    camera = next((item for item in home.objects if item.type == "CAMERA"), None)
    if not camera:
        camera = bpy.data.objects.new("Stage camera", bpy.data.cameras.new("Stage camera"))
        home.objects.link(camera)
    camera.data.type, camera.data.sensor_fit, camera.data.clip_end = "ORTHO", "HORIZONTAL", 200
    camera.data.ortho_scale = _MARGIN * max(box.width, box.height * aspect(scene))
    camera.location = SCREEN_AXES @ (box.middle, (box.bottom + box.top) / 2, depth + 10)
    camera.rotation_euler = FACING_CAMERA
    scene.camera = scene.camera or camera
    changed = not np.allclose(scene.get(_FRAMED, [0.0] * 4), box, atol=0.01)
    scene[_FRAMED] = [float(edge) for edge in box]
    if move_view and changed:
        look_at_stage(scene)


@bpy.app.handlers.persistent
def follow_undo(scene: bpy.types.Scene, *_: object) -> None:
    """Undo brings back an earlier stage, but not the view that fitted it."""
    if _in_view and _FRAMED in scene and not np.allclose(scene[_FRAMED], _in_view[0], atol=0.01):
        look_at_stage(scene)


def look_at_whole_range() -> None:
    for window in () if bpy.app.background else bpy.context.window_manager.windows:
        for area in (area for area in window.screen.areas if area.ui_type == "TIMELINE"):
            with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
                bpy.ops.anim.scene_range_frame()


def look_at_stage(scene: bpy.types.Scene) -> None:
    """Fit the stage into the part of each viewport that the toolbar, header and sidebar leave clear."""
    if _FRAMED not in scene:
        return
    box = Box(*scene[_FRAMED])
    _in_view[:] = [box]
    look_at_whole_range()
    for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"):
        space, sizes = area.spaces[0], {region.type: region for region in area.regions}
        width, height = max(sizes["WINDOW"].width, 400), max(sizes["WINDOW"].height, 300)
        left, right = sizes["TOOLS"].width, sizes["UI"].width + 45
        top = sizes["HEADER"].height + sizes["TOOL_HEADER"].height
        metres = _MARGIN * max(box.width / max(width - left - right, 200), box.height / max(height - top, 200))
        centre = (box.middle + metres * (right - left) / 2, (box.bottom + box.top + metres * top) / 2, 0)
        view = space.region_3d
        view.view_perspective, view.view_rotation = "ORTHO", FACING_CAMERA.to_quaternion()
        view.view_location = SCREEN_AXES @ centre
        view.view_distance = metres * max(width, height) * space.lens / 72
        area.tag_redraw()
