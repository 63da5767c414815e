"""The camera's own path. No real one is opened: files in a webcam's formats stand in for it, through FFmpeg."""

import errno
import itertools
import shutil
import threading
from types import SimpleNamespace

import av
import numpy as np
import pytest
from filming import room, write_video
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.capture.camera import devices, feeds
from choreoscope.engine.capture.camera.devices import Device, cameras, find_camera, open_device
from choreoscope.engine.capture.camera.feeds import CameraClock, CameraFeed
from choreoscope.engine.capture.camera.videofile import VideoFile
from choreoscope.engine.capture.frames import TICKS_PER_SECOND
from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import load_take
from choreoscope.engine.jobs.recording import LiveOptions, record_file
from choreoscope.engine.video.decoding import open_video

UNEVEN = np.cumsum(np.random.default_rng(0).choice([20, 20, 20, 40, 60], 40)) / 600
WALL = (200, 60, 30)


def stand_in(folder, pictures, codec="mjpeg", pixels="yuvj422p", times=None):
    return Device(
        "Stand-in", "nut", str(write_video(folder / "in.nut", pictures, times=times, codec=codec, pixels=pixels))
    )


def all_frames(feed):
    frames = []
    with pytest.raises(Refusal, match="stopped sending"):
        while True:
            frames += [frame for frame in feed.read() if not frame.waiting]
    return frames


@pytest.mark.parametrize(("codec", "pixels"), [("mjpeg", "yuvj422p"), ("rawvideo", "yuyv422"), ("rawvideo", "bgr24")])
def test_pictures_keep_their_times_and_colours_even_in_a_file_that_is_never_closed(tmp_path, codec, pixels):
    feed = CameraFeed(stand_in(tmp_path, [room((162, 121), WALL)] * len(UNEVEN), codec, pixels, UNEVEN / 2))
    file = VideoFile(tmp_path / "whole.mp4")
    for frame in all_frames(feed):
        file.write(frame)
    shutil.copy(tmp_path / "whole.mp4", tmp_path / "killed.mp4")
    file.close()
    for name, most_lost in (("whole.mp4", 0), ("killed.mp4", 0.15)):
        with open_video(tmp_path / name) as video:
            times, frames = zip(*video.frames(), strict=True)
            assert np.allclose(video.picture(frames[-1]).getpixel((9, 9)), WALL, atol=5)
        assert np.allclose(times, (UNEVEN - UNEVEN[0])[: len(times)] / 2, atol=1e-4)
        assert (UNEVEN[-1] - UNEVEN[len(times) - 1]) / 2 <= most_lost


def test_an_unplugged_cameras_take_is_kept(mannequin, tmp_path, monkeypatch):
    device, ticking = stand_in(tmp_path, mannequin.alone()), itertools.count(1.8e9, 1 / 30)
    monkeypatch.setattr(devices, "cameras", lambda: {device.name: device})
    monkeypatch.setattr(feeds, "time", SimpleNamespace(time=lambda: next(ticking)))
    threads, path = threading.active_count(), tmp_path / "take.mp4"
    result = record_file(path, LiveOptions(60, 0, camera=""), lambda moments: None)
    assert "stopped sending" in result.problem
    take = load_take(path)
    assert (result.missed, len(take), take.one_camera) == (0, len(result.ticks), True)
    assert (take.confidence.any(axis=1).all(), threading.active_count()) == (True, threads)


class Stalling:
    """An open camera that gives one picture, and then only says to try again."""

    def __init__(self, container):
        self.streams, self.flags, self._container = container.streams, 0, container
        self._packets = [next(container.demux())]
        self.closed = threading.Event()

    def demux(self, stream):
        if not self._packets:
            raise av.error.BlockingIOError(errno.EAGAIN, "Try again")
        yield self._packets.pop()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._container.close()
        self.closed.set()


