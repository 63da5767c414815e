"""Saying who each person in a recording is, from a picture of each."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import bpy
import bpy.utils.previews
import numpy as np
from bpy.props import CollectionProperty, StringProperty

from ....engine.formats import ReadOptions
from ....engine.jobs.revising import required_row
from ....engine.jobs.takes import open_take
from ....engine.jobs.who_is_who import name_people, portraits, rows_of_recording, tidy_names
from ....engine.messages import Message
from ....engine.studio.class_list import names_in
from ...language import translated
from ...scene import stage
from ...scene.figure import Figure, dancers
from ..framework import listing, refreshing
from ..framework.sidebar import button, paragraph, suggestions
from ..framework.steps import put_on_stage, show_new_dancers
from ..framework.task import ONCE, Dialog, Steps, Task, in_worker

_PICTURE_UNITS = {3: 10, 8: 7.5, 15: 5.5, 24: 4.2}
"""How large the pictures are for up to so many people, so that they fit a small laptop."""
_UNIT_PIXELS, _WIDEST = 20, 860


@dataclass
class _Portraits:
    """The pictures of the people who are being named. They are only in memory, and are dropped with the dialog."""

    previews: Any = None
    icons: list[int] = field(default_factory=list)

    def show(self, pictures: list[np.ndarray]) -> None:
        self.drop()
        self.previews = bpy.utils.previews.new()
        for number, picture in enumerate(pictures):
            preview = self.previews.new(str(number))
            preview.image_size = picture.shape[1::-1]
            preview.image_pixels_float.foreach_set(
                np.dstack([picture[::-1] / 255, np.ones(picture.shape[:2])]).astype(np.float32).ravel()
            )
            self.icons.append(preview.icon_id)

    def drop(self) -> None:
        if self.previews is not None:
            bpy.utils.previews.remove(self.previews)
        self.previews, self.icons = None, []


PORTRAITS = _Portraits()


def _recording(scene: bpy.types.Scene) -> tuple[Path, ReadOptions, dict[int, str]]:
    """Return the selected take's recording, how it is read, and the names that its bodies have so far."""
    if (entry := listing.active_take(scene)).key:
        rows = (studio := listing.studio_of(scene)).rows()
        row = required_row(studio, rows, entry.take_id)
        named = {each.reading.body: each.dancer for each in rows_of_recording(rows, row) if each.reading.body}
        # A name from the file's own is a guess, which must not pass for the teacher's answer.
        return row.files[-1], row.reading, named
    record = listing.required_figure(scene).labels["import"]
    named = {body: figure.labels.get("dancer", "") for body, figure in _imports_of(scene, record["file"]).items()}
    return Path(record["file"]), ReadOptions(**record["reading"]), named


def _imports_of(scene: bpy.types.Scene, file: str) -> dict[int, Figure]:
    records = ((figure, figure.labels.get("import", {})) for figure in dancers(scene) if not figure.source)
    return {each["reading"]["body"] or 1: figure for figure, each in records if each.get("file") == file}


def _known_names(person: Any, context: bpy.types.Context, text: str) -> list[str]:
    lists = context.scene.choreoscope
    names = {*json.loads(lists.people), *names_in(context.scene.choreoscope_capture.class_list)}
    return suggestions(sorted(names | {entry.dancer for entry in lists.takes}, key=str.casefold), text)


class PersonEntry(bpy.types.PropertyGroup):
    """One of the people in a recording."""

    dancer: StringProperty(
        name="Dancer",
        description="Choose a name or type a new one. Leave it empty for nobody",
        search=_known_names,
        search_options={"SUGGESTION"},
    )


class CHOREOSCOPE_OT_who_is_who(Task, bpy.types.Operator):
    """See a picture of each person in the selected take's recording, and say who they are"""

    bl_idname, bl_label = "choreoscope.who_is_who", "Who Is Who"
    bl_options: set[str] = set()

    disabled_reason = staticmethod(listing.needs_several_people)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        take_id = listing.active_take(scene).take_id
        PORTRAITS.show((yield from in_worker(portraits, *_recording(scene)[:2])))
        listing.select_take(scene, take_id=take_id)  # The list can be clicked meanwhile.
        if not bpy.app.background:
            bpy.app.timers.register(ask_for_names)  # This task has to end first.


