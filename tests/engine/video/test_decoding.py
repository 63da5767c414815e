"""Videos as cameras write them, and files that only pretend to be videos."""

import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from filming import RED, SIZE, room, write_video
from PIL import Image

from choreoscope import ReadOptions, Refusal, load_take
from choreoscope.engine.video import decoding
from choreoscope.engine.video.decoding import open_video, video_digest

SMALL = (96, 64)


def numbered(count):
    """Pictures whose grey says which they are."""
    return [Image.new("RGB", SMALL, (20 + 2 * index,) * 3) for index in range(count)]


def read(path, *span):
    with open_video(path) as video:
        found = [(time, np.mean(video.picture(frame))) for time, frame in video.frames(*span)]
    return np.array([time for time, _ in found]), np.array([(grey - 20) / 2 for _, grey in found])


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [
        ("a.MP4", "libx264", "yuv420p"),
        ("a.m4v", "libx264", "yuv420p"),
        ("a.MOV", "libx265", "yuv420p10le"),
        ("a.avi", "mjpeg", "yuvj420p"),
        ("a.avi", "libx264", "yuv420p"),
        ("a.webm", "libvpx-vp9", "yuv420p"),
        ("a.mkv", "libx264", "yuv420p"),
    ],
)
def test_each_format_gives_its_pictures_in_order_from_any_start(tmp_path, name, codec, pixels):
    def reordered(stream):
        stream.codec_context.gop_size = 20
        stream.options |= {"bf": "2", "b_strategy": "0"} if codec == "libx264" else {}

    path = write_video(tmp_path / name, numbered(90), codec=codec, pixels=pixels, prepare=reordered)
    for start in (0, 1.49):
        times, numbers = read(path, start)
        assert times == pytest.approx(np.arange(round(start * 30), 90) / 30, abs=0.002)
        assert numbers == pytest.approx(times * 30, abs=1.6)
    with open_video(path) as video:
        assert (video.size, video.fps, video.seconds) == (SMALL, pytest.approx(30), pytest.approx(3, abs=0.1))


def test_a_recording_that_states_no_length_is_measured(tmp_path):
    path = write_video(tmp_path / "a.webm", numbered(90), codec="libvpx-vp9", options={"live": "1"})
    with open_video(path) as video:
        assert video.seconds == pytest.approx(3, abs=0.01)
    assert [len(read(path, start)[0]) for start in (0, 1.99)] == [90, 30]


@pytest.mark.parametrize(("rate", "fps"), [(10, 10), (25, 25), (50, 25), (60, 30), (120, 30), (240, 30)])
def test_a_fast_video_is_thinned_by_a_whole_number(tmp_path, rate, fps):
    with open_video(write_video(tmp_path / "a.mp4", numbered(20), rate)) as video:
        assert video.fps == fps


def test_time_counts_from_the_first_picture_at_a_variable_rate(tmp_path):
    times = np.cumsum(np.random.default_rng(0).choice([10, 20, 40], 40)) / 600
    for name in ("a.mov", "a.mkv"):
        assert read(write_video(tmp_path / name, numbered(40), times=times + 7))[0] == pytest.approx(
            times - times[0], abs=0.002
        )


def tagged(path, a, b, c, d):
    """Set the matrix in an MP4's track header, as a phone does."""
    data = bytearray(path.read_bytes())
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a << 16, b << 16, 0, c << 16, d << 16)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("matrix", [(0, 1, -1, 0), (0, -1, 1, 0), (-1, 0, 0, -1), (-1, 0, 0, 1), (0, 1, 1, 0)])
def test_a_picture_is_turned_as_its_tag_says_but_never_mirrored(tmp_path, matrix):
    stored = Image.new("RGB", SMALL)
    stored.paste("white", (64, 8, 80, 24))
    with open_video(tagged(write_video(tmp_path / "a.mp4", [stored]), *matrix)) as video:
        shown = np.asarray(video.picture(next(video.frames())[1]).convert("L"))
    assert video.size == shown.shape[::-1] == (SMALL[::-1] if matrix[1] else SMALL)
    from_middle = np.argwhere(shown > 128).mean(axis=0)[::-1] + 0.5 - np.divide(video.size, 2)
    turn = np.reshape(matrix, (2, 2))
    assert from_middle == pytest.approx(np.array([24, -16]) @ turn * (np.linalg.det(turn), 1), abs=1)


