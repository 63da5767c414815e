"""The default network's speed against a paper-sized ST-GCN, side by side: one clip, and training for a class."""

import statistics
import time
from dataclasses import replace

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

CLIPS, FRAMES, TIMED_BATCHES = 430, 64, 10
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


def main():
    examples = list(class_takes())
    started = time.perf_counter()
    network = train(examples)
    ours, baseline = time.perf_counter() - started, StGcn(len(network.info.actions))
    theirs = baseline_training_seconds(baseline)
    print(
        f"Train for a class: {ours:.0f} s; ST-GCN {theirs / 60:.0f} min, extrapolated; {theirs / ours:.1f} times faster"
    )

    take, joints = examples[0].take, torch.randn(1, len(JOINTS), FRAMES, 3)
    scorer = network.scorer
    clip = scorer.preprocess(take)[0]
    pair = pair_with(take, scorer.standards[scorer.rank_actions(clip)[0]]).pair

    def layers():
        return scorer.rank_actions(clip), scorer.ready.losses(pair)

    baseline.eval()
    rounds = []
    with torch.inference_mode():
        for _ in range(10):
            works = (layers, lambda: network.assess(take), lambda: baseline(joints))
            rounds.append([statistics.median(seconds(work) for _ in range(10)) for work in works])
    *ours, theirs = 1000 * np.median(rounds, axis=0)
    for job, each in zip(("Network, one clip", "With preparing and aligning the take, too"), ours, strict=True):
        print(f"{job}: {each:.1f} ms; ST-GCN {theirs:.1f} ms; {theirs / each:.1f} times faster")


if __name__ == "__main__":
    main()
