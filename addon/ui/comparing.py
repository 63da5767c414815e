"""Comparing the dancers on stage with a standard, and the panel that shows what was found."""

from typing import Any

import bpy
from bpy.props import IntProperty

from ...engine.compare.words.wording import main_losses
from ...engine.jobs.comparing import find_in_takes
from ...engine.messages import Message, comma_list
from ...engine.motion.damage import damage_notes
from ..language import translated
from ..scene import stage
from ..scene.figure import Figure, dancers, find_figure
from ..scene.staging import staging_of
from .framework import listing
from .framework.sidebar import Panel, as_sentence, button, lines_of, paragraph
from .framework.steps import action_of, compare_with_staged_standard, set_playing, staged_doubts
from .framework.task import HIDDEN, BaseOperator, Steps, Task, in_worker
from .takes.revising import draw_others_seen


class CHOREOSCOPE_OT_compare(Task, bpy.types.Operator):
    """Score everyone on stage against the selected standard, and colour where they differ from it"""

    bl_idname, bl_label = "choreoscope.compare", "Compare"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return listing.needs_dancers(scene) or listing.needs_standard(scene)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        stage.set_standard(scene, template := listing.chosen_template(scene))
        yield from compare_with_staged_standard(scene, map(action_of, dancers(scene)))
        listing.update_scene(scene, colouring="DEVIATION", focus="")
        figure = listing.active_figure(scene)
        others = [each for each in dancers(scene) if not stage.is_the_standard(each, template)]
        if (wanted := [each for each in others if each.corrections()] or others) and figure not in wanted:
            listing.select_take(scene, figure=wanted[0].uid)


class CHOREOSCOPE_OT_loop_correction(BaseOperator, bpy.types.Operator):
    """Loop this moment, from the side that shows it best, with the standard as a ghost"""

    bl_idname, bl_label = "choreoscope.loop_correction", "Loop Correction"

    index: IntProperty(min=0, max=2, options=HIDDEN)

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        figure = listing.active_figure(scene)
        return "" if figure and figure.has("comparison") else "Select a take that has been compared"

    def run(self, scene: bpy.types.Scene) -> None:
        figure = listing.required_figure(scene)
        for correction in figure.corrections()[self.index : self.index + 1]:
            stage.focus_on(scene, figure, correction)
            set_playing(True)


class CHOREOSCOPE_OT_end_loop(BaseOperator, bpy.types.Operator):
    """Stop looping, and bring everyone back on stage"""

    bl_idname, bl_label = "choreoscope.end_loop", "Back to Everyone"

    def run(self, scene: bpy.types.Scene) -> None:
        stage.end_focus(scene)


class CHOREOSCOPE_OT_find_actions(Task, bpy.types.Operator):
    """Search a long take for the library's standards, and mark them on the timeline"""

    bl_idname, bl_label = "choreoscope.find_actions", "Find Actions"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return listing.needs_figure(scene) or listing.needs_standard(scene)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        uid, take = listing.required_figure(scene).uid, listing.required_figure(scene).packed("take")
        (outcome,) = yield from in_worker(find_in_takes, [take], [listing.studio_of(scene).library.folder])
        if figure := find_figure(scene, uid):
            occurrences, left_out, _ = outcome.result()
            keys = ("standard", "start", "end", "score", "mirrored")
            found = [{key: getattr(each, key) for key in keys} for each in occurrences]
            figure.store("search", None, {"found": found, "left_out": left_out})
            stage.arrange(scene, active=uid)


def _marks_row(layout: bpy.types.UILayout, name: str, *cells: Any) -> None:
    split = layout.split(factor=0.44)
    split.label(text=name, translate=False)
    row = split.row()
    for cell in cells:
        row.label(text=translated(cell) if isinstance(cell, str) else "–" if cell is None else f"{cell:.0f}")


