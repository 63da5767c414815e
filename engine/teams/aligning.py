"""Aligns a team to a standard as one, so that what is left of a member's lateness is their own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..compare.aligning.alignment import Alignment, align
from ..compare.judge.timing import measure_timing
from ..compare.poses import Poses
from ..compare.template import Template
from ..motion.series import interpolate_at, interpolate_gaps
from .assignments import AlignedTeam, Assignment
from .lags import delay_alignment, expected_poses, measure_lag, movement_vectors, team_lag
from .places import floor_places
from .roles import match_roles
from .waves import danced_wave, find_wave

_MOST_TRIED = 5
_MIRROR_GAIN, _LEAST_MIRRORED, _PLAINLY_THIS_SIDE = 0.1, 0.5, 0.75
"""Correlations. A mirror image turns every role round, so it must fit well, and not only less badly."""
_STEADIER = 0.02
"""Seconds by which somebody must be steadier than the first role, to be followed in its place."""


class _Attempt(NamedTuple):
    fit: float
    cast: dict[int, int]
    clock: Alignment


def align_team(members: Sequence[Poses], template: Template, given: dict[int, int]) -> AlignedTeam:
    """Match members to roles, and find the clock that most of them keep. `given` holds the teacher's own matches."""
    roles = [each.poses.of_parts(template.parts) for each in template.role_templates]
    best, mirrored = _attempt(members, roles, given), False
    if best.fit < _PLAINLY_THIS_SIDE:
        other_side = [each.mirrored() for each in roles]
        if (other := _attempt(members, other_side, given)).fit > max(best.fit + _MIRROR_GAIN, _LEAST_MIRRORED):
            best, roles, mirrored = other, other_side, True
    cast = dict(sorted(best.cast.items(), key=lambda pair: pair[1]))
    dancers, wanted = [members[each] for each in cast], [roles[each] for each in cast.values()]
    lags = [measure_lag(each, expected_poses(role, best.clock)) for each, role in zip(dancers, wanted, strict=True)]
    own = [delay_alignment(best.clock, lag.frames, False) for lag in lags]
    usual, frames = team_lag(lags, dancers, _leader(wanted, own))
    clock, lags = delay_alignment(best.clock, frames, mirrored), [each.relative_to(usual, frames) for each in lags]

    assignments, places, marks, turns = {}, floor_places(wanted), [], []
    for index, ((member, role), lag) in enumerate(zip(cast.items(), lags, strict=True)):
        on_time = replace(clock, mirrored=mirrored != lag.mirrored)
        # A standard whose sides are fixed has the judge correct a mirror image itself.
        wrong_side = lag.mirrored and template.sides == "either"
        assignments[member] = Assignment(template.role_templates[role], on_time, lag, wrong_side, role)
        # Somebody who is late is also behind their mark, and that is one fault.
        moments = interpolate_gaps(own[index].moments)
        marks.append(np.where(np.isnan(clock.moments), np.nan, interpolate_at(places.real[:, index], moments)))
        marks[-1] = marks[-1] + 1j * interpolate_at(places.imag[:, index], moments)
        turn = np.exp(1j * (dancers[index].heading - interpolate_at(wanted[index].heading, moments)))
        turns.append((turn * dancers[index].confidence.any(axis=1))[~np.isnan(clock.moments)].mean())
    meant = find_wave(roles)
    wave = meant and danced_wave(meant, {role: (member, assignments[member].lag) for member, role in cast.items()})
    return AlignedTeam(assignments, clock, wave, np.stack(marks, axis=1), np.array(turns))


def _attempt(members: Sequence[Poses], roles: Sequence[Poses], given: dict[int, int]) -> _Attempt:
    """Match roles without a clock, align by them, and match again by that clock."""
    first = _best_clock(members, roles, match_roles(members, roles, given))
    cast = match_roles(members, roles, given, first.clock.moments)
    return first if cast == first.cast else _best_clock(members, roles, cast)


def _best_clock(members: Sequence[Poses], roles: Sequence[Poses], cast: dict[int, int]) -> _Attempt:
    """Align the members who move most, each to their own role, and keep the alignment that suits everybody best."""
    pairs = [(members[member], roles[role]) for member, role in sorted(cast.items(), key=lambda pair: pair[1])]
    moves = [(movement_vectors(member), movement_vectors(role)) for member, role in pairs]
    by_motion = [pairs[at] for at in np.argsort([-min(np.abs(a).mean(), np.abs(b).mean()) for a, b in moves])]

    def fit(clock: Alignment) -> float:
        """Correlate over the whole of both, so that aligning only a scrap of them gains nothing."""
        weights = np.minimum(clock.frame_weights(), 1)
        at = np.nan_to_num(clock.moments).round().astype(int)
        shared = [weights @ (a * b[at]).sum(axis=1) / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-6) for a, b in moves]
        return float(np.mean(shared))

    clocks = [align(member, role, may_mirror=False) for member, role in by_motion[:_MOST_TRIED]]
    return max((_Attempt(fit(clock), cast, clock) for clock in clocks), key=lambda each: each.fit)


def _leader(roles: Sequence[Poses], alignments: Sequence[Alignment]) -> int:
    """Choose whom a team that is split evenly should follow: the first role, unless another is plainly steadier."""
    timings = [measure_timing(role, alignment) for role, alignment in zip(roles, alignments, strict=True)]
    unevenness = np.array([np.average(np.abs(each.lags), weights=each.clarity) for each in timings])
    unevenness[0] -= _STEADIER
    return int(unevenness.argmin())
