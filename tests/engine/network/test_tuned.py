from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("torch")

from choreoscope import load_take
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.motion.segments import MIRRORED_SEGMENTS
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.network.evaluation import faithfulness
from choreoscope.engine.network.examples import Example
from choreoscope.engine.network.model import Network
from choreoscope.engine.network.ready import ReadyNetwork
from choreoscope.engine.network.repairs import repaired_takes
from choreoscope.engine.network.training import train
from choreoscope.engine.sample import Fault
from support import CRANE, HIP_HOP, HORSE, danced, frames_of, joined, standard

STORED = Path(__file__).parents[2] / "stored"


def punching(degrees, *faults, dancer=12):
    return danced(HORSE, Fault("lower", degrees, "Punches"), *faults, dancer=dancer)


def top_part(found):
    return max(found.parts, key=found.parts.get)


@pytest.fixture(scope="module")
def graded():
    """A teacher who minds a low left arm, and has seen nothing else. The second action has no grades."""
    marked = [Example(punching(3 * n, dancer=n % 7), HORSE, str(n % 7), score=10 - n / 2) for n in range(14)]
    return train([*marked, Example(danced(CRANE), CRANE, standard=True)])


def test_a_graded_networks_attention_is_what_each_repair_gains(graded):
    take = punching(30)
    repaired = repaired_takes(take, danced(HORSE))
    attended, other, best = faithfulness.repair_gains(graded.assess, take, repaired)
    assert (top_part(graded.assess(take)), attended > max(3 * other, 2), best) == ("left_arm", True, 1)


def test_a_graded_take_on_the_other_side_is_judged_as_its_mirror_image(graded):
    plain, other = graded.assess(punching(30)), graded.assess(punching(30).mirrored())
    assert (other.mirrored, other.score) == (True, pytest.approx(plain.score, abs=0.05))
    np.testing.assert_allclose(other.attention.mean(axis=0)[MIRRORED_SEGMENTS], plain.attention.mean(axis=0), atol=0.1)


def test_a_fault_that_was_never_graded_still_costs(graded):
    found = graded.assess(punching(0, Fault("lower", 60, "Punches", "right_arm")))
    assert (top_part(found), found.score < graded.assess(punching(0)).score - 0.8) == ("right_arm", True)


