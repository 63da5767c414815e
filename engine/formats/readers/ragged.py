"""Layouts in which counts and flags say how many numbers follow: NTU RGB+D, and Unity's KinectInterop recorder."""

import re

import numpy as np

from ..candidate import Reading
from ..joints.orders import JOINT_ORDERS
from ..parsing.cells import number

NTU_OPENING = re.compile(r"\s*\d+\s+(?:0\s+)*[1-6]\s*[\r\n]\s*\d+(?: \S+){9} *[\r\n]\s*25\s")
INTEROP_LINE = re.compile(r"([\d.,]+)\|(kb|k4b)([,;])")
_CUT_OFF = ("Left out the last frame, which is cut off.",)


def _reading(kind: str, order: str, bodies: list[list[float]], facts: dict[str, list[float]], whole: bool) -> Reading:
    """Each body is x, y, z and a tracking state, for each joint."""
    names = JOINT_ORDERS[order]
    columns = np.arange(len(names) * 4).reshape(1, -1, 4)
    arrays = {name: np.array(values) for name, values in facts.items()}
    values = np.array(bodies).reshape(-1, columns.size)
    frames = arrays.pop("frame").astype(int)
    return Reading(
        kind, values, columns[..., :3], names, [columns[..., 3]], arrays, frames, notes=() if whole else _CUT_OFF
    )


def ntu_reading(lines: list[str]) -> Reading:
    bodies: list[list[float]] = []
    facts: dict[str, list[float]] = {name: [] for name in ("frame", "body", "left_hand_state", "right_hand_state")}
    ids: dict[str, int] = {}
    rows, whole = (line.split() for line in lines[1:]), True
    try:
        for frame, count in enumerate(rows):
            for _ in range(int(count[0])):
                about = next(rows)
                joints = [next(rows) for _ in range(26)][1:]
                found = frame, ids.setdefault(about[0], len(ids)), number(about[3]), number(about[5])
                bodies.append([number(joint[column]) for joint in joints for column in (0, 1, 2, 11)])
                for values, value in zip(facts.values(), found, strict=True):
                    values.append(value)
    except (StopIteration, ValueError, IndexError):
        whole = False
    return _reading("NTU RGB+D", "kinect-v2", bodies, facts, whole)


def interop_reading(lines: list[str]) -> Reading:
    openings = [opening for line in lines if (opening := INTEROP_LINE.match(line))]
    azure = openings[0][2] == "k4b"
    order = "azure-unity" if azure else "kinect-v2"
    bodies: list[list[float]] = []
    facts: dict[str, list[float]] = {name: [] for name in ("frame", "seconds", "body")}
    whole = True
    for frame, opening in enumerate(openings):
        cells = opening.string[opening.end() :].partition("|")[0].split(opening[3])
        try:
            found = _interop_bodies([number(cell.replace(",", ".")) for cell in cells], azure, len(JOINT_ORDERS[order]))
        except (ValueError, OverflowError):
            whole = frame < len(openings) - 1
            continue
        for body_id, body in found:
            bodies.append(body)
            for values, value in zip(
                facts.values(), (frame, number(opening[1].replace(",", ".")), body_id), strict=True
            ):
                values.append(value)
    return _reading("Unity recording", order, bodies, facts, whole)


def _interop_bodies(numbers: list[float], azure: bool, joints: int) -> list[tuple[float, list[float]]]:
    """A slot that is empty, and a joint that is lost, have no numbers. Newer recorders add a scale and rotations."""
    slots = int(numbers[min(1, len(numbers) - 1)])
    for scale, rotation in ((3, 3), (3, 0), (0, 3), (0, 0)) if azure else ((0, 0),):
        rest, found = iter(numbers[3 + scale :]), []
        try:
            for _ in range(slots):
                if next(rest):
                    body_id, body = next(rest), []
                    for _ in range(joints):
                        state = next(rest)
                        body += [*[next(rest) for _ in range(3 + rotation)][:3], state] if state else [np.nan] * 4
                    found.append((body_id, body))
        except StopIteration:
            continue
        if all(np.isnan(left_over) for left_over in rest):
            return found
    raise ValueError("The counts do not match the numbers.")
