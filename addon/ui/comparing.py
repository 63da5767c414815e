"""Comparing the dancers on stage with a standard, and the panel that shows what was found."""

from typing import Any

import bpy
from bpy.props import IntProperty

from ...engine.compare.result import Comparison
from ..language import translated
from ..scene import stage
from ..scene.figure import dancers, find_figure, standard_figure
from ..scene.staging import staging_of
from . import listing
from .sidebar import Panel, button, lines_of, paragraph
from .task import Action, Job, Steps, Task, values_of


def needs_dancers(scene: bpy.types.Scene) -> str:
    return "" if any(entry.figure for entry in scene.choreoscope.takes) else "Put a take on stage first"


def compare_with_staged_standard(scene: bpy.types.Scene) -> Steps:
    """For every dancer who has not been yet."""
    standard = standard_figure(scene)
    waiting = {figure.uid: figure.packed("take") for figure in dancers(scene) if not figure.has("comparison")}
    if standard and waiting:
        starts, template = listing.music_starts(scene), standard.packed("template")
        sources, music_starts = list(waiting.values()), [starts.get(uid) for uid in waiting]
        outcomes = yield Job("compare", sources=sources, standard=template, music_starts=music_starts)
        for uid, packed in zip(waiting, values_of(outcomes), strict=True):
            if packed and (figure := find_figure(scene, uid)):
                stage.keep_comparison(figure, Comparison.unpack(packed))


class CHOREOSCOPE_OT_compare(Task, bpy.types.Operator):
    """Score everyone on stage against the selected standard, and colour where they differ from it"""

    bl_idname, bl_label = "choreoscope.compare", "Compare"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        has_standard = listing.active_standard(context.scene)
        return needs_dancers(context.scene) or ("" if has_standard else "Make a standard first")

    def steps(self, scene: bpy.types.Scene) -> Steps:
        stage.set_standard(scene, listing.chosen_template(scene))
        yield from compare_with_staged_standard(scene)
        listing.settle(scene, colouring="DEVIATION", focus="")
        figure = listing.active_figure(scene)
        corrected = [each for each in dancers(scene) if (each.summary("comparison") or {}).get("corrections")]
        if corrected and figure not in corrected:
            listing.select_take(scene, figure=corrected[0].uid)


