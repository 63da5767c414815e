"""What tells one action from another, whatever its tempo, its phase and its number of repetitions.

Stored networks depend on every value here. After any change, raise their file's version.
"""

import numpy as np
import torch
from torch import Tensor, nn

from ...compare.poses import SEGMENT_WEIGHTS
from ...motion.segments import ACROSS
from ..data.clips import CLIP_FRAMES
from ..hypergraph import HYPEREDGES, PARENTS, endpoint_matrix
from ..nn.hgcn import Batch
from ..rocket.coordination import cosines, log_of_covariance

_KEPT = np.flatnonzero(SEGMENT_WEIGHTS == 1)
"""Many sensors give no feet, and the rest give them poorly."""
_ENDPOINTS = torch.from_numpy(2 * endpoint_matrix()[_KEPT])
_EDGES = [*HYPEREDGES["parts"].values(), *HYPEREDGES["halves"].values(), _KEPT]
_MEMBERS = torch.tensor(np.array([np.isin(_KEPT, edge) for edge in _EDGES])).float()
"""(hyperedges, kept segments)."""
_GRADIENT = torch.gradient(torch.eye(CLIP_FRAMES[0]), dim=0)[0]
"""As a matrix, it takes a fraction of the time."""
_WAVES, _BANDWIDTH, _OVERALL_WAVES = 192, 1.5, 256
_MOVES, _POSES, _OVERALL = (len(_KEPT), 9), (len(_KEPT), 6), (1, 6)
"""The nodes and the channels that each set of Fourier features reads."""


def _pairs(channels: int) -> int:
    return channels * (channels + 1) // 2


WIDTHS = (
    *map(_pairs, (6 * len(_KEPT) + 9, 6 * len(_KEPT) + 9, 3 * len(_KEPT) + 1)),
    2 * _WAVES * len(_EDGES),
    3 * _WAVES * len(_EDGES),
    _OVERALL_WAVES,
)
_WEIGHTS = torch.tensor([1, 1, 0.7, 2, 2, 0.5])
"""Each stream's number of features, and its say: joints, bones, rhythm, moves, poses and the take overall."""
COVARIANCE_WIDTHS = WIDTHS[:3]


class FourierFeatures(nn.Module):
    """Random Fourier features of each hyperedge's state, which a linear layer can make any smooth function of."""

    def __init__(self, shape: tuple[int, int], members: Tensor, waves: int) -> None:
        super().__init__()
        self.members = nn.Buffer(members, persistent=False)
        self.frequencies = nn.Buffer(torch.zeros(*shape, len(members), waves))
        self.phases = nn.Buffer(torch.zeros(len(members) * waves))

    def fit(self, states: Tensor, bandwidth: float, rng: np.random.Generator) -> None:
        """Draw the waves, to suit the spread of some (clips, frames, nodes, channels)."""
        spreads = (self.members @ states.flatten(0, 1).var(dim=0, correction=0).sum(dim=1)).sqrt() + 0.1
        draws = torch.from_numpy(rng.normal(size=self.frequencies.shape))
        self.frequencies[:] = draws * (bandwidth * self.members.T / spreads)[:, None, :, None]
        self.phases[:] = torch.from_numpy(rng.uniform(0, 2 * np.pi, len(self.phases)))

    def forward(self, states: Tensor, terms: int) -> Tensor:
        """Return each wave's mean over the clip, followed by more DCT `terms` of its course."""
        waves = (states.flatten(2) @ self.frequencies.flatten(0, 1).flatten(1)).add_(self.phases).cos_()
        return (cosines(waves.shape[1], range(terms + 1)).T / waves.shape[1] @ waves).flatten(1)


