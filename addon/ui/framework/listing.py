"""Keeps the sidebar's lists in step with the studio folder and the stage, which are where the facts live."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ....engine.compare.template import Template
from ....engine.errors import Refusal, explain
from ....engine.jobs.takes import LabelledTake, TakeRef
from ....engine.messages import Message, comma_list
from ....engine.studio.names import name_key
from ....engine.studio.studio import Studio
from ...language import current_language, translated
from ...scene import stage
from ...scene.figure import Figure, dancers, figures, find_figure, standard_figure
from .preferences import default_studio, sample_studio
from .sidebar import TAB
from .task import STATUS, open_areas, redraw

LABELS = ("dancer", "action", "date", "standard")
_WATCH_SECONDS = 0.7
_filling: list[bool] = []


def is_filling() -> bool:
    """Say whether a change to a list is ours, and not the user's."""
    return bool(_filling)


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
    return Template.unpack(standard_path(scene))


def listed_takes(scene: bpy.types.Scene) -> list[Any]:
    """List the entries that the choice of action leaves in view."""
    action = scene.choreoscope.action
    return [entry for entry in scene.choreoscope.takes if not action or entry.action == action or not entry.key]


def take_ref(scene: bpy.types.Scene, entry: Any) -> TakeRef:
    """Refer to an entry's take, as it is on stage or else by its file."""
    figure = find_figure(scene, entry.figure) if entry.figure else None
    return figure.packed("take") if figure else studio_of(scene).folder / str(entry.key)


def labelled_take(scene: bpy.types.Scene, entry: Any) -> LabelledTake:
    """Refer to an entry's take, with its labels."""
    return LabelledTake(take_ref(scene, entry), entry.dancer, entry.action, entry.key)


def remove_figures(scene: bpy.types.Scene, entries: Iterable[Any]) -> None:
    """Take these entries' figures off the stage."""
    for entry in entries:
        if entry.figure and (figure := find_figure(scene, entry.figure)):
            figure.remove()


def music_starts(scene: bpy.types.Scene) -> dict[str, float | None]:
    """Look up how far into the music each figure from the studio was recorded, by its uid."""
    studio = studio_of(scene)
    listed = any(entry.key for entry in scene.choreoscope.takes)  # A sheet that cannot be read lists nothing.
    starts = {studio.key(row.file): row.music_start for row in (studio.rows() if listed else ())}
    return {figure.uid: starts.get(figure.source) for figure in dancers(scene)}


def select_take(scene: bpy.types.Scene, **wanted: str) -> None:
    """Select the entry whose attributes have these values."""
    for index, entry in enumerate(scene.choreoscope.takes):
        if all(getattr(entry, name) == value for name, value in wanted.items()):
            scene.choreoscope.take_index = index


def select_standard(scene: bpy.types.Scene, name: str) -> None:
    """Select the standard of this name."""
    for index, entry in enumerate(scene.choreoscope.standards):
        if name_key(entry.name) == name_key(name):
            scene.choreoscope.standard_index = index


def _stamps(scene: bpy.types.Scene) -> tuple[str, str]:
    """Make short texts that change whenever the files or the language, or the figures on stage, do."""
    studio, times = studio_of(scene), []
    for path in (studio.sheet, studio.library.folder, studio.network, studio.roster):
        with suppress(OSError):
            times.append(path.stat().st_mtime_ns)
    return f"{studio.folder} {times} {current_language()}", " ".join(figure.uid[:6] for figure in figures(scene))


def refresh(scene: bpy.types.Scene) -> None:
    """Fill the lists again from the studio and the stage."""
    lists, studio = scene.choreoscope, studio_of(scene)
    _filling.append(True)
    try:
        lists.files_stamp, lists.stage_stamp = _stamps(scene)
        lists.has_network, lists.has_roster = studio.network.exists(), studio.roster.exists()
        lists.has_videos, lists.grids = studio.videos.exists(), lists.grids if studio.report.exists() else ""
        _fill_takes(scene, studio)
        _fill_standards(scene, studio)
    finally:
        _filling.pop()