def test_a_silent_camera_is_waited_for_then_given_up_and_released(tmp_path, monkeypatch):
    stalling = Stalling(open_device(device := stand_in(tmp_path, [room((64, 48))] * 2)))
    monkeypatch.setattr(feeds, "open_device", lambda device: stalling)
    monkeypatch.setattr(feeds, "_PAUSE_SECONDS", 0.01)
    feed = CameraFeed(device)
    while not feed.read()[-1].picture:
        pass
    assert [frame.waiting for frame in feed.read()] == ["Waiting for the camera"]
    monkeypatch.setattr(feeds, "SILENT_SECONDS", 0)
    assert (all_frames(feed), stalling.closed.is_set()) == ([], False)
    feed.close()
    assert stalling.closed.wait(60)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (errno.EBUSY, "another program is using"),
        (errno.EACCES, "not allowed"),
        (errno.ENOENT, "no longer there"),
        (errno.EIO, "privacy settings"),
    ],
)
def test_a_camera_that_will_not_open_in_any_mode_says_why(monkeypatch, code, words):
    tried = []

    def refuse(address, mode, driver, options):
        tried.append(options.get("video_size"))
        raise av.FFmpegError(code, "No")

    monkeypatch.setattr(av, "open", refuse)
    feed = CameraFeed(Device("Front", "dshow", "video=front"))
    with pytest.raises(Refusal, match=f"Front: .*{words}"):
        while feed.read()[-1].waiting:
            pass
    assert tried == ["1280x720", "640x480", None]


def test_cameras_are_listed_by_name_and_a_name_is_never_an_address(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "sys", SimpleNamespace(platform="linux"))
    monkeypatch.setattr(devices, "_LINUX_DEVICES", tmp_path)
    with pytest.raises(Refusal, match="No camera was found"):
        cameras()
    for number, index in ((10, 0), (2, 0), (3, 1)):
        (node := tmp_path / f"video{number}").mkdir()
        (node / "name").write_text("Webcam\n")
        (node / "index").write_text(f"{index}\n")
    assert [find_camera(name).address for name in ("", "Webcam (2)")] == ["/dev/video2", "/dev/video10"]
    for name in ("/dev/video2", str(tmp_path), "lavfi:testsrc"):
        with pytest.raises(Refusal, match=r"one of these: Webcam, Webcam \(2\)\."):
            find_camera(name)


WINDOWS = r""""Virtual Camera" (video)
  Alternative name "@device_sw_{860B}\{A3FC}"
"内蔵カメラ (front)" (none)
  Alternative name "@device_pnp_\\?\usb#vid_1#{65e8}\global"
"Microphone (Audio)" (audio)
  Alternative name "@device_cm_{33D9}\wave_{B1F1}"
"""
MACOS = """AVFoundation video devices:
[0] Built-in Camera
[1] USB Camera  [uid:0x1] [serial:7]
[2] Capture screen 0
AVFoundation audio devices:
[0] Microphone
"""


@pytest.mark.parametrize(
    ("platform", "listing", "addresses"),
    [
        (
            "win32",
            WINDOWS,
            [
                ("内蔵カメラ (front)", r"video=@device_pnp_\\?\usb#vid_1#{65e8}\global"),
                ("Virtual Camera", r"video=@device_sw_{860B}\{A3FC}"),
            ],
        ),
        ("darwin", MACOS, [("Built-in Camera", "0:none"), ("USB Camera", "1:none")]),
    ],
    ids=["Windows", "macOS"],
)
def test_a_drivers_listing_gives_no_screen_and_no_microphone(monkeypatch, platform, listing, addresses):
    def log_listing(*arguments):
        for line in listing.splitlines(keepends=True):
            av.logging.log(av.logging.INFO, "driver", line)
        raise av.FFmpegError(errno.EIO, "Listed")

    monkeypatch.setattr(devices, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(av, "open", log_listing)
    assert [(device.name, device.address) for device in cameras().values()] == addresses


@given(st.lists(st.tuples(st.none() | st.floats(-1e6, 1e6), st.floats(0, 1)), min_size=2, max_size=30))
def test_the_clock_always_rises_and_never_runs_far_ahead(pictures):
    clock, arrivals = CameraClock(), 1.8e9 + np.cumsum([wait for _, wait in pictures])
    ticks = np.array([clock.ticks(stamp, at) for (stamp, _), at in zip(pictures, arrivals, strict=True)])
    assert (np.diff(ticks) > 0.0009 * TICKS_PER_SECOND).all()
    assert (ticks / TICKS_PER_SECOND - arrivals).max() < 2.1


def test_pictures_that_are_read_late_keep_their_own_times():
    clock, stamps = CameraClock(), 500 + np.arange(200) / 30
    ticks = [clock.ticks(stamp, 1.8e9 + (505 if 501 < stamp < 505 else stamp)) for stamp in stamps]
    assert np.allclose(np.diff(ticks) / TICKS_PER_SECOND, 1 / 30, atol=1e-5)
