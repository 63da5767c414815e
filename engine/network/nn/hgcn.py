"""HGCN-Attention from end to end: the stem, the densely connected encoder, and the decoder."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...motion.segments import SEGMENTS
from ...motion.take import DEFAULT_FPS
from ..data.clips import FRAMES_PER_STEP, Clip
from ..hypergraph import endpoint_matrix
from ..presets import Design
from .architecture import Architecture
from .baselines import BoneConvolution, DynamicConvolution, PartitionedConvolution
from .layers import AttentionGuidedConvolution, BatchNorm, Block, HypergraphConvolution
from .reference import DEVIATION_FEATURES, StoredStandards

FAULT, GRADE = 0, 1
"""The decoder's two maps: of faults, and of the points that the teacher would take off."""

_CONVOLUTIONS: dict[str, Callable[[int, int], nn.Module]] = {
    "bones": BoneConvolution,
    "partitions": PartitionedConvolution,
    "dynamic": DynamicConvolution,
    "hypergraph": HypergraphConvolution,
    "attention": AttentionGuidedConvolution,
}
_PHASE_TERMS = 4


def grade_from_penalties(penalties: Tensor) -> Tensor:
    """Return a grade from 0 to 1, given a map (..., steps, segments) of penalties that each run from 0 to 1."""
    return torch.exp(-penalties.sum(dim=-1).mean(dim=-1) / 2)


class Batch(NamedTuple):
    """The fields of several clips, each stacked into one tensor."""

    directions: Tensor
    travel: Tensor
    seconds: Tensor
    tracked: Tensor

    @staticmethod
    def from_clips(clips: Sequence[Clip], device: torch.device | None = None) -> "Batch":
        """Stack clips of one length."""
        arrays = (np.array([getattr(clip, name) for clip in clips], np.float32) for name in Batch._fields)
        return Batch(*(torch.as_tensor(array, device=device) for array in arrays))

    def downsampled(self, frames: int) -> tuple[Tensor, Tensor]:
        """Return the directions and the travel, averaged down to this many frames."""
        directions, travel = (each.unflatten(1, (frames, -1)).mean(dim=2) for each in (self.directions, self.travel))
        return directions, travel


class Stem(nn.Module):
    """The input layer, which embeds each segment's direction, position, velocity, travel, tempo and phase."""

    def __init__(self, width: int, stride: int) -> None:
        super().__init__()
        self.stride = stride
        self.endpoints = nn.Buffer(torch.from_numpy(endpoint_matrix()), persistent=False)
        inputs = 9 + 3 * stride
        self.weights = nn.Parameter(torch.randn(len(SEGMENTS), inputs, width) / inputs**0.5 / 2)
        self.identity = nn.Parameter(torch.zeros(len(SEGMENTS), 1, width))
        self.whole_body = nn.Linear(7 + _PHASE_TERMS, width)
        self.normalisation = BatchNorm(width)

    def forward(self, batch: Batch) -> Tensor:
        directions = batch.directions.transpose(1, 2)
        velocity = torch.diff(directions, dim=2, prepend=directions[:, :, :1]).unflatten(2, (-1, self.stride))
        pose = directions.unflatten(2, (-1, self.stride)).mean(dim=3)
        positions = (self.endpoints @ pose.flatten(2)).view(pose.shape)
        # The factors bring each kind of input to about the same spread.
        offsets = pose - pose.mean(dim=2, keepdim=True)
        local = torch.cat([pose, 2 * offsets, 2 * positions, 8 * velocity.flatten(3)], dim=3)
        embedded = torch.einsum("bvti,vio->bvto", local, self.weights)
        return functional.relu(self.normalisation(embedded + self.identity + self._whole_body(batch)[:, None]))

    def _whole_body(self, batch: Batch) -> Tensor:
        travel = batch.travel.unflatten(1, (-1, self.stride)).mean(dim=2)
        clips, steps, _ = travel.shape
        velocity = torch.diff(travel, dim=1, prepend=travel[:, :1])
        tempo = torch.log(batch.seconds * DEFAULT_FPS / batch.travel.shape[1])[:, None, None].expand(-1, steps, 1)
        time = torch.linspace(0, torch.pi, steps, device=travel.device)[:, None]
        phase = torch.cos(time * torch.arange(1, _PHASE_TERMS + 1, device=travel.device)).expand(clips, -1, -1)
        return self.whole_body(torch.cat([torch.asinh(2 * travel), torch.asinh(8 * velocity), tempo, phase], dim=2))


