import csv
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from replaying import own_clock

from choreoscope.engine.capture.frames import TICKS_PER_SECOND, Body, Edge, Frame
from choreoscope.engine.capture.kinect import Kinect
from choreoscope.engine.capture.recorder import Recorder, RecordingPlan, RecordingResult
from choreoscope.engine.capture.replay import Replay
from choreoscope.engine.capture.tracking import DancerTracker, warning_for
from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import ReadOptions, load_take
from choreoscope.engine.motion.series import length
from choreoscope.engine.motion.skeleton import JOINT, bone_vectors
from support import CRANE, danced, frames_of

RAW = ReadOptions(clean=False)


@pytest.fixture
def clock():
    with own_clock() as clock:
        yield clock


@pytest.fixture
def path(tmp_path):
    return tmp_path / "take.csv"


def ignore(moments):
    pass


def absent(take, frames):
    positions, confidence = take.positions.copy(), take.confidence.copy()
    positions[frames], confidence[frames] = np.nan, 0
    return replace(take, positions=positions, confidence=confidence)


@pytest.mark.parametrize(("fps", "countdown"), [(30, 0), (30, 3), (15, 0.5), (60, 1)])
def test_a_replay_reads_back_frame_for_frame_with_states_and_hands(clock, path, fps, countdown):
    take = danced(CRANE, fps=fps)
    take.confidence[20:30, JOINT["left_wrist"]] = 0.5
    take = replace(
        absent(take, np.s_[40:44, JOINT["right_foot"]]), hand_states=np.arange(2 * len(take)).reshape(-1, 2) % 4
    )
    result = Recorder(Replay([take]), RecordingPlan(path, countdown=countdown)).run(ignore)
    back = load_take(path, RAW)
    assert (len(back), result.missed, result.problem) == (len(take), 0, "")
    assert back.fps == pytest.approx(fps, rel=1e-4)
    assert (back.confidence == take.confidence).all()
    assert (back.hand_states == take.hand_states).all()
    assert np.nanmax(length(bone_vectors(back.positions) - bone_vectors(take.positions))) < 0.03


def test_a_stalled_viewer_loses_no_frame(clock, tmp_path):
    take, batches = danced(CRANE), []

    def stall(moments):
        batches.append(len(moments))
        clock.sleep(2.5 * (moments[-1].seconds >= 0))

    Recorder(Replay([take]), RecordingPlan(tmp_path / "smooth.csv")).run(ignore)
    Recorder(Replay([take]), RecordingPlan(tmp_path / "stalled.csv")).run(stall)
    assert max(batches) >= 74
    assert (tmp_path / "stalled.csv").read_bytes() == (tmp_path / "smooth.csv").read_bytes()


def test_each_frame_is_on_disk_before_it_is_shown(clock, path):
    shown, written = [], []

    def show(moments):
        shown.extend(moment for moment in moments if moment.seconds >= 0)
        written.append(path.exists() and len(path.read_text().splitlines()) - 1 == len(shown))

    Recorder(Replay([danced(CRANE)]), RecordingPlan(path, seconds=1)).run(show)
    assert all(written[1:])
    assert len(shown) in (30, 31)


@given(st.floats(0, 1))
def test_a_file_that_is_cut_off_anywhere_in_a_row_keeps_the_rows_before(tmp_path_factory, share):
    path = tmp_path_factory.mktemp("cut") / "take.csv"
    with own_clock():
        Recorder(Replay([danced(CRANE).trimmed(1, 2)]), RecordingPlan(path)).run(ignore)
    whole, lines = load_take(path, RAW), path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[:-1]) + lines[-1][: round(share * len(lines[-1]))])
    cut = load_take(path, RAW)
    assert len(cut) in (len(whole) - 1, len(whole))
    assert np.allclose(cut.positions, whole.positions[: len(cut)], atol=0.01)


def test_the_file_names_its_version_its_floor_and_that_it_is_a_replay(clock, path):
    Recorder(Replay([danced(CRANE)]), RecordingPlan(path, seconds=0.5)).run(ignore)
    row = next(csv.DictReader(path.read_text().splitlines()))
    assert (row["capture_format"], row["replayed"], float(row["floor_y"])) == ("1", "1", 1)
    assert float(row["left_shoulder_x"]) < float(row["right_shoulder_x"])  # As a Kinect v2 has it.


