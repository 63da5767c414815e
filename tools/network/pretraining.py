"""Fits the ready-trained network's weights to examples."""

from collections.abc import Callable, Sequence

import numpy as np
import torch

from choreoscope.engine.network.nn.optimisation import BATCH, FAULTY, RIGHT, LabelledPair, train_layers, wrongness
from choreoscope.engine.network.nn.paired import PairedHGCN, losses_from
from choreoscope.engine.network.ready import ReadyNetwork
from choreoscope.engine.network.training import typical_errors

_RATE, _EPOCHS = 0.006, 6.5
"""Twice as many epochs did no better on held-out genres and exercises."""


def fit(examples: Sequence[LabelledPair], fresh: Sequence[LabelledPair], report: Callable[[str], None]) -> ReadyNetwork:
    """Return a network that has learnt from some examples, with its error on the `fresh` ones' generated faults."""
    network, grades = ReadyNetwork(_train(examples, report), (0, 0)), []
    for pair, faults, label, _ in fresh:
        if label in (RIGHT, FAULTY):
            due = losses_from(wrongness(torch.from_numpy(faults)).logit(1e-6), torch.from_numpy(pair.degrees))
            grades.append(np.exp([-network.losses(pair).sum(), -(due.numpy() * pair.shares()).sum()]))
    return ReadyNetwork(network.layers, typical_errors(*np.transpose(grades)))


def _train(examples: Sequence[LabelledPair], report: Callable[[str], None], seed: int = 0) -> PairedHGCN:
    batches = round(_EPOCHS * len(examples) / BATCH)
    torch.manual_seed(seed)
    random, layers = np.random.default_rng(seed), PairedHGCN()
    losses = []
    for done, loss in enumerate(train_layers(layers, examples, batches, _RATE, random), 1):
        losses.append(loss)
        if done % 250 == 0:
            report(f"Batch {done} of {batches}: loss {np.mean(losses[-250:]):.3f}")
    return layers.eval()
