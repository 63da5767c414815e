"""After the lesson: teaching videos and the class report."""

import json
from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ...engine.classroom.videos import QUALITIES, SHAPES
from ...engine.errors import Refusal
from ...engine.motion.series import interpolate_gaps
from ...engine.studio.names import safe_name
from ..language import current_language, translated
from ..scene import stage
from ..scene.figure import Figure, dancers, standard_figure
from ..worker import BLENDER
from . import listing
from .comparing import compare_with_staged_standard, needs_dancers, start_playing
from .sidebar import Panel, button, open_button, paragraph
from .takes import put_on_stage
from .task import STATUS, Job, Steps, Task

_NEEDS_HELP = 80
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
    return "" if scene.choreoscope.standards else "Make a standard first"


def _as_cast(figure: Figure) -> dict[str, Any]:
    comparison = figure.packed("comparison") if figure.has("comparison") else None
    return {
        "label": figure.label,
        "take": figure.packed("take"),
        "comparison": comparison,
        "group": figure.facts["group"],
    }


class CHOREOSCOPE_OT_make_videos(Task, bpy.types.Operator):
    """Render MP4 videos into the studio's videos folder, while you go on looking. After Cancel it resumes"""

    bl_idname, bl_label = "choreoscope.make_videos", "Make Videos"
    bl_options: set[str] = set()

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
        name="Replace Older Videos", description="Where a take or its standard has changed", options={"SKIP_SAVE"}
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.whole_class = self.whole_class and not _needs_class(context.scene)
        return self.ask(context, "Render")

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

    def _from_stage(self, scene: bpy.types.Scene) -> dict[str, Any]:
        if self.kind == "demonstration":
            if not listing.active_standard(scene):
                raise Refusal("There is no standard to demonstrate. Make one first.")
            shown, title = [], listing.active_standard(scene).name
            standard: bytes | None = listing.standard_path(scene).read_bytes()
        else:
            if reason := needs_dancers(scene):
                raise Refusal(f"{reason}.")
            shown = dancers(scene) if self.kind == "side-by-side" else [listing.required_figure(scene)]
            standard = figure.packed("template") if (figure := standard_figure(scene)) else None
            title = ", ".join(figure.label for figure in shown)
        cast = {"standard": standard, "dancers": [_as_cast(figure) for figure in shown]}
        name = f"{safe_name(title)} - {self.kind}.mp4"
        return {"name": name, "kind": self.kind, "cast": cast, "dancers": [figure.label for figure in shown]}

    def steps(self, scene: bpy.types.Scene) -> Steps:
        studio, entry = listing.studio_of(scene), listing.active_take(scene)
        if self.kind == "progress" or (self.whole_class and self.kind in _FOR_STUDENTS):
            dancer = "" if self.whole_class or not entry else entry.dancer or entry.name
            action = scene.choreoscope.action
            plan = yield Job("plan_videos", folder=studio.folder, action=action, kind=self.kind, dancer=dancer)
        else:
            plan = {"videos": [self._from_stage(scene)], "problems": []}
        look = {name: getattr(self, name) for name in ("shape", "quality", "overwrite")}
        for video in plan["videos"]:
            video["cast"]["language"] = current_language()
        rows = yield Job("videos", BLENDER, videos=plan["videos"], folder=studio.videos, opengl=True, **look)
        STATUS.problems += plan["problems"] + [row["error"] for row in rows if "error" in row]
        scene.choreoscope.has_videos = studio.videos.exists()
        self.report({"INFO"}, translated(f"{sum('error' not in row for row in rows)} video(s) are in {studio.videos}"))


class CHOREOSCOPE_OT_make_report(Task, bpy.types.Operator):
    """Compare each student's listed takes with their standards, and write a page to print and a spreadsheet"""

    bl_idname, bl_label = "choreoscope.make_report", "Make Class Report"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return _needs_class(context.scene)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        report = yield Job("report", folder=listing.studio_of(scene).folder, action=scene.choreoscope.action)
        STATUS.problems += report["problems"]
        scene.choreoscope.grids = json.dumps(report["grids"])


class CHOREOSCOPE_OT_open_moment(Task, bpy.types.Operator):
    bl_idname, bl_label, bl_options = "choreoscope.open_moment", "Open This Moment", {"UNDO", "INTERNAL"}

    key: StringProperty(options={"SKIP_SAVE"})
    standard: StringProperty(options={"SKIP_SAVE"})
    phrase: IntProperty(default=-1, options={"SKIP_SAVE"})
    words: StringProperty(options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        return translated(properties.words)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        lists = scene.choreoscope
        if self.standard not in lists.standards or all(entry.key != self.key for entry in lists.takes):
            raise Refusal("This take or its standard has changed since the report. Make the report again.")
        listing.select_standard(scene, self.standard)
        template = listing.chosen_template(scene)
        if not listing.active_standard(scene).on_stage:
            stage.set_standard(scene, template)
            yield from compare_with_staged_standard(scene)
        yield from put_on_stage(scene, [e.key for e in scene.choreoscope.takes if e.key == self.key and not e.figure])
        listing.select_take(scene, key=self.key)
        figure = listing.required_figure(scene)
        if not (comparison := figure.comparison()):
            return
        name, *span = template.phrases[self.phrase] if 0 <= self.phrase < len(template.phrases) else ("", 0, np.inf)
        moments = np.linspace(0, template.take.seconds, len(comparison.aligned_times))
        start, end = np.interp(span, moments, interpolate_gaps(comparison.aligned_times))
        whole = {"kind": "phrase", "text": f"Looping {name or template.name}", "view": np.degrees(comparison.facing)}
        faults = [each for each in figure.summary("comparison")["corrections"] if name and each["phrase"] == name]
        stage.focus_on(scene, figure, faults[0] if faults else whole | {"start": start, "end": end})
        start_playing(bpy.context)


def _grid(layout: bpy.types.UILayout, standard: str, rows: list[dict[str, Any]]) -> None:
    names = [name for name, _ in rows[0]["phrases"]]
    paragraph(layout, standard, translate=False)
    paragraph(
        layout, ", ".join(f"{number}\xa0{name}" for number, name in enumerate(names, 1)), faint=True, translate=False
    )
    table = layout.column(align=True)
    for row in [None, *rows]:
        split = table.split(factor=0.36, align=True)
        grade = f"({row['grade']:g}) " if row and row["grade"] is not None else ""
        split.label(text=grade + row["dancer"] if row else "", translate=False)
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
            cell.alert = score < _NEEDS_HELP
            moment = cell.operator(CHOREOSCOPE_OT_open_moment.bl_idname, text=f"{min(score, 99):.0f}")
            moment.key, moment.standard, moment.phrase = row["key"], standard, index
            moment.words = f"Loop {row['dancer']} in {name}, which scored {score:.0f}"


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
                _grid(layout, standard, rows)


CLASSES = (CHOREOSCOPE_OT_make_videos, CHOREOSCOPE_OT_make_report, CHOREOSCOPE_OT_open_moment, CHOREOSCOPE_PT_share)
