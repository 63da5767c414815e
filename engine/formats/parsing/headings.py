"""What a column's heading says: which joint, which axis, and in which of the file's spaces."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..joints.names import point_from_name, point_from_words, split_words

FEWEST_JOINTS = 6
_QUALIFIERS = re.compile(
    r"(positions?|orientations?|rotations?|quaternion|camera|colou?r|depth|coord(?:inate)?s?|world|"
    r"tracking|state|status|confidence|inferred|visibility|pos(?![ei]))",
    re.IGNORECASE,
)
_CONFIDENCE = re.compile(r"state|status|conf.*|c|score|visibility|vis|v|likelihood|inferred|tracked|precisions?|prob.*")
_NOT_A_POSITION = re.compile(
    r"orient|\brot|quat|\bq\b|\bori\b|euler|angle|veloc|\bvel\b|accel|speed|\bface\b|scale|floor ?(clip|plane|$)"
)
_IN_AN_IMAGE = re.compile(r"colou?r|depth|proj|pixel|screen|image|\b2 d\b|\bpx\b")
_SIDE_WORDS = {"left", "right", "l", "r"}
AXES = ("x", "y", "z")


class Heading(NamedTuple):
    """The parts of one column's heading."""

    joint: str | int | None
    """A point's name, or a joint's number."""
    measure: str | None
    """One of `AXES`, "w" or "confidence"."""
    space: str
    """The remaining words, which tell positions from rotations and one body from another."""


class Channel(NamedTuple):
    """The columns of one kind of position, such as "camera" or "pixels"."""

    joints: tuple[str | int | None, ...]
    columns: np.ndarray
    """(bodies, joints, 2 or 3)."""
    confidences: list[np.ndarray]
    penalty: float


@lru_cache(maxsize=8192)
def parse_heading(text: str) -> Heading:
    """Split a heading into its joint, its measure and its other words."""
    parts, measure = split_words(_QUALIFIERS.sub(r" \1 ", text[-200:])), None
    if axes := [index for index, word in enumerate(parts) if word in (*AXES, "w")]:
        measure = parts.pop(axes[-1])
    elif parts and re.fullmatch("[pt][xyz]", parts[-1]):
        parts[-1], measure = parts[-1][0], parts[-1][1]
    elif states := [index for index, word in enumerate(parts) if _CONFIDENCE.fullmatch(word)]:
        measure = "confidence"
        parts.pop(states[-1])
    elif parts and parts[-1].endswith(AXES) and point_from_name(" ".join(parts)[:-1]):
        measure, parts[-1] = parts[-1][-1], parts[-1][:-1]
    for size in range(min(len(parts), 4), 0, -1):
        for start in reversed(range(len(parts) - size + 1)):
            rest = parts[:start] + parts[start + size :]
            point = point_from_words(parts[start : start + size])
            if point and not _SIDE_WORDS.intersection(rest):
                # TRC numbers its axes X1, Y1, Z1, X2 after the joints.
                numbered_axis = axes and rest and rest[-1].isdigit() and axes[-1] == len(parts) - 1
                return Heading(point, measure, " ".join(rest[:-1] if numbered_axis else rest))
    numbers = [i for i, word in enumerate(parts) if word.isdigit() and parts[i + 1 : i + 2] != ["d"]]
    joint = int(parts.pop(numbers[-1])) if numbers else None
    return Heading(joint, measure, " ".join(parts))


@lru_cache(maxsize=64)
def find_channels(header: tuple[str, ...]) -> list[Channel]:
    """Group a header's columns. Spaces that differ only in a number, and repeated headings, are further bodies."""
    # By kind of position, then by body, then by joint and axis.
    found: dict[tuple[str, type], dict[tuple[str, int], dict]] = defaultdict(lambda: defaultdict(dict))
    states: dict[str | int | None, list[int]] = defaultdict(list)
    repeats: dict[Heading, int] = defaultdict(int)
    for column, heading in enumerate(map(parse_heading, header)):
        if heading.measure == "confidence":
            states[heading.joint] += [] if _NOT_A_POSITION.search(heading.space) else [column]
        elif heading.measure and not _NOT_A_POSITION.search(heading.space):
            bodies = found[re.sub(r"\d+(?! d\b)", "", heading.space), type(heading.joint)]
            bodies[heading.space, repeats[heading]].setdefault(heading.joint, {})[heading.measure] = column
            repeats[heading] += 1
    channels = []
    for (space, _), bodies in found.items():
        first = next(iter(bodies.values()))
        axes = AXES if any("z" in measures for measures in first.values()) else AXES[:2]
        joints = [joint for joint, measures in first.items() if measures.keys() == set(axes)]
        if not joints:
            continue
        if isinstance(joints[0], int):
            joints.sort()
        whole = [body for body in bodies.values() if all(body.get(joint, {}).keys() == set(axes) for joint in joints)]
        columns = np.array([[[body[joint][axis] for axis in axes] for joint in joints] for body in whole])
        per_joint = min(len(states[joint]) for joint in joints) // len(whole)
        scores = [np.array([states[joint][i::per_joint][: len(whole)] for joint in joints]).T for i in range(per_joint)]
        penalty = 3 - len(axes) + (0.5 if _IN_AN_IMAGE.search(space) else 0) - (0.2 if "world" in space else 0)
        channels.append(Channel(tuple(joints), columns, scores, penalty))
    least = min((channel.penalty for channel in channels), default=0)
    return [channel._replace(penalty=channel.penalty - least) for channel in channels]
