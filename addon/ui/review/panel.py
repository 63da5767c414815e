"""The Review step's main panel."""

import bpy

from ....engine.messages import Message
from ....engine.motion.damage import damage_notes
from ...scene.figure import Figure, dancers
from ...scene.reviews import feedback_on
from ...scene.staging import staging_of
from ..framework import listing
from ..framework.sidebar import Panel, as_sentence, button, paragraph
from ..framework.steps import staged_doubts
from ..standards.operators import CHOREOSCOPE_OT_make_standard
from ..takes.revising import draw_others_seen
from .comparing import CHOREOSCOPE_OT_compare, CHOREOSCOPE_OT_end_loop
from .drawing import DRAWING, CHOREOSCOPE_OT_draw_line
from .editing import CHOREOSCOPE_OT_add_correction, CHOREOSCOPE_OT_pin_note, OnReview
from .result import draw_corrections, draw_pins, draw_praise, draw_score, draw_strength


def _unfitness(scene: bpy.types.Scene) -> str:
    """Say why the selected standard is not the one to mark this class by, if it is not."""
    standard = listing.active_standard(scene)
    if standard and standard.synthetic and not listing.is_sample(scene):
        words = "{name} is a synthetic example, which nobody danced. Make your own standard before you mark anyone."
        return Message(words, name=standard.name)
    return listing.lacks_standard(scene)


def _draw_compare(layout: bpy.types.UILayout, scene: bpy.types.Scene) -> None:
    """Offer to compare, unless that is done. A class is steered away from a starter, and from another action."""
    standard = listing.active_standard(scene)
    if warning := _unfitness(scene):
        paragraph(layout := layout.box(), warning, "ERROR")
        button(layout, CHOREOSCOPE_OT_make_standard, icon="SOLO_ON", big=True)
    if not standard:
        button(layout, CHOREOSCOPE_OT_compare, big=True)
    elif not (standard.on_stage and all(each.has("comparison") for each in dancers(scene))):
        words = Message("Try {name} Anyway" if warning else "Compare with {name}", name=standard.name)
        button(layout, CHOREOSCOPE_OT_compare, words, big=not warning)


def _draw_review(layout: bpy.types.UILayout, scene: bpy.types.Scene, figure: Figure) -> None:
    comparison, feedback, standard = figure.summary("comparison"), feedback_on(figure), listing.active_standard(scene)
    reason = OnReview.disabled_reason(scene)
    if comparison:
        draw_score(layout, figure, standard.name if standard else "")
    else:
        paragraph(layout, figure.shown_name, "USER", translate=False)
    draw_others_seen(layout, scene)
    draw_strength(layout, scene, figure, feedback)
    if not reason:
        draw_praise(layout, feedback)
    draw_corrections(layout, scene, figure, editable=not reason)
    draw_pins(layout, feedback)
    if reason:
        paragraph(layout, as_sentence(reason), faint=True)
        layout.operator("choreoscope.keep_takes", icon="FILE_TICK")
    else:
        column = layout.column(align=True)
        column.operator(CHOREOSCOPE_OT_add_correction.bl_idname, icon="ADD")
        row = column.row(align=True)
        row.operator(CHOREOSCOPE_OT_pin_note.bl_idname, icon="PINNED")
        row.operator(CHOREOSCOPE_OT_draw_line.bl_idname, icon="IPO_LINEAR", depress=bool(DRAWING))
    if DRAWING:
        paragraph(layout, "Drag on the dancer to draw a line. Esc stops.", "MOUSE_LMB_DRAG")
    if staging_of(scene).focus:
        button(layout, CHOREOSCOPE_OT_end_loop, icon="BACK")
    for note in (each for each in (comparison["notes"] if comparison else ()) if not damage_notes([each])):
        paragraph(layout, note, faint=True)


class CHOREOSCOPE_PT_compare(Panel, bpy.types.Panel):
    bl_label, bl_options, step = "Review", {"HIDE_HEADER"}, "COMPARE"

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        _draw_compare(layout, scene)
        if len(scene.choreoscope.takes) > 1:
            row = layout.row(align=True)
            row.operator("choreoscope.next_student", text="Previous").back = True
            row.operator("choreoscope.next_student")
        if figure := listing.active_figure(scene):
            _draw_review(layout, scene, figure)
        standard = listing.active_standard(scene)
        for index, doubt in enumerate(staged_doubts(scene) if standard and standard.on_stage else ()):
            box = layout.box()
            paragraph(box, doubt.text, "QUESTION")
            box.operator("choreoscope.stop_judging").index = index
