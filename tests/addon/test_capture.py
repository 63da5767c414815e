"""With the real worker, and so with replays that play in real time."""

import time
from dataclasses import replace
from unittest.mock import MagicMock

import bpy
import numpy as np
import pytest

from choreoscope.addon.scene import live, live_music
from choreoscope.addon.scene.data import COLOUR, srgb_to_linear
from choreoscope.addon.scene.figure import dancers
from choreoscope.addon.scene.overlays.drawing import SCREEN_AXES
from choreoscope.addon.ui.framework import listing, refreshing
from choreoscope.addon.ui.framework.task import STATUS
from choreoscope.addon.ui.recording import operators
from choreoscope.addon.ui.recording import settings as capture_settings
from choreoscope.addon.worker import WORKER
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.compare.template import Music
from choreoscope.engine.formats import load_take
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.motion.kinematics import COMMON_REST, animate
from choreoscope.engine.motion.segments import SEGMENTS
from choreoscope.engine.motion.skeleton import BONES
from choreoscope.engine.reports.palette import DEVIATION
from choreoscope.engine.sample import Fault
from support import CRANE, danced


@pytest.fixture
def settings(scene, tmp_path):
    with listing.studio_of(scene).editing_facts() as facts:
        facts["starter_library"] = True
    settings = scene.choreoscope_capture
    settings.source, settings.countdown, settings.dancer, settings.action = "REPLAY", 0, "A", "Crane"
    replay(settings, danced(CRANE).trimmed(0, 0.5), tmp_path)
    return settings


def replay(settings, take, folder):
    write_take(take, folder / "replay.csv")
    settings.replay = str(folder / "replay.csv")


def add_standard(scene, take, **changes):
    listing.studio_of(scene).library.add(replace(make_template([replace(take, layout="")], "Crane"), **changes))
    refreshing.refresh(scene)


def once_dancing(monkeypatch, act, after=0.3):
    """Does something in Blender's turn, once, in mid-take."""
    show, waiting = live.show, [act]

    def shown(scene, heading, picture):
        show(scene, heading, picture)
        if waiting and picture and (picture["seconds"] or 0) > after:
            waiting.pop()()

    monkeypatch.setattr(live, "show", shown)


def test_a_class_is_recorded_in_turn_and_only_the_latest_take_stays_on_stage(scene, settings):
    settings.class_list, settings.takes_each, settings.in_a_row = "A, B", 2, True
    bpy.ops.choreoscope.record()
    rows = listing.studio_of(scene).rows()
    assert [(row.dancer, row.action, row.date) for row in rows] == [("A", "Crane", capture_settings.today())] * 2
    assert [figure.label for figure in dancers(scene)] == ["A"]
    assert (settings.dancer, live.objects_by_role(scene)) == ("B", {})
    assert scene.objects["Cube"].hide_viewport

    bpy.ops.choreoscope.discard_take()
    assert listing.studio_of(scene).rows() == rows[:1]
    assert (settings.dancer, rows[1].file.exists()) == ("A", False)


def test_no_frame_is_lost_while_blender_stalls(scene, settings, tmp_path, monkeypatch):
    take = danced(CRANE).trimmed(0, 2)
    replay(settings, take, tmp_path)
    once_dancing(monkeypatch, lambda: time.sleep(1.2))
    bpy.ops.choreoscope.record()
    (row,) = listing.studio_of(scene).rows()
    assert len(row.file.read_text().splitlines()) - 1 == len(take)


def test_stop_ends_the_take_and_the_run(scene, settings, tmp_path, monkeypatch):
    replay(settings, danced(), tmp_path)
    settings.in_a_row = True
    once_dancing(monkeypatch, bpy.ops.choreoscope.stop_take)
    bpy.ops.choreoscope.record()
    (figure,) = dancers(scene)
    assert 0.25 < figure.take().seconds < danced().seconds - 1
    assert len(listing.studio_of(scene).rows()) == 1


def test_a_take_outlives_its_worker(scene, settings, tmp_path, monkeypatch):
    replay(settings, danced(), tmp_path)
    once_dancing(monkeypatch, lambda: WORKER._process.kill())
    with pytest.raises(RuntimeError, match="worker stopped"):
        bpy.ops.choreoscope.record()
    (row,) = listing.studio_of(scene).rows()
    assert (row.dancer, live.objects_by_role(scene)) == ("A", {})
    assert len(load_take(row.file)) >= 9


def test_real_takes_stay_out_of_the_sample_class(scene, settings):
    scene.choreoscope.studio = str(listing.sample_studio())
    bpy.ops.choreoscope.record()
    assert not listing.is_sample(scene)
    assert len(listing.studio_of(scene).rows()) == 1


@pytest.mark.parametrize("audible", [True, False])
def test_the_offset_into_the_music_is_stored_only_if_it_played(scene, settings, monkeypatch, audible):
    add_standard(scene, danced(CRANE), music=Music("tune.wav", b"not sound", start=7.5))
    if audible:
        monkeypatch.setattr(live_music, "aud", MagicMock(error=live_music.aud.error))
    bpy.ops.choreoscope.record()
    (row,) = listing.studio_of(scene).rows()
    assert row.music_start == (pytest.approx(7.5, abs=0.04) if audible else None)
    assert any("tune.wav" in problem for problem in STATUS.problems) != audible


