import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.compare.aligning.dtw import Penalties, accumulate, cheapest_end, least_cost, trace
from choreoscope.engine.compare.average import average_take
from choreoscope.engine.compare.similarity import similarity_matrix
from choreoscope.engine.compare.spotting import find_actions
from choreoscope.engine.motion.segments import SEGMENT, segment_directions
from choreoscope.engine.motion.series import degrees_between
from choreoscope.engine.sample import Fault, choreographies
from support import CRANE, HIP_HOP, HORSE, danced, frames_of, joined, standard


@given(st.integers(1, 9), st.integers(1, 9), st.integers(0, 99))
def test_dtw_finds_the_cheapest_path(rows, columns, seed):
    costs, warp = np.random.default_rng(seed).random((rows, columns)), 0.2
    best = np.full((rows + 1, columns + 1), np.inf)
    best[0, 0] = 0
    for (i, j), cost in np.ndenumerate(costs):
        best[i + 1, j + 1] = cost + min(best[i, j], best[i, j + 1] + warp, best[i + 1, j] + warp)
    (path,) = trace(accumulate(costs, Penalties(warp)), Penalties(warp))
    sideways = (np.diff(path, axis=0).sum(axis=1) == 1).sum()
    assert costs[tuple(path.T)].sum() + warp * sideways == pytest.approx(best[-1, -1])


@given(st.integers(1, 9), st.integers(1, 9), st.integers(0, 99))
def test_no_path_is_under_the_bound_by_which_the_mirror_image_is_passed_over(rows, columns, seed):
    rng = np.random.default_rng(seed)
    costs, penalties = rng.random((rows, columns)), Penalties(*rng.random(5) / 2)
    assert least_cost(costs, penalties) <= cheapest_end(accumulate(costs, penalties), penalties)[0] + 1e-9


def test_actions_are_found_in_a_long_take_and_the_rest_are_listed():
    rest = frames_of(danced(HORSE), [0] * 60)
    pieces = [rest, danced(CRANE).mirrored(), rest, danced(HORSE), danced(HIP_HOP), rest, danced(HORSE, seed=1)]
    found, left_out = find_actions(joined(*pieces), [standard(each.name) for each in choreographies()])
    assert [(each.standard, each.mirrored) for each in found] == [
        (CRANE, True),
        (HORSE, False),
        (HIP_HOP, False),
        (HORSE, False),
    ]
    starts = np.cumsum([len(piece) for piece in pieces]) / 30
    assert [each.start for each in found] == pytest.approx(starts[[0, 2, 3, 5]], abs=0.6)
    assert left_out == ["Bow stance", "Lion-head raise", "Pole figure-of-eight"]


def test_an_average_is_aligned_in_time_and_lies_between_its_takes():
    high, low = (danced(CRANE, Fault("lower", size, "Crane stance"), dancer=None) for size in (-20, 20))
    late = frames_of(low, [0] * 40, np.linspace(0, len(low) - 1, 300).astype(int))
    average, written = average_take([high, late.mirrored()], "mean", lead=0), danced(CRANE, dancer=None)
    arms = [segment_directions(take.positions)[75:95, SEGMENT["left_upper_arm"]] for take in (average, written)]
    assert len(average) == len(high)
    assert degrees_between(*arms).mean() < 4


def test_similarity_is_symmetric_and_ranks_the_faulty_take_lower():
    scores = similarity_matrix(
        [danced(HORSE), danced(HORSE, dancer=1), danced(HORSE, Fault("shallow", 0.6, "Punches"))]
    )
    np.testing.assert_allclose(scores, scores.T)
    assert scores[0, 0] == 100 > scores[0, 1] > scores[0, 2]
