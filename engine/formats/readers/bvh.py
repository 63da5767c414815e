"""Reads BVH: a tree of bones and their rotations, from which the joints' positions follow."""

import re
from dataclasses import dataclass, field

import numpy as np

from ...messages import Message
from ...progress import Progress
from ..candidate import NATIVE_VERSION, Candidate, Unreadable
from ..joints.names import point_from_name
from ..joints.rigs import points_from_names
from ..parsing.cells import parse_cell
from ..parsing.table import parse_table
from ..writing import UNCLEANED_BVH_JOINT

_MOST_JOINTS = 1000
_STATEMENT = re.compile(
    r"\b(?:ROOT|JOINT)[ \t]+([^\r\n{]+)|\b(End Site)|\bOFFSET((?:\s+\S+){3})"
    r"|\bCHANNELS\s+\d+((?:\s+[XYZ]\w+)*)|(\})",
    re.IGNORECASE,
)
_DAMAGED = Message("its BVH skeleton is damaged or cut off. Export it again.")


@dataclass
class _Node:
    name: str
    parent: int | None
    offset: list[float] = field(default_factory=lambda: [0.0] * 3)
    channels: list[str] = field(default_factory=list)


def bvh_candidate(text: str, progress: Progress) -> Candidate:
    """Read the positions of the joints whose names are known."""
    motion = re.search(r"(?i)\bMOTION\s+Frames:\s*\S+\s+Frame Time:\s*(\S+)", text)
    if not motion:
        raise Unreadable(_DAMAGED)
    nodes = _parse_hierarchy(text[: motion.start()].replace(",", "."))
    lines = [line for line in text[motion.end() :].replace("\t", " ").splitlines() if line.strip()]
    if not lines:
        raise Unreadable("it has a skeleton but no frames. Export it again with its motion.")
    table = parse_table(lines, progress).without_ragged_rows()
    width = sum(len(node.channels) for node in nodes)
    if table.values.shape[1] != width:
        raise Unreadable(
            "its rows do not have the {count} values that its BVH skeleton asks for. Export it again.", count=width
        )
    names = {node.name for node in nodes}
    is_native = nodes[0].name == "pelvis" and bool(names & {"to_spine", UNCLEANED_BVH_JOINT})
    # Our own End Sites are only there because the format needs them.
    idle = [node.name.endswith(" end") and (is_native or _is_filler(node, nodes, table.values)) for node in nodes]
    points = points_from_names(tuple("" if skip else node.name for node, skip in zip(nodes, idle, strict=True)))
    kept = [index for index, point in enumerate(points) if point]
    positions = _forward_kinematics(nodes, table.values, kept)
    constants = {"fps": np.divide(1, parse_cell(motion[1].replace(",", ".")))}
    if is_native:
        positions = positions[..., [0, 2, 1]] * (0.01, -0.01, 0.01)
        constants |= {NATIVE_VERSION: 1, "cleaned": "to_spine" in names, "flat": np.ptp(positions[..., 1]) < 1e-3}
    metadata = {name: np.full(len(positions), float(value)) for name, value in constants.items()}
    values, columns = positions.reshape(len(positions), -1), np.arange(len(kept) * 3).reshape(1, -1, 3)
    named = tuple(filter(None, points))
    return Candidate(
        values, columns, named, metadata=metadata, rigged=True, calibrated=True, kind="BVH", notes=table.notes
    )


def _is_filler(end: _Node, nodes: list[_Node], values: np.ndarray) -> bool:
    """Tell whether an End Site was never measured: it has no length, or it ends a hand or a foot that never turns."""
    first = sum(len(node.channels) for node in nodes[: end.parent])
    turns = [first + i for i, channel in enumerate(nodes[end.parent or 0].channels) if "rotation" in channel]
    is_rigid = not np.nan_to_num(values[:, turns]).any()
    return not any(end.offset) or (is_rigid and (point_from_name(end.name) or "").endswith(("knuckle", "foot_end")))


def _parse_hierarchy(text: str) -> list[_Node]:
    nodes: list[_Node] = []
    inside: list[int] = []
    for found in _STATEMENT.finditer(text):
        name, end, offset, channels, close = found.groups()
        if len(nodes) > _MOST_JOINTS or not (name or inside):
            raise Unreadable(_DAMAGED)
        if name or end:
            name = name.strip() if name else f"{nodes[inside[-1]].name} end"
            nodes.append(_Node(name, inside[-1] if inside else None))
            inside.append(len(nodes) - 1)
        elif close:
            inside.pop()
        elif offset:
            nodes[inside[-1]].offset = [parse_cell(cell) for cell in offset.split()]
        else:
            nodes[inside[-1]].channels = channels.lower().split()
    if inside or not nodes:
        raise Unreadable(_DAMAGED)
    return nodes


def _forward_kinematics(nodes: list[_Node], values: np.ndarray, kept: list[int]) -> np.ndarray:
    """Return the positions (frames, kept joints, 3)."""
    positions = np.empty((len(values), len(kept), 3))
    columns = iter(values.T)
    ancestors: list[tuple[int, np.ndarray, list[np.ndarray]]] = []
    for index, node in enumerate(nodes):
        ancestors = [ancestor for ancestor in ancestors if node.parent is not None and ancestor[0] <= node.parent]
        _, origin, axes = ancestors[-1] if ancestors else (0, np.zeros((3, 1)), list(np.eye(3)[..., None]))
        offset: list = list(node.offset)
        rotated = list(axes)
        for channel in node.channels:
            axis, amounts = "xyz".index(channel[0]), next(columns)
            if "position" in channel:
                offset[axis] = amounts
            elif "rotation" in channel:
                cos, sin = np.cos(np.radians(amounts)), np.sin(np.radians(amounts))
                a, b = (axis + 1) % 3, (axis + 2) % 3
                rotated[a], rotated[b] = cos * rotated[a] + sin * rotated[b], cos * rotated[b] - sin * rotated[a]
        position = origin + sum(direction * step for direction, step in zip(axes, offset, strict=True))
        ancestors.append((index, position, rotated))
        if index in kept:
            positions[:, kept.index(index)] = position.T
    return positions
