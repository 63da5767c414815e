"""Divides a sheet's rows into the groups within which dancers are told apart."""

from collections.abc import Sequence
from typing import NamedTuple

from ...errors import Refusal
from ...formats.sheet import SheetRow
from ...formats.sheet.grid import normalise
from ...messages import Message, comma_list
from ..protocol import groups_by_experience, random_groups


class Grouping(NamedTuple):
    """Each group's rows, by their indices, and what a reader must know about them."""

    groups: dict[str, list[int]]
    remark: str = ""


def column_values(rows: Sequence[SheetRow], column: str) -> list[str]:
    """Return each row's cell in any column, which must be filled in."""
    cells = [{normalise(name): cell for name, cell in row.cells(str).items()} for row in rows]
    values = [normalise(each.get(normalise(column), "")) and each[normalise(column)].strip() for each in cells]
    if blank := [row.file.name for row, value in zip(rows, values, strict=True) if not value]:
        words = "{count} of {total} takes, such as {file}, have no {column}. Fill in that column, or choose another."
        raise Refusal(words, count=len(blank), total=len(rows), file=blank[0], column=column)
    spellings = {normalise(value): value for value in reversed(values)}
    return [spellings[normalise(value)] for value in values]


def group_rows(rows: Sequence[SheetRow], by: int | str | None, seed: int) -> Grouping:
    """Make random groups of `by` dancers, or a group for each value of the column `by`, or else two by experience."""
    if isinstance(by, str):
        return _by_column(rows, by)
    dancers, remark = sorted({row.dancer for row in rows}), ""
    years = {row.dancer: row.experience for row in rows if row.experience is not None}
    if by is not None:
        groups = random_groups(dancers, by, seed)
        if left := sorted(set(dancers).difference(*groups.values())):
            words = "Groups of {size} leave out {count} of {total} dancers: {names}."
            remark = Message(words, size=by, count=len(left), total=len(dancers), names=comma_list(left))
    elif groups := groups_by_experience(years) if len(years) == len(dancers) else {}:
        little, rich = groups.values()
        words = "Little experience is up to {low:g}, and rich from {high:g}. {first} and {second} are in both groups."
        remark = Message(words, low=years[rich[0]], high=years[little[-1]], first=rich[0], second=little[-1])
    else:
        groups = {"everyone": dancers}
        if years:
            remark = Message(
                "Everyone is tested together. Groups by experience need each dancer's, "
                "and two dancers with less than two others."
            )
    members = {name: [at for at, row in enumerate(rows) if row.dancer in each] for name, each in groups.items()}
    return Grouping(members, remark)


def _by_column(rows: Sequence[SheetRow], column: str) -> Grouping:
    values = column_values(rows, column)
    groups = {name: [at for at, value in enumerate(values) if value == name] for name in sorted(set(values))}
    alone = [name for name, members in groups.items() if len({rows[at].dancer for at in members}) < 2]
    if len(alone) == len(groups):
        raise Refusal("No two dancers share a {column}. Group by another column.", column=column)
    remark = Message("Left out the groups that have only one dancer: {names}.", names=comma_list(alone))
    return Grouping({name: each for name, each in groups.items() if name not in alone}, remark if alone else "")
