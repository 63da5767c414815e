"""Training a network: seeded, reported as it goes, and resumable."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..progress import Progress, silent
from .architecture import Batch, HgcnAttention
from .checkpoints import Checkpoint
from .examples import Example
from .model import Network
from .presets import PRESETS, Preset
from .routines import RoutineGraph, routines_in
from .syllabus import Exercises, Syllabus


def train(
    examples: Sequence[Example],
    *,
    preset: str = "default",
    seed: int = 0,
    effort: float = 1.0,
    checkpoint: Path | None = None,
    progress: Progress = silent,
    on_epoch: Callable[[dict[str, float]], None] | None = None,
) -> Network:
    """`effort` scales the number of epochs. The `checkpoint` file is written after each, and removed at the end."""
    syllabus, recipe = Syllabus.of([example for example in examples if example.teaches]), PRESETS[preset]
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(seed)
    layers = HgcnAttention(recipe, len(syllabus.action_names)).to(device)
    optimiser = torch.optim.AdamW(layers.parameters(), recipe.rate, weight_decay=0.05, fused=True)
    saved = checkpoint and Checkpoint(
        checkpoint, f"{syllabus.fingerprint()} {recipe} {seed} {effort}", layers, optimiser
    )
    curves = saved.resume() if saved else []
    epochs = math.ceil(recipe.epochs * effort)
    clips = recipe.clips_per_epoch * 64 // syllabus.frames if recipe.clips_per_epoch else len(syllabus.clips)
    batches = math.ceil(clips / recipe.batch)
    started, first = time.monotonic(), len(curves) * batches
    for epoch in range(len(curves), epochs):
        random = np.random.default_rng([seed, epoch])
        order = np.resize(random.permutation(len(syllabus.clips)), (batches, recipe.batch))
        history = []
        for done, chosen in enumerate(order, epoch * batches + 1):
            optimiser.param_groups[0]["lr"] = _rate(recipe, (done - 0.5) / (epochs * batches))
            losses = _losses(layers, syllabus.exercises(chosen, random), device)
            optimiser.zero_grad()
            losses["loss"].backward()
            optimiser.step()
            history.append({name: loss.item() for name, loss in losses.items()})
            left = (time.monotonic() - started) / (done - first) * (epochs * batches - done)
            progress(done / (epochs * batches), f"Epoch {epoch + 1} of {epochs}, about {left:.0f} s left")
        curves.append({"epoch": epoch + 1} | {name: float(np.mean([h[name] for h in history])) for name in history[0]})
        if saved:
            saved.save(curves)
        if on_epoch:
            on_epoch(curves[-1])
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    routines = RoutineGraph(routines_in(examples))
    return Network(
        layers.cpu().eval(),
        preset,
        syllabus.action_names,
        syllabus.frames,
        syllabus.scale,
        syllabus.graded,
        routines,
        curves,
    )


def _rate(recipe: Preset, share: float) -> float:
    epoch = share * recipe.epochs
    decay = 0.1 ** sum(epoch >= at for at in recipe.decays) if recipe.decays else 1 - share
    return recipe.rate * min(epoch / recipe.warm_up, 1) * decay


def _losses(layers: HgcnAttention, exercises: Exercises, device: torch.device) -> dict[str, Tensor]:
    actions, faults, grades = (torch.as_tensor(array, device=device) for array in exercises[1:])
    logits, lost = layers(Batch.of(exercises.clips, device), actions)
    sound, graded = faults[:, 0, 0].isfinite(), grades.isfinite()
    fault = functional.binary_cross_entropy_with_logits(lost[sound][..., 0], faults[sound], reduction="sum")
    given = torch.exp(-torch.sigmoid(lost[graded][..., 1]).sum(dim=2) / 3).mean(dim=1)
    losses = {
        "action": functional.cross_entropy(logits, actions, label_smoothing=0.1),
        "fault": 20 * fault / faults.numel(),
        "grade": 4 * (given - grades[graded]).square().sum() / len(grades),
    }
    return {"loss": torch.stack(list(losses.values())).sum()} | losses
