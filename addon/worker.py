"""The worker process, which keeps heavy libraries out of Blender and can always be stopped.

`Worker` is Blender's end and `serve` is the worker's. Requests and events travel in files, which no library's printing
can reach and which block neither end. Only each request's file name goes down the worker's standard input, because a
Windows pipe holds 4 KB, and Blender would freeze until a worker that is still starting had read the rest.
"""

import importlib
import inspect
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..engine.batch import Outcome, attempt
from ..engine.errors import Refusal
from ..engine.jobs.exchange import decode, encode
from ..engine.messages import Message
from ..engine.storage import retry_while_held
from ..engine.studio.memory import MEMORY, WORKERS_BYTES
from .compatibility import require_supported_blender

Callbacks = Mapping[str, Callable[..., None]]
"""What to call for a job's `progress`, `note` and `show`."""

ENTRY_SCRIPT = Path(__file__).parents[1] / "__main__.py"
_PACKAGE = __name__.removesuffix(".addon.worker")
"""Blender calls the package by another name than the worker does."""
_RENDER_JOBS = "addon.render.jobs"
_JOB_MODULES = re.compile(rf"engine\.jobs\.\w+|{re.escape(_RENDER_JOBS)}")
_BLENDER = "<blender>"
"""In place of a Python's path: one that can import bpy, with no window."""
_EVENTS = "events.jsonl"
_PROGRESS_SECONDS = 0.1


@dataclass(frozen=True)
class Request:
    """A job and its arguments."""

    job: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @property
    def module(self) -> str:
        return self.job.__module__.removeprefix(f"{_PACKAGE}.")


def find_job(module: str, name: str) -> Callable[..., Any]:
    """Look up a public function that a jobs module defines. Raises ValueError at any other."""
    job = _JOB_MODULES.fullmatch(module) and getattr(importlib.import_module(f"{_PACKAGE}.{module}"), name, None)
    if not inspect.isfunction(job) or name.startswith("_") or job.__module__ != f"{_PACKAGE}.{module}":
        raise ValueError(f"{module}.{name} is not a job. Jobs are defined in engine/jobs or {_RENDER_JOBS}.")
    return job


def serve(folder: Path) -> None:
    """Do each request in turn, until Blender closes the standard input."""
    due, MEMORY.room = 0.0, WORKERS_BYTES

    def send(kind: str, *values: object) -> None:
        # Opened afresh each time, so that a job stops once Blender has removed the folder.
        with (folder / _EVENTS).open("ab") as events:
            events.write(encode((kind, values), folder))

    def throttled(share: float, text: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            send("progress", share, text)
            due = time.monotonic() + _PROGRESS_SECONDS

    def run(line: bytes) -> Any:
        request = folder / line.decode().strip()
        module, name, args, kwargs = decode(request.read_bytes(), folder)
        with suppress(PermissionError):  # It goes with the folder.
            request.unlink()
        if "bpy" in sys.modules:
            require_supported_blender(sys.modules["bpy"].app.version)
        parameters = inspect.signature(job := find_job(module, name)).parameters
        callbacks: dict[str, Any] = {k: partial(send, k) for k in ("progress", "note", "show") if k in parameters}
        if "progress" in callbacks and "show" not in callbacks:  # A live countdown cannot wait.
            callbacks["progress"] = throttled
        return job(*args, **kwargs, **callbacks)

    for line in sys.stdin.buffer:
        try:
            send("outcome", attempt(partial(run, line)))
        except Exception as error:
            traceback.print_exc()
            cause = f"{type(error).__name__}: {error}"
            send(
                "outcome",
                Outcome(problem=Message("Choreoscope failed unexpectedly ({cause}). Please report this.", cause=cause)),
            )


def blender_binary() -> str:
    """Return Blender's path. It is empty under the bpy wheel, where Python itself will do."""
    inside = sys.modules["bpy"].app.binary_path if "bpy" in sys.modules else ""
    return str(inside or os.environ.get("CHOREOSCOPE_BLENDER", ""))


def last_line(log: bytes) -> str:
    """Return the end of a process's output, which usually says why it stopped."""
    return log.decode(errors="replace").strip().rpartition("\n")[2][-200:]


def launch(
    arguments: Sequence[str], python: str = "", scratch: Path | None = None, **options: Any
) -> "subprocess.Popen[bytes]":
    """Run one of our commands on `python`, or else on Blender's own with the extension's libraries."""
    command = [sys.executable if python in ("", _BLENDER) else python, "-P", "-X", "utf8", str(ENTRY_SCRIPT)]
    # Blender ignores Python's variables, so it runs well with another program's PYTHONHOME, which would end a worker.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON") or k == "PYTHONUSERBASE"}
    if python == _BLENDER and blender_binary():
        # It has none of the user's settings, and needs no library but its own numpy.
        start = ["--background", "--factory-startup", "--python-exit-code", "1", "--python", str(ENTRY_SCRIPT), "--"]
        command = [blender_binary(), *start]
    elif python in ("", _BLENDER):
        # Not all of sys.path: Blender's own script folders hold a bpy that works only inside Blender.
        libraries = [path for path in sys.path if path.endswith("-packages")]
        environment |= {"PYTHONPATH": os.pathsep.join(libraries), "PYTHONNOUSERSITE": "1"}
    if scratch:
        # A worker leaves Blender a core: threads that have to share one spend their time spinning for each other.
        environment.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 2) // 2)))
        # So that a cancelled job's temporary files, such as a video's frames, go when this folder does.
        environment |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch))
    environment["CHOREOSCOPE_BLENDER"] = blender_binary()
    try:
        return subprocess.Popen([*command, *arguments], env=environment, **options)
    except OSError as error:
        raise Refusal(
            "{file}: it could not be started ({cause}). Choose another Python in Choreoscope's preferences, or clear "
            "that field.",
            file=command[0],
            cause=error.strerror,
        ) from error


