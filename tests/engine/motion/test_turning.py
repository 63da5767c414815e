from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from choreoscope.engine.errors import Refusal
from choreoscope.engine.motion.cleaning.measures import midpoint, right_to_left
from choreoscope.engine.motion.series import degrees_between, unit
from choreoscope.engine.motion.turning import level_take_at, turn_take
from support import CRANE, danced

TAKE = danced(CRANE, dancer=None)


def upward(take):
    return (midpoint(take.positions, "shoulder") - midpoint(take.positions, "ankle"))[0]


@pytest.mark.parametrize(
    ("angles", "up", "left"),
    [
        ({"tip": 90}, (0, -1, 0), (1, 0, 0)),
        ({"tip": -45}, (0, 1, 1), (1, 0, 0)),
        ({"roll": 30}, (1, 0, 3**0.5), (3**0.5, 0, -1)),
        ({"turn": 90}, (0, 0, 1), (0, 1, 0)),
    ],
)
def test_each_angle_moves_the_dancer_the_way_that_it_says(angles, up, left):
    turned = turn_take(TAKE, **angles)
    assert degrees_between(unit(upward(turned)), np.array(up) / np.linalg.norm(up)) < 5
    assert degrees_between(unit(right_to_left(turned.positions, "hip")[0]), np.array(left) / np.linalg.norm(left)) < 5
    assert turned.viewpoint is None


@pytest.mark.parametrize("rotation", [*Rotation.random(6, 0), Rotation.from_euler("x", 180, degrees=True)])
def test_a_take_at_any_angle_is_levelled_from_a_standing_frame(rotation):
    levelled = level_take_at(TAKE.rotated(rotation.as_matrix()), 0)
    assert np.nanmax(np.linalg.norm(levelled.positions - TAKE.positions, axis=2)) < 0.1


def test_an_untracked_frame_and_a_flat_take_are_refused():
    with pytest.raises(Refusal, match="not tracked"):
        level_take_at(replace(TAKE, positions=TAKE.positions * np.nan), 1)
    with pytest.raises(Refusal, match="flat"):
        turn_take(replace(TAKE, flat=True), tip=10)
