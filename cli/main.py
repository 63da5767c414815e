"""The `choreoscope` command. Each module adds its own commands, and imports heavy libraries only to run them."""

import argparse
import io
import sys
from collections.abc import Sequence

from ..engine.errors import Refusal, explain
from . import comparing, evaluate, identity, network, recordings, worker
from .output import note


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the console cannot spell must not end the command.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="choreoscope", description="See how a dancer differs from the standard, and what makes them their own."
    )
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in (recordings, comparing, network, identity, evaluate, worker):
        module.add_commands(commands)
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except (Refusal, OSError) as error:
        note(explain(error))
        return 1
    except KeyboardInterrupt:
        note("Cancelled.")
        return 130
