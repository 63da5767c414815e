"""Estimates joint centres from markers on the skin, as the Plug-in Gait and Helen Hayes sets place them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...motion.series import dot, length, nan_quantile, nan_to_zero, unit
from ...motion.skeleton import SIDES
from .names import compact_name, spellings

_MIDDLE = {
    "sacrum": "sacr sacral vsac vsacral vsacrum",
    "forehead": "fronthead headfront fhea",
    "back_of_head": "rearhead headback headrear rhea",
    "sternum": "strn",
    "t10": "",
}
_SIDED = {
    "asis": "asi",
    "psis": "psi",
    "knee": "kne kneelat latknee lfc",
    "knee_medial": "knm mkne mknee kneemed medknee mfc",
    "ankle": "ank anklelat latankle lmal",
    "ankle_medial": "med mank mankle anklemed medankle mmal",
    "heel": "hee cal calc",
    "toe": "to toetip",
    "shoulder": "sho acromium acromion acr",
    "elbow": "elb elbowlat lel",
    "elbow_medial": "melb melbow elbowmed mel",
    "wrist": "wri",
    "wrist_thumb_side": "wra wristlat faradius",
    "wrist_pinky_side": "wrb wristmed faulna",
    "finger": "fin",
    "temple": "fhd",
    "back_of_head": "bhd",
}
"""Each marker's spellings. Older C3D files cut a name to four characters, as in R.TO."""
_MARKERS = spellings(_MIDDLE, _SIDED)
_HIP_BACK, _HIP_DOWN, _HIP_OUT = 0.19, 0.30, 0.36
"""From the middle of the ASIS markers, in their distance apart (Bell, Pedersen and Brand, 1990)."""
_SHOULDER_DOWN = 0.17
"""From the acromion, in the distance between the two (Rab, Petuskey and Bagley, 2002)."""
_KNEE_IN, _ANKLE_IN, _ELBOW_IN = 0.14, 0.11, 0.13
"""Half of a usual joint's width with its marker, in lengths of the shank or the upper arm."""
Markers = dict[str, np.ndarray]


def joint_centres(points: np.ndarray, labels: Sequence[str]) -> dict[str, np.ndarray]:
    """Return each joint's positions (frames, 3), from one person's markers. Empty if the pelvis has none."""
    markers: Markers = defaultdict(lambda: np.full((len(points), 3), np.nan))
    for slot, label in reversed(list(enumerate(labels))):
        if (marker := _MARKERS.get(compact_name(label))) and np.isfinite(points[:, slot]).any():
            markers[marker] = points[:, slot]
    between = _mean(markers, "left_asis right_asis")
    behind = _mean(markers, "left_psis right_psis", "sacrum")
    if not np.isfinite(between + behind).any():
        return {}
    leftward = unit(markers["left_asis"] - markers["right_asis"])
    up = unit(np.cross(between - behind, leftward))
    # In left-handed axes every cross product points the other way.
    handedness = -1.0 if nan_quantile(dot(up, between - _mean(markers, "left_knee right_knee"))) < 0 else 1.0
    forward, up = np.cross(leftward, up), up * handedness
    width = nan_quantile(length(markers["left_asis"] - markers["right_asis"]))
    pelvis = between - width * (_HIP_BACK * forward + _HIP_DOWN * up)
    acromia = markers["left_shoulder"], markers["right_shoulder"]
    down = unit(pelvis - (acromia[0] + acromia[1]) / 2)
    drop = _SHOULDER_DOWN * nan_quantile(length(acromia[0] - acromia[1])) * _held(down)
    joints = {
        "spine": _mean(markers, "sternum t10"),
        "head": _mean(
            markers, "left_temple right_temple left_back_of_head right_back_of_head", "forehead back_of_head"
        ),
    }
    for side, sign in zip(SIDES, (1, -1), strict=True):
        own: Markers = defaultdict(lambda: np.full((len(points), 3), np.nan))
        own |= {name.removeprefix(f"{side}_"): place for name, place in markers.items() if name.startswith(side)}
        limbs = {"hip": pelvis + sign * _HIP_OUT * width * leftward}
        limbs |= _leg(own, sign * leftward, sign * handedness) | _arm(own, drop, sign * handedness)
        joints |= {f"{side}_{joint}": place for joint, place in limbs.items()}
    return {joint: place for joint, place in joints.items() if np.isfinite(place).any()}


def _mean(markers: Markers, *choices: str) -> np.ndarray:
    """Return the middle of whichever group of markers is seen for longest."""
    middles = [np.mean([markers[name] for name in choice.split()], axis=0) for choice in choices]
    return max(middles, key=lambda middle: np.isfinite(middle).sum())


def _held(directions: np.ndarray) -> np.ndarray:
    """Fill gaps with the latest direction, so that a hidden pelvis does not cost the arms."""
    seen = length(directions) > 0
    return directions[np.maximum.accumulate(np.where(seen, np.arange(len(seen)), np.argmax(seen)))]


def _measured(markers: Markers, joint: str, estimate: np.ndarray) -> np.ndarray:
    """Prefer the middle of a joint's two markers to its estimate, wherever the medial one is seen too."""
    middle = (markers[joint] + markers[f"{joint}_medial"]) / 2
    return np.where(np.isnan(middle), estimate, middle)


def _leg(markers: Markers, hip_outward: np.ndarray, sign: float) -> dict[str, np.ndarray]:
    """Move the knee and the ankle in from their lateral markers, square to the foot, so that turnout is followed."""
    shank = markers["knee"] - markers["ankle"]
    outward = sign * np.cross(unit(shank), unit(markers["toe"] - markers["heel"]))
    # On pointe the foot is in line with the shank, and only the pelvis shows which way is out.
    inward = -unit(nan_to_zero(outward) + 0.1 * nan_to_zero(hip_outward)) * nan_quantile(length(shank))
    knee = _measured(markers, "knee", markers["knee"] + _KNEE_IN * inward)
    ankle = _measured(markers, "ankle", markers["ankle"] + _ANKLE_IN * inward)
    return {"knee": knee, "ankle": ankle, "foot": markers["toe"]}


def _arm(markers: Markers, drop: np.ndarray, sign: float) -> dict[str, np.ndarray]:
    """Move the elbow in from its lateral marker along its hinge, which is square to both bones."""
    shoulder, marker = markers["shoulder"] + drop, markers["elbow"]
    wrist = _mean(markers, "wrist_thumb_side wrist_pinky_side", "wrist")
    line = unit(wrist - shoulder)
    off_line = marker - shoulder - dot(marker - shoulder, line)[:, None] * line
    reach = _ELBOW_IN * nan_quantile(length(marker - shoulder))
    # A straight arm's marker is off the line by no more than the joint's half width, and all of that is undone.
    share = np.minimum(reach / length(off_line), 1)[:, None]
    inward = sign * np.cross(off_line, line) * np.sqrt(1 - share**2) - off_line * share
    elbow = _measured(markers, "elbow", marker + nan_to_zero(inward * share))
    return {"shoulder": shoulder, "elbow": elbow, "wrist": wrist, "hand": markers["finger"]}
