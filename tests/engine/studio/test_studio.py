import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.classroom.videos import VideoLog
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.compare.template import Music, SourceTake, Template
from choreoscope.engine.errors import Refusal
from choreoscope.engine.jobs.erasure import erase_dancer
from choreoscope.engine.jobs.intake import add_folder
from choreoscope.engine.jobs.sample import add_starter_library
from choreoscope.engine.jobs.styles import studio_styles
from choreoscope.engine.studio.library import export_standard
from choreoscope.engine.studio.names import distinct_names, guess_labels
from choreoscope.engine.studio.studio import Studio
from support import CRANE, HORSE, danced, recorded, standard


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
    problems = []
    added = add_folder(studio, lesson, problems.append)
    assert (added, [problem.split(":")[0] for problem in problems]) == ([], ["notes.txt"])
    assert [(row.dancer, row.action, row.date) for row in studio.rows()] == [(d, "crane", "2026-09-14") for d in "AABC"]
    assert studio.rows()[0].file.read_bytes() == (lesson / "2026-09-14" / "A_crane_1.csv").read_bytes()


def test_a_sheet_in_the_folder_gives_the_labels_and_its_own_columns_are_kept(tmp_path, lesson):
    (lesson / "takes.csv").write_text("file,dancer,score,shoes\n2026-09-14/B_crane_1.csv,Z,71.5,red\n")
    studio = Studio(tmp_path / "other")
    add_folder(studio, lesson)
    studio.label("recordings/B_crane_1.csv", standard=True)
    row = studio.rows()[2]
    assert (row.dancer, row.score, row.standard, row.others) == ("Z", 71.5, True, {"shoes": "red"})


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


def test_deleting_a_dancer_removes_what_came_from_them_and_names_the_rest(studio, lesson):
    takes = [danced(CRANE, dancer=number) for number in range(2)]
    for name, dancers in (("Solo", ["A", "A"]), ("Mixed", ["A", "B"]), ("Others", ["B", "C"])):
        studio.library.add(make_template(takes, name, [SourceTake("take", dancer) for dancer in dancers]))
    for path in (studio.roster, studio.network, studio.videos / "a.mp4", studio.videos / "b.mp4", studio.report / "x"):
        path.parent.mkdir(exist_ok=True)
        path.write_text("made")
    studio.set_learned_from(studio.roster, "ABC")
    studio.set_learned_from(studio.network, "B")
    for name in "AB":
        VideoLog(studio.videos).add(f"{name.lower()}.mp4", "", [name])
    studio_styles(studio)

    assert erase_dancer(studio, "A").to_rebuild == ["Mixed"]
    left = {path.name for path in studio.folder.rglob("[!.]*.*")} - {"takes.csv", "studio.json", "videos.json"}
    assert left == {"B_crane_1.csv", "C_crane_1.csv", "Mixed.standard", "Others.standard", "network.model", "b.mp4"}
    assert [row.dancer for row in studio.rows()] == ["B", "C"]
    assert (lesson / "2026-09-14" / "A_crane_1.csv").exists()


def test_a_recording_outside_the_studio_is_never_deleted(tmp_path):
    outside, studio = recorded(tmp_path / "outside.csv", CRANE), Studio(tmp_path / "studio")
    studio.folder.mkdir()
    studio.sheet.write_text("file\nrecordings/../../outside.csv\nrecordings\n")
    studio.remove([studio.key(row.file) for row in studio.rows()])
    assert (studio.rows(), outside.exists()) == ([], True)
