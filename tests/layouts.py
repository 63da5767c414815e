"""One dance in the layouts that recorders write. Where a layout has a clock, it runs at `FPS`."""

import io
import json
from datetime import datetime, timedelta

import numpy as np
from recorders import FRAMES, azure, dance, kinect, lines, moved, picture, points, sdk_names, standing, wide_csv

from choreoscope.engine.formats import JOINT_ORDERS

FPS = 25
NAMES = sdk_names()
TIMES = (np.arange(FRAMES) / FPS + 7).tolist()
TICKS = [round(time * 1e7) for time in TIMES]
MOMENTS = [datetime(2024, 3, 4, 10, 59, 52) + timedelta(seconds=time) for time in TIMES]
LAYOUTS = {}
"""Name: (writer, frames a second, bodies)."""


def layout(fps=30, bodies=1):
    def register(write):
        LAYOUTS[write.__name__] = write, fps, bodies
        return write

    return register


def frames(seen=None):
    return (kinect() if seen is None else seen).round(5).tolist()


def rows(seen=None):
    seen = kinect() if seen is None else seen
    return seen.reshape(len(seen), -1).tolist()


def bystander(order="kinect-v2"):
    return kinect(moved(standing(dance()), (1.4, 0.6, 0)), order)


def named(pose):
    return zip(NAMES, pose, strict=True)


def xyz(point, axes="xyz"):
    return dict(zip(axes, point, strict=False))


def headed(pattern, seen=None, names=NAMES, axes="XYZ"):
    header = [pattern.format(name=name, n=n, axis=axis) for n, name in enumerate(names) for axis in axes]
    return lines([header, *rows(seen)])


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


for title, pattern in {
    "dotted": "JointType.{name}.Position.{axis}",
    "axis_first": "{axis}_{name}",
    "with_units": "{name} {axis} (m)",
    "numbered": "{axis}{n}",
    "ros_fields": "field.joints{n}.position.{axis}",
    "in_brackets": "joint[{n}].{axis}",
}.items():
    LAYOUTS[f"header_{title}"] = lambda pattern=pattern: headed(pattern), 30, 1

for title, (heading, times) in {
    "seconds": ("t", TIMES),
    "ticks": ("RelativeTime", TICKS),
    "unix_nanoseconds": ("%time", [1_700_000_000 * 10**9 + tick * 100 for tick in TICKS]),
    "iso": ("DateTime", [moment.isoformat(timespec="milliseconds") + "Z" for moment in MOMENTS]),
    "american": ("Timestamp", [moment.strftime("%m/%d/%Y %I:%M:%S.%f %p") for moment in MOMENTS]),
    "colons": ("Time", [moment.strftime("%H:%M:%S:%f")[:-3] for moment in MOMENTS]),
    "timedelta": ("timestamp", [f"0 days 00:00:{time:09.6f}" for time in TIMES]),
    "foreign_heading": ("時間", TIMES),
}.items():
    LAYOUTS[f"clock_{title}"] = lambda heading=heading, times=times: wide_csv(times=times, heading=heading), FPS, 1


@layout()
def header_in_capitals():
    return headed("{name}{axis}").upper()


@layout()
def header_with_one_name_for_three_columns():
    return lines([NAMES, *rows()])


@layout()
def header_with_axes_one_after_another():
    return lines([[f"{name}_{axis}" for axis in "xyz" for name in NAMES], *rows(kinect().swapaxes(1, 2))])


@layout()
def header_with_rotations_and_pixels():
    measures = ["ColorX", "ColorY", "X", "Y", "Z", "OrientationX", "OrientationY", "OrientationZ", "OrientationW"]
    return headed(
        "{name}{axis}",
        np.dstack([picture("kinect-v2")[..., :2], kinect(), kinect() / 9, kinect()[..., :1]]),
        axes=measures,
    )


