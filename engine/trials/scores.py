"""Turns answers into each participant's mean score for every dancer."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .plan import Answer, Plan

_MIN_ROUNDS_FOR_FAVOURITE = 3


class Ballot(NamedTuple):
    """The dancers shown in one round, and the dancer given each rank, if any."""

    shown: list[str]
    ranked: list[str | None]


@dataclass(frozen=True)
class Scorecard:
    """One participant's scores over the rounds of one condition, or of several."""

    code: str
    lineup: int
    means: dict[str, float]
    """Each dancer's mean points, over the rounds that showed them."""
    chance: float
    """What any one figure would get if the same picks were made blindly."""
    firsts: Counter[str]
    """How often each dancer was put first."""
    rounds: int

    @property
    def own(self) -> float:
        """The mean points that they gave their own figure."""
        return self.means[self.code]

    @property
    def highest(self) -> list[str]:
        """The dancer with the highest mean score, or all who tie for it; nobody if no pick was made."""
        best = max(self.means.values())
        return [code for code, mean in self.means.items() if best and mean > best - 1e-9]

    @property
    def favourite(self) -> str:
        """Another dancer whom they put first in more than half of their rounds; empty if there is none."""
        favourites = (code for code, times in self.firsts.items() if times > self.rounds / 2 and code != self.code)
        return next(favourites, "") if self.rounds >= _MIN_ROUNDS_FOR_FAVOURITE else ""


def scorecard(code: str, lineup: int, ballots: Sequence[Ballot], points: Sequence[float]) -> Scorecard:
    """Total a participant's ballots, with `points` for each rank."""
    scores, chances = defaultdict(list), []
    for shown, ranked in ballots:
        given = {dancer: value for dancer, value in zip(ranked, points, strict=False) if dancer}
        chances.append(sum(given.values()) / len(shown))
        for dancer in shown:
            scores[dancer].append(given.get(dancer, 0))
    means = {dancer: sum(each) / len(each) for dancer, each in scores.items()}
    firsts = Counter(first for _, ranked in ballots if (first := ranked[0]))
    return Scorecard(code, lineup, means, float(np.mean(chances)), firsts, len(ballots))


def participant_ballot(answer: Answer) -> Ballot:
    """Return a participant's picks as dancers, not places."""
    return Ballot(answer.dancers, [None if place is None else answer.dancers[place] for place in answer.picks])


def classifier_ballot(plan: Plan, code: str, index: int) -> Ballot | None:
    """Return the classifier's answer to a participant's round, where it has one."""
    order = [plan.stimuli[key].dancer for key in plan.dancers[code].rounds[index].classifier]
    return Ballot(order, [*order[: plan.protocol.ranks(len(order))]]) if len(order) > 1 else None
