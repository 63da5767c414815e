"""Which of a sheet's takes can stand side by side in a trial."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import Refusal
from ..formats.sheet import SheetRow
from ..identity.enrolment import unique_takes
from ..motion.kinematics import Animation
from ..motion.skeleton import JOINTS, SIDES
from ..motion.take import Take
from ..progress import Progress, with_progress
from ..studio.names import plain
from .stimuli import on_common_body

MOST_DANCERS, MOST_TAKES = 300, 3000
_LIMBS = {f"{side}_{joint}" for side in SIDES for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")}
_EXTREMITIES = {f"{side}_{joint}" for side in SIDES for joint in ("hand", "hand_tip", "thumb", "foot")}


@dataclass(frozen=True, eq=False)
class Performance:
    take: Take
    animation: Animation
    """On the common body."""


def rows_of_one_action(rows: Sequence[SheetRow], action: str = "") -> list[SheetRow]:
    """The named takes of `action`, which by default is the one that the most dancers did."""
    actions = defaultdict(list)
    for row in rows:
        if row.dancer and (not action or plain(row.action) == plain(action)):
            actions[row.action].append(row)
    chosen: list[SheetRow] = max(actions.values(), key=lambda each: (_count(each), len(each)), default=[])
    if _count(chosen) < 2:
        of = f"'{action}'" if action else "the same action"
        raise Refusal(f"A trial needs takes of {of} by two or more dancers. Fill in the sheet's dancers and actions.")
    if _count(chosen) > MOST_DANCERS or len(chosen) > MOST_TAKES:
        raise Refusal(f"A trial can have up to {MOST_DANCERS} dancers and {MOST_TAKES} takes. Split the sheet.")
    return chosen


def _count(rows: Sequence[SheetRow]) -> int:
    return len({row.dancer for row in rows})


def cast(takes: Sequence[tuple[str, Take]], progress: Progress) -> tuple[dict[str, list[Performance]], list[str]]:
    """Each dancer's usable takes, by name, and a message for each take that is left out."""
    originals = set(unique_takes(takes))
    whole = [index for index in sorted(originals) if set(takes[index][1].joints) >= _LIMBS]
    # A hand or foot that moves on only some figures would tell which sensor recorded them.
    rare = {joint for index in whole for joint in _EXTREMITIES - set(takes[index][1].joints)}
    alike = {index: _without(takes[index][1], rare) for index in whole}
    animations = {index: on_common_body(alike[index]) for index in with_progress(whole, progress, "Preparing take")}
    shortest = np.median([len(animation.pelvis) for animation in animations.values()] or 0) / 2
    performances, left_out = defaultdict(list), []
    for index, (dancer, take) in enumerate(takes):
        if index not in originals:
            left_out.append(f"{take.name}: left out, as a copy of another take.")
        elif index not in animations:
            left_out.append(f"{take.name}: left out, because an arm or a leg was never tracked.")
        elif len(animations[index].pelvis) < shortest:
            left_out.append(f"{take.name}: left out, because it is under half as long as most takes.")
        else:
            performances[dancer].append(Performance(alike[index], animations[index]))
    if len(performances) < 2:
        raise Refusal(f"Fewer than two dancers have a usable take. Record them again. {left_out[0]}")
    return dict(sorted(performances.items())), left_out


def _without(take: Take, joints: set[str]) -> Take:
    gone = np.isin(JOINTS, list(joints))
    return replace(take, positions=np.where(gone[:, None], np.nan, take.positions), confidence=take.confidence * ~gone)
