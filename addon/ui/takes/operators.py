"""Operators on the list of takes."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty

from ....engine.errors import Refusal
from ....engine.formats.sheet import SheetRow
from ....engine.jobs.intake import add_folder, keep_take, trim_take
from ....engine.jobs.sample import make_sample_class
from ....engine.messages import Message
from ....engine.studio.starter import FEATURED
from ....engine.studio.studio import Studio
from ...language import translated
from ...scene import stage
from ...scene.figure import find_figure
from ..framework import listing
from ..framework.preferences import sample_studio
from ..framework.sidebar import open_sidebar
from ..framework.steps import change_studio, leave_sample_class, put_on_stage, show_new_dancers
from ..framework.task import HIDDEN, ONCE, BaseOperator, Dialog, FileDialog, Steps, Task, in_worker

_MOST_SHOWN = 60


class CHOREOSCOPE_OT_load_sample_class(Task, bpy.types.Operator):
    """Try everything on a made-up class. Its dancers are synthetic, and your own studio is not touched"""

    bl_idname, bl_label = "choreoscope.load_sample_class", "Load Sample Class"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        sample = Studio(sample_studio())
        keys = [sample.key(row.file) for row in (yield from in_worker(make_sample_class, sample))]
        if not listing.is_sample(scene):
            scene.choreoscope.own_studio = scene.choreoscope.studio
            change_studio(scene, str(sample_studio()))
        listing.refresh(scene)
        scene.choreoscope.action, scene.choreoscope.step = FEATURED, "COMPARE"
        open_sidebar()
        staged = {entry.key for entry in scene.choreoscope.takes if entry.figure}
        yield from put_on_stage(scene, [key for key in keys if key not in staged])


class CHOREOSCOPE_OT_add_folder(FileDialog, Task, bpy.types.Operator):
    """Copy a folder of recordings into your studio. Dancer, action and date are read from the files' names"""

    bl_idname, bl_label = "choreoscope.add_folder", "Add Folder"

    directory: StringProperty(subtype="DIR_PATH", options=HIDDEN)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        if not self.directory:
            raise Refusal("No folder was chosen. Choose the folder that holds the recordings.")
        yield from leave_sample_class(scene)
        studio = listing.studio_of(scene)
        added = yield from in_worker(add_folder, studio, Path(bpy.path.abspath(self.directory)))
        listing.refresh(scene)
        keys = {studio.key(row.file) for row in added}
        entries = [entry for entry in scene.choreoscope.takes if entry.key in keys]
        self.inform(Message("Added {number} takes", number=len(entries)))
        if entries:
            scene.choreoscope.step = "STANDARD"
            scene.choreoscope.action = action = entries[0].action
            yield from put_on_stage(scene, [entry.key for entry in entries if entry.action == action][:4])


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
            by_date = sorted(listing.listed_takes(scene), key=lambda entry: entry.date)
            chosen = list({entry.dancer or entry.name: entry for entry in by_date if entry.key}.values())
            if len(chosen) > _MOST_SHOWN:
                raise Refusal(
                    "That is {number} takes. Choose an action, to show up to {limit}.",
                    number=len(chosen),
                    limit=_MOST_SHOWN,
                )
            leaving = [entry for entry in takes if entry not in chosen]
        else:
            chosen = [takes[self.index]] if self.which == "ONE" else []
            leaving = chosen or list(takes)
        listing.remove_figures(scene, (entry for entry in leaving if entry.key))
        yield from put_on_stage(scene, [entry.key for entry in chosen if not entry.figure])


class CHOREOSCOPE_OT_keep_takes(Task, bpy.types.Operator):
    """Save the imported takes in your studio, where the network and identification can learn from them"""

    bl_idname, bl_label = "choreoscope.keep_takes", "Keep Imported Takes in Studio"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return "" if any(not entry.key for entry in scene.choreoscope.takes) else "Import a take first"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        imported = [entry for entry in scene.choreoscope.takes if not entry.key]
        labels = {entry.figure: {name: getattr(entry, name) for name in listing.LABELS} for entry in imported}
        yield from leave_sample_class(scene)
        studio = listing.studio_of(scene)
        for index, uid in enumerate(labels):
            if figure := find_figure(scene, uid):
                row = keep_take(studio, figure.take(), SheetRow(Path(), **labels[uid]))
                figure.source, figure.studio = studio.key(row.file), studio.uid()
            yield index / len(labels), "Saving takes"
        listing.update_scene(scene)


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
        whole = listing.required_figure(scene)
        studio, key = listing.studio_of(scene), listing.active_take(scene).key
        take, new_key = trim_take(whole.take(), self.start, self.end, studio, key)
        figure = stage.add_take(scene, take, whole.label)
        figure.source, figure.studio = new_key, studio.uid() if key else ""
        figure.labels, figure.order = whole.labels, whole.order
        whole.remove()
        yield from show_new_dancers(scene, figure.uid)


class CHOREOSCOPE_OT_open_sheet(BaseOperator, bpy.types.Operator):
    """Edit the list in your spreadsheet program. Save it as CSV UTF-8, and the list here follows"""

    bl_idname, bl_label = "choreoscope.open_sheet", "Open as Spreadsheet"
    bl_options: set[str] = set()

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return "" if any(entry.key for entry in scene.choreoscope.takes) else "Add takes to the studio first"

    def run(self, scene: bpy.types.Scene) -> None:
        bpy.ops.wm.path_open(filepath=str(listing.studio_of(scene).sheet))
