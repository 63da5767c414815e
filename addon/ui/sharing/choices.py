"""Whom and what the Send step's buttons are about."""

import bpy

from ....engine.classroom.results import Selection
from ....engine.classroom.videos import QUALITIES
from ..framework import listing

QUALITY_ITEMS = [(key, key.title(), f"{size[1]} lines") for key, size in QUALITIES.items()]


def needs_class(scene: bpy.types.Scene) -> str:
    """Say what a class's pages and videos lack, or nothing."""
    if not any(entry.key and entry.dancer and not entry.standard for entry in listing.listed_takes(scene)):
        return "Add students' takes to the studio, with their names"
    return listing.needs_standard(scene)


def chosen_takes(scene: bpy.types.Scene) -> Selection:
    """Return the class and the action that are chosen above the list."""
    return Selection(scene.choreoscope.class_name, scene.choreoscope.action)
