"""What the Record tab is set to, and what follows from that."""

import datetime
from collections import Counter
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ....engine.capture.kinect import has_kinect_runtime
from ....engine.capture.recorder import LONGEST_COUNTDOWN, MAX_RECORDING_SECONDS
from ....engine.jobs.takes import TakeRef
from ....engine.studio.class_list import names_in, next_dancer
from ....engine.studio.names import name_key
from ....engine.windows import is_windows
from ..framework import listing
from ..framework.sidebar import suggestions

FOUND_CAMERAS: list[str] = []
"""The cameras' names, once the worker has been asked for them."""


def settings_of(scene: bpy.types.Scene) -> Any:
    """Return the scene's `CaptureSettings`."""
    return scene.choreoscope_capture


def today() -> str:
    """Return the date as a sheet writes it."""
    return datetime.date.today().isoformat()


def _real_takes(scene: bpy.types.Scene) -> list[Any]:
    return [] if listing.is_sample(scene) else [entry for entry in scene.choreoscope.takes if entry.key]


def class_list(scene: bpy.types.Scene) -> list[str]:
    """List the names that were typed in, or else the chosen class's dancers."""
    chosen = scene.choreoscope.class_name
    known = sorted({entry.dancer for entry in _real_takes(scene) if chosen in ("", entry.class_name)} - {""})
    return names_in(settings_of(scene).class_list) or known


def action_of(scene: bpy.types.Scene) -> str:
    """Name the action to record: the one typed in, or else the one listed."""
    return str(settings_of(scene).action.strip() or scene.choreoscope.action)


def standard_of(scene: bpy.types.Scene) -> Any:
    """Return the library's entry for the action, if it has one."""
    action = name_key(action_of(scene))
    return next((entry for entry in scene.choreoscope.standards if name_key(entry.name) == action), None)


def own_standard(scene: bpy.types.Scene) -> Any:
    """Return that entry unless it is a starter, which is not this teacher's dance and must not cut a take short."""
    entry = standard_of(scene)
    return entry if entry and not entry.synthetic and not listing.is_sample(scene) else None


def _done(scene: bpy.types.Scene) -> Counter[str]:
    lesson = (name_key(action_of(scene)), today())
    danced = (entry for entry in _real_takes(scene) if (name_key(entry.action), entry.date) == lesson)
    return Counter(name_key(entry.dancer) for entry in danced)


def takes_done(scene: bpy.types.Scene) -> int:
    """Count this dancer's takes of this action today."""
    return _done(scene)[name_key(settings_of(scene).dancer)]


def who_is_next(scene: bpy.types.Scene) -> str:
    """Name the next dancer who still needs a take today, or nobody."""
    settings = settings_of(scene)
    return next_dancer(class_list(scene), settings.dancer, _done(scene), settings.takes_each)


def needs_source(scene: bpy.types.Scene) -> str:
    """Give the disabled reason of whatever needs a sensor or a replay."""
    settings = settings_of(scene)
    if settings.source == "KINECT":
        return "" if is_windows() else "A Kinect works only on Windows. Press Camera or Replay"
    if settings.source == "CAMERA":
        return ""
    return "" if settings.replay or listing.active_take(scene) else "Choose a recording to replay"


def replay_of(scene: bpy.types.Scene) -> TakeRef | None:
    """Refer to what the worker plays in the sensor's place."""
    settings = settings_of(scene)
    if settings.source != "REPLAY":
        return None
    return (
        Path(bpy.path.abspath(settings.replay))
        if settings.replay
        else listing.take_ref(scene, listing.active_take(scene))
    )


def _actions(settings: Any, context: bpy.types.Context, text: str) -> list[str]:
    lists = settings.id_data.choreoscope
    return suggestions(sorted({*(each.name for each in lists.standards), *(each.action for each in lists.takes)}), text)


class CaptureSettings(bpy.types.PropertyGroup):
    """All that the Record step keeps on a scene."""

    source: EnumProperty(
        name="Source",
        description="Where the movement comes from",
        items=[
            ("CAMERA", "Camera", "A webcam. It is on only while you record or practise", 2),
            ("KINECT", "Kinect", "A Kinect v2, on Windows", 0),
            ("REPLAY", "Replay", "Play a recording in the sensor's place, to try this without one", 1),
        ],
        default="KINECT" if has_kinect_runtime() else "CAMERA",
    )
    camera: StringProperty(
        name="Camera",
        description="Which camera to use. Leave it empty for the first",
        search=lambda self, context, text: FOUND_CAMERAS,
        search_options={"SUGGESTION"},
    )
    replay: StringProperty(
        name="Recording",
        description="The recording or video to play in the sensor's place. Leave it empty for the selected take",
        subtype="FILE_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    dancer: StringProperty(
        name="Dancer",
        description="Who is about to dance. Type a new name, or choose one",
        search=lambda self, context, text: suggestions(class_list(self.id_data), text),
        search_options={"SUGGESTION"},
    )
    action: StringProperty(
        name="Action",
        description="What they will dance. If you have a standard of this name, it gives the music and the length",
        search=_actions,
    )
    class_list: StringProperty(
        name="Class List",
        description="Names in the order of recording, with commas between. Leave it empty for the studio's dancers",
    )
    takes_each: IntProperty(
        name="Takes Each", description="After this many takes today, it is the next dancer's turn", default=5, min=1
    )
    countdown: IntProperty(
        name="Countdown (s)",
        description="From when the dancer is in view to the start of the take",
        default=3,
        min=0,
        max=LONGEST_COUNTDOWN,
    )
    seconds: IntProperty(
        name="Length (s)",
        description="How long to record. With 0, as long as the action's standard, or else until you press Stop",
        min=0,
        max=MAX_RECORDING_SECONDS,
    )
    in_a_row: BoolProperty(
        name="Takes in a Row",
        description="Record all of a dancer's takes with one press. Stop, or a badly tracked take, ends the run",
    )
    latest: StringProperty(description="The figure of the take that was last recorded or practised")
