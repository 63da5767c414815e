"""Blind trials in the sidebar: plan one, run it for each participant, and open the results."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import bpy
from bpy.props import BoolProperty, StringProperty

from ....engine.jobs.trials import export_trial, preview_trial, write_trial_results
from ....engine.messages import Message
from ....engine.trials.withdrawal import withdraw
from ...language import current_language, translated
from ...trial.launch import launch_window
from ...worker import last_line
from ..framework.sidebar import Panel, button, open_button, paragraph
from ..framework.steps import set_playing
from ..framework.task import ONCE, STATUS, BaseOperator, Steps, Task, in_worker, redraw
from .choice import Chosen, by_name, required_choice, survey
from .planning import CHOREOSCOPE_OT_plan_trial


@dataclass(frozen=True)
class _Window:
    process: "subprocess.Popen[bytes]"
    log: IO[bytes]
    choice: Chosen


OPEN_WINDOWS: list[_Window] = []


def _open_window(reveal: bool) -> None:
    choice, log = required_choice(bpy.context), tempfile.TemporaryFile()  # noqa: SIM115  Closed when the window is.
    set_playing(False)  # It would slow the stage down.
    process = launch_window(
        bpy.app.binary_path, choice.trial, choice.code, current_language(), reveal, stdout=log, stderr=log
    )
    OPEN_WINDOWS.append(_Window(process, log, choice))
    bpy.app.timers.register(watch_window, persistent=True)


def _show(task: Task, path: Path) -> None:
    task.inform(Message("Wrote {file}", file=path))
    if task.is_modal:
        bpy.ops.wm.path_open(filepath=str(path))


def watch_window() -> float | None:
    """Wait for the participant's window to close, and report it if it crashed."""
    if (status := OPEN_WINDOWS[0].process.poll()) is None:
        return 0.5
    window = OPEN_WINDOWS.pop()
    with window.log as log:
        log.seek(0)
        last_words = last_line(log.read())
    if status:
        cause = last_words if status == 1 and last_words else Message("status {status}", status=status)
        STATUS.problems = [
            Message("The trial's window stopped ({cause}). Finished rounds are saved: press Resume.", cause=cause)
        ]
    if window.choice.trial.has_finished(window.choice.code):
        bpy.context.window_manager.choreoscope_trial.code = ""
    redraw()
    return None


class OnTrial:
    """Makes an operator need a chosen trial. Its `lacks` says what else it needs."""

    bl_options: set[str] = set()

    @classmethod
    def lacks(cls, choice: Chosen) -> str:
        return ""

    @classmethod
    def disabled_reason(cls, scene: bpy.types.Scene) -> str:
        if OPEN_WINDOWS:
            return "The participant's window is open"
        return choice if isinstance(choice := survey(bpy.context).choice, str) else cls.lacks(choice)


class CHOREOSCOPE_OT_choose_trial(bpy.types.Operator):
    """Choose this one"""

    bl_idname, bl_label, bl_options = "choreoscope.choose_trial", "Choose", {"INTERNAL"}

    name: StringProperty(options=ONCE)
    code: StringProperty(options=ONCE)

    def execute(self, context: bpy.types.Context) -> set[str]:
        choice = context.window_manager.choreoscope_trial
        choice.name, choice.code = self.name, self.code
        redraw()
        return {"FINISHED"}


class CHOREOSCOPE_OT_run_trial(OnTrial, BaseOperator, bpy.types.Operator):
    """Open a full-screen stage for this participant, in a Blender of its own. Your scene is not touched"""

    bl_idname, bl_label = "choreoscope.run_trial", "Start"

    @classmethod
    def lacks(cls, choice: Chosen) -> str:
        if not choice.code:
            return "Everyone has finished"
        return "They have finished already" if choice.code in choice.finished else ""

    def run(self, scene: bpy.types.Scene) -> None:
        _open_window(reveal=False)


class CHOREOSCOPE_OT_reveal_trial(OnTrial, BaseOperator, bpy.types.Operator):
    """Take a participant who has finished back through their rounds, with their own figure marked"""

    bl_idname, bl_label = "choreoscope.reveal_trial", "Show Which Was Theirs"

    @classmethod
    def lacks(cls, choice: Chosen) -> str:
        return "" if choice.code in choice.finished else "Choose a participant who has finished"

    def run(self, scene: bpy.types.Scene) -> None:
        _open_window(reveal=True)


class CHOREOSCOPE_OT_preview_trial(OnTrial, Task, bpy.types.Operator):
    """Open a page that plays every figure. It tells who is who, so keep it from participants"""

    bl_idname, bl_label = "choreoscope.preview_trial", "Preview Figures"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        trial = required_choice(bpy.context).trial
        if not trial.preview.exists():
            yield from in_worker(preview_trial, trial)
        _show(self, trial.preview)


class CHOREOSCOPE_OT_export_trial(OnTrial, Task, bpy.types.Operator):
    """Write every figure as a video, with each participant's rounds, to run the trial in another program"""

    bl_idname, bl_label = "choreoscope.export_trial", "Export for jsPsych or PsychoPy"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        trial = required_choice(bpy.context).trial
        yield from in_worker(export_trial, trial)
        _show(self, trial.export)


