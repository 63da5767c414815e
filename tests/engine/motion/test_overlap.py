from dataclasses import replace

import numpy as np
import pytest

from choreoscope.engine.formats import load_take
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.motion.overlap import overlap_groups
from choreoscope.engine.motion.series import interpolate_at, rotate_z
from support import CRANE, HIP_HOP, HORSE, danced, frames_of, joined, recorded


@pytest.fixture(scope="module")
def repeats(tmp_path_factory):
    """One dancer's four takes of each of two dances, as a sensor saw them."""
    path = tmp_path_factory.mktemp("repeats") / "take.csv"
    return [load_take(recorded(path, dance, seed=seed)) for dance in (HIP_HOP, HORSE) for seed in range(4)]


def resampled(take, step, fps):
    frames = np.arange(0.5, len(take) - 1, step)
    positions, confidence = (interpolate_at(values, frames) for values in (take.positions, take.confidence))
    return replace(take, times=np.arange(len(frames)) / fps, positions=positions, confidence=confidence)


COPIES = {
    "equal": lambda take: take,
    "a frame shorter": lambda take: frames_of(take, range(1, len(take))),
    "two seconds of it": lambda take: take.trimmed(3, 5),
    "inside another": lambda take: joined(danced(CRANE, seed=len(take)), take.trimmed(2, 7), frames_of(take, [0] * 60)),
    "at 25 frames a second": lambda take: resampled(take, 1.2, 25),
    "at 60 frames a second": lambda take: resampled(take, 0.5, 60),
    "with the wrong frame rate": lambda take: resampled(take, 1.2, 30),
    "moved, turned and resized": lambda take: replace(take, positions=1.2 * rotate_z(take.positions, 1) + 3),
    "mirrored": lambda take: take.mirrored(),
}


@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_joins_its_original_and_no_other_take_by_that_dancer(repeats, kind):
    copies = [COPIES[kind](repeats[index]) for index in (1, 6)]
    assert overlap_groups([*repeats, *copies]).tolist() == [*range(8), 1, 6]


def test_a_copy_saved_in_another_format_is_found(repeats, tmp_path):
    write_take(repeats[2], tmp_path / "copy.bvh")
    assert overlap_groups([load_take(tmp_path / "copy.bvh"), *repeats[:3]]).tolist() == [0, 1, 2, 0]


def test_pieces_are_joined_only_through_what_they_share(repeats):
    start, middle, end = (repeats[0].trimmed(*span) for span in ((0, 4), (2, 8), (6, 10)))
    assert overlap_groups([start, end]).tolist() == [0, 1]
    assert overlap_groups([start, end, middle]).tolist() == [0, 0, 0]


def test_many_copies_of_one_take_are_one_group(repeats):
    assert set(overlap_groups([repeats[0].trimmed(shift / 30) for shift in range(40)])) == {0}


def test_frozen_takes_and_too_few_takes_overlap_nothing(repeats):
    frozen = frames_of(repeats[0], [0] * 60)
    assert overlap_groups([frozen, frozen]).tolist() == [0, 1]
    assert overlap_groups([]).tolist() == []
