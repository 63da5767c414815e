"""Judges one member of a team: with a soloist's judge, and for their lateness and their place."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..compare.comparison import compare, summarise
from ..compare.judge.corrections import MOST, choose_corrections
from ..compare.judge.differences import Differences
from ..compare.judge.faults import Fault, correction_at
from ..compare.judge.judgement import Judgement, judge
from ..compare.judge.sides import mirror_image_fault
from ..compare.judge.timing import judge_timing, timing_faults
from ..compare.poses import RATE, Poses
from ..compare.result import Comparison, Correction
from ..compare.template import Template
from ..messages import Message
from ..motion.series import interpolate_at
from ..motion.take import Take
from .assignments import Assignment
from .formation import Formation, formation_faults
from .lags import PLAIN_GAIN, TOGETHER, delay_alignment, measure_distant_lag
from .settings import TEAM_SETTINGS
from .unison import lag_faults

_MOST_LEEWAY = np.radians(45)


class JudgedMember(NamedTuple):
    """One member's result. The last two are None for somebody whose shape has no model."""

    lags: np.ndarray
    """(frames,) seconds at `RATE`, or NaN."""
    usual_lag: float | None
    """Seconds, or None where it does not show."""
    corrections: tuple[Correction, ...]
    comparison: Comparison | None = None
    differences: Differences | None = None


def judge_member(
    take: Take,
    poses: Poses,
    assignment: Assignment,
    tolerance: float,
    start: float | None,
    formation: Formation,
    column: int,
) -> JudgedMember:
    """Judge shape at the member's own moment, so that being late is not also a fault of every limb.

    `tolerance` is in seconds of lag, `start` is as for `judge`, and `column` is the member's in `formation`.
    """
    judge_as = partial(_judge_assigned, take, poses, tolerance, start, formation, column)
    judged = judge_as(assignment)
    if not assignment.template or not judged.comparison or assignment.role is None:
        return judged
    if judged.comparison.same_movement and judged.usual_lag is None:
        # Where no timing shows, the team's clock cannot tell a poor try from another dance.
        alone = compare(take, assignment.template)
        return judged if alone.same_movement else _in_another_dance(alone, len(poses))
    is_sure = abs(assignment.lag.usual) < TOGETHER or assignment.lag.correlation > 1 - PLAIN_GAIN
    if judged.comparison.same_movement and is_sure:
        return judged
    # Somebody who is a whole count out does the right steps, though they fit poorly near the team's moment.
    on_time = replace(assignment.on_time, mirrored=assignment.on_time.mirrored != assignment.lag.mirrored)
    lag = measure_distant_lag(poses, assignment.template.poses, on_time)
    if lag.clear and lag.correlation > assignment.lag.correlation + PLAIN_GAIN:
        again = judge_as(assignment._replace(on_time=on_time, lag=lag, wrong_side=False))
        if again.comparison and again.comparison.same_movement:
            return again
    return judged


