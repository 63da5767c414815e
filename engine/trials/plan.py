"""Who sees what in each round, and what they answered. Except in `Participant.name`, people go by their codes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from ..errors import Refusal
from .power import SampleSize
from .protocol import Protocol

PRACTICE = "practice"
EVERYONE = "everyone"
REASON_PARTS = ("head", "shoulders", "arms", "hands", "trunk", "hips", "knees", "feet", "whole body")
REASON_ASPECTS = ("shape", "movement")
"""With `REASON_PARTS`, what a participant can say that they judged by."""


@dataclass(frozen=True)
class Stimulus:
    """One stored figure: whose it is, the takes that it was made from, and the hash of its file."""

    dancer: str
    """Empty for a synthetic dancer of the practice round."""
    takes: list[str]
    sha256: str
    take_ids: list[str] = field(default_factory=list)
    """The first release recorded none."""
    recordings: list[str] = field(default_factory=list)
    """The SHA-256 of each take's file, or of the movement in a video. Versions 1 and 2 recorded none."""


@dataclass(frozen=True)
class Round:
    """The figures that one participant sees together."""

    condition: str
    stimuli: list[str]
    """Keys of `Plan.stimuli`, in screen order: across, then down."""
    classifier: list[str]
    """The same, in the order in which the classifier finds them like the participant; empty if it cannot say."""


@dataclass(frozen=True)
class Participant:
    """A participant, with the rounds that they will see."""

    name: str
    group: str
    lineup: int
    """Dancers with the same number see the same people."""
    rounds: list[Round]
    person_id: str = ""
    """Who they are in the studio that the trial was planned from."""


@dataclass(frozen=True)
class Plan:
    """Everything that is decided before the first participant begins."""

    seed: int
    protocol: Protocol
    action: str
    frames: int
    """The length of every figure's dance, in frames."""
    extent: list[float]
    """The space that holds every figure, in metres: from the middle to either side, and from the floor up."""
    dancers: dict[str, Participant]
    stimuli: dict[str, Stimulus]
    notes: list[str]
    """Messages on how the protocol was adapted to the class, what was cut, and the power. They name nobody."""
    withdrawn: list[str]
    """The codes of those who have left."""
    stills: list[int]
    """The frames that the still control shows, in order."""
    sample: SampleSize | None
    """None in a trial from before sample sizes were planned."""
    planned_with: dict[str, object] = field(default_factory=dict)
    """The release that made the figures, and any options for reading and choosing takes."""

    @property
    def participants_needed(self) -> int:
        """How many must finish before there is a verdict: as planned, unless withdrawals have left fewer."""
        able = sum(any(each.condition != PRACTICE for each in dancer.rounds) for dancer in self.dancers.values())
        return min(self.sample.participants, able) if self.sample else 0

    def code_of(self, who: str) -> str:
        """Return the code for a dancer's name, or else for a code. Refuses anyone who is not in the trial."""
        code = next((code for code, dancer in self.dancers.items() if dancer.name == who), who)
        if code not in self.dancers:
            raise Refusal(
                "'{name}' is not in this trial. Give a dancer's name as the sheet has it, or their code.", name=who
            )
        return code


@dataclass(frozen=True)
class Answer:
    """A participant's picks in one round.

    It repeats what was on screen, because the plan loses a figure when its dancer withdraws.
    """

    condition: str
    stimuli: list[str]
    dancers: list[str]
    picks: list[int | None]
    """For each rank, a place on screen from 0; None if time ran out first."""
    pick_seconds: list[float | None]
    seconds: float
    """The time from the first frame to the answer, without pauses."""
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
        if self.answered_at:
            datetime.fromisoformat(self.answered_at)  # It raises ValueError at anything else.


@dataclass(frozen=True)
class Reasons:
    """What a participant says that they judged by: some of `REASON_PARTS` and `REASON_ASPECTS`, and their own words."""

    judged_by: list[str]
    words: str


def name_pattern(names: Sequence[str]) -> re.Pattern[str]:
    """Make the pattern that finds any of some names as whole words in any letter case, with a group for each."""
    anyone = "|".join(f"({re.escape(name)})" for name in names) or "(?!)"
    # Only Latin letters and digits continue a word, because Japanese and Chinese leave no spaces.
    return re.compile(f"(?<![a-z0-9])(?:{anyone})(?![a-z0-9])", re.IGNORECASE)


def replace_names(words: str, aliases: Mapping[str, str]) -> str:
    """Put an alias in place of each name in a text, in any letter case."""
    names = sorted(aliases, key=len, reverse=True)
    return name_pattern(names).sub(lambda found: aliases[names[(found.lastindex or 1) - 1]], words)
