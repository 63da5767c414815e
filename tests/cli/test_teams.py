import pytest

from choreoscope.engine.sample.sensor import write_team_recording
from support import hidden, lion_pair


@pytest.fixture
def lions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_team_recording(lion_pair(first=2), tmp_path / "good.csv")
    write_team_recording(lion_pair(0.3), tmp_path / "class.csv")


def test_a_soloists_standard_says_that_it_drops_a_partner(cli, lions):
    assert "make a team standard" in cli("standard", "good.csv", "--out", "one").err


def test_a_pair_is_judged_and_gets_a_page(cli, lions, tmp_path):
    assert cli("standard", "good.csv", "--team", "--out", "lion", "--json").rows[0]["roles"] == ["1", "2"]
    words = "team", "class.csv", "--to", "lion.standard", "--names", "<b>Mei", "Jun", "--out", "page"
    rows = cli(*words, "--quality", "none", "--language", "ja", "--json").rows
    assert [(row["file"], row["body"]) for row in rows] == [("class.csv", 1), ("class.csv", 2)]
    (tail,) = (row for row in rows if row["role"] == "2")
    assert tail["lag"] > 0.2 and tail["team"]["cues"][0]["cue"] == f"{tail['dancer']}: Move sooner"
    page = (tmp_path / "page" / "team.html").read_text("utf-8")
    assert "&lt;b&gt;Mei" in page and "<b><b>" not in page and "そろい" in page


def test_what_is_no_team_is_refused(cli, lions):
    assert "Choose bodies from 1 to 2" in cli("team", "class.csv", "--bodies", 1, 3).err
    assert "a team has 2 to 24 dancers" in cli("team", "class.csv", "--bodies", 1).err
    assert "Give a name or a role for each" in cli("team", "class.csv", "--names", "Mei").err
    assert "One file is given twice" in cli("team", "class.csv", "./class.csv").err


def test_unnamed_dancers_are_numbered_along_the_line_whatever_their_bodies(cli, lions):
    for bodies in ((1, 2), (2, 1)):
        rows = cli("team", "class.csv", "--to", "good.csv", "--bodies", *bodies, "--json").rows
        assert {row["dancer"]: row["role"] for row in rows} == {"Dancer 1": "1", "Dancer 2": "2"}
    bodies_by_role = {row["role"]: row["body"] for row in rows}
    rows = cli("team", "class.csv", "--json").rows
    assert [(row["dancer"], row["body"]) for row in rows] == [(f"Dancer {n}", bodies_by_role[n]) for n in "12"]


def test_a_poorly_tracked_member_has_no_mark_on_the_teams_page(cli, lions, tmp_path):
    head, tail = lion_pair()
    write_team_recording(
        [head, hidden(hidden(tail, "elbow", "wrist"), "knee", "ankle", frames=slice(24))], tmp_path / "x.csv"
    )
    rows = cli("team", "x.csv", "--to", "good.csv", "--out", "page", "--quality", "none", "--json").rows
    assert sorted((row["role"], row["score"] > 0, row["seen"] < 0.7) for row in rows) == [("1", 1, 0), ("2", 1, 1)]
    members = (tmp_path / "page" / "team.html").read_text("utf-8").split('class="dancer"')[1:]
    assert [("% tracked" in each, "<b>–</b>" in each) for each in members] == [(False, False), (True, True)]
