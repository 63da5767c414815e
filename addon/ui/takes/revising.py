"""Operators that change the selected take: trim it, turn or level it, or follow somebody else in its recording."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty

from ....engine.classroom.results import others_seen
from ....engine.errors import Refusal
from ....engine.formats import ReadOptions
from ....engine.jobs.groups import require_all_in_view, restore_group
from ....engine.jobs.revising import keep_copy, level_take, mirror_take, restore_original, trim_take
from ....engine.jobs.takes import open_take
from ....engine.messages import Message
from ....engine.motion.take import Take
from ....engine.motion.turning import moved_with, turn_take
from ...scene import stage, timeline
from ...scene.figure import Figure, dancers
from ...scene.posing import clock_of
from ...scene.staging import staging_of
from ..framework import listing, refreshing
from ..framework.sidebar import paragraph
from ..framework.steps import put_on_stage, set_playing, show_new_dancers
from ..framework.task import ONCE, STATUS, Dialog, Steps, Task, in_worker
from ..framework.teams import figures_of, needs_team, selected_team

_QUARTERS = (-90, 0, 90, 180)
_ANGLES = ("tip", "roll", "turn")


def _members(scene: bpy.types.Scene) -> list[Figure]:
    """List the figures of everybody in the selected take, its own first. A team is only ever changed as one."""
    figure, entries = listing.required_figure(scene), listing.with_partners(scene, listing.active_take(scene))
    if len(entries) > 1 and (reason := needs_team(scene)):
        raise Refusal(reason)
    return [figure, *(each for each in figures_of(scene, entries) if each != figure)]


def _keys(scene: bpy.types.Scene) -> list[str]:
    """List the keys of the `_members` in the studio. An imported take's is empty."""
    keys = {entry.figure: entry.key for entry in scene.choreoscope.takes}
    return [keys[figure.uid] for figure in _members(scene)]


def _show_instead(scene: bpy.types.Scene, takes: Sequence[Take], **labels: Any) -> Steps:
    """Put changed takes on stage in the places of the selected take's `_members`."""
    uids = []
    for old, take in zip(_members(scene), takes, strict=True):
        figure = stage.add_take(scene, take, old.label, old.group)
        figure.source, figure.studio, figure.order = old.source, old.studio, old.order
        figure.labels = old.labels | {"reading": ""} | labels
        old.remove()
        uids.append(figure.uid)
    yield from show_new_dancers(scene, uids[0])


class CHOREOSCOPE_OT_trim_take(Dialog, Task, bpy.types.Operator):
    """Make a shorter copy of the selected take, and show it instead. The recording is not changed"""

    bl_idname, bl_label = "choreoscope.trim_take", "Trim Take"
    verb = "Trim"

    start: FloatProperty(name="From (s)", description="Seconds into the take", min=0, options=ONCE)
    end: FloatProperty(name="To (s)", description="Seconds into the take", min=0, default=1e6, options=ONCE)

    disabled_reason = staticmethod(listing.needs_figure)

    def prepare(self, scene: bpy.types.Scene) -> None:
        self.end = listing.required_figure(scene).summary("take")["seconds"]

    def steps(self, scene: bpy.types.Scene) -> Steps:
        takes, studio = [figure.take() for figure in _members(scene)], listing.studio_of(scene)
        require_all_in_view(takes, self.start, self.end)
        pairs = zip(takes, _keys(scene), strict=True)
        yield from _show_instead(scene, [trim_take(take, self.start, self.end, studio, key) for take, key in pairs])


def _degrees(name: str, description: str) -> Any:
    return FloatProperty(name=name, description=description, min=-180, max=180, step=100, precision=0, options=ONCE)


def _quarter_turns(angle: str) -> Any:
    """Declare a row of buttons, each of which sets an angle to so many quarter turns."""
    return EnumProperty(
        items=[(str(degrees), f"{degrees}°", "") for degrees in _QUARTERS],
        get=lambda self: _QUARTERS.index(now) if (now := getattr(self, angle)) in _QUARTERS else -1,
        set=lambda self, index: setattr(self, angle, _QUARTERS[index]),
        options={"HIDDEN", *ONCE},
    )


