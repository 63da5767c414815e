"""Training a network: seeded, reported as it goes, and resumable."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import nnls

from ..errors import Refusal
from ..messages import Message
from ..progress import Progress, silent, subprogress, time_left
from .checkpoints import Checkpoint
from .data.dataset import TrainingSet
from .data.novelty import NoveltyDetector
from .examples import Example
from .model import Network
from .nn.hgcn import FAULT, Batch, HGCNAttention, grade_from_penalties
from .presets import DESIGNS, HGCN_ATTENTION, PRESETS
from .rocket.ridge_heads import RidgeHeads
from .routines import RoutineGraph, find_routines
from .scorer import ModelInfo
from .scratch import ScratchScorer
from .trainer import Curves, Trainer
from .tuned.fitting import fine_tune

MAX_EFFORT = 100
_BANK_SHARE = 0.7
_EPOCHS_SHARE = 0.93
_VALIDATION_CLIPS = 128
_MIN_ERROR, _MAX_ERROR = 0.02, 0.25

OnEpoch = Callable[[dict[str, float]], None]
Watch = Callable[[HGCNAttention, TrainingSet], None]


def train(
    examples: Sequence[Example],
    *,
    preset: str = "default",
    seed: int = 0,
    effort: float = 1.0,
    checkpoint: Path | None = None,
    progress: Progress = silent,
    on_epoch: OnEpoch | None = None,
    design: str | None = None,
    watch: Watch | None = None,
) -> Network:
    """Train a network on the examples that are standards or have a score.

    By default it fine-tunes the ready-trained network, and `effort` scales the generated takes and the descent on them.

    Given a `design` or another `preset`, it trains from scratch. Then `effort` scales the number of epochs, and the
    `checkpoint` file is written after each and removed at the end. `on_epoch` gets each epoch's number and mean losses,
    those from before a resumption included. `watch` gets the layers after each, so that it can test them on other
    takes. Only HGCN-Attention has a filter bank.
    """
    if not 0 < effort <= MAX_EFFORT:
        raise Refusal(
            "An effort of {effort:g} cannot be used. Choose one above 0 and up to {limit}.",
            effort=effort,
            limit=MAX_EFFORT,
        )
    if not 0 <= seed < 2**63:
        raise Refusal("The seed {seed} cannot be used. Choose a whole number from 0 to a billion or so.", seed=seed)
    progress(0, Message("Preparing the takes"))
    routines = RoutineGraph(find_routines(examples))
    if design is None and preset == "default":
        return Network(fine_tune(examples, seed, effort, progress), routines)
    dataset, design = TrainingSet.from_examples(examples), design or HGCN_ATTENTION
    trainer = Trainer(dataset, PRESETS[preset], DESIGNS[design], seed, effort)

    def after_epoch(losses: dict[str, float]) -> None:
        if on_epoch:
            on_epoch(losses)
        if watch:
            watch(trainer.hgcn, dataset)

    curves = _run_epochs(trainer, checkpoint, subprogress(progress, 0, _EPOCHS_SHARE), after_epoch)
    hgcn = trainer.hgcn.cpu().eval()

    progress(_EPOCHS_SHARE, Message("Fitting the filter bank, a few seconds left"))
    rng, actions = np.random.default_rng(seed), len(dataset.action_names)
    heads = RidgeHeads(dataset.frames, actions, dataset.graded)
    bank_share = _BANK_SHARE if design == HGCN_ATTENTION else 0.0
    error = heads.fit(dataset, rng) if bank_share else None
    errors = _errors_on_faults(hgcn, dataset, rng) if error is None else (error, error)
    info = replace(ModelInfo.of(dataset, errors), curves=curves, bank_share=bank_share)
    novelty = NoveltyDetector.fit(dataset.clips, dataset.actions, dataset.dancers)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    return Network(ScratchScorer(info, novelty, hgcn, heads), routines)


def _run_epochs(trainer: Trainer, path: Path | None, progress: Progress, on_epoch: OnEpoch) -> Curves:
    checkpoint = Checkpoint(path, trainer) if path else None
    curves = checkpoint.resume() if checkpoint else []
    for losses in curves:
        on_epoch(losses)
    started, first, total = time.monotonic(), len(curves) * trainer.batches, trainer.epochs * trainer.batches

    def report(done: int) -> None:
        epoch, left = len(curves) + 1, time_left(started, (done - first) / (total - first))
        progress(done / total, Message("Epoch {epoch} of {last}, {left}", epoch=epoch, last=trainer.epochs, left=left))

    for epoch in range(len(curves), trainer.epochs):
        curves.append({"epoch": epoch + 1} | trainer.run_epoch(epoch, report))
        if checkpoint:
            checkpoint.save(curves)
        on_epoch(curves[-1])
    return curves


@torch.inference_mode()
def _errors_on_faults(hgcn: HGCNAttention, dataset: TrainingSet, rng: np.random.Generator) -> tuple[float, float]:
    """Estimate the error of a grade of 0 and of 1 from fresh injected faults, when there is no teacher to ask."""
    samples = dataset.sample_batch(rng.integers(len(dataset.clips), size=_VALIDATION_CLIPS), rng)
    batch = Batch.from_clips(samples.clips)
    maps = hgcn(batch, lambda _: torch.from_numpy(samples.actions), torch.from_numpy(samples.usable))[1]
    predicted = grade_from_penalties(torch.sigmoid(maps[..., FAULT]) * batch.tracked[:, None])
    return typical_errors(predicted.numpy(), grade_from_penalties(torch.from_numpy(samples.faults)).numpy())


def typical_errors(predicted: np.ndarray, true: np.ndarray) -> tuple[float, float]:
    """Return the typical error of a predicted grade of 0 and of 1."""
    intercept, slope = nnls(np.stack([np.ones(len(true)), 1 - predicted], axis=1), np.abs(predicted - true))[0]
    # The standard deviation of a normal error is 1.25 times its mean size.
    return min(1.25 * float(intercept + slope), _MAX_ERROR), max(1.25 * float(intercept), _MIN_ERROR)
