import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.learning import make_template, plain_template
from choreoscope.engine.compare.result import Comparison
from choreoscope.engine.compare.template import Music
from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import load_take
from choreoscope.engine.motion.segments import SEGMENT
from choreoscope.engine.motion.series import degrees_between, rotate_z
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.sample import Fault, choreographies, choreography, write_recording
from support import CRANE, HIP_HOP, HORSE, danced, frames_of, hidden, joined, standard

LOW_ARM = Fault("lower", 30, "Leg raise", "left_arm")
LEFT_ARM = SEGMENT["left_upper_arm"]
SQUAT = choreography(HIP_HOP).phrases["Squat"]


@pytest.mark.parametrize("dance", [each.name for each in choreographies()])
def test_a_good_take_gets_no_correction(dance):
    result = compare(danced(dance), standard(dance))
    assert (result.corrections, result.mirrored, result.same_movement) == ((), False, True)
    assert result.score > 93


@pytest.mark.parametrize(
    ("dance", "fault", "part", "words"),
    [
        (HIP_HOP, LOW_ARM, "left_arm", "left arm too low"),
        (CRANE, Fault("lower", -25, "Crane stance", "right_arm"), "right_arm", "right arm too high"),
        (HORSE, Fault("straighten", 25, "Punches", "left_leg"), "left_leg", "left knee too straight"),
        (HORSE, Fault("straighten", -30, "Punches", "right_leg"), "right_leg", "right knee too bent"),
        (HIP_HOP, Fault("straighten", 40, "Chest hit", "right_arm"), "right_arm", "right elbow too straight"),
        (HORSE, Fault("lean", 20, "Punches"), "trunk", "body leaning too far forward"),
    ],
)
def test_a_known_fault_is_recovered_in_part_sign_size_and_time(dance, fault, part, words):
    result = compare(danced(dance, fault, dancer=None), standard(dance))
    (correction,) = result.corrections
    assert (correction.part, correction.fault, correction.phrase) == (part, words, fault.phrase)
    assert correction.size == pytest.approx(abs(fault.size), abs=3)
    assert (correction.start, correction.end) == pytest.approx(choreography(dance).phrases[fault.phrase], abs=0.7)
    assert max(result.parts, key=result.parts.get) == part
    assert min(result.phrase_marks, key=lambda marks: marks.shape).name == fault.phrase


@pytest.mark.parametrize(
    ("seconds", "words"), [(0.25, "a quarter of a second late in Turn"), (-0.5, "half a second early in Turn")]
)
def test_a_late_phrase_costs_timing_and_not_shape(seconds, words):
    result = compare(danced(HIP_HOP, Fault("late", seconds, "Turn"), dancer=None), replace(standard(), beat=None))
    assert result.corrections[0].text.startswith(words)
    assert result.corrections[0].size == pytest.approx(seconds, abs=0.06)
    assert result.shape > 95 > result.timing


def test_a_dropped_elbow_is_the_upper_arms_fault_and_not_the_bend():
    take, hand = danced("Lion-head raise", dancer=None), [JOINT[f"left_{name}"] for name in ("elbow", "wrist", "hand")]
    lowered = danced("Lion-head raise", Fault("lower", 35, "Shake"), dancer=None).positions
    take.positions[:, hand] += (lowered - take.positions)[:, hand[:1]]
    assert compare(take, standard("Lion-head raise")).corrections[0].fault.startswith("left upper arm too")


def test_a_take_scores_full_marks_against_itself():
    assert compare(danced(), make_template([danced()], "itself")).score == pytest.approx(100, abs=0.1)


def test_a_worse_fault_scores_lower():
    scores = [compare(danced(HIP_HOP, replace(LOW_ARM, size=size)), standard()).score for size in (0, 20, 35, 60)]
    assert scores == sorted(set(scores), reverse=True)


@given(st.floats(0.6, 1.4), st.floats(-np.pi, np.pi), st.floats(-5, 5), st.sampled_from([15, 25, 30, 60]))
def test_size_facing_place_and_frame_rate_change_nothing(size, facing, place, fps):
    take = danced(HIP_HOP, LOW_ARM, fps=fps)
    moved = compare(replace(take, positions=rotate_z(take.positions, facing) * size + (place, -place, 0)), standard())
    usual = compare(danced(HIP_HOP, LOW_ARM), standard())
    assert moved.score == pytest.approx(usual.score, abs=1)
    assert [each.fault for each in moved.corrections] == ["left arm too low"]
    assert len(moved.excess) == len(take)


def test_a_mirrored_performer_is_scored_as_such_in_their_own_left_and_right():
    take = danced(HIP_HOP, LOW_ARM)
    usual, mirrored = compare(take, standard()), compare(take.mirrored(), standard())
    assert mirrored.mirrored
    assert mirrored.score == pytest.approx(usual.score, abs=0.1)
    assert mirrored.corrections[0].fault == "right arm too low"


