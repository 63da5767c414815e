from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recorders import dance, moved, pose_error, standing
from scipy.spatial.transform import Rotation

from choreoscope.engine.motion.cleaning import clean_take, level_and_place, verdict
from choreoscope.engine.motion.cleaning.floor import Floor
from choreoscope.engine.motion.cleaning.measures import midpoint
from choreoscope.engine.motion.segments import SEGMENT, segment_directions
from choreoscope.engine.motion.series import degrees_between, length, rotate_z
from choreoscope.engine.motion.skeleton import BONES, JOINT, MIRRORED_JOINTS, bone_vectors
from choreoscope.engine.sample import choreographies, perform, sample_dancer
from support import HORSE, danced

WRIST = JOINT["left_wrist"]
LEFT_LEG = [JOINT[bone.tail] for bone in BONES if bone.part == "left_leg"]
ABOVE_THE_HIPS = [JOINT[bone.tail] for bone in BONES if "leg" not in bone.part and "hip" not in bone.tail]


def copied(take=None):
    take = take or dance(90)
    return replace(take, positions=take.positions.copy(), confidence=take.confidence.copy())


def lose(take, frames, joints):
    take.positions[frames, joints], take.confidence[frames, joints] = np.nan, 0
    return take


def swing(take, joints, pivot, degrees, frames=slice(None)):
    """About X."""
    centre = take.positions[frames, JOINT[pivot], None]
    turn = Rotation.from_euler("x", degrees, degrees=True).as_matrix()
    take.positions[frames, joints] = centre + (take.positions[frames, joints] - centre) @ turn.T
    return take


def seen_tilted(take, pitch, roll=0):
    turn = Rotation.from_euler("xy", (pitch, roll), degrees=True).as_matrix()
    return replace(take, positions=(take.positions + np.array([0, 2.5, -1.5])) @ turn.T)


def worst(take, truth):
    return np.nanmax(length(take.positions - truth.positions))


@pytest.mark.parametrize("routine", choreographies(), ids=lambda routine: routine.name)
def test_a_sound_dance_is_left_as_it_is(routine):
    take = perform(routine, sample_dancer(1))
    assert worst(clean_take(take), take) < 0.01
    assert pose_error(level_and_place([take], level=True)[0], take) < 1e-6


@pytest.mark.parametrize("frames", [1, 2, 3, 8])
def test_the_shortest_takes_survive(frames):
    assert pose_error(level_and_place([clean_take(dance(frames))], level=True)[0], dance(frames)) < 0.005


def test_a_short_gap_is_filled_and_a_long_one_is_not():
    take = clean_take(lose(lose(copied(), slice(10, 14), WRIST), slice(40, 60), WRIST))
    assert take.confidence[9:15, WRIST].tolist() == [1, 0.5, 0.5, 0.5, 0.5, 1]
    assert np.isnan(take.positions[40:60, WRIST]).all()
    assert worst(take, dance(90)) < 0.02


@pytest.mark.parametrize("width", [1, 2])
def test_a_spike_is_removed(width):
    take = copied()
    take.positions[30 : 30 + width, WRIST] += (0.2, 0.3, 0)
    assert worst(clean_take(take), dance(90)) < 0.01
    assert clean_take(take).confidence[30, WRIST] == 0.5


def test_a_joint_that_stays_far_from_the_body_is_untracked():
    take = copied()
    take.positions[30:60, JOINT["head"]] += 5
    assert np.flatnonzero(clean_take(take).confidence[:, JOINT["head"]] == 0).tolist() == list(range(30, 60))


def test_a_whirl_that_no_body_could_make_is_bridged():
    take = copied()
    take.positions[40:44] += np.array([0.6, -0.5, 0.7, -0.4])[:, None, None]
    assert worst(clean_take(take), dance(90)) < 0.02


def test_a_rest_pose_in_the_first_frame_is_replaced():
    take = copied()
    take.positions[0] += (1, 0, 0)
    assert worst(clean_take(take), dance(90)) < 0.01


def test_jitter_shrinks_without_lag():
    noisy = replace(dance(90), positions=dance(90).positions + np.random.default_rng(0).normal(0, 0.006, (90, 25, 3)))
    errors = [
        length(clean_take(noisy).positions - np.roll(dance(90).positions, lag, axis=0))[5:-5].mean()
        for lag in (0, 1, -1)
    ]
    assert errors[0] < 0.8 * length(noisy.positions - dance(90).positions).mean()
    assert errors[0] < min(errors[1:])


def test_a_sharp_hit_keeps_its_peak():
    take = copied(standing(dance(90)))
    forearm = [JOINT[f"left_{joint}"] for joint in ("wrist", "hand", "hand_tip", "thumb")]
    for frame, degrees in enumerate((15, 50, 100, 50, 15), 40):
        swing(take, forearm, "left_elbow", degrees, slice(frame, frame + 1))
    noisy = replace(take, positions=take.positions + np.random.default_rng(0).normal(0, 0.002, (90, 25, 3)))
    assert length(clean_take(noisy).positions - take.positions)[42, WRIST] < 0.015


