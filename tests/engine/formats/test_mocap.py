import io
import json
import warnings
from contextlib import suppress

import c3d
import numpy as np
import pytest
from layouts import LAYOUTS, frames, named
from recorders import FRAMES, dance, kinect, lines, moved, pose_error, saved, wide_csv

from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import ReadOptions, load_take, load_takes
from choreoscope.engine.formats.assembly.recording import assemble
from choreoscope.engine.formats.readers.files import candidate_tiers
from choreoscope.engine.motion.series import length, unit
from choreoscope.engine.motion.skeleton import JOINT, JOINTS, SIDES
from choreoscope.engine.progress import silent

AS_RECORDED = ReadOptions(clean=False)
LABELS = {
    "plug-in gait": "{s}ASI {s}PSI {s}KNE {s}ANK {s}HEE {s}TOE {s}SHO {s}ELB {s}WRA {s}WRB -",
    "helen hayes": "{s}.ASIS V.Sacral {s}.Knee {s}.Ankle {s}.Heel {s}.Toe {s}.Shoulder {s}.Elbow - - {s}.Wrist",
}


def markers(take=None, scheme="plug-in gait"):
    """Markers on the skin of a synthetic dancer, in millimetres: 4 to 6 cm from the joints that they stand for."""
    at = dict(zip(JOINTS, (take or dance()).positions.swapaxes(0, 1), strict=True))
    left = unit(at["left_hip"] - at["right_hip"])
    front = unit(np.cross(left, at["spine"] - at["pelvis"]))
    up, hips, found = np.cross(front, left), (at["left_hip"] + at["right_hip"]) / 2, {}
    for side, sign in zip(SIDES, (1, -1), strict=True):
        shoulder, elbow, wrist, knee, ankle, foot = (
            at[f"{side}_{joint}"] for joint in ("shoulder", "elbow", "wrist", "knee", "ankle", "foot")
        )
        leg_out = sign * unit(np.cross(knee - ankle, foot - ankle))
        arm_out = sign * unit(np.cross(wrist - elbow, elbow - shoulder))
        back = hips - 0.12 * front + 0.07 * up + (sign * 0.04 * left if scheme == "plug-in gait" else 0)
        places = [hips + 0.045 * front + 0.07 * up + sign * 0.12 * left, back, knee + 0.055 * leg_out]
        places += [ankle + 0.045 * leg_out, ankle - 0.4 * (foot - ankle), foot, shoulder + 0.055 * up]
        places += [elbow + 0.04 * arm_out, wrist + 0.03 * arm_out, wrist - 0.03 * arm_out, wrist]
        found |= zip(LABELS[scheme].format(s=side[0].upper()).split(), places, strict=True)
    return {label: place * 1000 for label, place in found.items() if label != "-"}


def as_c3d(points):
    writer, values = c3d.Writer(point_rate=50), np.stack(list(points.values()), axis=1)
    writer.set_point_labels(list(points))
    for pose in values:
        residuals = np.where(np.isnan(pose[:, :1]), -1, 0)
        writer.add_frames([(np.hstack([np.nan_to_num(pose, nan=7), residuals, 0 * residuals]), np.empty((0, 0)))])
    with warnings.catch_warnings(action="ignore"):
        writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


def as_trc(points):
    header = [["PathFileType", 4], ["DataRate", "Units"], [50, "mm"], ["Frame#", "Time", *(f"{p}\t\t" for p in points)]]
    header.append(["", "", *(f"{axis}{n + 1}" for n in range(len(points)) for axis in "XYZ")])
    body = ([n + 1, n / 50, *row] for n, row in enumerate(np.hstack(list(points.values())).tolist()))
    return lines([*header, *body], "\t").replace("nan", "")


def opened(path):
    return assemble(path.name, candidate_tiers([path], AS_RECORDED, silent), AS_RECORDED, silent)


@pytest.mark.parametrize("write", [as_c3d, as_trc])
@pytest.mark.parametrize("scheme", LABELS)
@pytest.mark.parametrize("handedness", [1, -1])
def test_markers_on_the_skin_give_the_joints_within(write, scheme, handedness, tmp_path):
    points = {label: place * (handedness, 1, 1) for label, place in markers(scheme=scheme).items()}
    take = load_take(path := saved(tmp_path, write(points)), AS_RECORDED)
    assert (len(take), take.fps) == (FRAMES, pytest.approx(50))
    assert pose_error(take, dance()) < 0.02
    assert opened(path).floor.up.tolist() == [0, 0, 1]


