"""A trained network: assessing a take, and the file that it is kept in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import Refusal
from ..motion.segments import MIRRORED_SEGMENTS
from ..motion.series import interpolate_at
from ..motion.take import Take
from ..storage import Archive, Arrays, Facts
from .assessment import Assessment
from .data.clips import CLIP_FRAMES, Clip, clip_of
from .data.dataset import MOST_ACTIONS
from .data.novelty import Repertoire
from .nn.architecture import Architecture, version_1_architecture
from .nn.hgcn import FAULT, GRADE, Batch, Layers, grade_of
from .rocket.ridge_heads import Readout
from .routines import RoutineGraph

_ARCHIVE = Archive("network", 2)
_EVIDENCE_IN_LOGITS = 3.0
_ENOUGH_MARKS = 10
"""With fewer of the teacher's scores for an action, the filter bank has less say in its grade."""
_GUESS_ERROR = 0.3


@dataclass(frozen=True)
class Schooling:
    """What a network was taught, and how."""

    frames: int
    seen: list[bool]
    """The segments that were tracked in training."""
    actions: list[str]
    marks: list[int]
    """How many of the teacher's scores each action had."""
    scale: tuple[float, float]
    errors: tuple[float, float]
    """The typical error of a grade of 0 and of a grade of 1."""
    curves: list[dict[str, float]]
    bank_share: float
    """The filter bank's say in the result. The learnt layers have the rest."""

    @property
    def graded(self) -> bool:
        return any(self.marks)


@dataclass(frozen=True, eq=False)
class Network:
    schooling: Schooling
    layers: Layers
    readout: Readout
    repertoire: Repertoire
    routines: RoutineGraph

    @property
    def actions(self) -> list[str]:
        return self.schooling.actions

    @property
    def curves(self) -> list[dict[str, float]]:
        """Each epoch's number and mean losses."""
        return self.schooling.curves

    def with_bank_share(self, share: float) -> "Network":
        """0 leaves the learnt layers alone, and 1 the filter bank."""
        return replace(self, schooling=replace(self.schooling, bank_share=share))

    def assess(self, take: Take, after: Sequence[str] = ()) -> Assessment:
        """`after` names the actions danced before this take, which sharpens `next_action`."""
        clip, mirrored, strangeness = self.read(take)
        action, grade, lost = self.judge(clip)
        lost = interpolate_at(lost, (np.arange(len(take)) + 0.5) * len(lost) / len(take) - 0.5)
        attention = (lost[:, MIRRORED_SEGMENTS] if mirrored else lost) / lost.mean()
        low, high = self.schooling.scale
        error = float(np.interp(grade, (0, 1), self.schooling.errors))
        if strangeness > 1:
            error = max(2 * error, _GUESS_ERROR)
        return Assessment(
            action=self.actions[action],
            score=low + (high - low) * grade,
            uncertainty=(high - low) * error,
            familiar=strangeness <= 1,
            next_action=self.routines.next_action([*after, self.actions[action]]),
            scores_over_time=low + (high - low) * grade ** attention.mean(axis=1),
            attention=attention,
            mirrored=mirrored,
        )

    def read(self, take: Take) -> tuple[Clip, bool, float]:
        """The clip to judge, whether that is the take's mirror image, and how strange it is: above 1 is unfamiliar."""
        clip = clip_of(take, self.schooling.frames).hiding(~np.array(self.schooling.seen))
        if not clip.seen.any():
            raise Refusal(f"{take.name}: it tracks no part of the body that the network knows. Record the whole body.")
        mirrored, strangeness = self.repertoire.place(clip)
        return clip.mirrored() if mirrored else clip, mirrored, strangeness

    @torch.inference_mode()
    def judge(self, clip: Clip) -> tuple[int, float, np.ndarray]:
        """The action, the grade from 0 to 1, and how its shortfall is shared over (steps, segments)."""
        batch, evidence = Batch.of([clip]), torch.zeros(len(self.actions))
        if bank_share := self.schooling.bank_share:
            summaries = self.readout.bank(batch)[0]
            evidence = bank_share * _EVIDENCE_IN_LOGITS * self.readout.actions(batch, summaries)

        def choose(logits: Tensor) -> Tensor:
            return ((1 - bank_share) * logits + evidence).argmax(dim=1)

        logits, maps = self.layers(batch, choose)
        action, maps = int(choose(logits)), (torch.sigmoid(maps[0]) + 1e-6) * batch.seen[0, :, None]
        lost = maps[..., GRADE if self.schooling.graded else FAULT]
        grade = float(grade_of(lost))
        lost = lost / lost.sum() * (1 - grade)
        if share := bank_share * min(self.schooling.marks[action] / _ENOUGH_MARKS, 1):
            bank_grade, gains = self.readout.grade(summaries, action)
            # The bank says how much each segment cost, and the decoder says when.
            when = nn.functional.normalize(maps[..., FAULT], p=1, dim=0)
            lost = torch.lerp(lost, when * torch.relu(-gains), share)
            grade = float(np.clip(grade + share * (bank_grade - grade), 0, 1))
        return action, grade, lost.numpy().astype(float) + 1e-12 * clip.seen

    def save(self, path: Path) -> None:
        facts = {
            "architecture": self.layers.architecture.to_json(),
            "frames": self.schooling.frames,
            "seen": self.schooling.seen,
            "actions": self.schooling.actions,
            "marks": self.schooling.marks,
            "scale": self.schooling.scale,
            "errors": self.schooling.errors,
            "curves": self.schooling.curves,
            "bank_share": self.schooling.bank_share,
            "routines": self.routines.routines,
            "limit": self.repertoire.limit,
        }
        weights = _weights(self.layers, self.readout).state_dict()
        arrays = {name: value.numpy() for name, value in weights.items()} | {"outlines": self.repertoire.outlines}
        _ARCHIVE.save(path, facts, arrays)

    @staticmethod
    def load(path: Path) -> "Network":
        return _ARCHIVE.load(path, _built)


