from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.motion import quaternions
from choreoscope.engine.motion.kinematics import COMMON_REST, animate
from choreoscope.engine.motion.segments import mirrored_directions, segment_directions
from choreoscope.engine.motion.series import dot, rotate_z
from choreoscope.engine.motion.skeleton import ANKLE_HEIGHT, BONE, JOINT, JOINTS
from choreoscope.engine.motion.take import Take
from choreoscope.engine.sample import choreographies
from support import HORSE, danced

DANCES = [dance.name for dance in choreographies()]


def held(positions):
    return Take("held", np.arange(len(positions)) / 30, positions, np.ones(positions.shape[:2]))


@given(st.sampled_from(DANCES), st.floats(0.5, 1.5), st.floats(-np.pi, np.pi))
def test_bones_follow_the_joints_at_any_size_and_facing(dance, size, facing):
    take = danced(dance)
    take = replace(take, positions=rotate_z(take.positions, facing) * size)
    np.testing.assert_allclose(animate(take).positions(), take.positions, atol=1e-4)


@pytest.mark.parametrize("dance", DANCES)
def test_no_bone_flips_between_frames(dance):
    rotations = animate(danced(dance)).rotations
    assert dot(rotations[1:], rotations[:-1]).min() > np.cos(np.radians(30) / 2)


def test_an_arm_circle_comes_back_untwisted():
    angles = np.linspace(0, 4 * np.pi, 121)
    positions = np.tile(COMMON_REST, (len(angles), 1, 1))
    arm = [index for index, name in enumerate(JOINTS) if name.startswith("left") and COMMON_REST[index, 0] > 0.3]
    shoulder = COMMON_REST[JOINT["left_shoulder"]]
    aims = np.c_[np.full(len(angles), 0.2), 0.98 * np.sin(angles), 0.98 * np.cos(angles)]
    swings = quaternions.swing(np.array([1.0, 0, 0]), aims)[:, None]
    positions[:, arm] = shoulder + quaternions.rotate(swings, COMMON_REST[arm] - shoulder)
    turns = animate(held(positions)).rotations[:, BONE["upper_arm.L"]]
    assert dot(turns[1:], turns[:-1]).min() > np.cos(np.radians(25) / 2)
    assert abs(turns[0] @ turns[-1]) == pytest.approx(1, abs=1e-4)


def test_a_t_pose_needs_no_rotation():
    np.testing.assert_allclose(animate(held(COMMON_REST[None])).rotations[0, :, 0], 1, atol=1e-6)


def test_joints_that_are_never_tracked_ride_on_their_parents():
    take = danced(HORSE)
    lost = [JOINT["left_foot"], JOINT["left_hand"], JOINT["left_hand_tip"]]
    take.positions[:, lost], take.confidence[:, lost] = np.nan, 0
    positions = animate(take).positions()
    assert np.isfinite(positions).all()
    np.testing.assert_allclose(positions[take.confidence > 0], take.positions[take.confidence > 0], atol=1e-4)


def test_on_the_common_body_the_feet_stay_on_the_floor():
    ankles = animate(danced(HORSE, dancer=1)).retargeted(COMMON_REST).positions()[:, JOINT["right_ankle"], 2]
    assert np.median(ankles) == pytest.approx(ANKLE_HEIGHT, abs=0.01)


def test_mirroring_a_take_mirrors_its_segments():
    take = danced()
    expected = mirrored_directions(segment_directions(take.positions))
    np.testing.assert_allclose(segment_directions(take.mirrored().positions), expected, atol=1e-9)
