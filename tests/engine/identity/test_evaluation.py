from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats.sheet import SheetRow
from choreoscope.engine.identity import protocol
from choreoscope.engine.identity.evaluation.baselines import without_posture
from choreoscope.engine.identity.evaluation.cross_validation import Entry, evaluate_identity
from choreoscope.engine.identity.evaluation.groups import group_rows
from choreoscope.engine.identity.evaluation.metrics import Predictions, summarise
from choreoscope.engine.identity.normalisation import normalise
from choreoscope.engine.motion.series import degrees_between, unit
from choreoscope.engine.motion.skeleton import JOINT


def accuracies(entries, **options):
    results = evaluate_identity({"all": entries}, **options)
    return {result.method: result.accuracy for result in results}


def test_five_takes_each_give_the_papers_ten_splits():
    dancers = np.array(list("ABC") * 5)
    splits = protocol.splits(dancers.tolist())
    assert len({split.tobytes() for split in splits}) == 10
    assert all(split[dancers == name].sum() == 2 for split in splits for name in "ABC")


def test_an_unseen_action_is_never_on_both_sides():
    actions = np.array(list("abcdefg") * 2)
    for tested in protocol.splits(["A"] * 7 + ["B"] * 7, actions.tolist()):
        assert tested.any()
        assert not set(actions[tested]) & set(actions[~tested])


def test_22_dancers_make_two_groups_of_twelve_that_share_the_middle_two():
    little, rich = protocol.groups_by_experience({f"dancer {years}": years for years in range(22)}).values()
    assert (len(little), len(rich)) == (12, 12)
    assert set(little) & set(rich) == {"dancer 10", "dancer 11"}
    assert "dancer 0" in little


def test_random_groups_share_nobody():
    members = [name for group in protocol.random_groups(list("ABCDEFG"), 3, seed=1).values() for name in group]
    assert len(members) == len(set(members)) == 6


def test_one_take_each_cannot_be_evaluated(lesson):
    with pytest.raises(Refusal, match="second take"):
        accuracies([Entry(*named) for named in lesson[::3]])


def test_true_names_are_found_and_shuffled_names_give_chance(danced):
    takes = [danced(number, seed).trimmed(3, 6) for number in range(5) for seed in range(4)]
    names = np.repeat(list("ABCDE"), 4)
    assert accuracies(list(map(Entry, names, takes)), methods=["default"])["default"] > 0.9
    shuffled = [accuracies(list(map(Entry, np.random.default_rng(seed).permutation(names), takes))) for seed in (0, 1)]
    for method in shuffled[0]:
        assert np.mean([each[method] for each in shuffled]) < 0.35


def test_build_and_position_give_dancers_away_to_their_baselines_only(danced):
    entries = []
    for number in range(4):
        for seed in range(3):
            take = danced(0, seed=3 * number + seed).trimmed(3, 6)
            take = replace(take, positions=np.add(take.positions * (1 + number / 10), (number, 0, 0)))
            entries.append(Entry(str(number), take, uncentred=take))
    found = accuracies(entries, methods=["default"])
    assert found["build alone"] == found["position alone"] == 1
    assert max(found["default"], found["movement without posture"], found["one still frame"]) < 0.6


def test_taking_posture_out_leaves_everyone_one_median_pose(danced):
    def degrees_apart(normalised):
        return degrees_between(*(unit(np.median(body.directions, axis=0)) for body in normalised)).mean()

    normalised = [normalise(danced(0)), normalise(danced(1, dance="Crane stance"))]
    assert degrees_apart(without_posture(normalised)) < degrees_apart(normalised) / 5


def test_figures_are_those_worked_out_by_hand():
    probabilities = np.array([[0.8, 0.2], [0.8, 0.2], [0.8, 0.2], [0.4, 0.6]])
    split = Predictions(np.arange(4), np.array([0, 0, 1, 1]), np.ones(4, bool), probabilities, np.ones(4), None)
    open_set = split._replace(enrolled=np.array([True, True, False, False]), margins=np.array([0.3, 0.1, 0.2, -0.1]))
    result = summarise("all", "default", False, ["A", "B"], [split], [open_set])
    assert result.accuracy == 0.75
    assert result.probabilities == pytest.approx(np.array([[0.8, 0.2], [0.6, 0.4]]))
    assert result.calibration_error == pytest.approx((3 * (0.8 - 2 / 3) + 0.4) / 4)
    assert result.strangers == (0.5, 1, 0.75)


def test_no_error_in_a_few_takes_is_no_certainty():
    split = Predictions(np.arange(4), np.arange(4) % 2, np.ones(4, bool), np.eye(2)[np.arange(4) % 2], np.ones(4), None)
    result = summarise("all", "default", False, ["A", "B"], [split] * 10, [])
    assert result.interval == pytest.approx((4 / (4 + 1.96**2), 1), abs=1e-3)


@pytest.mark.parametrize(
    ("years", "own_sizes"), [([2] * 6, []), ([1, 2, 2, 2, 2, 2], []), ([1, 1, 1, 1, 5, 5], [4, 2]), ([1, 2, 3], [])]
)
def test_equal_experience_is_never_parted(years, own_sizes):
    groups = protocol.groups_by_experience(dict(zip("ABCDEF", years, strict=False)))
    assert [len(members) - 1 for members in groups.values()] == own_sizes


def test_a_column_gives_a_group_for_each_value_that_two_dancers_share():
    cells = ("A", "Pop"), ("B", "pop "), ("A", "Lock"), ("C", "Lock"), ("D", "Waack")
    rows = [SheetRow(Path("take.csv"), dancer, others={"Genre": genre}) for dancer, genre in cells]
    groups, remark = group_rows(rows, "genre", seed=0)
    assert groups == {"Lock": [2, 3], "Pop": [0, 1]} and "Waack" in remark


def test_a_tremor_that_nobody_could_see_gives_dancers_away_to_its_baseline_only(danced):
    entries = []
    for number, joint in enumerate(("left_wrist", "right_wrist", "left_ankle", "right_ankle")):
        for seed in range(3):
            take = danced(0, seed=3 * number + seed).trimmed(3, 6)
            tremor = 0.004 * np.sin(2 * np.pi * 10 * take.times + seed) * np.hanning(len(take))
            take.positions[:, JOINT[joint]] += tremor[:, None]
            entries.append(Entry(joint, take))
    found = accuracies(entries, methods=["default"])
    assert found["jitter above 6 Hz"] == 1
    assert max(found["default"], found["movement without posture"]) < 0.6
