"""The top of the sidebar: what is going on, the lesson's steps, and what to do next."""

import bpy

from ...engine.messages import Message
from ..language import translated
from ..scene.armatures import users_armatures
from ..scene.data import load_json
from .framework import listing
from .framework.background import BACKGROUND
from .framework.properties import LESSON, STEPS
from .framework.sidebar import Panel, button, paragraph
from .framework.task import STATUS
from .hints import next_step
from .takes import operators as takes
from .takes.armature import CHOREOSCOPE_OT_take_from_armature
from .takes.importing import CHOREOSCOPE_OT_import_takes
from .takes.who_is_who import draw_who_is_who
from .teams.gathering import CHOREOSCOPE_OT_add_team

_MOST_PROBLEMS, _MOST_SHEET_PROBLEMS = 4, 2


def _draw_progress(layout: bpy.types.UILayout, share: float, text: str, cancel: str) -> None:
    row = layout.row(align=True)
    row.progress(factor=share, text=f"{share:.0%}")
    row.operator(cancel, icon="CANCEL")
    paragraph(layout, text)


def _draw_messages(layout: bpy.types.UILayout, scene: bpy.types.Scene) -> None:
    if STATUS.problems:
        box = layout.box()
        for problem in STATUS.problems[:_MOST_PROBLEMS]:
            paragraph(box, problem, "ERROR")
        more = len(STATUS.problems) - _MOST_PROBLEMS
        words = translated(Message("Next ({number} more)", number=more) if more > 0 else "Dismiss")
        box.operator("choreoscope.dismiss", text=words).count = _MOST_PROBLEMS
    if STATUS.notice:
        paragraph(box := layout.box(), STATUS.notice, "INFO")
        box.operator("choreoscope.dismiss").count = 0
    if problems := load_json(scene.choreoscope.sheet_problems):
        box = layout.box()
        for problem in problems[:_MOST_SHEET_PROBLEMS]:
            paragraph(box, problem, "ERROR")
        if rest := problems[_MOST_SHEET_PROBLEMS:]:
            paragraph(box, Message("{number} more follow as you mend these.", number=len(rest)), faint=True)
        box.operator(takes.CHOREOSCOPE_OT_open_sheet.bl_idname, icon="SPREADSHEET")


def _draw_welcome(layout: bpy.types.UILayout, scene: bpy.types.Scene) -> None:
    paragraph(layout, "See how each dancer differs from the standard.")
    button(layout, takes.CHOREOSCOPE_OT_load_sample_videos, icon="FILE_MOVIE", big=True)
    button(layout, takes.CHOREOSCOPE_OT_load_sample_class, icon="COMMUNITY", big=True)
    paragraph(layout, "Or drop your own videos or recordings on the stage, or:")
    button(layout, takes.CHOREOSCOPE_OT_add_folder, "Add a Folder of Recordings", "FILE_FOLDER")
    button(layout, CHOREOSCOPE_OT_import_takes, icon="IMPORT")
    button(layout, CHOREOSCOPE_OT_add_team, icon="COMMUNITY")
    if users_armatures(scene):
        button(layout, CHOREOSCOPE_OT_take_from_armature, icon="ARMATURE_DATA")
    layout.prop_enum(scene.choreoscope, "step", "RECORD", text="Record Live", icon="REC")
    if load_json(scene.choreoscope.people):
        layout.menu("CHOREOSCOPE_MT_delete_dancer", icon="TRASH")


class CHOREOSCOPE_MT_steps(bpy.types.Menu):
    bl_label, bl_description = "More", "Recording, the network, telling dancers apart, and trials"

    def draw(self, context: bpy.types.Context) -> None:
        for step in (step for step, _, _ in STEPS if step not in LESSON):
            self.layout.prop_enum(context.scene.choreoscope, "step", step)


class CHOREOSCOPE_PT_start(Panel, bpy.types.Panel):
    bl_label, bl_options = "Choreoscope", {"HIDE_HEADER"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return True

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene, lists = self.layout, context.scene, context.scene.choreoscope
        if lists.takes:
            row = layout.row(align=True)
            row.scale_y = 1.3
            for step in LESSON:
                row.prop_enum(lists, "step", step)
            row.menu("CHOREOSCOPE_MT_steps", text="", icon="COLLAPSEMENU")
            row, playing = layout.row(align=True), context.screen.is_animation_playing
            row.operator("screen.animation_play", text="", icon="PAUSE" if playing else "PLAY")
            row.prop(scene, "frame_current", text="Frame")
            row.operator("choreoscope.frame_stage", text="", icon="ZOOM_ALL")
            row.popover("CHOREOSCOPE_PT_view", text="View")
        if STATUS.background:
            _draw_progress(layout, BACKGROUND.share, BACKGROUND.text, "choreoscope.cancel_background")
        if STATUS.task:
            _draw_progress(layout, STATUS.share, STATUS.text, "choreoscope.cancel")
        else:
            _draw_messages(layout, scene)
        if not lists.takes:
            _draw_welcome(layout, scene)
            return
        if lists.step in LESSON and not STATUS.task and (hint := next_step(scene)):
            paragraph(layout, hint, "FORWARD")
        draw_who_is_who(layout, scene)
        if not lists.takes[0].key:
            button(layout, takes.CHOREOSCOPE_OT_keep_takes, "Keep Imports in Studio", "FILE_TICK")
        figure = listing.active_figure(scene)
        if figure and not figure.summary("take")["keep"] and lists.step in ("STANDARD", "COMPARE"):
            paragraph(layout, figure.verdict(), "ERROR")
