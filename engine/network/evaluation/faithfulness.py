"""Tests of whether a network's attention can be trusted, on takes that it never learnt from."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import torch

from ...compare.aligning.alignment import align
from ...compare.poses import RATE, poses_of
from ...motion.segments import heading, segment_directions
from ...motion.series import interpolate_at, interpolate_gaps, length, rotate_z, unit
from ...motion.skeleton import BONES, PARTS, bone_vectors, join_bones
from ...motion.take import Take
from ..assessment import Assessment
from ..data.clips import Clip
from ..data.faults import inject_fault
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


def repaired_takes(take: Take, standard: Take) -> dict[str, Take]:
    """Return the take once for each part, with that part moving as the standard's does at the aligned moments."""
    poses = poses_of(take)
    alignment = align(poses, poses_of(standard))
    standard = standard.mirrored() if alignment.mirrored else standard
    moments = interpolate_at(interpolate_gaps(alignment.moments), take.times * RATE) * standard.fps / RATE
    matched = interpolate_at(standard.positions, moments)
    turns = heading(segment_directions(take.positions)) - heading(segment_directions(matched))
    own = np.nan_to_num(bone_vectors(take.positions))
    wanted = unit(rotate_z(bone_vectors(matched), turns[:, None])) * length(own)[..., None]

    def repaired(part: str) -> Take:
        mended = np.array([bone.part == part for bone in BONES])[:, None] & np.isfinite(wanted)
        # Only the change is added, so that an untracked joint does not displace those beyond it.
        return replace(take, positions=take.positions + join_bones(np.zeros(3), np.where(mended, wanted - own, 0)))

    return {part: repaired(part) for part in PARTS}


def repair_gains(
    assess: Callable[[Take], Assessment], take: Take, repaired: Mapping[str, Take]
) -> tuple[float, float, float]:
    """Return the points gained by repairing the most attended part and the mean other, and 1 if none gains more.

    A repair that lowers the score is a negative gain. All are NaN if the take or any of its repairs has no score.
    """
    found = assess(take)
    gains = {part: assess(each).score - found.score for part, each in repaired.items()}
    if not np.isfinite(list(gains.values())).all():
        return np.nan, np.nan, np.nan
    attended = gains.pop(max(found.parts, key=found.parts.__getitem__))
    return attended, float(np.mean(list(gains.values()))), float(attended > max(0, *gains.values()))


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
