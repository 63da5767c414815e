"""Synthetic teams with known faults, and the laws that a team's result must keep."""

import base64
import io
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageColor

from choreoscope import Group, Refusal, TeamComparison, Template, compare, compare_team, make_team_template
from choreoscope.engine.classroom.key_frames import worst_frame
from choreoscope.engine.classroom.pages.student import student_page
from choreoscope.engine.classroom.results import StudentResult
from choreoscope.engine.compare.judge.faults import Fault as JudgedFault
from choreoscope.engine.compare.poses import poses_of
from choreoscope.engine.compare.result import Correction
from choreoscope.engine.film.look import GHOST, member_colour
from choreoscope.engine.film.team.own_place import OTHERS, Membership
from choreoscope.engine.formats.sheet import SheetRow
from choreoscope.engine.motion.segments import segment_directions
from choreoscope.engine.motion.series import degrees_between, rotate_z
from choreoscope.engine.motion.skeleton import JOINT, SIDES
from choreoscope.engine.reports.palette import LATENESS, UNKNOWN, rgb
from choreoscope.engine.sample import Fault
from choreoscope.engine.studio.review.feedback import apply_review
from choreoscope.engine.studio.review.remarks import Remark, Review
from choreoscope.engine.studio.review.team import review_cues
from choreoscope.engine.teams.lags import measure_lag
from choreoscope.engine.teams.members import _is_shared
from choreoscope.engine.teams.result import Cue
from support import CRANE, HIP_HOP, danced, frames_of, late, lion_pair, standard

NAMES = ("Ana", "Bo", "Cy", "Di")
ARM = ("elbow", "wrist", "hand", "tip", "thumb")


@cache
def soloist(number, fps=30):
    return danced(HIP_HOP, dancer=number, fps=fps).trimmed(0, 6)


def moved(take, x, y=0.0):
    return replace(take, positions=take.positions + np.stack(np.broadcast_arrays(x, y, 0), -1).reshape(-1, 1, 3))


def row(lags=(0, 0, 0), astray=(0, 0), who=0, first=0, apart=1.5, fps=30):
    """A row in unison, of which `who` goes `astray` by the third second."""
    takes = [late(soloist(first + place, fps), lag) for place, lag in enumerate(lags)]
    shares = [np.clip(take.times - 2, 0, 1) * (place == who) for place, take in enumerate(takes)]
    return [moved(takes[at], at * apart + astray[0] * share, astray[1] * share) for at, share in enumerate(shares)]


@cache
def row_standard(lags=(0, 0, 0)):
    return make_team_template(Group.of(row(lags, first=4)), "Row")


def judged(takes, template=None, **settings):
    return compare_team(Group.of(takes), template, **settings)


def called(result):
    return [str(cue.called(NAMES)) for cue in result.cues]


def faulty(fps=30):
    return row((0, 0, 0.27), (0, 1.0), fps=fps)


@cache
def faulty_result(has_standard=True):
    return judged(faulty(), row_standard() if has_standard else None)


@pytest.mark.parametrize("has_standard", [True, False])
def test_a_good_team_is_left_alone_and_a_faulty_one_is_told_by_name(has_standard):
    good, bad = judged(row(), row_standard() if has_standard else None), faulty_result(has_standard)
    assert not good.cues and min(good.score, good.unison, good.formation) > 90
    assert sorted(called(bad)) == ["Ana: Come forward", "Cy: Move sooner"]
    assert [each.lag for each in bad.members] == pytest.approx([0, 0, 0.27], abs=0.04)
    assert bad.members[0].comparison.corrections[0].size == pytest.approx(1, abs=0.15)
    assert bad.unison < 70 and bad.formation < 80 and bad.members[1].comparison.score > 90
    for each in bad.members:
        assert each.comparison.score + sum(each.comparison.lost.values()) == pytest.approx(100, abs=0.1)


