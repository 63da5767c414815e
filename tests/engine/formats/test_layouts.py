import numpy as np
import pytest
from layouts import LAYOUTS, TIMES, rows
from recorders import FRAMES, dance, kinect, lines, pose_error, saved, wide_csv

from choreoscope.engine.formats import JOINT_ORDERS, ReadOptions, is_frame_folder, load_take, load_takes
from choreoscope.engine.motion.skeleton import JOINT

AS_RECORDED = ReadOptions(clean=False)
FLAT = {"deeplabcut", "mediapipe_in_the_picture", "alphapose", "movenet", "openpose_folder"}
FLAT |= {"mediapipe_with_a_point_in_each_cell", "alphapose_whole_body"}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_dance(name, tmp_path):
    write, fps, bodies = LAYOUTS[name]
    takes = load_takes(saved(tmp_path, write(), "recording"), AS_RECORDED)
    take = takes[0]
    assert (len(takes), len(take), take.flat) == (bodies, FRAMES, name in FLAT)
    assert take.fps == pytest.approx(fps, rel=1e-3)
    assert pose_error(take, dance()) < 0.002


@pytest.mark.parametrize("order", JOINT_ORDERS)
def test_each_known_order_is_recognised_without_names(order, tmp_path):
    take = load_take(saved(tmp_path, lines(rows(kinect(order=order)))), AS_RECORDED)
    assert f" {order} order" in take.notes[0]
    assert pose_error(take, dance()) < 0.002


def test_an_upper_body_stands_at_an_adults_height(tmp_path):
    seen = kinect()
    seen[:, [0, 1, *range(12, 20)]] = 0
    take = load_take(saved(tmp_path, wide_csv(seen)))
    assert "left_hip" not in take.joints
    assert 1.4 < take.positions[0, JOINT["head"], 2] < 1.8


@pytest.mark.parametrize("frames", [17, 33, 40])
def test_frames_are_never_taken_for_joints(frames, tmp_path):
    seen = kinect(order="kinect-v1")[:frames]
    assert (
        len(load_take(saved(tmp_path, lines(rows(seen + np.random.default_rng(0).normal(0, 0.005, seen.shape))))))
        == frames
    )


def test_a_mirror_image_would_be_noticed():
    assert pose_error(dance().mirrored(), dance()) > 0.1


def test_a_wrong_header_is_overruled(tmp_path):
    header, body = wide_csv().split("\n", 1)
    cells = header.split(",")
    take = load_take(saved(tmp_path, ",".join(cells[:39] + cells[60:] + cells[39:60]) + "\n" + body), AS_RECORDED)
    assert "own names make no body" in take.notes[0]
    assert pose_error(take, dance()) < 0.002


SAVED_OTHERWISE = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old mac line ends": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "titles": lambda text: f"sep=,\nHead and left hand, in x, y and z\nRecorded,2024-03-04\n\n{text}",
    "comment header": lambda text: f"# {text}",
    "blank rows": lambda text: text.replace("\n", "\n,,,\n\n"),
    "footer": lambda text: f"{text}End of recording\n",
    "header again": lambda text: text + text.split("\n")[0],
    "typographic minus": lambda text: text.replace("-", "−"),
    "padded with zero bytes": lambda text: text + "\0" * 4096,
    "lower case": str.lower,
    "quoted": lambda text: lines([f'"{cell}"' for cell in line.split(",")] for line in text.splitlines()),
    "quoted decimal commas": lambda text: lines(
        [f'"{cell.replace(".", ",")}"' for cell in line.split(",")] for line in text.splitlines()
    ),
    "newest first": lambda text: "\n".join([text.splitlines()[0], *text.splitlines()[:0:-1]]),
}


@pytest.mark.parametrize("way", SAVED_OTHERWISE)
def test_a_table_saved_another_way_is_the_same_take(way, tmp_path):
    text = wide_csv(times=TIMES)
    plain, other = load_take(saved(tmp_path, text)), load_take(saved(tmp_path, SAVED_OTHERWISE[way](text), "b.csv"))
    np.testing.assert_allclose(other.positions, plain.positions)
    np.testing.assert_allclose(other.times, plain.times)


@pytest.mark.parametrize("marks", [",.", ".,", " ,"])
def test_marks_between_thousands_are_not_decimal_marks(marks, tmp_path):
    header = wide_csv().split("\n")[0].split(",")
    body = ([f"{value:,.2f}".translate(str.maketrans(",.", marks)) for value in row] for row in rows(kinect() * 1000))
    assert pose_error(load_take(saved(tmp_path, lines([header, *body], ";")), AS_RECORDED), dance()) < 0.002


def test_a_folder_of_frames_is_told_from_a_folder_of_recordings(tmp_path):
    assert is_frame_folder(saved(tmp_path, LAYOUTS["openpose_folder"][0](), "frames"))
    assert not is_frame_folder(saved(tmp_path, {f"take{n}.csv": wide_csv(kinect()[:8]) for n in range(3)}, "takes"))
    assert not is_frame_folder(saved(tmp_path, wide_csv()))