def _make_block(design: Design, earlier: list[int], width: int, kernel: int, dilation: int) -> Block:
    spatial = _CONVOLUTIONS[design.relations](sum(earlier), width)
    return Block(spatial, earlier[-1], width, kernel if design.temporal else 1, dilation)


class Encoder(nn.Module):
    """The stem and the blocks. When it is dense, each block reads all the earlier ones of its resolution in time."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        widths, design = architecture.widths, architecture.design
        halvings = len(set(widths)) - 1
        self.dense = design.uses_attention
        self.stem = Stem(widths[0], FRAMES_PER_STEP >> halvings)
        self.blocks = nn.ModuleList()
        earlier = [widths[0]]
        for width, dilation in zip(widths, architecture.dilations, strict=True):
            self.blocks.append(_make_block(design, earlier, width, architecture.temporal_kernel, dilation))
            earlier = [*earlier, width] if self.dense and width == earlier[-1] else [width]

    def forward(self, batch: Batch) -> Tensor:
        earlier = [self.stem(batch)]
        for block in self.blocks:
            latest = block(earlier)
            earlier = [*earlier, latest] if self.dense and latest.shape == earlier[-1].shape else [latest]
        return earlier[-1]


class Decoder(nn.Module):
    """The layers in which each step attends to all the others, and says how far each segment is from the standard."""

    STATE, WIDTH = 96, 24

    def __init__(self, architecture: Architecture, actions: int) -> None:
        super().__init__()
        width, design, heads = architecture.widths[-1], architecture.design, architecture.decoder_heads
        self.state = nn.Sequential(nn.Linear(len(SEGMENTS) * width, self.STATE), BatchNorm(self.STATE), nn.ReLU())
        self.attention = nn.MultiheadAttention(self.STATE, heads, batch_first=True) if design.uses_attention else None
        self.action = nn.Linear(self.STATE, actions)
        self.expectation = nn.Parameter(0.3 * torch.randn(actions, self.STATE))
        self.from_state = nn.Sequential(
            nn.Linear(self.STATE, 2 * self.STATE), nn.ReLU(), nn.Linear(2 * self.STATE, 2 * len(SEGMENTS))
        )
        self.from_segment = nn.Linear(width, self.WIDTH)
        self.from_departures = nn.Linear(DEVIATION_FEATURES, self.WIDTH)
        self.normalisation = BatchNorm(self.WIDTH)
        self.block = _make_block(design, [self.WIDTH], self.WIDTH, kernel=3, dilation=architecture.decoder_dilation)
        self.maps = nn.Linear(self.WIDTH, 2)
        # Training starts from maps that show few faults.
        nn.init.constant_(self.maps.bias, -2.5)

    def states(self, features: Tensor) -> Tensor:
        """Return the whole body's state at each step, as (clips, steps, channels)."""
        states = self.state(features.transpose(1, 2).flatten(2))
        return states + self.attention(states, states, states, need_weights=False)[0] if self.attention else states

    def map_logits(self, features: Tensor, states: Tensor, actions: Tensor, deviations: Tensor | None) -> Tensor:
        """Return the logits (clips, steps, segments, 2) of the two maps, for clips that are judged as these actions."""
        whole_body = self.from_state(states + self.expectation[actions][:, None]).unflatten(2, (-1, 2))
        local = self.from_segment(features)
        if deviations is not None:
            local = local + self.from_departures(deviations)
        return whole_body + self.maps(self.block([functional.relu(self.normalisation(local))])).transpose(1, 2)


class HGCNAttention(nn.Module):
    """The learnt layers: an attention-guided hypergraph convolutional network, or one of its baselines."""

    def __init__(self, architecture: Architecture, actions: int, frames: int) -> None:
        super().__init__()
        self.architecture = architecture
        self.encoder = Encoder(architecture)
        self.decoder = Decoder(architecture, actions)
        self.reference = StoredStandards(actions, frames) if architecture.design.stores_standards else None

    def forward(
        self, batch: Batch, choose_action: Callable[[Tensor], Tensor], usable: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Return the logits of the action, and the logits (clips, steps, segments, 2) of the two maps of penalties.

        A take is judged as one particular action, which `choose_action` picks when it is given the first logits.
        `usable` (clips, standards) narrows the standards that each clip is compared with.
        """
        features = self.encoder(batch)
        states = self.decoder.states(features)
        logits = self.decoder.action(states.mean(dim=1))
        actions = choose_action(logits)
        deviations = self.reference(batch.directions, batch.tracked, actions, usable) if self.reference else None
        return logits, self.decoder.map_logits(features, states, actions, deviations)
