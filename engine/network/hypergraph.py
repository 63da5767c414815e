"""The body as a hypergraph whose nodes are the fourteen segments, and as the plain graph that the baselines use."""

from itertools import pairwise

import numpy as np

from ..motion.segments import PART_OF_SEGMENT, SEGMENT, SEGMENTS
from ..motion.skeleton import PARTS, SIDES


def _indices(*names: str) -> list[int]:
    return [SEGMENT[name] for name in names]


def _both_sides(name: str) -> list[int]:
    return _indices(*(f"{side}_{name}" for side in SIDES))


PART_SEGMENTS = {part: np.flatnonzero(index == PART_OF_SEGMENT).tolist() for index, part in enumerate(PARTS)}
"""The indices of each body part's segments."""
_CORE = PART_SEGMENTS["head"] + PART_SEGMENTS["trunk"]
_PLURALS = {"upper_arm": "upper_arms", "forearm": "forearms", "thigh": "thighs", "shin": "shins", "foot": "feet"}

HYPEREDGES = {
    "parts": PART_SEGMENTS,
    "pairs": {"head_and_trunk": _CORE} | {plural: _both_sides(name) for name, plural in _PLURALS.items()},
    "halves": {
        "upper_body": _indices("head", "torso", "shoulders") + PART_SEGMENTS["left_arm"] + PART_SEGMENTS["right_arm"],
        "lower_body": _indices("torso", "hips") + PART_SEGMENTS["left_leg"] + PART_SEGMENTS["right_leg"],
    },
    "diagonals": {
        "left_arm_and_right_leg": _CORE + PART_SEGMENTS["left_arm"] + PART_SEGMENTS["right_leg"],
        "right_arm_and_left_leg": _CORE + PART_SEGMENTS["right_arm"] + PART_SEGMENTS["left_leg"],
    },
}
"""Groups of named hyperedges. A hyperedge lists segments that work together, and each group covers the body."""

_CHAINS = [
    _indices("torso", "head"),
    *(_indices("torso", "shoulders", f"{side}_upper_arm", f"{side}_forearm") for side in SIDES),
    *(_indices("torso", "hips", f"{side}_thigh", f"{side}_shin", f"{side}_foot") for side in SIDES),
]
_PARENT_OF = {child: parent for chain in _CHAINS for parent, child in pairwise(chain)}
PARENTS = np.array([_PARENT_OF.get(segment, segment) for segment in range(len(SEGMENTS))])
"""The segment that each one hangs from. The torso is its own."""


def _incidence_matrix(hyperedges: dict[str, list[int]]) -> np.ndarray:
    return np.array([[segment in edge for edge in hyperedges.values()] for segment in range(len(SEGMENTS))], np.float32)


def hyperedge_totals(values: np.ndarray, hyperedges: dict[str, list[int]]) -> dict[str, float]:
    """Add up each segment's value over a group's hyperedges. A segment that is in two gives half to each."""
    incidence = _incidence_matrix(hyperedges)
    return dict(zip(hyperedges, (values / incidence.sum(axis=1) @ incidence).tolist(), strict=True))


def propagation_matrix(hyperedges: dict[str, list[int]]) -> np.ndarray:
    """Return the weighted plain graph that stands for a group of hyperedges: Dv^-1/2 H De^-1 H^T Dv^-1/2."""
    incidence = _incidence_matrix(hyperedges)
    scaled = incidence / np.sqrt(incidence.sum(axis=1, keepdims=True))
    return scaled / incidence.sum(axis=0) @ scaled.T


def partition_matrices(parents: np.ndarray) -> np.ndarray:
    """Return each node's links to itself, its parent and its children, as (3, nodes, nodes). Each row is a mean."""
    identity = np.eye(len(parents), dtype=np.float32)
    inward = identity[parents] * (1 - identity)
    links = np.stack([identity, inward, inward.T])
    return links / np.maximum(links.sum(axis=2, keepdims=True), 1)


def endpoint_matrix() -> np.ndarray:
    """Return the matrix that takes the segments' directions to where each ends on one common body, in metres."""
    lengths = {"head": 0.25, "torso": 0.5, "arm": 0.28, "forearm": 0.3, "thigh": 0.42, "shin": 0.4, "foot": 0.14}
    steps = np.diag([lengths.get(segment.name.split("_")[-1], 0.3) for segment in SEGMENTS]).astype(np.float32)
    endpoints = steps.copy()
    for side, offset in zip(SIDES, (0.5, -0.5), strict=True):
        for limb, root in (("arm", [("torso", 1), ("shoulders", offset)]), ("leg", [("hips", offset)])):
            chain = PART_SEGMENTS[f"{side}_{limb}"]
            endpoints[chain] = steps[chain].cumsum(axis=0) + sum(share * steps[SEGMENT[name]] for name, share in root)
    endpoints[SEGMENT["head"]] += steps[SEGMENT["torso"]]
    return endpoints
