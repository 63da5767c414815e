"""Decides who is shown beside whom, in which places, and in which order."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..formats.sheet import SheetRow
from ..identity.protocol import groups_by_experience
from .plan import EVERYONE
from .protocol import Protocol


@dataclass(frozen=True)
class Lineup:
    """The dancers who appear on screen together."""

    group: str
    members: list[str]
    """The participants who are shown this line-up."""
    fillers: list[str]
    """The nearest outsiders in experience, who fill it up."""


def make_lineups(years: Mapping[str, float | None], figures: int, random: np.random.Generator) -> list[Lineup]:
    """Divide a class into line-ups by years of experience. 22 dancers and 12 figures give the paper's two.

    A group too large for one screen is divided evenly.
    """
    groups = _experience_groups(years, random)
    ranks = {dancer: rank for rank, dancer in enumerate(dancer for group in groups.values() for dancer in group)}
    lineups = []
    for group, dancers in groups.items():
        for indices in np.array_split(np.arange(len(dancers)), math.ceil(len(dancers) / figures)):
            members = [dancers[index] for index in indices]
            fillers = _nearest_outsiders(members, years, ranks)[: figures - len(members)]
            lineups.append(Lineup(group, members, fillers))
    return lineups


def lineup_sizes(rows: Sequence[SheetRow], figures: int) -> list[int]:
    """Count the participants who will see each line-up, unless one of these takes' dancers is left out."""
    years = {row.dancer: None for row in rows} | {r.dancer: r.experience for r in rows if r.experience is not None}
    return [len(each.members) for each in make_lineups(years, figures, np.random.default_rng(0))]


def _experience_groups(years: Mapping[str, float | None], random: np.random.Generator) -> dict[str, list[str]]:
    known = {dancer: value for dancer, value in years.items() if value is not None}
    shuffled = [sorted(years)[index] for index in random.permutation(len(years))]
    if not (halves := groups_by_experience(known)):
        return {EVERYONE: shuffled}
    (little, lower), (rich, upper) = halves.items()
    # Each half comes with a filler from the other, who is not one of its members.
    groups = {little: lower[:-1], rich: upper[1:], "unknown experience": [d for d in shuffled if d not in known]}
    return {group: dancers for group, dancers in groups.items() if dancers}


def _nearest_outsiders(members: list[str], years: Mapping[str, float | None], ranks: Mapping[str, int]) -> list[str]:
    member_years = [value for dancer in members if (value := years[dancer]) is not None]
    middle = (ranks[members[0]] + ranks[members[-1]]) / 2

    def distance(dancer: str) -> tuple[float, float]:
        value = years[dancer]
        gap = math.inf if value is None or not member_years else min(abs(value - each) for each in member_years)
        return gap, abs(ranks[dancer] - middle)

    return sorted((dancer for dancer in ranks if dancer not in members), key=distance)


def assign_places(lineup: Lineup, rounds: int, random: np.random.Generator) -> dict[str, list[list[str]]]:
    """Return the dancers in screen order, for each member and round.

    Each member gets a shuffled Latin square, so nobody is in a place twice before they have been in every place.
    The squares are set against each other so that in any round no two members have their own figure in one place.
    """
    shown = lineup.members + lineup.fillers
    orders: dict[str, list[list[str]]] = {member: [] for member in lineup.members}
    for _ in range(math.ceil(rounds / len(shown))):
        places, shifts, own_places = (random.permutation(len(shown)) for _ in range(3))
        for member, own_place in zip(lineup.members, own_places, strict=False):
            ring = [shown[index] for index in random.permutation(len(shown)) if shown[index] != member]
            ring.insert(own_place, member)
            orders[member] += [[ring[(place + shift) % len(ring)] for place in places] for shift in shifts]
    return {member: screens[:rounds] for member, screens in orders.items()}


def round_order(protocol: Protocol, participant: int, random: np.random.Generator) -> list[tuple[str, int]]:
    """List each round's condition, and which take of every dancer it shows. Participants are numbered from 0."""
    turn, backward = divmod(participant if protocol.order == "balanced" else 0, 2)
    first = turn % len(protocol.conditions)
    # Every second participant goes backward, so that practice favours neither of any two conditions.
    conditions = (protocol.conditions[first:] + protocol.conditions[:first])[:: -1 if backward else 1]
    rounds = [(condition, int(take)) for condition in conditions for take in random.permutation(protocol.rounds)]
    return [rounds[index] for index in random.permutation(len(rounds))] if protocol.order == "mixed" else rounds
