"""Tasks as a button runs them. The bpy wheel has no event loop, so these tests send `modal` its events."""

import os
import subprocess
import sys
import time
from types import SimpleNamespace

import bpy
import pytest

from choreoscope.addon import worker
from choreoscope.addon.scene.figure import dancers
from choreoscope.addon.ui.framework import listing
from choreoscope.addon.ui.framework.background import BACKGROUND, watch
from choreoscope.addon.ui.framework.preferences import sample_studio
from choreoscope.addon.ui.framework.task import STATUS, Task
from choreoscope.addon.worker import WORKER, Request, find_job, launch
from choreoscope.engine.formats import load_take
from choreoscope.engine.jobs.intake import add_folder
from choreoscope.engine.jobs.sample import make_sample_class
from choreoscope.engine.messages import translate
from choreoscope.engine.studio.studio import Studio
from support import CRANE, recorded

OPS = bpy.ops.choreoscope
TIMER = SimpleNamespace(type="TIMER", value="NOTHING")


@pytest.fixture
def press(scene, monkeypatch):
    """Presses a button, and gives the operator that Blender now holds as a modal handler."""
    started = []

    def is_modal(self):
        started.append(self)
        return True

    def press(operator, **settings):
        monkeypatch.setattr(Task, "is_modal", property(is_modal))
        assert operator(**settings) == {"RUNNING_MODAL"}
        return started[-1]

    yield press
    bpy.ops.wm.read_homefile(use_factory_startup=True)  # Drops the handlers.


def tick(task, until=lambda: False):
    """Sends timer events until the task ends, or until something is true."""
    deadline = time.monotonic() + 120
    while (answer := task.modal(bpy.context, TIMER)) == {"PASS_THROUGH"} and not until():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return answer


@pytest.fixture
def lesson(scene, tmp_path):
    with listing.studio_of(scene).editing_facts() as facts:
        facts["starter_library"] = True
    for number in range(2):
        recorded(tmp_path / "lesson" / f"{'AB'[number]}_wings.csv", CRANE, dancer=number)
    return tmp_path / "lesson"


def test_a_task_runs_to_its_end_while_blender_stays_live(scene, press, lesson):
    (lesson / "notes.csv").write_text("")
    task = press(OPS.add_folder, directory=str(lesson))
    assert task.modal(bpy.context, SimpleNamespace(type="MOUSEMOVE", value="NOTHING")) == {"PASS_THROUGH"}
    assert (STATUS.task, OPS.load_sample_class.poll()) == ("Add Folder", False)
    assert tick(task) == {"FINISHED"}
    assert ([figure.label for figure in dancers(scene)], STATUS.task, WORKER.is_running) == (["A", "B"], "", True)
    (problem,) = STATUS.problems
    assert problem.startswith("notes.csv: ")


def test_a_refusal_from_the_worker_ends_the_task_and_can_be_translated(scene, press, lesson):
    assert tick(press(OPS.add_folder, directory=str(lesson / "nowhere"))) == {"CANCELLED"}
    assert ("not a folder" in STATUS.problems[0], STATUS.task) == (True, "")
    assert "フォルダー" in translate(STATUS.problems[0], "ja")


@pytest.mark.parametrize("way", ["button", "escape"])
def test_cancel_stops_the_worker_and_leaves_nothing_half_written(scene, press, lesson, way):
    for number in range(2, 40):
        recorded(lesson / f"{number}_wings.csv", CRANE, seed=number)
    studio, task = listing.studio_of(scene), press(OPS.add_folder, directory=str(lesson))
    assert tick(task, until=lambda: len(studio.rows()) > 1) == {"PASS_THROUGH"}
    process, folder = WORKER._process, WORKER.folder
    if way == "button":
        OPS.cancel()
    assert task.modal(bpy.context, TIMER if way == "button" else SimpleNamespace(type="ESC", value="PRESS")) == {
        "FINISHED"
    }
    assert (process.poll() is None, folder.exists(), STATUS.task) == (False, False, "")
    assert 1 < len([load_take(row.file) for row in studio.rows()]) < 40
    assert all(path.read_bytes() == (lesson / path.name).read_bytes() for path in studio.recordings.glob("[!.]*"))
    add_folder(studio, lesson)
    assert len(studio.rows()) == len(list(studio.recordings.glob("[!.]*"))) == 40