def draw_score(layout: bpy.types.UILayout, figure: Figure, standard: str = "") -> None:
    """Draw a dancer's name and score, with its standard unless that is this `standard`, and any damage to the file."""
    comparison = figure.summary("comparison")
    if (score := comparison["score"]) is None:
        paragraph(layout, Message("{name}: too poorly tracked to score. Record it again.", name=figure.label), "ERROR")
    elif comparison["standard"] == standard:
        paragraph(layout, Message("{name}: {score:.0f} of 100", name=figure.label, score=score), "USER")
    else:
        words = "{name}: {score:.0f} of 100, against {standard}"
        paragraph(layout, Message(words, name=figure.label, score=score, standard=comparison["standard"]), "USER")
    for note in damage_notes(comparison["notes"]):
        paragraph(layout, note, "ERROR")


def draw_corrections(layout: bpy.types.UILayout, scene: bpy.types.Scene, figure: Figure) -> None:
    """Draw each correction as one button of several lines."""
    staging, corrections = staging_of(scene), figure.corrections()
    if not corrections and figure.summary("comparison")["score"] is not None:
        paragraph(layout, "Nothing to correct.", "CHECKMARK")
    for index, correction in enumerate(corrections):
        text, column = correction.caption, layout.column(align=True)
        style = {"translate": False, "depress": bool(staging.focus) and staging.caption == text}
        for line in lines_of(translated(text), 15):
            column.operator(CHOREOSCOPE_OT_loop_correction.bl_idname, text=line, **style).index = index


class CHOREOSCOPE_PT_compare(Panel, bpy.types.Panel):
    bl_label, step = "Compare", "COMPARE"

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        standard = listing.active_standard(scene)
        words = Message("Compare with {name}", name=standard.name) if standard else ""
        button(layout, CHOREOSCOPE_OT_compare, words, big=not (standard and standard.on_stage))
        figure, staging = listing.active_figure(scene), staging_of(scene)
        if figure and (comparison := figure.summary("comparison")):
            draw_score(layout, figure, standard.name if standard else "")
            draw_others_seen(layout, scene)
            draw_corrections(layout, scene, figure)
            for note in (each for each in comparison["notes"] if not damage_notes([each])):
                paragraph(layout, note, "INFO")
        if staging.focus:
            button(layout, CHOREOSCOPE_OT_end_loop, icon="BACK")
        for index, doubt in enumerate(staged_doubts(scene) if standard and standard.on_stage else ()):
            box = layout.box()
            paragraph(box, doubt.text, "QUESTION")
            box.operator("choreoscope.stop_judging").index = index


class CHOREOSCOPE_PT_marks(Panel, bpy.types.Panel):
    bl_label, bl_parent_id, bl_options = "By Phrase and Part", "CHOREOSCOPE_PT_compare", {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        figure = listing.active_figure(context.scene)
        if not figure or not (comparison := figure.summary("comparison")):
            paragraph(self.layout, as_sentence("Select a take that has been compared"), faint=True)
            return
        table = self.layout.column(align=True)
        table.scale_y = 0.85
        _marks_row(table, "", "Shape", "Timing")
        _marks_row(table, translated("Whole take"), comparison["shape"], comparison["timing"])
        for each in comparison["phrase_marks"]:
            _marks_row(table, each["name"], each["shape"], each["timing"])
        # A comparison that was stored by the first release has neither of these.
        repetitions, lost = comparison.get("repetitions", ()), main_losses(comparison.get("lost", {}))
        if lost:
            table.separator()
            table.label(text="Where the points went")
            for name, points in lost:
                _marks_row(table, translated(name), -points, "")
        if len(repetitions) > 1:
            table.separator()
            for number, each in enumerate(repetitions, 1):
                _marks_row(table, translated(Message("Repetition {number}", number=number)), each["score"], "")


class CHOREOSCOPE_PT_search(Panel, bpy.types.Panel):
    bl_label, bl_parent_id, bl_options = "Actions in a Long Take", "CHOREOSCOPE_PT_compare", {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        button(self.layout, CHOREOSCOPE_OT_find_actions, icon="VIEWZOOM")
        figure = listing.active_figure(context.scene)
        if figure and (search := figure.summary("search")):
            words = "{start:.0f} to {end:.0f} s: {standard} ({score:.0f})"
            lines = "\n".join(translated(Message(words, **each)) for each in search["found"])
            paragraph(self.layout, lines or "None of the standards occurs in it.", translate=not lines)
            if search["left_out"]:
                paragraph(self.layout, Message("Not found: {names}.", names=comma_list(search["left_out"])), faint=True)
