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
from .lags import correlate_vectors, delay_alignment, expected_poses, measure_lag, movement_vectors, team_lag
from .places import facing_gradients, floor_places
from .roles import match_roles
from .waves import danced_wave, find_wave

_MOST_TRIED = 5
_MIRROR_GAIN, _LEAST_MIRRORED, _PLAINLY_THIS_SIDE = 0.1, 0.3, 0.75
"""Correlations. A mirror image turns every role round, so it must fit, and not only less badly."""
_MOST_OF_THE_TEAM, _WHOLE_STANDARD = 0.75, 0.97
_OTHER_SIDE_SHARE = 0.97
"""How much a fit on the other side counts toward a clock. Slipping by half a step loses more, at either end."""
_STEADIER = 0.02
"""Seconds by which somebody must be steadier than the first role, to be followed in its place."""

_Moves = list[tuple[np.ndarray, list[np.ndarray]]]
"""For each member with a role: their movement vectors, and the role's on its own side and on the other."""


class _Attempt(NamedTuple):
    cast: dict[int, int]
    clock: Alignment


def align_team(members: Sequence[Poses], template: Template, given: dict[int, int]) -> AlignedTeam:
    """Match members to roles, and find the clock that most of them keep. `given` holds the teacher's own matches."""
    roles = [each.poses.of_parts(template.parts) for each in template.role_templates]
    best, mirrored = _choose_side(members, roles, given)
    roles = [each.mirrored() for each in roles] if mirrored else roles
    cast = dict(sorted(best.cast.items(), key=lambda pair: pair[1]))
    dancers, wanted = [members[each] for each in cast], [roles[each] for each in cast.values()]
    lags = [measure_lag(each, expected_poses(role, best.clock)) for each, role in zip(dancers, wanted, strict=True)]
    own = [delay_alignment(best.clock, lag.frames, False) for lag in lags]
    usual, frames = team_lag(lags, dancers, _leader(wanted, own))
    clock, lags = delay_alignment(best.clock, frames, mirrored), [each.relative_to(usual, frames) for each in lags]

    assignments, places, marks, turns = {}, floor_places(wanted), [], []
    bends = interpolate_at(facing_gradients(roles), interpolate_gaps(clock.moments))
    for index, ((member, role), lag) in enumerate(zip(cast.items(), lags, strict=True)):
        on_time = replace(clock, mirrored=mirrored != lag.mirrored)
        # A standard whose sides are fixed has the judge correct a mirror image itself.
        wrong_side = lag.mirrored and template.sides == "either"
        assignments[member] = Assignment(template.role_templates[role], on_time, lag, wrong_side, role, bends[:, role])
        # Somebody who is late is also behind their mark, and that is one fault.
        moments = interpolate_gaps(own[index].moments)
        marks.append(np.where(np.isnan(clock.moments), np.nan, interpolate_at(places.real[:, index], moments)))
        marks[-1] = marks[-1] + 1j * interpolate_at(places.imag[:, index], moments)
        turn = np.exp(1j * (dancers[index].heading - interpolate_at(wanted[index].heading, moments)))
        turns.append((turn * dancers[index].confidence.any(axis=1))[~np.isnan(clock.moments)].mean())
    meant = find_wave(roles)
    wave = meant and danced_wave(meant, {role: (member, assignments[member].lag) for member, role in cast.items()})
    return AlignedTeam(assignments, clock, wave, np.stack(marks, axis=1), np.array(turns))


def _choose_side(members: Sequence[Poses], roles: Sequence[Poses], given: dict[int, int]) -> tuple[_Attempt, bool]:
    """Find the team's clock, and only then say whether it dances the mirror image.

    A step that alternates its sides is its own mirror image half a step later. A clock that was chosen on one side
    would slip by that much to suit those who lead with the other foot, and the rest would seem out of time.
    """
    own = _attempt(members, roles, given)
    is_whole = np.ptp(own.clock.moments[~np.isnan(own.clock.moments)]) > _WHOLE_STANDARD * len(roles[0])
    if is_whole and _fits(_moves(members, roles, own.cast), own.clock)[:, 0].mean() > _PLAINLY_THIS_SIDE:
        return own, False
    sides = roles, [each.mirrored() for each in roles]
    attempts = own, _attempt(members, sides[1], given)
    moves = [_moves(members, side, each.cast) for side, each in zip(sides, attempts, strict=True)]
    clock = max((each.clock for each in attempts), key=lambda clock: max(_fit(each, clock) for each in moves))
    casts = [
        each.cast if each.clock is clock else match_roles(members, side, given, clock.moments)
        for side, each in zip(sides, attempts, strict=True)
    ]
    as_given, turned = (_fits(_moves(members, side, cast), clock) for side, cast in zip(sides, casts, strict=True))
    is_shared = (turned[:, 0] > turned[:, 1] - _MIRROR_GAIN).mean() >= _MOST_OF_THE_TEAM
    mirrored = bool(is_shared and turned[:, 0].mean() > max(as_given[:, 0].mean() + _MIRROR_GAIN, _LEAST_MIRRORED))
    return _Attempt(casts[mirrored], clock), mirrored


def _attempt(members: Sequence[Poses], roles: Sequence[Poses], given: dict[int, int]) -> _Attempt:
    """Match roles without a clock, align by them, and match again by that clock."""
    first = _best_clock(members, roles, match_roles(members, roles, given))
    cast = match_roles(members, roles, given, first.clock.moments)
    return first if cast == first.cast else _best_clock(members, roles, cast)


def _best_clock(members: Sequence[Poses], roles: Sequence[Poses], cast: dict[int, int]) -> _Attempt:
    """Align the members who move most, each to their own role, and keep the alignment that suits everybody best."""
    cast = dict(sorted(cast.items(), key=lambda pair: pair[1]))
    moves, pairs = _moves(members, roles, cast), [(members[member], roles[role]) for member, role in cast.items()]
    by_motion = [pairs[at] for at in np.argsort([-min(np.abs(a).mean(), np.abs(b).mean()) for a, (b, _) in moves])]
    clocks = [align(member, role, may_mirror=False) for member, role in by_motion[:_MOST_TRIED]]
    return _Attempt(cast, max(clocks, key=lambda each: _fit(moves, each)))


def _moves(members: Sequence[Poses], roles: Sequence[Poses], cast: dict[int, int]) -> _Moves:
    return [
        (movement_vectors(members[member]), [movement_vectors(side) for side in (roles[role], roles[role].mirrored())])
        for member, role in cast.items()
    ]


def _fits(moves: _Moves, clock: Alignment) -> np.ndarray:
    """Return (members, sides) correlations over the whole of both, so that aligning only a scrap gains nothing."""
    weights, at = np.minimum(clock.frame_weights(), 1), np.nan_to_num(clock.moments).round().astype(int)
    return np.array([[correlate_vectors(own, side, at, weights) for side in sides] for own, sides in moves])


def _fit(moves: _Moves, clock: Alignment) -> float:
    """Say how well a clock suits a team, with each member on whichever side fits them."""
    return float((_fits(moves, clock) * (1, _OTHER_SIDE_SHARE)).max(axis=1).mean())


def _leader(roles: Sequence[Poses], alignments: Sequence[Alignment]) -> int:
    """Choose whom a team that is split evenly should follow: the first role, unless another is plainly steadier."""
    timings = [measure_timing(role, alignment) for role, alignment in zip(roles, alignments, strict=True)]
    unevenness = np.array([np.average(np.abs(each.lags), weights=each.clarity) for each in timings])
    unevenness[0] -= _STEADIER
    return int(unevenness.argmin())
