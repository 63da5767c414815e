"""Describes how each part differs from the standard, five times a second, for the variation model.

A part is four lines, such as the upper arm, the forearm, the elbow's bend, and the whole arm against the trunk. Each
line's error, range and speed are summarised over several lengths of window, since a fault may last a moment or a dance.
"""

from collections.abc import Sequence

import numpy as np

from ...motion.segments import SEGMENT
from ...motion.series import cross, dot, interpolate_at, unit
from ...motion.skeleton import PARTS
from ..poses import RATE
from .differences import Differences

STEP = 6
"""Frames that one row of features covers."""
_SAMPLED_EVERY = 2
_SEEN = 0.2
_RADII = (1, 3, 9, 100)
"""In rows: windows of 0.6 s, 1.4 s, 3.8 s and 40 s."""
_SLACK_SECONDS = 0.1
"""How far in time a part may be moved to explain its error."""
_HEAD, _TORSO, _SHOULDERS, _HIPS = (SEGMENT[name] for name in ("head", "torso", "shoulders", "hips"))
_UPPER, _LOWER = (
    [SEGMENT[f"{side}_{bone}"] for bone in bones for side in ("left", "right")]
    for bones in (("upper_arm", "thigh"), ("forearm", "shin"))
)
_RESTS_ON = np.array(
    [
        [(_HEAD, _HEAD), (_HEAD, _TORSO), (_HEAD, _SHOULDERS), (_HEAD, _HEAD)],
        [(_TORSO, _TORSO), (_SHOULDERS, _SHOULDERS), (_HIPS, _HIPS), (_TORSO, _UPPER[2])],
        *(
            [(upper, upper), (lower, lower), (upper, lower), (upper, lower)]
            for upper, lower in zip(_UPPER, _LOWER, strict=True)
        ),
    ]
).reshape(-1, 2)
"""For each line, the two segments that must be tracked."""
_BONES = np.array([[1, 0, 0, 0], [1, 1, 1, 0], *[[1, 1, 0, 0]] * 4], np.float32)
"""Which of each part's lines are its bones."""
_KINDS = np.eye(4, dtype=np.float32)[[0, 1, 2, 2, 3, 3]]


