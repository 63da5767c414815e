"""A participant leaves the trial, and takes their data with them."""

import shutil
from dataclasses import replace
from pathlib import Path

from .folder import Trial
from .plan import Round, renamed


def withdraw(trial_folder: Path, dancer: str) -> None:
    """Delete the named dancer's answers, figures and name, and any results. Does nothing if they are not in it.

    Rounds still to come show one figure fewer. In rounds already answered, theirs remains as a bare code."""
    trial = Trial(trial_folder)
    if not trial.plan_file.exists():
        return
    plan = trial.plan()
    code = next((code for code, each in plan.dancers.items() if each.name == dancer), None)
    if code is None:
        return
    kept = {key: stimulus for key, stimulus in plan.stimuli.items() if stimulus.dancer != code}
    # The plan changes last, so that a withdrawal that was interrupted can be made again.
    theirs = map(trial.stimulus_file, plan.stimuli.keys() - kept.keys())
    for file in (*theirs, trial.page, trial.picks_sheet, trial.reasons_sheet):
        file.unlink(missing_ok=True)
    if trial.answers_folder(code).exists():
        shutil.rmtree(trial.answers_folder(code))
    for other in plan.dancers:
        trial.reword_reasons(other, lambda words: renamed(words, {dancer: code}))

    def thinned(each: Round) -> Round:
        return Round(
            each.condition, *([key for key in keys if key in kept] for keys in (each.stimuli, each.classifier))
        )

    others = {
        other: replace(each, rounds=list(map(thinned, each.rounds)))
        for other, each in plan.dancers.items()
        if other != code
    }
    trial.save_plan(replace(plan, dancers=others, stimuli=kept, withdrawn=[*plan.withdrawn, code]))
