import subprocess
import sys
from itertools import combinations
from pathlib import Path

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from footwork import squats, tracked_badly
from in_blender import bone_colours, is_blue, is_warm, joints, staged
from mathutils import Vector

from choreoscope.addon.render.picture import use_renderer
from choreoscope.addon.scene import stage
from choreoscope.addon.scene.body import skin
from choreoscope.addon.scene.data import keyed_action
from choreoscope.addon.scene.figure import dancers, figures, standard_figure
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.motion.kinematics import ANKLES
from choreoscope.engine.motion.series import length
from choreoscope.engine.motion.skeleton import JOINT, bone_vectors
from choreoscope.engine.sample import Fault
from support import CRANE, danced, frames_of

LOW_ARM = Fault("lower", 40, "Crane stance", "left_arm")
EEVEE = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
DURING, AFTER = 100, 176


@pytest.mark.parametrize("engine", ["BLENDER_WORKBENCH", "CYCLES", EEVEE])
def test_a_fault_in_the_left_arm_colours_the_left_arm_in_the_rendered_pixels(scene, tmp_path, engine):
    (figure,) = staged(scene, CRANE, danced(CRANE, LOW_ARM))
    use_renderer(scene, opengl=engine != "CYCLES")
    scene.render.engine, scene.eevee.taa_render_samples, scene.eevee.use_shadows = engine, 1, False
    scene.world.probe_resolution = scene.eevee.gi_cubemap_resolution = "128"  # Without a GPU, larger ones take seconds.
    bones = ("upper_arm.L", "upper_arm.R", "thigh.R")
    left, right, leg = bone_colours(scene, figure.rig, DURING, tmp_path / "a.png", *bones)
    assert (is_warm(left), is_blue(right), is_blue(leg)) == (True, True, True)
    assert is_blue(bone_colours(scene, figure.rig, AFTER, tmp_path / "b.png", "upper_arm.L")[0])


def test_the_one_switch_changes_the_colours_and_an_untracked_limb_is_grey(scene, tmp_path, monkeypatch):
    take, arm = danced(CRANE), [JOINT["right_elbow"], JOINT["right_wrist"]]
    take.positions[90:115, arm], take.confidence[90:115, arm] = np.nan, 0
    take.confidence[:, JOINT["right_knee"]] = 0.5
    (figure,) = staged(scene, CRANE, take)
    for colouring, has_colour in (("DEVIATION", is_blue), ("CONFIDENCE", is_warm)):
        scene.choreoscope.colouring = colouring
        grey, leg = bone_colours(scene, figure.rig, DURING, tmp_path / "a.png", "upper_arm.R", "thigh.R")
        assert np.ptp(grey) < 12
        assert has_colour(leg)
        monkeypatch.setattr(skin, "_LONG_TABLE", 0)  # The second colouring is looked up as a long take's is.
    assert "Tracking confidence" in [curve.body for curve in bpy.data.curves]


def test_a_saved_file_plays_and_renders_without_the_extension(scene, tmp_path):
    (figure,) = staged(scene, CRANE, danced(CRANE, LOW_ARM))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "class.blend"), copy=True)
    code = f"""import bpy, pathlib, in_blender as b
bpy.ops.wm.open_mainfile(filepath={str(tmp_path / "class.blend")!r})
scene, rig, path = bpy.context.scene, bpy.data.objects[{figure.rig.name!r}], pathlib.Path({str(tmp_path / "a.png")!r})
print([hasattr(scene, "choreoscope")] + [bool(b.is_warm(b.bone_colours(scene, rig, frame, path, "upper_arm.L")[0]))
                                         for frame in ({DURING}, {AFTER})])"""
    done = subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert "[False, True, False]" in done.stdout, done.stderr


def test_switching_every_way_of_showing_loses_nothing_and_leaves_nothing(scene):
    (figure,) = staged(scene, CRANE, danced(CRANE, LOW_ARM, dancer=1))
    curve = figure.rig.animation_data.action.layers[0].strips[0].channelbags[0].fcurves[0]
    curve.keyframe_points[DURING - 1].co.y += 0.3

    def state():
        counts = [len(store) for store in (bpy.data.objects, bpy.data.actions, bpy.data.meshes, bpy.data.armatures)]
        return joints(figure.rig, DURING).round(5).tolist(), counts, scene.frame_end

    before, lists = state(), scene.choreoscope
    ways = {"aligned": True, "common_body": True, "mirror": True, "trails": True, "charts": True}
    ways |= {"view": "BACK", "speed": "HALF", "layout": "GHOST"}
    usual = {name: getattr(lists, name) for name in ways}
    for name, value in ways.items():
        previous = state()
        setattr(lists, name, value)
        assert state() != previous, name
    for name, value in usual.items():
        setattr(lists, name, value)
    assert state() == before


