import hashlib
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from participants import answer_round, class_of, name_of, planned, take_of

from choreoscope.engine.errors import Refusal
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.trials.folder import Trial
from choreoscope.engine.trials.planning import plan_trial
from choreoscope.engine.trials.protocol import Protocol
from choreoscope.engine.trials.selection import rows_of_one_action
from choreoscope.engine.trials.session import Session


def test_a_seed_fixes_the_plan_and_each_stimulus_has_its_hash(tmp_path):
    trials = [Trial(tmp_path / name) for name in "abc"]
    for trial, seed in zip(trials, (5, 5, 6), strict=True):
        plan_trial(trial, class_of(3), Protocol(rounds=2), seed)
    assert trials[0].plan() == trials[1].plan() != replace(trials[2].plan(), seed=5)
    files = {file.stem: hashlib.sha256(file.read_bytes()).hexdigest() for file in trials[0].folder.glob("stimuli/*")}
    assert files == {key: stimulus.sha256 for key, stimulus in trials[0].plan().stimuli.items()}


def test_others_are_seen_as_often_as_oneself_and_all_are_as_long(tmp_path):
    trial = planned(tmp_path, practice=True, conditions=("single", "average", "still"))
    plan = trial.plan()
    for dancer in plan.dancers.values():
        practice, *rounds = dancer.rounds
        assert {plan.stimuli[key].dancer for key in practice.stimuli} == {""}
        keys = [key for each in rounds for key in each.stimuli]
        viewings = {
            code: sorted(keys.count(k) for k in set(keys) if plan.stimuli[k].dancer == code) for code in plan.dancers
        }
        assert list(viewings.values()) == [[2, 2, 2]] * 4
    assert {len(trial.load_figure(plan, key).pelvis) for key in plan.stimuli} == {plan.frames}


def firsts(plan, condition):
    """Whether the classifier put the participant first, in each round that it answered."""
    rounds = [(code, each) for code, dancer in plan.dancers.items() for each in dancer.rounds]
    return [
        plan.stimuli[r.classifier[0]].dancer == code for code, r in rounds if r.condition == condition and r.classifier
    ]


def test_the_classifier_answers_only_where_takes_are_left_to_learn_from(tmp_path):
    plan = planned(tmp_path, takes=3, conditions=("single", "average", "upside-down")).plan()
    assert np.mean(firsts(plan, "single")) > 0.8
    assert firsts(plan, "average") == firsts(plan, "upside-down") == []
    assert len(firsts(planned(tmp_path, takes=3, average_of=2).plan(), "average")) == 8


def test_the_classifier_never_learns_from_the_take_that_it_judges(tmp_path):
    # Under each name are takes by two different people, so only a take seen before could be named rightly.
    mixed = [(row, take_of((int(row.experience) + i % 2) % 4, i % 2)) for i, (row, _) in enumerate(class_of(4))]
    plan_trial(Trial(tmp_path), mixed, Protocol(rounds=2, conditions=("single",)), 0)
    assert np.mean(firsts(Trial(tmp_path).plan(), "single")) <= 0.25


def test_two_dancers_with_one_short_take_each_still_make_a_trial(tmp_path):
    trial = Trial(tmp_path)
    plan_trial(trial, [(row, take.trimmed(1, 1.25)) for row, take in class_of(2, 1, experience=False)], Protocol(), 0)
    assert trial.plan().protocol.conditions == ("single", "still")
    assert "no rounds with averages" in " ".join(trial.plan().notes)
    assert Session(trial, name_of(0)).state.picks == [None]


def test_copies_scraps_and_half_bodies_are_left_out(tmp_path):
    takes = class_of(3)
    row, whole = takes[0][0], take_of(0, 7)
    legless = whole.confidence * (np.arange(whole.confidence.shape[1]) != JOINT["left_knee"])
    half = replace(whole, confidence=legless, positions=np.where(legless[..., None], whole.positions, np.nan))
    extra = [takes[0], (row, take_of(0, 8).trimmed(0, 0.8)), (row, half)]
    left_out = plan_trial(Trial(tmp_path), takes + extra, Protocol(rounds=2), 0)
    assert [cause in line for cause, line in zip(("copy", "half as long", "never tracked"), left_out, strict=True)] == [
        True
    ] * 3
    assert Trial(tmp_path).plan().frames > 60


def test_codes_differ_from_names_that_look_like_codes(tmp_path):
    takes = [(replace(row, dancer=f"P0{row.experience + 1}"), take) for row, take in class_of(3, 1)]
    plan_trial(Trial(tmp_path), takes, Protocol(), 0)
    assert list(Trial(tmp_path).plan().dancers) == ["PX01", "PX02", "PX03"]


