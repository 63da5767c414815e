"""A video as a recording: options, commands, folders, and the result that is kept beside it."""

import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from filming import BLUE, RED, room, write_video

from choreoscope import ReadOptions, Refusal, Studio, load_take, load_takes
from choreoscope.engine.formats import is_frame_folder
from choreoscope.engine.video import takes, tracked
from choreoscope.engine.video.tracked import kept_file, read_kept


@pytest.fixture
def video(dance_video, tmp_path):
    shutil.copy(kept_file(dance_video), tmp_path)
    return Path(shutil.copy(dance_video, tmp_path))


@pytest.fixture
def trackings(monkeypatch):
    """The spans that are tracked."""
    spans, track = [], takes.track_video
    monkeypatch.setattr(takes, "track_video", lambda *args: spans.append(args[1:3]) or track(*args))
    return spans


@pytest.fixture(scope="module")
def late_pair(mannequin, tmp_path_factory):
    """One dancer from 0.5 s, and a smaller one from 2 s, to 3.5 s."""
    pictures = [room((640, 360)) for _ in range(36)]
    for frame, picture in enumerate(pictures):
        for first, x, height, colour in ((20, 0.8, 0.6, BLUE), (5, 0.4, 0.9, RED)):
            if frame >= first:
                mannequin.draw(picture, 2 * frame, x, height=height, colour=colour)
    return write_video(tmp_path_factory.mktemp("pair") / "pair.MOV", pictures, 10)


def test_a_video_is_tracked_once_and_the_kept_result_is_the_same(video, trackings):
    kept = load_take(video)
    assert trackings == []
    kept_file(video).write_bytes(kept_file(video).read_bytes()[:999])
    fresh, _ = load_take(video), load_take(video, ReadOptions(start=0.5))
    assert len(trackings) == 1
    np.testing.assert_allclose(kept.positions, fresh.positions, atol=1e-6)
    np.testing.assert_array_equal(kept.footage.points, fresh.footage.points)


def test_other_contents_or_another_tracker_are_tracked_again(mannequin, video, trackings, monkeypatch):
    write_video(video, mannequin.alone(range(10)))
    assert len(load_take(video)) == 10
    monkeypatch.setattr(tracked, "TRACKER_VERSION", tracked.TRACKER_VERSION + 1)
    load_take(video)
    assert len(trackings) == 2


def test_a_kept_result_whose_arrays_misfit_counts_for_nothing(video):
    with np.load(kept_file(video)) as stored:
        arrays, digest = dict(stored), read_kept(kept_file(video))[0]
    assert len(tracked.load_kept(video, digest)) == 1
    for name in ("0_times", "0_boxes", "0_seen", "0_person_0"):
        for spoilt in (arrays[name][1:], arrays[name][..., None], np.full(arrays[name].shape, "x")):
            with kept_file(video).open("wb") as file:
                np.savez(file, **arrays | {name: spoilt})
            assert tracked.load_kept(video, digest) == [], name


def test_a_video_opens_where_nothing_can_be_kept(mannequin, tmp_path):
    kept_file(path := write_video(tmp_path / "a.mp4", mannequin.alone(range(10)))).mkdir()
    assert (len(load_take(path)), len(list(tmp_path.iterdir()))) == (10, 2)


def test_the_stored_result_of_a_synthetic_video_opens():
    digest, tracker, (part,) = read_kept(Path(__file__).parents[2] / "stored" / "version-2" / "synthetic.mp4.tracked")
    assert (len(digest), tracker, part.span, part.size, part.boxes.shape) == (
        64,
        1,
        (0, np.inf),
        (480, 360),
        (10, 1, 4),
    )
    assert part.people[0].points[0, [23, 24]].mean(axis=0) == pytest.approx((241, 208), abs=3)


