"""Lifting synthetic keypoints, whose true movement and camera are known."""

from dataclasses import replace

import numpy as np
import pytest
from footwork import as_take, ease, squats
from keypoints import SIZE, back_to_front, changed, filmed, unseen

from choreoscope import load_take
from choreoscope.engine.motion.segments import SEGMENT, heading, segment_directions
from choreoscope.engine.motion.series import degrees_between, length, rotate_z
from choreoscope.engine.motion.skeleton import BALL_HEIGHT, JOINT, JOINTS
from choreoscope.engine.motion.visibility import GUESSED
from choreoscope.engine.video.blazepose import OTHER_SIDE
from choreoscope.engine.video.lifting import joints_in_picture, lift_people
from support import danced

LIMBS = [index for name, index in SEGMENT.items() if name.endswith(("arm", "thigh", "shin"))]
FEET = [JOINT["left_foot"], JOINT["right_foot"]]
DANCE = danced(dancer=None).trimmed(0, 6)


def lifted(keypoints):
    return lift_people([keypoints], "take")[0]


def errors(take, truth=DANCE):
    """(frames, segments) degrees, once both face the same way on average. The vertical is left as it was found."""
    mine, true = segment_directions(take.positions), segment_directions(truth.positions)
    turn = np.angle(np.nansum((mine[..., 0] + 1j * mine[..., 1]) * (true[..., 0] - 1j * true[..., 1])))
    return degrees_between(mine, rotate_z(true, turn))


def standing(seconds=3):
    return as_take(np.repeat(squats().positions[:1], 30 * seconds, axis=0))


def moved(take, offset):
    return replace(take, positions=take.positions + np.reshape(offset, (-1, 1, 3)))


@pytest.mark.parametrize(
    ("camera", "roll"),
    [((0, -3.5, 1.2), 0), ((0, -3, 0.15), 0), ((2.5, -3, 2.3), 0), ((-1, 3.5, 1.4), 0), ((0, -3.5, 1.2), 15)],
)
def test_a_dance_is_recovered_level_and_on_the_floor_from_any_camera(camera, roll):
    take = lifted(filmed(DANCE, camera, roll=roll))
    assert take.one_camera and take.cleaned and take.times[0] == 0
    assert np.array_equal(take.confidence == 0, np.isnan(take.positions[..., 0]))
    assert errors(take)[:, LIMBS].mean() < 11
    assert errors(take)[:, SEGMENT["torso"]].mean() < 6
    assert np.median(take.positions[:, FEET, 2].min(axis=1)) == pytest.approx(BALL_HEIGHT, abs=0.03)
    assert np.std(take.positions[:, 0, 2] - DANCE.positions[:, 0, 2]) < 0.025
    assert length(take.viewpoint - camera) < 0.7


def test_the_filmed_mannequin_is_lifted_close_to_what_it_danced(mannequin, dance_video):
    take = load_take(dance_video)
    found = errors(take, mannequin.take)
    assert np.nan_to_num(found[:, LIMBS], nan=45).mean() < 14
    assert found[:, SEGMENT["torso"]].mean() < 7
    assert np.std(take.positions[:, 0] - mannequin.take.positions[:, 0], axis=0).max() < 0.06


@pytest.mark.parametrize("fps", [12, 60])
def test_the_frame_rate_does_not_matter(fps):
    dance = danced(dancer=None, fps=fps).trimmed(0, 6)
    assert errors(lifted(filmed(dance)), dance)[:, LIMBS].mean() < 11


def test_somebody_standing_is_upright_and_stays_put():
    take = lifted(filmed(truth := standing(8), target=(1.2, 0, 1.4)))
    assert errors(take, truth).mean(axis=0)[[SEGMENT["head"], SEGMENT["torso"]]].max() < 6
    assert take.positions[:, 0].std(axis=0).max() < 0.02


def test_a_squat_goes_down_and_does_not_travel():
    take = lifted(filmed(truth := squats()))
    assert np.ptp(take.positions[:, 0, 2]) == pytest.approx(np.ptp(truth.positions[:, 0, 2]), abs=0.07)
    assert take.positions[:, JOINT["left_ankle"]].std(axis=0).max() < 0.03


