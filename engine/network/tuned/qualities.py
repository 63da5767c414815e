"""What a grade is read from, for a take and for the standard danced in that take's timing.

Stored networks depend on every value here. After any change, raise their file's version.
"""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...compare.judge.differences import measure_differences
from ...compare.learning import danced_span
from ...compare.poses import RATE
from ...motion.segments import MIRRORED_SEGMENTS, SEGMENTS, mirrored_directions
from ...motion.series import length, moving_mean, rotate_z
from ..data.clips import STANDING, Clip, make_clip, resample_to_clip
from ..hypergraph import PARENTS
from ..nn.paired import WIDTH, PairedHGCN, mirrored_channels, plainness
from ..pairing import Pairing

_RADII = (1, 3, 8, 20, 60)
"""In frames: the edges of the bands, from a tremor to a slow drift."""
_QUANTILES = (0.03, 0.2, 0.5, 0.8, 0.97)
_CHANNELS = 4
WIDTHS = (WIDTH, _CHANNELS * (len(_RADII) + 1), _CHANNELS * (len(_QUANTILES) - 1), len(_QUANTILES))
"""How many values each segment has of each kind: the ready-trained layers', smoothness, range and speed."""


class Qualities(NamedTuple):
    """A performance, on the standard's own side."""

    clip: Clip
    """With every segment tracked."""
    values: Tensor
    """(segments, values), as in `WIDTHS`."""
    losses: Tensor
    """(segments,): what the ready-trained network charges."""

    def mixed_with(self, other: "Qualities", segments: np.ndarray) -> "Qualities":
        """Return the performance in which the segments that are true in a mask move as in the `other`."""
        directions, mask = (
            np.where(segments[:, None], other.clip.directions, self.clip.directions),
            torch.tensor(segments),
        )
        values, losses = other.values.where(mask[:, None], self.values), other.losses.where(mask, self.losses)
        return Qualities(replace(self.clip, directions=directions), values, losses)


def qualities_of(pairing: Pairing, losses: np.ndarray, layers: PairedHGCN, frames: int) -> tuple[Qualities, Qualities]:
    """Describe a take, given its ready-trained (frames, segments) `losses`; and the standard in that take's timing.

    A segment that the take never tracked moves as the standard's does. One that is not judged stands still in both.
    """
    differences, pair = measure_differences(pairing.poses, pairing.standard.poses, pairing.alignment), pairing.pair
    danced, unjudged = differences.frame_weights > 0, pairing.wanted == 0
    start, end = danced_span(pairing.take)
    own_clip, span = make_clip(pairing.take.trimmed(start, end), frames), slice(int(start * RATE), int(end * RATE) + 1)
    matched = np.where(danced[:, None, None], differences.standard.directions, pairing.poses.directions)
    in_room = rotate_z(matched, pairing.poses.heading[:, None])[span]
    matched_clip = resample_to_clip(in_room, np.zeros((len(in_room), 3)), 1, own_clip.tracked | True, frames)

    def describe(clip: Clip, directions: np.ndarray, features: Tensor, costs: np.ndarray) -> Qualities:
        at_ease = np.where(unjudged[:, None], STANDING, clip.directions)
        clip = replace(own_clip, directions=at_ease, tracked=matched_clip.tracked)
        directions = np.where(unjudged[:, None], STANDING, directions[danced])
        if pairing.mirrored:
            clip, directions, costs = clip.mirrored(), mirrored_directions(directions), costs[MIRRORED_SEGMENTS]
        values = torch.cat([features, torch.from_numpy(_manner(directions))], dim=1)
        return Qualities(clip, values.float(), torch.from_numpy(costs).float())

    channels = torch.from_numpy(pair.channels)
    weights = torch.from_numpy(pair.shares()).float() * plainness(torch.from_numpy(pair.degrees))
    if pairing.mirrored:
        channels, weights = mirrored_channels(channels), weights[:, MIRRORED_SEGMENTS]
    with torch.no_grad():
        features = torch.einsum("vtc,tv->vc", layers.embed(channels[None])[0], weights)
    take = describe(own_clip, differences.take.directions, features, losses.sum(axis=0))
    standard = describe(matched_clip, differences.standard.directions, 0 * features, np.zeros(len(SEGMENTS)))
    return take.mixed_with(
        standard, ~own_clip.tracked[MIRRORED_SEGMENTS if pairing.mirrored else slice(None)]
    ), standard


def _manner(directions: np.ndarray) -> np.ndarray:
    """Return the logarithms of how much each segment moves in each band, over what range, and how fast."""
    channels = np.dstack([directions, length(directions - directions[:, PARENTS])])
    smoothed = [channels, *(moving_mean(channels, radius) for radius in _RADII), channels.mean(axis=0)]
    bands = np.array([np.abs(fine - coarse).mean(axis=0) for fine, coarse in pairwise(smoothed)])
    steady = smoothed[2]
    ranges = np.diff(np.quantile(steady, _QUANTILES, axis=0), axis=0)
    speeds = np.quantile(length(np.diff(steady[..., :3], axis=0, append=steady[-1:, :, :3])), _QUANTILES, axis=0)
    kinds = bands + 1e-4, ranges + 0.01, speeds + 3e-4
    return np.log(np.hstack([each.swapaxes(0, 1).reshape(len(SEGMENTS), -1) for each in kinds]))
