"""Keeping a group in a studio as one take, and changing it as one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from ..batch import Notify, ignore
from ..compare.template import SourceTake, Template
from ..errors import Refusal
from ..formats import ReadOptions
from ..formats.sheet import SheetRow
from ..motion.group import Group
from ..motion.take import Take
from ..progress import Progress, silent, subprogress
from ..studio.groups import free_label, load_members, rows_with
from ..studio.names import guess_labels
from ..studio.studio import Studio
from ..teams.standard import in_line, make_team_template
from .intake import add_recordings, known_actions
from .keeping import keep_take
from .revising import required_row, unchanged
from .standards import keep_standard
from .takes import AUTOMATIC, LabelledTake, open_take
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
    bodies = _bodies_in_line(whole, chosen, note, progress)
    with studio.editing() as rows:
        label, by_body = (
            row.together or free_label(rows),
            {e.reading.body or 1: e for e in rows_of_recording(rows, row)},
        )
        labels = {name: getattr(whole, name) for name in ("action", "date", "standard", "music_start", "class_name")}
        for body in dict.fromkeys([*bodies, *by_body]):
            new = unchanged(by_body[body]) if body in by_body else SheetRow(whole.file, **labels)
            place = rows.index(by_body[body]) if body in by_body else len(rows)
            rows[place : place + 1] = [replace(new, together=label, reading=replace(whole.reading, body=body))]
    return [each.take_id for each in rows if each.together == label]


def _bodies_in_line(row: SheetRow, chosen: Sequence[int], note: Notify, progress: Progress = silent) -> list[int]:
    """List the `chosen` bodies of a row's recording, or else everybody but passers-by, along their line."""
    _, bodies, takes = zip(*open_people([row.file], row.reading, chosen, note, progress), strict=True)
    return [bodies[each] for each in in_line(takes)]


def add_group(
    studio: Studio,
    paths: Sequence[Path],
    reading: ReadOptions = AUTOMATIC,
    class_name: str = "",
    note: Notify = ignore,
    progress: Progress = silent,
) -> list[str]:
    """Copy in one recording that holds everybody, or a file for each partner. Returns the ids of the members' takes."""
    guesses = [guess_labels(path, PurePath(path.name), known_actions(studio, studio.rows())) for path in paths]
    shared = replace(guesses[0], reading=reading, class_name=class_name, together=free_label(studio.rows()))
    # The name of a file that shows everybody does not say which of them it means.
    rows = [replace(shared, file=each.file, dancer=each.dancer if len(paths) > 1 else "") for each in guesses]
    ids = [row.take_id for row in add_recordings(studio, rows, note, subprogress(progress, 0, 0.9))]
    try:
        if len(ids) < len(paths):
            raise Refusal("The studio has this recording already. Select it in the list, and make its people a team.")
        if len(ids) == 1:
            return _list_along_the_line(studio, ids[0], note)
        Group.of(load_members([row for row in studio.rows() if row.take_id in ids]))
    except Refusal:
        studio.remove(ids)
        raise
    return ids


def _list_along_the_line(studio: Studio, take_id: str, note: Notify) -> list[str]:
    """Replace a new recording's one row with a row for each person, in the order in which they are easiest to name."""
    row = required_row(studio, studio.rows(), take_id)
    bodies = _bodies_in_line(row, (), note)
    with studio.locked():
        with studio.editing() as rows:  # By itself, or the first body would keep the first line.
            rows.remove(row)
        with studio.editing() as rows:
            rows += [replace(row, take_id="", line=-1, reading=replace(row.reading, body=body)) for body in bodies]
    return [each.take_id for each in rows[-len(bodies) :]]


def open_members(rows: Sequence[SheetRow], progress: Progress = silent) -> list[Take]:
    """Load the rows of a group, or the one row of a soloist."""
    return load_members(rows, progress=progress)


def add_team_standard(
    studio: Studio, takes: Sequence[LabelledTake], roles: Sequence[str], name: str, prop: str, overwrite: bool
) -> Template:
    """Make a standard from a team's takes, which are packed, and add it to the library."""
    members = [open_take(each.ref) for each in takes]
    order = in_line(members)
    group = Group.of([members[each] for each in order], name, roles=[roles[each] for each in order])
    sources = [SourceTake(members[each].name, take_id=takes[each].take_id) for each in order]
    template = replace(make_team_template(group, name, sources, prop), action=takes[0].action)
    return keep_standard(studio, template, {each.take_id: each.dancer for each in takes}, overwrite)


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
