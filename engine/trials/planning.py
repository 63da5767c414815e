"""Plans a trial from a sheet's takes."""

import hashlib
import re
import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..compare.average import average_take
from ..errors import Refusal
from ..formats.sheet import SheetRow
from ..ledger import digest_of
from ..messages import Message
from ..motion.kinematics import Animation
from ..motion.take import Take
from ..progress import Progress, silent, subprogress, with_progress
from ..reports.provenance import file_hash
from ..sample import choreography, perform, sample_dancer
from ..version import version
from .classifier import dancer_probabilities, figure_features
from .folder import Trial
from .lineups import Lineup, assign_places, make_lineups, round_order
from .plan import EVERYONE, PRACTICE, Participant, Plan, Round, Stimulus
from .posture import with_common_posture
from .power import describe_sample, plan_sample
from .protocol import CONTROLS, Protocol
from .selection import Performance, select_takes, without_takes
from .stimuli import FPS, figure_extent, fit_to_cell, on_common_body, pack_stimulus
from .view import choose_stills

_PRACTICE_DANCE = "Hip-hop phrase"


@dataclass(frozen=True, eq=False)
class _Figure:
    """A fitted figure, with the takes behind it and the classifier's features."""

    key: str
    """Empty if it is never shown."""
    takes: list[Take]
    features: np.ndarray


@dataclass
class _StimulusBatch:
    """The stimuli made so far, all of one length."""

    frames: int
    look: str
    rows: list[SheetRow]
    """Of the takes that were offered."""
    stimuli: dict[str, Stimulus] = field(default_factory=dict)
    packed: dict[str, bytes] = field(default_factory=dict)
    extent: np.ndarray = field(default_factory=lambda: np.zeros(2))

    def add(self, code: str, sources: list[Performance], animation: Animation, shown: bool = True) -> _Figure:
        """Fit a figure to its cell, and keep it as a stimulus if it will be shown."""
        animation, takes, key = fit_to_cell(animation, self.frames), [each.take for each in sources], ""
        if shown:
            packed = pack_stimulus(animation)
            digest = hashlib.sha256(packed).hexdigest()
            key = hashlib.sha256(f"{code}{digest}".encode()).hexdigest()[:12]
            rows = [self.rows[each.index] for each in sources if code]
            ids = [row.take_id for row in rows if row.take_id]
            recordings = [_input_hash(row, take) for row, take in zip(rows, takes, strict=False)]
            self.stimuli[key] = Stimulus(code, [take.name for take in takes], digest, ids, recordings)
            self.packed[key] = packed
            self.extent = np.maximum(self.extent, figure_extent(animation, self.look))
        return _Figure(key, takes, figure_features(animation, self.look))


def _input_hash(row: SheetRow, take: Take) -> str:
    """Hash a take's file; or only its movement if that is a video, since a trial keeps no link to anybody's footage."""
    is_file = row.file.name and row.file.exists() and not take.footage
    return file_hash(row.file) if is_file else digest_of(take.positions.tobytes())


