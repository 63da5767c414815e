"""Reads TRC and C3D, whose labelled points are either joints or markers on the skin."""

import io
import struct
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...messages import Message
from ...motion.damage import CUT_OFF
from ...progress import Progress
from ..candidate import Candidate, Metadata, Unreadable, require_cell_limit
from ..joints.markers import joint_centres
from ..joints.rigs import points_from_names
from ..parsing.cells import parse_cell
from ..parsing.dialect import find_separator, split_cells
from ..parsing.table import parse_table

C3D_OPENING = rb"[\x01-\x20]P.{510}(?:.{512}){0,30}?...[TUV]"
"""The header's key, and the kind of processor that opens a later block."""
_C3D_ERRORS = (AssertionError, AttributeError, ArithmeticError, LookupError, TypeError, ValueError, struct.error)
_FROM_MARKERS = Message("Estimated the joints' centres from the markers on the skin.")
_DAMAGED = "its {kind} header is damaged or cut off. Export it again."


def trc_tiers(lines: list[str], progress: Progress) -> Iterator[list[Candidate]]:
    """Read a TRC file: its rate, a row of labels, a row of axes, and then a frame's number, time and points."""
    top = next((row for row, line in enumerate(lines[:10]) if line.lstrip(' "').lower().startswith("frame#")), 0)
    if top < 2 or len(lines) < top + 3:
        raise Unreadable(_DAMAGED, kind="TRC")
    keys, facts, headings = (
        [cell.strip() for cell in split_cells(line, find_separator([lines[top]])) if cell.strip()]
        for line in lines[top - 2 : top + 1]
    )
    table, labels = parse_table(lines[top + 2 :], progress).without_ragged_rows(), headings[2:]
    require_cell_limit(len(table.values) * len(labels) * 3)
    values = np.full((len(table.values), 2 + 3 * len(labels)), np.nan)
    values[:, : table.values.shape[1]] = table.values[:, : values.shape[1]]
    rate = parse_cell(dict(zip(keys, facts, strict=False)).get("DataRate", ""))
    metadata = {"frame": values[:, 0], "seconds": values[:, 1], "fps": np.full(len(values), rate)}
    yield from _tiers(values[:, 2:].reshape(len(values), len(labels), 3), labels, metadata, "TRC", table.notes)


def c3d_tiers(data: bytes, progress: Progress) -> Iterator[list[Candidate]]:
    """Read the points of a C3D file."""
    import c3d

    frames: list[np.ndarray] = []
    try:
        # The library warns of much that is harmless, such as a file with no force plates.
        with warnings.catch_warnings(action="ignore"):
            reader = c3d.Reader(io.BytesIO(data))
            count, rate = int(reader.frame_count), float(reader.point_rate)
            labels = [str(label).strip() for label in reader.point_labels[: reader.point_used]]
            require_cell_limit(min(count * len(labels) * 3, len(data)))
            for _, points, _ in reader.read_frames(copy=False) if labels else ():
                if not len(frames) % 1000:
                    progress(len(frames) / count, Message("Reading"))
                frames.append(np.where(points[:, 3:4] < 0, np.nan, points[:, :3])[: len(labels)])
    except _C3D_ERRORS as error:
        raise Unreadable(_DAMAGED, kind="C3D") from error
    if not frames:
        raise Unreadable("it has no labelled points. Export it again with its marker trajectories.")
    notes = (CUT_OFF,) if len(frames) < count else ()
    yield from _tiers(np.array(frames, float), labels, {"fps": np.full(len(frames), rate)}, "C3D", notes)


def _tiers(
    points: np.ndarray, labels: Sequence[str], metadata: Metadata, kind: str, notes: tuple[str, ...]
) -> Iterator[list[Candidate]]:
    """Offer the joints' centres among the markers, and the points as they are. "Ann:LASI" is one of Ann's markers."""
    points[~points.any(axis=2)] = np.nan
    subjects: dict[str, dict[str, int]] = {}
    for slot, label in enumerate(labels):
        subject, _, name = label.rpartition(":")
        subjects.setdefault(subject, {}).setdefault(name, slot)
    everyone = [{name: points[:, slot] for name, slot in slots.items()} for slots in subjects.values()]
    centres = [joint_centres(points[:, list(slots.values())], list(slots)) for slots in subjects.values()]
    # OpenCap and Pose2Sim give the joints that they measured, and then markers that they derived from those.
    joints = [person for person in everyone if {"left_hip", "right_hip"} <= set(points_from_names(tuple(person)))]
    readings = [(list(filter(None, centres)), (*notes, _FROM_MARKERS)), (joints or everyone[:1], notes)]
    if any("pelvis" in points_from_names(tuple(person)) for person in joints):
        readings.reverse()
    for people, said in readings:
        if people:
            yield [replace(_candidate(people), metadata=metadata, calibrated=True, kind=kind, notes=said)]
    raise Unreadable(
        "its points make no human body. Label the markers as Plug-in Gait or Helen Hayes does, or export joint centres."
    )


def _candidate(people: list[dict[str, np.ndarray]]) -> Candidate:
    names = tuple(dict.fromkeys(name for person in people for name in person))
    lacking = np.full_like(next(iter(people[0].values())), np.nan)
    require_cell_limit(len(people) * len(names) * lacking.size)
    values = np.hstack([person.get(name, lacking) for person in people for name in names])
    columns = np.arange(values.shape[1]).reshape(len(people), -1, 3)
    return Candidate(values, columns, names, frames=np.arange(len(values)))
