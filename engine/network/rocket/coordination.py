"""Which parts of the body move together, whenever they do so. It tells apart actions that the filters confuse."""

import torch
from torch import Tensor

from ...motion.segments import SEGMENTS
from ..data.clips import CLIP_FRAMES
from ..hypergraph import reach
from ..nn.hgcn import Batch

_WAVES = 3
_CHANNELS = 2 * 3 * (len(SEGMENTS) + 1) + _WAVES
_FLOOR = 0.3
"""Added to every variance, so that parts which hardly move do not speak through their noise."""
_REACH = torch.from_numpy(reach())
_ROWS, _COLUMNS = torch.triu_indices(_CHANNELS, _CHANNELS)
PAIRS = len(_ROWS)


def coordination(batch: Batch) -> Tensor:
    """(clips, pairs): the matrix logarithm of the covariance of the segments' places, their velocities and time."""
    directions, travel = batch.shortened(CLIP_FRAMES[0])
    places = torch.cat([(2 * _REACH @ directions * batch.seen[:, None, :, None]).flatten(2), travel], dim=2)
    clips, frames, _ = places.shape
    waves = torch.cos((torch.arange(frames)[:, None] + 0.5) * torch.arange(1, _WAVES + 1) * torch.pi / frames)
    velocities = torch.gradient(places, dim=1)[0]
    channels = torch.cat(
        [places - places.mean(dim=1, keepdim=True), 8 * velocities, 0.3 * waves.expand(clips, -1, -1)], 2
    )
    channels /= channels.square().mean(dim=(1, 2), keepdim=True).sqrt() * (frames * _FLOOR) ** 0.5
    # There are fewer frames than channels, so log(I + X'X) is cheaper to reach through the eigenvectors of XX'.
    sizes, vectors = torch.linalg.eigh(channels @ channels.mT)
    sizes, modes = sizes.clamp(min=1e-4), vectors.mT @ channels
    return (modes.mT @ (modes * (torch.log1p(sizes) / sizes)[..., None]))[:, _ROWS, _COLUMNS]
