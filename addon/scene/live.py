"""The stage while someone dances live. It stands far above the usual one, which is left as it is."""

from typing import Any

import bpy
import numpy as np

from ...engine.capture.mirror import REACH
from ...engine.motion.kinematics import COMMON_REST, Animation
from ...engine.reports import palette
from ..language import translated
from . import camera
from .body.rig import new_rig, set_pose
from .body.skin import GHOST, fill_table, new_body
from .data import collection, remove_objects
from .layout import FLOOR
from .overlays.drawing import FAINT, SCREEN_AXES, Box, Drawing, write
from .overlays.labels import draw_legend

_HOME, _ROLE = "Live", "choreoscope_live"
_HEIGHT = 60.0
_APART, _NARROWEST = 1.15, 4.0
_WARNING = "#b3261e"


def open_stage(scene: bpy.types.Scene, dancer: str, standard: str = "") -> None:
    """Everyone is shown as in a mirror. With a standard's name, it dances beside the dancer and as their ghost."""
    close_stage(scene)
    camera.dress(scene)
    home = collection(scene, _HOME)
    drawing, x = Drawing(home, 2), _APART if standard else 0
    for role, label, at in [("dancer", dancer, x)] + [("standard", standard, -x)] * bool(standard):
        _add_figure(home, role, at)
        _draw_floor(drawing, at)
        drawing.text(label, at, _HEIGHT - 0.36, 0.16, FAINT, room=2 * _APART)
    if standard:
        _add_figure(home, "ghost", x)
    drawing.text("", 0, _HEIGHT + 2.58, 0.34)[_ROLE] = "heading"
    _add_warning(Drawing(home, drawing.depth))
    half = max(2 * x, _NARROWEST / 2)
    box = Box(-half, _HEIGHT - 0.45, half, _HEIGHT + 2.75)
    box = draw_legend(drawing, _scale(bool(standard)), box, 0.1, ghost=bool(standard))
    drawing.finish("Floors and signs")
    bpy.context.view_layer.objects.active = None
    camera.show_colours(scene)
    camera.frame(scene, box, drawing.depth, move_view=True)


def _scale(judged: bool) -> palette.Scale:
    return palette.DEVIATION if judged else palette.CONFIDENCE


def _spot(x: float) -> np.ndarray:
    return np.asarray(SCREEN_AXES @ (x, _HEIGHT, 0))


def _add_figure(home: bpy.types.Collection, role: str, x: float) -> None:
    rig = new_rig(f"Live {role}", COMMON_REST, home)
    rig.location, rig.delta_scale.x, rig[_ROLE] = _spot(x), -1, role
    table = None
    if role != "ghost":
        table = rig["table"] = bpy.data.objects.new("Live colours", bpy.data.meshes.new("Live colours"))
        table.parent = rig
        fill_table(table, palette.rgb(GHOST)[None, None] if role == "standard" else None)
    body = new_body(rig, COMMON_REST, table)
    body[_ROLE], body.hide_select, body.hide_viewport = f"{role} body", True, True
    rig.hide_set(True)


def _draw_floor(drawing: Drawing, x: float) -> None:
    angles = np.linspace(0, np.pi, 25)
    far = np.c_[np.cos(angles), np.sin(angles), 0 * angles] * (REACH + 0.3)
    near = far * (1, -1, 1)
    drawing.solid(np.stack([near[1:], near[:-1], far[:-1], far[1:]], axis=1) + _spot(x), FLOOR)


def _add_warning(drawing: Drawing) -> None:
    drawing.text("", 0, _HEIGHT + 2.2, 0.24)[_ROLE] = "warning"
    drawing.box(Box(-_NARROWEST / 2, _HEIGHT + 2.04, _NARROWEST / 2, _HEIGHT + 2.36), _WARNING)
    if banner := drawing.finish("Live warning"):
        banner[_ROLE], banner.hide_viewport = "banner", True


def _reveal(item: bpy.types.Object | None, wanted: bool) -> None:
    if item and item.hide_viewport == wanted:  # Even an idle change makes Blender rebuild its relations.
        item.hide_viewport = not wanted


def parts_of(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """By role; empty while nobody is live."""
    return {item[_ROLE]: item for home in _homes(scene) for item in home.objects if _ROLE in item}


def _homes(scene: bpy.types.Scene) -> list[bpy.types.Collection]:
    return [child for child in scene.collection.children_recursive if child.get("choreoscope") == _HOME]


def show(scene: bpy.types.Scene, heading: str, picture: dict[str, Any] | None) -> None:
    """`heading` is shown as it is. `picture` is a `Mirror`'s, with a `warning`."""
    parts, picture = parts_of(scene), picture or {}
    for role, words in (("heading", heading), ("warning", translated(picture.get("warning", "")))):
        if role in parts and parts[role].data.body != words:
            write(parts[role].data, words)
    _reveal(parts.get("banner"), bool(picture.get("warning")))
    dancer, standard = picture.get("dancer"), picture.get("standard")
    poses = {"dancer": dancer, "standard": standard}
    poses["ghost"] = dancer and standard and standard | {"pelvis": [*dancer["pelvis"][:2], standard["pelvis"][2]]}
    for role, pose in poses.items():
        _reveal(parts.get(f"{role} body"), bool(pose))
        if pose and role in parts:
            set_pose(parts[role], Animation(COMMON_REST, np.array([pose["pelvis"]]), np.array([pose["rotations"]])))
    if dancer and "dancer" in parts:
        values = picture["values"]
        fill_table(parts["dancer"]["table"], values and _scale(bool(standard)).colours(np.array([values])))


def close_stage(scene: bpy.types.Scene) -> None:
    """The view goes back down, where `stage.arrange` fits it to whoever is there."""
    for home in _homes(scene):
        remove_objects([*home.objects, *(item["table"] for item in home.objects if item.get("table"))])
        bpy.data.collections.remove(home)
        camera.frame(scene, Box(-_NARROWEST / 2, -0.5, _NARROWEST / 2, 2.5), 2, move_view=True)
