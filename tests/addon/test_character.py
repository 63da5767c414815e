"""Takes on the user's own armatures. Rigify's rigs are its own, and the others are built here."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from in_blender import joints
from mathutils import Matrix

from choreoscope.addon.scene import stage
from choreoscope.addon.scene.body.rig import editing_bones
from choreoscope.addon.scene.figure import dancers
from choreoscope.addon.ui.framework import refreshing
from choreoscope.engine.motion.segments import SEGMENT, segment_directions
from choreoscope.engine.motion.series import degrees_between, length
from choreoscope.engine.motion.skeleton import JOINT
from support import HIP_HOP, danced

OPS = bpy.ops.choreoscope
TAKE = danced(HIP_HOP).trimmed(5, 8)
LIMBS = [index for name, index in SEGMENT.items() if name.endswith(("upper_arm", "forearm", "thigh", "shin"))]
MIXAMO = "Hips Spine Spine1 Spine2 Neck Head", "Shoulder Arm ForeArm Hand", "UpLeg Leg Foot ToeBase"
VRM = "Hips Spine Chest UpperChest Neck Head", "Shoulder UpperArm LowerArm Hand", "UpperLeg LowerLeg Foot ToeBase"
NAMES = {
    "mixamo": (MIXAMO, "mixamorig:", "mixamorig:Left", "mixamorig:Right"),
    "vrm": (VRM, "J_Bip_C_", "J_Bip_L_", "J_Bip_R_"),
}


def built(scene, naming, droop, matrix, rotation_mode="QUATERNION"):
    """Short legs, arms that `droop` from a T-pose, and bones rolled at random. `matrix` takes it to its own space."""
    (trunk, arm, leg), middle, *sides = NAMES[naming]
    scene.collection.objects.link(rig := bpy.data.objects.new("Hero", bpy.data.armatures.new("Hero")))
    bpy.context.view_layer.objects.active, rig.matrix_world = rig, matrix.inverted()
    bpy.ops.object.mode_set(mode="EDIT")
    rng = np.random.default_rng(0)

    def chain(prefix, names, points, parent=None):
        for name, head, tail in zip(names.split(), points, points[1:], strict=False):
            bone = rig.data.edit_bones.new(prefix + name)
            bone.head, bone.tail = (np.array(matrix.to_3x3()) @ each for each in (head, tail))
            bone.roll, bone.parent, parent = rng.uniform(-3, 3), parent, bone

    chain(middle, trunk, [(0, 0, z) for z in (0.84, 0.94, 1.06, 1.2, 1.36, 1.45, 1.65)])
    hips, chest = rig.data.edit_bones[0], rig.data.edit_bones[3]
    for prefix, x in zip(sides, (1, -1), strict=True):
        out = [
            (x * (0.17 + far * np.cos(droop)), -bend, 1.32 - far * np.sin(droop))
            for far, bend in ((0, 0), (0.27, 0), (0.5, 0.05), (0.6, 0.07))
        ]
        chain(prefix, arm, [(x * 0.04, 0, 1.3), *out], chest)
        down = [(0.1, 0, 0.78), (0.12, -0.01, 0.46), (0.14, 0.02, 0.08), (0.14, -0.1, 0.02), (0.14, -0.16, 0.02)]
        chain(prefix, leg, np.multiply(down, (x, 1, 1)), hips)
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in rig.pose.bones:
        bone.rotation_mode = rotation_mode
    return rig


def mixamo(scene):
    return built(scene, "mixamo", 0, Matrix.Scale(100, 4) @ Matrix.Rotation(-np.pi / 2, 4, "X"))


def vrm(scene):
    return built(scene, "vrm", 0.8, Matrix.Rotation(np.pi, 4, "Z"), "YXZ")


def metarig(scene):
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_basic_human_metarig_add()
    return bpy.context.object


def rigify(scene):
    meta = metarig(scene)
    bpy.ops.pose.rigify_generate()
    bpy.data.objects.remove(meta)
    return bpy.context.object


def without_constraints(rig):
    """As FBX and glTF store it."""
    for bone in rig.pose.bones:
        while bone.constraints:
            bone.constraints.remove(bone.constraints[0])
    rig.animation_data_clear()


@pytest.fixture
def figure(scene):
    figure = stage.add_take(scene, TAKE)
    refreshing.update_scene(scene)
    yield figure
    if "rigify" in bpy.context.preferences.addons:
        bpy.ops.preferences.addon_disable(module="rigify")


def skinned_bones(scene, rig):
    OPS.put_on_character(stand_in=False)
    scene.frame_set(40)
    return np.array([bone.head for bone in rig.pose.bones if bone.name.startswith("DEF-")])


def head_of(rig, ending):
    return np.array(rig.matrix_world @ next(bone for bone in rig.pose.bones if bone.name.endswith(ending)).head)


@pytest.mark.parametrize(
    ("make", "feet"),
    [
        (mixamo, ("LeftFoot", "RightFoot")),
        (vrm, ("L_Foot", "R_Foot")),
        (metarig, ("foot.L", "foot.R")),
        (rigify, ("DEF-foot.L", "DEF-foot.R")),
    ],
)
def test_a_character_dances_the_take_with_its_feet_on_the_floor(scene, figure, make, feet):
    rig = make(scene)
    bpy.context.view_layer.update()
    standing, ankles, wanted = head_of(rig, feet[0])[2], [], []
    assert OPS.put_on_character(stand_in=False) == {"FINISHED"}
    for frame in range(1, len(TAKE)):
        wanted.append(joints(figure.rig, frame)[[JOINT["left_ankle"], JOINT["right_ankle"]]])
        ankles.append([head_of(rig, foot) for foot in feet])
    ankles, planted = np.array(ankles), length(np.diff(wanted, axis=0)) < 0.0005
    assert planted.mean() > 0.3
    assert np.abs(ankles[1:, :, 2][planted] - standing).max() < 0.015
    assert length(np.diff(ankles, axis=0))[planted].max() < 0.004

    assert OPS.take_from_armature() == {"FINISHED"}
    read_back = dancers(scene)[-1].take()
    errors = degrees_between(segment_directions(read_back.positions), segment_directions(TAKE.positions))
    assert errors[:, LIMBS].mean() < 5 and errors[:, SEGMENT["torso"]].mean() < 6

    if make is rigify:  # It is slow to make, so the same rig is also tried as an exported one.
        live = skinned_bones(scene, rig)
        without_constraints(rig)
        assert length(skinned_bones(scene, rig) - live).max() < 0.06


def test_the_camera_makes_room_for_a_character_with_a_large_head(scene, figure):
    rig = vrm(scene)
    bpy.ops.mesh.primitive_ico_sphere_add(radius=0.6, location=(0, 0, 2))
    bpy.context.object.parent = rig
    OPS.put_on_character()
    scene.frame_set(1)
    top = max(
        (bpy.context.object.matrix_world @ each.co for each in bpy.context.object.data.vertices), key=lambda p: p.z
    )
    assert top.z > 2.5 and world_to_camera_view(scene, scene.camera, top).y < 1
    OPS.bring_figure_back()
    assert not figure.stature


def test_a_stand_in_goes_where_its_figure_goes_and_comes_back_with_its_old_action_kept(scene, figure):
    rig = mixamo(scene)
    rig.location.x = 5
    rig.pose.bones[0].keyframe_insert("location")
    old = rig.animation_data.action
    OPS.put_on_character()
    stage.arrange(scene, view=90.0, mirror=True, speed=0.5)
    assert figure.body.hide_render and old.use_fake_user
    assert length(joints(figure.rig, 150)[JOINT["left_ankle"]] - head_of(rig, "LeftFoot")) < 0.08
    OPS.bring_figure_back()
    bpy.context.view_layer.update()
    assert not figure.body.hide_render and rig.matrix_world.translation[:] == pytest.approx((5, 0, 0))


def test_a_rig_that_is_no_human_is_refused_and_left_alone(scene, figure):
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    with pytest.raises(RuntimeError, match="no bone is named as these would be: upper_arm"):
        OPS.put_on_character()
    assert not rig.animation_data and not rig.parent


def test_a_rig_whose_rest_is_a_heap_is_refused(scene, figure):
    rig = mixamo(scene)
    with editing_bones(rig) as bones:
        for bone in (each for each in bones if "Foot" in each.name):
            bone.head.y = 170
    with pytest.raises(RuntimeError, match="does not stand upright at rest"):
        OPS.put_on_character()
