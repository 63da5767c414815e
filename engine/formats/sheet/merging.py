"""A three-way merge of grids, cell by cell."""

from collections import defaultdict, deque
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from .grid import Column, Grid
from .rows import COLUMNS, ID_COLUMN, LABELS


class RowKey(NamedTuple):
    """What a row can be recognised by, once others have been added, removed or sorted."""

    take_id: str
    file: str
    dancer: str
    body: str


_BY_FILE = (
    *(("body", "dancer", "take_id"), ("body", "dancer"), ("body", "take_id"), ("body",)),
    *(("dancer",), ("take_id",), ()),
)
"""What else two rows of one file may have in common, the most telling first."""


def match_rows(rows: Sequence[RowKey], earlier: Sequence[RowKey]) -> list[int | None]:
    """Return the index of the earlier row that each row is, or None for a new one.

    The file decides, because a sort can leave the ids behind. Only a row whose file has changed goes by its id.
    """
    matches: list[int | None] = [None] * len(rows)
    known, present = ({"", *(each.take_id for each in some)} for some in (earlier, rows))

    def match_by(*fields: str) -> None:
        waiting, claimed, key_of = defaultdict[object, deque[int]](deque), set(matches), attrgetter(*fields)
        for index, each in enumerate(earlier):
            if index not in claimed:
                waiting[key_of(each)].append(index)
        for index, row in enumerate(rows):
            # Lines that name no file still match if they are the same.
            is_telling = getattr(row, fields[0]) or len(fields) == len(row)
            if matches[index] is not None or not is_telling or not (queue := waiting.get(key_of(row))):
                continue
            # Where neither side has the other's id, a deleted take's file name has been used again.
            if row.take_id in known or earlier[queue[0]].take_id in present:
                matches[index] = queue.popleft()

    for fields in _BY_FILE:
        match_by("file", *fields)
    match_by("take_id", "dancer")
    if all(at is None or row.take_id in ("", earlier[at].take_id) for row, at in zip(rows, matches, strict=True)):
        match_by("take_id")
    return matches


def merge_changes(grid: Grid, base: Grid, edited: Grid) -> None:
    """Make in `grid` each change that turned `base` into `edited`. Its own changes to other cells are kept.

    Sorting is not a change, because the order of the rows says which of two undated takes is the later.
    """
    was, now = match_rows(_keys(edited), _keys(base)), match_rows(_keys(base), _keys(grid))
    headings = dict(zip(edited.columns, edited.header, strict=True))
    for column in sorted(base.columns.keys() - headings.keys(), reverse=True):
        if column[0] != ID_COLUMN:
            grid.remove_column(column)
    for (name, repeat), heading in headings.items():
        if name and (name, repeat) not in base.columns:
            grid.add_column(heading, repeat)
    by_id = {base.get(line, ID_COLUMN): line for line in base.lines if base.get(line, ID_COLUMN)}
    unsorted = _left_behind_with_ids(edited)
    for line, index in zip(edited.lines, was, strict=True):
        if index is None and any(line):
            grid.lines.append(target := list[str]())
        elif index is not None and (place := now[index]) is not None:
            target = grid.lines[place]
        else:
            continue  # It is blank, or its take has since been deleted.
        own = [] if index is None else base.lines[index]
        of_id = by_id.get(edited.get(line, ID_COLUMN), own) if own else own
        for (name, repeat), heading in headings.items():
            before = {base.get(each, name, repeat) for each in (own, of_id if (name, repeat) in unsorted else own)}
            if (text := edited.get(line, name, repeat)) not in before and name != ID_COLUMN:
                grid.put(target, heading, text, repeat)
    deleted = {now[index] for index in set(range(len(base.lines))).difference(was)}
    grid.lines[:] = [line for place, line in enumerate(grid.lines) if place not in deleted]
    if edited.titles != base.titles:
        grid.titles = edited.titles


def _left_behind_with_ids(grid: Grid) -> set[Column]:
    """Return the columns that stayed put if the ids did: those beyond them, and those that Choreoscope fills in."""
    files, ids = grid.columns["file", 0], grid.columns.get((ID_COLUMN, 0), len(grid.columns))
    ours = set(COLUMNS) - {"file", *LABELS}
    return {column for column, place in grid.columns.items() if column[0] in ours or files < ids < place}


def _keys(grid: Grid) -> list[RowKey]:
    keys = (RowKey(*(grid.get(line, name) for name in (ID_COLUMN, "file", "dancer", "body"))) for line in grid.lines)
    return [key._replace(body=key.body or "1") for key in keys]
