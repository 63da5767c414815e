"""The dataset: the examples as arrays, and the batches of augmented clips that are drawn from it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...errors import Refusal
from ...motion.segments import SEGMENTS
from ...motion.take import Take
from ..examples import Example
from .augment import augment, mix_with
from .clips import FRAMES_PER_STEP, MAX_STANDARDS, Clip, clip_length, make_clip
from .faults import inject_random_faults
from .novelty import is_symmetric, mirror_to_usual_side

MAX_ACTIONS = 500
_HALF_WRONG_DEGREES = 25.0
"""A segment this far from the standard is half as wrong as a segment can be."""
_GOOD_GRADE = 0.8
_FAULT_CHANCE, _FAULT_CHANCE_WITH_GRADES = 0.75, 0.4
_MANY_TAKES, _WIDE_STRENGTH = 150, 1.3
_FEET = np.array([segment.name.endswith("foot") for segment in SEGMENTS])
_FOOTLESS_CHANCE = 0.08


class TrainingBatch(NamedTuple):
    """Some clips, with the targets that the network should give for them."""

    clips: list[Clip]
    actions: np.ndarray
    faults: np.ndarray
    """(clips, steps, segments): the injected faults, from 0 to 1."""
    good: np.ndarray
    """(clips,) true where there are no other faults than those."""
    grades: np.ndarray
    """(clips,) from 0 to 1, before the injected faults."""
    usable: np.ndarray
    """(clips, standards): 1 for the stored standards that it may be compared with."""


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The dataset of takes, with each one's clip, action, dancer and grade."""

    takes: list[Take]
    clips: list[Clip]
    action_names: list[str]
    actions: np.ndarray
    dancers: np.ndarray
    """Numbers that are equal for one dancer's takes."""
    scale: tuple[float, float]
    """The teacher's lowest and highest scores, or 0 and 100."""
    grades: np.ndarray
    """From 0 to 1 over `scale`. A standard with no score of its own has 1."""
    scored: np.ndarray
    """The takes whose grade is the teacher's."""
    good: np.ndarray
    """The standards, and the best graded takes of each action."""

    @staticmethod
    def from_examples(examples: Sequence[Example]) -> "TrainingSet":
        """Build the dataset from the examples that are standards or have a score."""
        examples = [example for example in examples if example.is_labelled]
        if not examples:
            raise Refusal("There is nothing to learn from. Mark the best takes as standard, or give scores.")
        names, actions = np.unique([example.action for example in examples], return_inverse=True)
        if len(names) > MAX_ACTIONS:
            raise Refusal(
                "The takes name {count} actions, and a network learns at most {limit}. "
                "Give takes of one movement the same action, or train on fewer.",
                count=len(names),
                limit=MAX_ACTIONS,
            )
        takes = [example.take for example in examples]
        frames = clip_length(float(np.median([take.seconds for take in takes])))
        clips = mirror_to_usual_side([make_clip(take, frames) for take in takes], actions)
        return TrainingSet(takes, clips, names.tolist(), actions, dancer_indices(examples), *_labels(examples, actions))

    @property
    def frames(self) -> int:
        """The length of every clip."""
        return len(self.clips[0].directions)

    @property
    def scores(self) -> np.ndarray:
        """Each take's grade on the teacher's scale."""
        return (self.scale[0] + (self.scale[1] - self.scale[0]) * self.grades).round(9)

    @property
    def graded(self) -> bool:
        """Whether any take has the teacher's score."""
        return bool(self.scored.any())

    @property
    def emphasises_actions(self) -> bool:
        """Whether to train harder on actions, as many standards with no grades give more training than faults need."""
        return not self.graded and len(self.action_names) > 1 and len(self.clips) >= _MANY_TAKES

    @cached_property
    def standards(self) -> list[np.ndarray]:
        """For each action, its best few takes, from as many dancers as there are."""
        ranked = np.argsort(-self.grades, kind="stable")
        chosen = []
        for action in range(len(self.action_names)):
            takes = ranked[(self.good & (self.actions == action))[ranked]]
            firsts = np.unique(self.dancers[takes], return_index=True)[1]
            chosen.append(np.r_[takes[np.sort(firsts)], np.delete(takes, firsts)][:MAX_STANDARDS])
        return chosen

    @cached_property
    def _symmetric(self) -> list[bool]:
        takes = (np.flatnonzero(self.actions == action) for action in range(len(self.action_names)))
        return [is_symmetric([self.clips[index] for index in indices], self.dancers[indices]) for indices in takes]

    def randomly_mirrored(self, index: int, rng: np.random.Generator) -> Clip:
        """Return a take's clip, or at random its mirror image where that is as good an example of the action."""
        may_mirror = self.emphasises_actions and self._symmetric[self.actions[index]]
        return self.clips[index].mirrored() if may_mirror and rng.random() < 0.5 else self.clips[index]

    def fingerprint(self) -> str:
        """Return a hash of everything that training reads."""
        digest = hashlib.sha256(repr((self.action_names, self.scale, [clip.seconds for clip in self.clips])).encode())
        motion = [array for clip in self.clips for array in (clip.directions, clip.travel)]
        for array in (self.actions, self.dancers, self.grades, self.good, *motion):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def sample_batch(self, indices: np.ndarray, rng: np.random.Generator, augments: bool = True) -> TrainingBatch:
        """Make a batch of these takes. If it `augments`, each is augmented, and some good ones are given faults."""
        clips = [self.clips[index] for index in indices]
        degrees = np.zeros((len(indices), self.frames, len(SEGMENTS)), np.float32)
        for row, index in enumerate(indices if augments else ()):
            clips[row] = self._augmented(index, rng)
            if self.good[index] and rng.random() < (_FAULT_CHANCE_WITH_GRADES if self.graded else _FAULT_CHANCE):
                clips[row], degrees[row] = inject_random_faults(clips[row], rng)
        degrees = degrees.reshape(len(indices), -1, FRAMES_PER_STEP, len(SEGMENTS)).mean(axis=2)
        faults = degrees / (degrees + _HALF_WRONG_DEGREES)
        grades = self.grades[indices].astype(np.float32)
        usable = np.array([self._usable_standards(index) for index in indices])
        return TrainingBatch(clips, self.actions[indices], faults, self.good[indices], grades, usable)

    def _usable_standards(self, index: int) -> np.ndarray:
        """Mask out the take's own dancer's standards where there are others, as a new dancer will have none."""
        usable, takes = np.zeros(MAX_STANDARDS, np.float32), self.standards[self.actions[index]]
        others = self.dancers[takes] != self.dancers[index]
        usable[: len(takes)] = others if others.any() else 1
        return usable

    def _augmented(self, index: int, rng: np.random.Generator) -> Clip:
        clip = self.randomly_mirrored(index, rng)
        if rng.random() < _FOOTLESS_CHANCE:
            # Some sensors track no feet.
            clip = clip.masked(_FEET)
        if self.scored[index]:
            # A grade belongs to the take as the teacher saw it, so the take must stay close to that.
            return augment(clip, rng, strength=0.5)
        peer = rng.choice(np.flatnonzero((self.actions == self.actions[index]) & self.good))
        return augment(mix_with(clip, self.clips[peer], rng), rng, _WIDE_STRENGTH if self.emphasises_actions else 1)


