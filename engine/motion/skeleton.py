"""The one joint vocabulary, its bones and its body parts.

Space is in metres with Z up. A dancer at rest faces -Y, so their left is +X.
"""

from typing import NamedTuple

import numpy as np

PARTS = ("head", "trunk", "left_arm", "right_arm", "left_leg", "right_leg")
SIDES = ("left", "right")


class Bone(NamedTuple):
    """A bone runs from the joint `head` to the joint `tail`. `rest` is that vector in an adult's T-pose."""

    name: str
    head: str
    tail: str
    part: str
    rest: tuple[float, float, float]


def _limbs(side: str) -> list[Bone]:
    suffix, outward = (".L", 1) if side == "left" else (".R", -1)
    arm, leg = f"{side}_arm", f"{side}_leg"
    return [
        Bone("shoulder" + suffix, "chest", f"{side}_shoulder", "trunk", (0.18 * outward, 0, -0.03)),
        Bone("upper_arm" + suffix, f"{side}_shoulder", f"{side}_elbow", arm, (0.28 * outward, 0, 0)),
        Bone("forearm" + suffix, f"{side}_elbow", f"{side}_wrist", arm, (0.25 * outward, 0, 0)),
        Bone("hand" + suffix, f"{side}_wrist", f"{side}_hand", arm, (0.08 * outward, 0, 0)),
        Bone("fingers" + suffix, f"{side}_hand", f"{side}_hand_tip", arm, (0.08 * outward, 0, 0)),
        Bone("thumb" + suffix, f"{side}_wrist", f"{side}_thumb", arm, (0.07 * outward, -0.06, 0)),
        Bone("pelvis" + suffix, "pelvis", f"{side}_hip", "trunk", (0.09 * outward, 0, -0.02)),
        Bone("thigh" + suffix, f"{side}_hip", f"{side}_knee", leg, (0, 0, -0.42)),
        Bone("shin" + suffix, f"{side}_knee", f"{side}_ankle", leg, (0, 0, -0.40)),
        Bone("foot" + suffix, f"{side}_ankle", f"{side}_foot", leg, (0, -0.13, -0.05)),
    ]


BONES = (
    Bone("hips", "pelvis", "spine", "trunk", (0, 0, 0.26)),
    Bone("spine", "spine", "chest", "trunk", (0, 0, 0.24)),
    Bone("neck", "chest", "neck", "head", (0, 0, 0.08)),
    Bone("head", "neck", "head", "head", (0, 0, 0.13)),
    *_limbs("left"),
    *_limbs("right"),
)
"""Parents come before children, and bone `i` ends at joint `i + 1`."""

JOINTS = ("pelvis", *(bone.tail for bone in BONES))
"""`chest` is the top of the spine, between the shoulders; `head` is the middle of the skull; `foot` is its ball."""

JOINT = {name: index for index, name in enumerate(JOINTS)}
BONE = {bone.name: index for index, bone in enumerate(BONES)}
BONE_HEADS = np.array([JOINT[bone.head] for bone in BONES])
REST_VECTORS = np.array([bone.rest for bone in BONES], dtype=float)
REST_LENGTHS = np.linalg.norm(REST_VECTORS, axis=1)
REST_DIRECTIONS = REST_VECTORS / REST_LENGTHS[:, None]
ANKLE_HEIGHT = 0.08
BALL_HEIGHT = 0.03
"""How far the ankle and foot joints are above the floor when the foot is flat on it."""


def other_side(name: str) -> str:
    """Name the same joint, segment or part on the other side. A middle one keeps its name."""
    side, _, rest = name.partition("_")
    return {"left": f"right_{rest}", "right": f"left_{rest}"}.get(side, name)


MIRRORED_JOINTS = np.array([JOINT[other_side(name)] for name in JOINTS])


def join_bones(pelvis: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Return joint positions (..., joints, 3) from the pelvis (..., 3) and each bone's vector (..., bones, 3)."""
    positions = np.empty_like(vectors, float, shape=(*vectors.shape[:-2], len(JOINTS), 3))
    positions[..., 0, :] = pelvis
    for bone, head in enumerate(BONE_HEADS):
        positions[..., bone + 1, :] = positions[..., head, :] + vectors[..., bone, :]
    return positions


def bone_vectors(positions: np.ndarray) -> np.ndarray:
    """Return each bone's head-to-tail vector. This is the inverse of `join_bones`."""
    return positions[..., 1:, :] - positions[..., BONE_HEADS, :]


MIRRORED_PARTS = [PARTS.index(other_side(part)) for part in PARTS]
"""For each part, the index of its opposite."""
