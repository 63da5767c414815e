"""Words a dancer's habits, as in "Knees 12° deeper than the group"."""

from typing import NamedTuple

import numpy as np

from ..compare.poses import RATE
from ..messages import Message
from ..motion.skeleton import SIDES
from .deviation import GroupDeviation
from .traits import TRAITS, Trait

MAX_SENTENCES = 4
_CLEAR_THROUGHOUT, _CLEAR_LOCALLY = 2.0, 4.0
"""Standard deviations. There are many moments in which to stand out by luck, so one of them has to show more."""
_LOCAL_RADIUS = RATE // 2
_SAME_ON_BOTH_SIDES = 0.6
_SIDED_SUBJECTS = {
    "knee": ("Left knee", "Right knee", "Knees"),
    "elbow": ("Left elbow", "Right elbow", "Elbows"),
    "arm": ("Left arm", "Right arm", "Arms"),
    "leg": ("Left leg", "Right leg", "Legs"),
    "wrist": ("Left wrist", "Right wrist", "Wrists"),
    "hand": ("Left hand", "Right hand", "Hands"),
    "thumb": ("Left thumb", "Right thumb", "Thumbs"),
}


class _Habit(NamedTuple):
    """How far the dancer differs from the group in one trait, and when."""

    trait: Trait
    difference: float
    clarity: float
    """1 is just clear enough to say."""
    frames: tuple[int, int] | None
    """None for throughout."""


def describe_habits(traits: GroupDeviation) -> tuple[str, ...]:
    """Find the traits in which the dancer clearly differs from the group, and word them, the clearest first."""
    frames = traits.own.shape[1]
    (overall, overall_strength), (local, local_strength) = traits.in_windows(frames), traits.in_windows(_LOCAL_RADIUS)
    habits = []
    for index, trait in enumerate(TRAITS.values()):
        whole = _Habit(trait, overall[0, index, 0], np.nan_to_num(overall_strength[0, index]) / _CLEAR_THROUGHOUT, None)
        moment = _clearest_moment(trait, local[:, index, 0], np.nan_to_num(local_strength[:, index]))
        # A difference that lies mostly in one stretch also shifts the mean, but is not a habit throughout.
        is_local = moment.clarity >= 1 and abs(moment.difference) > 2.5 * abs(np.nan_to_num(whole.difference))
        habits.append(moment if is_local else whole)
    clear = sorted((habit for habit in habits if habit.clarity >= 1), key=lambda habit: -habit.clarity)
    sentences: dict[tuple[str, str], str] = {}
    for habit in clear:
        twin = next((other for other in habits if _mirrors(habit, other)), None)
        side = "both" if twin else habit.trait.side
        difference = (habit.difference + (twin or habit).difference) / 2
        # A limb that is out of the ordinary shows in several traits, and only the clearest is worded.
        sentences.setdefault((habit.trait.subject, side), habit_sentence(habit.trait, side, difference, habit.frames))
    nothing = Message("Nothing sets this dancer clearly apart from the group.")
    return tuple(sentences.values())[:MAX_SENTENCES] or (nothing,)


def _clearest_moment(trait: Trait, differences: np.ndarray, strengths: np.ndarray) -> _Habit:
    peak = int(strengths.argmax())
    alike = differences * np.sign(differences[peak]) >= abs(differences[peak]) / 2
    edges = np.r_[-1, np.flatnonzero(~alike), len(alike)]
    frames = int(edges[edges < peak].max()) + 1, int(edges[edges > peak].min()) - 1
    return _Habit(trait, differences[peak], strengths[peak] / _CLEAR_LOCALLY, frames)


def _mirrors(habit: _Habit, other: _Habit) -> bool:
    """Tell whether the other side does much the same at the same time."""
    if habit.trait.side == other.trait.side or habit.trait._replace(side=other.trait.side) != other.trait:
        return False
    if habit.frames and other.frames:
        together = max(habit.frames[0], other.frames[0]) < min(habit.frames[1], other.frames[1])
    else:
        together = habit.frames == other.frames
    smaller, larger = sorted((habit.difference, other.difference), key=abs)
    return together and smaller / larger >= _SAME_ON_BOTH_SIDES


def habit_sentence(trait: Trait, side: str, difference: float, frames: tuple[int, int] | None) -> Message:
    """Word one habit. `side` is "left", "right", "both" or "", and `frames` are at `RATE`, or None for throughout."""
    subject = Message(_SIDED_SUBJECTS[trait.subject][(*SIDES, "both").index(side)] if side else trait.subject)
    way = Message(trait.more if difference > 0 else trait.less, size=round(abs(trait.displayed(difference))))
    if not frames:
        return Message("{subject} {way} than the group.", subject=subject, way=way)
    span = {"start": frames[0] / RATE, "end": frames[1] / RATE}
    return Message("{subject} {way} than the group, from {start:.1f} to {end:.1f} s.", subject=subject, way=way, **span)