@pytest.mark.parametrize(("start", "now", "position"), [(10, 97, 7), (10, 100.5, 10.5), (1, 97, None)])
def test_music_is_set_by_the_clock(scene, monkeypatch, start, now, position):
    monkeypatch.setattr(live_music, "aud", audio := MagicMock(error=live_music.aud.error))
    monkeypatch.setattr(live_music, "time", MagicMock(time=lambda: now))
    live_music.LiveMusic(Music("tune.wav", b"", start)).follow(zero=100)
    handle = audio.Device().play()
    assert (handle.position if handle.resume.called else None) == position


def test_practice_ends_with_corrections_and_stores_nothing(scene, settings, tmp_path):
    add_standard(scene, danced(CRANE).trimmed(0, 4))
    replay(settings, danced(CRANE, Fault("lower", 40, "Crane stance", "left_arm")).trimmed(0, 4), tmp_path)
    bpy.ops.choreoscope.practise()
    assert operators.latest_figure(scene).summary("comparison")["corrections"][0]["part"] == "left_arm"
    assert not listing.studio_of(scene).rows()


def test_the_live_figure_is_posed_as_in_a_mirror_and_coloured_and_leaves_nothing_behind(scene):
    animation = animate(danced(CRANE)).retargeted(COMMON_REST).at(np.array([90]))
    pose = {"pelvis": animation.pelvis[0].tolist(), "rotations": animation.rotations[0].tolist()}
    live.open_stage(scene, "You", "Crane")
    live.show(
        scene,
        "Go",
        {"dancer": pose, "standard": pose, "values": [30] * len(SEGMENTS), "warning": "Step back", "preview": None},
    )
    parts, graph = live.objects_by_role(scene), bpy.context.evaluated_depsgraph_get()
    rig = parts["dancer"].evaluated_get(graph)
    joints = np.array([rig.matrix_world @ rig.pose.bones[bone.name].tail - rig.location for bone in BONES])
    assert np.allclose(joints, animation.positions()[0, 1:] * (-1, 1, 1), atol=1e-3)
    colours = [each.color[:] for each in parts["dancer body"].evaluated_get(graph).data.attributes[COLOUR].data]
    assert np.allclose(np.median(colours, axis=0), srgb_to_linear(DEVIATION.colours(np.array(30))), atol=1e-3)
    assert (parts["heading"].data.body, parts["warning"].data.body) == ("Go", "Step back")
    right, up, nearer = np.array(rig.location - parts["ghost"].location) @ SCREEN_AXES
    assert np.allclose([right, up], 0, atol=1e-4) and nearer > 0.3

    live.show(
        scene, "Go", {"dancer": None, "standard": pose, "values": None, "warning": "Nobody in view", "preview": None}
    )
    assert [parts[f"{role} body"].hide_viewport for role in ("dancer", "ghost", "standard")] == [True, True, False]
    live.close_stage(scene)
    assert not [each.name for each in (*bpy.data.objects, *bpy.data.meshes, *bpy.data.curves) if "Live" in each.name]


def test_the_cameras_picture_is_mirrored_and_stands_in_the_figures_place_until_the_take(scene):
    pose, pixels = {"pelvis": [0, 0, 1], "rotations": [[1, 0, 0, 0]] * len(BONES)}, np.zeros((6, 8, 3), np.uint8)
    pixels[0, 0] = 255, 0, 0
    picture = {"dancer": pose, "standard": None, "values": None, "warning": "", "preview": pixels}
    live.open_stage(scene, "You")
    live.show(scene, "", picture)
    screen, body = (live.objects_by_role(scene)[role] for role in ("preview", "dancer body"))
    lit = [index for index, each in enumerate(screen.data.attributes[COLOUR].data) if each.color[0] > 0.9]
    assert [screen.data.vertices[index].co[:2] for index in lit] == [pytest.approx((7.5 / 8, 5.5 / 6))]
    assert (screen.hide_viewport, body.hide_viewport) == (False, True)
    meshes = len(bpy.data.meshes)
    live.show(scene, "", picture | {"preview": None})
    assert (screen.hide_viewport, body.hide_viewport, len(bpy.data.meshes)) == (True, False, meshes)
    live.close_stage(scene)
    assert "Footage" not in bpy.data.meshes


def test_only_a_button_that_names_the_camera_asks_for_one(scene, settings):
    settings.source, settings.camera = "CAMERA", "No such camera"
    with pytest.raises(RuntimeError, match="To turn the camera on"):
        bpy.ops.choreoscope.record()
    with pytest.raises(RuntimeError, match=r"No camera was found|no camera called No such camera"):
        bpy.ops.choreoscope.record(with_camera=True)
    assert not listing.studio_of(scene).rows()


def test_a_button_that_cannot_work_says_why(scene, settings, monkeypatch):
    record, practise = operators.CHOREOSCOPE_OT_record, operators.CHOREOSCOPE_OT_practise
    assert "has a standard" in practise.disabled_reason(scene)
    settings.dancer = " "
    assert "name" in record.disabled_reason(scene)
    settings.replay = ""
    assert "Choose a recording" in record.disabled_reason(scene)
    settings.source = "KINECT"
    monkeypatch.setattr(capture_settings, "is_windows", lambda: False)
    assert "only on Windows" in record.disabled_reason(scene)
