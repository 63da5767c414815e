"""Draws lessons to learn from: a standard, and real takes by other people, some with faults put in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from faults import Random, inject_faults, mistrack, retime, simplify, tilt, vary
from filming import Filming, draw_filming, film

from choreoscope.engine.compare.aligning.alignment import align
from choreoscope.engine.compare.judge.differences import measure_differences, weighted_moving_mean
from choreoscope.engine.compare.judge.features import STEP, part_features
from choreoscope.engine.compare.learning import plain_template
from choreoscope.engine.compare.poses import PART_MEANS, poses_of
from choreoscope.engine.compare.template import Template
from choreoscope.engine.motion.cleaning import level_and_place
from choreoscope.engine.motion.series import moving_mean
from choreoscope.engine.motion.skeleton import PARTS
from choreoscope.engine.motion.take import Take

ROWS = 12
"""Rows of features that are kept from each take."""
RIGHT, INJECTED, ACTED_WRONG, OTHER_MOVEMENT = range(4)
_TAKES_A_LESSON = 8
_FAR_OUT, _STANDS_OUT = (24.0, 48.0), 3.0
"""A part of a right take that is so many degrees out, and so many times the rest, may be a real slip."""
_SAME_STEP, _OTHER_STEP = 0.55, 0.2
"""Correlations on the music's clock. Dancers improvise on a named step, so its name is not enough."""


@dataclass(frozen=True, eq=False)
class Recording:
    """A real take and its labels. `kind` is step (danced to a beat), exercise (rated right or wrong) or solo."""

    take: Take
    kind: str
    dancer: str
    action: str
    right: bool = True


class Example(NamedTuple):
    """`ROWS` rows of one take against one standard."""

    features: np.ndarray
    present: np.ndarray
    degrees: np.ndarray
    """(rows, parts) of injected fault; -1 where the part is far out by itself, and so may not be right."""
    label: int


class Lesson(NamedTuple):
    standard: list[Take]
    right: list[Take]
    wrong: list[Take]
    other: list[Take]


class Lessons:
    """Draws lessons at random from some recordings."""

    def __init__(self, recordings: Sequence[Recording]) -> None:
        self._of: dict[str, list[Recording]] = defaultdict(list)
        for recording in recordings:
            self._of[recording.kind].append(recording)
        if steps := self._of["step"]:
            sketches = np.array([_sketch(each.take) for each in steps])
            self._likeness = sketches @ sketches.T - np.eye(len(steps))
            self._same = np.equal.outer(*[[each.action for each in steps]] * 2)
            self._by_another = np.not_equal.outer(*[[each.dancer for each in steps]] * 2)

    def draw(self, random: Random) -> tuple[str, Lesson]:
        """Return a lesson, and the kind of recording that it came from."""
        kinds = [(self._step, 0.36, "step"), (self._exercise, 0.42, "exercise"), (self._solo, 0.22, "solo")]
        shares = np.array([share * bool(self._of[kind]) for _, share, kind in kinds])
        draw, _, kind = kinds[random.choice(len(kinds), p=shares / shares.sum())]
        return kind, draw(random)

    def _step(self, random: Random) -> Lesson:
        steps, alike = self._of["step"], self._same & (self._likeness > _SAME_STEP)
        chances = alike * (1 + 2 * self._by_another)
        lead = random.choice(len(steps), p=(weights := np.sqrt(chances.sum(axis=1))) / weights.sum())
        count = alike[lead].sum()
        order = random.choice(len(steps), count, replace=False, p=chances[lead] / chances[lead].sum())[::-1]
        extra = min(_extra_takes(random), count - 1)
        others = np.flatnonzero(~self._same[lead] & (self._likeness[lead] < _OTHER_STEP))
        # A slow dance varies much as a fast one does, and must not be known by its speed alone.
        pace = random.uniform(1.3, 2.5) if random.random() < 0.2 else 1

        def takes(indices: Sequence[int] | np.ndarray) -> list[Take]:
            return [retime(steps[index].take, pace, 0, random) for index in indices]

        return Lesson(takes([lead, *order[:extra]]), takes(order[extra:][-4:]), [], takes(random.choice(others, 1)))

    def _exercise(self, random: Random) -> Lesson:
        exercises = self._of["exercise"]
        action = exercises[random.integers(len(exercises))].action
        people = list(random.permutation(sorted({each.dancer for each in exercises if each.action == action})))
        count = min(1 + _extra_takes(random), len(people) - 1)
        teachers, students = people[:count], people[count:]
        if random.random() < 0.12:  # One teacher's several takes, and the teacher as a student.
            teachers, students = people[:1] * count, people
        repeats, pace = (random.integers(2, 5), random.uniform(1, 2)) if random.random() < 0.3 else (1, 1)

        def performed(dancer: str, right: bool = True, same: bool = True) -> Take:
            own = [
                each for each in exercises if (each.dancer, each.right, each.action == action) == (dancer, right, same)
            ]
            first = own[random.integers(len(own))]
            takes = [each.take for each in own if each.action == first.action]
            return retime(_joined([takes[index] for index in random.choice(len(takes), repeats)]), pace, 0, random)

        return Lesson(
            [performed(each) for each in teachers],
            [performed(each) for each in random.choice(students, 5)],
            [performed(each, right=False) for each in random.choice(students, 3)],
            [performed(random.choice(students), same=False)] if random.random() < 0.7 else [],
        )

    def _solo(self, random: Random) -> Lesson:
        """Nobody else danced a solo, so its other performances are generated. They also cover very exact dancers."""
        pool = self._of["solo"]
        whole, pace = pool[random.integers(len(pool))].take, np.exp(random.uniform(0, 1.1))
        seconds = np.exp(random.uniform(1.3, 3.4)) / pace
        start = random.uniform(0, max(whole.seconds - seconds, 0))
        take, amount = retime(whole.trimmed(start, start + seconds), pace, 0, random), random.uniform(0, 1.1) ** 1.5
        if random.random() < 0.5:
            take = simplify(take, random)
        standard = [vary(take, amount * 0.7, random) for _ in range(1 + _extra_takes(random))]
        return Lesson(standard, [vary(take, amount, random) for _ in range(4)], [], [])


