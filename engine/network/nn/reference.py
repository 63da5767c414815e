"""The decoder's memory of each action's standards, so that it need not learn a long dance by heart."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...motion.segments import SEGMENTS
from ..data.clips import FRAMES_PER_STEP, MAX_STANDARDS

DEVIATION_FEATURES = 13
_POSES_PER_STEP = 2
_LAG = 0.12
"""How far, as a share of the take, a moment usually lies from its place in a standard."""


class StoredStandards(nn.Module):
    """The poses of each action's standards, and the attention that aligns a clip with them."""

    def __init__(self, actions: int, frames: int) -> None:
        super().__init__()
        moments = frames // FRAMES_PER_STEP * _POSES_PER_STEP
        self.poses = nn.Buffer(torch.zeros(actions, MAX_STANDARDS, moments, len(SEGMENTS) * 3))
        self.kept = nn.Buffer(torch.zeros(actions, MAX_STANDARDS))

    def store(self, action: int, standards: list[np.ndarray]) -> None:
        """Keep an action's `standards`, each of which is a clip's directions."""
        self.poses[action, : len(standards)] = self._downsample(torch.from_numpy(np.array(standards, np.float32)))
        self.kept[action, : len(standards)] = 1

    def directions(self, action: int) -> np.ndarray:
        """Return an action's standards, as (standards, moments, segments, 3)."""
        return self.poses[action, self.kept[action] > 0].unflatten(2, (-1, 3)).numpy()

    @torch.no_grad()
    def forward(self, directions: Tensor, tracked: Tensor, actions: Tensor, usable: Tensor | None) -> Tensor:
        """Return how each step differs from the standards' matching moments, as (clips, segments, steps, features)."""
        tracked = tracked.repeat_interleave(3, dim=1)[:, None, None]
        clips, standards = self._downsample(directions)[:, None] * tracked, self.poses[actions] * tracked
        queries, keys = _matching_features(clips), _matching_features(standards)
        time = torch.linspace(0, 1, clips.shape[2], device=clips.device)
        key_norms = keys.square().sum(dim=3)[:, :, None]
        # Attention by distance in pose and in time. The term that is the same for every key is left out.
        similarity = (2 * queries @ keys.mT - key_norms) / (0.05 * key_norms.mean(dim=3, keepdim=True) + 0.02)
        matched = torch.softmax(similarity - ((time[:, None] - time) / _LAG).square(), dim=3) @ standards

        differences = (clips - matched).unflatten(2, (-1, _POSES_PER_STEP)).mean(dim=3).unflatten(3, (-1, 3))
        offsets = differences.mean(dim=2, keepdim=True)
        weights = functional.normalize(self.kept[actions] if usable is None else usable, p=1, dim=1)

        def mean(values: Tensor) -> Tensor:
            return (weights[:, None] @ values.flatten(2)).view(len(values), *values.shape[2:])

        features = []
        for each in (differences, differences - offsets):
            average, squares = mean(each), each.square().sum(dim=4, keepdim=True)
            size = average.square().sum(dim=3, keepdim=True)
            nearest = (squares + torch.where(weights == 0, 9, 0)[..., None, None, None]).amin(dim=1)
            features += [average, torch.cat([size, (mean(squares) - size).relu(), nearest], dim=3).sqrt()]
        features.append(features[1][..., :1].mean(dim=1, keepdim=True).expand(-1, differences.shape[2], -1, -1))
        return torch.asinh(5 * torch.cat(features, dim=3)).transpose(1, 2)

    def _downsample(self, directions: Tensor) -> Tensor:
        return directions.flatten(2).unflatten(1, (self.poses.shape[2], -1)).mean(dim=2)


def _matching_features(poses: Tensor) -> Tensor:
    """Return pose and velocity, without the dancer's usual posture."""
    return torch.cat([poses - poses.mean(dim=2, keepdim=True), 2 * torch.gradient(poses, dim=2)[0]], dim=3)
