import shutil
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from fake_footage import filmed, frame_shown, mark_at
from in_blender import is_blue, is_warm
from mathutils import Vector
from PIL import Image

from choreoscope.addon.render.picture import render_picture
from choreoscope.addon.scene import stage
from choreoscope.addon.scene.figure import dancers
from choreoscope.addon.scene.overlays.screens import free_played_frames
from choreoscope.addon.scene.posing import clock_of
from choreoscope.addon.scene.staging import staging_of
from choreoscope.addon.ui.framework import listing
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.film.proxy import Proxy
from choreoscope.engine.jobs.standards import export_standard
from choreoscope.engine.motion.segments import SEGMENT
from choreoscope.engine.sample import Fault
from choreoscope.engine.video.tracked import kept_file
from support import CRANE, danced

LOW_ARM = Fault("lower", 45, "Crane stance", "left_arm")


@pytest.fixture
def take(tmp_path):
    take = filmed(danced(CRANE, LOW_ARM).trimmed(1.8, 3.2), tmp_path / "student.mp4").trimmed(0.1)
    Proxy(take.footage).make()
    return take


def compared(scene, take):
    figure, template = stage.add_take(scene, take), make_template([danced(CRANE, dancer=None).trimmed(2.1, 3.2)], "W")
    stage.set_standard(scene, template)
    stage.keep_comparison(figure, compare(take, template))
    return figure


def screens(scene):
    return [each for each in scene.objects if each.name.partition(".")[0] == "Footage"]


def words(scene):
    return " ".join(each.data.body for each in scene.objects if each.type == "FONT")


def shown(scene, frame):
    """The screen's vertices as sRGB."""
    scene.frame_set(frame)
    colours = screens(scene)[0].evaluated_get(bpy.context.evaluated_depsgraph_get()).data.attributes["Colour"].data
    colours.foreach_get("color_srgb", values := np.empty(4 * len(colours), np.float32))
    return 255 * values.reshape(-1, 4)


@pytest.mark.parametrize("staging", [{}, {"aligned": True}, {"speed": 0.25, "layout": "GHOST"}])
def test_the_footage_keeps_the_figures_clock_while_scrubbing(scene, take, staging):
    figure = compared(scene, take)
    stage.arrange(scene, **staging)
    times = clock_of(figure, staging_of(scene), 30).times
    for frame in (30, 1, 17, 16, 500):
        assert frame_shown(shown(scene, frame)) == pytest.approx(3 + 30 * times[min(frame, len(times)) - 1], abs=0.51)
        free_played_frames()


@pytest.mark.parametrize("mirror", [False, True])
def test_a_saved_file_renders_the_footage_under_a_skeleton_in_the_figures_colours(scene, take, tmp_path, mirror):
    compared(scene, take)
    stage.arrange(scene, mirror=mirror)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "class.blend"), copy=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "class.blend"))
    scene = bpy.context.scene
    scene.frame_set(36)
    render_picture(scene, tmp_path / "a.png")
    pixels = np.asarray(Image.open(tmp_path / "a.png").convert("RGB"), float)

    def place(item, point):
        x, y, _ = world_to_camera_view(scene, scene.camera, item.matrix_world @ point)
        return int((1 - y) * len(pixels)), int(x * pixels.shape[1])

    (top, left), (bottom, right) = np.sort([place(screens(scene)[0], Vector((n, n, 0))) for n in (0, 1)], axis=0)
    picture = pixels[top:bottom, left:right]
    assert (frame_shown(picture), mark_at(picture) > 0.5) == (pytest.approx(38, abs=4), not mirror)
    skeleton = scene.objects["Skeleton"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    arms = [place(skeleton, skeleton.data.polygons[SEGMENT[f"{side}_upper_arm"]].center) for side in ("left", "right")]
    assert (is_warm(pixels[arms[0]]), is_blue(pixels[arms[1]]), arms[0][1] > arms[1][1]) == (True, True, not mirror)


def test_the_switch_leaves_nothing_behind_and_a_class_shows_only_the_selected_take(scene, take):
    figures = [stage.add_take(scene, take) for _ in range(2)]
    stage.arrange(scene)
    assert len(screens(scene)) == 2
    scene.choreoscope.footage = False
    assert (screens(scene), [each for each in bpy.data.images if each.source == "MOVIE"]) == ([], [])
    figures += [stage.add_take(scene, take) for _ in range(3)]
    stage.arrange(scene, footage=True, active=figures[3].uid)
    assert len(screens(scene)) == 1


def test_an_imported_video_plays_until_it_is_moved_and_again_once_it_is_back(dance_video, scene, tmp_path):
    video, _ = (Path(shutil.copy(each, tmp_path)) for each in (dance_video, kept_file(dance_video)))
    bpy.ops.choreoscope.import_takes(filepath=str(video))
    assert len(screens(scene)) == 1
    video.rename(tmp_path / "elsewhere.mp4")
    stage.arrange(scene)
    assert (screens(scene), len(dancers(scene)), "video not available" in words(scene)) == ([], 1, True)
    shutil.copy(dance_video, video)
    bpy.ops.choreoscope.reload_footage()
    assert (len(screens(scene)), "video not available" in words(scene)) == (1, False)


def test_a_standard_that_is_shared_or_received_names_no_video(scene, take, tmp_path):
    (own := tmp_path / "own.standard").write_bytes(make_template([take], "Wings").pack())
    export_standard(own, shared := tmp_path / "shared.standard")
    bpy.ops.choreoscope.add_standard(filepath=str(own))
    files = own, shared, listing.standard_path(scene)
    assert [b"student.mp4" in each.read_bytes() for each in files] == [True, False, False]


def test_each_partners_name_is_under_their_own_footage_in_the_order_that_they_stand(scene, take):
    for name, x in (("Cy", 1.0), ("Ana", -1.0), ("Bo", 0.0)):
        stage.add_take(scene, replace(take, positions=np.add(take.positions, (x, 0, 0))), name, group="team")
    stage.arrange(scene)
    bpy.context.view_layer.update()
    names = {each.data.body: each.matrix_world.translation.x for each in scene.objects if each.type == "FONT"}
    middles = sorted(np.mean([(each.matrix_world @ Vector(at)).x for at in each.bound_box]) for each in screens(scene))
    assert [names[name] for name in ("Ana", "Bo", "Cy")] == pytest.approx(middles, abs=0.05)
