"""A three-way merge of grids, cell by cell."""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

from .grid import Grid
from .rows import ID_COLUMN


class RowKey(NamedTuple):
    """What a row can be recognised by, once others have been added, removed or sorted."""

    take_id: str
    file: str
    dancer: str


def match_rows(rows: Sequence[RowKey], earlier: Sequence[RowKey]) -> list[int | None]:
    """Return the index of the earlier row that each row is, or None for a new one.

    Ids decide. A row with none, or with the id of a row that it was copied from, is recognised by its file.
    """
    matches: list[int | None] = [None] * len(rows)
    claimed: set[int] = set()
    known = {"", *(each.take_id for each in earlier)}
    for first, last in ((0, 3), (0, 2), (0, 1), (1, 3), (1, 2)):
        waiting = defaultdict[tuple[str, ...], deque[int]](deque)
        for index, each in enumerate(earlier):
            if index not in claimed:
                waiting[tuple(each)[first:last]].append(index)
        for index, row in enumerate(rows):
            key = tuple(row)[first:last]
            is_telling = key[0] or key == row  # Lines that name no file still match if they are the same.
            if matches[index] is None and is_telling and row.take_id in known and waiting.get(key):
                claimed.add(found := waiting[key].popleft())
                matches[index] = found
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
    for line, index in zip(edited.lines, was, strict=True):
        if index is None and any(line):
            grid.lines.append(target := list[str]())
        elif index is not None and (place := now[index]) is not None:
            target = grid.lines[place]
        else:
            continue  # It is blank, or its take has since been deleted.
        for (name, repeat), heading in headings.items():
            before = "" if index is None else base.get(base.lines[index], name, repeat)
            if (text := edited.get(line, name, repeat)) != before and name != ID_COLUMN:
                grid.put(target, heading, text, repeat)
    deleted = {now[index] for index in set(range(len(base.lines))).difference(was)}
    grid.lines[:] = [line for place, line in enumerate(grid.lines) if place not in deleted]
    if edited.titles != base.titles:
        grid.titles = edited.titles


def _keys(grid: Grid) -> list[RowKey]:
    return [RowKey(*(grid.get(line, name) for name in (ID_COLUMN, "file", "dancer"))) for line in grid.lines]
