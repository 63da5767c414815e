from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from choreoscope.engine.identity.features import (
    COORDINATION,
    ENERGY,
    POSTURE,
    coordination,
    energy,
    extract_features,
    posture,
)
from choreoscope.engine.identity.normalisation import ALL_HERTZ, low_pass, normalise
from choreoscope.engine.identity.paper import FEATURE_JOINTS, median_seconds, paper_features
from choreoscope.engine.motion.series import rotate_z
from choreoscope.engine.motion.skeleton import BONE, BONES, JOINT, REST_VECTORS, bone_vectors, join_bones
from choreoscope.engine.motion.take import Take


def t_pose(seconds, fps=30, velocity=(0, 0, 0), forearm_degrees=lambda times: 0 * times):
    """A T-pose that glides at `velocity`, with the left forearm raised by some degrees."""
    times = np.arange(round(seconds * fps) + 1) / fps
    steps, raised = np.tile(REST_VECTORS, (len(times), 1, 1)), np.radians(forearm_degrees(times))
    steps[:, BONE["forearm.L"]] = 0.25 * np.c_[np.cos(raised), 0 * raised, np.sin(raised)]
    positions = join_bones(np.outer(times, velocity), steps)
    return Take("T-pose", times, positions, np.ones(positions.shape[:2]))


def test_a_take_like_the_papers_gives_84_angles_and_182_distances():
    take = t_pose(14.9)
    assert median_seconds([take]) == 14
    assert [paper_features(take, kind, 14).size for kind in ("angles", "movement")] == [84, 182]


def test_the_papers_angles_are_those_of_the_pose():
    seconds = paper_features(t_pose(2, forearm_degrees=lambda times: 90 + 0 * times), "angles", 2)
    shoulder = 180 - np.degrees(np.arctan(0.03 / 0.18))
    expected = {"left elbow": 90, "right elbow": 180, "left shoulder": shoulder, "right shoulder": shoulder}
    expected |= {"left knee": 180, "right knee": 180}
    assert dict(zip(FEATURE_JOINTS["angles"], seconds[1], strict=True)) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("fps", [15, 30, 60])
def test_the_papers_distances_are_metres_in_each_second(fps):
    moved = paper_features(t_pose(3, fps, velocity=(0.3, 0.4, 0)), "movement", 3)
    # An exponential moving average that takes 0.3 of each frame falls 0.7 / 0.3 frames behind, once.
    assert moved[0] == pytest.approx(0.5 * (1 - 0.7 / 0.3 / 30), abs=1e-4)
    assert moved[1:] == pytest.approx(0.5, abs=1e-4)


def test_the_papers_method_interpolates_lost_frames():
    whole = t_pose(2, velocity=(1, 0, 0))
    positions = whole.positions.copy()
    positions[20:40, JOINT["left_wrist"]] = np.nan
    holed = replace(whole, positions=positions, confidence=np.isfinite(positions[..., 0]) * 1.0)
    assert paper_features(holed, "movement", 2) == pytest.approx(paper_features(whole, "movement", 2))


def test_a_short_take_repeats_its_last_second():
    elbow = paper_features(t_pose(2, forearm_degrees=lambda times: 40 * times), "angles", 4)[:, 0]
    assert elbow[0] - elbow[1] == pytest.approx(40, abs=1)
    assert elbow[2:] == pytest.approx(elbow[1])


def test_energy_is_the_logarithm_of_the_step_in_a_frame():
    steps = np.exp(energy(normalise(t_pose(4, forearm_degrees=lambda times: 10 + 30 * times)))).reshape(4, -1)
    assert steps[1].max() == pytest.approx(np.radians(1), abs=5e-4)
    assert np.median(steps) < 5e-4


def test_posture_holds_the_low_usual_and_high_angle_between_bones():
    take = t_pose(3, forearm_degrees=lambda times: 30 * times)
    low, usual, high = np.degrees(posture(normalise(take, ALL_HERTZ))).reshape(3, -1)
    is_elbow = np.isclose(low, 9, atol=0.01) & np.isclose(usual, 45, atol=0.01) & np.isclose(high, 81, atol=0.01)
    assert is_elbow.sum() == 6  # Against the upper arm, the hand, and the four upright bones of the back and neck.


def test_a_still_dancer_has_nothing_coordinated():
    assert set(np.round(coordination(normalise(t_pose(1))).astype(float), 4)) == {0, round(np.log(0.3), 4)}


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.floats(0.5, 2), st.floats(-3, 3), st.floats(-5, 5), st.integers(0, 99))
def test_size_build_place_and_facing_change_nothing(danced, size, turn, shift, seed):
    take = danced(0)
    build = np.random.default_rng(seed).uniform(0.7, 1.3, (len(BONES), 1))
    rebuilt = join_bones(take.positions[:, 0], bone_vectors(take.positions) * build)
    other = replace(take, positions=rotate_z(rebuilt, turn) * size + (shift, -shift, 1))
    np.testing.assert_allclose(extract_features(normalise(other)), extract_features(normalise(take)), atol=1e-3)


def test_frame_rate_changes_next_to_nothing():
    slow, fast = (t_pose(3, fps, forearm_degrees=lambda times: 50 + 40 * np.sin(4 * times)) for fps in (30, 120))
    np.testing.assert_allclose(extract_features(normalise(fast)), extract_features(normalise(slow)), atol=1e-3)


def test_a_whole_lesson_is_read_in_stretches_from_end_to_end():
    body = normalise(t_pose(1790, fps=2, forearm_degrees=lambda times: times / 20))
    assert len(body) / 30 == pytest.approx(600, abs=1)
    assert body.directions[-1, BONE["forearm.L"], 2] > np.sin(np.radians(85))


def test_only_what_needs_a_missing_bone_is_unknown(danced):
    take = danced(0)
    positions = take.positions.copy()
    positions[:, JOINT["left_foot"]] = np.nan
    body = normalise(replace(take, positions=positions, confidence=np.isfinite(positions[..., 0]) * 1.0))
    for kind, measure in ((COORDINATION, coordination), (ENERGY, energy), (POSTURE, posture)):
        assert measure(body).shape == (kind.size,)
        assert 0.03 < np.isnan(measure(body)).mean() < 0.15


def test_movement_up_to_four_hertz_is_kept_and_from_six_is_gone():
    slow, quick = (np.sin(2 * np.pi * hertz * np.arange(300) / 30) for hertz in (4, 6.2))
    np.testing.assert_allclose(low_pass(slow + quick, 6)[60:-60], slow[60:-60], atol=0.005)
