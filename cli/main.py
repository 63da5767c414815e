"""The `choreoscope` command. Each module adds its own commands, and imports heavy libraries only to run them."""

import argparse
import io
import sys
from collections.abc import Sequence

from ..engine.errors import Refusal, explain
from . import capture, comparing, demo, evaluate, identity, network, recordings, staging, teaching, trials, worker
from .inputs import add_reading_options
from .output import note

_MODULES = (recordings, comparing, network, identity, evaluate, staging, teaching, trials, capture, demo, worker)
_WITHOUT_READING_OPTIONS = {"sample", "demo", "worker", "trial"}
"""Every other command reads recordings. Of a trial's steps only `plan` does, and it adds the options itself."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the console cannot spell must not end the command.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="choreoscope", description="See how a dancer differs from the standard, and what makes them their own."
    )
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in _MODULES:
        module.add_commands(commands)
    for name in commands.choices.keys() - _WITHOUT_READING_OPTIONS:
        add_reading_options(commands.choices[name])
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except (Refusal, OSError) as error:
        note(explain(error))
        return 1
    except KeyboardInterrupt:
        note("Cancelled.")
        return 130
