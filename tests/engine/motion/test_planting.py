"""Every movement here is synthetic, with a known truth; `tracked_badly` adds a depth sensor's errors to it."""

from dataclasses import replace

import numpy as np
import pytest
from footwork import HIPS, KNEES, as_take, ease, on_legs, squats, tracked_badly
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.motion import quaternions as q
from choreoscope.engine.motion.kinematics import ANKLES, COMMON_REST, animate, rest_pose
from choreoscope.engine.motion.planting import animate_planted, lay_over
from choreoscope.engine.motion.planting.tracking import BALLS
from choreoscope.engine.motion.series import degrees_between, dot, length, rotate_z, unit
from choreoscope.engine.motion.skeleton import ANKLE_HEIGHT, BALL_HEIGHT, JOINT, REST_VECTORS, bone_vectors
from choreoscope.engine.sample import choreographies
from support import danced

DANCES = [dance.name for dance in choreographies()]
RATES, SIZES = st.sampled_from([15, 24, 30, 60, 120]), st.floats(0.6, 1.2)
TIMES = np.arange(121) / 30
X, Y, Z = np.eye(3)


def shown(take, rest=None):
    return animate_planted(take, rest).positions()


def knees(positions):
    return degrees_between(
        unit(positions[:, KNEES] - positions[:, HIPS]), unit(positions[:, ANKLES] - positions[:, KNEES])
    )


def wander(points):
    return length(points - np.median(points, axis=0)).max()


def standing():
    return np.tile(COMMON_REST, (len(TIMES), 1, 1))


def as_children(take, size):
    return replace(take, positions=(take.positions - Z * ANKLE_HEIGHT) * size + Z * ANKLE_HEIGHT)


@given(RATES, SIZES, st.integers(0, 99), st.booleans())
def test_badly_tracked_squats_stand_flat_and_still(fps, size, seed, retarget):
    take = as_children(tracked_badly(squats(fps=fps), seed), size)
    assert wander(take.positions[:, ANKLES]) > 0.06
    positions = shown(take, COMMON_REST if retarget else None)
    assert wander(positions[:, ANKLES]) < 0.02
    assert np.abs(positions[:, ANKLES, 2] - ANKLE_HEIGHT).max() < 0.02
    feet = unit(positions[:, BALLS] - positions[:, ANKLES])
    assert np.abs(np.degrees(np.arcsin(feet[..., 2])) + 21).max() < 2
    assert (feet[..., 1] < -0.5).all()


@given(st.floats(0.12, 0.4), st.floats(0.1, 0.3), st.integers(0, 99))
def test_a_shallow_squat_and_narrow_feet_stay_visible(depth, half_width, seed):
    take = tracked_badly(squats(depth, half_width), seed)
    positions, measured = shown(take), animate(take).positions()
    assert np.abs(knees(positions) - knees(measured)).mean() < 3
    assert knees(positions).mean(axis=1).max() == pytest.approx(knees(measured).mean(axis=1).max(), abs=6)
    assert np.ptp(positions[0, ANKLES, 0]) == pytest.approx(2 * half_width, abs=0.03)


@pytest.mark.parametrize("dance", DANCES)
def test_a_clean_dance_is_barely_changed(dance):
    take = danced(dance, dancer=1)
    animation = animate_planted(take)
    positions = animation.positions()
    assert length(positions - take.positions).max() < 0.04
    assert np.abs(knees(positions) - knees(take.positions)).max() < 6
    np.testing.assert_allclose(length(bone_vectors(positions)), length(bone_vectors(take.positions)), atol=1e-6)
    assert dot(animation.rotations[1:], animation.rotations[:-1]).min() > np.cos(np.radians(30) / 2)


@pytest.mark.parametrize("dance", DANCES)
def test_steps_and_kicks_survive_bad_tracking(dance):
    truth = danced(dance, dancer=1)
    errors = length(shown(tracked_badly(truth, drift=0))[:, ANKLES] - truth.positions[:, ANKLES])
    assert np.median(errors) < 0.025
    assert errors.max() < 0.14


@given(RATES, st.floats(0.12, 0.5), st.booleans())
def test_a_jump_leaves_the_floor(fps, height, noisy):
    times = np.arange(4 * fps) / fps
    flight = np.maximum(height - 9.81 / 2 * (times - 2) ** 2, 0)
    crouch = 0.15 * np.exp(-(((np.abs(times - 2) - np.sqrt(2 * height / 9.81) - 0.12) / 0.1) ** 2)) * (flight == 0)
    take = as_take(on_legs(np.outer(flight - crouch, Z), flight[:, None, None] * Z), fps)
    lifts = shown(tracked_badly(take, drift=0) if noisy else take)[:, ANKLES, 2] - ANKLE_HEIGHT
    assert lifts[2 * fps] == pytest.approx(height, abs=0.04 if noisy else 0.02)
    assert np.abs(lifts[:fps]).max() < 0.015


