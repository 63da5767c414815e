"""`worker`, which Blender starts for its heavy work; and a command's own way to run a job in Blender."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec

from ..addon.render.fonts import fonts_folder
from ..addon.render.jobs import find_fonts
from ..addon.worker import Request, Worker, blender_binary, serve
from ..engine.batch import Outcome, Value
from .output import Commands, note, terminal_progress

Arguments = ParamSpec("Arguments")


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("worker")
    parser.add_argument("folder", type=Path)
    parser.set_defaults(run=_serve)


def _serve(options: argparse.Namespace) -> int:
    serve(options.folder)
    return 0


def in_blender(job: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
    """Run a job in a worker, which keeps Blender's chatter and libraries apart, and wait for its result."""
    worker, progress = Worker(), terminal_progress()
    try:
        worker.begin(Request(job, args, kwargs))
        outcome: Outcome[Value] | None
        while not (outcome := worker.poll({"progress": progress, "note": note})):
            time.sleep(0.005)
    finally:
        worker.stop()
    return outcome.result()


def blender_fonts() -> Path:
    """Return the folder of the fonts in which videos are lettered. Only a Blender knows where it keeps its own."""
    return in_blender(find_fonts) if blender_binary() else fonts_folder()
