"""Standards that repeat one movement: repetitions, rests and waiting."""

from dataclasses import replace

import numpy as np
import pytest

from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.motion.skeleton import JOINT
from support import CRANE, HORSE, SWING, danced, frames_of, gesture, hidden, joined, squat, standard


@pytest.mark.parametrize("in_the_standard", [1, 4])
def test_repetitions_are_counted_and_scored_however_many_there_are(in_the_standard):
    template = make_template([joined(*[squat(dancer=None)] * in_the_standard)], "squats")
    result = compare(joined(*(squat(0.6 * (index in (1, 5)), seed=index) for index in range(7))), template)
    scores = [each.score for each in result.repetitions]
    assert (len(scores), sorted(np.argsort(scores)[:2])) == (7, [1, 5])
    assert [each.cue for each in result.corrections] == ["Sit lower"]


def test_getting_into_place_is_not_a_poor_repetition():
    template = make_template([joined(*[squat(dancer=None)] * 4)], "squats")
    result = compare(joined(danced("Lion-head raise").trimmed(0, 3), *(squat(seed=n) for n in range(4))), template)
    assert (result.corrections, len(result.repetitions)) == ((), 4)


@pytest.mark.parametrize("bows", [False, True])
def test_a_bow_before_a_drills_repetitions_may_be_danced_or_not(bows):
    bow = danced("Lion-head raise", dancer=None).trimmed(0, 3)
    template = make_template([joined(bow, *[squat(dancer=None)] * 5)], "squats")
    result = compare(joined(*[bow] * bows, *(squat(seed=n) for n in range(4))), template)
    assert (result.corrections, len(result.repetitions)) == ((), 4)


@pytest.mark.parametrize("depth", [0.55, 0.85])
@pytest.mark.parametrize(("before", "after"), [(2, 1), (2, 0), (0, 2), (1, 0), (0, 1)])
def test_a_poor_repetition_among_good_ones_is_counted_and_scored_as_if_alone(depth, before, after):
    template, poor = make_template([squat(dancer=None)], "squat"), squat(depth)
    take = joined(*[squat()] * before, poor, *[squat()] * after)
    scores = [each.score for each in compare(take, template).repetitions]
    assert len(scores) == before + 1 + after
    assert (score := scores.pop(before)) == pytest.approx(compare(poor, template).score, abs=10)
    assert score < 80 < min(scores)


def test_standing_about_before_and_after_a_set_is_no_repetition():
    def with_arms_down_around(degrees):
        return np.r_[[10] * 120, np.linspace(10, degrees[0], 25), degrees, np.linspace(degrees[0], 10, 25), [10] * 120]

    left, right = np.tile(60 + 60 * SWING, 4), np.full(300, 90)
    template = make_template([gesture(left[:75], right[:75], None)], "drill")
    result = compare(gesture(with_arms_down_around(left), with_arms_down_around(right)), template)
    assert (len(result.repetitions), result.corrections, result.score > 90) == (4, (), True)


def test_other_dances_between_two_repetitions_are_no_attempt():
    between = [danced(name) for name in (HORSE, CRANE, "Bow stance", "Lion-head raise", "Pole figure-of-eight")]
    result = compare(joined(danced(), *between, danced()), standard())
    assert (len(result.repetitions), result.score > 80) == (2, True)


RAISES = np.tile(90 + 60 * SWING, 2)
AT_EASE = np.r_[np.linspace(90, 10, 20), [10] * 60, np.linspace(10, 90, 20)]


@pytest.mark.parametrize(("in_the_standard", "in_the_take"), [(0, 1), (1, 0), (1, 1)])
def test_a_rest_between_a_drills_repetitions_is_not_judged(in_the_standard, in_the_take):
    def drill(rests, dancer):
        left = np.r_[RAISES, np.tile(AT_EASE, rests), RAISES, RAISES]
        return gesture(left, np.minimum(left, 90), dancer)

    result = compare(drill(in_the_take, 0), make_template([drill(in_the_standard, None)], "drill"))
    assert (result.corrections, result.score > 90, result.danced) == ((), True, 1)
    assert np.isnan(result.moments).sum() == pytest.approx(len(AT_EASE) * in_the_take, abs=15)


def test_arms_that_hang_throughout_a_drill_are_no_rest():
    template = make_template([gesture(np.tile(RAISES, 2), np.full(300, 90), None)], "drill")
    assert compare(gesture(np.tile(RAISES, 2) / 5, np.full(300, 10)), template).score < 50


