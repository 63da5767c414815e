"""Erasing a dancer leaves nothing of theirs, and everything of the others'."""

import csv
import json
import random
import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from participants import take_part

from choreoscope.engine.classroom.results import assess_class, class_videos
from choreoscope.engine.classroom.videos import VideoLog
from choreoscope.engine.compare.template import Place, Template
from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import ReadOptions
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.jobs.classroom import class_report
from choreoscope.engine.jobs.erasure import erase_dancer, plan_erasure
from choreoscope.engine.jobs.identity import enrol_dancers, identify_takes
from choreoscope.engine.jobs.intake import add_folder
from choreoscope.engine.jobs.people import dancers_of, rename_dancer, update_trial_names
from choreoscope.engine.jobs.revising import restore_original, trim_take
from choreoscope.engine.jobs.standards import add_standard
from choreoscope.engine.jobs.takes import LabelledTake
from choreoscope.engine.jobs.trials import plan_from_sheet
from choreoscope.engine.ledger import Origin
from choreoscope.engine.motion.skeleton import JOINTS
from choreoscope.engine.studio.studio import Studio
from choreoscope.engine.trials.folder import Trial
from choreoscope.engine.trials.protocol import Protocol
from support import CRANE, danced

STORED = Path(__file__).parents[2] / "stored"
PROTOCOL = Protocol(rounds=1, conditions=("single",), points=(1,))
NAMES = ["Quill", "Xanthe", "Zephyr", "Wren", "Yusra", "Vesper"]


@cache
def short_take(number):
    return danced(CRANE, dancer=number, seed=number, fps=15).trimmed(1, 2.6)


def add(studio, dancer, number, name=None):
    """Add a take from a folder of its own, and return its row."""
    folder, name = studio.folder.parent / f"lesson {number}", name or f"{dancer.lower()}.csv"
    write_take(short_take(number), folder / name)
    (folder / "takes.csv").write_text(f"file,dancer,action\n{name},{dancer},Wings\n")
    (row,), _ = add_folder(studio, folder)
    return row


def standard_from(studio, name, rows):
    takes = [LabelledTake(row, row.dancer, row.action, row.take_id) for row in rows]
    return studio.library.find(add_standard(studio, takes, name, None, {}, True).name)


def planned(studio, name="trial"):
    plan_from_sheet(studio.sheet, trial := Trial(studio.trials / name), PROTOCOL, seed=1)
    return trial


def holding(studio, *words):
    """The files whose name or contents have any of these words."""
    files = (path for path in studio.folder.rglob("*") if path.is_file())
    found = (p for p in files if any(w.lower().encode() in (p.name.encode() + p.read_bytes()).lower() for w in words))
    return sorted(map(studio.key, found))


@contextmanager
def by_hand(studio, in_workbook):
    """Yield the cells below the header, to change as a teacher does in the workbook or in takes.csv itself."""
    if in_workbook:
        workbook = openpyxl.load_workbook(path := studio.sheet_to_edit())
        header, *lines = ([cell or "" for cell in row] for row in workbook.active.values)
    else:
        header, *lines = csv.reader(studio.sheet.read_text("utf-8-sig").splitlines())
    yield lines
    if in_workbook:
        for row, line in enumerate(lines, 2):
            for column, value in enumerate(line, 1):
                workbook.active.cell(row, column).value = value or None
        workbook.save(path)
    else:
        with studio.sheet.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *lines])


def sort_some_columns(lines, arrange):
    """Reorder the columns before the id, and leave the rest."""
    arrange(sorted_cells := [line[:7] for line in lines])
    for line, cells in zip(lines, sorted_cells, strict=True):
        line[:7] = cells


@pytest.fixture
def studio(tmp_path):
    studio = Studio(tmp_path / "studio")
    for number, dancer in enumerate(NAMES[:3] * 2):
        add(studio, dancer, number)
    return studio


