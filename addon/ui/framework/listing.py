"""Reads the sidebar's lists of takes and standards: what is listed, what is selected, and what it refers to."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import bpy

from ....engine.compare.template import Template
from ....engine.errors import Refusal
from ....engine.formats import ReadOptions
from ....engine.formats.sheet import SheetRow
from ....engine.jobs.takes import LabelledTake, TakeRef
from ....engine.messages import Message
from ....engine.studio.class_list import in_class
from ....engine.studio.footage import open_template
from ....engine.studio.names import counting_key, name_key
from ....engine.studio.studio import Studio
from ...scene.figure import Figure, dancers, find_figure
from .preferences import default_studio, sample_studio
from .scores import UNSCORED, is_for


def studio_of(scene: bpy.types.Scene) -> Studio:
    """Return the scene's studio, or else the user's usual one."""
    chosen = scene.choreoscope.studio
    return Studio(Path(bpy.path.abspath(chosen)) if chosen else default_studio())


def is_sample(scene: bpy.types.Scene) -> bool:
    """Say whether the scene's studio is the sample class."""
    return studio_of(scene).folder == sample_studio()


def active_take(scene: bpy.types.Scene) -> Any:
    """Return the selected entry of the list of takes, or None."""
    lists = scene.choreoscope
    return lists.takes[lists.take_index] if 0 <= lists.take_index < len(lists.takes) else None


def active_figure(scene: bpy.types.Scene) -> Figure | None:
    """Return the selected take's figure, if it is on stage."""
    entry = active_take(scene)
    return find_figure(scene, entry.figure) if entry and entry.figure else None


def with_partners(scene: bpy.types.Scene, entry: Any) -> list[Any]:
    """List the entries of everybody in an entry's take, itself included."""
    return [each for each in scene.choreoscope.takes if each.together == entry.together] if entry.together else [entry]


def needs_figure(scene: bpy.types.Scene) -> str:
    """Give the disabled reason of whatever works on the selected take's figure."""
    return "" if active_figure(scene) else "Select a take in the list, and open its eye to put it on stage"


def needs_named_take(scene: bpy.types.Scene) -> str:
    """Give the disabled reason of whatever works on the selected take's dancer."""
    entry = active_take(scene)
    return "" if entry and entry.dancer else "Select a take that has a dancer's name"


def needs_dancers(scene: bpy.types.Scene) -> str:
    """Give the disabled reason of whatever works on everyone on stage."""
    return "" if any(entry.figure for entry in scene.choreoscope.takes) else "Put a take on stage first"


def needs_several_people(scene: bpy.types.Scene) -> str:
    """Give the disabled reason of whatever chooses among the people in the selected take's recording."""
    entry = active_take(scene)
    if not active_figure(scene) or entry.bodies < 2:
        return "Select a take on stage in which several people were seen"
    return "" if entry.can_follow else "Import its recording again to choose another person"


def needs_standard(scene: bpy.types.Scene) -> str:
    """Give the disabled reason of whatever works on the selected standard."""
    return "" if active_standard(scene) else "Make a standard first"


def required_figure(scene: bpy.types.Scene) -> Figure:
    """Return the selected take's figure, or refuse."""
    if not (figure := active_figure(scene)):
        raise Refusal(needs_figure(scene))
    return figure


def active_standard(scene: bpy.types.Scene) -> Any:
    """Return the selected entry of the list of standards, or None."""
    lists = scene.choreoscope
    return lists.standards[lists.standard_index] if 0 <= lists.standard_index < len(lists.standards) else None


def standard_path(scene: bpy.types.Scene) -> Path:
    """Return the selected standard's file."""
    return studio_of(scene).library.folder / str(active_standard(scene).file)


def chosen_template(scene: bpy.types.Scene) -> Template:
    """Open the selected standard."""
    return open_template(standard_path(scene))


def class_names(scene: bpy.types.Scene) -> list[str]:
    """List the classes that the takes are in."""
    return sorted({entry.class_name for entry in scene.choreoscope.takes} - {""}, key=counting_key)


def listed_takes(scene: bpy.types.Scene) -> list[Any]:
    """List the entries that the choices of class and action leave in view."""
    lists = scene.choreoscope
    return [e for e in lists.takes if not e.key or (lists.action in ("", e.action) and in_class(e, lists.class_name))]


def in_list_order(scene: bpy.types.Scene, entries: Iterable[Any]) -> list[Any]:
    """Sort entries as the list shows them. Imports come first, and by score, those with none come last."""
    sign = {"NAME": 0, "LOWEST": 1, "HIGHEST": -1}[scene.choreoscope.order]
    by_name = sorted(entries, key=lambda entry: (bool(entry.key), counting_key(entry.shown_name)))
    return sorted(by_name, key=lambda entry: (entry.points == UNSCORED, sign * entry.points)) if sign else by_name


