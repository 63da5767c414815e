import errno
import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from holding import hold

from choreoscope.engine import storage
from choreoscope.engine.errors import Refusal, explain
from choreoscope.engine.formats import ReadOptions, load_take
from choreoscope.engine.messages import comma_list, translate
from choreoscope.engine.motion.take import Take
from choreoscope.engine.storage import MAX_JSON_DEPTH, Archive, JsonFormat, replacing, write_atomically
from support import danced, recorded


def test_a_take_survives_packing():
    take = danced().with_notes("repaired")
    back = Take.unpack(take.pack())
    assert (back.name, back.notes) == (take.name, ("repaired",))
    np.testing.assert_array_equal(back.positions, take.positions)


def test_notes_and_layout_can_be_translated_after_packing(tmp_path):
    take = load_take(recorded(tmp_path / "take.csv"), ReadOptions(mirror=True))
    back = Take.unpack(take.pack())
    assert len(take.notes) > 1
    for before, after in zip((take.layout, *take.notes), (back.layout, *back.notes), strict=True):
        assert before == after != translate(after, "ja") == translate(before, "ja")


def test_hand_states_and_flatness_survive_packing():
    take = replace(danced(), flat=True, hand_states=np.ones((len(danced()), 2), np.int8))
    back = Take.unpack(take.pack())
    assert (back.flat, back.layout) == (True, "synthetic")
    np.testing.assert_array_equal(back.hand_states, take.hand_states)


def test_a_take_of_version_1_keeps_its_english_notes():
    take, notes = danced(), ("Removed spikes in 1 frame.", "{a user's braces}")
    facts = {"name": "old", "layout": "BVH, 25 joints", "notes": notes, "flat": False, "hand_states": None}
    arrays = {"times": take.times, "positions": take.positions, "confidence": take.confidence}
    back = Take.unpack(Archive("take", 1).pack(facts, arrays))
    assert (back.layout, back.notes, back.hand_states) == ("BVH, 25 joints", notes, None)


def test_the_stored_take_of_version_2_opens():
    take = Take.unpack(Path(__file__).parents[1] / "stored" / "version-2" / "synthetic.take")
    assert (len(take), take.layout) == (3, "table with a row for each frame, 25 joints")
    assert translate(take.notes[-1], "zh") == "已按要求镜像。"


def pickled():
    content = io.BytesIO()
    np.savez(content, header=np.array([{"kind": "take"}], dtype=object))
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "damaged"),
        (danced().pack()[:5000], "damaged"),
        (pickled(), "damaged"),
        (Archive("take", 1).pack({"name": "x", "notes": []}, {"times": np.zeros(3)}), "damaged"),
        (Archive("standard", 1).pack({}, {}), "is a Choreoscope standard"),
        (Archive("take", 99).pack({}, {}), "newer"),
    ],
    ids=["empty", "cut off", "pickle", "incomplete", "other kind", "newer"],
)
def test_a_bad_archive_is_refused_by_name(tmp_path, content, words):
    (tmp_path / "take.npz").write_bytes(content)
    with pytest.raises(Refusal, match=f"take.npz: .*{words}"):
        Take.unpack(tmp_path / "take.npz")


def test_a_full_disk_leaves_the_old_file_and_names_it(tmp_path):
    path = tmp_path / "takes.csv"
    path.write_text("before")
    with pytest.raises(OSError) as raised, replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "before"
    assert explain(raised.value).startswith(f"{path}: No space left")


@pytest.mark.parametrize("method", ["replace", "open"])
def test_a_write_waits_for_another_program_to_let_go(tmp_path, monkeypatch, method):
    path = tmp_path / "takes.csv"
    path.write_text("before")
    with replacing(path) as scratch:
        scratch.write_text("after")
        refusals = iter([True] * 3)
        hold(monkeypatch, method, lambda: next(refusals, False))
    assert (list(refusals), list(tmp_path.iterdir()), path.read_text()) == ([], [path], "after")


def test_a_file_that_stays_held_is_left_as_it_was_and_named(tmp_path, monkeypatch):
    path = tmp_path / "takes.csv"
    path.write_text("before")
    monkeypatch.setattr(storage, "HELD_SECONDS", 0.05)
    hold(monkeypatch, "replace", lambda: True)
    with pytest.raises(PermissionError) as raised:
        write_atomically(path, b"after")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "before")
    assert explain(raised.value).startswith(f"{path}: Access is denied. Close it")


def nested(depth, opening, closing):
    return opening * depth + "0" + closing * depth


def open_json(folder, facts):
    (folder / "stored").write_text(f'{{"format": 1, "facts": {facts}}}')
    return JsonFormat("studio", 1).load(folder / "stored", lambda stored, version: stored["facts"])


def open_archive(folder, facts):
    header = f'{{"kind": "take", "version": 1, "facts": {facts}}}'.encode()
    with (folder / "stored").open("wb") as file:
        np.savez(file, header=np.frombuffer(header, np.uint8))
    return Archive("take", 1).load(folder / "stored", lambda facts, arrays, version: facts)


@pytest.mark.parametrize("opened", [open_json, open_archive])
@pytest.mark.parametrize("brackets", [("[", "]"), ('{"a": ', "}"), ("[1, ", ", 2]")])
def test_json_opens_up_to_the_nesting_limit_and_is_refused_past_it(tmp_path, opened, brackets):
    deepest = nested(MAX_JSON_DEPTH - 1, *brackets)
    assert opened(tmp_path, deepest) == json.loads(deepest)
    for depth in (MAX_JSON_DEPTH, 400, 900, 100_000):
        with pytest.raises(Refusal, match="stored: its contents are nested over 100 levels deep"):
            opened(tmp_path, nested(depth, *brackets))


def test_the_longest_list_in_a_message_is_within_the_nesting_limit():
    take = danced().with_notes(comma_list(map(str, range(20_000))))
    assert Take.unpack(take.pack()).notes == take.notes
