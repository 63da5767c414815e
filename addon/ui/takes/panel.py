"""The top of the sidebar: what to do next, the list of takes, the colour switch and the choice of step."""

from typing import Any

import bpy

from ....engine.messages import Message
from ....engine.studio.names import name_key
from ...language import translated
from ...scene.armatures import users_armatures
from ...scene.colouring import NEEDS
from ...scene.data import load_json
from ...scene.figure import dancers, figures
from ...scene.staging import staging_of
from ..framework import listing
from ..framework.preferences import default_studio
from ..framework.sidebar import Panel, button, menu_items, paragraph
from ..framework.task import STATUS
from . import operators as takes
from .armature import CHOREOSCOPE_OT_take_from_armature
from .importing import CHOREOSCOPE_OT_import_takes
from .revising import draw_others_seen
from .who_is_who import draw_who_is_who

_MOST_PROBLEMS, _MOST_SHEET_PROBLEMS = 4, 2
_HOW_TO_GET = {
    "ATTENTION": "Press Network, then Score, to get these colours.",
    "SIGNATURE": "Press Who, then Show Signatures, to get these colours.",
    "CONFIDENCE": "Put a take on stage to get these colours.",
}


def _next_step(scene: bpy.types.Scene) -> str:
    on_stage, lists, standard = dancers(scene), scene.choreoscope, listing.active_standard(scene)
    if not on_stage:
        return "Open a take's eye to show it"
    action = getattr(listing.active_take(scene), "action", "")
    compared = [figure for figure in on_stage if figure.has("comparison")]
    if standard and standard.on_stage and any(action in ("", each.labels.get("action")) for each in compared):
        return "Looping one correction" if staging_of(scene).focus else "Select a take, then a correction"
    is_for_it = standard and (not action or name_key(action) in map(name_key, (standard.name, standard.action)))
    if is_for_it and (not standard.synthetic or standard.name == lists.action):
        return "Next: press Compare"
    if listing.starred_takes(scene):
        return "Next: press Make Standard"
    return "Next: star the best takes"


def _draw_sheet_problems(layout: bpy.types.UILayout, problems: list[str]) -> None:
    box = layout.box()
    for problem in problems[:_MOST_SHEET_PROBLEMS]:
        paragraph(box, problem, "ERROR")
    if more := problems[_MOST_SHEET_PROBLEMS:]:
        paragraph(box, Message("{number} more follow as you mend these.", number=len(more)), faint=True)
    box.operator(takes.CHOREOSCOPE_OT_open_sheet.bl_idname, icon="SPREADSHEET")


class CHOREOSCOPE_PT_start(Panel, bpy.types.Panel):
    bl_label, bl_options = "Choreoscope", {"HIDE_HEADER"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return True

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        if STATUS.task:
            row = layout.row(align=True)
            row.progress(factor=STATUS.share, text=f"{STATUS.share:.0%}")
            row.operator("choreoscope.cancel", icon="CANCEL")
            paragraph(layout, STATUS.text)
        elif STATUS.problems:
            box = layout.box()
            for problem in STATUS.problems[:_MOST_PROBLEMS]:
                paragraph(box, problem, "ERROR")
            more = len(STATUS.problems) - _MOST_PROBLEMS
            words = translated(Message("Next ({number} more)", number=more) if more > 0 else "Dismiss")
            box.operator("choreoscope.dismiss", text=words).count = _MOST_PROBLEMS
        if STATUS.notice and not STATUS.task:
            paragraph(box := layout.box(), STATUS.notice, "INFO")
            box.operator("choreoscope.dismiss").count = 0
        if not STATUS.task and (problems := load_json(scene.choreoscope.sheet_problems)):
            _draw_sheet_problems(layout, problems)
        if not scene.choreoscope.takes:
            paragraph(layout, "See how each dancer differs from the standard.")
            button(layout, takes.CHOREOSCOPE_OT_load_sample_videos, icon="FILE_MOVIE", big=True)
            button(layout, takes.CHOREOSCOPE_OT_load_sample_class, icon="COMMUNITY", big=True)
            paragraph(layout, "Or drop your own videos or recordings on the stage, or:")
            button(layout, takes.CHOREOSCOPE_OT_add_folder, "Add a Folder of Recordings", "FILE_FOLDER")
            button(layout, CHOREOSCOPE_OT_import_takes, icon="IMPORT")
            if users_armatures(scene):
                button(layout, CHOREOSCOPE_OT_take_from_armature, icon="ARMATURE_DATA")
            layout.prop_enum(scene.choreoscope, "step", "RECORD", text="Record Live", icon="REC")
            if load_json(scene.choreoscope.people):
                layout.menu("CHOREOSCOPE_MT_delete_dancer", icon="TRASH")
            return
        row, playing = layout.row(align=True), context.screen.is_animation_playing
        row.operator("screen.animation_play", text="", icon="PAUSE" if playing else "PLAY")
        row.prop(scene, "frame_current", text="Frame")
        row.operator("choreoscope.frame_stage", text="", icon="ZOOM_ALL")
        if not STATUS.task and (hint := _next_step(scene)):
            layout.label(text=translated(hint), icon="FORWARD")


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
        layout.prop(lists, "colouring", text="Colour")
        missing = not any(figure.has(NEEDS[lists.colouring]) for figure in figures(context.scene))
        if missing and lists.colouring != "DEVIATION":
            paragraph(layout, _HOW_TO_GET[lists.colouring], "INFO")
        layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True).prop(lists, "step", expand=True)


class CHOREOSCOPE_PT_take(Panel, bpy.types.Panel):
    bl_label, step = "About This Take", "TAKE"

    def draw(self, context: bpy.types.Context) -> None:
        layout, entry = self.layout, listing.active_take(context.scene)
        if not entry:
            return
        paragraph(layout, entry.name, faint=True, translate=False)
        column = layout.column(align=True)
        for name in ("dancer", "action", "date", "grade", "note")[: 5 if entry.key else 3]:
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
