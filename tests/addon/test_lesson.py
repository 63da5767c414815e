"""The sidebar's operators, in the order that a teacher uses them."""

import json
import shutil
import wave
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import openpyxl
import pytest
from in_blender import new_scene
from threadpoolctl import threadpool_limits

from choreoscope.addon.scene.data import load_json
from choreoscope.addon.scene.figure import dancers, standard_figure
from choreoscope.addon.scene.staging import staging_of
from choreoscope.addon.ui import CLASSES
from choreoscope.addon.ui.framework import listing, refreshing, sidebar
from choreoscope.addon.ui.framework.preferences import worker_has_torch
from choreoscope.addon.ui.framework.steps import staged_doubts
from choreoscope.addon.ui.framework.task import STATUS, BaseOperator
from choreoscope.addon.ui.sharing import player
from choreoscope.addon.ui.sharing.videos import video_from_stage
from choreoscope.addon.worker import WORKER
from choreoscope.engine.classroom.videos import VideoLog
from choreoscope.engine.compare.template import Place
from choreoscope.engine.formats import ReadOptions, load_take
from choreoscope.engine.network import has_torch
from choreoscope.engine.sample import Fault
from choreoscope.engine.storage import write_atomically
from languages import english_in
from support import CRANE, HORSE, recorded, standard, two_people

OPS = bpy.ops.choreoscope


def teach(scene, home):
    """Add a teacher's starred take and three students' from a folder, and compare them."""
    faults = {"B": [Fault("lower", 40, "Look")]}
    for number, name in enumerate(["A", "B", "C", "Teacher"]):
        path = home / "lesson" / f"{name}_wings_2026-09-14.csv"
        recorded(path, CRANE, *faults.get(name, []), dancer=None if name == "Teacher" else number)
    OPS.add_folder(directory=str(home / "lesson"))
    for frame, name in ((1, "Rise"), (110, "Look")):
        scene.timeline_markers.new(name, frame=frame)
    OPS.make_standard()
    OPS.compare()
    return scene.choreoscope


@pytest.fixture(scope="module")
def saved_lesson(addon, tmp_path_factory):
    """A home folder with the studio and the .blend file that `teach` leaves. Opening a copy is far quicker."""
    home = tmp_path_factory.mktemp("taught")
    with pytest.MonkeyPatch.context() as monkeypatch:
        teach(new_scene(home, monkeypatch), home)
        bpy.ops.wm.save_as_mainfile(filepath=str(home / "lesson.blend"), copy=True, compress=False)
    return home


@pytest.fixture
def scene(scene, request, tmp_path):
    """The usual scene, or that of the `lesson` for a test that asks for one."""
    if "lesson" in request.fixturenames:
        shutil.copytree(request.getfixturevalue("saved_lesson"), tmp_path, dirs_exist_ok=True)
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "lesson.blend"))
        refreshing.refresh(bpy.context.scene)
    return bpy.context.scene


@pytest.fixture
def lesson(saved_lesson, scene):
    return scene.choreoscope


@pytest.fixture
def one_thread(monkeypatch):
    """Here and in the worker, since the number of threads changes how sums round."""
    pytest.importorskip("torch")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    WORKER.stop()
    with threadpool_limits(1):
        yield
    WORKER.stop()


def test_from_a_folder_to_a_looping_correction(scene, tmp_path):
    lesson, figure = teach(scene, tmp_path), listing.active_figure(scene)
    (correction,) = figure.summary("comparison")["corrections"]
    assert (figure.label, correction["fault"], correction["phrase"]) == ("B", "left arm too low", "Look")
    OPS.loop_correction(index=0)
    assert scene.use_preview_range
    assert (scene.frame_preview_start, scene.frame_preview_end) == pytest.approx((100, 185), abs=10)
    assert [each.label for each in dancers(scene) if not each.body.hide_render] == ["B"]
    OPS.end_loop()
    # The teacher's take is the standard, and stands beside it only while it is selected.
    assert (scene.use_preview_range, [each.label for each in dancers(scene) if each.body.hide_render]) == (
        False,
        ["Teacher"],
    )
    lesson.take_index = 3
    assert not any(each.body.hide_render for each in dancers(scene))


