"""Names the points of a whole skeleton, where one name alone does not show what it stands for."""

import re
from collections import defaultdict
from functools import lru_cache

from ...motion.skeleton import BONES
from .names import split_name

_SPINE_LINK = re.compile(r"spine(_\d)?|chest|upper_chest")
_OWN_BONES = {bone.name: bone.head for bone in BONES}
_OWN_ENDS = {f"{bone.name} end": bone.tail for bone in BONES}


@lru_cache(maxsize=256)
def points_from_names(names: tuple[str, ...]) -> tuple[str | None, ...]:
    """Return the point that each name stands for, or None. A bone stands for its head, and "BONE end" for its tail."""
    if _OWN_BONES.keys() <= set(names):
        # Without its tail, the head bone's own start is the nearest thing to the head.
        own = _OWN_BONES | _OWN_ENDS | ({} if "head end" in names else {"head": "head"})
        return tuple(map(own.get, names))
    return tuple(_with_one_spine(_without_helpers(names)))


def _without_helpers(names: tuple[str, ...]) -> list[str | None]:
    """Where bones repeat under other prefixes, as a rig's controls and IK targets do, keep the fullest set."""
    parsed = [split_name(name) for name in names]
    families: dict[str, set[str]] = defaultdict(set)
    for prefix, point in parsed:
        families[prefix].update([point] if point else [])
    repeats = sum(map(len, families.values())) > len(set().union(*families.values()))
    fullest = max(families, key=lambda prefix: len(families[prefix]), default="")
    return [None if repeats and prefix != fullest else point for prefix, point in parsed]


def _with_one_spine(points: list[str | None]) -> list[str | None]:
    """Reduce a spine of many links to its middle one."""
    links = {point for point in points if point and _SPINE_LINK.fullmatch(point)}
    if links <= {"spine", "chest"}:
        return points
    middle = sorted(links, key=lambda link: ("chest" in link, link))[len(links) // 2]
    return ["spine" if point == middle else None if point in links else point for point in points]
