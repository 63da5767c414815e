"""Gradient descent on the layers: the losses, the schedule and the epochs."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .data.clips import CLIP_FRAMES
from .data.dataset import TrainingBatch, TrainingSet
from .nn.architecture import Architecture
from .nn.hgcn import FAULT, GRADE, Batch, HGCNAttention, grade_from_penalties
from .nn.muon import Muon
from .presets import Design, Preset

_FAULT_WEIGHT, _GRADE_WEIGHT = 20.0, 8.0
_ACTION_WEIGHT_POWER = 5
_MAX_GRADIENT_NORM = 2.0
_MIN_MUON_SIZE = 24
_TAKES_PER_BATCH = 7

Curves = list[dict[str, float]]
"""For each epoch, its number under "epoch", and its mean losses by name."""


def learning_rate_at(preset: Preset, share: float) -> float:
    """Return the learning rate when this share of the training is done."""
    epoch = share * preset.epochs
    decay = 0.1 ** sum(epoch >= at for at in preset.decay_epochs) if preset.decay_epochs else 1 - share
    return preset.learning_rate * min(epoch / preset.warmup_epochs, 1) * decay


def compute_losses(hgcn: HGCNAttention, samples: TrainingBatch, dataset: TrainingSet) -> dict[str, Tensor]:
    """Return a batch's total "loss", and its terms for the action, the faults and, where there is one, the grade."""
    device = next(hgcn.parameters()).device
    actions, faults, good, grades, usable = (torch.as_tensor(array, device=device) for array in samples[1:])
    batch = Batch.from_clips(samples.clips, device)
    logits, maps = hgcn(batch, lambda _: actions, usable)
    tracked = batch.tracked[:, None]
    mask = tracked * good[:, None, None]
    # A large fault can turn one action into another, so such a clip says little about what its action looks like.
    weights = grade_from_penalties(faults) ** _ACTION_WEIGHT_POWER
    cross_entropy = functional.cross_entropy(logits, actions.long(), label_smoothing=0.1, reduction="none")
    terms = {
        "action": (2 if dataset.emphasises_actions else 1) * (weights * cross_entropy).sum() / weights.sum(),
        "fault": _FAULT_WEIGHT * functional.binary_cross_entropy_with_logits(maps[..., FAULT], faults, mask),
    }
    if dataset.graded:
        predicted = grade_from_penalties(torch.sigmoid(maps[..., GRADE]) * tracked)
        terms["grade"] = _GRADE_WEIGHT * functional.mse_loss(predicted, grades * grade_from_penalties(faults))
    return {"loss": torch.stack(list(terms.values())).sum()} | terms


def _make_optimisers(hgcn: HGCNAttention, preset: Preset) -> list[torch.optim.Optimizer]:
    decay = preset.weight_decay
    if preset.optimiser == "sgd":
        return [
            torch.optim.SGD(hgcn.parameters(), preset.learning_rate, momentum=0.9, nesterov=True, weight_decay=decay)
        ]
    matrices = [
        module.weight
        for module in hgcn.modules()
        if isinstance(module, nn.Linear | nn.Conv2d)
        and min(module.weight.shape[:2]) >= _MIN_MUON_SIZE
        and module is not hgcn.decoder.action
    ]
    others = [weights for weights in hgcn.parameters() if not any(weights is matrix for matrix in matrices)]
    return [Muon(matrices, decay), torch.optim.AdamW(others, weight_decay=decay, fused=True)]


class Trainer:
    """A new HGCN-Attention with its optimisers, and the schedule of batches that trains it."""

    def __init__(self, dataset: TrainingSet, preset: Preset, design: Design, seed: int, effort: float) -> None:
        self.dataset, self.preset, self.seed = dataset, preset, seed
        architecture = Architecture(preset.widths, preset.dilations, preset.temporal_kernel, design)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.hgcn = HGCNAttention(architecture, len(dataset.action_names), dataset.frames)
        if reference := self.hgcn.reference:
            for action, standards in enumerate(dataset.standards):
                reference.store(action, [dataset.clips[index].directions for index in standards])
        self.optimisers = _make_optimisers(self.hgcn.to("cuda" if torch.cuda.is_available() else "cpu"), preset)
        self.epochs = math.ceil(preset.epochs * effort)
        self.batch_size, self.batches = preset.batch_size, math.ceil(len(dataset.clips) / preset.batch_size)
        if preset.batches_per_epoch:
            self.batch_size = preset.batch_size * CLIP_FRAMES[0] // dataset.frames
            # A few takes would be overfitted in the time that a whole class needs.
            self.batches = int(np.clip(len(dataset.clips) // _TAKES_PER_BATCH, *preset.batches_per_epoch))

    def run_epoch(self, epoch: int, on_batch: Callable[[int], None]) -> dict[str, float]:
        """Train for one epoch, and return its mean losses. `on_batch` gets the number of batches done in all.

        Its random numbers depend only on the seed and `epoch`, so resuming is exact.
        """
        rng = np.random.default_rng([self.seed, epoch])
        order = np.resize(rng.permutation(len(self.dataset.clips)), (self.batches, self.batch_size))
        means: dict[str, float] = {}
        for done, indices in enumerate(order, epoch * self.batches + 1):
            samples = self.dataset.sample_batch(indices, rng, self.hgcn.architecture.design.augments)
            losses = compute_losses(self.hgcn, samples, self.dataset)
            self.hgcn.zero_grad()
            losses["loss"].backward()
            torch.nn.utils.clip_grad_norm_(self.hgcn.parameters(), _MAX_GRADIENT_NORM, foreach=True)
            rate = learning_rate_at(self.preset, (done - 0.5) / (self.epochs * self.batches))
            for optimiser in self.optimisers:
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()
            means = {name: means.get(name, 0) + loss.item() / self.batches for name, loss in losses.items()}
            on_batch(done)
        return means
