"""Works out a trial's findings, by group and condition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import combinations
from typing import TypeVar

import numpy as np

from ..errors import Refusal
from ..statistics import holm, paired_p
from .folder import Trial
from .plan import EVERYONE, PRACTICE, Answer, Plan, Reasons
from .protocol import CONDITIONS, CONTROLS
from .scores import Scorecard, classifier_ballot, participant_ballot, scorecard
from .statistics import Interval, difference_p, mean_interval, proportion_interval, recognition_p


@dataclass(frozen=True)
class Finding:
    """One group's result in one condition, or in several together.

    Scores are points a round given to the participant's own figure, averaged over participants.
    """

    group: str
    condition: str
    participants: int
    own_score: float
    interval: Interval | None
    chance: float
    p: float | None
    """One-sided, and uncorrected."""
    self_highest: int
    """How many gave themselves a higher mean score than anyone else."""
    self_highest_interval: Interval | None
    self_highest_by_chance: float
    self_tied: int
    kept_to_another: int
    classifier_participants: int
    classifier_score: float | None
    classifier_first: float | None
    """The share of the classifier's rounds in which it put the participant first."""
    p_holm: float | None = None


@dataclass(frozen=True)
class Contrast:
    """The more experienced group's own score above chance, less the other group's."""

    condition: str
    difference: float
    p: float
    """Two-sided, and uncorrected."""
    p_holm: float | None = None


@dataclass(frozen=True)
class PairedContrast:
    """The participants' own score above chance in one condition, less the same people's in another."""

    condition: str
    other: str
    participants: int
    difference: float
    p: float
    """Two-sided, and uncorrected."""
    planned: bool
    """It is the movement test, on which the verdict rests."""
    p_holm: float | None = None


Test = TypeVar("Test", Finding, Contrast, PairedContrast)


def _corrected(tests: Sequence[Test]) -> list[Test]:
    return [replace(each, p_holm=p) for each, p in zip(tests, holm([each.p for each in tests]), strict=True)]


