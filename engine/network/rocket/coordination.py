"""Which parts of the body move together, whenever they do so. It tells apart actions that the filters confuse."""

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
_ROWS, _COLUMNS = torch.triu_indices(_CHANNELS, _CHANNELS)
PAIRS = len(_ROWS)


def log_covariance(batch: Batch) -> Tensor:
    """Return the matrix logarithm of the covariance of positions, velocities and time, as (clips, pairs)."""
    directions, travel = batch.downsampled(CLIP_FRAMES[0])
    positions = torch.cat([(2 * _ENDPOINTS @ directions * batch.tracked[:, None, :, None]).flatten(2), travel], dim=2)
    clips, frames, _ = positions.shape
    basis = torch.cos((torch.arange(frames)[:, None] + 0.5) * torch.arange(1, _DCT_TERMS + 1) * torch.pi / frames)
    velocities = torch.gradient(positions, dim=1)[0]
    channels = torch.cat(
        [positions - positions.mean(dim=1, keepdim=True), 8 * velocities, 0.3 * basis.expand(clips, -1, -1)], 2
    )
    channels /= channels.square().mean(dim=(1, 2), keepdim=True).sqrt() * (frames * _SHRINKAGE) ** 0.5
    # There are fewer frames than channels, so log(I + X'X) is cheaper to reach through the eigenvectors of XX'.
    eigenvalues, eigenvectors = torch.linalg.eigh(channels @ channels.mT)
    eigenvalues, modes = eigenvalues.clamp(min=1e-4), eigenvectors.mT @ channels
    return (modes.mT @ (modes * (torch.log1p(eigenvalues) / eigenvalues)[..., None]))[:, _ROWS, _COLUMNS]
