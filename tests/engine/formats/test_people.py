import json
from dataclasses import replace

import numpy as np
import pytest
from layouts import LAYOUTS, bystander, frames
from recorders import FRAMES, dance, kinect, lines, moved, picture, points, pose_error, saved, standing, wide_csv

from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import ReadOptions, load_take, load_takes, load_together
from choreoscope.engine.formats.writing import write_take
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


def student():
    """Somebody who does a third of what the teacher does."""
    return replace(dance(), positions=(dance().positions + 2 * standing(dance()).positions) / 3)


def photographed(take):
    """Pixels of a 1280 by 720 picture, in which somebody nearer is larger."""
    seen = kinect(take, "coco")
    return np.dstack([(640, 360) - 700 * seen[..., :2] / seen[..., 2:], picture("coco")[..., 2]])


SIGHTS = {"kinect": kinect, "azure": lambda take: kinect(take, "azure") * (-1000, -1000, 1000), "picture": photographed}
OTHERS = {
    "behind": ((0.1, 1.2, 0), range(FRAMES)),
    "behind and more central": ((-0.2, 1.5, 0), range(FRAMES)),
    "to one side": ((1.3, -0.1, 0), range(FRAMES)),
    "beside the sensor": ((0.7, -1.2, 0), range(FRAMES)),
    "crossing in front": ((-0.2, -1.0, 0), range(12, 29)),
}


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("other", OTHERS)
def test_the_main_performer_is_in_front_and_central_however_little_they_move(sight, other, tmp_path):
    place, present = OTHERS[other]
    theirs, ours = SIGHTS[sight](moved(dance(), place)), SIGHTS[sight](student())
    take = load_take(recording(tmp_path, lambda n: [(1, theirs), (2, ours)][n not in present :]), AS_RECORDED)
    alone = load_take(recording(tmp_path, lambda n: [(2, ours)]), AS_RECORDED)
    assert (take.bodies, alone.bodies) == (2, 1)
    assert pose_error(take, alone) < 0.002


def test_in_a_capture_volume_the_main_performer_is_in_the_middle(tmp_path):
    theirs, ours = points(moved(dance(), (0.3, -1.5, 0))), points(student())
    take = load_take(recording(tmp_path, lambda n: [(1, theirs), (2, ours)]), AS_RECORDED)
    assert pose_error(take, student()) < 0.002


def test_a_bystander_does_not_shift_a_partners_clock(tmp_path):
    partner, other = kinect(moved(dance(), (0.45, 0, 0))), bystander()
    late = recording(tmp_path, lambda n: [(1, other), (2, partner)][: 1 + (n >= 10)])
    first, second = load_together([str(saved(tmp_path, wide_csv())), late], AS_RECORDED)
    assert (first.bodies, second.bodies, len(second)) == (1, 2, FRAMES)
    assert np.ptp(length(second.positions[10:] - first.positions[10:])) < 0.001


@pytest.mark.parametrize("as_table", [False, True])
def test_empty_opening_frames_do_not_shift_a_partners_clock(as_table, tmp_path):
    partner = kinect(moved(dance(), (0.45, 0, 0)))
    late = recording(tmp_path, lambda n: [(2, partner)] if n >= 10 else [])
    if as_table:
        late = saved(tmp_path, wide_csv(np.where(np.arange(FRAMES)[:, None, None] < 10, 0, partner)), "late.csv")
    first, second = load_together([saved(tmp_path, wide_csv()), late], AS_RECORDED)
    assert len(second) == FRAMES
    assert np.ptp(length(second.positions[10:] - first.positions[10:])) < 0.001


def test_our_csv_remembers_that_others_were_seen(tmp_path):
    takes = load_takes(saved(tmp_path, LAYOUTS["a_row_for_each_body"][0]()))
    write_take(takes[0], tmp_path / "out.csv")
    assert [take.bodies for take in (*takes, load_take(tmp_path / "out.csv"))] == [2, 2, 2]


@pytest.mark.parametrize(
    ("tracked", "lost"), [((1,), 0), ((1, 1, 0.5), 0), ((0.75,), 0), ((62.5, 97.1, 80), 11.5), ((100, 70), 5)]
)
def test_a_joint_that_the_sensor_has_no_confidence_in_is_untracked(tracked, lost, tmp_path):
    states = np.random.default_rng(0).choice(np.array(tracked, float), (FRAMES, 25))
    states[10:30, 6] = states[:, 13] = lost
    take = load_take(saved(tmp_path, wide_csv(states=states)), AS_RECORDED)
    assert np.flatnonzero(take.confidence[:, JOINT["left_wrist"]] == 0).tolist() == list(range(10, 30))
    assert take.confidence[:, JOINT["left_elbow"]].min() >= 0.5
    assert "left_knee" not in take.joints


def test_nites_confidence_in_rotations_is_not_that_in_positions(tmp_path):
    ratings = np.full((FRAMES, 15, 2), 0.7)
    ratings[:, [6, 7, 13, 14], 1] = ratings[10:20, 6, 0] = 0
    poses = frames(np.dstack([kinect(order="nite"), ratings]))
    text = lines([slot, *joint] for pose in poses for slot, joint in enumerate(pose))
    lost = load_take(saved(tmp_path, text), AS_RECORDED).confidence == 0
    assert [lost[:, JOINT[joint]].sum() for joint in ("left_wrist", "right_wrist", "left_ankle")] == [10, 0, 0]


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
