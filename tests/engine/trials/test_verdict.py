import csv
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from participants import (
    CODES,
    Clock,
    answer_round,
    guessing,
    knowing,
    name_of,
    papers_trial,
    perfect,
    planned,
    take_of,
    take_part,
    verdicts_along_the_way,
)

from choreoscope.engine import statistics as shared
from choreoscope.engine.formats.sheet import SheetRow
from choreoscope.engine.motion import quaternions as q
from choreoscope.engine.motion.skeleton import BONE
from choreoscope.engine.trials import statistics
from choreoscope.engine.trials.cues import classifier_importance
from choreoscope.engine.trials.folder import Trial
from choreoscope.engine.trials.lineups import lineup_sizes
from choreoscope.engine.trials.power import SampleSize, describe_sample, plan_sample
from choreoscope.engine.trials.protocol import Protocol
from choreoscope.engine.trials.report import write_results
from choreoscope.engine.trials.results import Results
from choreoscope.engine.trials.session import Screen, Session
from choreoscope.engine.trials.stimuli import fit_to_cell, on_common_body
from choreoscope.engine.trials.verdict import Verdict, analyse, verdict_words
from choreoscope.engine.trials.view import choose_stills, frame_shown
from choreoscope.engine.trials.withdrawal import withdraw


@pytest.fixture
def few_shuffles(monkeypatch):
    monkeypatch.setattr(statistics, "SHUFFLES", 199)
    monkeypatch.setattr(shared, "_FLIPS", 199)


def match_first_frames(trial, code, number):
    """Take part as someone who knows how they stand at the start, from a take that is not shown, and nothing else."""
    session = Session(trial, code, Clock())
    remembered = fit_to_cell(on_common_body(take_of(number, 9)), session.plan.frames).positions()[0]
    session.proceed()
    while session.screen == Screen.ROUND:
        misfits = [np.abs(each.positions()[session.frame] - remembered).sum() for each in session.state.figures]
        for place in np.argsort(misfits):
            session.pick(int(place))
        session.proceed()


def test_those_who_match_only_the_first_frame_get_no_claim_of_movement(tmp_path):
    trial = planned(tmp_path, dancers=8, rounds=2)
    names = sorted(trial.plan().dancers.items(), key=lambda each: each[1].name)
    for code, dancer in names:
        match_first_frames(trial, code, next(n for n in range(8) if name_of(n) == dancer.name))
    analysis = analyse(Results.load(trial))
    assert (analysis.verdict, analysis.movement_test.difference) == (Verdict.FIGURE, pytest.approx(0))
    assert "posture alone could explain it" in verdict_words(analysis)[0]


def test_movement_is_claimed_only_when_it_beats_a_fair_still_control(few_shuffles):
    guess = guessing(np.random.default_rng(0))
    beaten = papers_trial(perfect, guess)
    assert analyse(beaten).verdict == Verdict.MOVEMENT
    assert [(each.other, each.p_holm is None) for each in analyse(beaten).comparisons] == [
        ("still", True),
        ("average", False),
        ("still", False),
    ]
    middle_pose_only = replace(beaten, plan=replace(beaten.plan, stills=[7]))
    better_when_still = papers_trial(knowing(np.random.default_rng(0), 0.3), perfect)
    for results in (middle_pose_only, better_when_still, papers_trial(perfect)):
        assert analyse(results).verdict == Verdict.FIGURE
    assert analyse(papers_trial(guess, perfect)).verdict == Verdict.NOT_SHOWN


def test_guessers_whose_results_are_opened_after_everybody_are_positive_about_one_time_in_twenty(few_shuffles):
    guess = guessing(np.random.default_rng(0))
    looks = [verdicts_along_the_way(papers_trial(guess)) for _ in range(100)]
    assert all(each[:-1] == [Verdict.PENDING] * 21 for each in looks)
    assert 0 < np.mean([Verdict.FIGURE in each for each in looks]) <= 0.08


def test_the_verdict_rests_on_the_first_to_finish_and_later_ones_cannot_change_it(few_shuffles):
    guess = guessing(np.random.default_rng(2))
    results = papers_trial(lambda code, shown: (guess if code >= "P11" else perfect)(code, shown))
    when = {code: f"2030-01-01T10:{40 - number:02}:00+09:00" for number, code in enumerate(CODES)}
    answers = {code: [replace(a, answered_at=when[code]) for a in own] for code, own in results.answers.items()}
    analysis = analyse(Results(replace(results.plan, sample=SampleSize(11, 1, None)), answers, {}))
    assert (list(analysis.counted.answers), analysis.verdict) == (CODES[11:], Verdict.NOT_SHOWN)


