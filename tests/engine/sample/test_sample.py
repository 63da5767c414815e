import numpy as np
import pytest

from choreoscope.engine.formats import load_take
from choreoscope.engine.motion.series import length
from choreoscope.engine.motion.skeleton import ANKLE_HEIGHT, JOINT
from choreoscope.engine.sample import choreographies
from support import danced, recorded


@pytest.mark.parametrize("dance", [each.name for each in choreographies()])
def test_one_foot_is_always_planted(dance):
    ankles = danced(dance, dancer=2).positions[:, [JOINT["left_ankle"], JOINT["right_ankle"]]]
    assert np.abs(ankles[..., 2].min(axis=1) - ANKLE_HEIGHT).max() < 0.03
    assert length(np.diff(ankles, axis=0)).min(axis=1).max() < 0.02


def test_a_seed_fixes_a_take_and_another_seed_varies_it():
    np.testing.assert_array_equal(danced(seed=1).positions, danced(seed=1).positions)
    assert 0.002 < length(danced(seed=1).positions - danced(seed=2).positions).mean() < 0.05


def test_its_recording_loads_back_as_the_same_dance(tmp_path):
    take, loaded = danced(), load_take(recorded(tmp_path / "take.csv"))
    assert loaded.seconds == pytest.approx(15, abs=0.05)
    expected, actual = (each.positions[:450] - each.positions[:450, :1] * (1, 1, 0) for each in (take, loaded))
    assert np.median(length(expected - actual)) < 0.03
