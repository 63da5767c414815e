"""A take on stage: a rig, a body, and everything known about it, all kept in the .blend file."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, Protocol, TypeVar

import bpy
import numpy as np

from ...engine.compare.result import Comparison, Correction
from ...engine.compare.template import Template
from ...engine.messages import Message
from ...engine.motion.cleaning import verdict
from ...engine.motion.take import Take
from ...engine.teams.result import TeamComparison
from .body.rig import new_rig
from .body.skin import new_body
from .data import dump_json, ensure_collection, load_json, remove_objects

FORMAT = 2
"""Version 1 held its summaries' sentences as plain English, and is read as it is."""
_KEY = "choreoscope"
# These defaults carry the types that `_Stored[Any]` would. Subscripting the class puts this module in typing's cache,
# and the bpy wheel then hangs at exit because something still refers to it.
_NO_DATA: Any = None
_NO_POINTS: Any = ()
Value = TypeVar("Value")


class Packable(Protocol):
    """What a figure can store: a take, a standard or a result."""

    def pack(self) -> bytes: ...


@dataclass(frozen=True)
class _Stored(Generic[Value]):
    """An attribute of a figure that is kept under `key` in its rig's custom property. Setting None removes it."""

    key: str
    default: Value

    def __get__(self, figure: "Figure", owner: type) -> Value:
        return figure._property.get(self.key, self.default)

    def __set__(self, figure: "Figure", value: Value) -> None:
        if value is None:
            figure._property.pop(self.key, None)
        else:
            figure._property[self.key] = value


@dataclass(unsafe_hash=True)
class Figure:
    """A handle to a take on stage. Use it and drop it: undo replaces Blender's data, so keep its `uid` instead."""

    rig: bpy.types.Object

    uid = _Stored("uid", "")
    label = _Stored("label", "")
    """The name under it on stage."""
    alias = _Stored("alias", "")
    """What stands in for that while names are hidden."""
    cell = _Stored("cell", _NO_POINTS)
    """Its part of the screen, as the edges of a `Box` and then a depth, for finding it under the pointer."""
    source = _Stored("source", "")
    """The key of its file in a studio; empty for a take that is only on stage."""
    studio = _Stored("studio", "")
    """The identity of that studio."""
    group = _Stored("group", "")
    """Shared by partners, who keep their places to each other."""
    role = _Stored("role", _NO_DATA)
    """The index of its role in the team's standard that is on stage."""
    is_partner = _Stored("partner", False)
    """It dances one of that standard's later roles, beside the standard's own figure."""
    order = _Stored("order", 0)
    table = _Stored("table", _NO_DATA)
    """An object in no collection. Its points are the colours, and its mesh carries the stored take and results."""
    revision = _Stored("revision", 0)
    """Rises whenever something is stored."""

    own_action = _Stored("action", _NO_DATA)
    """The take as it was recorded, with the user's edits."""
    own_fps = _Stored("fps", 0.0)
    """The scene's frame rate when that was keyed."""
    derived_action = _Stored("derived_action", _NO_DATA)
    """The take as the staging shows it, where that differs."""
    on_common_body = _Stored("common_body", False)
    last_frame = _Stored("last_frame", 0)
    own_outline = _Stored("own_outline", _NO_POINTS)
    outline = _Stored("outline", _NO_POINTS)
    ghost_outline = _Stored("ghost_outline", _NO_POINTS)
    prop_outline = _Stored("prop_outline", _NO_POINTS)
    """Each outline is a flat list of the points that bound a movement."""
    stature = _Stored("stature", _NO_DATA)
    """How many times its height the character that takes its place is."""
    prop_turn = _Stored("prop_turn", 0.0)
    """Radians by which it is turned to show off the prop that it carries."""
    pose_stamp = _Stored("posed", "")
    colour_stamp = _Stored("painted", "")
    ghost_stamp = _Stored("haunted", "")
    """Each stamp says what the keys, colours or ghost were last made for, so that they are not made again."""

    @property
    def _property(self) -> Any:
        """The custom property that holds the attributes."""
        return self.rig[_KEY]

    @property
    def labels(self) -> dict[str, Any]:
        """A copy of the dancer, action and other labels, which an imported take has in place of a row in the sheet."""
        return load_json(self._property.get("labels", "{}"))

    @labels.setter
    def labels(self, labels: dict[str, Any]) -> None:
        self._property["labels"] = dump_json(labels)

    @property
    def shown_name(self) -> str:
        """What to call it on a screen that the class can see."""
        return self.alias or self.label

    @property
    def body(self) -> bpy.types.Object:
        """Its skinned mannequin."""
        return next(child for child in self.rig.children if child.get(_KEY) == "body")

    @property
    def ghosts(self) -> list[bpy.types.Object]:
        """The rigs that lay the standard over it; there is at most one, unless the user copies it."""
        return [child for child in self.rig.children if child.get(_KEY) == "ghost"]

    @property
    def is_standard(self) -> bool:
        """Whether it is the standard's figure, or one of that figure's partners."""
        return self.has("template") or self.is_partner

    def has(self, name: str) -> bool:
        """Say whether something is stored under this name, such as "comparison"."""
        return name in self.table.data

    def packed(self, name: str) -> bytes:
        """Return what is stored under this name, still packed."""
        return bytes(self.table.data[name])

    def store(self, name: str, value: Packable | None, summary: dict[str, Any] | None = None) -> None:
        """Keep a value, or with None drop it. `summary` is what a panel shows, so that drawing unpacks nothing."""
        self.table.data.pop(name, None)
        if value is not None:
            self.table.data[name] = value.pack()
        self._property[name], self._property["format"] = dump_json(summary), FORMAT
        self.revision += 1

    def summary(self, name: str) -> Any:
        """Return the summary stored under this name, or None. Its messages can still be translated."""
        return load_json(self._property.get(name, "null"))

    def verdict(self) -> str:
        """Say whether its take is worth keeping. Version 1 stored plain English, so that is worked out again."""
        stored = self.summary("take")["verdict"]
        return stored if isinstance(stored, Message) else _verdict_of(self.packed("take"))

    def take(self) -> Take:
        """Unpack its take."""
        return Take.unpack(self.packed("take"))

    def comparison(self) -> Comparison | None:
        """Unpack its comparison, if it has been compared."""
        return Comparison.unpack(self.packed("comparison")) if self.has("comparison") else None

    def corrections(self) -> tuple[Correction, ...]:
        """Return its corrections, most important first. This unpacks nothing, so a panel may call it."""
        summary = self.summary("comparison") or {"corrections": ()}
        return tuple(Correction.from_record(each, summary["standard"]) for each in summary["corrections"])

    def template(self) -> Template | None:
        """Unpack the standard, if it is the standard's figure."""
        return Template.unpack(self.packed("template")) if self.has("template") else None

    def own_role(self, template: Template) -> Template:
        """Return the part of a standard that it was held to: its role's in a team, or else the whole."""
        return template.role_templates[self.role] if template.roles and self.role is not None else template

    def remove_ghosts(self) -> None:
        """Take the standard's ghost off it."""
        remove_objects(each for ghost in self.ghosts for each in (ghost, *ghost.children))
        self.ghost_outline = None

    def remove(self) -> None:
        """Take it off the stage. Anything that the user has parented to it stays."""
        self.remove_ghosts()
        remove_objects([self.rig, self.table, self.body], [self.own_action] if self.own_action else [])


