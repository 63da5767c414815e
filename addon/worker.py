"""Blender's end of the worker process, which keeps heavy libraries out of Blender and can always be stopped."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..engine.errors import Refusal
from ..engine.exchange import EVENTS, decode, encode
from ..engine.progress import Progress, silent

ENTRY = Path(__file__).parents[1] / "__main__.py"


BLENDER = "<blender>"
"""In place of a Python's path: one that can import bpy, with no window."""


def blender_binary() -> str:
    """Empty under the bpy wheel, where Python itself will do."""
    inside = sys.modules["bpy"].app.binary_path if "bpy" in sys.modules else ""
    return str(inside or os.environ.get("CHOREOSCOPE_BLENDER", ""))


def launch(
    arguments: Sequence[str], python: str = "", scratch: Path | None = None, **options: Any
) -> "subprocess.Popen[bytes]":
    """Run one of our commands on `python`, or else on Blender's own with the extension's libraries."""
    command = [sys.executable if python in ("", BLENDER) else python, "-P", str(ENTRY)]
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONHOME")}
    if python == BLENDER and blender_binary():
        # It has none of the user's settings, and needs no library but its own numpy.
        start = ["--background", "--factory-startup", "--python-exit-code", "1", "--python", str(ENTRY), "--"]
        command = [blender_binary(), *start]
    elif python in ("", BLENDER):
        # Not all of sys.path: Blender's own script folders hold a bpy that works only inside Blender.
        libraries = [path for path in sys.path if path.endswith("-packages")]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(libraries)}
    if scratch:
        # A worker leaves Blender a core: threads that have to share one spend their time spinning for each other.
        environment.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 2) // 2)))
        # So that the frames of a cancelled video go when this folder does.
        environment |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch))
    environment["CHOREOSCOPE_BLENDER"] = blender_binary()
    try:
        return subprocess.Popen([*command, *arguments], env=environment, **options)
    except OSError as error:
        cure = "Choose another Python in Choreoscope's preferences, or clear that field."
        raise Refusal(f"{command[0]}: it could not be started ({error.strerror}). {cure}") from error


class Worker:
    """Started by the first job, and kept warm for the next."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._python, self._read = "", 0
        self._second_try: tuple[str, dict[str, Any]] | None = None

    @property
    def folder(self) -> Path:
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="choreoscope-", ignore_cleanup_errors=True)
        return Path(self._folder.name)

    def begin(self, job: str, arguments: dict[str, Any], python: str = "") -> None:
        if not self._process or self._process.poll() is not None or python != self._python:
            self.stop()
            (self.folder / EVENTS).touch()
            with (self.folder / "log").open("wb") as log:
                quiet = getattr(subprocess, "CREATE_NO_WINDOW", 0)
                streams = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log, "bufsize": 0}
                self._process = launch(
                    ["worker", str(self.folder)], python, self.folder, creationflags=quiet, **streams
                )
            self._python = python
        # Where there is no OpenGL, Blender ends the whole process at the first render instead of raising an error.
        self._second_try = (job, arguments | {"opengl": False}) if arguments.get("opengl") else None
        assert self._process.stdin is not None
        self._process.stdin.write(encode({"job": job, "arguments": arguments}, self.folder))

    def events(self) -> list[dict[str, Any]]:
        """What has happened since the last call: progress (`share`, `text`), then one `result` or `error`."""
        dead = not self._process or self._process.poll() is not None
        with (self.folder / EVENTS).open("rb") as file:
            file.seek(self._read)
            lines = [line for line in file if line.endswith(b"\n")]
        self._read += sum(map(len, lines))
        if dead and not lines and self._second_try:
            self.begin(*self._second_try, self._python)
            return [{"share": 0, "text": "No OpenGL here, so rendering the slower way"}]
        if dead and not lines:
            last_words = (self.folder / "log").read_text(errors="replace").strip().rpartition("\n")[2][-200:]
            return [{"error": f"The worker stopped ({last_words or 'no reason given'}). Try again: it will restart."}]
        return [decode(line, self.folder) for line in lines]

    def run(self, job: str, arguments: dict[str, Any], python: str = "", progress: Progress = silent) -> Any:
        """Do a job and wait for its result."""
        self.begin(job, arguments, python)
        try:
            while True:
                for event in self.events():
                    if "error" in event:
                        raise Refusal(event["error"])
                    if "result" in event:
                        return event["result"]
                    progress(event["share"], event["text"])
                time.sleep(0.005)
        except KeyboardInterrupt:
            self.stop()
            raise

    def stop(self) -> None:
        """At once. Every write is atomic, so nothing stored is harmed."""
        if self._process:
            with self._process:
                self._process.kill()
        if self._folder:
            self._folder.cleanup()
        self._process, self._folder, self._read = None, None, 0


WORKER = Worker()
