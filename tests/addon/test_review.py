"""The Review step's buttons, and those for phrases."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from in_blender import joints

from choreoscope.addon.scene import stage
from choreoscope.addon.scene.overlays.drawing import SCREEN_AXES
from choreoscope.addon.scene.reviews import feedback_on, staged_marking
from choreoscope.addon.scene.staging import staging_of
from choreoscope.addon.ui.framework import listing, refreshing
from choreoscope.addon.ui.review.editing import OnReview
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.formats.sheet import SheetRow
from choreoscope.engine.jobs.erasure import plan_erasure
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.sample import Fault
from choreoscope.engine.studio.review.files import review_of
from support import CRANE, recorded, standard

OPS = bpy.ops.choreoscope


@pytest.fixture
def student(scene):
    """One student of the studio, on stage and compared."""
    studio = listing.studio_of(scene)
    path = recorded(studio.recordings / "Ann.csv", CRANE, Fault("lower", 40, "Look"))
    studio.add([row := SheetRow(path, "Ann", CRANE)])
    studio.library.add(standard(CRANE))
    figure = stage.add_take(scene, take := row.load())
    figure.source, figure.studio = studio.key(path), studio.uid()
    stage.set_standard(scene, standard(CRANE))
    stage.keep_comparison(figure, compare(take, standard(CRANE)))
    refreshing.update_scene(scene, active=figure.uid)
    return figure


def cues(scene):
    return [each.cue for each in feedback_on(listing.active_figure(scene)).advice]


def test_what_the_teacher_says_reaches_the_studio_and_outlives_a_stale_blend_file(scene, student, tmp_path):
    (judged,) = cues(scene)
    OPS.reword_correction(index=0, words=judged)
    assert review_of(listing.studio_of(scene).rows()[0]).words() == []
    OPS.loop_correction(index=0)
    OPS.reword_correction(index=0, words="Wings up")
    assert staging_of(scene).caption.startswith("Wings up: left arm")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "lesson.blend"))
    scene.frame_set(61)
    OPS.add_correction(words="Breathe", part="trunk")
    OPS.move_correction(index=1, steps=-1)
    OPS.praise(words="Lovely balance")
    assert cues(scene) == ["Breathe", "Wings up"]
    OPS.strike_correction(index=1)
    assert staging_of(scene).caption == ""
    OPS.set_marking(pass_mark=60)
    OPS.set_marking(style="LETTERS")
    OPS.toggle_hidden(what="hide_numbers")

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "lesson.blend"))
    refreshing.watch()
    feedback = feedback_on(listing.active_figure(scene := bpy.context.scene))
    assert (cues(scene), feedback.praise) == (["Breathe"], "Lovely balance")
    assert feedback.advice[0].start == pytest.approx(2 - 0.75, abs=0.05)
    assert staged_marking(scene).mark(65).text == "C"


def test_the_corrections_of_a_partly_tracked_take_wait_for_the_teacher(scene, student):
    (judged,) = cues(scene)
    stage.keep_comparison(student, replace(student.comparison(), seen=0.55))
    refreshing.refresh(scene)
    assert (cues(scene), listing.active_take(scene).score) == ([], "–")
    OPS.add_correction(words="Breathe", part="trunk")
    assert cues(scene) == ["Breathe"]
    OPS.strike_correction(index=0, restore=True)
    assert cues(scene) == [judged, "Breathe"]


@pytest.mark.parametrize("mirror", [False, True])
def test_a_drawn_line_stays_on_the_body_and_shows_only_at_its_moment(scene, student, mirror):
    def places():
        return joints(student.rig, 100)[[JOINT["left_wrist"], JOINT["right_ankle"]]] @ SCREEN_AXES[:, :2]

    def lines():
        return [each for each in scene.objects if each.name.startswith("Drawn lines") and each.scale.x]

    stage.arrange(scene, mirror=mirror)
    OPS.draw_line(ends=places().ravel())
    OPS.pin_note(words="One long line")
    (pin,) = feedback_on(student).pins
    assert (pin.words, [end.joint for end in pin.lines[0]]) == ("One long line", ["left_wrist", "right_ankle"])
    stage.arrange(scene, mirror=not mirror, common_body=True)
    scene.frame_set(130)
    assert lines() == []
    OPS.show_pin(index=0)
    assert scene.frame_current == 100
    corners = np.array([vertex.co for vertex in lines()[0].data.vertices]) @ SCREEN_AXES[:, :2]
    assert np.linalg.norm(corners - places()[:, None], axis=2).min(axis=1).max() < 0.02
    stage.arrange(scene, focus="", view=90.0)
    scene.frame_set(100)
    assert lines() == []


def test_an_imported_take_must_be_kept_before_it_is_reviewed(scene, tmp_path):
    OPS.import_takes(filepath=str(recorded(tmp_path / "Ann.csv", CRANE)))
    assert "Keep this take" in OnReview.disabled_reason(scene)
    assert not OPS.praise.poll()


def test_phrases_are_set_at_the_playhead_and_stale_scores_go(scene, student):
    OPS.watch_standard()
    stage.arrange(scene, speed=0.5)
    scene.frame_set(1 + 60 * 5)
    OPS.add_phrase(name="Gaze")
    scene.frame_set(1 + 60 * 1)
    OPS.trim_phrase(end=True)
    OPS.rename_phrase(index=0, name="")
    OPS.score_phrase(index=0, scored=False)
    OPS.remove_phrase(index=4)
    found = listing.chosen_template(scene).phrases
    assert [each.name for each in found] == ["Phrase 1", "Crane stance", "Look", "Gaze"]
    assert (found[0], found[3].start) == (("Phrase 1", 0, 1, False), 5)
    assert listing.active_standard(scene).on_stage
    assert not student.has("comparison")


def test_a_dancer_who_comes_back_on_stage_is_at_the_playhead(scene, student):
    OPS.watch_standard()
    scene.frame_set(100)
    OPS.end_loop()
    bpy.context.view_layer.update()
    hand = student.rig.matrix_world @ student.rig.pose.bones["forearm.L"].tail
    assert tuple(hand) == pytest.approx(joints(student.rig, 100)[JOINT["left_wrist"]], abs=1e-4)


def test_save_tables_writes_what_is_on_stage_and_erasing_the_dancer_finds_it(scene, student):
    assert OPS.save_tables() == {"FINISHED"}
    studio, figure = listing.studio_of(scene), listing.required_figure(scene)
    frames = np.genfromtxt(studio.tables / "Ann.csv", delimiter=",", names=True, encoding="utf-8-sig")
    deviations = np.array([frames[name] for name in frames.dtype.names if name.endswith("deviation")]).T
    np.testing.assert_allclose(deviations, figure.comparison().degrees, atol=1e-3)
    assert studio.tables / "Ann.csv" in plan_erasure(studio, "Ann").files
