"""Synthetic takes that many tests share, and ways to change them."""

from dataclasses import replace
from functools import cache

import numpy as np

from choreoscope.engine.motion.skeleton import JOINT, JOINTS
from choreoscope.engine.sample import (
    Dancer,
    Fault,
    choreography,
    perform,
    perform_team,
    sample_dancer,
    team_choreography,
    write_recording,
)
from choreoscope.engine.studio.starter import starter_template

HIP_HOP, HORSE, CRANE = "Hip-hop phrase", "Horse stance", "Crane stance"
DRAGON, LION = "Dragon team", "Lion pair"
SWING = np.sin(np.linspace(0, np.pi, 75)) ** 2
"""Out to 1 and back, in two and a half seconds."""


@cache
def standard(dance=HIP_HOP):
    return starter_template(choreography(dance))


def danced(dance=HIP_HOP, *faults, dancer=0, seed=0, fps=30):
    """`dancer=None` dances exactly as written."""
    return perform(choreography(dance), Dancer() if dancer is None else sample_dancer(dancer), seed, faults, fps)


def recorded(path, dance=HIP_HOP, *faults, **who):
    write_recording(danced(dance, *faults, **who), path)
    return path


def two_people(path):
    """A crane stance in front of the sensor, and a horse stance behind it and to one side."""
    lines = [",".join(["frame", "body_id", *(f"{joint}_{axis}" for joint in JOINTS for axis in "xyz")])]
    takes = danced(CRANE), danced(HORSE, dancer=1)
    for frame in range(min(map(len, takes))):
        for body, (take, place) in enumerate(zip(takes, [(0, -0.9, 2.4), (1.3, -0.9, 3.8)], strict=True), 1):
            points = take.positions[frame][:, [0, 2, 1]] * (-1, 1, 1) + place
            lines.append(",".join([str(frame), str(body), *(f"{value:.4f}" for value in points.ravel())]))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines))
    return path


def frames_of(take, *spans):
    """The take's frames in this order, as a new take."""
    frames = np.concatenate([np.asarray(span) for span in spans])
    times = np.arange(len(frames)) / take.fps
    return replace(take, times=times, positions=take.positions[frames], confidence=take.confidence[frames])


def hidden(take, *endings, frames=slice(None)):
    """The take without the joints whose names have these endings, in some frames."""
    positions, confidence, joints = take.positions.copy(), take.confidence.copy(), [n.endswith(endings) for n in JOINTS]
    gaps = np.ix_(np.arange(len(take))[frames], joints)
    positions[gaps], confidence[gaps] = np.nan, 0
    return replace(take, positions=positions, confidence=confidence)


def late(take, seconds):
    """The take delayed, after holding its first pose."""
    return frames_of(take, np.clip(np.arange(len(take)) - round(seconds * take.fps), 0, len(take) - 1))


def squat(depth=0.0, **who):
    start, end = choreography(HIP_HOP).phrases["Squat"]
    return danced(HIP_HOP, Fault("shallow", depth, "Squat"), **who).trimmed(start, end)


def gesture(left, right, dancer=0):
    """Somebody who stands still, with their straight arms raised sideways by these degrees at each frame."""
    take = frames_of(danced(CRANE, dancer=dancer), [0] * len(left))
    for side, outward, degrees in (("left", 1, left), ("right", -1, right)):
        along = np.c_[outward * np.sin(np.radians(degrees)), np.zeros(len(take)), -np.cos(np.radians(degrees))]
        for joint, reach in (("elbow", 0.28), ("wrist", 0.53)):
            take.positions[:, JOINT[f"{side}_{joint}"]] = take.positions[:, JOINT[f"{side}_shoulder"]] + reach * along
    return take


def lion_pair(tail_late=0.0, first=0):
    """The first seconds of the lion's dance: its head, then its tail."""
    head, tail = (take.trimmed(0, 4) for take in team_danced(LION, first=first))
    return [head, late(tail, tail_late)]


def joined(*takes):
    positions = np.concatenate([take.positions for take in takes])
    confidence = np.concatenate([take.confidence for take in takes])
    return replace(takes[0], times=np.arange(len(positions)) / takes[0].fps, positions=positions, confidence=confidence)


def team_danced(dance=DRAGON, faults=None, seed=0, first=0):
    """A take for each role, by the sample dancers from number `first` on."""
    dance = team_choreography(dance)
    return perform_team(dance, [sample_dancer(first + role) for role in range(len(dance.roles))], seed, faults)
