import base64
import io
import re
import wave
from dataclasses import replace

import av
import numpy as np
import pytest
from fake_footage import filmed, frame_shown, frames_in, heard_at
from PIL import Image

from choreoscope.addon.render.fonts import fonts_folder
from choreoscope.engine.classroom.key_frames import worst_frame
from choreoscope.engine.classroom.pacing import playable
from choreoscope.engine.classroom.performers import Performer
from choreoscope.engine.classroom.report import report_files
from choreoscope.engine.classroom.results import StudentResult
from choreoscope.engine.classroom.scripts import script
from choreoscope.engine.classroom.videos import KINDS, Cast, CastMember
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.compare.result import Correction
from choreoscope.engine.compare.template import Beat, Music
from choreoscope.engine.film.encoding import soundtrack, write_video
from choreoscope.engine.film.lettering import Lettering
from choreoscope.engine.film.shots import Sound
from choreoscope.engine.formats.sheet import SheetRow
from choreoscope.engine.jobs.videos import make_video
from choreoscope.engine.motion.segments import SEGMENT, segment_directions
from choreoscope.engine.motion.series import degrees_between, interpolate_at
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.sample import Fault
from support import CRANE, HIP_HOP, danced, frames_of, joined, standard

LOW_ARM = Fault("lower", 45, "Crane stance", "left_arm")


def feedback(take, template):
    comparison = compare(take, template)
    _, *shots = script("feedback", [Performer("A", take, comparison)], template, 30)
    return comparison, shots[: 1 + len(comparison.corrections)]


def degrees_apart(shot):
    roles = (pane.roles[0] for pane in shot.panes)
    poses = (segment_directions(interpolate_at(role.take.positions, role.times * role.take.fps)) for role in roles)
    return degrees_between(*poses)


def slower(take, pace):
    return frames_of(take, np.arange(0, len(take) - 1, 1 / pace).round().astype(int))


@pytest.mark.parametrize(
    "change",
    [
        lambda take: slower(frames_of(take, [0] * 90, range(len(take))), 1.3),
        lambda take: joined(take, take),
        lambda take: take.mirrored(),
    ],
)
def test_the_standard_keeps_in_step_and_on_the_dancers_side(change):
    _, (whole, *_) = feedback(change(danced(HIP_HOP, dancer=None)), standard(HIP_HOP))
    assert np.percentile(degrees_apart(whole).mean(axis=1), 95) < 8
    assert np.diff(whole.panes[1].roles[0].times) == pytest.approx(1 / 30)


def test_where_sides_are_fixed_the_standard_shows_the_right_one():
    template = replace(standard(CRANE), sides="fixed")
    comparison, shots = feedback(danced(CRANE).mirrored(), template)
    assert comparison.corrections[0].kind == "side"
    assert all(shot.panes[0].roles[0].take is template.take for shot in shots[:2])


def test_a_replay_keeps_to_where_its_part_is_seen_and_stops_where_it_is_wrong():
    take, arm = danced(CRANE, LOW_ARM, Fault("lean", 25, "Land")), [JOINT["left_elbow"], JOINT["left_wrist"]]
    take.positions[95:110, arm], take.confidence[95:110, arm] = np.nan, 0
    comparison, (_, *replays) = feedback(take, standard(CRANE))
    assert [(shot.caption, shot.detail) for shot in replays] == [(c.cue, c.text) for c in comparison.corrections]
    assert {shot.panes[1].ringed for shot in replays} == {("left_arm",), ("trunk",)}
    (shot,) = (shot for shot in replays if shot.panes[1].ringed == ("left_arm",))
    times, upper_arm = shot.panes[1].roles[0].times, SEGMENT["left_upper_arm"]
    assert not np.isnan(comparison.excess[np.round(times * 30).astype(int), upper_arm]).any()
    held = np.flatnonzero(np.diff(times) == 0)
    assert held[:30].tolist() == list(range(30))  # It waits while the cue is read.
    held, times = held[30:], times[30:]
    assert (len(held) > 45, len(times) - len(held) > 60, np.diff(times).max() < 0.03) == (True, True, True)
    assert degrees_apart(shot)[held, upper_arm].min() > 35


def test_a_fault_of_timing_is_not_hidden_by_keeping_in_step():
    comparison, (whole, replay, *_) = feedback(slower(danced(HIP_HOP, dancer=None), 1.6), standard(HIP_HOP))
    assert comparison.corrections[0].kind == "tempo"
    speeds = [np.median(np.diff(shot.panes[0].roles[0].times)) * 30 for shot in (whole, replay)]
    assert speeds == pytest.approx([1 / 1.6, 1], abs=0.1)
    (sound,) = whole.sounds
    assert (sound.tempo, sound.moment - sound.start * sound.tempo) == pytest.approx((1 / 1.6, 0), abs=0.06)


def test_the_standard_waits_between_attempts_instead_of_rewinding():
    clock = playable(np.r_[np.arange(60), np.full(20, np.nan), np.arange(60)] / 30, 30)
    assert (np.diff(clock) < 0).sum() == 1


