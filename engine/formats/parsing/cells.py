"""The number that a cell stands for, whether it holds digits, a tracking state or a time of day."""

import math
import re
from datetime import UTC, datetime
from functools import lru_cache

from ..joints.names import compact_name

_STATE_WORDS = (
    "nottracked untracked none false no unknown",
    "inferred low true yes",
    "tracked medium open",
    "high closed",
    "lasso",
)
_STATES = {word: float(value) for value, spellings in enumerate(_STATE_WORDS) for word in spellings.split()}
"""As the Kinect SDKs number them."""
_CLOCK = re.compile(r"(?:(\d{1,4}) days?,? )?(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,12}))?(?!\d)")
_DASHED_CLOCK = re.compile(r"(?<!\d)()(\d\d)[-_.](\d\d)[-_.](\d\d)[-_.](\d{3,9})$")
_NEGATIVE = re.compile(r"[−–](.+)|(.+)-|\((.+)\)")
"""As spreadsheets can write one."""
NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
DECIMAL_COMMA = re.compile(r'"?[-+]?\d+,\d+(?:[eE][-+]?\d+)?"?')


def is_number(cell: str) -> bool:
    """Tell whether a cell is a plain number."""
    return NUMBER.fullmatch(cell.strip()[:64]) is not None


def parse_cell(cell: str) -> float:
    """Return the number that a cell stands for, or NaN."""
    try:
        return float(cell)
    except ValueError:
        return _parse_unusual_cell(cell.strip()[:64])


@lru_cache(maxsize=1024)
def _parse_unusual_cell(cell: str) -> float:
    if not any(map(str.isdigit, cell)):
        return _STATES.get(compact_name(cell.rpartition("_")[2] if cell.count("_") > 1 else cell), math.nan)
    if DECIMAL_COMMA.fullmatch(cell):
        return float(cell.strip('"').replace(",", "."))
    if negative := _NEGATIVE.fullmatch(cell):
        digits = "".join(filter(None, negative.groups())).replace(",", ".")
        if is_number(digits):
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
        if clock[5] and cell[clock.start(5) - 1] == ":":  # After a colon, it counts milliseconds.
            fraction = fraction.zfill(3)
        return ((days * 24 + hours) * 60 + minutes) * 60 + seconds + float(f"0.{fraction}")
    return math.nan
