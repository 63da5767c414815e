"""The Review step's closer looks: where the points went, and the actions in a long take."""

from typing import Any

import bpy

from ....engine.compare.words.wording import main_losses
from ....engine.messages import Message, comma_list
from ...language import translated
from ...scene.reviews import staged_marking
from ..framework import listing
from ..framework.sidebar import Panel, as_sentence, button, paragraph
from ..standards.phrases import chosen_phrases
from .comparing import CHOREOSCOPE_OT_find_actions


def _marks_row(layout: bpy.types.UILayout, name: str, *cells: Any) -> None:
    split = layout.split(factor=0.44)
    split.label(text=name, translate=False)
    row = split.row()
    for cell in cells:
        row.label(text=translated(cell) if isinstance(cell, str) else "–" if cell is None else f"{cell:.0f}")


def _draw_losses(layout: bpy.types.UILayout, lost: list[tuple[Message, float]], hide_numbers: bool) -> None:
    """Draw a bar for each thing that cost points, as a share of all that did."""
    column, total = layout.column(align=True), sum(points for _, points in lost)
    for name, points in lost:
        split = column.split(factor=0.44)
        split.label(text=translated(name), translate=False)
        split.progress(factor=points / total, text=" " if hide_numbers else f"−{points:.0f}")
    if not lost:
        paragraph(column, "Hardly any points were lost.", faint=True)


class CHOREOSCOPE_PT_marks(Panel, bpy.types.Panel):
    bl_label, bl_options, step = "Where the Points Went", {"DEFAULT_CLOSED"}, "COMPARE"

    def draw(self, context: bpy.types.Context) -> None:
        figure, marking = listing.active_figure(context.scene), staged_marking(context.scene)
        if not figure or not (comparison := figure.summary("comparison")) or comparison["score"] is None:
            paragraph(self.layout, as_sentence("Select a take that has been compared"), faint=True)
            return
        # A comparison that was stored by the first release has neither losses nor repetitions.
        if "lost" in comparison:
            _draw_losses(self.layout, main_losses(comparison["lost"]), marking.hide_numbers)
        if marking.hide_numbers:
            return
        table, unscored = (
            self.layout.column(align=True),
            [p.name for p in chosen_phrases(context.scene) if not p.scored],
        )
        table.scale_y = 0.85
        _marks_row(table, "", "Shape", "Timing")
        _marks_row(table, translated("Whole take"), comparison["shape"], comparison["timing"])
        for each in comparison["phrase_marks"]:
            if each["score"] is None and each["name"] in unscored:
                _marks_row(table, each["name"], Message("not scored"))
            else:
                _marks_row(table, each["name"], each["shape"], each["timing"])
        if len(repetitions := comparison.get("repetitions", ())) > 1:
            table.separator()
            _marks_row(table, "", "Score", "")
            for number, each in enumerate(repetitions, 1):
                _marks_row(table, translated(Message("Repetition {number}", number=number)), each["score"], "")


class CHOREOSCOPE_PT_search(Panel, bpy.types.Panel):
    bl_label, bl_options, step = "Actions in a Long Take", {"DEFAULT_CLOSED"}, "COMPARE"

    def draw(self, context: bpy.types.Context) -> None:
        button(self.layout, CHOREOSCOPE_OT_find_actions, icon="VIEWZOOM")
        figure = listing.active_figure(context.scene)
        if figure and (search := figure.summary("search")):
            words = "{start:.0f} to {end:.0f} s: {standard} ({score:.0f})"
            lines = "\n".join(translated(Message(words, **each)) for each in search["found"])
            paragraph(self.layout, lines or "None of the standards occurs in it.", translate=not lines)
            if search["left_out"]:
                paragraph(self.layout, Message("Not found: {names}.", names=comma_list(search["left_out"])), faint=True)
