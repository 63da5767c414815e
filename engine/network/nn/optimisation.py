"""Gradient descent on the ready-trained layers, which both their first fit and their fine-tuning use."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from ...compare.poses import IN_PART
from ...compare.settings import PASS_MARK
from ...motion.segments import MIRRORED_SEGMENTS, PART_OF_SEGMENT, SEGMENTS
from ...motion.series import moving_mean
from ..data.pairs import CHANNELS, VECTORS, Pair, by_step
from .muon import Muon
from .paired import WINDOW, PairedHGCN, losses_from, mirrored_channels

BATCH = 32
_DECAY, _WARM_UP = 0.15, 0.05
_HALF_WRONG = torch.tensor([{"head": 45, "torso": 17, "shoulders": 28, "hips": 28}.get(s.name, 35) for s in SEGMENTS])
"""The degrees at which each segment is half as wrong as it can be."""
_NOISE = torch.tensor([0.25] * 3 * VECTORS + [0.12] * (CHANNELS - 3 * VECTORS))
"""It keeps the layers from knowing a recording by heart."""
_IN_PART = torch.tensor(IN_PART > 0).float()
_MAP_WEIGHT, _PART_WEIGHT, _TAKE_WEIGHT, _REPAIR_WEIGHT = 10.0, 0.3, 0.6, 3.0
_PASSING, _OTHER_MOVEMENT = np.log(100 / PASS_MARK), 0.7
RIGHT, FAULTY, ACTED_WRONG, OTHER_MOVEMENT = range(4)
"""What is known of a take. The faults of the first two are all known, as they were generated."""


class Repair(NamedTuple):
    """A take with one part put right. What its other parts cost must not change, or attention is not the score."""

    part: int
    channels: np.ndarray


class LabelledPair(NamedTuple):
    """One take against one standard."""

    pair: Pair
    faults: np.ndarray
    """(steps, segments) degrees of generated fault."""
    label: int
    repair: Repair | None = None

    @staticmethod
    def of(pair: Pair, faults: np.ndarray, label: int) -> "LabelledPair":
        """Label a pair, given the degrees of fault in each of the take's (frames at `RATE`, segments)."""
        # A fault of range shows at both ends of a swing, and is one fault between them too.
        faults = by_step(np.sqrt(np.maximum(moving_mean(faults**2, 6), 0)))[pair.steps]
        return LabelledPair(pair._replace(channels=pair.channels.astype(np.float16)), faults, label)

    def with_repair(self, part: int, repaired: Pair) -> "LabelledPair":
        """Add the pair that the same take makes once a part follows the standard."""
        steps = np.searchsorted(repaired.steps, self.pair.steps).clip(max=len(repaired.steps) - 1)
        return self._replace(repair=Repair(part, repaired.channels[steps].astype(np.float16)))


class _Batch(NamedTuple):
    """A window of each of some examples."""

    channels: Tensor
    """Of the examples, and after them of the repairs of those that have one."""
    degrees: Tensor
    weights: Tensor
    faults: Tensor
    unrepaired: Tensor
    """(examples, 1, segments): 1 for the parts that a repair leaves alone. All are 0 where there is no repair."""
    labels: Tensor


def _batch(examples: Sequence[LabelledPair], random: np.random.Generator) -> _Batch:
    """Cut a window from each example, and mirror half of them. A short take is repeated to fill its window."""
    rows = []
    for pair, faults, _, repair in examples:
        count = len(pair.steps)
        start = np.clip(random.integers(-4, max(count - WINDOW, 0) + 5), 0, max(count - WINDOW, 0))
        steps = (start + np.arange(WINDOW)) % count
        weights = pair.seen[steps] * pair.weights[steps, None] / pair.weights[steps].sum()
        left_alone = np.not_equal(repair.part, PART_OF_SEGMENT) if repair else np.zeros(len(SEGMENTS))
        both = np.stack([pair.channels[steps], (repair or pair).channels[steps]])
        rows.append((both, pair.degrees[steps], weights, faults[steps], left_alone[None]))
    versions, *maps = (torch.from_numpy(np.array(each)).float() for each in zip(*rows, strict=True))
    versions[::2] = mirrored_channels(versions[::2])
    for each in maps:
        each[::2] = each[::2][..., MIRRORED_SEGMENTS]
    _, shares, _, unrepaired = maps
    versions += (_NOISE * torch.randn(len(versions), 1, len(SEGMENTS), CHANNELS) * (shares > 0)[..., None])[:, None]
    channels = torch.cat([versions[:, 0], versions[unrepaired.any(dim=(1, 2)), 1]])
    return _Batch._make([channels, *maps, torch.tensor([each.label for each in examples])])


