"""Every body in every frame of the chosen reading, still in the file's own space."""

from dataclasses import dataclass

import numpy as np

from ..candidate import NOBODY, Facts, Reading, Unreadable
from ..joints.anatomy import gathered
from ..parsing.columns import body_ids, hand_states, untracked_rows
from .choice import Choice

_LEAST_CONFIDENCE = 0.25
"""Of a joint that has a position at all."""


@dataclass(frozen=True, eq=False)
class Sightings:
    joints: np.ndarray
    """(sightings, joints and nose, 2 or 3)."""
    confidence: np.ndarray
    facts: Facts
    rows: np.ndarray
    """The reading's row that each comes from."""
    ids: np.ndarray | None
    hands: np.ndarray | None


def find_sightings(choice: Choice) -> Sightings:
    """Empty body slots are left out; but in a file of ours, an empty row is an untracked frame."""
    reading = choice.reading
    joints, confidence = _joints(reading, choice.names)
    rows, slots = np.divmod(np.arange(len(joints)), len(reading.columns))
    seen = confidence.any(axis=1)
    if (untracked := untracked_rows(reading.facts)) is not None:
        seen &= ~untracked[rows]
    if not seen.any():
        raise Unreadable(NOBODY)
    if not reading.ours and not seen.all():
        joints, confidence, rows, slots = joints[seen], confidence[seen], rows[seen], slots[seen]
    facts = {name: values[rows] for name, values in reading.facts.items()}
    if len(reading.columns) > 1:
        return Sightings(joints, confidence, facts, rows, slots.astype(float), None)
    return Sightings(joints, confidence, facts, rows, body_ids(facts), hand_states(facts, reading.ours))


def _joints(reading: Reading, names: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Each sighting's joints and nose, and their confidence."""
    points = reading.points()
    seen = points[..., 0] == points[..., 0]
    confidence = seen.astype(float)
    for columns in reading.ratings:
        ratings = reading.values.take(columns.ravel(), axis=1).reshape(seen.shape)
        if (rated := np.clip(ratings, 0, 1) if reading.ours else _confidence(ratings, seen)) is not None:
            confidence = np.where(seen, np.nan_to_num(rated, nan=1), 0)
            points[confidence == 0] = np.nan
            break
    joints = gathered(points, names)
    return joints, np.where(joints[..., 0] == joints[..., 0], gathered(confidence, names), 0)


def _confidence(ratings: np.ndarray, seen: np.ndarray) -> np.ndarray | None:
    """Tracking states or scores as a confidence; None if these numbers are neither."""
    given = ratings[seen & (ratings == ratings)]
    if not len(given) or given.min() < 0:
        return None
    if not (given == np.round(given)).all() or given.max() == 100:
        return (
            np.maximum(ratings / given.max(), _LEAST_CONFIDENCE) if given.max() <= 1.5 or given.max() == 100 else None
        )
    if given.max() > 3:
        return None
    if (given == 0).mean() > 0.5:  # This recorder counts the other way: 0 is tracked and 1 is inferred.
        return np.where(ratings == 0, 1, 0.5)
    if given.max() == 1:
        return np.where(ratings == 0, 0.5, 1)
    # A joint that is never tracked, such as a leg out of range, keeps the sensor's estimate.
    lost = (ratings == 0) & ((ratings > 0).sum(axis=0) > seen.sum(axis=0) / 2)
    return np.where(lost, 0, np.clip(ratings / 2, _LEAST_CONFIDENCE, 1))
