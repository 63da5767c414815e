"""Fixed random filters over each hyperedge. On a class's few hundred takes they see more than learnt ones do."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...motion.segments import SEGMENT, SEGMENTS
from ..data.clips import CLIP_FRAMES, Clip
from ..hypergraph import HYPEREDGES, PARENTS, reach
from ..nn.hgcn import Batch

CHANGE_FILTERS, LEVEL_FILTERS = 44, 22
"""The first kind sum to zero, and so see movement but not posture. The second kind smooth."""
_MIXTURES = 32
"""Each filter runs over this many mixtures of one hyperedge's channels."""
_TAPS, _LONGEST_SECONDS, _MOST_CHANNELS = 9, 8.0, 4
_THRESHOLDS, _WAVES = 2, 3
RESPONSES = (CHANGE_FILTERS + LEVEL_FILTERS) * _MIXTURES
SUMMARIES = _THRESHOLDS * _WAVES + 3
"""For each response: how much of the time it passes each threshold, and when; its two extremes; and its energy."""

SUMMARY_WEIGHTS = torch.tensor([1, 0.5, 0.5] * _THRESHOLDS + [1.2, 1.2, 1.5]).sqrt()
"""Each kind of summary gets about the same say, however many columns it has."""

_OWN_CHANNELS = 8
_SEGMENT_OF_CHANNEL = np.r_[np.repeat(np.arange(len(SEGMENTS)), _OWN_CHANNELS), [SEGMENT["hips"]] * 3]


class FilterBank(nn.Module):
    reach: Tensor
    waves: Tensor
    filters: Tensor
    mixtures: Tensor
    thresholds: Tensor
    owners: Tensor

    def __init__(self, frames: int) -> None:
        super().__init__()
        frames = max(frames // 2, CLIP_FRAMES[0])
        steps, filters = frames // 2, CHANGE_FILTERS + LEVEL_FILTERS
        waves = torch.cos(torch.arange(_WAVES)[:, None] * (torch.arange(steps) + 0.5) * torch.pi / steps) / steps
        self.register_buffer("reach", torch.from_numpy(reach()), persistent=False)
        self.register_buffer("waves", waves, persistent=False)
        self.register_buffer("filters", torch.zeros(filters, steps, frames))
        self.register_buffer("mixtures", torch.zeros(RESPONSES, len(_SEGMENT_OF_CHANNEL)))
        self.register_buffer("thresholds", torch.zeros(_THRESHOLDS, RESPONSES, 1))
        self.register_buffer("owners", torch.zeros(RESPONSES, len(SEGMENTS)))

    def draw(self, clips: Sequence[Clip], random: np.random.Generator) -> None:
        """Choose the filters, and fit their scales and thresholds to a sample of clips."""
        frames, seconds = self.filters.shape[2], float(np.median([clip.seconds for clip in clips]))
        longest = frames * min(1.0, _LONGEST_SECONDS / seconds)
        for index in range(len(self.filters)):
            self.filters[index] = torch.from_numpy(_filter(frames, longest, index >= CHANGE_FILTERS, random))
        self.mixtures[:] = torch.from_numpy(_mixtures(np.any([clip.seen for clip in clips], axis=0), random))
        owners = self.mixtures.square() @ functional.one_hot(torch.from_numpy(_SEGMENT_OF_CHANNEL).long()).float()
        self.owners[:] = functional.normalize(owners, p=1, dim=1)

        channels = self._channels(Batch.of(clips))
        self.mixtures /= (channels.std(dim=(0, 2)) + 1e-3).sqrt()
        responses = self._responses(channels).transpose(0, 1).flatten(1)
        spread = responses.std(dim=1, keepdim=True) + 1e-4
        self.mixtures /= spread
        picks = torch.from_numpy(random.integers(responses.shape[1], size=(RESPONSES, _THRESHOLDS)))
        # Set a little off the value that was picked, since a held pose would sit exactly on it.
        self.thresholds[..., 0] = (responses.gather(1, picks) / spread).T + 0.01

    def forward(self, batch: Batch) -> Tensor:
        """(clips, responses, summaries), NaN for a response that reads an unseen segment."""
        responses = self._responses(self._channels(batch))
        passes = [(responses - threshold).sign_() @ self.waves.T for threshold in self.thresholds]
        extremes = torch.stack([responses.amax(dim=2), responses.amin(dim=2)], dim=2)
        energy = (responses - responses.mean(dim=2, keepdim=True)).square_().mean(dim=2, keepdim=True)
        summaries = torch.cat([*passes, torch.asinh(extremes), torch.log(energy + 0.01)], dim=2)
        if not batch.seen.all():
            summaries[(1 - batch.seen) @ self.owners.T > 0] = torch.nan
        return summaries

    def _channels(self, batch: Batch) -> Tensor:
        """(clips, channels, frames): each segment's direction, place, bend and speed, and the body's travel."""
        directions, travel = batch.shortened(self.filters.shape[2])
        bends = (directions - directions[:, :, PARENTS]).norm(dim=3, keepdim=True)
        speeds = torch.gradient(directions, dim=1)[0].norm(dim=3, keepdim=True)
        own = torch.cat([directions, 2 * self.reach @ directions, bends, 8 * speeds], dim=3)
        return torch.cat([own.flatten(2), travel], dim=2).mT

    def _responses(self, channels: Tensor) -> Tensor:
        mixed = (self.mixtures @ channels).unflatten(1, (len(self.filters), _MIXTURES))
        return torch.stack([clip @ self.filters.mT for clip in mixed]).flatten(1, 2)


def _filter(frames: int, longest: float, level: bool, random: np.random.Generator) -> np.ndarray:
    """A dilated convolution with a stride of two, as a matrix (steps, frames). The clip is held at both ends."""
    dilation = np.exp(random.uniform(0, np.log(max(longest / (_TAPS - 1), 1))))
    if level:
        taps, dilation = np.hanning(_TAPS + 2)[1:-1], max(dilation / 4, 0.5)
    else:
        taps = np.convolve(random.normal(size=_TAPS), [1, 2, 1], "same")
        taps -= taps.mean()
    read = np.arange(0.5, frames, 2)[:, None] + (np.arange(_TAPS) - _TAPS // 2) * dilation
    nearness = np.maximum(1 - np.abs(np.clip(read, 0, frames - 1)[..., None] - np.arange(frames)), 0)
    return taps @ nearness


def _mixtures(seen: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """(responses, channels): each weighs a few channels of one segment or one hyperedge."""
    edges = [[segment] for segment in range(len(SEGMENTS))] + [edge for group in HYPEREDGES.values() for edge in group]
    members = [np.flatnonzero(np.isin(_SEGMENT_OF_CHANNEL, edge) & seen[_SEGMENT_OF_CHANNEL]) for edge in edges]
    members = [channels for channels in members if len(channels)]
    mixtures = np.zeros((RESPONSES, len(_SEGMENT_OF_CHANNEL)))
    for mixture in mixtures:
        channels = random.permutation(members[random.integers(len(members))])[: random.integers(_MOST_CHANNELS) + 1]
        mixture[channels] = random.normal(size=len(channels))
    return mixtures
