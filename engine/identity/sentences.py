"""Words a dancer's habits, as in "Knees 12° deeper than the group"."""

from typing import NamedTuple

import numpy as np

from ..compare.poses import RATE
from .departure import Departure
from .traits import TRAITS, Trait

MOST_SENTENCES = 4
_CLEAR_THROUGHOUT, _CLEAR_IN_PASSING = 2.0, 4.0
"""Standard deviations. There are many moments in which to stand out by luck, so one of them has to show more."""
_PASSING = RATE // 2
_SAME_ON_BOTH_SIDES = 0.6


class _Habit(NamedTuple):
    trait: Trait
    difference: float
    clarity: float
    """1 is just clear enough to say."""
    frames: tuple[int, int] | None
    """None for throughout."""


def describe_habits(traits: Departure) -> tuple[str, ...]:
    frames = traits.own.shape[1]
    (overall, overall_strength), (passing, passing_strength) = traits.around(frames), traits.around(_PASSING)
    habits = []
    for index, trait in enumerate(TRAITS.values()):
        whole = _Habit(trait, overall[0, index, 0], np.nan_to_num(overall_strength[0, index]) / _CLEAR_THROUGHOUT, None)
        moment = _clearest_moment(trait, passing[:, index, 0], np.nan_to_num(passing_strength[:, index]))
        # A difference that lies mostly in one stretch also shifts the mean, but is not a habit throughout.
        is_local = moment.clarity >= 1 and abs(moment.difference) > 2.5 * abs(np.nan_to_num(whole.difference))
        habits.append(moment if is_local else whole)
    clear = sorted((habit for habit in habits if habit.clarity >= 1), key=lambda habit: -habit.clarity)
    sentences: dict[str, str] = {}
    for habit in clear:
        # A limb that is out of the ordinary shows in several traits, and the clearest speaks for it.
        twin = next((other for other in habits if _mirrors(habit, other)), None)
        subject = f"{habit.trait.subject}s" if twin else f"{habit.trait.side} {habit.trait.subject}".strip()
        difference = (habit.difference + (twin or habit).difference) / 2
        sentences.setdefault(subject, _sentence(subject, habit._replace(difference=difference)))
    return tuple(sentences.values())[:MOST_SENTENCES] or ("Nothing sets this dancer clearly apart from the group.",)


def _clearest_moment(trait: Trait, differences: np.ndarray, strengths: np.ndarray) -> _Habit:
    peak = int(strengths.argmax())
    alike = differences * np.sign(differences[peak]) >= abs(differences[peak]) / 2
    edges = np.r_[-1, np.flatnonzero(~alike), len(alike)]
    frames = int(edges[edges < peak].max()) + 1, int(edges[edges > peak].min()) - 1
    return _Habit(trait, differences[peak], strengths[peak] / _CLEAR_IN_PASSING, frames)


def _mirrors(habit: _Habit, other: _Habit) -> bool:
    """Whether the other side does much the same at the same time."""
    if habit.trait.side == other.trait.side or habit.trait._replace(side=other.trait.side) != other.trait:
        return False
    if habit.frames and other.frames:
        together = max(habit.frames[0], other.frames[0]) < min(habit.frames[1], other.frames[1])
    else:
        together = habit.frames == other.frames
    smaller, larger = sorted((habit.difference, other.difference), key=abs)
    return together and smaller / larger >= _SAME_ON_BOTH_SIDES


def _sentence(subject: str, habit: _Habit) -> str:
    size = abs(habit.trait.as_spoken(habit.difference))
    way = (habit.trait.more if habit.difference > 0 else habit.trait.less).format(round(size))
    when = f", from {habit.frames[0] / RATE:.1f} to {habit.frames[1] / RATE:.1f} s" if habit.frames else ""
    return f"{subject.capitalize()} {way} than the group{when}."
