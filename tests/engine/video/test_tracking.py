"""Finding and following the mannequin, alone and in company."""

import numpy as np
import pytest
from filming import BLUE, GREEN, GREY, RED, SIZE, room, write_video
from PIL import Image, ImageChops, ImageOps

from choreoscope import load_take, load_takes
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.video.blazepose import OTHER_SIDE, Landmarker, Region
from choreoscope.engine.video.runtime import open_model
from choreoscope.engine.video.tracking.resampling import resample_person
from choreoscope.engine.video.tracking.sightings import Sighting, Tracklet

LIMBS = [JOINT[f"{side}_{joint}"] for side in ("left", "right") for joint in ("shoulder", "wrist", "hip", "ankle")]
WIDE = (640, 360)


def errors(take, truth):
    """The mean pixels by which the limbs are out in each frame, and NaN where the dancer is untracked."""
    return np.linalg.norm(take.footage.points - truth, axis=2)[:, LIMBS].mean(axis=1)


def is_covered(take, frame, point):
    boxes = take.footage.others[frame]
    return ((boxes[:, :2] < point) & (point < boxes[:, 2:])).all(axis=1).any()


def filmed(mannequin, path, frames, *dancers, size=WIDE, fps=15):
    """Each dancer is a function from the frame to `draw`'s arguments, or to None while absent. The last is in front."""
    pictures = [room(size) for _ in range(frames)]
    for dancer in dancers:
        for frame, picture in enumerate(pictures):
            if placing := dancer(frame):
                mannequin.draw(picture, **placing)
    return load_takes(write_video(path, pictures, fps))


def truth_of(mannequin, dancer, frames, size=WIDE):
    placings = [{key: value for key, value in dancer(frame).items() if key != "colour"} for frame in range(frames)]
    return np.array([mannequin.joints(size=size, **placing) for placing in placings])


def test_the_model_gives_the_same_landmarks_without_its_outline():
    outputs = []
    for unwanted in (None, 2):
        model = open_model("pose_landmark_full.tflite", unwanted)
        model.set_tensor(model.get_input_details()[0]["index"], np.random.default_rng(0).random((1, 256, 256, 3), "f"))
        model.invoke()
        outputs.append({tuple(d["shape"]): model.get_tensor(d["index"]).tolist() for d in model.get_output_details()})
    del outputs[0][1, 256, 256, 1]
    assert outputs[0] == outputs[1]


def test_a_mirrored_look_is_a_plain_look_at_the_mirror_image(mannequin):
    (picture,), model = mannequin.alone([0]), Landmarker()
    mirrored = model.estimate(picture, Region(230, 200, 380, 0.2), mirrored=True)
    plain = model.estimate(ImageOps.mirror(picture), Region(SIZE[0] - 230, 200, 380, -0.2))
    assert mirrored.points == pytest.approx(plain.points[OTHER_SIDE] * (-1, 1) + (SIZE[0], 0), abs=1)
    assert mirrored.world == pytest.approx(plain.world[OTHER_SIDE] * (-1, 1, 1), abs=0.02)


def test_one_dancer_is_followed_closely_with_nobody_else_to_hide(mannequin, dance_video):
    take = load_take(dance_video)
    assert (take.bodies, take.one_camera, len(take), take.footage.others.shape) == (1, True, 46, (46, 0, 4))
    assert errors(take, [mannequin.joints(frame) for frame in range(46)]).max() < 8


def test_a_fast_and_uneven_video_keeps_its_clock(mannequin, tmp_path):
    times = np.cumsum([0, *np.random.default_rng(0).choice([5, 10, 20], 50)]) / 600
    take = load_take(write_video(tmp_path / "a.mov", mannequin.alone(list(times * 30)), times=times))
    assert (take.fps, take.seconds) == (pytest.approx(30), pytest.approx(times[-1], abs=0.05))
    assert errors(take, [mannequin.joints(frame) for frame in range(len(take))]).mean() < 6


@pytest.mark.parametrize("colours", [(RED, BLUE), (GREY, GREY)], ids=["own clothes", "one costume"])
def test_dancers_who_cross_stay_themselves(mannequin, tmp_path, colours):
    def behind(frame):
        return {"frame": 30 + frame, "x": 0.75 - frame / 100, "y": 0.44, "height": 0.75, "colour": colours[1]}

    def front(frame):
        return {"frame": frame, "x": 0.25 + frame / 100, "colour": colours[0]}

    first, second = filmed(mannequin, tmp_path / "a.mp4", 50, behind, front)
    near, far = errors(first, truth_of(mannequin, front, 50)), errors(second, truth_of(mannequin, behind, 50))
    apart = np.r_[:17, 36:50]  # While they overlap, the model can give one's arm to the other.
    assert max(near[apart].max(), far[apart].max()) < 10
    for take, dancer in ((first, front), (second, behind)):
        heads = take.footage.points - truth_of(mannequin, dancer, 50)
        assert np.nanmax(np.abs(heads[:, JOINT["head"]])) < 15  # A head is 22 pixels wide.
    assert (np.isfinite(near).mean() > 0.9, np.isfinite(far[:12]).all(), np.isfinite(far[-12:]).all()) == (True,) * 3
    assert second.confidence[25, JOINT["pelvis"]] < 1
    heads = truth_of(mannequin, behind, 50)[:, JOINT["head"]]
    assert all(is_covered(first, frame, head) for frame, head in enumerate(heads))


