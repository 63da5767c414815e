"""Where the playhead is in the selected take, and showing that dancer alone at a moment."""

import bpy
import numpy as np

from ...scene import stage, timeline
from ...scene.figure import Figure
from ...scene.posing import clock_of
from ...scene.staging import staging_of
from ..framework.steps import set_playing


def playhead_in(scene: bpy.types.Scene, figure: Figure) -> float:
    """Return the seconds into a figure's take that the stage is showing."""
    clock = clock_of(figure, staging_of(scene), timeline.frame_rate(scene))
    return round(float(np.interp(scene.frame_current, clock.frames, clock.times)), 3)


def stop_at(scene: bpy.types.Scene, figure: Figure, seconds: float, view: float) -> None:
    """Pause on one dancer alone, at a moment of their take and from `view` degrees round."""
    set_playing(False)
    stage.arrange(scene, focus=figure.uid, active=figure.uid, part="", caption="", focus_view=view, aligned=False)
    scene.use_preview_range = False
    scene.frame_set(clock_of(figure, staging_of(scene), timeline.frame_rate(scene)).frame(seconds))
