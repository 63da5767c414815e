"""What commands print: rows on standard output, progress and refusals on standard error."""

import argparse
import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..engine.errors import Refusal, explain
from ..engine.progress import Progress, with_progress

Row = dict[str, Any]
Commands = argparse._SubParsersAction


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], int], summary: str
) -> argparse.ArgumentParser:
    """A command whose `run` returns the exit status. Every command takes --json."""
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.add_argument("--json", action="store_true", help="print one JSON list, for programs")
    parser.set_defaults(run=run)
    return parser


def require_free(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise Refusal(f"{path}: this file exists. Choose another name, or add --overwrite to replace it.")


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def terminal_progress() -> Progress:
    """Silent for the first second; then one line that updates on a terminal, or a line now and then in a log."""
    due = time.monotonic() + 1

    def report(share: float, text: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            live = sys.stderr.isatty()
            print(f"{share:4.0%} {text}".ljust(72 if live else 0), end="\r" if live else "\n", file=sys.stderr)
            due = time.monotonic() + (0.2 if live else 10)

    return report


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


def for_each_file(files: Sequence[str], work: Callable[[str], Row], doing: str) -> list[Row]:
    """A row for each file, in order. A file that is refused gets an `error`, and the rest are still done."""
    rows = []
    for file in with_progress(files, terminal_progress(), doing):
        try:
            rows.append({"file": file} | work(file))
        except (Refusal, OSError) as error:
            rows.append({"file": file, "error": explain(error)})
    return rows