def test_bones_get_one_length_and_keep_their_directions():
    take = replace(dance(90), positions=dance(90).positions * (1 + 0.05 * np.sin(np.arange(90) / 9))[:, None, None])
    fixed = clean_take(take)
    assert np.ptp(length(bone_vectors(fixed.positions)), axis=0).max() < 1e-9
    assert degrees_between(segment_directions(fixed.positions), segment_directions(take.positions)).max() < 1.5


def test_sides_that_swap_during_a_turn_are_put_back():
    turning = replace(dance(90), positions=rotate_z(dance(90).positions, np.linspace(0, 2 * np.pi, 90)[:, None]))
    take = copied(turning)
    take.positions[23:67] = take.positions[23:67, MIRRORED_JOINTS]
    assert worst(clean_take(take), turning) < 0.01
    assert worst(clean_take(turning), turning) < 0.01


def test_a_take_that_opens_swapped_is_judged_by_its_limbs():
    take = copied()
    take.positions[:60] = take.positions[:60, MIRRORED_JOINTS]
    assert worst(clean_take(take), dance(90)) < 0.01


def test_legs_that_swap_for_a_moment_are_put_back():
    take = copied()
    take.positions[60:66, [*LEFT_LEG, *MIRRORED_JOINTS[LEFT_LEG]]] = take.positions[
        60:66, [*MIRRORED_JOINTS[LEFT_LEG], *LEFT_LEG]
    ]
    assert worst(clean_take(take), dance(90)) < 0.01


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.floats(-25, 25), st.floats(-8, 8), st.floats(-3, 3))
def test_a_take_is_placed_alike_wherever_the_sensor_stood(pitch, roll, heading):
    take = level_and_place([seen_tilted(moved(dance(90), turn=heading), pitch, roll)], level=True)[0]
    assert worst(take, level_and_place([dance(90)], level=False)[0]) < 0.06


def test_levelling_keeps_a_lean_that_lasts_the_whole_take():
    take = swing(copied(standing(dance())), ABOVE_THE_HIPS, "pelvis", 25)
    torso = segment_directions(level_and_place([seen_tilted(take, 0)], level=True)[0].positions)[0, SEGMENT["torso"]]
    assert degrees_between(torso, segment_directions(take.positions)[0, SEGMENT["torso"]]) < 3


def test_a_misplaced_leg_neither_tilts_the_take_nor_shrinks():
    sound = standing(dance(90))
    faulty = swing(copied(sound), LEFT_LEG, "left_hip", 25, slice(15, 75))
    a, b = (
        segment_directions(level_and_place([clean_take(seen_tilted(t, 12))], level=True)[0].positions)[45]
        for t in (sound, faulty)
    )
    assert degrees_between(a, b)[SEGMENT["torso"]] < 0.5
    assert degrees_between(a, b)[SEGMENT["left_thigh"]] == pytest.approx(25, abs=1)


def test_somebody_seated_is_not_tipped_over():
    take = copied(standing(dance()))
    for side, leg in (("left", LEFT_LEG), ("right", MIRRORED_JOINTS[LEFT_LEG])):
        swing(swing(take, leg, f"{side}_hip", -85), leg[1:], f"{side}_knee", 85)
    assert pose_error(level_and_place([seen_tilted(take, 0)], level=True)[0], take) < 0.001


def test_footprints_level_a_dancer_who_leans_while_circling():
    angles = np.linspace(0, 2 * np.pi, 90)[:, None]
    leaning = swing(copied(standing(dance(90))), slice(None), "left_ankle", 10)
    take = replace(leaning, positions=rotate_z(leaning.positions + np.array([1.2, 0, 0]), angles))
    assert pose_error(level_and_place([seen_tilted(take, 15)], level=True)[0], take) < 0.01


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.floats(30, 55), st.floats(0, 2 * np.pi))
def test_a_steep_sensor_is_levelled_in_any_direction(degrees, way):
    tilt = Rotation.from_rotvec(np.radians(degrees) * np.array([np.cos(way), np.sin(way), 0]))
    take = level_and_place([seen_tilted(dance(90), 0).rotated(tilt.as_matrix())], level=True)[0]
    assert (
        degrees_between(*(segment_directions(each.positions)[:, SEGMENT["torso"]] for each in (take, dance(90)))).max()
        < 5
    )


def test_a_stated_floor_is_kept_however_the_dancer_leans():
    leaning = swing(copied(standing(dance(90))), slice(None), "left_ankle", 20)
    assert pose_error(level_and_place([leaning], True, Floor(np.array([0, 0, 1.0]), 0))[0], leaning) < 1e-6
    up = Rotation.from_euler("x", 15, degrees=True).apply([0, 0, 1])
    assert pose_error(level_and_place([seen_tilted(leaning, 15)], True, Floor(up, -1.5))[0], leaning) < 1e-6


