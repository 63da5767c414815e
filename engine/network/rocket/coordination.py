"""Which parts of the body move together, whenever they do so. It tells apart actions that the filters confuse."""

from functools import cache

import torch
from torch import Tensor

from ...motion.segments import SEGMENTS
from ..data.clips import CLIP_FRAMES
from ..hypergraph import endpoint_matrix
from ..nn.hgcn import Batch

_DCT_TERMS = 3
_CHANNELS = 2 * 3 * (len(SEGMENTS) + 1) + _DCT_TERMS
_SHRINKAGE = 0.3
"""Added to every variance, so that parts which hardly move do not add their noise."""
_ENDPOINTS = torch.from_numpy(endpoint_matrix())
PAIRS = _CHANNELS * (_CHANNELS + 1) // 2


@cache
def cosines(frames: int, terms: range) -> Tensor:
    """Return (frames, terms) of the DCT's basis."""
    return torch.cos((torch.arange(frames)[:, None] + 0.5) * torch.tensor(terms) * torch.pi / frames)


def log_covariance(batch: Batch) -> Tensor:
    """Return the matrix logarithm of the covariance of positions, velocities and time, as (clips, pairs)."""
    directions, travel = batch.downsampled(CLIP_FRAMES[0])
    positions = torch.cat([(2 * _ENDPOINTS @ directions * batch.tracked[:, None, :, None]).flatten(2), travel], dim=2)
    clips, frames, _ = positions.shape
    time = 0.3 * cosines(frames, range(1, _DCT_TERMS + 1)).expand(clips, -1, -1)
    velocities = torch.gradient(positions, dim=1)[0]
    return log_of_covariance(torch.cat([positions - positions.mean(dim=1, keepdim=True), 8 * velocities, time], 2))


def log_of_covariance(series: Tensor) -> Tensor:
    """Return the upper triangle of log(I + X'X), where X is each of (clips, frames, channels) at a common size."""
    _, frames, channels = series.shape
    series = series / (series.square().mean(dim=(1, 2), keepdim=True).sqrt() * (frames * _SHRINKAGE) ** 0.5 + 1e-6)
    if channels <= frames:
        eigenvalues, eigenvectors = torch.linalg.eigh(series.mT @ series)
        logarithm = eigenvectors * torch.log1p(eigenvalues)[:, None] @ eigenvectors.mT
    else:
        # With fewer frames than channels, it is cheaper to reach through the eigenvectors of XX'.
        eigenvalues, eigenvectors = torch.linalg.eigh(series @ series.mT)
        eigenvalues, modes = eigenvalues.clamp(min=1e-4), eigenvectors.mT @ series
        logarithm = modes.mT @ (modes * (torch.log1p(eigenvalues) / eigenvalues)[..., None])
    return logarithm.flatten(1).index_select(1, _upper_triangle(channels))


@cache
def _upper_triangle(size: int) -> Tensor:
    return torch.ones(size, size).triu().flatten().nonzero()[:, 0]