def test_in_step_on_one_body_a_late_starter_matches_the_standard(scene):
    take = danced(CRANE, dancer=1)
    (figure,) = staged(scene, CRANE, frames_of(take, [0] * 45, range(len(take))))

    def distance():
        return length(bone_vectors(joints(figure.rig, 80)) - bone_vectors(joints(standard_figure(scene).rig, 80))).max()

    assert distance() > 0.2
    stage.arrange(scene, aligned=True, common_body=True)
    assert distance() < 0.07


def test_slow_motion_shows_the_same_pose_later(scene):
    (figure,) = staged(scene, CRANE, danced(CRANE))
    pose = joints(figure.rig, 81)
    stage.arrange(scene, speed=0.25)
    np.testing.assert_allclose(joints(figure.rig, 321), pose, atol=1e-4)


@pytest.mark.parametrize(("layout", "view"), [("ROW", 0), ("GRID", 90)])
def test_everyone_stays_in_frame_and_clear_of_each_other(scene, layout, view):
    staged(
        scene,
        CRANE,
        *(danced(dance, dancer=n) for n, dance in enumerate([CRANE, "Bow stance"] * 3)),
        layout=layout,
        view=view,
    )
    boxes = []
    for figure in figures(scene):
        points = np.concatenate([joints(figure.rig, frame) for frame in range(1, scene.frame_end, 20)])
        seen = np.array([world_to_camera_view(scene, scene.camera, Vector(point))[:2] for point in points])
        boxes.append((seen.min(axis=0), seen.max(axis=0)))
    assert 0 < np.min(boxes) < np.max(boxes) < 1
    assert all((np.maximum(a[0], b[0]) > np.minimum(a[1], b[1])).any() for a, b in combinations(boxes, 2))


def test_the_playhead_crosses_the_charts_with_the_take(scene):
    staged(scene, CRANE, danced(CRANE), charts=True)
    places = []
    for frame in (1, 116, 231):
        scene.frame_set(frame)
        places.append(scene.objects["Playhead"].location.x)
    assert places[0] == 0 < places[1] == pytest.approx(places[2] / 2, rel=0.01)


def test_renaming_duplicating_and_deleting_in_the_viewport_are_survived(scene):
    first, second = staged(scene, CRANE, danced(CRANE), danced(CRANE, dancer=1))
    first.rig.name, first.body.name, bpy.data.collections["Dancers"].name = "Mine", "Mine too", "Class"
    for item in (first.rig, first.body):
        item.select_set(True)
    bpy.ops.object.duplicate()
    bpy.data.objects.remove(second.body)
    stage.arrange(scene, layout="GHOST", speed=0.5)
    assert [figure.rig.name for figure in dancers(scene)] == ["Mine"]
    assert "Mine.001" in scene.objects


@pytest.mark.parametrize("staging", [{}, {"layout": "GHOST", "common_body": True, "aligned": True, "speed": 0.5}])
def test_dancers_the_standard_and_ghosts_stand_flat_and_still_but_the_take_is_as_measured(scene, staging):
    take, template = tracked_badly(squats(0.25)), make_template([tracked_badly(squats(), seed=1)], "Squat")
    figure = stage.add_take(scene, take)
    stage.set_standard(scene, template)
    stage.keep_comparison(figure, compare(take, template))
    stage.arrange(scene, **staging)
    other = figure.ghosts[0] if staging else standard_figure(scene).rig
    for rig in (figure.rig, other):
        (body,) = (child for child in rig.children if "Armature" in child.modifiers)
        ankles, soles = [], []
        for frame in range(1, scene.frame_end, 9):
            ankles.append(joints(rig, frame)[ANKLES])
            vertices = body.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
            soles.append(min(vertex.co.z for vertex in vertices))
        assert length(np.ptp(ankles, axis=0)).max() < 0.025
        assert np.abs(soles).max() < 0.015
    np.testing.assert_allclose(figure.take().positions, take.positions, atol=1e-6)


def test_a_take_that_was_judged_upright_stands_on_stage(scene):
    (figure,) = staged(scene, CRANE, danced(CRANE).rotated(np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]])))
    assert joints(figure.rig, 1)[JOINT["head"], 2] > 1.3


def test_keys_are_linear(scene):
    action = keyed_action("ramp", np.array([1, 5, 9]), {("place", "location"): np.array([[0.0], [4], [2]])})
    (curve,) = action.layers[0].strips[0].channelbags[0].fcurves
    assert [curve.evaluate(frame) for frame in (2, 6, 8)] == pytest.approx([1, 3.5, 2.5])
