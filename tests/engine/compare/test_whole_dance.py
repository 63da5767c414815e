"""Faults that no bone's direction shows, single gestures, and the beat."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.compare.result import Comparison
from choreoscope.engine.compare.template import Beat, Music
from choreoscope.engine.formats import load_take
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.motion.cleaning import level_and_place
from choreoscope.engine.motion.cleaning.measures import midpoint
from choreoscope.engine.motion.series import interpolate_at, length, moving_mean, rotate_z, unit
from choreoscope.engine.motion.skeleton import BONES, JOINT, bone_vectors, join_bones
from choreoscope.engine.sample import Fault, choreography
from support import CRANE, HIP_HOP, HORSE, SWING, danced, frames_of, gesture, joined, squat, standard


def moved(take, path):
    return replace(take, positions=take.positions + path[:, None])


def jumping(take, height):
    seconds = np.abs(take.times[:, None] - [2, 4, 6]).min(axis=1)
    return moved(take, np.outer(height * np.maximum(1 - (seconds / 0.25) ** 2, 0), [0, 0, 1]))


def travelling(take, metres):
    return moved(take, np.outer(np.interp(take.times, [2, 6], [0, metres]), [1, 0, 0]))


@given(st.floats(0.7, 1.3))
def test_staying_on_the_floor_fails_whatever_the_dancers_size(size):
    template = make_template([jumping(danced(CRANE, dancer=None), 0.3)], "jumps")
    high, low = (
        compare(replace(take, positions=take.positions * size), template)
        for take in (jumping(danced(CRANE), 0.24), danced(CRANE))
    )
    (correction,) = low.corrections
    assert (high.corrections, correction.kind, correction.cue, low.score < 80) == ((), "height", "Jump higher", True)
    assert correction.size == pytest.approx(0.29 * size, abs=0.06)
    assert np.nanmax(low.excess[55:65]) > 0


@pytest.mark.parametrize(
    ("wanted", "went", "cue"),
    [(2, -2, "Check which way you travel"), (2, 0.1, "Travel further"), (0, 3, "Stay on your spot"), (2, 1.5, None)],
)
def test_travel_is_judged_in_the_dancers_own_directions(wanted, went, cue):
    template = make_template([travelling(danced(CRANE, dancer=None), wanted)], "travel")
    take = travelling(danced(CRANE), went)
    result = compare(replace(take, positions=rotate_z(take.positions, 2.0)), template)
    assert [each.cue for each in result.corrections] == ([cue] if cue else [])


def test_positions_centred_on_the_hips_are_not_blamed_for_height_or_travel():
    template = make_template([jumping(travelling(danced(CRANE, dancer=None), 2), 0.3)], "leaps")
    take = danced(CRANE)
    hips = take.positions[:, [11, 21]].mean(axis=1)
    assert compare(moved(take, -hips), template).corrections == ()


@pytest.mark.parametrize(("frames", "is_short"), [(20, True), (200, False), (400, False)])
def test_a_hold_must_be_held(frames, is_short):
    def holding(take, length):
        return frames_of(take, range(100), [100] * length, range(100, len(take)))

    result = compare(holding(danced(CRANE), frames), make_template([holding(danced(CRANE, dancer=None), 240)], "hold"))
    assert ([each.cue for each in result.corrections], result.score < 80) == (["Hold it longer"] * is_short, is_short)


def test_the_other_side_is_a_fault_only_where_sides_are_fixed():
    either, fixed = (compare(danced().mirrored(), replace(standard(), sides=each)) for each in ("either", "fixed"))
    assert (either.corrections, [each.kind for each in fixed.corrections]) == ((), ["side"])
    assert fixed.score < 80 < either.score
    assert compare(danced(), replace(standard(), sides="fixed")).corrections == ()


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("mirrored", [False, True])
def test_one_passage_on_the_other_side_is_one_correction(place, mirrored):
    names = [HIP_HOP, "Bow stance"]
    names.insert(place, CRANE)
    template = make_template([joined(*(danced(name, dancer=None) for name in names))], "routine")
    take = joined(*(danced(name).mirrored() if name == CRANE else danced(name) for name in names))
    (found,) = compare(take.mirrored() if mirrored else take, template).corrections
    start = sum(danced(name).seconds for name in names[:place])
    assert (found.kind, found.cue) == ("side", "Dance it on the other side")
    assert start - 1 < found.start < found.end - 3 < start + danced(CRANE).seconds - 2


@given(st.floats(0.7, 1.4), st.integers(0, 60), st.integers(0, 5))
def test_a_repeating_step_keeps_its_beat_at_any_tempo(pace, wait, dancer):
    def eight_bars(take):
        bar = take.trimmed(0, choreography(HIP_HOP).phrases["Groove"][1])
        return joined(*[bar] * 6)

    step, take = eight_bars(danced(dancer=None)), eight_bars(danced(dancer=dancer))
    frames = np.r_[[0] * wait, np.arange(0, len(take) - 1, 1 / pace)]
    take = replace(frames_of(take, frames.astype(int)), positions=interpolate_at(take.positions, frames))
    template = make_template([step], "step")
    misses = np.abs(compare(take, template).moments + template.origin - frames / 30)[wait:]
    assert np.mean(misses < 0.2) > 0.9


def test_parts_that_do_not_matter_have_no_say_in_alignment():
    take, other = danced(HORSE), danced("Pole figure-of-eight")
    arms = [*range(6, 11), *range(16, 21)]
    frames = np.arange(len(take)) % len(other)
    for first, joints in ((5, arms[:5]), (15, arms[5:])):
        flailing = other.positions[frames][:, joints] - other.positions[frames][:, [first]]
        take.positions[:, joints] = take.positions[:, [first]] + flailing
    legs = replace(standard(HORSE), parts=("trunk", "left_leg", "right_leg"))
    result = compare(take, legs)
    assert (result.same_movement, result.corrections) == (True, ())
    np.testing.assert_allclose(result.moments, compare(danced(HORSE), legs).moments, atol=0.05)


def test_a_symmetrical_movement_with_a_lopsided_pose_may_be_done_either_way_round():
    start, end = choreography(HIP_HOP).phrases["Squat"]
    lopsided = [danced(HIP_HOP, Fault("lower", 45, "Squat"), dancer=each).trimmed(start, end) for each in (None, 0)]
    template = make_template(lopsided[:1], "squat")
    assert [compare(take, template).corrections for take in (lopsided[1], lopsided[1].mirrored())] == [(), ()]


def test_a_take_that_lies_on_its_side_is_stood_up_by_an_upright_standard():
    lying = danced(CRANE).rotated(np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]]))
    result = Comparison.unpack(compare(lying, standard(CRANE)).pack())
    assert (result.stood_up, result.corrections, result.score > 90) == (True, (), True)
    assert not compare(lying, make_template([lying], "floor work")).stood_up
    assert not compare(lying, standard("Pole figure-of-eight")).stood_up


def test_hip_centred_positions_that_were_stood_on_the_floor_are_not_blamed_either(tmp_path):
    template = make_template([jumping(travelling(danced(CRANE, dancer=None), 2), 0.3)], "leaps")
    take = danced(CRANE)
    write_take(level_and_place([moved(take, -midpoint(take.positions, "hip"))], level=True)[0], tmp_path / "a.csv")
    assert compare(load_take(tmp_path / "a.csv"), template).corrections == ()


@pytest.mark.parametrize(("lost", "passes"), [((0.3, 0.7), False), ((0, 0.3), True)])
def test_a_pass_needs_the_movement_itself_to_be_seen(lost, passes):
    down_and_up = [0] * 20, np.arange(24) // 2, [12] * 10, np.arange(24)[::-1] // 2, [0] * 20
    take = frames_of(squat(), *down_and_up)
    frames = slice(*(round(share * len(take)) for share in lost))
    take.positions[frames], take.confidence[frames] = np.nan, 0
    result = compare(take, make_template([frames_of(squat(dancer=None), *down_and_up)], "squat"))
    assert result.seen > 0.45
    assert result.score > 80 if passes else result.score is None


def test_arms_that_only_drop_at_the_end_cannot_pass_a_squat_whose_legs_were_lost():
    def with_arms_up(take):
        bones, arms = bone_vectors(take.positions), [bone.part.endswith("arm") for bone in BONES]
        rise = np.interp(np.arange(len(take)), [len(take) - 25, len(take) - 3], [0.6, -1])[:, None]
        for index in np.flatnonzero(arms):
            side = 1 if BONES[index].part == "left_arm" else -1
            bones[:, index] = unit(np.c_[side * (1.2 - rise**2), 0 * rise, rise]) * length(bones[:, index])[:, None]
        return replace(take, positions=join_bones(take.positions[:, 0], bones))

    down = np.linspace(0, squat(dancer=None).positions[:, 0, 2].argmin(), 24).astype(int)
    down_and_up = [0] * 20, down, [down[-1]] * 10, down[::-1], [0] * 30
    teacher, take = (with_arms_up(frames_of(squat(dancer=who), *down_and_up)) for who in (None, 0))
    template = make_template([teacher], "squat")
    assert compare(take, template).score > 80
    legs = [index for name, index in JOINT.items() if name.endswith(("knee", "ankle", "foot"))]
    take.positions[25:75, legs], take.confidence[25:75, legs] = np.nan, 0
    assert compare(take, template).score is None


@pytest.mark.parametrize("fidget", [12, 18])
def test_moving_about_before_the_dance_does_not_drag_the_alignment(fidget):
    def dance(dancer, seed):
        # Arms that are free make every alignment a little poor, as in real dance, so a steady one is preferred.
        take, arms = danced(HIP_HOP, dancer=dancer).trimmed(2, 14), [JOINT["left_wrist"], JOINT["right_wrist"]]
        free = moving_mean(moving_mean(np.random.default_rng(seed).normal(0, 1, (len(take), 2, 3)), 5), 5)
        take.positions[:, arms] += free
        return take

    template, take = make_template([dance(None, 0)], "cut"), dance(0, 1)
    plain, late = (compare(each, template) for each in (take, frames_of(take, range(fidget, 0, -1), range(len(take)))))
    assert np.nanmedian(np.abs(late.moments[fidget:] - plain.moments)[:120]) < 0.05


def test_a_lost_limb_is_not_blamed_for_the_peak_that_it_was_lost_in():
    lift, still = 10 + 140 * np.sqrt(SWING), np.full(75, 10)
    take, arm = gesture(lift, still), [JOINT["left_elbow"], JOINT["left_wrist"]]
    take.positions[19:56, arm], take.confidence[19:56, arm] = np.nan, 0
    result = compare(take, make_template([gesture(lift, still, None)], "lift"))
    assert (result.score, result.corrections) == (None, ())


def test_lateness_is_corrected_with_its_cost_when_it_costs_most():
    template = replace(standard(), music=Music("a.wav", b""), beat=Beat(100))
    faults = [Fault("lower", 30, "Leg raise", arm) for arm in ("left_arm", "right_arm")] + [Fault("lean", 20, "Squat")]
    result = compare(danced(HIP_HOP, *faults), template, music_start=0.6)
    (late,) = [each for each in result.corrections if each.kind == "timing"]
    assert late.points == pytest.approx(result.lost["timing"], abs=0.2)


def test_a_fault_that_goes_both_ways_is_still_told_as_something_to_do():
    take, arm = danced(HIP_HOP), [JOINT[f"left_{name}"] for name in ("elbow", "wrist", "hand")]
    reach = take.positions[:, arm] - take.positions[:, [JOINT["left_shoulder"]]]
    take.positions[:, arm] += np.roll(reach, 20, axis=0) - reach
    corrections = compare(take, standard()).corrections
    assert {each.part for each in corrections} == {"left_arm"}
    assert "path" not in {each.direction for each in corrections}


def test_a_dancer_who_stops_early_on_is_late_afterwards_and_not_early_before():
    take = danced(HIP_HOP)
    result = compare(frames_of(take, range(100), [100] * 120, range(100, len(take))), replace(standard(), beat=None))
    assert np.nanmin(result.lags) > -0.5
    assert np.nanmax(result.lags) > 3


def test_marking_a_small_movement_at_under_half_its_size_is_corrected():
    def shrunk(take, share):
        bones = bone_vectors(take.positions)
        directions = unit(unit(bones.mean(axis=0)) * (1 - share) + unit(bones) * share)
        return replace(take, positions=join_bones(take.positions[:, 0], directions * length(bones)[..., None]))

    template = make_template([shrunk(danced(HIP_HOP, dancer=None), 0.3)], "small")
    full, marked = (compare(shrunk(danced(HIP_HOP), share), template) for share in (0.3, 0.12))
    assert (full.corrections, marked.score < 80, marked.corrections[0].direction) == ((), True, "small")


def test_a_small_movement_before_a_large_one_is_not_cut_from_a_standard():
    left = np.r_[[10] * 120, 10 + 12 * SWING[::3], [10] * 90, 10 + 120 * SWING, [10] * 120]
    template = make_template([gesture(left, np.full(len(left), 10), None)], "a nudge and a wave")
    assert (template.origin, template.take.seconds) == pytest.approx((3, 8), abs=0.4)
