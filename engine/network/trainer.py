"""Gradient descent on the layers: the losses, the schedule and the epochs."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .data.clips import CLIP_FRAMES
from .data.dataset import Exercises, Syllabus
from .nn.architecture import Architecture
from .nn.hgcn import FAULT, GRADE, Batch, Layers, grade_of
from .nn.muon import Muon
from .presets import Design, Preset

_FAULT_WEIGHT, _GRADE_WEIGHT = 20.0, 8.0
_DISTRUST = 5
_LONGEST_GRADIENT = 2.0
_SMALLEST_MATRIX = 24
_TAKES_PER_BATCH = 7


def rate_at(preset: Preset, share: float) -> float:
    """The learning rate when this share of the training is done."""
    epoch = share * preset.epochs
    decay = 0.1 ** sum(epoch >= at for at in preset.decays) if preset.decays else 1 - share
    return preset.rate * min(epoch / preset.warm_up, 1) * decay


def losses(layers: Layers, exercises: Exercises, syllabus: Syllabus) -> dict[str, Tensor]:
    device = next(layers.parameters()).device
    actions, faults, sound, grades, usable = (torch.as_tensor(array, device=device) for array in exercises[1:])
    batch = Batch.of(exercises.clips, device)
    logits, maps = layers(batch, lambda _: actions, usable)
    seen = batch.seen[:, None]
    counted = seen * sound[:, None, None]
    # A large fault can turn one action into another, so such a clip says little about what its action looks like.
    trust = grade_of(faults) ** _DISTRUST
    mistaken = functional.cross_entropy(logits, actions.long(), label_smoothing=0.1, reduction="none")
    parts = {
        "action": (2 if syllabus.stresses_actions else 1) * (trust * mistaken).sum() / trust.sum(),
        "fault": _FAULT_WEIGHT * functional.binary_cross_entropy_with_logits(maps[..., FAULT], faults, counted),
    }
    if syllabus.graded:
        given = grade_of(torch.sigmoid(maps[..., GRADE]) * seen)
        parts["grade"] = _GRADE_WEIGHT * functional.mse_loss(given, grades * grade_of(faults))
    return {"loss": torch.stack(list(parts.values())).sum()} | parts


def _optimisers(layers: Layers, preset: Preset) -> list[torch.optim.Optimizer]:
    decay = preset.weight_decay
    if preset.optimiser == "sgd":
        return [torch.optim.SGD(layers.parameters(), preset.rate, momentum=0.9, nesterov=True, weight_decay=decay)]
    matrices = [
        module.weight
        for module in layers.modules()
        if isinstance(module, nn.Linear | nn.Conv2d)
        and min(module.weight.shape[:2]) >= _SMALLEST_MATRIX
        and module is not layers.decoder.action
    ]
    others = [weights for weights in layers.parameters() if not any(weights is matrix for matrix in matrices)]
    return [Muon(matrices, decay), torch.optim.AdamW(others, weight_decay=decay, fused=True)]


@dataclass(eq=False)
class Descent:
    syllabus: Syllabus
    preset: Preset
    design: Design
    seed: int
    effort: float

    def __post_init__(self) -> None:
        preset = self.preset
        architecture = Architecture(preset.widths, preset.dilations, preset.temporal_kernel, self.design)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.seed)
            self.layers = Layers(architecture, len(self.syllabus.action_names), self.syllabus.frames)
        if reference := self.layers.reference:
            for action, standards in enumerate(self.syllabus.standards):
                reference.remember(action, [self.syllabus.clips[index].directions for index in standards])
        self.optimisers = _optimisers(self.layers.to("cuda" if torch.cuda.is_available() else "cpu"), preset)
        self.epochs = math.ceil(preset.epochs * self.effort)
        takes = len(self.syllabus.clips)
        self.batch, self.batches = preset.batch, math.ceil(takes / preset.batch)
        if preset.batches_per_epoch:
            self.batch = preset.batch * CLIP_FRAMES[0] // self.syllabus.frames
            # A few takes would be learnt by heart in the time that a whole class needs.
            self.batches = int(np.clip(takes // _TAKES_PER_BATCH, *preset.batches_per_epoch))

    def run_epoch(self, epoch: int, on_batch: Callable[[int], None]) -> dict[str, float]:
        """Returns the mean losses. Its random numbers depend only on the seed and `epoch`, so resuming is exact."""
        random = np.random.default_rng([self.seed, epoch])
        order = np.resize(random.permutation(len(self.syllabus.clips)), (self.batches, self.batch))
        means: dict[str, float] = {}
        for done, chosen in enumerate(order, epoch * self.batches + 1):
            exercises = self.syllabus.exercises(chosen, random, self.design.generated)
            found = losses(self.layers, exercises, self.syllabus)
            self.layers.zero_grad()
            found["loss"].backward()
            torch.nn.utils.clip_grad_norm_(self.layers.parameters(), _LONGEST_GRADIENT, foreach=True)
            for optimiser in self.optimisers:
                optimiser.param_groups[0]["lr"] = rate_at(self.preset, (done - 0.5) / (self.epochs * self.batches))
                optimiser.step()
            means = {name: means.get(name, 0) + loss.item() / self.batches for name, loss in found.items()}
            on_batch(done)
        return means
