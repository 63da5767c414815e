"""Starts the participant's stage. It imports no bpy, so that plain Python can command it too."""

import subprocess
from typing import Any

from ...engine.errors import Refusal
from ...engine.messages import ENGLISH
from ...engine.trials.folder import Trial
from ...engine.trials.reveal import Reveal
from ...engine.trials.session import Session
from ..worker import ENTRY_SCRIPT


def launch_window(
    blender: str, trial: Trial, participant: str, language: str, reveal: bool = False, **options: Any
) -> "subprocess.Popen[bytes]":
    """Start a second Blender with none of the user's files or settings, and no library but its own numpy."""
    # Whatever would stop the stage is refused here, where it can be read.
    code = (Reveal if reveal else Session)(trial, participant).code
    command = [blender, "--factory-startup", "--window-fullscreen", "-noaudio", "--python-exit-code", "1"]
    command += ["--python", str(ENTRY_SCRIPT), "--", "trial", "stage", str(trial.folder.resolve()), code]
    if language != ENGLISH:
        command += ["--language", language]
    if reveal:
        command.append("--reveal")
    try:
        return subprocess.Popen(command, **options)
    except OSError as error:
        raise Refusal(
            "{file}: it could not be started ({cause}). Give the path of Blender.", file=blender, cause=error.strerror
        ) from error
