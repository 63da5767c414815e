"""Finds the bones of a character that a take should move."""

import re
from collections.abc import Mapping
from functools import partial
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
SKINNED = "DEF-"
"""How the names of the bones that bend the skin begin, in a rig that Rigify generated."""
_CARRIERS = {r"DEF-upper_arm(\.[LR])": r"DEF-shoulder\1", r"DEF-(?:palm|thumb|f_).*(\.[LR])": r"DEF-hand\1"}
"""Any other of Rigify's loose bones is carried by the spine."""


def is_rigify(bones: Mapping[str, object]) -> bool:
    """Say whether these are the bones of a rig that Rigify generated, which is posed by its controls."""
    return bones.keys() >= {"torso", "chest", *_RIGIFY.values(), *RIGIFY_SETTINGS}


def _lineage(bone: str | None, parents: Parents) -> list[str]:
    return [*_lineage(parents[bone], parents), bone] if bone else []


def _loose_bones(heads: Mapping[str, np.ndarray], parents: Parents) -> dict[str, str]:
    """Name what should carry each bone that only constraints held on, in a Rigify rig that has lost them.

    FBX and glTF store no constraints, so such a rig's limbs hang from nothing that bends the skin.
    """
    if not (spine := sorted(bone for bone in heads if re.fullmatch(r"DEF-spine(\.\d+)?", bone))):
        return {}
    up = heads[spine[-1]] - heads[spine[0]]

    def link_under(bone: str) -> int:
        return max(sum((heads[bone] - heads[link]) @ up >= 0 for link in spine) - 1, 0)

    def carrier(bone: str) -> str:
        for pattern, wanted in _CARRIERS.items():
            if (match := re.match(pattern, bone)) and match.expand(wanted) in heads:
                return match.expand(wanted)
        return spine[-1 if link_under(bone) > chest else link_under(bone)]

    chest = link_under("DEF-upper_arm.L") if "DEF-upper_arm.L" in heads else len(spine)
    skinned = [bone for bone in heads if bone.startswith(SKINNED) and bone not in spine]
    return {bone: carrier(bone) for bone in skinned if not set(_lineage(parents[bone], parents)) & {*skinned, *spine}}


def find_humanoid(
    name: str, heads: Mapping[str, np.ndarray], parents: Parents, is_constrained: bool = True
) -> tuple[Humanoid, Parents]:
    """Return the bones to move, and for each bone the one that it turns with. Refuses a rig that is no human."""
    if is_constrained and is_rigify(heads):
        others = {bone: bone for bone in ("neck", "head", "shoulder.L", "shoulder.R") if bone in heads}
        return Humanoid(dict(heads), _RIGIFY | others, ("torso", "chest")), _RIGIFY_PARENTS
    named = tuple(heads)
    if loose := {} if is_constrained else _loose_bones(heads, parents):
        named, parents = tuple(bone for bone in heads if bone.startswith(SKINNED)), {**parents, **loose}
    points = dict(zip(points_from_names(named)[::-1], named[::-1], strict=True))
    limbs = {
        ours + suffix: next((points[f"{side}_{each}"] for each in names if f"{side}_{each}" in points), "")
        for ours, names in _POINTS.items()
        for side, suffix in zip(SIDES, SUFFIXES, strict=True)
    }
    if missing := [ours for ours, theirs in limbs.items() if not theirs]:
        words = "no bone is named as these would be: {bones}. Use a rig named as in Mixamo, VRM, Unreal or Rigify."
        raise Refusal(words, bones=comma_list(missing[:4])).about(name)

    lineage = partial(_lineage, parents=parents)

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
