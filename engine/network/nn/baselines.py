"""The convolutions over the body with which the paper compares its own."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..hypergraph import PARENTS, partition_matrices
from .layers import BatchNorm


class BoneConvolution(nn.Module):
    """GCN (Kipf and Welling): one set of weights over the normalised graph of touching segments."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        links = (partition_matrices(PARENTS).sum(axis=0) > 0).astype(np.float32)
        scale = links.sum(axis=1) ** -0.5
        self.graph = nn.Buffer(torch.from_numpy(scale[:, None] * links * scale), persistent=False)
        self.values = nn.Linear(inputs, width, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        values = self.values(features)
        return (self.graph @ values.flatten(2)).view(values.shape)


class PartitionedConvolution(nn.Module):
    """ST-GCN (Yan, Xiong and Lin): weights for a node, its parent and its children, and learnt edge importance."""

    def __init__(self, inputs: int, width: int, parents: np.ndarray = PARENTS) -> None:
        super().__init__()
        self.graphs = nn.Buffer(torch.from_numpy(partition_matrices(parents)), persistent=False)
        self.importance = nn.Parameter(torch.ones_like(self.graphs))
        self.values = nn.ModuleList(nn.Linear(inputs, width, bias=False) for _ in self.graphs)

    def forward(self, features: Tensor) -> Tensor:
        first, *others = (
            graph @ values(features).flatten(2)
            for graph, values in zip(self.graphs * self.importance, self.values, strict=True)
        )
        return sum(others, first).unflatten(2, (features.shape[2], -1))


class DynamicConvolution(PartitionedConvolution):
    """Dynamic GCN (Ye et al.): beside the fixed graph, a context encoder writes a directed one for each clip."""

    CONTEXT_STEPS = 16

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__(inputs, width)
        nodes = len(PARENTS)
        self.over_channels = nn.Sequential(nn.Linear(inputs, 1), BatchNorm(1), nn.ReLU())
        self.over_time = nn.Sequential(nn.Linear(self.CONTEXT_STEPS, 1), BatchNorm(1), nn.ReLU())
        self.over_nodes = nn.Linear(nodes, nodes * nodes)
        self.dynamic_values = nn.Linear(inputs, width, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        context = functional.adaptive_avg_pool1d(self.over_channels(features)[..., 0], self.CONTEXT_STEPS)
        graph = self.over_nodes(self.over_time(context)[..., 0]).unflatten(1, (len(PARENTS), -1))
        values = self.dynamic_values(features)
        return super().forward(features) + (functional.normalize(graph, dim=2) @ values.flatten(2)).view(values.shape)
