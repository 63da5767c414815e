"""Keeps the sidebar's lists in step with the studio folder and the stage, which are where the facts live."""

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import bpy

from ....engine.batch import attempt
from ....engine.compare.template import Template
from ....engine.errors import Refusal, explain
from ....engine.formats import MIRRORED_NOTE, ReadOptions
from ....engine.formats.sheet import SheetRow
from ....engine.jobs.people import dancers_of, update_trial_names
from ....engine.jobs.takes import LabelledTake, TakeRef
from ....engine.messages import Message, comma_list
from ....engine.studio.class_list import in_class
from ....engine.studio.footage import open_template
from ....engine.studio.names import counting_key, name_key
from ....engine.studio.studio import Studio
from ...language import current_language, translated
from ...scene import stage
from ...scene.data import dump_json
from ...scene.figure import Figure, dancers, figures, find_figure, standard_figure
from ...scene.reviews import copy_reviews
from .erased import erasures_stamp, forget_erased
from .footage import relink_figures
from .preferences import default_studio, sample_studio
from .scores import UNSCORED, file_stamp, fill_names, fill_scores, is_for
from .sidebar import TAB
from .task import STATUS, open_areas, redraw

LABELS = ("dancer", "action", "class_name", "date", "standard", "role")
_WATCH_SECONDS = 0.7
_MOST_PROBLEMS = 50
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


def _stamps(scene: bpy.types.Scene) -> tuple[str, str]:
    """Make short texts that change whenever the files or the language, or the figures on stage, do."""
    studio, times = studio_of(scene), []
    folders = studio.library.folder, studio.reviews
    for path in (studio.sheet, *folders, studio.network, studio.roster, *studio.workbooks.files()):
        with suppress(OSError):
            times.append(path.stat().st_mtime_ns)
    return f"{studio.folder} {times} {current_language()}", " ".join(figure.uid[:6] for figure in figures(scene))


def refresh(scene: bpy.types.Scene) -> None:
    """Fill the lists again from the studio and the stage."""
    lists, studio = scene.choreoscope, studio_of(scene)
    _filling.append(True)
    try:
        lists.files_stamp = _stamps(scene)[0]
        lists.has_network, lists.has_roster = studio.network.exists(), studio.roster.exists()
        lists.has_videos, lists.grids = studio.videos.exists(), lists.grids if studio.report.exists() else ""
        rows = _fill_takes(scene, studio)
        _fill_standards(scene, studio)
        fill_names(scene)
        fill_scores(scene, rows)
        lists.stage_stamp = _stamps(scene)[1]
    finally:
        _filling.pop()


def _read_sheet(lists: Any, studio: Studio) -> tuple[dict[str, SheetRow], str]:
    """Return a studio's rows by key and its identity, and fill in what else follows from its sheet."""
    lists.has_sheet = studio.sheet.exists()
    try:
        contents, uid = studio.read(), studio.uid()
        enrolled = attempt(lambda: studio.present_names(studio.roster, contents.register)).value or {}
    except (Refusal, OSError) as error:
        if register := attempt(studio.register).value:
            forget_erased(studio, register)
        lists.sheet_problems, lists.people = dump_json([explain(error)]), "[]"
        return {}, ""
    forget_erased(studio, contents.register)
    for figure in relink_figures(lists.id_data, contents.register):
        _mark_outdated(lists, figure.uid, figure)  # Its proxy is to be made again.
    lists.erasures = erasures_stamp(contents.register)
    lists.sheet_problems, lists.enrolled = (
        dump_json(contents.sheet.problems()[:_MOST_PROBLEMS]),
        json.dumps([*enrolled.values()]),
    )
    if (unused := json.dumps(contents.sheet.unused)) != lists.unused_columns:
        lists.unused_columns, known = unused, STATUS.problems
        STATUS.problems = [*known, *(each for each in contents.sheet.unused_note() if each not in known)]
    people = sorted(map(contents.register.name_of, contents.register.people), key=str.casefold)
    if json.dumps(people) != lists.people or (lists.has_sheet and not people):
        with suppress(Refusal, OSError):  # It may be read-only.
            people = dancers_of(studio)
            update_trial_names(studio)
        lists.people = json.dumps(people)
    return studio.by_key(contents.rows), uid


