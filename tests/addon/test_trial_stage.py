from dataclasses import replace
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from participants import Clock, name_of, planned, take_part

from choreoscope.addon.language import choose_language
from choreoscope.addon.scene.overlays.drawing import Box
from choreoscope.addon.trial.canvas import Canvas
from choreoscope.addon.trial.figures import draw_figures
from choreoscope.addon.trial.round import LETTERS, grid
from choreoscope.addon.trial.screens import Screens
from choreoscope.addon.trial.window import handle_event, open_window
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.trials.protocol import CHOICES
from choreoscope.engine.trials.reveal import Reveal
from choreoscope.engine.trials.session import Screen, Session
from choreoscope.engine.trials.stimuli import POINTS
from choreoscope.engine.trials.withdrawal import withdraw


def press(screens, key, **more):
    plain = {"value": "PRESS", "unicode": ""} | dict.fromkeys(("is_repeat", "ctrl", "alt", "shift", "oskey"), False)
    handle_event(screens, SimpleNamespace(type=key, **plain | more))


def click(screens, name, button="LEFTMOUSE"):
    canvas = screens.draw()
    (box,) = (target.box for target in canvas.targets if target.name == name)
    screens.pointer = (box.middle * canvas.scale, (box.bottom + box.top) / 2 * canvas.scale)
    press(screens, button)


def words_on(screens):
    return " ".join(label.text for label in screens.draw().labels)


def blender_data(path):
    """All that the Outliner could list and an undo could restore, since an undo step is a file saved to memory."""
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False, copy=True)
    blocks = [
        block
        for name in dir(bpy.data)
        if isinstance(kind := getattr(bpy.data, name), bpy.types.bpy_prop_collection)
        for block in kind
    ]
    return sorted(f"{block.name} {list(block.keys())}" for block in blocks), path.read_bytes()


def test_no_name_or_alias_is_on_screen_or_in_blender_during_any_round(scene, tmp_path):
    trial = planned(tmp_path, practice=True, rounds=1)
    plan = trial.plan()
    secrets = [dancer.name for dancer in plan.dancers.values()] + [*plan.stimuli, "synthetic"]
    secrets += [take for stimulus in plan.stimuli.values() for take in stimulus.takes]
    screens = open_window(trial, "P01")
    at_first, _ = blender_data(tmp_path / "saved.blend")

    def found():
        listed, saved = blender_data(tmp_path / "saved.blend")
        text = f"{listed} {words_on(screens)}"
        # A code is short enough to turn up in a binary file by chance, so there it is sought as a whole name.
        leaks = [code for code in plan.dancers if code in text or f"{code}\0\0\0".encode() in saved]
        return leaks + [each for each in secrets if each in text or each.encode() in saved]

    for _ in screens.session.rounds:
        if screens.session.screen != Screen.ROUND:
            click(screens, "Start")
        for name in ("A", "B", "C", "Enlarge D"):
            click(screens, name)
        assert (found(), blender_data(tmp_path / "saved.blend")[0]) == ([], at_first)
        click(screens, "Next (Enter)")
    assert (screens.session.screen, len(bpy.data.objects), len(bpy.data.actions)) == (Screen.REASONS, 0, 0)
    scene["planted"] = secrets[0]
    assert secrets[0] in found()


def test_a_whole_trial_by_mouse_and_keys(tmp_path):
    trial = planned(tmp_path, rounds=1, conditions=("single", "average"))
    screens = Screens(Session(trial, "P01"), size=(1920, 1200))
    press(screens, "RET")
    click(screens, "B", "RIGHTMOUSE")
    assert [target.name for target in screens.draw().targets if target.name in LETTERS] == ["B"]
    click(screens, "B")
    click(screens, "Show all")
    for name in "DAA":
        click(screens, name)
    assert "3rd choice" in words_on(screens)
    click(screens, "C")
    click(screens, "Next (Enter)")

    for key in ("X", "A", "B", "BACK_SPACE", "ESC", "C", "ESC", "RET", "D"):
        press(screens, key)
    press(screens, "A", is_repeat=True)
    press(screens, "C", ctrl=True)
    press(screens, "C", shift=True)
    for key in ("ESC", "B", "RET"):
        press(screens, key)

    click(screens, "Hands")
    for letter in "armsx":
        press(screens, letter.upper(), unicode=letter)
    press(screens, "BACK_SPACE")
    click(screens, "Finish")
    assert [(each.picks, each.enlargements) for each in trial.answers("P01")] == [([1, 3, 2], 1), ([0, 3, 1], 1)]
    assert (trial.reasons("P01").judged_by, trial.reasons("P01").words, screens.closed) == (["hands"], "arms", False)
    click(screens, "Close")
    assert screens.closed


