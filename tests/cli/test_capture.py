import pytest
from replaying import own_clock

from choreoscope.engine.capture import kinect
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.motion.skeleton import JOINT
from support import CRANE, danced, recorded


@pytest.fixture
def replay(tmp_path):
    with own_clock():
        yield recorded(tmp_path / "replay.csv", CRANE)


def test_a_replayed_take_scores_as_its_source(cli, replay, tmp_path):
    (row,) = cli("record", tmp_path / "out.csv", "--replay", replay, "--json").rows
    assert (row["frames"], row["missed"], row["bodies"], row["keep"]) == (len(danced(CRANE)), 0, 1, True)
    assert cli("compare", tmp_path / "out.csv", "--to", replay, "--json").rows[0]["score"] > 98


def test_a_replayed_video_is_filmed(cli, replay, dance_video, tmp_path):
    (row,) = cli("record", tmp_path / "out.mp4", "--replay", dance_video, "--seconds", 0.51, "--json").rows
    assert [row[key] for key in ("frames", "fps", "missed", "bodies", "floor")] == [15, 30, 0, 1, None]


def test_seconds_ends_the_take(cli, replay, tmp_path):
    done = cli("record", tmp_path / "out.csv", "--replay", replay, "--seconds", 2.01, "--countdown", 2)
    assert "60 frames" in done.out or "61 frames" in done.out
    assert done.err.splitlines()[:2] == ["Starting in 2.", "Starting in 1."]


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_check_names_the_raised_hand_and_keeps_nothing(cli, replay, tmp_path, side):
    take = danced(CRANE).trimmed(0, 0.5)
    arm = [JOINT[f"{side}_{joint}"] for joint in ("elbow", "wrist", "hand", "hand_tip", "thumb")]
    take.positions[:, arm, 2] = 2 * take.positions[:, [JOINT[f"{side}_shoulder"]], 2] - take.positions[:, arm, 2]
    write_take(take, replay)
    assert f"Hand raised: {side}" in cli("record", "--check", "--replay", replay).out
    assert list(tmp_path.iterdir()) == [replay]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("replay.csv", [], "already exists"),
        ("out.bvh", [], "End the name with .csv"),
        ("out.csv", ["--seconds", "nan"], "A take cannot last"),
        ("out.csv", ["--countdown", "-1"], "A countdown cannot last"),
        ("out.csv", ["--replay", "nowhere.csv"], "nowhere.csv"),
        ("out.csv", [], "only on Windows"),
        ("out.mp4", [], "Add --camera"),
        ("out.csv", ["--camera"], "End the name with .mp4"),
        ("out.mp4", ["--camera-named", "No such camera"], "Plug"),
    ],
)
def test_refusals_say_why_and_change_nothing(cli, replay, tmp_path, monkeypatch, name, options, message):
    monkeypatch.setattr(kinect, "is_windows", lambda: False)
    before = replay.read_bytes()
    done = cli("record", tmp_path / name, *options)
    assert done.status == 1
    assert message in done.err
    assert (list(tmp_path.iterdir()), replay.read_bytes()) == ([replay], before)
