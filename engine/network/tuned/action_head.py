"""The output layer that names a clip's action: a ridge classifier on its streams."""

import numpy as np
import torch
from torch import Tensor, nn

from ..data.augment import augment
from ..data.clips import Clip
from ..data.dataset import TrainingSet
from ..nn.hgcn import Batch
from ..rocket.ridge import balanced_sample, copies_to_make, in_chunks, solve_actions
from .streams import WIDTHS, Streams, balance

_COPIES, _FIT_CLIPS, _RIDGE = 4, 64, 0.15


class ActionHead(nn.Module):
    """The streams, and each action's weights on them."""

    def __init__(self, actions: int) -> None:
        super().__init__()
        self.streams = Streams()
        self.weights = nn.Buffer(torch.zeros(actions, sum(WIDTHS)))
        self.biases = nn.Buffer(torch.zeros(actions))

    def features_of(self, clip: Clip) -> Tensor:
        """Return a clip's streams, which the open-set head reads too."""
        return self.streams(Batch.from_clips([clip]))[0]

    def forward(self, features: Tensor) -> Tensor:
        """Return the evidence for each action, which is about 1 higher for the right one."""
        return self.weights @ features + self.biases

    def fit(self, dataset: TrainingSet, effort: float, rng: np.random.Generator) -> None:
        """Fit it to the takes and to augmented copies of them, whose number `effort` scales."""
        indices = balanced_sample(dataset.actions, rng)
        copied = indices[copies_to_make(len(indices), _COPIES * effort)]
        clips = [dataset.clips[index] for index in indices]
        clips += [augment(dataset.randomly_mirrored(index, rng), rng) for index in copied]
        self.streams.fit(Batch.from_clips(clips[:_FIT_CLIPS]), rng)
        rows = torch.cat(in_chunks(self.streams, clips))
        centre, scale = balance(rows)
        duals = solve_actions(rows @ rows.T, dataset.actions[np.r_[indices, copied]], len(self.weights), _RIDGE)
        self.weights[:] = duals @ rows * scale
        self.biases[:] = -self.weights @ centre