def ask_for_names() -> None:
    """Open the dialog of pictures."""
    with bpy.context.temp_override(window=bpy.context.window or bpy.context.window_manager.windows[0]):
        if bpy.ops.choreoscope.name_people.poll():
            bpy.ops.choreoscope.name_people("INVOKE_DEFAULT", True)


class CHOREOSCOPE_OT_name_people(Dialog, Task, bpy.types.Operator):
    """Make a take of each named person in the selected take's recording"""

    bl_idname, bl_label = "choreoscope.name_people", "Who Is Who"
    bl_options = {"UNDO", "INTERNAL"}
    verb = "Make Their Takes"

    people: CollectionProperty(type=PersonEntry, options=ONCE)

    disabled_reason = staticmethod(listing.needs_several_people)

    def _units(self) -> float:
        return next(units for most, units in _PICTURE_UNITS.items() if len(self.people) <= most)

    def _columns(self) -> int:
        return max(min(len(self.people), int(_WIDEST / _UNIT_PIXELS / (self._units() + 1))), 1)

    def prepare(self, scene: bpy.types.Scene) -> None:
        named = _recording(scene)[2]
        for body in range(1, len(PORTRAITS.icons) + 1):
            self.people.add().dancer = named.get(body, "")
        self.width = round(self._columns() * (self._units() + 1) * _UNIT_PIXELS)

    def draw(self, context: bpy.types.Context) -> None:
        paragraph(self.layout, "Click under each picture, and choose a name or type one.")
        grid = self.layout.grid_flow(row_major=True, columns=self._columns(), even_columns=True)
        for person, icon in zip(self.people, PORTRAITS.icons, strict=False):
            column = grid.column()
            column.template_icon(icon, scale=self._units())
            column.prop(person, "dancer", text="", placeholder="Nobody")
        paragraph(self.layout, "Whoever is left as Nobody gets no take, and loses any that they had from it.")

    def cancel(self, context: bpy.types.Context) -> None:
        PORTRAITS.drop()
        super().cancel(context)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        PORTRAITS.drop()
        entry, names = listing.active_take(scene), [person.dancer for person in self.people]
        if not entry.key:
            yield from _name_imports(scene, tidy_names(names))
            return
        shown = {each.take_id: each.figure for each in scene.choreoscope.takes if each.key}
        ids = name_people(studio := listing.studio_of(scene), entry.take_id, names)
        gone = shown.keys() - {row.take_id for row in studio.rows()}
        listing.remove_figures(scene, [each for each in scene.choreoscope.takes if each.take_id in {*gone, *ids}])
        refreshing.refresh(scene)
        yield from put_on_stage(scene, [each.key for each in scene.choreoscope.takes if each.take_id in ids])


def _name_imports(scene: bpy.types.Scene, named: dict[int, str]) -> Steps:
    (file, reading, _), action = _recording(scene), listing.active_take(scene).action
    figures = {body: figure.uid for body, figure in _imports_of(scene, str(file)).items()}
    for body, name in named.items():
        if body not in figures:
            take = yield from in_worker(open_take, file, replace(reading, body=body))
            figure = stage.add_take(scene, take, name)
            figure.labels, figures[body] = {"action": action}, figure.uid
        for figure in (each for each in dancers(scene) if each.uid == figures[body]):
            figure.labels |= {"dancer": name, "import": listing.import_record(file, replace(reading, body=body))}
    for figure in dancers(scene):
        if figure.uid in {uid for body, uid in figures.items() if body not in named}:
            figure.remove()
    yield from show_new_dancers(scene, figures[min(named)])


def draw_who_is_who(layout: bpy.types.UILayout, scene: bpy.types.Scene) -> None:
    """Ask who is who, if the selected take's recording showed several people and nobody has said."""
    if (entry := listing.active_take(scene)) and entry.bodies > 1 and entry.can_follow and not entry.is_chosen:
        box = layout.box()
        box.label(text=translated(Message("{count} people were in view.", count=entry.bodies)), icon="COMMUNITY")
        button(box, CHOREOSCOPE_OT_who_is_who, "Say Who Is Who")
