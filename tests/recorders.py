"""A synthetic dancer as each sensor would see them, and the check that a loaded take is that dance."""

from dataclasses import replace
from functools import cache

import numpy as np

from choreoscope.engine.formats import JOINT_ORDERS
from choreoscope.engine.motion.series import length, rotate_z, unit
from choreoscope.engine.motion.skeleton import JOINT, JOINTS, SIDES
from choreoscope.engine.sample import choreography, perform, sample_dancer

FRAMES = 40
LIMBS = [JOINT[f"{side}_{joint}"] for side in SIDES for joint in ("elbow", "wrist", "knee", "ankle")]
KINECT_NAMES = {"pelvis": "SpineBase", "spine": "SpineMid", "spine_shoulder": "SpineShoulder"}


@cache
def dance(frames=FRAMES, fps=30, name="Bow stance"):
    """From standing into a one-sided stance, so that a mirror image shows."""
    return perform(choreography(name), sample_dancer(0), fps=fps).trimmed(0, (frames - 1) / fps)


def moved(take, step=(0, 0, 0), turn=0.0):
    return replace(take, positions=rotate_z(take.positions, turn) + step)


def standing(take):
    return replace(take, positions=np.repeat(take.positions[:1], len(take), axis=0))


def points(take, order="kinect-v2"):
    """(frames, slots, 3) in the take's own space, with the face and other points that we do not keep."""
    at = dict(zip(JOINTS, take.positions.swapaxes(0, 1), strict=True))
    left, up = unit(at["left_shoulder"] - at["right_shoulder"]), unit(at["head"] - at["neck"])
    front = np.cross(left, up)
    at |= dict.fromkeys(("spine_shoulder", "shoulder_center"), at["chest"])
    at |= dict.fromkeys(("torso", "spine_navel", "-"), at["spine"])
    at |= {"waist": at["pelvis"], "spine_chest": (at["spine"] + at["chest"]) / 2}
    at |= {"nose": at["head"] + 0.1 * front, "head_top": at["head"] + 0.1 * up}
    for side, out in zip(SIDES, (left, -left), strict=True):
        more = {
            "collar": at["chest"] + 0.03 * out,
            "ear": at["head"] + 0.07 * out,
            "eye": at["head"] + 0.03 * out + 0.08 * front,
            "heel": at[f"{side}_ankle"] - (0, 0, 0.05),
        }
        more |= dict.fromkeys(("toe", "small_toe"), at[f"{side}_foot"])
        more |= dict.fromkeys(("index", "pinky"), at[f"{side}_hand"])
        at |= {f"{side}_{name}": place for name, place in more.items()}
    return np.stack([at[name] for name in JOINT_ORDERS[order]], axis=1)


def kinect(take=None, order="kinect-v2"):
    """Kinect v1, v2 and NiTE: metres, Y up, Z away."""
    return (points(take or dance(), order) + np.array([0.2, 2.8, -0.9]))[..., [0, 2, 1]] * (-1, 1, 1)


def azure(take=None):
    return kinect(take, "azure") * (-1000, -1000, 1000)


def picture(order, take=None):
    """Pixels from the top left, and a confidence."""
    seen = kinect(take, order) * (-300, -300, 0) + (640, 400, 0)
    seen[..., 2] = np.random.default_rng(0).uniform(0.6, 0.95, seen.shape[:2])
    return seen


def sdk_names(order="kinect-v2"):
    def spelt(name):
        first, *rest = name.title().split("_")
        return "".join([*rest, first] if first.lower() in SIDES else [first, *rest])

    return [KINECT_NAMES.get(name, spelt(name)) for name in JOINT_ORDERS[order]]


def lines(rows, separator=","):
    def cell(value):
        return f"{value:.5f}" if isinstance(value, float) else str(value)

    return "".join(separator.join(map(cell, row)) + "\n" for row in rows)


def wide_csv(seen=None, times=None, heading="time", states=None):
    """The commonest layout: a header, and a row for each frame."""
    seen = kinect() if seen is None else seen
    measures = ["x", "y", "z"] if states is None else ["x", "y", "z", "state"]
    seen = seen if states is None else np.dstack([seen, states])
    header = [f"{name}_{measure}" for name in sdk_names() for measure in measures]
    rows = seen.reshape(len(seen), -1).tolist()
    if times is None:
        return lines([header, *rows])
    return lines([[heading, *header], *([time, *row] for time, row in zip(times, rows, strict=True))])


def saved(folder, content, name="take.csv"):
    """Text, bytes, or a folder's files by their names."""
    path = folder / name
    if isinstance(content, dict):
        path.mkdir()
        for file, inner in content.items():
            saved(path, inner, file)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def pose_error(take, truth):
    """The largest error of a limb joint in metres, apart from where the dancer stands and which way they face."""
    actual, expected = (t.positions[:, LIMBS] - t.positions[:, [JOINT["left_hip"]]] for t in (take, truth))
    if take.flat:
        actual, expected = actual[..., ::2], expected[..., ::2]
        return np.nanmax(length(actual * np.nansum(actual * expected) / np.nansum(actual * actual) - expected))
    turn = np.angle(np.nansum((expected[..., 0] + 1j * expected[..., 1]) * (actual[..., 0] - 1j * actual[..., 1])))
    return np.nanmax(length(rotate_z(actual, turn) - expected))
