import csv
import io
import json
import re
import shutil
from dataclasses import replace

import av
import numpy as np
import pytest
from participants import name_of, planned, write_class

from choreoscope.engine.errors import Refusal
from choreoscope.engine.film.stimulus import write_stimulus
from choreoscope.engine.jobs.erasure import erase_dancer
from choreoscope.engine.jobs.trials import export_trial, plan_from_sheet, preview_trial
from choreoscope.engine.studio.studio import Studio
from choreoscope.engine.trials.export import video_name
from choreoscope.engine.trials.folder import Trial
from choreoscope.engine.trials.protocol import Protocol
from choreoscope.engine.trials.report import write_results
from choreoscope.engine.trials.returns import import_answers
from choreoscope.engine.trials.withdrawal import withdraw


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    trial = planned(tmp_path_factory.mktemp("export"), dancers=3, takes=1, rounds=1, seconds=1)
    assert export_trial(trial) == 6
    preview_trial(trial)
    return trial


@pytest.fixture
def trial(exported, tmp_path):
    return Trial(shutil.copytree(exported.folder, tmp_path / "trial"))


def conditions_file(trial, code):
    return list(csv.DictReader((trial.export / "psychopy" / f"{code}.csv").read_text("utf-8-sig").splitlines()))


def pictures(path):
    with av.open(str(path)) as container:
        return np.array([frame.to_ndarray(format="gray") > 100 for frame in container.decode(video=0)])


def test_both_programs_get_the_planned_rounds_and_nothing_says_who_is_who(trial):
    plan = trial.plan()
    script = json.loads((trial.export / "rounds.js").read_text().removeprefix("const ROUNDS = ").rstrip(";\n"))
    for code, dancer in plan.dancers.items():
        assert conditions_file(trial, code) == [{name: str(each) for name, each in row.items()} for row in script[code]]
        for row, each in zip(script[code], dancer.rounds, strict=True):
            assert [row[f"video_{letter}"] for letter in "ABC"] == [video_name(k, each.condition) for k in each.stimuli]
            assert (trial.export / row["video_A"]).exists()
    files = [file for file in trial.export.rglob("*") if file.is_file()]
    everything = b"".join(file.name.encode() + file.read_bytes() for file in files)
    secrets = [*map(name_of, range(3)), *plan.stimuli, *(take for s in plan.stimuli.values() for take in s.takes)]
    assert [each for each in (*secrets, "choreoscope.json") if each.encode() in everything] == []


def test_a_video_moves_and_its_still_is_its_first_pose(trial):
    key = next(iter(trial.plan().stimuli))
    moving, still = (pictures(trial.export / video_name(key, each)) for each in ("single", "still"))
    assert (moving.shape, len(moving), moving[-1].any()) == (still.shape, 45, False)
    assert (still[20] != moving[0]).sum() < 0.1 * (moving[20] != moving[0]).sum()


def test_the_mannequin_stands_where_the_stick_figure_does(tmp_path):
    trial = planned(tmp_path, dancers=2, takes=1, rounds=1, seconds=1, look="body", view="oblique")
    plan, drawn = trial.plan(), []
    for look in ("body", "stick"):
        looked = replace(plan, frames=1, protocol=replace(plan.protocol, look=look))
        write_stimulus(tmp_path / "a.mp4", trial.load_figure(plan, next(iter(plan.stimuli))), looked, "upside-down")
        drawn.append(pictures(tmp_path / "a.mp4")[0])
    body, stick = (np.percentile(np.argwhere(each) / each.shape - 0.5, (10, 50, 90), axis=0) for each in drawn)
    assert body == pytest.approx(stick, abs=0.08)
    assert not any(each[[0, -1]].any() for each in drawn)


def test_the_preview_plays_every_figure(trial):
    assert len(re.findall("<animate ", trial.preview.read_text("utf-8"))) == len(trial.plan().stimuli)


def answered(trial, path, code, **changes):
    """A data file from somebody who always picks their own figure first."""
    plan, rows = trial.plan(), conditions_file(trial, code)
    for row, each in zip(rows, plan.dancers[code].rounds, strict=True):
        own = [plan.stimuli[key].dancer for key in each.stimuli].index(code)
        row |= {"picks": f"{'ABC'[own]} {'ABC'[own - 1]}", "seconds": "4.5"} | changes
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows([{"seconds": 3}, *rows])
    return path


def test_answers_come_back_once_even_after_a_withdrawal(trial, tmp_path):
    files = [answered(trial, tmp_path / f"{code}.csv", code) for code in trial.plan().dancers]
    withdraw(trial, ["P03"])
    assert [file.name for file in trial.folder.rglob("*") if file.suffix in (".mp4", ".csv")] == []
    assert (trial.preview.exists(), (trial.export / "rounds.js").exists()) == (False, False)
    assert (import_answers(trial, files), import_answers(trial, files)) == ({"P01": 2, "P02": 2}, {})
    main = write_results(trial).findings[0]
    assert (main.participants, main.own_score, main.chance) == (2, 5, pytest.approx(8 / 3))


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-16"), (",", "utf-8-sig")])
def test_answers_that_a_spreadsheet_program_saved_again_come_back(trial, tmp_path, separator, encoding):
    file = answered(trial, tmp_path / "P01.csv", "P01", seconds="4,5", screen='<p a="é">\n</p>')
    rows = list(csv.reader(io.StringIO(file.read_text("utf-8"))))
    with file.open("w", encoding=encoding, newline="") as out:
        csv.writer(out, delimiter=separator).writerows([["Pilot"], [], *rows])
    assert import_answers(trial, [file]) == {"P01": 2}
    assert [each.seconds for each in trial.answers("P01")] == [4.5, 4.5]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"picks": "A A"}, "2 different letters"),
        ({"picks": "A Z"}, "2 different letters"),
        ({"picks": "A"}, "2 different letters"),
        ({"video_B": "videos/other.mp4"}, "row 3 is not a round"),
        ({"round_number": "9"}, "not a round"),
        ({"participant_code": "../P01"}, "not a round"),
    ],
)
def test_a_file_that_misfits_is_refused_and_nothing_is_stored(trial, tmp_path, changes, cause):
    files = [answered(trial, tmp_path / "good.csv", "P01"), answered(trial, tmp_path / "bad.csv", "P02", **changes)]
    with pytest.raises(Refusal, match=f"bad.csv: .*{cause}"):
        import_answers(trial, files)
    with pytest.raises(Refusal, match="needs the columns"):
        import_answers(trial, [trial.preview])
    assert trial.answers("P01") == []


def test_erasing_a_dancer_reaches_the_export_and_copies_of_their_videos(tmp_path):
    studio = Studio(write_class(tmp_path, dancers=3, takes=1).parent)
    with studio.changing():
        protocol = Protocol(rounds=1, seconds=1, conditions=("still",))
    plan_from_sheet(studio.sheet, trial := Trial(studio.trials / "a"), protocol, seed=1)
    export_trial(trial)
    copies = shutil.copytree(trial.export / "videos", studio.folder / "for the lab")
    erase_dancer(studio, name_of(0))
    kept = {video_name(key, "still").removeprefix("videos/") for key in trial.plan().stimuli}
    assert ({file.name for file in copies.iterdir()}, len(kept)) == (kept, 2)
    assert (list(trial.export.rglob("*.mp4")), trial.preview.exists()) == ([], False)
