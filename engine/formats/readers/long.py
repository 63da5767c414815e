"""Tables with a row for each joint."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...motion.series import nan_to_zero, subsample
from ..candidate import Candidate, require_cell_limit
from ..joints.names import compact_name, point_from_name
from ..parsing.columns import ID_NAME, group_until_repeat, is_time_or_frame
from ..parsing.headings import FEWEST_JOINTS, find_channels
from ..parsing.table import Table

_WIDEST_ROW, _WIDEST_UNMARKED_ROW = 60, 16
"""A wider row that neither names nor numbers its joint is likelier a whole frame."""
_MOST_JOINTS = 140


def long_candidates(
    table: Table, sizes: Sequence[int], owners: np.ndarray | None = None
) -> Iterator[tuple[Candidate, np.ndarray]]:
    """Yield each candidate, with the table's row at which each of its detections starts.

    `owners` numbers the detection of each row, where the file's structure shows it.
    """
    if not 2 <= table.values.shape[1] <= _WIDEST_ROW or len(table.values) < FEWEST_JOINTS:
        return
    rows = np.arange(len(table.values))
    if named := _named_joints(table):
        column, slots, names = named
        rows = rows[slots >= 0]
        yield from _candidates(table.without_ragged_rows(rows), rows, slots[rows], names, column, owners)
        return
    if table.widths is not None:
        usual = int(np.argmax(np.bincount(table.widths) * np.arange(table.widths.max() + 1)))
        table = table.emptied(_ragged_joint_rows(table.widths, usual), usual)
        rows = rows[table.widths == usual]
    filled = rows[np.isfinite(table.values[rows]).any(axis=1)]
    if numbered := _numbered_joints(table.values[filled]):
        yield from _candidates(table, filled, numbered[1], None, numbered[0], owners)
        return
    if owners is None and table.values.shape[1] > _WIDEST_UNMARKED_ROW:
        return
    starts = _marked_starts(table, rows) if owners is None else _changes(owners)
    slots = _rows_since(starts)
    if FEWEST_JOINTS <= slots.max() < _MOST_JOINTS:
        yield from _candidates(table, rows, slots, None, None, owners)
    block = int(slots.max()) + 1
    if block not in sizes:
        # With nothing to mark frames, a shorter skeleton also fits now and then, and would pass for several people.
        whole = block if starts[1:].any() else _period(table.values[rows])
        for size in sizes:
            if block > size and whole % size == 0:
                yield from _candidates(table, rows, slots % size, None, None, None)
            if block == 2 * size:  # A line in space, and then one in the picture, for each joint.
                yield from _candidates(table, rows[slots % 2 == 0], slots[slots % 2 == 0] // 2, None, None, None)


def _period(values: np.ndarray) -> int:
    """Return the fewest rows after which the numbers come round again, or 0 if there are too few to tell."""
    values = values[: 20 * _MOST_JOINTS]
    # A clock or a count of rows only ever grows.
    values = values[:, (np.diff(values, axis=0) < 0).mean(axis=0) > 0.1]
    lags = np.arange(FEWEST_JOINTS, min(len(values) // 2, 3 * _MOST_JOINTS) + 1)
    changes = np.array([nan_to_zero(np.abs(values[lag:] - values[:-lag])).sum(axis=1).mean() for lag in lags])
    if not len(lags) or changes.min() > 0.5 * np.median(changes):
        return 0
    return int(lags[np.argmax(changes <= 1.5 * changes.min())])


def _ragged_joint_rows(widths: np.ndarray, usual: int) -> np.ndarray:
    """Find the rows among joints' rows whose width is too rare for them to be the lines that open each frame."""
    rare = np.bincount(widths)[widths] < len(widths) / (2 * _MOST_JOINTS)
    among_joints = np.pad((widths[:-2] == usual) & (widths[2:] == usual), 1)
    return np.flatnonzero(rare & among_joints & (widths != usual) & (widths > usual / 2))


def _rows_since(starts: np.ndarray) -> np.ndarray:
    """Count how many rows each row comes after the latest of `starts`."""
    rows = np.arange(len(starts))
    return rows - np.maximum.accumulate(np.where(starts, rows, 0))


def _changes(values: np.ndarray) -> np.ndarray:
    """Mark the first row, and each row whose value is not NaN and differs from the one before."""
    return np.append(True, (values[1:] != values[:-1]) & (values[1:] == values[1:]))


