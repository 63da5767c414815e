"""The base classes of our operators, which say why they cannot run, show progress, and can be cancelled."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ParamSpec

import bpy

from ....engine.batch import Outcome, Value, attempt
from ....engine.capture.mirror import LivePicture
from ....engine.errors import Refusal, explain
from ....engine.jobs.takes import file_progress
from ....engine.messages import Message
from ...language import translated
from ...worker import WORKER, Callbacks, Request
from .preferences import worker_python

ONCE = {"SKIP_SAVE"}
"""For an operator's setting: a choice made once must never carry over, unseen, to the next use."""
HIDDEN = {"HIDDEN", "SKIP_SAVE"}
_SLICE_SECONDS = 0.1

Arguments = ParamSpec("Arguments")
Step = Request | tuple[float, str]
Steps = Generator[Step, Any, None]
"""An operator's work. Yielding a share and some words lets Blender draw, and shows progress."""


def attempt_in_worker(
    job: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Generator[Step, Outcome[Value], Outcome[Value]]:
    """Have the worker do a job for one item of a batch. `yield from` this gives the outcome, and raises no refusal."""
    return (yield Request(job, args, kwargs))


def in_worker(
    job: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Generator[Step, Outcome[Value], Value]:
    """Have the worker do a job. `yield from` this gives the job's result, or raises its refusal."""
    return (yield Request(job, args, kwargs)).result()


@dataclass
class Status:
    """What the top of the sidebar shows: the running task, or the last one's problems."""

    task: str = ""
    share: float = 0.0
    text: str = ""
    file: tuple[Path, int, int] | None = None
    """The video that the worker is on, its index, and how many files there are."""
    cancelled: bool = False
    background: str = ""
    """The task that was left running, and greys out only what would disturb it."""
    problems: list[str] = field(default_factory=list)
    notice: str = ""
    """Something to know, which is no problem."""
    dancing: bool = False
    """The live stage is open."""
    picture: LivePicture | None = None

    def progress(self, share: float, text: str) -> None:
        def keep(share: float, text: str) -> None:
            self.share, self.text = share, text

        (file_progress(keep, *self.file) if self.file else keep)(share, text)

    @contextmanager
    def working_on(self, file: Path, index: int, total: int) -> Iterator[None]:
        """Have the worker's progress count as that of one of several files, and say which."""
        self.file = file, index, total
        try:
            yield
        finally:
            self.file = None

    def note(self, problem: str) -> None:
        self.problems.append(problem)

    def show(self, picture: LivePicture | None) -> None:
        self.picture = picture


STATUS = Status()


def open_areas() -> list[bpy.types.Area]:
    """List the editors in all of Blender's windows."""
    return [area for window in bpy.context.window_manager.windows for area in window.screen.areas]


def redraw(sidebar_only: bool = False) -> None:
    """Redraw Blender. Drawing the stage for every step of a progress bar would take a small laptop's spare core."""
    for region in (region for area in open_areas() for region in area.regions):
        if region.type == "UI" or not sidebar_only:
            region.tag_redraw()


class BaseOperator:
    """An operator that is done at once. Subclasses give `run`, and `disabled_reason` if it cannot always run."""

    bl_options = {"UNDO"}
    bl_label: str
    report: Any
    waits_for_background = False
    """Whether it changes what a task that was left running reads or writes."""

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        """Say what the user must do first, or nothing."""
        return ""

    @classmethod
    def poll(cls: Any, context: bpy.types.Context) -> bool:
        if task := STATUS.task or (cls.waits_for_background and STATUS.background):
            reason: str = Message("Wait for {task} to finish, or cancel it", task=Message(task))
        else:
            reason = cls.disabled_reason(context.scene)
        cls.poll_message_set(translated(reason))
        return not reason

    def run(self, scene: bpy.types.Scene) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        problem = attempt(lambda: self.run(context.scene)).problem
        return self.refuse(problem) if problem else {"FINISHED"}

    def confirm(self, context: bpy.types.Context, event: bpy.types.Event, question: Message) -> set[str]:
        """Ask before deleting something."""
        message = translated(Message("{question} This cannot be undone.", question=question))
        return set(
            context.window_manager.invoke_confirm(self, event, message=message, confirm_text=translated("Delete"))
        )

    def inform(self, message: str) -> None:
        """Show a message in Blender's status bar."""
        self.report({"INFO"}, translated(message))

    def refuse(self, problem: str) -> set[str]:
        """Show an error, and end the operator."""
        STATUS.problems = [problem, *STATUS.problems[:50]] if STATUS.task else [problem]
        self.report({"ERROR"}, translated(problem))
        return {"CANCELLED"}


class Dialog(BaseOperator):
    """Makes an operator begin with a dialog of its settings, with `verb` on its button."""

    verb, width = "", 340

    def prepare(self, scene: bpy.types.Scene) -> None:
        """Fill in the dialog, or refuse to open it."""

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if problem := attempt(lambda: self.prepare(context.scene)).problem:
            return self.refuse(problem)
        return context.window_manager.invoke_props_dialog(self, width=self.width, confirm_text=translated(self.verb))


class FileDialog:
    """Makes an operator begin with Blender's file browser, which fills in its `filepath` or `directory`."""

    def suggested_name(self, scene: bpy.types.Scene) -> str:
        """Name the file to save, or nothing when one is to be opened."""
        return ""

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if name := self.suggested_name(context.scene):
            self.filepath = name
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def chosen_file(self) -> Path:
        return Path(bpy.path.abspath(self.filepath))


class Task(BaseOperator):
    """An operator whose `steps` may take a while. From a button Blender stays live; from a script it blocks."""

    options: Any
    timer_seconds = 0.05
    _steps: Steps | None = None
    _timer: Any = None
    _waiting = False

    def steps(self, scene: bpy.types.Scene) -> Steps:
        raise NotImplementedError

    @property
    def is_modal(self) -> bool:
        return bool(self.options.is_invoke) and not bpy.app.background

    def execute(self, context: bpy.types.Context) -> set[str]:
        STATUS.task, STATUS.share, STATUS.text, STATUS.cancelled = self.bl_label, 0.0, "Starting", False
        STATUS.problems, STATUS.notice = [], ""
        self._steps, self._waiting, self._timer = self.steps(context.scene), False, None
        if self.is_modal:
            self._timer = context.window_manager.event_timer_add(self.timer_seconds, window=context.window)
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        while not (outcome := self._work()):
            time.sleep(0.002 if self._waiting else 0)
        return outcome

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if STATUS.cancelled or (event.type, event.value) == ("ESC", "PRESS"):
            self.cancel(context)
            self.inform("Cancelled")
            return {"FINISHED"}  # What was already done stays, as one step to undo.
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        shown = STATUS.share, STATUS.text
        outcome = self._work()
        if outcome or shown != (STATUS.share, STATUS.text):
            redraw(sidebar_only=not outcome)
        return outcome or {"PASS_THROUGH"}

    def cancel(self, context: bpy.types.Context) -> None:
        """Stop the work. Blender also calls this when a dialog is dismissed, before any has begun."""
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
        """Do a slice of the work, and return the operator's outcome once there is one."""
        outcome: set[str] | None = {"CANCELLED"}
        try:
            until = time.monotonic() + _SLICE_SECONDS
            while time.monotonic() < until and self._advance():
                pass
            outcome = None
        except StopIteration:
            outcome = {"FINISHED"}
            for problem in STATUS.problems[:20]:
                self.report({"WARNING"}, translated(problem))
        except (Refusal, OSError) as error:
            self.refuse(explain(error))
        finally:
            if outcome:
                self._end()
        return outcome

    def _advance(self) -> bool:
        """Take one step, or return False while the worker is busy."""
        assert self._steps is not None
        callbacks: Callbacks = {"progress": STATUS.progress, "note": STATUS.note, "show": STATUS.show}
        outcome = WORKER.poll(callbacks) if self._waiting else None
        if self._waiting and not outcome:
            return False
        self._waiting = False
        if isinstance(step := self._steps.send(outcome), Request):
            WORKER.begin(step, worker_python())
            self._waiting = True
        else:
            STATUS.progress(*step)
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
        STATUS.notice = STATUS.notice if self.count else ""
        return {"FINISHED"}


@bpy.app.handlers.persistent
def cancel_before_undo(*_: object) -> None:
    """Cancel any running task, because undo replaces the data that it holds."""
    STATUS.cancelled = True