def test_a_recording_from_a_later_release_is_refused(clock, path):
    Recorder(Replay([danced(CRANE)]), RecordingPlan(path, seconds=0.5)).run(ignore)
    path.write_bytes(path.read_bytes().replace(b",1\n", b",2\n"))
    with pytest.raises(Refusal, match="a newer Choreoscope"):
        load_take(path)


def test_the_countdown_is_told_and_not_recorded(clock, path):
    prompts, lateness = [], []
    recorder = Recorder(Replay([danced(CRANE)]), RecordingPlan(path, 1, countdown=3), lateness.append)
    result = recorder.run(lambda moments: prompts.append(moments[-1].prompt))
    assert list(dict.fromkeys(prompts)) == ["Starting in 3", "Starting in 2", "Starting in 1", ""]
    assert result.seconds == pytest.approx(1, abs=0.04)
    assert lateness == [pytest.approx(0, abs=0.034)]


@pytest.mark.parametrize(("after", "recorded"), [(0.5, False), (2, True)])
def test_stop_keeps_what_was_danced(clock, path, after, recorded):
    when = clock.now + after
    result = Recorder(Replay([danced(CRANE)]), RecordingPlan(path, countdown=1)).run(ignore, lambda: clock.now >= when)
    assert result.stopped
    assert path.exists() == bool(result.ticks) == recorded


def test_leaving_the_view_is_warned_of_and_stays_a_gap(clock, path):
    warnings = []
    take = absent(danced(CRANE), np.s_[60:100])
    Recorder(Replay([take]), RecordingPlan(path)).run(lambda moments: warnings.extend(m.warning for m in moments))
    assert warnings.count("Nobody in view") == 40
    assert (load_take(path, RAW).confidence == take.confidence).all()


def test_a_dancer_who_stays_away_ends_the_take(clock, path):
    take = absent(frames_of(danced(CRANE), range(60), [0] * 900), np.s_[60:])
    result = Recorder(Replay([take]), RecordingPlan(path)).run(ignore)
    assert "out of view" in result.problem
    assert len(result.ticks) < 400
    assert len(load_take(path)) == 60


def test_an_empty_room_has_its_own_message(clock, path):
    class EmptyRoom(Replay):
        def read(self):
            return [replace(frame, bodies=()) for frame in super().read()]

    began = clock.now
    with pytest.raises(Refusal, match="nobody is in view"):
        Recorder(EmptyRoom([danced(CRANE)]), RecordingPlan(path)).run(ignore)
    assert clock.now - began < 11
    assert not path.exists()


def test_missed_frames_are_counted_from_the_sensors_clock():
    assert RecordingResult([frame * TICKS_PER_SECOND // 30 for frame in (0, 1, 2, 5, 6, 7, 9, 10)]).missed == 3


def body(number, x=0.0, z=2.5, clipped=0):
    return Body(number, np.tile([x, z, 0], (25, 1)), np.ones(25), clipped=clipped)


def test_the_dancer_is_followed_through_a_new_id_and_never_swapped_for_a_bystander():
    tracker = DancerTracker()
    views = [[body(1, x=1.5), body(2)], [body(1), body(2, x=1.5)], [body(1)], [body(1), body(3, x=1)]]
    dancers = [tracker.find_dancer(Frame(0, 0, tuple(bodies)), locked=True) for bodies in views]
    assert [dancer and dancer.tracking_id for dancer in dancers] == [2, 2, None, 3]


@pytest.mark.parametrize(
    ("seen", "words"),
    [
        (body(1), ""),
        (body(1, z=4.4), "Come closer"),
        (body(1, clipped=Edge.LEFT), "Move to the middle"),
        (body(1, clipped=Edge.TOP), "Step back: head or hands out of view"),
    ],
)
def test_warnings_say_which_way_to_move(seen, words):
    assert warning_for(seen, Kinect.traits.reach) == words