def test_a_members_own_page_shows_their_place_from_above_as_they_face():
    takes = [replace(take, positions=rotate_z(take.positions, 2.0)) for take in faulty()]
    result = judged(takes, template := row_standard())
    own = StudentResult(
        SheetRow(Path("a.csv"), "Ana"), takes[0], template.role_templates[0], result.members[0].comparison, None
    )
    page = student_page([replace(own, membership=Membership(result, 0, takes[0]))], "en").decode()
    assert "Come forward" in page and "you are the arrow" in page and "standard is on the left" not in page
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(re.search('jpeg;base64,([^"]+)', page)[1]))), float)
    arrow, ring, others = (
        np.median(np.argwhere(np.abs(pixels - ImageColor.getrgb(colour)).max(axis=2) < 12), axis=0)
        for colour in (member_colour(0), GHOST, OTHERS)
    )
    assert ring[0] < arrow[0] - 50 and others[1] < arrow[1] - 100  # Her mark is ahead, and the row is to her left.


def test_being_late_or_out_of_place_is_among_the_cues_replayed_however_dear_the_limbs_are():
    kinds = ["shape"] * 4 + ["formation", "timing", "timing"]
    cues = [Cue((0,), kind, "", "", 0, 1, points=20 - 3 * at) for at, kind in enumerate(kinds)]
    result = replace(faulty_result(), cues=tuple(cues)).with_prop("", [])
    assert list(map(cues.index, result.cues)) == [0, 4, 5, 1, 2, 3, 6]


def test_lateness_is_pictured_where_the_dance_moves_most():
    take, role, late_one = faulty()[2], row_standard().role_templates[2], faulty_result().members[2].comparison
    (correction,) = (each for each in late_one.corrections if each.kind == "timing")
    directions = segment_directions(take.positions)
    change = degrees_between(directions[8:], directions[:-8]).sum(axis=1)  # Cy is 8 frames late.
    assert change[worst_frame(take, role, late_one, correction)] > np.quantile(change, 0.9)


def test_no_lag_has_the_grey_of_one_that_cannot_be_told():
    assert np.linalg.norm(LATENESS.colours(np.linspace(-1, 1, 401)) - rgb(UNKNOWN), axis=1).min() > 0.3


@settings(max_examples=2)
@given(st.permutations(range(3)), st.floats(0.5, 6), st.tuples(st.floats(-9, 9), st.floats(-9, 9)), st.floats(0.6, 1.2))
def test_nothing_depends_on_the_order_of_bodies_the_sensors_place_or_the_dancers_size(order, turn, shift, size):
    takes = [moved(replace(take, positions=size * rotate_z(take.positions, turn)), *shift) for take in faulty()]
    for has_standard in (True, False):
        usual = faulty_result(has_standard)
        result = judged([takes[each] for each in order], row_standard() if has_standard else None)
        assert [each.role for each in result.members] == [usual.members[each].role for each in order]
        assert [each.lag for each in result.members] == pytest.approx([usual.members[e].lag for e in order], abs=0.01)
        assert sorted(cue.called([NAMES[each] for each in order]) for cue in result.cues) == sorted(called(usual))
        assert (result.score, result.unison, result.formation) == pytest.approx(
            (usual.score, usual.unison, usual.formation), abs=1.5
        )


def test_partners_may_have_any_frame_rates():
    result, usual = judged([faulty(fps)[at] for at, fps in enumerate((15, 60, 25))], row_standard()), faulty_result()
    assert sorted(called(result)) == sorted(called(usual)) and len(result.times) == len(result.in_unison) == 361
    assert [each.lag for each in result.members] == pytest.approx([each.lag for each in usual.members], abs=0.03)


def test_a_larger_room_costs_nothing_but_one_gap_does():
    wide = judged(row(apart=2.4), row_standard())
    assert not wide.cues and wide.formation > 95 and "put down to the room" in wide.notes[0]
    assert called(judged(row(astray=(1, 0), who=2), row_standard())) == ["Cy: Close up to your right"]


