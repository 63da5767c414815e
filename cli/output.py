"""What commands print: rows on standard output, progress and refusals on standard error."""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..engine.batch import Outcome, Value
from ..engine.classroom.results import others_seen
from ..engine.formats.sheet import SheetRow
from ..engine.progress import Progress

Row = dict[str, Any]
Commands = argparse._SubParsersAction


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], int], summary: str
) -> argparse.ArgumentParser:
    """Add a command whose `run` returns the exit status. Every command takes --json."""
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.add_argument("--json", action="store_true", help="print one JSON list, for programs")
    parser.set_defaults(run=run)
    return parser


def score_words(score: float | None) -> str:
    """Word a score, which a take that was too poorly tracked does not have."""
    return "too poorly tracked to score" if score is None else f"{score:.0f} of 100"


def with_others_seen(text: str, row: Row) -> str:
    """Add to the words about a score that its recording showed several people, if it did."""
    return "\n  ".join([text, *(f"{each} --body chooses another." for each in others_seen(row.get("bodies", 1)))])


def note(text: str) -> None:
    """Print a line on standard error."""
    print(text, file=sys.stderr, flush=True)


def terminal_progress() -> Progress:
    """Make a report that is silent for a second, then updates one line on a terminal, or adds one to a log."""
    due = time.monotonic() + 1

    def report(share: float, text: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            live = sys.stderr.isatty()
            print(f"{share:4.0%} {text}".ljust(72 if live else 0), end="\r" if live else "\n", file=sys.stderr)
            due = time.monotonic() + (0.2 if live else 10)

    return report


def take_cells(take: SheetRow) -> Row:
    """Make the cells that say which of a sheet's takes a row is about."""
    return {"file": str(take.file), "dancer": take.dancer, "action": take.action}


def file_rows(files: Iterable[object], outcomes: Iterable[Outcome[Value]], cells: Callable[[Value], Row]) -> list[Row]:
    """Make a row for each file, with the `cells` of its value or else an `error`."""
    return [
        {"file": str(file)} | ({"error": outcome.problem} if outcome.value is None else cells(outcome.value))
        for file, outcome in zip(files, outcomes, strict=True)
    ]


def print_rows(rows: Sequence[Row], describe: Callable[[Row], str], as_json: bool) -> int:
    """Print each row as JSON or as `describe` words it. The exit status is 1 if any row has an `error`."""
    for row in rows:
        if "error" in row:
            note(row["error"])
        elif not as_json:
            print(describe(row))
    if as_json:
        print(json.dumps(list(rows), indent=1, allow_nan=False))
    return int(any("error" in row for row in rows))