def test_a_standard_and_its_scores_keep_to_one_action(scene, tmp_path):
    lists = scene.choreoscope

    def scored():
        return {
            e.dancer or e.name: dancers(scene)[i].summary("comparison")["standard"]
            for i, e in enumerate(lists.takes)
            if e.score
        }

    OPS.import_takes(filepath=str(recorded(tmp_path / "old.csv", CRANE)))
    lists.takes[0].standard = True
    OPS.make_standard()
    OPS.compare()
    for number, name in enumerate(["A", "Teacher"]):
        recorded(tmp_path / "next" / f"{name}_horse_2026-09-14.csv", HORSE, dancer=number)
    OPS.add_folder(directory=str(tmp_path / "next"))
    assert scored() == {"old": "old"}
    OPS.make_standard()
    template = listing.chosen_template(scene)
    assert (template.name, [each.take for each in template.sources]) == ("horse", ["Teacher_horse_2026-09-14"])
    listing.select_standard(scene, "old")
    OPS.compare()
    OPS.trim_take(start=0.2)
    assert list(scored().values()) == ["old"] * 3  # This time it was asked for.


def test_the_list_and_the_spreadsheet_follow_each_other(scene, lesson):
    sheet = listing.studio_of(scene).sheet
    lesson.takes[0].dancer, lesson.takes[0].grade = "踊り手", "91,5"
    assert "踊り手,wings,2026-09-14,,91.5" in sheet.read_text("utf-8")
    sheet.write_text(sheet.read_text("utf-8").replace(",C,", ",舞者,"), "utf-8")
    refreshing.watch()
    assert [figure.label for figure in dancers(scene)] == ["踊り手", "B", "舞者", "Teacher"]


def test_changing_a_standard_judges_the_dancers_again(scene, lesson, tmp_path):
    with wave.open(str(tmp_path / "tune.wav"), "wb") as tune:
        tune.setparams((1, 2, 8000, 0, "NONE", ""))
        tune.writeframes(bytes(16000 * 12))
    OPS.choose_music(filepath=str(tmp_path / "tune.wav"), start=2)
    OPS.edit_standard(name="Legs", parts={"left_leg", "right_leg"})
    assert (standard_figure(scene).label, dancers(scene)[1].summary("comparison")["corrections"]) == ("Legs", [])
    assert [strip.frame_final_start for strip in scene.sequence_editor.strips] == [1 - 60]
    scene.timeline_markers.new("Land", frame=180)
    OPS.set_phrases()
    OPS.share_standard(filepath=str(tmp_path / "gift"))
    OPS.delete_standard()
    assert (standard_figure(scene), "Legs" in lesson.standards, len(scene.sequence_editor.strips)) == (None, False, 0)
    OPS.add_standard(filepath=str(tmp_path / "gift.standard"))
    assert listing.active_standard(scene).about.endswith("music.")
    assert [phrase.name for phrase in listing.chosen_template(scene).phrases] == ["Rise", "Look", "Land"]


def test_finding_actions_marks_the_timeline(scene, lesson):
    scene.timeline_markers.clear()
    OPS.find_actions()
    assert len(scene.timeline_markers) == 1
    assert scene.timeline_markers[0].name in ("wings", CRANE)
    assert "Horse stance" in listing.active_figure(scene).summary("search")["left_out"]


def test_the_reports_grid_opens_that_moment_and_an_override_survives(scene, lesson):
    lesson.takes[2].grade, lesson.takes[2].note = "12", "Well done"
    OPS.show_takes(which="NONE")
    for _ in range(2):
        OPS.make_report()
    faulty, *rest = json.loads(lesson.grids)["wings"]
    assert (faulty["dancer"], {row["dancer"]: row["grade"] for row in rest}) == ("B", {"A": None, "C": 12})
    assert "Well done" in (listing.studio_of(scene).report / "index.html").read_text("utf-8")
    OPS.open_moment(key=faulty["key"], standard="wings", phrase=1)
    assert (staging_of(scene).caption.startswith("Lift the left arm"), scene.use_preview_range) == (True, True)


def test_a_preview_plays_until_the_teacher_turns_to_something_else(scene, lesson):
    lesson.step, lesson.take_index = "SHARE", 1
    OPS.preview_video()
    english = player.PLAYER.preview
    OPS.control_preview(control="NEXT")
    assert (len(english.starts), player.PLAYER.frame) == (3, english.starts[1])
    OPS.set_language(language="ja")
    assert [row.language for row in listing.studio_of(scene).rows()] == ["", "ja", "", ""]
    lesson.step = "COMPARE"
    assert (player.advance(), player.PLAYER.preview) == (None, None)


