"""The examples as arrays, and the batches of varied and spoilt clips that are drawn from them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...errors import Refusal
from ...motion.segments import SEGMENTS
from ..examples import Example
from .augment import blended, varied
from .clips import FRAMES_PER_STEP, STANDARDS, Clip, clip_of, frames_for
from .faults import with_faults
from .novelty import on_the_usual_side, two_sided

MOST_ACTIONS = 500
_HALF_WRONG_DEGREES = 25.0
"""A segment this far from the standard is half as wrong as a segment can be."""
_SOUND_GRADE = 0.8
_SPOILT_SHARE, _SPOILT_SHARE_WITH_GRADES = 0.75, 0.4
_MANY_TAKES, _WIDE_STRENGTH = 150, 1.3
_FEET = np.array([segment.name.endswith("foot") for segment in SEGMENTS])
_FOOTLESS_SHARE = 0.08


class Exercises(NamedTuple):
    clips: list[Clip]
    actions: np.ndarray
    faults: np.ndarray
    """(clips, steps, segments): the generated faults, from 0 to 1."""
    sound: np.ndarray
    """(clips,) true where there are no other faults than those."""
    grades: np.ndarray
    """(clips,) from 0 to 1, before the generated faults."""
    usable: np.ndarray
    """(clips, standards): 1 for the stored standards that it may be held against."""


@dataclass(frozen=True, eq=False)
class Syllabus:
    clips: list[Clip]
    action_names: list[str]
    actions: np.ndarray
    dancers: np.ndarray
    """Numbers that are equal for one dancer's takes."""
    scale: tuple[float, float]
    grades: np.ndarray
    """From 0 to 1 over `scale`. A standard with no score of its own has 1."""
    marked: np.ndarray
    """The takes whose grade is the teacher's."""
    sound: np.ndarray
    """The standards, and the best graded takes of each action."""

    @staticmethod
    def of(examples: Sequence[Example]) -> "Syllabus":
        examples = [example for example in examples if example.teaches]
        if not examples:
            raise Refusal("There is nothing to learn from. Mark the best takes as standard, or give scores.")
        names, actions = np.unique([example.action for example in examples], return_inverse=True)
        if len(names) > MOST_ACTIONS:
            raise Refusal(
                f"The takes name {len(names)} actions, and a network learns at most {MOST_ACTIONS}. "
                "Give takes of one movement the same action, or train on fewer."
            )
        frames = frames_for(float(np.median([example.take.seconds for example in examples])))
        clips = on_the_usual_side([clip_of(example.take, frames) for example in examples], actions)
        return Syllabus(clips, names.tolist(), actions, dancer_numbers(examples), *_grading(examples, actions))

    @property
    def frames(self) -> int:
        return len(self.clips[0].directions)

    @property
    def graded(self) -> bool:
        return bool(self.marked.any())

    @property
    def stresses_actions(self) -> bool:
        """Many standards and no grades bring more training than faults need, so some goes to telling actions apart."""
        return not self.graded and len(self.action_names) > 1 and len(self.clips) >= _MANY_TAKES

    @cached_property
    def standards(self) -> list[np.ndarray]:
        """For each action, its best few takes, from as many dancers as there are."""
        ranked = np.argsort(-self.grades, kind="stable")
        chosen = []
        for action in range(len(self.action_names)):
            takes = ranked[(self.sound & (self.actions == action))[ranked]]
            firsts = np.unique(self.dancers[takes], return_index=True)[1]
            chosen.append(np.r_[takes[np.sort(firsts)], np.delete(takes, firsts)][:STANDARDS])
        return chosen

    @cached_property
    def _two_sided(self) -> list[bool]:
        takes = (np.flatnonzero(self.actions == action) for action in range(len(self.action_names)))
        return [two_sided([self.clips[index] for index in own], self.dancers[own]) for own in takes]

    def on_either_side(self, index: int, random: np.random.Generator) -> Clip:
        """A take's clip, or at random its mirror image where that is as good an example of the action."""
        either = self.stresses_actions and self._two_sided[self.actions[index]]
        return self.clips[index].mirrored() if either and random.random() < 0.5 else self.clips[index]

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr((self.action_names, self.scale, [clip.seconds for clip in self.clips])).encode())
        motion = [array for clip in self.clips for array in (clip.directions, clip.travel)]
        for array in (self.actions, self.dancers, self.grades, self.sound, *motion):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def exercises(self, chosen: np.ndarray, random: np.random.Generator, generated: bool = True) -> Exercises:
        clips = [self.clips[index] for index in chosen]
        degrees = np.zeros((len(chosen), self.frames, len(SEGMENTS)), np.float32)
        for row, index in enumerate(chosen if generated else ()):
            clips[row] = self._another_take(index, random)
            if self.sound[index] and random.random() < (_SPOILT_SHARE_WITH_GRADES if self.graded else _SPOILT_SHARE):
                clips[row], degrees[row] = with_faults(clips[row], random)
        degrees = degrees.reshape(len(chosen), -1, FRAMES_PER_STEP, len(SEGMENTS)).mean(axis=2)
        faults = degrees / (degrees + _HALF_WRONG_DEGREES)
        grades, usable = self.grades[chosen].astype(np.float32), np.array([self._usable(index) for index in chosen])
        return Exercises(clips, self.actions[chosen], faults, self.sound[chosen], grades, usable)

    def _usable(self, index: int) -> np.ndarray:
        """A new dancer will not be among the standards, so a take is held against other dancers' where it can be."""
        usable, takes = np.zeros(STANDARDS, np.float32), self.standards[self.actions[index]]
        others = self.dancers[takes] != self.dancers[index]
        usable[: len(takes)] = others if others.any() else 1
        return usable

    def _another_take(self, index: int, random: np.random.Generator) -> Clip:
        clip = self.on_either_side(index, random)
        if random.random() < _FOOTLESS_SHARE:
            # Some sensors track no feet.
            clip = clip.hiding(_FEET)
        if self.marked[index]:
            # A grade belongs to the take as the teacher saw it, so the take must stay close to that.
            return varied(clip, random, strength=0.5)
        peer = random.choice(np.flatnonzero((self.actions == self.actions[index]) & self.sound))
        return varied(blended(clip, self.clips[peer], random), random, _WIDE_STRENGTH if self.stresses_actions else 1)


def dancer_numbers(examples: Sequence[Example]) -> np.ndarray:
    """A take with no dancer counts as a dancer of its own, and so does every take when all are by one dancer."""
    names, numbers = np.unique([example.dancer for example in examples], return_inverse=True)
    alone = np.array([len(names) == 1 or not example.dancer for example in examples])
    return np.unique(np.where(alone, len(names) + np.arange(len(examples)), numbers), return_inverse=True)[1]


def _grading(
    examples: Sequence[Example], actions: np.ndarray
) -> tuple[tuple[float, float], np.ndarray, np.ndarray, np.ndarray]:
    scores = np.array([example.score for example in examples], float)
    marked = np.isfinite(scores)
    if len(set(scores[marked])) < 2:
        everything = np.ones(len(examples), bool)
        return (0.0, 100.0), np.ones(len(examples)), ~everything, everything
    low, high = float(scores[marked].min()), float(scores[marked].max())
    grades = np.where(marked, (scores - low) / (high - low), 1)
    best = np.array([grades[actions == action].max() for action in range(actions.max() + 1)])
    sound = np.array([example.standard for example in examples]) | (grades >= np.minimum(_SOUND_GRADE, best[actions]))
    return (low, high), grades, marked, sound
