"""The ready-trained network's layers: HGCN-Attention over a take and its standard together."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...compare.poses import SEGMENT_WEIGHTS
from ...motion.segments import MIRRORED_SEGMENTS, SEGMENTS, mirrored_directions
from ..data.pairs import CHANNELS, VECTORS
from .layers import AttentionGuidedConvolution, BatchNorm, Block

WINDOW = 16
"""The steps that the layers read at once, about four seconds."""
WIDTH, _DILATIONS = 48, (1, 2, 4)
_SLIGHT_DEGREES = 8.0
_SIGNS = mirrored_directions(np.ones((len(SEGMENTS), 3)))
_MIRROR_SIGNS = torch.tensor(np.c_[np.tile(_SIGNS, VECTORS), np.ones((len(SEGMENTS), CHANNELS - 3 * VECTORS))]).float()


def mirrored_channels(channels: Tensor) -> Tensor:
    """Return the (..., segments, channels) of a take and its standard, both with left and right swapped."""
    return channels[..., MIRRORED_SEGMENTS, :] * _MIRROR_SIGNS


def plainness(degrees: Tensor) -> Tensor:
    """Say how plainly a segment differs from the standard: 0 at no `degrees`, and nearly 1 at thirty."""
    return degrees.square() / (degrees.square() + _SLIGHT_DEGREES**2)


def losses_from(logits: Tensor, degrees: Tensor) -> Tensor:
    """Return what each (..., segments) costs. One that is no `degrees` from the standard costs nothing."""
    return torch.sigmoid(logits) * plainness(degrees) * torch.from_numpy(SEGMENT_WEIGHTS).float() / 2


class PairedHGCN(nn.Module):
    """Densely connected, attention-guided hypergraph convolutions, and a decoder that attends over the steps."""

    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Linear(CHANNELS, WIDTH)
        self.identity = nn.Parameter(0.1 * torch.randn(len(SEGMENTS), 1, WIDTH))
        self.stem = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, WIDTH), BatchNorm(WIDTH), nn.ReLU())
        self.blocks = nn.ModuleList(
            Block(AttentionGuidedConvolution(depth * WIDTH, WIDTH), WIDTH, WIDTH, 3, dilation)
            for depth, dilation in enumerate(_DILATIONS, 1)
        )
        self.attention = nn.MultiheadAttention(WIDTH, 4, batch_first=True)
        self.hidden = nn.Linear(WIDTH, WIDTH)
        self.output = nn.Linear(WIDTH, 1)
        # Training starts from a map that shows few faults.
        nn.init.constant_(self.output.bias, -3)

    def embed(self, channels: Tensor) -> Tensor:
        """Return the stem's (windows, segments, steps, features), in which no segment has heard from another yet."""
        return self.stem(self.embedding(channels.transpose(1, 2)) + self.identity)

    def forward(self, channels: Tensor) -> Tensor:
        """Map (windows, steps, segments, channels) to the logit of a fault in each (window, step, segment)."""
        earlier = [self.embed(channels)]
        for block in self.blocks:
            earlier.append(block(earlier))
        states = earlier[-1].mean(dim=1)
        context = self.attention(states, states, states, need_weights=False)[0]
        return self.output(functional.relu(self.hidden(earlier[-1]) + context[:, None]))[..., 0].transpose(1, 2)