@pytest.mark.parametrize("flat_pitch", [10, 21, 35])
def test_a_rise_onto_the_toes_survives_in_any_skeleton(flat_pitch):
    up = ease(TIMES, 1, 1.5) - ease(TIMES, 2.5, 3)
    pitch = np.radians(flat_pitch + 35 * up)
    foot = 0.14 * np.c_[np.zeros_like(pitch), -np.cos(pitch), -np.sin(pitch)]
    positions = standing() + (foot[0] - foot)[:, None]
    positions[:, BALLS] = positions[:, ANKLES] + foot[:, None]
    positions = shown(as_take(positions))
    assert positions[0, ANKLES, 2] == pytest.approx(ANKLE_HEIGHT, abs=0.005)
    assert positions[0, BALLS, 2] == pytest.approx(BALL_HEIGHT, abs=0.005)
    assert positions[60, ANKLES, 2] == pytest.approx(ANKLE_HEIGHT + 0.07, abs=0.015)
    assert wander(positions[:, BALLS]) < 0.02


def test_a_pivot_on_the_ball_of_one_foot_survives():
    positions = on_legs(np.zeros((len(TIMES), 3)), np.array([0 * Z, 0.2 * Z]))
    ball = COMMON_REST[BALLS[0]] * (1, 1, 0)
    positions = rotate_z(positions - ball, 2 * np.pi * ease(TIMES, 1, 3)[:, None]) + ball
    assert length(shown(as_take(positions)) - positions)[:, [ANKLES[0], BALLS[0], 0]].max() < 0.02


@pytest.mark.parametrize("seconds", [0.4, 3.5])
@pytest.mark.parametrize("both", [False, True])
def test_a_slide_survives(seconds, both):
    slide = np.outer(0.3 * ease(TIMES, 0.2, 0.2 + seconds), X)
    positions = on_legs(slide * (0.5 + both / 2) - 0.1 * Z, np.stack([slide, slide * both], axis=1))
    assert length(shown(as_take(positions)) - positions).max() < 0.03


@pytest.mark.parametrize("height", [0.17, 0.6])
def test_a_dancer_stays_on_a_platform(height):
    feet = np.stack([ease(TIMES, 0.5, 1), ease(TIMES, 1, 1.5)], axis=1)[..., None] * (height * Z - 0.3 * Y)
    positions = on_legs(feet[:, 1] - 0.02 * Z, feet)
    assert length(shown(as_take(positions)) - positions)[[0, -1]].max() < 0.02


@pytest.mark.parametrize("degrees", [-90, 180])
def test_lying_down_and_a_headstand_are_unharmed(degrees):
    positions = q.rotate(q.from_axis_angle(X, np.radians(degrees * ease(TIMES, 1, 2)))[:, None], standing())
    positions[..., 2] += 0.1 - positions[..., 2].min(axis=1, keepdims=True)
    assert length(shown(as_take(positions)) - positions)[80:].max() < 0.005


def test_a_hip_centred_squat_keeps_its_feet_still():
    take = squats()
    take = replace(take, positions=take.positions - take.positions[:, :1] * (1, 1, 0))
    assert wander(shown(take)[:, ANKLES]) < 0.015 < 0.08 < wander(take.positions[:, ANKLES])


@pytest.mark.parametrize(("shorter", "tilt"), [(0.08, 0), (0, 4)])
def test_straight_legs_stay_straight_when_one_was_measured_short_or_the_floor_slopes(shorter, tilt):
    positions = on_legs(np.zeros((len(TIMES), 3)), np.array([0.1 * X, -0.1 * X]))
    positions[:, [ANKLES[0], BALLS[0]], 2] += shorter
    take = tracked_badly(as_take(q.rotate(q.from_axis_angle(Y, np.radians(tilt)), positions)), drift=0)
    positions = shown(take)
    assert np.abs(positions[:, ANKLES, 2] - ANKLE_HEIGHT).max() < 0.02
    assert (knees(positions) - knees(animate(take).positions())).max() < 10


def test_a_ghost_keeps_its_feet_still_while_the_dancer_sways():
    ghost = animate_planted(squats())
    sway = np.outer(0.08 * np.sin(np.arange(len(ghost.pelvis)) / 10) + 1, X)
    dancer = replace(ghost, pelvis=ghost.pelvis + sway)
    laid = lay_over(ghost, dancer, 30)
    assert wander(laid.positions()[:, ANKLES]) < 0.01
    assert length(laid.pelvis - dancer.pelvis).max() < 0.1


@given(st.integers(1, 40), st.sampled_from([1, 5, 30, 240]), st.floats(0, 1), st.integers(0, 99))
def test_any_take_however_short_or_broken_gives_a_whole_body(frames, fps, lost, seed):
    rng = np.random.default_rng(seed)
    positions = COMMON_REST + rng.normal(0, 0.2, (frames, len(JOINT), 3))
    positions[rng.random(positions.shape[:2]) < lost**2] = np.nan
    take, before = as_take(positions, fps), positions.copy()
    animation = animate_planted(take, rest_pose(REST_VECTORS * 0.7))
    assert np.isfinite(animation.positions()).all()
    np.testing.assert_allclose(length(animation.rotations), 1, atol=1e-6)
    np.testing.assert_array_equal(take.positions, before)


def test_legs_that_the_tracker_keeps_losing_do_not_flail():
    take, random = tracked_badly(squats()), np.random.default_rng(0)
    guesses = unit(random.normal(0, 0.5, (len(take) // 6, 2, 3)) - Z).repeat(6, axis=0)
    feet = take.positions[:, BALLS] - take.positions[:, ANKLES]
    take.positions[:, ANKLES] = take.positions[:, KNEES] + 0.4 * guesses
    take.positions[:, BALLS] = take.positions[:, ANKLES] + feet
    assert wander(take.positions[:, ANKLES]) > 0.3
    assert wander(shown(take)[:, ANKLES]) < 0.04