class Streams(nn.Module):
    """Joint, bone and motion streams, each pooled over time.

    Three are covariances, which say what moves with what and what leads. Three are kernel mean embeddings, which say
    what states each hyperedge passes through, and roughly when.
    """

    def __init__(self) -> None:
        super().__init__()
        self.moves = FourierFeatures(_MOVES, _MEMBERS, _WAVES)
        self.poses = FourierFeatures(_POSES, _MEMBERS, _WAVES)
        self.overall = FourierFeatures(_OVERALL, torch.ones(1, 1), _OVERALL_WAVES)

    def fit(self, batch: Batch, rng: np.random.Generator) -> None:
        """Draw the random features, to suit a sample of clips."""
        moves, poses, overall = _channels(batch)[1]
        self.moves.fit(moves, _BANDWIDTH, rng)
        self.poses.fit(poses, _BANDWIDTH, rng)
        self.overall.fit(overall, 1, rng)

    def forward(self, batch: Batch) -> Tensor:
        """Return (clips, features), with the streams side by side as in `WIDTHS`."""
        series, (moves, poses, overall) = _channels(batch)
        embedded = self.moves(moves, 1), self.poses(poses, 2), self.overall(overall, 0)
        return torch.cat([*map(log_of_covariance, series), *embedded], dim=1)


def balance(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Centre (clips, features) in place, and scale them to give each stream its say. Return the centre and scale."""
    centre = rows.mean(dim=0)
    lengths = torch.stack([stream.norm() for stream in rows.sub_(centre).split(WIDTHS, dim=1)]) / len(rows) ** 0.5
    scale = ((_WEIGHTS / _WEIGHTS.sum()).sqrt() / (lengths + 1e-3)).repeat_interleave(torch.tensor(WIDTHS))
    rows *= scale
    return centre, scale


def covariances(batch: Batch) -> Tensor:
    """Return the first three streams alone, which have nothing random in them."""
    return torch.cat([log_of_covariance(series) for series in _channels(batch)[0]], dim=1)


def _channels(batch: Batch) -> tuple[list[Tensor], list[Tensor]]:
    """Return the (clips, frames, channels) whose covariances are taken, and the states that are embedded."""
    directions, travel = batch.downsampled(CLIP_FRAMES[0])
    front, facing = _facing_front(directions)
    bones, height = front[:, :, _KEPT], travel[..., 2:]
    time = 0.3 * cosines(front.shape[1], range(1, 4)).expand(len(front), -1, -1)

    joints = _centred(torch.cat([(_ENDPOINTS @ directions).flatten(2), travel], dim=2))
    size, speed = (each.norm(dim=2).mean(dim=1)[:, None] + 1e-3 for each in (joints, _velocity(joints)))
    # Velocities are in units of the take's own speed, so that tempo does not matter.
    of_joints = [joints, _velocity(joints) * (size / speed)[..., None], time]
    turning = _centred(torch.cat([bones.flatten(2), height, facing], dim=2))
    bends = (front - front[:, :, PARENTS]).norm(dim=3)[:, :, _KEPT]
    # These are the same whichever way a limb points in the room.
    rhythm = _centred(torch.cat([8 * _velocity(bones).norm(dim=3), bends, bones[..., 2], height], dim=2))
    series = [torch.cat(of_joints, dim=2), torch.cat([turning, 8 * _velocity(turning), time], dim=2), rhythm]

    places = _ENDPOINTS @ front
    motion = _velocity(places)
    motion /= motion.flatten(2).norm(dim=2).mean(dim=1)[:, None, None, None] + 1e-3
    moves = torch.cat([0.5 * places, _centred(places), 1.5 * motion], dim=3)[:, ::2]
    poses = torch.cat([bones, _centred(places)], dim=3)[:, ::2]
    overall = torch.cat([batch.seconds[:, None] ** 2, travel.std(dim=1) + 0.05, size, speed], dim=1).log()
    return series, [moves, poses, overall[:, None, None]]


def _facing_front(directions: Tensor) -> tuple[Tensor, Tensor]:
    """Turn each frame to face front. Return its directions, and the cosine and sine of its heading."""
    facing = nn.functional.normalize(directions[:, :, ACROSS, :2].sum(dim=2), dim=2, eps=1e-3)
    (cosine, sine), (x, y, z) = facing[:, :, None].unbind(3), directions.unbind(3)
    return torch.stack([cosine * x + sine * y, cosine * y - sine * x, z], dim=3), facing


def _centred(values: Tensor) -> Tensor:
    return values - values.mean(dim=1, keepdim=True)


def _velocity(values: Tensor) -> Tensor:
    return (_GRADIENT @ values.flatten(2)).view(values.shape)