def test_a_team_that_waits_and_slows_as_one_is_in_unison():
    takes = [frames_of(take, np.zeros(40, int), np.arange(0, len(take) - 1, 0.9).astype(int)) for take in row()]
    result = judged(takes, row_standard())
    assert max(abs(each.lag) for each in result.members) < 0.04 and result.unison > 90
    assert np.isnan(result.moments[:10]).all() and all(not cue.who for cue in result.cues)


def test_a_wave_is_meant_and_whoever_is_late_on_it_is_not():
    wave, spoilt = (0, 0.2, 0.4, 0.6), row((0, 0.2, 0.67, 0.6))
    for template in (row_standard(wave), None):
        result = judged(spoilt, template)
        assert called(result) == ["Cy: Move sooner"] and result.wave.order == (0, 1, 2, 3)
        assert result.wave.step == pytest.approx(0.2, abs=0.05)
    assert judged(spoilt, wave=False).wave is None
    assert called(judged(row((0, 0, 0, 0)), row_standard(wave))) == ["Everybody: Let the wave reach you first"]


def test_a_standards_own_small_lag_is_not_taken_as_meant():
    assert abs(judged(row(), row_standard((0, 0.13, 0))).members[1].lag) < 0.04


def test_the_teacher_can_correct_a_role_and_dancers_may_be_missing_or_extra():
    takes = row()
    swapped = compare_team(Group.of(takes, roles=["3", "", ""]), row_standard())
    assert swapped.members[0].role_name == "3" and any(cue.kind == "formation" for cue in swapped.cues)
    with pytest.raises(Refusal, match="Row has no role called Head"):
        compare_team(Group.of(takes, roles=["Head", "", ""]), row_standard())
    assert "Nobody dances these roles" in judged(takes[:2], row_standard()).notes[0]
    onlooker = moved(frames_of(danced(CRANE), np.zeros(len(takes[0]), int)), 1, 4)
    result = judged([onlooker, *takes], row_standard())
    assert [each.role for each in result.members] == [None, 0, 1, 2] and not result.cues
    assert result.notes == ("The standard has 3 roles for these 4 dancers. Those with no role are not scored.",)


def test_a_dancer_who_leaves_the_picture_is_not_blamed():
    takes = row()
    positions, confidence = takes[1].positions.copy(), takes[1].confidence.copy()
    positions[60:110], confidence[60:110] = np.nan, 0
    result = judged([takes[0], replace(takes[1], positions=positions, confidence=confidence), takes[2]], row_standard())
    assert not result.cues and np.isnan(result.lags[65:105, 1]).all() and np.isnan(result.marks[65:105, 1]).all()


def test_one_on_the_wrong_side_is_told_and_a_whole_mirrored_team_is_not():
    takes = row()
    takes[2] = moved(soloist(2).mirrored(), 3)
    assert "Cy: Dance it on the other side" in called(judged(takes, row_standard()))
    result = judged([each.mirrored() for each in row()], row_standard())
    assert result.mirrored and not result.cues


def stepping(number, lag=0.0, other_foot=False, free_arms=False):
    """Four seconds of a step that changes feet twice a second, cut from a longer run of it."""
    take = danced(CRANE, dancer=number)
    ankles = take.positions[:, [JOINT["left_ankle"], JOINT["right_ankle"]], 2]
    take = frames_of(take, np.full(120, np.ptp(ankles, axis=1).argmax()))
    one, other = (each.positions - each.positions[:, :1] * (1, 1, 0) for each in (take, take.mirrored()))
    share = 0.5 + np.sin(2 * np.pi * (take.times - lag))[:, None, None] * (-0.5 if other_foot else 0.5)
    positions = share * one + (1 - share) * other
    for side in SIDES if free_arms else ():
        arm = [index for name, index in JOINT.items() if name.startswith(side) and name.endswith(ARM)]
        shoulder, turn = positions[:, [JOINT[f"{side}_shoulder"]]], 1.4 * np.sin((1.7 + number) * take.times)
        positions[:, arm] = shoulder + rotate_z(positions[:, arm] - shoulder, turn[:, None])
    return moved(replace(take, positions=positions), 1.5 * number)