@layout()
def header_with_short_rotation_names():
    seen = np.dstack([kinect(), kinect() / 9, kinect()[..., :1]])
    return headed("{name}_{axis}", seen, axes=["px", "py", "pz", "qx", "qy", "qz", "qw"])


@layout()
def header_without_a_name_for_the_row_number():
    header, *body = wide_csv().splitlines()
    return lines([[header], *([n + 1, line] for n, line in enumerate(body))])


@layout()
def header_naming_a_column_that_is_not_there():
    return "Timestamp," + wide_csv()


@layout()
def a_line_in_space_and_a_line_in_the_picture():
    both = np.stack([kinect(order="kinect-v1"), picture("kinect-v1") / 1000], axis=2).reshape(FRAMES, 40, 3)
    return f"{FRAMES} 20\n" + "".join("40\n" + lines(([*point, 1] for point in pose), " ") for pose in frames(both))


@layout(FPS)
def json_from_dotnet():
    def joints(pose):
        return {
            name: {"JointType": j, "Position": xyz(p, "XYZ"), "TrackingState": 2}
            for j, (name, p) in enumerate(named(pose))
        }

    times = [f"00:00:{time:010.7f}" for time in TIMES]
    return json.dumps(
        [
            {"RelativeTime": t, "Bodies": [{"IsTracked": True, "Joints": joints(pose)}]}
            for t, pose in zip(times, frames(), strict=True)
        ]
    )


@layout(FPS)
def json_keyed_by_time_of_day():
    return json.dumps(
        {moment.strftime("%H:%M:%S.%f"): dict(named(pose)) for moment, pose in zip(MOMENTS, frames(), strict=True)}
    )


@layout()
def json_keyed_by_picture():
    return json.dumps({f"cam2_{n}.png": dict(named(pose)) for n, pose in enumerate(frames())}, sort_keys=True)


@layout()
def pandas_without_names():
    return lines([["", *range(75)], *([index, *row] for index, row in enumerate(rows()))])


@layout()
def deeplabcut():
    names = JOINT_ORDERS["coco"]
    header = [
        ["scorer", *["model"] * 51],
        ["bodyparts", *np.repeat(names, 3)],
        ["coords", *["x", "y", "likelihood"] * 17],
    ]
    return lines([*header, *([index, *row] for index, row in enumerate(rows(picture("coco"))))])


