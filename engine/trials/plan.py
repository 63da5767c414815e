"""Who sees what in each round, and what they answered. Everywhere but in `Dancer.name`, people go by their codes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..errors import Refusal
from .protocol import CONDITIONS, Protocol

PRACTICE = "practice"
EVERYONE = "everyone"
PARTS = ("head", "shoulders", "arms", "hands", "trunk", "hips", "knees", "feet", "whole body")
CUES = ("shape", "movement")
"""With `PARTS`, what a participant can say that they judged by."""


@dataclass(frozen=True)
class Stimulus:
    dancer: str
    """Empty for a synthetic dancer of the practice round."""
    takes: list[str]
    sha256: str


@dataclass(frozen=True)
class Round:
    condition: str
    stimuli: list[str]
    """Keys of `Plan.stimuli`, in screen order: across, then down."""
    classifier: list[str]
    """The same, in the order in which the classifier finds them like the participant; empty if it cannot say."""


@dataclass(frozen=True)
class Dancer:
    name: str
    group: str
    lineup: int
    """Dancers with the same number see the same people."""
    rounds: list[Round]


@dataclass(frozen=True)
class Plan:
    seed: int
    protocol: Protocol
    action: str
    frames: int
    """The length of every figure's dance."""
    reach: list[float]
    """Metres that hold every figure: from the middle to either side, and from the floor up."""
    dancers: dict[str, Dancer]
    stimuli: dict[str, Stimulus]
    notes: list[str]
    """How the protocol was adapted to the class. They name nobody."""
    withdrawn: list[str]

    def code_of(self, who: str) -> str:
        """From a name, or else a code."""
        code = next((code for code, dancer in self.dancers.items() if dancer.name == who), who)
        if code not in self.dancers:
            raise Refusal(f"'{who}' is not in this trial. Give a dancer's name as the sheet has it, or their code.")
        return code

    @staticmethod
    def built(facts: dict[str, Any]) -> "Plan":
        dancers = {
            code: Dancer(**dancer | {"rounds": [Round(**each) for each in dancer["rounds"]]})
            for code, dancer in facts["dancers"].items()
        }
        stimuli = {key: Stimulus(**stimulus) for key, stimulus in facts["stimuli"].items()}
        rounds = [each for dancer in dancers.values() for each in dancer.rounds]
        # Codes and keys become file names.
        if not all(re.fullmatch("[0-9A-Za-z]+", key) for key in (*dancers, *stimuli)):
            raise ValueError("A code is not a plain word.")
        if not all(
            each.condition in (*CONDITIONS, PRACTICE) and set(each.stimuli) <= stimuli.keys() for each in rounds
        ):
            raise ValueError("A round does not fit the plan.")
        return replace(Plan(**facts), protocol=Protocol(**facts["protocol"]), dancers=dancers, stimuli=stimuli)


@dataclass(frozen=True)
class Answer:
    """It repeats what was on screen, because the plan loses a figure when its dancer withdraws."""

    condition: str
    stimuli: list[str]
    dancers: list[str]
    picks: list[int | None]
    """For each rank, a place on screen from 0; None if time ran out first."""
    pick_seconds: list[float | None]
    seconds: float
    """From the first frame to the answer, without pauses."""
    timed_out: bool = False
    replays: int = 0
    enlargements: int = 0
    screen_fps: float = 0.0
    answered_at: str = ""

    def __post_init__(self) -> None:
        places = [place for place in self.picks if place is not None]
        fits = len(self.stimuli) == len(self.dancers) and len(self.picks) == len(self.pick_seconds)
        if not fits or len(set(places) & set(range(len(self.dancers)))) < len(places):
            raise ValueError("The picks do not fit the figures.")


@dataclass(frozen=True)
class Reasons:
    judged_by: list[str]
    words: str


def renamed(words: str, aliases: Mapping[str, str]) -> str:
    """With an alias in place of each name, in any letter case."""
    names = sorted(aliases, key=len, reverse=True)
    anyone = "|".join(f"({re.escape(name)})" for name in names)
    # Only Latin letters and digits continue a word, because Japanese and Chinese leave no spaces.
    pattern = re.compile(f"(?<![a-z0-9])(?:{anyone})(?![a-z0-9])", re.IGNORECASE)
    return pattern.sub(lambda found: aliases[names[(found.lastindex or 1) - 1]], words)
