"""Finding the date in a file's name, where it stands among other words and often lacks its year."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..formats.parsing.dates import interpretations, iso_date

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH = "(?P<month>sept|" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + ")"
_GIVEN_NAMES = {"jan", "mar", "april", "may", "jun", "june", "august"}
_DAY, _YEAR = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?", r"(?P<year>20\d\d)"
_TIME = r"(?:[ _T-]\d\d[-.:h]?\d\d(?:[-.:m]?\d\d)?)?"
_IN_FULL = (
    rf"{_YEAR}[-_.]?(?P<month>\d\d)[-_.]?(?P<day>\d\d){_TIME}",
    rf"{_YEAR}(?P<gap>[-_. ])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)",
    rf"(?:{_YEAR}年)?(?P<month>\d\d?)月(?P<day>\d\d?)[日号]",
)
_EITHER_WAY = r"\d\d?([-_.])\d\d?\1(?:20\d\d)|\d\d?\.\d\d?\.\d\d"
# An underscore more often parts two fields than a day from its month, as in wave_2_Sep 12, so it is tried last.
_WORDED = tuple(
    rf"(?<![a-z])(?<!take )(?<!take_){words}(?:(?:, ?|{gap}){_YEAR}|-(?P<short_year>[23]\d))?(?![a-z])"
    for gap in ("[-. ]{0,2}", "[-_. ]{0,2}")
    for words in (f"{_DAY}{gap}{_MONTH}", f"{_MONTH}{gap}{_DAY}")
)
_RECENT = datetime.timedelta(31)


class NameDate(NamedTuple):
    """A date in a name."""

    words: str
    date: str
    """As 2026-09-12, or as it was written if it could be two days."""
    may_be_a_name: bool = False
    """As in May_2, which may be May's second take."""


def find_date(text: str, written: datetime.date) -> NameDate | None:
    """Find a date in the name of a file that was `written` on that day, and so was not recorded after it."""
    latest = written + datetime.timedelta(1)  # Its clock may have been in another time zone.
    for found in (each for pattern in _IN_FULL for each in _matches(pattern, text)):
        if date := _day(found["year"], int(found["month"]), int(found["day"]), latest):
            return NameDate(found[0], date)
    for found in _matches(_EITHER_WAY, text):
        if days := set(interpretations(spelt := found[0].replace("_", "-")).values()):
            days = {day for day in days if day <= str(latest)} or days
            days = {day for day in days if str(latest - _RECENT) <= day <= str(latest)} or days
            return NameDate(found[0], days.pop() if len(days) == 1 else spelt)
    for found in (each for pattern in _WORDED for each in _matches(pattern, text)):
        word, year = found["month"].casefold(), found["year"] or (found["short_year"] and f"20{found['short_year']}")
        is_name = word in _GIVEN_NAMES and not year
        if is_name and found.start() == found.start("month") and re.search(r"\w $", text[: found.start()]):
            continue  # As in Chan May 2.
        month = 1 + [name[:3] for name in _MONTHS].index(word[:3])
        if date := _day(year, month, int(found["day"]), latest):
            return NameDate(found[0], date, is_name)
    return None


def typed_date(text: str) -> str:
    """Respell a date that is typed today as 2026-09-12, or leave it if in doubt."""
    found = find_date(text, datetime.date.today())
    if found and found.words == text and not interpretations(text):
        return found.date
    return iso_date(text)


def _matches(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return re.finditer(rf"(?<!\d)(?:{pattern})(?!\d)", text, re.IGNORECASE | re.ASCII)


def _day(year: str | None, month: int, day: int, latest: datetime.date) -> str:
    """Spell a day, or nothing if there is none such. With no year, it is the last one up to `latest`."""
    for each in [int(year)] if year else range(latest.year, latest.year - 5, -1):
        with suppress(ValueError):
            if (date := datetime.date(each, month, day)) <= latest or year:
                return date.isoformat()
    return ""
