import json

import numpy as np
import pytest
from layouts import NAMES, rows
from recorders import dance, kinect, lines, moved, points, pose_error, saved, standing, wide_csv
from scipy.spatial.transform import Rotation

from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import ReadOptions, load_preset, load_take, save_preset
from choreoscope.engine.formats.assembly.space import Space, stated_floor
from choreoscope.engine.formats.candidate import FLOOR_COLUMNS
from choreoscope.engine.motion.cleaning.measures import right_to_left
from choreoscope.engine.motion.skeleton import ANKLE_HEIGHT, JOINT

AS_RECORDED = ReadOptions(clean=False)


@pytest.mark.parametrize("unit", [1, 100, 1000])
@pytest.mark.parametrize("handedness", [1, -1])
@pytest.mark.parametrize("turn", [(0, 0, 0), (0, 0, 180), (90, 0, 0), (-90, 0, 0), (0, 0, 90), (0, 140, 0)])
def test_any_units_and_axes_give_the_same_take(unit, handedness, turn, tmp_path):
    seen = kinect() @ Rotation.from_euler("xyz", turn, degrees=True).as_matrix().T * (handedness, 1, 1) * unit
    if turn == (0, 0, 90):
        seen[..., 2] -= 2.8 * unit  # In front of a sensor, a body along X is somebody lying down.
    take = load_take(saved(tmp_path, wide_csv(seen)), AS_RECORDED)
    assert pose_error(take, dance()) < 0.001
    assert right_to_left(take.positions, "shoulder")[:, 0].mean() > 0.3
    assert take.positions[0, JOINT["left_ankle"], 2] == pytest.approx(ANKLE_HEIGHT, abs=0.02)
    np.testing.assert_allclose(take.positions[0, 0, :2], 0, atol=1e-9)


def test_unknown_units_become_life_size(tmp_path):
    take = load_take(saved(tmp_path, wide_csv(kinect() * 17)))
    assert 1.4 < take.positions[0, JOINT["head"], 2] < 1.8


@pytest.mark.parametrize("heading", [0, np.pi / 2])
def test_a_dancer_who_lies_down_throughout_is_not_stood_up(heading, tmp_path):
    upright = standing(dance())
    lying = moved(upright, (0, 0, 0))
    lying.positions[:] = upright.positions[..., [0, 2, 1]] * (1, 1, -1) + (0, -0.8, 0.1)
    take = load_take(saved(tmp_path, wide_csv(kinect(moved(lying, turn=heading)))))
    assert np.nanmax(take.positions[..., 2]) < 0.6


@pytest.mark.parametrize("roll", [90, -90, 65, 180])
def test_a_dancer_before_a_sensor_on_its_side_stands_up(roll, tmp_path):
    seen = kinect(dance(150)) @ Rotation.from_euler("z", roll, degrees=True).as_matrix()
    assert pose_error(load_take(saved(tmp_path, wide_csv(seen))), dance(150)) < 0.05


def test_a_long_headstand_is_not_turned_over(tmp_path):
    take = moved(standing(dance(120)), (0, 0, 0))
    turns = Rotation.from_euler("y", np.interp(range(120), [8, 20, 100, 112], [0, 180, 180, 0])[:, None], degrees=True)
    take.positions[:] = np.einsum("fab,fjb->fja", turns.as_matrix(), take.positions - take.positions[:, :1])
    take.positions[..., 2] -= take.positions[..., 2].min(axis=1, keepdims=True) - 0.05
    heads = load_take(saved(tmp_path, wide_csv(points(take)))).positions[:, JOINT["head"], 2]
    assert heads[0] > 1.3 and heads[60] < 0.2


def test_a_kinect_floor_plane_is_used():
    plane = dict(zip(FLOOR_COLUMNS, np.array([[0, 0.96, 0.28, 1.1]] * 3 + [[0, 0, 0, 0]] * 5).T, strict=True))
    floor = stated_floor(False, plane, Space(np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]), []))
    np.testing.assert_allclose([*floor.up, floor.height], [0, -0.28, 0.96, -1.1], atol=1e-6)


def test_the_user_overrules_units_and_up(tmp_path):
    path = saved(tmp_path, wide_csv(points(dance()) * 100))
    assert load_take(path, ReadOptions(units="in")).positions[0, JOINT["head"], 2] > 3.5
    assert load_take(path, ReadOptions(up="+y", clean=False)).positions[0, JOINT["head"], 2] < 0.6


def test_mirror_gives_the_mirror_image(tmp_path):
    take = load_take(saved(tmp_path, wide_csv()), ReadOptions(mirror=True, clean=False))
    assert pose_error(take, dance().mirrored()) < 0.001


def test_an_unknown_order_is_refused_until_it_is_given(tmp_path):
    order = np.random.default_rng(0).permutation(25)
    path = saved(tmp_path, lines(rows(kinect()[:, order])))
    with pytest.raises(Refusal, match="--joint-order"):
        load_take(path)
    options = ReadOptions(joint_order=",".join(np.array(NAMES)[order]), clean=False)
    assert pose_error(load_take(path, options), dance()) < 0.001


def test_a_trim_counts_from_the_start_of_the_take(tmp_path):
    path = saved(tmp_path, wide_csv())
    take = load_take(path, ReadOptions(start=0.5, end=1.0, clean=False))
    assert pose_error(take, dance().trimmed(0.5, 1.0)) < 0.001
    with pytest.raises(Refusal, match="leaves nothing"):
        load_take(path, ReadOptions(start=9))


def test_a_preset_keeps_all_but_the_trim_and_the_body(tmp_path):
    kept = {"joint_order": "azure", "units": "mm", "up": "-y", "fps": 15, "mirror": True, "clean": False}
    save_preset(ReadOptions(**kept, start=1, body=2), tmp_path / "preset.json")
    assert load_preset(tmp_path / "preset.json") == ReadOptions(**kept)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ({"choreoscope_preset": 2}, "newer"),
        ({"choreoscope_preset": 1, "units": "ell"}, "no unit"),
        ({"choreoscope_preset": 1, "mirror": "no"}, "damaged"),
        ({"choreoscope_preset": 1, "fps": 0}, "frame rate"),
        ([], "not a Choreoscope preset"),
    ],
)
def test_a_bad_preset_is_refused(stored, cause, tmp_path):
    with pytest.raises(Refusal, match=f"preset.json: .*{cause}"):
        load_preset(saved(tmp_path, json.dumps(stored), "preset.json"))
