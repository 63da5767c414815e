"""Choosing a student with a click on the stage or with a key, and scrubbing with a click on the timeline."""

from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d

from ..language import translated
from ..scene.figure import figures
from ..scene.layout import figure_at
from .framework import listing
from .framework.task import HIDDEN, STATUS, redraw
from .framework.workspace import in_workspace

_keys: list[tuple[bpy.types.KeyMap, bpy.types.KeyMapItem]] = []


class CHOREOSCOPE_OT_next_student(bpy.types.Operator):
    bl_idname, bl_label = "choreoscope.next_student", "Next Student"

    back: BoolProperty(options=HIDDEN)
    is_key: BoolProperty(options=HIDDEN)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        return translated(
            "Select the student above in the list" if properties.back else "Select the student below in the list"
        )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.scene.choreoscope.takes) and not STATUS.task

    def execute(self, context: bpy.types.Context) -> set[str]:
        if self.is_key and not in_workspace(context):
            return {"PASS_THROUGH"}  # Elsewhere the key keeps its meaning.
        listing.select_next(context.scene, -1 if self.back else 1)
        redraw()
        return {"FINISHED"}


class CHOREOSCOPE_OT_pick_student(bpy.types.Operator):
    """Select the student under the pointer"""

    bl_idname, bl_label, bl_options = "choreoscope.pick_student", "Select Student", {"INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.mode == "OBJECT" and bool(context.region_data)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        pointer = context.region, context.region_data, (event.mouse_region_x, event.mouse_region_y)
        figure = figure_at(figures(context.scene), region_2d_to_origin_3d(*pointer), region_2d_to_vector_3d(*pointer))
        if figure and not STATUS.task and figure != listing.active_figure(context.scene):
            listing.select_take(context.scene, figure=figure.uid)
            redraw()
        # In the user's own workspaces, the click goes on to select an object as well.
        return {"FINISHED"} if in_workspace(context) else {"PASS_THROUGH"}


class CHOREOSCOPE_OT_scrub(bpy.types.Operator):
    """Move to the moment under the pointer"""

    bl_idname, bl_label, bl_options = "choreoscope.scrub", "Move to This Moment", {"INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_workspace(context)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        bpy.ops.anim.change_frame("INVOKE_DEFAULT")
        return {"FINISHED"}


def add_keys() -> None:
    """Bind the clicks and keys. Without a window, Blender has no key map for add-ons."""
    if not (keyconfig := bpy.context.window_manager.keyconfigs.addon):
        return

    def bind(name: str, space: str, operator: Any, key: str) -> Any:
        keymap = keyconfig.keymaps.new(name=name, space_type=space)
        _keys.append((keymap, item := keymap.keymap_items.new(operator.bl_idname, key, "PRESS")))
        return item.properties

    bind("3D View", "VIEW_3D", CHOREOSCOPE_OT_pick_student, "LEFTMOUSE")
    bind("Dopesheet", "DOPESHEET_EDITOR", CHOREOSCOPE_OT_scrub, "LEFTMOUSE")
    for key in ("DOWN_ARROW", "UP_ARROW"):
        settings = bind("Frames", "EMPTY", CHOREOSCOPE_OT_next_student, key)
        settings.back, settings.is_key = key == "UP_ARROW", True


def remove_keys() -> None:
    """Take the bindings back."""
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)