def test_the_page_tests_nothing_until_the_sample_is_reached_and_then_labels_every_p(tmp_path):
    trial = planned(tmp_path, dancers=4, rounds=1)
    *others, last = trial.plan().dancers
    for code in others:
        take_part(trial, code)
    answer_round(Session(trial, last))
    findings, page = write_results(trial).findings, trial.page.read_text("utf-8")
    assert {(each.p, each.p_holm, each.interval, each.self_highest_interval) for each in findings} == {(None,) * 4}
    assert "3 of the 4 planned participants have finished" in page
    assert {row["counted"] for row in csv.DictReader(trial.picks_sheet.read_text("utf-8-sig").splitlines())} == {"0"}

    withdraw(trial, [last])
    assert write_results(trial).findings[0].p
    page = trial.page.read_text("utf-8")
    assert "fewer than the 4 who were planned" in page
    assert set(re.findall(r"<th>(p\b[^<]*)", page)) == {"p (uncorrected)", "p (Holm-corrected)"}
    assert re.findall(r">([\d.%]+) to \1<", page) == []


def test_the_verdict_does_not_wait_for_somebody_who_has_no_figure_left(tmp_path):
    trial = planned(tmp_path, dancers=3, takes=1, rounds=1)
    withdraw(trial, [], [key for key, each in trial.plan().stimuli.items() if each.dancer == "P03"])
    assert (len(trial.plan().dancers), trial.plan().participants_needed) == (3, 2)


def test_the_planned_power_is_what_the_real_tests_have(few_shuffles):
    random, sample = np.random.default_rng(0), plan_sample(Protocol(effect=15), 22)
    verdicts = [analyse(papers_trial(knowing(random, 0.15), guessing(random))).verdict for _ in range(50)]
    assert np.mean([each != Verdict.NOT_SHOWN for each in verdicts]) == pytest.approx(sample.power, abs=0.1)
    assert verdicts.count(Verdict.MOVEMENT) / 50 == pytest.approx(sample.movement_power, abs=0.15)


def test_no_power_is_promised_where_the_lineups_cannot_give_a_verdict(tmp_path):
    def power(dancers, **protocol):
        rows = [SheetRow(tmp_path, dancer=f"D{years}", experience=years) for years in range(dancers)]
        return plan_sample(Protocol(effect=90, **protocol), dancers, lineup_sizes(rows, 12)).power

    # Line-ups of two and three can be swapped in only twelve ways. Five of ten pass only as 4 and 1, or 5 and 0.
    assert (power(5), power(10, participants=5)) == (0, pytest.approx(52 / 252, abs=0.04)) and power(6) > 0.9
    assert planned(tmp_path, dancers=4, takes=1, rounds=5, effect=90).plan().sample.power == 0


def test_too_small_a_class_is_told_how_many_it_needs():
    small = plan_sample(protocol := Protocol(), 12)
    needed = describe_sample(protocol, 12, small)[-1].values["count"]
    assert small.movement_power < 0.7
    assert plan_sample(replace(protocol, participants=needed), 99).movement_power == pytest.approx(0.8, abs=0.05)
    assert plan_sample(protocol, 3) == SampleSize(3, 0, 0)


def test_the_stills_cover_the_dance_out_of_order_with_a_blank_between():
    plan = replace(papers_trial(perfect).plan, frames=450, stills=choose_stills(450, np.random.default_rng(0)))
    shown = [frame_shown(plan, "still", moment) for moment in range(450)]
    assert (shown[0], max(plan.stills), len(set(shown) - {None})) == (0, 449, 18)
    assert plan.stills != sorted(plan.stills)
    assert all(None in (a, b) or a == b for a, b in pairwise(shown))


def test_the_classifiers_importance_finds_the_part_that_differs_and_stands_beside_the_cues(tmp_path, monkeypatch):
    trial = planned(tmp_path, dancers=3, takes=6, rounds=6, conditions=("single",))
    plan, random = trial.plan(), np.random.default_rng(0)
    common = trial.load_figure(plan, next(iter(plan.stimuli)))

    def with_own_knees(self, plan, key):
        rotations, knees = common.rotations + random.normal(0, 0.01, (1, 24, 4)), [BONE["shin.L"], BONE["shin.R"]]
        bend = q.from_axis_angle(np.array([1.0, 0, 0]), np.array(0.3 * int(plan.stimuli[key].dancer[1:])))
        rotations[:, knees] = q.product(bend, rotations[:, knees])
        return replace(common, rotations=rotations)

    take_part(trial, "P01", judged_by=["knees"])
    monkeypatch.setattr(Trial, "load_figure", with_own_knees)
    shape = classifier_importance(trial, plan)["shape"]
    assert (max(shape.parts, key=shape.parts.get), shape.accuracy > 0.8) == ("knees", True)
    write_results(trial)
    assert re.search(r"<td>Knees</td><td>1</td><td>[12]\.\d\d</td>", trial.page.read_text("utf-8"))
