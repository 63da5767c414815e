import numpy as np
import pytest

from choreoscope.engine.compare.template import Template
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.motion.skeleton import JOINT, PARTS
from choreoscope.engine.sample import Fault, write_recording
from support import CRANE, HORSE, danced, frames_of, joined, recorded


@pytest.fixture
def teacher(tmp_path):
    return recorded(tmp_path / "teacher.csv", CRANE, dancer=None)


def test_compare_gives_a_row_for_each_file_and_goes_on_past_a_bad_one(cli, tmp_path, teacher):
    good, low = (
        recorded(tmp_path / "good.csv", CRANE),
        recorded(tmp_path / "low.csv", CRANE, Fault("lower", 35, "Look")),
    )
    done = cli("compare", low, tmp_path / "missing.csv", good, "--to", teacher, "--json")
    faulty, missing, sound = done.rows
    assert (done.status, "missing.csv" in missing["error"], sound["corrections"]) == (1, True, [])
    assert (tuple(faulty["parts"]), faulty["mirrored"], faulty["score"] < sound["score"]) == (PARTS, False, True)
    assert {"part": "left_arm"}.items() <= faulty["corrections"][0].items()
    assert faulty["corrections"][0]["text"] in cli("compare", low, "--to", teacher).out


def test_a_saved_standard_keeps_its_phrases_and_is_found_in_a_long_take(cli, tmp_path, teacher):
    saved = tmp_path / "library" / "Crane.standard"
    assert cli("standard", teacher, "--out", saved, "--phrase", 0, "Rise", "--phrase", 3.6, "Look").status == 0
    low = recorded(tmp_path / "low.csv", CRANE, Fault("lower", 35, "Look"))
    assert " in Look, " in cli("compare", low, "--to", saved).out
    write_recording(joined(danced(HORSE), danced(CRANE)), tmp_path / "long.csv")
    ((found,),) = [row["found"] for row in cli("find", tmp_path / "long.csv", "--library", saved.parent, "--json").rows]
    assert (found["standard"], found["start"]) == ("Crane", pytest.approx(8.4, abs=0.6))


def test_a_bad_standard_is_one_message(cli, tmp_path, teacher):
    (tmp_path / "x.standard").write_text("no")
    done = cli("compare", teacher, "--to", tmp_path / "x.standard")
    assert (done.status, done.out, done.err.count("\n"), "x.standard" in done.err) == (1, "", 1, True)


def test_tables_are_in_the_recordings_own_seconds_and_replace_only_tables(cli, tmp_path):
    take = danced(CRANE, dancer=None)
    write_recording(frames_of(take, [0] * 120, range(len(take))), tmp_path / "teacher.csv")
    words = ["compare", recorded(tmp_path / "pupil.csv", CRANE), "--to", tmp_path / "teacher.csv", "--start", 1]
    assert [cli(*words, "--tables", tmp_path / "tables").status for _ in range(2)] == [0, 0]
    table = np.genfromtxt(tmp_path / "tables" / "pupil.csv", delimiter=",", names=True, encoding="utf-8-sig")
    assert (table["time"][0], np.nanmedian(table["standard_time"] - table["time"])) == pytest.approx((1, 4), abs=0.15)
    assert np.nanmax(table["left_knee_angle"]) > 20 > np.nanmedian(table["left_thigh_deviation"])
    before, refused = (tmp_path / "pupil.csv").read_bytes(), cli(*words, "--tables", tmp_path)
    assert (refused.status, "one of the inputs" in refused.err, (tmp_path / "pupil.csv").read_bytes()) == (
        1,
        True,
        before,
    )


def test_a_standard_keeps_its_sides_its_unjudged_places_and_its_anchor(cli, tmp_path):
    for number, size in enumerate((20, 25, 30)):
        recorded(tmp_path / f"{number}.csv", CRANE, Fault("lower", size, "Crane stance"), dancer=number)
    (tmp_path / "grades.csv").write_text("file,score\n0.csv,10\n1.csv,10\n2.csv,9.5\n")
    words = ["standard", recorded(tmp_path / "teacher.csv", CRANE, dancer=None), "--out", tmp_path / "c.standard"]
    words += ["--sides", "fixed", "--unjudged", "head", 1, 2, "--grades", tmp_path / "grades.csv"]
    assert "not from 0 to 5" in cli(*words, "--out-of", 5).err
    assert cli(*words, "--out-of", 10).status == 0
    saved = Template.unpack(tmp_path / "c.standard")
    assert (saved.sides, saved.unjudged, saved.leniency > 0) == ("fixed", (("head", 1, 2),), True)
    assert "--unjudged takes a part" in cli(*words, "--overwrite", "--unjudged", "tail", 1, 2).err


def test_a_take_with_no_score_is_reported_as_such(cli, tmp_path):
    take = danced(CRANE)
    limbs = [index for name, index in JOINT.items() if name.endswith(("elbow", "wrist", "knee", "ankle"))]
    take.positions[20:, limbs], take.confidence[20:, limbs] = np.nan, 0
    write_take(take, tmp_path / "lost.csv")
    (tmp_path / "takes.csv").write_text("file,dancer,score\nlost.csv,A,\nlost.csv,B,70\nseen.csv,C,\n")
    to = ["--to", recorded(tmp_path / "teacher.csv", CRANE, dancer=None)]
    recorded(tmp_path / "seen.csv", CRANE)
    assert "lost.csv: no score" in cli("compare", tmp_path / "lost.csv", *to).out
    report = cli("report", tmp_path / "takes.csv", *to, "--out", tmp_path / "report")
    assert (report.status, "too poorly tracked" in report.out) == (0, True)
    assert "Nothing to correct" not in (tmp_path / "report" / "students" / "A.html").read_text("utf-8")
