"""Matches the members of a team to a standard's roles by place, facing and movement, whatever their order."""

from collections.abc import Sequence

import numpy as np

from ..compare.aligning.costs import costs_between, feature_costs, pose_features
from ..compare.aligning.steady import moving_span
from ..compare.poses import Poses
from ..errors import Refusal
from ..messages import comma_list
from .places import floor_places, nan_mean, spacing
from .unison import ordinary_degrees, usual_speed

_SAMPLES, _TURNS, _ROUNDS = 40, 12, 3
_FURTHEST, _FACING, _FORBIDDEN = 1.5, 0.7, 1e3


def given_roles(wanted: Sequence[str], roles: Sequence[str], standard: str) -> dict[int, int]:
    """Return the role of each member who was given one by name."""
    keys, given = [role.casefold() for role in roles], dict[int, int]()
    for member, name in enumerate(wanted):
        if not (key := name.strip().casefold()):
            continue
        if key not in keys:
            words = "{standard} has no role called {role}. Choose from {roles}."
            raise Refusal(words, standard=standard, role=name, roles=comma_list(roles))
        if keys.index(key) in given.values():
            raise Refusal("Two dancers have the role {role}. Give it to one.", role=name)
        given[member] = keys.index(key)
    return given


def match_roles(
    members: Sequence[Poses], roles: Sequence[Poses], given: dict[int, int], moments: np.ndarray | None = None
) -> dict[int, int]:
    """Return the role of each member who has one. `moments` is the team's alignment, once there is one."""
    if moments is None:
        frames, at = _across_the_dance(members), _across_the_dance(roles)
    else:
        danced = np.flatnonzero(~np.isnan(moments))
        frames = danced[np.linspace(0, len(danced) - 1, _SAMPLES).astype(int)]
        at = moments[frames].round().astype(int)
    own, wanted = [each[frames] for each in members], [each[at] for each in roles]
    costs = (_unaligned_costs if moments is None else _aligned_costs)(own, wanted)
    # A movement that is as much further from a role as right takes differ counts like standing in the next place.
    costs /= ordinary_degrees(usual_speed(roles))
    # A passer-by who is hardly seen must not take a dancer's role.
    costs += 3 * np.array([1 - each.confidence.any(axis=1).mean() for each in own])[:, None]
    for member, role in given.items():
        costs[member, role] -= _FORBIDDEN
    turns = np.exp(1j * (np.array([each.heading for each in own])[:, None] - [each.heading for each in wanted]))
    return _best_assignment(costs, turns.mean(axis=2), floor_places(members)[frames], floor_places(roles)[at])


def _across_the_dance(people: Sequence[Poses]) -> np.ndarray:
    first, last = np.median([moving_span(each) for each in people], axis=0)
    return np.linspace(first, last, _SAMPLES).astype(int)


def _unaligned_costs(members: Sequence[Poses], roles: Sequence[Poses]) -> np.ndarray:
    """Say how far each member's poses are from the nearest that each role has at any time, and the reverse."""
    own, wanted = (
        [pose_features(p)._replace(turning=np.zeros((len(p), 2))) for p in each] for each in (members, roles)
    )
    costs = np.array([[feature_costs(member, role) for role in wanted] for member in own])
    return (costs.min(axis=2).mean(axis=2) + costs.min(axis=3).mean(axis=2)) / 2


def _aligned_costs(members: Sequence[Poses], roles: Sequence[Poses]) -> np.ndarray:
    return np.array([[costs_between(member, role).mean() for role in roles] for member in members])


def _best_assignment(costs: np.ndarray, turns: np.ndarray, places: np.ndarray, marks: np.ndarray) -> dict[int, int]:
    """Lay the standard's floor on the team's from every direction, refit it to each assignment, and keep the best."""
    from scipy.optimize import linear_sum_assignment

    gap, wanted_gap = spacing(places), spacing(marks)
    scale, tried = gap / wanted_gap if gap and wanted_gap else 1.0, []
    for turn in np.exp(2j * np.pi * np.arange(_TURNS) / _TURNS):
        members, roles = np.arange(places.shape[1]), np.arange(marks.shape[1])
        for attempt in range(_ROUNDS):
            own, wanted = (p - nan_mean(p[:, cast], 1)[:, None] for p, cast in ((places, members), (marks, roles)))
            if attempt:
                by_place = np.nansum(own[:, members] * wanted[:, roles].conj())
                turn = np.exp(1j * np.angle(by_place / (abs(by_place) + 1e-6) + turns[members, roles].mean()))
            separations = nan_mean(np.abs(own[:, :, None] - scale * turn * wanted[:, None])) / max(gap, 0.3)
            total = costs + _FURTHEST * np.tanh(np.nan_to_num(separations) / _FURTHEST) - _FACING * (turns / turn).real
            members, roles = linear_sum_assignment(total)
            tried.append((total[members, roles].sum(), members, roles))
    _, members, roles = min(tried, key=lambda each: each[0])
    return dict(zip(members.tolist(), roles.tolist(), strict=True))
