"""Tells music from talk and noise, and finds its beat."""

from typing import NamedTuple

import numpy as np

from ..motion.series import moving_mean
from .matching import fingerprint
from .sound import FRAME_RATE, log_levels

_FEWEST_SECONDS = 4.0
_QUIETEST = 0.002
"""Of full scale. A clock that ticks in a quiet room is below it."""
_TEMPI = np.geomspace(60, 200, 600)
_USUAL_TEMPO, _USUAL_OCTAVES = 115.0, 0.8
"""Music has a beat at half and twice its tempo too. Dancers count the one that is nearest to this."""
_MULTIPLES, _METRE = np.arange(1, 9), np.array([0.5, 1, 2, 4, 8, 16])
_LEAST_PULSE, _CHANCE_SECONDS = 0.08, 1.8
"""How well onsets must recur a whole number of beats later. A short clip must do better, by this over its length."""
_LEAST_STEADY = 0.6
"""The share of that which one even grid must explain."""
_NOTE_SECONDS, _LEAST_HELD = 0.2, 0.35
"""A note keeps its pitch for this long, and a voice does not."""
_BASS_BANDS = 8
_UNNOTICED_BEATS = 0.03


class Beats(NamedTuple):
    """An even grid of beats."""

    tempo: float
    """Beats a minute."""
    first: float
    """Seconds to the first that is heard."""


def is_music(magnitudes: np.ndarray) -> bool:
    """Say whether a spectrogram has a pulse or held notes."""
    if not _is_audible(magnitudes):
        return False
    marks, lag = moving_mean(fingerprint(magnitudes), 1), round(_NOTE_SECONDS * FRAME_RATE)
    is_held = (marks[lag:] * marks[:-lag]).sum() > _LEAST_HELD * (marks**2).sum()
    return bool(is_held or _find_pulse(_onsets(magnitudes)))


def find_beats(magnitudes: np.ndarray) -> Beats | None:
    """Find the beat in a spectrogram, if it has one that keeps the same tempo throughout."""
    if not _is_audible(magnitudes) or not (pulse := _find_pulse(onsets := _onsets(magnitudes))):
        return None
    size = 8 * 2 ** len(onsets).bit_length()
    power = np.abs(np.fft.rfft(onsets, size)) ** 2
    rough = pulse[0] / 60 / FRAME_RATE * size
    cycles = np.arange(0.99 * rough, 1.01 * rough, 1 / len(_MULTIPLES))
    explained = 2 * power[np.round(cycles[:, None] * _MULTIPLES).astype(int)].sum(axis=1) / len(onsets)
    if explained.max() < _LEAST_STEADY * pulse[1] * (onsets @ onsets):
        return None
    tempo = float(60 * FRAME_RATE * cycles[explained.argmax()] / size)
    # Most music is made at a whole number, which is believed if it strays by next to nothing over the clip.
    tempo = round(tempo) if abs(round(tempo) - tempo) * len(onsets) / FRAME_RATE / 60 < _UNNOTICED_BEATS else tempo
    period = 60 * FRAME_RATE / tempo
    # Cymbals often fall between the beats, and the bass on them.
    accents = onsets + _onsets(magnitudes[:, :_BASS_BANDS])
    grids = np.arange(0, period, 0.25)[:, None] + period * np.arange(len(onsets) // period)
    strengths = np.interp(grids, np.arange(len(onsets)), accents)
    best = strengths.sum(axis=1).argmax()
    # The music may begin after the video does.
    first = np.argmax(strengths[best] > 0.5 * strengths[best].mean())
    return Beats(float(tempo), float(grids[best, first] / FRAME_RATE))


def _is_audible(magnitudes: np.ndarray) -> bool:
    if len(magnitudes) < _FEWEST_SECONDS * FRAME_RATE:
        return False
    return bool(np.percentile(np.linalg.norm(magnitudes, axis=1), 75) > _QUIETEST)


def _onsets(magnitudes: np.ndarray) -> np.ndarray:
    """Return how sharply the sound grows louder at each frame, beyond its surroundings. An echo blurs only falls."""
    levels = log_levels(magnitudes)
    rises = np.r_[0, 0, np.maximum(levels[2:] - levels[:-2], 0).mean(axis=1)]
    rises = np.minimum(rises, np.percentile(rises, 99))
    return rises - moving_mean(rises, round(0.15 * FRAME_RATE))


def _find_pulse(onsets: np.ndarray) -> tuple[float, float] | None:
    """Return the rough tempo and the onsets' autocorrelation at its beats, unless that could be chance."""
    lags = np.arange(len(onsets) // 2)
    correlation = np.fft.irfft(np.abs(np.fft.rfft(onsets, 2 * len(onsets))) ** 2)[lags] / (len(onsets) - lags)
    correlation /= correlation[0] + 1e-4

    def after(beats: np.ndarray) -> np.ndarray:
        return np.nanmean(np.interp(60 * FRAME_RATE / _TEMPI[:, None] * beats, lags, correlation, right=np.nan), axis=1)

    pulses, usual = after(_MULTIPLES), np.exp(-0.5 * (np.log2(_TEMPI / _USUAL_TEMPO) / _USUAL_OCTAVES) ** 2)
    best = np.argmax((pulses + 2 * after(_METRE)) * usual)
    is_real = pulses[best] > _LEAST_PULSE + _CHANCE_SECONDS * FRAME_RATE / len(onsets)
    return (float(_TEMPI[best]), float(pulses[best])) if is_real else None
