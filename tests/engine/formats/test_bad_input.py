import io
import json
import os
from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import LAYOUTS, npy, rows
from recorders import FRAMES, dance, kinect, lines, pose_error, saved, wide_csv

from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import ReadOptions, load_take, load_takes
from choreoscope.engine.formats.parsing.text import MAX_FILE_BYTES
from choreoscope.engine.motion.skeleton import JOINT

NOISE = np.random.default_rng(0).normal(size=(FRAMES, 25, 3))


def pickled():
    np.save(buffer := io.BytesIO(), np.array([{}]), allow_pickle=True)
    return buffer.getvalue()


def npz(**arrays):
    np.savez(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


REFUSED = {
    "empty": (b"", "empty"),
    "blank": ("\n \n", "empty"),
    "header only": (wide_csv().split("\n")[0], "no frames"),
    "nobody": (wide_csv(np.zeros_like(NOISE)), "nobody is tracked"),
    "named noise": (wide_csv(NOISE), "no human body"),
    "noise": (lines(rows(NOISE)), "no human body"),
    "array of noise": (npy(NOISE), "no human body"),
    "prose": ("Dear parents,\nthe class moves to Tuesday.\n", "no joint positions"),
    "marks": (lines([["name", "score", "year"], *(["Ann", n, 2020 + n] for n in range(30))]), "no human body"),
    "other json": ('{"name": "x", "sizes": [1, 2, 3]}', "no human body"),
    "broken json": ('{"frames": [1, 2,, 3],\n"more": 1\n}', "damaged at line 1"),
    "deep json": ("[" * 100_000, "unlike any recording"),
    "sprawling json": (json.dumps({"a" * (n % 80) + "b" * (n // 80): n for n in range(6000)}), "named parts"),
    "xml entities": ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
    "binary": (bytes(range(256)) * 9, "binary"),
    "kinect studio": (b"EVENTS1\0" + bytes(99), "Kinect Studio"),
    "video": (b"\0\0\0 ftypisom" + bytes(99), "video"),
    "pickle": (pickled(), "unsafe"),
    "smpl archive": (npz(poses=NOISE.reshape(FRAMES, -1), betas=np.zeros(10)), "SMPL joint rotations"),
    "smpl array": (npy(NOISE[:, :24] / 5), "SMPL joint rotations"),
    "smpl json": (json.dumps([{"global_orient": [0.1] * 3, "body_pose": [0.2] * 69}] * 9), "SMPL joint rotations"),
    "mvnx without positions": (LAYOUTS["mvnx"][0]().replace("position", "velocity"), "Position ticked"),
    "mvnx entities": ('<!DOCTYPE a [<!ENTITY b "c">]><mvnx>&b;</mvnx>', "entities"),
    "trc header": ("PathFileType\t4\nDataRate\n", "TRC header"),
    "one endless line": ("1.5," * 100_000, "a line of over"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(name, tmp_path):
    content, cause = REFUSED[name]
    with pytest.raises(Refusal, match=f"^take.csv: .*{cause}"):
        load_take(saved(tmp_path, content))


def test_a_file_past_the_limit_is_refused(tmp_path):
    os.truncate(path := saved(tmp_path, "1"), MAX_FILE_BYTES + 1)
    with pytest.raises(Refusal, match="limit of 400 MB"):
        load_take(path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "take.csv")
    with pytest.raises(Refusal, match="pipe"):
        load_take(tmp_path / "take.csv")


def test_a_folder_of_recordings_is_not_one_recording(tmp_path):
    with pytest.raises(Refusal, match="Choose the recordings inside"):
        load_take(saved(tmp_path, {"1.csv": wide_csv(), "2.csv": wide_csv()}, "class"))


def test_a_legacy_encoding_is_asked_for_and_never_guessed(tmp_path):
    path = saved(tmp_path, ("獅子舞の稽古\n" + wide_csv()).encode("shift_jis"))
    with pytest.raises(Refusal, match="--encoding"):
        load_take(path)
    with pytest.raises(Refusal, match="no text encoding called"):
        load_take(path, ReadOptions(encoding="runes"))
    assert len(load_take(path, ReadOptions(encoding="shift_jis"))) == FRAMES


@pytest.mark.parametrize(
    "layout",
    [
        "clock_ticks",
        "headerless_with_states",
        "unity_recorder",
        "json_lines",
        "json_bare_numbers",
        "xml_attributes",
        "mvnx",
    ],
)
def test_a_cut_off_file_loses_only_its_last_frame(layout, tmp_path):
    text = LAYOUTS[layout][0]()
    take = load_take(saved(tmp_path, text[: -len(text) // FRAMES * 9 // 10]), ReadOptions(clean=False))
    assert (take.confidence > 0)[:, take.confidence.any(axis=0)].all(axis=1).sum() == FRAMES - 1
    assert pose_error(take, dance(len(take))) < 0.001
    assert "cut off" in take.notes[0]


def test_one_damaged_row_is_a_gap(tmp_path):
    text = wide_csv().splitlines()
    text[11] = text[11][:200] + text[11][600:]
    text[21] = text[21].replace(".", "#", 9)
    assert pose_error(load_take(saved(tmp_path, "\n".join(text))), dance()) < 0.01


@pytest.mark.parametrize("row", [0, 17, FRAMES - 2])
@pytest.mark.parametrize("change", [-5, -1, 1])
@pytest.mark.parametrize("header", [True, False])
def test_a_ragged_row_costs_only_itself(row, change, header, tmp_path):
    states = np.full((FRAMES, 25), 2)
    states[:, 13] = 1
    heading, *body = wide_csv(states=states).splitlines()
    body = [f"{line},888".split(",") for line in body]
    body[row][9:9] = ["0.5"] * change
    del body[row][9 : 9 - change]
    take = load_take(saved(tmp_path, lines([[heading, "label"]][:header] + body)), ReadOptions(clean=False))
    seen = take.confidence.any(axis=1)
    assert seen.sum() == FRAMES - 1
    assert (take.confidence[seen, JOINT["left_knee"]] == 0.5).all()
    assert pose_error(take, dance().trimmed(0 if row else 1 / 30)) < 0.001
    assert "Left out 1 row(s) with too few or too many cells." in take.notes


DAMAGE = {
    "first cell lost": lambda cells: cells[1:],
    "joint lost": lambda cells: cells[:9] + cells[12:],
    "cell gained": lambda cells: [*cells[:9], "0.5", *cells[9:]],
    "cells added": lambda cells: [*cells, "1", "2"],
}


@pytest.mark.parametrize("rows", [[17, 18], range(10, 16), range(3, FRAMES - 2, 5), range(1, FRAMES - 2, 3)])
@pytest.mark.parametrize("damage", ["first cell lost", "joint lost", "cell gained"])
@pytest.mark.parametrize("header", [True, False])
def test_many_ragged_rows_keep_their_places_in_time_and_are_counted(rows, damage, header, tmp_path):
    assert_only_these_are_lost(rows, DAMAGE[damage], header, tmp_path)


@pytest.mark.parametrize("rows", [[17], [17, 18], range(3, FRAMES - 2, 5)])
@pytest.mark.parametrize("damage", [DAMAGE["cells added"], lambda cells: cells * 2])
def test_overlong_rows_keep_their_places_in_time_and_are_counted(rows, damage, tmp_path):
    assert_only_these_are_lost(rows, damage, True, tmp_path)


def test_a_row_of_words_keeps_its_place_in_time_and_is_counted(tmp_path):
    assert_only_these_are_lost([17], lambda cells: ["Tracking lost"], True, tmp_path)


def assert_only_these_are_lost(rows, damage, header, tmp_path):
    heading, *body = (line.split(",") for line in wide_csv().splitlines())
    body = [damage(cells) if row in rows else cells for row, cells in enumerate(body)]
    take = load_take(saved(tmp_path, lines([heading][:header] + body)), ReadOptions(clean=False))
    assert (len(take), take.bodies) == (FRAMES, 1)
    assert np.flatnonzero(~take.confidence.any(axis=1)).tolist() == list(rows)
    assert pose_error(take, dance()) < 0.001
    assert f"Left out {len(rows)} row(s) with too few or too many cells." in take.notes


def test_a_ragged_row_of_one_joint_costs_only_that_joint(tmp_path):
    text = LAYOUTS["long_joint_after_joint"][0]().splitlines()
    text[FRAMES * 5 + 8] = text[FRAMES * 5 + 8].replace(",", ",7,", 1)
    take = load_take(saved(tmp_path, "\n".join(text)), ReadOptions(clean=False))
    assert np.argwhere(take.confidence == 0).tolist() == [[7, JOINT["left_elbow"]]]


@pytest.mark.parametrize("marks", [0, 1, 2], ids=["bare", "with frames", "with frames and joints"])
@pytest.mark.parametrize("change", [lambda row: row[:-1], lambda row: [*row, 1, 2]], ids=["short", "long"])
def test_a_ragged_row_of_an_unnamed_joint_costs_only_that_joint(marks, change, tmp_path):
    seen = kinect(dance(90))
    table = [[*(frame, joint)[:marks], *seen[frame, joint]] for frame, joint in np.ndindex(seen.shape[:2])]
    table[25 * 7 + 5] = change(table[25 * 7 + 5])
    take = load_take(saved(tmp_path, lines(table)), ReadOptions(clean=False))
    assert (len(take), take.bodies, np.argwhere(take.confidence == 0).tolist()) == (90, 1, [[7, JOINT["left_elbow"]]])
    assert "Left out 1 row(s) with too few or too many cells." in take.notes


def test_rows_that_leave_out_their_empty_last_cells_are_whole(tmp_path):
    text = wide_csv().splitlines()
    text[5:8] = [line.rsplit(",", 3)[0] for line in text[5:8]]
    assert (load_take(saved(tmp_path, "\n".join(text)), ReadOptions(clean=False)).confidence == 0).sum() == 3


def test_a_live_recording_from_a_newer_release_is_refused(tmp_path):
    def recording(version):
        return saved(tmp_path, wide_csv(times=[version] * FRAMES, heading="capture_format"))

    assert len(load_take(str(recording(1)))) == len(load_takes(str(recording(1)))[0]) == FRAMES
    with pytest.raises(Refusal, match="a newer Choreoscope made"):
        load_take(recording(2))


def test_one_frame_is_a_take(tmp_path):
    assert len(load_take(saved(tmp_path, wide_csv(kinect()[:1], [5.0])))) == 1


@cache
def valid_file(layout):
    content = LAYOUTS[layout][0]()
    return content.encode() if isinstance(content, str) else content


def assert_sound_or_refused(path):
    with suppress(Refusal):
        for take in load_takes(path):
            assert not np.isinf(take.positions).any()
            np.testing.assert_array_equal(np.isnan(take.positions).any(axis=2), take.confidence == 0)
            np.testing.assert_allclose(take.times, np.arange(len(take)) / take.fps, atol=1e-6)


SPLINTERS = [
    b"",
    b",",
    b"\n",
    b'"',
    b"nan",
    b"inf",
    b"-",
    b"9" * 30,
    b"1e308",
    b"[",
    b"}",
    b"<",
    b"null",
    b"\xff",
    b" ",
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 7, 300, 10**6]), st.sampled_from(SPLINTERS)),
    min_size=1,
    max_size=4,
)


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(st.sampled_from([name for name in LAYOUTS if "folder" not in name]), EDITS)
def test_a_mutated_file_gives_a_sound_take_or_a_refusal(tmp_path_factory, layout, edits):
    data = valid_file(layout)
    for share, cut, splinter in edits:
        place = int(share * len(data))
        data = data[:place] + splinter + data[place + cut :]
    assert_sound_or_refused(saved(tmp_path_factory.getbasetemp(), data, "mutated"))


SCALARS = st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["Head", "1 2 3", ""])
KEYS = st.sampled_from(["x", "y", "z", "Head", "joints", "bodies", "time", "0", "1"])


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=12) | st.dictionaries(KEYS, inner), max_leaves=40))
def test_any_json_beside_a_recording_gives_a_sound_take_or_a_refusal(tmp_path_factory, stray):
    document = json.loads(valid_file("json_with_empty_slots"))[:4]
    document[2]["bodies"].append(stray)
    assert_sound_or_refused(saved(tmp_path_factory.getbasetemp(), json.dumps([stray, *document]), "stray"))
