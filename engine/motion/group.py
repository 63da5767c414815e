"""The group: several people's movement, in one space and on one clock."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import Refusal
from ..storage import Archive, Arrays, Facts
from .series import interpolate_at
from .take import Take

MOST_MEMBERS = 24
_ARCHIVE = Archive("group", 1)


@dataclass(frozen=True, eq=False)
class Group:
    """A take of several people. `Group.of` makes one from takes that share a space and start together."""

    name: str
    members: tuple[Take, ...]
    """All have the same `times`. Somebody who is out of view is untracked."""
    dancers: tuple[str, ...]
    """Each member's name."""
    roles: tuple[str, ...]
    """The name of the role that the teacher gave each member, or "" to have it matched."""

    def __post_init__(self) -> None:
        if len({len(each) for each in self.members}) != 1 or not len(self) == len(self.dancers) == len(self.roles):
            raise ValueError("A group needs members of one length, and a name and a role for each.")

    @staticmethod
    def of(takes: Sequence[Take], name: str = "", dancers: Sequence[str] = (), roles: Sequence[str] = ()) -> "Group":
        """Put takes on the clock of the one with most frames a second. A dancer with no name has their take's."""
        name = name or (takes[0].name if takes else "")
        if not 2 <= len(takes) <= MOST_MEMBERS:
            words = "a team has 2 to {limit} dancers, and this has {count}. Choose everybody who danced together."
            raise Refusal(words, limit=MOST_MEMBERS, count=len(takes)).about(name)
        if {len(dancers), len(roles)} - {0, len(takes)}:
            raise Refusal("The team has {count} dancers. Give a name or a role for each.", count=len(takes))
        fps = max(take.fps for take in takes)
        times = np.arange(round(max(take.seconds for take in takes) * fps) + 1) / fps
        dancers = [given or take.name for given, take in zip(dancers or [""] * len(takes), takes, strict=True)]
        members = tuple(_on_clock(take, times) for take in takes)
        return Group(name, members, tuple(dancers), tuple(roles or [""] * len(takes)))

    def __len__(self) -> int:
        return len(self.members)

    @property
    def times(self) -> np.ndarray:
        """(frames,) seconds."""
        return self.members[0].times

    @property
    def seconds(self) -> float:
        """The time from the first frame to the last."""
        return self.members[0].seconds

    def trimmed(self, start: float = 0.0, end: float = np.inf) -> "Group":
        """Return everybody's frames from `start` to `end` seconds."""
        return replace(self, members=tuple(each.trimmed(start, end) for each in self.members))

    def pack(self) -> bytes:
        """Return the group as the bytes of an archive."""
        members = {f"member_{index}": np.frombuffer(each.pack(), np.uint8) for index, each in enumerate(self.members)}
        return _ARCHIVE.pack({"name": self.name, "dancers": self.dancers, "roles": self.roles}, members)

    @staticmethod
    def unpack(source: Path | bytes) -> "Group":
        """Open what `pack` made."""
        return _ARCHIVE.load(source, _build)


def _build(facts: Facts, arrays: Arrays, version: int) -> Group:
    members = tuple(Take.unpack(arrays[f"member_{index}"].tobytes()) for index in range(len(facts["dancers"])))
    return Group(str(facts["name"]), members, tuple(map(str, facts["dancers"])), tuple(map(str, facts["roles"])))


def _on_clock(take: Take, times: np.ndarray) -> Take:
    """Resample a take. After its end it is untracked."""
    if len(times) == len(take) and np.allclose(times, take.times, atol=1e-3):
        return replace(take, times=times)
    frames = times * take.fps
    nearest = np.minimum(frames.round().astype(int), len(take) - 1)
    positions = interpolate_at(take.positions, frames).copy()
    positions[frames > len(take) - 0.5] = np.nan
    confidence = np.where(np.isnan(positions[..., 0]), 0, take.confidence[nearest])
    hands = None if take.hand_states is None else take.hand_states[nearest]
    return replace(take, times=times, positions=positions, confidence=confidence, hand_states=hands)
