"""The default network's speed against a paper-sized ST-GCN, side by side: one clip, and training for a class."""

import statistics
import time
from dataclasses import replace
from functools import cache

import numpy as np
import torch
from torch import nn

from choreoscope.engine.motion.skeleton import BONE_HEADS, JOINTS
from choreoscope.engine.network.examples import Example
from choreoscope.engine.network.nn.baselines import PartitionedConvolution
from choreoscope.engine.network.nn.layers import Block
from choreoscope.engine.network.pairing import pair_with
from choreoscope.engine.network.presets import PRESETS
from choreoscope.engine.network.training import train
from choreoscope.engine.sample import choreographies, perform, sample_dancer

CLIPS, FRAMES, TIMED_BATCHES = 430, 64, 5
PAPER = PRESETS["paper"]


class StGcn(nn.Module):
    """As published: 25 joints, and ten layers of 64 to 256 channels, the first of which reads the coordinates."""

    def __init__(self, actions):
        super().__init__()
        parents = np.r_[0, BONE_HEADS]
        self.blocks = nn.ModuleList(
            Block(PartitionedConvolution(inputs, width, parents), inputs, width, PAPER.temporal_kernel, dilation=1)
            for inputs, width in zip(PAPER.widths[:1] + PAPER.widths[:-1], PAPER.widths, strict=True)
        )
        self.blocks[0].spatial[0] = PartitionedConvolution(3, PAPER.widths[0], parents)
        self.action = nn.Linear(PAPER.widths[-1], actions)

    def forward(self, joints):
        features = self.blocks[0].temporal(self.blocks[0].spatial(joints)).relu()
        for block in self.blocks[1:]:
            features = block([features])
        return self.action(features.mean(dim=(1, 2)))


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def class_takes():
    """Synthetic takes of 64 frames, replayed at 30 a second."""
    dances = choreographies()
    for index in range(CLIPS):
        dance, dancer = dances[index % len(dances)], index % 23
        take = perform(dance, sample_dancer(dancer), seed=index, fps=(FRAMES - 1) / dance.seconds)
        yield Example(replace(take, times=np.arange(len(take)) / 30), dance.name, str(dancer), standard=True)


def baseline_training_seconds(baseline):
    optimiser = torch.optim.SGD(baseline.train().parameters(), PAPER.learning_rate, momentum=0.9)
    joints, actions = (
        torch.randn(PAPER.batch_size, len(JOINTS), FRAMES, 3),
        torch.zeros(PAPER.batch_size, dtype=torch.long),
    )

    def step():
        optimiser.zero_grad()
        nn.functional.cross_entropy(baseline(joints), actions).backward()
        optimiser.step()

    return statistics.median(seconds(step) for _ in range(TIMED_BATCHES)) * PAPER.epochs * CLIPS / PAPER.batch_size


@cache
def trained():
    """Return a class's network, the seconds that training took, and one of its takes."""
    examples = list(class_takes())
    started = time.perf_counter()
    return train(examples), time.perf_counter() - started, examples[0].take


def training():
    network, ours, _ = trained()
    theirs = baseline_training_seconds(StGcn(len(network.info.actions)))
    yield f"Train for a class of {CLIPS} clips", ours, theirs, f"that ST-GCN for {PAPER.epochs} epochs, extrapolated"


def _against_baseline(job, work):
    baseline, joints = StGcn(len(trained()[0].info.actions)).eval(), torch.randn(1, len(JOINTS), FRAMES, 3)
    with torch.inference_mode():
        works = work, lambda: baseline(joints)
        rounds = [[statistics.median(seconds(each) for _ in range(10)) for each in works] for _ in range(10)]
    return job, *np.median(rounds, axis=0), "the paper-sized ST-GCN"


def one_clip():
    network, _, take = trained()
    scorer = network.scorer
    clip = scorer.preprocess(take)[0]

    def ranked():
        return scorer.rank_actions(scorer.action_head.features_of(clip))

    pair = pair_with(take, scorer.standards[ranked()[0]]).pair
    yield _against_baseline("Network, one clip", lambda: (ranked(), scorer.ready.losses(pair)))


def assessing():
    network, _, take = trained()
    yield _against_baseline("Network, one clip, with preparing and aligning it", lambda: network.assess(take))
