from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge

from choreoscope.engine.errors import Refusal
from choreoscope.engine.identity import enrolment
from choreoscope.engine.identity.enrolment import enrol, unique_takes
from choreoscope.engine.identity.forest import fit_forest
from choreoscope.engine.identity.roster import METHODS, Roster
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.sample import Dancer, choreography, perform
from choreoscope.engine.storage import Archive


@pytest.mark.parametrize("method", METHODS)
def test_new_takes_are_given_to_their_dancers(rosters, danced, method):
    answers = [rosters[method].identify(danced(number, seed=7)) for number in range(6)]
    assert [answer.dancer for answer in answers] == list("ABCDEF")
    for answer in answers:
        assert sum(answer.probabilities.values()) == pytest.approx(1)
        assert answer.probability == max(answer.probabilities.values())


@pytest.mark.parametrize("method", METHODS)
def test_one_take_each_is_enough(danced, method):
    roster = enrol([(str(number), danced(number)) for number in range(6)], method=method)
    assert sum(roster.identify(danced(number, seed=1)).dancer == str(number) for number in range(6)) >= 5


def test_habits_of_movement_are_recognised_in_choreography_never_enrolled():
    habits = {"plain": {}, "swaying": {"sway": (4, 1.5)}, "rocking": {"sway": (4, 0.4)}, "loose": {"looseness": 3}}
    dancers = [replace(Dancer(name, looseness=0.3), **habit) for name, habit in habits.items()]
    *enrolled, unseen = map(choreography, ("Horse stance", "Bow stance", "Hip-hop phrase", "Crane stance"))
    roster = enrol([(dancer.name, perform(dance, dancer)) for dancer in dancers for dance in enrolled])
    assert [roster.identify(perform(unseen, dancer)).dancer for dancer in dancers] == list(habits)


def test_strangers_are_mostly_nobody_i_know(rosters, danced):
    known = [rosters["default"].identify(danced(number, seed=7)).known for number in range(16)]
    assert sum(known[:6]) >= 5
    assert sum(known[6:]) <= 3


def test_a_sensor_without_hands_or_feet_is_still_understood(rosters, danced):
    take = danced(2, seed=7)
    positions = take.positions.copy()
    positions[:, [index for name, index in JOINT.items() if name.endswith(("hand", "tip", "thumb", "foot"))]] = np.nan
    positions[40:70] = np.nan
    poorer = replace(take, positions=positions, confidence=np.isfinite(positions[..., 0]) * 1.0)
    assert rosters["default"].identify(poorer).dancer == "C"


@pytest.mark.parametrize("method", METHODS)
def test_the_shortest_take_is_enrolled_and_identified(danced, method):
    takes = [(str(number), danced(number).trimmed(4, 4 + 7 / 30)) for number in range(3)]
    assert len(takes[1][1]) == 8
    assert enrol(takes, method=method).identify(takes[1][1]).dancer == "1"


def test_the_default_model_is_ridge_regression(rosters, lesson):
    model = rosters["default"].model
    scaled = (np.array([model.describe(take) for _, take in lesson]) - model.centre) * model.scale
    # The stored scale suits a new take, which lies further from the centre of 18 than they do.
    reference = Ridge(0.01 * 17 / 19).fit(scaled.astype(float), np.repeat(np.eye(6), 3, axis=0))
    np.testing.assert_allclose(model.weights, reference.coef_.T, atol=1e-4)
    np.testing.assert_allclose(model.offsets, reference.intercept_, atol=1e-4)


def test_a_stored_forest_votes_as_scikit_learns_does():
    random = np.random.default_rng(0)
    features, dancers, unseen = random.normal(size=(30, 4, 6)), np.arange(30) % 5, random.normal(size=(50, 4, 6))
    reference = RandomForestClassifier(random_state=0).fit(features.reshape(30, -1), dancers)
    probabilities, _ = fit_forest(list(features), dancers).predict(unseen)
    np.testing.assert_allclose(probabilities, reference.predict_proba(unseen.reshape(50, -1)))


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_roster_gives_the_same_answer(rosters, danced, method, tmp_path):
    rosters[method].save(tmp_path / "class")
    opened = Roster.load(tmp_path / "class")
    assert (opened.method, opened.dancers) == (method, tuple("ABCDEF"))
    assert opened.identify(danced(1, seed=7)) == rosters[method].identify(danced(1, seed=7))


@pytest.mark.parametrize(
    ("method", "array", "spoil"),
    [
        ("default", "weights", lambda weights: weights[1:]),
        ("default", "offsets", lambda offsets: offsets * np.nan),
        ("paper", "children", np.zeros_like),
        ("paper", "feature", lambda feature: feature + 10_000),
        ("paper", "vote", lambda vote: vote + 1),
        ("paper", "importance", np.ravel),
    ],
)
def test_a_damaged_roster_is_refused(rosters, tmp_path, method, array, spoil):
    rosters[method].save(tmp_path / "class")
    facts, arrays = Archive("roster", 2).load(tmp_path / "class", lambda *contents: contents[:2])
    Archive("roster", 2).save(tmp_path / "class", facts, arrays | {array: spoil(arrays[array])})
    with pytest.raises(Refusal, match=r"class: .* damaged"):
        Roster.load(tmp_path / "class")


def test_one_dancer_only_is_refused(lesson):
    with pytest.raises(Refusal, match="Only A is named"):
        enrol(lesson[:3])


def test_the_same_recording_under_two_names_is_refused(lesson):
    original = lesson[0][1]
    copy = replace(original, name="copy", positions=np.round(original.positions + 2, 3))
    with pytest.raises(Refusal, match=r"\(A\) and copy \(B\) are the same recording"):
        enrol([*lesson, ("B", copy)])


def test_the_same_recording_under_one_name_counts_once(lesson):
    assert unique_takes([lesson[0], lesson[0], lesson[3]]) == [0, 2]


def test_too_many_takes_and_unknown_methods_are_refused(lesson):
    with pytest.raises(Refusal, match="Up to 4000 takes"):
        enrol(lesson * enrolment.MAX_TAKES)
    with pytest.raises(Refusal, match="default or paper"):
        enrol(lesson, method="best")