def test_small_dancers_are_found_and_the_one_in_front_and_central_comes_first(mannequin, tmp_path):
    places = [(0.1, 0.5, 0.28), (0.9, 0.4, 0.28), (0.25, 0.6, 0.4), (0.52, 0.6, 0.4)]
    dancers = [lambda frame, p=p: {"frame": 2 * frame, "x": p[0], "y": p[1], "height": p[2]} for p in places]
    takes = filmed(mannequin, tmp_path / "a.mp4", 14, *dancers, size=(960, 540))
    found = [np.nanmean(take.footage.points[:, 0, 0]) / 960 for take in takes]
    assert (found[:2], sorted(found[2:])) == (
        pytest.approx([0.52, 0.25], abs=0.02),
        pytest.approx([0.1, 0.9], abs=0.02),
    )
    assert {take.bodies for take in takes} == {4}


def test_a_cut_and_an_empty_picture_are_gaps_and_dancers_are_known_by_their_clothes(mannequin, tmp_path):
    def shot(count, wall, floor, *colours):
        pictures = [room(WIDE, wall, floor) for _ in range(count)]
        for frame, picture in enumerate(pictures):
            for colour, x in zip(colours, (0.3, 0.7), strict=False):
                mannequin.draw(picture, 3 * frame, x, colour=colour)
        return pictures

    dark, light = (30, 35, 50), (150, 150, 140)
    pictures = shot(4, dark, light) + shot(10, dark, light, RED, GREEN) + shot(10, light, dark, GREEN, RED)
    takes = load_takes(write_video(tmp_path / "a.mp4", pictures, 10))
    sides = sorted((take.footage.points[[6, 20], 0, 0] / WIDE[0]).round(1).tolist() for take in takes)
    assert sides == [[0.3, 0.7], [0.7, 0.3]]
    for take in takes:
        assert np.flatnonzero(~take.confidence.any(axis=1)).tolist() == [0, 1, 2, 3, 12, 13, 14, 15]
        assert "1 cut" in take.notes[0]


def test_a_cut_within_one_room_is_a_gap_and_a_change_of_light_is_not(mannequin, tmp_path):
    pictures = [mannequin.draw(room(WIDE), frame, 0.3 if frame < 14 else 0.7) for frame in range(42)]
    pictures[30:] = [ImageChops.multiply(each, Image.new("RGB", WIDE, (90, 120, 255))) for each in pictures[30:]]
    (take,) = load_takes(write_video(tmp_path / "a.mp4", pictures))
    assert np.flatnonzero(~take.confidence.any(axis=1)).tolist() == list(range(8, 20))


def test_a_poster_and_a_passing_glimpse_are_hidden_but_are_no_dancers(mannequin, tmp_path):
    def poster(frame):
        return {"frame": 20, "x": 0.15, "y": 0.35, "height": 0.6, "colour": GREEN}

    def passing(frame):
        return {"frame": frame, "x": 0.85, "height": 0.7, "colour": BLUE} if 14 <= frame < 21 else None

    (take,) = filmed(mannequin, tmp_path / "a.mp4", 34, poster, passing, lambda frame: {"frame": frame})
    assert take.bodies == 1
    for frame in range(14, 21):
        for placing in (poster(frame), passing(frame)):
            del placing["colour"]
            assert is_covered(take, frame, mannequin.joints(size=WIDE, **placing)[JOINT["head"]])
        assert not is_covered(take, frame, take.footage.points[frame, JOINT["head"]])


def test_reflections_are_no_dancers_but_a_classmate_in_the_same_costume_is(mannequin, tmp_path):
    def picture(frame):
        size = (640, 480)
        mirror = ImageOps.mirror(mannequin.draw(room(size), frame, 0.18, 0.25, 0.42))
        floor = ImageOps.flip(mannequin.draw(ImageOps.flip(mirror), frame, 0.5, 0.18, 0.56))
        return mannequin.draw(mannequin.draw(floor, frame, 0.18, 0.25, 0.42), frame, 0.5, 0.3, 0.56)

    takes = load_takes(write_video(tmp_path / "a.mp4", [picture(frame) for frame in range(0, 45, 3)], 10))
    assert [np.nanmean(take.footage.points[:, 0, 0]) / 640 for take in takes] == pytest.approx([0.5, 0.18], abs=0.02)
    assert "reflection" in takes[0].notes[0]


@pytest.mark.parametrize("seed", range(4))
def test_plain_and_mirrored_looks_are_averaged_without_blur_even_if_they_disagree_on_sides(seed):
    random, times = np.random.default_rng(seed), np.arange(60) / 30
    truth = random.normal(0, 0.3, (33, 6)) + 0.2 * np.sin(9 * times)[:, None, None] * random.normal(size=(33, 6))
    truth[..., 5], mirrored = 0.5, np.arange(60) % 2 == 1
    looks = truth + np.where(mirrored, 1, -1)[:, None, None] * random.normal(0, 0.02, (33, 6))
    wrong = mirrored & (times > 0.5) & (times < 1.5)
    looks[wrong] = looks[wrong][:, OTHER_SIDE] * (1, 1, 1, 1, -1, 1)
    rows = zip(times, mirrored, looks, strict=True)
    tracklet = Tracklet([Sighting(*row, np.ones((4, 4)), Region(0, 0, 9), 1) for row in rows])
    found = resample_person([tracklet], times, 30, SIZE)
    assert np.abs(found.points - truth[..., :2]).mean() < 0.001
    assert np.abs(found.world - truth[..., 2:5]).max() < 0.02
