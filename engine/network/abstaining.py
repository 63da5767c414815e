"""When a network gives no score, because any would be a guess: limbs that were lost, stillness, or another dance."""

import numpy as np

from ..compare.poses import SEGMENT_WEIGHTS
from ..messages import Message
from ..motion.segments import PART_OF_SEGMENT, mirrored_directions, segment_ranges
from ..motion.series import length, unit
from ..motion.skeleton import PARTS
from ..storage import Facts

UNTRACKED, STILL, UNFAMILIAR, OTHER_MOVEMENT = "untracked", "still", "unfamiliar", "other_movement"
REASONS = {
    UNTRACKED: Message("Too little of the body is tracked for the network to give a score. Record it again."),
    STILL: Message("This take hardly shows the movement, so the network gives no score."),
    UNFAMILIAR: Message("This take is too unlike the good takes that the network learnt from, so it gives no score."),
    OTHER_MOVEMENT: Message("This take is too unlike the standard's movement, so the network gives no score."),
}
_MOST_HIDDEN, _MOSTLY_SEEN = 2 / 3, 0.85
_HIDDEN_PRICE = 2.0
WELL_TRACKED = 0.9
"""A segment that is tracked for this share of a take has only brief gaps."""
_LEAST_SHOWN, _LEAST_MOVING, _SLOWEST = 0.25, 0.55, 0.2
"""Shares of a standard's range, of the time for which it moves, and of its speed."""
_HELD_POSE, _SWAY = 0.002, 0.04
"""A standard whose ranges' cubes sum to less than the first asks for no movement. The second is in radians."""
_COUNTS = SEGMENT_WEIGHTS == 1
_ESSENTIAL = _COUNTS & (PARTS.index("head") != PART_OF_SEGMENT)
"""Some sensors give no feet or no head."""


def doubt_about(summary: Facts) -> str:
    """Say why nobody should be shown an assessment's score. It is empty when the score can be trusted."""
    likely = UNTRACKED if summary.get("seen", 1) < _MOSTLY_SEEN else UNFAMILIAR
    return "" if summary["familiar"] else REASONS[summary.get("withheld") or likely]


def share_seen(seen: np.ndarray, wanted: np.ndarray) -> float:
    """Return how much was tracked, from the share of the time that each segment was `seen` and was `wanted`."""
    return float(np.minimum(seen, wanted)[_COUNTS].sum() / max(wanted[_COUNTS].sum(), 1e-9))


def has_lost_a_limb(seen: np.ndarray, wanted: np.ndarray, most: float = _MOST_HIDDEN) -> bool:
    """Say whether some bone was hidden for `most` of the time that it was wanted, so that little is known of it."""
    return bool(((wanted - seen > most) & _ESSENTIAL).any())


def surcharge_for(seen: np.ndarray, wanted: np.ndarray) -> float:
    """Return the factor on a take's losses for what the tracker lost, so that hiding a limb gains nothing.

    It multiplies, so a dancer who is right wherever seen loses little. It grows as the odds of being hidden, since ever
    less is seen to judge the rest by.
    """
    hidden = np.clip(1 - seen / np.maximum(wanted, 1e-9), 0, 1)
    odds = hidden / (1 - np.minimum(hidden, _MOST_HIDDEN) * _ESSENTIAL)
    return 1 + _HIDDEN_PRICE * float(np.average(odds, weights=wanted * SEGMENT_WEIGHTS + 1e-12))


def is_still(directions: np.ndarray, standards: np.ndarray) -> bool:
    """Say whether a clip's (moments, segments, 3) move far less, or for far less of the time, than all standards'.

    The segments that a standard moves most count most, so waving the arms does not make up for not squatting.
    """
    own, wanted = _ranges(directions), _ranges(standards)
    asked = (wanted**3).sum(axis=1)
    shown = (np.minimum(own, wanted) * wanted**2).sum(axis=1) / (asked + 1e-12)
    speeds, usual = _speeds(directions), _speeds(standards)
    slowest = _SLOWEST * np.percentile(usual, 75, axis=1, keepdims=True)
    moving = (speeds > slowest).mean(axis=1) >= _LEAST_MOVING * (usual > slowest).mean(axis=1)
    return not ((asked < _HELD_POSE) | ((shown >= _LEAST_SHOWN) & moving)).any()


def hardly_moves(directions: np.ndarray, standard: np.ndarray, share: float = _LEAST_SHOWN) -> bool:
    """Say whether (frames, segments, 3) have under a share of a standard's range, over the body as a whole."""
    own, wanted = _ranges(directions), _ranges(standard)
    return bool((wanted**3).sum() >= _HELD_POSE and own.sum() < share * wanted.sum())


def likeness(directions: np.ndarray, standards: np.ndarray) -> float:
    """Return how far a clip moves the same segments together as the nearest standard does, on either side, from 0 to 1.

    It is the RV coefficient of their covariances, so timing and the number of repetitions do not matter.
    """
    own, wanted = (
        (each.swapaxes(1, 2) @ each / each.shape[1] + _SWAY**2 * np.eye(each.shape[2])).reshape(len(each), -1)
        for each in map(_movement, (np.stack([directions, mirrored_directions(directions)]), standards))
    )
    return float((unit(own) @ unit(wanted).T).max())


def _ranges(directions: np.ndarray) -> np.ndarray:
    return segment_ranges(directions) * _COUNTS


def _speeds(directions: np.ndarray) -> np.ndarray:
    """Return how far the body moves from each moment, measured over long enough that jitter does not count."""
    movement, lag = _movement(directions), max(directions.shape[-3] // 16, 1)
    return length(movement[..., lag:, :] - movement[..., :-lag, :])


def _movement(directions: np.ndarray) -> np.ndarray:
    """Flatten (..., moments, segments, 3) to (..., moments, values) about their mean."""
    flat = directions[..., _COUNTS, :].reshape(*directions.shape[:-2], -1)
    return flat - flat.mean(axis=-2, keepdims=True)