@pytest.mark.parametrize("has_standard", [True, False])
def test_leading_with_the_other_foot_is_not_being_half_a_step_late(has_standard):
    template = make_team_template(Group.of([stepping(at) for at in range(5)]), "Step") if has_standard else None
    result = judged([stepping(at, 0.27 * (at == 4), other_foot=at <= has_standard) for at in range(5)], template)
    assert [each.lag for each in result.members] == pytest.approx([0, 0, 0, 0, 0.27], abs=0.04)
    assert [cue.who for cue in result.cues if cue.kind == "timing"] == [(4,)]
    assert np.nanmedian(np.abs(result.moments - result.times)) < 0.05


def test_a_whole_team_on_the_other_foot_keeps_the_standards_clock():
    template = make_team_template(Group.of([stepping(at) for at in range(2)]), "Step")
    result = judged([stepping(at, other_foot=True) for at in range(2)], template)
    assert result.mirrored and np.nanmedian(np.abs(result.moments - result.times)) < 0.05


def test_those_who_share_only_their_steps_are_held_against_each_other():
    result = judged([stepping(at, 0.27 * (at == 0), free_arms=True) for at in range(3)], None)
    assert [each.lag for each in result.members] == pytest.approx([0.27, 0, 0], abs=0.05) and not result.wave


def test_three_on_mixed_feet_with_the_middle_one_late_are_no_wave():
    assert not judged([stepping(at, 0.25 * (at == 1), other_foot=at == 2) for at in range(3)], None).wave


def test_somebody_who_falls_behind_halfway_is_named_for_that_half():
    lag = 0.27 * np.clip(np.arange(120) / 15 - 3, 0, 1)
    result = judged([stepping(at, lag * (at == 0), free_arms=True) for at in range(3)], None)
    assert [(cue.who, 1.3 < cue.start < 2.2) for cue in result.cues if cue.kind == "timing"] == [((0,), True)]
    assert np.nanmedian(result.lags[70:110], axis=0) == pytest.approx([0.27, 0, 0], abs=0.05)


def test_free_arms_do_not_hide_a_late_step():
    lag = measure_lag(poses_of(stepping(0, 0.27, free_arms=True)), poses_of(stepping(1, free_arms=True)))
    assert lag.usual == pytest.approx(8, abs=1) and not lag.mirrored and lag.correlation > 0.6


def test_somebody_with_many_faults_of_shape_still_hears_that_they_are_late_and_out_of_place():
    template = make_team_template(Group.of([stepping(at) for at in range(3)]), "Step")
    take = stepping(2, 0.27, free_arms=True)
    upper = [index for name, index in JOINT.items() if not name.endswith(("pelvis", "hip", "knee", "ankle", "foot"))]
    take.positions[:, upper, 1] -= 0.8 * (take.positions[:, upper, 2] - take.positions[:, :1, 2])
    result = judged([stepping(0), stepping(1), moved(take, 0, 0.9 * np.clip(take.times - 1, 0, 1))], template)
    assert sorted(each.kind for each in result.members[2].comparison.corrections) == ["formation", "shape", "timing"]


def test_a_couple_with_different_parts_needs_a_standard_to_be_scored():
    template = make_team_template(Group.of(lion_pair(first=2), roles=["Head", "Tail"]), "Lion")
    head, tail = lion_pair(0.3)
    result, alone = judged([tail, head], template), judged([tail, head])
    assert [each.role_name for each in result.members] == ["Tail", "Head"]
    assert [cue.who for cue in result.cues if cue.kind == "timing"] == [(0,)]
    assert alone.score is None and alone.formation is None and "a part of their own" in alone.notes[0]
    assert [(cue.who, cue.kind) for cue in alone.cues] == [((0,), "timing")]


