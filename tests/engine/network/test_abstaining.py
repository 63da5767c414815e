import csv
import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("torch")

from choreoscope import Studio, class_report, load_take
from choreoscope.engine.compare.settings import PASS_MARK
from choreoscope.engine.motion.segments import segment_directions
from choreoscope.engine.network.abstaining import REASONS, is_still, likeness
from choreoscope.engine.network.assessment import Assessment
from choreoscope.engine.network.model import Network
from choreoscope.engine.network.scratch import ScratchScorer
from choreoscope.engine.sample import Fault, write_recording
from choreoscope.engine.storage import Archive
from support import CRANE, HIP_HOP, HORSE, danced, frames_of, hidden, standard

STORED = Path(__file__).parents[2] / "stored"
ARMS, LEGS = ("elbow", "wrist"), ("knee", "ankle", "foot")


def frozen(take, first, last):
    """Only the shares of the take from `first` to `last` are danced, and a sensor's jitter goes on throughout."""
    held = frames_of(take, np.clip(np.arange(len(take)), int(first * len(take)), int(last * len(take))))
    return replace(held, positions=held.positions + np.random.default_rng(0).normal(0, 0.002, held.positions.shape))


@pytest.fixture(scope="module", params=["tuned", "scratch", "stored"])
def lesson(request):
    """A network, and a take with a fault."""
    if request.param != "stored":
        return request.getfixturevalue(request.param), danced(
            HORSE, Fault("lower", 40, "Punches", "right_arm"), dancer=7
        )
    studio = STORED / "version-1" / "studio"
    return Network.load(studio / "models" / "network.model"), load_take(studio / "recordings" / "synthetic-b0.csv")


def assert_withheld(found, *reasons):
    assert found.withheld in reasons
    assert (found.familiar, found.parts, found.summary()["score"]) == (False, {}, None)
    assert np.isnan([found.score, *found.scores_over_time, *found.attention.ravel()]).all()


@pytest.mark.parametrize("span", [(0, 0), (0.5, 0.5), (0.3, 0.45)])
def test_standing_still_for_all_or_most_of_a_take_gets_no_score(lesson, span):
    network, take = lesson
    assert_withheld(network.assess(frozen(take, *span)), "still")


@pytest.mark.parametrize("endings", [ARMS, LEGS, ("right_wrist",), ("left_ankle",)])
@pytest.mark.parametrize("share", [1, 0.8])
def test_a_lost_limb_gets_no_score(lesson, endings, share):
    network, take = lesson
    found = network.assess(hidden(take, *endings, frames=slice(round(share * len(take)))))
    assert_withheld(found, "untracked")
    assert found.seen < network.assess(take).seen - 0.05


def test_a_short_gap_is_scored_and_reported(lesson):
    network, take = lesson
    found = network.assess(hidden(take, *LEGS, frames=slice(len(take) // 4)))
    assert (found.withheld, found.seen) == ("", pytest.approx(network.assess(take).seen - 1 / 12, abs=0.02))


@pytest.mark.parametrize("start", [0, 0.3])
def test_arms_that_are_hidden_for_a_while_earn_nothing(lesson, start):
    network, take = lesson
    found = network.assess(
        hidden(take, *ARMS, frames=slice(round(start * len(take)), round((start + 0.25) * len(take))))
    )
    assert found.withheld == "untracked" or found.score < network.assess(take).score + 1


def test_a_gap_that_may_hide_the_whole_fault_makes_the_score_less_sure(lesson):
    network, take = lesson
    whole, found = map(
        network.assess, (take, hidden(take, *ARMS, frames=slice(round(0.6 * len(take)), round(0.85 * len(take)))))
    )
    assert found.withheld == "untracked" or found.uncertainty > max(whole.uncertainty, found.score - whole.score)


def test_a_head_and_feet_that_are_missing_earn_nothing(lesson):
    network, take = lesson
    assert network.assess(hidden(take, "head", "foot")).score <= network.assess(take).score + 0.5


def test_another_dance_gets_no_score(lesson):
    assert_withheld(lesson[0].assess(danced(HIP_HOP)), "unfamiliar", "other_movement")


def test_a_dance_that_novelty_lets_through_still_cannot_pass(scratch, monkeypatch):
    monkeypatch.setattr(ScratchScorer, "predict", lambda self, clip: (1, 1.0, np.ones((16, 14))))
    lenient = replace(scratch.scorer, novelty=replace(scratch.scorer.novelty, threshold=1e9))
    assert not lenient.assess(danced(HIP_HOP)).score >= PASS_MARK
    assert lenient.assess(danced(scratch.info.actions[1], dancer=7)).score == 100


def test_a_held_pose_asks_for_no_movement_and_repetitions_do_not_matter():
    take = danced(CRANE)
    moving, held = (segment_directions(each.positions)[::4] for each in (take, frozen(take, 0.5, 0.5)))
    assert not is_still(held[:1].repeat(len(held), axis=0), held[None])
    assert likeness(held[::-1], held[None]) > 0.95 > 0.5 > likeness(moving, held[None])
    assert likeness(np.concatenate([moving[::-1], moving]), moving[None]) == pytest.approx(1)


def test_the_report_gives_the_reason_and_no_figure(tuned, tmp_path):
    write_recording(frozen(danced(HORSE), 0, 0), tmp_path / "still.csv")
    write_recording(danced(HORSE, dancer=7), tmp_path / "good.csv")
    (studio := Studio(tmp_path)).sheet.write_text(f"file,dancer,action\nstill.csv,A,{HORSE}\ngood.csv,B,{HORSE}\n")
    class_report(studio.rows(), [standard(HORSE)], studio.report, assess=tuned.assess)
    rows = csv.DictReader(io.StringIO((studio.report / "scores.csv").read_text("utf-8-sig")))
    scale = "{:g} to {:g}".format(*tuned.info.scale)
    assert [(bool(row["network score"]), row["network scale"]) for row in rows] == [(False, ""), (True, scale)]
    still, good = (studio.report / "index.html").read_text("utf-8").split('<section id="s')[1:]
    assert [REASONS["still"] in page for page in (still, good)] == [True, False]
    assert [page.count("The network ") for page in (still, good)] == [0, 1]
    assert (
        "network" not in (studio.report / "students" / "B.html").read_text("utf-8").split("</h1>")[1].split("base64")[0]
    )


def test_the_report_gives_no_score_that_is_for_another_action_than_the_rows(tuned, tmp_path):
    write_recording(take := danced(CRANE, dancer=7), tmp_path / "crane.csv")
    (studio := Studio(tmp_path)).sheet.write_text(f"file,dancer,action\ncrane.csv,A,{HORSE}\n")
    class_report(studio.rows(), [standard(HORSE)], studio.report, assess=tuned.assess)
    (row,) = csv.DictReader(io.StringIO((studio.report / "scores.csv").read_text("utf-8-sig")))
    assert (tuned.assess(take).score > PASS_MARK, row.get("network score", "")) == (True, "")


def test_packed_assessments_of_both_versions_open():
    found = Assessment.unpack(STORED / "version-2" / "synthetic.assessment")
    assert_withheld(found, "untracked")
    assert (found.action, found.seen, len(found.attention)) == ("Wings", 0.5, 8)
    facts = {"action": "Wings", "score": 9, "uncertainty": 1, "familiar": True, "next_action": None, "mirrored": False}
    arrays = {"scores_over_time": np.full(8, 9.0), "attention": np.ones((8, 14))}
    old = Assessment.unpack(Archive("assessment", 1).pack(facts, arrays))
    assert old.summary() == facts | {"seen": 1, "withheld": "", "graded": False, "scale": [0, 100]}
