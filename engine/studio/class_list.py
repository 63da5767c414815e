"""Going through a class: who dances next, and filing each take in the studio."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..formats.sheet import SheetRow
from ..formats.sheet.grid import normalise
from .names import name_key
from .studio import Studio


def names_in(text: str) -> list[str]:
    """Split a class list that has a name on each line, as a copied column does, or else commas between."""
    parts = text.splitlines() if "\n" in text.strip() else re.split("[,;，、]", text)
    names = (" ".join(re.sub("[,;，、]", " ", part).split()) for part in parts)
    return list(dict.fromkeys(filter(None, names)))


def in_class(row: SheetRow, class_name: str) -> bool:
    """Say whether a take is among a class's. Every class shares the starred takes, and no name means all classes."""
    return row.standard or not class_name or normalise(row.class_name) == normalise(class_name)


def namesakes(before: Sequence[SheetRow], added: Sequence[SheetRow]) -> list[str]:
    """List the students who are new to a class, and whose name another class has."""
    classes = defaultdict[str, set[str]](set)
    for row in (each for each in before if each.dancer and each.class_name and not each.standard):
        classes[name_key(row.dancer)].add(normalise(row.class_name))
    known = (row for row in added if row.class_name and not row.standard and name_key(row.dancer) in classes)
    return list(dict.fromkeys(r.dancer for r in known if normalise(r.class_name) not in classes[name_key(r.dancer)]))


def next_dancer(names: Sequence[str], current: str, done: Mapping[str, int], wanted: int) -> str:
    """Name the first dancer after `current`, going round, who still needs a take. `done` is by `name_key`."""
    keys = [name_key(name) for name in names]
    after = keys.index(name_key(current)) + 1 if name_key(current) in keys else 0
    return next((name for name in (*names[after:], *names[:after]) if done.get(name_key(name), 0) < wanted), "")


def new_row(studio: Studio, dancer: str, action: str, date: str, suffix: str = ".csv") -> SheetRow:
    """Make a row with a free file name. It refuses now, and not in mid-dance, if the sheet cannot be written."""
    with studio.editing() as rows:
        stem = " - ".join(filter(None, (dancer, action, date)))
        return SheetRow(studio.recording_names(rows).claim(stem, suffix), dancer, action, date)


def list_take(studio: Studio, row: SheetRow, music_start: float | None) -> None:
    """Add a take to the sheet. Do so at its first frame, so that it is listed however the recording ends."""
    listed = replace(row, music_start=None if music_start is None else round(music_start, 3))
    with studio.editing() as rows:
        rows[:] = [*(each for each in rows if each.file != row.file), listed]
