"""Makes the entries of the sidebar's lists from the studio folder and the stage, which are where the facts live."""

import hashlib
import json
from collections import Counter
from contextlib import suppress
from typing import Any

import bpy

from ....engine.batch import attempt
from ....engine.compare.template import Template
from ....engine.errors import Refusal, explain
from ....engine.formats import MIRRORED_NOTE
from ....engine.formats.sheet import SheetRow
from ....engine.jobs.people import dancers_of, update_trial_names
from ....engine.messages import Message, comma_list
from ....engine.studio.memory import packed_digest
from ....engine.studio.names import name_key
from ....engine.studio.studio import Studio
from ...language import translated
from ...scene.data import dump_json
from ...scene.figure import Figure, dancers, standard_figure
from ...scene.reviews import copy_reviews
from .erased import erasures_stamp, forget_erased
from .footage import relink_figures
from .listing import active_standard, active_take, class_names, select_standard
from .scores import file_stamp
from .task import STATUS

LABELS = ("dancer", "action", "class_name", "date", "standard", "role")
_MOST_PROBLEMS = 50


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


def fill_takes(scene: bpy.types.Scene, studio: Studio) -> dict[str, SheetRow]:
    """Fill the list of takes with the imports on stage and the studio's rows, and return those rows by key."""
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


def fill_standards(scene: bpy.types.Scene, studio: Studio) -> None:
    """Fill the list of standards from the studio's library, with the starters last."""
    lists, on_stage = scene.choreoscope, standard_figure(scene)
    selected = active_standard(scene).name if active_standard(scene) else ""
    templates = studio.library.contents(_note_once)
    staged = on_stage and hashlib.sha256(on_stage.packed("template")).digest()
    lists.standards.clear()
    namesakes = Counter(name_key(template.name) for template in templates.values())
    for path, template in sorted(templates.items(), key=lambda item: item[1].is_synthetic):
        entry = lists.standards.add()
        entry.name = path.stem if namesakes[name_key(template.name)] > 1 else template.name
        entry.file, entry.synthetic, entry.action = path.name, template.is_synthetic, template.action
        entry.roles = json.dumps(template.roles)
        entry.stamp = f"{path.name} {file_stamp(path)}"
        entry.on_stage = bool(on_stage and on_stage.label == template.name and staged == packed_digest(template))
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
