import sys
import wave
from dataclasses import replace

import bpy
import numpy as np
import pytest
from in_blender import staged
from PIL import Image

from choreoscope.addon.render import shots, video
from choreoscope.addon.scene import stage
from choreoscope.addon.scene.compat import set_output_format
from choreoscope.addon.scene.figure import dancers
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.compare.template import Beat
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.sample import Fault
from support import CRANE, danced

LOW_ARM = Fault("lower", 45, "Crane stance", "left_arm")


def short(*faults, seconds=1.0, **who):
    return danced(CRANE, *faults, **who).trimmed(2, 2 + seconds)


def decoded(path, frame):
    """The video's frame count, rate and size, and one frame's pixels."""
    scene = bpy.data.scenes.new("Decoding")
    strip = scene.sequence_editor_create().strips.new_movie("video", str(path), 1, 1)
    size = strip.elements[0].orig_width, strip.elements[0].orig_height
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.view_settings.view_transform, scene.frame_current = "Standard", frame
    scene.render.filepath = str(path.with_suffix(".png"))
    set_output_format(scene, "PNG")
    bpy.ops.render.render(write_still=True, scene=scene.name)
    return strip.frame_duration, strip.fps, size, np.asarray(Image.open(scene.render.filepath).convert("RGB"), float)


def test_a_video_has_the_takes_length_rate_sound_and_the_colour_of_its_fault(scene, cli, tmp_path):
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

    frames, fps, size, pixels = decoded(out.replace(tmp_path / "student.mp4"), 20)
    assert (frames, fps, size) == (31, 30, (480, 480))
    above_the_legend = pixels[:300]
    warm = (above_the_legend[..., 0] > 150) & (above_the_legend[..., 0] > 1.8 * above_the_legend[..., 2])
    blue = (above_the_legend[..., 2] > 120) & (above_the_legend[..., 2] > 2 * above_the_legend[..., 0])
    assert warm.sum() > 100
    assert np.nonzero(warm)[1].mean() > np.nonzero(blue)[1].mean() + 15  # The dancer's left is the picture's right.
    import aud  # It exists only once bpy is imported.

    sound = aud.Sound(str(tmp_path / "student.mp4"))
    assert np.flatnonzero(np.abs(sound.data()[:, 0]) > 0.05)[0] / sound.specs[0] == pytest.approx(0.5, abs=0.05)


def test_feedback_replays_each_correction_slowly_with_its_caption(scene):
    staged(scene, CRANE, danced(CRANE, LOW_ARM, Fault("lean", 25, "Land")))
    whole, *replays = shots.SCRIPTS["feedback"](scene)
    texts = ["{cue}: {text}".format_map(each) for each in dancers(scene)[0].summary("comparison")["corrections"]]
    assert (whole.span, [shot.staging["caption"].lower() for shot in replays]) == (
        None,
        [text.lower() for text in texts],
    )
    assert [(shot.staging["part"], shot.staging["speed"]) for shot in replays] == [("left_arm", 0.5), ("trunk", 0.5)]


def test_a_demonstration_joins_its_shots_and_works_without_opengl(scene, tmp_path):
    template = make_template([short(seconds=0.25)], "Wings").with_phrases({0: "鶴立ち"})
    stage.set_standard(scene, replace(template, beat=Beat(120)))
    scene.render.resolution_x, scene.render.resolution_y = 90, 160
    video.use_renderer(scene, opengl=False)
    video.render_video(scene, shots.SCRIPTS["demonstration"](scene), tmp_path / "wings.mp4")
    frames, _, size, pixels = decoded(tmp_path / "wings.mp4", 30)
    assert (frames, size) == (3 * 8 + 15, (90, 160))
    assert (pixels.min(axis=2) > 120).sum() > 150


def test_a_class_resumes_and_overwrites_only_when_asked(scene, cli, tmp_path):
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
