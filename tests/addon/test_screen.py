"""The teacher's screen: the list, the stage's layout, the timeline's spans and the hint."""

import os
from dataclasses import replace
from itertools import combinations

import bpy
import numpy as np
import pytest
from in_blender import joints, staged

from choreoscope.addon.scene import camera, stage
from choreoscope.addon.scene.figure import dancers, figures
from choreoscope.addon.scene.layout import figure_at
from choreoscope.addon.scene.overlays.drawing import SCREEN_AXES, Box
from choreoscope.addon.scene.spans import spans_of
from choreoscope.addon.ui.framework import listing, refreshing, workspace
from choreoscope.addon.ui.framework.sidebar import suggestions
from choreoscope.addon.ui.hints import next_step
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.sample import Fault
from choreoscope.engine.studio.review.files import save_marking
from choreoscope.engine.studio.review.marking import NO_MARK, Marking, letter_bands
from support import CRANE, HIP_HOP, danced, recorded, standard

OPS = bpy.ops.choreoscope


@pytest.fixture
def studio(scene):
    with (studio := listing.studio_of(scene)).editing_facts() as facts:
        facts["starter_library"] = True
    return studio


def add_class(folder, action, sizes, class_name=""):
    for name, size in sizes.items():
        faults = [Fault("lower", size, "Look")] if size else []
        recorded(folder / f"{name}_{action}.csv", CRANE, *faults, dancer=ord(name[0]) % 5)
    OPS.add_folder(directory=str(folder), class_name=class_name)


@pytest.fixture
def lists(scene, studio, tmp_path):
    """Three students, whom the standard that the studio already has scores as they are added."""
    crane = standard(CRANE)
    studio.library.add(replace(crane, name="wings", take=replace(crane.take, layout="")))
    add_class(tmp_path / "one", "wings", {"Amy": 35, "Ben": 0, "Cai": 70}, "3A")
    return scene.choreoscope


def words_on_stage(scene):
    return {item.data.body for item in scene.objects if item.type == "FONT"}


def scores(lists):
    return {entry.dancer: entry.score for entry in lists.takes if entry.score}


def test_the_key_follows_the_lists_order_and_the_timeline_follows_the_student(scene, lists):
    for order, names in (("NAME", "ABC"), ("LOWEST", "CAB"), ("HIGHEST", "BAC")):
        lists.order, visited = order, ""
        listing.select_take(scene, key=listing.in_list_order(scene, lists.takes)[-1].key)
        for _ in names:
            OPS.next_student()
            visited += listing.active_take(scene).dancer[0]
        assert visited == names
    *phrases, correction = spans_of(scene)
    assert [span.text for span in phrases] == [phrase.name for phrase in standard(CRANE).phrases]
    look = next(span for span in phrases if span.text == "Look")
    assert (correction.text, look.first < (correction.first + correction.last) / 2 < look.last) == (
        listing.active_figure(scene).corrections()[0].cue,
        True,
    )
    listing.select_take(scene, dancer="Ben")
    assert {span.kind for span in spans_of(scene)} == {"phrase"}
    assert OPS.next_student(is_key=True) == {"PASS_THROUGH"}  # This is not our workspace.


def test_scores_stay_off_stage_until_their_take_or_their_standard_changes(scene, studio, lists):
    before = scores(lists)
    OPS.show_takes(which="NONE")
    assert (scores(lists), len(before), dancers(scene)) == (before, 3, [])
    os.utime(studio.rows()[0].file, (1, 1))
    studio.label(lists.takes[1].take_id, reading=replace(studio.rows()[1].reading, mirror=True))
    refreshing.refresh(scene)
    assert list(scores(lists)) == ["Cai"]
    OPS.edit_standard(strictness="easy")
    assert (scores(lists), lists.kept_scores) == ({}, "{}")


