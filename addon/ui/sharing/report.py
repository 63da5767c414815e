"""The class report, and its grid of marks in the sidebar."""

import json
import math
from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty

from ....engine.classroom.results import GridRow, phrase_in_take
from ....engine.errors import Refusal
from ....engine.jobs.classroom import report_on_studio
from ....engine.messages import Message
from ....engine.studio.review.marking import Marking
from ...language import current_language, translated
from ...scene import stage
from ...scene.reviews import feedback_on
from ..framework import listing
from ..framework.sidebar import paragraph
from ..framework.steps import compare_with_staged_standard, put_on_stage, set_playing
from ..framework.task import ONCE, Steps, Task, in_worker
from .choices import chosen_takes, needs_class


class CHOREOSCOPE_OT_make_report(Task, bpy.types.Operator):
    """Compare each student's listed takes with their standards, and write a page to print and a spreadsheet"""

    bl_idname, bl_label = "choreoscope.make_report", "Make Class Report"

    disabled_reason = staticmethod(needs_class)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        studio, chosen = listing.studio_of(scene), chosen_takes(scene)
        grids = yield from in_worker(report_on_studio, studio, chosen, current_language())
        scene.choreoscope.grids = json.dumps(grids)


class CHOREOSCOPE_OT_open_moment(Task, bpy.types.Operator):
    bl_idname, bl_label, bl_options = "choreoscope.open_moment", "Open This Moment", {"UNDO", "INTERNAL"}

    key: StringProperty(options=ONCE)
    standard: StringProperty(options=ONCE)
    phrase: IntProperty(default=-1, options=ONCE)
    words: StringProperty(options=ONCE)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        return str(properties.words)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        lists = scene.choreoscope
        if self.standard not in lists.standards or all(entry.key != self.key for entry in lists.takes):
            raise Refusal("This take or its standard has changed since the report. Make the report again.")
        listing.select_standard(scene, self.standard)
        template = listing.chosen_template(scene)
        if not listing.active_standard(scene).on_stage:
            stage.set_standard(scene, template)
        yield from compare_with_staged_standard(scene, [e.action for e in lists.takes if e.key == self.key])
        yield from put_on_stage(scene, [e.key for e in scene.choreoscope.takes if e.key == self.key and not e.figure])
        listing.select_take(scene, key=self.key)
        figure = listing.required_figure(scene)
        if not (comparison := figure.comparison()):
            return
        name, start, end, _ = phrase_in_take(template, comparison, self.phrase)
        standing = feedback_on(figure).advice if name else ()
        within = (e for e in standing if (e.correction.phrase == name if e.correction else start <= e.start < end))
        if first := next(within, None):
            stage.focus_on_span(scene, figure, first.start, first.end, first.caption, first.view, first.part)
        else:
            caption = Message("Looping {name}", name=name or template.name)
            stage.focus_on_span(scene, figure, start, end, caption, math.degrees(comparison.facing))
        set_playing(True)


def draw_grid(layout: bpy.types.UILayout, standard: str, rows: list[GridRow], marking: Marking) -> None:
    """Draw each student's marks as buttons that loop the phrase. The class may be watching, if anything is hidden."""
    if marking.hide_names or marking.hide_numbers:
        return
    names = [name for name, _ in rows[0]["phrases"]]
    paragraph(layout, standard, translate=False)
    paragraph(
        layout, ", ".join(f"{number}\xa0{name}" for number, name in enumerate(names, 1)), faint=True, translate=False
    )
    table = layout.column(align=True)
    for row in [None, *rows]:
        split = table.split(factor=0.36, align=True)
        grade = row and row["grade"]
        name = (
            "" if not row else row["dancer"] if grade is None else f"({str(grade).removesuffix('.0')}) {row['dancer']}"
        )
        split.label(text=name, icon="COMMUNITY" if row and row.get("bodies", 1) > 1 else "NONE", translate=False)
        cells = split.row(align=True)
        for index, name in enumerate(names) if names else [(-1, standard)]:
            cell = cells.row(align=True)
            if not row:
                cell.label(text=f" {index + 1}" if names else translated("Score"))
                continue
            score = row["phrases"][index][1] if names else row["score"]
            if score is None:
                cell.label(text=" –")
                continue
            cell.alert = not marking.mark(score).passed
            moment = cell.operator(CHOREOSCOPE_OT_open_moment.bl_idname, text=f"{min(score, 99):.0f}")
            moment.key, moment.standard, moment.phrase = row["key"], standard, index
            tip = Message(
                "Loop {dancer} in {phrase}, which scored {score:.0f}", dancer=row["dancer"], phrase=name, score=score
            )
            moment.words = translated(tip)
    if any(row.get("bodies", 1) > 1 for row in rows):
        paragraph(layout, "Others were in view in the marked takes.", "COMMUNITY", faint=True)
