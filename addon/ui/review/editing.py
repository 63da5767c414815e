"""Operators by which the teacher strikes out, rewords, reorders and adds corrections, and adds praise and notes."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ....engine.errors import Refusal
from ....engine.jobs.reviewing import change_review
from ....engine.messages import Message
from ....engine.motion.skeleton import PARTS
from ....engine.studio.review.editing import Editor
from ....engine.studio.review.feedback import Advice
from ....engine.studio.review.remarks import LONGEST_WORDS, Pin, Review
from ...language import translated
from ...scene import stage
from ...scene.overlays.pins import shown_view
from ...scene.reviews import editor_of
from ...scene.staging import staging_of, update_staging
from ..framework import listing, refreshing
from ..framework.sidebar import paragraph
from ..framework.steps import set_playing
from ..framework.task import HIDDEN, ONCE, BaseOperator, Dialog
from .moments import playhead_in, stop_at

_refused: dict[tuple[object, ...], str] = {}
"""Words that could not be saved, such as too many, which come back when their dialog is opened again."""


def selected_editor(scene: bpy.types.Scene) -> Editor:
    """Return the selected take's review with its corrections, or refuse."""
    return editor_of(listing.required_figure(scene))


def selected_advice(scene: bpy.types.Scene, index: int) -> Advice:
    """Return one of the selected take's corrections as the panel lists them, or refuse."""
    return selected_editor(scene).advice_at(index)


def _selected_pin(scene: bpy.types.Scene, index: int) -> Pin:
    if index >= len(pins := selected_editor(scene).feedback.pins):
        raise Refusal("That note is no longer in the list. Choose it again.")
    return pins[index]


def save_change(scene: bpy.types.Scene, change: Callable[[Editor], Review]) -> None:
    """Change the selected take's review in the studio, and show it. A correction that is looping follows."""
    shown, staging = selected_editor(scene), staging_of(scene)
    looping = next((each for each in shown.feedback.advice if staging.focus and each.caption == staging.caption), None)
    change_review(listing.studio_of(scene), listing.active_take(scene).key, shown, change)
    refreshing.refresh(scene)
    if looping:
        advice = selected_editor(scene).feedback.advice
        same = next((each for each in advice if (each.start, each.part) == (looping.start, looping.part)), None)
        update_staging(scene, caption=same.caption if same else "", part=same.part if same else "")
    stage.arrange(scene, move_view=bool(staging.focus))


class OnReview:
    """Makes an operator need a take of the studio on stage. Ctrl+Z does not reach the studio, so it has no undo."""

    bl_options: set[str] = set()

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return listing.needs_figure(scene) or (
            ""
            if listing.active_take(scene).key
            else "Keep this take in your studio first, which is where your say is kept"
        )


class WordsDialog(OnReview, Dialog):
    """Makes an operator ask for some words, with the cursor ready in the field."""

    layout: Any
    verb, width = "Save", 560

    words: StringProperty(
        name="Words", description="What the student will read", maxlen=4 * LONGEST_WORDS, options=ONCE
    )

    def _subject(self, scene: bpy.types.Scene) -> tuple[object, ...]:
        return self.bl_label, listing.active_take(scene).take_id, getattr(self, "index", None)

    def present_words(self, scene: bpy.types.Scene) -> str:
        """Return the words to start from."""
        return ""

    def prepare(self, scene: bpy.types.Scene) -> None:
        set_playing(False)
        self.words = _refused.pop(self._subject(scene), "") or self.present_words(scene)

    def execute(self, context: bpy.types.Context) -> set[str]:
        subject, outcome = self._subject(context.scene), super().execute(context)
        _refused.clear()
        if "CANCELLED" in outcome:
            _refused[subject] = self.words
        return outcome

    def draw_words(self, placeholder: str) -> None:
        row = self.layout.row()
        row.activate_init, row.scale_y = True, 1.3
        row.prop(self, "words", text="", placeholder=translated(placeholder))


class CHOREOSCOPE_OT_strike_correction(OnReview, BaseOperator, bpy.types.Operator):
    bl_idname, bl_label = "choreoscope.strike_correction", "Strike Out"

    index: IntProperty(min=0, options=HIDDEN)
    restore: BoolProperty(options=HIDDEN)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        if properties.restore:
            return translated("Give the student this correction after all")
        return translated("Leave this correction out of the video and the page. The score does not change")

    def run(self, scene: bpy.types.Scene) -> None:
        save_change(scene, lambda editor: editor.strike(self.index, not self.restore))


