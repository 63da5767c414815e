"""The loop of the process that does Blender's heavy work. It ends when Blender closes its standard input."""

import argparse
import sys
import time
import traceback
from pathlib import Path
from typing import Any

from ..engine.errors import Refusal, explain
from ..engine.exchange import EVENTS, decode, encode
from .output import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("worker")
    parser.add_argument("folder", type=Path)
    parser.set_defaults(run=_serve)


def _serve(options: argparse.Namespace) -> int:
    # Importing them adds their jobs.
    from . import capture_jobs, identity_jobs, network_jobs, stage_jobs, teaching_jobs, trials_jobs  # noqa: F401
    from .jobs import JOBS

    folder, due = options.folder, 0.0

    def send(**event: Any) -> None:
        # Opened afresh each time, so that a job stops once Blender has removed the folder.
        with (folder / EVENTS).open("ab") as events:
            events.write(encode(event, folder))

    def progress(share: float, text: str, **more: Any) -> None:
        nonlocal due
        if more or time.monotonic() >= due:
            send(share=share, text=text, **more)
            due = time.monotonic() + 0.1

    for line in sys.stdin.buffer:
        request = decode(line, folder)
        try:
            send(result=JOBS[request["job"]](progress, **request["arguments"]))
        except (Refusal, OSError) as error:
            send(error=explain(error))
        except Exception as error:
            traceback.print_exc()
            send(error=f"Choreoscope failed unexpectedly ({type(error).__name__}: {error}). Please report this.")
    return 0