@dataclass(eq=False)
class Dancer:
    """What a test knows to be one person's, without asking the studio."""

    names: list[str]
    takes: list[str] = field(default_factory=list)
    recordings: set[Path] = field(default_factory=set)
    codes: list[tuple[Trial, str]] = field(default_factory=list)


class Term:
    """A teacher who does things at random, beside a record of whose everything is."""

    def __init__(self, folder, seed):
        self.studio, self.random, self.count = Studio(folder / "studio"), random.Random(seed), 0
        self.dancers, self.made, self.standards = [], {}, {}

    def owner(self, row):
        return next(each for each in self.dancers if row.take_id in each.takes)

    def called(self, name):
        return next((each for each in self.dancers if each.names[-1] == name), None)

    def some_row(self):
        return self.random.choice(self.studio.rows())

    def add(self):
        name, self.count = self.random.choice(NAMES), self.count + 1
        if not (dancer := self.called(name)):
            self.dancers.append(dancer := Dancer([name]))
        row = add(self.studio, name, self.count, self.random.choice([None, "take.csv"]))
        dancer.takes.append(row.take_id)
        dancer.recordings.add(row.file)

    def rename(self):
        dancer, name = self.random.choice(self.dancers), self.random.choice(NAMES)
        if (namesake := self.called(name)) is dancer:
            return
        rows = [row for row in self.studio.rows() if row.take_id in dancer.takes]
        if namesake or not rows or not all(row.dancer for row in rows) or self.random.random() < 0.4:
            assert rename_dancer(self.studio, dancer.names[-1], name, merge=True) == bool(namesake)
        else:
            for row in rows:  # As it is typed in the sidebar, one take at a time.
                self.studio.label(row.take_id, dancer=name)
        dancer.names.append(name)
        if namesake:
            self.dancers.remove(namesake)
            dancer.names[:0], dancer.recordings = namesake.names, dancer.recordings | namesake.recordings
            dancer.takes, dancer.codes = dancer.takes + namesake.takes, dancer.codes + namesake.codes

    def trim(self):
        row, before = self.some_row(), set(self.studio.recordings.iterdir())
        if (take := row.load()).seconds > 1.2:
            trim_take(take, 0.1, 9, self.studio, self.studio.key(row.file))
            self.owner(row).recordings |= set(self.studio.recordings.iterdir()) - before

    def delete_take(self):
        self.studio.remove([(row := self.some_row()).take_id])
        self.owner(row).recordings = set(filter(Path.exists, self.owner(row).recordings))

    def by_hand(self):
        return by_hand(self.studio, self.random.random() < 0.5)

    def sort(self):
        before = {row.file: row.take_id for row in self.studio.rows()}
        with self.by_hand() as lines:
            sort_some_columns(lines, self.random.shuffle)
        assert {row.file: row.take_id for row in self.studio.rows()} == before

    def retype(self):
        """Type somebody's new recording over a row, and leave its other cells."""
        row, dancer, self.count = self.some_row(), self.random.choice(self.dancers), self.count + 1
        write_take(short_take(self.count), file := self.studio.recordings / f"new {self.count}.csv")
        with self.by_hand() as lines:
            lines[row.line][:2] = self.studio.key(file), dancer.names[-1]
        new = next(each for each in self.studio.rows() if each.file == file)
        assert all(new.take_id not in each.takes for each in self.dancers)
        dancer.takes.append(new.take_id)
        dancer.recordings.add(file)

    def rename_file(self):
        row, self.count = self.some_row(), self.count + 1
        file = row.file.rename(self.studio.recordings / f"renamed {self.count}.csv")
        with self.by_hand() as lines:
            lines[row.line][0] = self.studio.key(file)
        assert self.studio.rows()[row.line].take_id == row.take_id
        self.owner(row).recordings ^= {row.file, file}

    def blank(self):
        dancer = self.owner(self.some_row())
        with self.by_hand() as lines:
            for line in lines:
                line[1] = "" if line[1] == dancer.names[-1] else line[1]

    def copy(self):
        row, self.count = self.some_row(), self.count + 1
        (folder := self.studio.folder / self.random.choice(["recordings", "show"])).mkdir(exist_ok=True)
        self.owner(row).recordings.add(Path(shutil.copy(row.file, folder / f"copy {self.count}.csv")))

    def standard(self):
        row = self.some_row()
        self.standards[standard_from(self.studio, f"Standard {self.count}", [row])] = row.take_id

    def train(self):
        out = self.random.choice([self.studio.roster, self.studio.folder / "other" / "mine.roster"])
        enrol_dancers(self.studio.sheet, out, overwrite=True)
        self.made[out] = {row.take_id for row in self.studio.rows() if row.dancer}

    def plan(self):
        self.count += 1
        trial = planned(self.studio, str(self.count))
        for code, participant in trial.plan().dancers.items():
            self.called(participant.name).codes.append((trial, code))
            trial.answers_folder(code).mkdir(parents=True)

    def erase(self):
        self.dancers.remove(dancer := self.random.choice(self.dancers))
        others = [row for row in self.studio.rows() if row.take_id not in dancer.takes]
        kept = {path: path.read_bytes() for each in self.dancers for path in each.recordings}
        gone = [path for path, takes in self.made.items() if takes & set(dancer.takes)]
        gone += [path for path, take in self.standards.items() if take in dancer.takes]
        kept |= {path: path.read_bytes() for path in (*self.made, *self.standards) if path not in gone}
        erase_dancer(self.studio, dancer.names[-1])

        assert (self.studio.rows(), {path: path.read_bytes() for path in kept}) == (others, kept)
        assert not any(map(Path.exists, [*gone, *dancer.recordings]))
        own_names = set(dancer.names) - {name for each in self.dancers for name in each.names}
        assert holding(self.studio, *own_names, *dancer.takes) == []
        for each in (dancer, *self.dancers):
            for trial, code in each.codes:
                plan = trial.plan()
                figures = [key for key, stimulus in plan.stimuli.items() if stimulus.dancer == code]
                found = code in plan.dancers, trial.answers_folder(code).exists(), bool(figures)
                assert found == (each is not dancer,) * 3
                assert {path.stem for path in trial.folder.glob("stimuli/*")} == set(plan.stimuli)
        for path in gone:
            self.made.pop(path, None), self.standards.pop(path, None)

    def step(self):
        rows = self.studio.rows()
        named = len({row.dancer for row in rows} - {""})
        steps = [self.add] * 3 + [self.rename, self.rename, self.erase] * bool(self.dancers)
        steps += [self.trim, self.trim, self.delete_take, self.standard] * bool(rows)
        steps += [self.sort, self.retype, self.rename_file, self.blank, self.copy] * bool(rows)
        self.random.choice(steps + [self.train, self.plan] * (named > 1))()