def with_arms(take, direction, seen=1):
    """The take with both arms straight along one direction, or one for each frame, until they are no longer seen."""
    positions, reach = take.positions.copy(), np.array([[0.3], [0.55]]) * np.reshape(direction, (-1, 1, 3))
    for side in ("left", "right"):
        positions[:, [JOINT[f"{side}_elbow"], JOINT[f"{side}_wrist"]]] = (
            positions[:, [JOINT[f"{side}_shoulder"]]] + reach
        )
    return hidden(replace(take, positions=positions), "elbow", "wrist", frames=slice(int(seen * len(take)), None))


def forward(degrees):
    return np.c_[0 * degrees, -np.sin(np.radians(degrees)), -np.cos(np.radians(degrees))]


def squats(lengths, dancer=0, depth=0.0):
    """Some squats that each last so many frames."""
    one = squat(depth, dancer=dancer)
    return frames_of(one, *(np.linspace(0, len(one) - 1, each).round().astype(int) for each in lengths))


def test_wrong_arms_are_judged_although_they_are_hidden_for_the_rest_of_a_drill():
    opening = with_arms(danced(HORSE, dancer=None).trimmed(0, 3), (0, 0, -1))
    template = make_template([joined(opening, *[with_arms(squat(dancer=None), (0, -1, 0))] * 3)], "squats")
    result = compare(with_arms(joined(*(squat(0.6, seed=n) for n in range(5))), (0, 0, -1), seen=0.4), template)
    assert (result.score < 30, result.seen > 0.6) == (True, True)


@pytest.mark.parametrize(("highest_seen", "is_scored"), [(146, True), (120, False)])
def test_a_drill_whose_every_peak_was_lost_gets_no_score(highest_seen, is_scored):
    degrees = np.r_[[10] * 20, np.tile(10 + 140 * SWING, 4), [10] * 20]
    take, template = gesture(degrees, degrees), make_template([gesture(degrees, degrees, None)], "raises")
    lost = np.ix_(degrees > highest_seen, [at for name, at in JOINT.items() if name.endswith(("elbow", "wrist"))])
    take.positions[lost], take.confidence[lost] = np.nan, 0
    assert (compare(take, template).score is not None) == is_scored


@pytest.mark.parametrize("right_found", [420, 472])
def test_right_arms_are_not_blamed_for_being_hidden_in_the_middle_of_an_arm_drill(right_found):
    def drill(before, each, after, dancer):
        degrees = np.r_[[10] * before, np.tile(10 + 140 * np.sin(np.linspace(0, np.pi, each)) ** 2, 5), [10] * after]
        return gesture(degrees, degrees, dancer)

    take, template = drill(250, 65, 100, dancer=1), make_template([drill(10, 130, 10, dancer=0)], "raises")
    take = replace(take, positions=take.positions + np.random.default_rng(0).normal(0, 0.001, take.positions.shape))
    for side, found in (("left", 472), ("right", right_found)):
        take = hidden(take, f"{side}_elbow", f"{side}_wrist", frames=slice(270, found))
    result = compare(take, template)
    assert (result.score > 90, "shape" in {each.kind for each in result.corrections}) == (True, False)


def test_a_chance_likeness_in_the_parts_that_matter_is_no_repetition():
    squats = make_template([joined(*[squat(dancer=None)] * 5)], "squats")
    template = replace(squats, parts=("trunk", "left_leg", "right_leg"))
    assert compare(danced("Lion-head raise"), template).score < 70 < 90 < compare(squat(), template).score


@pytest.mark.parametrize("lengths", [(66, 70, 75, 80, 84), (84, 80, 75, 70, 66)])
def test_a_drill_that_changes_its_pace_is_not_held_to_a_steady_one(lengths):
    def wavering(take, frames):
        return with_arms(take, forward(90 + 12 * np.sin(np.arange(len(take)) / frames)))

    result = compare(wavering(squats(lengths), 2.9), make_template([wavering(squats([75] * 5, None), 4.3)], "squats"))
    assert (result.corrections, result.score > 97) == ((), True)


def test_dropping_the_arms_with_each_squat_is_a_fault_of_the_arms_and_no_rest():
    template = make_template([with_arms(squats([75] * 5, None), (0, -1, 0))], "squats")
    take = with_arms(squats([75] * 6), forward(10 + 120 * np.tile(SWING**0.75, 6)))
    result = compare(take, template)
    assert [each.fault for each in result.corrections] == ["both arms too low"]
    assert (len(result.repetitions) >= 5, result.lost["left_leg"] < 0.5) == (True, True)


def test_a_wave_after_some_squats_is_not_a_poor_one():
    template = make_template([with_arms(squats([75] * 5, None), (0, -1, 0))], "squats")
    wave = with_arms(squats([75], depth=0.8), forward(20 + 150 * SWING))
    result = compare(joined(with_arms(squats([75] * 5), (0, -1, 0)), wave), template)
    assert (len(result.repetitions), result.corrections) == (5, ())