def test_the_list_and_the_stage_obey_the_marking(scene, studio, lists):
    save_marking(studio, Marking(99.9, letter_bands(80), hide_numbers=True, hide_names=True))
    refreshing.watch()
    stage.arrange(scene, charts=True)
    shown = " ".join([*words_on_stage(scene), *(entry.shown_name + entry.score for entry in lists.takes)])
    assert [name for name in ("Amy", "Ben", "Cai", "Score") if name in shown] == []
    assert sorted(entry.shown_name for entry in lists.takes) == ["Dancer 1", "Dancer 2", "Dancer 3"]
    assert {entry.shown_name for entry in lists.takes} | {lists.takes[1].score} <= words_on_stage(scene)
    assert (lists.takes[1].score, lists.takes[2].is_below, dancers(scene)[0].label) == ("A", True, "Amy")


def test_each_class_has_its_own_list_and_each_action_its_own_standard(scene, lists, tmp_path):
    add_class(tmp_path / "two", "turn", {"Dee": 0}, "3B")
    assert ([each.label for each in figures(scene)], "Dee" in scores(lists)) == (["Dee"], False)
    assert next_step(scene) == "Next: star the best takes"
    lists.action, lists.class_name = "", "3A"
    assert next_step(scene) == "Next: press Show Class"
    OPS.show_takes(which="LISTED")
    assert [each.label for each in figures(scene)] == ["wings", "Amy", "Ben", "Cai"]
    assert (next_step(scene), all(each.has("comparison") for each in dancers(scene))) == ("Next: go to Review", True)


def test_a_starter_of_the_same_name_is_not_a_real_classs_standard(scene, studio, tmp_path):
    studio.library.add(standard(CRANE))
    assert studio.library.templates()[0].is_synthetic
    add_class(tmp_path / "one", CRANE, {"Amy": 0, "Teacher": 0})
    assert (next_step(scene), scores(scene.choreoscope)) == ("Next: press Make Standard", {})
    OPS.set_class(class_name="3A")
    assert ([row.class_name for row in studio.rows()], OPS.set_class.poll()) == (["3A"] * 2, False)


def test_a_take_that_strays_moves_nobody_elses_label_and_a_click_finds_each_dancer(scene):
    take = danced(CRANE).trimmed(0, 1)
    for number in range(9):
        stage.add_take(scene, take, str(number))
    stray = take.positions + np.linspace(0, 1, len(take))[:, None, None] * (1.5, -5, 0)
    stage.add_take(scene, replace(take, positions=stray), "stray")
    stage.arrange(scene, layout="GRID")
    cells = {figure: Box(*figure.cell[:4]) for figure in dancers(scene)}
    assert max(a.overlap(b) for a, b in combinations(cells.values(), 2)) < 1e-6
    assert 1 < len({round(cell.bottom, 3) for cell in cells.values()}) < 4
    labels = {item.data.body: np.array(item.location) for item in scene.objects if item.type == "FONT"}
    scene.frame_set(scene.frame_end)  # The stray is now nearest to us, and lowest on the screen.
    for figure in cells:
        hips = np.array(figure.rig.matrix_world @ figure.rig.pose.bones["hips"].head)
        assert 0.8 < ((hips - labels[figure.label]) @ SCREEN_AXES)[1] < 1.5
        for point in (hips, labels[figure.label]):
            assert figure_at(figures(scene), point + 30 * SCREEN_AXES[:, 2], -SCREEN_AXES[:, 2]) == figure
    assert figure_at(figures(scene), (99, 0, 0), -SCREEN_AXES[:, 2]) is None


def test_the_workspaces_editors_lose_their_tools_and_other_workspaces_keep_theirs(scene):
    """Areas can be split only in a real window, so this uses three that the startup file has."""
    ours, theirs = (bpy.data.workspaces[name] for name in ("Layout", "Modeling"))
    areas = {area.type: area for area in ours.screens[0].areas}
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        areas["OUTLINER"].type = workspace.LIST_EDITOR
        workspace.hide_tools(*(areas[kind].spaces[0] for kind in ("OUTLINER", "DOPESHEET_EDITOR", "VIEW_3D")))
    ours[camera.OWN] = True
    stage.add_take(scene, danced(CRANE).trimmed(0, 1))
    stage.arrange(scene)
    views = [next(a.spaces[0] for a in each.screens[0].areas if a.type == "VIEW_3D") for each in (ours, theirs)]
    assert [(view.show_region_toolbar, view.overlay.show_floor, view.region_3d.view_perspective) for view in views] == [
        (False, False, "ORTHO"),
        (True, True, "PERSP"),
    ]


