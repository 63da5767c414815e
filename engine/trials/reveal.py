"""Takes a participant who has finished back through their rounds, to show which figure was theirs."""

from dataclasses import dataclass

from ..batch import attempt
from ..errors import Refusal
from .session import RoundState, Screen, Session


@dataclass
class Reveal(Session):
    """A session in which the picks are already made, and nothing is saved."""

    def _begin(self) -> None:
        if not self.trial.has_finished(self.code):
            raise Refusal("{name} has not finished, and must not be shown their figure yet.", name=self.name)
        self._answers = self.trial.answers(self.code)[: len(self.rounds)]

    @property
    def own_place(self) -> int | None:
        return self._own_place_in(self.index)

    @property
    def seconds_left(self) -> None:
        return None

    @property
    def has_played_out(self) -> bool:
        return False

    @property
    def can_replay(self) -> bool:
        return True

    @property
    def can_proceed(self) -> bool:
        return True

    def pick(self, place: int) -> None:
        """Leave the picks as they were made."""

    def proceed(self) -> None:
        """Go on to the next round that still has their figure."""
        self.problem = attempt(lambda: self._show_from(0 if self.screen == Screen.WELCOME else self.index + 1)).problem

    def _own_place_in(self, index: int) -> int | None:
        dancers = [self.plan.stimuli[key].dancer for key in self.rounds[index].stimuli]
        return dancers.index(self.code) if self.code in dancers else None

    def _show_from(self, first: int) -> None:
        index = next((i for i in range(first, len(self._answers)) if self._own_place_in(i) is not None), None)
        if index is None:
            self.screen = Screen.THANKS
            return
        keys, answer = self.rounds[index].stimuli, self._answers[index]
        # A withdrawal since then has moved the places up.
        picked = (None if place is None else answer.stimuli[place] for place in answer.picks)
        picks = [keys.index(key) if key and key in keys else None for key in picked]
        self.state = RoundState([self.trial.load_figure(self.plan, key) for key in keys], picks, answer.pick_seconds)
        self.index, self.screen = index, Screen.ROUND
