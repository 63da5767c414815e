"""One participant's way through a trial, with no window: what is on screen, and what each choice does."""

import datetime
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto

from ..errors import Refusal, explain
from ..motion.kinematics import Animation
from .folder import Trial
from .plan import PRACTICE, Answer, Reasons, Round
from .stimuli import FPS

MOST_LETTERS = 500
_GAP_FRAMES = FPS // 2
"""The figures vanish between plays, so that the jump back to the start is not seen as a movement."""


class Screen(Enum):
    WELCOME = auto()
    READY = auto()
    ROUND = auto()
    REASONS = auto()
    THANKS = auto()


@dataclass
class Attempt:
    """A round in progress."""

    figures: list[Animation]
    picks: list[int | None]
    pick_seconds: list[float | None]
    seconds: float = 0.0
    play_began: float = 0.0
    enlarged: int | None = None
    replays: int = 0
    enlargements: int = 0
    drawn: int = 0
    """How often the figures were drawn, in the `shown_seconds` for which they were on screen."""
    shown_seconds: float = 0.0


@dataclass
class Session:
    trial: Trial
    code: str
    clock: Callable[[], float] = time.perf_counter
    screen: Screen = Screen.WELCOME
    paused: bool = False
    problem: str = ""
    """Why the last step could not be saved or loaded. It can be tried again."""
    judged_by: list[str] = field(default_factory=list)
    words: str = ""

    def __post_init__(self) -> None:
        self.plan = self.trial.plan()
        self.code = self.plan.code_of(self.code)
        if self.trial.has_finished(self.code):
            raise Refusal(f"{self.plan.dancers[self.code].name} has finished this trial. Choose someone else.")
        self.index = self.trial.next_round(self.code)
        self.attempt = Attempt([], [], [])
        self._last_tick: float | None = None
        self._load()

    @property
    def rounds(self) -> list[Round]:
        return self.plan.dancers[self.code].rounds

    @property
    def condition(self) -> str:
        return self.rounds[self.index].condition

    @property
    def title(self) -> str:
        extra = int(self.plan.protocol.practice)
        scored = f"Round {self.index + 1 - extra} of {len(self.rounds) - extra}"
        return "Practice" if self.condition == PRACTICE else scored

    @property
    def seconds_left(self) -> float | None:
        limit = self.plan.protocol.time_limit
        return max(limit - self.attempt.seconds, 0) if limit else None

    @property
    def can_replay(self) -> bool:
        return not self.plan.protocol.plays and self.condition != "still"

    @property
    def can_proceed(self) -> bool:
        return self.screen != Screen.ROUND or None not in self.attempt.picks or self.seconds_left == 0

    @property
    def is_running(self) -> bool:
        return self.screen == Screen.ROUND and not self.paused and not self.problem

    @property
    def _playhead(self) -> tuple[int, int]:
        """How many plays are over, and the frame within this one."""
        elapsed = self.attempt.seconds - self.attempt.play_began
        return divmod(int(elapsed * FPS), self.plan.frames + _GAP_FRAMES)

    @property
    def has_played_out(self) -> bool:
        return 0 < self.plan.protocol.plays <= self._playhead[0]

    @property
    def frame(self) -> int | None:
        """Of every figure; None while they are hidden."""
        if self.has_played_out:
            return None
        if self.condition == "still":
            return self.plan.frames // 2
        return frame if (frame := self._playhead[1]) < self.plan.frames else None

    @property
    def shows_figures(self) -> bool:
        return self.is_running and self.frame is not None

    def tick(self) -> None:
        """Let time pass. A round's clock starts at its first tick, so loading is not counted."""
        running, now = self.is_running, self.clock()
        if running and self._last_tick is not None:
            self.attempt.shown_seconds += (now - self._last_tick) * self.shows_figures
            self.attempt.seconds += now - self._last_tick
        self._last_tick = now if running else None
        if running and self.seconds_left == 0:
            self.proceed()

    def pick(self, place: int) -> None:
        """Give a figure the best rank that is free, or take its rank back."""
        picks, times = self.attempt.picks, self.attempt.pick_seconds
        if self.seconds_left == 0 or not 0 <= place < len(self.attempt.figures):
            return
        if place in picks:
            rank = picks.index(place)
            picks[rank] = times[rank] = None
        elif None in picks:
            rank = picks.index(None)
            picks[rank], times[rank] = place, round(self.attempt.seconds, 3)

    def take_back(self) -> None:
        """The lowest rank that has been given."""
        if places := [place for place in self.attempt.picks if place is not None]:
            self.pick(places[-1])

    def enlarge(self, place: int | None) -> None:
        """Show one figure large; or all again, given None or the same one."""
        opens = place is not None and place != self.attempt.enlarged and place < len(self.attempt.figures)
        self.attempt.enlarged = place if opens else None
        self.attempt.enlargements += opens

    def replay(self) -> None:
        if self.can_replay:
            self.attempt.play_began = self.attempt.seconds
            self.attempt.replays += 1

    def toggle(self, reason: str) -> None:
        self.judged_by = sorted(set(self.judged_by) ^ {reason})

    def write(self, words: str) -> None:
        self.words = "".join(letter if letter.isprintable() else " " for letter in words)[:MOST_LETTERS]

    def proceed(self) -> None:
        """To the next screen, but only once this one's answer is on disk."""
        if not self.can_proceed:
            return
        try:
            self._advance()
            self.problem = ""
        except (Refusal, OSError) as error:
            self.problem = explain(error)
        self._last_tick = None

    def _advance(self) -> None:
        if self.screen == Screen.REASONS:
            self.trial.save_reasons(self.code, Reasons(self.judged_by, self.words.strip()))
            self.screen = Screen.THANKS
            return
        answered = self.screen == Screen.ROUND
        if answered:
            self.trial.save_answer(self.code, self.index, self._answer())
            self.index, self.screen = self.index + 1, Screen.READY
        if self.index >= len(self.rounds):
            self.screen = Screen.REASONS
            return
        # Where looking is rationed, the participant says when a round begins.
        protocol = self.plan.protocol
        if not (
            answered and (protocol.time_limit or protocol.plays or self.rounds[self.index - 1].condition == PRACTICE)
        ):
            self._load()
            self.screen = Screen.ROUND

    def _load(self) -> None:
        if self.index >= len(self.rounds):
            return
        plan = self.trial.plan()  # Somebody may have withdrawn since the last round.
        keys = plan.dancers[plan.code_of(self.code)].rounds[self.index].stimuli
        if len(keys) < 2:
            raise Refusal("Everyone else in this line-up has withdrawn. Plan a new trial.")
        ranks = plan.protocol.ranks(len(keys))
        self.plan, self.attempt = (
            plan,
            Attempt([self.trial.figure(plan, key) for key in keys], [None] * ranks, [None] * ranks),
        )

    def _answer(self) -> Answer:
        attempt, keys = self.attempt, self.rounds[self.index].stimuli
        return Answer(
            self.condition,
            keys,
            [self.plan.stimuli[key].dancer for key in keys],
            attempt.picks,
            attempt.pick_seconds,
            round(attempt.seconds, 3),
            timed_out=self.seconds_left == 0,
            replays=attempt.replays,
            enlargements=attempt.enlargements,
            screen_fps=round(attempt.drawn / attempt.shown_seconds, 1) if attempt.shown_seconds else 0.0,
            answered_at=datetime.datetime.now().astimezone().isoformat(timespec="seconds"),
        )
