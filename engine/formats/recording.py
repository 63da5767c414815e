"""From the chosen reading to each person's evenly timed joints."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import Refusal
from ..motion.series import sampled
from ..motion.take import Take
from ..progress import Progress
from .anatomy import NOSE, complete_trunk, gathered
from .choice import OUR_FORMAT, Choice, choose, given_names, is_seen_by_one_camera
from .clock import Timing, timing
from .facts import body_ids, hand_states, untracked_rows
from .files import rounds
from .options import ReadOptions
from .orders import JOINT_ORDERS
from .people import follow, frames_of_rows
from .reading import Reading, Unreadable, require_room
from .space import Axes, Scale, find_axes, find_scale

NEWEST_FORMAT = 1
_LEAST_CONFIDENCE = 0.25
"""Of a joint that has a position at all."""


@dataclass(frozen=True, eq=False)
class Recording:
    """Every person in one file, the main performer first."""

    takes: list[Take]
    space: tuple[Scale, Axes] | None
    """None for a file that Choreoscope wrote, which already stands on the stage."""
    cleaned: bool


def read_recording(
    name: str, paths: Sequence[Path], options: ReadOptions, progress: Progress, beside: Recording | None = None
) -> Recording:
    """A file from the same recorder as `beside` is put in the same space."""
    given = given_names(options.joint_order)
    sizes = [len(given)] if given else sorted({len(names) for names in JOINT_ORDERS.values()})
    try:
        # Damaged files hold infinities, which become untracked joints.
        with np.errstate(all="ignore"):
            choice = choose(rounds(paths, options.encoding, sizes, progress), given)
            return _recording(Path(name).stem if len(paths) == 1 else name, choice, options, beside)
    except Unreadable as error:
        raise Refusal(f"{name}: {error}") from error


def _recording(name: str, choice: Choice, options: ReadOptions, beside: Recording | None) -> Recording:
    reading, notes = choice.reading, [*choice.reading.notes, *choice.notes()]
    ours = OUR_FORMAT in reading.facts
    if ours and reading.facts[OUR_FORMAT][0] > NEWEST_FORMAT:
        raise Unreadable("a newer Choreoscope wrote it. Update Choreoscope to open it.")
    joints, confidence = _joints(reading, choice.names, ours)
    rows, slots = np.divmod(np.arange(len(joints)), len(reading.columns))
    seen = confidence.any(axis=1)
    if (untracked := untracked_rows(reading.facts)) is not None:
        seen &= ~untracked[rows]
    if not seen.any():
        raise Unreadable("nobody is tracked in it. Check that the sensor sees the whole dancer, and record again.")
    if not ours and not seen.all():
        joints, confidence, rows, slots = joints[seen], confidence[seen], rows[seen], slots[seen]
    if not ours and is_seen_by_one_camera(_sample(joints)):
        joints = joints[..., :2]
        notes.append("Left out the depth, which one camera only guesses. MediaPipe's world landmarks are read in 3D.")
    facts = {key: values[rows] for key, values in reading.facts.items()}

    rough = joints * find_scale(_sample(joints), options.units).metres
    if reading.frames is not None:
        frames = reading.frames[rows]
    else:
        frames = rows if ours or reading.rigged or len(reading.columns) > 1 else frames_of_rows(rough, facts, rows)
    order = np.argsort(frames, kind="stable")
    ids = slots.astype(float) if len(reading.columns) > 1 else body_ids(facts)
    in_order = rough if (np.diff(frames) >= 0).all() else rough[order]
    people = [order[person] for person in follow(in_order, frames[order], None if ids is None else ids[order])]
    del rough, in_order
    everyone = np.sort(np.concatenate(people))
    numbers, first = np.unique(frames[everyone], return_index=True)
    clock = timing({key: values[everyone[first]] for key, values in facts.items()}, numbers, options.fps)
    require_room(len(people) * len(clock.places) * joints[0].size)

    layout = f"{reading.kind}, {len(choice.names)} joints"
    space = None
    if not ours:
        main = _sample(joints, people[0])
        scale = find_scale(main, options.units)
        space = scale, find_axes(main * scale.metres, options.up)
        if (
            beside
            and beside.space
            and beside.takes[0].layout == layout
            and beside.takes[0].flat == (joints.shape[2] == 2)
        ):
            space = beside.space
        notes += space[0].notes + space[1].notes
    flat = joints.shape[2] == 2 or (ours and "flat" in facts and facts["flat"][0] == 1)
    positions = joints[:, :NOSE]
    if space:
        positions = (joints.reshape(-1, joints.shape[2]) @ (space[1].matrix * space[0].metres)).reshape(
            len(joints), -1, 3
        )[:, :NOSE]
        complete_trunk(positions, confidence)
    hands = hand_states(facts, ours) if len(reading.columns) == 1 else None
    blank = Take(name, np.zeros(0), positions[:0], confidence[:0, :NOSE], layout, (*notes, *clock.notes), bool(flat))
    takes = []
    for person in people:
        sightings = np.full(len(numbers), -1)
        sightings[np.searchsorted(numbers, frames[person])] = person
        takes.append(_timed(blank, sightings[clock.kept], clock, positions, confidence[:, :NOSE], hands))
    return Recording(takes, space, ours and "cleaned" in facts and facts["cleaned"][0] == 1)


def _sample(joints: np.ndarray, sightings: np.ndarray | None = None) -> np.ndarray:
    sightings = np.arange(len(joints)) if sightings is None else sightings
    return joints[sightings[:: len(sightings) // 300 + 1]]


def _joints(reading: Reading, names: tuple[str, ...], ours: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each sighting's joints and nose, and their confidence."""
    points = reading.points()
    seen = points[..., 0] == points[..., 0]
    confidence = seen.astype(float)
    for columns in reading.ratings:
        ratings = reading.values.take(columns.ravel(), axis=1).reshape(seen.shape)
        if (rated := np.clip(ratings, 0, 1) if ours else _confidence(ratings, seen)) is not None:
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


def _timed(
    blank: Take,
    sightings: np.ndarray,
    clock: Timing,
    positions: np.ndarray,
    confidence: np.ndarray,
    hands: np.ndarray | None,
) -> Take:
    """One person at even times, from their sighting in each frame (-1 where they are absent)."""
    places = np.nan_to_num(clock.places)
    before, after = sightings[np.floor(places).astype(int)], sightings[np.ceil(places).astype(int)]
    absent = np.isnan(clock.places) | (before < 0) | (after < 0)
    moved = positions[before] if (before == after).all() else sampled(positions[sightings], places)
    sure = np.minimum(confidence[before], confidence[after])
    sure[absent] = 0
    moved[sure == 0] = np.nan
    sure[moved[..., 0] != moved[..., 0]] = 0
    states = None if hands is None else np.where(absent[:, None], 0, hands[before])
    return replace(
        blank, times=np.arange(len(places)) / clock.fps, positions=moved, confidence=sure, hand_states=states
    )
