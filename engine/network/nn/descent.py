"""Gradient descent on the ready-trained layers, which both their first fit and their fine-tuning use."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from ...compare.poses import IN_PART
from ...compare.settings import PASS_MARK
from ...motion.segments import MIRRORED_SEGMENTS, SEGMENTS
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
_MAP_WEIGHT, _PART_WEIGHT, _TAKE_WEIGHT = 10.0, 0.3, 0.6
_PASSING, _OTHER_MOVEMENT = np.log(100 / PASS_MARK), 0.7
RIGHT, SPOILT, ACTED_WRONG, OTHER_MOVEMENT = range(4)
"""What is known of a take. The faults of the first two are all known, as they were generated."""


class LabelledPair(NamedTuple):
    """One take against one standard."""

    pair: Pair
    faults: np.ndarray
    """(steps, segments) degrees of generated fault."""
    label: int

    @staticmethod
    def of(pair: Pair, faults: np.ndarray, label: int) -> "LabelledPair":
        """Label a pair, given the degrees of fault in each of the take's (frames at `RATE`, segments)."""
        # A fault of range shows at both ends of a swing, and is one fault between them too.
        faults = by_step(np.sqrt(np.maximum(moving_mean(faults**2, 6), 0)))[pair.steps]
        return LabelledPair(pair._replace(channels=pair.channels.astype(np.float16)), faults, label)


def _batch(examples: Sequence[LabelledPair], random: np.random.Generator) -> list[Tensor]:
    """Cut a window from each example, and mirror half of them. A short take is repeated to fill its window."""
    rows = []
    for pair, faults, _ in examples:
        count = len(pair.steps)
        start = np.clip(random.integers(-4, max(count - WINDOW, 0) + 5), 0, max(count - WINDOW, 0))
        steps = (start + np.arange(WINDOW)) % count
        weights = pair.seen[steps] * pair.weights[steps, None] / pair.weights[steps].sum()
        rows.append((pair.channels[steps], pair.degrees[steps], weights, faults[steps]))
    channels, *maps = (torch.from_numpy(np.array(each)).float() for each in zip(*rows, strict=True))
    channels[::2] = mirrored_channels(channels[::2])
    for each in maps:
        each[::2] = each[::2][..., MIRRORED_SEGMENTS]
    channels += _NOISE * torch.randn(len(channels), 1, len(SEGMENTS), CHANNELS) * (maps[1] > 0)[..., None]
    return [channels, *maps, torch.tensor([each.label for each in examples])]


def wrongness(faults: Tensor) -> Tensor:
    """Return what the layers should say, from 0 to 1, of (..., segments) degrees of fault."""
    return faults.square() / (faults.square() + _HALF_WRONG**2)


def _loss(logits: Tensor, degrees: Tensor, weights: Tensor, faults: Tensor, labels: Tensor) -> Tensor:
    # Where a fault was put in, its place and size are known.
    known = weights * ((labels == RIGHT) | (labels == SPOILT))[:, None, None]
    target = wrongness(faults)
    of_map = cross_entropy(logits, target, known * torch.tensor(IN_PART.sum(axis=1)).float(), reduction="sum")
    found, wanted = (
        (losses_from(each, degrees) * weights).sum(dim=1) @ _IN_PART + 1e-4 for each in (logits, target.logit(1e-6))
    )
    total, due = found.sum(dim=1), wanted.sum(dim=1)
    shares = -(wanted / due[:, None] * (found / total[:, None]).log()).sum(dim=1)
    of_parts = (shares * (due / 0.1).clamp(max=1) * (labels == SPOILT)).mean()
    # Of a real wrong take it is known only that it should fail, and of a right one that it should pass.
    wrong = (labels == ACTED_WRONG) | (labels == OTHER_MOVEMENT)
    bounds = torch.where(labels == OTHER_MOVEMENT, _OTHER_MOVEMENT, _PASSING)
    of_take = cross_entropy(2 * (total / bounds).log(), wrong.float(), (labels != SPOILT).float())
    return _MAP_WEIGHT * of_map / known.sum().clamp(min=1) + _PART_WEIGHT * of_parts + _TAKE_WEIGHT * of_take


def descend(
    layers: PairedHGCN, examples: Sequence[LabelledPair], batches: int, rate: float, random: np.random.Generator
) -> Iterator[float]:
    """Train the layers in place, and yield each batch's loss. It draws on torch's random numbers too."""
    matrices = {name: each for name, each in layers.named_parameters() if name.endswith("weight") and each.ndim > 1}
    del matrices["output.weight"]
    others = [each for name, each in layers.named_parameters() if name not in matrices]
    optimisers = Muon(matrices.values(), _DECAY), torch.optim.AdamW(others, weight_decay=0.01, fused=True)
    order = np.concatenate([random.permutation(len(examples)) for _ in range(batches * BATCH // len(examples) + 1)])
    for done, chosen in enumerate(order[: batches * BATCH].reshape(batches, BATCH), 1):
        channels, *truth = _batch([examples[index] for index in chosen], random)
        loss = _loss(layers(channels), *truth)
        layers.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(done / batches / _WARM_UP, 1) * (1 - done / batches)
            optimiser.step()
        yield loss.item()
