import csv
from itertools import permutations

import numpy as np
import pytest
from participants import CODES, Clock, guessing, name_of, papers_trial, perfect, planned, take_part, with_favourite

from choreoscope.engine.errors import Refusal
from choreoscope.engine.statistics import holm
from choreoscope.engine.trials import statistics
from choreoscope.engine.trials.power import smallest_p
from choreoscope.engine.trials.report import write_results
from choreoscope.engine.trials.scores import Ballot, scorecard
from choreoscope.engine.trials.session import Session


def test_perfect_participants():
    main, *rest = papers_trial(perfect).findings()
    assert (main.own_score, main.chance, main.p) == (5, 0.75, 0.0001)
    assert main.interval == pytest.approx((5 * 0.025 ** (1 / 22), 5))
    assert (main.self_highest, main.kept_to_another) == (22, 0)
    assert main.self_highest_interval == pytest.approx((0.025 ** (1 / 22), 1))
    assert [each.self_highest for each in rest] == [22, 11, 11] * 2
    assert [each.p_holm for each in rest] == pytest.approx([0.0006] * 6)


def test_guessing_participants_score_at_chance():
    random = np.random.default_rng(0)
    cards = [card for _ in range(20) for card in papers_trial(guessing(random)).cards(["single", "average"])]
    assert np.mean([card.own for card in cards]) == pytest.approx(0.75, abs=0.06)
    assert np.mean([card.highest == [card.code] for card in cards]) == pytest.approx(1 / 12, abs=0.035)
    assert not sum(bool(card.favourite) for card in cards)


@pytest.mark.parametrize("popular", [0, 0.6])
def test_participants_with_a_random_favourite_are_significant_about_one_time_in_twenty(monkeypatch, popular):
    monkeypatch.setattr(statistics, "SHUFFLES", 399)
    random = np.random.default_rng(1)
    trials = (papers_trial(with_favourite(random, popular)) for _ in range(300))
    significant = [statistics.recognition_p(each.cards(["single", "average"])) <= 0.05 for each in trials]
    assert 0.02 <= np.mean(significant) <= 0.08


def test_the_permutation_test_agrees_with_listing_every_permutation():
    rank, shown = guessing(np.random.default_rng(3)), CODES[:6]
    cards = [scorecard(c, 1, [Ballot(shown, rank(c, shown)) for _ in range(3)], (5, 3, 1)) for c in shown[:5]]
    totals = [
        sum(card.means[code] for card, code in zip(cards, order, strict=True)) for order in permutations(shown[:5])
    ]
    assert statistics.recognition_p(cards) == pytest.approx(np.mean(np.array(totals) >= totals[0] - 1e-9), abs=0.015)
    assert (smallest_p([len(cards)]), statistics.recognition_p(cards[:1])) == (1 / 120, None)


def test_a_scorecard_worked_on_paper():
    shown = list("abcd")
    ballots = [Ballot(shown, ranked) for ranked in (["b", "a", "c"], ["b", None, "a"], ["a", "c", "d"])]
    card = scorecard("a", 1, ballots, (5, 3, 1))
    assert card.means == pytest.approx({"a": 3, "b": 10 / 3, "c": 4 / 3, "d": 1 / 3})
    assert (card.chance, card.highest, card.favourite) == (2, ["b"], "b")


def test_corrections_and_intervals_worked_on_paper():
    assert holm([0.04, None, 0.01, 0.03]) == pytest.approx([0.06, None, 0.03, 0.06])
    assert statistics.mean_interval([1, 2, 3, 2], 5) == pytest.approx((0.7008, 3.2992), abs=1e-4)
    assert statistics.mean_interval([1, 1], 5) == pytest.approx((0.025**0.5, 5 - 4 * 0.025**0.5))
    assert statistics.difference_p([4, 5, 6], [1, 2, 3]) == pytest.approx(2 / 20, abs=0.01)


def test_only_the_experienced_recognising_themselves_shows_as_a_difference():
    guess = guessing(np.random.default_rng(0))
    results = papers_trial(lambda code, shown: (perfect if code >= "P11" else guess)(code, shown))
    assert [(round(each.difference), each.p < 0.001) for each in results.contrasts()] == [(4, True)] * 2


def read(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_page_and_sheets_use_codes_and_keep_text_as_text(tmp_path):
    trial = planned(tmp_path, practice=True)
    with pytest.raises(Refusal, match="nobody has answered"):
        write_results(trial)
    for code in trial.plan().dancers:
        take_part(trial, code, judged_by=["hands"], words=f"=1+1 <script> like {name_of(1)}")
    write_results(trial)
    page, picks, reasons = trial.page.read_text("utf-8"), read(trial.picks_sheet), read(trial.reasons_sheet)
    assert len(picks) == 4 * 6 * 3
    assert all((row["rank"] == "1") == (row["is_self"] == "1") == (row["place"] == row["own_place"]) for row in picks)
    assert [(row["hands"], row["feet"], row["words"][:2]) for row in reasons] == [("1", "0", "'=")] * 4
    assert "Sample" not in f"{page}{picks}{reasons}"
    assert "&lt;script&gt;" in page
    assert "Too few have taken part" in page
    write_results(trial, names=True)
    assert {row["participant"] for row in read(trial.picks_sheet)} == set(map(name_of, range(4)))


def test_a_round_that_timed_out_unanswered_scores_nothing_and_keeps_its_rows(tmp_path):
    trial = planned(tmp_path, dancers=3, time_limit=5)
    session = Session(trial, "P01", clock := Clock())
    session.proceed()
    for clock.now in (0, 6):
        session.tick()
    (main,) = write_results(trial).findings
    assert (main.own_score, main.chance, main.self_highest, main.self_tied, main.p) == (0, 0, 0, 0, None)
    assert [(row["rank"], row["picked"], row["timed_out"]) for row in read(trial.picks_sheet)] == [
        ("1", "", "1"),
        ("2", "", "1"),
    ]
