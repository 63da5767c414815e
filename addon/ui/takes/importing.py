"""File > Import and drag-and-drop, and File > Export."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, StringProperty

from ....engine import formats
from ....engine.batch import attempt
from ....engine.errors import Refusal
from ....engine.formats.writing import write_take
from ....engine.jobs.takes import load_people
from ....engine.ledger import Origin
from ....engine.messages import Message
from ....engine.studio.names import safe_name
from ....engine.studio.origins import record_conversion
from ....engine.studio.overwriting import require_free
from ....engine.video.decoding import is_video
from ...scene import stage
from ..framework import listing, refreshing
from ..framework.preferences import own_folder
from ..framework.sidebar import open_sidebar, suggestions
from ..framework.steps import prepare_staged_footage
from ..framework.task import HIDDEN, ONCE, STATUS, BaseOperator, FileDialog, Steps, Task, attempt_in_worker

_QUICK_BYTES = 8_000_000
_ENCODINGS = {"cp932": "Japanese", "gb18030": "Simplified Chinese", "cp950": "Traditional Chinese", "cp949": "Korean"}
_ENCODINGS |= {"cp1252": "Western European"}


def _or_automatic(name: str, description: str, labels: dict[str, str]) -> Any:
    items = [("AUTO", "Automatic", "Work it out from the file"), *((key, text, "") for key, text in labels.items())]
    return EnumProperty(name=name, description=description, items=items, options=ONCE)


def _preset_path(name: str) -> Path:
    return own_folder() / "presets" / f"{safe_name(name)}.json"


class ReadingSettings:
    """Gives an operator that opens recordings the settings for reading them, beside the file browser."""

    layout: Any
    switches: tuple[str, ...] = ()
    """The operator's own, which are drawn with these."""

    clean: BoolProperty(name="Clean", description="Repair spikes, jitter, gaps and tilt", default=True, options=ONCE)
    level: BoolProperty(name="Level", description="Turn off to keep the sensor's tilt", default=True, options=ONCE)
    mirror: BoolProperty(name="Mirror", description="For a recorder that swaps left and right", options=ONCE)
    joint_order: _or_automatic(
        "Joint Order", "Which skeleton the file holds", {key: key for key in formats.JOINT_ORDERS}
    )
    joint_names: StringProperty(name="Or Joints", description="Their names in order, with commas between", options=ONCE)
    units: _or_automatic("Units", "What the positions are measured in", {unit: unit for unit in formats.UNITS})
    up: _or_automatic("Up Axis", "Which way is up in the file", {axis: axis.upper() for axis in formats.UP_AXES})
    encoding: _or_automatic("Encoding", "For text that was not saved as Unicode", _ENCODINGS)
    fps: FloatProperty(name="Frame Rate", description="0 uses the file's own clock", min=0, max=1000, options=ONCE)
    preset: StringProperty(
        name="Preset",
        description="Choose saved settings, or type a new name to save these under it",
        search=lambda self, context, text: suggestions(
            (p.stem for p in _preset_path("any").parent.glob("*.json")), text
        ),
        options=ONCE,
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in (*self.switches, "clean", "level", "mirror"):
            self.layout.prop(self, name)
        self.layout.label(text="Only if a message asks for them:")
        for name in ("joint_order", "joint_names", "units", "up", "fps", "encoding", "preset"):
            self.layout.prop(self, name)

    def reading(self) -> formats.ReadOptions:
        """Gather the settings, and save them if they have been given a new preset's name."""
        chosen = {name: getattr(self, name) for name in ("joint_order", "units", "up", "encoding", "fps", "mirror")}
        chosen["joint_order"] = self.joint_names or self.joint_order
        chosen = {name: value for name, value in chosen.items() if value and value != "AUTO"}
        saved = self.preset and _preset_path(self.preset).exists()
        reading = replace(formats.load_preset(_preset_path(self.preset)) if saved else formats.ReadOptions(), **chosen)
        reading = replace(reading, clean=reading.clean and self.clean, level=reading.level and self.level)
        if self.preset and not saved:
            formats.save_preset(reading, _preset_path(self.preset))
        return reading


def chosen_recordings(chooser: Any) -> list[Path]:
    """List the recordings that were chosen in an operator's file browser."""
    folder, names = Path(bpy.path.abspath(chooser.directory)), [file.name for file in chooser.files if file.name]
    if not (names or chooser.filepath or chooser.directory):
        raise Refusal("No file was chosen. Choose one or more recordings.")
    if len(names) > 1 and formats.is_frame_folder(folder):
        return [folder]
    return [folder / name for name in names] or [Path(bpy.path.abspath(chooser.filepath or chooser.directory))]


class CHOREOSCOPE_OT_import_takes(ReadingSettings, FileDialog, Task, bpy.types.Operator):
    """Put videos, or recordings from a Kinect or another body tracker, on stage"""

    bl_idname, bl_label = "choreoscope.import_takes", "Import Takes"
    switches = ("everyone", "together")

    filepath: StringProperty(subtype="FILE_PATH", options=HIDDEN)
    directory: StringProperty(subtype="DIR_PATH", options=HIDDEN)
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=HIDDEN)
    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in formats.SUFFIXES), options={"HIDDEN"})
    everyone: BoolProperty(name="Everyone", description="Every person in view, not only the main one", options=ONCE)
    together: BoolProperty(
        name="Partners", description="The files are people who danced together, one in each", options=ONCE
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return self.execute(context) if self.filepath or self.directory else super().invoke(context, event)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        paths, reading, newest = chosen_recordings(self), self.reading(), ""
        open_sidebar()  # It shows the progress, and Cancel.
        batches = [paths] if self.together else [[path] for path in paths]
        for index, batch in enumerate(batches):
            yield index / len(batches), Message("Importing {name}", name=batch[0].name)
            is_large = sum(path.stat().st_size for path in batch if path.is_file()) > _QUICK_BYTES
            if any(map(is_video, batch)) or (self.is_modal and is_large):
                with STATUS.working_on(batch[0], index, len(batches)):
                    outcome = yield from attempt_in_worker(load_people, batch, reading, self.everyone)
            else:
                outcome = attempt(partial(load_people, batch, reading, self.everyone))
            if people := outcome.value_or_note(STATUS.note):
                newest = (figure := stage.add_take(scene, people[0])).uid
                if len(people) == 1 < people[0].bodies:
                    figure.labels = {"import": listing.import_record(batch[0], reading)}
                for take in people[1:]:
                    stage.add_take(scene, take, group=newest)
        if not newest:
            raise Refusal(STATUS.problems.pop(0))
        yield from prepare_staged_footage(scene)
        open_sidebar()
        refreshing.update_scene(scene, active=newest, focus="")
        listing.select_take(scene, figure=newest)


class CHOREOSCOPE_FH_recordings(bpy.types.FileHandler):
    bl_label = "Choreoscope Take"
    bl_import_operator = CHOREOSCOPE_OT_import_takes.bl_idname
    bl_file_extensions = ";".join(formats.SUFFIXES)

    @classmethod
    def poll_drop(cls, context: bpy.types.Context) -> bool:
        return bool(context.area and context.area.type in ("VIEW_3D", "OUTLINER"))


class CHOREOSCOPE_OT_export_take(FileDialog, BaseOperator, bpy.types.Operator):
    """Save the selected take, cleaned and trimmed. End the name with .csv, .bvh or .trc"""

    bl_idname, bl_label = "choreoscope.export_take", "Export Take"
    bl_options: set[str] = set()

    filepath: StringProperty(subtype="FILE_PATH", options=HIDDEN)
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    disabled_reason = staticmethod(listing.needs_figure)

    def suggested_name(self, scene: bpy.types.Scene) -> str:
        return safe_name(listing.active_take(scene).name) + ".bvh"

    def run(self, scene: bpy.types.Scene) -> None:
        studio, path, figure = listing.studio_of(scene), self.chosen_file(), listing.required_figure(scene)
        recordings = [file for row in attempt(studio.rows).value or () for file in row.files]
        require_free([path], [studio.sheet, *recordings], overwrite=True)  # The file browser has asked.
        STATUS.problems = write_take(figure.take(), path)
        if (entry := listing.active_take(scene)).key:
            record_conversion(path, Origin([entry.take_id]), studio.sheet)


def draw_import_item(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    """Add our line to File > Import."""
    menu.layout.operator(CHOREOSCOPE_OT_import_takes.bl_idname, text="Video or Kinect Recording (Choreoscope)")


def draw_export_item(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    """Add our line to File > Export."""
    menu.layout.operator(CHOREOSCOPE_OT_export_take.bl_idname, text="Choreoscope Take (.csv, .bvh, .trc)")
