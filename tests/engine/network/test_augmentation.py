from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.motion.segments import SEGMENT, SEGMENTS
from choreoscope.engine.motion.series import degrees_between, length
from choreoscope.engine.network.assessment import Assessment
from choreoscope.engine.network.data.augment import augment, rotation_matrices
from choreoscope.engine.network.data.clips import STANDING, make_clip
from choreoscope.engine.network.data.dataset import TrainingSet
from choreoscope.engine.network.data.faults import FAULTS, inject_fault
from choreoscope.engine.network.data.novelty import is_symmetric
from choreoscope.engine.network.examples import Example
from choreoscope.engine.network.hypergraph import HYPEREDGES, PART_SEGMENTS, endpoint_matrix, propagation_matrix
from support import CRANE, HORSE, danced

CLIP = make_clip(danced(CRANE), 64)


def test_hyperedge_weights_share_out_the_points_lost():
    attention = np.zeros((5, len(SEGMENTS)))
    attention[:, [SEGMENT["left_forearm"], SEGMENT["torso"]]] = 3, 1
    weights = Assessment("", 50, 1, True, None, np.full(5, 50), attention).hyperedges
    assert {group: {name: share for name, share in each.items() if share} for group, each in weights.items()} == {
        "parts": {"trunk": 0.25, "left_arm": 0.75},
        "pairs": {"head_and_trunk": 0.25, "forearms": 0.75},
        "halves": {"upper_body": 0.875, "lower_body": 0.125},
        "diagonals": {"left_arm_and_right_leg": 0.875, "right_arm_and_left_leg": 0.125},
    }


@pytest.mark.parametrize("group", HYPEREDGES)
def test_each_group_of_hyperedges_propagates_without_growth(group):
    graph = propagation_matrix(HYPEREDGES[group])
    np.testing.assert_allclose(graph, graph.T, atol=1e-6)
    assert np.linalg.eigvalsh(graph).max() == pytest.approx(1, abs=1e-5)


def test_the_common_body_stands_with_its_wrists_by_its_hips():
    ends = endpoint_matrix() @ STANDING
    np.testing.assert_allclose(ends[SEGMENT["left_forearm"]], (0.15, 0, -0.08), atol=1e-6)
    np.testing.assert_allclose(ends[SEGMENT["right_shin"]], (-0.15, 0, -0.82), atol=1e-6)


def test_a_small_turn_about_z_goes_to_the_left():
    np.testing.assert_allclose(
        np.array([1, 0, 0]) @ rotation_matrices(np.array([0, 0, 0.1])), (0.995, 0.0998, 0), atol=1e-3
    )


@pytest.mark.parametrize("kind", FAULTS)
def test_a_fault_stays_in_its_place_and_grows_with_its_size(kind):
    during, arm = (np.arange(64) > 10) & (np.arange(64) < 50), PART_SEGMENTS["left_arm"]
    slight, bad = (
        degrees_between(
            CLIP.directions, inject_fault(CLIP, kind, arm, size * during, np.random.default_rng(0)).directions
        )
        for size in (0.3, 0.9)
    )
    assert 0.5 < slight[:, arm].mean() < bad[:, arm].mean()
    assert max(bad[~during].max(), np.delete(bad, arm, axis=1).max()) < 0.1


@given(seed=st.integers(0, 1000))
def test_a_varied_clip_is_another_take_of_the_same_thing(seed):
    clip = augment(CLIP, np.random.default_rng(seed))
    np.testing.assert_allclose(length(clip.directions), 1, atol=1e-5)
    assert 1 < degrees_between(clip.directions, CLIP.directions).mean() < 35


def test_faults_are_only_added_to_standards_and_to_the_best_graded_takes():
    take = danced(HORSE)
    marks = [{"score": 10}, {"score": 50}, {"score": 30}, {"standard": True}, {"score": 20, "action": "hard"}, {}]
    dataset = TrainingSet.from_examples([Example(take, **mark) for mark in marks])
    assert (dataset.scale, dataset.grades.tolist()) == ((10, 50), [0, 1, 0.5, 1, 0.25])
    samples = dataset.sample_batch(np.repeat(np.arange(5), 20), np.random.default_rng(0))
    assert samples.faults.reshape(5, -1).any(axis=1).tolist() == [False, True, False, True, True]


def test_only_an_action_that_is_the_same_on_both_sides_is_taught_mirrored():
    cranes = [make_clip(danced(CRANE, dancer=dancer), 64) for dancer in range(4)]
    even = [replace(clip, directions=clip.directions + clip.mirrored().directions) for clip in cranes]
    assert is_symmetric(even, np.arange(4))
    assert not is_symmetric(cranes, np.arange(4))


def test_a_take_on_the_other_side_is_learnt_as_its_mirror_image():
    takes = [danced(CRANE, dancer=dancer) for dancer in range(3)]
    dataset = TrainingSet.from_examples([Example(take, standard=True) for take in (*takes, takes[0].mirrored())])
    np.testing.assert_allclose(dataset.clips[3].directions, dataset.clips[0].directions, atol=1e-4)
