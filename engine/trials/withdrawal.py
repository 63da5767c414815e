"""Removes a participant and their data from a trial."""

import shutil
from dataclasses import replace
from pathlib import Path

from .folder import Trial
from .plan import Round, replace_names


def withdraw(trial_folder: Path, dancer: str) -> None:
    """Delete the named dancer's answers, figures and name, and any results. Does nothing if they are not in it.

    Rounds still to come show one figure fewer. In rounds already answered, theirs remains as a bare code.
    """
    trial = Trial(trial_folder)
    if not trial.plan_file.exists():
        return
    plan = trial.plan()
    code = next((code for code, each in plan.dancers.items() if each.name == dancer), None)
    if code is None:
        return
    kept = {key: stimulus for key, stimulus in plan.stimuli.items() if stimulus.dancer != code}
    # The plan changes last, so that a withdrawal that was interrupted can be made again.
    stimulus_files = map(trial.stimulus_file, plan.stimuli.keys() - kept.keys())
    for file in (*stimulus_files, trial.page, trial.picks_sheet, trial.reasons_sheet):
        file.unlink(missing_ok=True)
    if trial.answers_folder(code).exists():
        shutil.rmtree(trial.answers_folder(code))
    for other in plan.dancers:
        trial.reword_reasons(other, lambda words: replace_names(words, {dancer: code}))

    def without_dancer(each: Round) -> Round:
        stimuli, classifier = ([key for key in keys if key in kept] for keys in (each.stimuli, each.classifier))
        return Round(each.condition, stimuli, classifier)

    others = {other: each for other, each in plan.dancers.items() if other != code}
    others = {other: replace(each, rounds=list(map(without_dancer, each.rounds))) for other, each in others.items()}
    trial.save_plan(replace(plan, dancers=others, stimuli=kept, withdrawn=[*plan.withdrawn, code]))
