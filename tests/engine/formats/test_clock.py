import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recorders import FRAMES, dance, kinect, pose_error, saved, wide_csv

from choreoscope.engine.formats import ReadOptions, load_take
from choreoscope.engine.formats.assembly.clock import find_timing

AS_RECORDED = ReadOptions(clean=False)
EVEN = np.arange(FRAMES) / 30


def loaded(folder, frames, times, options=AS_RECORDED):
    return load_take(saved(folder, wide_csv(kinect()[frames], list(times))), options)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.floats(12, 90), st.sampled_from([1, 1e3, 1e6, 1e7, 1e9]), st.floats(0, 1e6))
def test_the_rate_is_found_in_any_unit_from_any_start(fps, unit, start):
    clock = find_timing({"timestamp": (start + np.arange(50) / fps) * unit}, np.arange(50), None)
    assert clock.fps == pytest.approx(fps, rel=1e-4)


def test_dropped_frames_keep_the_dance_in_time(tmp_path):
    kept = np.delete(np.arange(FRAMES), [5, 20, 21, 30])
    take = loaded(tmp_path, kept, EVEN[kept])
    np.testing.assert_allclose(take.times, EVEN, atol=1e-4)
    assert pose_error(take, dance()) < 0.01


def test_repeated_frames_are_left_out(tmp_path):
    frames = np.sort([*range(FRAMES), 3, 17, 17])
    take = loaded(tmp_path, frames, EVEN[frames])
    assert pose_error(take, dance()) < 0.001
    assert "Left out 3 frame(s) with a repeated time." in take.notes


def test_a_long_pause_is_untracked_and_not_invented(tmp_path):
    kept = np.r_[0:10, 30:FRAMES]
    take = loaded(tmp_path, kept, EVEN[kept], ReadOptions())
    assert np.flatnonzero(take.confidence.any(axis=1)).tolist() == kept.tolist()
    assert np.isnan(take.positions[10:30]).all()


@pytest.mark.parametrize("jump", [-86_400, 10**6])
def test_a_jump_in_the_clock_is_closed_up(jump, tmp_path):
    take = loaded(tmp_path, slice(None), 90_000 + EVEN + jump * (EVEN > 0.5))
    np.testing.assert_allclose(take.times, EVEN, atol=1e-3)


def test_a_clock_in_whole_seconds_gives_the_rate():
    assert find_timing({"time": np.floor(np.arange(100) / 20 + 0.31)}, np.arange(100), None).fps == pytest.approx(20)


def test_frames_stamped_in_bursts_keep_their_rate():
    times = np.repeat(np.arange(50) / 15, 2) + np.tile([0, 0.001], 50)
    assert find_timing({"time": times}, np.arange(100), None).fps == pytest.approx(30, rel=0.02)


def test_a_counter_is_not_a_clock(tmp_path):
    take = loaded(tmp_path, slice(None), range(FRAMES))
    assert take.fps == pytest.approx(30)
    assert any("Assumed 30 frames" in note for note in take.notes)


def test_a_chosen_rate_replaces_the_clock(tmp_path):
    assert loaded(tmp_path, slice(None), EVEN, ReadOptions(fps=60)).fps == pytest.approx(60)