def test_music_plays_only_where_it_is_placed_and_at_its_tempo(tmp_path):
    with wave.open(content := io.BytesIO(), "wb") as tune:
        tune.setparams((1, 2, 8000, 0, "NONE", ""))
        tune.writeframes((9000 * np.sin(np.arange(24000) / 3) * (np.arange(24000) >= 8000)).astype("<i2").tobytes())
    music, sounds = Music("a.wav", content.getvalue(), 0.5), [Sound(0, 2, -1), Sound(3, 4.5, 0, tempo=0.5)]
    pictures = [Image.new("RGB", (16, 16)), *[None] * 149]
    write_video(tmp_path / "a.mp4", pictures, (16, 16), 30, soundtrack(music, sounds, 5))
    heard = heard_at(tmp_path / "a.mp4")
    (gap,) = np.flatnonzero(np.diff(heard) > 0.1)
    assert heard[[0, gap, gap + 1, -1]] == pytest.approx([1.5, 2, 4, 4.5], abs=0.06)


@pytest.mark.parametrize("word", ["Knee", "膝蓋", "ひざ", "무릎", "เข่า"])
def test_every_script_is_lettered_with_its_own_letters(word):
    def ink(text):
        Lettering(fonts_folder(), "en").write(picture := Image.new("L", (200, 50)), text, 100, 25, 30, "white", 200)
        return picture.tobytes()

    assert any(ink(word))
    assert ink(word[0]) != ink(word[1])


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lesson")
    template = make_template([filmed(danced(CRANE, dancer=None).trimmed(2, 3), folder / "teacher.mp4")], "Wings")
    take = filmed(danced(CRANE, LOW_ARM).trimmed(1.8, 3), folder / "student.mp4")
    return take, replace(template.with_phrases({0: "鶴立ち"}), beat=Beat(120)), compare(take, template)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_video_shows_the_footage_and_never_its_sound(lesson, tmp_path, kind):
    take, template, comparison = lesson
    dancers = [CastMember.of("A", take, comparison)] * {"progress": 2, "demonstration": 0}.get(kind, 1)
    make_video(Cast(template.pack(), dancers), tmp_path / "a.mp4", kind, (320, 180), fonts_folder(), "ja")
    frames = frames_in(tmp_path / "a.mp4")
    assert (np.abs(frames[10, ..., 0] - 120.0) < 8).mean() > 0.15
    with av.open(tmp_path / "a.mp4") as video:
        assert not video.streams.audio
    if kind == "feedback":
        start = script(kind, [Performer("A", take, comparison)], template, 30)[0].panes[1].roles[0].times[25]
        of_standard, of_student = (
            frame_shown(frames[25, 50:130, columns]) for columns in (slice(60, 150), slice(170, 260))
        )
        assert (of_student, of_student - of_standard) == (round(start * 30), pytest.approx(6, abs=2))


def test_a_video_that_has_gone_leaves_the_figure_and_a_note(lesson, tmp_path):
    take, template, comparison = lesson
    take, notes = replace(take, footage=replace(take.footage, path=template.take.footage.path)), []
    cast = Cast(None, [CastMember.of("A", take, comparison)])
    make_video(cast, tmp_path / "a.mp4", "side-by-side", (320, 180), fonts_folder(), note=notes.append)
    assert (np.abs(frames_in(tmp_path / "a.mp4")[10, ..., 0] - 120.0) < 8).mean() < 0.03
    assert ["teacher.mp4" in each for each in notes] == [True]


def test_a_students_page_has_the_real_frame_beside_the_standards(lesson, tmp_path):
    take, template, comparison = lesson
    files, _ = report_files([StudentResult(SheetRow(tmp_path / "a.mp4", "A"), take, template, comparison, None)], [])
    page = files["students/A.html"].decode()
    jpeg, *others = map(base64.b64decode, re.findall(r'base64,([^"]+)', page))
    assert (len(others) + 1, len(jpeg) < 40_000) == (len(comparison.corrections), True)
    of_standard, of_student = map(frame_shown, np.array_split(np.asarray(Image.open(io.BytesIO(jpeg))), 2, axis=1))
    assert comparison.moments[of_student] * 30 == pytest.approx(of_standard, abs=2)
    assert np.nanmax(comparison.excess[of_student]) > 20
    assert take.footage.path not in page


@pytest.mark.parametrize(("direction", "peak"), [("low", 30), ("high", 80)])
def test_a_replay_stops_where_the_part_is_furthest_out_as_its_words_say(direction, peak):
    template = standard(CRANE)
    take, frames = template.take, np.arange(len(template.take))
    comparison, positions = compare(take, template), take.positions.copy()
    drop = 0.2 * np.exp(-(((frames - 30) / 8) ** 2)) - 0.3 * np.exp(-(((frames - 80) / 8) ** 2))
    positions[:, JOINT["left_wrist"]] = positions[:, JOINT["left_elbow"]] + np.array([0.25, 0, 0])
    template = replace(template, take=replace(take, positions=positions.copy()))
    positions[:, JOINT["left_wrist"], 2] -= drop
    degrees = np.zeros_like(comparison.excess) + np.degrees(np.arctan(np.abs(drop) / 0.25))[:, None]
    comparison = replace(comparison, moments=take.times, degrees=degrees, excess=np.ones_like(degrees))
    correction = Correction("left_arm", 0, 4, "shape", direction, "left", "forearm")
    assert worst_frame(replace(take, positions=positions), template, comparison, correction) == pytest.approx(
        peak, abs=2
    )
