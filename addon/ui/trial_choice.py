"""Which trial and participant the sidebar is about. It belongs to the window manager, so no .blend file keeps it."""

from dataclasses import dataclass
from functools import lru_cache

import bpy
from bpy.props import StringProperty

from ...engine.errors import Refusal, explain
from ...engine.trials.folder import Trial, trials_in
from ...engine.trials.plan import Plan
from .trial_planning import trials_folder


class TrialChoice(bpy.types.PropertyGroup):
    name: StringProperty(description="The trial's folder")
    code: StringProperty(description="The participant; when empty, the first who has not finished")


@dataclass(frozen=True)
class Chosen:
    trial: Trial
    plan: Plan
    code: str
    """Empty when everyone has finished."""

    @property
    def name(self) -> str:
        return self.plan.dancers[self.code].name


@lru_cache(maxsize=1)
def _plan(trial: Trial, stamp: tuple[int, int]) -> Plan | str:
    """The panel is drawn many times a second, so a plan is read again only when its `stamp` changes."""
    try:
        return trial.plan()
    except (Refusal, OSError) as error:
        return explain(error)


def chosen_trial(context: bpy.types.Context) -> Trial | None:
    trials, name = trials_in(trials_folder(context.scene)), context.window_manager.choreoscope_trial.name
    newest = max(trials, key=lambda trial: trial.plan_file.stat().st_mtime_ns, default=None)
    return next((trial for trial in trials if trial.folder.name == name), newest)


def chosen(context: bpy.types.Context) -> Chosen | str:
    """Or what stands in the way."""
    if not (trial := chosen_trial(context)):
        return "Plan a trial first"
    status = trial.plan_file.stat()
    if isinstance(plan := _plan(trial, (status.st_mtime_ns, status.st_size)), str):
        return plan.rstrip(".")
    code = context.window_manager.choreoscope_trial.code
    waiting = (each for each in by_name(plan) if not trial.has_finished(each))
    return Chosen(trial, plan, code if code in plan.dancers else next(waiting, ""))


def required(context: bpy.types.Context) -> Chosen:
    if isinstance(choice := chosen(context), str):
        raise Refusal(choice)
    return choice


def by_name(plan: Plan) -> list[str]:
    return sorted(plan.dancers, key=lambda code: plan.dancers[code].name.casefold())
