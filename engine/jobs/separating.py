"""Saving classmates' takes out of a recording that is to be deleted, because it also shows somebody who is erased."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..batch import attempt
from ..formats import ReadOptions
from ..formats.sheet import SheetRow
from ..formats.writing import write_take
from ..motion.take import Take
from ..studio.belongings import Belongings
from ..studio.groups import load_members, rows_with
from ..studio.studio import Studio, delete
from .revising import required_row


def sharing_rows(studio: Studio, others: Sequence[SheetRow], theirs: Belongings) -> tuple[list[SheetRow], list[Path]]:
    """Find the rows that follow another body in one of a person's recordings, and those recordings.

    A recording is left out if it is not the studio's to delete, or if another row follows the very same body.
    """
    shared, needed = dict[str, list[Path]](), list[Path]()
    for row in others:
        take = theirs.register.takes[row.take_id]
        digests = theirs.shared_with(take)
        shared[row.take_id] = [studio.folder / key for key in take.files if take.digests.get(key) in digests]
        needed += [file for key in take.files if (file := studio.folder / key) not in shared[row.take_id]]
    files = [
        file for file in dict.fromkeys(f for each in shared.values() for f in each) if studio.deletable([file], needed)
    ]
    return [row for row in others if set(shared[row.take_id]) & set(files)], files


def separate(studio: Studio, rows: Sequence[SheetRow], shared: Sequence[Path]) -> None:
    """Give each row one file, with only its own movement. The `shared` recordings are left for the caller to delete."""
    copies = list[Path]()
    with studio.changing() as contents:
        # Those who danced together are loaded before any row changes, so that they keep their places.
        takes: dict[str, Take] = {}
        for row in (required_row(studio, contents.rows, each.take_id) for each in rows):
            if row.together and row.take_id not in takes:
                members = rows_with(row, contents.rows)
                loaded = attempt(partial(load_members, members)).value or ()
                takes |= {each.take_id: take for each, take in zip(members, loaded, strict=False)}
        for row in (required_row(studio, contents.rows, each.take_id) for each in rows):
            take = replace(takes.get(row.take_id) or row.load(), bodies=1)
            record = contents.register.takes[row.take_id]
            # Not the recording's name, which may be the other dancer's.
            stem = " - ".join(filter(None, (row.dancer, row.action, row.date))) or "take"
            write_take(take, path := studio.recording_names(contents.rows).claim(stem, ".csv"))
            copies += contents.register.recordings_of(record)
            record.files, record.digests, record.sizes, record.sources = [studio.key(path)], {}, {}, []
            new = replace(row, file=path, original=None, trim_start=None, reading=ReadOptions(clean=take.cleaned))
            contents.rows[contents.rows.index(row)] = new
    # Its trimmed copies are named after the recording too.
    for copy in studio.deletable(copies, [*shared, *studio.files_of(contents.rows, contents.register)]):
        if copy.is_relative_to(studio.recordings):
            delete(copy)
