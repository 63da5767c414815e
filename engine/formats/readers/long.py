"""Tables with a row for each joint."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..candidate import Reading, require_room
from ..joints.names import point_named, squashed
from ..parsing.columns import ID_NAME, is_moment
from ..parsing.headings import FEWEST_JOINTS, find_channels
from ..parsing.table import Table

_WIDEST_ROW, _WIDEST_UNMARKED_ROW = 60, 16
"""A wider row that neither names nor numbers its joint is likelier a whole frame."""
_MOST_JOINTS = 140


def long_readings(
    table: Table, kind: str, sizes: Sequence[int], owners: np.ndarray | None = None
) -> Iterator[tuple[Reading, np.ndarray]]:
    """Each reading, with the table's row at which each of its sightings starts.

    `owners` numbers the sighting of each row, where the file's structure shows it.
    """
    if not 2 <= table.values.shape[1] <= _WIDEST_ROW or len(table.values) < FEWEST_JOINTS:
        return
    rows = np.arange(len(table.values))
    if named := _named_joints(table):
        column, slots, names = named
        rows = rows[slots >= 0]
        yield from _readings(table, kind, rows, slots[rows], names, column, owners)
        return
    if table.widths is not None:
        rows = rows[table.widths == np.argmax(np.bincount(table.widths) * np.arange(table.widths.max() + 1))]
    if numbered := _numbered_joints(table.values[rows]):
        yield from _readings(table, kind, rows, numbered[1], None, numbered[0], owners)
        return
    if owners is None and table.values.shape[1] > _WIDEST_UNMARKED_ROW:
        return
    starts = _marked_starts(table, rows) if owners is None else _changes(owners)
    places = np.arange(len(rows))
    places -= np.maximum.accumulate(np.where(starts, places, 0))
    if FEWEST_JOINTS <= places.max() < _MOST_JOINTS:
        yield from _readings(table, kind, rows, places, None, None, owners)
    block = int(places.max()) + 1
    if block not in sizes:
        for size in sizes:
            if block > size and (block % size == 0 or not starts[1:].any()):
                yield from _readings(table, kind, rows, places % size, None, None, None)
            if block == 2 * size:  # A line in space, and then one in the picture, for each joint.
                yield from _readings(table, kind, rows[places % 2 == 0], places[places % 2 == 0] // 2, None, None, None)


def _changes(values: np.ndarray) -> np.ndarray:
    return np.append(True, (values[1:] != values[:-1]) & (values[1:] == values[1:]))


def _named_joints(table: Table) -> tuple[int, np.ndarray, tuple[str, ...]] | None:
    """The column of joint names, each row's slot (-1 for other rows), and each slot's name."""
    for column, texts in table.labels.items():
        spellings = dict.fromkeys(texts.tolist())
        if len(spellings) < 10_000 and len({point_named(text) for text in spellings}) > FEWEST_JOINTS:
            names = tuple(dict.fromkeys(point for text in spellings if (point := point_named(text))))
            slot = {text: names.index(point) if (point := point_named(text)) else -1 for text in spellings}
            return column, np.array([slot[text] for text in texts.tolist()]), names
    return None


def _numbered_joints(values: np.ndarray) -> tuple[int, np.ndarray] | None:
    """The column of small whole numbers that goes round and round, and each row's slot."""
    for column, numbers in enumerate(values.T):
        if not ((numbers >= 0) & (numbers < _MOST_JOINTS) & (numbers == np.round(numbers))).all():
            continue
        slots = numbers.astype(int) - int(numbers.min())
        used = np.count_nonzero(np.bincount(slots))
        if used > max(12, 0.7 * slots.max()) and _changes(slots).mean() > 0.95:
            return column, slots
    return None


def _marked_starts(table: Table, rows: np.ndarray) -> np.ndarray:
    """Rows before which the time, the frame or the body changes."""
    starts = np.append(True, np.zeros(len(rows) - 1, bool))
    columns = [
        c
        for c, name in enumerate(table.header[: table.values.shape[1]])
        if is_moment(name) or ID_NAME.search(squashed(name))
    ]
    marks = [_changes(values) for values in table.facts(columns, rows).values()]
    if table.widths is not None:
        # A line of another shape opens a block; a line for a joint that has no use here does not.
        openers = table.widths != np.median(table.widths[rows])
        openers[rows] = False
        marks.append(_changes(np.cumsum(openers)[rows]))
    for mark in marks:
        if mark[1:].mean() < 1 / FEWEST_JOINTS:
            starts |= mark
    return starts


def _sightings(slots: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The sighting of each row. A new one begins at each start, and whenever a joint comes again."""
    if _changes(slots).mean() < 0.5:  # All of one joint's frames, then all of the next one's.
        places = np.arange(len(slots))
        return places - np.maximum.accumulate(np.where(_changes(slots), places, 0))
    begins = (starts if starts[1:].any() else slots == slots[0]).tolist()
    seen: set[int] = set()
    for row, slot in enumerate(slots.tolist()):
        if begins[row] or slot in seen:
            begins[row], seen = True, set()
        seen.add(slot)
    return np.cumsum(begins) - 1


def _readings(
    table: Table,
    kind: str,
    rows: np.ndarray,
    slots: np.ndarray,
    names: tuple[str, ...] | None,
    key: int | None,
    owners: np.ndarray | None,
) -> Iterator[tuple[Reading, np.ndarray]]:
    sightings = _sightings(slots, _marked_starts(table, rows) if owners is None else _changes(owners[rows]))
    first = rows[np.unique(sightings, return_index=True)[1]]
    size, width = int(slots.max()) + 1, table.values.shape[1]
    require_room(len(first) * size * width)
    values = np.full((len(first), size, width), np.nan)
    values[sightings, slots] = table.values[rows]
    sample = values[:: len(values) // 50 + 1]
    by_joint = np.fmax.reduce(sample, axis=1) > np.fmin.reduce(sample, axis=1)
    own = [column for column in range(width) if by_joint[:, column].any() and column != key]
    facts = table.facts((c for c in range(width) if c != key and (c not in own or table.header[c : c + 1])), first)
    if table.widths is not None and len(rows) < len(table.values):
        opens = (first > 0) & ~np.isin(first - 1, rows)
        facts |= {f"#above {c}": np.where(opens, table.values[first - 1, c], np.nan) for c in range(width)}
    spacing = np.arange(size)[None, :] * width
    base = Reading(kind, values.reshape(len(first), -1), np.empty(0), names, facts=facts)
    if channels := [channel for channel in find_channels(table.header[:width]) if channel.joints == (None,)]:
        choices = [(c.columns[0, 0], [rating.item(0) for rating in c.ratings], c.doubt) for c in channels]
    else:
        fractional = [
            c for c in own if np.fmax.reduce(np.abs(sample[..., c]), axis=None) > 3 or (sample[..., c] % 1 > 0).any()
        ]
        choices = [
            (
                axes,
                [*range(width - 1, axes[-1], -1), max(axes[0] - 1, 0)],
                0.02 * index + 0.7 * (count == 2 < len(fractional)),
            )
            for count in (3, 2)
            for index, start in enumerate(fractional)
            if set(axes := np.arange(start, start + count)) <= set(fractional)
        ]
    for axes, ratings, doubt in choices:
        yield (
            replace(base, columns=spacing[..., None] + axes, ratings=[spacing + c for c in ratings], doubt=doubt),
            first,
        )
