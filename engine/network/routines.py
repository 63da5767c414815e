"""The graph of a repertoire: actions are its nodes, and each routine is a path through them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from .examples import Example

MEMORY = 4
"""How many actions back a prediction looks."""


def routines_in(examples: Iterable[Example]) -> list[list[str]]:
    """Each routine's actions in order. Several takes of one step count once."""
    routines: dict[str, dict[float, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for example in examples:
        if example.routine and example.step is not None:
            routines[example.routine][example.step][example.action] += 1
    return [[steps[step].most_common(1)[0][0] for step in sorted(steps)] for steps in routines.values()]


class RoutineGraph:
    """Gives p(next action | the actions so far), trusting a longer path as far as the routines have trodden it."""

    def __init__(self, routines: Sequence[Sequence[str]]) -> None:
        self.routines = [list(routine) for routine in routines]
        self._followers: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        for routine in self.routines:
            for step in range(1, len(routine)):
                for start in range(max(step - MEMORY, 0), step):
                    self._followers[tuple(routine[start:step])][routine[step]] += 1

    def chances(self, so_far: Sequence[str]) -> dict[str, float]:
        """Empty when nothing ever followed the last action."""
        chances: dict[str, float] = {}
        for length in range(1, min(len(so_far), MEMORY) + 1):
            followers = self._followers.get(tuple(so_far[-length:]))
            if not followers:
                break
            # Witten-Bell smoothing: the more kinds of follower a path has had, the more the shorter path counts.
            doubt = len(followers) if chances else 0
            chances = {
                action: (followers[action] + doubt * chances.get(action, 0)) / (followers.total() + doubt)
                for action in chances or followers
            }
        return chances

    def next_action(self, so_far: Sequence[str]) -> str | None:
        chances = self.chances(so_far)
        return max(sorted(chances), key=chances.__getitem__, default=None)