@pytest.mark.parametrize("seed", range(6))
def test_after_any_term_erasing_takes_all_of_one_person_and_nothing_of_the_others(tmp_path, seed):
    term = Term(tmp_path, seed)
    for step in [term.add] * 3 + [term.step] * 28:
        step()
        assert dancers_of(term.studio) == sorted(each.names[-1] for each in term.dancers)
    while term.dancers:
        term.erase()
    assert holding(term.studio, *NAMES) == []


def test_a_network_goes_with_anybody_whom_it_learned_from_and_stays_for_the_rest(studio, cli):
    pytest.importorskip("torch")
    first, second, *_ = studio.rows()
    studio.label(first.take_id, standard=True)
    model = studio.folder / "mine"
    assert cli("train", studio.sheet, "--out", model, "--effort", 0.01).status == 0
    copy = Path(shutil.copy(model, studio.folder / "mine (conflicted copy)"))
    erase_dancer(studio, second.dancer)
    assert model.exists()
    rename_dancer(studio, first.dancer, "Renamed")
    erase_dancer(studio, "Renamed")
    assert (model.exists(), copy.exists()) == (False, False)


def test_a_renamed_dancer_has_the_new_name_in_trials_and_models_and_leaves_neither(studio):
    trial, take = planned(studio), studio.rows()[0].file
    enrol_dancers(studio.sheet, studio.roster)
    code = trial.plan().code_of("Quill")
    take_part(trial, code)
    take_part(trial, "Xanthe", words="That one was Quill.")
    studio.sheet.write_text(studio.sheet.read_text("utf-8").replace(",Quill,", ",Wren,"), "utf-8")
    update_trial_names(studio)
    assert (trial.plan().code_of("Wren"), identify_takes([take], studio.roster)[0].value.dancer) == (code, "Wren")
    erase_dancer(studio, "wren")
    assert holding(studio, "Quill", "Wren") == []
    assert trial.reasons(trial.plan().code_of("Xanthe")).words == f"That one was {code}."