def _extra_takes(random: Random) -> int:
    return int(random.choice(5, p=[0.62, 0.08, 0.1, 0.05, 0.15]))


def _sketch(take: Take) -> np.ndarray:
    """Describe the limbs' movement on the take's own clock, so that a dot product is a correlation."""
    poses = poses_of(take)
    limbs = poses.at(np.linspace(0, len(poses) - 1, 160)).directions[:, [4, 5, 6, 7, 9, 10, 11, 12]]
    moving = (limbs - limbs.mean(axis=0)).ravel()
    return moving / np.linalg.norm(moving)


def _joined(takes: Sequence[Take]) -> Take:
    positions, confidence = (
        np.concatenate([getattr(each, name) for each in takes]) for name in ("positions", "confidence")
    )
    return replace(takes[0], times=np.arange(len(positions)) / takes[0].fps, positions=positions, confidence=confidence)


def examples_of(lesson: Lesson, random: Random, one_camera: bool = False) -> Iterator[Example]:
    """Judge a lesson's takes, as danced and with faults put in. `one_camera` films them, the standard or both."""
    of_takes, of_standard = draw_filming(random) if one_camera else (None, None)
    standard = [mistrack(take, random) if random.random() < 0.15 else take for take in lesson.standard]
    template = plain_template([film(take, of_standard, random) for take in standard], "")
    for _ in range(_TAKES_A_LESSON):
        take = lesson.right[random.integers(len(lesson.right))]
        if random.random() < 0.3:
            take = retime(take, np.exp(random.normal(0, 0.15)), random.uniform(0, 0.15), random)
        count = random.choice(4, p=[0.25, 0.6, 0.12, 0.03])
        take, degrees = inject_faults(take, count, random)
        yield _example(take, degrees, template, INJECTED if count else RIGHT, of_takes, random)
    for label, takes in ((ACTED_WRONG, lesson.wrong), (OTHER_MOVEMENT, lesson.other)):
        for take in takes:
            yield _example(take, np.zeros((len(take), len(PARTS))), template, label, of_takes, random)


def _example(
    take: Take, degrees: np.ndarray, template: Template, label: int, filming: Filming | None, random: Random
) -> Example:
    if random.random() < 0.25:
        take = vary(take, random.uniform(0, 0.7), random)
    if random.random() < 0.25:
        take = mistrack(take, random)
    # Levelling sees the faults too, and takes some of a lean for the sensor's tilt.
    (levelled,) = level_and_place([tilt(take, random)], level=True)
    poses = poses_of(film(levelled, filming, random))
    alignment = align(poses, template.poses)
    standard = template.mirror_image if alignment.mirrored else template
    differences = measure_differences(poses, standard.poses, alignment)
    features, present = part_features(differences, standard.spread, standard.take_count)
    if random.random() < 0.1:  # A teacher may say that some parts do not matter.
        present &= random.random(len(PARTS)) < 0.6
    # A fault of range shows at both ends of a swing, and is one fault between them too.
    degrees = np.sqrt(np.maximum(moving_mean(degrees**2, 9), 0))
    measured = weighted_moving_mean(differences.degrees, differences.confidence, 30) @ PART_MEANS
    far_out = np.clip(_STANDS_OUT * np.median(measured, axis=1, keepdims=True), *_FAR_OUT)
    degrees[(measured > far_out) & (degrees < 1)] = -1
    middles = np.minimum(np.arange(len(features)) * STEP + STEP // 2, len(take) - 1)
    rows = np.flatnonzero(differences.frame_weights[middles] > 0)
    rows = np.repeat(rows, 1 + 2 * (degrees[middles[rows]].max(axis=1) > 5))  # Or a brief fault would seldom be seen.
    rows = (
        rows[((np.arange(ROWS) + random.random()) * len(rows) / ROWS).astype(int)] if len(rows) else np.zeros(ROWS, int)
    )
    return Example(features[rows].astype(np.float16), present[rows], degrees[middles[rows]].astype(np.float16), label)
