import datetime
import time
import tracemalloc
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import ReadOptions
from choreoscope.engine.formats.parsing.dates import iso_dates
from choreoscope.engine.formats.sheet import SheetRow, read_sheet, spreadsheet_bytes

CLEAN = "file,dancer,date,standard,score\na.csv,踊り手,2026-03-31,yes,87.5\nb.csv,舞者,2026-04-14,,\n"


def expected(folder):
    return (
        SheetRow(folder / "a.csv", "踊り手", date="2026-03-31", standard=True, score=87.5),
        SheetRow(folder / "b.csv", "舞者", date="2026-04-14"),
    )


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(",", ";").replace("87.5", "87,5").encode(),
        CLEAN.replace(",", " , ").encode(),
        ("Autumn term, class 2\n\n" + CLEAN.replace("\nb", "\n,,,,\n\nb")).encode(),
        CLEAN.replace("file,dancer", "FILE,Dancer").replace("yes", "TRUE").encode(),
        CLEAN.replace("2026-03-31", "31/03/2026").replace("2026-04-14", "2026年4月14日").encode(),
    ],
    ids=["clean", "bom", "unicode-text", "crlf", "cr", "semicolons", "spaces", "title", "case", "dates"],
)
def test_the_usual_ways_of_saving_give_the_same_rows(tmp_path, content):
    (tmp_path / "takes.csv").write_bytes(content)
    assert read_sheet(tmp_path / "takes.csv").rows == expected(tmp_path)


def test_a_workbook_reads_like_csv(tmp_path):
    workbook = openpyxl.Workbook()
    page = workbook.create_sheet("Takes")
    page.append(["Autumn term"])
    page.append(["File", "Dancer", "Date", "Standard", "Score"])
    page.append(["a.csv", "踊り手", datetime.datetime(2026, 3, 31), True, 87.5])
    page.append(["b.csv", "舞者", datetime.date(2026, 4, 14)])
    workbook.save(tmp_path / "takes.xlsx")
    assert read_sheet(tmp_path / "takes.xlsx").rows == expected(tmp_path)


def test_a_legacy_encoding_is_asked_for_and_never_guessed(tmp_path):
    (tmp_path / "takes.csv").write_bytes(CLEAN.encode("cp932"))
    with pytest.raises(Refusal, match="encoding"):
        read_sheet(tmp_path / "takes.csv")
    assert read_sheet(tmp_path / "takes.csv", "cp932").rows == expected(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("takes.csv", "name,score\nx,1", "no column is headed 'file'"),
        ("takes.csv", "file,score,Score\na.csv,1,2", "two columns"),
        ("takes.xlsx", "file\na.csv", "not an Excel workbook"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_cause(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(Refusal, match=words):
        read_sheet(tmp_path / name)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (["01/02/2026", "1 Feb 2026", "week 3"], ["01/02/2026", "2026-02-01", "week 3"]),
        (["01/02/2026", "31/03/2026", "46112"], ["2026-02-01", "2026-03-31", "2026-03-31"]),
        (["1/2/26", "3/31/26"], ["2026-01-02", "2026-03-31"]),
        (["26/09/07", "26/11/02", "31/03/2026"], ["26/09/07", "26/11/02", "2026-03-31"]),
        (["26年9月7日", "99/09/07", "?", "3"], ["2026-09-07", "1999-09-07", "?", "3"]),
    ],
)
def test_a_date_is_read_by_its_column_and_left_as_typed_when_in_doubt(typed, read):
    assert list(iso_dates(typed).values()) == read


@given(st.text("=+-@'\",;ab 舞", min_size=1).map(str.strip))
def test_any_name_survives_writing_and_is_never_a_formula(tmp_path_factory, name):
    path = tmp_path_factory.mktemp("sheet") / "takes.csv"
    path.write_bytes(spreadsheet_bytes([["dancer", "file"], [name, "a.csv"]]))
    assert read_sheet(path).rows[0].dancer == name
    assert path.read_text("utf-8-sig").split("\n")[1].removeprefix('"')[0] not in "=+-@"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("file,experience\na.csv,lots", "cell B2: 'lots' is not a usable experience"),
        ("file;score\na.csv;1,234", "thousands or decimals"),
        ("file,score\na.csv,87,5", "row 2: it has more cells"),
        ("Title\n\nfile,,standard\na.csv,,maybe", "cell C4: 'maybe'"),
        ("file,read_units\na.csv,furlongs", "no unit called"),
        ("file,body\na.csv,1.5", "whole number"),
        ("file,score\na.csv,#REF!", "cell B2: '#REF!' is not a usable score"),
        ("file,Rater 1\na.csv,good", "cell B2: 'good'"),
    ],
)
def test_a_bad_cell_is_named_and_costs_only_its_own_take(tmp_path, text, words):
    (tmp_path / "takes.csv").write_text(f"{text}\nb.csv")
    bad, good = (sheet := read_sheet(tmp_path / "takes.csv")).rows
    assert (words in bad.problem, good.problem) == (True, "")
    assert [words in sheet.problems()[0], "b.csv, which is not there" in sheet.problems()[1]] == [True, True]
    with pytest.raises(Refusal, match=words):
        bad.load()


