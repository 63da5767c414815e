"""Synthetic music, talk and rooms, as samples at `RATE`, and files that hold them."""

from fractions import Fraction

import av
import numpy as np
from scipy import signal

RATE = 16000
_SCALE = np.array([0, 2, 4, 5, 7, 9, 11, 12, 14, 16, 17, 19])


def _add(sound, time, part):
    first = round(time * RATE)
    sound[first : first + len(part)] += part[: max(len(sound) - first, 0)]


def _note(pitch, seconds, decay):
    times = np.arange(round(seconds * RATE)) / RATE
    tone = sum(np.sin(2 * np.pi * 262 * 2 ** (pitch / 12) * each * times) / each for each in range(1, 5))
    return tone * np.exp(-decay * times) * np.minimum(1, np.minimum(times / 0.005, times[::-1] / 0.02))


def music(seconds, tempo=120, tune=0, loop=None):
    """Drums on every beat from 0, under a melody. All tunes share drums and key. It repeats after `loop` beats."""
    sound, beat, times = np.zeros(round(seconds * RATE)), 60 / tempo, np.arange(RATE // 5) / RATE
    hiss = np.random.default_rng(0).normal(size=len(times))
    kick = 2 * np.sin(2 * np.pi * 80 * times) * np.exp(-25 * times) + hiss * np.exp(-90 * times)
    snare, hat = hiss * np.exp(-30 * times), np.gradient(hiss) * np.exp(-120 * times) / 2
    pitches = np.random.default_rng(tune).choice(_SCALE, 2 * (loop or round(seconds / beat + 1)))
    for half in range(int(2 * seconds / beat)):
        _add(sound, half * beat / 2, (kick, hat, snare, hat)[half % 4])
        _add(sound, half * beat / 2, 0.4 * _note(pitches[half % len(pitches)], beat / 2, 5))
    return 0.15 * sound


def free_music(seconds, tune=0):
    """Long notes at uneven times, with no beat."""
    sound, random, time = np.zeros(round(seconds * RATE)), np.random.default_rng(tune), 0.0
    while time < seconds:
        _add(sound, time, _note(random.choice(_SCALE), 1.6, 1.5))
        time += random.uniform(0.25, 1.2)
    return 0.1 * sound


def talk(seconds, seed=0):
    """Syllables of uneven length and gliding pitch, with pauses."""
    sound, random, time = np.zeros(round(seconds * RATE)), np.random.default_rng(seed), 0.0
    while time < seconds:
        count = round(random.uniform(0.1, 0.3) * RATE)
        pulses = np.diff(np.cumsum(np.linspace(*random.uniform(110, 220, 2), count) / RATE) // 1, prepend=0)
        formants = (signal.iirpeak(random.uniform(low, 2 * low), 4, RATE) for low in (350, 1100))
        _add(sound, time, sum(signal.lfilter(*each, pulses) for each in formants) * np.hanning(count))
        time += count / RATE + random.choice([0, 0, 0.05, 0.1, 0.5])
    return 0.1 * sound / sound.std()


def room_noise(seconds, seed=0):
    """A fan's rumble, and the hum of the mains."""
    times = np.arange(round(seconds * RATE)) / RATE
    rumble = signal.lfilter([1], [1, -0.9], np.random.default_rng(seed).normal(size=len(times)))
    return 0.02 * (rumble + sum(np.sin(2 * np.pi * 50 * each * times) for each in (2, 4, 6)))


def through_phone(sound, seed=0, noise=0.3, voice=None, echo=1.5):
    """As a phone across a hall hears a small speaker. The noise, the `voice` and the echo go by its level."""
    random, times = np.random.default_rng(seed), np.arange(RATE) / RATE
    response = random.normal(size=RATE) * np.exp(-6.9 * times / 0.8) * (times > 0.005)
    response *= echo / np.linalg.norm(response)
    response[0] = 1
    heard = signal.lfilter(*signal.butter(2, (250, 5000), "bandpass", fs=RATE), signal.fftconvolve(sound, response))
    heard, hum = heard[: len(sound)] / (heard.std() + 1e-9), room_noise(len(sound) / RATE, seed)
    return 0.03 * (heard + noise * hum / hum.std() + (0 if voice is None else voice / voice.std()))


def write_sound(path, sound, codec="aac", picture=False, delay=0.0):
    """Write a sound file; or with `picture`, a blank video whose sound begins `delay` seconds after its picture."""
    with av.open(str(path), "w") as container:
        track = container.add_stream(codec, RATE, layout="mono") if len(sound) else None
        if picture:
            pictures = container.add_stream("libx264", 1, {"preset": "ultrafast"}, width=16, height=16)
            container.mux(pictures.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))))
            container.mux(pictures.encode())
        if track:
            frame = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "flt", "mono")
            frame.sample_rate, frame.pts, frame.time_base = RATE, round(delay * RATE), Fraction(1, RATE)
            container.mux(track.encode(frame))
            container.mux(track.encode())
    return path
