"""Small operations on arrays whose first axis is time, and on arrays of 3D vectors."""

import numpy as np


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the dot product along the last axis."""
    return np.einsum("...i,...i->...", a, b)


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the cross product. The overhead of `np.cross` outweighs the work on a short take."""
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    return np.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], axis=-1)


def length(vectors: np.ndarray) -> np.ndarray:
    """Return each vector's length."""
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale each vector to length 1. A zero vector stays zero."""
    return vectors / np.maximum(length(vectors), 1e-9)[..., None]


def degrees_between(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the angle between unit vectors."""
    return np.degrees(np.arccos(np.clip(dot(a, b), -1, 1)))


def rotate_z(vectors: np.ndarray, radians: np.ndarray | float) -> np.ndarray:
    """Rotate about Z, to the dancer's left. `radians` broadcasts against all but the last axis."""
    cos, sin = np.cos(radians), np.sin(radians)
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.stack(np.broadcast_arrays(cos * x - sin * y, sin * x + cos * y, z), axis=-1)


def subsample(values: np.ndarray, most: int) -> np.ndarray:
    """Return at most `most` evenly spaced frames."""
    return values[:: len(values) // most + 1]


def nan_to_zero(values: np.ndarray) -> np.ndarray:
    """Replace NaN with zero, so that what is untracked adds nothing to a sum."""
    return np.where(values == values, values, 0)


def nan_quantile(values: np.ndarray, quantile: float = 0.5) -> np.ndarray:
    """Return the median over time, or another quantile, ignoring NaN. A long series is subsampled."""
    ordered = np.sort(subsample(values, 2000), axis=0)
    rank = np.maximum((ordered == ordered).sum(axis=0, keepdims=True) - 1, 0) * quantile
    below, above = (np.take_along_axis(ordered, each.astype(int), axis=0) for each in (rank, np.ceil(rank)))
    return (below[0] + above[0]) / 2


def interpolate_at(values: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Interpolate linearly at fractional frames, held at both ends. A NaN spoils only the steps beside it."""
    frames = np.clip(np.round(frames, 6), 0, len(values) - 1)
    before, after = np.floor(frames).astype(int), np.ceil(frames).astype(int)
    share = (frames - before).reshape(frames.shape + (1,) * (values.ndim - 1))
    earlier = values[before]
    if not share.any():
        return earlier.astype(float, copy=False)
    return earlier + (values[after] - earlier) * share


def interpolate_gaps(values: np.ndarray, fallback: np.ndarray | float = 0.0) -> np.ndarray:
    """Fill in every NaN linearly along time. A column that is all NaN gets `fallback`."""
    if not np.isnan(values).any():
        return values
    columns = values.reshape(len(values), -1).copy()
    fallbacks = np.broadcast_to(fallback, values.shape[1:]).ravel()
    missing = np.isnan(columns)
    for column in np.flatnonzero(missing.any(axis=0)):
        gaps, valid = np.flatnonzero(missing[:, column]), np.flatnonzero(~missing[:, column])
        columns[gaps, column] = np.interp(gaps, valid, columns[valid, column]) if len(valid) else fallbacks[column]
    return columns.reshape(values.shape)


def moving_mean(values: np.ndarray, radius: int) -> np.ndarray:
    """Average each frame with `radius` frames on either side, or as many as there are. Needs finite values."""
    frames = np.arange(len(values))
    first, last = np.maximum(frames - radius, 0), np.minimum(frames + radius + 1, len(values))
    if radius <= 3:  # A few whole-array additions beat a running total, which walks against the memory's grain.
        sums = values.astype(float)
        for shift in range(1, radius + 1):
            sums[shift:] += values[:-shift]
            sums[:-shift] += values[shift:]
    else:
        totals = np.concatenate([np.zeros((1, *values.shape[1:])), np.cumsum(values, axis=0)])
        sums = totals[last] - totals[first]
    return sums / (last - first).reshape((-1,) + (1,) * (values.ndim - 1))


def true_spans(mask: np.ndarray) -> list[tuple[int, int]]:
    """Return the start and the exclusive end of each stretch of true values."""
    edges = np.flatnonzero(np.diff(mask.astype(np.int8), prepend=0, append=0)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
