"""Assembles each person's evenly timed take from the best candidate."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ...messages import Message
from ...motion.cleaning.floor import Floor
from ...motion.series import interpolate_at, nan_quantile, subsample
from ...motion.take import Take
from ...progress import Progress
from ..candidate import NATIVE_VERSION, Candidate, require_cell_limit
from ..joints.anatomy import NOSE, complete_trunk
from ..joints.proportions import picture_stretch
from ..options import ReadOptions
from ..readers.files import Tier
from ..writing import (
    CAPTURE_FORMAT,
    CAPTURE_VERSION,
    CSV_FORMAT,
    HIP_CENTRED_COLUMN,
    ONE_CAMERA_COLUMN,
    VIEWPOINT_COLUMNS,
)
from .choice import Choice, choose_candidate, has_image_depth
from .clock import Timing, find_timing
from .detections import Detections, find_detections
from .people import MOST_PEOPLE, frames_of_rows, track_people
from .performer import rank_people
from .space import Space, find_scale, find_space, stated_floor

_SAMPLED_FRAMES = 300
_STRETCHED = "Took the picture as {aspect:.2f} times as wide as it is high, from the body's shape."
_NO_DEPTH = Message("Left out the depth, which one camera only guesses. MediaPipe's world landmarks are read in 3D.")


@dataclass(frozen=True, eq=False)
class Recording:
    """Every person in one file, the main performer first."""

    takes: list[Take]
    space: Space | None
    """None for a file that Choreoscope wrote, which is already levelled and placed."""
    floor: Floor | None
    """The floor, if the file states one."""
    first_frame: int
    """The file's own number for the first frame with somebody in it."""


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
    for column, stored in ((NATIVE_VERSION, CSV_FORMAT), (CAPTURE_VERSION, CAPTURE_FORMAT)):
        if column in candidate.metadata:
            stored.require_known(float(nan_quantile(candidate.metadata[column])), name)
    found = find_detections(choice)
    if not candidate.is_native and has_image_depth(subsample(found.joints, _SAMPLED_FRAMES)):
        found = replace(found, joints=found.joints[..., :2])
        notes.append(_NO_DEPTH)
    people, clock, first_frame = _people_and_clock(candidate, found, options)
    if found.joints.shape[2] == 2:
        stretch = picture_stretch(subsample(found.joints, _SAMPLED_FRAMES))
        found = replace(found, joints=found.joints * stretch)
        notes += [Message(_STRETCHED, aspect=aspect) for aspect in stretch.tolist() if aspect != 1]

    def flagged(column: str) -> bool:
        is_ours = candidate.is_native or CAPTURE_VERSION in found.metadata
        return is_ours and column in found.metadata and bool(nan_quantile(found.metadata[column]) == 1)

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
    viewpoint = np.array([nan_quantile(found.metadata[column]) for column in VIEWPOINT_COLUMNS]) if stated else None
    bodies, cleaned = max(len(takes), _stated_bodies(candidate)), flagged("cleaned")
    takes = [
        replace(take, layout=layout, flat=flat, viewpoint=viewpoint, bodies=bodies, cleaned=cleaned) for take in takes
    ]
    hip_centred, one_camera, notes = flagged(HIP_CENTRED_COLUMN), flagged(ONE_CAMERA_COLUMN), [*notes, *clock.notes]
    takes = [replace(take, hip_centred=hip_centred, one_camera=one_camera).with_notes(*notes) for take in takes]
    floor = stated_floor(candidate.calibrated, found.metadata, space) if space else None
    return Recording(takes, space, floor, first_frame)


def _stated_bodies(candidate: Candidate) -> int:
    """Return how many people were seen in the recording that one of our own files was made from."""
    counts = candidate.metadata.get("bodies", ()) if candidate.is_native else ()
    return int(next((count for count in counts if 1 <= count <= MOST_PEOPLE), 1))


def _people_and_clock(
    candidate: Candidate, found: Detections, options: ReadOptions
) -> tuple[list[np.ndarray], Timing, int]:
    """Return each person's detection in each occupied frame (-1 if absent), the clock, and where it starts."""
    scale = find_scale(subsample(found.joints, _SAMPLED_FRAMES), options.units)[0]
    joints = found.joints * scale
    if candidate.frames is not None:
        frames = candidate.frames[found.rows]
    elif candidate.is_native or candidate.rigged or len(candidate.columns) > 1:
        frames = found.rows
    else:
        frames = frames_of_rows(joints, found.metadata, found.rows)
    order = np.argsort(frames, kind="stable")
    tracks = track_people(joints[order], frames[order], None if found.ids is None else found.ids[order])
    tracks = rank_people([order[track] for track in tracks], joints, frames, scale, candidate.calibrated)[:MOST_PEOPLE]
    everyone = np.sort(np.concatenate(tracks))
    numbers, first = np.unique(frames[everyone], return_index=True)
    metadata = {name: values[everyone[first]] for name, values in found.metadata.items()}
    clock = find_timing(metadata, numbers, options.fps)
    require_cell_limit(len(tracks) * len(clock.indices) * joints[0].size)
    people = [np.full(len(numbers), -1) for _ in tracks]
    for person, track in zip(people, tracks, strict=True):
        person[np.searchsorted(numbers, frames[track])] = track
    return people, clock, int(numbers[0])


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