class CHOREOSCOPE_OT_turn_take(Dialog, Task, bpy.types.Operator):
    """Make a copy of the selected take that is upright, turned or mirrored. The recording is not changed"""

    bl_idname, bl_label = "choreoscope.turn_take", "Turn or Level"
    verb = "Apply"

    mirror: BoolProperty(name="Mirror", description="Swap left and right, as for a selfie camera", options=ONCE)
    how: EnumProperty(
        name="How",
        description="How to find the new direction",
        items=[
            ("FRAME", "Level It from This Frame", "The dancer is standing upright at the current frame"),
            ("ANGLES", "Turn It by Degrees", "Tip, roll or turn the dancer by as much as you say"),
        ],
        options=ONCE,
    )
    tip: _degrees("Tip Forward", "Degrees. Below 0 tips the dancer back")
    tip_quarters: _quarter_turns("tip")
    roll: _degrees("Roll to Their Left", "Degrees. Below 0 rolls the dancer to their right")
    roll_quarters: _quarter_turns("roll")
    turn: _degrees("Turn to Their Left", "Degrees about the vertical. Below 0 turns the dancer to their right")
    turn_quarters: _quarter_turns("turn")

    disabled_reason = staticmethod(listing.needs_figure)

    def prepare(self, scene: bpy.types.Scene) -> None:
        set_playing(False)
        self.mirror = listing.active_take(scene).mirror

    def _flips(self, scene: bpy.types.Scene) -> bool:
        return bool(self.properties.is_property_set("mirror") and self.mirror != listing.active_take(scene).mirror)

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.prop(self, "mirror")
        if self._flips(context.scene):
            paragraph(layout, "Left and right are swapped, in its video too. Nothing else changes.")
            return
        layout.row().prop(self, "how", expand=True)
        if self.how == "FRAME":
            words = "The dancer must be standing upright at frame {frame}. If not, cancel and move to such a frame."
            paragraph(layout, Message(words, frame=context.scene.frame_current))
        for angle in _ANGLES if self.how == "ANGLES" else ():
            column = layout.column(align=True)
            column.prop(self, angle)
            column.row(align=True).prop(self, f"{angle}_quarters", expand=True)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        figure, studio = listing.required_figure(scene), listing.studio_of(scene)
        takes, keys = [each.take() for each in _members(scene)], _keys(scene)
        if self._flips(scene):
            labels = figure.labels
            if "import" in labels:
                labels["import"]["reading"]["mirror"] = self.mirror
                figure.labels = labels
            yield from _show_instead(scene, [mirror_take(t, studio, key) for t, key in zip(takes, keys, strict=True)])
            return
        given = self.tip or self.roll or self.turn
        if self.how == "FRAME" and (self.properties.is_property_set("how") or not given):
            clock = clock_of(figure, staging_of(scene), timeline.frame_rate(scene))
            seconds = clock.times[abs(clock.frames - scene.frame_current).argmin()]
            take = level_take(takes[0], float(seconds))
        elif given:
            take = turn_take(takes[0], self.tip, self.roll, self.turn)
        else:
            return
        turned = [take, *(moved_with(partner, takes[0], take) for partner in takes[1:])]
        for each, key in zip(turned, keys, strict=True):
            if key:
                keep_copy(studio, key, each, "turned")
        yield from _show_instead(scene, turned)


class CHOREOSCOPE_OT_restore_take(Task, bpy.types.Operator):
    """Undo every trim and turn of the selected take, and go back to its recording"""

    bl_idname, bl_label = "choreoscope.restore_take", "Restore Original"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        if not getattr(listing.active_take(scene), "has_original", False):
            return "Select a take of the studio that has been trimmed or turned"
        return listing.needs_figure(scene)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        takes = yield from in_worker(restore_group, listing.studio_of(scene), _keys(scene))
        yield from _show_instead(scene, takes)


class CHOREOSCOPE_OT_show_changed_takes(Task, bpy.types.Operator):
    """Show the takes on stage as the studio now has them"""

    bl_idname, bl_label = "choreoscope.show_changed_takes", "Update Stage"
    bl_options = {"INTERNAL"}  # It follows an undo, and so must not be a step to undo itself.

    def steps(self, scene: bpy.types.Scene) -> Steps:
        lists = scene.choreoscope
        places, lists.outdated = json.loads(lists.outdated), "{}"
        selected = getattr(listing.active_take(scene), "take_id", "")
        entries = [entry for entry in lists.takes if entry.take_id in places and not entry.figure]
        if any(entry.has_original for entry in entries):
            STATUS.notice = Message("Ctrl+Z does not undo a trim or a turn. Press Restore Original, under Class.")
        yield from put_on_stage(scene, [entry.key for entry in entries])
        for figure in dancers(scene):
            figure.order = places.get(figure.labels.get("take_id"), figure.order)
        refreshing.update_scene(scene)
        listing.select_take(scene, take_id=selected)


class CHOREOSCOPE_OT_follow_other(Task, bpy.types.Operator):
    """Show and score the next of the people who were in view. A trim or a turn is undone"""

    bl_idname, bl_label = "choreoscope.follow_other", "Follow Someone Else"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return "Split the team into soloists first" if selected_team(scene) else listing.needs_several_people(scene)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        entry, labels = listing.active_take(scene), listing.required_figure(scene).labels
        body, count, labelled = entry.body % entry.bodies + 1, entry.bodies, {}
        if entry.key:
            take = yield from in_worker(restore_original, listing.studio_of(scene), entry.key, body)
        else:
            reading = replace(ReadOptions(**labels["import"]["reading"]), body=body)
            take = yield from in_worker(open_take, Path(labels["import"]["file"]), reading)
            labelled = {"import": listing.import_record(Path(labels["import"]["file"]), reading)}
        yield from _show_instead(scene, [take], **labelled)
        self.inform(Message("Following person {number} of {total}", number=body, total=count))


def draw_others_seen(layout: bpy.types.UILayout, scene: bpy.types.Scene) -> None:
    """Say that the selected take's recording showed several people, unless it is known who is who."""
    entry = listing.active_take(scene)
    for warning in others_seen(entry.bodies if entry and not entry.is_chosen else 1):
        paragraph(layout, warning, "COMMUNITY")