def test_a_body_keeps_the_videos_clock_and_its_number_under_any_trim(late_pair, cli, tmp_path):
    assert cli("convert", late_pair, tmp_path / "b.csv", "--body", 2).status == 0
    converted = load_take(tmp_path / "b.csv")
    assert (converted.one_camera, converted.bodies, converted.seconds) == (True, 2, pytest.approx(3.5))
    assert converted.times[converted.confidence.any(axis=1)][0] == pytest.approx(2, abs=0.11)
    part = load_take(late_pair, ReadOptions(body=2, start=2.5, end=3, mirror=True, fps=25))
    assert (part.footage.start, part.seconds, part.footage.mirrored) == (2.5, 0.5, True)
    np.testing.assert_allclose(part.positions, converted.trimmed(2.5, 3).mirrored().positions, atol=1e-4)
    with pytest.raises(Refusal, match="the trim leaves nothing"):
        load_take(late_pair, ReadOptions(start=np.nan))
    assert len(load_takes(late_pair, ReadOptions(end=1.5))) == 1
    for options, cause in (({"body": 3}, "no body 3"), ({"body": 2, "end": 1}, "not tracked"), ({"start": 9}, "3.5 s")):
        with pytest.raises(Refusal, match=cause):
            load_take(late_pair, ReadOptions(**options))


def test_only_the_wanted_part_of_a_long_video_is_tracked(mannequin, tmp_path, trackings):
    times = [*range(600), *(600 + np.arange(1, 46) / 30), *range(603, 900)]
    dance, empty = mannequin.alone(range(45), (160, 120)), room((160, 120))
    path = write_video(tmp_path / "a.mp4", [empty] * 600 + dance + [empty] * 297, times=times)
    first, second = (load_take(path, ReadOptions(start=start, end=601.4)) for start in (600.1, 600.5))
    assert trackings == [(599.1, 602.4)]
    assert (first.footage.start, second.footage.start) == pytest.approx((600.1, 600.5), abs=0.04)
    assert (first.confidence.any(axis=1).all(), first.fps) == (True, pytest.approx(30))
    with pytest.raises(Refusal, match="the trim leaves nothing"):
        load_take(path, ReadOptions(start=2000))


@pytest.mark.parametrize(("frames", "size"), [(1, (480, 360)), (3, (480, 360)), (4, (2, 2)), (4, (2000, 16))])
def test_a_video_too_short_or_small_to_show_a_dance_is_refused(mannequin, tmp_path, frames, size):
    with pytest.raises(Refusal, match=r"nobody was found|analysis needs"):
        load_take(write_video(tmp_path / "a.mp4", mannequin.alone(range(frames), size))).require_analysable()


def test_too_many_people_for_too_long_are_refused_or_only_covered(late_pair, tmp_path, monkeypatch):
    path = shutil.copy(late_pair, tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("choreoscope.engine.video.tracking.scanning.MOST_SIGHTINGS", 1)
        patch.setattr("choreoscope.engine.video.tracking.scanning._REPORT_SECONDS", 0.01)
        with pytest.raises(Refusal, match="too many people"):
            load_take(path)
    monkeypatch.setattr("choreoscope.engine.video.tracking.MOST_PERSON_FRAMES", 40)
    (take,) = load_takes(path)
    assert (take.bodies, "have no take" in take.notes[0], np.isfinite(take.footage.others[30]).any()) == (2, True, True)


def test_cancelling_stops_the_threads_and_keeps_nothing(late_pair, tmp_path):
    def cancel(share, text):
        if share > 0:
            raise KeyboardInterrupt

    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        load_take(shutil.copy(late_pair, tmp_path), progress=cancel)
    assert (threading.active_count(), [path.name for path in tmp_path.iterdir()]) == (threads, ["pair.MOV"])


def test_numbered_videos_are_recordings_and_their_kept_results_are_not(video, cli, tmp_path):
    (folder := tmp_path / "class").mkdir()
    for number, ending in ((1, b""), (2, b"\0\0\0\x08free")):
        (folder / f"IMG_{number}.MP4").write_bytes(video.read_bytes() + ending)
    shutil.copy(kept_file(video), kept_file(folder / "IMG_1.MP4"))
    assert not is_frame_folder(folder)
    with pytest.raises(Refusal, match="Choose the video itself"):
        load_take(kept_file(video))
    assert cli("studio", "add", tmp_path / "studio", folder).status == 0
    assert [row.file.name for row in Studio(tmp_path / "studio").rows()] == ["IMG_1.MP4", "IMG_2.MP4"]


def test_the_models_print_nothing():
    code = "import sys; from choreoscope.engine.video.blazepose import *; Landmarker(); print('ours', file=sys.stderr)"
    assert subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True).stderr == "ours\n"
