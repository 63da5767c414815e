"""Fine-tuning without grades: the layers learn what varies among a class's standards, and what a fault adds to that."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch

from ...compare.aligning.alignment import align
from ...compare.poses import poses_of
from ...compare.template import Template
from ...messages import Message
from ...motion.segments import PART_OF_SEGMENT
from ...motion.series import interpolate_gaps, unit
from ...motion.skeleton import PARTS
from ...motion.take import Take
from ...progress import Progress, subprogress, with_progress
from ..data.clips import Clip
from ..data.faults import inject_random_faults
from ..data.pairs import STEP, pair_up
from ..nn.optimisation import FAULTY, RIGHT, LabelledPair, train_layers
from ..nn.paired import WINDOW, PairedHGCN
from ..trainer import Curves

_MOST_TAKES, _WINDOWS = 60, 1200
_EPOCHS, _BATCHES, _RATE = 8, 12, 0.0015
"""A higher rate unlearns more than a few standards can teach."""
_FAULT_CHANCE = 0.75


def adapt(
    layers: PairedHGCN,
    lessons: Sequence[tuple[Take, Template]],
    effort: float,
    rng: np.random.Generator,
    progress: Progress,
) -> Curves:
    """Train the layers in place, on takes that each went into a standard of several. Return each epoch's loss."""
    chosen = [lessons[index] for index in rng.permutation(len(lessons))[:_MOST_TAKES]]
    examples = [
        example
        for take, standard in with_progress(chosen, subprogress(progress, 0, 0.4), "Aligning take")
        for example in _versions(take, standard, _WINDOWS * min(effort, 4) / len(chosen), rng)
    ]
    batches, losses = _BATCHES * math.ceil(_EPOCHS * effort), []
    start = {name: value.clone() for name, value in layers.state_dict().items() if value.is_floating_point()}
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(int(rng.integers(2**32)))
        for loss in train_layers(layers, examples, batches, _RATE, rng):
            losses.append(loss)
            progress(0.4 + 0.6 * len(losses) / batches, Message("Learning the faults"))
    # Going only half of the way keeps more of what was known, and depends less on the draw.
    for name, value in start.items():
        layers.state_dict()[name].lerp_(value, 0.5)
    means = np.reshape(losses, (-1, _BATCHES)).mean(axis=1).tolist()
    return [{"epoch": epoch, "loss": loss} for epoch, loss in enumerate(means, 1)]


def _versions(take: Take, standard: Template, windows: float, rng: np.random.Generator) -> Iterator[LabelledPair]:
    """Yield the take as other good dancers might dance it, mostly with faults, until there are this many windows."""
    alignment = align(poses := poses_of(take), standard.poses, keeps_time=standard.keeps_time)
    standard = standard.mirror_image if alignment.mirrored else standard
    matched = standard.poses.at(interpolate_gaps(alignment.moments)).directions
    # The standard is partly this take, so it is nearer than a newcomer's would be.
    habits = (poses.directions - matched) * standard.take_count / (standard.take_count - 1)
    for _ in range(math.ceil(windows / max(len(poses) / STEP / WINDOW, 1) ** 0.5)):
        shares = rng.choice([1, 1, -1], len(PARTS)) * rng.uniform(0.7, 1.3, len(PARTS))
        directions = unit(matched + habits * shares[PART_OF_SEGMENT, None])
        clip, faults = Clip(directions, poses.path, 1, poses.confidence.any(axis=0)), np.zeros(directions.shape[:2])
        if faulty := rng.random() < _FAULT_CHANCE:
            clip, faults = inject_random_faults(clip, rng)
        pair = pair_up(replace(poses, directions=clip.directions), standard, alignment)
        yield LabelledPair.of(pair, faults, FAULTY if faulty else RIGHT)