def test_a_new_name_is_offered_before_those_that_are_like_it():
    assert (suggestions(["3A", "3C"], "3B"), suggestions(["3A"], ""), suggestions(["3A"], "3A")) == (
        ["3B", "3A", "3C"],
        ["3A"],
        ["3A"],
    )


def test_a_late_dancer_has_their_own_phrases_and_a_fault_of_shape_its_ghost_in_step(scene):
    (figure,) = staged(scene, CRANE, danced(CRANE, Fault("late", 0.6, "Crane stance")))
    stage.arrange(scene, active=figure.uid)
    due, own = ({span.text: span for span in spans_of(scene, each)}["Crane stance"] for each in (True, False))
    assert own.first > due.first + 5

    def wrists_apart(part):
        stage.focus_on_span(scene, figure, 0, 1, "", 0, part)
        rigs, frames = (figure.rig, figure.ghosts[0]), range(due.first - 30, own.last, 6)
        heights = np.array([[joints(rig, frame)[JOINT["left_wrist"], 2] for frame in frames] for rig in rigs])
        return np.ptp(heights[0] - heights[1])

    assert wrists_apart("left_arm") < wrists_apart("") / 2


def test_a_whole_class_has_large_bare_marks_that_keep_to_their_cells(scene):
    take, marked = danced(CRANE).trimmed(0, 1), compare(danced(CRANE).trimmed(0, 1), standard(CRANE))
    for number in range(15):
        figure = stage.add_take(scene, take, "Mohammed Wummam")
        figure.store("comparison", marked, marked.to_record() | {"score": 55.0, "same_movement": number > 0})
    stage.arrange(scene, layout="GRID")
    bpy.context.view_layer.update()
    labels = {item.data.body: item for item in scene.objects if item.type == "FONT"}
    assert labels["55"].data.size > labels["not scored"].data.size > labels["Mohammed Wummam"].data.size
    assert labels["Mohammed Wummam"].dimensions.x < Box(*figure.cell[:4]).width


def test_another_movement_has_no_score_in_the_list(scene, lists, tmp_path):
    recorded(tmp_path / "two" / "Abe_wings.csv", HIP_HOP)
    OPS.add_folder(directory=str(tmp_path / "two"), class_name="3A")
    lists.order = "LOWEST"
    first, *_, last = listing.in_list_order(scene, lists.takes)
    assert (first.dancer, last.dancer, last.score, last.is_below) == ("Cai", "Abe", NO_MARK, False)


def test_a_new_action_is_in_order_of_name_with_the_playhead_in_it_and_lacks_a_standard(scene, lists, tmp_path):
    assert not listing.lacks_standard(scene)
    for dancer, name in enumerate(("Dee_turn_2026-09-05", "Abe_turn_2026-09-12", "Dee_turn_2026-09-12")):
        recorded(tmp_path / "two" / f"{name}.csv", CRANE, Fault("lower", 20, "Look"), dancer=dancer)
    scene.frame_current = 5000
    OPS.add_folder(directory=str(tmp_path / "two"))
    assert [each.label for each in figures(scene)] == ["Abe", "Dee"]
    assert scene.frame_current < scene.frame_end
    assert listing.lacks_standard(scene) == "There is no standard for turn yet."


def test_hidden_names_are_not_given_away_by_where_the_dancers_stand(scene):
    for name, alias in (("Amy", "Dancer 10"), ("Ben", "Dancer 2")):
        stage.add_take(scene, danced(CRANE).trimmed(0, 1), name).alias = alias
    stage.arrange(scene)
    assert [each.label for each in sorted(dancers(scene), key=lambda each: each.cell[0])] == ["Ben", "Amy"]


def test_an_import_of_another_action_stays_in_the_list_when_it_is_kept(scene, lists, tmp_path):
    recorded(file := tmp_path / "Nia_turn.csv", HIP_HOP)
    OPS.import_takes(directory=str(tmp_path), files=[{"name": file.name}])
    OPS.keep_takes()
    assert ("Nia", "turn") in [(entry.dancer, entry.action) for entry in listing.listed_takes(scene) if entry.key]
