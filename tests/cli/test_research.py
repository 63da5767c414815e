"""The commands that get numbers out: tables, signatures, matrices, and a panel of raters."""

import csv
import re
from dataclasses import replace

import numpy as np
import pytest

from choreoscope.engine.formats.sheet import read_sheet
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.raters.agreement import ANY_RATER, Scores, measure_agreement
from choreoscope.engine.raters.panel import Panel, with_mean_ratings
from choreoscope.engine.sample import Fault, write_recording
from support import CRANE, danced

DEGREES = (0, 0, 25, 60)


def read_table(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """Four dancers, of whom the last two hold the left arm low, with two raters who see it."""
    folder, lines = tmp_path_factory.mktemp("research"), ["file,dancer,action,Rater Ann,rater_2"]
    for number, degrees in enumerate(DEGREES):
        write_recording(danced(CRANE, Fault("lower", degrees, CRANE), dancer=number), folder / f"{number}.csv", number)
        lines.append(f"{number}.csv,D{number},{CRANE},{10 - degrees / 7:.1f},{9 - degrees / 8:.1f}")
    write_recording(danced(CRANE, dancer=9), folder / "standard.csv", 9)
    (folder / "takes.csv").write_text("\n".join(lines))
    return folder


@pytest.fixture
def folder(recordings, monkeypatch):
    monkeypatch.chdir(recordings)
    return recordings


def test_a_signature_is_printed_and_tabled_frame_by_frame(cli, folder):
    (row,) = cli("signature", "takes.csv", "--dancer", "D3", "--tables", "signatures", "--json").rows
    frames, strongest = read_table(folder / "signatures" / "3.csv"), max(row["strength"], key=row["strength"].get)
    assert strongest.endswith("arm") and len(frames) == len(danced(CRANE))
    tabled = [float(cell) for frame in frames if (cell := frame[f"{strongest}_signature"])]
    assert np.mean(tabled) == pytest.approx(row["strength"][strongest], abs=1e-3)
    assert "no such take" in cli("signature", "takes.csv", "--dancer", "Nobody").err
    assert "never overwritten" in cli("signature", "takes.csv", "--dancer", "D3", "--tables", ".", "--overwrite").err


def test_attention_is_tabled_frame_by_frame(cli, folder):
    pytest.importorskip("torch")
    (row,) = cli("score", "3.csv", "--to", "standard.csv", "--tables", "attention", "--json").rows
    frames = read_table(folder / "attention" / "3.csv")
    totals = {name: sum(float(frame[name]) for frame in frames) for name in frames[0] if name.endswith("attention")}
    assert totals["head_attention"] / sum(totals.values()) == pytest.approx(row["attention"]["head"], abs=1e-3)


def test_a_hidden_arm_has_no_attention_in_the_table_and_not_a_faultless_0(cli, folder):
    pytest.importorskip("torch")
    take = danced(CRANE)
    positions, confidence = take.positions.copy(), take.confidence.copy()
    arm = [JOINT[f"left_{joint}"] for joint in ("elbow", "wrist", "hand")]
    positions[30:75, arm], confidence[30:75, arm] = np.nan, 0
    write_take(replace(take, positions=positions, confidence=confidence), folder / "hidden.csv")
    cli("score", "hidden.csv", "--to", "standard.csv", "--tables", "hidden")
    frame = read_table(folder / "hidden" / "hidden.csv")[50]
    assert frame["left_forearm_attention"] == "" != frame["right_forearm_attention"]


@pytest.mark.parametrize("command", ["score", "find", "team"])
def test_no_clean_says_that_a_converted_file_was_cleaned_already(cli, folder, command):
    if command == "score":
        pytest.importorskip("torch")
    cli("convert", "0.csv", "clean.csv", "--overwrite")
    cli("standard", "standard.csv", "--out", "one.standard", "--overwrite")
    others = {"score": ["--to", "one.standard"], "find": ["--library", "one.standard"], "team": ["1.csv"]}[command]
    assert "such as clean.csv, were cleaned already" in cli(command, "clean.csv", *others, "--no-clean").err


@pytest.mark.parametrize(("kind", "same", "first"), [("score", 100, "0.csv"), ("dancers", 1, "D0")])
def test_a_matrix_is_printed_and_saved(cli, folder, kind, same, first):
    rows = cli("matrix", "takes.csv", "--of", kind, "--out", kind, "--json").rows
    matrix, saved = np.array([row["similarity"] for row in rows]), read_table(folder / kind / "matrix.csv")
    np.testing.assert_allclose(np.diag(matrix), same, atol=1e-5)
    np.testing.assert_allclose([float(row[first]) for row in saved], matrix[0], atol=1e-3)
    assert kind != "score" or matrix[0, 1] > matrix[0, 3]


def test_the_comparison_is_set_beside_the_raters_without_its_own_standard(cli, folder):
    done = cli("evaluate", "takes.csv", "--what", "raters", "--to", "0.csv", "--out", "raters", "--json")
    rows = {row["method"]: row for row in done.rows}
    assert list(rows) == ["Rater Ann", "rater_2", ANY_RATER, "Comparison with the standard"]
    assert rows["Comparison with the standard"]["spearman"] == pytest.approx(1)
    assert "mae" not in rows["Comparison with the standard"] and "not used" not in done.err
    page = (folder / "raters" / "index.html").read_text("utf-8")
    assert "3 rated takes" in page and not re.search(r"\(([-+\d.]+) to \1\)", page)


@pytest.mark.parametrize("saved", [False, True])
def test_no_take_that_went_into_an_averaged_standard_is_judged_by_it(cli, folder, saved):
    standard = ["0.csv", "2.csv"]
    if saved:
        cli("standard", *standard, "--name", CRANE, "--out", "two.standard")
        standard = ["two.standard"]
    cli("evaluate", "takes.csv", "--what", "raters", "--to", *standard, "--out", "averaged")
    good, low = read_table(folder / "averaged" / "predictions.csv")
    assert (good["take"], low["take"], low["Rater Ann"]) == ("1.csv", "3.csv", "1.4")
    assert float(good["Comparison with the standard"]) > float(low["Comparison with the standard"])


def test_naming_the_only_action_is_not_passed_off_as_accuracy(cli, folder):
    pytest.importorskip("torch")
    # It is said before any training, which one fold refuses to start.
    assert "There is only one action" in cli("evaluate", "takes.csv", "--what", "network", "--folds", 1).err


def test_a_column_that_is_held_out_is_not_called_unused(cli, folder):
    (folder / "rooms.csv").write_text("file,dancer,Room,shoes\n0.csv,A,hall,\n1.csv,A,,\n")
    assert "not used: shoes." in cli("evaluate", "rooms.csv", "--hold-out", "room").err


def test_ratings_give_a_score_where_there_is_none_and_a_bad_one_names_its_cell(tmp_path):
    (path := tmp_path / "takes.csv").write_text("file,score,rater1,rater2\na.csv,,4,7\nb.csv,9,4,\nc.csv,,good,2")
    first, second, third = with_mean_ratings(read_sheet(path)).rows
    assert (first.score, second.score, second.ratings) == (5.5, 9, {"rater1": 4})
    assert "cell C4" in third.problem and third.cells(str)["rater1"] == "good"


def test_alpha_is_that_of_krippendorffs_worked_example():
    coders = ("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
    ratings = np.array([[np.nan if cell == "." else int(cell) for cell in coder] for coder in coders]).T
    assert Panel(list("ABCD"), ratings, np.arange(12), np.zeros(12), 3).alpha() == pytest.approx(0.849, abs=5e-4)


def test_a_rater_and_a_method_face_the_mean_of_the_others():
    ratings = np.array([[1, 2, 3], [4, 6, 8], [9, 7, np.nan], [8, np.nan, np.nan]])
    panel = Panel(list("ABC"), ratings, np.arange(4), np.zeros(4), pass_mark=5.5)
    figures, gaps = measure_agreement(panel, {"ours": Scores(np.array([[2.0, 6, 8, 0]]))})
    by_a = {name: each.value for name, each in figures["A"].items()}
    assert by_a == pytest.approx(
        {"spearman": 0.75**0.5, "mae": (1.5 + 3 + 2) / 3, "agreement": 2 / 3, "false_alarms": 0.5, "missed_faults": 0}
    )
    assert figures["ours"]["mae"].value == pytest.approx(np.mean([2.5 / 3, 1 / 3, 1.5 / 2]))
    assert gaps["ours"]["mae"].value == pytest.approx(figures["ours"]["mae"].value - figures[ANY_RATER]["mae"].value)
    assert figures["B"]["agreement"].low < figures["B"]["agreement"].value == 1