def _mark_outdated(lists: Any, key: str, figure: Figure) -> None:
    lists.outdated = json.dumps(json.loads(lists.outdated) | {key: figure.order})


def _staged_rows(scene: bpy.types.Scene, rows: dict[str, SheetRow], studio_uid: str) -> dict[str, Figure]:
    """Find each row's figure. One that shows its take as the row no longer reads it is to be replaced."""
    keys, staged = {row.take_id: key for key, row in rows.items()}, {}
    # A key alone could name a different take in another studio, or a later take in this one.
    for figure in (each for each in dancers(scene) if each.studio == studio_uid and each.source):
        labels = figure.labels
        if (key := keys.get(labels["take_id"]) if "take_id" in labels else figure.source) not in rows:
            continue
        reading = ascii((rows[key].file.name, rows[key].options())) + rows[key].together
        if labels.get("reading") in (None, "", reading):
            figure.source, figure.labels, staged[key] = key, labels | {"reading": reading}, figure
            figure.group = f"{studio_uid} {rows[key].together}" if rows[key].together else figure.group
        else:
            _mark_outdated(scene.choreoscope, rows[key].take_id, figure)
            figure.remove()
    return staged


def _group_sizes(scene: bpy.types.Scene) -> Counter[str]:
    """Count the figures of each group, and drop a team's result once one of them has gone, since it holds them."""
    figures = dancers(scene)
    uids = {figure.uid for figure in figures}
    for figure in figures:
        if figure.has("team") and not uids.issuperset(figure.summary("team")["members"]):
            figure.store("team", None)
    return Counter(figure.group for figure in figures)


def _fill_takes(scene: bpy.types.Scene, studio: Studio) -> dict[str, SheetRow]:
    lists, active = scene.choreoscope, active_take(scene)
    selected = active and (active.key, active.figure)
    rows, studio_uid = _read_sheet(lists, studio)
    guesses = {entry.take_id: entry.suggestion for entry in lists.takes}
    staged = _staged_rows(scene, rows, studio_uid)
    sizes, places = _group_sizes(scene), Counter[str]()
    lists.takes.clear()
    for figure in (each for each in dancers(scene) if each not in staged.values()):
        stored, source = figure.labels, figure.labels.get("import")
        labels = {name: stored[name] for name in LABELS if name in stored}
        labels |= {"take_id": stored.get("take_id") or f"t{figure.uid[:12]}", "can_follow": bool(source)}
        body = source and source["reading"]["body"]
        labels |= {
            "together": figure.group if sizes[figure.group] > 1 else "",
            "body": body or 1,
            "is_chosen": bool(body) or sizes[figure.group] > 1,
            "mirror": MIRRORED_NOTE in figure.summary("take")["notes"],
        }
        _add_entry(lists, "", figure, figure.summary("take")["name"], labels)
    for key, row in rows.items():
        labels = {name: getattr(row, name) for name in (*LABELS, "grade", "note", "language", "take_id", "person_id")}
        labels |= {"body": row.reading.body or 1, "can_follow": True, "problem": bool(row.problem)}
        labels |= {
            "has_original": bool(row.original),
            "together": row.together,
            "is_chosen": bool(row.reading.body or row.together),
            "mirror": row.reading.mirror,
        }
        places[row.together] += 1
        name = f"{row.files[-1].stem} {places[row.together]}" if row.together and row.reading.body else row.file.stem
        _add_entry(lists, key, staged.get(key), name, labels)
    lists.take_index = min(lists.take_index, max(len(lists.takes) - 1, 0))
    for index, entry in enumerate(lists.takes):
        entry.suggestion = guesses.get(entry.take_id, "")
        if selected and (entry.key == selected[0] != "" or entry.figure == selected[1] != ""):
            lists.take_index = index
    if lists.action not in {entry.action for entry in lists.takes}:
        lists.action = ""
    if lists.class_name not in class_names(scene):
        lists.class_name = ""
    copy_reviews(scene, studio, {figure: rows[key] for key, figure in staged.items()}, _note_once)
    return rows


