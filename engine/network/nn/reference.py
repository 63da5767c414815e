"""The decoder's memory of each action's standards, so that it need not learn a long dance by heart."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...motion.segments import SEGMENTS
from ..data.clips import FRAMES_PER_STEP, STANDARDS

DEPARTURES = 13
_POSES_PER_STEP = 2
_LAG = 0.12
"""How far, as a share of the take, a moment usually lies from its place in a standard."""


class Reference(nn.Module):
    poses: Tensor
    kept: Tensor

    def __init__(self, actions: int, frames: int) -> None:
        super().__init__()
        moments = frames // FRAMES_PER_STEP * _POSES_PER_STEP
        self.register_buffer("poses", torch.zeros(actions, STANDARDS, moments, len(SEGMENTS) * 3))
        self.register_buffer("kept", torch.zeros(actions, STANDARDS))

    def remember(self, action: int, standards: list[np.ndarray]) -> None:
        """Each of the `standards` is a clip's directions."""
        self.poses[action, : len(standards)] = self._poses(torch.from_numpy(np.array(standards, np.float32)))
        self.kept[action, : len(standards)] = 1

    @torch.no_grad()
    def forward(self, directions: Tensor, seen: Tensor, actions: Tensor, usable: Tensor | None) -> Tensor:
        """(clips, segments, steps, departures): how each step differs from the standards' matching moments."""
        seen = seen.repeat_interleave(3, dim=1)[:, None, None]
        own, standards = self._poses(directions)[:, None] * seen, self.poses[actions] * seen
        queries, keys = _course(own), _course(standards)
        time = torch.linspace(0, 1, own.shape[2], device=own.device)
        sizes = keys.square().sum(dim=3)[:, :, None]
        # Attention by distance in pose and in time. The term that is the same for every key is left out.
        nearness = (2 * queries @ keys.mT - sizes) / (0.05 * sizes.mean(dim=3, keepdim=True) + 0.02)
        matched = torch.softmax(nearness - ((time[:, None] - time) / _LAG).square(), dim=3) @ standards

        gaps = (own - matched).unflatten(2, (-1, _POSES_PER_STEP)).mean(dim=3).unflatten(3, (-1, 3))
        habits = gaps.mean(dim=2, keepdim=True)
        shares = functional.normalize(self.kept[actions] if usable is None else usable, p=1, dim=1)

        def mean(values: Tensor) -> Tensor:
            return (shares[:, None] @ values.flatten(2)).view(len(values), *values.shape[2:])

        found = []
        for each in (gaps, gaps - habits):
            usual, squares = mean(each), each.square().sum(dim=4, keepdim=True)
            size = usual.square().sum(dim=3, keepdim=True)
            nearest = (squares + 9 * (shares == 0)[..., None, None, None]).amin(dim=1)
            found += [usual, torch.cat([size, (mean(squares) - size).relu(), nearest], dim=3).sqrt()]
        found.append(found[1][..., :1].mean(dim=1, keepdim=True).expand(-1, gaps.shape[2], -1, -1))
        return torch.asinh(5 * torch.cat(found, dim=3)).transpose(1, 2)

    def _poses(self, directions: Tensor) -> Tensor:
        return directions.flatten(2).unflatten(1, (self.poses.shape[2], -1)).mean(dim=2)


def _course(poses: Tensor) -> Tensor:
    """Pose and movement, without the dancer's usual posture."""
    return torch.cat([poses - poses.mean(dim=2, keepdim=True), 2 * torch.gradient(poses, dim=2)[0]], dim=3)
