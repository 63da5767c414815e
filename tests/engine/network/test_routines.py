from collections import Counter

import numpy as np
import pytest

from choreoscope.engine.network.examples import Example
from choreoscope.engine.network.routines import RoutineGraph, find_routines
from support import danced


def test_steps_are_put_in_order_and_count_once_however_many_takes_they_have():
    take = danced()
    rows = [
        ("bow", "A", 10),
        ("leap", "A", 2),
        ("leap", "A", 2),
        ("spin", "B", 1),
        ("rest", "", 1),
        ("rest", "A", None),
    ]
    examples = [Example(take, action, routine=routine, step=step) for action, routine, step in rows]
    assert find_routines(examples) == [["leap", "bow"], ["spin"]]


def test_the_path_so_far_settles_what_one_action_cannot():
    graph = RoutineGraph(["abc", "xbd", "ybd"])
    assert [graph.next_action(history) for history in ("b", "ab", "qb", "c", "")] == ["d", "c", "d", None, None]
    assert graph.probabilities("ab") == pytest.approx({"c": 2 / 3, "d": 1 / 3})


def test_a_phrase_that_comes_twice_is_told_apart_by_what_led_to_it():
    assert [RoutineGraph(["xabcdeyabcdez"], depth).next_action("yabcde") for depth in (4, 8)] == ["y", "z"]


def test_it_beats_guessing_the_commonest_on_generated_routines():
    rng = np.random.default_rng(0)
    phrases = [rng.choice(list("abcdefgh"), 4).tolist() for _ in range(6)]
    routines = [[action for index in rng.integers(6, size=4) for action in phrases[index]] for _ in range(60)]
    taught, new = routines[:20], routines[20:]
    graph = RoutineGraph(taught)
    commonest = Counter(action for routine in taught for action in routine).most_common(1)[0][0]
    cases = [(routine[:step], routine[step]) for routine in new for step in range(1, len(routine))]
    right = np.mean([graph.next_action(history) == following for history, following in cases])
    from_one = np.mean([graph.next_action(history[-1:]) == following for history, following in cases])
    assert right > from_one > np.mean([following == commonest for _, following in cases])
