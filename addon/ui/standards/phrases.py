"""Dividing the standard into phrases at the playhead, and the panel that lists them."""

import math
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ....engine.compare.template import Phrase, Template
from ....engine.errors import Refusal
from ....engine.jobs import phrases as phrasing
from ....engine.messages import Message
from ...language import current_language, translated
from ...scene import stage, timeline
from ...scene.body.nodes import FIRST_FRAME
from ...scene.figure import standard_figure
from ...scene.staging import staging_of
from ..framework import listing, refreshing
from ..framework.sidebar import Panel, button, paragraph
from ..framework.steps import prepare_staged_footage, set_playing
from ..framework.task import HIDDEN, ONCE, BaseOperator, Dialog, Steps, Task, in_worker
from .operators import OnStandard


@lru_cache(maxsize=1)
def _phrases_in(path: Path, stamp: object) -> tuple[Phrase, ...]:
    return Template.unpack(path).phrases


def chosen_phrases(scene: bpy.types.Scene) -> tuple[Phrase, ...]:
    """Return the selected standard's phrases. Its file is opened only when it has changed, so a panel may call this."""
    with suppress(Refusal, OSError):
        if listing.active_standard(scene):
            status = (path := listing.standard_path(scene)).stat()
            return _phrases_in(path, (status.st_mtime_ns, status.st_ino))
    return ()


def standard_playhead(scene: bpy.types.Scene) -> float:
    """Return the seconds into the standard that the stage is showing."""
    return float((scene.frame_current - FIRST_FRAME) * staging_of(scene).speed / timeline.frame_rate(scene))


def save_quickly(scene: bpy.types.Scene, template: Template) -> None:
    """Save a change to the selected standard. Scores against it are dropped, and wait for the next Compare."""
    listing.studio_of(scene).library.update(listing.standard_path(scene), template)
    if listing.active_standard(scene).on_stage:
        stage.revise_standard(scene, template)
    refreshing.update_scene(scene)


def needs_standard_in_view(scene: bpy.types.Scene) -> str:
    """Give the disabled reason of whatever works on the standard at the playhead."""
    entry, figure = listing.active_standard(scene), standard_figure(scene)
    is_shown = entry and entry.on_stage and figure and not figure.body.hide_viewport
    return listing.needs_standard(scene) or ("" if is_shown else "Press Watch the Standard first")


class OnPhrase(OnStandard):
    """Makes an operator change the library, which Ctrl+Z does not reach."""

    bl_options: set[str] = set()


class CHOREOSCOPE_OT_watch_standard(OnStandard, Task, bpy.types.Operator):
    """Show the selected standard alone, to set its phrases or tap its tempo"""

    bl_idname, bl_label = "choreoscope.watch_standard", "Watch the Standard"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        if not listing.active_standard(scene).on_stage:
            stage.set_standard(scene, listing.chosen_template(scene))
            yield from prepare_staged_footage(scene)
        if figure := standard_figure(scene):
            refreshing.update_scene(scene, focus=figure.uid, part="", caption="", focus_view=staging_of(scene).view)
            scene.use_preview_range = False


class CHOREOSCOPE_OT_suggest_phrases(OnPhrase, Task, bpy.types.Operator):
    """Divide the standard into phrases by its movement and its beat. You can then rename and trim them"""

    bl_idname, bl_label = "choreoscope.suggest_phrases", "Suggest Phrases"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if chosen_phrases(context.scene):
            return self.confirm(context, event, Message("Delete these phrases, and suggest new ones?"))
        return self.execute(context)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        template = listing.chosen_template(scene)
        save_quickly(scene, (yield from in_worker(phrasing.with_suggested_phrases, template, current_language())))


class NameDialog(OnPhrase, Dialog):
    """Makes an operator ask for a phrase's name."""

    layout: bpy.types.UILayout
    verb = "Save"

    name: StringProperty(name="Name", description="What you call this phrase in class", options=ONCE)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.activate_init = True
        self.layout.prop(self, "name", text="", placeholder=translated("Its name, or nothing for a number"))


class CHOREOSCOPE_OT_add_phrase(NameDialog, bpy.types.Operator):
    """Begin a new phrase at the moment that the stage is showing"""

    bl_idname, bl_label = "choreoscope.add_phrase", "New Phrase Here"

    disabled_reason = staticmethod(needs_standard_in_view)

    def prepare(self, scene: bpy.types.Scene) -> None:
        set_playing(False)
        phrasing.add_phrase(listing.chosen_template(scene), standard_playhead(scene))  # Refuses before a name is typed.

    def run(self, scene: bpy.types.Scene) -> None:
        template = listing.chosen_template(scene)
        save_quickly(scene, phrasing.add_phrase(template, standard_playhead(scene), self.name, current_language()))


class CHOREOSCOPE_OT_rename_phrase(NameDialog, bpy.types.Operator):
    """Name this phrase"""

    bl_idname, bl_label = "choreoscope.rename_phrase", "Name Phrase"

    index: IntProperty(min=0, options=HIDDEN)

    def prepare(self, scene: bpy.types.Scene) -> None:
        named = filter(phrasing.has_own_name, chosen_phrases(scene)[self.index : self.index + 1])
        self.name = next((phrase.name for phrase in named), "")

    def run(self, scene: bpy.types.Scene) -> None:
        template = listing.chosen_template(scene)
        save_quickly(scene, phrasing.rename_phrase(template, self.index, self.name, current_language()))


