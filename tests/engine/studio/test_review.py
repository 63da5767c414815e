"""What the teacher says wins, and survives every new analysis."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.result import Correction
from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import ReadOptions
from choreoscope.engine.formats.sheet import SheetRow
from choreoscope.engine.jobs.erasure import erase_dancer
from choreoscope.engine.jobs.people import rename_dancer
from choreoscope.engine.jobs.reviewing import change_review
from choreoscope.engine.jobs.revising import mirror_take, restore_original, trim_take
from choreoscope.engine.messages import translate
from choreoscope.engine.motion.skeleton import JOINT, MIRRORED_JOINTS
from choreoscope.engine.sample import Fault
from choreoscope.engine.studio.review.editing import Editor
from choreoscope.engine.studio.review.feedback import apply_review
from choreoscope.engine.studio.review.files import marking_for, marking_of, review_of, save_marking
from choreoscope.engine.studio.review.lines import place_lines, straightened, tie_line
from choreoscope.engine.studio.review.marking import Band, Marking, letter_bands, word_bands
from choreoscope.engine.studio.review.remarks import Pin, Review
from choreoscope.engine.studio.studio import Studio
from support import HIP_HOP, danced, recorded, standard

FAULTS = Fault("lower", 40, "Leg raise", "left_arm"), Fault("shallow", 0.6, "Squat")
ARM = Correction("left_arm", 2, 4, "shape", "low", "left", "arm", 30, stated_size=30)
KNEES = Correction("left_leg", 6, 8, "shape", "straight", "both", "knee", 25, stated_size=25)
LATE = Correction("trunk", 9, 10, "timing", "late", size=0.3, stated_size=0.3)


def editor(review=None, corrections=(ARM, KNEES, LATE)):
    return Editor(review or Review(), corrections, 15)


def cues(review, *corrections):
    return [each.cue for each in apply_review(review, corrections, 15).advice]


@cache
def front_view():
    return danced().positions[100][:, [0, 2]] * (1, -1)


@pytest.fixture
def studio(tmp_path):
    studio = Studio(tmp_path / "studio")
    for seed, name in enumerate(("Ann", "Bo")):
        studio.add([SheetRow(recorded(studio.recordings / f"{name}.csv", HIP_HOP, *FAULTS, seed=seed), name)])
    return studio


def change(studio, index, edit, corrections=()):
    return change_review(studio, studio.rows()[index].take_id, Editor(Review(), corrections, 15), edit)


@pytest.mark.parametrize(
    "again",
    [
        replace(ARM, start=2.3, end=4.4, size=22),
        replace(ARM, start=11, end=12, phrase="Renamed"),
        replace(ARM, subject="forearm"),
        replace(ARM, subject="elbow", direction="bent"),
        replace(ARM, part="right_arm", side="both"),
    ],
)
def test_a_struck_fault_stays_struck_however_it_is_told_next(again):
    assert cues(editor().strike(0), again, KNEES) == [KNEES.cue]


@pytest.mark.parametrize(
    "other", [replace(ARM, part="right_arm", side="right"), replace(ARM, direction="high", start=11, end=12)]
)
def test_striking_one_fault_hides_no_other(other):
    assert cues(editor().strike(0), other) == [other.cue]


def test_a_strike_outlasts_an_analysis_and_an_edit_in_which_the_fault_is_absent():
    review = editor(editor().strike(0), [KNEES]).reword(0, "Deeper")
    assert cues(review, ARM, KNEES) == ["Deeper"]
    assert cues(editor(review).strike(1, struck=False), ARM, KNEES) == ["Deeper", ARM.cue]


def test_a_reworded_correction_outlives_the_judges_but_not_its_measurement():
    review = editor().reword(1, "  Sit {down}\non the chair ")
    (found,), (kept,) = (apply_review(review, each, 15).advice for each in ([replace(KNEES, stated_size=31)], []))
    assert found.caption == "Sit {down} on the chair: both knees 31° too straight, 6.0 to 8.0 s"
    assert (translate(kept.caption, "ja"), kept.part, kept.start) == ("Sit {down} on the chair", "left_leg", 6)
    assert cues(editor(review).reword(1, ""), KNEES) == [KNEES.cue]


def test_the_teachers_order_holds_and_what_is_new_comes_last():
    review = editor(editor(corrections=[ARM, KNEES]).add("Smile", 1), [ARM, KNEES]).move(2, -2)
    assert cues(review, LATE, KNEES, ARM) == ["Smile", ARM.cue, KNEES.cue, LATE.cue]
    assert [each.is_new for each in editor(review).feedback.advice] == [False, False, False, True]
    assert "Smile" not in cues(editor(review).reword(0, ""))


@pytest.mark.parametrize(
    "edit", [lambda e: e.add(" ", 1), lambda e: e.praise("x" * 241), lambda e: e.strike(3), lambda e: e.move(-1, 1)]
)
def test_a_bad_edit_is_refused(edit):
    with pytest.raises(Refusal):
        edit(editor())


def test_a_review_follows_a_trim_a_mirror_a_rename_and_a_stricter_standard(studio):
    def feedback(template=None):
        take = (row := studio.rows()[0]).load()
        return apply_review(review_of(row), compare(take, template or standard()).corrections, take.seconds)

    found, key = [each.correction for each in feedback().advice], studio.rows()[0].take_id
    arm = [each.part for each in found].index("left_arm")
    change(studio, 0, lambda e: e.strike(arm), found)
    change(studio, 0, lambda e: e.reword(1 - arm, "Deeper"), found)
    for time in (0.1, 7):
        change(studio, 0, lambda e, time=time: e.note(Pin(time), "Here"))
    rename_dancer(studio, "Ann", "Anna")
    mirror_take(trim_take(studio.rows()[0].load(), 0.5, 99, studio, key), studio, key)
    after = feedback(replace(standard(), strictness="strict"))
    assert [(each.cue, each.is_found) for each in after.advice] == [("Deeper", True)]
    assert [each.part for each in after.listed if each.struck] == ["right_arm"]
    assert [pin.time for pin in after.pins] == [6.5]
    change(studio, 0, lambda e: e.note(Pin(3), "Later"))
    restore_original(studio, key)
    assert [pin.time for pin in feedback().pins] == [0.1, 3.5, 7]
    assert review_of(studio.rows()[0], ReadOptions(start=2)).pins[1].time == 5
    assert not review_of(studio.rows()[1])


def test_a_review_is_found_from_a_bare_path_and_a_damaged_one_is_refused(studio, tmp_path):
    change(studio, 0, lambda e: e.praise("Lovely"))
    save_marking(studio, Marking(60))
    row = SheetRow(studio.rows()[0].file)
    assert (review_of(row).praise, marking_for(row).pass_mark) == ("Lovely", 60)
    outside = SheetRow(recorded(tmp_path / "other.csv"))
    assert (review_of(outside), marking_for(outside)) == (Review(), Marking())
    (path := studio.review_file(studio.rows()[0].take_id)).write_text('{"format": 1, "pins": 3}')
    for action in (lambda: review_of(row), lambda: change(studio, 0, lambda e: e.praise("Other"))):
        with pytest.raises(Refusal, match="damaged"):
            action()
    assert '"pins": 3' in path.read_text()


def test_a_review_goes_with_its_dancer_or_take_and_a_mention_is_pointed_out(studio):
    change(studio, 0, lambda e: e.praise("Lovely"))
    change(studio, 1, lambda e: e.praise("As good as Ann"))
    save_marking(studio, Marking(60))
    hers, his = (studio.review_file(row.take_id) for row in studio.rows())
    hers.with_stem(f"{hers.stem} (conflicted copy)").write_bytes(hers.read_bytes())
    erasure = erase_dancer(studio, "Ann")
    assert set(studio.reviews.iterdir()) == {his, studio.marking}
    assert "your reviews of their takes" in erasure.summary()
    assert erasure.left == ["Your review of Bo mentions them. Reword it."]
    studio.remove([studio.rows()[0].take_id])
    assert not his.exists()


@given(st.floats(0.01, 500), st.floats(-900, 900), st.lists(st.floats(-2, 2), min_size=4, max_size=4))
def test_a_line_keeps_its_place_on_the_body_in_any_picture(scale, shift, numbers):
    ends, joints = np.reshape(numbers, (2, 2)), front_view()
    pin = Pin(0, lines=(tie_line(ends, joints),))
    assert (place_lines(pin.lines, joints * scale + shift)[0] - shift) / scale == pytest.approx(ends, abs=1e-3)
    mirrored = place_lines(pin.mirrored().lines, joints[MIRRORED_JOINTS] * (-1, 1))
    assert mirrored[0] == pytest.approx(ends * (-1, 1), abs=1e-3)


def test_lines_gather_in_one_pin_for_each_picture_and_are_erased_before_its_words():
    line = tie_line(straightened(np.array([[0, -1.7], [0.03, 0]])), front_view())
    assert np.ptp(place_lines([line], front_view())[0, :, 0]) < 1e-3
    review = editor().note(Pin(3), "Tall")
    for time, view in ((3.1, 90), (3, 80), (3, 0)):
        review = editor(review).draw(line, time, view, on_footage=False)
    assert [(pin.words, len(pin.lines)) for pin in review.pins] == [("Tall", 2), ("", 1)]
    left = []
    for _ in range(3):
        review = editor(review).erase(next(pin for pin in review.pins if pin.words))
        left.append([len(pin.lines) for pin in review.pins if pin.words])
    assert left == [[1], [0], []]
    with pytest.raises(Refusal, match="not tracked"):
        tie_line(np.zeros((2, 2)), np.full((len(JOINT), 2), np.nan))


def test_a_mark_is_shown_as_the_teacher_chose():
    letters = Marking(bands=letter_bands(80))
    assert [Marking().mark(score)[::3] for score in (79.6, 79.4, None)] == [("80", True), ("79", False), ("–", None)]
    assert [letters.mark(score).text for score in (95, 80, 3)] == ["A (95)", "C (80)", "E (3)"]
    assert replace(letters, hide_numbers=True).mark(86)[:3] == ("B", "", "B")
    assert [Marking(60, hide_numbers=True).mark(score).text for score in (60, 59)] == ["Passed", "Not yet"]
    assert translate(Marking(bands=(Band("Take", 0),), hide_numbers=True).mark(50).text, "ja") == "Take"
    for bad in ({"pass_mark": np.nan}, {"bands": (Band("A", 50), Band("B", 50))}, {"bands": (Band(" ", 0),)}):
        with pytest.raises(Refusal):
            Marking(**bad)


@given(st.integers(0, 100), st.sampled_from([word_bands, letter_bands]))
def test_no_suggested_band_holds_both_a_pass_and_a_fail(pass_mark, suggest):
    marks = {Marking(pass_mark, suggest(pass_mark)).mark(score)[2:] for score in range(101)}
    assert len(marks) == len(dict(marks))


def test_the_first_format_is_still_read():
    studio = Studio(Path(__file__).parents[2] / "stored" / "version-2" / "studio")
    row = SheetRow(Path(), take_id="synthetic", person_id="p", studio=studio.folder)
    feedback = apply_review(review_of(row), [ARM, KNEES], 15)
    assert (feedback.praise, [each.cue for each in feedback.advice]) == ("Lovely", ["Deeper", "Smile"])
    assert [(pin.time, pin.words, pin.lines[0][0].joint) for pin in feedback.pins] == [(3, "Tall", "head")]
    assert translate(marking_of(studio).mark(95).text, "zh") == "优秀（95）"