@layout(FPS)
def trc():
    header = [
        ["PathFileType  4", "(X/Y/Z)", "take.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [60, 60, FRAMES, 25, "mm"],
        ["Frame#", "Time", *(cell for name in NAMES for cell in (name, "", ""))],
        ["", "", *(f"{axis}{n}" for n in range(1, 26) for axis in "XYZ")],
        [],
    ]
    return lines([*header, *([n + 1, TIMES[n], *row] for n, row in enumerate(rows(kinect() * 1000)))], "\t")


@layout(FPS)
def tuples_in_cells():
    return lines(
        [
            ["Time", *NAMES],
            *([time, *(f'"{tuple(p)}"' for p in pose)] for time, pose in zip(TIMES, frames(), strict=True)),
        ]
    )


@layout()
def python_lists():
    return lines([[f"frame {n}: {pose}"] for n, pose in enumerate(frames())])


@layout(FPS)
def comma_as_separator_and_decimal_mark():
    return wide_csv(times=TICKS).replace(".", ",")


@layout(FPS)
def semicolons_and_decimal_commas():
    return wide_csv(times=TIMES).replace(",", ";").replace(".", ",")


@layout()
def spaces_and_decimal_commas():
    return lines(rows(), " ").replace(".", ",")


@layout(FPS)
def headerless_with_states():
    return lines(
        [tick, *row] for tick, row in zip(TICKS, rows(np.dstack([kinect(), np.full((FRAMES, 25), 2)])), strict=True)
    )


@layout()
def headerless_semicolons_between_joints():
    return lines(([" ".join(map(str, point)) for point in pose] for pose in frames()), ";")


@layout()
def headerless_positions_then_rotations():
    return lines(row + np.sin(np.arange(100.0) + n).tolist() for n, row in enumerate(rows()))


@layout()
def headerless_axes_one_after_another():
    return lines(rows(kinect().swapaxes(1, 2)), " ")


@layout()
def cornell_activity_set():
    turn = [*np.sin(np.arange(9.0)).tolist(), 1]
    poses = frames(kinect(order="openni-ends-last") * 1000)
    body = (
        [n + 1, *(v for j, p in enumerate(pose) for v in [*turn * (j < 11), *p, 1]), ""] for n, pose in enumerate(poses)
    )
    return lines(body) + "END\n"


@layout(bodies=2)
def two_bodies_in_a_headerless_row():
    both = np.hstack([bystander("openni"), kinect(order="openni")])
    return lines([n + 1, *row] for n, row in enumerate(rows(both)))


@layout(bodies=2)
def two_bodies_in_a_named_row():
    names = [f"Body{body}_{name}" for body in (1, 2, 3) for name in NAMES]
    return headed("{name}_{axis}", np.hstack([bystander(), 0 * kinect(), kinect()]), names)


@layout(FPS, bodies=2)
def a_row_for_each_body():
    return wide_csv(np.stack([bystander(), kinect()], axis=1).reshape(-1, 25, 3), np.repeat(TIMES, 2).tolist())


@layout(FPS, bodies=2)
def all_of_one_body_then_the_other():
    clock = [f"{body},{time}" for body in ("Ann", "Bo") for time in TIMES]
    return wide_csv(np.vstack([bystander(), kinect()]), clock, "dancer,time")


@layout(bodies=2)
def bodies_taking_turns_unmarked():
    return lines(rows(np.stack([bystander(), kinect()], axis=1).reshape(-1, 25, 3)))


@layout(FPS, bodies=2)
def long_with_names():
    body = (
        [TIMES[n], 72057594037928243 + who, name, *point, "Tracked"]
        for n, poses in enumerate(zip(frames(bystander()), frames(), strict=True))
        for who, pose in enumerate(poses)
        for name, point in named(pose)
    )
    return lines([["Timestamp", "TrackingId", "JointType", "X", "Y", "Z", "TrackingState"], *body])


@layout(FPS)
def long_joint_after_joint():
    body = ([name, TIMES[n], *pose[j]] for j, name in enumerate(NAMES) for n, pose in enumerate(frames()))
    return lines([["joint", "time", "x", "y", "z"], *body])


@layout()
def long_with_numbers():
    body = ([n, j + 1, *point] for n, pose in enumerate(frames(azure())) for j, point in enumerate(pose))
    return lines([["frame", "joint", "pos_x", "pos_y", "pos_z"], *body])


@layout()
def long_without_any_marks():
    return lines(([*point, 1] for pose in frames(kinect(order="kinect-v1")) for point in pose), " ")


@layout()
def blocks_behind_a_count():
    return "".join("20\n" + lines(pose, " ") for pose in frames(kinect(order="kinect-v1")))


@layout(FPS)
def log_of_labelled_values():
    return "".join(
        f"Frame {n} Time: {TIMES[n]:.3f}\n" + "".join(f"{name}: X={x} Y={y} Z={z}\n" for name, (x, y, z) in named(pose))
        for n, pose in enumerate(frames())
    )


@layout()
def log_of_vectors():
    return "".join(f"Joint: {name}, Position: {tuple(point)}\n" for pose in frames() for name, point in named(pose))


@layout()
def log_with_a_line_for_each_number():
    return "".join(
        f"- name: {name}\n  x: {x}\n  y: {y}\n  z: {z}\n" for pose in frames() for name, (x, y, z) in named(pose)
    )


@layout(FPS)
def names_between_the_numbers():
    return lines(
        [tick, *(f"({name},Tracked,{x},{y},{z})" for name, (x, y, z) in named(pose))]
        for tick, pose in zip(TICKS, frames(), strict=True)
    )


@layout(bodies=2)
def ntu():
    def body(who, pose):
        return [[72057594037931327 + who, 0, 1, 2, 1, 3, 0, 0.1, 0.1, 2], [25], *([*p, *[0.5] * 8, 2] for p in pose)]

    both = zip(frames(bystander()), frames(), strict=True)
    return lines([[FRAMES], *(row for a, b in both for row in [[2], *body(0, a), *body(1, b)])], " ")


@layout(FPS)
def unity_recorder():
    return lines(
        [f"{time:.3f}|kb", 5, 6, 25, 0, 1, 77, *(v for point in pose for v in (2, *point)), 0, 0, 0, 0]
        for time, pose in zip(TIMES, frames(), strict=True)
    )


@layout(FPS, bodies=2)
def azure_offline_processor():
    def body(who, pose):
        return {"body_id": who, "joint_orientations": [[1.0, 0.0, 0.0, 0.0]] * 32, "joint_positions": pose}

    both = zip(frames(azure(moved(standing(dance()), (1.4, 0, 0)))), frames(azure()), strict=True)
    found = [
        {"bodies": [body(1, a), body(2, b)], "frame_id": n, "timestamp_usec": TICKS[n] // 10}
        for n, (a, b) in enumerate(both)
    ]
    names = [name.upper() for name in JOINT_ORDERS["azure"]]
    return json.dumps(
        {"bone_list": [names[:2]] * 31, "frames": [{"bodies": [], "timestamp_usec": 0}, *found], "joint_names": names},
        indent=1,
    )


@layout(FPS)
def json_lines():
    return lines(
        [json.dumps({"time": time, "joints": {name: xyz(p) for name, p in named(pose)}})]
        for time, pose in zip(TIMES, frames(), strict=True)
    )


@layout(FPS)
def json_with_empty_slots():
    def body(pose):
        return {"tracked": True, "joints": [xyz(point, ["cameraX", "cameraY", "cameraZ"]) for point in pose]}

    return json.dumps(
        [
            {"relativeTime": tick, "bodies": [{"tracked": False}, body(pose), None]}
            for tick, pose in zip(TICKS, frames(), strict=True)
        ]
    )


@layout(FPS)
def json_series_for_each_joint():
    return json.dumps({"fps": FPS} | dict(named(frames(kinect().swapaxes(0, 1)))))


@layout(FPS)
def json_list_of_series():
    series = [{"name": name, "positions": track} for name, track in named(frames(kinect().swapaxes(0, 1)))]
    return json.dumps({"frameRate": FPS, "joints": series})


@layout(FPS)
def json_keyed_by_time():
    return json.dumps(
        {
            str(tick // 10_000): {str(j): point for j, point in enumerate(pose)}
            for tick, pose in zip(TICKS, frames(), strict=True)
        }
    )


@layout(FPS, bodies=2)
def json_person_by_person():
    people = [
        [{"t": time, "pose": pose} for time, pose in zip(TIMES, frames(seen), strict=True)]
        for seen in (bystander(), kinect())
    ]
    return json.dumps({"people": [{"frames": person} for person in people]})


@layout()
def json_bare_numbers():
    return json.dumps(frames())


@layout()
def json_written_by_hand():
    return "[" + "".join(f"{json.dumps(dict(named(pose)))},\n" for pose in frames()) + "]"


@layout()
def json_vectors_as_text():
    return json.dumps([{name: str(tuple(point)) for name, point in named(pose)} for pose in frames()])


@layout()
def python_dictionaries():
    return lines([{name: tuple(point) for name, point in named(pose)}] for pose in frames())


@layout(FPS)
def nuitrack_json():
    def joints(pose):
        return [
            {"type": j, "confidence": 0.75, "real": xyz(p), "proj": xyz([0.5, 0.5, p[2]])}
            for j, p in enumerate(pose)
            if j
        ]

    poses = frames(kinect(order="nuitrack") * (-1000, 1000, 1000))
    return json.dumps(
        [
            {"Timestamp": tick // 10, "Skeletons": [{"ID": 1, "Joints": joints(pose)}]}
            for tick, pose in zip(TICKS, poses, strict=True)
        ]
    )


@layout()
def mediapipe_world_landmarks():
    seen = kinect(order="mediapipe") * (-1, -1, 1)
    seen -= seen[:, 23:25].mean(axis=1, keepdims=True)
    image = seen / 2.5 + (0.5, 0.5, 0)
    return json.dumps(
        [
            {"landmarks": [*map(xyz, a)], "worldLandmarks": [*map(xyz, b)]}
            for a, b in zip(frames(image), frames(seen), strict=True)
        ]
    )


@layout()
def mediapipe_in_the_picture():
    seen = picture("mediapipe") / 1000
    depth = kinect(order="mediapipe")[..., 2]
    seen = np.dstack([seen[..., :2], depth - depth[:, 23:25].mean(axis=1, keepdims=True), seen[..., 2]])
    return headed("{axis}{n}", seen, range(33), "xyzv")


@layout()
def mediapipe_with_a_point_in_each_cell():
    cells = ([f'"{x},{y}"' for x, y, _ in pose] for pose in frames(picture("mediapipe") / (720, 1280, 1)))
    cells = ([row[0], "", *row[2:]] for row in cells)
    return lines([["Frame", *(f"Landmark_{n}" for n in range(33))], *([n, *row] for n, row in enumerate(cells))])


@layout()
def freemocap_array():
    seen = points(dance(), "freemocap") * 1000
    seen[:, 33:] = np.nan
    return npy(seen)


@layout()
def freemocap_table():
    names = [f"body_{name}" if name != "-" else f"body_mouth{n}" for n, name in enumerate(JOINT_ORDERS["mediapipe"])]
    names += [f"{part}_{n:04}" for part in ("right_hand", "left_hand", "face") for n in range(21)]
    return headed("{name}_{axis}", points(dance(), "freemocap")[:, : len(names)] * 1000, names, "xyz")


@layout(FPS)
def zed_json():
    def body(pose):
        flat = [[640 + x / 5, 360 - y / 5] for x, y, _ in pose]
        return {
            "id": 0,
            "keypoint": pose,
            "keypoint_2d": flat,
            "keypoint_confidence": [70.5 + n / 2 for n in range(38)],
        }

    poses = frames(kinect(order="zed-38") * (-1000, 1000, -1000))
    return json.dumps(
        {tick: {"timestamp": tick * 100, "body_list": [body(p)]} for tick, p in zip(TICKS, poses, strict=True)}
    )


@layout()
def alphapose_whole_body():
    return json.dumps([{"image_id": f"{n}.jpg", "keypoints": row} for n, row in enumerate(rows(picture("halpe-136")))])


@layout(FPS)
def mvnx():
    at = dict(zip(JOINT_ORDERS["kinect-v2"], points(dance()).swapaxes(0, 1), strict=True))
    segments = {"Pelvis": "pelvis", "T12": "spine", "T8": "spine_shoulder", "Neck": "neck", "Head": "head"}
    limbs = {"UpperArm": "shoulder", "ForeArm": "elbow", "Hand": "wrist", "UpperLeg": "hip", "LowerLeg": "knee"}
    for side in ("Right", "Left"):
        segments[f"{side}Shoulder"] = "spine_shoulder"
        segments |= {side + b: f"{side.lower()}_{j}" for b, j in (limbs | {"Foot": "ankle", "Toe": "foot"}).items()}
    poses = [" ".join(map(str, row)) for row in rows(np.stack([at[joint] for joint in segments.values()], axis=1))]
    recorded = [f'<frame index="{n}" type="normal"><position>{pose}</position></frame>' for n, pose in enumerate(poses)]
    return (
        f'<mvnx xmlns="http://www.xsens.com/mvn/mvnx"><subject frameRate="{FPS}" configuration="FullBody"><segments>'
        + "".join(f'<segment label="{label}"/>' for label in segments)
        + f'</segments><frames><frame type="tpose"><position>{poses[-1]}</position></frame>{"".join(recorded)}'
        + "</frames></subject></mvnx>"
    )


@layout()
def openni_with_empty_slots():
    empty = [name.endswith(("waist", "collar", "wrist", "hand_tip", "ankle")) for name in JOINT_ORDERS["nuitrack-24"]]
    seen = kinect(order="nuitrack-24")
    seen[:, [8, 14, 19, 23]] = seen[:, [7, 13, 18, 22]]
    seen[:, empty] = 0
    return lines(rows(seen * 1000))


@layout(FPS)
def comma_as_separator_and_decimal_mark_in_the_time_too():
    return wide_csv(times=[f"{n},{time:g}" for n, time in enumerate(TIMES)], heading="frame,time").replace(".", ",")


@layout()
def alphapose():
    return json.dumps(
        [
            {"image_id": f"{n}.jpg", "keypoints": row, "score": 2.9, "box": [1.5, 2, 3, 4]}
            for n, row in enumerate(rows(picture("coco")))
        ]
    )


@layout()
def movenet():
    return npy(picture("coco")[..., [1, 0, 2]] / (1000, 1000, 1))


@layout(bodies=2)
def openpose_folder():
    other = rows(picture("openpose-25", moved(standing(dance()), (1.4, 0, 0))))
    poses = ([other[n], row][:: 1 if n % 3 else -1] for n, row in enumerate(rows(picture("openpose-25"))))
    people = (
        [{"person_id": [-1], "pose_keypoints_2d": row, "face_keypoints_2d": []} for row in both] for both in poses
    )
    return {f"clip_{n}_keypoints.json": json.dumps({"version": 1.3, "people": both}) for n, both in enumerate(people)}


@layout()
def folder_of_tables():
    tables = (lines([["joint", "x", "y", "z"], *([name, *point] for name, point in named(pose))]) for pose in frames())
    return {f"{n}.csv": table for n, table in enumerate(tables)} | {"notes.txt": "Monday"}


@layout()
def folder_of_counted_blocks():
    return {
        f"frame_{n}_tc_{TICKS[n]}.txt": "1\n" + lines(pose) for n, pose in enumerate(frames(kinect(order="kinect-v1")))
    }


@layout(FPS)
def xml_attributes():
    def joints(pose):
        return "".join(f'<joint type="{name}" x="{x}" y="{y}" z="{z}"/>' for name, (x, y, z) in named(pose))

    body = "\n".join(
        f'<frame time="{time}"><body id="4">{joints(pose)}</body></frame>'
        for time, pose in zip(TIMES, frames(), strict=True)
    )
    return f'<?xml version="1.0" encoding="utf-16"?>\n<take>{body}</take>'


@layout()
def xml_joints_as_tags_with_decimal_commas():
    def joints(pose):
        return "".join(f"<{name}><X>{x}</X><Y>{y}</Y><Z>{z}</Z></{name}>" for name, (x, y, z) in named(pose))

    body = "".join(f"<Frame{n}>{joints(pose)}</Frame{n}>" for n, pose in enumerate(frames()))
    return f"<Take>{body}</Take>".replace(".", ",")


@layout()
def numpy_with_z_up():
    return npy(points(dance(), "human36m").astype(np.float32))


@layout(bodies=2)
def numpy_with_channels_first():
    return npy(np.stack([bystander(), kinect()], axis=3).transpose(2, 0, 1, 3))


@layout(FPS)
def numpy_archive():
    np.savez_compressed(buffer := io.BytesIO(), joints=kinect()[:, ::-1], names=NAMES[::-1], timestamps=TIMES)
    return buffer.getvalue()
