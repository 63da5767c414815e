"""Operators on the list of takes."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty

from ...engine.errors import Refusal, explain
from ...engine.formats.sheet import SheetRow
from ...engine.motion.take import Take
from ...engine.studio.intake import keep_take, replace_take
from ...engine.studio.starter import FEATURED
from ..language import translated
from ..scene import stage
from ..scene.figure import dancers, find_figure
from ..scene.staging import LONGEST_ROW, staging_of, update_staging
from . import listing
from .comparing import compare_with_staged_standard
from .preferences import sample_studio
from .sidebar import open_sidebar
from .task import STATUS, Action, Job, Steps, Task

MOST_SHOWN_ATONCE = 60


def put_on_stage(scene: bpy.types.Scene, keys: list[str]) -> Steps:
    """Studio takes, which are compared at once if a standard is on stage."""
    studio, newest = listing.studio_of(scene), ""
    names = {entry.key: entry.dancer for entry in scene.choreoscope.takes}
    for index, key in enumerate(keys):
        try:
            (packed,) = yield Job("load", paths=[studio.folder / key], options={}, everyone=False)
        except Refusal as refusal:
            STATUS.problems.append(explain(refusal))
            continue
        figure = stage.add_take(scene, Take.unpack(packed), names.get(key, ""))
        figure.facts["source"], figure.facts["studio"] = key, studio.identity()
        newest = newest or figure.uid
        yield (index + 1) / len(keys), f"Showing take {index + 1} of {len(keys)}"
    if len(dancers(scene)) > LONGEST_ROW >= len(dancers(scene)) - len(keys) and staging_of(scene).layout == "ROW":
        update_staging(scene, layout="GRID")
    yield from compare_with_staged_standard(scene)
    listing.settle(scene, focus="")
    if newest:
        listing.select_take(scene, figure=newest)


def _change_studio(scene: bpy.types.Scene, folder: str) -> None:
    """The last studio's takes and standard leave the stage. Imported takes, which are nowhere else, stay."""
    for entry in scene.choreoscope.takes:
        if entry.key and (figure := find_figure(scene, entry.figure)):
            figure.remove()
    stage.set_standard(scene, None)
    scene.choreoscope.studio = folder


def leave_sample_class(scene: bpy.types.Scene) -> Steps:
    """Real takes never go into the sample's folder, which is removed with the extension."""
    if listing.is_sample(scene):
        _change_studio(scene, scene.choreoscope.own_studio)
    yield Job("starter_library", folder=listing.studio_of(scene).folder)


class CHOREOSCOPE_OT_load_sample_class(Task, bpy.types.Operator):
    """Try everything on a made-up class. Its dancers are synthetic, and your own studio is not touched"""

    bl_idname, bl_label = "choreoscope.load_sample_class", "Load Sample Class"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        keys = yield Job("sample_class", folder=sample_studio())
        if not listing.is_sample(scene):
            scene.choreoscope.own_studio = scene.choreoscope.studio
            _change_studio(scene, str(sample_studio()))
        listing.refresh(scene)
        scene.choreoscope.action, scene.choreoscope.step = FEATURED, "COMPARE"
        open_sidebar()
        staged = {entry.key for entry in scene.choreoscope.takes if entry.figure}
        yield from put_on_stage(scene, [key for key in keys if key not in staged])


