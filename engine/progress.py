"""How long work tells its caller where it is."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

Progress = Callable[[float, str], None]
"""Called with the share done, from 0 to 1, and a few words on the current step."""


def silent(share: float, text: str) -> None:
    """The progress report for callers who want none."""


def within(progress: Progress, start: float, end: float) -> Progress:
    """A report for one step, which fills only `start` to `end` of the whole."""
    return lambda share, text: progress(start + share * (end - start), text)


def counted(items: Sequence[Item], progress: Progress, doing: str) -> Iterator[Item]:
    """Yield each item after reporting it, as in "Reading 3 of 22"."""
    for index, item in enumerate(items):
        progress(index / len(items), f"{doing} {index + 1} of {len(items)}")
        yield item
