"""HGCN-Attention from end to end: input channels, the densely connected encoder, and the decoder."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..motion.segments import SEGMENTS
from .clips import FRAMES_PER_STEP, Clip
from .hypergraph import reach
from .layers import AttentionGuidedConvolution, Block, Normalisation
from .presets import Preset


class Batch(NamedTuple):
    directions: Tensor
    travel: Tensor
    seconds: Tensor

    @staticmethod
    def of(clips: Sequence[Clip], device: torch.device | None = None) -> "Batch":
        arrays = (np.array([getattr(clip, name) for clip in clips], np.float32) for name in Batch._fields)
        return Batch(*(torch.as_tensor(array, device=device) for array in arrays))


class Stem(nn.Module):
    """Gives each segment its own reading of a few frames: direction, place, movement, travel, tempo and phase."""

    reach: Tensor

    def __init__(self, width: int, stride: int) -> None:
        super().__init__()
        self.stride = stride
        self.register_buffer("reach", torch.from_numpy(reach()), persistent=False)
        inputs = 9 + 3 * stride
        self.weights = nn.Parameter(torch.randn(len(SEGMENTS), inputs, width) / inputs**0.5 / 2)
        self.identity = nn.Parameter(torch.zeros(len(SEGMENTS), 1, width))
        self.whole_body = nn.Linear(6 + 1 + 4, width)
        self.normalisation = Normalisation(width)

    def forward(self, batch: Batch) -> Tensor:
        directions = batch.directions.transpose(1, 2)
        velocity = torch.diff(directions, dim=2, prepend=directions[:, :, :1]).unflatten(2, (-1, self.stride))
        pose = directions.unflatten(2, (-1, self.stride)).mean(dim=3)
        places = (self.reach @ pose.flatten(2)).view(pose.shape)
        own = torch.cat([pose, 2 * (pose - pose.mean(dim=2, keepdim=True)), 2 * places, 8 * velocity.flatten(3)], dim=3)
        clips, _, steps, _ = own.shape
        travel = batch.travel.unflatten(1, (-1, self.stride)).mean(dim=2)
        stride = torch.diff(travel, dim=1, prepend=travel[:, :1])
        tempo = torch.log(batch.seconds / batch.travel.shape[1] * 30)[:, None, None].expand(-1, steps, 1)
        time = torch.linspace(0, torch.pi, steps, device=own.device)[:, None]
        phase = torch.cos(time * torch.arange(1, 5, device=own.device)).expand(clips, -1, -1)
        body = self.whole_body(torch.cat([torch.asinh(2 * travel), torch.asinh(8 * stride), tempo, phase], dim=2))
        read = torch.einsum("bvti,vio->bvto", own, self.weights)
        return functional.relu(self.normalisation(read + self.identity + body[:, None]))


class Encoder(nn.Module):
    """Each layer reads all the earlier ones of its own resolution in time."""

    def __init__(self, preset: Preset) -> None:
        super().__init__()
        halvings = len(set(preset.widths)) - 1
        self.stem = Stem(preset.widths[0], FRAMES_PER_STEP >> halvings)
        self.blocks = nn.ModuleList()
        earlier = [preset.widths[0]]
        for depth, width in enumerate(preset.widths):
            spatial = AttentionGuidedConvolution(sum(earlier), width)
            dilation = 2**depth if preset.temporal_kernel == 3 else 1
            self.blocks.append(Block(spatial, earlier[-1], width, preset.temporal_kernel, dilation))
            earlier = [*earlier, width] if width == earlier[-1] else [width]

    def forward(self, batch: Batch) -> Tensor:
        earlier = [self.stem(batch)]
        for block in self.blocks:
            latest = block(torch.cat(earlier, dim=3), earlier[-1])
            earlier = [*earlier, latest] if latest.shape == earlier[-1].shape else [latest]
        return earlier[-1]


class Decoder(nn.Module):
    """Each step attends to all the others, and then says how far each segment is from the standard."""

    STATE = 96

    def __init__(self, width: int, actions: int) -> None:
        super().__init__()
        self.state = nn.Sequential(nn.Linear(len(SEGMENTS) * width, self.STATE), Normalisation(self.STATE), nn.ReLU())
        self.attention = nn.MultiheadAttention(self.STATE, 4, batch_first=True)
        self.action = nn.Linear(self.STATE, actions)
        self.expectation = nn.Embedding(actions, self.STATE)
        nn.init.normal_(self.expectation.weight, std=0.3)
        self.context = nn.Sequential(nn.Linear(self.STATE, 2 * self.STATE), nn.ReLU())
        self.from_context = nn.Linear(2 * self.STATE, 2 * len(SEGMENTS))
        self.from_segment = nn.Linear(width, 2)

    def states(self, features: Tensor) -> Tensor:
        states = self.state(features.transpose(1, 2).flatten(2))
        return states + self.attention(states, states, states, need_weights=False)[0]

    def actions(self, states: Tensor) -> Tensor:
        return self.action(states.mean(dim=1))

    def losses(self, features: Tensor, states: Tensor, actions: Tensor) -> Tensor:
        """Logits (clips, steps, segments, 2): of a fault, and of points that the teacher would take off."""
        context = self.context(states + self.expectation(actions)[:, None])
        return self.from_context(context).unflatten(2, (-1, 2)) + self.from_segment(features).transpose(1, 2) - 2


class HgcnAttention(nn.Module):
    def __init__(self, preset: Preset, actions: int) -> None:
        super().__init__()
        self.encoder = Encoder(preset)
        self.decoder = Decoder(preset.widths[-1], actions)

    def forward(self, batch: Batch, actions: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Logits of the action, and of the losses when it is held to be `actions`, or else the likeliest one."""
        features = self.encoder(batch)
        states = self.decoder.states(features)
        logits = self.decoder.actions(states)
        return logits, self.decoder.losses(features, states, logits.argmax(dim=1) if actions is None else actions)
