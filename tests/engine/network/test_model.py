from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("torch")

from choreoscope.engine.errors import Refusal
from choreoscope.engine.motion.segments import MIRRORED_SEGMENTS, SEGMENT, SEGMENTS, segment_directions
from choreoscope.engine.motion.series import degrees_between, rotate_z
from choreoscope.engine.motion.skeleton import JOINT, PARTS
from choreoscope.engine.network.assessment import Assessment
from choreoscope.engine.network.data.faults import FAULTS, inject_fault
from choreoscope.engine.network.evaluation import faithfulness
from choreoscope.engine.network.hypergraph import PART_SEGMENTS
from choreoscope.engine.network.model import Network
from choreoscope.engine.network.repairs import repaired_takes
from choreoscope.engine.sample import Fault, choreography
from choreoscope.engine.storage import Archive
from support import CRANE, HORSE, danced, frames_of

STRANGER, ARCHIVE = 7, Archive("network", 3)


def without(take, *joints):
    positions, confidence = take.positions.copy(), take.confidence.copy()
    lost = [JOINT[name] for name in joints]
    positions[:, lost], confidence[:, lost] = np.nan, 0
    return replace(take, positions=positions, confidence=confidence)


@pytest.fixture(scope="module")
def dropped_arm():
    return danced(HORSE, Fault("lower", 40, "Punches", "right_arm"), dancer=STRANGER)


@pytest.mark.parametrize(("dance", "following"), [(HORSE, CRANE), (CRANE, None)])
def test_names_a_new_dancers_action_and_the_next(network, dance, following):
    found = network.assess(danced(dance, dancer=STRANGER))
    assert (found.action, found.next_action, found.familiar, found.mirrored) == (dance, following, True, False)
    assert found.score > 70


def test_attention_and_the_score_over_time_point_at_the_fault(network, dropped_arm):
    found = network.assess(dropped_arm)
    start, end = choreography(HORSE).phrases["Punches"]
    assert max(found.parts, key=found.parts.get) == "right_arm"
    assert start - 0.3 < dropped_arm.times[found.scores_over_time.argmin()] < end + 0.3
    assert found.score < network.assess(danced(HORSE, dancer=STRANGER)).score - 5


def test_attention_accounts_for_the_whole_score(network, dropped_arm):
    found = network.assess(dropped_arm)
    assert found.attention.shape == (len(dropped_arm), len(SEGMENTS))
    assert found.attention.mean() == pytest.approx(1)
    assert list(found.parts) == list(PARTS)
    assert sum(found.parts.values()) == pytest.approx(1)
    assert np.exp(np.log(found.scores_over_time).mean()) == pytest.approx(found.score)


@pytest.mark.parametrize("kind", FAULTS)
def test_a_worse_fault_scores_lower(scratch, kind):
    network = scratch.scorer
    clip = network.preprocess(danced(CRANE, dancer=STRANGER))[0]
    course = np.interp(np.linspace(0, 1, len(clip.directions)), [0.1, 0.2, 0.8, 0.9], [0, 1, 1, 0])
    correct, slight, bad = (
        network.predict(inject_fault(clip, kind, PART_SEGMENTS["left_arm"], size * course, np.random.default_rng(1)))[1]
        for size in (0, 0.4, 1)
    )
    assert correct > slight > bad


def test_mending_the_most_attended_part_matters_most(network, standards, dropped_arm):
    repaired = repaired_takes(dropped_arm, standards[0].take)
    attended, other, best = faithfulness.repair_gains(network.assess, dropped_arm, repaired)
    assert (attended > max(3 * other, 3), best) == (True, 1)


def test_a_repair_that_does_damage_is_no_success(network, dropped_arm):
    worse = danced(HORSE, Fault("lower", 70, "Punches", "right_arm"), dancer=STRANGER)
    attended, _, best = faithfulness.repair_gains(network.assess, dropped_arm, repaired_takes(dropped_arm, worse))
    assert (attended < 0, best) == (True, 0)


def test_a_repair_follows_the_takes_own_timing_and_moves_only_its_part():
    standard = danced(HORSE)
    late = frames_of(standard, [0] * 45, range(len(standard)))
    for repaired in repaired_takes(late, standard).values():
        assert np.nanmean(degrees_between(*(segment_directions(each.positions) for each in (late, repaired)))) < 0.5
    mended = repaired_takes(late, danced(HORSE, dancer=1))["left_leg"]
    moved = degrees_between(*(segment_directions(each.positions) for each in (late, mended))).mean(axis=0) > 0.01
    assert np.flatnonzero(moved).tolist() == PART_SEGMENTS["left_leg"]


