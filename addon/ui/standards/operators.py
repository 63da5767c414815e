"""Operators on the library of standards."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ....engine.compare.template import MUSIC_SUFFIXES, STRICTNESS, SUFFIX, Beat, Template, is_unnamed
from ....engine.errors import Refusal
from ....engine.film.source import without_footage
from ....engine.jobs.standards import add_standard, anchor_in_studio, export_standard, with_music
from ....engine.messages import Message, comma_list
from ....engine.motion.skeleton import PARTS
from ....engine.studio.names import safe_name
from ...scene import stage, timeline
from ...scene.figure import Figure, find_figure, standard_figure
from ...scene.posing import clock_of
from ...scene.staging import staging_of
from ..framework import listing, refreshing
from ..framework.sidebar import paragraph
from ..framework.steps import asked_actions, compare_with_staged_standard, leave_sample_class, staged_doubts
from ..framework.task import HIDDEN, ONCE, BaseOperator, Dialog, FileDialog, Steps, Task, in_worker
from ..framework.teams import make_standard_of_team


def _marker_times(scene: bpy.types.Scene, figure: Figure, markers: dict[int, str]) -> dict[float, str]:
    """Convert markers' frames to seconds of the figure's take."""
    clock = clock_of(figure, staging_of(scene), timeline.frame_rate(scene))
    return {
        float(clock.times[max(frame - clock.frames[0], 0)]): name
        for frame, name in markers.items()
        if frame <= clock.frames[-1]
    }


def _save_changes(scene: bpy.types.Scene, template: Template) -> Steps:
    old_name = listing.chosen_template(scene).name
    listing.studio_of(scene).library.update(listing.standard_path(scene), template)
    yield from _show_changed(scene, old_name, template)


def _show_changed(scene: bpy.types.Scene, old_name: str, template: Template) -> Steps:
    """Show a changed standard. If it is on stage, the dancers are compared with it again."""
    if (figure := standard_figure(scene)) and figure.label == old_name:
        asked = asked_actions(scene)
        stage.set_standard(scene, template)
        yield from compare_with_staged_standard(scene, asked)
    refreshing.update_scene(scene, focus="")
    listing.select_standard(scene, template.name)


class OnStandard:
    """Makes an operator need a selected standard."""

    disabled_reason = staticmethod(listing.needs_standard)


class CHOREOSCOPE_OT_make_standard(Dialog, Task, bpy.types.Operator):
    """Average one action's starred takes into a standard"""

    bl_idname, bl_label = "choreoscope.make_standard", "Make Standard"
    verb = "Make"

    name: StringProperty(name="Name", description="Usually the name of the action", options=ONCE)
    overwrite: BoolProperty(
        name="Replace the One of This Name", description="It keeps all that you have set in it", options=ONCE
    )

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        if listing.starred_takes(scene):
            return ""
        if any(entry.standard for entry in listing.listed_takes(scene)):
            return "Select a starred take, or star one of this action"
        return "Star one or more good takes in the list"

    def prepare(self, scene: bpy.types.Scene) -> None:
        first = listing.starred_takes(scene)[0]
        self.name = first.action or first.name

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "name")
        names = [entry.shown_name for entry in listing.starred_takes(context.scene)]
        paragraph(self.layout, Message("From what you starred: {names}.", names=comma_list(names)))
        if (taken := context.scene.choreoscope.standards.get(self.name)) and not taken.synthetic:
            self.layout.prop(self, "overwrite")

    def steps(self, scene: bpy.types.Scene) -> Steps:
        if listing.is_sample(scene) and any(not entry.key for entry in listing.starred_takes(scene)):
            yield from leave_sample_class(scene)
        entries, studio = listing.starred_takes(scene), listing.studio_of(scene)
        name = self.name.strip() or entries[0].action or entries[0].name
        # The markers were placed while watching one take, so the standard keeps that take's time.
        watched = [entry for entry in (listing.active_take(scene), *entries) if entry in entries and entry.figure]
        markers = {at: name for at, name in timeline.user_markers(scene).items() if not is_unnamed(name)}
        figure = find_figure(scene, watched[0].figure) if markers and watched else None
        starts, lead = (_marker_times(scene, figure, markers), entries.index(watched[0])) if figure else ({}, None)
        if len(team := listing.with_partners(scene, entries[0])) > 1:
            roles, figure = [entry.role for entry in team], None
            template = yield from make_standard_of_team(scene, team, roles, name, "", self.overwrite)
        else:
            takes = listing.labelled_takes(scene, entries)
            template = yield from in_worker(add_standard, studio, takes, name, lead, starts, self.overwrite)
        if figure:
            scene.timeline_markers.clear()  # They are phrases now, and must not become the next standard's too.
        scene.choreoscope.step = "COMPARE"
        yield from _show_changed(scene, name, template)


