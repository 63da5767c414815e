import bpy
import numpy as np
import pytest
from in_blender import joints

from choreoscope.addon.scene.figure import dancers
from choreoscope.addon.ui.framework.task import STATUS
from choreoscope.engine.formats import load_take
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.motion.planting import animate_planted
from choreoscope.engine.motion.skeleton import JOINT, JOINTS
from support import CRANE, HORSE, danced, recorded

OPS = bpy.ops.choreoscope


def imported(scene, path, **options):
    assert OPS.import_takes(filepath=str(path), **options) == {"FINISHED"}
    return dancers(scene)[-1]


def test_posed_bones_follow_the_takes_joints(scene, tmp_path):
    path = recorded(tmp_path / "take.csv")
    rig, take = imported(scene, path).rig, load_take(path)
    planted = animate_planted(take).positions()
    np.testing.assert_allclose(planted, take.positions, atol=0.03)
    for frame in range(0, len(take), 25):
        np.testing.assert_allclose(joints(rig, 1 + take.times[frame] * 30), planted[frame], atol=0.003)


def test_the_rig_is_one_hierarchy_in_a_t_pose_with_left_on_the_left(scene, tmp_path):
    bones = imported(scene, recorded(tmp_path / "take.csv", CRANE)).rig.data.bones
    assert [bone.name for bone in bones if not bone.parent] == ["hips"]
    assert [bone.name for bone in bones if not bone.use_connect] == ["hips", "pelvis.L", "pelvis.R"]
    assert bones["hand.L"].tail_local.x > 0.6 > -0.6 > bones["hand.R"].tail_local.x
    assert bones["hand.L"].tail_local.z == pytest.approx(bones["upper_arm.L"].head_local.z)
    assert 0 < bones["foot.L"].tail_local.z < 0.05


def test_the_first_import_sets_the_scene_up_and_a_later_one_keeps_its_true_speed_without_retiming(scene, tmp_path):
    write_take(danced(CRANE, fps=25), tmp_path / "first.csv")
    write_take(later := danced(HORSE, fps=60), tmp_path / "later.csv")
    first = imported(scene, tmp_path / "first.csv").rig
    assert (scene.render.fps, scene.frame_end, scene.objects["Cube"].hide_render) == (25, 193, True)
    before, scene.frame_end = joints(first, 80), 900
    rig = imported(scene, tmp_path / "later.csv").rig
    assert (scene.render.fps, scene.frame_end) == (25, 900)
    np.testing.assert_allclose(joints(first, 80), before, atol=1e-6)
    planted = animate_planted(later).positions()
    np.testing.assert_allclose(joints(rig, 1 + 4 * 25) - rig.delta_location, planted[4 * 60], atol=0.003)


def test_a_scene_that_the_user_has_begun_keeps_its_rate_and_look(scene, tmp_path):
    bpy.ops.mesh.primitive_monkey_add()
    bpy.context.object.keyframe_insert("location", frame=1)
    bpy.ops.object.mode_set(mode="EDIT")
    engine, world, camera = scene.render.engine, scene.world, scene.camera
    imported(scene, recorded(tmp_path / "take.csv", CRANE))
    assert (scene.render.fps, scene.render.engine, scene.world, scene.camera) == (24, engine, world, camera)
    assert not scene.objects["Cube"].hide_render


def test_a_drop_of_many_files_goes_on_past_a_bad_one(scene, tmp_path):
    for name in ("一", "二"):
        recorded(tmp_path / f"{name}.csv", CRANE)
    (tmp_path / "bad.csv").write_text("shopping,list\nrice,2\n")
    OPS.import_takes(directory=str(tmp_path), files=[{"name": f"{name}.csv"} for name in ("一", "bad", "二")])
    assert [figure.label for figure in dancers(scene)] == ["一", "二"]
    assert [problem.split(":")[0] for problem in STATUS.problems] == ["bad.csv"]
    with pytest.raises(RuntimeError, match=r"bad\.csv"):
        OPS.import_takes(filepath=str(tmp_path / "bad.csv"))


def test_undo_removes_an_import_and_redo_brings_it_back(scene, tmp_path):
    bpy.ops.ed.undo_push()
    OPS.import_takes("EXEC_DEFAULT", True, filepath=str(recorded(tmp_path / "take.csv", CRANE)))
    bpy.ops.ed.undo()
    assert (len(bpy.data.armatures), bpy.context.scene.render.fps, len(bpy.context.scene.choreoscope.takes)) == (
        0,
        24,
        0,
    )
    bpy.ops.ed.redo()
    assert len(dancers(bpy.context.scene)[0].take()) > 200


def test_a_preset_is_saved_and_used_again(scene, tmp_path):
    path = recorded(tmp_path / "take.csv", CRANE)
    takes = [
        imported(scene, path, **options).take() for options in ({"preset": "mine", "fps": 15}, {"preset": "mine"}, {})
    ]
    assert [round(take.fps) for take in takes] == [15, 15, 30]


def test_trimming_and_exporting(scene, tmp_path):
    imported(scene, recorded(tmp_path / "take.csv", CRANE))
    OPS.trim_take(start=2, end=5)
    OPS.export_take(filepath=str(tmp_path / "short.csv"))
    assert (len(dancers(scene)), scene.frame_end) == (1, pytest.approx(90, abs=1))
    assert load_take(tmp_path / "short.csv").seconds == pytest.approx(3, abs=0.05)


def test_blenders_own_importer_opens_our_bvh(scene, tmp_path):
    write_take(take := danced(), tmp_path / "take.bvh")
    bpy.ops.import_anim.bvh(filepath=str(tmp_path / "take.bvh"), global_scale=0.01)
    rig = bpy.context.object
    for frame in (0, 85, 290):
        scene.frame_set(frame + 1)
        found = [rig.matrix_world @ rig.pose.bones[name].head for name in JOINTS]
        np.testing.assert_allclose(found, take.positions[frame], atol=0.002)


@pytest.mark.parametrize(("kind", "suffix", "offset"), [("gltf", ".glb", 0), ("fbx", ".fbx", 1)])
def test_the_armature_survives_export(scene, tmp_path, kind, suffix, offset):
    write_take(take := danced(CRANE).trimmed(2, 3.5), tmp_path / "take.csv")
    figure, path = imported(scene, tmp_path / "take.csv"), str(tmp_path / f"take{suffix}")
    for item in (figure.rig, figure.body):
        item.select_set(True)
    getattr(bpy.ops.export_scene, kind)(filepath=path, use_selection=True)
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    bpy.context.scene.render.fps = 30
    getattr(bpy.ops.import_scene, kind)(filepath=path)
    (rig,) = [item for item in bpy.data.objects if item.type == "ARMATURE"]
    bpy.context.scene.frame_set(31 + offset)
    for bone, joint in (("hand.L", "left_wrist"), ("shin.L", "left_knee"), ("foot.R", "right_ankle")):
        np.testing.assert_allclose(
            rig.matrix_world @ rig.pose.bones[bone].head, take.positions[30, JOINT[joint]], atol=0.01
        )
