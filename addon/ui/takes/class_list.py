"""The list of takes."""

from typing import Any

import bpy

from ..framework import listing
from ..framework.preferences import default_studio
from ..framework.sidebar import Panel, menu_items
from ..framework.workspace import LIST_EDITOR, has_list_column, in_workspace

_FEWEST_ROWS, _ROW, _ROUND_LIST = 6, 21, 100


class CHOREOSCOPE_UL_takes(bpy.types.UIList):
    def draw_item(
        self, context: Any, layout: Any, lists: Any, entry: Any, icon: Any, owner: Any, name: str, index: int
    ) -> None:
        row = layout.row(align=True)
        if entry.key:
            icon = "HIDE_OFF" if entry.figure else "HIDE_ON"
            row.operator("choreoscope.show_takes", text="", icon=icon, emboss=False).index = index
        else:
            row.label(text="", icon="IMPORT")
        text = entry.score or (entry.date[5:] if lists.action else entry.action)
        words = row.split(factor=max(0.92 - 0.045 * len(text), 0.52), align=True)
        icon = "ERROR" if entry.problem else "COMMUNITY" if entry.bodies > 1 else "NONE"
        words.label(text=entry.shown_name, icon=icon, translate=False)
        detail = words.row()
        detail.alignment, detail.active = "RIGHT", bool(entry.score)
        detail.alert = entry.is_below and index != lists.take_index  # Red cannot be read on the selection's blue.
        detail.label(text=text, translate=False)
        row.prop(entry, "standard", text="", icon="SOLO_ON" if entry.standard else "SOLO_OFF", emboss=False)

    def filter_items(self, context: Any, lists: Any, name: str) -> tuple[list[int], list[int]]:
        wanted, scene = self.filter_name.casefold(), lists.id_data
        listed = {entry.as_pointer() for entry in listing.listed_takes(scene)}
        shown = [e.as_pointer() in listed and wanted in f"{e.dancer} {e.name} {e.date}".casefold() for e in lists.takes]
        places = {entry.as_pointer(): place for place, entry in enumerate(listing.in_list_order(scene, lists.takes))}
        return [self.bitflag_filter_item if flag else 0 for flag in shown], [
            places[e.as_pointer()] for e in lists.takes
        ]

    def draw_filter(self, context: Any, layout: Any) -> None:
        layout.prop(self, "filter_name", text="", icon="VIEWZOOM")


class CHOREOSCOPE_MT_takes(bpy.types.Menu):
    bl_label, bl_description = "Takes", "More things to do with takes"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        menu_items(
            layout,
            "add_folder",
            "import_takes",
            "take_from_armature",
            "load_sample_videos",
            "load_sample_class",
            "open_sheet",
        )
        layout.separator()
        menu_items(layout, "who_is_who", "follow_other", "trim_take", "turn_take", "restore_take", "export_take")
        layout.separator()
        menu_items(layout, "set_class", "rename_dancer", "delete_take")
        layout.menu("CHOREOSCOPE_MT_delete_dancer")
        layout.separator()
        layout.label(text="Studio")
        row = layout.row()
        row.ui_units_x = 20  # Or the path is cut short.
        row.prop(context.scene.choreoscope, "studio", text="", placeholder=str(default_studio()))


def _draw_list(layout: bpy.types.UILayout, scene: bpy.types.Scene, rows: int) -> None:
    lists, filters = scene.choreoscope, layout.column(align=True)
    if listing.class_names(scene):
        filters.prop(lists, "class_name", text="", icon="COMMUNITY", placeholder="All classes")
    row = filters.row(align=True)
    row.prop(lists, "action", text="", icon="FILTER", placeholder="All actions")
    row.prop(lists, "order", icon_only=True)
    row.menu("CHOREOSCOPE_MT_takes", text="", icon="DOWNARROW_HLT")
    # A list keeps the height at which it was first drawn, so each height is a list of its own.
    layout.template_list(
        "CHOREOSCOPE_UL_takes", str(rows), lists, "takes", lists, "take_index", rows=rows, maxrows=rows
    )
    if any(entry.key for entry in lists.takes):
        row = layout.row(align=True)
        row.operator("choreoscope.show_takes", text="Show Class").which = "LISTED"
        row.operator("choreoscope.show_takes", text="Clear Stage").which = "NONE"


class CHOREOSCOPE_PT_list_column(bpy.types.Panel):
    bl_label, bl_space_type, bl_region_type, bl_options = "Takes", LIST_EDITOR, "UI", {"HIDE_HEADER"}
    bl_category = "Takes"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_workspace(context)

    def draw(self, context: bpy.types.Context) -> None:
        height = context.region.height / (context.preferences.system.ui_scale or 1) if context.region else 0
        rows = int((height - _ROUND_LIST) / _ROW) - bool(listing.class_names(context.scene))
        _draw_list(self.layout, context.scene, max(rows, _FEWEST_ROWS))


class CHOREOSCOPE_PT_takes(Panel, bpy.types.Panel):
    bl_label, bl_options = "Takes", {"HIDE_HEADER"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.scene.choreoscope.takes) and not has_list_column(context)

    def draw(self, context: bpy.types.Context) -> None:
        _draw_list(self.layout, context.scene, _FEWEST_ROWS)