def test_headings_may_be_written_as_words_and_the_average_of_no_marks_is_no_grade(tmp_path):
    (tmp_path / "takes.csv").write_text("File,Music Start,read-mirror,Rater-A,Score\na.csv,1.25,yes,#DIV/0!,#DIV/0!")
    (row,) = (sheet := read_sheet(tmp_path / "takes.csv")).rows
    assert (row.music_start, row.reading.mirror, row.ratings, row.grade) == (1.25, True, {}, "")
    assert (row.problem, sheet.unused) == ("", ())


def test_a_row_with_no_file_and_a_heading_with_no_meaning_are_mentioned(tmp_path):
    (tmp_path / "takes.csv").write_text("file,Student,Grade,level\n,Absent,,\na.csv,A,80,beginner")
    sheet = read_sheet(tmp_path / "takes.csv")
    assert ("row 2: it names no recording" in sheet.notes[0], sheet.rows[0].problem) == (True, "")
    assert "not used: Student, Grade, level." in sheet.unused_note()[0]


@pytest.mark.parametrize(
    ("cell", "score"), [("B+", None), ("8/10", None), ("7 8", None), ("優", None), ("85 %", 85), ("-2,5", -2.5)]
)
def test_a_grade_is_a_number_or_the_teachers_own_words(tmp_path, cell, score):
    (tmp_path / "takes.csv").write_text(f"file;score\na.csv;{cell}", "utf-8")
    (row,) = read_sheet(tmp_path / "takes.csv").rows
    assert (row.score, row.worded_grade, row.problem) == (score, cell if score is None else "", "")


@pytest.mark.parametrize("last", ["private", '"private, too"', 'private 5"'])
def test_an_unclosed_quote_drops_nobody_and_moves_no_note(tmp_path, last):
    (tmp_path / "takes.csv").write_text(f'file,note,dancer\na.csv,"sink lower,A\nb.csv,fine,B\nc.csv,{last},C\n')
    sheet = read_sheet(tmp_path / "takes.csv")
    assert [(row.dancer, row.note[:7]) for row in sheet.rows] == [("A", '"sink l'), ("B", "fine"), ("C", "private")]
    assert ["row 2: a quote" in note for note in sheet.notes] == [True]


@settings(max_examples=200)
@example([';\n,"'], False)
@given(st.lists(st.text('a,"\n;', max_size=8).map(str.strip), min_size=1, max_size=3), st.booleans())
def test_notes_of_several_lines_read_back_whole(tmp_path_factory, notes, file_first):
    path, step = tmp_path_factory.mktemp("sheet") / "takes.csv", 1 if file_first else -1
    path.write_bytes(spreadsheet_bytes(row[::step] for row in [("file", "note"), *(("a.csv", note) for note in notes)]))
    assert [row.note for row in read_sheet(path).rows] == notes


def test_a_percentage_in_a_workbook_is_read_as_it_is_shown(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["file", "score"])
    for row, (value, shown) in enumerate([(0.85, "0%"), (0.575, "0.0%"), (85, '0"%"'), (0.85, "0.00")], 2):
        workbook.active.append(["a.csv", value])
        workbook.active.cell(row, 2).number_format = shown
    workbook.save(tmp_path / "takes.xlsx")
    assert [row.score for row in read_sheet(tmp_path / "takes.xlsx").rows] == [85, 57.5, 85, 0.85]


def test_far_off_formatted_cells_cost_little(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["file"])
    workbook.active.append(["a.csv"])
    for row in (*range(1, 1000), 100_000):
        workbook.active.cell(row, 16384).number_format = "0%"
    workbook.save(tmp_path / "takes.xlsx")
    tracemalloc.start()
    began, rows = time.process_time(), read_sheet(tmp_path / "takes.xlsx").rows
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(rows), peak < 10 * 2**20, time.process_time() - began < 5) == (1, True, True)


def test_a_row_keeps_its_reading_settings_under_those_given_now(tmp_path):
    reading = ReadOptions("kinect-v2", "mm", "-y", 12.5, True, False, "cp932", 2, level=False)
    cells = SheetRow(tmp_path / "a.csv", reading=reading).cells(lambda path: path.name)
    (tmp_path / "takes.csv").write_bytes(spreadsheet_bytes([list(cells), list(cells.values())]))
    (row,) = read_sheet(tmp_path / "takes.csv").rows
    assert (row.options(), row.options(ReadOptions(fps=60))) == (reading, replace(reading, fps=60))
    assert replace(row, original=row.file).options() == ReadOptions(clean=False)