@pytest.mark.parametrize(("curve", "stored", "shown"), [(16, 148, 212), (18, 190, 190)])
def test_white_in_hdr_stays_light(tmp_path, curve, stored, shown):
    def hdr(stream):
        context = stream.codec_context
        context.color_trc, context.color_primaries, context.colorspace = curve, 9, 9

    pictures = [Image.new("RGB", SMALL, (stored,) * 3)] * 4
    path = write_video(tmp_path / "a.mov", pictures, codec="libx265", pixels="yuv420p10le", prepare=hdr)
    with open_video(path) as video:
        small = video.shrunk(next(video.frames())[1], 48, "yuv420p")
        assert np.mean(video.picture(small, 48)) == pytest.approx(shown, abs=5)


def test_a_large_turned_video_with_narrow_pixels_is_tracked_in_its_upright_pixels(mannequin, tmp_path):
    def narrow(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    size, frames = (720, 2400), range(0, 10)
    pictures = mannequin.alone(frames, size, height=0.3, colour=RED)
    stored = [each.resize((720, 1200)).transpose(Image.Transpose.ROTATE_90) for each in pictures]
    footage = load_take(tagged(write_video(tmp_path / "a.mov", stored, prepare=narrow), 0, 1, -1, 0)).footage
    truth = [mannequin.joints(frame, height=0.3, size=size) for frame in frames]
    assert footage.size == size
    assert np.nanmedian(np.linalg.norm(footage.points - truth, axis=2)) < 12


def sound_only(path):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 4096), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        container.mux([*stream.encode(frame), *stream.encode()])
    return path.read_bytes()


def test_what_is_no_video_is_refused_by_name_and_cause(dance_video, tmp_path):
    (tmp_path / "real.mp4").write_bytes(whole := dance_video.read_bytes())
    cases = [
        (b"", "damaged or cut off"),
        (whole[: len(whole) // 2], "damaged or cut off"),
        (b"\x1aE\xdf\xa3" + bytes(500), "damaged or cut off"),
        (b"ffconcat version 1.0\nfile real.mp4\n", "is not an MP4"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nreal.mp4\n#EXT-X-ENDLIST\n", "is not an MP4"),
        (b"####free\nffconcat version 1.0\nfile real.mp4\n", "damaged or cut off"),
        (sound_only(tmp_path / "sound.mp4"), "no moving picture"),
        (write_video(tmp_path / "room.mp4", [room(SIZE)] * 5).read_bytes(), "nobody was found"),
    ]
    for content, cause in cases:
        (tmp_path / "bad.mp4").write_bytes(content)
        with pytest.raises(Refusal, match=f"^bad.mp4: .*{cause}"):
            load_take(tmp_path / "bad.mp4")


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})])
def test_what_is_left_of_a_cut_off_video_is_used_with_a_note(mannequin, tmp_path, name, options):
    whole = write_video(tmp_path / name, mannequin.alone(), options=options).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) * 2 // 5])
    take = load_take(tmp_path / name)
    assert 0.3 < take.seconds < 0.9
    assert "damaged or cut off" in take.notes[0]


def test_random_damage_is_refused_or_read_past(tmp_path):
    random = np.random.default_rng(0)
    for name in ("a.mp4", "a.mkv", "a.avi"):
        whole = np.frombuffer(write_video(tmp_path / name, numbered(45)).read_bytes(), np.uint8)
        counts = []
        for _ in range(30):
            spoilt = whole.copy()
            spoilt[random.integers(12, len(whole), 12)] = random.integers(0, 256, 12)
            (tmp_path / name).write_bytes(spoilt.tobytes())
            try:
                counts.append(len(read(tmp_path / name, random.choice([0, 1.1]))[0]))
            except Refusal as refusal:
                assert str(refusal).startswith(name)
        assert any(counts)


def test_limits_of_size_and_length_are_stated(tmp_path, monkeypatch):
    with pytest.raises(Refusal, match="at most 90 minutes"):
        load_take(write_video(tmp_path / "long.mp4", numbered(3), times=[0, 3000, 6000]))
    with pytest.raises(Refusal, match="over 4 hours"):
        load_take(write_video(tmp_path / "day.mp4", numbered(3), times=[0, 9000, 18000]), ReadOptions(end=1))
    monkeypatch.setattr(decoding, "MAX_PIXELS", 5000)
    with pytest.raises(Refusal, match="larger than 8K"):
        load_take(tmp_path / "long.mp4")
    monkeypatch.setattr(decoding, "MAX_VIDEO_BYTES", 100)
    with pytest.raises(Refusal, match="GB"):
        load_take(tmp_path / "long.mp4")


def test_a_large_files_digest_notices_its_ends_its_middle_and_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "_HASHED_END", 100)
    digests = set()
    for content in (bytes(9000), b"x" + bytes(8999), bytes(8999) + b"x", bytes(4000) + b"x" + bytes(4999), bytes(9001)):
        (tmp_path / "a.mp4").write_bytes(content)
        digests.add(video_digest(tmp_path / "a.mp4"))
    assert len(digests) == 5