class CHOREOSCOPE_OT_trim_phrase(OnPhrase, BaseOperator, bpy.types.Operator):
    """Move this end of the highlighted phrase to the moment that the stage is showing"""

    bl_idname, bl_label = "choreoscope.trim_phrase", "Trim Phrase"

    end: BoolProperty(options=HIDDEN)

    disabled_reason = staticmethod(needs_standard_in_view)

    def run(self, scene: bpy.types.Scene) -> None:
        save_quickly(scene, phrasing.trim_phrase(listing.chosen_template(scene), standard_playhead(scene), self.end))


class CHOREOSCOPE_OT_remove_phrase(OnPhrase, BaseOperator, bpy.types.Operator):
    """Remove this phrase, by joining it to its neighbour"""

    bl_idname, bl_label = "choreoscope.remove_phrase", "Remove Phrase"

    index: IntProperty(min=0, options=HIDDEN)

    def run(self, scene: bpy.types.Scene) -> None:
        save_quickly(scene, phrasing.remove_phrase(listing.chosen_template(scene), self.index, current_language()))


class CHOREOSCOPE_OT_score_phrase(OnPhrase, BaseOperator, bpy.types.Operator):
    """Whether this phrase is scored and corrected. Turn it off for a bow, or for a passage that dancers make up"""

    bl_idname, bl_label = "choreoscope.score_phrase", "Scored"

    index: IntProperty(min=0, options=HIDDEN)
    scored: BoolProperty(options=HIDDEN)

    def run(self, scene: bpy.types.Scene) -> None:
        save_quickly(scene, phrasing.score_phrase(listing.chosen_template(scene), self.index, self.scored))


class CHOREOSCOPE_OT_go_to_phrase(BaseOperator, bpy.types.Operator):
    """Go to the start of this phrase"""

    bl_idname, bl_label = "choreoscope.go_to_phrase", "Go to Phrase"
    bl_options: set[str] = set()

    index: IntProperty(min=0, options=HIDDEN)

    disabled_reason = staticmethod(listing.needs_standard)

    def run(self, scene: bpy.types.Scene) -> None:
        for phrase in chosen_phrases(scene)[self.index : self.index + 1]:
            frames = phrase.start * timeline.frame_rate(scene) / staging_of(scene).speed
            scene.frame_set(FIRST_FRAME + math.ceil(frames - 1e-6))


def _draw_phrase(row: bpy.types.UILayout, index: int, phrase: Phrase, is_current: bool) -> None:
    icon = "CHECKBOX_HLT" if phrase.scored else "CHECKBOX_DEHLT"
    toggle = row.operator(CHOREOSCOPE_OT_score_phrase.bl_idname, text="", icon=icon)
    toggle.index, toggle.scored = index, not phrase.scored
    when = (
        Message("{start:.1f} to {end:.1f} s", start=phrase.start, end=phrase.end)
        if phrase.scored
        else Message("not scored")
    )
    text = translated(Message("{first}, {rest}", first=phrase.name, rest=when))
    row.operator(CHOREOSCOPE_OT_go_to_phrase.bl_idname, text=text, translate=False, depress=is_current).index = index
    row.operator(CHOREOSCOPE_OT_rename_phrase.bl_idname, text="", icon="GREASEPENCIL").index = index
    row.operator(CHOREOSCOPE_OT_remove_phrase.bl_idname, text="", icon="X").index = index


class CHOREOSCOPE_PT_phrases(Panel, bpy.types.Panel):
    bl_label, step = "Phrases", "STANDARD"

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene, phrases = self.layout, context.scene, chosen_phrases(context.scene)
        figure, is_in_view = standard_figure(scene), not needs_standard_in_view(scene)
        if lack := listing.lacks_standard(scene):  # These would be taken for the class's own phrases.
            paragraph(layout, lack, faint=True)
            button(
                layout, CHOREOSCOPE_OT_watch_standard, Message("Watch {name}", name=listing.active_standard(scene).name)
            )
            return
        if is_in_view and figure and staging_of(scene).focus == figure.uid:
            layout.operator("choreoscope.end_loop", icon="BACK")
        else:
            button(layout, CHOREOSCOPE_OT_watch_standard, icon="HIDE_OFF")
        current = phrasing.phrase_near(phrases, standard_playhead(scene) + 1e-6) if is_in_view else None
        column = layout.column(align=True)
        for index, phrase in enumerate(phrases):
            _draw_phrase(column.row(align=True), index, phrase, index == current)
        column = layout.column(align=True)
        column.operator(CHOREOSCOPE_OT_add_phrase.bl_idname, icon="ADD")
        if phrases:
            row = column.row(align=True)
            row.operator(CHOREOSCOPE_OT_trim_phrase.bl_idname, text="Start It Here").end = False
            row.operator(CHOREOSCOPE_OT_trim_phrase.bl_idname, text="End It Here").end = True
        layout.operator(CHOREOSCOPE_OT_suggest_phrases.bl_idname, icon="SHADERFX")
        if not phrases:
            paragraph(layout, "With phrases, a correction says where in the dance it is.", faint=True)