def test_merging_needs_asking_and_changes_nothing_without(studio):
    before = studio.sheet.read_bytes()
    with pytest.raises(Refusal, match="already a dancer called Xanthe"):
        rename_dancer(studio, "Quill", "xanthe")
    assert studio.sheet.read_bytes() == before


def test_a_take_that_had_the_wrong_name_goes_with_its_real_dancer(studio):
    trial, (mistaken, *_) = planned(studio), studio.rows()
    solo, code = standard_from(studio, "Solo", [mistaken]), trial.plan().code_of("Quill")
    take_part(trial, code)
    studio.label(mistaken.take_id, dancer="Zephyr")
    erase_dancer(studio, "Zephyr")
    plan = trial.plan()
    assert (solo.exists(), [plan.dancers[each.dancer].name for each in plan.stimuli.values()]) == (False, ["Xanthe"])
    assert (len(trial.answers(code)), [row.dancer for row in studio.rows()]) == (1, ["Xanthe", "Quill", "Xanthe"])


def test_a_shared_standard_is_made_again_without_them_and_keeps_what_the_teacher_set(studio):
    rows = studio.rows()
    path = standard_from(studio, "Wings", rows[:2])
    set_by_teacher = {
        "strictness": "strict",
        "leniency": 0.75,
        "matches_grades": True,
        "unjudged": (Place("head", 0.2, 0.6),),
    }
    studio.library.update(path, replace(Template.unpack(path), **set_by_teacher))
    assert erase_dancer(studio, "Quill").remade == [path]
    remade, alone = Template.unpack(path), Template.unpack(standard_from(studio, "Alone", rows[1:2]))
    assert np.array_equal(remade.take.positions, alone.take.positions, equal_nan=True)
    assert (remade.strictness, remade.leniency, remade.unjudged[0][1:]) == (
        "strict",
        0.75,
        pytest.approx((0.2, 0.6), abs=0.25),
    )
    assert holding(studio, "Quill") == []


def test_a_shared_standard_that_cannot_be_made_again_is_named_and_goes_with_the_last_of_them(studio):
    path = standard_from(studio, "Wings", studio.rows()[:2])
    studio.remove([studio.rows()[1].take_id])
    assert ["Make it again" in each for each in erase_dancer(studio, "Quill").left] == [True]
    assert (holding(studio, "Quill"), erase_dancer(studio, "Xanthe").standards) == ([], [path])


def test_their_pages_and_videos_go_and_the_teachers_and_classmates_stay(studio):
    rows = studio.rows()
    own, others = (Template.unpack(standard_from(studio, row.dancer[0], [row])) for row in rows[:2])
    class_report(rows, [others], studio.report)
    (studio.report / "my marks.txt").write_text("Quill did well")
    videos = {
        each.name: each.origin for each in class_videos(assess_class(rows, [others], ReadOptions())[0], "feedback")
    }
    videos |= {
        f"{each.name} - demonstration.mp4": Origin(standards=[[each.sources[0].take_id]]) for each in (own, others)
    }
    studio.videos.mkdir()
    for name, origin in videos.items():
        (studio.videos / name).write_text(name)
        VideoLog(studio.videos).add(name, "", origin)
    (left,) = erase_dancer(studio, "Quill").left
    assert (holding(studio, "Quill"), "report/my marks.txt" in left) == (["report/my marks.txt"], True)
    assert sorted(path.stem for path in studio.report.rglob("*.html")) == ["Xanthe", "Zephyr"]
    assert sorted(path.stem[:6] for path in studio.videos.glob("*.mp4")) == ["X - de", "Xanthe", "Zephyr"]
    class_report(studio.rows(), [others], studio.report)


