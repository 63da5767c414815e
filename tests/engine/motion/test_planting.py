"""Every movement here is synthetic, with a known truth; `tracked_badly` adds a depth sensor's errors to it."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from footwork import HIPS, KNEES, as_take, ease, on_legs, squats, tracked_badly
from hypothesis import example, given
from hypothesis import strategies as st

from choreoscope.engine.motion import quaternions as q
from choreoscope.engine.motion.kinematics import ANKLES, COMMON_REST, animate, rest_pose
from choreoscope.engine.motion.planting import animate_planted, lay_over
from choreoscope.engine.motion.planting.stances import Evidence, decode_stances
from choreoscope.engine.motion.planting.tracking import BALLS
from choreoscope.engine.motion.series import degrees_between, dot, length, rotate_z, true_spans, unit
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
@pytest.mark.parametrize("one_camera", [False, True])
def test_lying_down_and_a_headstand_are_unharmed(degrees, one_camera):
    positions = q.rotate(q.from_axis_angle(X, np.radians(degrees * ease(TIMES, 1, 2)))[:, None], standing())
    positions[..., 2] += 0.1 - positions[..., 2].min(axis=1, keepdims=True)
    assert length(shown(replace(as_take(positions), one_camera=one_camera)) - positions)[80:].max() < 0.005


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


def move_feet(take, moves):
    take.positions[:, ANKLES] += moves
    take.positions[:, BALLS] += moves
    return take


@given(RATES, st.integers(0, 99))
def test_feet_that_spread_and_drift_with_each_squat_stay_put(fps, seed):
    take = tracked_badly(squats(0.15, fps=fps), seed, drift=0)
    down = 1 - (take.positions[:, 0, 2] - take.positions[:, 0, 2].min()) / np.ptp(take.positions[:, 0, 2])
    move_feet(take, down[:, None, None] * np.array([[0.07, -0.2, 0], [-0.07, -0.2, 0]]))
    assert wander(shown(take)[:, ANKLES]) < 0.02


@given(st.integers(0, 170), st.integers(2, 20), st.sampled_from([0.3 * X, -0.3 * Y, 0.5 * Z + 0.3 * Y]))
def test_an_ankle_that_snaps_away_and_back_stays_put(start, frames, leap):
    take = tracked_badly(squats())
    moves = np.zeros((len(take), 2, 3))
    moves[start : start + frames, 0] = leap
    assert wander(shown(move_feet(take, moves))[:, ANKLES]) < 0.03


@given(RATES, st.floats(0.15, 0.35), st.sampled_from([X, Y]), st.integers(0, 99))
def test_a_step_is_kept_with_a_still_stance_on_either_side(fps, size, direction, seed):
    times = np.arange(4 * fps) / fps
    along = ease(times, 1.8, 2.2)
    foot = np.outer(size * along, direction) + np.outer(0.06 * np.sin(np.pi * along), Z)
    trunk = np.outer(size / 2 * ease(times, 1.8, 2.6), direction) - 0.04 * Z
    take = tracked_badly(as_take(on_legs(trunk, np.stack([foot, 0 * foot], axis=1)), fps), seed, drift=0)
    left, right = np.moveaxis(shown(take)[:, ANKLES], 1, 0)
    assert dot(left[-1] - left[0], direction) == pytest.approx(size, abs=0.025)
    assert max(wander(left[times < 1.5]), wander(left[times > 2.5]), wander(right)) < 0.015


def test_a_raised_leg_stays_up_while_the_tracker_doubts_it():
    up = ease(TIMES, 1, 1.6) - ease(TIMES, 2.4, 3)
    foot = np.outer(up, 0.4 * Z - 0.3 * Y)
    take = tracked_badly(as_take(on_legs(0 * foot, np.stack([foot, 0 * foot], axis=1))), drift=0)
    take.confidence[up > 0.2, ANKLES[0]] = 0.1
    assert length(shown(take)[:, ANKLES] - take.positions[:, ANKLES]).max() < 0.06


def test_walking_on_a_treadmill_survives_doubted_legs():
    phases = 2 * np.pi * TIMES[:, None] + (0, np.pi)
    feet = 0.25 * np.cos(phases)[..., None] * Y + 0.08 * np.sin(phases).clip(0)[..., None] * Z
    take = tracked_badly(as_take(on_legs(np.tile(-0.04 * Z, (len(TIMES), 1)), feet)), drift=0)
    take.confidence[10:, ANKLES] = 0.1
    strides = [np.diff(positions[:, ANKLES, 1]) for positions in (shown(take), take.positions)]
    assert np.abs(strides[0] - strides[1]).mean() < 0.03


def test_feet_from_one_camera_do_not_wander_in_depth():
    take = replace(squats(), one_camera=True)
    move_feet(take, 0.03 * np.sin(take.times[:, None] * (2.1, 3.3))[..., None] * Y)
    assert wander(shown(take)[:, ANKLES]) < 0.01


@pytest.mark.parametrize("legs_seen", [True, False])
def test_a_body_that_the_tracker_drops_stays_above_the_floor(legs_seen):
    take = tracked_badly(squats())
    take.positions[40:50] -= 0.9 * Z
    take.confidence[1:, ANKLES] = 1 if legs_seen else 0.1
    positions = shown(take)
    assert positions[:, [0, *KNEES, *ANKLES, JOINT["left_elbow"]], 2].min() > 0.02
    assert wander(positions[:, ANKLES]) < 0.04


@given(st.integers(1, 8), st.integers(0, 999))
@example(4, 0)
def test_the_stances_are_the_cheapest_of_all(frames, seed):
    rng = np.random.default_rng(seed)
    scales = np.array([30, 8, 15, 0.4])[:, None, None]
    evidence = Evidence(rng.normal(0, 0.3, (frames, 2, 2)), *rng.uniform(0.01, 1, (4, frames, 2)) * scales)
    places, weights, standing, moving, switching = (each[:, 0] for each in evidence)

    def cost(still):
        total = np.where(still, standing, moving).sum() / 15
        for start, end in true_spans(still):
            misses = places[start:end] - np.average(places[start:end], 0, weights[start:end])
            total += weights[start:end] @ dot(misses, misses) / 15
        # A take is taken to begin and end in a stance.
        return total + np.r_[switching, switching[-1]] @ np.diff(still, prepend=True, append=True)

    cheapest = min(cost(np.array(still)) for still in product([False, True], repeat=frames))
    assert cost(decode_stances(evidence, 15)[:, 0]) == pytest.approx(cheapest)


@given(RATES, st.floats(0, 3.5), st.floats(0.05, 1), st.floats(20, 65), st.floats(0, 0.015))
def test_a_foot_that_flips_down_does_not_lift_a_standing_dancer(fps, start, seconds, degrees, hover):
    times = np.arange(20 * fps) / fps
    positions = on_legs(np.zeros((len(times), 3)), np.zeros((2, 3))) + hover * Z
    flips = np.radians(degrees) * (ease(times, start, start + 0.05) - ease(times - seconds, start, start + 0.05))
    foot = COMMON_REST[BALLS[0]] - COMMON_REST[ANKLES[0]]
    positions[:, BALLS[0]] = positions[:, ANKLES[0]] + q.rotate(q.from_axis_angle(X, flips), foot)
    assert np.ptp(shown(as_take(positions, fps))[:, [0, *ANKLES], 2], axis=0).max() < 0.005


def test_a_knee_that_twitches_does_not_bob_the_pelvis():
    take = tracked_badly(as_take(on_legs(np.zeros((len(TIMES), 3)), np.zeros((2, 3)))), drift=0)
    take.positions[60:63, KNEES] -= 0.07 * Y
    assert np.ptp(shown(take)[:, 0, 2]) < 0.01


@given(RATES, SIZES, st.floats(0.35, 0.8), st.floats(0.3, 0.5), st.sampled_from([1, 0.2]), st.booleans())
def test_a_camera_keeps_a_kick_even_if_it_guessed_at_the_legs(fps, size, seconds, height, confidence, throughout):
    times = np.arange(4 * fps) / fps
    up = ease(times, 2 - seconds / 2, 2) - ease(times, 2, 2 + seconds / 2)
    foot = np.outer(up, height * Z + 0.35 * Y)
    take = as_children(as_take(on_legs(0 * foot - 0.05 * Z, np.stack([foot, 0 * foot], axis=1)), fps), size)
    take.confidence[np.ix_((up > 0) | throughout, ANKLES)] = confidence
    left, right = np.moveaxis(shown(replace(take, one_camera=True))[:, ANKLES], 1, 0)
    assert left[2 * fps, 2] == pytest.approx(take.positions[2 * fps, ANKLES[0], 2], abs=0.05)
    assert max(wander(left[times < 1]), wander(left[times > 3]), wander(right[:, 2:])) < 0.02


def test_a_camera_keeps_a_jump_that_the_end_of_the_video_cuts_short():
    flight = np.maximum(0.2 - 9.81 / 2 * (TIMES - 3.93) ** 2, 0)
    take = replace(as_take(on_legs(np.outer(flight, Z), flight[:, None, None] * Z)), one_camera=True)
    assert shown(take)[-3, ANKLES, 2] - ANKLE_HEIGHT == pytest.approx(0.2, abs=0.05)


@pytest.mark.parametrize(("frames", "confidence"), [(2, 1), (8, 0.2)])
def test_an_ankle_that_a_camera_flings_up_stays_put(frames, confidence):
    take = replace(squats(), one_camera=True)
    take.positions[80 : 80 + frames, [ANKLES[0], BALLS[0]]] += 0.5 * Z + 0.3 * Y
    take.confidence[80 : 80 + frames, ANKLES[0]] = confidence
    assert wander(shown(take)[:, ANKLES]) < 0.03
