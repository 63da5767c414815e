"""How long work tells its caller where it is."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

Progress = Callable[[float, str], None]
"""Called with the share done, from 0 to 1, and a few words on the current step."""


def silent(share: float, text: str) -> None:
    """The progress report for callers who want none."""


def subprogress(progress: Progress, start: float, end: float) -> Progress:
    """A report for one step, which fills only `start` to `end` of the whole."""
    return lambda share, text: progress(start + share * (end - start), text)


def time_left(began: float, share: float) -> str:
    """In words, for work that began at that `time.monotonic()` and has done this share."""
    seconds = (time.monotonic() - began) * (1 - share) / max(share, 1e-6)
    return f"about {seconds / 60:.0f} min left" if seconds > 90 else f"about {5 * -(-seconds // 5):.0f} s left"


def with_progress(items: Sequence[Item], progress: Progress, doing: str) -> Iterator[Item]:
    """Yield each item after reporting it, as in "Reading 3 of 22"."""
    for index, item in enumerate(items):
        progress(index / len(items), f"{doing} {index + 1} of {len(items)}")
        yield item