class CHOREOSCOPE_OT_loop_correction(Action, bpy.types.Operator):
    """Loop this moment, from the side that shows it best, with the standard as a ghost"""

    bl_idname, bl_label = "choreoscope.loop_correction", "Loop Correction"

    index: IntProperty(min=0, max=2, options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        figure = listing.active_figure(context.scene)
        return "" if figure and figure.has("comparison") else "Select a take that has been compared"

    def act(self, context: bpy.types.Context) -> None:
        figure = listing.required_figure(context.scene)
        for correction in figure.summary("comparison")["corrections"][self.index : self.index + 1]:
            stage.focus_on(context.scene, figure, correction)
            start_playing(context)


def start_playing(context: bpy.types.Context) -> None:
    if not bpy.app.background and not context.screen.is_animation_playing:
        bpy.ops.screen.animation_play()


class CHOREOSCOPE_OT_end_loop(Action, bpy.types.Operator):
    """Stop looping, and bring everyone back on stage"""

    bl_idname, bl_label = "choreoscope.end_loop", "Back to Everyone"

    def act(self, context: bpy.types.Context) -> None:
        stage.end_focus(context.scene)


class CHOREOSCOPE_OT_find_actions(Task, bpy.types.Operator):
    """Search a long take for the library's standards, and mark them on the timeline"""

    bl_idname, bl_label = "choreoscope.find_actions", "Find Actions"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        has_library = context.scene.choreoscope.standards
        return listing.needs_figure(context.scene) or ("" if has_library else "Make a standard first")

    def steps(self, scene: bpy.types.Scene) -> Steps:
        uid, take = listing.required_figure(scene).uid, listing.required_figure(scene).packed("take")
        search = yield Job("find", source=take, folder=listing.studio_of(scene).folder)
        if figure := find_figure(scene, uid):
            figure.store("search", None, search)
            stage.arrange(scene, active=uid)


def _figures_row(layout: bpy.types.UILayout, name: str, *cells: Any) -> None:
    split = layout.split(factor=0.44)
    split.label(text=name, translate=False)
    row = split.row()
    for cell in cells:
        row.label(text=translated(cell) if isinstance(cell, str) else "–" if cell is None else f"{cell:.0f}")


def draw_corrections(layout: bpy.types.UILayout, scene: bpy.types.Scene, comparison: dict[str, Any]) -> None:
    """Each is one button of several lines."""
    staging = staging_of(scene)
    if not comparison["corrections"]:
        paragraph(layout, "Nothing to correct.", "CHECKMARK")
    for index, correction in enumerate(comparison["corrections"]):
        text, column = stage.caption_of(correction), layout.column(align=True)
        style = {"translate": False, "depress": bool(staging.focus) and staging.caption == text}
        for line in lines_of(translated(text), 15):
            column.operator(CHOREOSCOPE_OT_loop_correction.bl_idname, text=line, **style).index = index


class CHOREOSCOPE_PT_compare(Panel, bpy.types.Panel):
    bl_label, step = "Compare", "COMPARE"

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        standard = listing.active_standard(scene)
        words = f"Compare with {standard.name}" if standard else ""
        button(layout, CHOREOSCOPE_OT_compare, words, big=not (standard and standard.on_stage))
        figure, staging = listing.active_figure(scene), staging_of(scene)
        if figure and (comparison := figure.summary("comparison")):
            paragraph(layout, f"{figure.label}: {comparison['score']:.0f} of 100", "USER")
            draw_corrections(layout, scene, comparison)
        if staging.focus:
            button(layout, CHOREOSCOPE_OT_end_loop, icon="BACK")


class CHOREOSCOPE_PT_marks(Panel, bpy.types.Panel):
    bl_label, bl_parent_id, bl_options = "By Phrase and Part", "CHOREOSCOPE_PT_compare", {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        figure = listing.active_figure(context.scene)
        if not figure or not (comparison := figure.summary("comparison")):
            paragraph(self.layout, "Select a take that has been compared.", faint=True)
            return
        table = self.layout.column(align=True)
        table.scale_y = 0.85
        _figures_row(table, "", "Shape", "Timing")
        _figures_row(table, translated("Whole take"), comparison["shape"], comparison["timing"])
        for marks in ("phrase_marks", "part_marks"):
            table.separator()
            for each in comparison[marks]:
                name = (
                    translated(each["name"].replace("_", " ").capitalize()) if marks == "part_marks" else each["name"]
                )
                _figures_row(table, name, each["shape"], each["timing"])
        paragraph(self.layout, "\n".join(comparison["notes"]), faint=True)


class CHOREOSCOPE_PT_search(Panel, bpy.types.Panel):
    bl_label, bl_parent_id, bl_options = "Actions in a Long Take", "CHOREOSCOPE_PT_compare", {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        button(self.layout, CHOREOSCOPE_OT_find_actions, icon="VIEWZOOM")
        figure = listing.active_figure(context.scene)
        if figure and (search := figure.summary("search")):
            lines = [
                "{start:.0f} to {end:.0f} s: {standard} ({score:.0f})".format_map(each) for each in search["found"]
            ]
            paragraph(self.layout, "\n".join(lines) or "None of the standards occurs in it.")
            if search["left_out"]:
                paragraph(self.layout, f"Not found: {', '.join(search['left_out'])}.", faint=True)


CLASSES = (
    CHOREOSCOPE_OT_compare,
    CHOREOSCOPE_OT_loop_correction,
    CHOREOSCOPE_OT_end_loop,
    CHOREOSCOPE_OT_find_actions,
    CHOREOSCOPE_PT_compare,
    CHOREOSCOPE_PT_marks,
    CHOREOSCOPE_PT_search,
)
