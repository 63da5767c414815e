"""Operators on the list of takes."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty

from ....engine.classroom.chronology import in_date_order
from ....engine.errors import Refusal
from ....engine.formats.sheet import SheetRow
from ....engine.jobs.groups import keep_group
from ....engine.jobs.intake import add_folder
from ....engine.jobs.sample import make_sample_class
from ....engine.jobs.sample_videos import FILMED, add_sample_videos
from ....engine.messages import Message
from ....engine.studio.names import counting_key
from ....engine.studio.starter import FEATURED
from ....engine.studio.studio import Studio
from ...language import translated
from ...scene import stage
from ...scene.figure import dancers, find_figure
from ..framework import filling, listing, refreshing
from ..framework.footage import footage_closed
from ..framework.preferences import sample_studio
from ..framework.sidebar import open_sidebar, suggestions
from ..framework.steps import change_studio, leave_sample_class, prepare_staged_footage, put_on_stage
from ..framework.task import (
    HIDDEN,
    ONCE,
    STATUS,
    BaseOperator,
    Dialog,
    FileDialog,
    Steps,
    Task,
    attempt_in_worker,
    in_worker,
    redraw,
)
from .importing import ReadingSettings

_MOST_SHOWN = 60
_FIRST_LOOK = 4
"""How many are shown from a new folder that holds more than any class."""


def _class_property() -> Any:
    return StringProperty(
        name="Class",
        description="Choose one of your classes, or type a new one. With only one class, leave it empty",
        search=lambda self, context, text: suggestions(listing.class_names(context.scene), text),
        options=ONCE,
    )


class CHOREOSCOPE_OT_load_sample_class(Task, bpy.types.Operator):
    """Try everything on a made-up class. Its dancers are synthetic, and your own studio is not touched"""

    bl_idname, bl_label = "choreoscope.load_sample_class", "Load Sample Class"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        rows = yield from in_worker(make_sample_class, Studio(sample_studio()))
        yield from _show_sample(scene, rows, FEATURED, "COMPARE")


class CHOREOSCOPE_OT_load_sample_videos(Task, bpy.types.Operator):
    """Try two synthetic phone videos, of a teacher and a student. Your own studio is not touched"""

    bl_idname, bl_label = "choreoscope.load_sample_videos", "Load Sample Videos"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        rows = yield from in_worker(add_sample_videos, Studio(sample_studio()))
        yield from _show_sample(scene, rows, FILMED, "STANDARD")


def _show_sample(scene: bpy.types.Scene, rows: list[SheetRow], action: str, step: str) -> Steps:
    lists, keys = scene.choreoscope, [Studio(sample_studio()).key(row.file) for row in rows]
    if not listing.is_sample(scene):
        lists.own_studio = lists.studio
        change_studio(scene, str(sample_studio()))
    elif lists.action != action:
        change_studio(scene, lists.studio)
    refreshing.refresh(scene)
    lists.action, lists.step = action, step
    open_sidebar()
    staged = {entry.key for entry in lists.takes if entry.figure}
    yield from put_on_stage(scene, [key for key in keys if key not in staged])


class CHOREOSCOPE_OT_add_folder(ReadingSettings, FileDialog, Task, bpy.types.Operator):
    """Copy a folder of videos or recordings into your studio. Dancer, action and date are read from the files' names"""

    bl_idname, bl_label = "choreoscope.add_folder", "Add Folder"
    switches = ("class_name",)

    directory: StringProperty(subtype="DIR_PATH", options=HIDDEN)
    class_name: _class_property()

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.class_name = "" if listing.is_sample(context.scene) else context.scene.choreoscope.class_name
        return super().invoke(context, event)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        if not self.directory:
            raise Refusal("No folder was chosen. Choose the folder that holds the recordings.")
        yield from leave_sample_class(scene)
        studio = listing.studio_of(scene)
        added, refused = yield from in_worker(
            add_folder, studio, Path(bpy.path.abspath(self.directory)), self.reading(), class_name=self.class_name
        )
        STATUS.problems += refused.values()
        refreshing.refresh(scene)
        ids = {row.take_id for row in added}
        entries = [entry for entry in scene.choreoscope.takes if entry.take_id in ids]
        self.inform(Message("Added {number} takes", number=len(entries)))
        if entries:
            lists, action = scene.choreoscope, entries[0].action
            lists.action, lists.class_name = action, entries[0].class_name
            lists.step = "COMPARE" if action and listing.standard_for(scene, action) else "STANDARD"
            listed = [entry for entry in listing.listed_takes(scene) if entry.take_id in ids and entry.action == action]
            latest = _latest_takes(scene, listed)
            yield from _show_class(scene, latest if len(latest) <= _MOST_SHOWN else latest[:_FIRST_LOOK])


