import pytest

from choreoscope.engine.motion.skeleton import PARTS
from choreoscope.engine.sample import Fault, write_recording
from support import CRANE, HORSE, danced, joined, recorded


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