def test_dancers_who_do_different_things_are_not_called_together():
    result = judged([soloist(0), moved(danced(CRANE).trimmed(0, 6), 2)])
    assert (result.score, result.unison, result.is_faultless) == (None, None, False)
    assert "cannot be held against each other" in result.notes[0]


def test_only_the_odd_one_out_is_corrected():
    takes = row()
    takes[1] = moved(danced(HIP_HOP, *(Fault("lower", 80, each.name) for each in standard().phrases), dancer=1), 1.5)
    assert {cue.who for cue in judged([each.trimmed(0, 6) for each in takes]).cues} == {(1,)}


def test_a_soloists_standard_serves_a_whole_team_but_not_the_reverse():
    result = judged([moved(danced(HIP_HOP, dancer=at), 2 * at) for at in range(2)], standard())
    assert result.is_faultless and [each.role for each in result.members] == [None, None]
    with pytest.raises(Refusal, match="Row is a team's standard"):
        compare(soloist(0), row_standard())


def test_a_team_has_a_limit():
    for count in (1, 25):
        with pytest.raises(Refusal, match="a team has 2 to 24 dancers"):
            Group.of([soloist(0)] * count)


def test_what_is_stored_opens_again():
    stored = Path(__file__).parents[2] / "stored" / "version-2"
    template, result = Template.unpack(stored / "team.standard"), TeamComparison.unpack(stored / "synthetic.team")
    assert (template.roles, template.prop, len(template.partners)) == (("Head", "Tail"), "lion", 1)
    assert [each.role_name for each in result.members] == ["Head", "Tail"] and result.paths.shape[1:] == (2, 2)
    again = TeamComparison.unpack(faulty_result().pack())
    assert again.summary(NAMES) == faulty_result().summary(NAMES) and again.cues[0].measured.template


def test_somebody_far_behind_is_late_by_their_own_amount_and_not_in_another_dance():
    result = judged(row((0, 0.27, 0, 1.2, 0)), row_standard((0,) * 5))
    assert [each.lag for each in result.members] == pytest.approx([0, 0.27, 0, 1.2, 0], abs=0.05)
    assert [cue.who for cue in result.cues if cue.kind == "timing"] == [(3,), (1,)]


def test_the_first_cue_is_for_somebody_who_dances_something_else():
    takes = row((0, 0, 0.27, 0))
    takes[1] = moved(danced(CRANE).trimmed(0, 6), 1.5)
    assert called(judged(takes, row_standard((0,) * 4))) == ["Bo: Check which dance this is", "Cy: Move sooner"]


@pytest.mark.parametrize(("end", "own_lag", "is_told"), [(0.6, 0.3, False), (2, 0.3, True), (2, -0.3, False)])
def test_a_member_hears_that_the_team_is_late_if_it_lasts_and_they_are_not_ahead(end, own_lag, is_told):
    of_team, own = (
        JudgedFault(Correction("trunk", 0, last, "timing", size=size), 1, 0)
        for last, size in ((end, 0.5), (6, own_lag))
    )
    assert _is_shared(of_team, [own]) == is_told


def test_the_teachers_review_of_each_member_changes_the_teams_cues():
    result = judged(row((0, 0.27, 0, 0.27, 0)), row_standard((0,) * 5))

    def reviewed(**changes):
        found = [each.comparison.corrections for each in result.members]
        remarks = [
            tuple(Remark.about(each, **changes.get(name, {})) for each in own)
            for name, own in zip((*NAMES, "Eve"), found, strict=True)
        ]
        feedback = [apply_review(Review(each), own, 6) for each, own in zip(remarks, found, strict=True)]
        return called(replace(result, cues=review_cues(result.cues, feedback)))

    assert reviewed() == ["Bo, Di: Move sooner"]
    assert reviewed(Bo={"struck": True}) == ["Di: Move sooner"]
    assert reviewed(Bo={"struck": True}, Di={"struck": True}) == []
    assert reviewed(Di={"words": "Go on {1}"}) == ["Bo: Move sooner", "Di: Go on {1}"]
