import json

import numpy as np
import pytest
from layouts import LAYOUTS, bystander, frames
from recorders import FRAMES, dance, kinect, moved, pose_error, saved, wide_csv

from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import ReadOptions, load_take, load_takes, load_together
from choreoscope.engine.motion.series import length
from choreoscope.engine.motion.skeleton import JOINT

AS_RECORDED = ReadOptions(clean=False)


def recording(folder, bodies_in_frame):
    """From a function that gives a frame's (id, poses) pairs."""
    found = [
        {"time": n / 30, "bodies": [{"id": who, "joints": frames(seen[n])} for who, seen in bodies_in_frame(n)]}
        for n in range(FRAMES)
    ]
    return saved(folder, json.dumps(found), "take.json")


def test_the_performer_is_followed_through_new_ids_and_swapped_slots(tmp_path):
    dancer, other = kinect(), bystander()
    path = recording(tmp_path, lambda n: [(1, other), (2, dancer)] if n < 20 else [(1, dancer), (3, other)])
    assert pose_error(load_take(path, AS_RECORDED), dance()) < 0.001


def test_a_bystander_does_not_stand_in_for_a_lost_performer(tmp_path):
    dancer, other = kinect(), bystander()
    path = recording(tmp_path, lambda n: [(0, other)] if 10 <= n < 15 else [(0, dancer), (1, other)])
    take = load_take(path, AS_RECORDED)
    assert np.flatnonzero(~take.confidence.any(axis=1)).tolist() == [10, 11, 12, 13, 14]


def test_a_ghost_is_not_a_person(tmp_path):
    dancer, other = kinect(), bystander()
    assert len(load_takes(recording(tmp_path, lambda n: [(1, dancer), (2, other)] if n == 7 else [(1, dancer)]))) == 1


def test_a_partner_who_enters_late_shares_the_clock_and_the_space(tmp_path):
    dancer, partner = kinect(), kinect(moved(dance(), (0.45, 0, 0)))
    path = recording(tmp_path, lambda n: [(5, partner), (4, dancer)] if n >= 20 else [(4, dancer)])
    first, second = load_takes(path, AS_RECORDED)
    assert len(first) == len(second) == FRAMES
    assert np.isnan(second.positions[:20]).all()
    np.testing.assert_allclose(length(second.positions[20:] - first.positions[20:]), 0.45, atol=1e-3)


def test_a_body_is_chosen_by_its_number(tmp_path):
    path = saved(tmp_path, LAYOUTS["a_row_for_each_body"][0]())
    assert np.ptp(load_take(path, ReadOptions(body=2)).positions, axis=0).max() < 0.001
    with pytest.raises(Refusal, match="no body 3"):
        load_take(path, ReadOptions(body=3))


def test_partners_in_separate_files_dance_together(tmp_path):
    couple = dance(), moved(dance(), (0, -0.8, 0), np.pi)
    paths = [saved(tmp_path, wide_csv(kinect(take) * 17), f"{n}.csv") for n, take in enumerate(couple)]
    first, second = load_together(paths, AS_RECORDED)
    ratio = length(second.positions - first.positions) / length(couple[1].positions - couple[0].positions)
    assert np.ptp(ratio) < 0.001


def test_tracking_states_become_confidence(tmp_path):
    states = np.full((FRAMES, 25), 2)
    states[5:8, 6], states[10:25, 10] = 1, 0
    take = load_take(saved(tmp_path, wide_csv(states=states)))
    assert take.confidence[4:9, JOINT["left_wrist"]].tolist() == [1, 0.5, 0.5, 0.5, 1]
    assert np.isnan(take.positions[10:25, JOINT["right_wrist"]]).all()


def test_a_recorder_that_counts_tracked_as_zero_is_understood(tmp_path):
    states = np.zeros((FRAMES, 25), int)
    states[5, 6] = 1
    take = load_take(saved(tmp_path, wide_csv(states=states)))
    assert take.confidence[4:7, JOINT["left_wrist"]].tolist() == [1, 0.5, 1]


def test_hand_states_are_kept(tmp_path):
    take = load_take(saved(tmp_path, LAYOUTS["ntu"][0]()))
    assert take.hand_states[0].tolist() == [1, 2]