def test_what_commands_make_from_them_goes_or_is_named_if_it_is_outside(studio, cli, tmp_path):
    original, listed = tmp_path / "lesson 0" / "quill.csv", studio.rows()[3].file
    inside = [
        studio.library.folder / "From the original.standard",
        studio.folder / "a.standard",
        studio.folder / "b.csv",
    ]
    cli("standard", original, "--out", inside[0])
    cli("standard", listed, "--out", inside[1])
    cli("convert", listed, inside[2])
    cli("enrol", studio.sheet, "--out", outside := tmp_path / "class.model")
    assert all(map(Path.exists, inside))
    studio.remove(row.take_id for row in studio.rows() if row.dancer == "Quill")
    (left,) = erase_dancer(studio, "Quill").left
    assert (any(map(Path.exists, inside)), original.exists(), outside.exists(), str(outside) in left) == (
        False,
        True,
        True,
        True,
    )


def test_recordings_go_from_any_subfolder_unless_shared_or_replaced(studio):
    write_take(short_take(7), in_place := studio.folder / "week 2" / "Quill_Wings.csv")
    add_folder(studio, in_place.parent)
    shared, _, _, unlisted, *_ = studio.rows()
    with studio.editing() as rows:
        rows[3:4] = [replace(shared, dancer="Partner", take_id="")]
    unlisted.file.write_text("Now the teacher's own")
    with studio.sheet.open("a") as sheet:
        sheet.write(",Quill\nrecordings,Quill\nstandards,Quill\n.,Quill\ntakes.csv,Quill\n")
    standard_from(studio, "Wings", studio.rows()[1:2])
    assert erase_dancer(studio, "Quill").recordings == [in_place]
    assert (shared.file.exists(), unlisted.file.exists(), len(studio.library.files())) == (True, True, 1)
    assert ",Quill" not in studio.sheet.read_text("utf-8")


def test_a_workbook_is_merged_and_then_goes_and_saving_it_again_brings_nobody_back(studio):
    workbook = openpyxl.load_workbook(path := studio.sheet_to_edit())
    workbook.active["G3"] = "Well done"
    workbook.save(path)
    erase_dancer(studio, "Quill")
    assert (list(path.parent.iterdir()), studio.rows()[0].note) == ([], "Well done")
    workbook.save(path)
    assert (dancers_of(studio), "delete it" in studio.read().sheet.notes[0]) == (["Xanthe", "Zephyr"], True)


def test_the_commands_add_rename_and_erase_only_when_told(cli, tmp_path):
    for number, name in enumerate(NAMES[:2]):
        write_take(short_take(number), tmp_path / "in" / f"{name}_Wings.csv")
    (tmp_path / "in" / "empty.csv").touch()
    studio = Studio(tmp_path / "studio")
    done = cli("studio", "add", studio.folder, tmp_path / "in", "--mirror", "--json")
    assert (done.status, [row.get("dancer") for row in done.rows]) == (1, ["Quill", "Xanthe", None])
    assert np.array_equal(
        studio.rows()[0].load().positions, short_take(0).mirrored().positions.round(5), equal_nan=True
    )
    assert "--yes" in cli("studio", "rename", studio.folder, "Quill", "Xanthe").err
    assert cli("studio", "rename", studio.folder, "Quill", "Xanthe", "--yes", "--json").rows[0]["merged"]
    planned_out = cli("studio", "erase", studio.folder, "Xanthe").out
    assert ("2 takes by Xanthe" in planned_out, "brings this dancer back" in planned_out) == (True, True)
    assert (len(studio.rows()), "no dancer called" in cli("studio", "erase", studio.folder, "Quill", "--yes").err) == (
        2,
        True,
    )
    assert len(cli("studio", "erase", studio.folder, "Xanthe", "--yes", "--json").rows[0]["recordings"]) == 2
    assert holding(studio, *NAMES) == []
    assert "no studio here" in cli("studio", "erase", tmp_path / "none", "Quill").err


