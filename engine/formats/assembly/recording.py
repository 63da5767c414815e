"""Assembles each person's evenly timed take from the best candidate."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ...messages import Message
from ...motion.cleaning.floor import Floor
from ...motion.series import interpolate_at, subsample
from ...motion.take import Take
from ...progress import Progress
from ..candidate import NATIVE_VERSION, Candidate, require_cell_limit
from ..joints.anatomy import NOSE, complete_trunk
from ..options import ReadOptions
from ..readers.files import Tier
from ..writing import CSV_FORMAT, VIEWPOINT_COLUMNS
from .choice import Choice, choose_candidate, has_image_depth
from .clock import Timing, find_timing
from .detections import Detections, find_detections
from .people import frames_of_rows, track_people
from .space import Space, find_scale, find_space, stated_floor

_SAMPLED_FRAMES = 300
_NO_DEPTH = Message("Left out the depth, which one camera only guesses. MediaPipe's world landmarks are read in 3D.")


@dataclass(frozen=True, eq=False)
class Recording:
    """Every person in one file, the main performer first."""

    takes: list[Take]
    space: Space | None
    """None for a file that Choreoscope wrote, which is already levelled and placed."""
    cleaned: bool
    floor: Floor | None
    """The floor, if the file states one."""


def assemble(
    name: str, tiers: Iterable[Tier], options: ReadOptions, progress: Progress, reference: Recording | None = None
) -> Recording:
    """Make everybody's take from the best candidate. One from the same recorder as `reference` shares its space."""
    # Damaged files hold infinities, which become untracked joints.
    with np.errstate(all="ignore"):
        choice = choose_candidate(tiers, options.joint_names)
        progress(0.8, Message("Following the dancers"))
        return _recording(name, choice, options, reference)


def _recording(name: str, choice: Choice, options: ReadOptions, reference: Recording | None) -> Recording:
    candidate, notes = choice.candidate, [*choice.candidate.notes, *choice.notes()]
    if candidate.is_native:
        CSV_FORMAT.require_known(candidate.metadata[NATIVE_VERSION][0], name)
    found = find_detections(choice)
    if not candidate.is_native and has_image_depth(subsample(found.joints, _SAMPLED_FRAMES)):
        found = replace(found, joints=found.joints[..., :2])
        notes.append(_NO_DEPTH)
    people, clock = _people_and_clock(candidate, found, options)

    def flagged(column: str) -> bool:
        return candidate.is_native and column in found.metadata and bool(found.metadata[column][0] == 1)

    layout = Message("{kind}, {count} joints", kind=candidate.kind, count=len(choice.names))
    flat, space = found.joints.shape[2] == 2 or flagged("flat"), None
    if not candidate.is_native:
        if reference and (reference.takes[0].layout, reference.takes[0].flat) == (layout, flat):
            space = reference.space
        space = space or find_space(found.joints[subsample(people[0][people[0] >= 0], _SAMPLED_FRAMES)], options)
        notes += space.notes
        placed = found.joints.reshape(-1, len(space.matrix)) @ space.matrix
        found = replace(found, joints=placed.reshape(len(found.joints), -1, 3))
        complete_trunk(found.joints, found.confidence)
    takes = [_resample(name, found, person[clock.kept], clock) for person in people]
    stated = candidate.is_native and set(VIEWPOINT_COLUMNS) <= set(found.metadata)
    viewpoint = np.array([found.metadata[column][0] for column in VIEWPOINT_COLUMNS]) if stated else None
    takes = [
        replace(take, layout=layout, flat=flat, viewpoint=viewpoint).with_notes(*notes, *clock.notes) for take in takes
    ]
    floor = stated_floor(candidate.calibrated, found.metadata, space) if space else None
    return Recording(takes, space, flagged("cleaned"), floor)


def _people_and_clock(candidate: Candidate, found: Detections, options: ReadOptions) -> tuple[list[np.ndarray], Timing]:
    """Return each person's detection in each frame with anybody in it (-1 where they are absent), and the clock."""
    joints = found.joints * find_scale(subsample(found.joints, _SAMPLED_FRAMES), options.units)[0]
    if candidate.frames is not None:
        frames = candidate.frames[found.rows]
    elif candidate.is_native or candidate.rigged or len(candidate.columns) > 1:
        frames = found.rows
    else:
        frames = frames_of_rows(joints, found.metadata, found.rows)
    order = np.argsort(frames, kind="stable")
    tracks = track_people(joints[order], frames[order], None if found.ids is None else found.ids[order])
    everyone = np.sort(order[np.concatenate(tracks)])
    numbers, first = np.unique(frames[everyone], return_index=True)
    metadata = {name: values[everyone[first]] for name, values in found.metadata.items()}
    clock = find_timing(metadata, numbers, options.fps)
    require_cell_limit(len(tracks) * len(clock.indices) * joints[0].size)
    people = [np.full(len(numbers), -1) for _ in tracks]
    for person, track in zip(people, tracks, strict=True):
        person[np.searchsorted(numbers, frames[order[track]])] = order[track]
    return people, clock


def _resample(name: str, found: Detections, person: np.ndarray, clock: Timing) -> Take:
    """Make one person's take at even times."""
    indices = np.nan_to_num(clock.indices)
    before, after = person[np.floor(indices).astype(int)], person[np.ceil(indices).astype(int)]
    absent = np.isnan(clock.indices) | (before < 0) | (after < 0)
    joints = found.joints[:, :NOSE]
    positions = joints[before] if (before == after).all() else interpolate_at(joints[person], indices)
    confidence = np.minimum(found.confidence[before, :NOSE], found.confidence[after, :NOSE])
    confidence[absent[:, None] | np.isnan(positions[..., 0])] = 0
    positions[confidence == 0] = np.nan
    hands = None if found.hands is None else np.where(absent[:, None], 0, found.hands[before])
    return Take(name, np.arange(len(indices)) / clock.fps, positions, confidence, hand_states=hands)