def _fill_takes(scene: bpy.types.Scene, studio: Studio) -> None:
    try:
        rows = {studio.key(row.file): row for row in studio.rows()}
        scene.choreoscope.enrolled, studio_uid = json.dumps(studio.learned_from(studio.roster)), studio.uid()
    except (Refusal, OSError) as error:
        rows, studio_uid, STATUS.problems = {}, "", [explain(error)]
    lists, active = scene.choreoscope, active_take(scene)
    selected = active and (active.key, active.figure)
    guesses = {entry.key or entry.figure: entry.suggestion for entry in lists.takes}
    on_stage = dancers(scene)
    # A key alone could name a different take in another studio.
    staged = {f.source: f for f in on_stage if f.studio == studio_uid}
    lists.takes.clear()
    for figure in (each for each in on_stage if each.source not in rows or each not in staged.values()):
        _add_entry(lists, "", figure, figure.summary("take")["name"], figure.labels)
    for key, row in rows.items():
        labels = {name: getattr(row, name) for name in LABELS}
        labels |= {"grade": "" if row.score is None else f"{row.score:g}", "note": row.note}
        _add_entry(lists, key, staged.get(key), row.file.stem, labels)
    lists.take_index = min(lists.take_index, max(len(lists.takes) - 1, 0))
    for index, entry in enumerate(lists.takes):
        entry.suggestion = guesses.get(entry.key or entry.figure, "")
        if selected and (entry.key == selected[0] != "" or entry.figure == selected[1] != ""):
            lists.take_index = index
    if lists.action not in {entry.action for entry in lists.takes}:
        lists.action = ""


def _add_entry(lists: Any, key: str, figure: Figure | None, name: str, labels: dict[str, Any]) -> None:
    entry = lists.takes.add()
    entry.name, entry.key, entry.figure = name, key, figure.uid if figure else ""
    for label, value in labels.items():
        setattr(entry, label, value)
    comparison = figure.summary("comparison") if figure else None
    entry.score = "" if not comparison else "–" if comparison["score"] is None else f"{comparison['score']:.0f}"
    if figure:
        figure.label = entry.dancer or name
        figure.labels = {label: getattr(entry, label) for label in LABELS}


def _fill_standards(scene: bpy.types.Scene, studio: Studio) -> None:
    lists, on_stage = scene.choreoscope, standard_figure(scene)
    selected = active_standard(scene).name if active_standard(scene) else ""
    templates = studio.library.contents(lambda problem: None if problem in STATUS.problems else STATUS.note(problem))
    lists.standards.clear()
    for path, template in sorted(templates.items(), key=lambda item: item[1].is_synthetic):
        entry = lists.standards.add()
        entry.name, entry.file, entry.synthetic = template.name, path.name, template.is_synthetic
        entry.on_stage = bool(
            on_stage and on_stage.label == template.name and on_stage.packed("template") == template.pack()
        )
        entry.about = translated(_describe_standard(template))
    lists.standard_index = 0
    select_standard(scene, selected)


def _describe_standard(template: Template) -> Message:
    details = [Message("{seconds:.0f} s", seconds=template.take.seconds), Message(template.strictness.title())]
    if template.beat:
        details.append(Message("{tempo:g} bpm", tempo=template.beat.tempo))
    details += [Message(word) for word, has in (("music", template.music), ("synthetic", template.is_synthetic)) if has]
    phrases = comma_list(phrase.name for phrase in template.phrases) or Message("none yet")
    return Message("{details}.\nPhrases: {phrases}.", details=comma_list(details), phrases=phrases)


def update_scene(scene: bpy.types.Scene, **changes: Any) -> None:
    """Show any change: in the lists first, because they name the figures, and then on the stage."""
    refresh(scene)
    stage.arrange(scene, **changes)


def watch() -> float:
    """Notice a sheet edited elsewhere, a dancer deleted in the viewport, an undo, and a change of language."""
    scene = bpy.context.scene
    if not scene or STATUS.task:
        return _WATCH_SECONDS
    lists = scene.choreoscope
    if not (lists.files_stamp or _is_sidebar_open()):
        return _WATCH_SECONDS
    files, on_stage = _stamps(scene)
    if (files, on_stage) != (lists.files_stamp, lists.stage_stamp):
        refresh(scene)
        if on_stage or scene.get(stage.IS_SET_UP):
            stage.arrange(scene, move_view=False)
        redraw()
    return _WATCH_SECONDS


def _is_sidebar_open() -> bool:
    """Say whether our tab is showing. Until it is, a file that has nothing to do with dance is left untouched."""
    return any(r.type == "UI" and r.active_panel_category == TAB for area in open_areas() for r in area.regions)
