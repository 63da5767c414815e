"""Makes a standard from good takes: their average, and tolerances learned from how they differ."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import Refusal
from ..motion.segments import SEGMENTS, segment_directions
from ..motion.series import interpolate_gaps, length, moving_mean
from ..motion.take import Take
from ..progress import Progress, silent, subprogress, with_progress
from .alignment import Alignment, align
from .average import average_take, most_typical
from .comparison import compare
from .differences import differences
from .poses import SEGMENT_WEIGHTS, Poses, poses_of
from .template import SourceTake, Template
from .timing import timing

MOST_TAKES = 200
_FLOORS = {"head": 8, "torso": 6, "shoulders": 8, "hips": 8, "upper_arm": 8, "forearm": 10, "foot": 25}
FLOOR = np.array([_FLOORS.get(s.name.removeprefix("left_").removeprefix("right_"), 7) for s in SEGMENTS], float)
"""The least tolerance for each segment, in degrees: about what a depth sensor and a good dancer add."""
LEAST_ALLOWANCE, _ALLOWANCE_SPREADS = 5.0, 3.0
LAG_FLOOR = 0.11
TEMPO_FLOOR = 0.2
_UNSEEN_SPREAD = 0.5
_CAUTION, _TIMING_CAUTION = 2.2, 6.0
"""People's differences have long tails, which a few takes do not show; those of timing most of all."""
_DRIFT_SECONDS = 1.0
_MOVED, _MARGIN = 15.0, 1.0
"""Degrees by which some segment must leave its first direction, and the seconds kept before it does."""
_POOLED = 0.5
_SPREAD_RADIUS = 8


def make_template(
    takes: Sequence[Take],
    name: str,
    sources: Sequence[SourceTake] = (),
    lead: int | None = None,
    progress: Progress = silent,
) -> Template:
    """One take is enough. `lead` picks the take whose timing the standard keeps; by default the most typical.

    Waiting at either end is cut. A take of some other movement is left out, and named in the result's `take.notes`.
    """
    if not 0 < len(takes) <= MOST_TAKES:
        raise Refusal(f"{name}: a standard is made from 1 to {MOST_TAKES} takes, not {len(takes)}. Choose the best.")
    for take in takes:
        take.require_analysable()
    spans = [_danced_span(take) for take in takes]
    takes = [take.trimmed(*span) for take, span in zip(takes, spans, strict=True)]
    lead = most_typical(takes) if lead is None else lead
    leader = _learned(takes[lead : lead + 1], name, 0, silent)
    checked = with_progress(list(enumerate(takes)), subprogress(progress, 0, 0.3), "Checking take")
    kept = [index for index, take in checked if index == lead or compare(take, leader).same_movement]
    template = leader
    if len(kept) > 1:
        template = _learned([takes[index] for index in kept], name, kept.index(lead), subprogress(progress, 0.3, 1))
    others = [take.name for index, take in enumerate(takes) if index not in kept]
    notes = [f"{other}: this is not the movement in {takes[lead].name}, so {name} leaves it out." for other in others]
    sources = tuple(sources[index] if sources else SourceTake(takes[index].name) for index in kept)
    return replace(template, take=template.take.noting(*notes), sources=sources, origin=spans[lead][0])


def _danced_span(take: Take) -> tuple[float, float]:
    """Seconds, from a little before the first movement to a little after the last. A held pose is kept whole."""
    step = max(1, round(take.fps / 10))
    directions = interpolate_gaps(segment_directions(take.positions[::step]))[:, SEGMENT_WEIGHTS == 1]
    steps = [length(directions - np.median(ends, axis=0)).max(axis=1) for ends in (directions[:3], directions[-3:])]
    begun, unfinished = (take.times[::step][np.degrees(apart) > _MOVED] for apart in steps)
    if not len(begun) or not len(unfinished) or unfinished[-1] < begun[0] - _MARGIN:
        return 0.0, take.seconds
    start = take.times[np.searchsorted(take.times, begun[0] - _MARGIN)]
    return float(start), float(unfinished[-1] + _MARGIN)


def _learned(takes: Sequence[Take], name: str, lead: int, progress: Progress) -> Template:
    average = average_take(takes, name, lead, subprogress(progress, 0, 0.6))
    standard = poses_of(average)
    squares, weights = np.zeros((2, len(standard), len(SEGMENTS) + 1))
    paces = []
    several = takes if len(takes) > 1 else ()
    aligned = [
        _aligned(take, standard) for take in with_progress(several, subprogress(progress, 0.6, 1), "Measuring take")
    ]
    # Where good takes differ even at rest, more of a dancer's constant difference is their own affair.
    at_rest = [differences(poses, standard, alignment, FLOOR).at_rest for poses, alignment in aligned]
    allowance = LEAST_ALLOWANCE + _ALLOWANCE_SPREADS * np.sqrt(
        np.sum(np.square([0 * FLOOR, *at_rest]), axis=0) / len(takes)
    )
    for poses, alignment in aligned:
        moments, values, trust, pace = _straying(poses, standard, alignment, allowance)
        np.add.at(squares, moments, values**2 * trust)
        np.add.at(weights, moments, trust)
        paces.append(np.log(pace))

    # A few takes say little about any one moment, so each moment borrows from its neighbours and from the whole.
    local = moving_mean(squares, _SPREAD_RADIUS) / np.maximum(moving_mean(weights, _SPREAD_RADIUS), 1e-6)
    spread = local + _POOLED * (squares.sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-6) - local)
    count, floors = len(takes), np.r_[FLOOR, LAG_FLOOR]
    # A new take lies further from the average than those it was made of, and the more so the fewer they were.
    widening = np.r_[np.full(len(SEGMENTS), _CAUTION), _TIMING_CAUTION] * (count + 1) / max(count - 1, 1)
    tolerance = np.sqrt(floors**2 * (1 + _UNSEEN_SPREAD / count) + spread * widening)
    tempo_spread = np.sqrt(np.square(paces).sum() / count * widening[0])
    # Takes that keep no common pace cannot be held to the moment either.
    tolerance[:, -1] = np.hypot(tolerance[:, -1], tempo_spread * _DRIFT_SECONDS)
    tempo = np.hypot(TEMPO_FLOOR, tempo_spread)
    return Template(name, average, tolerance[:, :-1], allowance, tolerance[:, -1], float(tempo))


def _aligned(take: Take, standard: Poses) -> tuple[Poses, Alignment]:
    poses = poses_of(take)
    alignment = align(poses, standard)
    return poses.mirrored() if alignment.mirrored else poses, alignment


def _straying(
    take: Poses, standard: Poses, alignment: Alignment, allowance: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """For each frame: its moment, each segment's degrees and then its lag, and their weights. Last, the take's pace."""
    apart = differences(take, standard, alignment, allowance)
    lags, clarity, pace = timing(standard, alignment)
    trust = np.c_[apart.trust, clarity] * apart.effort[:, None]
    return apart.moments.round().astype(int), np.c_[apart.beyond_habit, lags], trust, pace