@pytest.mark.parametrize("camera_height", [0.3, 1.8])
def test_a_jump_leaves_the_floor_and_is_no_step_backwards(camera_height):
    still = standing()
    height = np.maximum(0.3 - 4.9 * (still.times - 1.5) ** 2, 0)
    take = lifted(filmed(moved(still, np.outer(height, (0, 0, 1))), (0, -3.5, camera_height)))
    assert take.positions[45, 0, 2] - take.positions[10, 0, 2] == pytest.approx(0.3, abs=0.05)
    assert np.ptp(take.positions[:, 0, 1]) < 0.1


@pytest.mark.parametrize("way", [(1.2, 0, 0), (0, 1.2, 0)])
def test_travel_is_recovered_across_the_picture_and_in_depth(way):
    take = lifted(filmed(truth := moved(DANCE, np.outer(ease(DANCE.times, 1, 4), way))))
    travel, true = (each.positions[-1, 0] - each.positions[0, 0] for each in (take, truth))
    assert length(travel - true) < 0.25


def test_a_camera_that_nods_does_not_lift_the_dancer():
    still = standing(6)
    take = lifted(filmed(still, target=np.outer(0.15 * np.sin(still.times * 1.5) + 1, (0, 0, 1))))
    assert take.positions[:, 0].std(axis=0).max() < 0.04


def test_a_quick_movement_is_not_smoothed_away():
    still = standing()
    arm, shoulder = [JOINT[f"left_{name}"] for name in ("elbow", "wrist")], still.positions[:, JOINT["left_shoulder"]]
    raised = 0.2 + 1.2 * np.exp(-(((still.times - 1.5) / 0.08) ** 2))
    direction = np.c_[np.sin(raised), 0 * raised, -np.cos(raised)]
    still.positions[:, arm] = shoulder[:, None] + direction[:, None] * [[0.28], [0.53]]
    assert errors(lifted(filmed(still, noise=0)), still)[45, SEGMENT["left_upper_arm"]] < 12


def test_a_child_stands_beside_an_adult_and_not_behind_them():
    child = moved(replace(DANCE, positions=DANCE.positions * 0.7), (1.2, 0, 0))
    takes = lift_people([filmed(each, (0.5, -4, 1.6), (0.5, 0, 1)) for each in (DANCE, child)], "take")
    adult, small = (np.median(take.positions[:, JOINT["head"]], axis=0) for take in takes)
    assert small[2] / adult[2] == pytest.approx(0.7, abs=0.08)
    assert abs(small[1] - adult[1]) < 0.45
    assert (small[0] - adult[0]) / adult[2] == pytest.approx(1.2 / 1.55, rel=0.2)
    assert np.array_equal(takes[0].viewpoint, takes[1].viewpoint)


def test_a_partner_who_is_lifted_leaves_the_floor():
    still = standing(8)
    up = 0.7 * (ease(still.times, 2, 3) - ease(still.times, 5, 6))
    takes = lift_people([filmed(each) for each in (still, moved(still, np.c_[0 * up + 0.7, 0 * up, up]))], "take")
    base, flyer = (take.positions[120, 0] - take.positions[20, 0] for take in takes)
    assert length(base) < 0.06 and length(flyer - (0, 0, 0.7)) < 0.25


def test_a_mirrored_picture_gives_the_mirrored_take():
    def mirror(points, world, visibility):
        return points[:, OTHER_SIDE] * (-1, 1) + (SIZE[0], 0), world[:, OTHER_SIDE] * (-1, 1, 1), visibility

    keypoints = filmed(DANCE, (1, -3.5, 1.2))
    np.testing.assert_allclose(
        lifted(changed(keypoints, slice(None), mirror)).positions, lifted(keypoints).mirrored().positions, atol=1e-3
    )


@pytest.mark.parametrize("frames", [np.r_[:20], np.r_[60:120], np.r_[150:181], np.r_[40:90:2, 100:103]])
def test_front_and_back_are_put_right(frames):
    keypoints = filmed(DANCE)
    take = lifted(reversed_ := changed(keypoints, frames, back_to_front))
    assert errors(take)[frames][:, LIMBS].mean() < 13
    assert take.confidence[frames].max() < 1
    assert f"Swapped the left and right sides back in {len(frames)} frame(s)." in take.notes
    np.testing.assert_allclose(joints_in_picture(reversed_), joints_in_picture(keypoints))


