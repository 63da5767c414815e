"""The number that a cell stands for, whether it holds digits, a tracking state or a time of day."""

import math
import re
from datetime import UTC, datetime
from functools import lru_cache

from ..joints.names import squashed

_STATES = {
    word: float(value)
    for value, spellings in enumerate(
        (
            "nottracked untracked none false no unknown",
            "inferred low true yes",
            "tracked medium open",
            "high closed",
            "lasso",
        )
    )
    for word in spellings.split()
}
"""As the Kinect SDKs number them."""
_CLOCK = re.compile(r"(?:(\d{1,4}) days?,? )?(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,12}))?(?!\d)")
_DASHED_CLOCK = re.compile(r"(?<!\d)()(\d\d)[-_.](\d\d)[-_.](\d\d)[-_.](\d{3,9})$")
_NEGATIVE = re.compile(r"[−–](.+)|(.+)-|\((.+)\)")
"""As spreadsheets can write one."""
NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
DECIMAL_COMMA = re.compile(r'"?[-+]?\d+,\d+(?:[eE][-+]?\d+)?"?')


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell.strip()[:64]) is not None


def number(cell: str) -> float:
    """NaN for a cell that stands for none."""
    try:
        return float(cell)
    except ValueError:
        return _meaning(cell.strip()[:64])


@lru_cache(maxsize=1024)
def _meaning(cell: str) -> float:
    if (
        not any(map(str.isdigit, cell))
        and (state := _STATES.get(squashed(cell.rpartition("_")[2] if cell.count("_") > 1 else cell))) is not None
    ):
        return state
    if DECIMAL_COMMA.fullmatch(cell):
        return float(cell.strip('"').replace(",", "."))
    if (negative := _NEGATIVE.fullmatch(cell)) and is_number(
        digits := "".join(filter(None, negative.groups())).replace(",", ".")
    ):
        return -float(digits)
    if ":" in cell:
        try:
            moment = datetime.fromisoformat(cell)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError):
            pass
    # Only steps of time matter, so a date whose day and month could be either way round is left out.
    if clock := _CLOCK.search(cell) or _DASHED_CLOCK.search(cell):
        days, hours, minutes, seconds = (int(part or 0) for part in clock.groups()[:4])
        fraction = clock[5] or "0"
        is_milliseconds = clock[5] and cell[clock.start(5) - 1] == ":"
        return (
            ((days * 24 + hours) * 60 + minutes) * 60
            + seconds
            + float(f"0.{fraction.zfill(3 * bool(is_milliseconds))}")
        )
    return math.nan
