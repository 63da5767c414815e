"""Small synthetic classes for trials, and simulated participants."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from choreoscope.engine.formats.sheet import SheetRow
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.sample import choreography, perform, sample_dancer
from choreoscope.engine.trials.folder import Trial
from choreoscope.engine.trials.plan import Answer, Participant, Plan, Round
from choreoscope.engine.trials.planning import plan_trial
from choreoscope.engine.trials.power import SampleSize
from choreoscope.engine.trials.protocol import PAPER, Protocol
from choreoscope.engine.trials.results import Results
from choreoscope.engine.trials.session import Screen, Session
from choreoscope.engine.trials.verdict import Verdict, analyse

ACTION = "Hip-hop phrase"
CODES = [f"P{number:02}" for number in range(22)]


def name_of(number):
    return sample_dancer(number).name


@cache
def take_of(number, seed):
    return perform(choreography(ACTION), sample_dancer(number), seed).trimmed(0, 3)


def class_of(dancers, takes=2, experience=True):
    """Each has danced a year longer than the one before."""
    return [
        (SheetRow(Path(), name_of(number), ACTION, experience=number if experience else None), take_of(number, seed))
        for number in range(dancers)
        for seed in range(takes)
    ]


def write_class(folder, dancers=4, takes=2):
    lines = ["file,dancer,action,experience"]
    for index, (row, take) in enumerate(class_of(dancers, takes)):
        write_take(take, folder / f"{index}.csv")
        lines.append(f"{index}.csv,{row.dancer},{row.action},{row.experience}")
    (folder / "takes.csv").write_text("\n".join(lines))
    return folder / "takes.csv"


def planned(folder, dancers=4, takes=2, **protocol):
    trial = Trial(folder / "trial")
    plan_trial(trial, class_of(dancers, takes), Protocol(**{"rounds": 2} | protocol), seed=1)
    return trial


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def perfect(code, shown):
    return [code, *(each for each in shown if each != code)]


def guessing(random):
    return lambda code, shown: [shown[index] for index in random.permutation(len(shown))]


def with_favourite(random, popular=0.0):
    """Each keeps one dancer first, who is no likelier to be them than anyone. Or it is the one that everybody likes."""
    favourites = {}

    def rank(code, shown):
        favourite = favourites.setdefault(code, min(shown) if random.random() < popular else random.choice(shown))
        return sorted(guessing(random)(code, shown), key=lambda each: each != favourite)

    return rank


def knowing(random, effect):
    """Each knows their figure in some share of rounds, which is `effect` on average, and guesses in the rest."""
    skills = dict(zip(CODES, random.beta(2 * effect, 2 * (1 - effect), len(CODES)), strict=True))
    return lambda code, shown: (perfect if random.random() < skills[code] else guessing(random))(code, shown)


def papers_trial(rank, still=None):
    """Answered by `rank`: two groups of 11, each with one guest. If `still` is given, it answers a still control."""
    protocol, dancers, answers = Protocol() if still else Protocol(**PAPER), {}, {}
    conditions = [condition for condition in protocol.conditions for _ in range(5)]
    for number, code in enumerate(CODES):
        group, shown = ("little experience", CODES[:12]) if number < 11 else ("rich experience", CODES[10:])
        dancers[code] = Participant(code, group, number // 11, [Round(condition, [], []) for condition in conditions])
        picks = ([shown.index(e) for e in (still if c == "still" else rank)(code, shown)[:3]] for c in conditions)
        answers[code] = [Answer(c, shown, shown, p, [0] * 3, 0) for c, p in zip(conditions, picks, strict=True)]
    return Results(Plan(0, protocol, "", 1, [1, 2], dancers, {}, [], [], [0], SampleSize(22, 1, 1)), answers, {})


def verdicts_along_the_way(results):
    """What a researcher reads who opens the results after every participant."""
    partial = (replace(results, answers=dict(list(results.answers.items())[:n])) for n in range(1, len(CODES) + 1))
    # The findings of a pending trial take time, and its verdict does not depend on them.
    return [analyse(each).verdict if each.planned_sample() else Verdict.PENDING for each in partial]


def answer_round(session, rank=perfect):
    if session.screen != Screen.ROUND:
        session.proceed()
    shown = [session.plan.stimuli[key].dancer for key in session.rounds[session.index].stimuli]
    ranking = [shown.index(each) for each in rank(session.code, shown)] if all(shown) else np.arange(len(shown))
    for place in ranking:
        session.pick(int(place))
    session.proceed()


def take_part(trial, code, rank=perfect, judged_by=(), words=""):
    session = Session(trial, code)
    for _ in session.rounds[session.index :]:
        answer_round(session, rank)
    for reason in judged_by:
        session.toggle_reason(reason)
    session.set_words(words)
    session.proceed()
    assert session.screen == Screen.THANKS
