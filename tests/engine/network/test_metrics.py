import numpy as np
import pytest

from choreoscope.engine.network.data.dataset import TrainingSet, dancer_indices
from choreoscope.engine.network.evaluation.metrics import Predictions, compute_metrics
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
    metrics = compute_metrics(answers, truth, pass_mark=30)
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