def _judge_assigned(
    take: Take,
    poses: Poses,
    tolerance: float,
    start: float | None,
    formation: Formation,
    column: int,
    assignment: Assignment,
) -> JudgedMember:
    is_timed = assignment.lag.clear & poses.confidence.any(axis=1) & ~np.isnan(assignment.on_time.moments)
    lags = np.where(is_timed, assignment.lag.frames / RATE, np.nan)
    of_time = list(lag_faults(poses, lags, tolerance, template := assignment.template))
    of_place = list(formation_faults(formation, column, poses.heading))
    usual = round(assignment.lag.usual / RATE, 3) + 0.0 if is_timed.any() else None  # Adding 0 turns -0.0 into 0.0.
    unscored = JudgedMember(lags, usual, choose_corrections([*of_time, *of_place], 0))
    if not template:
        return unscored

    alignment = delay_alignment(assignment.on_time, assignment.lag.frames, assignment.on_time.mirrored)
    judgement = judge(poses, template, alignment)
    if of_place:
        metres = np.zeros(len(poses))
        for frames in (each.frames for each in of_place):
            metres[frames] = np.abs(formation.places - formation.marks)[frames, column]
        leeway = np.minimum(np.nan_to_num(metres) * assignment.bend, _MOST_LEEWAY)
        judgement = judge(_faced_as_standard(poses, judgement.shape.differences, leeway), template, alignment)
    differences = judgement.shape.differences
    timing = replace(judge_timing(template, assignment.on_time, start), behind=np.nan_to_num(lags) / tolerance)
    # The others' travel is no model for somebody in another place.
    replaced = ("timing", "tempo", *(["travel"] if of_place or assignment.role is None else []))
    faults = [each for each in judgement.faults if each.correction.kind not in replaced]
    faults += [each for each in timing_faults(differences, template, timing) if _is_shared(each, of_time)]
    faults += [_in_phrase(each, differences, template) for each in (*of_time, *of_place)]
    faults += [mirror_image_fault(differences, template, alignment)] if assignment.wrong_side else []
    judgement = replace(judgement, timing=timing, faults=faults)
    # Somebody who steps with the team is in its dance, whatever their arms do.
    in_step = assignment.lag.clear and assignment.lag.correlation > TEAM_SETTINGS.least_correlation
    notes = [Message("Timing counts from the rest of the team.")]
    comparison = summarise(take, alignment, judgement, notes, in_step and assignment.role is not None)
    if not comparison.same_movement:
        # Without a standard, somebody who does something else may be meant to.
        return unscored if assignment.role is None else _in_another_dance(comparison, len(lags))
    own = interpolate_at(np.nan_to_num(lags), take.times * RATE)
    corrections = _with_team_faults(comparison.corrections, judgement) if comparison.score is not None else ()
    comparison = replace(comparison, lags=comparison.lags + own, corrections=corrections)
    return JudgedMember(lags, usual, corrections, comparison, differences)


def _faced_as_standard(poses: Poses, differences: Differences, leeway: np.ndarray) -> Poses:
    """Forgive up to `leeway` radians of facing. Off their mark on a bend, a dancer faces as the line does there."""
    errors = np.angle(np.exp(1j * (poses.heading - differences.standard.heading - differences.facing)))
    return replace(poses, heading=poses.heading - np.clip(errors, -leeway, leeway))


def _with_team_faults(chosen: Sequence[Correction], judgement: Judgement) -> tuple[Correction, ...]:
    """Make room for being out of time and out of place, which spoil it for everybody, however dear the limbs are."""

    def way(correction: Correction) -> str:
        return (
            "time" if correction.direction in ("behind", "ahead") else "place" if correction.kind == "formation" else ""
        )

    missing: list[Correction] = []
    for wanted in sorted({"time", "place"} - set(map(way, chosen))):
        faults = (each for each in judgement.priced_faults() if way(each.correction) == wanted)
        missing += choose_corrections(faults, judgement.points_per_loss)[:1]
    spare = [each for each in reversed(chosen) if not way(each)][: max(len(chosen) + len(missing) - MOST, 0)]
    return (*(each for each in chosen if each not in spare), *missing)


def _in_another_dance(comparison: Comparison, frames: int) -> JudgedMember:
    """Put all the lost points on the one correction, so that the team hears of it first."""
    priced = tuple(replace(each, points=100 - (comparison.score or 0)) for each in comparison.corrections)
    return JudgedMember(np.full(frames, np.nan), None, priced, comparison)


def _is_shared(fault: Fault, own_lags: Sequence[Fault]) -> bool:
    """Say whether to tell a member of a fault in the whole team's time: it lasts, and they do not err the other way."""
    found = fault.correction
    if found.kind != "timing":
        return True
    opposed = (each.correction for each in own_lags if each.correction.size * found.size < 0)
    is_opposed = any(each.start < found.end and found.start < each.end for each in opposed)
    return found.end - found.start >= TEAM_SETTINGS.shortest_lag and not is_opposed


def _in_phrase(fault: Fault, differences: Differences, template: Template) -> Fault:
    """Say which of the standard a fault concerns. One that runs through most of the dance is in no one phrase."""
    placed = correction_at(differences, template, (fault.frames.start, fault.frames.stop), fault.correction.kind)
    phrase = placed.phrase if np.ptp(placed.standard_span) < 0.6 * template.take.seconds else ""
    return replace(fault, correction=replace(fault.correction, phrase=phrase, standard_span=placed.standard_span))
