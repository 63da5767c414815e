"""After the lesson: teaching videos and the class report."""

import json
import math
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ...engine.batch import successes
from ...engine.classroom.results import GridRow, phrase_in_take
from ...engine.classroom.videos import QUALITIES, SHAPES, Cast, CastMember, Video, frame_size
from ...engine.compare.settings import PASS_MARK
from ...engine.compare.template import Template
from ...engine.errors import Refusal
from ...engine.jobs.classroom import plan_studio_videos, report_on_studio
from ...engine.jobs.videos import make_videos
from ...engine.ledger import Origin
from ...engine.messages import Message
from ...engine.studio.names import safe_name
from ...engine.studio.origins import ids_behind, register_imports
from ..language import current_language, translated
from ..render.fonts import fonts_folder
from ..scene import stage
from ..scene.figure import Figure, dancers, standard_figure
from .framework import listing
from .framework.sidebar import Panel, as_sentence, button, open_button, paragraph
from .framework.steps import compare_with_staged_standard, put_on_stage, set_playing
from .framework.task import ONCE, STATUS, Dialog, Steps, Task, in_worker

_KINDS = (
    ("feedback", "Feedback", "The student beside the standard, then each correction slowly"),
    ("feedback-over", "Feedback, Overlaid", "The standard as a ghost over the student, then each correction slowly"),
    ("progress", "Progress", "A student's first take against their latest"),
    ("side-by-side", "Side by Side", "Everyone on stage, in step"),
    ("demonstration", "Demonstration", "The selected standard from front, side and back with counts, then slowly"),
)
_SHAPE_TIPS = {"landscape": "For a computer or a projector", "portrait": "For a phone", "square": "For either"}
_FOR_STUDENTS = ("feedback", "feedback-over", "progress")


def _needs_class(scene: bpy.types.Scene) -> str:
    if not any(entry.key and entry.dancer and not entry.standard for entry in listing.listed_takes(scene)):
        return "Add students' takes to the studio, with their names"
    return listing.needs_standard(scene)


def _cast_member(figure: Figure) -> CastMember:
    comparison = figure.packed("comparison") if figure.has("comparison") else None
    return CastMember(figure.label, figure.packed("take"), comparison, group=figure.group)


class CHOREOSCOPE_OT_make_videos(Dialog, Task, bpy.types.Operator):
    """Render MP4 videos into the studio's videos folder, while you go on looking. After Cancel it resumes"""

    bl_idname, bl_label = "choreoscope.make_videos", "Make Videos"
    bl_options: set[str] = set()
    verb = "Render"

    kind: EnumProperty(name="Kind", description="What the video shows", items=_KINDS)
    whole_class: BoolProperty(name="For Each Student", description="Not only for the selected take", default=True)
    shape: EnumProperty(
        name="Format",
        description="The picture's shape",
        items=[(each, each.title(), _SHAPE_TIPS[each]) for each in SHAPES],
    )
    quality: EnumProperty(
        name="Quality",
        description="A larger picture takes longer to render",
        items=[(k, k.title(), f"{size[1]} lines") for k, size in QUALITIES.items()],
        default="final",
    )
    overwrite: BoolProperty(
        name="Replace Older Videos", description="Where a take or its standard has changed", options=ONCE
    )

    def prepare(self, scene: bpy.types.Scene) -> None:
        self.whole_class = self.whole_class and not _needs_class(scene)

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.use_property_split = True
        layout.prop(self, "kind")
        for name in ("shape", "quality"):
            layout.row().prop(self, name, expand=True)
        row = layout.row()
        row.enabled = self.kind in _FOR_STUDENTS
        row.prop(self, "whole_class")
        layout.prop(self, "overwrite")

    def _from_stage(self, scene: bpy.types.Scene) -> Video:
        if self.kind == "demonstration":
            if not listing.active_standard(scene):
                raise Refusal("There is no standard to demonstrate. Make one first.")
            shown, title = [], listing.active_standard(scene).name
            standard: bytes | None = listing.chosen_template(scene).pack()
        else:
            if reason := listing.needs_dancers(scene):
                raise Refusal(as_sentence(reason))
            shown = dancers(scene) if self.kind == "side-by-side" else [listing.required_figure(scene)]
            standard = figure.packed("template") if (figure := standard_figure(scene)) else None
            title = ", ".join(figure.label for figure in shown)
        entries = [entry for entry in scene.choreoscope.takes if entry.figure in {figure.uid for figure in shown}]
        register_imports(listing.studio_of(scene), {entry.take_id: entry.dancer for entry in entries if not entry.key})
        takes = [take for figure in shown for take in figure.labels.get("made_from", ())]
        behind = [ids_behind(Template.unpack(standard))] if standard else []
        people = {entry.dancer: entry.person_id for entry in entries if entry.person_id}
        origin = Origin([*takes, *(entry.take_id for entry in entries)], people, behind)
        return Video(
            f"{safe_name(title)} - {self.kind}.mp4", self.kind, Cast(standard, list(map(_cast_member, shown))), origin
        )

    def steps(self, scene: bpy.types.Scene) -> Steps:
        studio, entry = listing.studio_of(scene), listing.active_take(scene)
        if self.kind == "progress" or (self.whole_class and self.kind in _FOR_STUDENTS):
            dancer = "" if self.whole_class or not entry else entry.dancer or entry.name
            videos = yield from in_worker(plan_studio_videos, studio, scene.choreoscope.action, dancer, self.kind)
        else:
            videos = [self._from_stage(scene)]
        look = frame_size(self.shape, self.quality), fonts_folder(), current_language()
        outcomes = yield from in_worker(make_videos, videos, studio.videos, *look, self.overwrite)
        number, scene.choreoscope.has_videos = len(successes(videos, outcomes, STATUS.note)), studio.videos.exists()
        self.inform(Message("{number} video(s) are in {folder}", number=number, folder=studio.videos))