class CHOREOSCOPE_OT_show_takes(Task, bpy.types.Operator):
    bl_idname, bl_label = "choreoscope.show_takes", "Show Takes"

    which: EnumProperty(items=[(name, name.title(), "") for name in ("ONE", "LISTED", "NONE")], options=ONCE)
    index: IntProperty(options=HIDDEN)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        tips = {
            "ONE": "Put this take on stage, or take it off. It stays in the studio",
            "LISTED": "Put each dancer's latest listed take on stage",
            "NONE": "Take all the studio's takes off the stage. They stay in the studio",
        }
        return translated(tips[properties.which])

    def steps(self, scene: bpy.types.Scene) -> Steps:
        takes = scene.choreoscope.takes
        if self.which == "LISTED":
            yield from _show_class(scene, _latest_takes(scene, listing.listed_takes(scene)))
            return
        chosen = listing.with_partners(scene, takes[self.index]) if self.which == "ONE" else []
        missing = [entry.key for entry in chosen if not entry.figure]
        listing.remove_figures(scene, (entry for entry in chosen or takes if entry.key and not missing))
        yield from put_on_stage(scene, missing)


def _latest_takes(scene: bpy.types.Scene, entries: list[Any]) -> list[Any]:
    """Choose each dancer's latest take, among those of the entries that are in the studio, in order of name."""
    listed = {entry.take_id: entry for entry in entries if entry.key}
    by_date = in_date_order([row for row in listing.studio_of(scene).rows() if row.take_id in listed])
    latest = {row.dancer or row.take_id: row for row in by_date}.values()
    STATUS.problems += [row.problem for row in latest if row.problem]
    by_name = sorted(latest, key=lambda row: counting_key(row.dancer or row.file.stem))
    return [listed[row.take_id] for row in by_name if not row.problem]


def _show_class(scene: bpy.types.Scene, chosen: list[Any]) -> Steps:
    """Show these takes and no others of the studio's. If they are of one action, its standard scores them."""
    if len(chosen) > _MOST_SHOWN:
        words = "That is {number} takes. Choose an action, to show up to {limit}."
        raise Refusal(words, number=len(chosen), limit=_MOST_SHOWN)
    listing.remove_figures(scene, (entry for entry in scene.choreoscope.takes if entry.key and entry not in chosen))
    actions, keys = {entry.action for entry in chosen}, [entry.key for entry in chosen if not entry.figure]
    if len(actions) == 1 and all(actions) and (standard := listing.standard_for(scene, *actions)):
        listing.select_standard(scene, standard.name)
        if not standard.on_stage:
            stage.set_standard(scene, listing.chosen_template(scene))
    yield from put_on_stage(scene, keys)


class CHOREOSCOPE_OT_set_class(Dialog, bpy.types.Operator):
    """Put the listed takes that have no class yet in one. To move a single take, change its Class"""

    bl_idname, bl_label = "choreoscope.set_class", "Put in a Class"
    verb = "Save"

    class_name: _class_property()

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return "" if _without_class(scene) else "Every listed take has a class"

    def run(self, scene: bpy.types.Scene) -> None:
        listing.studio_of(scene).label(*_without_class(scene), class_name=self.class_name.strip())
        refreshing.refresh(scene)