def test_the_action_that_most_dancers_did_is_chosen():
    rows = [row for row, _ in class_of(3)]
    bows = [replace(row, action="Bow") for row in rows[:4]] * 3
    assert rows_of_one_action([*bows, *rows, replace(rows[0], dancer="")]) == rows
    assert rows_of_one_action(bows + rows, "bow") == bows
    with pytest.raises(Refusal, match="two or more dancers"):
        rows_of_one_action(rows, "Waltz")


def test_a_plan_is_replaced_only_until_it_has_answers(tmp_path):
    planned(tmp_path, dancers=3)
    trial = planned(tmp_path, dancers=2)
    assert {file.stem for file in trial.folder.glob("stimuli/*")} == set(trial.plan().stimuli)
    answer_round(Session(trial, "P01"))
    with pytest.raises(Refusal, match="already has answers"):
        planned(tmp_path)


@pytest.mark.parametrize(
    "settings",
    [{"figures": 1}, {"points": (1, 3)}, {"points": ()}, {"points": (np.nan,)}, {"look": "x"}, {"conditions": ()}],
)
def test_an_impossible_protocol_is_refused(settings):
    with pytest.raises(Refusal):
        Protocol(**settings)


def test_damaged_newer_and_altered_files_are_refused(tmp_path):
    trial = planned(tmp_path, dancers=2)
    for file in trial.folder.glob("stimuli/*"):
        file.write_bytes(file.read_bytes() + b" ")
    with pytest.raises(Refusal, match="has changed"):
        Session(trial, "P01")
    text = trial.plan_file.read_text()
    for changed, cause in (
        (text[:200], "damaged"),
        (text.replace('"P01"', '"../P01"'), "damaged"),
        (json.dumps(json.loads(text) | {"format": 4}), "newer"),
    ):
        trial.plan_file.write_text(changed)
        with pytest.raises(Refusal, match=cause):
            trial.plan()


def tangled(take):
    """Both shins are folded back along their thighs, as a tracker that cannot see the legs may put them."""
    positions = take.positions.copy()
    for side in ("left", "right"):
        positions[:, JOINT[f"{side}_ankle"]] = positions[:, JOINT[f"{side}_hip"]] + (0, 0.02, 0)
    return replace(take, positions=positions)


def test_tangled_takes_are_left_out_and_the_plan_says_how_much_was_cut(tmp_path):
    takes, trial, protocol = class_of(3, 1), Trial(tmp_path), Protocol(rounds=1, seconds=1)
    takes[2] = takes[2][0], tangled(takes[2][1])
    first, second = plan_trial(trial, takes, protocol, 0)
    assert ("tangled" in first, second) == (True, f"{name_of(2)} has no usable take, and is not in the trial.")
    notes = " ".join(trial.plan().notes)
    assert "Left out: 1 of 3 takes, and 1 of 3 dancers." in notes
    assert re.search(r"dances for 1.0 s. That cuts 6\d% off", notes)
    assert plan_trial(trial, takes, protocol, 0, keep_tangled=True) == []
    with pytest.raises(Refusal, match="No take of this trial"):
        plan_trial(trial, takes, protocol, 0, leave_out=["nothing"])
    alike = [(row, replace(take, name="1")) for row, take in takes]
    with pytest.raises(Refusal, match="Say whose"):
        plan_trial(trial, alike, protocol, 0, leave_out=["1"])
    assert plan_trial(trial, alike, protocol, 0, leave_out=[f"{name_of(2)}/1"]) == []


def test_figures_without_posture_are_stimuli_of_their_own_that_the_classifier_judges(tmp_path):
    plan = planned(tmp_path, dancers=3, rounds=1, conditions=("single", "posture-free")).plan()
    first, second = plan.dancers["P01"].rounds
    assert (set(first.stimuli) & set(second.stimuli), len(firsts(plan, "posture-free"))) == (set(), 3)


def test_a_trimmed_copy_is_neither_shown_nor_learnt_from(tmp_path):
    takes = class_of(3, 1)
    copies = [(row, take.trimmed(0.1, 3)) for row, take in takes]
    left_out = plan_trial(Trial(tmp_path), takes + copies, Protocol(rounds=2, conditions=("single",)), 0)
    plan = Trial(tmp_path).plan()
    assert (len(left_out), len(plan.stimuli), firsts(plan, "single")) == (3, 3, [])
