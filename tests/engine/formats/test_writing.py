from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recorders import saved, wide_csv

from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import ReadOptions, load_take
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.motion.skeleton import JOINT
from support import CRANE, HIP_HOP, danced

OPTIONAL = ["left_thumb", "right_thumb", "left_hand_tip", "right_hand_tip", "left_foot", "right_foot"]


@given(
    suffix=st.sampled_from([".csv", ".bvh"]),
    dance=st.sampled_from([HIP_HOP, CRANE]),
    fps=st.sampled_from([15, 29.97, 60]),
    lacking=st.sets(st.sampled_from(OPTIONAL)),
)
def test_what_is_written_reads_back_the_same(tmp_path_factory, suffix, dance, fps, lacking):
    take, path = danced(dance, fps=fps).trimmed(2, 5), tmp_path_factory.mktemp("written") / f"take{suffix}"
    lost = [JOINT[name] for name in lacking]
    take.positions[:, lost], take.confidence[:, lost] = np.nan, 0
    write_take(take, path)
    back = load_take(path)
    np.testing.assert_allclose(back.times, take.times, atol=1e-4)
    np.testing.assert_allclose(back.positions, take.positions, atol=1e-4)


def test_csv_keeps_gaps_confidence_and_hand_states(tmp_path):
    take = danced(CRANE)
    take.positions[40:90, JOINT["left_thumb"]], take.confidence[40:90, JOINT["left_thumb"]] = np.nan, 0
    take.confidence[10:20, JOINT["head"]] = 0.5
    take = replace(take, hand_states=np.arange(2 * len(take)).reshape(-1, 2) % 4)
    write_take(take, tmp_path / "take.csv")
    back = load_take(tmp_path / "take.csv")
    np.testing.assert_array_equal(back.confidence, take.confidence)
    np.testing.assert_array_equal(back.hand_states, take.hand_states)


@pytest.mark.parametrize("suffix", [".csv", ".bvh"])
def test_an_uncleaned_take_is_never_saved_as_cleaned(suffix, tmp_path):
    source, as_recorded = saved(tmp_path, wide_csv(), "source.csv"), ReadOptions(clean=False)
    for options in (as_recorded, ReadOptions()):
        write_take(take := load_take(source, options), str(path := tmp_path / f"take{suffix}"), cleaned=True)
        assert take.cleaned == load_take(path, as_recorded).cleaned == options.clean
        assert load_take(path).cleaned


def test_another_ending_is_refused(tmp_path):
    with pytest.raises(Refusal, match=r"\.csv, \.bvh or \.trc"):
        write_take(danced(), tmp_path / "take.fbx")


def test_trc_has_opensims_layout_and_reads_back(tmp_path):
    take = danced(HIP_HOP, fps=25).trimmed(0, 4)
    take.positions[40:45, JOINT["head"]], take.confidence[40:45, JOINT["head"]] = np.nan, 0
    write_take(take, path := tmp_path / "take.trc")
    _, keys, facts, names, axes, blank, *rows = (line.split("\t") for line in path.read_text().splitlines())
    facts = dict(zip(keys, facts, strict=True))
    assert (facts["DataRate"], facts["Units"], int(facts["NumFrames"]), blank) == ("25", "mm", len(rows), [""])
    assert {len(line) for line in (names, axes, *rows)} == {2 + 3 * int(facts["NumMarkers"])}
    first = {name: np.array(rows[0][at : at + 3], float) for at, name in enumerate(names) if name in JOINT}
    assert first["left_foot"][0] > first["left_ankle"][0] and first["head"][1] > 1300 and first["left_hip"][2] < 0
    back = load_take(path, ReadOptions(clean=False))
    np.testing.assert_allclose(back.times, take.times, atol=1e-4)
    np.testing.assert_allclose(*(each.positions - each.positions[0, 0] for each in (back, take)), atol=0.01)


def test_asking_for_no_cleaning_says_when_a_file_was_cleaned_already(cli, tmp_path):
    source = saved(tmp_path, wide_csv(), "source.csv")
    write_take(load_take(source), clean := tmp_path / "clean.csv")
    (sheet := tmp_path / "takes.csv").write_text("file,dancer\nclean.csv,A\nsource.csv,A")
    for words in (("info", clean), ("compare", clean, "--to", source), ("matrix", sheet)):
        said = ["cleaned already" in (done := cli(*words, *more)).out + done.err for more in ((), ("--no-clean",))]
        assert said == [False, True], words
    assert "cleaned already" not in cli("info", source, "--no-clean").out