class CHOREOSCOPE_OT_make_report(Task, bpy.types.Operator):
    """Compare each student's listed takes with their standards, and write a page to print and a spreadsheet"""

    bl_idname, bl_label = "choreoscope.make_report", "Make Class Report"

    disabled_reason = staticmethod(_needs_class)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        studio, action = listing.studio_of(scene), scene.choreoscope.action
        grids = yield from in_worker(report_on_studio, studio, action, current_language())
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
        if faults := [each for each in comparison.corrections if name and each.phrase == name]:
            stage.focus_on(scene, figure, faults[0])
        else:
            caption = Message("Looping {name}", name=name or template.name)
            stage.focus_on_span(scene, figure, start, end, caption, math.degrees(comparison.facing))
        set_playing(True)


def _draw_grid(layout: bpy.types.UILayout, standard: str, rows: list[GridRow]) -> None:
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
            cell.alert = score < PASS_MARK
            moment = cell.operator(CHOREOSCOPE_OT_open_moment.bl_idname, text=f"{min(score, 99):.0f}")
            moment.key, moment.standard, moment.phrase = row["key"], standard, index
            tip = Message(
                "Loop {dancer} in {phrase}, which scored {score:.0f}", dancer=row["dancer"], phrase=name, score=score
            )
            moment.words = translated(tip)
    if any(row.get("bodies", 1) > 1 for row in rows):
        paragraph(layout, "Others were in view in the marked takes.", "COMMUNITY", faint=True)


class CHOREOSCOPE_PT_share(Panel, bpy.types.Panel):
    bl_label, step = "Videos and Report", "SHARE"

    def draw(self, context: bpy.types.Context) -> None:
        layout, lists, studio = self.layout, context.scene.choreoscope, listing.studio_of(context.scene)
        row = layout.row(align=True)
        row.operator(CHOREOSCOPE_OT_make_videos.bl_idname, icon="RENDER_ANIMATION")
        if lists.has_videos:
            open_button(row, studio.videos, "Open the folder of videos", icon="FILE_FOLDER")
        button(layout, CHOREOSCOPE_OT_make_report, icon="SPREADSHEET")
        if lists.grids:
            row = layout.row(align=True)
            open_button(row, studio.report / "index.html", "Read the report in your browser", "Open Page", "URL")
            open_button(row, studio.report, "Open the folder of pages and spreadsheets", icon="FILE_FOLDER")
            for standard, rows in json.loads(lists.grids).items():
                _draw_grid(layout, standard, rows)
