"""Writes a take as CSV or BVH, which both read back as they were written, or as TRC for programs such as OpenSim."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import Refusal
from ..messages import Message
from ..motion import quaternions
from ..motion.kinematics import animate
from ..motion.skeleton import BONE_HEADS, JOINT, JOINTS, bone_vectors
from ..motion.take import Take
from ..storage import Format, write_atomically

CSV_FORMAT = Format("take", 1)
CAPTURE_FORMAT, CAPTURE_VERSION = Format("take", 1), "capture_format"
"""A live recording's format, and the column that gives its version."""
VIEWPOINT_COLUMNS = ("sensor_across", "sensor_depth", "sensor_height")
"""Named unlike a joint's X, Y and Z, so that no reader takes the sensor for one."""
HIP_CENTRED_COLUMN = "travel_unmeasured"
ONE_CAMERA_COLUMN = "one_camera"
UNCLEANED_BVH_JOINT = "to_spine_uncleaned"
"""BVH has no place for facts, so the name of the helper joint "to_spine" says that cleaning is still to do."""
_TO_BVH_AXES = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
_TO_TRC_AXES = np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]])


def write_take(take: Take, path: Path | str, cleaned: bool = True) -> list[str]:
    """Write a take in the format of the file's ending, and return warnings about what that could not keep.

    The file says that cleaning is still to do if the take is not `cleaned`, or if the argument is False.
    """
    path, take = Path(path), replace(take, cleaned=cleaned and take.cleaned)
    if (suffix := path.suffix.lower()) not in _WRITERS:
        raise Refusal("a take can be written as CSV, BVH or TRC. End the name with .csv, .bvh or .trc.").about(
            path.name
        )
    write_atomically(path, _WRITERS[suffix](take).encode())
    gaps = int((take.confidence == 0)[:, take.confidence.any(axis=0)].any(axis=1).sum())
    warning = "{file}: BVH cannot mark gaps, so {count} frames of it are bridged. Use CSV for analysis."
    return [Message(warning, file=path.name, count=gaps)] if gaps and suffix == ".bvh" else []


def _format_rows(table: np.ndarray, pattern: str) -> str:
    return "".join(pattern % tuple(row) for row in table.tolist())


def _csv(take: Take) -> str:
    joints = [JOINT[name] for name in take.joints]
    header = ["time", *(f"{name}_{column}" for name in take.joints for column in ("x", "y", "z", "confidence"))]
    values = np.concatenate([take.positions, take.confidence[..., None]], axis=2)[:, joints].reshape(len(take), -1)
    columns, pattern = [take.times[:, None], values], "%.6f" + ",%.5f,%.5f,%.5f,%.2f" * len(joints)
    if take.hand_states is not None:
        header += ["left_hand_state", "right_hand_state"]
        columns.append(take.hand_states)
        pattern += ",%d,%d"
    if take.viewpoint is not None:
        header += VIEWPOINT_COLUMNS
        columns.append(np.tile(take.viewpoint, (len(take), 1)))
        pattern += ",%.3f" * 3
    if take.bodies > 1:
        header.append("bodies")
        pattern += f",{take.bodies}"
    for column, is_so in ((HIP_CENTRED_COLUMN, take.hip_centred), (ONE_CAMERA_COLUMN, take.one_camera)):
        if is_so:
            header.append(column)
            pattern += ",1"
    rows = _format_rows(np.hstack(columns), f"{pattern},{CSV_FORMAT.version},{take.cleaned:d},{take.flat:d}\n")
    return ",".join([*header, "choreoscope_format", "cleaned", "flat"]) + "\n" + rows.replace("nan", "")


