"""Long work that needs nothing more from the scene, such as rendering. It has its own worker, so the lesson goes on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import bpy

from ....engine.batch import Value, attempt
from ...worker import Request, Worker
from .preferences import worker_python
from .task import STATUS, Arguments, Steps, Task, in_worker, redraw

_WATCH_SECONDS = 0.3


@dataclass
class Background:
    """The job that is running, which `STATUS.background` names."""

    worker: Worker = field(default_factory=Worker)
    share: float = 0.0
    text: str = ""
    done: Callable[[Any], None] = print
    notes: list[str] = field(default_factory=list)
    """Held back until the end, because each button that is pressed meanwhile clears the sidebar's problems."""

    def begin(self, label: str, request: Request, done: Callable[[Any], None]) -> None:
        self.worker.begin(request, worker_python())
        STATUS.background, self.share, self.text, self.done, self.notes = label, 0.0, "Starting", done, []
        if not bpy.app.timers.is_registered(watch):
            bpy.app.timers.register(watch, first_interval=_WATCH_SECONDS, persistent=True)

    def progress(self, share: float, text: str) -> None:
        self.share, self.text = share, text

    def stop(self) -> None:
        self.worker.stop()
        STATUS.background = ""


BACKGROUND = Background()


def watch() -> float | None:
    """Show the job's progress, and hand over its result. This is a timer, which outlives an undo."""
    if not STATUS.background:
        return None
    if STATUS.task:  # What the job has to say at its end would be lost among this task's messages.
        return _WATCH_SECONDS
    shown = BACKGROUND.share, BACKGROUND.text
    outcome = BACKGROUND.worker.poll({"progress": BACKGROUND.progress, "note": BACKGROUND.notes.append})
    if outcome:
        BACKGROUND.stop()
        STATUS.problems += BACKGROUND.notes
        attempt(lambda: BACKGROUND.done(outcome.result())).value_or_note(STATUS.note)
    if outcome or shown != (BACKGROUND.share, BACKGROUND.text):
        redraw(sidebar_only=True)
    return None if outcome else _WATCH_SECONDS


class BackgroundTask(Task):
    """A task whose last step is left running."""

    waits_for_background = True

    def leave_running(
        self,
        done: Callable[[Value], None],
        job: Callable[Arguments, Value],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Steps:
        """Start a job, and later give its result to `done`. For a script it blocks.

        By then the operator is gone and the scene may be another, so `done` must hold on to neither.
        """
        if self.is_modal:
            BACKGROUND.begin(self.bl_label, Request(job, args, kwargs), done)
        else:
            done((yield from in_worker(job, *args, **kwargs)))


class CHOREOSCOPE_OT_cancel_background(bpy.types.Operator):
    """Stop the work in progress. Nothing that is already saved is lost"""

    bl_idname, bl_label, bl_options = "choreoscope.cancel_background", "Cancel", {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        BACKGROUND.stop()
        STATUS.problems += BACKGROUND.notes
        return {"FINISHED"}
