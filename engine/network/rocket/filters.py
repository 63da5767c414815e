"""ROCKET's random convolutions, over each hyperedge. On a class's few hundred takes they beat learnt ones."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...motion.segments import SEGMENT, SEGMENTS
from ..data.clips import CLIP_FRAMES, Clip
from ..hypergraph import HYPEREDGES, PARENTS, endpoint_matrix
from ..nn.hgcn import Batch

CHANGE_FILTERS, LEVEL_FILTERS = 44, 22
"""The first kind sum to zero, and so see movement but not posture. The second kind smooth."""
_MIXTURES = 32
"""Each filter runs over this many mixtures of one hyperedge's channels."""
_TAPS, _MAX_SECONDS, _MAX_CHANNELS = 9, 8.0, 4
_THRESHOLDS, _DCT_TERMS = 2, 3
RESPONSES = (CHANGE_FILTERS + LEVEL_FILTERS) * _MIXTURES
SUMMARIES = _THRESHOLDS * _DCT_TERMS + 3
"""For each response: how much of the time it passes each threshold (PPV), and when; its extremes; and its energy."""

SUMMARY_WEIGHTS = torch.tensor([1, 0.5, 0.5] * _THRESHOLDS + [1.2, 1.2, 1.5]).sqrt()
"""Each kind of summary gets about the same weight, however many columns it has."""

_EDGES = [edge for group in HYPEREDGES.values() for edge in group.values()]
_SEGMENT_CHANNELS = 8
_SEGMENT_OF_CHANNEL = np.r_[np.repeat(np.arange(len(SEGMENTS)), _SEGMENT_CHANNELS), [SEGMENT["hips"]] * 3]


class FilterBank(nn.Module):
    """The ROCKET transform: fixed random dilated convolutions, each pooled into a few summaries."""

    def __init__(self, frames: int) -> None:
        super().__init__()
        frames = max(frames // 2, CLIP_FRAMES[0])
        steps, filters = frames // 2, CHANGE_FILTERS + LEVEL_FILTERS
        basis = torch.cos(torch.arange(_DCT_TERMS)[:, None] * (torch.arange(steps) + 0.5) * torch.pi / steps) / steps
        self.endpoints = nn.Buffer(torch.from_numpy(endpoint_matrix()), persistent=False)
        self.basis = nn.Buffer(basis, persistent=False)
        self.filters = nn.Buffer(torch.zeros(filters, steps, frames))
        self.mixtures: Tensor = nn.Buffer(torch.zeros(RESPONSES, len(_SEGMENT_OF_CHANNEL)))
        self.thresholds = nn.Buffer(torch.zeros(_THRESHOLDS, RESPONSES, 1))
        self.owners = nn.Buffer(torch.zeros(RESPONSES, len(SEGMENTS)))

    def fit(self, clips: Sequence[Clip], rng: np.random.Generator, edges: Sequence[list[int]] = _EDGES) -> None:
        """Choose filters over single segments and over `edges`, and fit their scales and thresholds to some clips."""
        frames, seconds = self.filters.shape[2], float(np.median([clip.seconds for clip in clips]))
        max_span = frames * min(1.0, _MAX_SECONDS / seconds)
        for index in range(len(self.filters)):
            self.filters[index] = torch.from_numpy(_random_filter(frames, max_span, index >= CHANGE_FILTERS, rng))
        tracked = np.any([clip.tracked for clip in clips], axis=0)
        self.mixtures[:] = torch.from_numpy(_random_mixtures(tracked, edges, rng))
        owners = self.mixtures.square() @ functional.one_hot(torch.from_numpy(_SEGMENT_OF_CHANNEL).long()).float()
        self.owners[:] = functional.normalize(owners, p=1, dim=1)

        channels = self._channels(Batch.from_clips(clips))
        self.mixtures /= (channels.std(dim=(0, 2)) + 1e-3).sqrt()
        responses = self._responses(channels).transpose(0, 1).flatten(1)
        spread = responses.std(dim=1, keepdim=True) + 1e-4
        self.mixtures /= spread
        picks = torch.from_numpy(rng.integers(responses.shape[1], size=(RESPONSES, _THRESHOLDS)))
        # Set a little off the value that was picked, since a held pose would sit exactly on it.
        self.thresholds[..., 0] = (responses.gather(1, picks) / spread).T + 0.01

    def forward(self, batch: Batch) -> Tensor:
        """Return (clips, responses, summaries), with NaN for a response that reads an untracked segment."""
        responses = self._responses(self._channels(batch))
        pooled = [(responses - threshold).sign_() @ self.basis.T for threshold in self.thresholds]
        extremes = torch.stack([responses.amax(dim=2), responses.amin(dim=2)], dim=2)
        energy = (responses - responses.mean(dim=2, keepdim=True)).square_().mean(dim=2, keepdim=True)
        summaries = torch.cat([*pooled, torch.asinh(extremes), torch.log(energy + 0.01)], dim=2)
        if not batch.tracked.all():
            summaries[(1 - batch.tracked) @ self.owners.T > 0] = torch.nan
        return summaries

    def _channels(self, batch: Batch) -> Tensor:
        """Return (clips, channels, frames): each segment's direction, position, bend and speed, and the travel."""
        directions, travel = batch.downsampled(self.filters.shape[2])
        bends = (directions - directions[:, :, PARENTS]).norm(dim=3, keepdim=True)
        speeds = torch.gradient(directions, dim=1)[0].norm(dim=3, keepdim=True)
        local = torch.cat([directions, 2 * self.endpoints @ directions, bends, 8 * speeds], dim=3)
        return torch.cat([local.flatten(2), travel], dim=2).mT

    def _responses(self, channels: Tensor) -> Tensor:
        mixed = (self.mixtures @ channels).unflatten(1, (len(self.filters), _MIXTURES))
        return torch.stack([clip @ self.filters.mT for clip in mixed]).flatten(1, 2)


def _random_filter(frames: int, max_span: float, level: bool, rng: np.random.Generator) -> np.ndarray:
    """Draw a dilated convolution with a stride of two, as a matrix (steps, frames). The clip is held at both ends."""
    dilation = np.exp(rng.uniform(0, np.log(max(max_span / (_TAPS - 1), 1))))
    if level:
        taps, dilation = np.hanning(_TAPS + 2)[1:-1], max(dilation / 4, 0.5)
    else:
        taps = np.convolve(rng.normal(size=_TAPS), [1, 2, 1], "same")
        taps -= taps.mean()
    positions = np.arange(0.5, frames, 2)[:, None] + (np.arange(_TAPS) - _TAPS // 2) * dilation
    interpolation = np.maximum(1 - np.abs(np.clip(positions, 0, frames - 1)[..., None] - np.arange(frames)), 0)
    return taps @ interpolation


def _random_mixtures(tracked: np.ndarray, edges: Sequence[list[int]], rng: np.random.Generator) -> np.ndarray:
    """Draw weights (responses, channels), each over a few channels of one segment or one hyperedge."""
    edges = [*([segment] for segment in range(len(SEGMENTS))), *edges]
    members = [np.flatnonzero(np.isin(_SEGMENT_OF_CHANNEL, edge) & tracked[_SEGMENT_OF_CHANNEL]) for edge in edges]
    members = [channels for channels in members if len(channels)]
    mixtures = np.zeros((RESPONSES, len(_SEGMENT_OF_CHANNEL)))
    for mixture in mixtures:
        channels = rng.permutation(members[rng.integers(len(members))])[: rng.integers(_MAX_CHANNELS) + 1]
        mixture[channels] = rng.normal(size=len(channels))
    return mixtures
