"""Recording and practising from pictures: synthetic videos, replayed on a clock of their own."""

from dataclasses import replace

import numpy as np
import pytest
from filming import room, write_video
from replaying import own_clock

from choreoscope import Studio, load_take, make_template
from choreoscope.engine.capture import judging
from choreoscope.engine.capture.camera import video_sensor
from choreoscope.engine.capture.frames import Edge
from choreoscope.engine.capture.recorder import Recorder, RecordingPlan
from choreoscope.engine.capture.replay import Replay
from choreoscope.engine.errors import Refusal
from choreoscope.engine.jobs.recording import LiveOptions, practise, record_file, record_into_studio
from choreoscope.engine.motion.kinematics import COMMON_REST, Animation
from choreoscope.engine.motion.segments import segment_directions
from choreoscope.engine.motion.series import degrees_between
from choreoscope.engine.video.decoding import open_video
from support import CRANE, danced, frames_of


@pytest.fixture
def clock():
    with own_clock() as clock:
        yield clock


def test_a_filmed_take_is_listed_with_its_footage_and_shown_live(mannequin, dance_video, clock, tmp_path):
    studio, shown = Studio(tmp_path), []
    key, is_whole = record_into_studio(
        studio, "A", "Hop", "2026-09-21", LiveOptions(60, 0.2, dance_video), 4, shown.append
    )
    (row,) = studio.rows()
    take = load_take(row.file)
    assert (key, is_whole, row.music_start) == (studio.key(row.file), True, pytest.approx(4, abs=0.04))
    assert (take.footage.path, len(take)) == (str(row.file.resolve()), len(mannequin.take))
    framing, dancing = shown[: -1 - len(take)], shown[-1 - len(take) : -1]
    assert {each["preview"].shape for each in framing} == {(144, 192, 3)}
    assert {(each["preview"], each["warning"]) for each in dancing} == {(None, "")}
    parts = (np.array([each["dancer"][name] for each in dancing]) for name in ("pelvis", "rotations"))
    live = segment_directions(Animation(COMMON_REST, *parts).positions())
    truth = segment_directions(mannequin.take.positions)
    errors = [np.nanmean(degrees_between(each, truth)) for each in (live, segment_directions(take.positions))]
    assert errors[0] < errors[1] + 4


def test_a_slow_computer_looks_only_at_the_newest_picture_and_records_them_all(mannequin, dance_video, clock, tmp_path):
    newest = []

    def show(moments):
        newest.append((clock.now - moments[-1].frame.arrived, moments[-1].dancer.tracking_id))
        clock.sleep(0.2)

    plan = RecordingPlan(tmp_path / "take.mp4", countdown=0.5, filmed=True)
    Recorder(video_sensor(dance_video, 0, np.inf), plan).run(show)
    delays, dancers = zip(*newest, strict=True)
    assert (max(delays[:-1]) < 0.034, set(dancers), len(newest) < 15) == (True, {1}, True)
    with open_video(plan.path) as video:
        assert np.allclose([time for time, _ in video.frames()], mannequin.take.times, atol=1e-3)


def test_practice_is_judged_as_from_one_camera_and_keeps_no_picture(dance_video, clock, monkeypatch):
    judged, poses_of, shown = [], judging.poses_of, []
    monkeypatch.setattr(judging, "poses_of", lambda take: judged.append(take.one_camera) or poses_of(take))
    standard = make_template([load_take(dance_video)], "Hop")
    take, comparison = practise(standard, LiveOptions(60, 0.1, load_take(dance_video).pack()), shown.append)
    assert (set(judged), take.one_camera, take.footage, comparison.score > 90) == ({True}, True, None, True)
    assert shown[0]["preview"] is not None  # A take that has footage is replayed from that.
    assert (np.array([each["values"] for each in shown[:-1] if each["seconds"] >= 0]) > 5).mean() < 0.02


def test_feet_below_the_picture_are_warned_of(mannequin, tmp_path):
    sensor = video_sensor(write_video(tmp_path / "near.mp4", mannequin.alone([0], y=0.72, height=1.1)), 0, 1)
    (frame,) = sensor.read()
    sensor.close()
    assert [body.clipped for body in frame.bodies] == [Edge.BOTTOM]


def test_a_video_of_nobody_is_refused_and_leaves_no_file(clock, tmp_path):
    empty = write_video(tmp_path / "empty.mp4", [room((96, 96))] * 2)
    with pytest.raises(Refusal, match="nobody is in view"):
        record_file(tmp_path / "take.mp4", LiveOptions(60, 0, empty), lambda moments: None)
    assert list(tmp_path.iterdir()) == [empty]


@pytest.mark.parametrize(("whole_after", "start"), [(4, 4), (99, 20)])
def test_a_camera_counts_down_only_once_the_whole_dancer_is_in_view(clock, tmp_path, whole_after, start):
    class WalkingBack(Replay):
        def read(self):
            (frame,), edge = super().read(), Edge.BOTTOM if clock.now - began < whole_after else Edge.NONE
            return [replace(frame, bodies=(replace(frame.bodies[0], clipped=edge),))]

    began, zeros, sensor = clock.now, [], WalkingBack([frames_of(danced(CRANE), [0] * 700)])
    sensor.traits = replace(sensor.traits, needs_framing=True)
    Recorder(sensor, RecordingPlan(tmp_path / "take.csv", 0.1, 1)).run(lambda moments: zeros.append(moments[-1].zero))
    assert zeros[-1] - began == pytest.approx(start + 1, abs=0.1)


def test_joints_from_one_camera_are_still_that_after_a_replay(clock, tmp_path):
    options = LiveOptions(0.5, 0, replace(danced(CRANE), one_camera=True).pack())
    record_file(tmp_path / "take.csv", options, lambda moments: None)
    take = load_take(tmp_path / "take.csv")
    assert (take.one_camera, take.viewpoint is not None) == (True, True)
