import csv
import hashlib
import json
from dataclasses import replace

import numpy as np
import pytest

from choreoscope.cli.main import main
from choreoscope.engine.sample import choreography, perform, sample_dancer, write_recording

NAMES = ("Sample A", "Sample B", "=Sample C", "<Sample D>")
DANCES = ("Horse stance", "Bow stance")


def write_sheet(path, rows, columns=("file", "dancer", "action", "experience")):
    with path.open("w", newline="") as out:
        csv.writer(out).writerows([columns, *rows])
    return str(path)


def read_table(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Four synthetic dancers, each on their own spot, with two takes of two dances; and `new.csv` by Sample B."""
    folder, rows = tmp_path_factory.mktemp("class"), []
    for number, name in enumerate(NAMES):
        for seed, dance in enumerate(DANCES * 2):
            take = perform(choreography(dance), sample_dancer(number), seed).trimmed(1, 6)
            take = replace(take, positions=np.add(take.positions, (2 * number, 0, 0)))
            write_recording(take, folder / f"{number}-{seed}.csv", seed=4 * number + seed)
            rows.append([f"{number}-{seed}.csv", name, dance, number])
    write_recording(perform(choreography(DANCES[0]), sample_dancer(1), 9).trimmed(1, 6), folder / "new.csv", seed=99)
    write_sheet(folder / "takes.csv", rows)
    return folder


@pytest.fixture
def run(folder, capsys, monkeypatch):
    """Runs a command in the folder, and gives its exit status, output and notes."""
    monkeypatch.chdir(folder)
    return lambda *words: (main(words), *capsys.readouterr())


@pytest.mark.parametrize("options", [(), ("--method", "paper"), ("--method", "paper", "--features", "movement")])
def test_enrol_then_identify_goes_on_past_a_bad_file(run, options):
    assert "Enrolled 4 dancers from 16 takes" in run("enrol", "takes.csv", "--out", "model", "--overwrite", *options)[1]
    status, out, _ = run("identify", "model", "missing.csv", "new.csv", "--json")
    missing, new = json.loads(out)
    assert status == 1
    assert "missing.csv" in missing["error"]
    assert new["dancer"] == "Sample B"
    assert new["probability"] == new["probabilities"]["Sample B"]


def test_identify_tells_people_of_a_stranger(run, folder):
    write_recording(perform(choreography("Hip-hop phrase"), sample_dancer(9)), folder / "visitor.csv")
    run("enrol", "takes.csv", "--out", "model", "--overwrite")
    known, stranger = run("identify", "model", "new.csv", "visitor.csv")[1].splitlines()
    assert known.startswith("new.csv: Sample B (")
    assert stranger.startswith("visitor.csv: nobody I know")


def test_blank_and_repeated_rows_are_left_out_with_a_note(run, folder):
    rows = [["0-0.csv", "A"], ["0-0.csv", "A"], ["1-0.csv", "B"], ["2-0.csv", ""]]
    _, out, notes = run(
        "enrol", write_sheet(folder / "untidy.csv", rows, ("file", "dancer")), "--out", "model", "--overwrite"
    )
    assert "2 dancers from 2 takes" in out
    assert "name no dancer: 1 of 4" in notes
    assert "repeat a recording, or part of one: 1 of 4 (0-0.csv)" in notes


@pytest.mark.parametrize(
    ("rows", "words", "message"),
    [
        ("0-0 A,0-1 A", "enrol bad.csv --out m", "bad.csv: Only A is named"),
        ("0-0 A,0-0 B", "enrol bad.csv --out m", "same recording under two names"),
        ("0-0 A,1-0 B", "enrol bad.csv --out bad.csv", "one of the inputs"),
        ("0-0 A,1-0 B", "enrol bad.csv --out m --features movement", "Add --method paper"),
        ("0-0 A,1-0 B", "identify bad.csv new.csv", "not a Choreoscope roster"),
        ("0-0 A,1-0 B", "evaluate bad.csv", "Add a second take"),
        ("0-0 A,0-1 A,1-0 B", "evaluate bad.csv --unseen-actions", "have no action. Fill in that column"),
        ("0-0 A,0-1 A,1-0 B", "evaluate bad.csv --hold-out Dancer", "Hold out by another column"),
        ("0-0 A,0-1 A,1-0 B", "evaluate bad.csv --group-by dancer", "No two dancers share"),
        ("0-0 A,1-0 B", "evaluate bad.csv --groups-of 3", "Choose a size from 2 to 2"),
        ("0-0 A,1-0 B", "similar bad.csv --dancer C", "no take by C"),
    ],
)
def test_refusals_say_what_to_do(run, folder, rows, words, message):
    write_sheet(folder / "bad.csv", [row.replace(" ", ".csv ").split() for row in rows.split(",")], ("file", "dancer"))
    status, out, notes = run(*words.split())
    assert (status, out) == (1, "")
    assert message in notes


def test_similar_finds_a_new_takes_dancer_and_ranks_dancers(run):
    takes = json.loads(
        run("similar", "takes.csv", "--take", "new.csv", "--action", DANCES[0], "--top", "2", "--json")[1]
    )
    assert [row["dancer"] for row in takes] == ["Sample B"] * 2
    listed = run("similar", "takes.csv", "--take", "0-0.csv", "--top", "99")[1]
    assert len(listed.splitlines()) == 15
    assert "0-0.csv" not in listed
    dancers = json.loads(run("similar", "takes.csv", "--dancer", "Sample A", "--json")[1])
    assert {row["dancer"] for row in dancers} == set(NAMES[1:])


def test_evaluate_reports_each_group_method_and_baseline(run, folder):
    status, out, _ = run("evaluate", "takes.csv", "--unseen-actions", "--out", "report", "--json")
    rows = {(row["group"], row["method"]): row for row in json.loads(out)}
    assert status == 0
    assert len(rows) == 2 * 8
    assert rows["rich experience", "position alone"]["accuracy"] > 0.8
    angles = rows["little experience", "paper, angles"]
    assert list(angles["probabilities"]) == sorted(NAMES[:3])
    assert sum(map(sum, angles["importance"].values())) == pytest.approx(1, abs=0.02)
    page = (folder / "report" / "index.html").read_text(encoding="utf-8")
    assert "Importance by joint and second" in page
    assert "&lt;Sample D&gt;" in page
    assert len((folder / "report" / "figures.csv").read_bytes().splitlines()) == 1 + len(rows)
    assert hashlib.sha256((folder / "0-0.csv").read_bytes()).hexdigest() in page and "hold-out: action" in page
    said = [each for each in read_table(folder / "report" / "predictions.csv") if each["method"] == "paper, angles"]
    right = [each["named"] == each["dancer"] for each in said if each["group"] == "little experience"]
    assert (len(right), np.mean(right)) == (angles["takes"], pytest.approx(angles["accuracy"]))


def test_evaluate_prints_the_baselines_for_people(run):
    lines = run("evaluate", "takes.csv", "--method", "default", "--groups-of", "4")[1].splitlines()
    assert "strangers turned away" in lines[0]
    assert [line.endswith("baseline") for line in lines] == [False, *[True] * 5]


def test_any_column_is_held_out_and_whoever_is_left_out_is_named(run, folder):
    rows = [[f"{number}-{seed}.csv", f"D{number}", f"day {seed // 2}"] for number in range(3) for seed in range(4)]
    lines = (folder / "0-0.csv").read_text().splitlines()
    (folder / "shorter.csv").write_text("\n".join(lines[:-1]))
    sheet = write_sheet(folder / "days.csv", [["shorter.csv", "D0", "day 1"], *rows], ("file", "dancer", "Session"))
    assert (
        run("evaluate", sheet, "--method", "default", "--hold-out", "session", "--groups-of", "2", "--out", "d")[0] == 0
    )
    page, said = (folder / "d" / "index.html").read_text("utf-8"), read_table(folder / "d" / "predictions.csv")
    (absent,) = {"D0", "D1", "D2"} - {each["dancer"] for each in said}
    assert "8 takes by 2 dancers" in page and f"leave out 1 of 3 dancers: {absent}." in page
    assert "1 of 13 (shorter.csv)" in page
    assert {(each["split"], int(each["take"][2]) // 2) for each in said} == {("1", 0), ("2", 1)}
