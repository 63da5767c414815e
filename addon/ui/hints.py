"""What to do next."""

import bpy

from ...engine.messages import Message
from ..scene.figure import dancers
from ..scene.staging import staging_of
from .framework import listing
from .framework.workspace import in_workspace


def next_step(scene: bpy.types.Scene) -> str:
    """Say what to do next about the selected take's action, or nothing once it is time to send."""
    lists, listed = scene.choreoscope, listing.listed_takes(scene)
    if not (staged := [entry for entry in listed if entry.figure and not (entry.standard and lists.class_name)]):
        return "Next: press Show Class"
    selected = listing.active_take(scene)
    action = (selected if selected in listed else staged[0]).action
    if not (standard := listing.standard_for(scene, action)):
        if not listing.starred_takes(scene):
            return "Next: star the best takes"
        return "Next: press Make Standard" if lists.step == "STANDARD" else "Next: go to Standard"
    if standard != listing.active_standard(scene):
        return Message("Next: choose {name} under Standard", name=standard.name)
    if not (theirs := {entry.figure for entry in staged if entry.action == action}):
        return "Next: press Show Class"
    if not standard.on_stage or not any(each.has("comparison") for each in dancers(scene) if each.uid in theirs):
        return "Next: press Compare" if lists.step == "COMPARE" else "Next: go to Review"
    if lists.step != "COMPARE":
        return "" if lists.step == "SHARE" else "Next: go to Review"
    if not in_workspace(bpy.context):
        return "Select a take, then a correction"
    return "Press ↓ for the next student" if staging_of(scene).focus else "Click a dancer, or press ↓"
