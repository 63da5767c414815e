from dataclasses import replace

import numpy as np

from choreoscope.engine.motion import quaternions
from choreoscope.engine.motion.cleaning import clean_take, level_and_place, verdict
from choreoscope.engine.motion.segments import SEGMENT, segment_directions
from choreoscope.engine.motion.series import degrees_between
from choreoscope.engine.motion.skeleton import JOINT, JOINTS
from support import CRANE, danced

LEGS = [JOINT[name] for name in JOINTS if name.endswith(("knee", "ankle", "foot"))]


def test_an_upper_body_is_levelled_on_its_resting_trunk():
    take = danced(CRANE, dancer=None)
    take.positions[:, LEGS], take.confidence[:, LEGS] = np.nan, 0
    tilt = quaternions.from_axis_angle(np.array([1.0, 0, 0]), np.radians(np.array(17.0)))
    (levelled,) = level_and_place([replace(take, positions=quaternions.rotate(tilt, take.positions))], level=True)
    trunks = [segment_directions(each.positions)[:, SEGMENT["torso"]] for each in (take, levelled)]
    assert degrees_between(*trunks).max() < 4


def test_legs_drawn_upward_along_the_trunk_count_as_untracked():
    take = danced(CRANE)
    assert clean_take(take).confidence.all()
    take.positions[:, LEGS, 2] = 2 * take.positions[:, :1, 2] - take.positions[:, LEGS, 2]
    take = clean_take(take)
    assert (take.confidence[:30, LEGS].any(), verdict(take).keep) == (False, False)