def _weights(layers: Layers, readout: Readout) -> nn.Module:
    return nn.ModuleDict({"layers": layers, "readout": readout})


def _built(facts: Facts, arrays: Arrays, version: int) -> Network:
    if version == 1:
        facts |= facts["schooling"]
        facts["architecture"] = version_1_architecture(facts["preset"], facts["design"])
    (low, high), (worst_error, best_error) = facts["scale"], facts["errors"]
    schooling = Schooling(
        frames=facts["frames"],
        seen=facts["seen"],
        actions=facts["actions"],
        marks=facts["marks"],
        scale=(low, high),
        errors=(worst_error, best_error),
        curves=facts["curves"],
        bank_share=facts["bank_share"],
    )
    actions = len(schooling.actions)
    if schooling.frames not in CLIP_FRAMES or not 0 < actions == len(schooling.marks) <= MOST_ACTIONS:
        raise ValueError("No network has these sizes.")
    numbers = (
        *arrays.values(),
        [*schooling.scale, *schooling.errors, schooling.bank_share, facts["limit"], *schooling.marks],
    )
    if not all(np.isfinite(array).all() for array in numbers):
        raise ValueError("A number is missing.")
    repertoire = Repertoire(arrays.pop("outlines"), facts["limit"])
    repertoire.place(Clip.standing(schooling.frames).hiding(~np.array(schooling.seen)))
    layers = Layers(Architecture.from_json(facts["architecture"]), actions, schooling.frames).eval()
    readout = Readout(schooling.frames, actions, schooling.graded)
    try:
        _weights(layers, readout).load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    except RuntimeError as error:
        raise ValueError("The weights do not fit the layers.") from error
    return Network(schooling, layers, readout, repertoire, RoutineGraph(facts["routines"]))
