import json
import shutil
from pathlib import Path

import pytest
from participants import planned, take_part

from choreoscope.engine.errors import Refusal
from choreoscope.engine.messages import translate
from choreoscope.engine.trials.folder import Trial
from choreoscope.engine.trials.report import write_results
from languages import english_in

STORED = Path(__file__).parents[2] / "stored"
RELEASED = Trial(STORED / "version-1" / "studio" / "trials" / "first")
SECOND = Trial(STORED / "version-2" / "trial")
THIRD = Trial(STORED / "version-3" / "trial")


def contents(path):
    return json.loads(path.read_bytes())


def test_answers_and_reasons_are_written_as_version_1_wrote_them(tmp_path):
    trial = Trial(shutil.copytree(RELEASED.folder, tmp_path / "trial", ignore=shutil.ignore_patterns("answers")))
    for index, answer in enumerate(RELEASED.answers("P01")):
        trial.save_answer("P01", index, answer)
    trial.save_reasons("P01", RELEASED.reasons("P01"))
    for name in ("001.json", "002.json", "reasons.json"):
        assert contents(trial.answers_folder("P01") / name) == contents(RELEASED.answers_folder("P01") / name)


@pytest.mark.parametrize("stored", [RELEASED, SECOND, THIRD])
def test_a_plan_of_any_version_is_written_again_with_the_same_contents(tmp_path, stored):
    Trial(tmp_path).save_plan(stored.plan())
    old = contents(stored.plan_file)
    since = {"stills": [old["frames"] // 2], "sample": None, "planned_with": {}} | old
    since["protocol"] = {"participants": 0, "effect": 25} | old["protocol"]
    assert contents(Trial(tmp_path).plan_file) == since | {"format": 3}
    assert stored.plan().notes[1] == "The class has 3 dancers, so a round shows 3 figures."


def test_a_released_trial_runs_on_and_gives_its_results_at_any_time(tmp_path):
    trial = Trial(shutil.copytree(RELEASED.folder, tmp_path / "trial"))
    take_part(trial, "P02")
    analysis = write_results(trial)
    assert (analysis.verdict, analysis.findings[0].participants) == ("too few", 2)
    assert analysis.findings[0].p and "No sample size was planned" in trial.page.read_text("utf-8")


@pytest.mark.parametrize("language", ["ja", "zh"])
def test_a_stored_plans_notes_can_be_translated(tmp_path, language):
    notes = planned(tmp_path, dancers=2, takes=1).plan().notes
    assert len(notes) == 9
    assert [word for note in notes + SECOND.plan().notes for word in english_in(translate(note, language))] == []


def test_a_note_that_is_more_than_words_is_refused_as_damage(tmp_path):
    note = {"template": "{count:>999}", "values": {"count": 1}}
    Trial(tmp_path).plan_file.write_text(json.dumps(contents(SECOND.plan_file) | {"notes": [note]}))
    with pytest.raises(Refusal, match="damaged"):
        Trial(tmp_path).plan()
