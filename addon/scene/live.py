"""The stage while someone dances live. It stands far above the usual one, which is left as it is."""

import bpy
import numpy as np

from ...engine.capture.mirror import MAX_OFFSET, LivePicture, LivePose
from ...engine.film.look import FAINT, GHOST
from ...engine.motion.kinematics import COMMON_REST, Animation
from ...engine.reports import palette
from ..language import translated
from . import camera
from .body.rig import new_rig, set_pose
from .body.skin import fill_table, new_body
from .data import ensure_collection, remove_objects
from .layout import GHOST_GAP, draw_floor, floor_edge
from .live_preview import new_preview, paint_preview
from .overlays.drawing import SCREEN_AXES, Box, Drawing, set_text
from .overlays.labels import draw_legend

_COLLECTION, _ROLE = "Live", "choreoscope_live"
_HEIGHT = 60.0
_SPACING, _NARROWEST = 1.15, 4.0
_WARNING_COLOUR = "#b3261e"


def open_stage(scene: bpy.types.Scene, dancer: str, standard: str = "") -> None:
    """Build the live stage, mirrored. With a `standard`'s label, it dances beside the dancer and as their ghost."""
    close_stage(scene)
    camera.set_up_scene(scene)
    collection = ensure_collection(scene, _COLLECTION)
    drawing, x = Drawing(collection, 2), _SPACING if standard else 0
    places = [("dancer", dancer, x), ("standard", standard, -x)] if standard else [("dancer", dancer, x)]
    for role, label, at in places:
        _add_figure(collection, role, at)
        draw_floor(drawing, floor_edge(MAX_OFFSET + 0.3) + _location(at))
        drawing.text(translated(label), at, _HEIGHT - 0.36, 0.16, FAINT, room=2 * _SPACING)
    if standard:
        _add_figure(collection, "ghost", x)
    drawing.text("", 0, _HEIGHT + 2.58, 0.34)[_ROLE] = "heading"
    _add_warning(Drawing(collection, drawing.depth))
    half = max(2 * x, _NARROWEST / 2)
    box = Box(-half, _HEIGHT - 0.45, half, _HEIGHT + 2.75)
    box = draw_legend(drawing, _scale(bool(standard)), box, 0.1, ghost=bool(standard))
    drawing.finish("Floors and signs")
    bpy.context.view_layer.objects.active = None
    camera.show_colours(scene)
    camera.fit_camera(scene, box, drawing.depth, move_view=True)


def _scale(judged: bool) -> palette.Scale:
    return palette.DEVIATION if judged else palette.CONFIDENCE


def _location(x: float) -> np.ndarray:
    return np.asarray(SCREEN_AXES @ (x, _HEIGHT, 0))


def _add_figure(collection: bpy.types.Collection, role: str, x: float) -> None:
    rig = new_rig(f"Live {role}", COMMON_REST, collection)
    rig.location, rig.delta_scale.x, rig[_ROLE] = _location(x), -1, role
    if role == "dancer":  # A step toward the camera, so that the ghost hides no colours.
        rig.location = _location(x) + GHOST_GAP * SCREEN_AXES[:, 2]
    table = None
    if role != "ghost":
        table = rig["table"] = bpy.data.objects.new("Live colours", bpy.data.meshes.new("Live colours"))
        table.parent = rig
        fill_table(table, palette.rgb(GHOST)[None, None] if role == "standard" else None)
    body = new_body(rig, COMMON_REST, table)
    body[_ROLE], body.hide_select, body.hide_viewport = f"{role} body", True, True
    rig.hide_set(True)


def _add_warning(drawing: Drawing) -> None:
    drawing.text("", 0, _HEIGHT + 2.2, 0.24)[_ROLE] = "warning"
    drawing.box(Box(-_NARROWEST / 2, _HEIGHT + 2.04, _NARROWEST / 2, _HEIGHT + 2.36), _WARNING_COLOUR)
    if banner := drawing.finish("Live warning"):
        banner[_ROLE], banner.hide_viewport = "banner", True


def _add_preview(rig: bpy.types.Object, pixels: np.ndarray) -> bpy.types.Object:
    x = rig.location.x
    half = _SPACING if x else _NARROWEST / 2
    screen = new_preview(rig.users_collection[0], pixels.shape, Box(x - half, _HEIGHT - 0.22, x + half, _HEIGHT + 2), 2)
    screen[_ROLE] = "preview"
    return screen


def _set_visible(item: bpy.types.Object | None, visible: bool) -> None:
    if item and item.hide_viewport == visible:  # Even an idle change makes Blender rebuild its relations.
        item.hide_viewport = not visible


def objects_by_role(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """Return the live stage's objects by role; none while nobody is live."""
    return {item[_ROLE]: item for collection in _collections(scene) for item in collection.objects if _ROLE in item}


def _collections(scene: bpy.types.Scene) -> list[bpy.types.Collection]:
    return [child for child in scene.collection.children_recursive if child.get("choreoscope") == _COLLECTION]


def show(scene: bpy.types.Scene, heading: str, picture: LivePicture | None) -> None:
    """Update the live stage for one frame. The `heading` is shown as it is, without being translated."""
    parts, warning = objects_by_role(scene), picture["warning"] if picture else ""
    for role, words in (("heading", heading), ("warning", translated(warning))):
        if role in parts and parts[role].data.body != words:
            set_text(parts[role].data, words)
    _set_visible(parts.get("banner"), bool(warning))
    dancer, standard, values = (picture["dancer"], picture["standard"], picture["values"]) if picture else (None,) * 3
    preview = picture["preview"] if picture else None
    _set_visible(parts.get("preview"), preview is not None)
    if preview is not None and "dancer" in parts:
        paint_preview(parts.get("preview") or _add_preview(parts["dancer"], preview), preview)
        dancer = None  # The picture stands in its place.
    poses: dict[str, LivePose | None] = {"dancer": dancer, "standard": standard, "ghost": None}
    if dancer and standard:
        poses["ghost"] = {"pelvis": [*dancer["pelvis"][:2], standard["pelvis"][2]], "rotations": standard["rotations"]}
    for role, pose in poses.items():
        _set_visible(parts.get(f"{role} body"), bool(pose))
        if pose and role in parts:
            set_pose(parts[role], Animation(COMMON_REST, np.array([pose["pelvis"]]), np.array([pose["rotations"]])))
    if dancer and "dancer" in parts:
        fill_table(parts["dancer"]["table"], _scale(bool(standard)).colours(np.array([values])) if values else None)


def close_stage(scene: bpy.types.Scene) -> None:
    """Remove the live stage. The view goes back down, where `stage.arrange` fits it to whoever is there."""
    for collection in _collections(scene):
        remove_objects([*collection.objects, *(item["table"] for item in collection.objects if item.get("table"))])
        bpy.data.collections.remove(collection)
        camera.fit_camera(scene, Box(-_NARROWEST / 2, -0.5, _NARROWEST / 2, 2.5), 2, move_view=True)
