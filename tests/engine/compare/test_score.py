"""Colours, corrections and score tell one story, and a standard's scale can be anchored."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.compare.anchoring import anchor_on_grades
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.doubts import find_doubts
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.compare.template import Place, Template
from choreoscope.engine.errors import Refusal
from choreoscope.engine.jobs.standards import with_settings_of
from choreoscope.engine.motion import quaternions
from choreoscope.engine.motion.segments import SEGMENT
from choreoscope.engine.motion.skeleton import JOINTS, PARTS
from choreoscope.engine.sample import Fault, choreography
from support import CRANE, HIP_HOP, danced, frames_of, standard

PHRASES = list(choreography(HIP_HOP).phrases)
faults = st.builds(
    Fault,
    st.sampled_from(["lower", "straighten", "lean"]),
    st.floats(0, 50),
    st.sampled_from(PHRASES),
    st.sampled_from(["left_arm", "right_arm"]),
)


def held_out(take, root, ends, degrees):
    """One limb swung about the forward axis for the whole take."""
    pivot, joints = take.positions[:, [JOINTS.index(root)]], [JOINTS.index(name) for name in ends]
    turn = quaternions.from_axis_angle(np.array([0.0, 1, 0]), np.radians(np.array(degrees)))
    take.positions[:, joints] = pivot + quaternions.rotate(turn, take.positions[:, joints] - pivot)
    return take


def wide_leg(degrees, **who):
    return held_out(danced(CRANE, **who), "right_hip", ("right_knee", "right_ankle", "right_foot"), degrees)


@given(st.lists(faults, max_size=4), st.integers(0, 4))
def test_colours_corrections_and_score_agree_and_the_points_add_up(mistakes, dancer):
    result = compare(danced(HIP_HOP, *mistakes, dancer=dancer), replace(standard(), beat=None))
    coloured = np.nanmax(result.excess) > 0
    assert coloured == any(each.kind not in ("timing", "tempo") for each in result.corrections)
    assert coloured or result.score >= 80
    assert sum(result.lost.values()) == pytest.approx(100 - result.score, abs=0.1)
    assert sum(each.lost for each in result.phrase_marks) == pytest.approx(100 - result.score, abs=0.1)


@pytest.mark.parametrize("takes", [1, 5])
def test_a_fault_that_lasts_the_whole_take_is_no_habit(takes):
    template = make_template([danced(CRANE, dancer=each) for each in range(1, takes + 1)], "crane")
    result = compare(wide_leg(30), template)
    assert (result.corrections[0].cue, result.score < 80) == ("Bring the right leg in", True)
    assert result.corrections[0].points == pytest.approx(result.lost["right_leg"], abs=3)


def test_too_small_a_movement_is_said_to_be_that():
    take = danced("Pole figure-of-eight")
    arm = [JOINTS.index(f"left_{name}") for name in ("elbow", "wrist", "hand")]
    reach = take.positions[:, arm] - take.positions[:, [JOINTS.index("left_shoulder")]]
    take.positions[:, arm] -= 0.8 * (reach - reach.mean(axis=0))
    cues = [each.cue for each in compare(take, standard("Pole figure-of-eight")).corrections]
    assert "Move the left arm more fully" in cues


def test_an_odd_take_is_named_and_left_out():
    takes = [*(danced(CRANE, dancer=each) for each in range(4)), replace(wide_leg(50), name="Odd")]
    template = make_template(takes, "crane")
    assert (template.take_count, template.take.notes[0].startswith("Odd: its right leg is")) == (4, True)
    assert compare(wide_leg(35), template).corrections[0].part == "right_leg"


def test_grades_move_the_scale_toward_the_teachers():
    takes = [danced(CRANE, Fault("lower", size, "Crane stance"), dancer=1) for size in (18, 22, 26)]
    before = np.mean([compare(take, standard(CRANE)).score for take in takes])
    kind, stern = (anchor_on_grades(standard(CRANE), [(take, grade) for take in takes]) for grade in (100, 70))
    scores = [np.mean([compare(take, Template.unpack(each.pack())).score for take in takes]) for each in (kind, stern)]
    assert scores[0] > before + 2 and scores[1] < before - 2
    with pytest.raises(Refusal, match="needs 3 graded takes"):
        anchor_on_grades(standard(CRANE), [(takes[0], 50)])


@pytest.mark.parametrize("mirror", [False, True])
def test_where_the_whole_class_differs_the_standard_is_doubted_and_can_be_unjudged(mirror):
    slip = Fault("lower", 40, "Leg raise", "left_arm")
    template = make_template([danced(HIP_HOP, slip, dancer=None)], "slip")
    takes = [danced(dancer=each).mirrored() if mirror else danced(dancer=each) for each in range(5)]
    (doubt,) = find_doubts(template, [compare(take, template) for take in takes])
    assert (doubt.place.part, doubt.differing, doubt.total) == ("left_arm", 5, 5)
    assert doubt.place[1:] == pytest.approx(choreography(HIP_HOP).phrases["Leg raise"], abs=0.7)
    mended = Template.unpack(replace(template, unjudged=(doubt.place,)).pack())
    assert [compare(take, mended).corrections for take in takes] == [()] * 5


@given(st.sampled_from(PARTS), st.floats(0, 12), st.floats(0, 15))
def test_an_unjudged_place_never_lowers_a_score_or_counts_as_untracked(part, start, seconds):
    take = danced(HIP_HOP, Fault("lower", 40, "Leg raise"), Fault("lean", 25, "Squat"))
    place = Place(part, start, start + seconds)
    before, after = compare(take, standard()), compare(take, replace(standard(), unjudged=(place,)))
    assert (after.score >= before.score - 0.01, after.seen, after.notes) == (True, before.seen, before.notes)


def test_grades_on_another_scale_are_refused():
    with pytest.raises(Refusal, match="what the grades are out of"):
        anchor_on_grades(standard(), [(danced(dancer=each), 9) for each in range(3)])


def test_one_students_fault_casts_no_doubt():
    takes = [danced(HIP_HOP, Fault("lower", 40 * (each < 2), "Leg raise"), dancer=each) for each in range(5)]
    assert find_doubts(standard(), [compare(take, standard()) for take in takes]) == []


def test_a_limb_is_never_coloured_further_out_than_it_is_at_that_moment():
    take = danced("Pole figure-of-eight", dancer=None)
    arm = [JOINTS.index(f"left_{name}") for name in ("elbow", "wrist", "hand")]
    wrong = held_out(danced("Pole figure-of-eight", dancer=None), "left_shoulder", ("left_elbow", "left_wrist"), 60)
    recurring = np.flatnonzero(np.arange(len(take)) % 60 < 30)
    take.positions[np.ix_(recurring, arm)] = wrong.positions[np.ix_(recurring, arm)]
    colours = compare(take, standard("Pole figure-of-eight")).excess[:, SEGMENT["left_upper_arm"]]
    assert np.nanmedian(colours[75::60]) > 15
    assert np.nanmedian(colours[45::60]) < 3


def test_a_fault_costs_more_in_a_take_that_is_far_out_all_over():
    near, far = wide_leg(30), wide_leg(30)
    for side, degrees in (("left", 22), ("right", -22)):
        held_out(far, f"{side}_shoulder", (f"{side}_elbow", f"{side}_wrist"), degrees)
    costs = [-np.log(compare(take, standard(CRANE)).part_marks[-1].score / 100) for take in (near, far)]
    assert costs[1] > 1.3 * costs[0] > 0


def test_standing_still_is_not_the_dance():
    result = compare(frames_of(danced(HIP_HOP), [0] * 300), standard())
    assert ([each.kind for each in result.corrections], result.repetitions) == (["other_movement"], ())


def test_a_remade_standard_keeps_a_scale_from_grades_but_not_one_from_its_old_takes():
    old, new = replace(standard(CRANE), leniency=2), standard(CRANE)
    graded = Template.unpack(replace(old, matches_grades=True).pack())
    assert (with_settings_of(old, new).leniency, with_settings_of(graded, new).leniency) == (0, 2)
