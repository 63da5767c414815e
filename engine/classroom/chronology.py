"""Which of a dancer's takes is the latest."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..formats.parsing.dates import ORDERS, interpretations, is_ambiguous
from ..formats.sheet import SheetRow
from ..messages import Message
from ..studio.names import name_key


def in_date_order(rows: Sequence[SheetRow]) -> list[SheetRow]:
    """Sort takes by date. One with no date, or with words such as "week 3", follows its dancer's takes above it.

    Where a dancer's order depends on how a date is read, each of those takes is given that as its `problem`.
    """
    series = defaultdict(list)
    for index, row in enumerate(rows):
        series[row.dancer or row.file, name_key(row.action)].append(index)
    days, ordered = dict[int, str](), list(rows)
    for indices in series.values():
        dates = [rows[index].date for index in indices]
        unclear = list(filter(is_ambiguous, dates))
        orders = [order for order in ORDERS if all(order in interpretations(date) for date in unclear)]
        readings = [_days(dates, order) for order in orders or ORDERS]
        days |= zip(indices, readings[0], strict=True)
        if len({tuple(sorted(range(len(each)), key=each.__getitem__)) for each in readings}) > 1:
            words = "{file}: {date} could be two days, so the latest take is unknown. Write dates as 2026-03-31."
            for index in indices:
                problem = Message(words, file=rows[index].file.name, date=unclear[0])
                ordered[index] = replace(rows[index], problem=rows[index].problem or problem)
    return [ordered[index] for index in sorted(range(len(rows)), key=days.__getitem__)]


def day_of(date: str) -> datetime.date | None:
    """Read a sheet's date, unless it is no day or could be two."""
    days = set(interpretations(date).values())
    return datetime.date.fromisoformat(days.pop()) if len(days) == 1 else None


def _days(dates: Sequence[str], order: str) -> list[str]:
    days: list[str] = []
    for each in map(interpretations, dates):
        days.append(each.get(order) or min(each.values(), default="") or max(days, default=""))
    return days