class CHOREOSCOPE_OT_edit_standard(OnStandard, Dialog, Task, bpy.types.Operator):
    """Rename the selected standard, and set how strict it is, which parts matter, and its music"""

    bl_idname, bl_label = "choreoscope.edit_standard", "Standard Settings"
    verb, width = "Save", 380

    name: StringProperty(name="Name", description="What the standard is called", options=ONCE)
    strictness: EnumProperty(
        name="Strictness",
        description="How far a dancer may stray before it counts",
        items=[(name, name.title(), f"Tolerances are multiplied by {slack}") for name, slack in STRICTNESS.items()],
        options=ONCE,
    )
    parts: EnumProperty(
        name="Parts That Matter",
        description="The other parts are neither scored nor corrected",
        items=[(part, part.replace("_", " ").title(), "Score and correct it") for part in PARTS],
        options={"ENUM_FLAG", "SKIP_SAVE"},
    )
    fixed_sides: BoolProperty(
        name="Sides Are Fixed", description="Correct a dancer who does the mirror image", options=ONCE
    )
    keep_unjudged: BoolProperty(
        name="Keep Unjudged Places",
        description="Turn off to judge the whole standard again",
        default=True,
        options=ONCE,
    )
    tempo: FloatProperty(name="Tempo", description="Beats a minute; 0 for none", min=0, max=400, options=ONCE)
    first_beat: FloatProperty(name="First Beat (s)", description="Seconds into the standard", options=ONCE)
    keep_music: BoolProperty(name="Keep Its Music", description="Turn off to remove it", default=True, options=ONCE)
    music_start: FloatProperty(name="Dance Starts (s)", description="Seconds into the music", options=ONCE)

    def _fill_unset(self, template: Template) -> None:
        beat, music = template.beat, template.music
        current = dict[str, Any](name=template.name, strictness=template.strictness, parts=set(template.parts))
        current |= {"fixed_sides": template.sides == "fixed"} | ({"keep_unjudged": True} if template.unjudged else {})
        current |= {"tempo": beat.tempo, "first_beat": beat.first} if beat else {}
        current |= {"music_start": music.start} if music else {}
        for name, value in current.items():
            if not self.properties.is_property_set(name):
                setattr(self, name, value)

    def prepare(self, scene: bpy.types.Scene) -> None:
        self._fill_unset(listing.chosen_template(scene))

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.layout.prop(self, "name")
        self.layout.row().prop(self, "strictness", expand=True)
        with_music = ("keep_music", "music_start") if self.properties.is_property_set("music_start") else ()
        unjudged = ("keep_unjudged",) if self.properties.is_property_set("keep_unjudged") else ()
        self.layout.label(text="Parts That Matter")
        grid = self.layout.grid_flow(row_major=True, columns=2, align=True)
        grid.use_property_split = False
        for part in PARTS:  # One by one, since Blender's own row of them turns the rest off at a click.
            grid.prop_enum(self, "parts", part, icon="CHECKBOX_HLT" if part in self.parts else "CHECKBOX_DEHLT")
        for name in ("fixed_sides", *unjudged, "tempo", "first_beat", *with_music):
            self.layout.column().prop(self, name)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        old = listing.chosen_template(scene)
        self._fill_unset(old)
        if not self.parts:
            raise Refusal("At least one part must matter. Choose one or more.")
        template = replace(
            old,
            name=self.name.strip(),
            strictness=self.strictness,
            parts=tuple(part for part in PARTS if part in self.parts),
            sides="fixed" if self.fixed_sides else "either",
            unjudged=old.unjudged if self.keep_unjudged else (),
            beat=Beat(self.tempo, self.first_beat) if self.tempo else None,
            music=replace(old.music, start=self.music_start) if old.music and self.keep_music else None,
        )
        yield from _save_changes(scene, template)


class CHOREOSCOPE_OT_stop_judging(OnStandard, Task, bpy.types.Operator):
    """Judge nobody on this part at these moments of the standard. Standard Settings can take it back"""

    bl_idname, bl_label = "choreoscope.stop_judging", "Stop Judging It"

    index: IntProperty(min=0, options=HIDDEN)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        template = listing.chosen_template(scene)
        if not listing.active_standard(scene).on_stage or self.index >= len(doubts := staged_doubts(scene)):
            raise Refusal("The standard has changed since this was found. Press Compare again.")
        yield from _save_changes(scene, replace(template, unjudged=(*template.unjudged, doubts[self.index].place)))


