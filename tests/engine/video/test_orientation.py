from dataclasses import replace

import numpy as np
import pytest

from choreoscope.engine.motion.footage import turn_points
from choreoscope.engine.video.keypoints import Keypoints
from choreoscope.engine.video.orientation import turn_tracked, turns_to_upright
from choreoscope.engine.video.tracked import Tracked

HEAD, SHOULDERS, ARMS, HIPS, KNEES, FEET = map(slice, (0, 11, 13, 23, 25, 27), (11, 13, 23, 25, 27, 33))


def person(turns, *moving):
    """A synthetic body with raised arms, whose `moving` parts go to and from its middle, in a turned picture."""
    points = np.full((60, 33, 2), 300.0)
    for part, level in zip((ARMS, HEAD, SHOULDERS, HIPS, KNEES, FEET), (60, 130, 170, 290, 390, 490), strict=True):
        points[:, part, 1] = (
            level + (part in moving) * np.sign(300 - level) * 60 * np.sin(np.arange(60) / 9)[:, None] ** 2
        )
    points = turn_points(points, turns, (600, 600))
    return Keypoints(np.arange(60) / 30, points, np.zeros((60, 33, 3)), np.ones((60, 33)), (600, 600))


@pytest.mark.parametrize("turns", range(4))
def test_a_dancer_who_squats_is_turned_upright_unless_somebody_else_is_already(turns):
    dancer = person(turns, ARMS, HEAD, SHOULDERS, HIPS)
    assert (turns_to_upright([dancer]), turns_to_upright([dancer, person(0)])) == (-turns % 4, 0)


@pytest.mark.parametrize(
    ("turns", "moving"),
    [(2, []), (2, [KNEES, FEET]), (1, [ARMS]), (3, [ARMS, HEAD, SHOULDERS]), (1, [KNEES, FEET])],
    ids=["held handstand", "kicking handstand", "lying and waving", "sit-ups", "lying and kicking"],
)
def test_a_handstand_or_floor_work_is_left_as_it_is(turns, moving):
    assert turns_to_upright([person(turns, *moving)]) == 0


def test_points_boxes_and_depth_turn_together():
    dancer = replace(person(0), world=np.zeros((60, 33, 3)) + np.array([0, -1, 2]))
    tracked = Tracked((0, 2), dancer.times, (400, 600), [dancer], np.tile([290.0, 60, 310, 490], (60, 1, 1)))
    turned = turn_tracked(tracked, 1)
    (each,) = turned.people
    assert (turned.size, each.size, turned.boxes[0, 0].tolist()) == ((600, 400), (600, 400), [110, 290, 540, 310])
    assert (each.points[0, 0].tolist(), each.world[0, 0].tolist()) == ([470, 300], [1, 0, 2])
