import subprocess
import sys

import pytest
from participants import name_of, planned, take_part, write_class

from choreoscope.engine.ledger import digest_of
from choreoscope.engine.trials.folder import Trial


def test_from_a_sheet_to_results(cli, tmp_path):
    sheet, folder = write_class(tmp_path), tmp_path / "trial"
    rows = cli("trial", "plan", sheet, "--out", folder, "--seed", 3, "--paper", "--json").rows
    names = sorted(map(name_of, range(4)))
    assert sorted((row["participant"], row["condition"]) for row in rows) == sorted(
        [(name, condition) for name in names for condition in ("single", "average")] * 5
    )
    assert all(sorted(row["stimuli"]) == names for row in rows)

    for name in names:
        take_part(Trial(folder), name)
    assert [each.dancers.index("P01") for each in Trial(folder).answers("P01")] == [
        row["stimuli"].index(row["participant"]) for row in rows if row["code"] == "P01"
    ]
    main = cli("trial", "results", folder, "--json").rows[0]
    assert (main["participants"], main["own_score"], main["chance"]) == (4, 5, 9 / 4)
    assert (main["verdict"], main["comparisons"][0]["other"]) == ("too few", "average")
    page = Trial(folder).page.read_text("utf-8")
    assert (f"{digest_of(tmp_path / '0.csv')}  a recording" in page, "seed: 3" in page) == (True, False)
    assert cli("trial", "withdraw", folder, names[0]).status == 0
    assert "3 of 3 highest" in cli("trial", "results", folder).out


def test_options_change_the_protocol(cli, tmp_path):
    options = ["--figures", 3, "--points", "2,1", "--rounds", 1, "--conditions", "still", "single", "--order", "fixed"]
    rows = cli("trial", "plan", write_class(tmp_path), "--out", tmp_path / "trial", *options, "--json").rows
    assert [(row["condition"], len(row["stimuli"])) for row in rows] == [("still", 3), ("single", 3)] * 4
    assert Trial(tmp_path / "trial").plan().protocol.points == (2, 1)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--points", "a"], "list of points"),
        (["--figures", 99], "2 to 24"),
        ([], "takes.csv: A trial needs"),
        (["--paper", "--rounds", 2], "sets --rounds"),
    ],
)
def test_a_bad_plan_is_refused(cli, tmp_path, words, cause):
    result = cli("trial", "plan", write_class(tmp_path, dancers=1), "--out", tmp_path / "trial", *words)
    assert (result.status, cause in result.err, (tmp_path / "trial").exists()) == (1, True, False)


def test_run_says_what_stops_it(cli, tmp_path):
    folder = planned(tmp_path, dancers=2).folder
    assert "no trial here" in cli("trial", "run", tmp_path, "P01").err
    assert "has not finished" in cli("trial", "reveal", folder, "P01").err
    assert "not in this trial" in cli("trial", "run", folder, "Nobody").err
    assert "path of Blender" in cli("trial", "run", folder, "P01", "--blender", tmp_path / "none").err
    assert "again to resume" in cli("trial", "run", folder, "P01", "--blender", sys.executable).err


def test_run_uses_the_blender_that_started_the_command(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CHOREOSCOPE_BLENDER", str(tmp_path / "this-blender"))
    assert "this-blender" in cli("trial", "run", planned(tmp_path, dancers=2).folder, "P01").err


def test_the_stage_needs_none_of_the_extensions_wheels(tmp_path):
    """Its Blender starts with factory settings, and so without them."""
    hidden = "sys.modules |= dict.fromkeys(['scipy', 'sklearn', 'torch', 'filelock', 'openpyxl', 'defusedxml'])"
    script = f"import sys; {hidden}; from choreoscope.cli.main import main; print(main(sys.argv[1:]), flush=True)"
    command = [sys.executable, "-c", script, "trial", "stage", planned(tmp_path, dancers=2).folder, "P01"]
    assert "0" in subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
