"""The examples as arrays, and the batches of varied and spoilt clips that are drawn from them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import Refusal
from .clips import FRAMES_PER_STEP, Clip, clip_of, frames_for
from .examples import Example
from .faults import with_faults
from .variation import varied

HALF_WRONG_DEGREES = 25.0
"""A segment this far from the standard is half as wrong as a segment can be."""
_SOUND_GRADE = 0.8


class Exercises(NamedTuple):
    clips: list[Clip]
    actions: np.ndarray
    faults: np.ndarray
    """(clips, steps, segments) from 0 to 1, NaN where the take was not sound to begin with."""
    grades: np.ndarray
    """(clips,) from 0 to 1, NaN where there is none."""


@dataclass(frozen=True, eq=False)
class Syllabus:
    clips: list[Clip]
    action_names: list[str]
    actions: np.ndarray
    dancers: np.ndarray
    scale: tuple[float, float]
    grades: np.ndarray
    """From 0 to 1 over `scale`, NaN for a take without one."""
    sound: np.ndarray
    """The standards, and the best graded takes of each action."""

    @staticmethod
    def of(examples: Sequence[Example]) -> "Syllabus":
        if not examples:
            raise Refusal("There is nothing to learn from. Mark the best takes as standard, or give scores.")
        frames = frames_for(float(np.median([example.take.seconds for example in examples])))
        names, actions = np.unique([example.action for example in examples], return_inverse=True)
        dancers = np.unique([example.dancer for example in examples], return_inverse=True)[1]
        scores = np.array([example.score for example in examples], float)
        given = scores[np.isfinite(scores)]
        sound = np.array([example.standard for example in examples])
        if len(set(given)) > 1:
            scale = (float(given.min()), float(given.max()))
            grades = (np.where(sound & np.isnan(scores), scale[1], scores) - scale[0]) / (scale[1] - scale[0])
            for action in range(len(names)):
                own = actions == action
                sound |= own & (grades >= min(_SOUND_GRADE, grades[own].max()))
        else:
            scale, grades, sound = (0.0, 100.0), np.full(len(examples), np.nan), np.ones(len(examples), bool)
        clips = [clip_of(example.take, frames) for example in examples]
        return Syllabus(clips, names.tolist(), actions, dancers, scale, grades, sound)

    @property
    def frames(self) -> int:
        return len(self.clips[0].directions)

    @property
    def graded(self) -> bool:
        return bool(np.isfinite(self.grades).any())

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr((self.action_names, self.scale, [clip.seconds for clip in self.clips])).encode())
        motion = [array for clip in self.clips for array in (clip.directions, clip.travel)]
        for array in (self.actions, self.dancers, self.grades, self.sound, *motion):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def exercises(self, chosen: np.ndarray, random: np.random.Generator) -> Exercises:
        clips, faults, grades = [], [], self.grades[chosen]
        for row, index in enumerate(chosen):
            clip = varied(self.clips[index], random)
            degrees = np.full(clip.directions.shape[:2], 0.0 if self.sound[index] else np.nan)
            if self.sound[index] and random.random() < (0.4 if self.graded else 0.7):
                clip, degrees = with_faults(clip, random)
                grades[row] = np.nan
            degrees = degrees.reshape(-1, FRAMES_PER_STEP, degrees.shape[1]).mean(axis=1)
            clips.append(clip)
            faults.append(1 - 0.5 ** (degrees / HALF_WRONG_DEGREES))
        return Exercises(clips, self.actions[chosen], np.array(faults, np.float32), grades.astype(np.float32))
