"""The rows of a sheet that are one group's take: those with the same text in the column `together`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from ..errors import Refusal
from ..formats import ReadOptions, load_takes, load_together
from ..formats.sheet import SheetRow
from ..messages import Message
from ..motion.group import Group
from ..motion.take import Take
from ..progress import Progress, silent
from .footage import load_row

_AUTOMATIC = ReadOptions()


def rows_with(row: SheetRow, rows: Sequence[SheetRow]) -> list[SheetRow]:
    """List the rows that were danced together with one, itself included, in the sheet's order."""
    return [each for each in rows if each.together == row.together] if row.together else [row]


def free_label(rows: Sequence[SheetRow]) -> str:
    """Make up a `together` that no row has. It is never a file's name, which may be a dancer's."""
    taken = {row.together.casefold() for row in rows}
    return next(label for number in count(1) if (label := f"Team {number}").casefold() not in taken)


def new_labels(arriving: Sequence[SheetRow], rows: Sequence[SheetRow]) -> dict[str, str]:
    """Find another `together` for each group that arrives with one that `rows` have, or the two would become one."""
    found, everybody = dict[str, str](), [*rows, *arriving]
    for row in arriving:
        if row.together and row.together not in found and any(each.together == row.together for each in rows):
            found[row.together] = free_label(everybody)
            everybody.append(replace(row, together=found[row.together]))
    return found


def load_members(
    rows: Sequence[SheetRow], reading: ReadOptions = _AUTOMATIC, progress: Progress = silent
) -> list[Take]:
    """Load a group's rows in one space and on one clock. A trimmed or turned copy was written in that space."""
    if problem := next((row.problem for row in rows if row.problem), ""):
        raise Refusal(problem)
    if len({round(row.trim_start or 0, 1) for row in rows}) > 1:
        words = "{team}: its takes were trimmed apart. Restore their originals, and trim them as a team."
        raise Refusal(words, team=rows[0].together)
    if len(rows) == 1 or any(row.original for row in rows):
        return [load_row(row, reading, progress) for row in rows]
    options = replace(rows[0].options(reading), body=None)
    if len({row.file for row in rows}) == len(rows) and not any((row.reading.body or 1) > 1 for row in rows):
        return load_together([row.file for row in rows], options, progress)
    people = load_takes(rows[0].file, options, progress)
    bodies = [row.reading.body or 1 for row in rows]
    if len({row.file for row in rows}) > 1 or len(set(bodies)) < len(bodies) or max(bodies) > len(people):
        words = "{team}: its rows must be different bodies of one recording, or one from each file. Check the sheet."
        raise Refusal(words, team=rows[0].together)
    return [people[body - 1] for body in bodies]


def group_of(rows: Sequence[SheetRow], takes: Sequence[Take]) -> Group:
    """Make the group of some rows' takes, with their names and roles."""
    names = [row.dancer or Message("Dancer {number}", number=number) for number, row in enumerate(rows, 1)]
    return Group.of(takes, rows[0].together, names, [row.role for row in rows])
