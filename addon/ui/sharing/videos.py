"""Teaching videos: previewing one, and rendering them."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty

from ....engine.batch import Outcome
from ....engine.classroom.results import Selection
from ....engine.classroom.videos import SHAPES, Cast, CastMember, Video, frame_size
from ....engine.compare.template import Template
from ....engine.errors import Refusal
from ....engine.jobs.classroom import plan_studio_videos
from ....engine.jobs.sending import FOR_A_PHONE
from ....engine.jobs.videos import make_videos, preview_video
from ....engine.ledger import Origin
from ....engine.messages import Message
from ....engine.studio.names import safe_name
from ....engine.studio.origins import ids_behind, register_imports
from ...language import current_language
from ...render.fonts import fonts_folder
from ...scene.figure import Figure, dancers, standard_figure
from ...scene.reviews import staged_marking, staged_review
from ..framework import listing
from ..framework.background import BackgroundTask
from ..framework.sidebar import as_sentence
from ..framework.steps import set_playing
from ..framework.task import ONCE, STATUS, Dialog, Steps, Task, in_worker
from .choices import QUALITY_ITEMS, chosen_takes, needs_class
from .player import PLAYER

_KINDS = (
    ("feedback", "Feedback", "The student beside the standard, then each correction slowly"),
    ("feedback-over", "Feedback, Overlaid", "The standard as a ghost over the student, then each correction slowly"),
    ("progress", "Progress", "A student's first take against their latest"),
    ("side-by-side", "Side by Side", "Everyone on stage, in step"),
    ("demonstration", "Demonstration", "The selected standard from front, side and back with counts, then slowly"),
)
_SHAPE_TIPS = {"landscape": "For a computer or a projector", "portrait": "For a phone", "square": "For either"}
_FOR_STUDENTS = ("feedback", "feedback-over", "progress")


def _cast_member(scene: bpy.types.Scene, figure: Figure) -> CastMember:
    comparison = figure.packed("comparison") if figure.has("comparison") else None
    member = CastMember(figure.label, figure.packed("take"), comparison, group=figure.group)
    grade, note = next(((e.grade, e.note) for e in scene.choreoscope.takes if e.figure == figure.uid), ("", ""))
    return member.with_teachers_words(staged_review(figure), grade, note)


def video_from_stage(scene: bpy.types.Scene, kind: str) -> Video:
    """Plan a video of the selected take, of everyone on stage, or of the selected standard."""
    if kind == "demonstration":
        if not listing.active_standard(scene):
            raise Refusal("There is no standard to demonstrate. Make one first.")
        shown, title = [], listing.active_standard(scene).name
        standard: bytes | None = listing.chosen_template(scene).pack()
    else:
        if reason := listing.needs_dancers(scene):
            raise Refusal(as_sentence(reason))
        shown = dancers(scene) if kind == "side-by-side" else [listing.required_figure(scene)]
        standard = figure.packed("template") if (figure := standard_figure(scene)) else None
        title = ", ".join(figure.label for figure in shown)
    entries = [entry for entry in scene.choreoscope.takes if entry.figure in {figure.uid for figure in shown}]
    register_imports(listing.studio_of(scene), {entry.take_id: entry.dancer for entry in entries if not entry.key})
    takes = [take for figure in shown for take in figure.labels.get("made_from", ())]
    behind = [ids_behind(Template.unpack(standard))] if standard else []
    people = {entry.dancer: entry.person_id for entry in entries if entry.person_id}
    origin = Origin([*takes, *(entry.take_id for entry in entries)], people, behind)
    cast = Cast(standard, [_cast_member(scene, each) for each in shown], marking=staged_marking(scene).to_json())
    return Video(f"{safe_name(title)} - {kind}.mp4", kind, cast, origin)


def _videos_made(folder: Path, outcomes: list[Outcome[bool]]) -> None:
    number = sum(each.value_or_note(STATUS.note) is not None for each in outcomes)
    bpy.context.scene.choreoscope.has_videos = folder.exists()
    STATUS.notice = Message("Videos ready in {folder}: {number}", number=number, folder=folder)


class CHOREOSCOPE_OT_make_videos(Dialog, BackgroundTask, bpy.types.Operator):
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
        items=QUALITY_ITEMS,
        default="final",
    )
    overwrite: BoolProperty(
        name="Replace Older Videos", description="Where a take, its review or its standard has changed", options=ONCE
    )

    def prepare(self, scene: bpy.types.Scene) -> None:
        self.whole_class = self.whole_class and not needs_class(scene)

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

    def steps(self, scene: bpy.types.Scene) -> Steps:
        studio, entry = listing.studio_of(scene), listing.active_take(scene)
        if self.kind == "progress" or (self.whole_class and self.kind in _FOR_STUDENTS):
            chosen = replace(
                chosen_takes(scene), dancer="" if self.whole_class or not entry else entry.dancer or entry.name
            )
            videos = yield from in_worker(plan_studio_videos, studio, chosen, self.kind)
        else:
            videos = [video_from_stage(scene, self.kind)]
        look = frame_size(self.shape, self.quality), fonts_folder(), current_language()
        done = partial(_videos_made, studio.videos)
        yield from self.leave_running(done, make_videos, videos, studio.videos, *look, self.overwrite)


class CHOREOSCOPE_OT_preview_video(Task, bpy.types.Operator):
    """Play the video that the selected student will get, small and silent, without rendering it"""

    bl_idname, bl_label = "choreoscope.preview_video", "Preview Video"
    bl_options: set[str] = set()

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        entry = listing.active_take(scene)
        return listing.needs_standard(scene) if entry and entry.key else listing.needs_figure(scene)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        if (entry := listing.active_take(scene)).key:
            chosen = Selection(action=entry.action, dancer=entry.dancer or Path(entry.key).stem)
            video, *_ = yield from in_worker(plan_studio_videos, listing.studio_of(scene), chosen, "feedback")
        else:
            video = video_from_stage(scene, "feedback")
        preview = yield from in_worker(preview_video, video, FOR_A_PHONE, fonts_folder(), current_language())
        set_playing(False)
        PLAYER.open(preview)