class CHOREOSCOPE_OT_reword_correction(WordsDialog, bpy.types.Operator):
    """Say this correction in your own words"""

    bl_idname, bl_label = "choreoscope.reword_correction", "Reword"

    index: IntProperty(min=0, options=HIDDEN)

    def present_words(self, scene: bpy.types.Scene) -> str:
        advice = selected_advice(scene, self.index)
        return advice.words or translated(advice.cue)

    def draw(self, context: bpy.types.Context) -> None:
        self.draw_words("")
        found = selected_advice(context.scene, self.index)
        words = (
            Message("Leave it empty to go back to: {cue}", cue=found.correction.cue)
            if found.is_found and found.correction
            else ""
        )
        paragraph(self.layout, words or "Leave it empty to delete it.", faint=True)

    def run(self, scene: bpy.types.Scene) -> None:
        advice = selected_advice(scene, self.index)
        # The judge's own words stay the judge's, so that they still reach a student in another language.
        is_unchanged = not advice.words and self.words.strip() == translated(advice.cue)
        save_change(scene, lambda editor: editor.reword(self.index, "" if is_unchanged else self.words))


class CHOREOSCOPE_OT_move_correction(OnReview, BaseOperator, bpy.types.Operator):
    """Move this correction. The student gets them in this order"""

    bl_idname, bl_label = "choreoscope.move_correction", "Move Correction"

    index: IntProperty(min=0, options=HIDDEN)
    steps: IntProperty(default=-1, options=HIDDEN)

    def run(self, scene: bpy.types.Scene) -> None:
        save_change(scene, lambda editor: editor.move(self.index, self.steps))


class CHOREOSCOPE_OT_add_correction(WordsDialog, bpy.types.Operator):
    """Add a correction of your own, at the moment that the stage is showing"""

    bl_idname, bl_label = "choreoscope.add_correction", "Add Correction"

    part: EnumProperty(
        name="Ring",
        description="The part of the body to draw a ring round",
        items=[("NONE", "No Ring", ""), *((part, part.replace("_", " ").title(), "") for part in PARTS)],
        options=ONCE,
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.row(align=True).prop(self, "part", expand=True)
        self.draw_words("What the dancer should do here")

    def run(self, scene: bpy.types.Scene) -> None:
        figure, part = listing.required_figure(scene), "" if self.part == "NONE" else self.part
        time, view = playhead_in(scene, figure), shown_view(figure, staging_of(scene))
        save_change(scene, lambda editor: editor.add(self.words, time, part, view))


class CHOREOSCOPE_OT_praise(WordsDialog, bpy.types.Operator):
    """Write a word of praise, which the student's video and page begin with"""

    bl_idname, bl_label = "choreoscope.praise", "Praise"

    def present_words(self, scene: bpy.types.Scene) -> str:
        return selected_editor(scene).review.praise

    def draw(self, context: bpy.types.Context) -> None:
        self.draw_words("What the dancer did well")

    def run(self, scene: bpy.types.Scene) -> None:
        save_change(scene, lambda editor: editor.praise(self.words))


class CHOREOSCOPE_OT_pin_note(WordsDialog, bpy.types.Operator):
    """Write a note on one moment. The student's video stops there to show it"""

    bl_idname, bl_label = "choreoscope.pin_note", "Pin Note"

    index: IntProperty(description="Which note to change; below 0 for that at the playhead", default=-1, options=HIDDEN)

    def _pin(self, scene: bpy.types.Scene) -> Pin:
        if self.index >= 0:
            return _selected_pin(scene, self.index)
        time = playhead_in(scene, figure := listing.required_figure(scene))
        return editor_of(figure).pin_near(time) or Pin(time, view=shown_view(figure, staging_of(scene)))

    def present_words(self, scene: bpy.types.Scene) -> str:
        return self._pin(scene).words

    def draw(self, context: bpy.types.Context) -> None:
        self.draw_words("What the dancer should notice here")

    def run(self, scene: bpy.types.Scene) -> None:
        pin = self._pin(scene)
        save_change(scene, lambda editor: editor.note(pin, self.words))


class CHOREOSCOPE_OT_show_pin(OnReview, BaseOperator, bpy.types.Operator):
    """Go to this moment"""

    bl_idname, bl_label = "choreoscope.show_pin", "Show Note"

    index: IntProperty(min=0, options=HIDDEN)

    def run(self, scene: bpy.types.Scene) -> None:
        pin = _selected_pin(scene, self.index)
        stop_at(scene, listing.required_figure(scene), pin.time, pin.view)


class CHOREOSCOPE_OT_erase_pin(OnReview, BaseOperator, bpy.types.Operator):
    bl_idname, bl_label = "choreoscope.erase_pin", "Erase"

    index: IntProperty(min=0, options=HIDDEN)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        return translated("Erase the last line that was drawn here; or, once there is none, the note")

    def run(self, scene: bpy.types.Scene) -> None:
        pin = _selected_pin(scene, self.index)
        save_change(scene, lambda editor: editor.erase(pin))