def test_waiting_before_and_after_is_not_judged():
    take = danced(HIP_HOP, LOW_ARM)
    wandering = danced("Lion-head raise").trimmed(4, 6)
    result = compare(joined(wandering, frames_of(take, [0] * 90, range(len(take)), [-1] * 120)), standard())
    assert result.score == pytest.approx(compare(take, standard()).score, abs=2.5)
    assert [each.start for each in result.corrections] == pytest.approx([5 + 2.1], abs=0.3)
    assert np.isnan(result.excess[:55]).all()


def test_the_number_of_repetitions_does_not_matter_but_a_fault_in_any_does():
    once, faulty = danced(CRANE), danced(CRANE, Fault("lower", 35, "Crane stance"))
    thrice = make_template([joined(once, once, once)], "thrice")
    assert compare(joined(once, once), thrice).score > 93
    assert compare(joined(*[once] * 5), thrice).score > 93
    (correction,) = compare(joined(once, faulty, once), standard(CRANE)).corrections
    assert once.seconds < correction.start < 2 * once.seconds


def test_a_phrase_left_out_lowers_the_score_and_is_named():
    take = danced()
    result = compare(frames_of(take, range(round(SQUAT[0] * 30)), range(round(SQUAT[1] * 30), len(take))), standard())
    assert result.corrections[0].text == "Squat left out"
    assert 65 < result.score < 86
    assert {marks.name: marks.score for marks in result.phrase_marks}["Squat"] < 30


def test_a_partial_take_is_judged_on_what_it_has():
    result = compare(danced().trimmed(0, SQUAT[1]), standard())
    assert result.shape > 93
    assert result.danced == pytest.approx(0.6, abs=0.12)
    assert [each.kind for each in result.corrections] == ["left_out"]


def test_a_slow_take_is_told_so():
    take = danced()
    result = compare(replace(take, times=take.times * 1.25), standard())
    assert [each.text for each in result.corrections] == ["20% too slow throughout"]
    assert result.shape > 93


def test_an_untracked_limb_is_grey_and_never_wrong():
    take, arm = danced(HIP_HOP, LOW_ARM), [JOINT["left_elbow"], JOINT["left_wrist"]]
    take.positions[45:180, arm], take.confidence[45:180, arm] = np.nan, 0
    result = compare(take, standard())
    assert result.corrections == ()
    assert np.isnan(result.excess[50:175, SEGMENT["left_forearm"]]).all()
    assert np.isfinite(result.excess[50:175, SEGMENT["right_forearm"]]).all()


@pytest.mark.parametrize("other", [danced(HORSE), danced("Pole figure-of-eight"), frames_of(danced(), [0] * 200)])
def test_another_movement_is_said_to_be_one(other):
    result = compare(other, standard())
    assert not result.same_movement
    assert [each.kind for each in result.corrections] == ["other_movement"]
    assert result.score < 25


def test_only_the_parts_that_matter_are_scored_and_corrected():
    result = compare(danced(HIP_HOP, LOW_ARM), replace(standard(), parts=("left_leg", "right_leg")))
    assert (result.corrections, result.score > 95) == ((), True)
    assert result.parts["left_arm"] > 1


def test_strictness_decides_a_borderline_fault():
    take = danced(HIP_HOP, replace(LOW_ARM, size=20), dancer=None)
    results = [compare(take, replace(standard(), strictness=each)) for each in ("easy", "normal", "strict")]
    assert results[0].score > results[1].score > results[2].score
    assert (bool(results[0].corrections), bool(results[2].corrections)) == (False, True)


def test_there_are_at_most_three_corrections_with_the_worst_first():
    faults = [
        Fault("lower", 30, "Leg raise", "right_arm"),
        Fault("straighten", 35, "Chest hit"),
        Fault("lean", 18, "Groove"),
    ]
    faults += [Fault("straighten", 60, "Squat", "left_leg")]
    corrections = compare(danced(HIP_HOP, *faults), standard()).corrections
    assert (len(corrections), corrections[0].fault) == (3, "left knee too straight")


def test_against_music_a_whole_take_can_be_late():
    template = replace(standard(), music=Music("tune.wav", b"", start=2.0))
    on_time, late = (compare(danced(dancer=None), template, music_start) for music_start in (2.0, 2.5))
    assert (on_time.corrections, late.corrections[0].fault) == ((), "late")
    assert late.corrections[0].size == pytest.approx(0.5, abs=0.05)
    assert "own start" in compare(danced(), template).notes[0]


def test_a_standard_forgives_what_its_own_takes_do_not_agree_on():
    takes = [danced(HIP_HOP, replace(LOW_ARM, size=size), seed=size + 30) for size in (-30, 0, 30)]
    loose = make_template(takes, "loose", lead=1)
    assert loose.spread[110, LEFT_ARM] > 3 * loose.spread[110, SEGMENT["right_upper_arm"]]
    assert compare(danced(HIP_HOP, LOW_ARM), loose).corrections == ()


