"""A trained network: assessing a take, and the file that it is kept in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from ..motion.series import sampled
from ..motion.take import Take
from ..storage import Archive, Arrays, Facts
from .architecture import Batch, HgcnAttention
from .assessment import Assessment
from .clips import clip_of
from .presets import PRESETS
from .routines import RoutineGraph

_ARCHIVE = Archive("network", 1)


@dataclass(frozen=True, eq=False)
class Network:
    layers: HgcnAttention
    preset: str
    actions: list[str]
    frames: int
    scale: tuple[float, float]
    graded: bool
    routines: RoutineGraph
    curves: list[dict[str, float]]

    def assess(self, take: Take, after: Sequence[str] = ()) -> Assessment:
        """`after` names the actions danced before this take, which sharpens `next_action`."""
        clip = clip_of(take, self.frames)
        with torch.inference_mode():
            logits, losses = self.layers(Batch.of([clip]))
        action = self.actions[int(logits.argmax())]
        lost = torch.sigmoid(losses[0, ..., int(self.graded)]).numpy() * clip.seen + 1e-9
        lost = sampled(lost, (np.arange(len(take)) + 0.5) / len(take) * len(lost) - 0.5)
        low, high = self.scale
        over_time = low + (high - low) * np.exp(-lost.sum(axis=1) / 3)
        return Assessment(
            action,
            float(over_time.mean()),
            float(over_time.std()),
            bool(logits.softmax(dim=1).max() > 0.5),
            self.routines.next_action([*after, action]),
            over_time,
            lost / lost.mean(),
        )

    def save(self, path: Path) -> None:
        facts = {name: getattr(self, name) for name in ("preset", "actions", "frames", "scale", "graded", "curves")}
        weights = {name: value.numpy() for name, value in self.layers.state_dict().items()}
        _ARCHIVE.save(path, facts | {"routines": self.routines.routines}, weights)

    @staticmethod
    def load(path: Path) -> "Network":
        def build(facts: Facts, arrays: Arrays) -> Network:
            layers = HgcnAttention(PRESETS[facts["preset"]], len(facts["actions"]))
            layers.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
            return Network(layers.eval(), **facts | {"routines": RoutineGraph(facts["routines"])})

        return _ARCHIVE.load(path, build)
