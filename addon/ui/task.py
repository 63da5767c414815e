"""Operators whose work may take a while. They show progress, can be cancelled, and say why when they cannot run."""

import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import Any

import bpy

from ...engine.errors import Refusal, explain
from ..language import translated
from ..worker import WORKER
from .preferences import worker_python

ONCE = {"SKIP_SAVE"}
"""For an operator's setting: a choice made once must never carry over, unseen, to the next use."""
_SLICE_SECONDS = 0.1


class Job:
    """Yield one to have the worker do it; the yield gives back its result, or raises its refusal."""

    def __init__(self, job: str, python: str | None = None, /, **arguments: Any) -> None:
        self.name, self.arguments = job, arguments
        self.python = worker_python() if python is None else python


Step = Job | tuple[float, str]
Steps = Generator[Step, Any, None]
"""An operator's work. Yielding a share and some words lets Blender draw, and shows progress."""


@dataclass
class Status:
    task: str = ""
    share: float = 0.0
    text: str = ""
    cancelled: bool = False
    problems: list[str] = field(default_factory=list)
    """From the last task, until they are dismissed."""
    extra: dict[str, Any] = field(default_factory=dict)
    """Whatever else the running job has reported."""


STATUS = Status()


def redraw(sidebar_only: bool = False) -> None:
    """Drawing the stage for every step of a progress bar would take the worker's core on a small laptop."""
    for window in bpy.context.window_manager.windows:
        for region in (region for area in window.screen.areas for region in area.regions):
            if region.type == "UI" or not sidebar_only:
                region.tag_redraw()


def values_of(outcomes: Sequence[dict[str, Any]]) -> list[Any]:
    """Each take's value from a job, or None once its error has been noted for the user."""
    STATUS.problems += [outcome["error"] for outcome in outcomes if "error" in outcome]
    return [outcome.get("value") for outcome in outcomes]


class Action:
    """An operator that is done at once. Subclasses give `act`, and `obstacle` if it cannot always run."""

    bl_options = {"UNDO"}
    bl_label: str
    report: Any

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        """What the user must do first, or nothing."""
        return ""

    @classmethod
    def poll(cls: Any, context: bpy.types.Context) -> bool:
        reason = f"Wait for {STATUS.task} to finish, or cancel it" if STATUS.task else cls.obstacle(context)
        cls.poll_message_set(translated(reason))
        return not reason

    def act(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            self.act(context)
        except (Refusal, OSError) as error:
            return self.refuse(error)
        return {"FINISHED"}

    def confirm(self, context: bpy.types.Context, event: bpy.types.Event, question: str) -> set[str]:
        """Ask before deleting something."""
        words = {"message": translated(f"{question} This cannot be undone."), "confirm_text": translated("Delete")}
        return set(context.window_manager.invoke_confirm(self, event, **words))

    def ask(self, context: bpy.types.Context, verb: str, width: int = 340) -> set[str]:
        """Open the operator's dialog, with `verb` on its button."""
        return set(context.window_manager.invoke_props_dialog(self, width=width, confirm_text=translated(verb)))

    def refuse(self, error: Refusal | OSError) -> set[str]:
        STATUS.problems = [explain(error), *STATUS.problems[:50]] if STATUS.task else [explain(error)]
        self.report({"ERROR"}, explain(error))
        return {"CANCELLED"}


class Task(Action):
    """Subclasses give `steps`. From a button they run while Blender stays live; from a script they block."""

    options: Any
    _steps: Steps | None = None
    _timer: Any = None
    _waiting = False

    def steps(self, scene: bpy.types.Scene) -> Steps:
        raise NotImplementedError

    @property
    def is_live(self) -> bool:
        return bool(self.options.is_invoke) and not bpy.app.background

    def execute(self, context: bpy.types.Context) -> set[str]:
        STATUS.task, STATUS.share, STATUS.text, STATUS.cancelled = self.bl_label, 0.0, "Starting", False
        STATUS.problems, STATUS.extra = [], {}
        self._steps, self._waiting, self._timer = self.steps(context.scene), False, None
        if self.is_live:
            self._timer = context.window_manager.event_timer_add(0.05, window=context.window)
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        while not (outcome := self._work()):
            time.sleep(0.002 * self._waiting)
        return outcome

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if STATUS.cancelled or (event.type, event.value) == ("ESC", "PRESS"):
            self.cancel(context)
            self.report({"INFO"}, translated("Cancelled"))
            return {"FINISHED"}  # What was already done stays, as one step to undo.
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        shown = STATUS.share, STATUS.text
        outcome = self._work()
        if outcome or shown != (STATUS.share, STATUS.text):
            redraw(sidebar_only=not outcome)
        return outcome or {"PASS_THROUGH"}

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender also calls this when a dialog is dismissed, before any work has begun."""
        self._end()
        redraw()

    def _end(self) -> None:
        if self._waiting:
            WORKER.stop()
        if self._timer:
            bpy.context.window_manager.event_timer_remove(self._timer)
        if self._steps:
            STATUS.task, self._waiting, self._timer = "", False, None
            self._steps.close()

    def _work(self) -> set[str] | None:
        """A slice of it. Gives the operator's outcome once there is one."""
        outcome: set[str] | None = {"CANCELLED"}
        try:
            until = time.monotonic() + _SLICE_SECONDS
            while time.monotonic() < until and self._advance():
                pass
            outcome = None
        except StopIteration:
            outcome = {"FINISHED"}
            for problem in STATUS.problems[:20]:
                self.report({"WARNING"}, problem)
        except (Refusal, OSError) as error:
            self.refuse(error)
        finally:
            if outcome:
                self._end()
        return outcome

    def _advance(self) -> bool:
        """False while the worker is busy."""
        assert self._steps is not None
        reply: dict[str, Any] = {"result": None}
        if self._waiting:
            events = WORKER.events()
            for event in (each for each in events if "share" in each):
                STATUS.share, STATUS.text = event["share"], event["text"]
                STATUS.extra |= event
            if not events or "share" in events[-1]:
                return False
            reply, self._waiting = events[-1], False
        step = self._steps.throw(Refusal(reply["error"])) if "error" in reply else self._steps.send(reply["result"])
        if isinstance(step, Job):
            WORKER.begin(step.name, step.arguments, step.python)
            self._waiting = True
        else:
            STATUS.share, STATUS.text = step
        return True


class CHOREOSCOPE_OT_cancel(bpy.types.Operator):
    """Stop the work in progress. Nothing that is already saved is lost"""

    bl_idname, bl_label, bl_options = "choreoscope.cancel", "Cancel", {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        STATUS.cancelled = True
        return {"FINISHED"}


class CHOREOSCOPE_OT_dismiss(bpy.types.Operator):
    """Clear these messages"""

    bl_idname, bl_label, bl_options = "choreoscope.dismiss", "Dismiss", {"INTERNAL"}

    count: bpy.props.IntProperty(default=1)

    def execute(self, context: bpy.types.Context) -> set[str]:
        del STATUS.problems[: self.count]
        return {"FINISHED"}


@bpy.app.handlers.persistent
def cancel_before_undo(*_: object) -> None:
    """Undo replaces the data that a running task holds."""
    STATUS.cancelled = True


CLASSES = (CHOREOSCOPE_OT_cancel, CHOREOSCOPE_OT_dismiss)