def test_takes_in_which_an_arm_is_hidden_do_not_count_as_agreeing_about_it():
    shown = [danced(HIP_HOP, replace(LOW_ARM, size=size), seed=size + 30) for size in (-20, 20)]
    unseen = [hidden(danced(HIP_HOP, seed=seed), "left_elbow", "left_wrist") for seed in range(3)]
    alone, among = (plain_template(takes, "arms").spread[110, LEFT_ARM] for takes in (shown, shown + unseen))
    assert among == pytest.approx(alone, rel=0.1) and alone > 15
    spread = plain_template([shown[0], *unseen], "arms").spread[110]
    assert spread[LEFT_ARM] == spread[SEGMENT["right_upper_arm"]] > 0


def test_an_elbow_whose_wrist_was_never_found_has_little_say_in_a_standard():
    good, lost = danced(HIP_HOP), hidden(danced(HIP_HOP, replace(LOW_ARM, size=60), seed=1), "left_wrist")
    own, mean = (plain_template(takes, "arms").poses.directions[110, LEFT_ARM] for takes in ([good], [good, lost]))
    assert degrees_between(own, mean) < 8


def test_eight_frames_are_enough_and_fewer_are_refused():
    short = frames_of(danced(), range(70, 78))
    assert compare(short, make_template([short], "short")).score > 95
    result = compare(short, standard())
    assert result.score is None or not result.same_movement
    with pytest.raises(Refusal, match="8 tracked frames"):
        compare(frames_of(short, range(7)), standard())


def test_a_result_survives_packing():
    result = compare(danced(HIP_HOP, LOW_ARM), standard())
    unpacked = Comparison.unpack(result.pack())
    assert (unpacked.summary(), unpacked.corrections) == (result.summary(), result.corrections)
    assert [note.template for note in unpacked.notes] == ["Timing counts from the take's own start."]


def test_a_correction_is_data_and_its_summary_keeps_its_keys():
    (correction,) = compare(danced(HIP_HOP, LOW_ARM), standard()).summary()["corrections"]
    assert [correction.pop(key) for key in ("side", "subject", "direction")] == ["left", "arm", "low"]
    assert set(correction) >= {"part", "start", "end", "text", "kind", "fault", "size", "phrase", "view", "cue"}


def test_memory_grows_with_length_and_not_its_square():
    def peak(repeats):
        names = [each.name for each in choreographies()] * repeats
        template = make_template([joined(*(danced(name, dancer=None) for name in names))], "long")
        faults = [[LOW_ARM] if index == 2 else [] for index in range(len(names))]
        take = joined(*(danced(name, *each) for name, each in zip(names, faults, strict=True)))
        tracemalloc.start()
        result = compare(take, template)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert [each.fault for each in result.corrections] == ["left arm too low"]
        return used

    assert peak(10) < 4 * peak(3)


@pytest.mark.parametrize("dance", [HORSE, HIP_HOP])
def test_waiting_in_the_standards_own_take_is_cut(tmp_path, dance):
    take = danced(dance, dancer=None)
    write_recording(frames_of(take, [0] * 240, range(len(take)), [-1] * 240), tmp_path / "teacher.csv")
    template = make_template([load_take(tmp_path / "teacher.csv")], dance)
    result = compare(danced(dance), template)
    assert (result.corrections, result.score > 93, 7 < template.origin < 8.2) == ((), True, True)


def test_a_take_of_another_movement_is_left_out_of_a_standard_and_named():
    template = make_template([danced(CRANE), danced(HORSE), danced(CRANE, dancer=1)], "wings")
    assert (len(template.sources), "Horse stance: this is not the movement" in template.take.notes[0]) == (2, True)


def test_a_phrase_that_the_sensor_lost_has_no_score_and_the_take_says_how_much_was_seen():
    take = danced()
    take.positions[150:270], take.confidence[150:270] = np.nan, 0
    result = compare(take, standard())
    assert ({marks.name: marks.score for marks in result.phrase_marks}["Squat"], result.corrections) == (None, ())
    assert result.seen == pytest.approx(0.73, abs=0.08)


def test_phrases_in_the_wrong_order_are_named_and_cost_marks():
    result = compare(frames_of(danced(), range(257, 451), range(257)), standard())
    assert (result.corrections[0].text, result.score < 80) == ("Groove, Leg raise, Squat danced out of order", True)


def test_one_fault_is_one_correction():
    result = compare(danced(HORSE, Fault("shallow", 0.95, "Horse stance")), standard(HORSE))
    assert [each.fault for each in result.corrections if "knee" in each.fault] == ["both knees too straight"]
