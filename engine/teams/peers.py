"""Holds a team's dancers against each other, where there is no standard."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ..compare.aligning.alignment import Alignment
from ..compare.average import AlignedTake
from ..compare.learning import template_of_one, template_of_several
from ..compare.poses import IN_PART, RATE, Poses, poses_of
from ..compare.template import MOST_SPREAD, Place, Template
from ..messages import Message
from ..motion.segments import SEGMENT
from ..motion.series import degrees_between, interpolate_at, true_spans, unit
from ..motion.skeleton import PARTS
from ..motion.take import Take
from .assignments import AlignedTeam, Assignment
from .lags import (
    REACH,
    Lag,
    correlate_all,
    delay_alignment,
    measure_lag,
    shift_poses,
    team_lag,
    unclear_lag,
)
from .places import floor_places, nan_mean
from .settings import TEAM_SETTINGS
from .waves import find_wave

_MOST_AVERAGED = 4
_OTHER_SIDE = 0.8
"""How much being in time on the other side counts toward being the one against whom the rest are measured."""
_OTHER_POSTURE = 20.0
"""Degrees between two mean torsos."""
_TRAVELS = 0.8
"""Metres by which a dancer is usually away from their mean place."""


def align_peers(takes: Sequence[Take], members: Sequence[Poses], wave_is_meant: bool | None) -> AlignedTeam:
    """Give each member the average of those who do the same, and their lag behind most of them."""
    frames = np.arange(len(members[0]), dtype=float)
    clock = Alignment(frames, [(0, len(frames))], False)
    wave = None if wave_is_meant is False else find_wave(members, bool(wave_is_meant))
    # A line that travels is at a different step and a different bend of its way as the wave reaches each dancer.
    places = floor_places(members)
    if is_winding := wave and np.median(nan_mean(np.abs(places - nan_mean(places)))) > _TRAVELS:
        members = [each.of_parts(("left_arm", "right_arm")) for each in members]
    meant = np.zeros(len(members))
    if wave:
        meant[list(wave.order)] = (np.arange(len(members)) - (len(members) - 1) / 2) * wave.step * RATE
    in_step = [shift_poses(each, frames + lag) for each, lag in zip(members, meant, strict=True)]
    assignments = dict.fromkeys(range(len(members)), Assignment(None, clock, unclear_lag(len(frames))))
    for alike in (each for each in _alike_sets(in_step) if len(each) > 1):
        lags = _lags_among([in_step[member] for member in alike])
        models = [_model(takes[m], frames + meant[m] + lag.frames, lag) for m, lag in zip(alike, lags, strict=True)]
        others = cache(lambda chosen, models=models: _average([models[each] for each in chosen], clock))
        sides = np.array([each.mirrored for each in lags])
        for index, (member, lag) in enumerate(zip(alike, lags, strict=True)):
            chosen = tuple(each for each in range(len(alike)) if each != index)[:_MOST_AVERAGED]
            template = None if is_winding or _differ_in_posture(members) else others(chosen)
            on_time = delay_alignment(clock, np.full(len(frames), meant[member]), lag.mirrored)
            lag = lag._replace(frames=interpolate_at(lag.frames, frames - meant[member]))
            # Partners often mirror each other, and so do the two halves of a team.
            assignments[member] = Assignment(template, on_time, lag, (sides == lag.mirrored).mean() < 0.34)
    return AlignedTeam(assignments, clock, wave)


def _differ_in_posture(members: Sequence[Poses]) -> bool:
    """Tell a pair who share their steps but not their part, such as a lion's upright head and its stooping tail."""
    torsos = unit(np.array([each.directions[:, SEGMENT["torso"]].mean(axis=0) for each in members]))
    return len(members) == 2 and bool(degrees_between(*torsos) > _OTHER_POSTURE)


def accidental_lags(members: Sequence[Poses]) -> np.ndarray:
    """Return the frames by which each member trails those who do the same, where that is too little to be meant."""
    lags = np.zeros(len(members))
    if find_wave(members):
        return lags
    for alike in (each for each in _alike_sets(members) if len(each) > 1):
        lags[alike] = [each.usual for each in _lags_among([members[member] for member in alike])]
    return np.where(np.abs(lags) < TEAM_SETTINGS.longest_accident * RATE, lags, 0.0)


def _alike_sets(members: Sequence[Poses]) -> Iterator[list[int]]:
    """Yield the sets of members who do the same thing on either side, the largest first."""
    count = len(members)
    # A couple may share their steps and nothing else.
    by_lag = correlate_all(members, range(min(REACH, len(members[0]) - 1) + 1), by_halves=count > 2)
    correlation = np.maximum(one_way := by_lag.max(axis=(0, 1)), one_way.T)
    np.fill_diagonal(correlation, 1)
    least = TEAM_SETTINGS.least_correlation if count == 2 else TEAM_SETTINGS.least_correlation_among_many
    left = np.arange(count)
    while len(left):
        among = correlation[np.ix_(left, left)]
        is_alike = among > least
        typical = (is_alike * (1 + among / count)).sum(axis=1)
        chosen = np.flatnonzero(is_alike[typical.argmax()])
        yield left[chosen[np.argsort(-typical[chosen], kind="stable")]].tolist()
        left = np.delete(left, chosen)


def _lags_among(members: Sequence[Poses]) -> list[Lag]:
    """Measure everybody against one who is in time with most, and count from most, or of two from the one ahead."""
    ((own, other),) = correlate_all(members, [0])
    chosen = int(np.maximum(own, _OTHER_SIDE * other).sum(axis=1).argmax()) if len(members) > 2 else 0
    lags = [measure_lag(each, members[chosen]) for index, each in enumerate(members) if index != chosen]
    lags.insert(chosen, Lag(0.0, np.zeros(len(members[0])), any(each.clear for each in lags), 1.0))
    usual, frames = team_lag(lags, members, int(np.argmin([each.usual for each in lags])))
    return [each.relative_to(usual, frames) for each in lags]


def _model(take: Take, frames: np.ndarray, lag: Lag) -> Take:
    """Retime a member's take to the team's clock and side, as a model for the others."""
    own = frames * take.fps / RATE
    positions = np.where(((own > -1) & (own < len(take)))[:, None, None], interpolate_at(take.positions, own), np.nan)
    confidence = np.where(np.isnan(positions[..., 0]), 0, interpolate_at(take.confidence, own))
    times = np.arange(len(frames)) / RATE
    take = replace(take, times=times, positions=positions, confidence=confidence, hand_states=None, footage=None)
    return take.mirrored() if lag.mirrored else take


def _average(models: Sequence[Take], clock: Alignment) -> Template:
    name = Message("the team")
    if len(models) == 1:
        return template_of_one(models[0], name)
    members = [AlignedTake(each, poses_of(each), clock) for each in models]
    template = template_of_several(members, 0, name)
    # Where the others do not agree, or only one of them is seen, nobody is the odd one out.
    is_alone = np.sum([each.poses.confidence > 0 for each in members], axis=0) < 2
    in_doubt = ((template.spread > 0.9 * MOST_SPREAD) | is_alone & ~is_alone.all(axis=0)) @ (IN_PART == 1)
    spans = ((part, *span) for part, doubts in zip(PARTS, in_doubt.T, strict=True) for span in true_spans(doubts))
    return replace(template, unjudged=tuple(Place(part, start / RATE, (end - 1) / RATE) for part, start, end in spans))