def test_a_clear_fault_has_the_attention_although_the_grades_ignore_it():
    def dance(arm, lean, dancer):
        return punching(arm, Fault("lean", lean, "Horse stance"), dancer=dancer)

    marked = [Example(dance(60 * (n % 2), n // 2, n // 2), HORSE, str(n // 2), score=10 - n // 2) for n in range(16)]
    assert top_part(train(marked).assess(dance(60, 1, 12))) == "left_arm"


def test_hiding_the_faulty_arm_for_a_while_earns_nothing(graded):
    take = punching(30)
    positions, confidence = take.positions.copy(), take.confidence.copy()
    hidden = np.ix_(np.arange(len(take)) % 60 < 24, [JOINT["left_elbow"], JOINT["left_wrist"]])
    positions[hidden], confidence[hidden] = np.nan, 0
    found = graded.assess(replace(take, positions=positions, confidence=confidence))
    assert found.score < graded.assess(take).score + 0.1


def test_a_large_fault_does_not_make_it_another_action(graded):
    found = graded.assess(punching(0, Fault("lean", 35, "Horse stance")))
    assert (found.action, found.score < 8) == (HORSE, True)


def test_an_action_with_no_grades_is_scored_as_ready_trained_on_the_teachers_scale(graded):
    take = danced(CRANE, Fault("lower", 35, "Look"), dancer=12)
    crane = graded.scorer.standards[graded.info.actions.index(CRANE)]
    found, ready = graded.assess(take), ReadyNetwork.load().assess(take, crane)
    assert (found.action, found.graded) == (CRANE, True)
    assert found.score == pytest.approx(3.5 + 6.5 * ready.score / 100)


def test_another_dance_and_a_held_pose_get_no_grade(graded):
    take = danced(HORSE)
    held = frames_of(take, [len(take) // 2] * len(take))
    assert [graded.assess(each).withheld for each in (danced(HIP_HOP), held)] == ["other_movement", "still"]


def raising(toward, dancer, degrees=90):
    """Somebody who stands, and raises the right arm three times in some direction."""
    take = frames_of(danced(CRANE, dancer=dancer), [0] * 180)
    angles = np.radians(10 + degrees * np.sin(np.linspace(0, 3 * np.pi, 180)) ** 2)[:, None]
    along = np.sin(angles) * toward - np.cos(angles) * (0, 0, 1)
    for joint, reach in (("right_elbow", 0.28), ("right_wrist", 0.53)):
        take.positions[:, JOINT[joint]] = take.positions[:, JOINT["right_shoulder"]] + reach * along
    return take


SIDEWAYS, FORWARD, BACKWARD = (-1, 0, 0), (0, -1, 0), (0, 1, 0)


def test_a_poor_attempt_gets_a_grade_and_a_kindred_exercise_gets_none():
    network = train([Example(raising(SIDEWAYS, n, 100 - 8 * n), "Raise", str(n), score=10 - n) for n in range(7)])
    poor = network.assess(raising(SIDEWAYS, 12, 55))
    assert (poor.familiar, poor.score < 6) == (True, True)
    assert [network.assess(raising(toward, 12)).familiar for toward in (FORWARD, BACKWARD)] == [False, False]
    clip = network.scorer.preprocess(raising(FORWARD, 12))[0]
    assert network.scorer.open_set(network.scorer.action_head.features_of(clip), 0) < 0.5


def test_without_grades_another_exercise_earns_nothing_for_its_stance():
    template = make_template([raising(SIDEWAYS, 0)], "Raise")
    assess = ReadyNetwork.load().assess
    assert (
        assess(raising(SIDEWAYS, 12, 50), template).withheld,
        assess(raising(BACKWARD, 12, 45), template).withheld,
    ) == ("", "other_movement")


def test_only_a_graded_action_needs_a_take_that_is_like_those_in_training(graded):
    wary = replace(graded.scorer, novelty=replace(graded.scorer.novelty, threshold=1e-3))
    assert [wary.assess(danced(dance, dancer=12)).withheld for dance in (HORSE, CRANE)] == ["unfamiliar", ""]


def test_waiting_changes_little(graded):
    take = punching(20)
    waited = graded.assess(frames_of(take, [0] * 300, range(len(take))))
    assert (waited.action, waited.score) == (HORSE, pytest.approx(graded.assess(take).score, abs=1))


def test_two_grades_are_enough_to_rank_a_fault_that_neither_take_has():
    network = train([Example(punching(0, dancer=0), score=9), Example(punching(30, dancer=1), score=6)])
    scores = [network.assess(punching(0, Fault("lower", size, "Punches", "right_arm"))).score for size in (0, 40, 60)]
    assert scores[0] > scores[1] + 0.1 > scores[2] + 0.2


def test_a_brief_fault_is_placed_in_a_dance_of_minutes():
    def medley(*faults, dancer):
        pieces = [danced(name, dancer=dancer) for name in (HIP_HOP, CRANE) * 3]
        return joined(*pieces, danced(HORSE, *faults, dancer=dancer), *pieces[:3])

    take, sound = medley(Fault("lower", 45, "Punches", "right_arm"), dancer=1), medley(dancer=1)
    found = train([Example(medley(dancer=0), standard=True)]).assess(take)
    moved = take.times[np.abs(take.positions - sound.positions).max(axis=(1, 2)) > 0.1]
    assert (take.seconds > 80, top_part(found)) == (True, "right_arm")
    assert moved[0] - 0.5 < take.times[found.scores_over_time.argmin()] < moved[-1] + 0.5


def test_a_librarys_standard_keeps_the_parts_that_the_teacher_chose():
    legs = replace(standard(HORSE), parts=("left_leg", "right_leg"))
    found = train([Example(legs.take, HORSE, standard=True, template=legs)]).assess(punching(50))
    assert (found.parts["left_arm"], found.score > 90) == (0, True)


def test_standards_train_the_layers_further(tuned):
    before, after = (each.layers.output.weight for each in (ReadyNetwork.load(), tuned.scorer.ready))
    assert 0 < (after - before).abs().max() < 0.1 * before.abs().max()


def test_the_file_names_no_take_and_gives_the_same_grade(graded, tmp_path):
    graded.save(path := tmp_path / "class.model")
    assert danced(CRANE).name.encode() not in path.read_bytes()
    assert Network.load(path).assess(punching(20)).score == graded.assess(punching(20)).score


def test_version_3_gives_the_answers_that_it_gave_when_released():
    network, takes = (
        Network.load(STORED / "version-3" / "network.model"),
        STORED / "version-1" / "studio" / "recordings",
    )
    sound, faulty = (network.assess(load_take(takes / f"synthetic-{name}.csv")) for name in ("a1", "b1"))
    assert [sound.action, faulty.action, top_part(faulty)] == ["Wings", "Wings", "left_arm"]
    assert [sound.score, faulty.score, faulty.parts["left_arm"]] == pytest.approx([7.964, 5.962, 0.798], abs=0.01)
