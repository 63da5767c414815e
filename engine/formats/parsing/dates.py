"""Dates as people and spreadsheets spell them."""

import datetime
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

_SPELLINGS = {
    "day first": ("%d-%m-%Y", "%d-%m-%y"),
    "month first": ("%m-%d-%Y", "%m-%d-%y"),
    "plain": ("%Y-%m-%d", "%Y%m%d", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y", "%d-%b-%y"),
}
_SPREADSHEET_DAY_ZERO = datetime.date(1899, 12, 30)


@lru_cache(4096)
def _interpretations(text: str) -> dict[str, str]:
    day = re.sub(r"[T ]\d+:\d+.*", "", unicodedata.normalize("NFKC", text))
    if re.fullmatch(r"[345]\d{4}(\.\d+)?", day):
        return {"plain": (_SPREADSHEET_DAY_ZERO + datetime.timedelta(int(float(day)))).isoformat()}
    day, dates = re.sub(r"[\s/.,年月日-]+", "-", day).strip("-"), {}
    for order, spellings in _SPELLINGS.items():
        for spelling in spellings:
            with suppress(ValueError):
                dates[order] = datetime.datetime.strptime(day, spelling).date().isoformat()
    return dates


def is_ambiguous(text: str) -> bool:
    """Tell whether a date could be two days, as 01/02/2026 could."""
    return len(set(_interpretations(text).values())) > 1


def iso_dates(texts: Iterable[str]) -> dict[str, str]:
    """Respell each date as 2026-03-31, or leave it if in doubt. One such as 31/03/2026 settles the order for all."""
    dates = {text: _interpretations(text) for text in texts}
    shown = {order for each in dates.values() if len(each) == 1 for order in each} - {"plain"}
    order = shown.pop() if len(shown) == 1 else ""
    return {
        text: each.get(order, text) if is_ambiguous(text) else min(each.values(), default=text)
        for text, each in dates.items()
    }


def iso_date(text: str) -> str:
    """Respell one date as 2026-03-31, or leave it if in doubt."""
    return iso_dates([text])[text]
