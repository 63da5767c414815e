"""Gives props to figures, takes them away, and keeps them in the figures' hands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Matrix

from ....engine.motion.series import interpolate_at
from ....engine.props import PropPath, prop_path, require_holders
from ....engine.props.holders import without_gaps
from ....engine.props.viewing import best_turn, reach_of
from ....engine.teams.standard import in_line
from ..data import dump_json, load_json, remove_objects
from ..figure import Figure, figures
from ..posing import outline_of, shown_animation
from ..staging import Staging
from .rigging import MARK, bone_name, key_prop, new_prop_rig, set_see_through

_FACTS, _STAMP = "choreoscope_prop", "choreoscope_keyed"
_HELD = "Choreoscope hold"
_LAYERS_SEEN_THROUGH = 64


@dataclass(frozen=True)
class Prop:
    """A handle to a prop on stage. Like a figure, it is not to be kept."""

    rig: bpy.types.Object
    kind: str
    """One of `PROPS`, or the hands that hold an object of the user's."""
    holders: list[str]
    """The figures' uids, from the head to the tail."""
    size: float
    """The size that it was built at."""

    @property
    def meshes(self) -> list[bpy.types.Object]:
        """The meshes that we made for it."""
        return [child for child in self.rig.children if child.get("choreoscope") == MARK]

    @property
    def held(self) -> list[bpy.types.Object]:
        """The user's objects that follow it."""
        return [item for item in bpy.data.objects if any(self._holds(each) for each in item.constraints)]

    @property
    def has_ends(self) -> bool:
        """Whether one dancer has its head, and another its tail."""
        return self.kind != "pole" and len(self.holders) > 1

    def _holds(self, constraint: bpy.types.Constraint) -> bool:
        return bool(constraint.type == "CHILD_OF" and constraint.target == self.rig)

    def remove(self) -> None:
        """Take it off the stage. An object of the user's goes back to where it was."""
        self.show(True)
        for item in self.held:
            for constraint in list(filter(self._holds, item.constraints)):
                item.constraints.remove(constraint)
        remove_objects([self.rig, *self.meshes])

    def show(self, visible: bool) -> None:
        """Show or hide it. A part that the user has hidden stays so until the whole prop next comes or goes."""
        if self.rig.hide_viewport == visible:
            for item in (self.rig, *self.meshes, *self.held):
                item.hide_viewport = item.hide_render = not visible


def props_on(scene: bpy.types.Scene) -> list[Prop]:
    """List the props on stage."""
    facts = ((item, load_json(item[_FACTS])) for item in scene.objects if _FACTS in item)
    return [Prop(rig, each["kind"], each["holders"], each["size"]) for rig, each in facts]


def props_of(holders: Sequence[Figure]) -> list[Prop]:
    """List the props that any of these figures holds."""
    uids = {figure.uid for figure in holders}
    return [prop for prop in props_on(holders[0].rig.users_scene[0]) if uids.intersection(prop.holders)]


def partners_of(figure: Figure) -> list[Figure]:
    """List a figure and those who danced with it."""
    return [each for each in figures(figure.rig.users_scene[0]) if each.group == figure.group]


def in_file(figure: Figure) -> list[Figure]:
    """Order a figure and its partners from the head: by their roles, or else by how they stand."""
    partners = partners_of(figure)
    if len(partners) == 1 or all(each.role is not None for each in partners):
        return sorted(partners, key=lambda each: each.role)
    return [partners[index] for index in in_line([each.take() for each in partners])]


def turn_round(holder: Figure) -> None:
    """Swap the head and the tail of what a figure helps to carry."""
    partners = {each.uid: each for each in partners_of(holder)}
    for prop in (prop for prop in props_of([holder]) if prop.has_ends):
        give_prop([partners[uid] for uid in reversed(prop.holders)], prop.kind)


