"""Takes from armatures. The rigs are built here, with Mixamo's names, and dance a synthetic take."""

import bpy
import numpy as np
import pytest
from mathutils import Vector

from choreoscope.addon.scene import armatures, stage
from choreoscope.addon.scene.figure import dancers
from choreoscope.addon.ui.framework import listing
from choreoscope.addon.ui.framework.task import STATUS
from choreoscope.addon.ui.takes.armature import CHOREOSCOPE_OT_take_from_armature
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import load_take
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.motion.kinematics import leg_length
from choreoscope.engine.motion.series import length
from choreoscope.engine.motion.skeleton import JOINT
from support import CRANE, danced, standard

OPS = bpy.ops.choreoscope
LIMB = {"shoulder": "Arm", "elbow": "ForeArm", "wrist": "Hand", "hip": "UpLeg", "knee": "Leg", "ankle": "Foot"}
MIXAMO = {"pelvis": "Hips", "spine": "Spine1", "chest": "Neck", "neck": "Head"}
MIXAMO |= {f"{side}_{joint}": side.title() + bone for side in ("left", "right") for joint, bone in LIMB.items()}
MIXAMO |= {"left_foot": "LeftToeBase", "right_foot": "RightToeBase"}
LIMB_JOINTS = [JOINT[name] for name in MIXAMO if "_" in name]


@pytest.fixture
def bvh(tmp_path):
    """A BVH file as another program would write it."""
    write_take(danced(CRANE).trimmed(1.5, 3.5), path := tmp_path / "crane.bvh")
    lines = path.read_text().splitlines()
    for number, line in enumerate(lines):
        if (words := line.split())[0] in ("ROOT", "JOINT"):
            lines[number] = f"{words[0]} mixamorig:{MIXAMO.get(words[1], f'Extra{number}')}"
    path.write_text("\n".join(lines))
    return path


def imported(scene, bvh):
    scene.render.fps = 30
    bpy.ops.import_anim.bvh(filepath=str(bvh), global_scale=0.01)
    return bpy.context.object


def made_take(scene):
    assert OPS.take_from_armature() == {"FINISHED"}
    return dancers(scene)[-1].take()


def assert_same(take, expected, size=1):
    assert (len(take), take.fps) == (len(expected), pytest.approx(expected.fps, rel=1e-3))
    assert length(take.positions / size - expected.positions)[:, LIMB_JOINTS].max() < 0.003


def test_an_imported_bvh_becomes_the_same_take_and_can_be_compared_and_kept(scene, bvh):
    rig = imported(scene, bvh)
    scene.frame_start, scene.frame_end = 20, 30
    scene.frame_set(25, subframe=0.5)
    take = made_take(scene)
    assert_same(take, load_take(bvh))
    assert take.layout.startswith("Blender armature")
    assert (scene.frame_current_final, rig.hide_get(), listing.active_take(scene).name) == (25.5, True, "crane")
    assert (scene.objects["Cube"].hide_viewport, scene.camera.name) == (True, "Stage camera")
    assert compare(take, standard(CRANE)).score == pytest.approx(compare(load_take(bvh), standard(CRANE)).score, abs=1)
    OPS.keep_takes()
    assert_same(load_take(listing.studio_of(scene).folder / dancers(scene)[0].source), take)


@pytest.mark.parametrize(("kind", "suffix"), [("fbx", ".fbx"), ("gltf", ".glb")])
@pytest.mark.parametrize(("scale", "turn"), [(100, (0, 0, 2)), (0.01, (np.pi / 2, 0, 1))])
def test_a_round_trip_under_a_scaled_and_turned_parent_matches_the_bvh(scene, bvh, kind, suffix, scale, turn):
    rig, path = imported(scene, bvh), str(bvh.with_suffix(suffix))
    scene.frame_end = 61
    lossless = {"bake_anim_simplify_factor": 0} if kind == "fbx" else {}
    getattr(bpy.ops.export_scene, kind)(filepath=path, use_selection=True, **lossless)
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = 30
    getattr(bpy.ops.import_scene, kind)(filepath=path)
    (rig,) = armatures.users_armatures(scene)
    bpy.ops.object.empty_add(location=(3 * scale, 0, 0), rotation=turn)
    rig.parent, bpy.context.object.scale = bpy.context.object, (scale,) * 3
    take, expected = made_take(scene), load_take(bvh)
    # A scale of 100 is centimetres, but 0.01 is no unit, so that rig is given an ordinary height.
    size = leg_length(take.positions[0]) / leg_length(expected.positions[0])
    assert size == pytest.approx(1, abs=0.001 if scale == 100 else 0.1)
    assert_same(take, expected, size)
    assert scene.render.engine == "BLENDER_WORKBENCH"