def _note_once(problem: str) -> None:
    if problem not in STATUS.problems:
        STATUS.note(problem)


def _add_entry(lists: Any, key: str, figure: Figure | None, name: str, labels: dict[str, Any]) -> None:
    entry = lists.takes.add()
    entry.name, entry.key, entry.figure = name, key, figure.uid if figure else ""
    for label, value in labels.items():
        setattr(entry, label, value)
    if figure:
        figure.label, entry.bodies = entry.dancer or name, figure.labels.get("bodies") or figure.take().bodies
        figure.labels |= {label: getattr(entry, label) for label in (*LABELS, "take_id", "bodies", "together")}


def _fill_standards(scene: bpy.types.Scene, studio: Studio) -> None:
    lists, on_stage = scene.choreoscope, standard_figure(scene)
    selected = active_standard(scene).name if active_standard(scene) else ""
    templates = studio.library.contents(_note_once)
    lists.standards.clear()
    namesakes = Counter(name_key(template.name) for template in templates.values())
    for path, template in sorted(templates.items(), key=lambda item: item[1].is_synthetic):
        entry = lists.standards.add()
        entry.name = path.stem if namesakes[name_key(template.name)] > 1 else template.name
        entry.file, entry.synthetic, entry.action = path.name, template.is_synthetic, template.action
        entry.roles = json.dumps(template.roles)
        entry.stamp = f"{path.name} {file_stamp(path)}"
        entry.on_stage = bool(
            on_stage and on_stage.label == template.name and on_stage.packed("template") == template.pack()
        )
        entry.about = translated(_describe_standard(template))
    lists.standard_index = 0
    select_standard(scene, selected)


def _describe_standard(template: Template) -> Message:
    details = [Message("{seconds:.0f} s", seconds=template.take.seconds), Message(template.strictness.title())]
    if template.roles:
        details.append(Message("{count} roles", count=len(template.roles)))
    if template.beat:
        details.append(Message("{tempo:g} bpm", tempo=template.beat.tempo))
    details += [Message(word) for word, has in (("music", template.music), ("synthetic", template.is_synthetic)) if has]
    return Message("{sentence}.", sentence=comma_list(details))


def update_scene(scene: bpy.types.Scene, **changes: Any) -> None:
    """Show any change: in the lists first, because they name the figures, and then on the stage."""
    refresh(scene)
    stage.arrange(scene, **changes)


def watch() -> float:
    """Notice a sheet edited elsewhere, a dancer deleted in the viewport, an undo, and a change of language."""
    scene = bpy.context.scene
    if not scene or STATUS.task:
        return _WATCH_SECONDS
    if scene.choreoscope.files_stamp or _is_sidebar_open():
        _catch_up(scene)
    if scene.choreoscope.outdated != "{}":
        with bpy.context.temp_override(window=bpy.context.window or bpy.context.window_manager.windows[0]):
            bpy.ops.choreoscope.show_changed_takes("INVOKE_DEFAULT")
    return _WATCH_SECONDS


@bpy.app.handlers.persistent
def after_undo(scene: bpy.types.Scene, *_: object) -> None:
    """Catch up with the studio at once, since an undo puts the scene back and leaves the studio as it is."""
    if scene.choreoscope.files_stamp and not STATUS.task:
        _catch_up(scene)


def _catch_up(scene: bpy.types.Scene) -> None:
    lists, (files, on_stage) = scene.choreoscope, _stamps(scene)
    if (files, on_stage) != (lists.files_stamp, lists.stage_stamp):
        refresh(scene)
        if on_stage or scene.get(stage.IS_SET_UP):
            stage.arrange(scene, move_view=False)
        redraw()


def _is_sidebar_open() -> bool:
    """Say whether our tab is showing. Until it is, a file that has nothing to do with dance is left untouched."""
    return any(r.type == "UI" and r.active_panel_category == TAB for area in open_areas() for r in area.regions)