@pytest.mark.parametrize("write", [as_c3d, as_trc])
def test_a_hidden_marker_costs_only_its_own_joint(write, tmp_path):
    points = markers()
    points["RELB"][10:20] = points["LASI"][30:35] = np.nan
    lost = load_take(saved(tmp_path, write(points)), AS_RECORDED).confidence == 0
    assert np.flatnonzero(lost[:, JOINT["right_elbow"]]).tolist() == list(range(10, 20))
    assert np.flatnonzero(lost[:, JOINT["left_hip"]]).tolist() == list(range(30, 35))
    assert not lost[:, [JOINT["right_wrist"], JOINT["left_shoulder"], JOINT["left_knee"]]].any()


def test_each_subject_is_a_body(tmp_path):
    couple = {"Ann": moved(dance(), (1.5, 0, 0)), "Bo": dance()}
    points = {f"{who}:{label}": place for who, take in couple.items() for label, place in markers(take).items()}
    first, second = load_takes(saved(tmp_path, as_c3d(points)), AS_RECORDED)
    np.testing.assert_allclose(length(second.positions - first.positions)[:, JOINT["left_knee"]], 1.5, atol=0.001)


def test_measured_joints_are_preferred_to_markers_derived_from_them(tmp_path):
    joints = {name: dance().positions[:, index] * 1000 for name, index in JOINT.items()}
    take = load_take(saved(tmp_path, as_trc(joints | markers())), AS_RECORDED)
    assert pose_error(take, dance()) < 0.001


def test_unknown_markers_are_refused_with_the_sets_that_are_known(tmp_path):
    with pytest.raises(Refusal, match="Plug-in Gait or Helen Hayes"):
        load_take(saved(tmp_path, as_c3d({f"M{n}": place for n, place in enumerate(markers().values())})))


def test_a_damaged_c3d_file_gives_a_take_or_a_refusal(tmp_path):
    data, random = as_c3d(markers()), np.random.default_rng(0)
    assert "cut off" in load_take(saved(tmp_path, data[:-2000])).notes[0]
    for _ in range(60):
        damaged = np.frombuffer(data, np.uint8).copy()
        damaged[random.integers(2, 1500, 3)] = random.integers(256, size=3)
        with suppress(Refusal):
            assert not np.isinf(load_take(saved(tmp_path, damaged.tobytes()), AS_RECORDED).positions).any()


def test_an_upper_body_suit_has_no_legs(tmp_path):
    path = saved(tmp_path, LAYOUTS["mvnx"][0]().replace("FullBody", "UpperBody"))
    assert {"left_wrist", "left_knee", "right_ankle"} & set(load_take(path).joints) == {"left_wrist"}
    assert opened(path).floor


PLANE = [0.0, 0.96, 0.28, 0.9]


def with_floor_columns(pattern, parts):
    return wide_csv(times=[",".join(map(str, PLANE))] * FRAMES, heading=",".join(map(pattern.format, parts)))


def with_floor_field(name, plane):
    return json.dumps([{name: plane, "bodies": [{"joints": dict(named(pose))}]} for pose in frames(kinect())])


FLOORS = {
    "ours": lambda: with_floor_columns("floor_{}", "xyzw"),
    "sdk": lambda: with_floor_columns("FloorClipPlane.{}", "XYZW"),
    "v1": lambda: with_floor_columns("FloorClipPlane_Item{}", "1234"),
    "equation": lambda: with_floor_columns("Floor Plane {}", "ABCD"),
    "kinectron": lambda: with_floor_field("floorClipPlane", dict(zip("xyzw", PLANE, strict=True))),
    "list": lambda: with_floor_field("floor_plane", PLANE),
}


@pytest.mark.parametrize("spelling", FLOORS)
def test_a_kinects_floor_plane_is_found_under_any_spelling(spelling, tmp_path):
    recording = opened(saved(tmp_path, FLOORS[spelling]()))
    assert np.abs(recording.floor.up) == pytest.approx([0, 0.28, 0.96])
    assert (recording.floor.height, len(recording.takes[0].joints)) == (pytest.approx(-0.9), 25)
