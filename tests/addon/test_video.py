import sys
import wave

import av
import numpy as np
import pytest
from fake_footage import frames_in, heard_at
from PIL import Image

from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.sample import Fault
from support import CRANE, danced

LOW_ARM = Fault("lower", 45, "Crane stance", "left_arm")


def short(*faults, seconds=1.0, **who):
    return danced(CRANE, *faults, **who).trimmed(2, 2 + seconds)


def test_a_video_has_the_takes_length_rate_sound_and_the_colour_of_its_fault(cli, tmp_path):
    write_take(short(dancer=None), tmp_path / "teacher.csv")
    write_take(danced(CRANE, LOW_ARM).trimmed(2, 3), tmp_path / "student.csv")
    with wave.open(str(tmp_path / "tune.wav"), "wb") as tune:
        tune.setparams((1, 2, 8000, 0, "NONE", ""))
        tune.writeframes((9000 * np.sin(np.arange(32000) / 3) * (np.arange(32000) >= 20000)).astype("<i2").tobytes())
    out = tmp_path / "#1 {動画}" / "student.mp4"
    words = [
        "render",
        tmp_path / "student.csv",
        "--to",
        tmp_path / "teacher.csv",
        "--out",
        out,
        "--kind",
        "side-by-side",
    ]
    words += ["--shape", "square", "--quality", "draft", "--music", tmp_path / "tune.wav", "--music-start", 2]
    assert cli(*words, "--json").rows[0]["score"] < 80
    assert ([path.name for path in out.parent.iterdir()], "--overwrite" in cli(*words).err) == (["student.mp4"], True)

    with av.open(out) as video:
        assert (video.streams.video[0].average_rate, video.streams.video[0].pix_fmt) == (30, "yuv420p")
    assert out.read_bytes().index(b"moov") < out.read_bytes().index(b"mdat")
    frames = frames_in(out)
    assert frames.shape == (31, 480, 480, 3)
    above_the_legend = frames[19, :380].astype(float)
    warm = (above_the_legend[..., 0] > 150) & (above_the_legend[..., 0] > 1.8 * above_the_legend[..., 2])
    blue = (above_the_legend[..., 2] > 120) & (above_the_legend[..., 2] > 2 * above_the_legend[..., 0])
    assert warm.sum() > 100
    assert np.nonzero(warm)[1].mean() > np.nonzero(blue)[1].mean() + 15  # The dancer's left is the picture's right.
    assert heard_at(out)[0] == pytest.approx(0.5, abs=0.05)


def test_a_class_resumes_and_overwrites_only_when_asked(cli, tmp_path):
    for number, name in enumerate(["teacher", "A", "B"]):
        write_take(short(seconds=0.3, dancer=number), tmp_path / f"{name}.csv")
    (tmp_path / "takes.csv").write_text("file,dancer,action\nA.csv,A,wings\nB.csv,B,wings\n")
    out = tmp_path / "videos"
    words = ["videos", tmp_path / "takes.csv", "--to", tmp_path / "teacher.csv", "--out", out, "--json"]
    words += ["--quality", "draft", "--shape", "square"]
    out.mkdir()
    (out / "B - wings - feedback.mp4").write_text("the teacher's own")
    first, refused = cli(*words).rows
    assert (first["made"], "different video" in refused["error"]) == (True, True)
    assert (out / "B - wings - feedback.mp4").read_text() == "the teacher's own"
    assert [row["made"] for row in cli(*words, "--overwrite").rows] == [False, True]


@pytest.mark.skipif(sys.platform != "linux", reason="hides Mesa from EGL")
def test_a_machine_with_no_opengl_still_gets_its_picture(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", str(tmp_path / "none.json"))
    monkeypatch.delenv("DISPLAY", raising=False)
    write_take(short(), tmp_path / "take.csv")
    done = cli(
        "render", tmp_path / "take.csv", "--out", tmp_path / "take.png", "--quality", "draft", "--shape", "square"
    )
    picture = Image.open(tmp_path / "take.png")
    assert (done.status, any(key.startswith("cycles") for key in picture.info)) == (0, True)
    assert (np.asarray(picture.convert("L")) > 120).mean() > 0.03
