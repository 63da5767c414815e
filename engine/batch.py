"""Work on many items, of which some may be refused while the rest are still done."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Generic, TypeVar, cast

from .errors import Refusal, explain
from .progress import Progress, counted, silent, with_progress

Item = TypeVar("Item")
Value = TypeVar("Value")

Notify = Callable[[str], None]
"""Called with a message that the user should read, such as why a take was left out. The work goes on."""
THREADS = min(max((os.cpu_count() or 2) // 2, 2), 3)
"""More would only wait for Python's lock."""
_REPORT_SECONDS = 0.1


def ignore(message: str) -> None:
    """Drop a note, for callers who want none."""


@dataclass(frozen=True)
class Outcome(Generic[Value]):
    """What came of one item: a value, or else the message that refused it."""

    value: Value | None = None
    problem: str = ""

    def result(self) -> Value:
        """Return the value, or raise the problem as a refusal."""
        if self.problem:
            raise Refusal(self.problem)
        return cast(Value, self.value)

    def value_or_note(self, note: Notify) -> Value | None:
        """Return the value, or give the problem to `note` and return None."""
        if self.problem:
            note(self.problem)
        return self.value


def attempt(work: Callable[[], Value]) -> Outcome[Value]:
    """Do some work, and return a refusal or a file error as a problem. Any other error is a bug, and is raised."""
    try:
        return Outcome(work())
    except (Refusal, OSError) as error:
        return Outcome(problem=explain(error))


def try_each(
    items: Sequence[Item], work: Callable[[Item], Value], progress: Progress = silent, doing: str = ""
) -> list[Outcome[Value]]:
    """Return an outcome for each item, in order. `doing` words the progress, as in "Reading take"."""
    return [attempt(lambda: work(item)) for item in with_progress(items, progress, doing)]  # noqa: B023  Called at once.


def try_each_in_threads(
    items: Sequence[Item], work: Callable[[Item, Progress], Value], report: Callable[[float, int], None]
) -> list[Outcome[Value]]:
    """Do as `try_each` with several items at once, for work that is mostly done by libraries.

    `report` gets the share of the whole and the number of items that are done, on the caller's own thread. An error
    from it stops each item at its next progress.
    """
    shares, is_stopped = [0.0] * len(items), False

    def run(index: int) -> Outcome[Value]:
        def progress(share: float, text: str) -> None:
            if is_stopped:
                raise CancelledError
            shares[index] = share

        progress(0, "")
        outcome, shares[index] = attempt(lambda: work(items[index], progress)), 1
        return outcome

    with ThreadPoolExecutor(THREADS) as pool:
        try:
            running = set(futures := [pool.submit(run, index) for index in range(len(items))])
            while running:
                report(sum(shares) / len(items), len(items) - len(running))
                done, running = wait(running, _REPORT_SECONDS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
        finally:
            is_stopped = True
    return [future.result() for future in futures]


def map_in_threads(items: Sequence[Item], work: Callable[[Item], Value], progress: Progress, doing: str) -> list[Value]:
    """Work on several items at once, reporting as in "Writing page 3 of 22". Any refusal is raised at the end."""

    def report(share: float, done: int) -> None:
        progress(share, counted(doing, done, len(items)))

    return [each.result() for each in try_each_in_threads(items, lambda item, _: work(item), report)]


def successes(items: Iterable[Item], outcomes: Iterable[Outcome[Value]], note: Notify) -> list[tuple[Item, Value]]:
    """Pair each item that has a value with it, and give each problem to `note`."""
    values = [outcome.value_or_note(note) for outcome in outcomes]
    return [(item, value) for item, value in zip(items, values, strict=True) if value is not None]