def test_the_map_depends_on_the_weights(scratch, dropped_arm):
    shuffled = faithfulness.shuffle_weights(scratch, np.random.default_rng(0))
    assert faithfulness.attention_correlation(scratch, shuffled, dropped_arm) < 0.4


def test_attention_finds_a_limb_that_is_moved(network):
    assert faithfulness.finds_fault(network, danced(CRANE, dancer=STRANGER), np.random.default_rng(0))


def test_the_other_side_is_judged_as_its_mirror_image(network):
    take = danced(CRANE, Fault("lower", 30, "Look"), dancer=STRANGER)
    plain, other = network.assess(take), network.assess(take.mirrored())
    assert other.mirrored
    assert other.score == pytest.approx(plain.score, abs=0.01)
    np.testing.assert_allclose(other.attention[:, MIRRORED_SEGMENTS], plain.attention, rtol=0.01)


@given(size=st.floats(0.6, 1.3), heading=st.floats(-3, 3), place=st.floats(-3, 3))
def test_build_heading_and_place_change_nothing(network, dropped_arm, size, heading, place):
    moved = replace(
        dropped_arm, positions=rotate_z(dropped_arm.positions * size, heading) + np.array([place, -place, 0])
    )
    assert network.assess(moved).score == pytest.approx(network.assess(dropped_arm).score, abs=0.01)


@pytest.mark.parametrize("fps", [15, 60])
def test_the_frame_rate_changes_little(network, fps):
    assert network.assess(danced(HORSE, fps=fps)).score == pytest.approx(network.assess(danced(HORSE)).score, abs=2)


def test_a_skeleton_without_feet_is_scored_and_its_feet_get_no_attention(network, dropped_arm):
    found = network.assess(without(dropped_arm, "left_foot", "right_foot", "left_hand", "right_hand"))
    assert (found.action, found.familiar) == (HORSE, True)
    assert found.score == pytest.approx(network.assess(dropped_arm).score, abs=6)
    assert not found.attention[:, [SEGMENT["left_foot"], SEGMENT["right_foot"]]].any()


def test_eight_frames_are_scored_and_seven_refused(scratch, network, dropped_arm):
    assert 0 <= scratch.assess(frames_of(dropped_arm, np.linspace(0, len(dropped_arm) - 1, 8, dtype=int))).score <= 100
    with pytest.raises(Refusal, match="8 tracked frames"):
        network.assess(frames_of(dropped_arm, range(7)))


def test_a_take_with_no_segment_is_refused(network, dropped_arm):
    with pytest.raises(Refusal, match="whole body"):
        network.assess(without(dropped_arm, *(name for name in JOINT if name != "head")))


@pytest.fixture(scope="module")
def saved(network, tmp_path_factory):
    path = tmp_path_factory.mktemp("network") / "class.model"
    network.save(path)
    return path


def test_a_saved_network_and_a_packed_assessment_come_back_the_same(network, saved, dropped_arm):
    loaded = Network.load(saved)
    before, after = network.assess(dropped_arm), Assessment.unpack(loaded.assess(dropped_arm).pack())
    assert (loaded.info.actions, loaded.info.curves) == (network.info.actions, network.info.curves)
    np.testing.assert_equal(vars(after), vars(before))


@pytest.mark.parametrize(
    ("archive", "change", "message"),
    [
        (Archive("network", 99), lambda facts, arrays: None, "newer Choreoscope"),
        (Archive("take", 1), lambda facts, arrays: None, "Choose a network"),
        (ARCHIVE, lambda facts, arrays: arrays.pop(max(arrays, key=lambda name: arrays[name].size)), "damaged"),
        (
            ARCHIVE,
            lambda facts, arrays: arrays["outlines"].fill(np.nan),
            "damaged",
        ),
        (ARCHIVE, lambda facts, arrays: arrays.update(descriptors=np.zeros((2, 3))), "damaged"),
        (ARCHIVE, lambda facts, arrays: facts.update(frames=10**9), "damaged"),
        (ARCHIVE, lambda facts, arrays: facts.update(actions=["a", "b", "c"], marks=[0] * 3), "damaged"),
    ],
)
def test_a_file_that_misfits_is_refused_by_name(saved, tmp_path, archive, change, message):
    facts, arrays = ARCHIVE.load(saved, lambda *contents: contents[:2])
    change(facts, arrays)
    archive.save(tmp_path / "sent.model", facts, arrays)
    with pytest.raises(Refusal, match=f"sent.model: .*{message}"):
        Network.load(tmp_path / "sent.model")


def test_a_file_cut_short_is_refused(saved, tmp_path):
    (tmp_path / "cut.model").write_bytes(saved.read_bytes()[:50_000])
    with pytest.raises(Refusal, match="damaged"):
        Network.load(tmp_path / "cut.model")
