"""Keeps the footage on stage in step with a studio's videos, which can be kept, renamed, moved and deleted."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import bpy

from ....engine.studio.footage import relinked, video_places
from ....engine.studio.register import Register
from ...scene import stage
from ...scene.figure import Figure, figures
from ...scene.footage import has_footage
from ...scene.staging import staging_of


def relink_figures(scene: bpy.types.Scene, register: Register) -> list[Figure]:
    """Point each figure's footage at the studio's copy of its video, and return the figures that changed."""
    filmed, changed = list(filter(has_footage, figures(scene))), []
    places = video_places(register) if filmed else {}
    for figure in filmed if places else ():
        if (new := relinked(take := figure.take(), places)) is not take:
            figure.store("take", new, figure.summary("take"))
            if template := figure.template():
                figure.store("template", replace(template, take=new), figure.summary("template"))
            changed.append(figure)
    return changed


@contextmanager
def footage_closed(scene: bpy.types.Scene) -> Iterator[None]:
    """Stop playing any footage for a while, because Windows will not delete a file that is open."""
    if is_playing := staging_of(scene).footage and any(map(has_footage, figures(scene))):
        stage.arrange(scene, move_view=False, footage=False)
    try:
        yield
    finally:
        if is_playing:
            stage.arrange(scene, move_view=False, footage=True)
