"""The camera, light and backdrop, and the same view in every 3D viewport."""

from collections.abc import Collection

import bpy
import numpy as np

from ...engine.film.look import BACKDROP
from ...engine.reports.palette import rgb
from .compat import shader_nodes
from .data import ensure_collection, srgb_to_linear
from .overlays.drawing import FACING_CAMERA, SCREEN_AXES, Box

OWN = "choreoscope"
"""The custom property that marks our workspace, whatever the user renames it."""
BACKDROP_COLOUR = srgb_to_linear(rgb(BACKDROP))
_MARGIN, _GIZMOS = 1.07, 45
_STARTUP_OBJECTS = {"Cube", "Light", "Camera"}
_FRAMED = "choreoscope_framed"
_viewed_box: list[Box] = []


def set_up_scene(scene: bpy.types.Scene, imported: Collection[bpy.types.Object] = ()) -> None:
    """Add the backdrop and lights, and hide the startup cube, unless the user has begun on the scene.

    Objects that were only `imported` to become takes are no beginning.
    """
    others = [item for item in scene.objects if item not in imported]
    if not {item.name for item in others} <= _STARTUP_OBJECTS:
        return
    for item in others:
        if not bpy.data.filepath:
            item.hide_viewport = item.hide_render = True
    scene.world = bpy.data.worlds.new("Choreoscope")
    scene.world.color = BACKDROP_COLOUR[:3]
    # Not by its name, which Blender gives it in the user's language.
    background = next(node for node in shader_nodes(scene.world).nodes if node.type == "BACKGROUND")
    background.inputs["Color"].default_value = BACKDROP_COLOUR
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.render.resolution_x, scene.render.resolution_y, scene.render.dither_intensity = 1280, 720, 0
    scene.view_settings.view_transform = "Standard"  # The default, AgX, would shift the scales' colours.
    scene.camera = None
    for name, power, angles in (("Key light", 2.6, (60, 0, 25)), ("Fill light", 1.0, (85, 0, -50))):
        lamp = bpy.data.objects.new(name, bpy.data.lights.new(name, "SUN"))
        lamp.data.energy, lamp.rotation_euler, lamp.location = power, np.radians(angles), (0, 0, 40)
        ensure_collection(scene, "Camera and light").objects.link(lamp)
    for space in (area.spaces[0] for area in _viewports()):
        overlay = space.overlay
        space.shading.background_type = "WORLD"
        overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = overlay.show_ortho_grid = False
        overlay.show_cursor = overlay.show_extras = overlay.show_relationship_lines = overlay.show_text = False
        overlay.show_object_origins = overlay.show_bones = False


def own_workspace() -> bpy.types.WorkSpace | None:
    """Find our workspace, if it has been made."""
    return next((each for each in bpy.data.workspaces if each.get(OWN)), None)


def _viewports() -> list[bpy.types.Area]:
    """List the 3D views to set up: ours and those on show; or without ours all, so that any opens ready."""
    screens = set(bpy.data.screens)
    if workspace := own_workspace():
        screens = {*workspace.screens, *(window.screen for window in bpy.context.window_manager.windows)}
    return [area for screen in screens for area in screen.areas if area.type == "VIEW_3D"]


def show_colours(scene: bpy.types.Scene) -> None:
    """Make Solid view and Workbench renders show the bodies' colours."""
    for shading in (scene.display.shading, *(area.spaces[0].shading for area in _viewports())):
        shading.color_type, shading.show_specular_highlight = "VERTEX", False
        if (shading.type, shading.light) == ("SOLID", "STUDIO"):
            shading.studio_light = "paint.sl"  # The one that leaves a colour as the legend gives it.


def aspect(scene: bpy.types.Scene) -> float:
    """Return the picture's width over its height."""
    return float(scene.render.resolution_x / scene.render.resolution_y)


def room_aspect(scene: bpy.types.Scene) -> float:
    """Return the shape to lay a class out for: the clear part of our workspace's stage, or else the picture."""
    workspace = own_workspace()
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas if window.workspace == workspace else ():
            if area.type == "VIEW_3D":
                width, height, left, right, top = _frame_of(area)
                return max(width - left - right, 200) / (height - top)
    return aspect(scene)


def fit_camera(scene: bpy.types.Scene, box: Box, depth: float, move_view: bool) -> None:
    """Fit our camera to `box`. It is orthographic, so every dancer in a row is seen from the same angle."""
    collection = ensure_collection(scene, "Camera and light")
    camera = next((item for item in collection.objects if item.type == "CAMERA"), None)
    if not camera:
        camera = bpy.data.objects.new("Stage camera", bpy.data.cameras.new("Stage camera"))
        collection.objects.link(camera)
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
    """Fit the view again after undo, which brings back an earlier stage but not the view that fitted it."""
    if _viewed_box and _FRAMED in scene and not np.allclose(scene[_FRAMED], _viewed_box[0], atol=0.01):
        look_at_stage(scene)


def _fit_timelines() -> None:
    for window in () if bpy.app.background else bpy.context.window_manager.windows:
        for area in (area for area in window.screen.areas if area.ui_type == "TIMELINE"):
            with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
                bpy.ops.anim.scene_range_frame()


def _frame_of(area: bpy.types.Area) -> tuple[int, int, int, int, int]:
    """Measure a viewport's width and height, and what covers its left, right and top, in pixels."""
    regions = {region.type: region for region in area.regions}
    right = regions["UI"].width + (_GIZMOS if area.spaces[0].show_gizmo else 0)
    top = regions["HEADER"].height + regions["TOOL_HEADER"].height
    return max(regions["WINDOW"].width, 400), max(regions["WINDOW"].height, 300), regions["TOOLS"].width, right, top


def look_at_stage(scene: bpy.types.Scene) -> None:
    """Fit the stage into the part of each viewport that the toolbar, header and sidebar leave clear."""
    if _FRAMED not in scene:
        return
    box = Box(*scene[_FRAMED])
    _viewed_box[:] = [box]
    _fit_timelines()
    for area in _viewports():
        space = area.spaces[0]
        width, height, left, right, top = _frame_of(area)
        pixel_size = _MARGIN * max(box.width / max(width - left - right, 200), box.height / max(height - top, 200))
        centre = (box.middle + pixel_size * (right - left) / 2, (box.bottom + box.top + pixel_size * top) / 2, 0)
        view = space.region_3d
        view.view_perspective, view.view_rotation = "ORTHO", FACING_CAMERA.to_quaternion()
        view.view_location = SCREEN_AXES @ centre
        view.view_distance = pixel_size * max(width, height) * space.lens / 72
        area.tag_redraw()