def _trc(take: Take) -> str:
    """Write the joints as markers, in millimetres. The axes are OpenSim's: X forward, Y up and Z to the right."""
    names, rate = take.joints, f"{take.fps:.6g}"
    points = take.positions[:, [JOINT[name] for name in names]] @ _TO_TRC_AXES.T * 1000
    facts = {"DataRate": rate, "CameraRate": rate, "NumFrames": len(take), "NumMarkers": len(names), "Units": "mm"}
    facts |= {"OrigDataRate": rate, "OrigDataStartFrame": 1, "OrigNumFrames": len(take)}
    head: list[list[object]] = [
        ["PathFileType", 4, "(X/Y/Z)", "take.trc"],
        [*facts],
        [*facts.values()],
        ["Frame#", "Time", *(cell for name in names for cell in (name, "", ""))],
        ["", "", *(f"{axis}{number}" for number in range(1, len(names) + 1) for axis in "XYZ")],
        [],
    ]
    table = np.c_[np.arange(len(take)) + 1, take.times, points.reshape(len(take), -1)]
    rows = _format_rows(table, "%d\t%.6f" + "\t%.2f" * 3 * len(names) + "\n").replace("nan", "NaN")
    return "".join("\t".join(map(str, line)) + "\n" for line in head) + rows


def _bvh(take: Take) -> str:
    from scipy.spatial.transform import Rotation

    animation = animate(take)
    offsets = bone_vectors(animation.rest) @ _TO_BVH_AXES.T * 100
    needed = take.confidence.any(axis=0)
    for bone in reversed(range(len(BONE_HEADS))):
        needed[BONE_HEADS[bone]] |= needed[bone + 1]
    needed[JOINT["spine"]] = True
    identity = np.tile(quaternions.IDENTITY, (len(take), 1))
    joint_rotations: list[np.ndarray] = []

    def node(name: str, offset: np.ndarray, rotation: np.ndarray) -> list[str]:
        channels = "3" if joint_rotations else "6 Xposition Yposition Zposition"
        kind = "JOINT" if joint_rotations else "ROOT"
        joint_rotations.append(rotation)
        place = "OFFSET {:.4f} {:.4f} {:.4f}".format(*offset)
        return [f"{kind} {name}", "{", f"\t{place}", f"\tCHANNELS {channels} Zrotation Xrotation Yrotation"]

    def closed(opening: list[str], inner: list[str]) -> list[str]:
        return [*opening, *(f"\t{line}" for line in inner), "}"]

    def branch(joint: int) -> list[str]:
        bones = [bone for bone in np.flatnonzero(joint == BONE_HEADS) if needed[bone + 1]]
        offset = offsets[joint - 1] if joint else np.zeros(3)
        if not bones:
            end = "\tOFFSET {:.4f} {:.4f} {:.4f}".format(*offset / np.linalg.norm(offset) * 3)
            return closed(node(JOINTS[joint], offset, identity), ["End Site", "{", end, "}"])
        if joint and len(bones) == 1:
            return closed(node(JOINTS[joint], offset, animation.rotations[:, bones[0]]), branch(bones[0] + 1))
        # A BVH joint turns all its children as one, so each bone from a fork gets a helper joint of its own.
        opening, inner = node(JOINTS[joint], offset, identity if joint else animation.rotations[:, 0]), []
        for bone in bones:
            name = f"to_{JOINTS[bone + 1]}" if bone or take.cleaned else UNCLEANED_BVH_JOINT
            helper = node(name, np.zeros(3), animation.rotations[:, bone] if bone else identity)
            inner += closed(helper, branch(bone + 1))
        return closed(opening, inner)

    hierarchy = branch(0)
    rotations = np.stack(joint_rotations, axis=1).reshape(-1, 4)
    with warnings.catch_warnings(action="ignore"):  # At gimbal lock any of the equal answers will do.
        angles = Rotation.from_quat(np.c_[rotations[:, 1:] @ _TO_BVH_AXES.T, rotations[:, 0]]).as_euler("ZXY")
    angles = np.degrees(np.unwrap(angles.reshape(len(take), -1), axis=0))
    table = np.hstack([animation.pelvis @ _TO_BVH_AXES.T * 100, angles])
    head = ["HIERARCHY", *hierarchy, "MOTION", f"Frames: {len(take)}", f"Frame Time: {1 / take.fps:.9f}", ""]
    return "\n".join(head) + _format_rows(table, " ".join(["%.4f"] * table.shape[1]) + "\n")


_WRITERS = {".csv": _csv, ".bvh": _bvh, ".trc": _trc}
