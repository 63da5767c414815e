import os
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from fake_footage import SIZE, filmed, frame_shown, frames_in, mark_at
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.errors import Refusal
from choreoscope.engine.film.encoding import write_video
from choreoscope.engine.film.framing import Extent
from choreoscope.engine.film.page import still
from choreoscope.engine.film.proxy import Proxy
from choreoscope.engine.film.shots import Pane, Role
from choreoscope.engine.film.source import Source, with_footage_at_hand
from choreoscope.engine.formats import SUFFIXES
from choreoscope.engine.motion.cleaning import verdict
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.motion.take import Take
from choreoscope.engine.motion.turning import level_take_at, turn_take
from choreoscope.engine.studio.footage import companions_of
from support import CRANE, danced, frames_of

WHOLE = np.array([0.0, 0, *SIZE])


def wings():
    return danced(CRANE).trimmed(2.5, 3.8)


def sharpness(footage, sample):
    """The share of the chequer's contrast that is left at each pixel."""
    with closing(Source(footage)) as source:
        red = np.asarray(source.picture(sample, WHOLE, SIZE), float)[..., 0]
    return np.abs(red - np.roll(red, 3, axis=1)) / 160


def at(shares, point):
    x, y = point.astype(int)
    return shares[y - 3 : y + 3, x - 3 : x + 3].mean()


def test_samples_come_in_any_order_from_a_video_of_variable_rate(tmp_path):
    times = np.cumsum(np.random.default_rng(0).uniform(0.02, 0.06, 40))
    footage = filmed(wings(), tmp_path / "a.mp4", times=times - times[0]).footage
    with closing(Source(footage)) as source:
        for sample in (0, 1, 2, 30, 30, 7, 39, 8):
            nearest = np.abs(times - times[0] - footage.times[sample]).argmin()
            assert frame_shown(source.picture(sample, WHOLE, (160, 120))) == nearest


def test_only_the_dancer_is_sharp_even_where_nobody_else_was_found(tmp_path):
    footage = filmed(wings(), tmp_path / "a.mp4", chequered=True).footage
    shares, points = sharpness(footage, 10), footage.points[10]
    assert min(at(shares, points[JOINT[name]]) for name in ("head", "spine", "right_elbow", "left_knee")) > 0.7
    rows, columns = np.indices(shares.shape)
    far = np.hypot(columns[..., None] - points[:, 0], rows[..., None] - points[:, 1]).min(axis=2) > 45
    assert shares[far].max() < 0.1
    lost = replace(footage, points=footage.points * np.nan)
    assert sharpness(lost, 10).max() < 0.1


@pytest.mark.parametrize(("feet", "speed", "covers"), [(190, 5, False), (265, 5, True), (265, 0, False)])
def test_others_are_blurred_beside_the_dancer_and_over_them_if_they_pass_in_front(tmp_path, feet, speed, covers):
    others = np.array([[120.0, 30, 200, feet]]) + np.arange(-20, 20)[:, None, None] * (speed, 0, speed, 0)
    footage = filmed(wings(), tmp_path / "a.mp4", others, chequered=True).footage
    shares, head = sharpness(footage, 20), footage.points[20, JOINT["head"]]
    beside = head + np.array([-16, -10])
    assert at(shares, beside) < 0.1 < at(sharpness(replace(footage, others=others[:, :0]), 20), beside)
    assert (at(shares, head) < 0.1) == covers


def test_a_mirrored_take_has_a_mirrored_picture_with_its_skeleton_on_it(tmp_path):
    take = filmed(wings(), tmp_path / "a.mp4").trimmed(0.5)
    plain, mirrored = (still([Pane([Role(t, np.array([0.2]))])], None, (200, 200)) for t in (take, take.mirrored()))
    assert (frame_shown(plain), frame_shown(mirrored)) == (21, 21)
    assert mark_at(mirrored) == pytest.approx(1 - mark_at(plain), abs=0.01)
    assert mark_at(plain) > 0.7
    assert np.abs(np.asarray(plain, float)[:, ::-1] - np.asarray(mirrored)).mean() < 2


@given(st.integers(0, 1000), st.floats(0, 3))
def test_a_crop_holds_the_dancer_and_stands_still_if_they_stay_put(seed, speed):
    sway = np.sin(np.arange(300) / 9 + seed)[:, None, None] * (0.03, 0)
    points = np.array([[-0.4, 0], [0.4, 1.7]]) + sway + np.sin(np.arange(300) / 60 + seed)[:, None, None] * (speed, 0)
    extent = Extent.of(points, 1.7)
    crops = extent.crops(extent.size * (1.3, 1), 30)
    assert ((crops[:, None, :2] < points) & (points < crops[:, None, 2:])).all()
    assert np.abs(np.diff(crops, 2, axis=0)).max() < (0.01 if speed > 0.1 else 1e-9)