class Worker:
    """Blender's handle on the process, which the first job starts and which stays warm for the next."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._python, self._bytes_read = "", 0
        self._retry: Request | None = None

    @property
    def folder(self) -> Path:
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="choreoscope-", ignore_cleanup_errors=True)
        return Path(self._folder.name)

    @property
    def is_running(self) -> bool:
        return bool(self._process and self._process.poll() is None)

    def begin(self, request: Request, python: str = "") -> None:
        """Start a job on `python`, or on a Blender of its own if it is a render job."""
        python = _BLENDER if request.module == _RENDER_JOBS else python
        if not self.is_running or python != self._python:
            self.stop()
            (self.folder / _EVENTS).touch()
            with (self.folder / "log").open("wb") as log:
                options = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log, "bufsize": 0}
                options["creationflags"] = getattr(subprocess, "CREATE_NO_WINDOW", 0)
                self._process = launch(["worker", str(self.folder)], python, self.folder, **options)
            self._python = python
        # Where there is no OpenGL, Blender ends the whole process at the first render instead of raising an error.
        can_retry = "opengl" in inspect.signature(request.job).parameters and "opengl" not in request.kwargs
        self._retry = replace(request, kwargs=request.kwargs | {"opengl": False}) if can_retry else None
        file = self.folder / f"{uuid.uuid4().hex}.json"
        file.write_bytes(encode((request.module, request.job.__name__, request.args, request.kwargs), self.folder))
        assert self._process and self._process.stdin
        with suppress(OSError):  # The worker has died, and `poll` will say why.
            self._process.stdin.write(f"{file.name}\n".encode())

    def poll(self, callbacks: Callbacks) -> Outcome[Any] | None:
        """Pass on what the job has reported since the last call, and return its outcome once it has one."""
        was_running = self.is_running
        with (self.folder / _EVENTS).open("rb") as file:
            file.seek(self._bytes_read)
            # In one read: line by line, the rest of a half-written line could arrive and pass for a whole one.
            *lines, _ = file.read().split(b"\n")
        self._bytes_read += sum(map(len, lines)) + len(lines)
        for kind, values in (decode(line, self.folder) for line in lines):
            if kind == "outcome":
                return values[0]
            callbacks[kind](*values)
        if was_running:
            return None
        if self._retry:
            self.begin(self._retry)
            callbacks["progress"](0, "No OpenGL here, so rendering the slower way")
            return None
        cause = last_line((self.folder / "log").read_bytes()) or Message("no reason given")
        return Outcome(problem=Message("The worker stopped ({cause}). Try again: it will restart.", cause=cause))

    def stop(self) -> None:
        """Kill the process. Every write is atomic, so nothing stored is harmed."""
        if self._process:
            with self._process:
                self._process.kill()
        if self._folder:
            with suppress(OSError):  # Windows closes a killed process's files a moment after it has ended.
                retry_while_held(partial(shutil.rmtree, self._folder.name))
            self._folder.cleanup()
        self._process, self._folder, self._bytes_read = None, None, 0


WORKER = Worker()
