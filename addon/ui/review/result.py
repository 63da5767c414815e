"""Draws one dancer's result: their mark, their corrections with the teacher's buttons, and their notes."""

import bpy

from ....engine.classroom.strengths import find_strengths
from ....engine.compare.result import WELL_SEEN
from ....engine.messages import Message, comma_list
from ....engine.motion.damage import damage_notes
from ....engine.studio.review.feedback import Advice, Feedback
from ...language import translated
from ...scene.figure import Figure, standard_figure
from ...scene.reviews import feedback_on, staged_marking
from ...scene.staging import staging_of
from ..framework.sidebar import lines_of, paragraph
from . import editing
from .comparing import CHOREOSCOPE_OT_loop_correction

_strengths: dict[object, list[Message]] = {}


def draw_score(layout: bpy.types.UILayout, figure: Figure, standard: str = "") -> None:
    """Draw a dancer's name and mark, with its standard unless that is this `standard`, and any damage to the file."""
    comparison = figure.summary("comparison")
    mark = staged_marking(bpy.context.scene).mark(comparison["score"])
    shown = Message("{number} of 100", number=mark.number) if mark.text == mark.number else mark.text
    if comparison["score"] is None:
        paragraph(
            layout, Message("{name}: too poorly tracked to score. Record it again.", name=figure.shown_name), "ERROR"
        )
    elif comparison["seen"] < WELL_SEEN:
        words = "{name}: only {share:.0%} tracked, so no mark goes home. Restore any correction that looks right."
        paragraph(layout, Message(words, name=figure.shown_name, share=comparison["seen"]), "ERROR")
    elif not comparison["same_movement"]:
        paragraph(layout, Message("{name}: {mark}", name=figure.shown_name, mark=Message("Another movement")), "ERROR")
    elif comparison["standard"] == standard:
        paragraph(layout, Message("{name}: {mark}", name=figure.shown_name, mark=shown), "USER")
    else:
        words = "{name}: {mark}, against {standard}"
        paragraph(layout, Message(words, name=figure.shown_name, mark=shown, standard=comparison["standard"]), "USER")
    for note in damage_notes(comparison["notes"]):
        paragraph(layout, note, "ERROR")


def draw_strength(layout: bpy.types.UILayout, scene: bpy.types.Scene, figure: Figure, feedback: Feedback) -> None:
    """Draw what the student will be told went well. It is worked out only when the dancer or their result changes."""
    standard = standard_figure(scene)
    if (key := (figure.uid, figure.revision, standard and standard.uid, feedback.advice)) not in _strengths:
        _strengths.clear()
        template, comparison = standard and standard.template(), figure.comparison()
        role = template and figure.own_role(template)
        found = find_strengths(figure.take(), role, comparison, feedback.advice) if role and comparison else []
        _strengths[key] = [each.words for each in found[:1]]
    for words in _strengths[key]:
        paragraph(layout, words, "CHECKMARK")


def draw_praise(layout: bpy.types.UILayout, feedback: Feedback) -> None:
    """Draw the teacher's praise as a button that changes it."""
    column = layout.column(align=True)
    for index, line in enumerate(lines_of(feedback.praise, 35) if feedback.praise else [translated("Add Praise")]):
        column.operator(
            editing.CHOREOSCOPE_OT_praise.bl_idname, text=line, icon="BLANK1" if index else "FUND", translate=False
        )


def draw_corrections(
    layout: bpy.types.UILayout, scene: bpy.types.Scene, figure: Figure, editable: bool = False
) -> None:
    """Draw each correction with a button to loop it, and if it is `editable` with the teacher's other buttons."""
    staging, feedback = staging_of(scene), feedback_on(figure)
    comparison = figure.summary("comparison")
    if not feedback.advice and comparison and comparison["score"] is not None and comparison["seen"] >= WELL_SEEN:
        paragraph(layout, "Nothing to correct.", "CHECKMARK")
    for index, advice in enumerate(feedback.listed):
        box = layout.box().column(align=True)
        cue = Message("{words}", words=advice.cue)
        if advice.struck:
            paragraph(box, cue, "X", faint=True)
            restore = box.operator(editing.CHOREOSCOPE_OT_strike_correction.bl_idname, text="Restore", icon="LOOP_BACK")
            restore.index, restore.restore = index, True
            continue
        paragraph(box, Message("{number}. {cue}", number=feedback.advice.index(advice) + 1, cue=cue))
        paragraph(box, _detail(advice), faint=True)
        if advice.is_new and editable:
            paragraph(box, "New since you reviewed this take.", "INFO")
        box.separator(factor=0.6)
        row, is_looping = box.row(align=True), bool(staging.focus) and staging.caption == advice.caption
        row.operator(CHOREOSCOPE_OT_loop_correction.bl_idname, text="Loop", depress=is_looping).index = index
        if editable:
            _draw_edits(row, index, len(feedback.listed))


def _detail(advice: Advice) -> str:
    return advice.text or Message("Yours, {start:.1f} to {end:.1f} s", start=advice.start, end=advice.end)


def _draw_edits(row: bpy.types.UILayout, index: int, count: int) -> None:
    row.operator(editing.CHOREOSCOPE_OT_reword_correction.bl_idname).index = index
    row.operator(editing.CHOREOSCOPE_OT_strike_correction.bl_idname, text="Strike").index = index
    for steps, icon in ((-1, "TRIA_UP"), (1, "TRIA_DOWN")):
        cell = row.row(align=True)
        cell.enabled = 0 <= index + steps < count
        move = cell.operator(editing.CHOREOSCOPE_OT_move_correction.bl_idname, text="", icon=icon)
        move.index, move.steps = index, steps


def draw_pins(layout: bpy.types.UILayout, feedback: Feedback) -> None:
    """Draw each note, with buttons to go to it, to change it and to erase it."""
    for index, pin in enumerate(feedback.pins):
        box = layout.box().column(align=True)
        row, count = box.row(align=True), len(pin.lines)
        when = Message("At {seconds:.1f} s", seconds=pin.time)
        lines = Message("1 line") if count == 1 else Message("{number} lines", number=count)
        text = translated(comma_list([when, lines] if count else [when]))
        row.operator(editing.CHOREOSCOPE_OT_show_pin.bl_idname, text=text, icon="PINNED").index = index
        row.operator(editing.CHOREOSCOPE_OT_pin_note.bl_idname, text="", icon="GREASEPENCIL").index = index
        row.operator(editing.CHOREOSCOPE_OT_erase_pin.bl_idname, text="", icon="TRASH").index = index
        if pin.words:
            paragraph(box, pin.words, translate=False)
