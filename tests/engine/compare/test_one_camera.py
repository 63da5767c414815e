"""Takes whose depth is a guess: from video, and from flat files of keypoints. All are synthetic."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.compare.template import Template
from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import from_arrays
from choreoscope.engine.motion.series import rotate_z
from choreoscope.engine.motion.skeleton import JOINT, JOINTS
from choreoscope.engine.sample import Fault
from choreoscope.engine.video.lifting.flat import with_depth
from support import CRANE, HIP_HOP, danced, standard

IN_FRONT = np.array([0, -4.0, 1.0])
LOW_ARM = Fault("lower", 45, "Crane stance")


def filmed(take, degrees=0):
    return replace(take, one_camera=True, viewpoint=rotate_z(IN_FRONT, np.radians(degrees)))


def arm_swung(take, axis, degrees):
    """The left arm, turned about its shoulder toward the camera (axis 1) or across the picture (axis 0)."""
    arm, shoulder = [JOINT["left_elbow"], JOINT["left_wrist"]], take.positions[:, [JOINT["left_shoulder"]]]
    positions, hanging = take.positions.copy(), np.zeros(3)
    hanging[[axis, 2]] = np.sin(np.radians(degrees)) * (1, -1)[axis], -np.cos(np.radians(degrees))
    positions[:, arm] = shoulder + np.outer([0.28, 0.53], hanging)
    return replace(take, positions=positions)


def flat(take):
    names = [name for name in JOINTS if name.endswith(("head", "shoulder", "elbow", "wrist", "hip", "knee", "ankle"))]
    rays = take.positions[:, [JOINT[name] for name in names]] - IN_FRONT
    return from_arrays(rays[..., ::2] / rays[..., 1:2] * (1000, -1000) + (640, 360), names, fps=30)


@pytest.mark.parametrize(("axis", "camera", "corrected"), [(1, 0, False), (0, 0, True), (1, 80, True)])
def test_a_small_error_counts_across_the_picture_and_not_in_depth(axis, camera, corrected):
    template = make_template([arm_swung(danced(CRANE, dancer=None), 0, 0)], "still arm")
    take = arm_swung(danced(CRANE), axis, 20)
    assert [each.part for each in compare(take, template).corrections] == ["left_arm"]
    assert [each.part for each in compare(filmed(take, camera), template).corrections] == ["left_arm"] * corrected


def test_a_large_error_counts_in_depth_too_whichever_was_filmed():
    right, wrong = arm_swung(danced(CRANE, dancer=None), 0, 0), arm_swung(danced(CRANE), 1, 65)
    for take, model in ((filmed(wrong), right), (wrong, filmed(right)), (filmed(wrong), filmed(right))):
        assert compare(take, make_template([model], "still arm")).corrections[0].part == "left_arm"


@given(st.floats(-180, 180))
def test_turning_the_dancer_and_the_camera_together_changes_nothing(degrees):
    take = filmed(arm_swung(danced(CRANE), 1, 30), 20)
    turned = take.rotated(rotate_z(np.eye(3), np.radians(degrees)).T)
    assert compare(turned, standard(CRANE)).score == pytest.approx(compare(take, standard(CRANE)).score, abs=0.5)


@pytest.mark.parametrize(("degrees", "said"), [(15, False), (90, True), (175, False)])
def test_a_camera_far_round_from_the_standards_is_mentioned(degrees, said):
    template = make_template([filmed(danced(CRANE, dancer=dancer)) for dancer in (None, 1)], "crane")
    notes = compare(filmed(danced(CRANE), degrees), Template.unpack(template.pack())).notes
    assert any("round from the standard's" in note and "left arm" in note for note in notes) == said


def test_a_selfie_cameras_mirror_image_loses_nothing_and_is_mentioned():
    take = filmed(danced(HIP_HOP))
    plain, selfie = (compare(each, standard()) for each in (take, take.mirrored()))
    assert selfie.score == pytest.approx(plain.score, abs=1)
    assert [any("selfie" in note for note in each.notes) for each in (plain, selfie)] == [False, True]


@pytest.mark.parametrize("as_standard", [lambda take: take, flat], ids=["3D standard", "flat standard"])
def test_flat_keypoints_are_judged_in_the_picture(as_standard):
    template = make_template([as_standard(danced(CRANE, dancer=None))], "crane")
    right, wrong = (compare(flat(danced(CRANE, *faults)), template) for faults in ((), (LOW_ARM,)))
    assert (right.score > 80, right.corrections) == (True, ())
    assert (wrong.corrections[0].part, wrong.corrections[0].direction) == ("left_arm", "low")


def test_guessing_a_depth_leaves_the_picture_alone_and_other_analyses_still_need_3d():
    take = flat(danced(CRANE))
    np.testing.assert_array_equal(with_depth(take).positions[..., ::2], take.positions[..., ::2])
    with pytest.raises(Refusal, match="needs 3D"):
        take.require_analysable()
