"""What judging a team finds, as plain values. People are numbers here, so no name is stored with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..compare.result import Comparison
from ..messages import Message, comma_list, from_json, to_json
from ..motion.group import MOST_MEMBERS
from ..props import HOLDERS
from ..storage import Archive, Arrays, Facts

_ARCHIVE = Archive("team comparison", 1)
_SCORE_KEYS = ("score", "unison", "formation")
_ARRAY_KEYS = ("times", "moments", "in_unison", "in_formation", "lags", "paths", "marks", "off_mark")
_OF_THE_TEAM = ("timing", "wave", "formation")
MOST_REPLAYED = 3
"""How many of the first cues a team's video shows again."""


@dataclass(frozen=True)
class Cue:
    """One thing for some of a team to work on."""

    who: tuple[int, ...]
    """Members, by their index in the group. Empty for everybody."""
    kind: str
    """A correction's kind, or wave, or prop."""
    advice: str
    """What a teacher would say, as a `Message`."""
    measured: str
    """What was measured and when, as a `Message`."""
    start: float
    end: float
    """Seconds into the take."""
    points: float = 0.0
    """What it cost the team's score."""

    def covers(self, other: "Cue") -> bool:
        """Say whether it calls the same people as another, for much the same time."""
        shared = min(self.end, other.end) - max(self.start, other.start)
        return self.who == other.who and shared > 0.6 * max(self.end - self.start, other.end - other.start)

    def called(self, dancers: Sequence[str]) -> Message:
        """Word the advice with the names of those whom it is for, as in "Mei: Close up"."""
        who = comma_list(dancers[index] for index in self.who) or Message("Everybody")
        return Message("{who}: {advice}", who=who, advice=self.advice)


def in_calling_order(cues: Sequence[Cue]) -> tuple[Cue, ...]:
    """Put the dearest first, but keep a place among those replayed for each fault that only a team can have."""
    dearest = sorted(cues, key=lambda each: (-each.points, each.advice))
    of_team = {each.kind: each for each in reversed(dearest) if each.kind in _OF_THE_TEAM}.values()
    replayed = sorted(dearest, key=lambda each: each not in of_team)[:MOST_REPLAYED]
    return tuple(sorted(dearest, key=lambda each: each not in replayed))


class Member(NamedTuple):
    """How one member of a team danced."""

    role: int | None
    """An index into the standard's roles. None with no standard, and for somebody who has no part in it."""
    role_name: str
    lag: float | None
    """Seconds by which they usually trail the team, beyond what is meant. None where that does not show."""
    comparison: Comparison | None
    """Against their role, or the others, with their lateness and their place. None with nothing to hold them to."""


class Wave(NamedTuple):
    """A movement that passes down a line."""

    order: tuple[int, ...]
    """Members, from the one who begins it."""
    step: float
    """Seconds from one dancer to the next, as danced."""
    meant: float | None
    """The same in the standard."""


