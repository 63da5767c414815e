"""Sorts sightings into frames, and follows each person through them."""

import numpy as np

from ...motion.cleaning.measures import known, typical
from ...motion.series import length
from ..candidate import Facts
from ..joints.proportions import body_sizes
from ..parsing.columns import body_ids, frame_numbers
from .clock import clocks

MOST_PEOPLE = 30
_APART = 0.25
"""Metres between two poses, beyond which they are not one person a frame later."""
_REACH, _REACH_PER_FRAME, _FURTHEST_REACH = 0.7, 0.05, 2.0
_SAME_ID = 0.3
"""How much nearer a pose counts when the sensor gives it the same id. Ids change and slots swap, so place decides."""


def _distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The mean distance between the joints that two poses share; infinite if they share none."""
    apart = length(a - b)
    shared = (apart == apart).sum(axis=-1)
    return np.where(shared, known(apart).sum(axis=-1) / np.maximum(shared, 1), np.inf)


def frames_of_rows(joints: np.ndarray, facts: Facts, rows: np.ndarray) -> np.ndarray:
    """The frame of each sighting, in a file that gives each a row (`rows`) and does not group them."""
    ids, numbers = body_ids(facts), frame_numbers(facts)
    for moments in [*([] if numbers is None else [numbers]), *clocks(facts).values()]:
        distinct, frames = np.unique(moments, return_inverse=True)
        if len(distinct) < len(rows) <= MOST_PEOPLE * len(distinct):
            order = np.argsort(frames, kind="stable")
            shared = np.flatnonzero(np.diff(frames[order]) == 0)[:200]
            a, b = order[shared], order[shared + 1]
            apart = _distances(joints[a], joints[b]) > _APART if ids is None else ids[a] != ids[b]
            # Without ids, a clock that starts again is likelier than a second person listed after the first.
            if apart.mean() > 0.7 and (ids is not None or (b - a <= MOST_PEOPLE).all()):
                return frames
    if ids is not None and np.count_nonzero(np.diff(ids)) > 2 * len(np.unique(ids)):
        frames = np.zeros(len(ids), int)
        seen: set[float] = set()
        for row, body in enumerate(ids.tolist()):
            if body in seen:
                frames[row], seen = 1, set()
            seen.add(body)
        return np.cumsum(frames)
    return _frames_by_turns(joints, rows)


def _frames_by_turns(joints: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """With nothing else to go by, rows that keep leaping between the same places are people taking turns."""
    probes = np.arange(0, len(rows) - 7, len(rows) // 100 + 1)
    leaps = _distances(joints[probes], joints[probes + 1])
    probes, leaps = probes[leaps > _APART], leaps[leaps > _APART]
    if len(probes) < 6:
        return rows
    returns = [
        np.maximum(*(_distances(joints[at], joints[at + lag]) for at in (probes, probes + 1))) for lag in range(2, 7)
    ]
    if (np.min(returns, axis=0) < leaps / 4).mean() < 0.7:
        return rows
    frames, start = np.zeros(len(rows), int), 0
    for row in range(1, len(rows)):
        if row - start >= 6 or _distances(joints[start:row], joints[row]).min() < _APART:
            frames[row], start = 1, row
    return np.cumsum(frames)


def follow(joints: np.ndarray, frames: np.ndarray, ids: np.ndarray | None) -> list[np.ndarray]:
    """Each person's sightings, the main performer's first. `joints` are in metres, in the order of `frames`."""
    if ids is None and (np.diff(frames) > 0).all():
        return [np.arange(len(frames))]
    ids = np.full(len(frames), np.nan) if ids is None else ids
    poses = joints[:, np.isfinite(joints[..., 0]).any(axis=0)]
    people: list[list[int]] = []
    recent: list[list[int]] = []
    for present in np.split(np.arange(len(frames)), np.flatnonzero(np.diff(frames)) + 1):
        present, last = present[:MOST_PEOPLE], [person[-1] for person in recent]
        costs = _distances(poses[last][:, None], poses[present]) - _SAME_ID * (ids[last][:, None] == ids[present])
        away = (frames[present[0]] - frames[last])[:, None]
        costs[costs > np.minimum(_REACH + _REACH_PER_FRAME * away, _FURTHEST_REACH)] = np.inf
        costs += np.minimum(0.02 * away, _APART)
        new = set(present.tolist())
        while costs.size and np.isfinite(costs.min()):
            person, sighting = divmod(int(costs.argmin()), len(present))
            recent[person].append(int(present[sighting]))
            new.remove(present[sighting])
            costs[person] = costs[:, sighting] = np.inf
        if new:
            arrivals = [[sighting] for sighting in sorted(new)]
            people += arrivals
            recent = sorted(recent + arrivals, key=lambda person: person[-1])[-MOST_PEOPLE:]
    ranked = sorted(map(np.array, people), key=lambda person: -_prominence(joints[person]))
    # Sensors see chairs and shadows as people for a moment.
    return [person for person in ranked if len(person) >= min(15, len(ranked[0]) / 2)][:MOST_PEOPLE]


def _prominence(joints: np.ndarray) -> float:
    """A performer stays in view, whole and large, and moves their limbs."""
    sample = joints[:: len(joints) // 300 + 1]
    size = float(known(typical(body_sizes(sample))))
    pose = sample - typical(sample.swapaxes(0, 1))[:, None]
    movement = known(typical(length(pose - typical(pose)), 0.8)).mean() / max(size, 0.1)
    return float(np.isfinite(joints[..., 0]).sum() * size * (0.02 + min(movement, 0.15)))
