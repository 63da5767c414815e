import json
from dataclasses import replace

import numpy as np
import pytest
from replaying import own_clock

from choreoscope.engine.capture.judging import LiveJudge
from choreoscope.engine.capture.mirror import Mirror
from choreoscope.engine.capture.recorder import Recorder, RecordingPlan
from choreoscope.engine.capture.replay import Replay
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.formats import load_take
from choreoscope.engine.motion import quaternions as q
from choreoscope.engine.motion.kinematics import ANKLES, COMMON_REST, Animation
from choreoscope.engine.motion.segments import SEGMENT, segment_directions
from choreoscope.engine.motion.series import degrees_between
from choreoscope.engine.motion.skeleton import ANKLE_HEIGHT, JOINT, MIRRORED_JOINTS
from choreoscope.engine.sample import Fault
from support import CRANE, danced, frames_of, recorded, standard

LOW_ARM = Fault("lower", 34, "Crane stance", "left_arm")


def pictures(take, path, template=None, source=Replay):
    mirror, shown = Mirror(template), []

    def show(moments):
        picture = mirror.picture(moments)
        shown.extend([picture] * (moments[-1].seconds >= 0))

    with own_clock():
        Recorder(source([take]), RecordingPlan(path, countdown=0.2)).run(show)
    return shown


def values(shown):
    return np.array([picture["values"] for picture in shown])


def positions(shown, who):
    pelvis, rotations = (np.array([picture[who][name] for picture in shown]) for name in ("pelvis", "rotations"))
    return Animation(COMMON_REST, pelvis, rotations).positions()


def test_live_colours_are_those_that_the_file_gets_afterwards(tmp_path):
    take = load_take(recorded(tmp_path / "in.csv", CRANE, LOW_ARM, dancer=1))
    live = values(pictures(take, tmp_path / "out.csv", standard(CRANE)))
    afterwards = compare(load_take(tmp_path / "out.csv"), standard(CRANE)).excess
    assert (afterwards[:, SEGMENT["left_upper_arm"]] > 10).sum() > 20
    assert (live[afterwards > 10] > 5).mean() > 0.8  # Live, a fault must first have lasted a moment.
    assert np.nanmean(np.abs(live - afterwards)) < 0.5


def test_a_good_dancer_who_is_a_little_late_stays_within_tolerance(tmp_path):
    take = danced(CRANE, dancer=2)
    late = frames_of(take, [0] * 12, range(len(take)))
    assert (values(pictures(late, tmp_path / "out.csv", standard(CRANE))) > 5).mean() < 0.002


def test_the_other_side_is_coloured_live_only_where_sides_are_fixed():
    take, either = danced(CRANE, dancer=2).mirrored(), standard(CRANE)

    def share_coloured(template):
        judge = LiveJudge(template)
        ends = range(20, len(take), 15)
        excess = [judge.excess(frames_of(take, range(end - 20, end)), take.times[end - 1]) for end in ends]
        return (np.array(excess) > 5).mean()

    assert share_coloured(either) == 0 and share_coloured(replace(either, sides="fixed")) > 0.05


def test_a_sensor_that_swaps_left_and_right_for_a_while_colours_nothing(tmp_path):
    take = danced(CRANE, dancer=2).trimmed(0, 5)
    swapped = take.positions.copy()
    swapped[70:130] = swapped[70:130, MIRRORED_JOINTS]
    shown = values(pictures(replace(take, positions=swapped), tmp_path / "out.csv", standard(CRANE)))
    assert np.isfinite(shown[70:130]).mean() > 0.9 and not (shown > 5).any()


class Tilted(Replay):
    """A sensor that looks down by 20°."""

    def read(self):
        tilt = q.from_axis_angle(np.array([1.0, 0, 0]), np.radians(20))
        return [
            replace(
                frame,
                bodies=tuple(replace(body, positions=q.rotate(tilt, body.positions)) for body in frame.bodies),
                up=q.rotate(tilt, frame.up),
            )
            for frame in super().read()
        ]


@pytest.mark.parametrize("source", [Replay, Tilted])
def test_the_figure_stands_on_the_floor_in_the_dancers_pose(tmp_path, source):
    take = danced(CRANE).trimmed(0, 4)
    shown = positions(pictures(take, tmp_path / "out.csv", source=source), "dancer")
    assert np.percentile(degrees_between(segment_directions(shown), segment_directions(take.positions)), 95) < 6
    assert np.abs(shown[:, ANKLES, 2].min(axis=1) - ANKLE_HEIGHT).max() < 0.05


class Shaky(Replay):
    """A sensor whose newest pose shakes, as a camera's does, and which knows the earlier ones exactly."""

    def __init__(self, takes):
        super().__init__(takes)
        self.past, self.random = [], np.random.default_rng(0)

    def read(self):
        return list(map(self.shaken, super().read()))

    def shaken(self, frame):
        (body,) = frame.bodies
        shaken = replace(body, positions=self.random.normal(body.positions, 0.02), hindsight=tuple(self.past[-24:]))
        self.past.append(body)
        return replace(frame, bodies=(shaken,))


def test_shaking_that_hindsight_removes_leaves_the_limbs_judged(tmp_path):
    live = values(pictures(danced(CRANE).trimmed(0, 2), tmp_path / "out.csv", standard(CRANE), Shaky))
    assert np.isnan(live[30:]).mean() < 0.05


def test_the_standard_keeps_the_clock_whatever_the_dancer_does(tmp_path):
    still = frames_of(danced(CRANE), [0] * 100)
    shown = positions(pictures(still, tmp_path / "out.csv", standard(CRANE)), "standard")
    written = standard(CRANE).take.positions[:100]
    assert np.percentile(degrees_between(segment_directions(shown), segment_directions(written)), 95) < 6


@pytest.mark.parametrize("judged", [False, True])
def test_an_untracked_limb_has_no_colour(tmp_path, judged):
    take = danced(CRANE).trimmed(0, 1)
    take.positions[:, JOINT["left_wrist"]], take.confidence[:, JOINT["left_wrist"]] = np.nan, 0
    live = values(pictures(take, tmp_path / "out.csv", standard(CRANE) if judged else None))
    assert np.flatnonzero(np.isnan(live).any(axis=0)).tolist() == [SEGMENT["left_forearm"]]


def test_a_picture_holds_its_clock_and_warning_in_plain_values(tmp_path):
    first, *_, last = pictures(danced(CRANE).trimmed(0, 1), tmp_path / "out.csv")
    assert (first["zero"], first["warning"]) == (last["zero"], "")
    assert last["seconds"] - first["seconds"] == pytest.approx(1, abs=0.04)
    assert json.loads(json.dumps(last)) == last
