"""From the chosen reading to each person's evenly timed joints."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ...motion.series import interpolate_at
from ...motion.take import Take
from ...progress import Progress
from ..candidate import OUR_FORMAT, Reading, require_room
from ..joints.anatomy import NOSE, complete_trunk
from ..options import ReadOptions
from ..readers.files import Round
from ..writing import CSV_FORMAT
from .choice import Choice, choose, is_seen_by_one_camera
from .clock import Timing, timing
from .detections import Sightings, find_sightings
from .people import follow, frames_of_rows
from .space import Space, find_scale, find_space


@dataclass(frozen=True, eq=False)
class Recording:
    """Every person in one file, the main performer first."""

    takes: list[Take]
    space: Space | None
    """None for a file that Choreoscope wrote, which already stands on the stage."""
    cleaned: bool


def assemble(
    name: str, rounds: Iterable[Round], options: ReadOptions, progress: Progress, beside: Recording | None = None
) -> Recording:
    """Make everybody's take from the best candidate. One from the same recorder as `beside` is put in its space."""
    # Damaged files hold infinities, which become untracked joints.
    with np.errstate(all="ignore"):
        choice = choose(rounds, options.joint_names)
        progress(0.8, "Following the dancers")
        return _recording(name, choice, options, beside)


def _recording(name: str, choice: Choice, options: ReadOptions, beside: Recording | None) -> Recording:
    reading, notes = choice.reading, [*choice.reading.notes, *choice.notes()]
    if reading.ours:
        CSV_FORMAT.require_known(reading.facts[OUR_FORMAT][0], name)
    seen = find_sightings(choice)
    if not reading.ours and is_seen_by_one_camera(_sample(seen.joints)):
        seen = replace(seen, joints=seen.joints[..., :2])
        notes.append("Left out the depth, which one camera only guesses. MediaPipe's world landmarks are read in 3D.")
    people, clock = _people_and_clock(reading, seen, options)

    def flagged(fact: str) -> bool:
        return reading.ours and fact in seen.facts and bool(seen.facts[fact][0] == 1)

    layout, flat = f"{reading.kind}, {len(choice.names)} joints", seen.joints.shape[2] == 2 or flagged("flat")
    space = None
    if not reading.ours:
        alike = beside and (beside.takes[0].layout, beside.takes[0].flat) == (layout, flat) and beside.space
        space = alike or find_space(seen.joints[_sample(people[0][people[0] >= 0])], options)
        notes += space.notes
        placed = seen.joints.reshape(-1, len(space.matrix)) @ space.matrix
        seen = replace(seen, joints=placed.reshape(len(seen.joints), -1, 3))
        complete_trunk(seen.joints, seen.confidence)
    takes = [_timed(name, seen, person[clock.kept], clock) for person in people]
    about = [replace(take, layout=layout, flat=flat).noting(*notes, *clock.notes) for take in takes]
    return Recording(about, space, flagged("cleaned"))


def _sample(values: np.ndarray) -> np.ndarray:
    return values[:: len(values) // 300 + 1]


def _people_and_clock(reading: Reading, seen: Sightings, options: ReadOptions) -> tuple[list[np.ndarray], Timing]:
    """Each person's sighting in each frame that has anybody in it (-1 where they are absent), and the clock."""
    joints = seen.joints * find_scale(_sample(seen.joints), options.units)[0]
    if reading.frames is not None:
        frames = reading.frames[seen.rows]
    elif reading.ours or reading.rigged or len(reading.columns) > 1:
        frames = seen.rows
    else:
        frames = frames_of_rows(joints, seen.facts, seen.rows)
    order = np.argsort(frames, kind="stable")
    followed = follow(joints[order], frames[order], None if seen.ids is None else seen.ids[order])
    everyone = np.sort(order[np.concatenate(followed)])
    numbers, first = np.unique(frames[everyone], return_index=True)
    clock = timing({name: values[everyone[first]] for name, values in seen.facts.items()}, numbers, options.fps)
    require_room(len(followed) * len(clock.places) * joints[0].size)
    people = [np.full(len(numbers), -1) for _ in followed]
    for person, sightings in zip(people, followed, strict=True):
        person[np.searchsorted(numbers, frames[order[sightings]])] = order[sightings]
    return people, clock


def _timed(name: str, seen: Sightings, person: np.ndarray, clock: Timing) -> Take:
    """One person at even times."""
    places = np.nan_to_num(clock.places)
    before, after = person[np.floor(places).astype(int)], person[np.ceil(places).astype(int)]
    absent = np.isnan(clock.places) | (before < 0) | (after < 0)
    positions = (
        seen.joints[before, :NOSE] if (before == after).all() else interpolate_at(seen.joints[person, :NOSE], places)
    )
    confidence = np.minimum(seen.confidence[before, :NOSE], seen.confidence[after, :NOSE])
    confidence[absent[:, None] | np.isnan(positions[..., 0])] = 0
    positions[confidence == 0] = np.nan
    hands = None if seen.hands is None else np.where(absent[:, None], 0, seen.hands[before])
    return Take(name, np.arange(len(places)) / clock.fps, positions, confidence, hand_states=hands)
