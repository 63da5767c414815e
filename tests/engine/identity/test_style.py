from dataclasses import replace

import numpy as np
import pytest

from choreoscope.engine.errors import Refusal
from choreoscope.engine.identity.style import Similarity, dancer_names, describe_style, is_current, style_similarity
from choreoscope.engine.sample import choreography, perform, sample_dancer

DANCES = ("Horse stance", "Bow stance", "Hip-hop phrase")


@pytest.fixture(scope="module")
def studio(danced):
    """Dancers 0 to 5 in three dances, and a twin who has dancer 2's habits on a child's body."""
    takes = [(str(number), dance, danced(number, dance=dance)) for number in range(6) for dance in DANCES]
    twin = replace(sample_dancer(2), name="twin", build=sample_dancer(2).build * 0.7)
    takes += [("twin", dance, perform(choreography(dance), twin)) for dance in DANCES]
    dancers, actions, performed = zip(*takes, strict=True)
    return [describe_style(take) for take in performed], dancers, actions


def test_the_nearest_take_of_another_dance_is_by_the_same_dancer(studio):
    _, dancers, actions = studio
    likeness, habits = style_similarity(*studio), [name.replace("twin", "2") for name in dancers]
    nearest = [
        next(other for other, _ in likeness.nearest(query) if actions[other] != actions[query])
        for query in range(len(dancers))
    ]
    assert np.mean([habits[other] == habits[query] for query, other in enumerate(nearest)]) > 0.7


def test_dancers_are_alike_by_how_they_move_and_not_by_size(studio):
    names, likeness = dancer_names(studio[1]), style_similarity(*studio).of_dancers(studio[1])
    ranked = likeness.nearest(names.index("twin"))
    assert names[ranked[0][0]] == "2"
    assert len(ranked) == 6
    assert [value for _, value in ranked] == sorted((value for _, value in ranked), reverse=True)


@pytest.mark.parametrize("blank", [1, 2])
def test_names_and_actions_may_be_blank(studio, blank):
    columns = [[""] * len(column) if index == blank else column for index, column in enumerate(studio)]
    matrix = style_similarity(*columns).matrix
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-5)
    np.testing.assert_allclose(np.diag(matrix), 1)


def test_unrelated_takes_and_dancers_are_about_0_whether_or_not_they_share_their_dances(studio):
    random, dancers = np.random.default_rng(0), list("AABBCCDDEEFF")
    descriptions = [np.r_[studio[0][0][0], random.normal(size=len(studio[0][0]) - 1)] for _ in dancers]
    takes = style_similarity(descriptions, dancers, list("pqpqpqrsrsrs"))
    np.testing.assert_allclose(takes.matrix, np.eye(12), atol=0.05)
    np.testing.assert_allclose(takes.of_dancers(dancers).matrix, np.eye(6), atol=0.05)


def test_the_map_keeps_a_flat_arrangement():
    angles = np.array([0, 0.3, 2, 2.5, 4])
    points = Similarity(np.cos(np.subtract.outer(angles, angles))).map()
    distances, chords = np.linalg.norm(points - points[0], axis=1), 2 * np.sin(angles / 2)
    assert distances / distances.max() == pytest.approx(chords / chords.max())
    assert np.abs(points).max() == pytest.approx(1)


def test_a_stale_description_is_noticed(studio):
    (current, *rest), dancers, actions = studio
    stale = np.r_[current[0] - 1, current[1:]]
    assert [is_current(each) for each in (current, stale, current[:-1])] == [True, False, False]
    with pytest.raises(Refusal, match="Describe them again"):
        style_similarity([stale, *rest], dancers, actions)


def test_too_few_takes_or_dancers_are_refused(studio):
    with pytest.raises(Refusal, match="3 to 5000 takes"):
        style_similarity(*(column[:2] for column in studio))
    with pytest.raises(Refusal, match="at least two"):
        style_similarity(*(column[:3] for column in studio)).of_dancers(studio[1][:3])
