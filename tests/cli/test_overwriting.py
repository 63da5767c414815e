"""No command replaces a file unless it is told to, or an input at all. A command's own folder is refreshed."""

import importlib.util
import json
from pathlib import Path

import pytest

from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.ledger import LEDGER_NAME
from choreoscope.engine.studio.overwriting import OutputFolder
from support import CRANE, danced

FILES = {
    "convert a0.csv {}": "out.csv",
    "convert a0.csv new.csv --save-preset {}": "out.json",
    "standard a0.csv --out {}": "out.standard",
    "enrol takes.csv --out {}": "out.model",
    "train takes.csv --effort 0.01 --out {}": "out.model",
}
FOLDERS = {
    "report takes.csv --to a0.csv --out": "scores.csv",
    "evaluate takes.csv --method default --out": "index.html",
    "compare b0.csv --to a0.csv --tables": "b0.csv",
}


@pytest.fixture(autouse=True)
def lesson(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["a0", "a1", "b0", "b1"]
    for seed, name in enumerate(names):
        write_take(danced(CRANE, dancer=ord(name[0]), seed=seed, fps=15).trimmed(1, 3), Path(f"{name}.csv"))
    Path("takes.csv").write_text("file,dancer\n" + "".join(f"{name}.csv,{name[0]}\n" for name in names))


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refuses(cli, line, words):
    before, done = everything(), cli(*line.split())
    assert (done.status, words in done.err, everything() == before) == (1, True, True), done.err


@pytest.mark.parametrize("line", FILES)
def test_a_file_is_replaced_only_when_asked(cli, line):
    if line.startswith("train") and not importlib.util.find_spec("torch"):
        pytest.skip("needs PyTorch")
    (out := Path(FILES[line])).write_text("earlier work")
    refuses(cli, line.format(out), "--overwrite")
    assert (cli(*line.format(out).split(), "--overwrite").status, out.read_bytes() != b"earlier work") == (0, True)


@pytest.mark.parametrize(
    "line",
    [
        "convert a0.csv ./sub/../a0.csv",
        "convert a0.csv new.csv --save-preset a0.csv",
        "enrol takes.csv --out b1.csv",
        "enrol takes.csv --out takes.csv",
        "enrol takes.csv --preset preset.json --out preset.json",
        "compare b0.csv --to a0.csv --tables .",
        "report scores.csv --to a0.csv --out .",
    ],
)
def test_an_input_is_never_replaced(cli, line):
    Path("sub").mkdir()
    Path("preset.json").write_text('{"choreoscope_preset": 1}')
    Path("scores.csv").write_text(Path("takes.csv").read_text())
    refuses(cli, f"{line} --overwrite", "one of the inputs")


@pytest.mark.parametrize("line", FOLDERS)
def test_a_folder_is_refreshed_and_nothing_else_in_it_is_touched(cli, line):
    Path("out").mkdir()
    (name := Path("out", FOLDERS[line])).write_text("mine")
    refuses(cli, f"{line} out", "would be lost")
    mine = name.rename("out/mine.txt")
    assert [cli(*line.split(), "out").status for _ in range(2)] == [0, 0]
    name.write_text("edited")
    assert "had been edited" in cli(*line.split(), "out").err
    assert [path.read_text() for path in (mine, *Path("out").glob("*(edited*"))] == ["mine", "edited"]
    assert name.read_bytes() != b"edited"


def test_one_commands_folder_is_not_anothers(cli):
    cli("report", "takes.csv", "--to", "a0.csv", "--out", "out")
    refuses(cli, "evaluate takes.csv --out out", "would be lost")


def test_a_refreshed_report_drops_only_its_own_stale_pages_even_from_the_first_release(cli):
    words = ["report", "takes.csv", "--to", "a0.csv", "--out", "out"]
    for old, new in (("b", "c"), ("c", "d")):
        cli(*words)
        Path("out/students/mine.html").write_text("mine")
        Path("out", LEDGER_NAME).unlink() if old == "c" else None
        Path("takes.csv").write_text(Path("takes.csv").read_text().replace(f",{old}\n", f",{new}\n"))
        assert cli(*words).status == 0
        assert sorted(path.stem for path in Path("out/students").iterdir()) == ["a", new, "mine"]


def test_a_plan_is_earlier_work(cli):
    line = "trial plan takes.csv --out trial --rounds 1 --conditions single --points 1"
    assert cli(*line.split()).status == 0
    refuses(cli, line, "--overwrite")
    assert cli(*line.split(), "--overwrite").status == 0


@pytest.mark.parametrize("name", ["class.blend", "studio/models/dancers.model"])
def test_the_demonstration_replaces_nobodys_work(cli, name):
    Path("demo/studio/models").mkdir(parents=True)
    Path("demo", name).write_text("mine")
    refuses(cli, "demo", "would be lost")


def test_a_ledger_cannot_point_outside_its_folder():
    (folder := OutputFolder(Path("out"), "report")).write({"a": Path("a0.csv").read_bytes()})
    stored = json.loads((ledger := Path("out", LEDGER_NAME)).read_text())
    stored["files"][0]["name"] = "../a0.csv"
    ledger.write_text(json.dumps(stored))
    with pytest.raises(Refusal, match="damaged"):
        folder.write({"b": b""})
    assert Path("a0.csv").exists()