@dataclass(frozen=True)
class Results:
    """A trial's plan, with the answers and reasons given so far."""

    plan: Plan
    answers: dict[str, list[Answer]]
    """The answers of those who have answered a scored round."""
    reasons: dict[str, Reasons]

    @staticmethod
    def load(trial: Trial) -> "Results":
        """Read a trial's folder. Refuses one in which no scored round has been answered."""
        plan = trial.plan()
        answers = {code: trial.answers(code)[: len(dancer.rounds)] for code, dancer in plan.dancers.items()}
        answers = {code: own for code, own in answers.items() if any(each.condition != PRACTICE for each in own)}
        if not answers:
            raise Refusal("{folder}: nobody has answered a round yet. Run the trial first.", folder=trial.folder)
        return Results(plan, answers, {code: reasons for code in answers if (reasons := trial.reasons(code))})

    @property
    def finishers(self) -> list[str]:
        """Those who have answered all their rounds, the earliest first."""

        def finished_at(code: str) -> float:
            return datetime.fromisoformat(when).timestamp() if (when := self.answers[code][-1].answered_at) else 0

        done = (code for code, own in self.answers.items() if len(own) == len(self.plan.dancers[code].rounds))
        return sorted(done, key=finished_at)

    def planned_sample(self) -> "Results | None":
        """Return the results of the first to finish, once there are as many as were planned.

        Later participants are left out, or a trial could go on until its result was welcome.
        """
        if not self.plan.sample:
            return self
        if len(codes := self.finishers[: self.plan.participants_needed]) < self.plan.participants_needed:
            return None
        answers = {code: own for code, own in self.answers.items() if code in codes}
        return Results(self.plan, answers, {code: each for code, each in self.reasons.items() if code in codes})

    @property
    def groups(self) -> list[str]:
        """The groups that have answers, from the least experienced."""
        dancers = sorted((self.plan.dancers[code] for code in self.answers), key=lambda dancer: dancer.lineup)
        return list(dict.fromkeys(dancer.group for dancer in dancers))

    def cards(self, conditions: Sequence[str], group: str = EVERYONE, classifier: bool = False) -> list[Scorecard]:
        """Return each participant's scorecard; or the classifier's, on the rounds that they answered."""
        cards = []
        for code, answers in self.answers.items():
            dancer = self.plan.dancers[code]
            ballots = [
                ballot
                for index, answer in enumerate(answers)
                if answer.condition in conditions and group in (EVERYONE, dancer.group)
                if (ballot := classifier_ballot(self.plan, code, index) if classifier else participant_ballot(answer))
            ]
            if ballots:
                cards.append(scorecard(code, dancer.lineup, ballots, self.plan.protocol.points))
        return cards

    def findings(self, tested: bool = True) -> list[Finding]:
        """List the main test, of everyone in all conditions but the controls, and then each group in each condition.

        Unless they are `tested`, they have no p and no interval.
        """
        conditions = self.plan.protocol.conditions
        main = [each for each in conditions if each not in CONTROLS and self.cards([each])]
        main = main or [each for each in conditions if self.cards([each])]
        groups = [EVERYONE, *self.groups] if len(self.groups) > 1 else self.groups
        cells = [(group, [each]) for each in conditions for group in groups if self.cards([each], group)]
        rest = [self._finding(*cell, tested) for cell in cells if cell != (groups[0], main)]
        return [self._finding(groups[0], main, tested), *_corrected(rest)]

    def _finding(self, group: str, conditions: Sequence[str], tested: bool) -> Finding:
        cards = self.cards(conditions, group)
        classified = self.cards(conditions, group, classifier=True) if len(conditions) == 1 else []
        own, highest = [card.own for card in cards], sum(card.highest == [card.code] for card in cards)
        return Finding(
            group,
            " and ".join(conditions),
            participants=len(cards),
            own_score=float(np.mean(own)),
            interval=mean_interval(own, self.plan.protocol.points[0]) if tested else None,
            chance=float(np.mean([card.chance for card in cards])),
            p=recognition_p(cards) if tested else None,
            self_highest=highest,
            self_highest_interval=proportion_interval(highest, len(cards)) if tested else None,
            self_highest_by_chance=float(sum(1 / len(card.means) for card in cards if len(card.highest) == 1)),
            self_tied=sum(card.code in card.highest for card in cards) - highest,
            kept_to_another=sum(bool(card.favourite) for card in cards),
            classifier_participants=len(classified),
            classifier_score=float(np.mean([card.own for card in classified])) if classified else None,
            classifier_first=float(np.mean([c.firsts[c.code] / c.rounds for c in classified])) if classified else None,
        )

    def contrasts(self) -> list[Contrast]:
        """Compare the two experience groups, in each condition that two or more of each have answered."""
        contrasts = []
        for condition in self.plan.protocol.conditions:
            little, rich = (
                [card.own - card.chance for card in self.cards([condition], group)]
                for group in ("little experience", "rich experience")
            )
            if len(little) > 1 and len(rich) > 1:
                difference = float(np.mean(rich) - np.mean(little))
                contrasts.append(Contrast(condition, difference, difference_p(rich, little)))
        return _corrected(contrasts)

    def comparisons(self) -> list[PairedContrast]:
        """Compare every two conditions within participants, with the movement test first.

        That test sets single takes against their own stills. An average is tidier than any take, so it could beat the
        stills by its poses alone; and so could a take, if the stills left out its opening pose.
        """
        conditions = [each for each in CONDITIONS if each in self.plan.protocol.conditions]
        gains = {each: {card.code: card.own - card.chance for card in self.cards([each])} for each in conditions}
        found = []
        for one, other in combinations(conditions, 2):
            differences = np.array([gain - gains[other][c] for c, gain in gains[one].items() if c in gains[other]])
            if len(differences) > 1:
                planned = (one, other) == ("single", "still") and 0 in self.plan.stills
                mean, p = float(differences.mean()), paired_p(differences)
                found.append(PairedContrast(one, other, len(differences), mean, p, planned))
        return [each for each in found if each.planned] + _corrected([each for each in found if not each.planned])