def test_deleting_a_dancer_takes_them_off_the_stage_and_out_of_the_file(scene, lesson, tmp_path):
    lesson.takes[3].dancer = "Withdrawn"
    OPS.similarity()
    OPS.make_standard(name="wings", overwrite=True)
    lesson.take_index = 3
    OPS.delete_dancer()
    assert ([entry.dancer for entry in lesson.takes], "wings" in lesson.standards) == (["A", "B", "C"], False)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "class.blend"), copy=True, compress=False)
    assert b"Withdrawn" not in (tmp_path / "class.blend").read_bytes()


def test_a_renamed_standard_and_a_trimmed_take_keep_their_place_in_the_report(scene, lesson):
    OPS.edit_standard(name="Crane wings")
    lesson.takes[1].grade, lesson.take_index = "55", 1
    OPS.trim_take(start=0.2, end=7.5)
    OPS.make_report()
    faulty = json.loads(lesson.grids)["Crane wings"][0]
    assert (len(lesson.takes), faulty["grade"], faulty["key"].endswith("trimmed.csv")) == (4, 55, True)
    OPS.delete_take()
    assert [path.name[0] for path in sorted(listing.studio_of(scene).recordings.iterdir())] == ["A", "C", "T"]
    with pytest.raises(RuntimeError, match="Make the report again"):
        OPS.open_moment(key=faulty["key"], standard="Crane wings")


def test_a_moved_studio_keeps_its_figures_and_the_users_objects_outlive_a_dancer(scene, lesson, tmp_path):
    lesson.studio = str(listing.studio_of(scene).folder.rename(tmp_path / "別の 場所"))
    assert [bool(entry.key and entry.figure) for entry in lesson.takes] == [True] * 4
    scene.objects["Cube"].parent = dancers(scene)[0].rig
    OPS.show_takes(which="NONE")
    assert (dancers(scene), "Cube" in scene.objects) == ([], True)


