"""Operators that make a team's take, and that break one up."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.props import CollectionProperty, StringProperty

from ....engine import formats
from ....engine.jobs.groups import add_group, join_recording, split_group
from ....engine.studio.class_list import in_class
from ...scene import stage
from ..framework import listing, refreshing
from ..framework.sidebar import open_sidebar
from ..framework.steps import leave_sample_class, put_on_stage
from ..framework.task import HIDDEN, FileDialog, Steps, Task, in_worker
from ..framework.teams import selected_team
from ..takes.importing import ReadingSettings, chosen_recordings


def _show_alone(scene: bpy.types.Scene, take_ids: Sequence[str]) -> Steps:
    """Put these takes on stage in place of the studio's others, since a team needs the room."""
    lists = scene.choreoscope
    listing.remove_figures(scene, (entry for entry in lists.takes if entry.key))
    stage.set_standard(scene, None)
    refreshing.refresh(scene)
    entries = [entry for entry in lists.takes if entry.take_id in take_ids]
    lists.action, lists.step = entries[0].action, "TEAM"
    yield from put_on_stage(scene, [entry.key for entry in entries])


class CHOREOSCOPE_OT_add_team(ReadingSettings, FileDialog, Task, bpy.types.Operator):
    """Add a pair or a team to your studio: one video or recording with everybody in it, or a file for each partner"""

    bl_idname, bl_label = "choreoscope.add_team", "Add a Team"

    filepath: StringProperty(subtype="FILE_PATH", options=HIDDEN)
    directory: StringProperty(subtype="DIR_PATH", options=HIDDEN)
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=HIDDEN)
    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in formats.SUFFIXES), options={"HIDDEN"})

    def steps(self, scene: bpy.types.Scene) -> Steps:
        paths, class_name = chosen_recordings(self), "" if listing.is_sample(scene) else scene.choreoscope.class_name
        open_sidebar()
        yield from leave_sample_class(scene)
        ids = yield from in_worker(add_group, listing.studio_of(scene), paths, self.reading(), class_name)
        yield from _show_alone(scene, ids)


def team_name(entry: Any) -> str:
    """Name the team of an entry in the studio, with its action and date."""
    return ", ".join(dict.fromkeys(filter(None, (entry.together, entry.action, entry.date))))


def studio_teams(scene: bpy.types.Scene) -> list[Any]:
    """List one entry from each team's take of the chosen class."""
    lists = scene.choreoscope
    return list({e.together: e for e in lists.takes if e.key and e.together and in_class(e, lists.class_name)}.values())


class CHOREOSCOPE_OT_show_team(Task, bpy.types.Operator):
    """Put this team on stage by itself"""

    bl_idname, bl_label = "choreoscope.show_team", "Show Team"

    together: StringProperty(options=HIDDEN)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        if ids := [entry.take_id for entry in scene.choreoscope.takes if entry.together == self.together != ""]:
            yield from _show_alone(scene, ids)


class CHOREOSCOPE_MT_teams(bpy.types.Menu):
    bl_label, bl_description = "Choose a Team", "The takes of pairs and teams in your studio"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        for entry in studio_teams(context.scene):
            settings = self.layout.operator(CHOREOSCOPE_OT_show_team.bl_idname, text=team_name(entry), translate=False)
            settings.together = entry.together


class CHOREOSCOPE_OT_join_team(Task, bpy.types.Operator):
    """Make one team of the people in the selected take's recording. A trim or a turn is undone"""

    bl_idname, bl_label = "choreoscope.join_team", "Make Its People a Team"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        entry = listing.active_take(scene)
        is_shared = entry and entry.key and (entry.bodies > 1 or entry.is_chosen)
        return "" if is_shared else "Select a take on stage in which several people were seen"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        ids = yield from in_worker(join_recording, listing.studio_of(scene), listing.active_take(scene).take_id)
        yield from _show_alone(scene, ids)


class CHOREOSCOPE_OT_split_team(Task, bpy.types.Operator):
    """Treat the dancers of the selected team as soloists again"""

    bl_idname, bl_label = "choreoscope.split_team", "Split into Soloists"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return "" if any(entry.key for entry in selected_team(scene)) else "Select a dancer of a team in the list"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        ids = [entry.take_id for entry in selected_team(scene)]
        split_group(listing.studio_of(scene), ids[0])
        yield from _show_alone(scene, ids)
