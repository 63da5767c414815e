"""Selects the takes of a sheet that can stand side by side in a trial."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import Refusal
from ..formats.sheet import SheetRow
from ..identity.enrolment import unique_takes
from ..messages import Message
from ..motion.kinematics import Animation
from ..motion.skeleton import JOINTS, SIDES
from ..motion.take import Take
from ..progress import Progress, with_progress
from ..studio.names import name_key
from .stimuli import FPS, on_common_body, tangled_frames

MAX_DANCERS, MAX_TAKES = 300, 3000
_MOST_TANGLED = 0.5
"""The share of a figure's frames that may be doubtful. A tracker's passing slips stay well under it."""
_LIMBS = {f"{side}_{joint}" for side in SIDES for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")}
_EXTREMITIES = {f"{side}_{joint}" for side in SIDES for joint in ("hand", "hand_tip", "thumb", "foot")}


@dataclass(frozen=True, eq=False)
class Performance:
    """A take that a trial can show."""

    take: Take
    animation: Animation
    """The take on the common body."""
    index: int
    """Its place among the takes that were offered."""


def rows_of_one_action(rows: Sequence[SheetRow], action: str = "") -> list[SheetRow]:
    """Return the named takes of `action`, which by default is the one that the most dancers did."""
    actions = defaultdict(list)
    for row in rows:
        if row.dancer and (not action or name_key(row.action) == name_key(action)):
            actions[row.action].append(row)
    chosen: list[SheetRow] = max(actions.values(), key=lambda each: (_dancer_count(each), len(each)), default=[])
    if _dancer_count(chosen) < 2:
        of = Message("'{action}'", action=action) if action else Message("the same action")
        raise Refusal(
            "A trial needs takes of {action} by two or more dancers. Fill in the sheet's dancers and actions.",
            action=of,
        )
    if _dancer_count(chosen) > MAX_DANCERS or len(chosen) > MAX_TAKES:
        raise Refusal(
            "A trial can have up to {dancers} dancers and {takes} takes. Split the sheet.",
            dancers=MAX_DANCERS,
            takes=MAX_TAKES,
        )
    return chosen


def without_takes(takes: Sequence[tuple[SheetRow, Take]], names: Collection[str]) -> list[tuple[SheetRow, Take]]:
    """Leave out takes by their names, their files' names, or "dancer/take". Refuses a name that is unclear."""
    called = [set(map(name_key, (take.name, row.file.name, f"{row.dancer}/{take.name}"))) for row, take in takes]
    for name in names:
        meant = {row.dancer: take for (row, take), each in zip(takes, called, strict=True) if name_key(name) in each}
        if not meant:
            raise Refusal("No take of this trial is called '{name}'. Copy its name from the preview.", name=name)
        if len(meant) > 1:
            words = "Several dancers have a take called '{name}'. Say whose, as in '{example}'."
            raise Refusal(words, name=name, example=f"{min(meant)}/{meant[min(meant)].name}")
    return [take for take, each in zip(takes, called, strict=True) if each.isdisjoint(map(name_key, names))]


def _dancer_count(rows: Sequence[SheetRow]) -> int:
    return len({row.dancer for row in rows})


def select_takes(
    takes: Sequence[tuple[str, Take]], seconds: int, keep_tangled: bool, progress: Progress
) -> tuple[dict[str, list[Performance]], list[str]]:
    """Return each dancer's usable takes, by name, and a message for each take that is left out.

    A take is tangled or not by the part that would be shown, which is at most `seconds` long.
    """
    originals = set(unique_takes(takes))
    complete = [index for index in sorted(originals) if set(takes[index][1].joints) >= _LIMBS]
    # A hand or foot that moves on only some figures would tell which sensor recorded them.
    unshared = {joint for index in complete for joint in _EXTREMITIES - set(takes[index][1].joints)}
    reduced = {index: _without_joints(takes[index][1], unshared) for index in complete}
    animations = {i: on_common_body(reduced[i]) for i in with_progress(complete, progress, "Preparing take")}
    min_frames = np.median([len(animation.pelvis) for animation in animations.values()] or 0) / 2
    long_enough = {index: each for index, each in animations.items() if len(each.pelvis) >= min_frames}
    tangled = set() if keep_tangled else _tangled(long_enough, seconds * FPS)
    performances = defaultdict(list)
    left_out: list[str] = []
    for index, (dancer, take) in enumerate(takes):
        if index not in originals:
            left_out.append(Message("{take}: left out, as a copy of another take.", take=take.name))
        elif index not in animations:
            left_out.append(Message("{take}: left out, because an arm or a leg was never tracked.", take=take.name))
        elif index not in long_enough:
            left_out.append(
                Message("{take}: left out, because it is under half as long as most takes.", take=take.name)
            )
        elif index in tangled:
            left_out.append(Message("{take}: left out, because its figure is tangled.", take=take.name))
        else:
            performances[dancer].append(Performance(reduced[index], animations[index], index))
    if len(performances) < 2:
        raise Refusal("Fewer than two dancers have a usable take. Record them again. {cause}", cause=left_out[0])
    for dancer in sorted({dancer for dancer, _ in takes} - performances.keys()):
        left_out.append(Message("{name} has no usable take, and is not in the trial.", name=dancer))
    return dict(sorted(performances.items())), left_out


def _tangled(animations: dict[int, Animation], most_frames: int) -> set[int]:
    marks = {
        i: tangled_frames(each.at(np.arange(min(len(each.pelvis), most_frames)))) for i, each in animations.items()
    }
    tangled: set[int] = set()
    # All are trimmed to the shortest, so leaving one out can bring more of the others into view.
    while kept := {index: each for index, each in marks.items() if index not in tangled}:
        frames = min(map(len, kept.values()))
        if not (more := {index for index, each in kept.items() if each[:frames].mean() > _MOST_TANGLED}):
            break
        tangled |= more
    return tangled


def _without_joints(take: Take, joints: set[str]) -> Take:
    dropped = np.isin(JOINTS, list(joints))
    positions = np.where(dropped[:, None], np.nan, take.positions)
    return replace(take, positions=positions, confidence=np.where(dropped, 0, take.confidence))
