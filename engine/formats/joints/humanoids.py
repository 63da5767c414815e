"""Finds the bones of a character that a take should move."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from ...errors import Refusal
from ...messages import comma_list
from ...motion.retargeting import LIMBS, SUFFIXES, Humanoid
from ...motion.series import length
from ...motion.skeleton import SIDES
from .rigs import points_from_names

Parents = Mapping[str, str | None]
_POINTS = {"upper_arm": ("upper_arm", "shoulder"), "forearm": ("elbow",), "hand": ("wrist", "hand")}
_POINTS |= {"thigh": ("thigh", "hip"), "shin": ("knee",), "foot": ("ankle", "foot")}
"""What rigs call the start of each of our bones, the surest name first."""
_RIGIFY = {name + side: f"{name}_fk{side}" for limb in LIMBS for name in limb for side in SUFFIXES}
_RIGIFY_PARENTS: dict[str, str | None] = {"torso": None, "chest": "torso", "neck": "torso", "head": "torso"}
_RIGIFY_PARENTS |= {"shoulder" + side: "chest" for side in SUFFIXES} | {
    _RIGIFY[name + side]: parent and _RIGIFY[parent + side]
    for limb in LIMBS
    for parent, name in zip((None, *limb), limb, strict=False)
    for side in SUFFIXES
}
"""The control that each of a generated rig's controls turns with, once it has `RIGIFY_SETTINGS`."""
RIGIFY_SETTINGS = {"torso": {"neck_follow": 0.0, "head_follow": 0.0}} | {
    f"{limb[0]}_parent{side}": {"IK_FK": 1.0, "FK_limb_follow": 1.0} for limb in LIMBS for side in SUFFIXES
}


def is_rigify(bones: Mapping[str, object]) -> bool:
    """Say whether these are the bones of a rig that Rigify generated, which is posed by its controls."""
    return bones.keys() >= {"torso", "chest", *_RIGIFY.values(), *RIGIFY_SETTINGS}


def find_humanoid(name: str, heads: Mapping[str, np.ndarray], parents: Parents) -> tuple[Humanoid, Parents]:
    """Return the bones to move, and for each bone the one that it turns with. Refuses a rig that is no human."""
    if is_rigify(heads):
        others = {bone: bone for bone in ("neck", "head", "shoulder.L", "shoulder.R") if bone in heads}
        return Humanoid(dict(heads), _RIGIFY | others, ("torso", "chest")), _RIGIFY_PARENTS
    points = dict(zip(points_from_names(tuple(heads))[::-1], list(heads)[::-1], strict=True))
    limbs = {
        ours + suffix: next((points[f"{side}_{each}"] for each in names if f"{side}_{each}" in points), "")
        for ours, names in _POINTS.items()
        for side, suffix in zip(SIDES, SUFFIXES, strict=True)
    }
    if missing := [ours for ours, theirs in limbs.items() if not theirs]:
        words = "no bone is named as these would be: {bones}. Use a rig named as in Mixamo, VRM, Unreal or Rigify."
        raise Refusal(words, bones=comma_list(missing[:4])).about(name)

    def lineage(bone: str | None) -> list[str]:
        return [*lineage(parents[bone]), bone] if bone else []

    def shared(*bones: str) -> list[str]:
        first, *others = (lineage(limbs[bone]) for bone in bones)
        return [each for each in first if all(each in other for other in others)]

    to_root, to_chest = shared(*limbs), shared("upper_arm.L", "upper_arm.R")
    chains = [[limbs[name + side] for name in limb] for limb in LIMBS for side in SUFFIXES]
    links = [link for chain in chains for link in pairwise(chain)]
    joined = all(upper in lineage(lower) and length(heads[upper] - heads[lower]) > 0 for upper, lower in links)
    if not (to_root and joined):
        raise Refusal("its limbs do not hang from one hip bone. Choose the armature that bends the skin.").about(name)
    for suffix in SUFFIXES:
        if collar := lineage(limbs["upper_arm" + suffix])[len(to_chest) : -1]:
            limbs["shoulder" + suffix] = collar[0]
    if above := lineage(points.get("head") or points.get("neck"))[len(to_chest) :]:
        limbs |= {"neck": above[0], "head": above[-1]} if above[1:] else {"head": above[0]}
    if not (humanoid := Humanoid(dict(heads), limbs, tuple(to_chest[len(to_root) - 1 :]))).stands_at_rest:
        raise Refusal("it does not stand upright at rest. Give it a T-pose or an A-pose as its rest pose.").about(name)
    return humanoid, parents
