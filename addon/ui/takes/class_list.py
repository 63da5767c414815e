"""The list of takes."""

from typing import Any

import bpy

from ..framework import listing
from ..framework.preferences import default_studio
from ..framework.sidebar import Panel, button, menu_items, paragraph
from . import operators as takes
from .who_is_who import draw_who_is_who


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
        words = row.split(factor=0.68)
        icon = "ERROR" if entry.problem else "COMMUNITY" if entry.bodies > 1 else "NONE"
        words.label(text=entry.dancer or entry.name, icon=icon, translate=False)
        detail = words.row()
        detail.alignment, detail.active = "RIGHT", bool(entry.score)
        detail.label(text=entry.score or (entry.date[5:] if lists.action else entry.action), translate=False)
        row.prop(entry, "standard", text="", icon="SOLO_ON" if entry.standard else "SOLO_OFF", emboss=False)

    def filter_items(self, context: Any, lists: Any, name: str) -> tuple[list[int], list[int]]:
        wanted = self.filter_name.casefold()
        listed = {entry.as_pointer() for entry in listing.listed_takes(lists.id_data)}
        shown = [e.as_pointer() in listed and wanted in f"{e.dancer} {e.name} {e.date}".casefold() for e in lists.takes]
        return [self.bitflag_filter_item if flag else 0 for flag in shown], []


class CHOREOSCOPE_MT_takes(bpy.types.Menu):
    bl_label, bl_description = "Takes", "More things to do with takes"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        menu_items(
            layout, "import_takes", "take_from_armature", "load_sample_videos", "load_sample_class", "open_sheet"
        )
        layout.separator()
        menu_items(layout, "who_is_who", "follow_other", "trim_take", "turn_take", "restore_take", "export_take")
        layout.separator()
        menu_items(layout, "rename_dancer", "delete_take")
        layout.menu("CHOREOSCOPE_MT_delete_dancer")
        layout.separator()
        layout.label(text="Studio")
        row = layout.row()
        row.ui_units_x = 20  # Or the path is cut short.
        row.prop(context.scene.choreoscope, "studio", text="", placeholder=str(default_studio()))


class CHOREOSCOPE_PT_takes(Panel, bpy.types.Panel):
    bl_label = "Takes"

    def draw(self, context: bpy.types.Context) -> None:
        layout, lists = self.layout, context.scene.choreoscope
        if any(entry.class_name for entry in lists.takes):
            layout.prop(lists, "class_name", text="", icon="COMMUNITY", placeholder="All classes")
        row = layout.row(align=True)
        row.prop(lists, "action", text="", icon="FILTER", placeholder="All actions")
        row.operator("choreoscope.add_folder", text="", icon="NEWFOLDER")
        row.menu("CHOREOSCOPE_MT_takes", text="", icon="DOWNARROW_HLT")
        layout.template_list("CHOREOSCOPE_UL_takes", "", lists, "takes", lists, "take_index", rows=5)
        if any(entry.key for entry in lists.takes):
            row = layout.row(align=True)
            row.operator("choreoscope.show_takes", text="Show Class").which = "LISTED"
            row.operator("choreoscope.show_takes", text="Clear Stage").which = "NONE"
        draw_who_is_who(layout, context.scene)
        if not lists.takes[0].key:
            button(layout, takes.CHOREOSCOPE_OT_keep_takes, "Keep Imports in Studio", "FILE_TICK")
        figure = listing.active_figure(context.scene)
        if figure and not figure.summary("take")["keep"] and lists.step not in ("TAKE", "RECORD"):
            paragraph(layout, figure.verdict(), "ERROR")