def part_features(differences: Differences, spread: np.ndarray, takes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the (rows, parts, features), and whether each part is tracked well enough to judge in each row.

    `spread` is the (standard frames, segments) degrees by which the standard's own `takes` differ. Where one camera
    saw either side there are more features: the same again with depth believed, and how each side was seen.
    """
    pair = differences.take, differences.standard
    features, seen = _features(differences, [each.directions for each in pair], spread, takes)
    if differences.by_one_camera:
        kinds = [flag for each in pair for flag in (bool(each.sight), bool(each.sight and each.sight.flat))]
        believed = _features(differences, differences.as_tracked, spread, takes)[0]
        features = np.dstack([features, believed, np.broadcast_to(np.array(kinds, np.float32), (*seen.shape, 4))])
    return features, seen


def _features(
    differences: Differences, directions: Sequence[np.ndarray], spread: np.ndarray, takes: int
) -> tuple[np.ndarray, np.ndarray]:
    frames = np.arange(0, -(-len(differences.moments) // STEP) * STEP, _SAMPLED_EVERY)
    frames = np.minimum(frames, len(differences.moments) - 1)
    take, standard = _lines(*(each[frames].astype(np.float32) for each in directions))
    weights = differences.confidence[frames][:, _RESTS_ON].min(axis=2).astype(np.float32)
    spreads = np.radians(interpolate_at(spread, differences.moments[frames])[:, _RESTS_ON].mean(axis=2))

    error, velocity = take - standard, np.gradient(standard, axis=0) * (RATE / _SAMPLED_EVERY)
    squared, speed, along = dot(error, error), dot(velocity, velocity), dot(error, velocity)
    shift = np.clip(along / (speed + 1e-6), -_SLACK_SECONDS, _SLACK_SECONDS)
    jerks = np.diff(error, 2, axis=0, prepend=error[:1], append=error[-1:])
    scalars = [
        squared,
        squared - 2 * shift * along + shift**2 * speed,
        speed,
        dot(jerks, jerks),
        spreads**2,
        np.sqrt(squared),
    ]
    values = np.concatenate(
        [np.ones((1, *weights.shape), np.float32), *(np.moveaxis(each, 2, 0) for each in (take, standard)), scalars],
        dtype=np.float32,
    )
    sums = (
        np.moveaxis(values * weights, 1, 0)
        .reshape(-1, STEP // _SAMPLED_EVERY, len(values), weights.shape[1])
        .sum(axis=1)
    )

    totals = np.concatenate([np.zeros((1, *sums.shape[1:])), np.cumsum(sums, axis=0, dtype=float)])
    rows, columns, shares, of_body = np.arange(len(sums)), [], [], []
    # No window reaches into another repetition, or a good one would pass a bad one off as variation.
    repetition = differences.repetition[::STEP]
    begins, ends = np.searchsorted(repetition, repetition), np.searchsorted(repetition, repetition, side="right")
    for radius in _RADII:
        first, last = np.maximum(rows - radius, begins), np.minimum(rows + radius + 1, ends)
        window = np.moveaxis((totals[last] - totals[first]).astype(np.float32), 1, 0)
        shares.append(window[0] / ((last - first) * (STEP // _SAMPLED_EVERY))[:, None])
        means = window[1:] / np.maximum(window[0], 1e-6)
        bias = ((means[:3] - means[3:6]) ** 2).sum(axis=0)
        take_range, standard_range = (
            np.maximum(1 - (each**2).sum(axis=0), 0) * (window[0] > 1e-3) for each in (means[:3], means[3:6])
        )
        columns += _line_statistics(means, bias, take_range, standard_range, radius)
        if radius in _RADII[2:]:
            of_body += _body_statistics(np.maximum(means[6] - bias, 0), take_range, standard_range)
    lines = np.stack([*columns, shares[0], shares[2]], axis=-1, dtype=np.float32).reshape(len(rows), len(PARTS), -1)
    kinds = np.broadcast_to(np.c_[_KINDS, np.full(len(PARTS), 1 / takes, np.float32)], (len(rows), len(PARTS), 5))
    seen = shares[0].reshape(len(rows), len(PARTS), 4)[..., :2].mean(axis=2)
    return np.dstack([lines, kinds, np.stack(of_body, axis=-1)]), seen > _SEEN


def _lines(take: np.ndarray, standard: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Turn two sets of (frames, segments, 3) directions into (frames, parts * 4, 3) unit vectors."""

    def own_lines(directions: np.ndarray) -> np.ndarray:
        upper, lower, head = directions[:, _UPPER], directions[:, _LOWER], directions[:, _HEAD]
        lines = np.empty((len(directions), len(PARTS), 4, 3), np.float32)
        lines[:, 0] = head[:, None]
        lines[:, 0, 2] = _as_angle(dot(head, directions[:, _SHOULDERS]))
        lines[:, 1] = directions[:, [_TORSO, _SHOULDERS, _HIPS, _TORSO]]
        lines[:, 2:] = np.stack([upper, lower, _as_angle(dot(upper, lower)), unit(upper + lower)], axis=2)
        return lines

    lines, reference = own_lines(take), own_lines(standard)
    # Seen from the trunk, a lean is not the fault of the arms; and seen from the legs, it is not the sensor's tilt.
    torsos, legs = (lines[:, 1, :1], reference[:, 1, :1]), (unit(x[:, 4, 3] + x[:, 5, 3]) for x in (lines, reference))
    lines[:, 1, 3] = _swing(lines[:, 1, 3], *legs)
    lines[:, 2:, 3], lines[:, 0, 1:2] = _swing(lines[:, 2:, 3], *torsos), _swing(lines[:, 0, 1:2], *torsos)
    return lines.reshape(len(lines), -1, 3), reference.reshape(len(lines), -1, 3)


def _as_angle(cosines: np.ndarray) -> np.ndarray:
    return np.stack([np.sqrt(np.maximum(1 - cosines**2, 0)), np.zeros_like(cosines), cosines], axis=-1)


def _swing(vectors: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Apply the shortest rotation from `start` to `end`."""
    axis, cosine = cross(start, end), np.maximum(dot(start, end), -0.9)[..., None]
    turned = cross(axis, vectors)
    return vectors + turned + cross(axis, turned) / (1 + cosine)


def _line_statistics(
    means: np.ndarray, bias: np.ndarray, take_range: np.ndarray, standard_range: np.ndarray, radius: int
) -> list[np.ndarray]:
    """Summarise each line over one length of window, from the (values, rows, lines) means within it."""
    standard, (squared, unexplained, speed, jerk, spread, error) = means[3:6], means[6:]
    squares = [bias, squared, take_range, standard_range]
    if radius == _RADII[0]:
        squares += [unexplained, speed / 16, jerk, spread]
    elif radius == _RADII[-1]:
        squares += [unexplained, speed / 16, jerk, spread, error**2]
    # Logarithms of angles, so that the model can form any ratio. Differences under about 2° are all alike.
    columns = [np.log1p(np.sqrt(np.maximum(each, 0)) * 25) for each in squares]
    together = (take_range + standard_range - (squared - bias)) / 2
    columns.append(np.clip(together / (standard_range + 0.002), -1, 2))
    return [*columns, standard[2]] if radius in (_RADII[0], _RADII[-1]) else columns


def _body_statistics(misfit: np.ndarray, take_range: np.ndarray, standard_range: np.ndarray) -> list[np.ndarray]:
    """Set each part's movement against the whole body's, from (rows, lines) variances."""
    misfit, take, standard = (
        (each.reshape(len(each), len(PARTS), 4) * _BONES).sum(axis=2) for each in (misfit, take_range, standard_range)
    )
    whole_misfit, whole_take, whole_standard = (each.sum(axis=1, keepdims=True) for each in (misfit, take, standard))
    movement = whole_take + whole_standard + 0.06
    ratios = (
        whole_misfit / movement + 0.01,
        misfit / movement + 0.002,
        (standard + 0.002) / (whole_standard + 0.002 * len(PARTS)),
        (whole_take + 0.03) / (whole_standard + 0.03),
        movement,
    )
    return [np.log(each) for each in np.broadcast_arrays(*ratios)]
