import csv
import importlib
import sys
import threading
import time

import numpy as np
import pytest
from fake_kinect import plugged_in

from choreoscope.engine.capture import kinect
from choreoscope.engine.capture.kinect import Kinect
from choreoscope.engine.capture.logfile import LogFile
from choreoscope.engine.capture.recorder import Recorder, RecordingPlan
from choreoscope.engine.capture.tracking import warning_for
from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import load_take, load_takes
from choreoscope.engine.motion.segments import segment_directions
from choreoscope.engine.motion.series import degrees_between
from choreoscope.engine.motion.skeleton import JOINT, JOINTS
from support import CRANE, danced

FIRST_ID, STEP = 72057594037928000, 333_333


@pytest.fixture
def sensor():
    with plugged_in() as fake:
        yield fake


@pytest.fixture
def impatient(monkeypatch):
    for name in ("WAKING_SECONDS", "SILENT_SECONDS", "_PAUSE_SECONDS"):
        monkeypatch.setattr(kinect, name, 0.05)


def seen(pose, number=0, aside=0.0, **more):
    """A pose from our stage, as the sensor reports it from 2.5 m in front and 1 m up."""
    joints = {name: (-x + aside, z - 1, y + 2.5, 2) for name, (x, y, z) in zip(JOINTS, pose, strict=True)}
    return {"id": FIRST_ID + number, "joints": joints, **more}


def test_the_file_keeps_everything_that_the_sensor_says(sensor, tmp_path):
    body = seen(danced(CRANE).positions[90], slot=4, hands=("Open", "Lasso"), clipped="Bottom")
    body["joints"]["left_knee"] = (0.1, -0.5, 2.4, 1)
    body["joints"]["right_knee"] = (0.2, -0.5, 2.4, 0)
    source = Kinect()
    sensor.send(123_456_789_012, [body], floor=(0, 0.99, 0.14, 0.8))
    (frame,) = source.read()
    source.close()
    log = LogFile(tmp_path / "take.csv", source.traits)
    log.write(frame)
    log.close()
    _, row = csv.reader((tmp_path / "take.csv").read_text().splitlines())
    assert row[:3] == ["123456789012", "1", str(FIRST_ID)]
    assert np.allclose(np.array(row[3:103], float), np.ravel([body["joints"][name] for name in JOINTS]), atol=6e-6)
    assert row[103:] == ["2", "4", "8", "0.00000", "0.99000", "0.14000", "0.80000", "0", "1"]
    assert "feet" in warning_for(frame.bodies[0], source.traits.reach)
    assert sensor.closed


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_the_package_alone_gives_no_body_and_numpy_is_left_unpatched(sensor):
    """If this fails because the package has been mended, the adapter's patch can go."""
    package = importlib.import_module("pykinect2024.PyKinectRuntime")
    with package.PyKinectRuntime(package.FrameSourceTypes_Body) as runtime:
        sensor.send(STEP, [seen(danced().positions[0])])
        sensor.wait_until_handled()
        assert runtime.get_last_body_frame() is None
    Kinect().close()
    assert "object" not in vars(np)


@pytest.mark.parametrize("fault", [{"readable": False}, {"fails": True}])
def test_no_frame_is_lost_or_doubled_while_nobody_reads_or_after_one_that_fails(sensor, fault):
    source = Kinect()
    for number in range(40):
        sensor.send(number * STEP, **fault if number == 7 else {})
    sensor.wait_until_handled()
    assert [frame.ticks for frame in source.read()] == [number * STEP for number in range(40) if number != 7]
    source.close()


def test_an_unplugged_take_is_kept_and_reads_back_with_its_sides_and_its_people(sensor, impatient, tmp_path):
    take, source = danced(CRANE), Kinect()
    bystander = seen(take.positions[0], 1, aside=1.5, slot=0)

    def send(frames):
        for frame in frames:
            sensor.send(10**12 + frame * STEP, [seen(take.positions[frame], slot=1 + frame % 5), bystander])
        sensor.wait_until_handled()

    def show(moments):
        if moments[-1].frame.ticks == 10**12:
            # The countdown is over when these arrive.
            time.sleep(0.05)
            send(range(1, len(take)))

    send([0])
    result = Recorder(source, RecordingPlan(tmp_path / "take.csv")).run(show)
    assert "stopped sending" in result.problem
    assert (len(result.ticks), result.missed, result.people) == (len(take) - 1, 0, 2)
    assert len(load_takes(tmp_path / "take.csv")) == 2
    back = load_take(tmp_path / "take.csv")
    assert back.fps == pytest.approx(30, abs=0.01)
    assert degrees_between(segment_directions(back.positions), segment_directions(take.positions[1:])).max() < 6
    assert back.positions[0, JOINT["left_hip"], 0] > back.positions[0, JOINT["right_hip"], 0]


