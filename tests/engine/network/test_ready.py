from dataclasses import replace
from itertools import product

import numpy as np
import pytest

pytest.importorskip("torch")

from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.compare.settings import PASS_MARK
from choreoscope.engine.compare.template import Place
from choreoscope.engine.motion.damage import CUT_OFF
from choreoscope.engine.motion.segments import MIRRORED_SEGMENTS
from choreoscope.engine.motion.series import rotate_z
from choreoscope.engine.motion.skeleton import JOINTS, PARTS, bone_vectors
from choreoscope.engine.network.evaluation.faithfulness import repair_gains
from choreoscope.engine.network.ready import SHIPPED, ReadyNetwork
from choreoscope.engine.network.repairs import repaired_takes, with_part_moved
from choreoscope.engine.sample import Fault, choreography
from support import CRANE, HIP_HOP, HORSE, SWING, danced, frames_of, gesture, hidden, joined, squat, standard

assess = ReadyNetwork.load().assess
DROPPED = danced(HORSE, Fault("lower", 45, "Punches", "right_arm"), dancer=3)


def top_part(found):
    return max(found.parts, key=found.parts.get)


def with_low_arms(degrees):
    places = product(choreography(HORSE).phrases, ("left_arm", "right_arm"))
    return danced(HORSE, *(Fault("lower", degrees, *place) for place in places), dancer=3)


def test_the_weights_are_small():
    assert SHIPPED.stat().st_size < 5e6


@pytest.mark.parametrize("dance", [HORSE, CRANE, HIP_HOP])
def test_a_good_dancer_passes_and_the_standard_itself_loses_nothing(dance):
    found = assess(danced(dance, dancer=3), standard(dance))
    assert (found.action, found.familiar, found.score > 90) == (standard(dance).name, True, True)
    assert assess(standard(dance).take, standard(dance)).score > 99.5


def test_a_fault_is_found_in_its_part_and_at_its_time_and_a_worse_one_costs_more():
    found, (start, end) = assess(DROPPED, standard(HORSE)), choreography(HORSE).phrases["Punches"]
    assert top_part(found) == "right_arm"
    assert start - 0.3 < DROPPED.times[found.scores_over_time.argmin()] < end + 0.3
    lesser = [danced(HORSE, Fault("lower", size, "Punches", "right_arm"), dancer=3) for size in (25, 0)]
    assert found.score < assess(lesser[0], standard(HORSE)).score < assess(lesser[1], standard(HORSE)).score


def test_the_score_is_made_of_the_losses_that_are_shown():
    found = assess(DROPPED, standard(HORSE))
    assert found.attention.mean() == pytest.approx(1)
    assert np.exp(np.log(found.scores_over_time).mean()) == pytest.approx(found.score)
    # Not judging a part gives back about its share of the loss.
    excused = assess(DROPPED, replace(standard(HORSE), parts=tuple(p for p in PARTS if p != "right_arm")))
    assert excused.parts["right_arm"] == 0
    assert excused.score == pytest.approx(100 * (found.score / 100) ** (1 - found.parts["right_arm"]), abs=2)


def test_repairing_the_most_attended_part_gains_by_far_the_most():
    repaired = repaired_takes(DROPPED, standard(HORSE).take)
    attended, other, best = repair_gains(lambda take: assess(take, standard(HORSE)), DROPPED, repaired)
    assert (attended > max(3 * other, 5), best) == (True, 1)


def test_the_teachers_settings_count():
    plain = assess(DROPPED, standard(HORSE)).score
    assert assess(DROPPED, replace(standard(HORSE), strictness="strict")).score < plain - 2
    assert assess(DROPPED, replace(standard(HORSE), unjudged=(Place("right_arm", 0, 99),))).score > plain + 5
    other_side = danced(CRANE, dancer=3).mirrored()
    either, fixed = (assess(other_side, replace(standard(CRANE), sides=sides)) for sides in ("either", "fixed"))
    assert (either.mirrored, fixed.mirrored) == (True, False)
    assert fixed.score < PASS_MARK < either.score


def test_side_build_heading_and_frame_rate_change_little():
    take = danced(CRANE, Fault("lower", 40, "Look"), dancer=3)
    plain, other = assess(take, standard(CRANE)), assess(take.mirrored(), standard(CRANE))
    np.testing.assert_allclose(other.attention[:, MIRRORED_SEGMENTS], plain.attention, atol=0.05)
    moved = replace(take, positions=rotate_z(0.7 * take.positions, 1.0))
    quick = danced(CRANE, Fault("lower", 40, "Look"), dancer=3, fps=60)
    scores = [assess(each, standard(CRANE)).score for each in (moved, quick)]
    assert [other.score, *scores] == pytest.approx([plain.score] * 3, abs=2)


def test_a_long_dance_is_read_as_closely_as_a_short_one():
    dances = [HORSE, CRANE, HIP_HOP] * 3
    template = make_template([joined(*(danced(dance, dancer=0) for dance in dances))], "Long")
    pieces = [danced(dance, dancer=3) for dance in dances]
    take = joined(*pieces[:6], DROPPED, *pieces[7:])
    found, start = assess(take, template), sum(map(len, pieces[:6]))
    assert take.seconds > 60
    assert start < found.scores_over_time.argmin() < start + len(DROPPED)
    assert top_part(found) == "right_arm"


