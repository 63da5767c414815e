"""Where people stand. A place on the floor is a complex number in metres, so that turning is multiplying."""

from collections.abc import Sequence

import numpy as np

from ..compare.poses import RATE, Poses
from ..motion.series import interpolate_gaps, moving_mean

_SWAY = RATE // 3


def floor_places(people: Sequence[Poses]) -> np.ndarray:
    """Return the (frames, people) places of the hips, without their sway. NaN where somebody is untracked."""
    paths = np.stack([each.path[:, :2] * each.leg_length for each in people], axis=1)
    smooth = np.where(np.isnan(paths), np.nan, moving_mean(interpolate_gaps(paths), _SWAY))
    return smooth[..., 0] + 1j * smooth[..., 1]


def as_points(places: np.ndarray) -> np.ndarray:
    """Turn places into X and Y along a new last axis."""
    return np.where(np.isnan(places)[..., None], np.nan, np.stack([places.real, places.imag], axis=-1))


def nan_mean(values: np.ndarray, axis: int = 0, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """Average what is not NaN. The mean of nothing is NaN, without a warning."""
    weights = ~np.isnan(values) * weights
    total = weights.sum(axis=axis)
    return np.where(total > 0, (np.nan_to_num(values) * weights).sum(axis=axis) / np.maximum(total, 1e-12), np.nan)


def distances(places: np.ndarray) -> np.ndarray:
    """Return the (people, people) mean distances. Infinite to oneself, and between two who are never seen together."""
    sample = places[:: len(places) // 60 + 1]
    means = np.nan_to_num(nan_mean(np.abs(sample[:, :, None] - sample[:, None])), nan=np.inf)
    np.fill_diagonal(means, np.inf)
    return means


def spacing(places: np.ndarray) -> float:
    """Return the usual distance from a person to the nearest other, or 0 if it is not known."""
    nearest = distances(places).min(axis=1)
    return float(np.median(known)) if len(known := nearest[np.isfinite(nearest)]) else 0.0


def facing_gradients(people: Sequence[Poses]) -> np.ndarray:
    """Return the (frames, people) most radians a metre by which facing changes toward either of the nearest two."""
    places, headings = floor_places(people), np.stack([each.heading for each in people], axis=1)
    nearest = np.argsort(distances(places), axis=1)[:, :2]
    turns = np.abs(np.angle(np.exp(1j * (headings[:, nearest] - headings[..., None]))))
    return np.nan_to_num(turns / np.maximum(np.abs(places[:, nearest] - places[..., None]), 0.5)).max(axis=2)


def line_order(places: np.ndarray) -> list[int]:
    """Order people along the shortest line that goes from each to the nearest who is left, however it bends."""
    separations, lines = np.minimum(distances(places), 1e3), []
    for first in range(len(separations)):
        line = [first]
        while len(line) < len(separations):
            line.append(min(set(range(len(separations))) - set(line), key=separations[line[-1]].__getitem__))
        lines.append(line)
    return min(lines, key=lambda line: separations[line[:-1], line[1:]].sum())
