import shutil
import subprocess
import sys
import unicodedata
from dataclasses import replace
from pathlib import PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.compare.template import Music, Template
from choreoscope.engine.errors import Refusal
from choreoscope.engine.jobs.intake import add_folder
from choreoscope.engine.jobs.sample import add_starter_library
from choreoscope.engine.jobs.standards import export_standard
from choreoscope.engine.studio.names import distinct_names, guess_labels
from choreoscope.engine.studio.studio import Studio
from support import CRANE, HORSE, recorded, standard


@pytest.fixture
def lesson(tmp_path):
    for number, name in enumerate(["A_crane_1", "A_crane_2", "B_crane_1", "C_crane_1"]):
        recorded(tmp_path / "lesson" / "2026-09-14" / f"{name}.csv", CRANE, dancer=ord(name[0]), seed=number)
    return tmp_path / "lesson"


@pytest.fixture
def studio(tmp_path, lesson):
    studio = Studio(tmp_path / "studio")
    add_folder(studio, lesson)
    return studio


@pytest.mark.parametrize(
    ("path", "labels"),
    [
        ("A_horse-stance_2026-09-14_take2.csv", ("A", HORSE, "2026-09-14", False)),
        ("20260914/踊り手/HorseStance (3).txt", ("踊り手", HORSE, "2026-09-14", False)),
        ("Teacher - salsa.bvh", ("Teacher", "salsa", "", True)),
        ("Lesson 1/A_horse stance 2.csv", ("A", HORSE, "", False)),
        ("Monday/A_wave_2026-09-14_10-31-05.csv", ("A", "wave", "2026-09-14", False)),
        ("A/wave 2.csv", ("A", "wave", "", False)),
        ("01_wave.csv", ("01", "wave", "", False)),
        ("00017.csv", ("", "", "", False)),
    ],
)
def test_labels_are_read_from_names(path, labels):
    row = guess_labels(path, PurePath(path), [HORSE])
    assert (row.dancer, row.action, row.date, row.standard) == labels


@given(st.lists(st.text("aA./\\:<> 舞", max_size=4) | st.sampled_from(["..", "CON", "x" * 400]), unique=True))
def test_any_names_become_distinct_plain_file_names(names):
    files = distinct_names(names).values()
    assert len({file.casefold() for file in files}) == len(names)
    assert all(
        0 < len(file) < 140 and not set(file) & set("/\\:<>") and file[0] != "." and file != "CON" for file in files
    )


def test_a_folder_is_copied_in_once_and_bad_files_are_listed(studio, lesson):
    (lesson / "notes.txt").write_text("Bring shoes")
    added, refused = add_folder(studio, lesson)
    assert (added, [problem.split(":")[0] for problem in refused.values()]) == ([], ["notes.txt"])
    assert [(row.dancer, row.action, row.date) for row in studio.rows()] == [(d, "crane", "2026-09-14") for d in "AABC"]
    assert studio.rows()[0].file.read_bytes() == (lesson / "2026-09-14" / "A_crane_1.csv").read_bytes()


def test_a_sheet_in_the_folder_gives_the_labels_and_its_own_columns_are_kept(tmp_path, lesson):
    (lesson / "takes.csv").write_text("file,dancer,score,shoes\n2026-09-14/B_crane_1.csv,Z,71.5,red\n")
    studio = Studio(tmp_path / "other")
    add_folder(studio, lesson)
    studio.label("recordings/B_crane_1.csv", standard=True)
    row = studio.rows()[2]
    assert (row.dancer, row.score, row.standard, row.others) == ("Z", 71.5, True, {"shoes": "red"})


def test_a_name_that_is_already_in_another_class_is_pointed_out_once(tmp_path):
    studio, notes = Studio(tmp_path / "studio"), []
    for seed, class_name in enumerate(["3A", "3B", "3b"]):
        for number, name in enumerate(["Mei", "Teacher", f"Only{seed}"]):
            recorded(tmp_path / str(seed) / f"{name}_crane.csv", CRANE, dancer=number, seed=seed)
        add_folder(studio, tmp_path / str(seed), note=notes.append, class_name=class_name)
    assert [each.split(".")[0] for each in notes] == ["Another class already has Mei"]


def test_a_moved_studio_still_finds_its_recordings(studio, tmp_path):
    moved = Studio(shutil.move(studio.folder, tmp_path / "移動 した"))
    assert [row.file.exists() for row in moved.rows()] == [True] * 4


def test_two_processes_lose_none_of_each_others_changes(studio):
    code = """import sys, pathlib, dataclasses
from choreoscope.engine.studio.studio import Studio
for _ in range(25):
    with Studio(pathlib.Path(sys.argv[1])).editing() as rows:
        rows[0] = dataclasses.replace(rows[0], score=(rows[0].score or 0) + 1)"""
    writers = [subprocess.Popen([sys.executable, "-P", "-c", code, studio.folder]) for _ in range(2)]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert studio.rows()[0].score == 50


def test_standards_are_added_renamed_and_shared(studio, tmp_path):
    library, template = (
        studio.library,
        replace(standard(CRANE), take=replace(standard(CRANE).take, layout=""), music=Music("tune.ogg", b"notes", 1.5)),
    )
    path = library.add(template)
    with pytest.raises(Refusal, match="already has"):
        library.add(replace(template, name="crane STANCE"))
    path = library.update(path, replace(template, name="../鶴"))
    assert (path.parent, [each.name for each in library.templates()]) == (library.folder, ["../鶴"])
    export_standard(path, tmp_path / "gift.standard")
    gift = Template.unpack(tmp_path / "gift.standard")
    assert (gift.phrases, gift.beat, gift.music.content, gift.sources) == (
        template.phrases,
        template.beat,
        b"notes",
        (),
    )


