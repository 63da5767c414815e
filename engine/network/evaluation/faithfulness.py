"""Tests of whether a network's attention can be trusted. Each takes one clip that the network never learnt from."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from ..data.clips import Clip
from ..data.faults import inject_fault
from ..data.novelty import describe_clip
from ..hypergraph import PART_SEGMENTS
from ..model import Network

_LIMBS = [segments for part, segments in PART_SEGMENTS.items() if part.endswith(("arm", "leg"))]


def _most_attended_part(network: Network, clip: Clip) -> list[int]:
    penalties = network.predict(clip)[2]
    return max(PART_SEGMENTS.values(), key=lambda segments: penalties[:, segments].sum())


def finds_fault(network: Network, clip: Clip, rng: np.random.Generator) -> bool:
    """Tell whether attention peaks on a limb that is moved out of place through the middle of a good clip."""
    limb = _LIMBS[rng.integers(len(_LIMBS))]
    size = np.interp(np.linspace(0, 1, len(clip.directions)), [0.1, 0.3, 0.7, 0.9], [0, 0.5, 0.5, 0])
    return _most_attended_part(network, inject_fault(clip, "offset", limb, size, rng)) == limb


def replacement_changes(network: Network, clip: Clip, standards: Sequence[Clip]) -> tuple[float, float]:
    """Return how far the grade moves when a part gets the nearest standard's motion: the most attended, and any."""
    descriptor = describe_clip(clip)
    standard = min(standards, key=lambda standard: np.square(describe_clip(standard) - descriptor).sum())
    grade = network.predict(clip)[1]

    def change(segments: list[int]) -> float:
        directions = clip.directions.copy()
        directions[:, segments] = standard.directions[:, segments]
        return abs(network.predict(replace(clip, directions=directions).masked())[1] - grade)

    changes = [change(segments) for segments in PART_SEGMENTS.values()]
    return change(_most_attended_part(network, clip)), float(np.mean(changes))


@torch.no_grad()
def shuffle_weights(network: Network, rng: np.random.Generator) -> Network:
    """Return a copy of the network with the learnt values shuffled within each of its arrays of weights."""
    other = copy.deepcopy(network)
    for weights in (*other.hgcn.parameters(), other.heads.grade_weights):
        weights.copy_(weights.flatten()[rng.permutation(weights.numel())].view_as(weights))
    return other


def attention_correlation(network: Network, other: Network, clip: Clip) -> float:
    """Return the correlation of two networks' attention over the segments that the clip tracks."""
    return float(np.corrcoef([each.predict(clip)[2][:, clip.tracked].ravel() for each in (network, other)])[0, 1])