def holdable_objects(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """List the user's own objects that are in view. What the stage makes is marked, or hangs from a figure."""
    ours = {item for figure in figures(scene) for ghost in figure.ghosts for item in ghost.children}
    shown = (item for item in scene.objects if item.visible_get() and item.type not in ("CAMERA", "LIGHT", "ARMATURE"))
    return [item for item in shown if "choreoscope" not in item and item not in ours]


def give_prop(holders: Sequence[Figure], kind: str) -> None:
    """Have partners, from the head to the tail, carry one of `PROPS` in place of any other. `arrange` then keys it."""
    require_holders(kind, len(holders))
    for prop in props_of(holders):
        if prop.meshes:
            prop.remove()
    dancers, path = _add_prop(holders, kind, kind.capitalize())[1:]
    for figure in holders:
        figure.prop_outline = outline_of(reach_of(kind, path).reshape(-1, 3)) if figure == holders[0] else None
        figure.prop_turn = best_turn(kind, dancers)


def hold_object(holder: Figure, item: bpy.types.Object, hands: str) -> None:
    """Put an object's origin in a hand, or in both. Moving or turning the object afterwards changes the grip."""
    for prop in props_on(holder.rig.users_scene[0]):
        if item in prop.held:
            prop.remove()
    bpy.context.view_layer.update()
    place, rig = item.matrix_world.translation.copy(), _add_prop([holder], hands, f"{item.name} grip")[0]
    constraint = item.constraints.new("CHILD_OF")
    constraint.name, constraint.target, constraint.subtarget = _HELD, rig, bone_name("grip")
    constraint.inverse_matrix, constraint.set_inverse_pending = Matrix.Translation(-place), False
    item.hide_viewport = item.hide_render = False


def take_props_away(holder: Figure) -> None:
    """Remove whatever a figure holds, or helps to carry."""
    for prop in props_of([holder]):
        _put_down(prop, partners_of(holder))


def _put_down(prop: Prop, everyone: Sequence[Figure]) -> None:
    for figure in (each for each in everyone if prop.meshes and each.uid in prop.holders):
        figure.prop_outline, figure.prop_turn = None, 0.0
    prop.remove()


def _add_prop(holders: Sequence[Figure], kind: str, name: str) -> tuple[bpy.types.Object, np.ndarray, PropPath]:
    takes = [figure.take() for figure in holders]  # As recorded, which is near enough to size it by, and quick.
    dancers = without_gaps(_together([take.positions for take in takes]))
    path = prop_path(kind, dancers, takes[0].fps)
    rig = new_prop_rig(name, kind, path, holders[0].rig)
    rig[_FACTS] = dump_json({"kind": kind, "holders": [figure.uid for figure in holders], "size": path.size})
    return rig, dancers, path


def _together(each: Sequence[np.ndarray]) -> np.ndarray:
    """Stack the holders' joints. One whose take ends early stands still."""
    frames = np.arange(max(map(len, each)))
    return np.stack([interpolate_at(positions, frames) for positions in each], axis=1)


def remove_dropped_props(scene: bpy.types.Scene) -> None:
    """Remove the props of which a holder has left the stage."""
    everyone = figures(scene)
    for prop in props_on(scene):
        if not {figure.uid for figure in everyone} >= set(prop.holders):
            _put_down(prop, everyone)


def update_props(scene: bpy.types.Scene, shown: Sequence[Figure], staging: Staging, fps: float) -> None:
    """Key the props of figures that have been posed and placed. A dancer who is shown alone puts theirs down."""
    carrying = {} if staging.focus else {figure.uid: figure for figure in shown}
    for prop in props_on(scene):
        prop.show(is_carried := carrying.keys() >= set(prop.holders))
        if is_carried:
            for _ in _follow(prop, [carrying[uid] for uid in prop.holders], staging, fps):
                pass
        for mesh in prop.meshes:
            set_see_through(mesh, staging.see_through)
        if staging.see_through and hasattr(scene, "cycles"):  # Past its limit, Cycles draws fur and scales black.
            scene.cycles.transparent_max_bounces = max(scene.cycles.transparent_max_bounces, _LAYERS_SEEN_THROUGH)


def key_new_props(holder: Figure, staging: Staging, fps: float) -> Iterator[float]:
    """Key what a figure has just been given, yielding the share that is done. It stays hidden until `arrange`."""
    partners = {each.uid: each for each in partners_of(holder)}
    for prop in (prop for prop in props_of([holder]) if _STAMP not in prop.rig):
        prop.show(False)
        yield from _follow(prop, [partners[uid] for uid in prop.holders], staging, fps)


def _follow(prop: Prop, holders: Sequence[Figure], staging: Staging, fps: float) -> Iterator[float]:
    """Key a prop again if its holders' movement has changed, or the user has moved one. Yields the share done."""
    to_first = holders[0].rig.matrix_basis.inverted_safe()
    matrices = np.array([to_first @ figure.rig.matrix_basis for figure in holders])[:, :3]
    stamp = f"{[figure.pose_stamp for figure in holders]} {(matrices * 1000).round().astype(int).tolist()}"
    if prop.rig.get(_STAMP) != stamp:
        positions = []
        for done, figure in enumerate(holders, 1):
            positions.append(shown_animation(figure, staging, fps).positions())
            yield done / (len(holders) + 1)
        dancers = _together(positions) @ matrices[..., :3].transpose(0, 2, 1) + matrices[:, None, :, 3]
        key_prop(prop.rig, prop_path(prop.kind, dancers, fps / staging.speed), prop.size)
        prop.rig[_STAMP] = stamp
