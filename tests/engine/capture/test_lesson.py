import pytest

from choreoscope.engine.studio.class_list import list_take, names_in, new_row, next_dancer
from choreoscope.engine.studio.studio import Studio


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("A, B ,, A", ["A", "B"]),
        ("Family, Given\r\nOther\tName\r\n\r\n", ["Family Given", "Other Name"]),
        ("甲、乙，丙", ["甲", "乙", "丙"]),
        ("", []),
    ],
)
def test_a_class_list_is_typed_or_pasted(text, names):
    assert names_in(text) == names
    assert names_in(", ".join(names)) == names


@pytest.mark.parametrize(
    ("current", "done", "expected"),
    [("", {}, "A"), ("a", {"b": 5}, "C"), ("C", {"a": 4}, "A"), ("B", {"a": 5, "b": 5, "c": 6}, "")],
)
def test_the_next_dancer_is_the_next_who_needs_a_take(current, done, expected):
    assert next_dancer(["A", "B", "C"], current, done, 5) == expected


def test_a_take_is_filed_inside_the_studio_whatever_the_dancer_is_called(tmp_path):
    studio = Studio(tmp_path)
    row = new_row(studio, "../=A", "Turn", "2026-09-21")
    list_take(studio, row, 4.0126)
    (listed,) = studio.rows()
    assert listed.file.parent == studio.recordings
    assert (listed.dancer, listed.action, listed.music_start) == ("../=A", "Turn", 4.013)
