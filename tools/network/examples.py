"""Turns the variation model's lessons into examples for the ready-trained network."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from faults import Random, inject_faults, mistrack, retime, tilt, vary
from filming import draw_filming, film
from pairs import Lesson

from choreoscope.engine.compare.aligning.alignment import align
from choreoscope.engine.compare.learning import plain_template
from choreoscope.engine.compare.poses import frames_at_rate, poses_of
from choreoscope.engine.compare.template import Template
from choreoscope.engine.motion.cleaning import level_and_place
from choreoscope.engine.motion.segments import PART_OF_SEGMENT, SEGMENTS, segment_directions
from choreoscope.engine.motion.series import degrees_between, interpolate_at
from choreoscope.engine.motion.skeleton import PARTS
from choreoscope.engine.motion.take import Take
from choreoscope.engine.network.data.pairs import Pair, pair_up
from choreoscope.engine.network.nn.optimisation import ACTED_WRONG, FAULTY, OTHER_MOVEMENT, RIGHT, LabelledPair
from choreoscope.engine.network.repairs import repaired_takes

_TAKES_A_LESSON, _FILMED, _STILL = 10, 0.25, 0.2
_REPAIRED = {RIGHT: 0.2, FAULTY: 0.25, ACTED_WRONG: 1.0, OTHER_MOVEMENT: 0.3}
"""The share of the takes that come with a repair. For one acted wrong, nothing else says which part is to blame."""


def examples_of(lesson: Lesson, random: Random) -> Iterator[LabelledPair]:
    """Pair a lesson's takes with its standard, some with a repair. Some lessons are filmed by one camera."""
    of_takes, of_standard = draw_filming(random) if random.random() < _FILMED else (None, None)
    template = plain_template([film(_tracked(take, random), of_standard, random) for take in lesson.standard], "")
    for take, faults, label in _performances(lesson, random):
        (levelled,) = level_and_place([tilt(_tracked(take, random), random)], level=True)
        pair = _paired(filmed := film(levelled, of_takes, random), template)
        if not len(pair.steps):
            continue
        example = LabelledPair.of(pair, interpolate_at(faults, frames_at_rate(take)), label)
        if random.random() < _REPAIRED[label]:
            part = _part_to_repair(faults, random)
            repaired = _paired(repaired_takes(filmed, template.take)[PARTS[part]], template)
            example = example.with_repair(part, repaired) if len(repaired.steps) else example
        yield example


def _paired(take: Take, template: Template) -> Pair:
    alignment = align(poses := poses_of(take), template.poses)
    return pair_up(poses, template.mirror_image if alignment.mirrored else template, alignment)


def _part_to_repair(faults: np.ndarray, random: Random) -> int:
    at_fault = np.unique(PART_OF_SEGMENT[faults.any(axis=0)])
    return int(random.choice(at_fault if len(at_fault) and random.random() < 0.2 else len(PARTS)))


def _tracked(take: Take, random: Random) -> Take:
    return mistrack(take, random) if random.random() < 0.2 else take


def _performances(lesson: Lesson, random: Random) -> Iterator[tuple[Take, np.ndarray, int]]:
    """Yield takes, each with its (frames, segments) degrees of generated fault and its label."""
    for index in random.integers(len(lesson.right), size=_TAKES_A_LESSON):
        take = lesson.right[index]
        if random.random() < 0.3:
            take = retime(take, np.exp(random.normal(0, 0.15)), random.uniform(0, 0.15), random)
        if random.random() < 0.25:
            take = vary(take, random.uniform(0, 0.7), random)
        count = random.choice(4, p=[0.2, 0.62, 0.14, 0.04])
        faulty, by_part = inject_faults(take, count, random)
        moved = np.nan_to_num(degrees_between(*(segment_directions(each.positions) for each in (take, faulty))))
        # Arms that a leaning trunk carries along have moved, but are not to blame.
        yield faulty, moved * by_part.any(axis=0)[PART_OF_SEGMENT], FAULTY if count else RIGHT
    others = [*lesson.other, *([_frozen(lesson.right[0], random)] if random.random() < _STILL else [])]
    for label, takes in ((ACTED_WRONG, lesson.wrong), (OTHER_MOVEMENT, others)):
        for take in takes:
            yield take, np.zeros((len(take), len(SEGMENTS))), label


def _frozen(take: Take, random: Random) -> Take:
    frames = np.full(len(take), random.integers(len(take)))
    return replace(take, positions=take.positions[frames], confidence=take.confidence[frames])
