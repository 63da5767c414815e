"""Training a network: seeded, reported as it goes, and resumable."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import nnls

from ..errors import Refusal
from ..progress import Progress, silent, subprogress
from .checkpoints import Checkpoint, Curves
from .data.dataset import Syllabus
from .data.novelty import Repertoire
from .examples import Example
from .model import Network, Schooling
from .nn.hgcn import FAULT, Batch, Layers, grade_of
from .presets import DESIGNS, HGCN_ATTENTION, PRESETS
from .rocket.ridge_heads import Readout
from .routines import RoutineGraph, routines_in
from .trainer import Descent

MOST_EFFORT = 100
_BANK_SHARE = 0.7
_DESCENT_SHARE = 0.93
_CHECKED_CLIPS = 128
_NARROWEST_ERROR, _WIDEST_ERROR = 0.02, 0.25

OnEpoch = Callable[[dict[str, float]], None]


def train(
    examples: Sequence[Example],
    *,
    preset: str = "default",
    seed: int = 0,
    effort: float = 1.0,
    checkpoint: Path | None = None,
    progress: Progress = silent,
    on_epoch: OnEpoch | None = None,
    design: str = HGCN_ATTENTION,
) -> Network:
    """`effort` scales the number of epochs. The `checkpoint` file is written after each, and removed at the end.

    `on_epoch` gets each epoch's number and mean losses, those from before a resumption included.
    A `design` other than the usual one is a baseline, and has no filter bank.
    """
    if not 0 < effort <= MOST_EFFORT:
        raise Refusal(f"An effort of {effort:g} cannot be used. Choose one above 0 and up to {MOST_EFFORT}.")
    if not 0 <= seed < 2**63:
        raise Refusal(f"The seed {seed} cannot be used. Choose a whole number from 0 to a billion or so.")
    progress(0, "Preparing the takes")
    syllabus = Syllabus.of(examples)
    descent = Descent(syllabus, PRESETS[preset], DESIGNS[design], seed, effort)
    curves = _descend(descent, checkpoint, subprogress(progress, 0, _DESCENT_SHARE), on_epoch or (lambda losses: None))
    layers = descent.layers.cpu().eval()

    progress(_DESCENT_SHARE, "Fitting the filter bank, a few seconds left")
    random, actions = np.random.default_rng(seed), len(syllabus.action_names)
    readout = Readout(syllabus.frames, actions, syllabus.graded)
    bank_share = _BANK_SHARE if design == HGCN_ATTENTION else 0.0
    error = readout.fit(syllabus, random) if bank_share else None
    schooling = Schooling(
        frames=syllabus.frames,
        seen=np.any([clip.seen for clip in syllabus.clips], axis=0).tolist(),
        actions=syllabus.action_names,
        marks=np.bincount(syllabus.actions[syllabus.marked], minlength=actions).tolist(),
        scale=syllabus.scale,
        errors=_errors_on_faults(layers, syllabus, random) if error is None else (error, error),
        curves=curves,
        bank_share=bank_share,
    )
    repertoire = Repertoire.of(syllabus.clips, syllabus.actions, syllabus.dancers)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    return Network(schooling, layers, readout, repertoire, RoutineGraph(routines_in(examples)))


def _descend(descent: Descent, path: Path | None, progress: Progress, on_epoch: OnEpoch) -> Curves:
    settings = (descent.syllabus.fingerprint(), descent.preset, descent.layers, descent.design, descent.seed)
    checkpoint = Checkpoint(path, f"{settings} {descent.epochs}", descent.layers, descent.optimisers) if path else None
    curves = checkpoint.resume() if checkpoint else []
    for losses in curves:
        on_epoch(losses)
    started, first, total = time.monotonic(), len(curves) * descent.batches, descent.epochs * descent.batches

    def report(done: int) -> None:
        seconds = (time.monotonic() - started) / (done - first) * (total - done)
        left = f"{seconds / 60:.0f} min" if seconds > 100 else f"{seconds:.0f} s"
        progress(done / total, f"Epoch {len(curves) + 1} of {descent.epochs}, about {left} left")

    for epoch in range(len(curves), descent.epochs):
        curves.append({"epoch": epoch + 1} | descent.run_epoch(epoch, report))
        if checkpoint:
            checkpoint.save(curves)
        on_epoch(curves[-1])
    return curves


@torch.inference_mode()
def _errors_on_faults(layers: Layers, syllabus: Syllabus, random: np.random.Generator) -> tuple[float, float]:
    """With no teacher to disagree with, the grade can only be checked against fresh faults of known size."""
    exercises = syllabus.exercises(random.integers(len(syllabus.clips), size=_CHECKED_CLIPS), random)
    batch = Batch.of(exercises.clips)
    maps = layers(batch, lambda _: torch.from_numpy(exercises.actions), torch.from_numpy(exercises.usable))[1]
    given = grade_of(torch.sigmoid(maps[..., FAULT]) * batch.seen[:, None])
    misses = (given - grade_of(torch.from_numpy(exercises.faults))).abs().numpy()
    least, growth = nnls(np.stack([np.ones(len(misses)), 1 - given.numpy()], axis=1), misses)[0]
    # The standard deviation of a normal error is 1.25 times its mean size.
    return min(1.25 * float(least + growth), _WIDEST_ERROR), max(1.25 * float(least), _NARROWEST_ERROR)
