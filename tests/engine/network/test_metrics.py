import numpy as np
import pytest

from choreoscope.engine.network.data.dataset import TrainingSet, dancer_indices
from choreoscope.engine.network.evaluation.cross_validation import deal_folds, joined_by_overlap
from choreoscope.engine.network.evaluation.experiment import Experiment
from choreoscope.engine.network.evaluation.metrics import Predictions
from choreoscope.engine.network.examples import Example
from support import danced


def test_figures_match_those_worked_out_by_hand():
    take = danced()
    rows = [("a", 10), ("a", 40), ("a", 50), ("b", 20), ("b", 40)]
    truth = TrainingSet.from_examples(
        [Example(take, action, str(i), score=score) for i, (action, score) in enumerate(rows)]
    )
    answers = Predictions(5)
    answers.actions[:], answers.scores[:] = (0, 0, 1, 1, 1), (10, 48, 44, 32, 28)
    answers.uncertainties[:], answers.seconds[:] = 7, 0.002
    metrics = Experiment([], truth, {"one": [answers]}, [0], pass_mark=30).metrics["one"]
    assert {name: metric.value for name, metric in metrics.items()} == pytest.approx(
        {
            "accuracy": 4 / 5,
            "recall": (2 / 3 + 1) / 2,
            "f1": 4 / 5,
            "rmse": np.sqrt((64 + 36 + 144 + 144) / 5),
            "mae": 38 / 5,
            "spearman": (0.5 - 1) / 2,
            "agreement": 3 / 5,
            "false_alarms": 1 / 3,
            "missed_faults": 1 / 2,
            "within_uncertainty": 2 / 5,
            "milliseconds": 2,
        }
    )
    assert metrics["mae"].low < metrics["mae"].value < metrics["mae"].high


@pytest.mark.parametrize(
    ("dancers", "numbers"), [(["x", "y", "x"], [0, 1, 0]), (["x", "x"], [0, 1]), (["", "x", "", "x"], [1, 0, 2, 0])]
)
def test_a_dancers_takes_are_held_out_together(dancers, numbers):
    take = danced()
    assert dancer_indices([Example(take, dancer=name) for name in dancers]).tolist() == numbers


@pytest.mark.parametrize("seed", range(8))
def test_the_folds_keep_dancers_whole_and_leave_every_action_a_teacher(seed):
    dancers = np.repeat(np.arange(15), 4)
    folds = deal_folds(dancers, dancers // 3, 3, seed)
    assert (np.ptp(folds.reshape(15, 4), axis=1) == 0).all()
    assert (np.sort(folds[::4].reshape(5, 3)) == [0, 1, 2]).all()


def test_paired_tests_count_dancers_and_not_takes_or_seeds():
    take, scores = danced().trimmed(0, 1), np.arange(24) % 7 * 10.0
    truth = TrainingSet.from_examples([Example(take, "a", str(i // 4), score=score) for i, score in enumerate(scores)])

    def runs(*errors):
        found = [Predictions(24) for _ in errors]
        for each, error in zip(found, errors, strict=True):
            each.scores[:] = scores + error
        return found

    methods = {"first": runs(1, 1), "worse": runs(2, 4), "mixed": runs(*[np.repeat([0, 2], 12)] * 2)}
    experiment = Experiment([], truth, methods, [0, 1], pass_mark=30)
    worse, mixed = (each for each in experiment.differences if each.figure == "mae")
    # Six dancers who all agree: 2 of the 64 ways to flip their signs are as extreme.
    assert worse[2:] == pytest.approx((2, 2, 2, 2 / 64, 4 / 64))
    assert (mixed.value, mixed.p, mixed.low < 0 < mixed.high) == (0, 1, True)
    assert experiment.metrics["worse"]["mae"][3:] == (2, 4)


def test_a_copy_under_another_name_stays_in_its_originals_fold():
    takes = [danced(dancer=number).trimmed(0, 5) for number in range(4)]
    people = joined_by_overlap(np.array([0, 1, 2, 2, 3]), [*takes, takes[2].trimmed(1, 4)])
    assert people.tolist() == [0, 1, 2, 2, 2]
