"""Finds where in a piece of music a recording of it was made, by cross-correlating their fingerprints."""

from pathlib import Path

import numpy as np

from ..motion.series import moving_mean
from .sound import FRAME_RATE, log_levels, video_spectrogram

_STEPS, _MOST_STEPS = 8, 7
_MINUTE = round(60 * FRAME_RATE)
_FEWEST_SECONDS = 3.0
_LEAST_DEVIATIONS = 11.0
"""How far a match's attacks stand above chance, in standard deviations. Unrelated music reaches about 9."""
_LEAST_NOTES = 0.3
"""The correlation of its notes. Another tune over the same drums reaches about 0.2, and a noisy hall 0.4."""
_TIED_ATTACKS, _TIED_NOTES = 0.6, 0.85
_APART = 6
"""Frames within which two peaks are one."""


def fingerprint(magnitudes: np.ndarray) -> np.ndarray:
    """Reduce a spectrogram to small whole numbers: how far each band stands out from its neighbours and its own past.

    That leaves out loudness and timbre, which a room and a phone change.
    """
    marks = np.zeros(magnitudes.shape, np.int8)
    # A minute at a time, so that an hour's video needs little memory.
    for first in range(0, len(magnitudes), _MINUTE):
        levels = log_levels(magnitudes[first : first + _MINUTE])
        peaks = levels - moving_mean(levels.T, 2).T
        peaks -= moving_mean(peaks, round(FRAME_RATE))
        marks[first : first + _MINUTE] = np.clip(np.round(peaks * _STEPS), -_MOST_STEPS, _MOST_STEPS)
    return marks


def video_fingerprint(path: Path, end: float) -> np.ndarray | None:
    """Return the fingerprint of a video's sound up to `end` seconds, or None if it is silent."""
    magnitudes = video_spectrogram(path, 0, end)
    return fingerprint(magnitudes) if magnitudes.any() else None


def find_offsets(heard: np.ndarray, music: np.ndarray) -> np.ndarray:
    """Return the seconds into the music at which `heard` may begin, given the fingerprints of both.

    There is none for another sound, and there are several where the music repeats itself. One may be negative.
    """
    shortest = max(_FEWEST_SECONDS * FRAME_RATE, min(len(heard), len(music)) / 2)
    lags = np.arange(1 - len(heard), len(music))
    overlaps = np.minimum(lags + len(heard), len(music)) - np.maximum(lags, 0)
    if not (overlaps >= shortest).any():
        return np.zeros(0)
    # Attacks give the moment sharply, but any music with the same drums shares them. The notes tell it apart.
    attacks = _correlation(_attacks(heard), _attacks(music)) * np.sqrt(overlaps * heard.shape[1])
    notes = _correlation(_notes(heard), _notes(music))
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(attacks, _APART, "edge"), 2 * _APART + 1).max(axis=1)
    peaks = np.flatnonzero(
        (attacks == nearby) & (overlaps >= shortest) & (attacks > _LEAST_DEVIATIONS) & (notes > _LEAST_NOTES)
    )
    peaks = peaks[attacks[peaks] >= _TIED_ATTACKS * attacks[peaks].max(initial=0)]
    peaks = peaks[notes[peaks] >= _TIED_NOTES * notes[peaks].max(initial=0)]
    before, at, after = (attacks[peaks + step] for step in (-1, 0, 1))
    return (lags[peaks] + (after - before) / (2 * (2 * at - before - after) + 1e-9)) / FRAME_RATE


def _attacks(marks: np.ndarray) -> np.ndarray:
    changes = np.zeros(marks.shape)
    changes[3:] = marks[3:] - marks[:-3]
    return _evened(changes, 0.3)


def _notes(marks: np.ndarray) -> np.ndarray:
    return _evened(moving_mean(marks.astype(float), 5), 0.1)


def _evened(values: np.ndarray, floor: float) -> np.ndarray:
    """Give each half second the same say, so that a shout does not outweigh the rest."""
    return values / (np.sqrt(np.abs(moving_mean((values**2).mean(axis=1), 15)))[:, None] + floor)


def _correlation(heard: np.ndarray, music: np.ndarray) -> np.ndarray:
    """Return the correlation over whatever overlaps, at each lag from `1 - len(heard)` on."""
    count = len(heard) + len(music) - 1
    size = 2 ** count.bit_length()

    def sliding_sums(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        products = np.fft.rfft(first[::-1].T, size) * np.fft.rfft(second.T, size)
        return np.fft.irfft(np.atleast_2d(products).sum(axis=0))[:count]

    of_heard = sliding_sums((heard**2).sum(axis=1), np.ones(len(music)))
    of_music = sliding_sums(np.ones(len(heard)), (music**2).sum(axis=1))
    return sliding_sums(heard, music) / np.sqrt(np.abs(of_heard * of_music) + 1)
