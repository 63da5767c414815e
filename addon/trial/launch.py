"""Starts the participant's stage. It imports no bpy, so that plain Python can start it too."""

import subprocess
from pathlib import Path
from typing import Any

from ...engine.errors import Refusal
from ...engine.trials.folder import Trial
from ...engine.trials.session import Session
from ..language import ENGLISH

_ENTRY = Path(__file__).parents[2] / "__main__.py"


def launch_stage(
    blender: str, trial: Trial, participant: str, language: str, **options: Any
) -> "subprocess.Popen[bytes]":
    """A second Blender with none of the user's files or settings, and no library but its own numpy."""
    code = Session(trial, participant).code  # Whatever would stop the stage is refused here, where it can be read.
    start = [blender, "--factory-startup", "--window-fullscreen", "-noaudio", "--python-exit-code", "1"]
    start += ["--python", str(_ENTRY), "--", "trial", "stage", str(trial.folder.resolve()), code]
    try:
        return subprocess.Popen(start + ["--language", language] * (language != ENGLISH), **options)
    except OSError as error:
        raise Refusal(f"{blender}: it could not be started ({error.strerror}). Give the path of Blender.") from error
