"""Aligns a take that dances the standard once through at a steady tempo, as most takes to music do.

DTW follows every chance likeness, and in a repeating step it can slip by a whole bar. Here the path keeps to the
straight line between the two takes' first and last movements, and leaves it only as far as the poses insist.
"""

import numpy as np

from ...motion.series import dot, moving_mean, true_spans
from ..poses import IN_PART, Poses, remembered
from .costs import Features, segment_weights

_BAND = 12
"""Frames by which the path may leave the line."""
_PULL, _STIFFNESS, _TEMPERATURE, _END_PULL = 0.006, 0.7, 2.0, 0.3
"""Penalties for each frame: for its squared distance from the line, a change in that distance, and at either end."""
_OVER_JITTER, _LEAST_SPEED, _MOST_SPEED = 0.65, 0.02, 0.25
_SHORTEST_MOVE = 4
_RESCALED_EVERY = 4
"""Rows. A belief shrinks by at most 1e-30 a row, so it cannot vanish in between."""
_FURTHEST_END, _END_STEP, _LINE_SAMPLES, _CLEARLY_BETTER = 30, 3, 120, 0.88


@remembered
def moving_span(poses: Poses) -> tuple[int, int]:
    """Find the first and last frames at which the dancer moves by more than the tracker's own jitter."""
    if len(poses) < 8:
        return 0, len(poses) - 1
    weights = segment_weights(poses)
    steps = np.diff(poses.directions, axis=0)
    speed, jitter = (np.sqrt(dot(each, each) @ weights) for each in (steps, np.diff(steps, 2, axis=0)))
    speed, brisk = moving_mean(speed, 1), np.percentile(speed, 80)
    least = np.clip(_OVER_JITTER * np.percentile(jitter, 5), _LEAST_SPEED * brisk, _MOST_SPEED * brisk)
    moving = [span for span in true_spans(speed > least) if span[1] - span[0] >= _SHORTEST_MOVE]
    if not moving:
        return 0, len(poses) - 1
    first, last = moving[0][0], moving[-1][1]
    return first + (first > 0), last - (last < len(speed))  # The smoothing spreads each end by a frame.


def matching_span(
    costs: np.ndarray, tracked: np.ndarray, spans: tuple[tuple[int, int], ...], step: int
) -> tuple[int, int]:
    """Return the take's frames that match the ends of the standard's movement, given both takes' `moving_span`.

    They are the take's own, unless a line through the (blocks, blocks) `costs` from inside them fits clearly better.
    Somebody who fidgets before the music is moving from the first frame.
    """
    (start, end), (first, last) = spans
    shifts = np.arange(-_END_STEP, _FURTHEST_END + 1, _END_STEP)
    starts, ends = (each.reshape(-1, 1) for each in np.meshgrid(start + shifts, end - shifts))
    along = np.linspace(0, 1, _LINE_SAMPLES)
    rows, columns = np.floor((starts + along * (ends - starts)) / step), (first + along * (last - first)) // step
    inside = (rows >= 0) & (rows < len(costs))
    rows = rows.clip(0, len(costs) - 1).astype(int)
    weights = inside * tracked[rows] + 1e-6
    means = np.average(costs[rows, columns.astype(int)], axis=1, weights=weights)
    means[(inside.mean(axis=1) < 0.85) | ((ends - starts)[:, 0] < (end - start) / 2)] = np.inf
    moved = np.c_[np.abs(starts - start), np.abs(ends - end)] > _END_STEP
    # An end with stillness beyond it is good evidence by itself.
    after_stillness = np.array([start, (len(costs) - 1) * step - end]) > _SHORTEST_MOVE
    means[(moved & after_stillness).any(axis=1)] /= _CLEARLY_BETTER**2
    near = ~moved.any(axis=1)
    best = means.argmin()
    return (starts.item(best), ends.item(best)) if means[best] < _CLEARLY_BETTER * means[near].min() else (start, end)


def band_columns(line: np.ndarray, step: int, count: int) -> np.ndarray:
    """Return the (rows, offsets) blocks, of the standard's `count`, that a steady path may use beside a `line`."""
    reach = max(_BAND // step, 2)
    return np.clip(np.round(line).astype(int)[:, None] + np.arange(-reach, reach + 1), 0, count - 1)


def steady_path(take: Features, standard: Features, rows: np.ndarray, line: np.ndarray, step: int) -> np.ndarray:
    """Return the standard's fractional block at each of the take's `rows`, near the blocks on the `line`.

    It is the posterior mean of a hidden Markov model whose state is the distance from the line.
    """
    columns = band_columns(line, step, len(standard.vectors))
    steps = take.vectors[rows, None] - standard.vectors[columns]
    weights = take.weights[rows] * standard.weights.any(axis=0)
    parts = np.sqrt((dot(steps, steps) * weights[:, None]) @ (IN_PART > 0).astype(np.float32))
    # A part that matches poorly at every offset, such as a free arm, says little about time.
    usual = parts.min(axis=1).mean(axis=0)
    costs = parts @ (1 / (usual + 0.2 * usual.mean() + 1e-6))
    frames = (columns - line[:, None]) * step
    energy = step * (costs / (costs.min(axis=1).mean() + 1e-6) / _TEMPERATURE + _PULL * frames**2)
    energy[[0, -1]] += _END_PULL * frames[[0, -1]] ** 2
    return np.maximum.accumulate((offset_posterior(energy, _STIFFNESS * step) * columns).sum(axis=1))


def offset_posterior(energy: np.ndarray, stiffness: float) -> np.ndarray:
    """Return how likely each of (rows, offsets) is, where changing the offset by one costs `stiffness`."""
    offsets = np.arange(energy.shape[1])
    likelihood = np.exp(energy.min(axis=1, keepdims=True) - energy) + 1e-30
    moves = np.exp(-stiffness * np.abs(offsets[:, None] - offsets))
    # Forward and backward at once, since the moves are the same both ways.
    both = np.stack([likelihood, likelihood[::-1]], axis=1)
    beliefs = np.ones(both.shape)
    for row in range(1, len(both)):
        belief = np.dot(beliefs[row - 1] * both[row - 1], moves, out=beliefs[row])
        if row % _RESCALED_EVERY == 0:
            belief /= belief.sum(axis=1, keepdims=True)
    posterior = beliefs[:, 0] * likelihood * beliefs[::-1, 1]
    return posterior / posterior.sum(axis=1, keepdims=True)
