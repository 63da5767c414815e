"""The layers of HGCN-Attention. Features are (clips, segments, steps, channels) throughout."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..hypergraph import HYPEREDGES, propagation_matrix


class BatchNorm(nn.BatchNorm1d):
    """Batch normalisation of the last axis. Once trained, a take's result never depends on the rest of its batch."""

    def forward(self, features: Tensor) -> Tensor:
        return super().forward(features.reshape(-1, features.shape[-1])).view(features.shape)


class HypergraphConvolution(nn.Module):
    """A convolution in which each group of hyperedges has a head, which gathers its share of the channels."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        graphs = np.stack([propagation_matrix(edges) for edges in HYPEREDGES.values()])
        self.graphs = nn.Buffer(torch.from_numpy(graphs), persistent=False)
        self.own = nn.Linear(inputs, width, bias=False)
        self.shared = nn.Linear(inputs, width, bias=False)

    def relations(self, features: Tensor) -> Tensor:
        """Return the relation matrices (heads, segments, segments), or one such set for each clip."""
        return self.graphs

    def forward(self, features: Tensor) -> Tensor:
        clips, segments, steps, _ = features.shape
        heads = len(self.graphs)
        values = self.shared(features).view(clips, segments, steps, heads, -1).permute(0, 3, 1, 2, 4)
        gathered = self.relations(features) @ values.flatten(3)
        gathered = gathered.view(clips, heads, segments, steps, -1).permute(0, 2, 3, 1, 4)
        return self.own(features) + gathered.flatten(3)


class AttentionGuidedConvolution(HypergraphConvolution):
    """A hypergraph convolution whose heads rebuild their relation matrices for each clip, by attention."""

    KEY_WIDTH = 8

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__(inputs, width)
        self.queries_and_keys = nn.Linear(inputs, 2 * len(self.graphs) * self.KEY_WIDTH)
        self.learnt = nn.Parameter(torch.zeros_like(self.graphs))

    def relations(self, features: Tensor) -> Tensor:
        projected = self.queries_and_keys(features.sum(dim=2) / features.shape[2])
        queries, keys = projected.unflatten(2, (2, -1, self.KEY_WIDTH)).permute(2, 0, 3, 1, 4)
        return self.graphs + self.learnt + torch.softmax(queries @ keys.mT / self.KEY_WIDTH**0.5, dim=-1)


class TemporalConvolution(nn.Conv2d):
    """A dilated convolution along each segment's steps."""

    def __init__(self, width: int, kernel: int, stride: int, dilation: int) -> None:
        padding = (0, dilation * (kernel // 2))
        super().__init__(width, width, (1, kernel), (1, stride), padding, (1, dilation), bias=False)

    def forward(self, features: Tensor) -> Tensor:
        return super().forward(features.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class Block(nn.Module):
    """A residual block: a convolution over the body, then one over time. Time is halved when it widens."""

    def __init__(self, spatial: nn.Module, inputs: int, width: int, kernel: int, dilation: int) -> None:
        super().__init__()
        self.stride = 1 if inputs == width else 2
        self.spatial = nn.Sequential(spatial, BatchNorm(width), nn.ReLU())
        self.temporal = nn.Sequential(TemporalConvolution(width, kernel, self.stride, dilation), BatchNorm(width))
        self.short_cut = nn.Identity() if inputs == width else nn.Linear(inputs, width, bias=False)

    def forward(self, earlier: list[Tensor]) -> Tensor:
        """Read all of the `earlier` layers. The residual connection comes from the last."""
        features = self.temporal(self.spatial(torch.cat(earlier, dim=3) if len(earlier) > 1 else earlier[0]))
        return functional.relu(features + self.short_cut(earlier[-1] if self.stride == 1 else earlier[-1][:, :, ::2]))