@dataclass(frozen=True, eq=False)
class TeamComparison:
    """How a group danced together. Members are in the group's order, and arrays are on its clock and its floor."""

    standard: str
    """Empty where the dancers were held against each other."""
    score: float | None
    """The mean of the members' scores, less what a prop cost. Like the next two it is from 0 to 100, or None."""
    unison: float | None
    formation: float | None
    members: tuple[Member, ...]
    cues: tuple[Cue, ...]
    """In the order in which to say them."""
    notes: tuple[str, ...]
    wave: Wave | None
    mirrored: bool
    """The whole team danced the standard's mirror image."""
    times: np.ndarray
    """(frames,) seconds."""
    moments: np.ndarray
    """(frames,): seconds into the standard for the team as one. NaN while it waits."""
    in_unison: np.ndarray
    in_formation: np.ndarray
    """(frames,) from 0 to 100. NaN where it was not judged."""
    lags: np.ndarray
    """(frames, members): seconds behind the team, beyond what is meant; or NaN."""
    paths: np.ndarray
    """(frames, members, 2): where each stood, in metres; or NaN."""
    marks: np.ndarray
    """(frames, members, 2): where the standard would have them stand, in this room and at this team's size; or NaN."""
    off_mark: np.ndarray
    """(frames, members): how far each is from their mark, in tolerances, of which 1 is corrected; or NaN."""
    prop: str = ""
    """What the standard has them carry."""

    @property
    def is_faultless(self) -> bool:
        """Whether something was judged, and nothing was found."""
        return not self.cues and any(getattr(self, key) is not None for key in _SCORE_KEYS)

    @property
    def in_role_order(self) -> list[int]:
        """The members in the order of their roles, which gives each their number in pictures."""
        roles = [MOST_MEMBERS if each.role is None else each.role for each in self.members]
        return np.argsort(roles, kind="stable").tolist()

    @property
    def carriers(self) -> list[int]:
        """The members who carry the prop, from its head; or none, if there is no prop or they are too few."""
        carriers = [each for each in self.in_role_order if self.members[each].role is not None]
        return carriers if len(carriers) in HOLDERS.get(self.prop, ()) else []

    def with_prop(self, prop: str, cues: Sequence[Cue]) -> "TeamComparison":
        """Add the prop that the team carries, and what is wrong with it, whose points come off the score."""
        score = self.score and round(max(self.score - sum(each.points for each in cues), 0), 2)
        # Low arms and a sagging dragon are one thing to say, and the prop says it better.
        kept = [own for own in self.cues if own.kind == "timing" or not any(each.covers(own) for each in cues)]
        return replace(self, prop=prop, score=score, cues=in_calling_order((*kept, *cues)))

    def summary(self, dancers: Sequence[str]) -> Facts:
        """Return what concerns the whole team, ready for JSON."""
        cues = [_cue_record(each) | {"cue": each.called(dancers), "text": each.measured} for each in self.cues]
        return self._record() | {"cues": cues, "notes": self.notes}

    def _record(self) -> Facts:
        wave = self.wave and {"order": self.wave.order, "step": self.wave.step, "meant": self.wave.meant}
        return {key: getattr(self, key) for key in ("standard", *_SCORE_KEYS, "mirrored", "prop")} | {"wave": wave}

    def pack(self) -> bytes:
        """Return the bytes that `unpack` reads."""
        facts = self._record() | {
            "members": [{"role": each.role, "role_name": each.role_name, "lag": each.lag} for each in self.members],
            "cues": [_cue_record(c) | {"advice": to_json(c.advice), "text": to_json(c.measured)} for c in self.cues],
            "notes": list(map(to_json, self.notes)),
        }
        comparisons = {
            f"member_{index}": np.frombuffer(each.comparison.pack(), np.uint8)
            for index, each in enumerate(self.members)
            if each.comparison
        }
        return _ARCHIVE.pack(facts, comparisons | {key: getattr(self, key) for key in _ARRAY_KEYS})

    @staticmethod
    def unpack(source: Path | bytes) -> "TeamComparison":
        """Read what `pack` made."""
        return _ARCHIVE.load(source, _build)


def _cue_record(cue: Cue) -> Facts:
    return {"who": cue.who, "kind": cue.kind, "start": cue.start, "end": cue.end, "points": cue.points}


def _read_cue(record: Facts) -> Cue:
    advice, measured = from_json(record["advice"]), from_json(record["text"])
    return Cue(tuple(record["who"]), record["kind"], advice, measured, record["start"], record["end"], record["points"])


def _build(facts: Facts, arrays: Arrays, version: int) -> TeamComparison:
    def member(index: int, record: Facts) -> Member:
        packed = arrays.get(f"member_{index}")
        comparison = None if packed is None else Comparison.unpack(packed.tobytes())
        return Member(record["role"], record["role_name"], record["lag"], comparison)

    wave = facts["wave"]
    return TeamComparison(
        **{key: facts[key] for key in ("standard", *_SCORE_KEYS, "mirrored", "prop")},
        members=tuple(member(*each) for each in enumerate(facts["members"])),
        cues=tuple(map(_read_cue, facts["cues"])),
        notes=tuple(map(from_json, facts["notes"])),
        wave=Wave(tuple(wave["order"]), wave["step"], wave["meant"]) if wave else None,
        **{key: arrays[key] for key in _ARRAY_KEYS},
    )