def wrongness(faults: Tensor) -> Tensor:
    """Return what the layers should say, from 0 to 1, of (..., segments) degrees of fault."""
    return faults.square() / (faults.square() + _HALF_WRONG**2)


def _loss(outputs: Tensor, batch: _Batch) -> Tensor:
    _, degrees, weights, faults, unrepaired, labels = batch
    logits, after_repair = outputs[: len(labels)], outputs[len(labels) :]
    # Where a fault was put in, its place and size are known.
    known = weights * ((labels == RIGHT) | (labels == FAULTY))[:, None, None]
    target = wrongness(faults)
    of_map = cross_entropy(logits, target, known * torch.tensor(IN_PART.sum(axis=1)).float(), reduction="sum")
    found, wanted = (
        (losses_from(each, degrees) * weights).sum(dim=1) @ _IN_PART + 1e-4 for each in (logits, target.logit(1e-6))
    )
    total, due = found.sum(dim=1), wanted.sum(dim=1)
    shares = -(wanted / due[:, None] * (found / total[:, None]).log()).sum(dim=1)
    of_parts = (shares * (due / 0.1).clamp(max=1) * (labels == FAULTY)).mean()
    # Of a real wrong take it is known only that it should fail, and of a right one that it should pass.
    wrong = (labels == ACTED_WRONG) | (labels == OTHER_MOVEMENT)
    bounds = torch.where(labels == OTHER_MOVEMENT, _OTHER_MOVEMENT, _PASSING)
    of_take = cross_entropy(2 * (total / bounds).log(), wrong.float(), (labels != FAULTY).float())
    has = unrepaired.any(dim=(1, 2))
    changes = (losses_from(after_repair, degrees[has]) - losses_from(logits[has], degrees[has])) * weights[has]
    changed = ((changes * unrepaired[has]).sum(dim=1) @ _IN_PART).abs().sum(dim=1)
    of_repairs = (changed / (total[has].detach() + _PASSING)).sum() / len(labels)
    of_map = of_map / known.sum().clamp(min=1)
    return _MAP_WEIGHT * of_map + _PART_WEIGHT * of_parts + _TAKE_WEIGHT * of_take + _REPAIR_WEIGHT * of_repairs


def train_layers(
    layers: PairedHGCN, examples: Sequence[LabelledPair], batches: int, rate: float, random: np.random.Generator
) -> Iterator[float]:
    """Train the layers in place, and yield each batch's loss. It draws on torch's random numbers too."""
    matrices = {name: each for name, each in layers.named_parameters() if name.endswith("weight") and each.ndim > 1}
    del matrices["output.weight"]
    others = [each for name, each in layers.named_parameters() if name not in matrices]
    optimisers = Muon(matrices.values(), _DECAY), torch.optim.AdamW(others, weight_decay=0.01, fused=True)
    order = np.concatenate([random.permutation(len(examples)) for _ in range(batches * BATCH // len(examples) + 1)])
    for done, chosen in enumerate(order[: batches * BATCH].reshape(batches, BATCH), 1):
        batch = _batch([examples[index] for index in chosen], random)
        loss = _loss(layers(batch.channels), batch)
        layers.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(done / batches / _WARM_UP, 1) * (1 - done / batches)
            optimiser.step()
        yield loss.item()
