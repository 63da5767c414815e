import numpy as np
import pytest
from recorders import dance, pose_error

from choreoscope.engine.formats import ReadOptions, from_arrays
from choreoscope.engine.motion.skeleton import BONES, JOINT, SIDES

AS_RECORDED = ReadOptions(clean=False)
LIMB_JOINTS = ("shoulder", "elbow", "wrist", "hand", "hip", "knee", "ankle", "foot")
RIGIFY = "upper_arm forearm hand f_middle.01 thigh shin foot toe"
RIGS = {
    "vrm": (
        "J_Bip_C_{bone}",
        "Hips Spine Chest UpperChest Neck Head",
        "J_Bip_{s}_{bone}",
        "UpperArm LowerArm Hand Middle1 UpperLeg LowerLeg Foot ToeBase",
        "Root J_Roll_L_Elbow J_Aim_R_UpperLeg J_Roll_R_Hand J_Sec_Hair1_01",
    ),
    "mixamo": (
        "mixamorig:{bone}",
        "Hips Spine Spine1 Spine2 Neck Head",
        "mixamorig:{side}{bone}",
        "Arm ForeArm Hand HandMiddle1 UpLeg Leg Foot ToeBase",
        "mixamorig:LeftShoulder Ctrl_Hips Ctrl_Hand_IK_Left",
    ),
    "unreal": (
        "{bone}",
        "pelvis spine_01 spine_02 spine_03 neck_01 head",
        "{bone}_{s}",
        "upperarm lowerarm hand middle_01 thigh calf foot ball",
        "root ik_hand_l ik_foot_r upperarm_twist_01_l clavicle_l",
    ),
    "rigify": (
        "DEF-{bone}",
        "spine spine.001 spine.002 spine.003 spine.004 spine.006",
        "DEF-{bone}.{s}",
        RIGIFY,
        "root torso hips chest palm.L hand_ik.L MCH-spine tweak_spine MCH-foot.R DEF-forearm.L.001 DEF-spine.005",
    ),
    "mocopi": (
        "{bone}",
        "root torso_1 torso_4 torso_7 neck_1 head",
        "{s}_{bone}",
        "up_arm low_arm hand middle1 up_leg low_leg foot toes",
        "torso_2 torso_3 torso_5 torso_6 neck_2 l_shoulder",
    ),
    "mmd": (
        "{bone}",
        "下半身 上半身 上半身2 胸 首 頭",
        "{kanji}{bone}",
        "腕 ひじ 手首 中指１ 足 ひざ 足首 つま先",
        "左足ＩＫ",
    ),
    "mmd in blender": (
        "{bone}",
        "下半身 上半身 上半身2 胸 首 頭",
        "{bone}.{s}",
        "腕 ひじ 手首 中指１ 足 ひざ 足首 つま先",
        "足ＩＫ.L 腕捩.R センター",
    ),
}


@pytest.mark.parametrize("scheme", RIGS)
def test_an_armatures_bones_give_the_dance_and_its_helpers_are_ignored(scheme):
    middle_pattern, middle, pattern, limbs, helpers = RIGS[scheme]
    at = {name: dance().positions[:, index] for name, index in JOINT.items()}
    trunk = [at["pelvis"], (at["pelvis"] + at["spine"]) / 2, at["spine"], at["chest"], at["neck"], at["head"]]
    bones = {name: np.full_like(at["head"], 0.3) for name in helpers.split()}
    bones |= {middle_pattern.format(bone=bone): place for bone, place in zip(middle.split(), trunk, strict=True)}
    for side, kanji in zip(SIDES, "左右", strict=True):
        for bone, joint in zip(limbs.split(), LIMB_JOINTS, strict=True):
            bones[pattern.format(side=side.title(), s=side[0].upper(), kanji=kanji, bone=bone)] = at[f"{side}_{joint}"]
    take = from_arrays(np.stack(list(bones.values()), axis=1), list(bones), calibrated=True, options=AS_RECORDED)
    assert pose_error(take, dance()) < 0.001
    for joint in ("spine", "neck", "head", "left_hand", "right_foot"):
        found, true = (
            np.linalg.norm(t.positions[:, JOINT[joint]] - t.positions[:, JOINT["left_hip"]], axis=1)
            for t in (take, dance())
        )
        np.testing.assert_allclose(found, true, atol=0.001, err_msg=joint)


@pytest.mark.parametrize("tails", [False, True])
def test_our_own_rig_gives_its_joints_back(tails):
    bones = {bone.name: bone.head for bone in BONES} | {f"{bone.name} end": bone.tail for bone in BONES if tails}
    positions = dance().positions[:, [JOINT[joint] for joint in bones.values()]]
    take = from_arrays(positions, list(bones), calibrated=True, options=AS_RECORDED)
    assert pose_error(take, dance()) < 0.001
    assert ("left_thumb" in take.joints, "head" in take.joints) == (tails, True)
    if tails:
        found, true = (np.linalg.norm(t.positions - t.positions[:, :1], axis=2) for t in (take, dance()))
        np.testing.assert_allclose(found, true, atol=0.001)