def _without_class(scene: bpy.types.Scene) -> list[str]:
    return [entry.take_id for entry in listing.listed_takes(scene) if entry.key and not entry.class_name]


class CHOREOSCOPE_OT_keep_takes(Task, bpy.types.Operator):
    """Save the imported takes in your studio, where the network and identification can learn from them"""

    bl_idname, bl_label = "choreoscope.keep_takes", "Keep Imported Takes in Studio"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return "" if any(not entry.key for entry in scene.choreoscope.takes) else "Import a take first"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        imported = [entry for entry in scene.choreoscope.takes if not entry.key]
        labels = {
            entry.figure: {name: getattr(entry, name) for name in (*filling.LABELS, "take_id")} for entry in imported
        }
        yield from leave_sample_class(scene)
        studio = listing.studio_of(scene)
        for each in labels.values():  # Or they would drop out of the list as they are kept.
            each["class_name"] = each["class_name"] or scene.choreoscope.class_name
        groups = list(dict.fromkeys(figure.group for figure in dancers(scene) if figure.uid in labels))
        for index, group in enumerate(groups):
            if not (takes := {f.uid: f.take() for f in dancers(scene) if f.group == group and f.uid in labels}):
                continue
            members, rows = list(takes.values()), [SheetRow(Path(), **labels[uid]) for uid in takes]
            with STATUS.working_on(Path(members[0].name), index, len(groups)):
                outcome = yield from attempt_in_worker(keep_group, studio, members, rows)
            for uid, row in zip(takes, outcome.value_or_note(STATUS.note) or (), strict=False):
                if figure := find_figure(scene, uid):
                    figure.source, figure.studio = studio.key(row.file), studio.uid()
                    figure.labels = {"take_id": row.take_id}
            yield (index + 1) / len(groups), "Saving takes"
        if any(each["action"] != scene.choreoscope.action for each in labels.values()):
            scene.choreoscope.action = ""
        refreshing.refresh(scene)
        yield from prepare_staged_footage(scene)
        refreshing.update_scene(scene)


class CHOREOSCOPE_OT_delete_take(BaseOperator, bpy.types.Operator):
    """Delete the selected take, and the studio's copy of its recording"""

    bl_idname, bl_label = "choreoscope.delete_take", "Delete Take"
    waits_for_background = True

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return "" if listing.active_take(scene) else "Select a take in the list"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        entry = listing.active_take(context.scene)
        if not entry.key:
            return self.execute(context)
        return self.confirm(context, event, Message("Delete {name} from the studio?", name=entry.name))

    def run(self, scene: bpy.types.Scene) -> None:
        entry = listing.active_take(scene)
        if entry.key:
            with footage_closed(scene):
                listing.studio_of(scene).remove([entry.take_id or entry.key])
        listing.remove_figures(scene, [entry])
        refreshing.update_scene(scene)


class CHOREOSCOPE_OT_open_sheet(BaseOperator, bpy.types.Operator):
    """Edit the list in your spreadsheet program. Each time that you save it there, the list here follows"""

    bl_idname, bl_label = "choreoscope.open_sheet", "Open as Spreadsheet"
    bl_options: set[str] = set()

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return "" if scene.choreoscope.has_sheet else "Add takes to the studio first"

    def run(self, scene: bpy.types.Scene) -> None:
        studio = listing.studio_of(scene)
        if (path := studio.sheet_to_edit()) == studio.sheet:
            STATUS.problems = [Message("Mend {file}, and then choose CSV UTF-8 under Save As.", file=path.name)]
        # Blender cannot tell whether any program opened it.
        STATUS.notice = Message("If nothing opens, open this file in Excel or LibreOffice: {file}", file=path)
        redraw()
        with suppress(RuntimeError):
            if not bpy.app.background:
                bpy.ops.wm.path_open(filepath=str(path))
