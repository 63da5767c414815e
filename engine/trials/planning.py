"""From a sheet's takes to a trial that is ready to run."""

import hashlib
import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..compare.average import average_take
from ..errors import Refusal
from ..formats.sheet import SheetRow
from ..motion.kinematics import Animation
from ..motion.take import Take
from ..progress import Progress, silent, subprogress, with_progress
from ..sample import choreography, perform, sample_dancer
from .classifier import features_of, likenesses
from .folder import Trial
from .lineups import Lineup, make_lineups, running_order, seatings
from .plan import EVERYONE, PRACTICE, Dancer, Plan, Round, Stimulus
from .protocol import CONTROLS, Protocol
from .selection import Performance, cast
from .stimuli import FPS, in_cell, on_common_body, pack_stimulus, reach_of

_PRACTISED = "Hip-hop phrase"


@dataclass(frozen=True, eq=False)
class _Figure:
    key: str
    """Empty if it is never shown."""
    takes: list[Take]
    features: np.ndarray


@dataclass
class _Store:
    """The stimuli made so far, all of one length."""

    frames: int
    look: str
    stimuli: dict[str, Stimulus] = field(default_factory=dict)
    packed: dict[str, bytes] = field(default_factory=dict)
    reach: np.ndarray = field(default_factory=lambda: np.zeros(2))

    def figure(self, code: str, takes: list[Take], animation: Animation, shown: bool = True) -> _Figure:
        animation, key = in_cell(animation, self.frames), ""
        if shown:
            packed = pack_stimulus(animation)
            digest = hashlib.sha256(packed).hexdigest()
            key = hashlib.sha256(f"{code}{digest}".encode()).hexdigest()[:12]
            self.stimuli[key], self.packed[key] = Stimulus(code, [take.name for take in takes], digest), packed
            self.reach = np.maximum(self.reach, reach_of(animation, self.look))
        return _Figure(key, takes, features_of(animation, self.look))


