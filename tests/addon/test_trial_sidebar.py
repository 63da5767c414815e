from types import SimpleNamespace

import bpy
import pytest
from participants import name_of, planned, take_part, write_class

from choreoscope.addon.trial import launch
from choreoscope.addon.ui.framework.task import STATUS
from choreoscope.addon.ui.trials import panel
from choreoscope.addon.ui.trials.choice import read_choice

ops = bpy.ops.choreoscope


@pytest.fixture
def studio(scene, tmp_path):
    write_class(tmp_path, dancers=3)
    scene.choreoscope.studio = str(tmp_path)
    return tmp_path


def test_nothing_can_be_pressed_in_an_empty_studio(scene):
    assert not any(each.poll() for each in (ops.plan_trial, ops.run_trial, ops.trial_results, ops.withdraw))


def test_from_the_studio_to_results(studio):
    ops.plan_trial(name="../Pilot", rounds=1, leave_out="0, 2.csv", order="fixed", first="still", points="2 1", seed=4)
    choice = read_choice(bpy.context)
    trial, protocol = choice.trial, choice.plan.protocol
    assert (trial.folder.parent, choice.plan.seed, choice.name) == (studio / "trials", 4, name_of(0))
    assert (protocol.conditions, protocol.points) == (("still", "single", "average"), (2, 1))
    assert (ops.trial_results.poll(), ops.reveal_trial.poll(), trial.preview.exists()) == (False, False, True)

    assert "Left out: 2 of 6 takes, and 0 of 3 dancers." in choice.plan.notes
    take_part(trial, choice.code)
    assert read_choice(bpy.context).name == name_of(1)
    ops.trial_results(names=True)
    assert name_of(0) in trial.page.read_text("utf-8")

    ops.choose_trial(name=trial.folder.name, code=choice.code)
    assert (ops.run_trial.poll(), ops.reveal_trial.poll()) == (False, True)
    ops.withdraw()
    assert (len(read_choice(bpy.context).plan.dancers), trial.page.exists()) == (2, False)


def test_the_stage_is_another_blender_and_its_crash_is_reported(studio, monkeypatch):
    trial, process, commands = planned(studio / "trials", dancers=2), SimpleNamespace(poll=lambda: None), []
    monkeypatch.setattr(launch.subprocess, "Popen", lambda command, **_: commands.append(command) or process)
    before = set(bpy.data.objects.keys())
    ops.run_trial()
    assert commands[0][-4:] == ["trial", "stage", str(trial.folder.resolve()), read_choice(bpy.context).code]
    assert "--factory-startup" in commands[0]
    assert not ops.run_trial.poll() and not ops.withdraw.poll()
    process.poll = lambda: -11
    assert panel.watch_window() is None
    bpy.app.timers.unregister(panel.watch_window)
    assert "press Resume" in STATUS.problems[0]
    assert (ops.run_trial.poll(), set(bpy.data.objects.keys())) == (True, before)


def test_a_damaged_trial_disables_its_buttons_with_a_reason(studio):
    planned(studio / "trials", dancers=2).plan_file.write_text("{")
    assert "damaged" in panel.CHOREOSCOPE_OT_run_trial.disabled_reason(bpy.context.scene)