def test_a_deleted_starter_standard_stays_deleted(studio):
    add_starter_library(studio)
    studio.library.find(CRANE).unlink()
    add_starter_library(studio)
    assert len(studio.library.templates()) == 5


def test_a_recording_outside_the_studio_is_never_deleted(tmp_path):
    outside, studio = recorded(tmp_path / "outside.csv", CRANE), Studio(tmp_path / "studio")
    studio.folder.mkdir()
    studio.sheet.write_text("file\nrecordings/../../outside.csv\nrecordings\n")
    studio.remove([studio.key(row.file) for row in studio.rows()])
    assert (studio.rows(), outside.exists()) == ([], True)


def test_two_folders_added_at_once_keep_each_recording_under_its_own_dancer(tmp_path):
    studio = Studio(tmp_path / "studio")
    for number, dancer in enumerate("AB"):
        for seed in range(3):
            recorded(tmp_path / dancer / f"take {seed}.csv", CRANE, dancer=number, seed=seed)
        (tmp_path / dancer / "takes.csv").write_text(
            "file,dancer\n" + "".join(f"take {n}.csv,{dancer}\n" for n in range(3))
        )

    def meanwhile(share, text):
        if share > 0.5:  # The first has copied files whose names the second wants too.
            add_folder(studio, tmp_path / "B")
            add_folder(studio, tmp_path / "A")

    add_folder(studio, tmp_path / "A", progress=meanwhile)
    for dancer in "AB":
        held = sorted(row.file.read_bytes() for row in studio.rows() if row.dancer == dancer)
        assert held == sorted(path.read_bytes() for path in (tmp_path / dancer).glob("take *"))
    assert len(list(studio.recordings.iterdir())) == 6


def test_a_folders_sheet_finds_decomposed_names_and_says_what_is_missing_or_unused(tmp_path):
    recorded(tmp_path / "in" / unicodedata.normalize("NFD", "Zoë.csv"), CRANE)
    recorded(tmp_path / "in" / "bad.csv", HORSE)
    sheet = "file,dancer,Grade,standard\nZoë.csv,Zoë Lee,80,\ngone.csv,B,,\nbad.csv,C,,maybe\n"
    (tmp_path / "in" / "takes.csv").write_text(sheet, "utf-8")
    notes = []
    added, refused = add_folder(Studio(tmp_path / "studio"), tmp_path / "in", note=notes.append)
    assert [(row.dancer, row.others) for row in added] == [("Zoë Lee", {"Grade": "80"})]
    assert ([path.name for path in refused], "cell D4" in refused[tmp_path / "in" / "bad.csv"]) == (
        ["gone.csv", "bad.csv"],
        True,
    )
    assert ["not used: Grade." in note for note in notes] == [True]


def test_a_new_recording_never_takes_the_name_of_a_row_whose_file_is_missing(studio, tmp_path):
    (missing := studio.rows()[2].file).unlink()
    recorded(tmp_path / "later" / missing.name, HORSE)
    assert add_folder(studio, tmp_path / "later")[0][0].file.name == "B_crane_1 2.csv"


def test_an_edit_changes_its_own_cell_and_keeps_all_else_in_the_sheet(tmp_path):
    studio, header = Studio(tmp_path), "File,dancer,action,date,standard,score,note,empty,,shoes"
    lines = ["Autumn term", "", header, "a.csv,A,,31/03/2026,X,85%,,,left,red", ",,,,,,,,,", "b.csv,B,,,maybe,B+,,,,"]
    lines += [",Absent,,,,,,,,", "c.csv,C,,,,87,,,,,5"]
    studio.sheet.write_text("\n".join(lines))
    studio.label("a.csv", action="Bow")
    ids = [row.take_id for row in studio.rows()]
    lines[2:] = [
        f"{header},choreoscope_id",
        f"{lines[3].replace(',,31', ',Bow,31')},{ids[0]}",
        f"{lines[4]},",
        f"{lines[5]},{ids[1]}",
        f"{lines[6]},",
        f"c.csv,C,,,,87,,,,,{ids[2]},5",
    ]
    assert studio.sheet.read_text("utf-8-sig").splitlines() == lines
    assert [bool(row.problem) for row in studio.rows()] == [False, True, True]


def test_a_recording_that_two_rows_share_goes_with_the_last_of_them(studio):
    with studio.editing() as rows:
        rows.append(replace(rows[0], dancer="Partner", take_id=""))
    first, *_, last = studio.rows()
    studio.remove([first.take_id])
    assert (studio.rows()[-1].take_id, last.file.exists()) == (last.take_id, True)
    studio.remove([last.take_id])
    assert not last.file.exists()


@pytest.mark.parametrize("harm", ["damaged", "conflict"])
def test_a_damaged_or_conflicted_standard_stops_the_report_and_is_named(studio, cli, tmp_path, harm):
    own = replace(standard(CRANE), take=replace(standard(CRANE).take, layout=""))
    path = studio.library.add(replace(own, name="crane"))
    studio.library.add(replace(standard(HORSE), take=replace(standard(HORSE).take, layout="")))
    shutil.copy(path, copy := path.with_stem("crane (conflicted copy)"))
    assert len(studio.library.templates()) == 2
    if harm == "damaged":
        copy.unlink()
        path.write_bytes(b"PK")
    else:
        studio.library.update(copy, replace(own, name="crane", strictness="strict"))
    done = cli("report", studio.sheet, "--to", studio.library.folder, "--out", tmp_path / "out")
    assert (done.status, "crane.standard" in done.err, (tmp_path / "out").exists()) == (1, True, False)
