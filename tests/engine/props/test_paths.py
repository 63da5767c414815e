from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.errors import Refusal
from choreoscope.engine.film.figures import to_screen
from choreoscope.engine.film.props.painting import PropFigure
from choreoscope.engine.motion import quaternions as q
from choreoscope.engine.motion.series import degrees_between, length, rotate_z, unit
from choreoscope.engine.motion.skeleton import JOINT, MIRRORED_JOINTS
from choreoscope.engine.props import prop_path, require_holders
from choreoscope.engine.props.paths import LINKS_PER_SPAN, POLE_REACH
from choreoscope.engine.sample import Fault
from support import DRAGON, LION, danced, team_danced

UP = np.array([0, 0, 1.0])
team = cache(team_danced)


def stacked(takes):
    return np.stack([take.positions for take in takes], axis=1)


def body(dancers, prop="dragon"):
    path = prop_path(prop, dancers, 30)
    return path.tracks["body"].places * path.size


def test_a_pole_passes_through_both_hands():
    dancer = stacked([danced("Pole figure-of-eight")])
    path = prop_path("pole", dancer, 30)
    places, rotations = path.tracks["grip"]
    left, right = (dancer[:, :, JOINT[name]] for name in ("left_hand", "right_hand"))
    assert length(places * path.size - (left + right) / 2).max() < 0.03
    assert np.median(degrees_between(q.rotate(rotations, UP), unit(left - right))) < 10


def test_the_dragon_rests_on_every_pole_whichever_hand_is_uppermost():
    dancers = stacked(team(DRAGON))
    dancers[200:, 3, 4:] = dancers[200:, 3][:, MIRRORED_JOINTS[4:]]
    tracks = prop_path("dragon", dancers, 30).tracks
    directions = q.rotate(tracks["grip"].rotations, UP)
    tops = tracks["grip"].places + POLE_REACH * directions
    np.testing.assert_allclose(tracks["body"].places[:, ::LINKS_PER_SPAN], tops, atol=1e-6)
    assert directions[..., 2].min() > 0.4


def test_a_bunched_dragon_hangs_slack_between_the_two_poles():
    def sag(takes):
        span = body(stacked(takes))[250:300, 3 * LINKS_PER_SPAN : 4 * LINKS_PER_SPAN + 1, 2]
        return np.mean(span[:, [0, -1]].mean(axis=1) - span[:, LINKS_PER_SPAN // 2])

    assert sag(team_danced(faults={4: [Fault("close", 0.6, "Swimming")]})) > sag(team(DRAGON)) + 0.15


@pytest.mark.parametrize(("dance", "prop"), [(DRAGON, "dragon"), (LION, "lion")])
def test_a_hand_that_is_lost_while_walking_goes_along_with_its_dancer(dance, prop):
    dancers = stacked(team(dance))
    lost = dancers.copy()
    lost[66:72, 0, JOINT["left_wrist"]] = np.nan
    assert length(body(lost, prop) - body(dancers, prop)).max() < 0.15


@given(st.floats(-np.pi, np.pi), st.sampled_from([(DRAGON, "dragon"), (LION, "lion"), (LION, "left_hand")]))
def test_a_prop_turns_with_its_holders_and_never_flips(radians, case):
    dancers = stacked(team(case[0]))[100:160, :3]
    plain, turned = (prop_path(case[1], each, 30).tracks for each in (dancers, rotate_z(dancers, radians)))
    for name, (places, rotations) in plain.items():
        np.testing.assert_allclose(turned[name].places, rotate_z(places, radians), atol=1e-3)
        for axis in np.eye(3):
            wanted = rotate_z(q.rotate(rotations, axis), radians)
            np.testing.assert_allclose(q.rotate(turned[name].rotations, axis), wanted, atol=0.02)
        assert length(np.diff(turned[name].rotations, axis=0)).max() < 0.2


def test_two_cannot_carry_a_dragon():
    with pytest.raises(Refusal, match="carried by 3 to 24 dancers, and this take has 2"):
        require_holders("dragon", 2)


def test_a_painted_dragon_lies_round_its_path_with_its_near_side_to_the_camera():
    dancers = stacked(team(DRAGON))[:60]
    middles = PropFigure("dragon", dancers, 30, 90, 0).quads(50)[0].mean(axis=1)
    links = to_screen(body(dancers)[50, 4:], 90, 0)
    offsets = middles[length(middles[:, None, :2] - links[:, :2]).argmin(axis=0)] - links
    assert length(offsets[:, :2]).max() < 0.1 < offsets[:, 2].min()
