"""A take on stage: a rig, a body, and everything known about it, all kept in the .blend file."""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import bpy
import numpy as np

from ...engine.compare.result import Comparison
from ...engine.compare.template import Template
from ...engine.motion.take import Take
from .body.rig import new_rig
from .body.skin import new_body
from .data import collection, remove_objects

FORMAT = 1
_KEY = "choreoscope"
Stored = TypeVar("Stored")


class Packable(Protocol):
    def pack(self) -> bytes: ...


@dataclass(frozen=True)
class Figure:
    """A handle, to use and drop: undo replaces Blender's data, so keep `uid` instead."""

    rig: bpy.types.Object

    @property
    def facts(self) -> Any:
        """`uid`, `label`, `source` (its file in the studio), `group` (shared by partners) and what staging notes."""
        return self.rig[_KEY]

    @property
    def uid(self) -> str:
        return str(self.facts["uid"])

    @property
    def label(self) -> str:
        return str(self.facts["label"])

    @property
    def table(self) -> bpy.types.Object:
        """In no collection. Its points are the colours, and its mesh carries the stored take and results."""
        return self.facts["table"]

    @property
    def body(self) -> bpy.types.Object:
        return next(child for child in self.rig.children if child.get(_KEY) == "body")

    @property
    def ghosts(self) -> list[bpy.types.Object]:
        return [child for child in self.rig.children if child.get(_KEY) == "ghost"]

    @property
    def is_standard(self) -> bool:
        return self.has("template")

    def has(self, name: str) -> bool:
        return name in self.table.data

    def packed(self, name: str) -> bytes:
        return bytes(self.table.data[name])

    def stored(self, name: str, unpack: Callable[[bytes], Stored]) -> Stored | None:
        return unpack(self.packed(name)) if self.has(name) else None

    def store(self, name: str, value: Packable | None, summary: dict[str, Any] | None = None) -> None:
        """`summary` is what a panel shows of it, so that drawing never unpacks anything."""
        self.table.data.pop(name, None)
        if value is not None:
            self.table.data[name] = value.pack()
        self.facts[name] = json.dumps(summary)
        self.facts["revision"] += 1

    def summary(self, name: str) -> Any:
        return json.loads(self.facts.get(name, "null"))

    def take(self) -> Take:
        return Take.unpack(self.packed("take"))

    def comparison(self) -> Comparison | None:
        return self.stored("comparison", Comparison.unpack)

    def template(self) -> Template | None:
        return self.stored("template", Template.unpack)

    def remove(self) -> None:
        """Anything that the user has parented to it stays."""
        ghosts, own_action = (
            [each for ghost in self.ghosts for each in (ghost, *ghost.children)],
            self.facts.get("action"),
        )
        remove_objects([self.rig, self.table, self.body, *ghosts], [own_action] if own_action else [])


def figures(scene: bpy.types.Scene) -> list[Figure]:
    """The standard first, then in the order they came. A copy that the user made is theirs, and is left alone."""
    rigs = [each for each in scene.objects if each.type == "ARMATURE" and hasattr(each.get(_KEY), "keys")]
    found = [Figure(rig) for rig in rigs if rig[_KEY].get("format") == FORMAT and rig[_KEY].get("table")]
    bodies = {each.parent for each in scene.objects if each.type == "MESH" and each.get(_KEY) == "body"}
    found = [figure for figure in found if figure.table.parent == figure.rig and figure.rig in bodies]
    return sorted(found, key=lambda figure: (not figure.is_standard, figure.facts["order"]))


def dancers(scene: bpy.types.Scene) -> list[Figure]:
    return [figure for figure in figures(scene) if not figure.is_standard]


def standard_figure(scene: bpy.types.Scene) -> Figure | None:
    return next((figure for figure in figures(scene) if figure.is_standard), None)


def find_figure(scene: bpy.types.Scene, uid: str) -> Figure | None:
    return next((figure for figure in figures(scene) if figure.uid == uid), None)


def new_figure(scene: bpy.types.Scene, label: str, rest: np.ndarray, group: str = "") -> Figure:
    """It stands in a T-pose until it is posed."""
    order = max((figure.facts["order"] for figure in figures(scene)), default=0) + 1
    rig = new_rig(label, rest, collection(scene, "Dancers"))
    table = bpy.data.objects.new(f"{rig.name} colours", bpy.data.meshes.new(f"{rig.name} colours"))
    table.parent = rig
    new_body(rig, rest, table)[_KEY] = "body"
    uid = uuid.uuid4().hex
    facts = {"format": FORMAT, "uid": uid, "label": label, "source": "", "group": group or uid, "order": order}
    rig[_KEY] = facts | {"table": table, "revision": 0}
    return Figure(rig)
