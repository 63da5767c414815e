"""From answers to each participant's mean score for every dancer."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .plan import Answer, Plan

_FEWEST_FOR_A_HABIT = 3


class Ballot(NamedTuple):
    """One round: the dancers shown, and the dancer given each rank, if any."""

    shown: list[str]
    ranked: list[str | None]


@dataclass(frozen=True)
class Scorecard:
    """One participant's rounds of one condition, or of several."""

    code: str
    lineup: int
    means: dict[str, float]
    """Each dancer's points, over the rounds that showed them."""
    chance: float
    """What any one figure would get if the same picks were made blindly."""
    firsts: Counter[str]
    rounds: int

    @property
    def own(self) -> float:
        return self.means[self.code]

    @property
    def highest(self) -> list[str]:
        """More than one in a tie."""
        best = max(self.means.values())
        return [code for code, mean in self.means.items() if best and mean > best - 1e-9]

    @property
    def stand_in(self) -> str:
        """Another dancer whom they put first in more than half of their rounds."""
        habit = (code for code, times in self.firsts.items() if times > self.rounds / 2 and code != self.code)
        return next(habit, "") if self.rounds >= _FEWEST_FOR_A_HABIT else ""


def scorecard(code: str, lineup: int, ballots: Sequence[Ballot], points: Sequence[float]) -> Scorecard:
    scores, chances = defaultdict(list), []
    for shown, ranked in ballots:
        given = {dancer: worth for dancer, worth in zip(ranked, points, strict=False) if dancer}
        chances.append(sum(given.values()) / len(shown))
        for dancer in shown:
            scores[dancer].append(given.get(dancer, 0))
    means = {dancer: sum(each) / len(each) for dancer, each in scores.items()}
    firsts = Counter(first for _, ranked in ballots if (first := ranked[0]))
    return Scorecard(code, lineup, means, float(np.mean(chances)), firsts, len(ballots))


def own_ballot(answer: Answer) -> Ballot:
    return Ballot(answer.dancers, [None if place is None else answer.dancers[place] for place in answer.picks])


def classifier_ballot(plan: Plan, code: str, index: int) -> Ballot | None:
    """Its answer to the participant's round of that number, where it has one."""
    order = [plan.stimuli[key].dancer for key in plan.dancers[code].rounds[index].classifier]
    return Ballot(order, [*order[: plan.protocol.ranks(len(order))]]) if len(order) > 1 else None
