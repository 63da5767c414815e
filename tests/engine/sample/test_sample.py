import numpy as np
import pytest

from choreoscope.engine.formats import load_take, load_takes
from choreoscope.engine.motion.series import length
from choreoscope.engine.motion.skeleton import ANKLE_HEIGHT, JOINT
from choreoscope.engine.sample import Fault, choreographies, write_team_recording
from support import DRAGON, LION, danced, recorded, team_danced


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


def gaps(takes):
    return length(np.diff([take.positions[:, 0, :2] for take in takes], axis=0))


@pytest.mark.parametrize("dance", [DRAGON, LION])
def test_a_team_walks_in_file_without_sliding_and_loads_back_in_its_places(dance, tmp_path):
    takes = team_danced(dance)
    for take in takes:
        ankles = take.positions[:, [JOINT["left_ankle"], JOINT["right_ankle"]]]
        assert length(np.diff(ankles, axis=0)).min(axis=1).max() < 0.02
        assert length(take.positions[-1, 0] - take.positions[0, 0]) > 1.9
    write_team_recording(takes, tmp_path / "team.csv")
    loaded = sorted(load_takes(tmp_path / "team.csv"), key=lambda take: take.positions[0, 0, 1])
    assert np.abs(gaps(loaded) - gaps(takes)).max() < 0.03


def test_a_dancer_who_closes_up_leaves_a_gap_behind():
    change = gaps(team_danced(faults={4: [Fault("close", 0.5, "Swimming")]})) - gaps(team_danced())
    assert change[:, 270] == pytest.approx([0, 0, 0, -0.5, 0.5, 0, 0, 0], abs=0.09)
