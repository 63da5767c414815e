"""The Standard step: the library, and what can be done with it."""

from typing import Any

import bpy

from ...language import translated
from ..framework import listing
from ..framework.sidebar import Panel, button, menu_items, paragraph
from .operators import CHOREOSCOPE_OT_edit_standard, CHOREOSCOPE_OT_make_standard


class CHOREOSCOPE_UL_standards(bpy.types.UIList):
    def draw_item(self, context: Any, layout: Any, lists: Any, entry: Any, icon: Any, owner: Any, name: str) -> None:
        text = f"{entry.name} ({translated('synthetic')})" if entry.synthetic else entry.name
        layout.label(text=text, icon="HIDE_OFF" if entry.on_stage else "BLANK1", translate=False)


class CHOREOSCOPE_MT_standards(bpy.types.Menu):
    bl_label, bl_description = "Standards", "More things to do with standards"

    def draw(self, context: bpy.types.Context) -> None:
        menu_items(self.layout, "choose_music", "anchor_standard", "set_phrases")
        menu_items(self.layout, "share_standard", "add_standard", "delete_standard")


class CHOREOSCOPE_PT_standard(Panel, bpy.types.Panel):
    bl_label, step = "Standard", "STANDARD"

    def draw(self, context: bpy.types.Context) -> None:
        layout, lists = self.layout, context.scene.choreoscope
        button(layout, CHOREOSCOPE_OT_make_standard, icon="SOLO_ON")
        row = layout.row()
        row.template_list(
            "CHOREOSCOPE_UL_standards", "", lists, "standards", lists, "standard_index", rows=3, maxrows=4
        )
        side = row.column(align=True)
        side.operator(CHOREOSCOPE_OT_edit_standard.bl_idname, text="", icon="PREFERENCES")
        side.menu("CHOREOSCOPE_MT_standards", text="", icon="DOWNARROW_HLT")
        if entry := listing.active_standard(context.scene):
            paragraph(layout, entry.about, faint=True, translate=False)