@pytest.fixture
def released(tmp_path):
    return Studio(Path(shutil.copytree(STORED / "version-1" / "studio", tmp_path / "studio")))


def files_in(studio):
    return {studio.key(path): path.read_bytes() for path in studio.folder.rglob("[!.]*") if path.is_file()}


def test_a_released_studio_gains_ids_and_loses_nothing(released):
    before = files_in(released)
    ids = [row.take_id for row in released.rows()]
    after = files_in(released)
    assert [name for name in before | after if before.get(name) != after.get(name)] == ["studio.json"]
    assert json.loads(after["studio.json"])["identity"] == json.loads(before["studio.json"])["identity"]
    released.label(ids[0], note="Well done")
    assert ([row.take_id for row in released.rows()], len(set(ids))) == (ids, 6)
    assert {row.others["shoes"] for row in released.rows()} == {"red"}


@pytest.mark.parametrize("erased", ["First", "A"])
def test_a_released_studio_follows_its_people_when_a_name_is_used_again(released, erased):
    trial = Trial(released.trials / "first")
    code = trial.plan().code_of("A")
    rename_dancer(released, "A", "First")
    rename_dancer(released, "B", "A")
    erase_dancer(released, erased)
    stays = erased != "First"
    assert (bool(released.library.files()), (released.videos / "A.mp4").exists(), code in trial.plan().dancers) == (
        stays,
    ) * 3
    assert (len(trial.plan().dancers), len(released.rows()), released.roster.exists()) == (2, 4, False)
    assert holding(released, "synthetic-b" if stays else "synthetic-a") == []


def test_a_released_studio_still_finds_a_dancer_whose_takes_had_gone_and_a_take_trimmed_twice(released):
    lines = released.sheet.read_text("utf-8-sig").splitlines()
    for name in ("synthetic-b0 trimmed.csv", "synthetic-b0 trimmed 2.csv"):
        shutil.copy(released.recordings / "synthetic-b0.csv", released.recordings / name)
    trimmed = "recordings/synthetic-b0 trimmed 2.csv,B,Wings,,,,,recordings/synthetic-b0.csv"
    released.sheet.write_text("\n".join([f"{lines[0]},untrimmed", trimmed, *lines[4:]]))
    (demonstration := released.videos / "Wings - demonstration.mp4").touch()
    log = {"format": 1, "videos": {demonstration.name: {"made_from": "", "shows": []}}}
    VideoLog(released.videos).path.write_text(json.dumps(log))
    assert (dancers_of(released), len(plan_erasure(released, "B").recordings)) == (list("ABC"), 4)
    erase_dancer(released, "A")
    assert (released.library.files(), demonstration.exists(), dancers_of(released)) == ([], False, list("BC"))
    assert len(Trial(released.trials / "first").plan().dancers) == 2


def test_a_stored_studio_with_ids_still_knows_whose_everything_is(tmp_path):
    """Its synthetic dancer Quill has been renamed Wren, and one of their takes deleted."""
    studio = Studio(Path(shutil.copytree(STORED / "version-2" / "studio", tmp_path / "studio")))
    assert [(row.dancer, row.grade, row.reading.mirror) for row in studio.rows()] == [
        ("Xanthe", "B+", True),
        ("Wren", "", False),
    ]
    erasure = erase_dancer(studio, "Wren")
    assert [path.name for path in (*erasure.standards, *erasure.trials, *erasure.files)] == [
        "Wings.standard",
        "trial",
        "Quill.mp4",
    ]
    assert (holding(studio, "Quill", "Wren"), erasure.left) == ([], [])


