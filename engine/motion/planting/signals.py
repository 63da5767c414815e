"""Filters along time, and the easing of corrections."""

import numpy as np

from ..series import interpolate_gaps, length, moving_mean


def widen(mask: np.ndarray, radius: int) -> np.ndarray:
    """Make each stretch of true values `radius` frames longer at both ends."""
    return moving_mean(mask, radius) > 0


def drop_short(mask: np.ndarray, radius: int) -> np.ndarray:
    """Clear each stretch of true values that is no longer than twice `radius`."""
    return widen(~widen(~mask, radius), radius)


def change(values: np.ndarray, radius: int) -> np.ndarray:
    """Return the difference between `radius` frames later and `radius` frames earlier."""
    frames = np.arange(len(values))
    return values[np.minimum(frames + radius, len(values) - 1)] - values[np.maximum(frames - radius, 0)]


def acceleration(values: np.ndarray, seconds: float, fps: float) -> np.ndarray:
    """Measure acceleration over `seconds` on either side. It is zero where the take has no frames that far off."""
    lag, result = max(1, round(seconds * fps)), np.zeros(values.shape)
    result[lag:-lag] = (values[2 * lag :] - 2 * values[lag:-lag] + values[: -2 * lag]) * (fps / lag) ** 2
    return result


def _windows(values: np.ndarray, radius: int) -> np.ndarray:
    """Return each frame with `radius` frames on either side, along a new last axis. The ends are reflected."""
    frames = np.pad(np.arange(len(values)), radius, "reflect")
    return np.lib.stride_tricks.sliding_window_view(values[frames], 2 * radius + 1, axis=0)


def moving_max(values: np.ndarray, radius: int) -> np.ndarray:
    """Return the largest value within `radius` frames."""
    return _windows(values, radius).max(axis=-1)


def moving_median(values: np.ndarray, radius: int) -> np.ndarray:
    """Return the median within `radius` frames, which removes brief leaps and keeps edges."""
    stride = radius // 8 + 1  # A wide window is sampled, to bound the time and memory.
    middle = radius // stride
    return np.partition(_windows(values, middle * stride)[..., ::stride], middle)[..., middle]


def fade(sizes: np.ndarray, limit: float) -> np.ndarray:
    """Return 1 up to `limit`, easing to 0 at three times that."""
    past = np.clip((sizes / limit - 1) / 2, 0, 1)
    return 1 - past**2 * (3 - 2 * past)


def within(corrections: np.ndarray, limit: float) -> np.ndarray:
    """Fade out corrections that are longer than `limit`: what they would undo is the dancer's own movement."""
    return corrections * fade(length(corrections), limit)[..., None]


def blend_out(values: np.ndarray, known: np.ndarray, fps: float, seconds: float = 0.2) -> np.ndarray:
    """Keep `values` where they are `known`, bridge short gaps, and fade to zero over `seconds` in long ones."""
    gaps = np.where(widen(known, max(1, round(seconds * fps))), np.nan, 0.0)
    shape = known.shape + (1,) * (values.ndim - known.ndim)
    return interpolate_gaps(np.where(known.reshape(shape), values, gaps.reshape(shape)))


def stance_means(values: np.ndarray, still: np.ndarray) -> np.ndarray:
    """Replace `values` (frames, 2, n) by their mean, over each stretch in which that foot is `still`."""
    stretches = 2 * np.cumsum(np.diff(still, axis=0, prepend=False), axis=0) + (0, 1)
    sums = np.stack([np.bincount(stretches.ravel(), each.ravel()) for each in np.moveaxis(values, -1, 0)], axis=-1)
    return np.where(still[..., None], sums[stretches] / np.bincount(stretches.ravel())[stretches][..., None], values)


def mean_of_feet(values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Average (frames, 2, n) over the feet that are `counted`. A frame with neither gives zero."""
    return (values * counted[..., None]).sum(axis=1) / np.maximum(counted.sum(axis=1, keepdims=True), 1)