def test_leaving_out_half_of_the_dance_fails():
    take = danced(HORSE, dancer=3)
    assert not assess(frames_of(take, range(len(take) // 2)), standard(HORSE)).score >= PASS_MARK


@pytest.mark.parametrize(
    ("take", "reason"),
    [
        (frames_of(DROPPED, [0] * len(DROPPED)), "still"),
        # Comparison takes this pose from the middle of the dance for a poor attempt.
        (frames_of(DROPPED, [84] * len(DROPPED)), "still"),
        (danced(HIP_HOP), "other_movement"),
        (hidden(DROPPED, "right_elbow", "right_wrist"), "untracked"),
        (hidden(DROPPED, "knee", "ankle"), "untracked"),
        (hidden(DROPPED, *(name for name in JOINTS if name != "head")), "untracked"),
    ],
)
def test_stillness_another_dance_and_lost_limbs_get_no_score(take, reason):
    found = assess(take, standard(HORSE))
    assert (found.withheld, found.summary()["score"], found.parts) == (reason, None, {})


@pytest.mark.parametrize("other", [CRANE, HIP_HOP])
def test_sharing_a_stance_with_the_standard_earns_nothing(other):
    take, arms = danced(HORSE, dancer=3), danced(other, dancer=3)
    bones = bone_vectors(arms.positions[np.linspace(0, len(arms) - 1, len(take)).astype(int)])
    take = with_part_moved(with_part_moved(take, "left_arm", bones), "right_arm", bones)
    assert (compare(take, standard(HORSE)).same_movement, assess(take, standard(HORSE)).withheld) == (
        True,
        "other_movement",
    )


def test_layers_that_forgive_everything_pass_no_take_that_the_comparison_clearly_fails():
    lenient = ReadyNetwork.load()
    lenient.layers.output.bias.data -= 12
    wrong = with_low_arms(70)
    assert compare(wrong, standard(HORSE)).score < 55
    found = lenient.assess(wrong, standard(HORSE))
    assert (found.score < PASS_MARK, top_part(found).endswith("arm")) == (True, True)
    assert lenient.assess(danced(HORSE, dancer=3), standard(HORSE)).score > 95


@pytest.mark.parametrize("degrees", [45, 110])
def test_an_arm_that_flickers_earns_nothing(degrees):
    take = danced(HORSE, Fault("lower", degrees, "Punches", "right_arm"), dancer=3)
    found = assess(hidden(take, "right_elbow", "right_wrist", frames=np.arange(len(take)) % 60 < 36), standard(HORSE))
    assert found.withheld or found.score < assess(take, standard(HORSE)).score


def test_hiding_a_wrong_arm_for_some_of_the_time_earns_nothing():
    take = danced(HORSE, *(Fault("lower", 40, name, "right_arm") for name in choreography(HORSE).phrases), dancer=3)
    whole = assess(take, standard(HORSE))
    half = assess(hidden(take, "right_elbow", "right_wrist", frames=slice(2 * len(take) // 5)), standard(HORSE))
    assert half.seen < whole.seen - 0.05
    assert half.score < min(whole.score, PASS_MARK)
    assert half.uncertainty > whole.uncertainty + 1


def test_a_fault_cannot_hide_in_a_gap_of_over_half_of_the_dance():
    start, end = (round(each * DROPPED.fps) for each in choreography(HORSE).phrases["Punches"])
    gap = np.abs(np.arange(len(DROPPED)) - (start + end) / 2).argsort()[: round(0.58 * len(DROPPED))]
    assert assess(hidden(DROPPED, "right_elbow", "right_wrist", frames=gap), standard(HORSE)).withheld == "untracked"


def test_a_long_gap_costs_a_good_dancer_little_and_leaves_a_poor_one_without_a_score():
    good, poor = (
        assess(hidden(take, "knee", "ankle", frames=slice(round(0.48 * len(take)))), standard(HORSE))
        for take in (danced(HORSE, dancer=3), with_low_arms(60))
    )
    assert (good.score > 90, poor.withheld) == (True, "untracked")


def test_a_take_that_is_right_for_the_half_that_was_seen_gets_no_score():
    take = danced(HORSE, dancer=3)
    found = assess(
        hidden(take, "elbow", "wrist", "knee", "ankle", frames=slice(round(0.45 * len(take)))), standard(HORSE)
    )
    assert found.withheld == "untracked"


def test_a_large_movement_of_other_parts_is_not_called_stillness():
    raises = make_template([gesture(10 + 100 * SWING, np.full(len(SWING), 10), None)], "raise")
    take = squat()
    for part in ("left_arm", "right_arm"):
        take = with_part_moved(take, part, bone_vectors(raises.take.positions[[0] * len(take)]))
    assert assess(take, raises).withheld == "other_movement"


def test_a_take_from_one_camera_is_scored():
    def filmed(take):
        return replace(take, one_camera=True, viewpoint=np.array([0, -3.0, 1]))

    good, faulty = (assess(filmed(take), standard(HORSE)) for take in (danced(HORSE, dancer=3), DROPPED))
    assert good.score > max(faulty.score + 5, 90)
    assert top_part(faulty) == "right_arm"


def test_what_a_damaged_file_lacks_is_not_charged_to_the_dancer():
    half = frames_of(DROPPED, range(len(DROPPED) // 2))
    assert (
        assess(half.with_notes(CUT_OFF), standard(HORSE)).withheld
        == "untracked"
        != assess(half, standard(HORSE)).withheld
    )
