"""Tests of whether a network's attention can be trusted. Each takes one clip that the network never learnt from."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from ..data.clips import Clip
from ..data.faults import spoilt
from ..data.novelty import outline
from ..hypergraph import PART
from ..model import Network

_LIMBS = [segments for part, segments in PART.items() if part.endswith(("arm", "leg"))]


def _most_attended(network: Network, clip: Clip) -> list[int]:
    lost = network.judge(clip)[2]
    return max(PART.values(), key=lambda segments: lost[:, segments].sum())


def finds_fault(network: Network, clip: Clip, random: np.random.Generator) -> bool:
    """Does attention peak on a limb that is moved out of place through the middle of a sound clip?"""
    limb = _LIMBS[random.integers(len(_LIMBS))]
    size = np.interp(np.linspace(0, 1, len(clip.directions)), [0.1, 0.3, 0.7, 0.9], [0, 0.5, 0.5, 0])
    return _most_attended(network, spoilt(clip, "offset", limb, size, random)) == limb


def replacement_changes(network: Network, clip: Clip, standards: Sequence[Clip]) -> tuple[float, float]:
    """How far the grade moves when the most attended part is given the nearest standard's motion, and a random part."""
    own = outline(clip)
    standard = min(standards, key=lambda standard: np.square(outline(standard) - own).sum())
    grade = network.judge(clip)[1]

    def change(segments: list[int]) -> float:
        directions = clip.directions.copy()
        directions[:, segments] = standard.directions[:, segments]
        return abs(network.judge(replace(clip, directions=directions).hiding())[1] - grade)

    return change(_most_attended(network, clip)), float(np.mean([change(segments) for segments in PART.values()]))


@torch.no_grad()
def scrambled(network: Network, random: np.random.Generator) -> Network:
    """A copy with the learnt values shuffled within each of its arrays of weights."""
    other = copy.deepcopy(network)
    for weights in (*other.layers.parameters(), other.readout.grade_weights):
        weights.copy_(weights.flatten()[random.permutation(weights.numel())].view_as(weights))
    return other


def map_likeness(network: Network, other: Network, clip: Clip) -> float:
    """The correlation of two networks' attention over the segments that the clip shows."""
    return float(np.corrcoef([each.judge(clip)[2][:, clip.seen].ravel() for each in (network, other)])[0, 1])