def _named_joints(table: Table) -> tuple[int, np.ndarray, tuple[str, ...]] | None:
    """Find the column of joint names, each row's slot (-1 for other rows), and each slot's name."""
    for column, texts in table.labels.items():
        spellings = dict.fromkeys(texts.tolist())
        if len(spellings) < 10_000 and len({point_from_name(text) for text in spellings}) > FEWEST_JOINTS:
            names = tuple(dict.fromkeys(point for text in spellings if (point := point_from_name(text))))
            slot = {text: names.index(point) if (point := point_from_name(text)) else -1 for text in spellings}
            return column, np.array([slot[text] for text in texts.tolist()]), names
    return None


def _numbered_joints(values: np.ndarray) -> tuple[int, np.ndarray] | None:
    """Find the column of small whole numbers that cycles, and each row's slot."""
    for column, numbers in enumerate(values.T):
        if not ((numbers >= 0) & (numbers < _MOST_JOINTS) & (numbers == np.round(numbers))).all():
            continue
        slots = numbers.astype(int) - int(numbers.min())
        used = np.count_nonzero(np.bincount(slots))
        if used > max(12, 0.7 * slots.max()) and _changes(slots).mean() > 0.95:
            return column, slots
    return None


def _marked_starts(table: Table, rows: np.ndarray) -> np.ndarray:
    """Mark the rows before which the time, the frame or the body changes."""
    starts = np.append(True, np.zeros(len(rows) - 1, bool))
    header = table.header[: table.values.shape[1]]
    columns = [c for c, name in enumerate(header) if is_time_or_frame(name) or ID_NAME.search(compact_name(name))]
    marks = [_changes(values) for values in table.metadata(columns, rows).values()]
    if table.widths is not None:
        # A line of another shape opens a block; a line for a joint that has no use here does not.
        openers = table.widths != np.median(table.widths[rows])
        openers[rows] = False
        marks.append(_changes(np.cumsum(openers)[rows]))
    for mark in marks:
        if mark[1:].mean() < 1 / FEWEST_JOINTS:
            starts |= mark
    return starts


def _number_detections(slots: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return the detection of each row. A new one begins at each start, and whenever a joint comes again."""
    if _changes(slots).mean() < 0.5:  # All of one joint's frames, then all of the next one's.
        return _rows_since(_changes(slots))
    return group_until_repeat(slots, starts if starts[1:].any() else slots == slots[0])


def _candidates(
    table: Table,
    rows: np.ndarray,
    slots: np.ndarray,
    names: tuple[str, ...] | None,
    joint_column: int | None,
    owners: np.ndarray | None,
) -> Iterator[tuple[Candidate, np.ndarray]]:
    detections = _number_detections(slots, _marked_starts(table, rows) if owners is None else _changes(owners[rows]))
    first = rows[np.unique(detections, return_index=True)[1]]
    size, width = int(slots.max()) + 1, table.values.shape[1]
    require_cell_limit(len(first) * size * width)
    values = np.full((len(first), size, width), np.nan)
    values[detections, slots] = table.values[rows]
    sample = subsample(values, 50)
    by_joint = np.fmax.reduce(sample, axis=1) > np.fmin.reduce(sample, axis=1)
    varying = [column for column in range(width) if by_joint[:, column].any() and column != joint_column]
    others = (c for c in range(width) if c != joint_column and (c not in varying or c < len(table.header)))
    metadata = table.metadata(others, first)
    if table.widths is not None and len(rows) < len(table.values):
        opens = (first > 0) & ~np.isin(first - 1, rows)
        metadata |= {f"#above {c}": np.where(opens, table.values[first - 1, c], np.nan) for c in range(width)}
    spacing = np.arange(size)[None, :] * width
    for axes, states, penalty in _coordinate_columns(table.header[:width], sample, varying):
        columns, beside = spacing[..., None] + axes, [spacing + column for column in states]
        candidate = Candidate(values.reshape(len(first), -1), columns, names, beside, metadata)
        yield replace(candidate, penalty=penalty, notes=table.notes), first


def _coordinate_columns(
    header: tuple[str, ...], sample: np.ndarray, varying: list[int]
) -> Iterator[tuple[np.ndarray, list[int], float]]:
    """Yield the columns that may be a joint's coordinates, those that may be its confidence, and a penalty."""
    if channels := [channel for channel in find_channels(header) if channel.joints == (None,)]:
        yield from ((c.columns[0, 0], [each.item(0) for each in c.confidences], c.penalty) for c in channels)
        return
    could_be_axis = (np.abs(sample) > 3) | (sample % 1 > 0)
    fractional = [column for column in varying if could_be_axis[..., column].any()]
    for count in (3, 2):
        for index, start in enumerate(fractional):
            if set(axes := np.arange(start, start + count)) <= set(fractional):
                penalty = 0.02 * index + (0.7 if count == 2 < len(fractional) else 0)
                yield axes, [*range(sample.shape[2] - 1, axes[-1], -1), max(start - 1, 0)], penalty
