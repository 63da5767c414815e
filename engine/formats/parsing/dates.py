"""Dates as people and spreadsheets spell them."""

import datetime
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

ORDERS = ("day first", "month first", "year first")
_SPELLINGS = {
    "day first": ("%d-%m-%Y", "%d-%m-%y"),
    "month first": ("%m-%d-%Y", "%m-%d-%y"),
    "year first": ("%y-%m-%d",),
    "plain": ("%Y-%m-%d", "%Y%m%d", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y", "%d-%b-%y"),
}
_SPREADSHEET_DAY_ZERO = datetime.date(1899, 12, 30)
_FURTHEST_AHEAD = datetime.timedelta(366)


@lru_cache(4096)
def interpretations(text: str) -> dict[str, str]:
    """Return each day that a text could be, as 2026-03-31, by which of `ORDERS` gives it; or by "plain"."""
    day = re.sub(r"[T ]\d+:\d+.*", "", unicodedata.normalize("NFKC", text))
    if re.fullmatch(r"[345]\d{4}(\.\d+)?", day):
        return {"plain": (_SPREADSHEET_DAY_ZERO + datetime.timedelta(int(float(day)))).isoformat()}
    day = re.sub(r"^(\d\d)年", r"20\1年", day)
    day, dates = re.sub(r"[\s/.,年月日-]+", "-", day).strip("-"), {}
    for order, spellings in _SPELLINGS.items() if not re.fullmatch(r"\d{,7}", day) else ():
        for spelling in spellings:
            with suppress(ValueError):
                dates[order] = datetime.datetime.strptime(day, spelling).date()
    # Nothing is recorded years ahead, which tells 31/03/26 from a day in 2031.
    past = {order: date for order, date in dates.items() if date <= datetime.date.today() + _FURTHEST_AHEAD}
    return {order: date.isoformat() for order, date in (past or dates).items()}


def is_ambiguous(text: str) -> bool:
    """Tell whether a date could be two days, as 01/02/2026 and 26/09/07 could."""
    return len(set(interpretations(text).values())) > 1


def iso_dates(texts: Iterable[str]) -> dict[str, str]:
    """Respell each date as 2026-03-31, or leave it if in doubt. One such as 31/03/2026 settles those spelt like it."""
    dates = {text: interpretations(text) for text in texts}
    orders = defaultdict[bool, set[str]](lambda: set(ORDERS))
    for text, each in dates.items():
        if each and "plain" not in each:
            orders[_has_full_year(text)] &= each.keys()

    def settled(text: str) -> str:
        days = {dates[text][order] for order in orders[_has_full_year(text)] if order in dates[text]}
        days = days or set(dates[text].values())
        return days.pop() if len(days) == 1 else text

    return {text: settled(text) for text in dates}


def _has_full_year(text: str) -> bool:
    return bool(re.search(r"\d{4}", text))


def iso_date(text: str) -> str:
    """Respell one date as 2026-03-31, or leave it if in doubt."""
    return iso_dates([text])[text]
