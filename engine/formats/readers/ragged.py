"""Layouts in which counts and flags say how many numbers follow: NTU RGB+D, and Unity's KinectInterop recorder."""

import re

import numpy as np

from ...messages import Message
from ...motion.damage import CUT_OFF_FRAME
from ..candidate import Candidate
from ..joints.orders import JOINT_ORDERS
from ..parsing.cells import parse_cell

NTU_OPENING = re.compile(r"\s*\d+\s+(?:0\s+)*[1-6]\s*[\r\n]\s*\d+(?: \S+){9} *[\r\n]\s*25\s")
INTEROP_LINE = re.compile(r"([\d.,]+)\|(kb|k4b)([,;])")


def _make_candidate(kind: str, order: str, headings: list[str], rows: list[list[float]], whole: bool) -> Candidate:
    """Split rows that hold a frame's number, a value for each of `headings`, then each joint's x, y, z and state."""
    names, lead = JOINT_ORDERS[order], 1 + len(headings)
    columns = np.arange(len(names) * 4).reshape(1, -1, 4)
    table = np.array(rows).reshape(-1, lead + columns.size)
    frames, metadata = table[:, 0].astype(int), dict(zip(headings, table[:, 1:lead].T, strict=True))
    values, notes = table[:, lead:], () if whole else (CUT_OFF_FRAME,)
    return Candidate(values, columns[..., :3], names, [columns[..., 3]], metadata, frames, kind=kind, notes=notes)


def ntu_candidate(lines: list[str]) -> Candidate:
    """Read an NTU RGB+D .skeleton file."""
    rows: list[list[float]] = []
    ids: dict[str, int] = {}
    cells, whole = (line.split() for line in lines[1:]), True
    try:
        for frame, count in enumerate(cells):
            for _ in range(int(count[0])):
                body = next(cells)
                joints = [next(cells) for _ in range(26)][1:]
                lead = frame, ids.setdefault(body[0], len(ids)), parse_cell(body[3]), parse_cell(body[5])
                rows.append([*lead, *(parse_cell(joint[column]) for joint in joints for column in (0, 1, 2, 11))])
    except (StopIteration, ValueError, IndexError):
        whole = False
    return _make_candidate("NTU RGB+D", "kinect-v2", ["body", "left_hand_state", "right_hand_state"], rows, whole)


def interop_candidate(lines: list[str]) -> Candidate:
    """Read a recording from Unity's KinectInterop, of a Kinect v2 or an Azure Kinect."""
    openings = [opening for line in lines if (opening := INTEROP_LINE.match(line))]
    azure = openings[0][2] == "k4b"
    order = "azure-unity" if azure else "kinect-v2"
    rows: list[list[float]] = []
    whole = True
    for frame, opening in enumerate(openings):
        cells = opening.string[opening.end() :].partition("|")[0].split(opening[3])
        numbers = [parse_cell(cell.replace(",", ".")) for cell in cells]
        try:
            found = _interop_bodies(numbers, azure, len(JOINT_ORDERS[order]))
        except (ValueError, OverflowError):
            whole = frame < len(openings) - 1
            continue
        rows += [[frame, parse_cell(opening[1].replace(",", ".")), *body] for body in found]
    return _make_candidate(Message("Unity recording"), order, ["seconds", "body"], rows, whole)


def _interop_bodies(numbers: list[float], azure: bool, joints: int) -> list[list[float]]:
    """Return each body's id and joints. Empty slots and lost joints have no numbers; newer files add rotations."""
    slots = int(numbers[min(1, len(numbers) - 1)])
    for scale, rotation in ((3, 3), (3, 0), (0, 3), (0, 0)) if azure else ((0, 0),):
        rest, found = iter(numbers[3 + scale :]), []
        try:
            for _ in range(slots):
                if next(rest):
                    body = [next(rest)]
                    for _ in range(joints):
                        state = next(rest)
                        body += [*[next(rest) for _ in range(3 + rotation)][:3], state] if state else [np.nan] * 4
                    found.append(body)
        except StopIteration:
            continue
        if all(np.isnan(left_over) for left_over in rest):
            return found
    raise ValueError("The counts do not match the numbers.")
