"""Standards that keep their video's music, and takes that are placed on it. Dances and sounds are synthetic."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from choreoscope import Template, compare, make_template
from choreoscope.engine.compare.template import Beat
from choreoscope.engine.jobs.comparing import compare_takes
from choreoscope.engine.jobs.standards import export_standard, with_beat, with_music, with_settings_of
from choreoscope.engine.motion.footage import Footage
from choreoscope.engine.video.decoding import video_digest
from choreoscope.engine.video.matching import find_offsets, fingerprint, video_fingerprint
from choreoscope.engine.video.sound import music_spectrogram, spectrogram
from sounds import RATE, free_music, music, room_noise, talk, through_phone, write_sound
from support import CRANE, danced, frames_of, standard

SONG, DANCE = music(36), danced(dancer=None)
CUE = 6.2
"""Seconds into the music at which the dance begins."""
ON_MUSIC, OWN_START = "Timing counts from the music.", "Timing counts from the take's own start."


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    """Gives a dance a video, which begins `wait` seconds before it and `late` seconds after its cue."""
    folder, numbers = tmp_path_factory.mktemp("videos"), count()

    def film(sound=SONG, wait=0.0, late=0.0, dance=DANCE, phone=False):
        take = frames_of(dance, np.zeros(round(wait * dance.fps), int), range(len(dance)))
        heard = np.r_[np.zeros(9 * RATE), sound][round((9 + CUE + late - wait) * RATE) :][: round(take.seconds * RATE)]
        heard = through_phone(heard, voice=talk(len(heard) / RATE)) if phone else heard
        path = write_sound(folder / f"{next(numbers)}.mov", heard, "pcm_s16le", picture=True)
        nobody, marks = np.zeros((len(take), 0, 4)), video_fingerprint(path, take.seconds)
        seen = (16, 16), take.times, take.positions[..., :2], nobody
        return replace(take, footage=Footage(str(path), video_digest(path), *seen, sound=marks))

    return film


@pytest.fixture(scope="module")
def taught(film):
    """A standard from a video that was trimmed, and in which the teacher then still waits."""
    return Template.unpack(make_template([film(wait=6).trimmed(1.5)], "Taught").pack())


def lateness(result):
    assert result.notes[-1] == ON_MUSIC
    return np.nanmedian(result.lags[~np.isnan(result.moments)])


def test_blender_plays_a_standards_music_in_step_with_it(taught, scene, tmp_path):
    import bpy

    from choreoscope.addon.scene import stage

    stage.set_standard(scene, taught)
    stage.arrange(scene)
    bpy.ops.sound.mixdown(filepath=str(tmp_path / "played.wav"), container="WAV", codec="PCM", format="S16")
    played = music_spectrogram((tmp_path / "played.wav").read_bytes(), 0, 99)
    start = CUE - 4.5 + taught.origin
    assert taught.origin > 3
    assert find_offsets(fingerprint(played), fingerprint(spectrogram([SONG]))) == pytest.approx([start], abs=0.025)
    assert (taught.beat.tempo, taught.beat.first) == (
        pytest.approx(120, abs=0.1),
        pytest.approx(-start % 0.5, abs=0.03),
    )


@pytest.mark.parametrize(("wait", "late"), [(0, 0), (8, 0.4), (2, -0.7)])
def test_a_student_is_late_by_the_music_even_once_the_video_has_gone(taught, film, wait, late):
    take = film(wait=wait, late=late, phone=True).trimmed(wait / 8)
    (outcome,) = compare_takes([replace(take, footage=replace(take.footage, path="gone.mov")).pack()], taught)
    result, _ = outcome.value
    assert lateness(result) == pytest.approx(late, abs=0.04)
    assert [each.fault for each in result.corrections][:1] == {0: [], 0.4: ["late"], -0.7: ["early"]}[late]


def test_a_typed_start_wins_over_the_sound(taught, film):
    start = taught.music.start + 4.5 - taught.origin
    assert lateness(compare(film(late=0.5), taught, start)) == pytest.approx(0, abs=0.04)


@pytest.mark.parametrize(
    ("sound", "late", "notes"),
    [
        (music(36, tune=1), 0, ["The standard's music was not heard in this video."]),
        (SONG * 0, 0, []),
        (SONG, 4, ["Danced 4.0 s later in the music than the standard is."]),
        (SONG, -2, ["Danced 2.0 s earlier in the music than the standard is."]),
    ],
    ids=["other music", "silence", "a later passage", "an earlier passage"],
)
def test_a_student_who_is_not_on_this_passage_keeps_their_own_time(taught, film, sound, late, notes):
    result = compare(film(sound, late=late), taught)
    assert (list(result.notes), result.corrections) == ([*notes, OWN_START], ())


def test_music_that_repeats_makes_nobody_whole_bars_late(film):
    loop = music(36, loop=4)
    result = compare(film(loop, wait=3, late=6.3, phone=True), make_template([film(loop)], "Loop"))
    assert lateness(result) == pytest.approx(0.3, abs=0.04)


@pytest.mark.parametrize(("sound", "kept"), [(SONG * 0, 0), (talk(30), 0), (room_noise(30), 0), (free_music(30), 1)])
def test_a_sound_with_no_beat_does_not_make_a_gesture_keep_time(film, sound, kept):
    template = make_template([film(sound, dance=(gesture := danced(CRANE).trimmed(0, 5)))], "Gesture")
    assert compare(film(sound, late=0.6, dance=gesture), template).notes == (OWN_START,)
    assert (template.beat, template.keeps_time, bool(template.music)) == (None, False, kept)


def test_a_standard_from_several_takes_keeps_the_time_of_one_with_music(film):
    template = make_template([danced(seed=1), film(wait=4), danced(seed=2)], "Several")
    assert lateness(compare(film(late=0.3), template)) == pytest.approx(0.3, abs=0.05)


def test_a_video_that_has_changed_gives_no_music_and_says_so(film):
    take = film()
    template = make_template([replace(take, footage=replace(take.footage, digest="another"))], "Changed")
    assert (template.music, "has moved or changed" in template.take.notes[0]) == (None, True)


def test_a_sound_file_places_students_and_is_itself_placed_by_the_standards_video(taught, film, tmp_path):
    song, student = write_sound(tmp_path / "song.flac", SONG, "flac"), film(wait=1, late=0.4, phone=True)
    for template in (with_music(replace(taught, music=None), song, CUE - 4.5, taught.origin), with_music(taught, song)):
        assert lateness(compare(student, template)) == pytest.approx(0.4, abs=0.04)
    assert with_music(taught, song, 1.0).music.start == 1.0


def test_what_the_teacher_set_outlasts_a_new_video_and_what_was_heard_does_not(taught, film, tmp_path):
    new = make_template([film(music(36, 100, tune=1))], "Taught")

    def carried(**changes):
        result = with_settings_of(Template.unpack(replace(taught, **changes).pack()), new)
        return result.beat, result.music and result.music.content

    shown = Beat(*np.float32([taught.beat.tempo, taught.beat.first]).tolist())
    chosen = replace(taught.music, from_video=False)
    assert carried(beat=shown) == (new.beat, new.music.content)
    assert carried(beat=Beat(60), music=chosen) == (Beat(60), chosen.content)
    assert carried(beat=None, music=None) == (None, None)
    assert with_settings_of(taught, standard()).music is None


def test_a_typed_tempo_or_first_beat_replaces_only_itself(taught):
    assert with_beat(taught, None, None).beat == taught.beat
    assert with_beat(taught, 60, None).beat == Beat(60, taught.beat.first)
    assert with_beat(taught, None, 5).beat == Beat(taught.beat.tempo, 5 - taught.origin)
    assert with_beat(taught, 0, None).beat is None


def test_a_shared_standard_has_its_music_but_does_not_name_its_video(taught, tmp_path):
    (own := tmp_path / "own.standard").write_bytes(taught.pack())
    export_standard(own, shared := tmp_path / "shared.standard")
    assert (b".mov" in own.read_bytes(), b".mov" in shared.read_bytes()) == (True, False)
    assert Template.unpack(shared).music.content == taught.music.content