class CHOREOSCOPE_OT_add_folder(Task, bpy.types.Operator):
    """Copy a folder of recordings into your studio. Dancer, action and date are read from the files' names"""

    bl_idname, bl_label = "choreoscope.add_folder", "Add Folder"

    directory: StringProperty(subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def steps(self, scene: bpy.types.Scene) -> Steps:
        if not self.directory:
            raise Refusal("No folder was chosen. Choose the folder that holds the recordings.")
        yield from leave_sample_class(scene)
        source = Path(bpy.path.abspath(self.directory))
        outcome = yield Job("add_folder", folder=listing.studio_of(scene).folder, source=source)
        STATUS.problems += outcome["problems"]
        listing.refresh(scene)
        added = [entry for entry in scene.choreoscope.takes if entry.key in set(outcome["added"])]
        self.report({"INFO"}, translated(f"Added {len(added)} takes"))
        if added:
            scene.choreoscope.step = "STANDARD"
            scene.choreoscope.action = action = added[0].action
            yield from put_on_stage(scene, [entry.key for entry in added if entry.action == action][:4])


class CHOREOSCOPE_OT_show_takes(Task, bpy.types.Operator):
    bl_idname, bl_label = "choreoscope.show_takes", "Show Takes"

    which: EnumProperty(items=[(name, name.title(), "") for name in ("ONE", "LISTED", "NONE")], options={"SKIP_SAVE"})
    index: IntProperty(options={"HIDDEN", "SKIP_SAVE"})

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
            if len(chosen) > MOST_SHOWN_ATONCE:
                raise Refusal(f"That is {len(chosen)} takes. Choose an action, to show up to {MOST_SHOWN_ATONCE}.")
            leaving = [entry for entry in takes if entry not in chosen]
        else:
            chosen = [takes[self.index]] if self.which == "ONE" else []
            leaving = chosen or list(takes)
        for entry in leaving:
            if entry.key and (figure := find_figure(scene, entry.figure)):
                figure.remove()
        yield from put_on_stage(scene, [entry.key for entry in chosen if not entry.figure])


class CHOREOSCOPE_OT_keep_takes(Task, bpy.types.Operator):
    """Save the imported takes in your studio, where the network and identification can learn from them"""

    bl_idname, bl_label = "choreoscope.keep_takes", "Keep Imported Takes in Studio"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if any(not entry.key for entry in context.scene.choreoscope.takes) else "Import a take first"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        imported = [entry for entry in scene.choreoscope.takes if not entry.key]
        labels = {entry.figure: {name: getattr(entry, name) for name in listing.LABELS} for entry in imported}
        yield from leave_sample_class(scene)
        studio = listing.studio_of(scene)
        for index, uid in enumerate(labels):
            if figure := find_figure(scene, uid):
                row = keep_take(studio, figure.take(), SheetRow(Path(), **labels[uid]))
                figure.facts["source"], figure.facts["studio"] = studio.key(row.file), studio.identity()
            yield index / len(labels), "Saving takes"
        listing.settle(scene)


class CHOREOSCOPE_OT_trim_take(Task, bpy.types.Operator):
    """Make a shorter copy of the selected take, and show it instead. The recording is not changed"""

    bl_idname, bl_label = "choreoscope.trim_take", "Trim Take"

    start: FloatProperty(name="From (s)", description="Seconds into the take", min=0, options={"SKIP_SAVE"})
    end: FloatProperty(name="To (s)", description="Seconds into the take", min=0, default=1e6, options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return listing.needs_figure(context.scene)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.end = listing.required_figure(context.scene).summary("take")["seconds"]
        return self.ask(context, "Trim")

    def steps(self, scene: bpy.types.Scene) -> Steps:
        whole = listing.required_figure(scene)
        take = whole.take().trimmed(self.start, self.end + 1e-3).noting(f"Trimmed to start at {self.start:.1f} s.")
        studio, key = listing.studio_of(scene), listing.active_take(scene).key
        kept = {"source": replace_take(studio, key, take, self.start), "studio": studio.identity()} if key else {}
        figure = stage.add_take(scene, take, whole.label)
        figure.facts.update(kept)
        figure.facts["labels"], figure.facts["order"], uid = whole.facts["labels"], whole.facts["order"], figure.uid
        whole.remove()
        yield from compare_with_staged_standard(scene)
        listing.settle(scene, focus="")
        listing.select_take(scene, figure=uid)


class CHOREOSCOPE_OT_open_sheet(Action, bpy.types.Operator):
    """Edit the list in your spreadsheet program. Save it as CSV UTF-8, and the list here follows"""

    bl_idname, bl_label = "choreoscope.open_sheet", "Open as Spreadsheet"
    bl_options: set[str] = set()

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if any(entry.key for entry in context.scene.choreoscope.takes) else "Add takes to the studio first"

    def act(self, context: bpy.types.Context) -> None:
        bpy.ops.wm.path_open(filepath=str(listing.studio_of(context.scene).sheet))


CLASSES = (
    CHOREOSCOPE_OT_load_sample_class,
    CHOREOSCOPE_OT_add_folder,
    CHOREOSCOPE_OT_show_takes,
    CHOREOSCOPE_OT_keep_takes,
    CHOREOSCOPE_OT_trim_take,
    CHOREOSCOPE_OT_open_sheet,
)
