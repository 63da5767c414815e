"""Keeping a group in a studio as one take, and changing it as one."""

from collections.abc import Sequence
from dataclasses import replace

from ..batch import Notify, ignore
from ..errors import Refusal
from ..formats.sheet import SheetRow
from ..motion.group import Group
from ..motion.take import Take
from ..progress import Progress, silent, subprogress
from ..studio.groups import free_label, load_members, rows_with
from ..studio.studio import Studio
from .keeping import keep_take
from .revising import required_row, unchanged
from .teams import open_people
from .who_is_who import rows_of_recording


def keep_group(
    studio: Studio, takes: Sequence[Take], rows: Sequence[SheetRow], note: Notify = ignore, progress: Progress = silent
) -> list[SheetRow]:
    """Store takes as they now stand to each other, each under its row's labels. One alone is kept as a soloist."""
    label, kept = free_label(studio.rows()) if len(takes) > 1 else "", []
    for index, (take, row) in enumerate(zip(takes, rows, strict=True)):
        report = subprogress(progress, index / len(takes), (index + 1) / len(takes))
        kept.append(keep_take(studio, take, replace(row, together=label), note, report))
    return kept


def join_recording(studio: Studio, key: str, note: Notify = ignore, progress: Progress = silent) -> list[str]:
    """Make one take of the people in a row's recording, and return their takes' ids. Any trim or turn is undone.

    They are those who have rows; or, where only this one has, everybody but passers-by.
    """
    row = required_row(studio, listed := studio.rows(), key)
    own, whole = rows_of_recording(listed, row), unchanged(row)
    chosen = [each.reading.body or 1 for each in own] if len(own) > 1 else []
    people = open_people([whole.file], whole.reading, chosen, note, progress)
    Group.of([take for _, _, take in people])  # It refuses too few, and too many.
    with studio.editing() as rows:
        label, by_body = free_label(rows), {each.reading.body or 1: each for each in rows_of_recording(rows, row)}
        labels = {name: getattr(whole, name) for name in ("action", "date", "standard", "music_start", "class_name")}
        for body in sorted({*by_body, *(body for _, body, _ in people)}):
            new = unchanged(by_body[body]) if body in by_body else SheetRow(whole.file, **labels)
            place = rows.index(by_body[body]) if body in by_body else len(rows)
            rows[place : place + 1] = [replace(new, together=label, reading=replace(whole.reading, body=body))]
    return [each.take_id for each in rows if each.together == label]


def split_group(studio: Studio, key: str) -> None:
    """Make soloists of a row and of those who danced with it."""
    with studio.editing() as rows:
        members = rows_with(required_row(studio, rows, key), rows)
        rows[:] = [replace(row, together="", role="") if row in members else row for row in rows]


def restore_group(studio: Studio, keys: Sequence[str], progress: Progress = silent) -> list[Take]:
    """Undo every trim and turn of a row and of those who danced with it. Returns the takes of `keys`."""
    with studio.editing() as rows:
        ids = [required_row(studio, rows, key).take_id for key in keys]
        members = rows_with(required_row(studio, rows, keys[0]), rows)
        rows[:] = [unchanged(row) if row in members else row for row in rows]
        takes = load_members(list(map(unchanged, members)), progress=progress)
    by_id = {row.take_id: take for row, take in zip(members, takes, strict=True)}
    return [by_id[take_id] for take_id in ids]


def require_all_in_view(takes: Sequence[Take], start: float, end: float) -> None:
    """Refuse a trim that would leave nothing of one of a group, before any of them is changed."""
    for take in takes:
        if not take.trimmed(start, end).confidence.any():
            raise Refusal("the dancer is not tracked in this part of it. Choose another start and end.").about(
                take.name
            )
