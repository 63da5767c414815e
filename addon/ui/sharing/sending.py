"""One button for what goes home, and each student's language."""

from functools import partial
from pathlib import Path

import bpy
from bpy.props import EnumProperty

from ....engine.classroom.languages import NAMES
from ....engine.classroom.videos import frame_size
from ....engine.jobs.sending import send_from_studio, sending_folder, set_language
from ....engine.messages import Message
from ...language import current_language
from ...render.fonts import fonts_folder
from ..framework import listing, refreshing
from ..framework.background import BackgroundTask
from ..framework.task import ONCE, STATUS, BaseOperator, Steps
from .choices import QUALITY_ITEMS, chosen_takes, needs_class


def _ready(folder: Path, number: int) -> None:
    words = "Pages ready in {folder}: {number}. Attach each student's own to a message."
    STATUS.notice = Message(words, number=number, folder=Path(*folder.parts[-2:]))


class CHOREOSCOPE_OT_send(BackgroundTask, bpy.types.Operator):
    """Make one file for each student: a page for their phone, with their video in it. After Cancel it resumes"""

    bl_idname, bl_label = "choreoscope.send", "Make Pages to Send"
    bl_options: set[str] = set()

    quality: EnumProperty(
        name="Quality",
        description="A larger picture takes longer to render",
        items=QUALITY_ITEMS,
        default="final",
        options=ONCE,
    )

    disabled_reason = staticmethod(needs_class)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        studio, chosen = listing.studio_of(scene), chosen_takes(scene)
        look = fonts_folder(), current_language(), frame_size("portrait", self.quality)
        yield from self.leave_running(
            partial(_ready, sending_folder(studio, chosen)), send_from_studio, studio, chosen, *look
        )


class CHOREOSCOPE_OT_set_language(BaseOperator, bpy.types.Operator):
    """Choose the language of this student's page and videos. Your own words are not translated"""

    bl_idname, bl_label = "choreoscope.set_language", "Student's Language"
    bl_options: set[str] = set()

    language: EnumProperty(
        name="Student's Language",
        description="The language of their page and videos",
        items=[("OWN", "Same as Yours", ""), *((code, name, "") for code, name in NAMES.items())],
        options=ONCE,
    )

    disabled_reason = staticmethod(listing.needs_named_take)

    def run(self, scene: bpy.types.Scene) -> None:
        language = "" if self.language == "OWN" else self.language
        set_language(listing.studio_of(scene), listing.active_take(scene).dancer, language)
        refreshing.refresh(scene)
