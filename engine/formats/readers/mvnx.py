"""Reads Xsens MVNX, which gives the place at which each segment of the body starts."""

import io
import re

import numpy as np

from ...messages import Message
from ...motion.damage import CUT_OFF
from ...progress import Progress
from ..candidate import Candidate, Unreadable
from ..parsing.cells import parse_cell
from ..parsing.documents import xml_events

MVNX_OPENING = re.compile(r"<mvnx[\s>]")
_NOT_WORN = {"UpperBody": ("LowerLeg", "Foot", "Toe"), "LowerBody": ("Head", "ForeArm", "Hand")}
"""The segments that a partial suit does not measure, although the file gives them a place."""


def mvnx_candidate(text: str, progress: Progress) -> Candidate:
    """Read the recorded frames, and not the calibration poses before them. Only one frame's XML is held at a time."""
    names: list[str] = []
    rows: list[np.ndarray] = []
    numbers: list[float] = []
    subject: dict[str, str] = {}
    notes, source = [CUT_OFF], io.StringIO(text.lstrip())
    for event, element in xml_events(source, ["start", "end"]):
        tag = element.tag.rpartition("}")[2]
        if event == "start":
            subject = element.attrib if tag == "subject" else subject
        elif tag == "segment":
            names.append(element.get("label", ""))
        elif tag == "frame":
            cells = element.findtext("{*}position", "").split()
            if element.get("type") == "normal" and len(cells) >= 3 * len(names) > 0:
                rows.append(np.array([parse_cell(cell) for cell in cells[: 3 * len(names)]]))
                numbers.append(parse_cell(element.get("index", "")))
                if not len(rows) % 1000:
                    progress(source.tell() / len(text), Message("Reading"))
            element.clear()
        elif tag == "subject":
            notes = []
            break
    if not rows:
        raise Unreadable("it has no segment positions. Export it from MVN again, with Position ticked.")
    values, rate = np.array(rows), parse_cell(subject.get("frameRate", ""))
    for suit, segments in _NOT_WORN.items():
        if subject.get("configuration", "").startswith(suit):
            values[:, np.repeat([name.endswith(segments) for name in names], 3)] = np.nan
    metadata = {"seconds": np.array(numbers) / (rate or np.nan), "fps": np.full(len(rows), rate)}
    columns = np.arange(values.shape[1]).reshape(1, -1, 3)
    return Candidate(
        values, columns, tuple(names), metadata=metadata, rigged=True, calibrated=True, kind="MVNX", notes=tuple(notes)
    )
