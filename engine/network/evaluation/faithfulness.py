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
from ..data.faults import FAULTS
from ..model import Network

_LIMBS = [part for part in PARTS if part.endswith(("arm", "leg"))]


def _with_part_moved(take: Take, part: str, directions: np.ndarray) -> Take:
    """Return the take with one part's bones pointing along some of (frames, bones, 3), where those are known."""
    own = np.nan_to_num(bone_vectors(take.positions))
    wanted = unit(directions) * length(own)[..., None]
    moved = np.array([bone.part == part for bone in BONES])[:, None] & np.isfinite(wanted)
    # Only the change is added, so that an untracked joint does not displace those beyond it.
    return replace(take, positions=take.positions + join_bones(np.zeros(3), np.where(moved, wanted - own, 0)))


def finds_fault(network: Network, take: Take, rng: np.random.Generator) -> bool:
    """Tell whether attention peaks on a limb that is moved out of place through the middle of a good take."""
    limb, bones = _LIMBS[rng.integers(len(_LIMBS))], unit(np.nan_to_num(bone_vectors(take.positions)))
    within = [index for index, bone in enumerate(BONES) if bone.part == limb]
    size = np.interp(np.linspace(0, 1, len(take)), [0.1, 0.3, 0.7, 0.9], [0, 0.5, 0.5, 0])
    bones[:, within] = FAULTS["offset"](bones[:, within], within, size, rng)
    parts = network.assess(_with_part_moved(take, limb, bones)).parts
    return max(parts, key=parts.__getitem__, default=None) == limb


def repaired_takes(take: Take, standard: Take) -> dict[str, Take]:
    """Return the take once for each part, with that part moving as the standard's does at the aligned moments."""
    poses = poses_of(take)
    alignment = align(poses, poses_of(standard))
    standard = standard.mirrored() if alignment.mirrored else standard
    moments = interpolate_at(interpolate_gaps(alignment.moments), take.times * RATE) * standard.fps / RATE
    matched = interpolate_at(standard.positions, moments)
    turns = heading(segment_directions(take.positions)) - heading(segment_directions(matched))
    wanted = rotate_z(bone_vectors(matched), turns[:, None])
    return {part: _with_part_moved(take, part, wanted) for part in PARTS}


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
    for weights in other.scorer.scoring_weights():
        weights.copy_(weights.flatten()[rng.permutation(weights.numel())].view_as(weights))
    return other


def attention_correlation(network: Network, other: Network, take: Take) -> float:
    """Return the correlation of two networks' attention over the segments that are judged. NaN if one has no score."""
    maps = np.array([each.assess(take).attention for each in (network, other)])
    return float(np.corrcoef(maps[:, :, maps[0].any(axis=0)].reshape(2, -1))[0, 1])
