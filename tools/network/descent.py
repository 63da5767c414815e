"""Fits the ready-trained network's weights to examples."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from examples import Example
from pairs import ACTED_WRONG, OTHER_MOVEMENT, RIGHT, SPOILT
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from choreoscope.engine.compare.poses import IN_PART
from choreoscope.engine.compare.settings import PASS_MARK
from choreoscope.engine.motion.segments import MIRRORED_SEGMENTS, SEGMENTS
from choreoscope.engine.network.data.pairs import CHANNELS, VECTORS
from choreoscope.engine.network.nn.muon import Muon
from choreoscope.engine.network.nn.paired import WINDOW, PairedHGCN, losses_from, mirrored_channels
from choreoscope.engine.network.ready import ReadyNetwork
from choreoscope.engine.network.training import typical_errors

_BATCH, _RATE, _DECAY, _WARM_UP = 32, 0.006, 0.15, 0.05
_EPOCHS = 6.5
"""Twice as many did no better on held-out genres and exercises."""
_HALF_WRONG = torch.tensor([{"head": 45, "torso": 17, "shoulders": 28, "hips": 28}.get(s.name, 35) for s in SEGMENTS])
"""The degrees at which each segment is half as wrong as it can be."""
_NOISE = torch.tensor([0.25] * 3 * VECTORS + [0.12] * (CHANNELS - 3 * VECTORS))
"""It keeps the layers from knowing a recording by heart."""
_IN_PART = torch.tensor(IN_PART > 0).float()
_MAP_WEIGHT, _PART_WEIGHT, _TAKE_WEIGHT = 10.0, 0.3, 0.6
_PASSING, _OTHER_MOVEMENT = np.log(100 / PASS_MARK), 0.7


def _batch(examples: Sequence[Example], random: np.random.Generator) -> list[Tensor]:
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


def _wrongness(faults: Tensor) -> Tensor:
    return faults.square() / (faults.square() + _HALF_WRONG**2)


def _loss(logits: Tensor, degrees: Tensor, weights: Tensor, faults: Tensor, labels: Tensor) -> Tensor:
    # Where a fault was put in, its place and size are known.
    known = weights * ((labels == RIGHT) | (labels == SPOILT))[:, None, None]
    target = _wrongness(faults)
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


def fit(examples: Sequence[Example], fresh: Sequence[Example], report: Callable[[str], None]) -> ReadyNetwork:
    """Return a network that has learnt from some examples, with its error on the `fresh` ones' generated faults."""
    network, grades = ReadyNetwork(_descend(examples, report), (0, 0)), []
    for pair, faults, label in fresh:
        if label in (RIGHT, SPOILT):
            due = losses_from(_wrongness(torch.from_numpy(faults)).logit(1e-6), torch.from_numpy(pair.degrees))
            grades.append(np.exp([-network.losses(pair).sum(), -(due.numpy() * pair.shares()).sum()]))
    return ReadyNetwork(network.layers, typical_errors(*np.transpose(grades)))


def _descend(examples: Sequence[Example], report: Callable[[str], None], seed: int = 0) -> PairedHGCN:
    batches = round(_EPOCHS * len(examples) / _BATCH)
    torch.manual_seed(seed)
    random, layers = np.random.default_rng(seed), PairedHGCN()
    matrices = {name: each for name, each in layers.named_parameters() if name.endswith("weight") and each.ndim > 1}
    del matrices["output.weight"]
    others = [each for name, each in layers.named_parameters() if name not in matrices]
    optimisers = Muon(matrices.values(), _DECAY), torch.optim.AdamW(others, weight_decay=0.01, fused=True)
    order = np.concatenate([random.permutation(len(examples)) for _ in range(batches * _BATCH // len(examples) + 1)])
    losses = []
    for done, chosen in enumerate(order[: batches * _BATCH].reshape(batches, _BATCH), 1):
        channels, *truth = _batch([examples[index] for index in chosen], random)
        loss = _loss(layers(channels), *truth)
        layers.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _RATE * min(done / batches / _WARM_UP, 1) * (1 - done / batches)
            optimiser.step()
        losses.append(loss.item())
        if done % 250 == 0:
            report(f"Batch {done} of {batches}: loss {np.mean(losses[-250:]):.3f}")
    return layers.eval()
