import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recorders import FRAMES, dance, kinect, lines, picture, pose_error, saved, sdk_names
from scipy.spatial.transform import Rotation

from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import JOINT_ORDERS, ReadOptions, from_arrays, load_take
from choreoscope.engine.motion.skeleton import JOINT, JOINTS
from choreoscope.engine.motion.visibility import trusted_confidence
from support import CRANE, danced

NAMES = sdk_names()
OPTIONS = [ReadOptions(), ReadOptions(clean=False), ReadOptions(mirror=True, start=0.2), ReadOptions(fps=50)]


def as_csv(positions, names, times, confidence):
    """With every digit, so that the file holds the very same numbers."""
    measures = [*"xyz"[: positions.shape[2]], *([] if confidence is None else ["confidence"])]
    values = positions if confidence is None else np.dstack([positions, confidence])
    header = ["seconds", *(f"{name}_{measure}" for name in names for measure in measures)]
    return lines([header, *(map(repr, row) for row in np.c_[times, values.reshape(len(times), -1)].tolist())])


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    seed=st.integers(0, 2**32),
    order=st.sampled_from(["kinect-v2", "azure", "mediapipe", "coco", "smpl"]),
    unit=st.sampled_from([1, 17, 100, 1000]),
    turn=st.sampled_from([(0, 0, 0), (12, 30, 0), (0, 0, 180), (90, 0, 0)]),
    handedness=st.sampled_from([1, -1]),
    axes=st.sampled_from([3, 3, 2]),
    ratings=st.sampled_from([None, "scores", "states"]),
    options=st.sampled_from(OPTIONS),
)
def test_arrays_give_the_same_take_as_the_same_numbers_in_a_file(
    tmp_path_factory, seed, order, unit, turn, handedness, axes, ratings, options
):
    random = np.random.default_rng(seed)
    slots = random.permutation(len(JOINT_ORDERS[order]))
    names = [JOINT_ORDERS[order][slot] for slot in slots]
    positions = kinect(order=order)[:, slots] + random.normal(0, 0.004, (FRAMES, len(slots), 3))
    if axes == 3:
        positions = positions @ Rotation.from_euler("xyz", turn, degrees=True).as_matrix().T
    positions = (positions * (handedness, 1, 1) * unit)[..., :axes]
    shape = positions.shape[:2]
    positions[random.random(shape) < 0.03] = np.nan
    positions[: random.integers(3)] = np.nan
    times = 100 + np.cumsum(random.uniform(0.025, 0.045, FRAMES))
    confidence = {"scores": random.random(shape), "states": random.choice(3, shape, p=(0.02, 0.1, 0.88))}.get(ratings)

    read = load_take(saved(tmp_path_factory.getbasetemp(), as_csv(positions, names, times, confidence)), options)
    made = from_arrays(positions, names, times=times, confidence=confidence, options=options)
    assert (made.name, made.notes, made.flat) == (read.name, read.notes, read.flat)
    for array in ("times", "positions", "confidence"):
        np.testing.assert_array_equal(getattr(made, array), getattr(read, array))


def test_a_known_order_and_a_rate_are_enough():
    positions = kinect(order="azure")
    take = from_arrays(positions, "azure", name="Lesson 1.2", fps=25, options=ReadOptions(clean=False))
    assert (take.name, take.fps) == ("Lesson 1.2", pytest.approx(25))
    assert pose_error(take, dance()) < 0.002
    np.testing.assert_array_equal(positions, kinect(order="azure"))


def test_keypoints_in_a_picture_make_a_flat_take():
    assert from_arrays(picture("coco").tolist(), "coco").flat


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"positions": kinect()[0]}, r"'positions' has the shape \(25, 3\), not \(frames, 25, 2\|3\)"),
        ({"positions": kinect()[:, :20]}, "'positions' has the shape"),
        ({"positions": kinect()[:0]}, "'positions' has the shape"),
        ({"positions": [[1, 2], [3]]}, "'positions' is not an array of numbers"),
        ({"positions": np.full((9, 25, 3), np.nan)}, "nobody is tracked"),
        ({"positions": np.random.default_rng(0).normal(size=(9, 25, 3))}, "no human body"),
        ({"times": [0, 1]}, r"'times' has the shape \(2,\), not \(40,\)"),
        ({"confidence": np.ones(25)}, r"'confidence' has the shape \(25,\), not \(40, 25\)"),
        ({"times": np.arange(FRAMES) / 30, "fps": 30}, "both times and a frame rate"),
        ({"fps": 0}, "frame rate cannot be 0"),
        ({"joint_names": [f"marker {number}" for number in range(25)]}, "known among marker 0, marker 1"),
        ({"joint_names": range(25)}, "known among 0, 1"),
        ({"joint_names": "kinect-v9"}, "known among kinect-v9"),
    ],
)
def test_bad_arrays_are_refused_with_the_name_and_the_cause(changes, cause):
    with pytest.raises(Refusal, match=f"^Practice: .*{cause}"):
        from_arrays(**{"positions": kinect(), "joint_names": NAMES, "name": "Practice"} | changes)


@pytest.mark.parametrize("tracked", [0.9, 1, 2])
def test_a_confidence_of_zero_is_always_untracked(tracked):
    confidence = np.full((FRAMES, 25), tracked)
    confidence[:, NAMES.index("KneeLeft")] = confidence[25:] = confidence[3:22] = 0
    take = from_arrays(kinect(), NAMES, confidence=confidence, options=ReadOptions(clean=False))
    assert "left_knee" not in take.joints
    assert np.flatnonzero(take.confidence.any(axis=1)).tolist() == [0, 1, 2, 22, 23, 24]


def test_the_origin_is_a_place_for_a_caller_who_marks_losses_otherwise():
    positions = kinect() - kinect()[5, NAMES.index("KneeLeft")]

    def knee(positions, **more):
        return from_arrays(positions, NAMES, options=ReadOptions(clean=False), **more).confidence[5, JOINT["left_knee"]]

    assert (knee(positions), knee(positions, confidence=np.ones((FRAMES, 25))), knee(positions, calibrated=True)) == (
        0,
        1,
        1,
    )
    positions[9, 3] = np.nan
    assert knee(positions) == 1


def test_a_joint_with_a_very_low_score_is_drawn_but_not_judged():
    take, wrist = danced(CRANE), JOINTS.index("left_wrist")
    scores = np.full(take.confidence.shape, 0.95)
    scores[40:100, wrist] = 0.05
    made = from_arrays(take.positions, JOINTS, fps=30, confidence=scores)
    assert np.isfinite(made.positions[70, wrist]).all()
    assert trusted_confidence(made)[[10, 70], wrist].round(1).tolist() == [1, 0]
