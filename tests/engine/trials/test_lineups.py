from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from choreoscope.engine.trials.lineups import Lineup, assign_places, make_lineups, round_order
from choreoscope.engine.trials.protocol import Protocol


def seeded(seed=0):
    return np.random.default_rng(seed)


def test_the_papers_class_gets_the_papers_line_ups():
    years = {f"d{(7 * rank) % 22}": rank**2 / 70 for rank in range(22)}
    ranked = list(years)
    little, rich = make_lineups(years, 12, seeded())
    assert (little.group, little.members, little.fillers) == ("little experience", ranked[:11], [ranked[11]])
    assert (rich.group, rich.members, rich.fillers) == ("rich experience", ranked[11:], [ranked[10]])


@settings(max_examples=100)
@given(st.lists(st.none() | st.integers(0, 9), min_size=2, max_size=70), st.integers(2, 24))
def test_everyone_in_any_class_takes_part_once_in_a_full_line_up(years, figures):
    years = {f"d{number}": value for number, value in enumerate(years)}
    lineups = make_lineups(years, figures, seeded())
    assert sorted(member for lineup in lineups for member in lineup.members) == sorted(years)
    for lineup in lineups:
        shown = lineup.members + lineup.fillers
        assert len(shown) == len(set(shown)) == min(figures, len(years))


def test_a_class_without_experience_is_one_group():
    for value in (None, 2):
        lineups = make_lineups({f"d{number}": value for number in range(22)}, 12, seeded())
        assert [(lineup.group, len(lineup.members)) for lineup in lineups] == [("everyone", 11)] * 2


@given(st.integers(1, 12), st.integers(1, 4), st.integers(1, 30), st.integers(0, 99))
def test_places_are_balanced(members, fillers, rounds, seed):
    lineup = Lineup("", [f"m{i}" for i in range(members)], [f"g{i}" for i in range(fillers)])
    shown, seated = lineup.members + lineup.fillers, assign_places(lineup, rounds, seeded(seed))
    for screens in seated.values():
        assert [sorted(screen) for screen in screens] == [sorted(shown)] * rounds
        for dancer in shown:
            visits = np.bincount([screen.index(dancer) for screen in screens], minlength=len(shown))
            assert np.ptp(visits) <= 1
    for index in range(rounds):
        assert len({screens[index].index(member) for member, screens in seated.items()}) == members


def test_the_order_of_conditions_is_balanced_fixed_or_mixed():
    def orders(order):
        protocol = Protocol(conditions=("average", "single", "still"), order=order)
        return [[condition for condition, _ in round_order(protocol, turn, seeded(turn))] for turn in range(6)]

    assert orders("fixed") == [["average"] * 5 + ["single"] * 5 + ["still"] * 5] * 6
    assert Counter(order[0] for order in orders("balanced")) == {"average": 2, "single": 2, "still": 2}
    assert len({tuple(order) for order in orders("balanced")}) == 6
    assert all(len(set(order[:5])) == 1 for order in orders("balanced"))
    assert all(len(set(order[:5])) > 1 and order.count("still") == 5 for order in orders("mixed"))