def test_a_standard_keeps_the_footage_of_its_lead_on_its_own_clock(tmp_path):
    take = danced(CRANE, fps=25).trimmed(0, 4)
    lead = filmed(frames_of(take, [0] * 70, range(len(take))), tmp_path / "a.mp4", fps=25)
    for takes in ([lead], [danced(CRANE, dancer=1).trimmed(0, 4), lead]):
        template = make_template(takes, "Wings", lead=len(takes) - 1)
        footage, wrist = template.take.footage, JOINT["right_wrist"]
        assert footage.start == template.origin > 1
        heights = footage.points[footage.samples_at(template.take.times), wrist, 1]
        assert np.corrcoef(heights, template.take.positions[:, wrist, 2])[0, 1] < -0.99


def test_a_proxy_is_each_persons_own_and_goes_with_its_video(tmp_path):
    take = filmed(wings(), video := tmp_path / "a [1].mp4")
    proxy, others = Proxy(take.footage), Proxy(replace(take.footage, points=take.footage.points + 9))
    proxy.make()
    assert (companions_of(video), others.find(), proxy.find().suffix in SUFFIXES) == ([proxy.find()], None, False)
    assert list(map(frame_shown, frames_in(proxy.find()))) == list(range(40))
    filmed(danced(CRANE, dancer=1).trimmed(0, 1), video)
    os.utime(video, ns=(later := companions_of(video)[0].stat().st_mtime_ns + 10**9, later))
    notes = []
    assert (proxy.find(), with_footage_at_hand(take, notes.append).footage) == (None, None)
    with pytest.raises(Refusal, match="moved or changed") as refusal:
        proxy.make()
    assert notes == [str(refusal.value)]
    assert str(tmp_path) not in notes[0]


def test_a_proxy_that_cannot_lie_beside_its_video_goes_to_the_spare_folder(tmp_path, monkeypatch):
    def write_unless_beside(path, *contents, **options):
        if path.parent == tmp_path:
            raise PermissionError
        write_video(path, *contents, **options)

    monkeypatch.setattr("choreoscope.engine.film.proxy.write_video", write_unless_beside)
    proxy = Proxy(filmed(wings().trimmed(0, 0.1), tmp_path / "a.mp4").footage, tmp_path / "spare")
    proxy.make()
    assert proxy.find().parent == tmp_path / "spare"


def test_somebody_in_front_hides_only_what_their_head_and_trunk_cover(tmp_path):
    others = np.array([[150.0, 30, 290, 265]]) + np.arange(-20, 20)[:, None, None] * (1, 0, 1, 0)
    footage = filmed(wings(), tmp_path / "a.mp4", others, chequered=True).footage
    elbow, knee = footage.points[20, [JOINT["left_elbow"], JOINT["left_knee"]]]
    for face, is_hidden in ((elbow + np.array([50, 0]), False), (elbow, True)):
        spines = np.tile([face, face + np.array([30, 80])], (40, 1, 1, 1))
        shares = sharpness(replace(footage, spines=spines), 20)
        assert (at(shares, face) < 0.1, at(shares, elbow) < 0.1, at(shares, knee) > 0.7) == (True, is_hidden, True)


def test_a_dancer_at_the_side_of_the_picture_is_in_the_middle_of_the_crop():
    extent = Extent.of(np.tile([[10.0, 40], [50, 200]], (9, 1, 1)), 160)
    assert extent.crops(np.array([1.2, 1.3]), 30, SIZE)[:, ::2].mean() == pytest.approx(30)


@pytest.mark.parametrize("turns", [1, 2, 3])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_picture_follows_its_take_when_that_is_stood_up(tmp_path, turns, mirrored):
    upright = filmed(wings().trimmed(0, 0.3), tmp_path / "a.mp4")
    upright = upright.mirrored() if mirrored else upright
    fallen = Take.unpack(turn_take(upright, roll=90 * turns).pack())
    assert fallen.footage.turns == (4 - turns if mirrored else turns)
    assert "upside down or lying down" in verdict(replace(fallen, one_camera=True)).text
    for take in (upright, fallen):
        with closing(Source(take.footage)) as source:
            picture = source.picture(3, np.r_[0.0, 0, take.footage.size], take.footage.size)
        assert picture.getpixel(tuple(take.footage.points[3, JOINT["left_wrist"]]))[2] > 200
    assert level_take_at(fallen, 0).footage.points == pytest.approx(upright.footage.points, nan_ok=True)
