"""Choreographies for a file of dancers with a lion or a dragon. docs/reference/sample-class.md gives the format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from ..motion.take import Take
from .choreography import FOLDER, Choreography, from_document, read_documents
from .dancers import Dancer
from .faults import Fault
from .performance import perform
from .walking import Walk


@dataclass(frozen=True, eq=False)
class TeamChoreography:
    """A dance with a part for each role, from the front of the file to the back."""

    name: str
    prop: str
    roles: tuple[str, ...]
    parts: tuple[Choreography, ...]
    """Each has the whole dance's tempo, phrases and length."""
    walks: tuple[Walk, ...]


@cache
def team_choreographies() -> tuple[TeamChoreography, ...]:
    """Return every team's choreography that ships."""
    return tuple(map(_from_document, read_documents(FOLDER / "teams")))


def team_choreography(name: str) -> TeamChoreography:
    """Return the Lion pair or the Dragon team."""
    return {each.name: each for each in team_choreographies()}[name]


def perform_team(
    dance: TeamChoreography,
    dancers: Sequence[Dancer],
    seed: int = 0,
    faults: Mapping[int, Sequence[Fault]] | None = None,
) -> list[Take]:
    """Make a take for each role, in one space and on one clock. `faults` are listed by the role's index."""
    return [
        replace(perform(part, dancer, seed, (faults or {}).get(role, ()), walk=walk), bodies=len(dancers))
        for role, (part, walk, dancer) in enumerate(zip(dance.parts, dance.walks, dancers, strict=True))
    ]


def _from_document(document: dict[str, Any]) -> TeamChoreography:
    keys, route, beat = document["keys"], document["route"], 60 / document["tempo"]
    walk = Walk(route["sway"], route["wavelength"], np.multiply(route["beats"], beat), np.array(route["metres"]))
    parts, walks = [], []
    for place, role in enumerate(document["roles"]):
        part = from_document(document | {"keys": keys[role] if isinstance(keys, dict) else keys})
        delayed = np.r_[0, part.times[1:-1] + place * document["wave"] * beat, part.seconds]
        parts.append(replace(part, times=delayed))
        walks.append(replace(walk, start=-place * document["spacing"]))
    return TeamChoreography(document["name"], document["prop"], tuple(document["roles"]), tuple(parts), tuple(walks))
