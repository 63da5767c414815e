"""The names and scores in the list, as the marking shows them. A take keeps its score when it leaves the stage."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ....engine.film.labels import marked_score
from ....engine.formats.sheet import SheetRow
from ....engine.studio.names import name_key
from ...language import translated
from ...scene.figure import Figure, dancers
from ...scene.reviews import staged_marking

UNSCORED = -1.0
_LONGEST_MARK = len("B+ (86)")
"""A longer one would crowd out the name, so its number stands for it."""


def file_stamp(path: Path) -> str:
    """Make a text that changes whenever a file does."""
    with suppress(OSError):
        return f"{(found := path.stat()).st_size} {found.st_mtime_ns}"
    return ""


def is_for(standard: Any, action: str) -> bool:
    """Say whether an entry of the list of standards is this action's."""
    return bool(action) and name_key(action) in map(name_key, (standard.name, standard.action))


def fill_scores(scene: bpy.types.Scene, rows: Mapping[str, SheetRow]) -> None:
    """Give each entry its score: its figure's, or the one that it had, if neither take nor standard has changed."""
    lists, marking, figures = scene.choreoscope, staged_marking(scene), {each.uid: each for each in dancers(scene)}
    staged = next((each for each in lists.standards if each.on_stage), None)
    earlier, kept = json.loads(lists.kept_scores), {}
    for entry in lists.takes:
        figure, row = figures.get(entry.figure), rows.get(entry.key)
        if figure and row and "file" not in figure.labels:
            figure.labels |= {"file": _take_stamp(row)}
        if figure and (comparison := figure.summary("comparison")):
            found = {
                "score": marked_score(comparison),
                "take": figure.labels.get("file"),
                "standard": staged and staged.stamp,
            }
        elif (found := earlier.get(entry.take_id)) is None or not row or not _holds(found, row, lists, staged):
            continue
        kept[entry.take_id], mark = found, marking.mark(found["score"])
        text, entry.is_below = translated(mark.text), mark.passed is False
        entry.score = text if len(text) <= _LONGEST_MARK else mark.number or text
        entry.points = UNSCORED if found["score"] is None else found["score"]
    lists.kept_scores = json.dumps(kept)


def _take_stamp(row: SheetRow) -> str:
    return ascii((file_stamp(row.file), row.options(), row.music_start, name_key(row.action)))


def _holds(found: Mapping[str, Any], row: SheetRow, lists: Any, staged: Any) -> bool:
    """Say whether an earlier score is still true, and can stand among those against the standard on stage."""
    standards = [staged] if staged and is_for(staged, row.action) else lists.standards
    return found["take"] == _take_stamp(row) and any(each.stamp == found["standard"] for each in standards)


def fill_names(scene: bpy.types.Scene) -> None:
    """Give each entry and figure the name to show. Numbers follow ids, so their order gives no name away."""
    takes, marking = scene.choreoscope.takes, staged_marking(scene)
    figures: dict[str, Figure] = {each.uid: each for each in dancers(scene)}
    people = sorted({entry.person_id or entry.take_id for entry in takes})
    numbers = {person: number for number, person in enumerate(people, 1)}
    for entry in takes:
        name = entry.dancer or entry.name
        entry.shown_name = (
            translated(marking.name(name, numbers[entry.person_id or entry.take_id])) if marking.hide_names else name
        )
        if figure := figures.get(entry.figure):
            figure.alias = entry.shown_name if marking.hide_names else ""