def plan_trial(
    trial: Trial,
    takes: Sequence[tuple[SheetRow, Take]],
    protocol: Protocol,
    seed: int | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Plan and store it, from named takes of one action. Returns a message for each take that was left out."""
    trial.require_unanswered()
    seed = secrets.randbelow(2**31) if seed is None else seed
    if seed < 0:
        raise Refusal(f"The seed cannot be {seed}. Choose a whole number from 0 up.")
    random = np.random.default_rng(seed)
    by_name, left_out = cast([(row.dancer, take) for row, take in takes], subprogress(progress, 0, 0.2))
    names = _coded(list(by_name), random)
    performances = {code: by_name[name] for code, name in names.items()}
    experience = {row.dancer: row.experience for row, _ in takes if row.experience is not None}
    lineups = make_lineups({code: experience.get(name) for code, name in names.items()}, protocol.figures, random)
    protocol, notes = _adapted(protocol, performances, lineups)

    averages = _averages(performances, protocol, subprogress(progress, 0.2, 0.6))
    animations = [each.animation for own in performances.values() for each in own] + list(averages.values())
    store = _Store(min(protocol.seconds * FPS, *(len(each.pelvis) for each in animations)), protocol.look)
    shown = protocol.rounds if protocol.conditions != ("average",) else 0
    singles = {
        code: [store.figure(code, [each.take], each.animation, i < shown) for i, each in enumerate(performances[code])]
        for code in with_progress(list(names), subprogress(progress, 0.6, 0.95), "Making the figures of dancer")
    }
    averaged = {
        code: store.figure(code, [each.take for each in performances[code][: protocol.average_of]], average)
        for code, average in averages.items()
    }
    practice = _practice(store, min(protocol.figures, len(names))) if protocol.practice else []
    dancers: dict[str, Dancer] = {}
    for number, lineup in enumerate(lineups):
        for code, rounds in _rounds(lineup, singles, averaged, protocol, len(dancers), random).items():
            dancers[code] = Dancer(names[code], lineup.group, number + 1, practice + rounds)
    reach, action = store.reach.round(2).tolist(), takes[0][0].action
    plan = Plan(seed, protocol, action, store.frames, reach, dict(sorted(dancers.items())), store.stimuli, notes, [])
    trial.begin(plan, store.packed)
    return left_out


def _coded(names: Sequence[str], random: np.random.Generator) -> dict[str, str]:
    """P01, P02 and so on, in a random order; or PX01, where the class already goes by codes like those."""
    prefix, digits = "P", max(2, len(str(len(names))))
    while any(re.fullmatch(rf"{prefix}\d+", name, re.IGNORECASE) for name in names):
        prefix += "X"
    order = random.permutation(len(names))
    return {f"{prefix}{number:0{digits}}": names[index] for number, index in enumerate(order, 1)}


def _adapted(
    protocol: Protocol, performances: Mapping[str, list[Performance]], lineups: Sequence[Lineup]
) -> tuple[Protocol, list[str]]:
    """As much of the protocol as this class allows, and what differs."""
    counts, notes = [len(own) for own in performances.values()], []
    figures = min(protocol.figures, len(counts))
    if lineups[0].group == EVERYONE:
        notes.append("There is one group: two need the years of experience of four dancers, not all alike.")
    if figures < protocol.figures:
        notes.append(f"The class has {figures} dancers, so a round shows {figures} figures.")
    if (ranks := protocol.ranks(figures)) < len(protocol.points):
        notes.append(f"Of {figures} figures, participants rank {ranks}.")
    if "average" in protocol.conditions and max(counts) == 1:
        if protocol.conditions == ("average",):
            raise Refusal("Nobody has two takes to average. Record more takes, or show single takes.")
        protocol = replace(protocol, conditions=tuple(each for each in protocol.conditions if each != "average"))
        notes.append("There are no rounds with averages, because nobody has two takes.")
    if few := sum(count < protocol.rounds for count in counts):
        notes.append(f"Some takes are shown again: {few} of {len(counts)} dancers have fewer than {protocol.rounds}.")
    return protocol, notes


def _averages(
    performances: Mapping[str, list[Performance]], protocol: Protocol, progress: Progress
) -> dict[str, Animation]:
    codes = list(performances) if "average" in protocol.conditions else []
    return {
        code: on_common_body(average_take([each.take for each in performances[code][: protocol.average_of]], code))
        for code in with_progress(codes, progress, "Averaging dancer")
    }


def _practice(store: _Store, figures: int) -> list[Round]:
    """Synthetic dancers, so that it gives nobody a first look at the class."""
    takes = (perform(choreography(_PRACTISED), sample_dancer(number)) for number in range(figures))
    return [Round(PRACTICE, [store.figure("", [take], on_common_body(take)).key for take in takes], [])]


def _rounds(
    lineup: Lineup,
    singles: Mapping[str, list[_Figure]],
    averaged: Mapping[str, _Figure],
    protocol: Protocol,
    first_turn: int,
    random: np.random.Generator,
) -> dict[str, list[Round]]:
    """Every round shows each dancer of the line-up once, so the participant is no more familiar than the rest."""
    screens = {}
    for condition in protocol.conditions:
        for take in range(protocol.rounds):
            figures = {
                code: averaged[code] if condition == "average" else singles[code][take % len(singles[code])]
                for code in lineup.members + lineup.guests
            }
            screens[condition, take] = figures, {} if condition in CONTROLS else _classified(figures, singles)
    rounds: dict[str, list[Round]] = {code: [] for code in lineup.members}
    seated = seatings(lineup, len(screens), random)
    for turn, code in enumerate(sorted(lineup.members), first_turn):
        for (condition, take), places in zip(running_order(protocol, turn, random), seated[code], strict=True):
            figures, likeness = screens[condition, take]
            ranking = sorted(places, key=likeness[code].__getitem__, reverse=True) if likeness else []
            rounds[code].append(
                Round(condition, *([figures[each].key for each in order] for order in (places, ranking)))
            )
    return rounds


def _classified(figures: Mapping[str, _Figure], singles: Mapping[str, list[_Figure]]) -> dict[str, dict[str, float]]:
    unseen = {
        code: [each.features for each in singles[code] if each.takes[0] not in figure.takes]
        for code, figure in figures.items()
    }
    return likenesses(unseen, {code: figure.features for code, figure in figures.items()})
