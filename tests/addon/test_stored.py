"""A small synthetic file of every released format. Each must open, whole, in every later release: never change them."""

import shutil
from pathlib import Path

import bpy
import pytest

from choreoscope.addon.scene import stage
from choreoscope.addon.scene.colouring import SCALES, colouring_values
from choreoscope.addon.scene.figure import dancers, judged_teams, standard_figure
from choreoscope.addon.scene.props.holding import props_of
from choreoscope.addon.scene.staging import staging_of
from choreoscope.engine.classroom.videos import VideoLog
from choreoscope.engine.compare.template import Beat
from choreoscope.engine.formats import ReadOptions, load_preset, load_take
from choreoscope.engine.identity.roster import Roster
from choreoscope.engine.studio.studio import Studio


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(Path(__file__).parents[1] / "stored" / "version-1", tmp_path / "stored"))


@pytest.fixture
def studio(stored):
    return Studio(stored / "studio")


def test_takes_and_a_preset(stored, studio):
    takes = [load_take(path) for path in (studio.rows()[0].file, stored / "take.bvh", stored / "live.csv")]
    assert [(len(take.joints), round(take.fps), round(take.seconds)) for take in takes] == [(25, 15, 1)] * 3
    assert load_preset(stored / "preset.json") == ReadOptions(units="mm", mirror=True)


def test_a_studio_and_its_standard(cli, studio):
    rows, (standard,) = studio.rows(), studio.library.templates()
    assert [(row.dancer, row.standard, row.others) for row in rows[1:3]] == [
        (n, n == "A", {"shoes": "red"}) for n in "AB"
    ]
    enrolled = list(studio.present_names(studio.roster, studio.register()))
    assert (enrolled, VideoLog(studio.videos).is_done("A.mp4", "made")) == (list("ABC"), True)
    assert (standard.phrases[0].name, standard.beat, standard.music.start, len(standard.sources)) == (
        "Rise",
        Beat(72),
        1,
        2,
    )
    assert (
        cli("compare", rows[2].file, "--to", studio.library.find("Wings"), "--json").rows[0]["corrections"][0]["part"]
        == "left_arm"
    )


@pytest.mark.parametrize(
    ("model", "probabilities"),
    [
        ("studio/models/dancers.model", {"B": 0.999995, "C": 2.5296e-6, "A": 2.4333e-6}),
        ("paper.model", {"B": 0.94, "C": 0.05, "A": 0.01}),
    ],
)
def test_a_roster_gives_the_answers_that_it_gave_when_released(cli, stored, studio, model, probabilities):
    (row,) = cli("identify", stored / model, studio.rows()[2].file, "--json").rows
    assert (row["dancer"], row["known"], row["probabilities"]) == ("B", True, pytest.approx(probabilities, rel=1e-3))


def test_a_roster_of_version_2_reads_only_visible_movement(studio):
    roster = Roster.load(Path(__file__).parents[1] / "stored" / "version-2" / "synthetic.roster")
    assert (roster.model.max_hertz, roster.identify(studio.rows()[2].load()).dancer) == (6, "B")


def test_a_network_gives_the_answers_that_it_gave_when_released(cli, studio):
    pytest.importorskip("torch")
    sound, faulty = cli("score", studio.network, studio.rows()[0].file, studio.rows()[2].file, "--json").rows
    assert [(row["action"], row["familiar"]) for row in (sound, faulty)] == [("Wings", True)] * 2
    figures = [row[name] for row in (sound, faulty) for name in ("score", "uncertainty")]
    assert figures == pytest.approx([95.367, 11.027, 80.487, 13.207], abs=0.01)
    shares = [0.0088, 0.0356, 0.7986, 0.0553, 0.0531, 0.0486]
    assert list(faulty["attention"].values()) == pytest.approx(shares, abs=0.001)


def test_a_trial_with_its_answers(cli, studio):
    assert cli("trial", "results", studio.trials / "first").status == 0
    assert "the arms" in (studio.trials / "first" / "results" / "index.html").read_text("utf-8")


def test_a_stage(scene, stored):
    bpy.ops.wm.open_mainfile(filepath=str(stored / "stage.blend"))
    scene = bpy.context.scene
    (figure,) = dancers(scene)
    assert standard_figure(scene).template().name == "Wings"
    assert {colouring_values(figure, colouring).shape for colouring in SCALES} == {(len(figure.take()), 14)}
    stage.focus_on(scene, figure, figure.corrections()[0])
    assert figure.ghosts


def test_a_stage_of_version_2_with_a_judged_team_and_its_prop(scene):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "stored" / "version-2" / "stage.blend"))
    scene = bpy.context.scene
    stage.arrange(scene, layout="GHOST")
    ((result, members),) = judged_teams(dancers(scene))
    assert [(each.label, each.role, bool(each.ghosts)) for each in members] == [
        ("B (synthetic)", 1, True),
        ("A (synthetic)", 0, True),
    ]
    assert [round(each.comparison.score, 2) for each in result.members] == [99.93, 99.88]
    assert (standard_figure(scene).template().roles, staging_of(scene).see_through) == (("Head", "Tail"), True)
    assert {each.kind for each in props_of(members)} == {"pole"}
