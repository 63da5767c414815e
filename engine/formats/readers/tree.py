"""Nested documents. Each depth of nesting becomes a table, in which the table readers then look for bodies."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from ..candidate import Candidate, Unreadable, require_cell_limit
from ..joints.names import point_from_name
from ..parsing.cells import NUMBER, is_number, parse_cell
from ..parsing.documents import MAX_DEPTH
from ..parsing.headings import AXES, FEWEST_JOINTS
from ..parsing.table import Table
from .long import long_candidates
from .wide import headed_candidates, unheaded_candidates

_LONGEST_POINT = 9
_MOST_BRANCHES = 5000
_PEOPLE = re.compile(r"bod(y|ies)|people|person|skeleton|user|instance|dancer", re.IGNORECASE)


@dataclass(eq=False)
class _Level:
    """All the items at one depth of lists, as columns."""

    name: str
    parent: "_Level | None"
    owners: np.ndarray
    """The parent's row that each row lies in."""
    columns: dict[str, list[Any]] = field(default_factory=dict)

    def table(self) -> Table:
        require_cell_limit(len(self.owners) * len(self.columns))
        values, labels = np.empty((len(self.owners), len(self.columns))), {}
        for index, cells in enumerate(self.columns.values()):
            try:
                values[:, index] = cells
            except (ValueError, TypeError, OverflowError):
                labels[index] = np.array([str(cell) for cell in cells], dtype=object)
                values[:, index] = [parse_cell(text) for text in labels[index]]
        return Table(tuple(self.columns), values, labels)


def _levels(document: Any) -> list[_Level]:
    root = _Level("", None, np.zeros(1, int))
    levels, branches = {(root, b""): root}, 0

    def flatten(nodes: list[Any], name: str, level: _Level, depth: int) -> None:
        nonlocal branches
        if (branches := branches + 1) > _MOST_BRANCHES:
            raise Unreadable(
                "it has over {limit:,} differently named parts. Save its frames as a list.", limit=_MOST_BRANCHES
            )
        if depth > MAX_DEPTH:
            return
        first = next((node for node in nodes if node), None)
        if isinstance(first, str) and _is_packed(first):
            nodes = [[float(n) for n in NUMBER.findall(str(node))] for node in nodes]
            first = next(node for node in nodes if node)
        if isinstance(first, dict):
            nodes = [node if isinstance(node, dict) else {} for node in nodes]
            if not _are_serial(first):
                keys = dict.fromkeys(chain.from_iterable(nodes))
                require_cell_limit(len(nodes) * (len(level.columns) + len(keys)))
                for key in keys:
                    flatten([node.get(key) for node in nodes], f"{name} {key}", level, depth + 1)
                return
            entries = [sorted(node.items(), key=lambda entry: _serial(entry[0])) for node in nodes]
            nodes = [[{"#key": _serial(key), "": item} for key, item in entry] for entry in entries]
        elif not isinstance(first, list):
            level.columns[name.strip()] = [None if isinstance(node, list | dict) else node for node in nodes]
            return
        elif len(first) <= _LONGEST_POINT and not any(isinstance(item, list | dict) for item in first):
            axes = iter([*AXES, "score"] if 2 <= sum(not isinstance(item, str) for item in first) <= 5 else [])
            for index, item in enumerate(first):
                cells = [node[index] if isinstance(node, list) and len(node) > index else None for node in nodes]
                key = "name" if isinstance(item, str) else next(axes, "i" * (index + 1))
                flatten(cells, f"{name} {key}", level, depth + 1)
            return
        lists = [node if isinstance(node, list) else [] for node in nodes]
        lengths = np.array([len(items) for items in lists])
        # Lists that always have the same length run side by side, as X, Y and Z or times and poses do.
        owners = np.repeat(np.arange(len(lists)), lengths)
        inner = levels.setdefault((level, lengths.tobytes()), _Level(name, level, owners))
        flatten(list(chain.from_iterable(lists)), name, inner, depth + 1)

    flatten([document], "", root, 0)
    return list(levels.values())


