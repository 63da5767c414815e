"""The Record tab: who dances what, the two ways to dance it, and how the last take went."""

import bpy

from ....engine.errors import Refusal
from ....engine.messages import Message
from ....engine.studio.class_list import names_in
from ...language import translated
from ...scene.figure import Figure
from ...scene.staging import staging_of
from ..framework import listing, refreshing
from ..framework.sidebar import Panel, as_sentence, button, paragraph
from ..framework.task import STATUS, BaseOperator
from ..review.comparing import CHOREOSCOPE_OT_end_loop
from ..review.result import draw_corrections, draw_score
from . import settings as capture
from .operators import (
    CHOREOSCOPE_OT_find_cameras,
    CHOREOSCOPE_OT_practise,
    CHOREOSCOPE_OT_record,
    CHOREOSCOPE_OT_stop_take,
    latest_figure,
)
from .settings import settings_of


class CHOREOSCOPE_OT_next_dancer(BaseOperator, bpy.types.Operator):
    """Go to the next dancer in the class list who still needs a take today"""

    bl_idname, bl_label = "choreoscope.next_dancer", "Next Dancer"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        if not capture.class_list(scene):
            return "Fill in the class list, under Class and Timing"
        return "" if capture.who_is_next(scene) else "Everyone has all their takes"

    def run(self, scene: bpy.types.Scene) -> None:
        settings_of(scene).dancer = capture.who_is_next(scene)


class CHOREOSCOPE_OT_paste_class(BaseOperator, bpy.types.Operator):
    """Fill the class list with a column of names that you have copied from a spreadsheet"""

    bl_idname, bl_label = "choreoscope.paste_class", "Paste Class List"

    def run(self, scene: bpy.types.Scene) -> None:
        if not (names := names_in(bpy.context.window_manager.clipboard)):
            raise Refusal("There are no names to paste. Copy a column of them first.")
        settings = settings_of(scene)
        settings.class_list, settings.dancer = ", ".join(names), names[0]


class CHOREOSCOPE_OT_discard_take(BaseOperator, bpy.types.Operator):
    """Delete the take that was just recorded, so that its dancer can do it again"""

    bl_idname, bl_label = "choreoscope.discard_take", "Discard This Take"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        figure = latest_figure(scene)
        return "" if figure and figure.source else "Record a take first"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return self.confirm(context, event, Message("Delete this take from the studio?"))

    def run(self, scene: bpy.types.Scene) -> None:
        settings = settings_of(scene)
        for entry in scene.choreoscope.takes:
            if entry.key and entry.figure == settings.latest and (figure := latest_figure(scene)):
                listing.studio_of(scene).remove([entry.key])
                settings.dancer = entry.dancer
                figure.remove()
        refreshing.update_scene(scene)


class CHOREOSCOPE_PT_record(Panel, bpy.types.Panel):
    bl_label, step = "Record and Practise", "RECORD"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.scene.choreoscope.step == cls.step)

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene, settings = self.layout, context.scene, settings_of(context.scene)
        if STATUS.dancing:
            row = layout.row()
            row.scale_y = 2
            row.operator(CHOREOSCOPE_OT_stop_take.bl_idname, icon="SNAP_FACE")
            return
        column = layout.column(align=True)
        column.row(align=True).prop(settings, "source", expand=True)
        if settings.source == "CAMERA":
            row = column.row(align=True)
            row.prop(settings, "camera", text="", icon="CAMERA_DATA", placeholder="First camera")
            row.operator(CHOREOSCOPE_OT_find_cameras.bl_idname, text="", icon="FILE_REFRESH")
        elif settings.source == "REPLAY":
            hint = entry.name if (entry := listing.active_take(scene)) else translated("Recording")
            column.prop(settings, "replay", text="", placeholder=hint, translate=False)
        column = layout.column(align=True)
        hint = scene.choreoscope.action or translated("Action")
        column.prop(settings, "action", text="", icon="ACTION", placeholder=hint, translate=False)
        row = column.row(align=True)
        row.prop(settings, "dancer", text="", icon="USER", placeholder="Dancer")
        row.operator(CHOREOSCOPE_OT_next_dancer.bl_idname, text="", icon="FRAME_NEXT")
        _draw_buttons(layout, context)
        if (figure := latest_figure(scene)) and not STATUS.task:
            _draw_result(layout.box(), scene, figure)


def _draw_buttons(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    """Draw Record and Practise side by side, to save height, with each disabled reason given once."""
    number, wanted = capture.takes_done(context.scene) + 1, settings_of(context.scene).takes_each
    with_camera = settings_of(context.scene).source == "CAMERA"
    row = layout.column(align=True) if with_camera else layout.row(align=True)  # Those buttons' words are longer.
    row.scale_y = 1.4
    words = Message("Record {number}/{total}", number=number, total=wanted) if number <= wanted else "Record More"
    for operator, text, icon in (
        (CHOREOSCOPE_OT_record, words, "REC"),
        (CHOREOSCOPE_OT_practise, CHOREOSCOPE_OT_practise.bl_label, "MOD_MIRROR"),
    ):
        label = Message("{button} with Camera", button=translated(text)) if with_camera else text
        row.operator(operator.bl_idname, text=translated(label), icon=icon).with_camera = with_camera
    if missing := capture.needs_source(context.scene):
        paragraph(layout, as_sentence(missing), faint=True)
        return
    if CHOREOSCOPE_OT_record.disabled_reason(context.scene):
        paragraph(layout, "To record, type the dancer's name.", faint=True)
    if CHOREOSCOPE_OT_practise.disabled_reason(context.scene):
        paragraph(layout, "To practise, choose an action that has a standard.", faint=True)


def _draw_result(layout: bpy.types.UILayout, scene: bpy.types.Scene, figure: Figure) -> None:
    take, comparison = figure.summary("take"), figure.summary("comparison")
    if comparison and comparison["same_movement"]:
        draw_score(layout, figure)
    else:
        paragraph(layout, Message("{name}: {seconds:.0f} s", name=figure.label, seconds=take["seconds"]), "USER")
    if figure.source:
        paragraph(layout, figure.verdict(), "CHECKMARK" if take["keep"] else "ERROR")
        button(layout, CHOREOSCOPE_OT_discard_take, icon="TRASH")
    elif comparison and figure == listing.active_figure(scene):
        draw_corrections(layout, scene, figure)
    if staging_of(scene).focus:
        button(layout, CHOREOSCOPE_OT_end_loop, icon="BACK")


class CHOREOSCOPE_PT_lesson(Panel, bpy.types.Panel):
    bl_label, bl_parent_id, bl_options = "Class and Timing", "CHOREOSCOPE_PT_record", {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return not STATUS.dancing

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, settings_of(context.scene)
        row = layout.row(align=True)
        row.prop(settings, "class_list", text="", icon="COMMUNITY", placeholder="Class list")
        row.operator(CHOREOSCOPE_OT_paste_class.bl_idname, text="", icon="PASTEDOWN")
        column = layout.column(align=True)
        for name in ("takes_each", "countdown", "seconds"):
            column.prop(settings, name)
        layout.prop(settings, "in_a_row")