def test_undo_during_a_task_cancels_it_before_it_touches_the_old_scene(scene, press, lesson):
    bpy.ops.ed.undo_push()
    OPS.import_takes("EXEC_DEFAULT", True, filepath=str(lesson / "A_wings.csv"))
    task = press(OPS.load_sample_class)
    assert tick(task, until=lambda: STATUS.share > 0) == {"PASS_THROUGH"}
    bpy.ops.ed.undo()
    assert tick(task) == {"FINISHED"}
    scene = bpy.context.scene
    assert (dancers(scene), listing.studio_of(scene).folder == sample_studio()) == ([], False)
    assert (STATUS.task, WORKER.is_running, OPS.load_sample_class.poll()) == ("", False, True)


def finish(job, *args):
    WORKER.begin(Request(job, args, {}))
    while not (outcome := WORKER.poll({"progress": lambda *_: None})):
        time.sleep(0.01)
    return outcome


def test_a_dead_worker_is_reported_and_restarted(scene, tmp_path):
    studio = Studio(tmp_path / "studio")
    WORKER.begin(Request(make_sample_class, (studio,), {}))
    WORKER._process.kill()
    WORKER._process.wait()
    assert "The worker stopped" in WORKER.poll({"progress": lambda *_: None}).problem
    assert "not a folder" in finish(add_folder, studio, tmp_path / "nowhere").problem
    assert not list(WORKER.folder.glob("*.json"))  # Requests hold names, and are not kept.


def test_the_worker_runs_only_jobs(scene, tmp_path):
    assert find_job("engine.jobs.intake", "add_folder") is add_folder
    for module, name in [
        ("engine.formats", "load_take"),
        ("engine.jobs.intake", "load_take"),
        ("engine.jobs.intake", "_list"),
    ]:
        with pytest.raises(ValueError, match="not a job"):
            find_job(module, name)
    assert "not a job" in finish(load_take, tmp_path).problem


@pytest.mark.parametrize("python", ["", sys.executable], ids=["Blender's", "chosen"])
def test_another_programs_python_settings_do_not_reach_the_worker(tmp_path, monkeypatch, python):
    (script := tmp_path / "entry.py").write_text("import sys, numpy; print(sys.flags.utf8_mode, '踊り')", "utf-8")
    (tmp_path / "numpy.py").write_text("raise SystemExit('another numpy')")
    monkeypatch.setattr(worker, "ENTRY_SCRIPT", script)
    foreign = {"PYTHONHOME": tmp_path, "PYTHONPATH": tmp_path, "PYTHONPLATLIBDIR": "none", "PYTHONIOENCODING": "ascii"}
    for name, value in (foreign | {"PYTHONUTF8": 0}).items():
        monkeypatch.setenv(name, str(value))
    printed, _ = launch([], python, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).communicate()
    assert printed.decode().strip() == "1 踊り"


def test_a_large_request_does_not_wait_for_the_worker_to_read_it(tmp_path, monkeypatch):
    (script := tmp_path / "entry.py").write_text("import time; time.sleep(20)")
    monkeypatch.setattr(worker, "ENTRY_SCRIPT", script)
    slow = worker.Worker()
    slow.begin(Request(add_folder, (["a take's name"] * 200_000,), {}))
    assert slow.is_running
    slow.stop()


def test_the_workers_folder_goes_although_its_log_is_still_held_for_a_moment(monkeypatch):
    stopped, unlink, until = worker.Worker(), os.unlink, time.monotonic() + 0.2
    (log := stopped.folder / "log").touch()

    def held(*args, **kwargs):
        if time.monotonic() < until:
            raise PermissionError
        unlink(*args, **kwargs)

    monkeypatch.setattr(os, "unlink", held)
    stopped.stop()
    assert not log.parent.exists()


def test_the_lesson_goes_on_while_videos_render(scene, press, lesson):
    recorded(lesson / "Teacher_wings.csv", CRANE, dancer=None)
    OPS.add_folder(directory=str(lesson))
    OPS.make_standard()
    assert tick(press(OPS.make_videos, kind="demonstration")) == {"FINISHED"}
    assert tick(press(OPS.compare)) == {"FINISHED"}
    assert (BACKGROUND.worker.is_running, OPS.delete_dancer.poll(), OPS.make_videos.poll()) == (True, False, False)
    OPS.cancel_background()
    assert (BACKGROUND.worker.is_running, OPS.delete_dancer.poll(), watch()) == (False, True, None)


def test_a_job_that_was_left_running_hands_over_its_result_or_its_refusal(scene, lesson):
    results, deadline = [], time.monotonic() + 120
    for folder in (lesson, lesson / "nowhere"):
        BACKGROUND.begin("Add Folder", Request(add_folder, (listing.studio_of(scene), folder), {}), results.append)
        while watch():
            assert time.monotonic() < deadline
            time.sleep(0.02)
    ((added, _),), (problem,) = results, STATUS.problems
    assert (len(added), "not a folder" in problem, STATUS.background) == (2, True, "")
