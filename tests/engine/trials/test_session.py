import subprocess
import sys
from pathlib import Path

import participants
import pytest
from participants import Clock, answer_round, name_of, planned, take_part

from choreoscope.engine.errors import Refusal
from choreoscope.engine.trials.report import write_results
from choreoscope.engine.trials.session import Screen, Session
from choreoscope.engine.trials.withdrawal import withdraw

KILLED_IN_ROUND_THREE = """
import sys
from pathlib import Path
from participants import Session, Trial, answer_round
session = Session(Trial(Path(sys.argv[1])), "P01")
answer_round(session)
answer_round(session)
session.pick(0)
print(session.title, flush=True)
sys.stdin.read()
"""


def started(trial):
    session = Session(trial, "P01", Clock())
    session.proceed()
    return session


def wait(session, seconds):
    session.tick()
    session.clock.now += seconds
    session.tick()


def test_an_answer_is_on_disk_with_its_times_before_the_next_round(tmp_path):
    trial = planned(tmp_path)
    session = started(trial)
    for place in (2, 0, 1, 0):
        wait(session, 1)
        session.pick(place)
    session.proceed()
    assert (session.state.picks, trial.answers("P01")) == ([2, None, 1], [])
    session.paused = True
    wait(session, 100)
    session.paused = False
    wait(session, 1)
    session.pick(3)
    session.proceed()
    (answer,) = trial.answers("P01")
    assert (answer.picks, answer.pick_seconds, answer.seconds) == ([2, 3, 1], [1, 5, 3], 5)
    assert (session.title, session.state.picks, session.state.seconds) == ("Round 2 of 6", [None] * 3, 0)


def test_a_killed_trial_resumes_at_its_round(tmp_path):
    trial = planned(tmp_path)
    command, home = [sys.executable, "-c", KILLED_IN_ROUND_THREE, trial.folder], Path(participants.__file__).parent
    with subprocess.Popen(command, cwd=home, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "Round 3 of 6\n"
        process.kill()
    before = trial.answers("P01")
    assert (len(before), Session(trial, "P01").title) == (2, "Round 3 of 6")
    take_part(trial, "P01")
    assert trial.answers("P01")[:2] == before
    assert [each.stimuli for each in trial.answers("P01")] == [
        each.stimuli for each in trial.plan().dancers["P01"].rounds
    ]
    with pytest.raises(Refusal, match="has finished"):
        Session(trial, "P01")


def test_limits_hide_the_figures_and_end_the_round(tmp_path):
    trial = planned(tmp_path, dancers=3, time_limit=10, plays=1)
    session = started(trial)
    wait(session, 1)
    assert session.frame == 30
    wait(session, 4)
    session.replay()
    assert session.frame is None
    session.pick(1)
    wait(session, 5)
    (answer,) = trial.answers("P01")
    assert (answer.picks, answer.timed_out, session.screen) == ([1, None], True, Screen.READY)


def test_figures_loop_and_replay(tmp_path):
    session = started(planned(tmp_path, dancers=2))
    wait(session, (session.plan.frames + 15 + 10.5) / 30)
    assert session.frame == 10
    session.replay()
    assert (session.frame, session.state.replays) == (0, 1)


def test_an_answer_that_cannot_be_saved_is_kept_for_another_try(tmp_path):
    trial = planned(tmp_path, dancers=2)
    (blocker := trial.folder / "answers").touch()
    answer_round(session := started(trial))
    assert (session.index, "answers" in session.problem) == (0, True)
    blocker.unlink()
    session.proceed()
    assert (session.problem, len(trial.answers("P01"))) == ("", 1)


def test_a_second_window_cannot_overwrite_an_answer(tmp_path):
    trial = planned(tmp_path, dancers=2)
    first, second = started(trial), started(trial)
    answer_round(first)
    saved = trial.answers("P01")
    answer_round(second, lambda code, shown: [each for each in shown if each != code])
    assert (trial.answers("P01"), "another window" in second.problem) == (saved, True)


def test_withdrawal_deletes_a_participant_and_the_trial_goes_on(tmp_path):
    trial = planned(tmp_path)
    plan = trial.plan()
    leaver, done, midway, waiting = (plan.code_of(name_of(number)) for number in range(4))
    take_part(trial, done, words=f"One moved like {name_of(0).upper()}.")
    answer_round(leaving := Session(trial, leaver))
    answer_round(staying := Session(trial, midway))
    write_results(trial, names=True)

    withdraw(trial, [leaver])
    answer_round(leaving)
    assert "withdrawn" in leaving.problem
    assert not trial.answers_folder(leaver).exists()
    kept = {key for key, stimulus in plan.stimuli.items() if stimulus.dancer != leaver}
    assert {file.stem for file in trial.folder.glob("stimuli/*")} == kept < set(plan.stimuli)
    everything = b"".join(file.read_bytes() for file in trial.folder.rglob("*") if file.is_file()).lower()
    assert [name_of(number).lower().encode() in everything for number in (0, 1)] == [False, True]

    answer_round(staying)
    assert (len(staying.state.figures), staying.state.picks) == (3, [None, None])
    take_part(trial, waiting)
    main, *_ = write_results(trial).findings
    assert (main.participants, main.own_score) == (3, 5)


def test_withdrawing_a_stranger_changes_nothing(tmp_path):
    trial = planned(tmp_path, dancers=2)
    before = trial.plan()
    withdraw(trial, ["P99"])
    assert trial.plan() == before
