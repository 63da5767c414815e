"""The body as a hypergraph whose nodes are the fourteen segments, and as the plain graph that the baselines use."""

from itertools import pairwise

import numpy as np

from ..motion.segments import PART_OF_SEGMENT, SEGMENT, SEGMENTS
from ..motion.skeleton import PARTS, SIDES


def _named(*names: str) -> list[int]:
    return [SEGMENT[name] for name in names]


def _both(name: str) -> list[int]:
    return _named(*(f"{side}_{name}" for side in SIDES))


PART = {part: np.flatnonzero(index == PART_OF_SEGMENT).tolist() for index, part in enumerate(PARTS)}
_CORE = PART["head"] + PART["trunk"]

HYPEREDGES = {
    "parts": list(PART.values()),
    "pairs": [_CORE, *map(_both, ("upper_arm", "forearm", "thigh", "shin", "foot"))],
    "halves": [
        _named("head", "torso", "shoulders") + PART["left_arm"] + PART["right_arm"],
        _named("torso", "hips") + PART["left_leg"] + PART["right_leg"],
    ],
    "diagonals": [_CORE + PART["left_arm"] + PART["right_leg"], _CORE + PART["right_arm"] + PART["left_leg"]],
}
"""Groups of hyperedges. A hyperedge lists segments that work together."""

_CHAINS = [
    _named("torso", "head"),
    *(_named("torso", "shoulders", f"{side}_upper_arm", f"{side}_forearm") for side in SIDES),
    *(_named("torso", "hips", f"{side}_thigh", f"{side}_shin", f"{side}_foot") for side in SIDES),
]
_PARENT_OF = {child: parent for chain in _CHAINS for parent, child in pairwise(chain)}
PARENTS = np.array([_PARENT_OF.get(segment, segment) for segment in range(len(SEGMENTS))])
"""The segment that each one hangs from. The torso is its own."""


def incidence(hyperedges: list[list[int]]) -> np.ndarray:
    """(segments, hyperedges), 1 where the segment belongs to the hyperedge."""
    return np.array([[segment in edge for edge in hyperedges] for segment in range(len(SEGMENTS))], np.float32)


def propagation(hyperedges: list[list[int]]) -> np.ndarray:
    """The weighted plain graph that stands for a group of hyperedges: Dv^-1/2 H De^-1 H^T Dv^-1/2."""
    members = incidence(hyperedges)
    scaled = members / np.sqrt(members.sum(axis=1, keepdims=True))
    return scaled / members.sum(axis=0) @ scaled.T


def partitions(parents: np.ndarray) -> np.ndarray:
    """(3, nodes, nodes): each node's links to itself, its parent and its children, each row a mean."""
    itself = np.eye(len(parents), dtype=np.float32)
    inward = itself[parents] * (1 - itself)
    links = np.stack([itself, inward, inward.T])
    return links / np.maximum(links.sum(axis=2, keepdims=True), 1)


def reach() -> np.ndarray:
    """(segments, segments): times the directions, it gives where each segment ends on one common body, in metres."""
    lengths = {"head": 0.25, "torso": 0.5, "arm": 0.28, "forearm": 0.3, "thigh": 0.42, "shin": 0.4, "foot": 0.14}
    steps = np.diag([lengths.get(segment.name.split("_")[-1], 0.3) for segment in SEGMENTS]).astype(np.float32)
    ends = steps.copy()
    for side, out in zip(SIDES, (0.5, -0.5), strict=True):
        for limb, root in (("arm", [("torso", 1), ("shoulders", out)]), ("leg", [("hips", out)])):
            chain = PART[f"{side}_{limb}"]
            ends[chain] = steps[chain].cumsum(axis=0) + sum(share * steps[SEGMENT[name]] for name, share in root)
    ends[SEGMENT["head"]] += steps[SEGMENT["torso"]]
    return ends