def standard_for(scene: bpy.types.Scene, action: str) -> Any:
    """Find an action's standard, the selected one first; for no action, only that. A starter is no real class's."""
    selected = active_standard(scene)
    found = [each for each in scene.choreoscope.standards if is_for(each, action) or (each == selected and not action)]
    found = [each for each in found if not each.synthetic or each.on_stage or is_sample(scene)]
    return selected if selected in found else next(iter(found), None)


def lacks_standard(scene: bpy.types.Scene) -> str:
    """Say that the selected take's action has no standard, unless the user has put another on stage for it."""
    standard, action = active_standard(scene), getattr(active_take(scene), "action", "")
    if standard and action and not standard.on_stage and not standard_for(scene, action):
        return Message("There is no standard for {action} yet.", action=action)
    return ""


def starred_takes(scene: bpy.types.Scene) -> list[Any]:
    """List the starred entries of one action, the selected take first: its action, or else the one above the list."""
    listed, selected = listed_takes(scene), active_take(scene)
    starred = sorted((entry for entry in listed if entry.standard), key=lambda entry: entry != selected)
    chosen = [selected.action] if selected in listed else []
    if not any(chosen):
        actions = {entry.action for entry in starred}
        chosen += [scene.choreoscope.action] if scene.choreoscope.action else list(actions) if len(actions) == 1 else []
    groups = ([entry for entry in starred if entry.action == action] for action in chosen)
    return next(filter(None, groups), [])


def take_ref(scene: bpy.types.Scene, entry: Any) -> TakeRef:
    """Refer to an entry's take, as it is on stage or else by its file."""
    figure = find_figure(scene, entry.figure) if entry.figure else None
    return figure.packed("take") if figure else studio_of(scene).folder / str(entry.key)


def labelled_takes(scene: bpy.types.Scene, entries: Iterable[Any]) -> list[LabelledTake]:
    """Refer to entries' takes with their labels, each as it is on stage or else by its row."""
    rows = _rows(scene)
    refs = ((e, take_ref(scene, e) if e.figure or e.key not in rows else rows[e.key]) for e in entries)
    return [LabelledTake(ref, entry.dancer, entry.action, entry.take_id) for entry, ref in refs]


def _rows(scene: bpy.types.Scene) -> dict[str, SheetRow]:
    studio, listed = studio_of(scene), any(entry.key for entry in scene.choreoscope.takes)
    return studio.by_key(studio.rows()) if listed else {}  # A sheet that cannot be read lists nothing.


def import_record(file: Path, reading: ReadOptions) -> dict[str, Any]:
    """Describe where an imported take came from, for its figure's labels."""
    return {"file": str(file), "reading": asdict(reading)}


def remove_figures(scene: bpy.types.Scene, entries: Iterable[Any]) -> None:
    """Take these entries' figures off the stage."""
    for entry in entries:
        if entry.figure and (figure := find_figure(scene, entry.figure)):
            figure.remove()


def music_starts(scene: bpy.types.Scene) -> dict[str, float | None]:
    """Look up how far into the music each figure from the studio was recorded, by its uid."""
    starts = {key: row.music_start for key, row in _rows(scene).items()}
    return {figure.uid: starts.get(figure.source) for figure in dancers(scene)}


def select_take(scene: bpy.types.Scene, **wanted: str) -> None:
    """Select the entry whose attributes have these values."""
    for index, entry in enumerate(scene.choreoscope.takes):
        if all(getattr(entry, name) == value for name, value in wanted.items()):
            scene.choreoscope.take_index = index


def select_next(scene: bpy.types.Scene, step: int) -> None:
    """Select the student's take that is `step` further down the list, going round: of those on stage, if any are."""
    listed, selected = in_list_order(scene, listed_takes(scene)), active_take(scene)
    wanted = [entry for entry in listed if not entry.standard] or listed
    ids = {entry.take_id for entry in wanted if entry.figure} or {entry.take_id for entry in wanted}
    stops = [entry for entry in listed if entry.take_id in ids or entry == selected]
    if stops:
        index = stops.index(selected) + step if selected in stops else min(step, 0)
        select_take(scene, take_id=stops[index % len(stops)].take_id)


def select_standard(scene: bpy.types.Scene, name: str) -> None:
    """Select the standard of this name."""
    for index, entry in enumerate(scene.choreoscope.standards):
        if name_key(entry.name) == name_key(name):
            scene.choreoscope.standard_index = index
