import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.errors import Refusal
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
        ("takes.csv", "file,score\na.csv,good", "row 2: 'good' is not a usable score"),
        ("takes.csv", "file;score\na.csv;1,234", "thousands or decimals"),
        ("takes.csv", "file,score\na.csv,87,5", "row 2: it has more cells"),
        ("takes.csv", "file,standard\na.csv,maybe", "yes or no"),
        ("takes.csv", "file,dancer\n,x", "not a usable file"),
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
