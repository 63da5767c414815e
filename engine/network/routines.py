"""Predicting the next action with an n-gram model: actions are a graph's nodes, and routines are its paths."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from .examples import Example

MAX_HISTORY = 8


def find_routines(examples: Iterable[Example]) -> list[list[str]]:
    """Return each routine's actions in order. Several takes of one step count once."""
    routines: dict[str, dict[float, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for example in examples:
        if example.routine and example.step is not None:
            routines[example.routine][example.step][example.action] += 1
    return [[steps[step].most_common(1)[0][0] for step in sorted(steps)] for steps in routines.values()]


class RoutineGraph:
    """A model of p(next action given those so far), which trusts a longer history the more often routines hold it."""

    def __init__(self, routines: Sequence[Sequence[str]], depth: int = MAX_HISTORY) -> None:
        self.depth = min(depth, MAX_HISTORY)
        """How many actions back a prediction looks."""
        self.routines = [list(routine) for routine in routines]
        self._followers: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        for routine in self.routines:
            for step in range(1, len(routine)):
                for start in range(max(step - self.depth, 0), step):
                    self._followers[tuple(routine[start:step])][routine[step]] += 1

    def probabilities(self, history: Sequence[str]) -> dict[str, float]:
        """Return each next action's probability. It is empty when nothing ever followed the last action."""
        probabilities: dict[str, float] = {}
        for length in range(1, min(len(history), self.depth) + 1):
            followers = self._followers.get(tuple(history[-length:]))
            if not followers:
                break
            # Witten-Bell smoothing: the more kinds of follower a path has had, the more the shorter path counts.
            backoff = len(followers) if probabilities else 0
            probabilities = {
                action: (followers[action] + backoff * probabilities.get(action, 0)) / (followers.total() + backoff)
                for action in probabilities or followers
            }
        return probabilities

    def next_action(self, history: Sequence[str]) -> str | None:
        """Return the likeliest next action, or None when nothing ever followed the last one."""
        probabilities = self.probabilities(history)
        return max(sorted(probabilities), key=probabilities.__getitem__, default=None)
