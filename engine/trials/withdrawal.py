"""Removes a participant and their data from a trial, or renames them in it."""

import shutil
from collections.abc import Collection, Mapping
from dataclasses import replace

from .folder import Trial
from .plan import Participant, Round, name_pattern, replace_names


def withdraw(trial: Trial, codes: Collection[str], figures: Collection[str] = (), names: Collection[str] = ()) -> None:
    """Delete some participants' answers, figures and names, and any preview, results and export.

    Rounds still to come show fewer figures. In rounds already answered, theirs remain as bare codes. `figures` are the
    keys of any more stimuli to delete, and `names` anything else that they have been called.
    """
    plan = trial.plan()
    codes = sorted(plan.dancers.keys() & set(codes))
    kept = {key: each for key, each in plan.stimuli.items() if each.dancer not in codes and key not in figures}
    if not codes and len(kept) == len(plan.stimuli):
        return
    # The plan changes last, so that a withdrawal that was interrupted can be made again.
    trial.delete_derived_files()
    for file in map(trial.stimulus_file, plan.stimuli.keys() - kept.keys()):
        file.unlink(missing_ok=True)
    for code in codes:
        if trial.answers_folder(code).exists():
            shutil.rmtree(trial.answers_folder(code))
    aliases = {name: code for code in codes for name in (*names, plan.dancers[code].name)}
    _reword(trial, {code: each for code, each in plan.dancers.items() if code not in codes}, aliases)

    def remaining(code: str, dancer: Participant) -> Participant:
        rounds, answered = [], trial.next_round(code)
        for index, each in enumerate(dancer.rounds):
            # Nobody can pick themselves out of a round that has lost their figure.
            if index < answered or all(key in kept for key in each.stimuli if plan.stimuli[key].dancer == code):
                stimuli, classifier = ([key for key in keys if key in kept] for keys in (each.stimuli, each.classifier))
                rounds.append(Round(each.condition, stimuli, classifier))
        return replace(dancer, rounds=rounds)

    others = {code: remaining(code, each) for code, each in plan.dancers.items() if code not in codes}
    trial.save_plan(replace(plan, dancers=others, stimuli=kept, withdrawn=[*plan.withdrawn, *codes]))


def rename_participants(trial: Trial, renamed: Mapping[str, Participant]) -> None:
    """Store some participants, by code, under their new names, which also go into the others' own words."""
    plan = trial.plan()
    _reword(trial, plan.dancers, {plan.dancers[code].name: each.name for code, each in renamed.items()})
    trial.save_plan(replace(plan, dancers=plan.dancers | dict(renamed)))


def _reword(trial: Trial, dancers: Mapping[str, Participant], aliases: Mapping[str, str]) -> None:
    # A longer name stands for itself, so that Ann's alias does not go into Ann Lee's name.
    longer = {each.name: each.name for each in dancers.values() if name_pattern(list(aliases)).search(each.name)}
    for code in dancers:
        trial.reword_reasons(code, lambda words: replace_names(words, longer | dict(aliases)))
