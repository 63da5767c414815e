"""One participant's progress through a trial, with no window: what is on screen, and what each choice does."""

import datetime
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto

from ..batch import attempt
from ..errors import Refusal
from ..messages import Message
from ..motion.kinematics import Animation
from .folder import Trial
from .plan import PRACTICE, Answer, Reasons, Round
from .stimuli import FPS
from .view import GAP_FRAMES, frame_shown

MAX_CHARACTERS = 500


class Screen(Enum):
    """The screens that a participant passes through."""

    WELCOME = auto()
    READY = auto()
    ROUND = auto()
    REASONS = auto()
    THANKS = auto()


@dataclass
class RoundState:
    """The picks, clock and counts of a round in progress."""

    figures: list[Animation]
    picks: list[int | None]
    pick_seconds: list[float | None]
    seconds: float = 0.0
    play_start: float = 0.0
    enlarged: int | None = None
    replays: int = 0
    enlargements: int = 0
    draws: int = 0
    """How often the figures were drawn, in the `shown_seconds` for which they were on screen."""
    shown_seconds: float = 0.0


@dataclass
class Session:
    """One participant at the screen, from their first unanswered round. `code` may also be their name."""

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
        self.index = self.trial.next_round(self.code)
        self.state = RoundState([], [], [])
        self._last_tick: float | None = None
        self._begin()

    def _begin(self) -> None:
        if self.trial.has_finished(self.code):
            raise Refusal("{name} has finished this trial. Choose someone else.", name=self.name)
        self._load()

    @property
    def own_place(self) -> int | None:
        """Where their own figure is, if they may know."""
        return None

    @property
    def name(self) -> str:
        """The participant's name."""
        return self.plan.dancers[self.code].name

    @property
    def rounds(self) -> list[Round]:
        """All of this participant's rounds, in order."""
        return self.plan.dancers[self.code].rounds

    @property
    def condition(self) -> str:
        """The current round's condition."""
        return self.rounds[self.index].condition

    @property
    def scored_rounds(self) -> int:
        """How many rounds there are, without practice."""
        return len(self.rounds) - self.plan.protocol.practice

    @property
    def round_number(self) -> int:
        """The current round's number among the scored ones, from 1."""
        return self.index + 1 - self.plan.protocol.practice

    @property
    def title(self) -> str:
        """The current round's heading."""
        if self.condition == PRACTICE:
            return Message("Practice")
        return Message("Round {number} of {total}", number=self.round_number, total=self.scored_rounds)

    @property
    def seconds_left(self) -> float | None:
        """The time left in this round; None with no limit."""
        limit = self.plan.protocol.time_limit
        return max(limit - self.state.seconds, 0) if limit else None

    @property
    def can_replay(self) -> bool:
        """Whether the participant may restart the figures."""
        return not self.plan.protocol.plays and (self.condition != "still" or len(self.plan.stills) > 1)

    @property
    def can_proceed(self) -> bool:
        """Whether this screen can be left: a round needs every pick, or its time to be up."""
        return self.screen != Screen.ROUND or None not in self.state.picks or self.seconds_left == 0

    @property
    def is_running(self) -> bool:
        """Whether a round's clock is running."""
        return self.screen == Screen.ROUND and not self.paused and not self.problem

    @property
    def _playhead(self) -> tuple[int, int]:
        """How many plays are over, and the frame within this one."""
        elapsed = self.state.seconds - self.state.play_start
        return divmod(int(elapsed * FPS), self.plan.frames + GAP_FRAMES)

    @property
    def has_played_out(self) -> bool:
        """Whether the figures have danced as often as the protocol allows."""
        return 0 < self.plan.protocol.plays <= self._playhead[0]

    @property
    def frame(self) -> int | None:
        """The frame that every figure is at; None while they are hidden."""
        return None if self.has_played_out else frame_shown(self.plan, self.condition, self._playhead[1])

    @property
    def shows_figures(self) -> bool:
        """Whether the figures are on screen now."""
        return self.is_running and self.frame is not None

    def tick(self) -> None:
        """Let time pass. A round's clock starts at its first tick, so loading is not counted."""
        running, now = self.is_running, self.clock()
        if running and self._last_tick is not None:
            if self.shows_figures:
                self.state.shown_seconds += now - self._last_tick
            self.state.seconds += now - self._last_tick
        self._last_tick = now if running else None
        if running and self.seconds_left == 0:
            self.proceed()

    def pick(self, place: int) -> None:
        """Give a figure the best rank that is free, or take its rank back."""
        picks, times = self.state.picks, self.state.pick_seconds
        if self.seconds_left == 0 or not 0 <= place < len(self.state.figures):
            return
        if place in picks:
            rank = picks.index(place)
            picks[rank] = times[rank] = None
        elif None in picks:
            rank = picks.index(None)
            picks[rank], times[rank] = place, round(self.state.seconds, 3)

    def undo_pick(self) -> None:
        """Take back the lowest rank that has been given."""
        if places := [place for place in self.state.picks if place is not None]:
            self.pick(places[-1])

    def enlarge(self, place: int | None) -> None:
        """Show one figure large; or all again, given None or the same one."""
        opens = place is not None and place != self.state.enlarged and place < len(self.state.figures)
        self.state.enlarged = place if opens else None
        if opens:
            self.state.enlargements += 1

    def replay(self) -> None:
        """Restart the figures, if the protocol allows it."""
        if self.can_replay:
            self.state.play_start = self.state.seconds
            self.state.replays += 1

    def toggle_reason(self, reason: str) -> None:
        """Tick or untick one of the things that they judged by."""
        self.judged_by = sorted(set(self.judged_by) ^ {reason})

    def set_words(self, words: str) -> None:
        """Keep their own words, on one line and cut to `MAX_CHARACTERS`."""
        self.words = "".join(character if character.isprintable() else " " for character in words)[:MAX_CHARACTERS]

    def proceed(self) -> None:
        """Go on to the next screen, but only once this one's answer is on disk."""
        if not self.can_proceed:
            return
        self.problem = attempt(self._advance).problem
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
        # Where time or plays are limited, and after practice, the participant says when a round begins.
        protocol = self.plan.protocol
        waits = protocol.time_limit or protocol.plays or self.rounds[self.index - 1].condition == PRACTICE
        if not (answered and waits):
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
        self.state = RoundState([self.trial.load_figure(plan, key) for key in keys], [None] * ranks, [None] * ranks)
        self.plan = plan

    def _answer(self) -> Answer:
        state, keys = self.state, self.rounds[self.index].stimuli
        return Answer(
            self.condition,
            keys,
            [self.plan.stimuli[key].dancer for key in keys],
            state.picks,
            state.pick_seconds,
            round(state.seconds, 3),
            timed_out=self.seconds_left == 0,
            replays=state.replays,
            enlargements=state.enlargements,
            screen_fps=round(state.draws / state.shown_seconds, 1) if state.shown_seconds else 0.0,
            answered_at=datetime.datetime.now().astimezone().isoformat(timespec="seconds"),
        )