def record_with(sensor, path, script, stopped=lambda: False, **plan):
    """Records while `script` plays the sensor on another thread. Returns the result and each warning shown."""
    source, warnings = Kinect(), []
    player = threading.Thread(target=script)

    def show(moments):
        if not warnings:
            time.sleep(0.02)  # The countdown is over.
            player.start()
        warnings.append(moments[-1].warning)

    sensor.send(10**12, [seen(danced(CRANE).positions[0])])
    result = Recorder(source, RecordingPlan(path, **plan)).run(show, stopped)
    player.join()
    return result, warnings


def test_a_take_goes_on_after_the_sensor_reconnects_with_a_new_clock_and_new_ids(sensor, tmp_path):
    poses, path = danced(CRANE).positions, tmp_path / "take.csv"

    def script():
        for frame in range(1, 61):
            sensor.send(10**12 + frame * STEP, [seen(poses[frame])])
        sensor.wait_until_handled()
        time.sleep(2.5)
        for frame in range(60):
            sensor.send(frame * STEP, [seen(poses[135 + frame], number=9)])

    def has_every_frame():
        return path.exists() and len(path.read_bytes().splitlines()) > 120

    result, warnings = record_with(sensor, path, script, has_every_frame)
    assert (result.problem, result.gap > 2.45) == ("", True)
    assert "sent nothing for" in result.gap_note
    assert set(warnings) == {"", "Waiting for the Kinect"}
    (back,) = load_takes(path)
    assert back.seconds == pytest.approx(118 / 30 + result.gap, abs=0.01)
    assert back.confidence.any(axis=1).sum() == pytest.approx(120, abs=2)


@pytest.mark.parametrize("jump", [-(10**12), -STEP, 10**10])
def test_a_jump_in_the_sensors_clock_is_taken_out(sensor, jump):
    source = Kinect()
    for number in range(10):
        sensor.send(10**12 + number * STEP + (2 * jump if number >= 5 else 0))
    sensor.wait_until_handled()
    steps = np.diff([frame.ticks for frame in source.read()])
    source.close()
    assert np.delete(steps, 4).tolist() == [STEP] * 8
    assert STEP <= steps[4] < 30 * STEP


def test_stop_works_while_the_sensor_is_silent(sensor, tmp_path):
    def script():
        sensor.send(10**12 + STEP, [seen(danced(CRANE).positions[1])])

    until = time.monotonic() + 0.3
    result, _ = record_with(sensor, tmp_path / "take.csv", script, lambda: time.monotonic() > until)
    assert (result.stopped, result.problem, len(result.ticks)) == (True, "", 1)
    assert time.monotonic() - until < kinect.SILENT_SECONDS / 2


@pytest.mark.parametrize(("failures", "blamed"), [(1, "USB cable"), (10, "cannot read its frames")])
def test_the_cable_is_blamed_only_for_silence_even_if_it_outlasts_the_take(
    sensor, impatient, monkeypatch, tmp_path, failures, blamed
):
    monkeypatch.setattr(kinect, "SILENT_SECONDS", 0.8)

    def script():
        for frame in range(1, 3 + failures):
            sensor.send(10**12 + frame * STEP, [seen(danced(CRANE).positions[frame])], fails=frame > 2)

    result, _ = record_with(sensor, tmp_path / "take.csv", script, seconds=0.5)
    assert blamed in result.problem
    assert len(result.ticks) == 2


def test_no_windows_has_its_own_message(monkeypatch):
    monkeypatch.setattr(kinect, "is_windows", lambda: False)
    with pytest.raises(Refusal, match="only on Windows"):
        Kinect()


def test_no_libraries_has_its_own_message(sensor, monkeypatch):
    monkeypatch.setitem(sys.modules, "pykinect2024.PyKinectRuntime", None)
    with pytest.raises(Refusal, match="pip install pykinect2024"):
        Kinect()


def test_no_runtime_has_its_own_message(sensor):
    sensor.has_runtime = False
    with pytest.raises(Refusal, match=r"Runtime 2\.2\.1811"):
        Kinect()


def test_a_runtime_that_fails_has_its_own_message(sensor):
    sensor.opens = False
    with pytest.raises(Refusal, match="could not open"):
        Kinect()


@pytest.mark.parametrize(("unreadable", "message"), [(0, "No Kinect answered"), (3, "cannot read its frames")])
def test_a_silent_or_unreadable_sensor_has_its_own_message(sensor, impatient, tmp_path, unreadable, message):
    source = Kinect()
    for number in range(unreadable):
        sensor.send(number * STEP, readable=False)
    sensor.wait_until_handled()
    with pytest.raises(Refusal, match=message):
        Recorder(source, RecordingPlan(tmp_path / "take.csv")).run(print)
    assert sensor.closed
    assert not list(tmp_path.iterdir())