def test_a_reopened_file_carries_on(scene, lesson, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "class.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "class.blend"))
    OPS.loop_correction(index=0)
    assert staging_of(bpy.context.scene).part == "left_arm"


def test_the_sample_class_is_compared_identified_searched_and_kept_apart(scene, tmp_path):
    OPS.load_sample_class()
    OPS.compare()
    lists = scene.choreoscope
    assert [len(figure.summary("comparison")["corrections"]) for figure in dancers(scene)] == [0, 1, 1, 2]
    assert all("synthetic" in entry.name for entry in lists.takes)
    OPS.enrol()
    OPS.identify()
    assert [json.loads(entry.suggestion)["dancer"][7] for entry in lists.takes if entry.suggestion] == ["D", "A", "C"]
    OPS.signatures()
    assert "left" in listing.active_figure(scene).summary("signature")["sentences"][0].lower()
    OPS.find_style(by_dancer=True)
    OPS.average_skeleton()
    labels = [figure.label for figure in dancers(scene)]
    assert (len(set(labels)), labels[0], labels[-1]) == (
        5,
        "Sample B (synthetic)",
        "Sample B (synthetic), average of 3",
    )
    OPS.keep_takes()
    assert (listing.studio_of(scene).folder.parent, len(lists.takes)) == (tmp_path, 1)


@pytest.mark.skipif(not worker_has_torch(), reason="needs PyTorch")
def test_the_network_scores_at_once_and_trains_in_the_worker(scene, lesson):
    OPS.score()
    found = {figure.label: figure.summary("assessment") for figure in dancers(scene)}
    assert found["B"]["score"] < min(found["A"]["score"], found["C"]["score"]) - 5
    assert max(found["B"]["parts"], key=found["B"]["parts"].get) == "left_arm"
    assert found["B"]["hyperedges"]["diagonals"]["left_arm_and_right_leg"] > 0.6
    for dancer, grade in (("A", "9"), ("B", "4")):
        next(entry for entry in lesson.takes if entry.dancer == dancer).grade = grade
    OPS.train(effort=0.03)
    assert all(figure.summary("assessment")["graded"] for figure in dancers(scene))
    OPS.score()
    assert {figure.summary("assessment")["action"] for figure in dancers(scene)} == {"wings"}
    assert (lesson.colouring, STATUS.problems) == ("ATTENTION", [])


@pytest.mark.skipif(not has_torch(), reason="needs PyTorch")
def test_one_studio_gives_one_network_from_the_sidebar_and_from_the_command(scene, lesson, cli, tmp_path, one_thread):
    studio = listing.studio_of(scene)
    studio.library.add(replace(standard(HORSE), name="Own horse", take=replace(standard(HORSE).take, layout="")))
    OPS.train(effort=0.02)
    (row,) = cli("train", studio.sheet, "--out", tmp_path / "model", "--effort", 0.02, "--json").rows
    assert sorted(row["actions"]) == ["Own horse", "wings"]
    button, command = (
        cli("score", m, studio.rows()[1].file, "--json").rows[0] for m in (studio.network, tmp_path / "model")
    )
    assert (button["action"], button["score"]) == (command["action"], pytest.approx(command["score"], abs=0.05))

    alone = shutil.copy(studio.sheet, studio.folder / "copy.csv")
    assert cli("train", alone, "--out", tmp_path / "other", "--effort", 0.02, "--json").rows[0]["actions"] == ["wings"]


def test_every_panel_draws_in_the_users_language(scene, lesson, spoken, monkeypatch):
    OPS.make_report()
    OPS.find_actions()
    OPS.signatures()
    assert f'lang="{spoken}"' in (listing.studio_of(scene).report / "index.html").read_text("utf-8")
    refreshing.refresh(scene)
    shown, layout = [], MagicMock()
    monkeypatch.setattr(sidebar, "lines_of", lambda text, margin=0: shown.append(text) or [text])
    for panel in (each for each in CLASSES if issubclass(each, bpy.types.Panel)):
        panel.draw(SimpleNamespace(layout=layout), bpy.context)
    names = [entry.name for entry in (*lesson.takes, *lesson.standards)]
    names += ["Rise", "Look", "Teacher", "Kinect", "Windows", "PyTorch", "mm"]
    assert len(shown) > 15
    assert [text for text in shown if english_in(text, *names)] == []


def test_every_disabled_button_says_why_and_every_control_has_a_tooltip(scene):
    actions = [each for each in CLASSES if issubclass(each, BaseOperator)]
    disabled = [each for each in actions if not each.poll(bpy.context)]
    assert len(disabled) > 15
    assert all(each.disabled_reason(scene) for each in disabled)
    operators = [each for each in CLASSES if issubclass(each, bpy.types.Operator)]
    assert [each for each in operators if not (each.__doc__ or "description" in vars(each))] == []


def test_a_place_where_the_whole_class_differs_can_be_unjudged_and_judged_again(scene, tmp_path):
    for number, name in enumerate("ABCD"):
        recorded(tmp_path / "lesson" / f"{name}_wings.csv", CRANE, dancer=number)
    recorded(tmp_path / "lesson" / "Teacher_wings.csv", CRANE, Fault("lower", 45, "Look"), dancer=None)
    OPS.add_folder(directory=str(tmp_path / "lesson"))
    OPS.make_standard()
    OPS.compare()
    assert [(doubt.place.part, doubt.differing) for doubt in staged_doubts(scene)] == [("left_arm", 4)]
    OPS.stop_judging(index=0)
    assert ([figure.corrections() for figure in dancers(scene)], staged_doubts(scene)) == ([()] * 5, [])
    OPS.edit_standard(keep_unjudged=False, fixed_sides=True)
    assert (len(staged_doubts(scene)), standard_figure(scene).template().sides) == (1, "fixed")


def test_the_teachers_grades_anchor_the_scores_on_stage(scene, lesson):
    with pytest.raises(RuntimeError, match="needs 3 graded takes"):
        OPS.anchor_standard()
    before = dancers(scene)[1].summary("comparison")["score"]
    for entry in lesson.takes[:3]:
        entry.grade = "10"
    OPS.anchor_standard(full_marks=10)
    assert dancers(scene)[1].summary("comparison")["score"] > before + 1


def test_remaking_a_standard_keeps_all_that_the_teacher_set(scene, lesson):
    library, path = listing.studio_of(scene).library, listing.standard_path(scene)
    old = replace(listing.chosen_template(scene), unjudged=(Place("left_arm", 3, 4.5),), leniency=-0.5, sides="fixed")
    library.update(path, replace(old, matches_grades=True))
    lesson.takes[3].standard, lesson.takes[0].standard = False, True
    OPS.make_standard(name="wings", overwrite=True)
    new = listing.chosen_template(scene)
    assert (new.leniency, new.sides, new.sources[0].take_id) == (-0.5, "fixed", lesson.takes[0].take_id)
    assert new.unjudged[0][1:] == pytest.approx((3, 4.5), abs=0.5)
    assert [phrase.name for phrase in new.phrases] == ["Rise", "Look"]


def test_a_turned_take_reads_back_as_it_was_left_and_is_erased_with_its_dancer(scene, lesson):
    studio, lesson.take_index = listing.studio_of(scene), 1
    original = (first := studio.rows()[1]).file.read_bytes()
    OPS.turn_take(tip=20, turn=90)
    turned, row = listing.active_figure(scene).take(), studio.rows()[1]
    assert row.load().positions == pytest.approx(turned.positions, abs=1e-4, nan_ok=True)
    assert (row.take_id, first.file.read_bytes(), len(lesson.takes)) == (first.take_id, original, 4)
    scene.frame_set(1)
    OPS.turn_take(how="FRAME")
    assert listing.active_figure(scene).take().positions == pytest.approx(first.load().positions, abs=0.1, nan_ok=True)
    OPS.rename_dancer(name="Leaver")
    OPS.delete_take()
    OPS.delete_dancer(dancer="Leaver")
    assert [path.name[0] for path in sorted(studio.recordings.iterdir())] == ["A", "C", "T"]
    assert b"Leaver" not in studio.facts_file.read_bytes()


@pytest.mark.parametrize("way_back", ["undo", "reopening"])
def test_a_deleted_dancer_does_not_come_back(scene, lesson, tmp_path, way_back):
    lesson.takes[3].dancer, scene.choreoscope_capture.class_list = "Withdrawn", "A, Withdrawn"
    refreshing.update_scene(scene)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "before.blend"), copy=True)
    for _ in range(2):
        bpy.ops.ed.undo_push()
    OPS.delete_dancer(dancer="Withdrawn")
    bpy.ops.ed.undo_push()
    reopen = [lambda: (bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "before.blend")), refreshing.watch())]
    for step in [bpy.ops.ed.undo, bpy.ops.ed.undo, bpy.ops.ed.redo] if way_back == "undo" else reopen:
        step()
        scene = bpy.context.scene
        assert ([figure.label for figure in dancers(scene)], standard_figure(scene)) == (list("ABC"), None)
        assert sum("take" in mesh for mesh in bpy.data.meshes) == 3
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "after.blend"), copy=True, compress=False)
        assert b"Withdrawn" not in (tmp_path / "after.blend").read_bytes()