def test_a_tail_marks_a_joint_even_if_an_importer_made_its_length_up(scene, bvh):
    rig = imported(scene, bvh)
    bpy.ops.object.mode_set(mode="EDIT")
    for side in ("Left", "Right"):
        foot = rig.data.edit_bones[f"mixamorig:{side}Foot"]
        ball = rig.data.edit_bones[f"mixamorig:{side}ToeBase"].head.copy()
        for child in foot.children_recursive:
            rig.data.edit_bones.remove(child)
        foot.tail = ball
    foot.length = foot.parent.length
    feet = [JOINT["left_foot"], JOINT["right_foot"]]
    assert length(made_take(scene).positions - load_take(bvh).positions)[:, feet].max() < 0.02


def test_a_tilted_rig_is_stood_up(scene, bvh):
    imported(scene, bvh).rotation_euler = 0.5, 0.3, 1
    bpy.context.view_layer.update()
    assert length(made_take(scene).positions - load_take(bvh).positions)[:, LIMB_JOINTS].max() < 0.1


def test_the_only_animated_armature_needs_no_selecting_even_if_it_is_disabled_and_plays_a_strip(scene, bvh):
    stage.add_take(scene, danced(CRANE))
    rig = imported(scene, bvh)
    rig.animation_data.nla_tracks.new().strips.new("Dance", 100, rig.animation_data.action)
    rig.animation_data.action, rig.hide_viewport = None, True
    bpy.ops.object.armature_add()
    bpy.ops.object.select_all(action="DESELECT")
    assert_same(made_take(scene), load_take(bvh))
    assert rig.hide_viewport


def test_of_several_armatures_the_one_whose_skin_is_selected_is_used(scene, bvh):
    imported(scene, bvh)
    second = imported(scene, bvh)
    bpy.ops.object.select_all(action="DESELECT")
    with pytest.raises(RuntimeError, match=r"crane, crane\.001\. Select"):
        OPS.take_from_armature()
    scene.objects["Cube"].modifiers.new("Skin", "ARMATURE").object = second
    scene.objects["Cube"].select_set(True)
    assert made_take(scene).name == second.name


def unnamed(rig):
    for number, bone in enumerate(list(rig.data.bones)):
        bone.name = f"Tentacle.{number}"


def endless(rig):
    action = rig.animation_data.action
    action.use_frame_range, action.frame_end = True, 1_000_000


def four_legged(rig):
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    hips = bones["mixamorig:Hips"].head.copy()
    for bone in bones:
        bone.use_connect = False
    for bone in (bone for bone in bones if bone.head.z > hips.z + 0.1):
        bone.translate(Vector((0, 1, 1)) * (hips.z - bone.head.z))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda rig: bpy.data.objects.remove(rig), "no armature"),
        (lambda rig: rig.animation_data_clear(), "crane: this armature has no animation"),
        (lambda rig: setattr(rig.data, "pose_position", "REST"), "Rest Position"),
        (unnamed, "not named as a human's"),
        (four_legged, "as an animal's"),
        (endless, "1000000 frames"),
    ],
    ids=["none", "still", "at rest", "unnamed", "animal", "endless"],
)
def test_a_rig_that_gives_no_take_is_refused_with_the_cause(scene, bvh, spoil, words):
    spoil(imported(scene, bvh))
    with pytest.raises(RuntimeError, match=words):
        OPS.take_from_armature()
    assert not dancers(scene)


def test_between_steps_the_scene_is_as_it_was_so_cancelling_or_deleting_is_safe(scene, bvh, monkeypatch):
    monkeypatch.setattr(armatures, "_SLICE_SECONDS", 0)
    rig = imported(scene, bvh)
    scene.frame_set(40)
    steps = CHOREOSCOPE_OT_take_from_armature.steps(None, scene)
    shares = [next(steps)[0] for _ in range(4)]
    assert shares == sorted(set(shares))
    assert (scene.frame_current, rig.hide_get(), dancers(scene), STATUS.problems) == (40, False, [], [])
    bpy.data.objects.remove(rig)
    with pytest.raises(Refusal, match="changed while it was being read"):
        next(steps)