def test_another_studio_inside_this_one_is_only_named(studio):
    inner = Studio(Path(shutil.copytree(STORED / "version-1" / "studio", studio.folder / "last year")))
    rename_dancer(studio, "Quill", "A")
    before = files_in(inner)
    (left,) = erase_dancer(studio, "A").left
    assert (files_in(inner) == before, "last year/takes.csv" in left) == (True, True)


def test_a_folder_of_frames_loses_its_frames_and_nothing_else(studio):
    (folder := studio.folder / "Quill_Wings").mkdir()
    for number, frame in enumerate(short_take(0).positions):
        (folder / f"{number}.json").write_text(json.dumps(dict(zip(JOINTS, frame.tolist(), strict=True))))
    (folder / "plan.pdf").write_text("mine")
    assert [row.dancer for row in add_folder(studio, folder)[0]] == ["Quill"]
    erase_dancer(studio, "Quill")
    assert [path.name for path in folder.iterdir()] == ["plan.pdf"]


@pytest.mark.parametrize("in_workbook", [True, False])
def test_a_sort_that_leaves_the_ids_behind_gives_nobody_anothers_things(studio, in_workbook):
    trim_take((row := studio.rows()[0]).load(), 0.1, 9, studio, studio.key(row.file))
    rows, trial = studio.rows(), planned(studio)
    own, others = (standard_from(studio, row.dancer[0], [row]) for row in (rows[0], rows[5]))
    with by_hand(studio, in_workbook) as lines:
        sort_some_columns(lines, list.reverse)
    assert erase_dancer(studio, "Zephyr").standards == [others]
    assert (own.exists(), rows[0].original.exists(), holding(studio, "Zephyr")) == (True, True, [])
    assert sorted(each.name for each in trial.plan().dancers.values()) == ["Quill", "Xanthe"]
    erase_dancer(studio, "Quill")
    assert holding(studio, "Quill") == []


@pytest.mark.parametrize("trimmed", [False, True])
@pytest.mark.parametrize("file", ["new.csv", "not there.csv"])
def test_typing_over_a_row_cell_by_cell_leaves_its_take_to_its_dancer(studio, file, trimmed):
    solo = standard_from(studio, "Solo", [row := studio.rows()[0]])
    if trimmed:
        trim_take(row.load(), 0.1, 9, studio, studio.key(row.file))
    write_take(short_take(9), new := studio.recordings / "new.csv")
    for place, text in enumerate([f"recordings/{file}", "Wren"]):
        with by_hand(studio, True) as lines:
            lines[0][place] = text
    assert studio.rows()[0].take_id != row.take_id
    erase_dancer(studio, "Quill")
    assert (solo.exists(), new.exists(), holding(studio, "Quill"), len(studio.rows())) == (False, True, [], 5)


def test_a_take_keeps_its_id_through_a_slip_a_move_a_wrong_file_and_a_restored_original(studio):
    row = studio.rows()[0]

    def id_with(file):
        with by_hand(studio, False) as lines:
            lines[0][0] = studio.key(file)
        studio.label("", note="")  # Any change in the sidebar writes the ids.
        return studio.rows()[0].take_id

    moved = studio.folder / "moved.csv"
    assert id_with(moved) == row.take_id
    row.file.rename(moved)
    assert (id_with(moved), id_with(studio.rows()[1].file) == row.take_id) == (row.take_id, False)
    assert id_with(moved) == row.take_id
    trim_take(studio.rows()[0].load(), 0.1, 9, studio, "moved.csv")
    restore_original(studio, studio.key(studio.rows()[0].file))
    assert studio.rows()[0] == replace(row, file=moved)


