"""Progress reports from long work."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from .messages import Message

Item = TypeVar("Item")

Progress = Callable[[float, str], None]
"""Called with the share done, from 0 to 1, and a few words on the current step."""


def silent(share: float, text: str) -> None:
    """The progress report for callers who want none."""


def subprogress(progress: Progress, start: float, end: float) -> Progress:
    """Make the report for one step, which fills only `start` to `end` of the whole."""
    return lambda share, text: progress(start + share * (end - start), text)


def time_left(began: float, share: float) -> str:
    """Word the time left for work that began at that `time.monotonic()` and has done this share."""
    seconds = (time.monotonic() - began) * (1 - share) / max(share, 1e-6)
    if seconds > 90:
        return Message("about {number} min left", number=round(seconds / 60))
    return Message("about {number} s left", number=5 * math.ceil(seconds / 5))


def counted(doing: str, index: int, total: int) -> str:
    """Word a step, as in "Reading 3 of 22"."""
    return Message("{doing} {number} of {total}", doing=Message(doing), number=index + 1, total=total)


def with_progress(items: Sequence[Item], progress: Progress, doing: str) -> Iterator[Item]:
    """Yield each item after reporting it."""
    for index, item in enumerate(items):
        progress(index / len(items), counted(doing, index, len(items)))
        yield item