class CHOREOSCOPE_OT_anchor_standard(OnStandard, Dialog, Task, bpy.types.Operator):
    """Make this standard's scores stricter or kinder, to match the grades that you gave three or more takes"""

    bl_idname, bl_label = "choreoscope.anchor_standard", "Match My Grades"
    verb = "Match"

    full_marks: FloatProperty(
        name="Grades Are Out Of", description="Your grade for a perfect take", default=100, min=1, precision=0
    )

    def steps(self, scene: bpy.types.Scene) -> Steps:
        studio, template = listing.studio_of(scene), listing.chosen_template(scene)
        yield from _save_changes(scene, (yield from in_worker(anchor_in_studio, studio, template, self.full_marks)))


class CHOREOSCOPE_OT_choose_music(FileDialog, OnStandard, Task, bpy.types.Operator):
    """Give the selected standard its music, which then plays with it and in its videos"""

    bl_idname, bl_label = "choreoscope.choose_music", "Choose Music"

    filepath: StringProperty(subtype="FILE_PATH", options=HIDDEN)
    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in MUSIC_SUFFIXES), options={"HIDDEN"})
    start: FloatProperty(name="Dance Starts (s)", description="Seconds into the music", options=ONCE)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        template = listing.chosen_template(scene)
        template = yield from in_worker(with_music, template, self.chosen_file(), self.start or None)
        yield from _save_changes(scene, template)


class CHOREOSCOPE_OT_set_phrases(Task, bpy.types.Operator):
    """Begin a phrase of the standard on stage at each of the timeline's markers"""

    bl_idname, bl_label = "choreoscope.set_phrases", "Use Markers as Phrases"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        entry = listing.active_standard(scene)
        return "" if entry and entry.on_stage else "Press Compare first, to put this standard on stage"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        if figure := standard_figure(scene):
            stage.arrange(scene, active="")  # The timeline may be showing the actions found in a take.
            markers = {marker.frame: marker.name for marker in scene.timeline_markers}
            template = listing.chosen_template(scene).with_phrases(_marker_times(scene, figure, markers))
            listing.studio_of(scene).library.update(listing.standard_path(scene), template)
            scene.timeline_markers.clear()
            yield from _show_changed(scene, template.name, template)


class CHOREOSCOPE_OT_share_standard(FileDialog, OnStandard, BaseOperator, bpy.types.Operator):
    """Save the selected standard as one file to give to someone. It does not name whose takes it came from"""

    bl_idname, bl_label = "choreoscope.share_standard", "Share Standard"
    bl_options: set[str] = set()

    filepath: StringProperty(subtype="FILE_PATH", options=HIDDEN)
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def suggested_name(self, scene: bpy.types.Scene) -> str:
        return safe_name(listing.active_standard(scene).name) + SUFFIX

    def run(self, scene: bpy.types.Scene) -> None:
        destination = Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), SUFFIX))
        # The file browser has asked about the name that was typed, but not about the same with its ending.
        export_standard(listing.standard_path(scene), destination, overwrite=destination == self.chosen_file())


class CHOREOSCOPE_OT_add_standard(FileDialog, BaseOperator, bpy.types.Operator):
    """Add a standard that someone has shared to your library"""

    bl_idname, bl_label = "choreoscope.add_standard", "Add Shared Standard"

    filepath: StringProperty(subtype="FILE_PATH", options=HIDDEN)
    filter_glob: StringProperty(default=f"*{SUFFIX}", options={"HIDDEN"})

    def run(self, scene: bpy.types.Scene) -> None:
        template = without_footage(Template.unpack(self.chosen_file()))  # It has no say in which files are read.
        listing.studio_of(scene).library.add(template)
        refreshing.refresh(scene)
        listing.select_standard(scene, template.name)


class CHOREOSCOPE_OT_delete_standard(OnStandard, BaseOperator, bpy.types.Operator):
    """Delete the selected standard from the library. The takes that it was made from stay"""

    bl_idname, bl_label = "choreoscope.delete_standard", "Delete Standard"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        name = listing.active_standard(context.scene).name
        return self.confirm(context, event, Message("Delete the standard {name}?", name=name))

    def run(self, scene: bpy.types.Scene) -> None:
        listing.standard_path(scene).unlink()
        if listing.active_standard(scene).on_stage:
            stage.set_standard(scene, None)
        refreshing.update_scene(scene, focus="")
