"""A take is read the same way every time, its standard is left alone, and other people in view are mentioned."""

import csv
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from choreoscope.engine.formats import ReadOptions, load_take
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.jobs.revising import restore_original, trim_take
from choreoscope.engine.jobs.takes import open_take
from choreoscope.engine.motion.turning import turn_take
from choreoscope.engine.sample import write_recording
from choreoscope.engine.studio.studio import Studio
from support import CRANE, danced, recorded, two_people


@pytest.fixture(autouse=True)
def lesson(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recorded(Path("teacher.csv"), CRANE, dancer=None)


@pytest.mark.parametrize("command", ["compare slow.csv", "report takes.csv --out out"])
def test_reading_settings_leave_the_standard_alone(cli, command):
    take = danced(CRANE)
    write_take(replace(take, times=take.times * 4), Path("slow.csv"))
    Path("takes.csv").write_text("file\nslow.csv")
    (row,) = cli(*command.split(), "--to", "teacher.csv", "--fps", 30 * 1.25, "--json").rows
    assert row["pace"] == pytest.approx(
        cli("compare", recorded(Path("a.csv"), CRANE), "--to", "teacher.csv", "--json").rows[0]["pace"] / 1.25, abs=0.04
    )


def test_a_standard_that_needs_the_takes_settings_says_what_to_do(cli):
    Path("empty.csv").touch()
    assert "apply only to the takes" in cli("compare", "teacher.csv", "--to", "empty.csv", "--units", "mm").err


def test_each_row_follows_its_own_body_and_every_score_says_that_others_were_seen(cli):
    two_people(Path("in/pair.csv"))
    Path("in/takes.csv").write_text("file,dancer,body,score\npair.csv,Front,,B+\npair.csv,Behind,2,\n")
    cli("studio", "add", "studio", "in")
    done = cli("report", "studio/takes.csv", "--to", "teacher.csv", "--out", "out", "--json")
    assert [(row["dancer"], row["bodies"], row["score"] > 80) for row in done.rows] == [
        ("Front", 2, True),
        ("Behind", 2, False),
    ]
    with Path("out/scores.csv").open(encoding="utf-8-sig") as file:
        assert [(row["bodies"], row["teacher's grade"]) for row in csv.DictReader(file)] == [("2", "B+"), ("2", "")]
    pages = {page.stem: page.read_text("utf-8") for page in Path("out").rglob("*.html")}
    assert all("2 people in view" in page for page in pages.values())
    # Only a row that names no body may have followed the wrong person.
    assert ["Check that it is the right one" in pages[name] for name in ("Front", "Behind")] == [True, False]
    assert ">B+</b>" in Path("out/students/Front.html").read_text("utf-8")
    words = ["compare", "in/pair.csv", "teacher.csv", "--to", "teacher.csv"]
    assert ([row["bodies"] for row in cli(*words, "--json").rows], cli(*words).out.count("in view")) == ([2, 1], 1)


def test_a_studios_recording_is_read_by_its_row_whether_whole_trimmed_or_restored(cli):
    two_people(Path("in/pair.csv"))
    cli("studio", "add", "studio", "in", "--mirror", "--fps", 60, "--body", 2)
    studio, reading = Studio(Path("studio")), ReadOptions(mirror=True, fps=60, body=2)
    studio.label(key := "recordings/pair.csv", music_start=1.0)
    whole = open_take(studio.folder / key)
    assert np.array_equal(whole.positions, load_take("in/pair.csv", reading).positions, equal_nan=True)
    trimmed = trim_take(whole, 0.5, 2, studio, key)
    (row,) = studio.rows()
    assert (row.load().positions, row.load().bodies) == (pytest.approx(trimmed.positions, abs=1e-4, nan_ok=True), 2)
    front = restore_original(studio, studio.key(row.file), 1)
    assert np.array_equal(front.positions, load_take("in/pair.csv", replace(reading, body=1)).positions, equal_nan=True)
    assert [(each.take_id, each.music_start) for each in studio.rows()] == [(row.take_id, 1)]


def test_no_level_keeps_a_sensors_tilt(cli):
    write_recording(turn_take(danced(CRANE), tip=15), Path("tilted.csv"))
    said = ["Levelled" in cli("info", "tilted.csv", *option).out for option in ([], ["--no-level"])]
    assert said == [True, False]


def test_the_version_and_a_seed_that_cannot_be_used(cli, capsys):
    with pytest.raises(SystemExit):
        cli("--version")
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert capsys.readouterr().out.split() == ["choreoscope", project["version"]]
    for seed in (-1, 2**32):
        assert "seed" in cli("evaluate", "takes.csv", f"--seed={seed}", "--groups-of", 2).err


def test_the_networks_score_says_that_others_were_seen(cli):
    pytest.importorskip("torch")
    model = Path(__file__).parents[1] / "stored" / "version-1" / "studio" / "models" / "network.model"
    words = ["score", model, two_people(Path("pair.csv"))]
    assert (cli(*words, "--json").rows[0]["bodies"], "2 people were in view" in cli(*words).out) == (2, True)
