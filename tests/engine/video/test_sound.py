"""Reading sound, finding its beat and matching it, on synthetic music."""

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from choreoscope import Take, load_take
from choreoscope.engine.video.decoding import video_digest
from choreoscope.engine.video.matching import find_offsets, fingerprint
from choreoscope.engine.video.sound import FRAME_RATE, copy_sound, music_spectrogram, spectrogram, video_spectrogram
from choreoscope.engine.video.tempo import find_beats, is_music
from choreoscope.engine.video.tracked import keep, load_kept
from sounds import RATE, free_music, music, room_noise, talk, through_phone, write_sound

TUNE = music(16)


def marks(sound):
    return fingerprint(spectrogram([sound]))


def after(seconds, sound):
    return np.r_[np.zeros(round(seconds * RATE)), sound]


def test_a_spectrogram_does_not_depend_on_how_its_samples_arrive():
    np.testing.assert_allclose(spectrogram(np.array_split(TUNE, 777)), spectrogram([TUNE]), atol=1e-6)


@settings(max_examples=6)
@given(tempo=st.floats(85, 150), wait=st.floats(0.1, 2), seed=st.integers(0, 99))
def test_the_tempo_and_the_first_beat_are_found_across_a_hall(tempo, wait, seed):
    beats = find_beats(spectrogram([through_phone(after(wait, music(10, tempo, seed)), seed)]))
    assert (beats.tempo, beats.first) == (pytest.approx(tempo, abs=0.3), pytest.approx(wait, abs=0.04))


@pytest.mark.parametrize(
    "sound",
    [np.zeros(8 * RATE), talk(8), through_phone(talk(12, 1)), room_noise(8), TUNE[: 8 * RATE] / 1000, TUNE[:RATE]],
    ids=["silence", "talk", "talk in a hall", "noise", "barely audible", "too short"],
)
def test_what_is_not_music_has_no_beat(sound):
    assert (is_music(magnitudes := spectrogram([sound])), find_beats(magnitudes)) == (False, None)


@pytest.mark.parametrize("sound", [free_music(10), np.concatenate([music(10, tempo) for tempo in (118, 120, 122)])])
def test_music_in_free_or_drifting_time_is_music_with_no_beat(sound):
    assert (is_music(magnitudes := spectrogram([sound])), find_beats(magnitudes)) == (True, None)


@settings(max_examples=6)
@given(start=st.floats(-3, 8), level=st.floats(0.05, 10), seed=st.integers(0, 99))
def test_a_phone_is_placed_on_the_music_through_echo_noise_and_talk(start, level, seed):
    played = after(3, TUNE)[round((start + 3) * RATE) :][: 8 * RATE]
    heard = level * through_phone(played, seed, voice=talk(8, seed))
    assert find_offsets(marks(heard), marks(TUNE)) == pytest.approx([start], abs=0.015)


@pytest.mark.parametrize(
    "sound",
    [music(8, tune=1), through_phone(music(8, tune=2)), np.zeros(8 * RATE), talk(8), TUNE[:RATE], TUNE[:0]],
    ids=["same drums", "same drums in a hall", "silence", "talk", "too short", "empty"],
)
def test_another_sound_is_not_placed(sound):
    assert not len(find_offsets(marks(sound), marks(TUNE)))


def test_music_that_repeats_matches_at_every_bar_and_nowhere_between():
    loop = music(16, loop=4)
    offsets = find_offsets(marks(through_phone(loop[round(4.3 * RATE) :][: 6 * RATE])), marks(loop))
    assert offsets[(offsets > 0) & (offsets < 10)] == pytest.approx(np.arange(0.3, 10, 2), abs=0.015)


@pytest.mark.parametrize(
    ("name", "codec", "delay"),
    [("a.mp4", "aac", 0), ("a.mov", "pcm_s16le", 0.5), ("a.mkv", "libopus", 1.25)],
)
def test_a_videos_sound_is_read_and_copied_on_the_clock_of_its_picture(tmp_path, name, codec, delay):
    path = write_sound(tmp_path / name, TUNE[: 6 * RATE], codec, picture=True, delay=delay)
    read, copied = video_spectrogram(path, 1, 5), music_spectrogram(copy_sound(path, 1, 5), 0, 99)
    for magnitudes in (read, copied):
        assert len(magnitudes) / FRAME_RATE == pytest.approx(4, abs=0.05)
        assert find_offsets(fingerprint(magnitudes), marks(TUNE)) == pytest.approx([1 - delay], abs=0.01)


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "libmp3lame"), ("a.m4a", "aac"), ("a.flac", "flac")])
def test_a_sound_file_is_read_from_before_its_start(tmp_path, name, codec):
    magnitudes = music_spectrogram(write_sound(tmp_path / name, TUNE[: 5 * RATE], codec).read_bytes(), -2, 9)
    assert find_offsets(fingerprint(magnitudes), marks(TUNE)) == pytest.approx([-2], abs=0.01)


def test_what_is_damaged_or_only_names_another_file_has_no_sound(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    whole = write_sound(tmp_path / "a.flac", TUNE[: 2 * RATE], "flac").read_bytes()
    for content in (b"", b"not a sound", whole[:30], b"ffconcat version 1.0\nfile a.flac\n"):
        assert not len(music_spectrogram(content, 0, 9))
    assert 0.5 < len(music_spectrogram(whole[: len(whole) * 2 // 3], 0, 9)) / FRAME_RATE < 2


def test_a_take_carries_its_videos_sound(dance_video, tmp_path):
    path, sound = tmp_path / "loud.mp4", write_sound(tmp_path / "a.m4a", TUNE[: 2 * RATE])
    with av.open(dance_video) as pictures, av.open(sound) as samples, av.open(path, "w") as both:
        streams = [(each, both.add_stream_from_template(each.streams[0])) for each in (pictures, samples)]
        for source, stream in streams:
            for packet in filter(lambda each: each.size, source.demux()):
                packet.stream = stream
                both.mux(packet)
    keep(load_kept(dance_video, video_digest(dance_video)), path, video_digest(path))
    heard = Take.unpack(load_take(path).trimmed(0.5).pack()).footage.sound
    assert np.corrcoef(heard[:80].ravel(), marks(TUNE[: round(1.5 * RATE)])[:80].ravel())[0, 1] > 0.7
    assert load_take(dance_video).footage.sound is None
