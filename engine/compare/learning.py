"""Makes a standard from good takes: their average, and tolerances learned from how they differ."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import Refusal
from ..messages import Message
from ..motion.segments import SEGMENTS, segment_directions
from ..motion.series import interpolate_gaps, length, moving_mean
from ..motion.take import Take
from ..progress import Progress, silent, subprogress, with_progress
from .average import align_take, average_take, most_typical
from .comparison import compare
from .differences import measure_differences
from .poses import SEGMENT_WEIGHTS, poses_of
from .template import SourceTake, Template
from .timing import measure_timing

MOST_TAKES = 200
_FLOORS = {"head": 8, "torso": 6, "shoulders": 8, "hips": 8, "upper_arm": 8, "forearm": 10, "foot": 25}
FLOOR = np.array([_FLOORS.get(s.name.removeprefix("left_").removeprefix("right_"), 7) for s in SEGMENTS], float)
"""The least tolerance for each segment, in degrees: about what a depth sensor and a good dancer add."""
LEAST_ALLOWANCE, _ALLOWANCE_SPREADS = 5.0, 3.0
LAG_FLOOR = 0.11
TEMPO_FLOOR = 0.2
_UNSEEN_SPREAD = 0.5
_WIDENING, _TIMING_WIDENING = 2.2, 6.0
"""People's differences have long tails, which a few takes do not show; those of timing most of all."""
_DRIFT_SECONDS = 1.0
_MOVED_DEGREES, _MARGIN = 15.0, 1.0
"""Degrees by which some segment must leave its first direction, and the seconds kept before it does."""
_POOLED_SHARE = 0.5
_SPREAD_RADIUS = 8


def make_template(
    takes: Sequence[Take],
    name: str,
    sources: Sequence[SourceTake] = (),
    lead: int | None = None,
    progress: Progress = silent,
) -> Template:
    """Make a standard from one or more good takes.

    `lead` picks the take whose timing the standard keeps; by default it is the most typical.
    Waiting at either end is cut. A take of some other movement is left out, and named in the result's `take.notes`.
    """
    if not 0 < len(takes) <= MOST_TAKES:
        problem = "{standard}: a standard is made from 1 to {limit} takes, not {number}. Choose the best."
        raise Refusal(problem, standard=name, limit=MOST_TAKES, number=len(takes))
    for take in takes:
        take.require_analysable()
    spans = [_danced_span(take) for take in takes]
    takes = [take.trimmed(*span) for take, span in zip(takes, spans, strict=True)]
    lead = most_typical(takes) if lead is None else lead
    lead_template = _fit_template(takes[lead : lead + 1], name, 0, silent)
    checked = with_progress(list(enumerate(takes)), subprogress(progress, 0, 0.3), "Checking take")
    kept = [index for index, take in checked if index == lead or compare(take, lead_template).same_movement]
    template = lead_template
    if len(kept) > 1:
        template = _fit_template(
            [takes[index] for index in kept], name, kept.index(lead), subprogress(progress, 0.3, 1)
        )
    note = "{take}: this is not the movement in {lead}, so {standard} leaves it out."
    others = [take.name for index, take in enumerate(takes) if index not in kept]
    notes = [Message(note, take=other, lead=takes[lead].name, standard=name) for other in others]
    sources = tuple(sources[index] if sources else SourceTake(takes[index].name) for index in kept)
    return replace(template, take=template.take.noting(*notes), sources=sources, origin=spans[lead][0])


def _danced_span(take: Take) -> tuple[float, float]:
    """Find the seconds from a little before the first movement to a little after the last; all of a held pose."""
    step = max(1, round(take.fps / 10))
    directions = interpolate_gaps(segment_directions(take.positions[::step]))[:, SEGMENT_WEIGHTS == 1]
    distances = [length(directions - np.median(ends, axis=0)).max(axis=1) for ends in (directions[:3], directions[-3:])]
    begun, unfinished = (take.times[::step][np.degrees(each) > _MOVED_DEGREES] for each in distances)
    if not len(begun) or not len(unfinished) or unfinished[-1] < begun[0] - _MARGIN:
        return 0.0, take.seconds
    start = take.times[np.searchsorted(take.times, begun[0] - _MARGIN)]
    return float(start), float(unfinished[-1] + _MARGIN)


def _fit_template(takes: Sequence[Take], name: str, lead: int, progress: Progress) -> Template:
    """Average the takes, and fit each tolerance to how far they lie from that average."""
    average = average_take(takes, name, lead, subprogress(progress, 0, 0.6))
    standard = poses_of(average)
    squares, weights = np.zeros((2, len(standard), len(SEGMENTS) + 1))
    paces = []
    several = takes if len(takes) > 1 else ()
    measured = with_progress(several, subprogress(progress, 0.6, 1), "Measuring take")
    aligned = [align_take(take, standard) for take in measured]
    # Where good takes differ even at rest, more of a dancer's constant difference is put down to build and sensor.
    at_rest = [measure_differences(poses, standard, alignment, FLOOR).at_rest for _, poses, alignment in aligned]
    rest_spread = np.sqrt(sum(map(np.square, at_rest), np.zeros(len(SEGMENTS))) / len(takes))
    allowance = LEAST_ALLOWANCE + _ALLOWANCE_SPREADS * rest_spread
    for _, poses, alignment in aligned:
        differences = measure_differences(poses, standard, alignment, allowance)
        lags, clarity, pace = measure_timing(standard, alignment)
        # There is a column for each segment's degrees, and a last one for the lag.
        confidence = np.c_[differences.confidence, clarity] * differences.frame_weights[:, None]
        moments = differences.moments.round().astype(int)
        np.add.at(squares, moments, np.c_[differences.residual, lags] ** 2 * confidence)
        np.add.at(weights, moments, confidence)
        paces.append(np.log(pace))

    # A few takes say little about any one moment, so each moment borrows from its neighbours and from the whole.
    local = moving_mean(squares, _SPREAD_RADIUS) / np.maximum(moving_mean(weights, _SPREAD_RADIUS), 1e-6)
    variance = local + _POOLED_SHARE * (squares.sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-6) - local)
    count, floors = len(takes), np.r_[FLOOR, LAG_FLOOR]
    # A new take lies further from the average than those it was made of, and the more so the fewer they were.
    widening = np.r_[np.full(len(SEGMENTS), _WIDENING), _TIMING_WIDENING] * (count + 1) / max(count - 1, 1)
    tolerance = np.sqrt(floors**2 * (1 + _UNSEEN_SPREAD / count) + variance * widening)
    tempo_spread = np.sqrt(np.square(paces).sum() / count * widening[0])
    # Takes that keep no common pace cannot be held to the moment either.
    tolerance[:, -1] = np.hypot(tolerance[:, -1], tempo_spread * _DRIFT_SECONDS)
    tempo = np.hypot(TEMPO_FLOOR, tempo_spread)
    return Template(name, average, tolerance[:, :-1], allowance, tolerance[:, -1], float(tempo))