def _is_packed(text: str) -> bool:
    """Tell whether a string holds several numbers, as "(0.1, 0.9, 2.5)" does."""
    parts = re.split(r"[\s,;]+", text.strip("()[]<> "))
    return len(parts) > 2 and all(map(is_number, parts))


def _are_serial(keys: Collection[str]) -> bool:
    """Tell whether keys differ only in their numbers, such as frames or ids, which makes a dictionary a list."""
    shapes = {re.sub(r"\d+(\.\d+)?", "0", key) for key in keys}
    return len(shapes) == 1 and (len(keys) > 1 or shapes == {"0"})


def _serial(key: str) -> float:
    if not math.isnan(value := parse_cell(key)):
        return value
    return float(digits[-1]) if (digits := re.findall(r"\d+", key)) else 0.0


def tree_candidates(document: Any, sizes: Sequence[int]) -> Iterator[Candidate]:
    """Yield the candidates at every depth of a parsed document. `sizes` are the joint counts worth trying."""
    tables = {level: level.table() for level in _levels(document)}
    listed = [
        tuple(texts)
        for table in tables.values()
        for texts in table.labels.values()
        if len(texts) < 200 and sum(point_from_name(text) is not None for text in texts) >= FEWEST_JOINTS
    ]

    def with_context(candidate: Candidate, level: _Level, rows: np.ndarray) -> Candidate:
        """Add the metadata of everything that its detections, at `rows` of `level`, lie inside."""
        metadata, frames = dict(candidate.metadata), None
        names = candidate.names or next((names for names in listed if len(names) == candidate.columns.shape[1]), None)
        if level.parent and len(np.unique(rows)) == len(rows):
            counts = np.bincount(level.owners)
            lists_people = _PEOPLE.search(level.name.split()[-1] if level.name.strip() else "")
            if len(level.parent.owners) > 1 and (lists_people or len(counts) > counts.max()) and counts.max() <= 50:
                frames = level.owners[rows]
            elif len(counts) > 1:
                metadata["body"] = level.owners[rows].astype(float)
                metadata["frame"] = (rows - (np.cumsum(counts) - counts)[level.owners[rows]]).astype(float)
        outer: _Level | None = level
        while outer:
            metadata = tables[outer].metadata(range(len(outer.columns)), rows) | metadata
            rows, outer = outer.owners[rows], outer.parent
        return replace(candidate, names=names, metadata=metadata, frames=frames)

    for level, table in tables.items():
        for candidate in headed_candidates(table):
            yield with_context(candidate, level, np.arange(len(level.owners)))
        if not level.parent or not len(level.owners):
            continue
        joined = _with_outer_labels(table, tables[level.parent], level.owners)
        for candidate, first in long_candidates(joined, sizes, level.owners):
            yield with_context(candidate, level.parent, level.owners[first])
        counts = np.bincount(level.owners)
        if len(level.columns) <= 4 and 24 <= counts.max() <= 1000:  # A body as one run of numbers.
            whole = np.flatnonzero(counts == counts.max())
            for name, cells in zip(table.header, table.values[counts[level.owners] == counts.max()].T, strict=True):
                for candidate in unheaded_candidates(Table((), cells.reshape(len(whole), -1)), sizes, fills_row=True):
                    if candidate.columns.min() == 0 and counts.max() % candidate.columns[..., 0].size == 0:
                        penalty = candidate.penalty - 0.5 if "3d" in name else candidate.penalty
                        yield with_context(replace(candidate, penalty=penalty), level.parent, whole)


def _with_outer_labels(table: Table, outer: Table, owners: np.ndarray) -> Table:
    """Add the outer table's labels, for files that name a joint once, above all its frames."""
    for texts in outer.labels.values():
        if len(texts) < 200 and len(set(texts)) == len(texts) and len(table.values) > len(texts):
            table = replace(table, labels=table.labels | {-1: texts[owners]})
    return table
