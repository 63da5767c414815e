"""The sheet goes to a spreadsheet program as a workbook, and what is changed there comes back."""

import datetime
from contextlib import contextmanager

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.formats.sheet import SheetRow, spreadsheet_bytes
from choreoscope.engine.studio.studio import Studio

SHEET = """Autumn term
file,dancer,action,date,standard,score,note,shoes
a.csv,山田,Bow,2026-09-07,yes,85.5,,007
b.csv,=B,Bow,2026-11-02,,B+,,
c.csv,C,Bow,week 3,,,,red
"""


@pytest.fixture
def studio(tmp_path):
    (tmp_path / "takes.csv").write_text(SHEET, "utf-8")
    return Studio(tmp_path)


@contextmanager
def in_spreadsheet(path):
    workbook = openpyxl.load_workbook(path)
    yield workbook.active
    workbook.save(path)


def test_the_workbook_has_real_dates_and_no_formula_and_saving_it_changes_nothing(studio):
    path = studio.sheet_to_edit()
    before = studio.sheet.read_bytes()
    with in_spreadsheet(path) as page:
        assert [cell.value for cell in page[3]][1:8] == [
            "山田",
            "Bow",
            datetime.datetime(2026, 9, 7),
            "yes",
            85.5,
            None,
            "007",
        ]
        assert (page["B4"].data_type, page["F5"].number_format) == ("s", "@")
        page.column_dimensions["A"].width = 30
    assert (len(studio.rows()), studio.sheet.read_bytes()) == (3, before)


def test_changes_on_both_sides_are_kept_however_often_it_is_saved(studio):
    path = studio.sheet_to_edit()
    ids = [row.take_id for row in studio.rows()]
    studio.label("a.csv", note="From the sidebar")
    studio.add([SheetRow(studio.folder / "d.csv", "D")])
    with in_spreadsheet(path) as page:
        page["D3"], page["F3"], page["J2"], page["J4"] = datetime.date(2026, 2, 1), "8/10", "house", "green"
        page.delete_rows(5)
        page.append(["e.csv", "E"])
    studio.label("a.csv", worded_grade="A")
    with in_spreadsheet(path) as page:
        page["C5"] = "Crane"
    a, b, d, e = studio.rows()
    assert (a.take_id, a.date, a.grade, a.note) == (ids[0], "2026-02-01", "A", "From the sidebar")
    assert (b.others, d.dancer, e.dancer, e.action) == ({"house": "green"}, "D", "E", "Crane")
    assert studio.sheet.read_text("utf-8-sig").startswith("Autumn term")


def test_sorting_moves_nothing_a_copied_row_is_a_new_take_and_a_deleted_take_stays_deleted(studio):
    path, (a, b, c) = studio.sheet_to_edit(), studio.rows()
    studio.remove([b.take_id])
    with in_spreadsheet(path) as page:
        lines = [[cell.value for cell in row] for row in page[3:5]]
        page.delete_rows(3, 3)
        for line in (["z.csv", *lines[0][1:]], lines[2], [*lines[1][:6], "edited", *lines[1][7:]], lines[0]):
            page.append(line)
        page["B5"].data_type = "s"  # A sort leaves text as text.
    rows = studio.rows()
    assert ([row.file.name for row in rows], rows[:2]) == (["a.csv", "c.csv", "z.csv"], [a, c])
    assert rows[2].take_id not in (a.take_id, b.take_id, c.take_id)


@pytest.mark.parametrize(
    ("old", "new", "cell", "mended"),
    [(",yes,", ",maybe,", "E3", "yes"), ("shoes", "Score", "H2", "shoes"), ("85.5,,007", "85.5,,007,5", "J3", None)],
)
def test_a_sheet_that_is_wrong_can_be_opened_and_mended(studio, old, new, cell, mended):
    studio.sheet.write_text(SHEET.replace(old, new), "utf-8")
    with in_spreadsheet(studio.sheet_to_edit()) as page:
        page[cell] = mended
    row = studio.rows()[0]
    assert (row.problem, row.standard, row.others["shoes"]) == ("", True, "007")


@pytest.mark.parametrize("content", [SHEET.encode("cp932"), b"name\nx"])
def test_what_is_not_a_table_is_opened_as_it_is(studio, content):
    studio.sheet.write_bytes(content)
    assert (studio.sheet_to_edit(), studio.sheet.read_bytes()) == (studio.sheet, content)


def test_a_workbook_that_cannot_be_merged_is_named_and_offered_again(studio):
    with in_spreadsheet(path := studio.sheet_to_edit()) as page:
        page["A2"], page["G3"] = "recording", "Well done"
    sheet = studio.read().sheet
    assert (len(sheet.rows), "not in the list yet" in sheet.notes[0], studio.sheet_to_edit()) == (3, True, path)
    with in_spreadsheet(path) as page:
        page["A2"] = "file"
    assert studio.rows()[0].note == "Well done"


def test_a_workbook_is_replaced_only_when_it_is_closed_and_holds_nothing_else(studio):
    first = studio.sheet_to_edit()
    assert studio.sheet_to_edit() == first
    (mark := first.with_name(f"~${first.name}")).touch()
    with in_spreadsheet(second := studio.sheet_to_edit()) as page:
        page.parent.create_sheet("My marks")
    mark.unlink()
    assert (studio.sheet_to_edit(), studio.workbooks.files()) == (first, [second, first])


@given(st.lists(st.text("=+-'\"0 1.,%/eE\n舞", max_size=6).map(str.strip), min_size=3, max_size=3))
def test_any_cell_survives_an_edit_beside_it(tmp_path_factory, cells):
    studio = Studio(tmp_path_factory.mktemp("studio"))
    studio.sheet.write_bytes(spreadsheet_bytes([["file", "action", "note", "date", "own"], ["a.csv", "", *cells]]))
    with in_spreadsheet(studio.sheet_to_edit()) as page:
        page["B2"] = "Bow"
    assert studio.read().grid.lines[0][1:5] == ["Bow", *cells]


def test_the_workbook_sorts_whole_rows_and_a_sort_of_some_columns_changes_nothing(studio):
    path = studio.sheet_to_edit()
    studio.label("a.csv", original=studio.folder / "whole.csv", trim_start=2.0)
    path, before = studio.sheet_to_edit(), studio.rows()
    for _ in range(2):
        with in_spreadsheet(path) as page:
            assert page.auto_filter.ref == "A2:K5"
            for first, last in zip(page[3][:8], page[5][:8], strict=True):
                first.value, last.value = last.value, first.value
        assert studio.rows() == before


def test_a_formula_with_no_result_is_named_where_it_matters_and_is_never_read_as_empty(studio):
    with in_spreadsheet(path := studio.sheet_to_edit()) as page:
        page["F3"], page["H5"] = "=80+5", "=F3*2"
    sheet = studio.read().sheet
    assert (sheet.rows[0].score, "cell F3 has a formula" in sheet.notes[0]) == (85.5, True)
    with in_spreadsheet(path) as page:
        page["F3"] = 85
    assert (studio.rows()[0].score, studio.rows()[2].others) == (85, {"shoes": "=F3*2"})
