"""How much some points look like a human body, and how large that body is."""

import numpy as np

from ...motion.cleaning.measures import midpoint, right_to_left
from ...motion.series import dot, length, nan_quantile, nan_to_zero, unit
from ...motion.skeleton import JOINT, SIDES
from .anatomy import NOSE

# Two joints, and the shortest, usual and longest distance between them in an adult, in metres. {} is either side.
_LIMBS = [
    ("{}_shoulder", "{}_elbow", 0.21, 0.28, 0.36),
    ("{}_elbow", "{}_wrist", 0.19, 0.25, 0.38),
    ("{}_hip", "{}_knee", 0.29, 0.42, 0.56),
    ("{}_knee", "{}_ankle", 0.28, 0.40, 0.54),
    ("{}_shoulder", "{}_hip", 0.36, 0.49, 0.68),
]
_OTHERS = [
    ("left_shoulder", "right_shoulder", 0.22, 0.35, 0.50),
    ("left_hip", "right_hip", 0.09, 0.18, 0.36),
    ("{}_wrist", "{}_hand", 0.02, 0.08, 0.17),
    ("{}_wrist", "{}_hand_tip", 0.04, 0.15, 0.26),
    ("{}_wrist", "{}_thumb", 0.03, 0.09, 0.20),
    ("{}_ankle", "{}_foot", 0.05, 0.14, 0.26),
    ("pelvis", "{}_hip", 0.05, 0.10, 0.22),
    ("spine", "{}_hip", 0.10, 0.28, 0.45),
    ("spine", "{}_shoulder", 0.18, 0.29, 0.50),
    ("chest", "{}_shoulder", 0.11, 0.18, 0.34),
    ("neck", "{}_shoulder", 0.11, 0.20, 0.30),
    ("head", "{}_shoulder", 0.17, 0.29, 0.42),
    ("head", "{}_hip", 0.42, 0.70, 0.95),
    ("head", "nose", 0.0, 0.10, 0.24),
]
_INDEX = JOINT | {"nose": NOSE}
_LINKS = [(link, side) for link in _LIMBS + _OTHERS for side in SIDES]
_STARTS, _ENDS = np.array([[_INDEX[name.format(side)] for name in link[:2]] for link, side in _LINKS]).T
_SHORTEST, _USUAL, _LONGEST = np.array([link[2:] for link, _ in _LINKS]).T
_LIMB_LINKS = 2 * len(_LIMBS)
_ALONG_A_LIMB = np.arange(len(_LINKS)) < _LIMB_LINKS - 2
_EVIDENCE = np.where(_ALONG_A_LIMB[:_LIMB_LINKS], 1, 2)
"""A side of the trunk counts as two bones, so that a trunk alone has a size."""
_FEWEST_LIMB_LINKS = 4
_WORST_MISFIT = 3.0
_ASPECTS, _SHOULDERS_OVER_TRUNK = (9 / 16, 3 / 4, 1.0, 4 / 3, 16 / 9), 0.7


def body_sizes(joints: np.ndarray) -> np.ndarray:
    """Return each detection's units in a metre, if it is an average adult; NaN where too little is seen."""
    return _sizes(length(joints[:, _STARTS[:_LIMB_LINKS]] - joints[:, _ENDS[:_LIMB_LINKS]]))


def picture_stretch(joints: np.ndarray) -> np.ndarray:
    """Guess what each axis needs multiplying by, where flat `joints` are fractions of a picture's width and height."""
    low, high = (nan_quantile(joints.ravel(), share) for share in (0.02, 0.98))
    trunks = nan_quantile(np.abs(midpoint(joints, "shoulder") - midpoint(joints, "hip")), 0.8)
    across, stretch = int(np.argmin(trunks)), np.ones(2)
    breadth = nan_quantile(np.abs(right_to_left(joints, "shoulder")[:, across]), 0.8) / trunks.max()
    if low > -0.1 and high < 1.3 and 0.2 < breadth < 2:
        stretch[across] = min(_ASPECTS, key=lambda aspect: abs(np.log(aspect * breadth / _SHOULDERS_OVER_TRUNK)))
    return stretch


def _sizes(lengths: np.ndarray) -> np.ndarray:
    seen = lengths[:, :_LIMB_LINKS] > 0
    sizes = nan_to_zero(lengths[:, :_LIMB_LINKS]).sum(axis=1) / np.maximum(seen @ _USUAL[:_LIMB_LINKS], 1e-9)
    return np.where(seen @ _EVIDENCE >= _FEWEST_LIMB_LINKS, sizes, np.nan)


def _trunk_faults(joints: np.ndarray) -> float:
    """Count the ways in which parts of the right lengths are put together as no body is."""
    shoulders, hips = midpoint(joints, "shoulder"), midpoint(joints, "hip")
    trunk = unit(shoulders - hips)
    faults = [
        dot(unit(right_to_left(joints, "shoulder")), unit(right_to_left(joints, "hip"))) < 0,
        np.abs(dot(right_to_left(joints, "shoulder"), trunk)) > 0.25,
        np.abs(dot(right_to_left(joints, "hip"), trunk)) > 0.13,
        dot(joints[:, JOINT["head"]] - shoulders, trunk) < 0,
    ]
    offsets = joints - hips[:, None]
    breadth = np.fmax.reduce(length(offsets - dot(offsets, trunk[:, None])[..., None] * trunk[:, None]), axis=1)
    return float((np.mean([*faults, breadth < 0.03], axis=1) > 0.5).sum())


def implausibility(joints: np.ndarray, named: bool = False) -> float:
    """Score how unlike a body these joints are. A body is near 0: its bones have human, steady, matching lengths.

    Where the joints are `named`, an odd trunk is put down to bad tracking.
    """
    lengths = length(joints[:, _STARTS] - joints[:, _ENDS])
    sizes = _sizes(lengths)
    if np.isfinite(sizes).sum() < max(1, 0.2 * len(sizes)):
        return np.inf
    lengths /= sizes[:, None]
    flat = joints.shape[2] == 2
    usual = nan_quantile(lengths)
    # In a picture, a bone that points at the camera looks short.
    shortest, longest = (0.25 * _SHORTEST, 1.15 * _LONGEST) if flat else (_SHORTEST, _LONGEST)
    misfit = np.log(np.maximum(np.maximum(usual / longest, shortest / np.maximum(usual, 0.01)), 1))
    weights = np.where(named & ~_ALONG_A_LIMB, 0.25, 1)
    if (total_misfit := float(nan_to_zero(misfit) @ weights / 2)) > _WORST_MISFIT:
        return np.inf
    variation = nan_quantile(np.abs(lengths - usual)) / np.maximum(_USUAL, 0.25)
    side_differences = np.maximum(np.abs(usual[::2] - usual[1::2]) / np.maximum(_USUAL[::2], 0.25) - 0.15, 0)
    faults = _trunk_faults(joints / sizes[:, None, None])
    variation = np.sort(variation[variation == variation])
    # However badly a limb is tracked, half of a real body's bones are steady.
    unsteady = 3 * variation.mean() + 14 * max(variation[len(variation) // 2] - (0.09 if flat else 0.04), 0)
    asymmetry = nan_to_zero(side_differences) @ weights[::2] * (0.4 if flat else 1)
    return float(total_misfit + asymmetry + unsteady + faults * (0.5 if named else 1))