@pytest.mark.parametrize("change", [lambda: OPS.turn_take(turn=90), lambda: OPS.trim_take(start=0.5)])
def test_undo_leaves_a_changed_take_on_stage_and_a_button_restores_its_original(scene, lesson, change):
    studio, lesson.take_index = listing.studio_of(scene), 1
    first = studio.rows()[1]
    bpy.ops.ed.undo_push()
    change()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    refreshing.watch()
    scene = bpy.context.scene
    figure = listing.active_figure(scene)
    assert ([each.label for each in dancers(scene)], figure.has("comparison")) == (["A", "B", "C", "Teacher"], True)
    assert figure.take().positions == pytest.approx(studio.rows()[1].load().positions, nan_ok=True)
    assert "Restore Original" in STATUS.notice
    OPS.restore_take()
    assert (studio.rows()[1], OPS.restore_take.poll()) == (first, False)
    assert listing.active_figure(scene).take().positions == pytest.approx(first.load().positions, nan_ok=True)


def test_a_frame_with_deeply_bent_knees_levels_nothing_but_one_on_a_single_leg_does(scene, tmp_path):
    for dance in (CRANE, HORSE):
        OPS.import_takes(filepath=str(recorded(tmp_path / f"{dance}.csv", dance)))
        scene.frame_set(listing.active_figure(scene).last_frame // 2)
        with pytest.raises(RuntimeError, match="bent at the knees") if dance == HORSE else nullcontext():
            OPS.turn_take(how="FRAME")


def test_renaming_onto_another_dancer_asks_first(scene, lesson):
    lesson.take_index = 0
    with pytest.raises(RuntimeError, match="already a dancer"):
        OPS.rename_dancer(name="B")
    OPS.rename_dancer(name="B", merge=True)
    assert [figure.label for figure in dancers(scene)] == ["B", "B", "C", "Teacher"]


@pytest.mark.parametrize("way_in", ["studio", "import"])
def test_the_other_person_in_a_recording_can_be_followed(scene, tmp_path, way_in):
    path = two_people(tmp_path / "in" / "A_wings.csv")
    OPS.add_folder(directory=str(path.parent)) if way_in == "studio" else OPS.import_takes(filepath=str(path))
    for body in (2, 1):
        OPS.follow_other()
        ((figure,), (entry,)) = dancers(scene), scene.choreoscope.takes
        assert (entry.body, entry.bodies) == (body, 2)
        assert figure.take().positions == pytest.approx(load_take(path, ReadOptions(body=body)).positions, nan_ok=True)
    OPS.turn_take(roll=10)
    assert len(scene.choreoscope.takes) == 1


def test_a_standard_made_from_an_import_goes_with_its_dancer(scene, tmp_path):
    OPS.import_takes(filepath=str(recorded(tmp_path / "take.csv", CRANE)))
    entry = scene.choreoscope.takes[0]
    entry.dancer, entry.standard = "Visitor", True
    OPS.make_standard(name="Own")
    OPS.delete_take()
    OPS.delete_dancer(dancer="Visitor")
    assert listing.studio_of(scene).library.files() == []


def test_a_bad_sheet_keeps_its_good_rows_and_its_button_and_the_workbook_mends_it(scene, lesson):
    studio = listing.studio_of(scene)
    text = studio.sheet.read_text("utf-8")
    studio.sheet.write_bytes(text[1:].replace(",C,", ",山田,").encode("cp932"))
    refreshing.watch()
    assert (OPS.open_sheet.poll(), "UTF-8" in load_json(lesson.sheet_problems)[0]) == (True, True)
    studio.sheet.write_text(text.replace(",yes,", ",maybe,"), "utf-8")
    refreshing.watch()
    assert ([entry.problem for entry in lesson.takes], "cell E5" in load_json(lesson.sheet_problems)[0]) == (
        [False] * 3 + [True],
        True,
    )
    OPS.open_sheet()
    workbook = openpyxl.load_workbook(path := studio.workbooks.files()[0])
    assert str(path) in STATUS.notice
    workbook.active["E5"], workbook.active["F2"] = "yes", "B+"
    workbook.save(path)
    refreshing.watch()
    assert (lesson.sheet_problems, lesson.takes[0].grade, len(dancers(scene))) == ("[]", "B+", 4)


def test_show_class_chooses_the_latest_take_by_the_calendar(scene, lesson):
    with listing.studio_of(scene).editing() as rows:
        rows[:3] = [replace(row, dancer="A", date=f"week {8 + number}") for number, row in enumerate(rows[:3])]
    refreshing.refresh(scene)
    OPS.show_takes(which="LISTED")
    assert [entry.date for entry in lesson.takes[:3] if entry.figure] == ["week 10"]


def test_a_demonstration_of_a_dancers_own_standard_goes_with_them(scene, lesson):
    studio = listing.studio_of(scene)
    video = video_from_stage(scene, "demonstration")
    write_atomically(path := studio.videos / video.name, b"rendered")
    VideoLog(studio.videos).add(video.name, "", video.origin)
    OPS.delete_dancer(dancer="A")
    assert path.exists()
    OPS.delete_dancer(dancer="Teacher")
    assert (path.exists(), standard_figure(scene)) == (False, None)


def test_show_class_does_not_score_against_the_last_actions_standard(scene, lesson):
    OPS.show_takes(which="NONE")
    lesson.takes[0].action = "turn"
    lesson.action = "turn"
    OPS.show_takes(which="LISTED")
    assert ([each.has("comparison") for each in dancers(scene)], standard_figure(scene)) == ([False], None)
