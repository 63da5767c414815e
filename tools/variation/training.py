"""Fits the variation model's weights to examples."""

from collections.abc import Callable

import numpy as np
import torch
from pairs import ACTED_WRONG, INJECTED, OTHER_MOVEMENT, RIGHT
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from choreoscope.engine.compare.judge.variation import forward
from choreoscope.engine.motion.series import subsample

WIDTH, EPOCHS, BATCH = 64, 8, 48
_FAULT_DEGREES = torch.tensor([19.0, 11, 15, 15, 14, 14])
"""For each part, how far out is as likely to be corrected as not."""
_TAKE_WEIGHT, _STRANGER_WEIGHT, _SIZE_WEIGHT = 0.3, 0.1, 0.3
_DOUBTFUL_WEIGHT, _TOTAL_WEIGHT, _PASSING = 0.7, 0.1, 0.9
_NOISE, _DECAY = 0.3, 1.0


def _initial_weights(features: np.ndarray) -> dict[str, Tensor]:
    sample = subsample(features, 2000).reshape(-1, features.shape[-1]).astype(np.float32)
    shapes = {"input": (sample.shape[1], WIDTH), "hidden": (WIDTH, WIDTH // 2), "output": (WIDTH // 2, 3)}
    shapes |= dict.fromkeys(("own", "self", "opposite", "trunk", "body"), (WIDTH, WIDTH))
    weights = {name: torch.randn(shape) * shape[0] ** -0.5 for name, shape in shapes.items()}
    weights |= {f"{name}_bias": torch.zeros(shapes[name][1]) for name in ("input", "own", "hidden", "output")}
    weights["mixed_bias"] = torch.zeros(WIDTH)
    scaling = {"mean": torch.tensor(sample.mean(axis=0)), "scale": torch.tensor(1 / (sample.std(axis=0) + 0.05))}
    return {name: each.requires_grad_() for name, each in weights.items()} | scaling


def _loss(outputs: Tensor, present: Tensor, degrees: Tensor, labels: Tensor) -> Tensor:
    fault, size, stranger = outputs.unbind(-1)
    # Where a fault was put in, its place is known.
    known = (
        present
        * torch.where(degrees < 0, _DOUBTFUL_WEIGHT, 1)
        * ((labels == RIGHT) | (labels == INJECTED))[:, None, None]
    )
    target = (2 * degrees / _FAULT_DEGREES - 1.5).clamp(0, 1)
    loss = cross_entropy(fault, target, known, reduction="sum") / known.sum()
    misses = torch.nn.functional.smooth_l1_loss(size, (degrees.clamp(min=1) / 30).log(), reduction="none", beta=0.3)
    loss = loss + _SIZE_WEIGHT * (misses * known * target).sum() / known.sum()
    # Of a real wrong take it is known only that something is wrong, and of a right one that nothing is.
    counts = present.sum((1, 2)).clamp(min=1)
    worst = (fault - 30 * (1 - present)).flatten(1).topk(4).values.mean(1)
    wrong = ((labels == ACTED_WRONG) | (labels == OTHER_MOVEMENT)).float()
    weights = (labels != INJECTED) * torch.where(
        (labels == RIGHT) & (degrees < 0).flatten(1).any(1), _DOUBTFUL_WEIGHT, 1
    )
    loss = loss + _TAKE_WEIGHT * cross_entropy(worst, wrong, weights)
    expected = fault.sigmoid() * 30 * size.clamp(max=1.5).exp() / _FAULT_DEGREES
    total = (expected * present).mean(1).sum(1)
    weights = weights * (1 + (labels == ACTED_WRONG))
    loss = loss + _TOTAL_WEIGHT * cross_entropy(2 * (total / _PASSING + 0.01).log(), wrong, weights)
    other = (stranger * present).sum((1, 2)) / counts
    return loss + _STRANGER_WEIGHT * cross_entropy(other, (labels == OTHER_MOVEMENT).float())


def fit(examples: list[np.ndarray], seed: int, report: Callable[[str], None]) -> dict[str, np.ndarray]:
    """Return the weights. `examples` holds the stacked fields of `Example`."""
    torch.manual_seed(seed)
    weights, tensors = _initial_weights(examples[0]), [torch.from_numpy(each) for each in examples]
    optimiser = torch.optim.AdamW([each for each in weights.values() if each.requires_grad], weight_decay=_DECAY)
    batches = len(tensors[0]) // BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=EPOCHS * batches, pct_start=0.1)
    for epoch in range(EPOCHS):
        total = 0.0
        for chosen in torch.randperm(len(tensors[0]))[: batches * BATCH].view(batches, BATCH):
            features, present, degrees, labels = (each[chosen].float() for each in tensors)
            # Noise keeps it from knowing a recording by heart.
            features = features + _NOISE * torch.randn(BATCH, 1, *features.shape[2:]) / weights["scale"]
            loss = _loss(forward(weights, features, present), present, degrees, labels)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item() / batches
        report(f"Epoch {epoch + 1} of {EPOCHS}: loss {total:.4f}")
    return {name: each.detach().numpy() for name, each in weights.items()}