def dancer_indices(examples: Sequence[Example]) -> np.ndarray:
    """Number each take's dancer. A take with none is a dancer of its own, and so is each if all are by one dancer."""
    names, numbers = np.unique([example.dancer for example in examples], return_inverse=True)
    separate = np.array([len(names) == 1 or not example.dancer for example in examples])
    return np.unique(np.where(separate, len(names) + np.arange(len(examples)), numbers), return_inverse=True)[1]


def _labels(
    examples: Sequence[Example], actions: np.ndarray
) -> tuple[tuple[float, float], np.ndarray, np.ndarray, np.ndarray]:
    """Return a `TrainingSet`'s `scale`, `grades`, `scored` and `good`."""
    scores = np.array([example.score for example in examples], float)
    scored = np.isfinite(scores)
    if len(set(scores[scored])) < 2:
        everything = np.ones(len(examples), bool)
        return (0.0, 100.0), np.ones(len(examples)), ~everything, everything
    low, high = float(scores[scored].min()), float(scores[scored].max())
    grades = np.where(scored, (scores - low) / (high - low), 1)
    best = np.array([grades[actions == action].max() for action in range(actions.max() + 1)])
    good = np.array([example.standard for example in examples]) | (grades >= np.minimum(_GOOD_GRADE, best[actions]))
    return (low, high), grades, scored, good
