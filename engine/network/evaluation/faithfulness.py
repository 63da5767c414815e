"""Tests of whether a network's attention can be trusted, on takes that it never learnt from."""

import copy
from collections.abc import Callable, Mapping

import numpy as np
import torch

from ...motion.series import unit
from ...motion.skeleton import BONES, PARTS, bone_vectors
from ...motion.take import Take
from ..assessment import Assessment
from ..data.faults import FAULTS
from ..model import Network
from ..repairs import with_part_moved

_LIMBS = [part for part in PARTS if part.endswith(("arm", "leg"))]


def finds_fault(network: Network, take: Take, rng: np.random.Generator) -> bool:
    """Tell whether attention peaks on a limb that is moved out of place through the middle of a good take."""
    limb, bones = _LIMBS[rng.integers(len(_LIMBS))], unit(np.nan_to_num(bone_vectors(take.positions)))
    within = [index for index, bone in enumerate(BONES) if bone.part == limb]
    size = np.interp(np.linspace(0, 1, len(take)), [0.1, 0.3, 0.7, 0.9], [0, 0.5, 0.5, 0])
    bones[:, within] = FAULTS["offset"](bones[:, within], within, size, rng)
    parts = network.assess(with_part_moved(take, limb, bones)).parts
    return max(parts, key=parts.__getitem__, default=None) == limb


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
