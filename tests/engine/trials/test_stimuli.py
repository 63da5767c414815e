from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from participants import ACTION, take_of

from choreoscope.engine.motion import quaternions as q
from choreoscope.engine.motion.series import length, rotate_z
from choreoscope.engine.motion.skeleton import BONE, REST_LENGTHS, bone_vectors
from choreoscope.engine.sample import choreography, perform, sample_dancer
from choreoscope.engine.trials.posture import with_common_posture
from choreoscope.engine.trials.stimuli import (
    POINTS,
    STICKS,
    fit_to_cell,
    on_common_body,
    pack_stimulus,
    unpack_stimulus,
)


def shown(take, frames=60):
    return unpack_stimulus(pack_stimulus(fit_to_cell(on_common_body(take), frames))).positions()


def test_the_figure_has_the_papers_15_points_on_the_common_body():
    assert (len(POINTS), len(STICKS)) == (15, 14)
    assert np.abs(length(bone_vectors(shown(take_of(3, 0)))) - REST_LENGTHS).max() < 0.001


@given(st.floats(0.6, 1.3), st.floats(-3, 3), st.floats(-4, 4))
def test_size_facing_and_place_leave_no_trace(size, facing, place):
    take = take_of(0, 0)
    moved = replace(take, positions=rotate_z(take.positions, facing) * size + (place, -place, 0))
    assert np.abs(shown(moved) - shown(take)).max() < 0.01


def test_travel_is_taken_out_and_the_figure_starts_centred():
    take = take_of(0, 0)
    pelvis = shown(replace(take, positions=take.positions + np.multiply.outer(take.times, (1.5, 0, 0))[:, None]))[:, 0]
    assert np.abs(pelvis[0, :2]).max() < 0.001
    assert np.abs(pelvis[:, :2]).max() < 0.15


def test_a_wait_before_the_dance_is_trimmed():
    take = take_of(0, 0)
    frames = np.r_[np.zeros(90, int), np.arange(len(take))]
    late = replace(
        take, times=np.arange(len(frames)) / 30, positions=take.positions[frames], confidence=take.confidence[frames]
    )
    assert abs(len(on_common_body(late).pelvis) - len(on_common_body(take).pelvis)) <= 9


def test_speed_is_true_at_any_frame_rate_and_a_slow_take_is_not_hurried():
    usual, fast = (perform(choreography(ACTION), sample_dancer(0), fps=fps).trimmed(0, 3) for fps in (30, 60))
    assert length(shown(fast) - shown(usual)).mean() < 0.01
    slow = on_common_body(replace(usual, times=usual.times * 2))
    assert abs(len(slow.pelvis) / len(on_common_body(usual).pelvis) - 2) < 0.15


def test_a_habit_of_posture_leaves_no_trace_and_movement_stays():
    plain, other = (fit_to_cell(on_common_body(take_of(number, 0)), 60) for number in (0, 1))
    rotations, tip = plain.rotations.copy(), q.from_axis_angle(np.array([1.0, 0, 0]), np.array(0.3))
    bones = [BONE[name] for name in ("head", "upper_arm.L", "spine", "shin.R")]
    rotations[:, bones], rotations[:, 0] = q.product(tip, rotations[:, bones]), q.product(rotations[:, 0], tip)
    before = [each.positions() for each in (plain, replace(plain, rotations=rotations), other)]
    after = [each.positions() for each in with_common_posture([plain, replace(plain, rotations=rotations), other])]
    assert length(before[0] - before[1]).mean() > 0.1
    same, reposed, different = (each - each[:, :1] for each in after)
    assert length(same - reposed).mean() < 0.005 < 0.02 < length(same - different).mean()
    assert length(np.diff(after[2], axis=0)).mean() == pytest.approx(length(np.diff(before[2], axis=0)).mean(), rel=0.1)
