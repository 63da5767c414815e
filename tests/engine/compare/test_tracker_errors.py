"""What a tracker invents is grey and not judged, in the standard as in the take."""

from dataclasses import replace

import numpy as np
import pytest

from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.compare.similarity import similarity_matrix
from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import load_take
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.motion.segments import SEGMENT
from choreoscope.engine.motion.series import rotate_z
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.motion.take import Take
from support import CRANE, danced, hidden, recorded, standard

SPAN, MIDDLE = slice(90, 150), 120
IN_FRONT = np.array([0, -2.5, 1.0])


def place(take, frames, joint, after, offset):
    take.positions[frames, JOINT[joint]] = take.positions[frames, JOINT[after]] + offset


def behind_the_back(take):
    place(take, SPAN, "left_elbow", "left_shoulder", (-0.08, 0.2, -0.2))
    place(take, SPAN, "left_wrist", "left_elbow", (-0.2, 0.1, -0.1))
    return replace(take, viewpoint=IN_FRONT)


def folded_knee(take):
    thigh = take.positions[SPAN, JOINT["left_hip"]] - take.positions[SPAN, JOINT["left_knee"]]
    place(take, SPAN, "left_ankle", "left_knee", thigh + np.array([0, 0.05, 0]))
    return take


def through_the_chest(take):
    place(take, SPAN, "left_elbow", "left_shoulder", (-0.27, 0, -0.05))
    return take


def shaking(take):
    noise = np.random.default_rng(0).normal(0, 0.04, (60, 3))
    place(take, SPAN, "left_wrist", "left_elbow", noise + np.array([0, -0.25, 0]))
    return take


@pytest.mark.parametrize(
    ("spoil", "segment"),
    [
        (behind_the_back, "left_forearm"),
        (folded_knee, "left_shin"),
        (through_the_chest, "left_upper_arm"),
        (shaking, "left_forearm"),
    ],
)
def test_an_invention_is_grey_in_the_take_and_in_the_standard(spoil, segment):
    spoilt_standard = make_template([spoil(danced(CRANE, dancer=None))], "spoilt")
    for result in (compare(spoil(danced(CRANE)), standard(CRANE)), compare(danced(CRANE), spoilt_standard)):
        assert (result.corrections, result.score > 90) == ((), True)
        assert np.isnan(result.excess[MIDDLE, SEGMENT[segment]])
        assert np.isfinite(result.excess[MIDDLE, SEGMENT["right_forearm"]])


@pytest.mark.parametrize("viewpoint", [None, IN_FRONT * (1, -1, 1)])
def test_an_arm_behind_the_back_is_judged_when_it_was_seen(viewpoint):
    result = compare(replace(behind_the_back(danced(CRANE)), viewpoint=viewpoint), standard(CRANE))
    assert result.corrections[0].part == "left_arm"


def test_a_limb_that_the_tracker_has_not_found_yet_is_not_judged():
    take = danced(CRANE)
    place(take, slice(24), "right_knee", "right_hip", (-0.2, -0.35, -0.1))
    place(take, slice(24), "right_ankle", "right_knee", (0, 0, -0.4))
    result = compare(take, standard(CRANE))
    assert (result.corrections, np.isnan(result.excess[:24, SEGMENT["right_thigh"]]).all()) == ((), True)


def test_a_take_that_was_hardly_seen_gets_no_score_and_no_blame():
    take = danced(CRANE)
    limbs = [index for name, index in JOINT.items() if name.endswith(("elbow", "wrist", "knee", "ankle"))]
    take.positions[:, limbs], take.confidence[:, limbs] = np.nan, 0
    result = compare(take, standard(CRANE))
    assert (result.score, result.corrections, np.isnan(result.excess).all()) == (None, (), True)
    assert "Record it again" in result.notes[0]


def test_a_take_keeps_the_sensors_place_wherever_it_goes(tmp_path):
    take = load_take(recorded(tmp_path / "kinect.csv", CRANE))
    assert take.viewpoint[1] < -1.5 and take.viewpoint[2] > 0.3
    write_take(take, tmp_path / "kept.csv")
    write_take(take, tmp_path / "capture.bvh")
    for same in (load_take(tmp_path / "kept.csv"), Take.unpack(take.pack()), take.mirrored().mirrored().trimmed(1)):
        np.testing.assert_allclose(same.viewpoint, take.viewpoint, atol=1e-3)
    assert load_take(tmp_path / "capture.bvh").viewpoint is None


def without(take, *ends):
    joints = [index for name, index in JOINT.items() if name.endswith(ends)]
    take.positions[:, joints], take.confidence[:, joints] = np.nan, 0
    return take


def test_a_take_that_never_shows_the_parts_that_matter_has_no_score():
    take, legs = without(danced(CRANE), "knee", "ankle", "foot"), ("left_leg", "right_leg")
    for result in (
        compare(take, replace(standard(CRANE), parts=legs)),
        compare(danced(CRANE), replace(make_template([take], "top"), parts=legs)),
    ):
        assert (result.score, result.corrections) == (None, ())


def test_a_standard_with_no_limbs_is_refused():
    with pytest.raises(Refusal, match="no arm or leg"):
        make_template([without(danced(CRANE), "elbow", "wrist", "knee", "ankle", "foot")], "trunk")


def test_a_take_with_no_limbs_does_not_cost_the_class_its_similarity_matrix():
    seen = [danced(CRANE), danced(CRANE, dancer=1)]
    scores = similarity_matrix([*seen, without(danced(CRANE), "elbow", "wrist", "knee", "ankle", "foot")])
    np.testing.assert_allclose(scores[:2, :2], similarity_matrix(seen))


def test_nothing_is_judged_while_a_sensor_crushes_and_turns_the_trunk():
    take, lines = (
        danced(CRANE),
        [JOINT[f"{side}_{joint}"] for joint in ("shoulder", "hip") for side in ("left", "right")],
    )
    middle, frames = take.positions[100:125, [JOINT["pelvis"]]] * (1, 1, 0), np.ix_(range(100, 125), lines)
    take.positions[frames] = middle + rotate_z(take.positions[frames] - middle, 1.5) * (0.5, 0.5, 1)
    result = compare(take, standard(CRANE))
    assert (result.corrections, np.isnan(result.degrees[100:125]).all(), result.score > 90) == ((), True, True)


def test_a_note_says_when_it_is_the_standard_that_was_poorly_tracked():
    whole, patchy = danced(), hidden(danced(seed=1), "elbow", "wrist", "left_knee", "left_ankle")
    results = [compare(take, make_template([other], "x")) for take, other in ((whole, patchy), (patchy, whole))]
    assert [each.seen < 0.7 for each in results] == [True, True]
    assert ["Record the standard again" in " ".join(each.notes) for each in results] == [True, False]


@pytest.mark.parametrize("in_the_standard", [False, True])
def test_a_hip_line_that_shakes_is_not_corrected_and_one_that_is_really_turned_is(in_the_standard):
    def faults(jitter):
        take, hips = danced(CRANE), [JOINT["left_hip"], JOINT["right_hip"]]
        turns = np.radians(55 + np.random.default_rng(0).normal(0, jitter, len(take))) * (np.abs(take.times - 4) < 2)
        middle = take.positions[:, hips].mean(axis=1, keepdims=True)
        take.positions[:, hips] = middle + rotate_z(take.positions[:, hips] - middle, turns[:, None])
        take, other = (danced(CRANE), take) if in_the_standard else (take, danced(CRANE))
        return [each.subject for each in compare(take, make_template([other], "x")).corrections]

    assert ("hips" in faults(0), "hips" in faults(8)) == (True, False)