def plan_trial(
    trial: Trial,
    takes: Sequence[tuple[SheetRow, Take]],
    protocol: Protocol,
    seed: int | None = None,
    leave_out: Collection[str] = (),
    keep_tangled: bool = False,
    reading: Mapping[str, object] | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Plan and store a trial from named takes of one action. Returns a message for each take that was left out.

    `reading` has the options with which the takes were read, for the record.
    """
    trial.require_unanswered()
    seed = secrets.randbelow(2**31) if seed is None else seed
    if seed < 0:
        raise Refusal("The seed cannot be {seed}. Choose a whole number from 0 up.", seed=seed)
    random = np.random.default_rng(seed)
    offered, takes = takes, without_takes(takes, leave_out)
    named = [(row.dancer, take) for row, take in takes]
    by_name, left_out = select_takes(named, protocol.seconds, keep_tangled, subprogress(progress, 0, 0.2))
    names = _assign_codes(list(by_name), random)
    performances = {code: by_name[name] for code, name in names.items()}
    experience = {row.dancer: row.experience for row, _ in takes if row.experience is not None}
    lineups = make_lineups({code: experience.get(name) for code, name in names.items()}, protocol.figures, random)
    protocol, notes = _adapt_protocol(protocol, performances, lineups)

    averages = _averages(performances, protocol, subprogress(progress, 0.2, 0.6))
    animations = [each.animation for own in performances.values() for each in own] + list(averages.values())
    frames = min(protocol.seconds * FPS, *(len(each.pelvis) for each in animations))
    batch = _StimulusBatch(frames, protocol.look, [row for row, _ in takes])
    made = _make_figures(batch, performances, averages, protocol, subprogress(progress, 0.6, 0.95))
    notes += _cuts(offered, performances, frames)
    practice = _practice_rounds(batch, min(protocol.figures, len(names))) if protocol.practice else []
    dancers, people = dict[str, Participant](), {row.dancer: row.person_id for row, _ in takes}
    for number, lineup in enumerate(lineups):
        for code, rounds in _rounds(lineup, made, protocol, len(dancers), random).items():
            dancers[code] = Participant(names[code], lineup.group, number + 1, practice + rounds, people[names[code]])
    extent, action = batch.extent.round(2).tolist(), takes[0][0].action
    dancers = dict(sorted(dancers.items()))
    stills, sample = (
        choose_stills(frames, random),
        plan_sample(protocol, len(dancers), [len(each.members) for each in lineups]),
    )
    notes += describe_sample(protocol, len(dancers), sample)
    made_with = {"planned by": f"Choreoscope {version()}", "keep_tangled": keep_tangled, **(reading or {})}
    plan = Plan(seed, protocol, action, frames, extent, dancers, batch.stimuli, notes, [], stills, sample, made_with)
    trial.create(plan, batch.packed)
    return left_out


def _assign_codes(names: Sequence[str], random: np.random.Generator) -> dict[str, str]:
    """Name the dancers P01, P02 and so on at random; or PX01, where the class already goes by codes like those."""
    prefix, digits = "P", max(2, len(str(len(names))))
    while any(re.fullmatch(rf"{prefix}\d+", name, re.IGNORECASE) for name in names):
        prefix += "X"
    order = random.permutation(len(names))
    return {f"{prefix}{number:0{digits}}": names[index] for number, index in enumerate(order, 1)}


def _adapt_protocol(
    protocol: Protocol, performances: Mapping[str, list[Performance]], lineups: Sequence[Lineup]
) -> tuple[Protocol, list[str]]:
    """Return as much of the protocol as this class allows, and a note on each difference."""
    counts = [len(own) for own in performances.values()]
    dancers, rounds = len(counts), protocol.rounds
    figures = min(protocol.figures, dancers)
    notes: list[str] = []
    if lineups[0].group == EVERYONE:
        notes.append(Message("There is one group: two need the years of experience of four dancers, not all alike."))
    if dancers < protocol.figures:
        notes.append(
            Message(
                "The class has {dancers} dancers, so a round shows {figures} figures.", dancers=dancers, figures=figures
            )
        )
    if (ranks := protocol.ranks(figures)) < len(protocol.points):
        notes.append(Message("Of {figures} figures, participants rank {ranks}.", figures=figures, ranks=ranks))
    if "average" in protocol.conditions and max(counts) == 1:
        if protocol.conditions == ("average",):
            raise Refusal("Nobody has two takes to average. Record more takes, or show single takes.")
        protocol = replace(protocol, conditions=tuple(each for each in protocol.conditions if each != "average"))
        notes.append(Message("There are no rounds with averages, because nobody has two takes."))
    if protocol.participants > dancers:
        notes.append(Message("The class has only {dancers} dancers to take part.", dancers=dancers))
    if few := sum(count < rounds for count in counts):
        notes.append(
            Message(
                "Some takes are shown again: {few} of {dancers} dancers have fewer than {rounds}.",
                few=few,
                dancers=dancers,
                rounds=rounds,
            )
        )
    return protocol, notes


def _cuts(
    offered: Sequence[tuple[SheetRow, Take]], performances: Mapping[str, list[Performance]], frames: int
) -> list[str]:
    """Say how many takes and dancers were left out, and how much of the rest is not shown."""
    lengths = np.array([len(each.animation.pelvis) for own in performances.values() for each in own])
    notes: list[str] = [
        Message(
            "Every figure dances for {seconds:.1f} s. That cuts {usual:.0%} off the end of the median take, and "
            "{most:.0%} off the longest.",
            seconds=frames / FPS,
            usual=1 - frames / float(np.median(lengths)),
            most=1 - frames / int(lengths.max()),
        )
    ]
    if lost := len(offered) - len(lengths):
        words = "Left out: {lost} of {takes} takes, and {gone} of {dancers} dancers."
        dancers = len({row.dancer for row, _ in offered})
        notes.append(Message(words, lost=lost, takes=len(offered), gone=dancers - len(performances), dancers=dancers))
    return notes


def _make_figures(
    batch: _StimulusBatch,
    performances: Mapping[str, list[Performance]],
    averages: Mapping[str, Animation],
    protocol: Protocol,
    progress: Progress,
) -> dict[str, dict[str, list[_Figure]]]:
    """Make each dancer's figures, by condition. The controls have none of their own, and show the single takes."""
    kinds = {"single": {each: each.animation for own in performances.values() for each in own}}
    if "posture-free" in protocol.conditions:
        trimmed = [each.at(np.arange(batch.frames)) for each in kinds["single"].values()]
        kinds["posture-free"] = dict(zip(kinds["single"], with_common_posture(trimmed), strict=True))
    shown = {"single" if each in CONTROLS else each for each in protocol.conditions}
    made: dict[str, dict[str, list[_Figure]]] = {kind: {} for kind in (*kinds, "average")}
    for code in with_progress(list(performances), progress, "Making the figures of dancer"):
        own = performances[code]
        for kind, animations in kinds.items():
            count = protocol.rounds if kind in shown else 0
            made[kind][code] = [batch.add(code, [each], animations[each], i < count) for i, each in enumerate(own)]
        if code in averages:
            made["average"][code] = [batch.add(code, own[: protocol.average_of], averages[code])]
    return made


def _averages(
    performances: Mapping[str, list[Performance]], protocol: Protocol, progress: Progress
) -> dict[str, Animation]:
    codes = list(performances) if "average" in protocol.conditions else []
    return {
        code: on_common_body(average_take([each.take for each in performances[code][: protocol.average_of]], code))
        for code in with_progress(codes, progress, "Averaging dancer")
    }


def _practice_rounds(batch: _StimulusBatch, figures: int) -> list[Round]:
    """Make a round of synthetic dancers, so that practice gives nobody a first look at the class."""
    takes = (perform(choreography(_PRACTICE_DANCE), sample_dancer(number)) for number in range(figures))
    performances = (Performance(take, on_common_body(take), -1) for take in takes)
    return [Round(PRACTICE, [batch.add("", [each], each.animation).key for each in performances], [])]


def _rounds(
    lineup: Lineup,
    made: Mapping[str, Mapping[str, list[_Figure]]],
    protocol: Protocol,
    first_participant: int,
    random: np.random.Generator,
) -> dict[str, list[Round]]:
    """Make each member's rounds. All show every dancer of the line-up once, so that nobody grows more familiar."""
    screens = {}
    for condition in protocol.conditions:
        pool, learnt = made.get(condition, made["single"]), made[condition if condition == "posture-free" else "single"]
        for take in range(protocol.rounds):
            figures = {code: pool[code][take % len(pool[code])] for code in lineup.members + lineup.fillers}
            screens[condition, take] = figures, {} if condition in CONTROLS else _classify(figures, learnt)
    rounds: dict[str, list[Round]] = {code: [] for code in lineup.members}
    orders = assign_places(lineup, len(screens), random)
    for participant, code in enumerate(sorted(lineup.members), first_participant):
        for (condition, take), places in zip(round_order(protocol, participant, random), orders[code], strict=True):
            figures, probabilities = screens[condition, take]
            ranking = sorted(places, key=probabilities[code].__getitem__, reverse=True) if probabilities else []
            keys = {dancer: figure.key for dancer, figure in figures.items()}
            rounds[code].append(Round(condition, [keys[each] for each in places], [keys[each] for each in ranking]))
    return rounds


def _classify(figures: Mapping[str, _Figure], singles: Mapping[str, list[_Figure]]) -> dict[str, dict[str, float]]:
    unseen = {
        code: [each.features for each in singles[code] if each.takes[0] not in figure.takes]
        for code, figure in figures.items()
    }
    return dancer_probabilities(unseen, {code: figure.features for code, figure in figures.items()})
