"""The `choreoscope` command. Each module adds its own commands, and imports heavy libraries only to run them."""

import argparse
import io
import sys
from collections.abc import Sequence

from ..engine.errors import Refusal, explain
from ..engine.studio.overwriting import require_free
from ..engine.version import version
from . import (
    capture,
    comparing,
    demo,
    evaluate,
    identity,
    network,
    recordings,
    staging,
    studio,
    teaching,
    teams,
    trials,
    worker,
)
from .inputs import add_overwrite_option, add_reading_options, input_paths
from .output import note

_MODULES = (
    recordings,
    comparing,
    teams,
    network,
    identity,
    evaluate,
    staging,
    teaching,
    studio,
    trials,
    capture,
    demo,
    worker,
)
_WITHOUT_READING_OPTIONS = {"sample", "demo", "worker", "trial", "studio"}
"""Every other command reads recordings. Those steps of `trial` and `studio` that do add the options themselves."""
_WRITING = (
    "convert",
    "compare",
    "standard",
    "team",
    "train",
    "enrol",
    "evaluate",
    "score",
    "signature",
    "matrix",
    "scene",
    "render",
    "report",
    "videos",
    "send",
    "demo",
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the console cannot spell must not end the command.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="choreoscope", description="See how a dancer differs from the standard, and what makes them their own."
    )
    parser.add_argument("--version", action="version", version=f"choreoscope {version()}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in _MODULES:
        module.add_commands(commands)
    for name in commands.choices.keys() - _WITHOUT_READING_OPTIONS:
        add_reading_options(commands.choices[name])
    for name in _WRITING:
        add_overwrite_option(commands.choices[name])
    options = parser.parse_args(arguments)
    try:
        # A job protects what it reads itself, but does not see all that the arguments name, such as a preset.
        outputs = (getattr(options, name, None) for name in ("out", "save_preset"))
        require_free((path for path in outputs if path and path.is_file()), input_paths(options), overwrite=True)
        return int(options.run(options))
    except (Refusal, OSError) as error:
        note(explain(error))
        return 1
    except KeyboardInterrupt:
        note("Cancelled.")
        return 130
