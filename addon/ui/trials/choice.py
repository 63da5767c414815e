"""Which trial and participant the sidebar is about. It belongs to the window manager, so no .blend file keeps it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import bpy
from bpy.props import StringProperty

from ....engine.batch import Outcome, attempt
from ....engine.errors import Refusal
from ....engine.trials.folder import Trial, trials_in
from ....engine.trials.plan import Plan
from ..framework.listing import studio_of
from ..framework.task import redraw

_WATCH_SECONDS = 1.0


class TrialChoice(bpy.types.PropertyGroup):
    """What the user picked in the menus."""

    name: StringProperty(description="The trial's folder")
    code: StringProperty(description="The participant; when empty, the first who has not finished")


@dataclass(frozen=True)
class Chosen:
    """The chosen trial and participant, with everyone's progress."""

    trial: Trial
    plan: Plan
    code: str
    """Empty when everyone has finished."""
    answered: dict[str, int]
    """How many rounds, by code."""
    finished: set[str]

    @property
    def name(self) -> str:
        return self.plan.dancers[self.code].name


@dataclass(frozen=True)
class Survey:
    """What the studio's trials folder held when it was last looked at."""

    about: tuple[Path, str, str]
    trials: list[Trial]
    trial: Trial | None
    choice: Chosen | str
    """Or the reason that there is none."""


_last: list[Survey] = []


@lru_cache(maxsize=1)
def _plan(trial: Trial, stamp: tuple[int, int]) -> Outcome[Plan]:
    """Read a plan, which is large, only when its `stamp` has changed."""
    return attempt(trial.plan)


def _about(context: bpy.types.Context) -> tuple[Path, str, str]:
    wanted = context.window_manager.choreoscope_trial
    return studio_of(context.scene).trials, wanted.name, wanted.code


def _choice_in(trial: Trial, code: str) -> Chosen | str:
    status = trial.plan_file.stat()
    outcome = _plan(trial, (status.st_mtime_ns, status.st_size))
    if not (plan := outcome.value):
        return outcome.problem
    finished = set(filter(trial.has_finished, plan.dancers))
    code = code if code in plan.dancers else next((each for each in by_name(plan) if each not in finished), "")
    return Chosen(trial, plan, code, {each: trial.next_round(each) for each in plan.dancers}, finished)


def read_choice(context: bpy.types.Context) -> Chosen | str:
    """Read the choice as the files now stand, or give the reason that there is none."""
    folder, name, code = about = _about(context)
    trials = trials_in(folder)
    newest = max(trials, key=lambda trial: trial.plan_file.stat().st_mtime_ns, default=None)
    trial = next((trial for trial in trials if trial.folder.name == name), newest)
    _last[:] = [Survey(about, trials, trial, _choice_in(trial, code) if trial else "Plan a trial first")]
    return _last[0].choice


def survey(context: bpy.types.Context) -> Survey:
    """Return the last survey, so that drawing reads no file unless the choice has changed or `watch` cannot run."""
    if bpy.app.background or not _last or _last[0].about != _about(context):
        read_choice(context)
    return _last[0]


def watch() -> float:
    """Follow the answers as they come in, while the Trial step is showing."""
    if (scene := bpy.context.scene) and scene.choreoscope.step == "TRIAL" and _last:
        before = _last[0]
        with suppress(OSError):  # A trial that is being deleted is gone by the next look.
            read_choice(bpy.context)
        if _last[0] != before:
            redraw(sidebar_only=True)
    return _WATCH_SECONDS


def required_choice(context: bpy.types.Context) -> Chosen:
    """Read the choice, or refuse."""
    if isinstance(choice := read_choice(context), str):
        raise Refusal(choice)
    return choice


def by_name(plan: Plan) -> list[str]:
    """List the participants' codes in the order of their names."""
    return sorted(plan.dancers, key=lambda code: plan.dancers[code].name.casefold())
