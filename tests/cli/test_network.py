import csv
from dataclasses import replace
from importlib.util import find_spec

import pytest

from choreoscope.engine import network
from choreoscope.engine.motion.skeleton import PARTS
from choreoscope.engine.network.presets import PRESETS
from choreoscope.engine.sample import Fault
from support import CRANE, HORSE, recorded

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="the light edition has no torch")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    lines = ["file,dancer,action,score,routine,step"]
    for dancer in range(4):
        for step, (dance, phrase) in enumerate([(HORSE, "Punches"), (CRANE, "Look")]):
            recorded(folder / f"{dancer}-{step}.csv", dance, Fault("lower", 12 * dancer, phrase), dancer=dancer)
            lines.append(f"{dancer}-{step}.csv,{dancer},<b>{dance},{50 - 10 * dancer},Opening,{step}")
    (folder / "graded.csv").write_text("\n".join([*lines, "0-0.csv,0,Ungraded,,,"]))
    (folder / "plain.csv").write_text("file\n0-0.csv\n")
    (folder / "blank.csv").write_text("file,score\n0-0.csv,\n")
    return folder


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    monkeypatch.setitem(
        PRESETS, "default", replace(PRESETS["default"], epochs=2, batches_per_epoch=(4, 4), batch_size=8)
    )


@needs_torch
def test_train_and_then_score_a_batch_with_a_bad_file(cli, folder, tmp_path):
    trained = cli("train", folder / "graded.csv", "--out", tmp_path / "model", "--json")
    assert (trained.rows[0]["takes"], trained.rows[0]["scale"]) == (8, [20, 50])
    assert "Left out 1 of 9" in trained.err
    assert [path.name for path in tmp_path.iterdir()] == ["model"]

    scored = cli("score", tmp_path / "model", folder / "0-0.csv", folder / "gone.csv", folder / "3-1.csv", "--json")
    best, bad, worst = scored.rows
    assert scored.status == 1
    assert "gone.csv" in bad["error"]
    assert (best["action"], best["next_action"], worst["next_action"]) == (f"<b>{HORSE}", f"<b>{CRANE}", None)
    assert 20 <= worst["score"] < best["score"] <= 50
    assert list(best["attention"]) == list(best["hyperedges"]["parts"]) == list(PARTS)
    assert f"likely next: <b>{CRANE}" in cli("score", tmp_path / "model", folder / "0-0.csv", "--routine").out


@needs_torch
def test_a_sheet_with_neither_column_is_all_standards_and_says_so(cli, folder, tmp_path):
    trained = cli("train", folder / "plain.csv", "--out", tmp_path / "model")
    assert "every take counts as a standard" in trained.err
    assert "from 0 to 100" in trained.out
    assert "unlike the standard's movement" in cli("score", tmp_path / "model", folder / "0-1.csv").out
    (row,) = cli("score", tmp_path / "model", folder / "0-1.csv", "--json").rows
    assert [row[key] for key in ("score", "uncertainty", "attention", "withheld")] == [None, None, {}, "other_movement"]
    mistaken, _ = cli("score", tmp_path / "model", folder / "0-1.csv", "--to", folder / "0-0.csv", "--json").rows
    assert "this is a Choreoscope standard or model" in mistaken["error"]


@needs_torch
@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["train", "blank.csv", "--out", "model"], "blank.csv: no take is marked standard or has a score"),
        (["train", "plain.csv", "--out", "plain.csv"], "one of the inputs"),
        (["score", "plain.csv", "0-0.csv"], "plain.csv: this is not a Choreoscope network"),
        (["score", "0-0.csv"], "Name a standard with --to"),
        (["score", "model", "--strictness", "easy", "0-0.csv"], "Name a standard with --to"),
        (["score", "0-0.csv", "--routine", "--to", "1-0.csv"], "--routine needs a network"),
        (["evaluate", "plain.csv", "--what", "network"], "at least two folds"),
    ],
)
def test_refusals(cli, folder, monkeypatch, words, message):
    monkeypatch.chdir(folder)
    refused = cli(*words)
    assert refused.status == 1
    assert message in refused.err


@pytest.mark.parametrize(
    "words", [["train", "takes.csv", "--out", "model"], ["score", "model", "take.csv"], ["score", "a", "--to", "b"]]
)
def test_without_torch_it_says_how_to_get_it(cli, monkeypatch, words):
    monkeypatch.setattr(network, "find_spec", lambda name: None)
    refused = cli(*words)
    assert refused.status == 1
    assert "pip install torch" in refused.err


@needs_torch
def test_evaluate_compares_every_design_and_writes_the_report(cli, folder, tmp_path):
    done = cli("evaluate", folder / "graded.csv", "--what", "network", "--folds", 2, "--out", tmp_path, "--json")
    rows = {row["method"]: row for row in done.rows}
    assert {"HGCN-Attention", "HGCN", "GCN", "ST-GCN", "Dynamic GCN"} < set(rows)
    assert rows["HGCN-Attention with filter bank"]["accuracy"] == rows["Fine-tuned"]["accuracy"] == 1
    assert rows.pop("Fine-tuned")["losses"] == []
    assert all(row["rmse"] >= row["mae"] >= row["mae_low"] > 0 and len(row["losses"]) == 2 for row in rows.values())
    page = (tmp_path / "index.html").read_text()
    assert "Missed faults" in page
    assert "<b>" not in page
    assert "ST-GCN,spearman" in (tmp_path / "figures.csv").read_text()
    assert "RMSE (Fig. 9a)" in page
    assert "GCN,HGCN-Attention,mae" in (tmp_path / "differences.csv").read_text()


@needs_torch
def test_the_figures_can_be_worked_out_again_from_each_seeds_predictions(cli, folder, tmp_path):
    words = ["--what", "network", "--design", "GCN", "--folds", 2, "--seed", 4, "--seeds", 2]
    (row,) = cli("evaluate", folder / "graded.csv", *words, "--out", tmp_path, "--json").rows
    takes, curves = (
        list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        for name in ("predictions.csv", "curves.csv")
    )
    assert len({(take["seed"], take["take"]) for take in takes}) == len(takes) == 16
    assert len({(take["seed"], take["dancer"], take["fold"]) for take in takes}) == 8
    errors = [abs(float(take["predicted"] or 20) - float(take["score"])) for take in takes]
    assert sum(errors) / 16 == pytest.approx(row["mae"], abs=0.001)
    last = {each["seed"]: float(each["value"]) for each in curves if each["figure"] == "accuracy"}
    assert (list(last), sum(last.values()) / 2) == (["4", "5"], pytest.approx(row["accuracy"]))


@needs_torch
def test_the_ready_trained_network_scores_against_a_standard(cli, folder):
    files = [folder / name for name in ("1-0.csv", "gone.csv", "3-0.csv", "0-1.csv")]
    good, bad, poor, other = cli("score", *files, "--to", folder / "0-0.csv", "--json").rows
    assert (good["file"], "gone.csv" in bad["error"]) == (str(files[0]), True)
    assert good["score"] > poor["score"] > 0
    assert max(poor["attention"], key=poor["attention"].get) == "left_arm"
    assert (other["score"], other["withheld"]) == (None, "other_movement")
    assert "most attention on the left arm" in cli("score", files[2], "--to", folder / "0-0.csv").out
