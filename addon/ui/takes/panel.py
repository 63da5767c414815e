"""The Class step: bringing takes in, and what is known about the selected one."""

import bpy

from ....engine.messages import Message
from ...scene.reviews import staged_marking
from ..framework import listing
from ..framework.sidebar import Panel, paragraph
from .revising import draw_others_seen


class CHOREOSCOPE_PT_class(Panel, bpy.types.Panel):
    bl_label, bl_options, step = "Class", {"HIDE_HEADER"}, "TAKE"

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        row.operator("choreoscope.add_folder", icon="NEWFOLDER")
        row.operator("choreoscope.import_takes", icon="IMPORT")


class CHOREOSCOPE_PT_take(Panel, bpy.types.Panel):
    bl_label, step = "About This Take", "TAKE"

    def draw(self, context: bpy.types.Context) -> None:
        layout, entry = self.layout, listing.active_take(context.scene)
        if not entry:
            return
        is_named = not staged_marking(context.scene).hide_names
        paragraph(layout, entry.name if is_named else entry.shown_name, faint=True, translate=False)
        column = layout.column(align=True)
        names = ("dancer", "action", "class_name", "date", *(("grade", "note") if entry.key else ()))
        for name in names if is_named else ("action", "class_name", "date"):
            column.prop(entry, name)
        if figure := listing.active_figure(context.scene):
            take, row = figure.summary("take"), layout.row(align=True)
            row.operator("choreoscope.trim_take", text="Trim")
            row.operator("choreoscope.turn_take")
            if entry.has_original:
                layout.operator("choreoscope.restore_take", icon="LOOP_BACK")
            draw_others_seen(layout, context.scene)
            paragraph(layout, figure.verdict(), "CHECKMARK" if take["keep"] else "ERROR")
            paragraph(
                layout,
                Message("{seconds:.1f} s at {fps:.0f} frames a second.", seconds=take["seconds"], fps=take["fps"]),
                faint=True,
            )
            if take["layout"]:
                paragraph(layout, Message("Layout: {layout}.", layout=take["layout"]), "DOT", faint=True)
            for note in take["notes"]:
                paragraph(layout, note, "DOT", faint=True)