def test_a_participant_chooses_their_language(tmp_path):
    screens = Screens(Session(planned(tmp_path, dancers=2, takes=1), "P01"))
    try:
        for name, welcome in (("日本語", "ようこそ"), ("中文", "欢迎"), ("English", "Welcome")):
            click(screens, name)
            assert welcome in words_on(screens) and "English 日本語 中文" in words_on(screens)
    finally:
        choose_language("")


def test_afterwards_they_are_shown_their_figure_even_if_a_classmate_has_left(tmp_path):
    trial = planned(tmp_path, rounds=1, practice=True, time_limit=5)
    take_part(trial, name_of(0), lambda code, shown: [max(set(shown) - {code}), code, *sorted(set(shown) - {code})[:1]])
    code = trial.plan().code_of(name_of(0))
    withdraw(trial, [max(set(trial.plan().dancers) - {code})])
    plan, answers, screens = trial.plan(), trial.answers(code), Screens(Reveal(trial, code))
    click(screens, "Start")
    for each in plan.dancers[code].rounds[1:]:
        letter = LETTERS[[plan.stimuli[key].dancer for key in each.stimuli].index(code)]
        click(screens, letter)
        assert f"You were {letter}, which was your 2nd choice." in words_on(screens)
        click(screens, "Next (Enter)")
    assert (screens.session.screen, trial.answers(code)) == (Screen.THANKS, answers)


def test_a_key_that_comes_too_late_does_not_begin_the_next_round(tmp_path):
    screens = Screens(Session(planned(tmp_path, dancers=2, time_limit=5), "P01", clock := Clock()))
    for key, clock.now in (("RET", 0), ("A", 0), ("RET", 6)):
        press(screens, key)
    assert (screens.session.index, screens.session.screen) == (1, Screen.READY)


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    return Session(planned(tmp_path_factory.mktemp("stage"), look="body"), "P01")


def drawn(session, frame=0, upside_down=False, **protocol):
    """The corners of one figure's triangles, in a cell from -100 to 100."""
    canvas, plan = Canvas(1280, 720), replace(session.plan, protocol=replace(session.plan.protocol, **protocol))
    draw_figures(canvas, session.state.figures[:1], [Box(-100, -100, 100, 100)], frame, plan, upside_down)
    return np.concatenate(canvas.corners)


@pytest.mark.parametrize("look", CHOICES["look"])
def test_a_figure_fills_its_cell_and_stays_in_it(session, look):
    for view in CHOICES["view"]:
        corners = np.concatenate(
            [drawn(session, frame, look=look, view=view) for frame in range(0, session.plan.frames, 9)]
        )
        assert np.abs(corners).max() < 102
        assert np.ptp(corners[:, 1]) > 130


def test_views_put_the_left_hand_where_it_belongs(session):
    def point(name, **settings):
        return (
            drawn(session, look="points", **settings).reshape(15, -1, 2)[list(POINTS).index(JOINT[name])].mean(axis=0)
        )

    assert [point("left_wrist", view=view)[0] > 0 for view in ("front", "mirror", "back")] == [True, False, False]
    assert point("head", upside_down=True) == pytest.approx(-point("head"), abs=1)


def test_any_number_of_cells_fit_the_screen_at_one_size():
    for count in range(2, 25):
        cells = np.array(grid(count, Box(0, 0, 1280, 600), (1.8, 2.1)))
        assert len({tuple(cell) for cell in cells}) == count
        assert (cells >= 0).all() and (cells[:, 2:] <= (1280, 600)).all()
        assert np.ptp(cells[:, 2:] - cells[:, :2], axis=0).max() < 1e-6
