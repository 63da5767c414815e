"""Works out a trial's findings, by group and condition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import Refusal
from ..statistics import holm
from .folder import Trial
from .plan import EVERYONE, PRACTICE, Answer, Plan, Reasons
from .protocol import CONTROLS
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
    self_highest: int
    """How many gave themselves a higher mean score than anyone else."""
    self_highest_interval: Interval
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

    def findings(self) -> list[Finding]:
        """List the main test, of everyone in all conditions but the controls, and then each group in each condition."""
        conditions = self.plan.protocol.conditions
        main = [each for each in conditions if each not in CONTROLS and self.cards([each])]
        main = main or [each for each in conditions if self.cards([each])]
        groups = [EVERYONE, *self.groups] if len(self.groups) > 1 else self.groups
        cells = [(group, [each]) for each in conditions for group in groups if self.cards([each], group)]
        rest = [self._finding(*cell) for cell in cells if cell != (groups[0], main)]
        corrected = (replace(each, p_holm=p) for each, p in zip(rest, holm([each.p for each in rest]), strict=True))
        return [self._finding(groups[0], main), *corrected]

    def _finding(self, group: str, conditions: Sequence[str]) -> Finding:
        cards = self.cards(conditions, group)
        classified = self.cards(conditions, group, classifier=True) if len(conditions) == 1 else []
        own, highest = [card.own for card in cards], sum(card.highest == [card.code] for card in cards)
        return Finding(
            group,
            " and ".join(conditions),
            participants=len(cards),
            own_score=float(np.mean(own)),
            interval=mean_interval(own, self.plan.protocol.points[0]),
            chance=float(np.mean([card.chance for card in cards])),
            p=recognition_p(cards),
            self_highest=highest,
            self_highest_interval=proportion_interval(highest, len(cards)),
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
        return contrasts
