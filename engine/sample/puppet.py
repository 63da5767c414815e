"""Poses a body from a choreography's controls. Hands and feet are placed; elbows and knees follow."""

import numpy as np

from ..motion import quaternions as q
from ..motion.kinematics import COMMON_REST, leg_length, rest_pose
from ..motion.series import dot, length, moving_mean, rotate_z, unit
from ..motion.skeleton import ANKLE_HEIGHT, BONE, JOINTS
from .dancers import Dancer

_X, _Y, _Z = np.eye(3)
_FORWARD_IS_MINUS_Y = np.array([1, -1, 1])
_REFERENCE_ARM_LENGTH = 0.53


def size_of(dancer: Dancer) -> float:
    """Return the length of a dancer's legs, where those that choreographies are written for are 1."""
    return leg_length(rest_pose(dancer.build)) / leg_length(COMMON_REST)


def pose(controls: dict[str, np.ndarray], dancer: Dancer, fps: float) -> np.ndarray:
    """Return joint positions (frames, joints, 3) for each frame's controls."""
    rest, size = rest_pose(dancer.build), size_of(dancer)
    turn, lean, tilt, twist, nod, look = (
        np.radians(controls[name]) for name in ("turn", "lean", "tilt", "twist", "nod", "look")
    )

    def trunk_rotation(share: float) -> np.ndarray:
        return q.product(
            q.from_axis_angle(_Z, turn + twist * share),
            q.product(q.from_axis_angle(_X, lean), q.from_axis_angle(_Y, tilt * share)),
        )

    def rotated_bone(rotation: np.ndarray, bone: str) -> np.ndarray:
        return q.rotate(rotation, dancer.build[BONE[bone]])

    hips, waist, chest = trunk_rotation(0.25), trunk_rotation(0.7), trunk_rotation(1)
    head = q.product(chest, q.product(q.from_axis_angle(_Z, look), q.from_axis_angle(_X, nod)))
    push = controls["chest"][:, None] * -_Y
    joints = {"pelvis": rest[0] + controls["hips"] * _FORWARD_IS_MINUS_Y * size}
    joints["spine"] = joints["pelvis"] + rotated_bone(waist, "hips")
    upper_back = dancer.build[BONE["spine"]]
    joints["chest"] = joints["spine"] + q.rotate(chest, unit(upper_back + push) * length(upper_back))
    joints["neck"] = joints["chest"] + rotated_bone(chest, "neck")
    joints["head"] = joints["neck"] + rotated_bone(head, "head")
    for side, suffix, outward in (("left", ".L", 1), ("right", ".R", -1)):
        sizes = {name[:-2]: float(length(dancer.build[bone])) for name, bone in BONE.items() if name.endswith(suffix)}
        shoulder = joints["chest"] + rotated_bone(chest, "shoulder" + suffix)
        hip = joints["pelvis"] + rotated_bone(hips, "pelvis" + suffix)
        arm = _arm(shoulder, chest, controls[f"{side}_hand"], outward, sizes, dancer.elbows)
        ankle = _ankle_path(controls[f"{side}_foot"] * _FORWARD_IS_MINUS_Y * size, fps)
        leg = _leg(hip, ankle, turn + outward * np.radians(controls["toes"]), sizes)
        joints |= {f"{side}_{name}": position for name, position in (arm | leg).items()}
    return np.stack([joints[name] for name in JOINTS], axis=1)


def _ankle_path(foot: np.ndarray, fps: float) -> np.ndarray:
    """Return the ankle's positions. A foot that travels leaves the floor."""
    speed = moving_mean(length(np.gradient(foot[:, :2], axis=0)) * fps, round(fps / 30))
    return np.c_[foot[:, :2], ANKLE_HEIGHT + np.hypot(foot[:, 2], 0.09 * np.tanh(speed / 0.7))]


def _two_bone_ik(
    root: np.ndarray, target: np.ndarray, pole: np.ndarray, upper: float, lower: float
) -> tuple[np.ndarray, np.ndarray]:
    """Place the middle and end joints of a two-bone limb, which bends toward `pole` and never quite locks."""
    along, full = unit(target - root), upper + lower
    distance = np.maximum(length(target - root), 0.3 * full)
    distance = np.minimum(distance, full * (0.96 + 0.038 * np.tanh(np.maximum(distance / full - 0.96, 0) / 0.038)))
    to_middle = (distance**2 + upper**2 - lower**2) / (2 * distance)
    aside = unit(pole - along * dot(pole, along)[:, None]) * np.sqrt(upper**2 - to_middle**2)[:, None]
    return root + along * to_middle[:, None] + aside, root + along * distance[:, None]


def _arm(
    shoulder: np.ndarray, chest: np.ndarray, hand: np.ndarray, outward: int, sizes: dict[str, float], elbows: float
) -> dict[str, np.ndarray]:
    reach = hand * (outward, -1, 1) * (sizes["upper_arm"] + sizes["forearm"]) / _REFERENCE_ARM_LENGTH
    # The elbow's direction is carried along from an arm held forward, so that it never crosses the arm's own line.
    pole = q.rotate(q.swing(-_Y, unit(reach)), np.array([outward * (0.55 + elbows), 0, -0.8]))
    target = shoulder + q.rotate(chest, reach)
    elbow, wrist = _two_bone_ik(shoulder, target, q.rotate(chest, pole), sizes["upper_arm"], sizes["forearm"])
    along = unit(wrist - elbow)
    palm = wrist + along * sizes["hand"]
    thumb = wrist + unit(along - 0.7 * q.rotate(chest, pole)) * sizes["thumb"]
    tip = palm + along * sizes["fingers"]
    return {"shoulder": shoulder, "elbow": elbow, "wrist": wrist, "hand": palm, "hand_tip": tip, "thumb": thumb}


def _leg(hip: np.ndarray, target: np.ndarray, yaw: np.ndarray, sizes: dict[str, float]) -> dict[str, np.ndarray]:
    knee, ankle = _two_bone_ik(hip, target, rotate_z(np.array([0, -1, 0.3]), yaw), sizes["thigh"], sizes["shin"])
    drop = np.minimum(0.05 + 0.15 * (ankle[:, 2] - ANKLE_HEIGHT), 0.85 * sizes["foot"])
    toe = np.c_[np.zeros_like(drop), -np.sqrt(sizes["foot"] ** 2 - drop**2), -drop]
    return {"hip": hip, "knee": knee, "ankle": ankle, "foot": ankle + rotate_z(toe, yaw)}