@lru_cache(maxsize=1)
def _verdict_of(packed: bytes) -> str:
    return verdict(Take.unpack(packed)).text


def figures(scene: bpy.types.Scene) -> list[Figure]:
    """List the standard, then the dancers in the order they came. A copy that the user made is left alone."""
    rigs = [each for each in scene.objects if each.type == "ARMATURE" and hasattr(each.get(_KEY), "keys")]
    found = [Figure(rig) for rig in rigs if rig[_KEY].get("format") in (1, FORMAT) and rig[_KEY].get("table")]
    bodies = {each.parent for each in scene.objects if each.type == "MESH" and each.get(_KEY) == "body"}
    found = [figure for figure in found if figure.table.parent == figure.rig and figure.rig in bodies]
    return sorted(found, key=lambda figure: (not figure.is_standard, figure.order))


def dancers(scene: bpy.types.Scene) -> list[Figure]:
    """List every figure but the standard's."""
    return [figure for figure in figures(scene) if not figure.is_standard]


def standard_figure(scene: bpy.types.Scene) -> Figure | None:
    """Return the standard's figure, if one is on stage."""
    return next((figure for figure in figures(scene) if figure.has("template")), None)


def staged_template(scene: bpy.types.Scene) -> Template | None:
    """Unpack the standard that is on stage, if there is one."""
    return figure.template() if (figure := standard_figure(scene)) else None


def judged_teams(among: Sequence[Figure]) -> Iterator[tuple[TeamComparison, list[Figure]]]:
    """Yield the result of each team that is whole among some figures, with its members in the result's order."""
    by_uid = {figure.uid: figure for figure in among}
    for figure in among:
        if figure.has("team") and by_uid.keys() >= set(uids := figure.summary("team")["members"]):
            yield _team_result(figure.packed("team")), [by_uid[uid] for uid in uids]


@lru_cache(maxsize=1)
def _team_result(packed: bytes) -> TeamComparison:
    """Unpack a team's result once, since a panel asks for it at every redraw."""
    return TeamComparison.unpack(packed)


def find_figure(scene: bpy.types.Scene, uid: str) -> Figure | None:
    """Return the figure with this `uid`, if it is still on stage."""
    return next((figure for figure in figures(scene) if figure.uid == uid), None)


def new_figure(scene: bpy.types.Scene, label: str, rest: np.ndarray, group: str = "") -> Figure:
    """Add a figure with no take yet. It stands in a T-pose until it is posed."""
    order = max((figure.order for figure in figures(scene)), default=0) + 1
    rig = new_rig(label, rest, ensure_collection(scene, "Dancers"))
    table = bpy.data.objects.new(f"{rig.name} colours", bpy.data.meshes.new(f"{rig.name} colours"))
    table.parent = rig
    new_body(rig, rest, table)[_KEY] = "body"
    uid = uuid.uuid4().hex
    facts = {"format": FORMAT, "uid": uid, "label": label, "source": "", "group": group or uid, "order": order}
    rig[_KEY] = facts | {"table": table, "revision": 0}
    return Figure(rig)