class CHOREOSCOPE_OT_trial_results(OnTrial, Task, bpy.types.Operator):
    """Write the results page and the spreadsheet of picks, and open the page"""

    bl_idname, bl_label = "choreoscope.trial_results", "Open Results"

    names: BoolProperty(name="Names", description="Show the dancers' names in place of their codes", options=ONCE)

    @classmethod
    def lacks(cls, choice: Chosen) -> str:
        begun = any(rounds > choice.plan.protocol.practice for rounds in choice.answered.values())
        return "" if begun else "Nobody has answered a round yet"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        trial = required_choice(bpy.context).trial
        yield from in_worker(write_trial_results, trial, self.names)
        _show(self, trial.page)


class CHOREOSCOPE_OT_withdraw(OnTrial, BaseOperator, bpy.types.Operator):
    """Delete the chosen participant's answers and figures from this trial. Their takes stay in the studio"""

    bl_idname, bl_label = "choreoscope.withdraw", "Withdraw Participant"

    @classmethod
    def lacks(cls, choice: Chosen) -> str:
        return "" if choice.code else "Choose a participant first"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        words = {"title": Message("Withdraw {name}?", name=required_choice(context).name), "confirm_text": "Withdraw"}
        words["message"] = "Their answers and figures are deleted for good."
        words = {name: translated(text) for name, text in words.items()}
        return set(context.window_manager.invoke_confirm(self, event, icon="WARNING", **words))

    def run(self, scene: bpy.types.Scene) -> None:
        choice = required_choice(bpy.context)
        withdraw(choice.trial, [choice.code])
        redraw()


class CHOREOSCOPE_MT_trials(bpy.types.Menu):
    bl_label, bl_description = "Trial", "Choose one of this studio's trials"

    def draw(self, context: bpy.types.Context) -> None:
        for trial in survey(context).trials:
            name = trial.folder.name
            self.layout.operator(CHOREOSCOPE_OT_choose_trial.bl_idname, text=name, translate=False).name = name


class CHOREOSCOPE_MT_participants(bpy.types.Menu):
    bl_label, bl_description = "Participant", "Choose who takes part next"

    def draw(self, context: bpy.types.Context) -> None:
        if isinstance(choice := survey(context).choice, str):
            return
        flow = self.layout.column_flow(columns=1 + (len(choice.plan.dancers) - 1) // 24)
        for code in by_name(choice.plan):
            icon = "CHECKMARK" if code in choice.finished else "PAUSE" if choice.answered[code] else "BLANK1"
            text = f"{choice.plan.dancers[code].name} ({code})"
            item = flow.operator(CHOREOSCOPE_OT_choose_trial.bl_idname, text=text, icon=icon, translate=False)
            item.name, item.code = choice.trial.folder.name, code


class CHOREOSCOPE_MT_trial_more(bpy.types.Menu):
    bl_label, bl_description = "Trial", "More things to do with this trial"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator(CHOREOSCOPE_OT_trial_results.bl_idname, text="Open Results with Names").names = True
        for each in (CHOREOSCOPE_OT_preview_trial, CHOREOSCOPE_OT_export_trial):
            layout.operator(each.bl_idname)
        if trial := survey(context).trial:
            open_button(
                layout, trial.folder, "It holds the plan, the answers and the results", "Open the Trial's Folder"
            )
        layout.separator()
        layout.operator(CHOREOSCOPE_OT_withdraw.bl_idname)


class CHOREOSCOPE_PT_trial(Panel, bpy.types.Panel):
    bl_label, step = "Blind Trial", "TRIAL"

    def draw(self, context: bpy.types.Context) -> None:
        layout, trial = self.layout, survey(context).trial
        if not trial:
            paragraph(layout, "Can dancers pick out their own movement from a line-up?")
            button(layout, CHOREOSCOPE_OT_plan_trial, icon="ADD", big=True)
            return
        row = layout.row(align=True)
        row.menu("CHOREOSCOPE_MT_trials", text=trial.folder.name, translate=False)
        row.operator(CHOREOSCOPE_OT_plan_trial.bl_idname, text="", icon="ADD")
        row.menu("CHOREOSCOPE_MT_trial_more", text="", icon="DOWNARROW_HLT")
        if isinstance(choice := survey(context).choice, str):
            paragraph(layout, choice, "ERROR")
            return
        done, total = len(choice.finished), len(choice.plan.dancers)
        layout.progress(
            factor=done / max(total, 1),
            text=translated(Message("{number} of {total} have finished", number=done, total=total)),
        )
        name = choice.name if choice.code else translated("Participants")
        layout.menu("CHOREOSCOPE_MT_participants", text=name, icon="USER", translate=False)
        begun = choice.answered.get(choice.code) and choice.code not in choice.finished
        if choice.code in choice.finished:
            button(layout, CHOREOSCOPE_OT_reveal_trial, icon="HIDE_OFF", big=True)
        else:
            button(layout, CHOREOSCOPE_OT_run_trial, "Resume" if begun else "", "PLAY", big=True)
        if OPEN_WINDOWS:
            return
        plan = choice.plan
        if any(choice.answered.values()):
            button(layout, CHOREOSCOPE_OT_trial_results, icon="FILE_TEXT")
            through = sum(0 < len(each.rounds) <= choice.answered[code] for code, each in plan.dancers.items())
            if (missing := plan.participants_needed - through) > 0:
                paragraph(layout, Message("No verdict until {count} more have finished.", count=missing), faint=True)
            return
        button(layout, CHOREOSCOPE_OT_preview_trial, icon="HIDE_OFF")
        for note in plan.notes:
            paragraph(layout, note, "INFO", faint=True)