def test_a_retyped_heading_hides_nobodys_takes(studio):
    studio.sheet.write_text(studio.sheet.read_text("utf-8").replace("dancer", "Student"), "utf-8")
    summary = erase_dancer(studio, "Quill").summary()
    assert summary == [
        "2 takes by Quill",
        "including those whose name is now blank: quill.csv, quill 2.csv",
        "2 recording files",
    ]
    assert (holding(studio, "Quill"), len(studio.rows())) == ([], 4)


def test_what_is_made_from_a_conversion_of_a_conversion_goes_too(studio, cli, tmp_path):
    files = [studio.rows()[0].file, tmp_path / "outside.csv", studio.folder / "a.csv", studio.folder / "b.bvh"]
    for number, (source, out) in enumerate(pairwise(files)):
        cli("convert", source, out, "--start", 0.1)
        cli("standard", out, "--out", studio.library.folder / f"{number}.standard")
    erasure = erase_dancer(studio, "Quill")
    assert (len(erasure.standards), [file.exists() for file in files]) == (3, [False, True, False, False])


def test_recordings_are_found_by_contents_and_kept_if_they_are_anothers_too(studio):
    rows = studio.rows()
    with studio.editing() as listed:
        listed.append(replace(rows[3], dancer="Partner", take_id=""))
    moved = rows[0].file.rename(studio.folder / "best.bak")
    duet, others = (Path(shutil.copy(rows[n].file, studio.folder / f"{n}.csv")) for n in (3, 1))
    erasure = erase_dancer(studio, "Quill")
    assert (erasure.recordings, duet.exists(), others.exists()) == ([moved], True, True)
    assert ["3.csv" in each and "1.csv" not in each for each in erasure.left] == [True]


def test_a_shared_standard_from_the_original_files_is_made_again_from_the_studios_copies(studio, cli, tmp_path):
    originals = tmp_path / "lesson 0" / "quill.csv", tmp_path / "lesson 1" / "xanthe.csv"
    cli("standard", *originals, "--out", path := studio.library.folder / "Mix.standard")
    erasure = erase_dancer(studio, "Quill")
    assert (erasure.remade, erasure.left) == ([path], [])
    assert [source.take_id for source in Template.unpack(path).sources] == [studio.rows()[0].take_id]


def test_what_no_ledger_lists_is_named_if_it_could_hold_anybody(released):
    for name in ("export.bvh", "export.csv"):
        write_take(short_take(0), released.folder / name)
    (released.folder / "old.html").write_bytes(b"<p>An earlier name</p>")
    (released.folder / "shopping.txt").write_text("Shoes")
    rename_dancer(released, "A", "Quill")
    (left,) = erase_dancer(released, "Quill").left
    assert "through them: export.bvh, export.csv, old.html." in left


@pytest.mark.parametrize("damaged", ["", "takes.csv", "studio.json"])
def test_no_command_writes_onto_a_studios_sheet_register_or_recordings(studio, cli, tmp_path, damaged):
    outside, recording = tmp_path / "lesson 0", studio.rows()[1].file
    if damaged:
        (studio.folder / damaged).write_text("damaged")
    shutil.copy(outside / "quill.csv", outside / recording.name)
    before = files_in(studio)
    for out in (studio.sheet, studio.facts_file, recording):
        for words in (("convert", outside / "quill.csv", out), ("enrol", outside / "takes.csv", "--out", out)):
            assert "never overwritten" in cli(*words, "--overwrite").err
    tables = "--to", outside / "quill.csv", "--tables", studio.recordings, "--overwrite"
    assert (cli("compare", outside / recording.name, *tables).status, files_in(studio) == before) == (1, True)


def test_training_names_the_standards_that_it_learnt_from(studio, cli):
    pytest.importorskip("torch")
    studio.label(studio.rows()[0].take_id, standard=True)
    cli("standard", studio.rows()[1].file, "--out", studio.library.folder / "Solo.standard")
    done = cli("train", studio.sheet, "--out", studio.network, "--effort", 0.01)
    assert "Learnt 2 actions from 1 take and 1 standard in the library (Solo)" in done.out
