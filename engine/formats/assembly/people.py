"""Sorts detections into frames, and tracks each person through them."""

import numpy as np

from ...motion.series import length, nan_to_zero
from ..candidate import Metadata
from ..parsing.columns import body_ids, frame_numbers, group_until_repeat
from .clock import clock_columns

MOST_PEOPLE = 30
_SHORTEST_VISIT = 15
_DISTINCT_POSES = 0.25
"""Metres between two poses, beyond which they are not one person a frame later."""
_MATCH_RADIUS, _RADIUS_PER_FRAME, _WIDEST_RADIUS = 0.7, 0.05, 2.0
_SAME_ID_BONUS = 0.3
"""How much nearer a pose counts when the sensor gives it the same id. Ids change and slots swap, so place decides."""


def _distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the mean distance between the joints that two poses share, or infinity if they share none."""
    distances = length(a - b)
    shared = (distances == distances).sum(axis=-1)
    return np.where(shared, nan_to_zero(distances).sum(axis=-1) / np.maximum(shared, 1), np.inf)


def frames_of_rows(joints: np.ndarray, metadata: Metadata, rows: np.ndarray) -> np.ndarray:
    """Find the frame of each detection, in a file that gives each a row (`rows`) and does not group them."""
    ids, numbers = body_ids(metadata), frame_numbers(metadata)
    for moments in [*([] if numbers is None else [numbers]), *clock_columns(metadata).values()]:
        distinct, frames = np.unique(moments, return_inverse=True)
        if len(distinct) < len(rows) <= MOST_PEOPLE * len(distinct):
            order = np.argsort(frames, kind="stable")
            shared = np.flatnonzero(np.diff(frames[order]) == 0)[:200]
            a, b = order[shared], order[shared + 1]
            differ = _distances(joints[a], joints[b]) > _DISTINCT_POSES if ids is None else ids[a] != ids[b]
            # Without ids, a clock that starts again is likelier than a second person listed after the first.
            if differ.mean() > 0.7 and (ids is not None or (b - a <= MOST_PEOPLE).all()):
                return frames
    if ids is not None and np.count_nonzero(np.diff(ids)) > 2 * len(np.unique(ids)):
        return group_until_repeat(ids)
    return _frames_by_alternation(joints, rows)


def _frames_by_alternation(joints: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Group rows that keep jumping between the same places, which are people listed in turn."""
    probes = np.arange(0, len(rows) - 7, len(rows) // 100 + 1)
    jumps = _distances(joints[probes], joints[probes + 1])
    probes, jumps = probes[jumps > _DISTINCT_POSES], jumps[jumps > _DISTINCT_POSES]
    if len(probes) < 6:
        return rows
    pairs = (probes, probes + 1)
    returns = [np.maximum(*(_distances(joints[at], joints[at + lag]) for at in pairs)) for lag in range(2, 7)]
    if (np.min(returns, axis=0) < jumps / 4).mean() < 0.7:
        return rows
    frames, start = np.zeros(len(rows), int), 0
    for row in range(1, len(rows)):
        if row - start >= 6 or _distances(joints[start:row], joints[row]).min() < _DISTINCT_POSES:
            frames[row], start = 1, row
    return np.cumsum(frames)


def track_people(joints: np.ndarray, frames: np.ndarray, ids: np.ndarray | None) -> list[np.ndarray]:
    """Return each person's detections. `joints` are in metres, in `frames` order."""
    if ids is None and (np.diff(frames) > 0).all():
        return [np.arange(len(frames))]
    ids = np.full(len(frames), np.nan) if ids is None else ids
    poses = joints[:, np.isfinite(joints[..., 0]).any(axis=0)]
    people: list[list[int]] = []
    recent: list[list[int]] = []
    for present in np.split(np.arange(len(frames)), np.flatnonzero(np.diff(frames)) + 1):
        present, last = present[:MOST_PEOPLE], [person[-1] for person in recent]
        costs = _distances(poses[last][:, None], poses[present])
        costs[ids[last][:, None] == ids[present]] -= _SAME_ID_BONUS
        elapsed = (frames[present[0]] - frames[last])[:, None]
        costs[costs > np.minimum(_MATCH_RADIUS + _RADIUS_PER_FRAME * elapsed, _WIDEST_RADIUS)] = np.inf
        costs += np.minimum(0.02 * elapsed, _DISTINCT_POSES)
        new = set(present.tolist())
        while costs.size and np.isfinite(costs.min()):
            person, detection = divmod(int(costs.argmin()), len(present))
            recent[person].append(int(present[detection]))
            new.remove(present[detection])
            costs[person] = costs[:, detection] = np.inf
        if new:
            arrivals = [[detection] for detection in sorted(new)]
            people += arrivals
            recent = sorted(recent + arrivals, key=lambda person: person[-1])[-MOST_PEOPLE:]
    # Sensors see chairs and shadows as people for a moment.
    least = min(_SHORTEST_VISIT, max(map(len, people)) / 2)
    return [np.array(person) for person in people if len(person) >= least]