def test_a_reversal_that_hides_in_a_turn_is_not_judged():
    still = standing(6)
    turn = np.pi / 2 * np.exp(-(((still.times - 2) / 0.4) ** 2))
    truth = replace(still, positions=rotate_z(still.positions, turn[:, None]))
    take = lifted(changed(filmed(truth), slice(60, 120), back_to_front))
    judged = take.confidence[:, JOINT["left_shoulder"]] > GUESSED
    assert errors(take, truth)[judged, SEGMENT["shoulders"]].max() < 45
    assert judged[:40].all()


def test_exchanged_legs_are_put_right():
    def exchange(*arrays):
        return [each[:, [*range(25), *OTHER_SIDE[25:]]] for each in arrays]

    keypoints = filmed(squats())
    np.testing.assert_allclose(
        joints_in_picture(changed(keypoints, slice(30, 38), exchange)), joints_in_picture(keypoints)
    )


@pytest.mark.parametrize("turns_a_second", [0.3, 1, 2.5])
def test_a_real_spin_is_left_alone(turns_a_second):
    turn = 2 * np.pi * turns_a_second * DANCE.times
    take = lifted(filmed(replace(DANCE, positions=rotate_z(DANCE.positions, turn[:, None]))))
    assert not any("Swapped" in note for note in take.notes)
    assert np.ptp(heading(segment_directions(take.positions))) == pytest.approx(turn[-1], abs=0.7)


def test_legs_beyond_the_picture_are_untracked_and_the_rest_stands_at_its_height():
    take = lifted(filmed(truth := standing(), (0, -1.6, 1.3), (0, 0, 1.3)))
    assert not {"left_knee", "right_ankle", "left_foot"} & set(take.joints)
    assert errors(take, truth)[:, SEGMENT["torso"]].mean() < 8
    assert np.median(take.positions[:, 0, 2]) == pytest.approx(0.92, abs=0.12)


def test_hips_beyond_the_picture_are_drawn_but_not_judged():
    take = lifted(filmed(standing(), (0, -1.0, 1.5), (0, 0, 1.5)))
    assert (take.confidence[:, [JOINT["pelvis"], JOINT["left_hip"]]] == GUESSED).all()
    assert (take.confidence[:, JOINT["left_shoulder"]] == 1).all()


def test_a_hidden_arm_is_only_a_guess_even_across_a_short_gap():
    keypoints = filmed(DANCE)
    keypoints.visibility[30:90, [13, 15]] = 0.1
    wrist = lifted(changed(keypoints, slice(50, 53), unseen)).confidence[:, JOINT["left_wrist"]]
    assert (wrist[35:85] == GUESSED).all() and (wrist[95:] == 1).all()


def test_a_long_gap_stays_a_gap_and_nothing_is_carried_across_it():
    still = standing(4)
    truth = moved(still, np.outer(still.times > 2, (1, 1.5, 0)))
    take = lifted(changed(filmed(truth), slice(50, 70), unseen))
    assert not take.confidence[50:70].any()
    assert max(take.positions[part, 0].std(axis=0).max() for part in (slice(50), slice(70, None))) < 0.03


@pytest.mark.parametrize("seed", range(12))
def test_any_scrap_of_tracking_lifts_without_a_warning(seed):
    random = np.random.default_rng(seed)
    dance = DANCE.trimmed(0, [0, 1, 2, 4, 12, 40][seed % 6] / 30)
    people = [
        changed(filmed(dance, noise=noise), random.random(len(dance)) < random.choice([0, 0.5, 0.9, 1]), unseen)
        for noise in (1, 30)
    ]
    with np.errstate(divide="raise", over="raise"):
        takes = lift_people(people, "take")
    for take, person in zip(takes, people, strict=True):
        assert np.array_equal(take.confidence > 0, np.isfinite(take.positions).all(axis=2))
        assert np.isfinite(take.viewpoint).all()
        assert joints_in_picture(person).shape == (len(dance), len(JOINTS), 2)
