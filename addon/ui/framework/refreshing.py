"""Keeps the sidebar's lists and the stage up to date, after our own changes and after anybody else's."""

from contextlib import suppress
from typing import Any

import bpy

from ...language import current_language
from ...scene import stage
from ...scene.figure import figures
from .filling import fill_standards, fill_takes
from .listing import studio_of
from .scores import fill_names, fill_scores
from .sidebar import TAB
from .task import STATUS, open_areas, redraw

_WATCH_SECONDS = 0.7
_filling: list[bool] = []


def is_filling() -> bool:
    """Say whether a change to a list is ours, and not the user's."""
    return bool(_filling)


def _stamps(scene: bpy.types.Scene) -> tuple[str, str]:
    """Make short texts that change whenever the files or the language, or the figures on stage, do."""
    studio, times = studio_of(scene), []
    folders = studio.library.folder, studio.reviews
    for path in (studio.sheet, *folders, studio.network, studio.roster, *studio.workbooks.files()):
        with suppress(OSError):
            times.append(path.stat().st_mtime_ns)
    return f"{studio.folder} {times} {current_language()}", " ".join(figure.uid[:6] for figure in figures(scene))


def refresh(scene: bpy.types.Scene) -> None:
    """Fill the lists again from the studio and the stage."""
    lists, studio = scene.choreoscope, studio_of(scene)
    _filling.append(True)
    try:
        lists.files_stamp = _stamps(scene)[0]
        lists.has_network, lists.has_roster = studio.network.exists(), studio.roster.exists()
        lists.has_videos, lists.grids = studio.videos.exists(), lists.grids if studio.report.exists() else ""
        rows = fill_takes(scene, studio)
        fill_standards(scene, studio)
        fill_names(scene)
        fill_scores(scene, rows)
        lists.stage_stamp = _stamps(scene)[1]
    finally:
        _filling.pop()


def update_scene(scene: bpy.types.Scene, **changes: Any) -> None:
    """Show any change: in the lists first, because they name the figures, and then on the stage."""
    refresh(scene)
    stage.arrange(scene, **changes)


def watch() -> float:
    """Notice a sheet edited elsewhere, a dancer deleted in the viewport, an undo, and a change of language."""
    scene = bpy.context.scene
    if not scene or STATUS.task:
        return _WATCH_SECONDS
    if scene.choreoscope.files_stamp or _is_sidebar_open():
        _catch_up(scene)
    if scene.choreoscope.outdated != "{}":
        with bpy.context.temp_override(window=bpy.context.window or bpy.context.window_manager.windows[0]):
            bpy.ops.choreoscope.show_changed_takes("INVOKE_DEFAULT")
    return _WATCH_SECONDS


@bpy.app.handlers.persistent
def after_undo(scene: bpy.types.Scene, *_: object) -> None:
    """Catch up with the studio at once, since an undo puts the scene back and leaves the studio as it is."""
    if scene.choreoscope.files_stamp and not STATUS.task:
        _catch_up(scene)


def _catch_up(scene: bpy.types.Scene) -> None:
    lists, (files, on_stage) = scene.choreoscope, _stamps(scene)
    if (files, on_stage) != (lists.files_stamp, lists.stage_stamp):
        refresh(scene)
        if on_stage or scene.get(stage.IS_SET_UP):
            stage.arrange(scene, move_view=False)
        redraw()


def _is_sidebar_open() -> bool:
    """Say whether our tab is showing. Until it is, a file that has nothing to do with dance is left untouched."""
    return any(r.type == "UI" and r.active_panel_category == TAB for area in open_areas() for r in area.regions)