def test_somebody_who_leans_on_their_hands_is_not_stood_up():
    take = swing(copied(standing(dance(90))), slice(None), "left_ankle", 58)
    for side in ("left", "right"):
        for joint, share in (("elbow", 0.5), ("wrist", 0.12), ("hand", 0.05), ("hand_tip", 0.04), ("thumb", 0.05)):
            take.positions[:, JOINT[f"{side}_{joint}"]] = take.positions[:, JOINT[f"{side}_shoulder"]] * (1, 1, share)
    take.positions[:, JOINT["head"], 2] += 0.03 * np.sin(np.arange(90) / 5)
    assert pose_error(level_and_place([seen_tilted(take, 0)], level=True)[0], take) < 1e-6


def test_a_dancer_who_is_mostly_in_the_air_does_not_sink():
    take = copied(standing(dance(90)))
    take.positions[..., 2] += 0.4 * np.maximum(np.abs(np.sin(np.arange(90) / 6)) - 0.15, 0)[:, None]
    assert level_and_place([seen_tilted(take, 0)], level=True)[0].positions[..., 2].min() > -0.01


def test_ankles_that_sink_now_and_then_do_not_lower_the_floor():
    take = copied(standing(dance(90)))
    take.positions[30:50, LEFT_LEG[1:], 2] -= np.random.default_rng(0).uniform(0.1, 0.4, (20, 1))
    placed = level_and_place([seen_tilted(take, 0)], level=False)[0]
    assert placed.positions[0, JOINT["right_ankle"], 2] == pytest.approx(0.08, abs=0.02)


@pytest.mark.parametrize("above_hips", [0, 0.2])
def test_hip_centred_positions_stand_on_the_floor_with_their_feet_in_place(above_hips):
    whole = danced(HORSE)
    root = midpoint(whole.positions, "hip") * (1 - above_hips) + midpoint(whole.positions, "shoulder") * above_hips
    centred = replace(whole, positions=whole.positions - root[:, None])
    (take,) = level_and_place([centred], level=True)
    assert take.hip_centred
    assert np.abs(take.positions[:, 0, 2] - whole.positions[:, 0, 2]).max() < 0.04
    assert length(np.diff(take.positions[:, 0] - whole.positions[:, 0], axis=0)).mean() < 0.002
    assert not level_and_place([whole], level=True)[0].hip_centred


@pytest.mark.parametrize("joints", [["left_wrist"], ["left_elbow", "left_wrist", "left_hand"], ["right_ankle"], JOINT])
def test_a_joint_frozen_at_its_last_place_is_untracked(joints):
    take, joints = copied(), [JOINT[name] for name in joints]
    take.positions[...] += np.random.default_rng(0).normal(0, 0.001, take.positions.shape)
    take.positions[..., 0] += np.linspace(0, 1, 90)[:, None]
    take.positions[30:60, joints] = take.positions[29, joints]
    lost = clean_take(take).confidence == 0
    assert lost[30:60, joints].all()
    assert not lost[:29].any() and not lost[61:].any()


def test_a_leg_frozen_under_a_trembling_hip_is_lost_and_a_planted_foot_is_not():
    take = copied(standing(dance(90)))
    take.positions[...] += np.random.default_rng(0).normal(0, 0.001, take.positions.shape)
    leg, foot = (
        [JOINT[f"left_{name}"] for name in ("knee", "ankle", "foot")],
        [JOINT["right_ankle"], JOINT["right_foot"]],
    )
    take.positions[30:, leg + foot] = take.positions[29, leg + foot]
    lost = clean_take(take).confidence[31:] == 0
    assert (lost[:, leg].all(), lost[:, foot].any()) == (True, False)


@pytest.mark.parametrize("noise", [0, 0.001])
def test_a_tracked_body_that_stops_dead_is_lost_and_a_keyframed_one_is_not(noise):
    take = copied(standing(dance(90)))
    take.positions[..., 0] += np.linspace(0, 2, 90)[:, None]
    take.positions[...] += np.random.default_rng(0).normal(0, noise, take.positions.shape)
    take.positions[50:] = take.positions[49]
    assert (clean_take(take).confidence[51:] == 0).all() == bool(noise)


@pytest.mark.parametrize("roll", [-20, -10, 10, 20])
def test_a_rolled_sensor_is_levelled_by_feet_that_stand_apart(roll):
    take = standing(dance(30))
    levelled = level_and_place([seen_tilted(take, 0, roll)], level=True)[0]
    assert degrees_between(*(segment_directions(t.positions)[:, SEGMENT["torso"]] for t in (take, levelled))).max() < 3


def test_the_verdict_names_what_is_wrong():
    assert verdict(dance(90)).keep
    assert not verdict(dance(5)).keep
    assert verdict(lose(copied(), slice(30, 42), WRIST)) == (
        True,
        "Worth keeping, though tracking fails from 1.0 to 1.4 s.",
    )
    keep, text = verdict(lose(copied(), slice(0, 45), WRIST))
    assert not keep
    assert "left arm is lost for 50%" in text
