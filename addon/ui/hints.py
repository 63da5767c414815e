"""What to do next."""

import bpy

from ...engine.studio.names import name_key
from ..scene.figure import dancers
from ..scene.staging import staging_of
from .framework import listing


def next_step(scene: bpy.types.Scene) -> str:
    """Say what to do next."""
    on_stage, lists, standard = dancers(scene), scene.choreoscope, listing.active_standard(scene)
    if not on_stage:
        return "Open a take's eye to show it"
    action = getattr(listing.active_take(scene), "action", "")
    compared = [figure for figure in on_stage if figure.has("comparison")]
    if standard and standard.on_stage and any(action in ("", each.labels.get("action")) for each in compared):
        return "Looping one correction" if staging_of(scene).focus else "Select a take, then a correction"
    is_for_it = standard and (not action or name_key(action) in map(name_key, (standard.name, standard.action)))
    if is_for_it and (not standard.synthetic or standard.name == lists.action):
        return "Next: press Compare"
    if listing.starred_takes(scene):
        return "Next: press Make Standard"
    return "Next: star the best takes"
