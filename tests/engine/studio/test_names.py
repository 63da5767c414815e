"""Dates and classes, as they come from the names of files and from the teacher."""

import datetime
import os
from pathlib import Path, PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.formats import load_take
from choreoscope.engine.formats.sheet import SheetRow
from choreoscope.engine.jobs.keeping import keep_take
from choreoscope.engine.studio.class_list import in_class
from choreoscope.engine.studio.name_dates import find_date, typed_date
from choreoscope.engine.studio.names import guess_labels
from choreoscope.engine.studio.studio import Studio
from support import CRANE, recorded


def labels(folder, name, written="2026-09-14"):
    (path := folder / name).parent.mkdir(exist_ok=True)
    path.touch()
    os.utime(path, (datetime.datetime.fromisoformat(f"{written}T12").timestamp(),) * 2)
    row = guess_labels(path, PurePath(name), [])
    return row.dancer, row.action, row.date


@pytest.mark.parametrize(
    "date",
    [
        *("12 Sep", "Sep 12", "12Sep", "sept 12th", "12th September 2026", "Sep. 12, 2026", "12-Sep-26", "12_SEP"),
        *("12.9.2026", "9-12-2026", "12_09_2026", "12.9.26", "2026.9.12", "9月12日", "2026年9月12日", "(12 Sep)"),
        *("2_Sep 12", "take 2 Sep 12", "12 Sep 2"),
    ],
)
def test_a_date_is_read_however_it_is_spelt(tmp_path, date):
    for name in (f"Amy Chan_wave_{date}.csv", f"{date} - Amy Chan - wave.csv", f"{date}/Amy Chan_wave.csv"):
        assert labels(tmp_path, name) == ("Amy Chan", "wave", "2026-09-12"), name


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("May_2_wave.csv", ("May", "wave", "")),
        ("Chan May 2_wave.csv", ("Chan May 2", "wave", "")),
        ("May_wave_12 May.csv", ("May", "wave", "2026-05-12")),
        ("Marco 2_wave.csv", ("Marco 2", "wave", "")),
        ("Omar_12_wave.csv", ("Omar", "wave", "")),
        ("A_wave_20 Dec.csv", ("A", "wave", "2025-12-20")),
        ("A_wave_3.4.2026.csv", ("A", "wave", "3.4.2026")),
        ("A_wave_31 Sep.csv", ("A", "wave 31 Sep", "")),
    ],
)
def test_a_name_is_no_month_and_a_doubtful_date_is_not_guessed(tmp_path, name, expected):
    assert labels(tmp_path, name) == expected


@given(st.dates(datetime.date(2020, 1, 1), datetime.date(2026, 1, 1)), st.integers(0, 360))
def test_a_date_without_a_year_is_found_within_a_year_of_its_file(day, days_later):
    found = find_date(f"A_wave_{day.day} {day:%b}", day + datetime.timedelta(days_later))
    assert found.date == day.isoformat()


def test_a_typed_date_needs_no_year_but_is_never_guessed():
    today = datetime.date.today()
    assert typed_date(f"{today.day} {today:%b}") == today.isoformat()
    assert [typed_date(text) for text in ("1.2.2026", "week 3", "31/3/2026")] == ["1.2.2026", "week 3", "2026-03-31"]


def test_a_kept_import_is_labelled_from_its_name_unless_the_teacher_has_said(tmp_path):
    studio = Studio(tmp_path / "studio")
    named, plain = (load_take(recorded(tmp_path / name, CRANE)) for name in ("Amy_wings_12 Sep 2026.csv", "clip.csv"))
    for take, dancer in ((named, ""), (named, "Ben"), (plain, "")):
        keep_take(studio, take, SheetRow(Path(), dancer))
    assert [(row.dancer, row.action, row.date) for row in studio.rows()] == [
        ("Amy", "wings", "2026-09-12"),
        ("Ben", "wings", "2026-09-12"),
        ("", "", ""),
    ]


def test_classes_keep_their_own_takes_and_share_the_starred_ones(cli, tmp_path):
    for seed, name in enumerate(("one/Amy", "one/Teacher", "two/Ben")):
        recorded(tmp_path / f"{name}_wings.csv", CRANE, seed=seed)
    for folder, class_name in (("one", "3A"), ("two", "3B")):
        assert cli("studio", "add", tmp_path / "studio", tmp_path / folder, "--class", class_name).status == 0
    rows = Studio(tmp_path / "studio").rows()
    listed = {name: [row.dancer for row in rows if in_class(row, name)] for name in ("3A", "3b", "")}
    assert listed == {"3A": ["Amy", "Teacher"], "3b": ["Teacher", "Ben"], "": ["Amy", "Teacher", "Ben"]}
