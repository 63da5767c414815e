"""A lion pair's lesson, through the sidebar's operators."""

import av
import bpy
import numpy as np
import pytest

from choreoscope import class_report
from choreoscope.addon.scene.figure import dancers
from choreoscope.addon.scene.spans import unison_of
from choreoscope.addon.ui.framework import listing, refreshing
from choreoscope.addon.ui.framework.task import STATUS
from choreoscope.addon.ui.framework.teams import cues_of, figures_of, result_of, selected_team
from choreoscope.addon.ui.lanes import lanes_that_fit, lapses_of
from choreoscope.engine.classroom import team_video
from choreoscope.engine.classroom.videos import QUALITIES
from choreoscope.engine.jobs.erasure import erase_dancer
from choreoscope.engine.jobs.people import rename_dancer
from choreoscope.engine.sample.sensor import write_team_recording
from choreoscope.engine.studio.groups import load_members
from support import lion_pair

OPS = bpy.ops.choreoscope


def lion(path, tail_late=0.0, first=0):
    write_team_recording(lion_pair(tail_late, first), path)
    return str(path)


def gap(takes):
    """The distance between two dancers' hips in the last frame."""
    return pytest.approx(np.linalg.norm(takes[0].positions[-1, 0] - takes[1].positions[-1, 0]), abs=0.01)


def staged_gap(scene):
    assert len({figure.group for figure in dancers(scene)}) == 1
    return gap([figure.take() for figure in dancers(scene)]).expected


def test_partners_stay_together_through_keeping_trimming_turning_and_restoring(scene, tmp_path):
    OPS.import_takes(filepath=lion(tmp_path / "pair.csv"), everyone=True)
    apart = gap([figure.take() for figure in dancers(scene)])
    assert apart.expected > 0.5
    for change in (OPS.keep_takes, lambda: OPS.trim_take(start=1), lambda: OPS.turn_take(turn=90, tip=10)):
        change()
        rows = listing.studio_of(scene).rows()
        assert staged_gap(scene) == apart and gap(load_members(rows)).expected == apart
    assert [round(figure.take().seconds) for figure in dancers(scene)] == [3, 3]
    OPS.show_takes(which="ONE", index=1)
    assert not dancers(scene)
    OPS.show_team(together="Team 1")
    OPS.restore_take()
    assert staged_gap(scene) == apart and [round(figure.take().seconds) for figure in dancers(scene)] == [4, 4]
    OPS.split_team()
    assert len({figure.group for figure in dancers(scene)}) == 2


def test_a_teams_lesson(scene, tmp_path, monkeypatch):
    OPS.add_team(filepath=lion(tmp_path / "good.csv", first=2))
    selected_team(scene)[0].action = "Lion"
    selected_team(scene)[0].dancer = "Coach"
    OPS.make_team_standard()
    OPS.add_team(filepath=lion(tmp_path / "class.csv", 0.3))
    OPS.compare_team(standard="Lion")
    result, members = result_of(figures_of(scene, selected_team(scene)))
    head, tail = (next(e for e in selected_team(scene) if e.figure == members[at].uid) for at in result.in_role_order)
    head.dancer, tail.dancer, tail_id = "Mei", "Jun", tail.take_id
    assert head.action == tail.action == "Lion"
    assert result.cues[0].who == (result.in_role_order[1],)
    _, on_time, trailing = lanes = unison_of(scene)
    assert not lapses_of(on_time) and lapses_of(trailing)[0].text.endswith(" s late")
    assert [lanes_that_fit(lanes, room) for room in (3, 2, 1)] == [[0, 1, 2], [0, 2], [0]]
    OPS.loop_cue(index=0)
    assert scene.use_preview_range and listing.active_take(scene).take_id == tail_id
    OPS.set_role(take_id=tail_id, role="1")
    assert result_of(figures_of(scene, selected_team(scene)))[0].in_role_order == result.in_role_order[::-1]
    OPS.set_role(take_id=tail_id, role="")

    studio = listing.studio_of(scene)
    rename_dancer(studio, "Jun", "Ren")
    refreshing.refresh(scene)
    listing.select_take(scene, figure=members[result.in_role_order[1]].uid)
    OPS.reword_correction(index=0, words="Go with the drum")
    assert cues_of(*result_of(figures_of(scene, selected_team(scene))))[0].advice == "Go with the drum"
    monkeypatch.setitem(QUALITIES, "draft", (160, 90))
    OPS.send_team(quality="draft")
    (page,) = studio.outbox.rglob("team.html")
    assert not STATUS.problems and "Ren: Go with the drum" in (text := page.read_text("utf-8"))
    assert "Move sooner" not in text
    with av.open(str(page.with_suffix(".mp4"))) as video:
        assert video.streams.video[0].frames > 8 * team_video.FPS

    report = class_report(
        [row for row in studio.rows() if row.together == "Team 2"], studio.library.templates(), tmp_path / "r"
    )
    assert {each.dancer: [c.kind for c in each.comparison.corrections][:1] for each in report.results} == {
        "Mei": [],
        "Ren": ["timing"],
    }

    erase_dancer(studio, "Ren")
    refreshing.refresh(scene)
    assert not page.exists() and not page.with_suffix(".mp4").exists() and studio.library.find("Lion")
    assert not any(figure.has("team") for figure in dancers(scene))
    erase_dancer(studio, "Coach")
    assert not studio.library.find("Lion")
