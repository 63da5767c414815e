"""Converts between seconds and frames, and looks after the frame range, markers, loops and music."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np

from ...engine.classroom.pacing import steady_seconds
from ...engine.classroom.videos import usual_frame_rate
from ...engine.compare.template import Music
from ...engine.motion.series import interpolate_gaps
from .body.nodes import FIRST_FRAME

_OUR_END, _OUR_MARKERS = "choreoscope_frame_end", "choreoscope_markers"
_MUSIC = "Choreoscope music"


@dataclass(frozen=True, eq=False)
class Clock:
    """Which moment of one take each frame of the scene shows."""

    times: np.ndarray
    """Seconds into the take, from the first frame on."""

    @staticmethod
    def steady(seconds: float, step: float) -> "Clock":
        """Play `seconds` of a take at `step` seconds a frame."""
        return Clock(steady_seconds(0, seconds, step))

    @staticmethod
    def following(aligned_times: np.ndarray, rate: float, step: float) -> "Clock":
        """Keep a standard's time, given the take's seconds at each of the standard's frames."""
        own = Clock.steady((len(aligned_times) - 1) / rate, step).times
        return Clock(np.interp(own * rate, np.arange(len(aligned_times)), interpolate_gaps(aligned_times)))

    @property
    def frames(self) -> np.ndarray:
        """The scene's frame number for each of `times`."""
        return np.arange(len(self.times)) + FIRST_FRAME

    def frame(self, seconds: float) -> int:
        """Return the frame of the scene that is nearest this moment of the take."""
        return int(np.abs(self.times - seconds).argmin()) + FIRST_FRAME


def frame_rate(scene: bpy.types.Scene) -> float:
    """Return the scene's frames a second."""
    return float(scene.render.fps / scene.render.fps_base)


def adopt_frame_rate(scene: bpy.types.Scene, fps: float) -> None:
    """Give a scene in which nothing moves yet the usual frame rate that suits a take."""
    scene.render.fps, scene.render.fps_base = usual_frame_rate(fps), 1
    scene.frame_start = scene.frame_current = FIRST_FRAME
    scene[_OUR_END] = scene.frame_end
    scene.sync_mode = "FRAME_DROP"  # A slow laptop then skips frames instead of slowing the dance.


def set_last_frame(scene: bpy.types.Scene, last_frame: int) -> None:
    """End at `last_frame`; but a range that the user chose is only ever made longer."""
    if scene.get(_OUR_END) == scene.frame_end:
        scene.frame_end = scene[_OUR_END] = last_frame
    else:
        scene.frame_end = max(scene.frame_end, last_frame)


def loop(scene: bpy.types.Scene, first: int, last: int) -> None:
    """Play only these frames, as the preview range."""
    scene.use_preview_range = True
    scene.frame_preview_start, scene.frame_preview_end = FIRST_FRAME, max(last, first + 1)
    scene.frame_preview_start = first
    scene.frame_set(first)


def show_markers(scene: bpy.types.Scene, markers: Iterable[tuple[int, str]]) -> None:
    """Replace the markers that we made. One that the user made, moved or renamed stays."""
    for marker in [each for each in scene.timeline_markers if _is_generated(scene, each)]:
        scene.timeline_markers.remove(marker)
    taken = {marker.frame for marker in scene.timeline_markers}
    made = [scene.timeline_markers.new(name, frame=frame) for frame, name in markers if frame not in taken]
    for marker in made:
        marker.select = False
    scene[_OUR_MARKERS] = "\n".join(f"{marker.frame} {marker.name}" for marker in made)


def user_markers(scene: bpy.types.Scene) -> dict[int, str]:
    """Return the names of the user's own markers, by frame."""
    return {each.frame: each.name for each in scene.timeline_markers if not _is_generated(scene, each)}


def _is_generated(scene: bpy.types.Scene, marker: bpy.types.TimelineMarker) -> bool:
    return f"{marker.frame} {marker.name}" in scene.get(_OUR_MARKERS, "").split("\n")


def _add_sound(scene: bpy.types.Scene, music: Music) -> bpy.types.Strip:
    """Pack music into the file, with the standard's start at the first frame."""
    name = hashlib.sha256(music.content).hexdigest()[:16] + Path(music.file_name).suffix
    path = Path(bpy.app.tempdir) / name
    path.write_bytes(music.content)
    strips = scene.sequence_editor_create().strips
    strip = strips.new_sound(_MUSIC, str(path), 3, FIRST_FRAME - round(music.start * frame_rate(scene)))
    strip.sound.pack()
    return strip


def play_music(scene: bpy.types.Scene, music: Music | None, speed: float) -> None:
    """Keep the music in step with the standard, while scrubbing too. Slow motion is silent."""
    stamp = f"{music.file_name} {len(music.content)} {music.start}" if music else ""
    strip = scene.sequence_editor.strips.get(_MUSIC) if scene.sequence_editor else None
    if strip and strip.get("choreoscope") != stamp:
        sound = strip.sound
        scene.sequence_editor.strips.remove(strip)
        bpy.data.sounds.remove(sound)
        strip = None
    if music and not strip:
        strip = _add_sound(scene, music)
        strip["choreoscope"] = stamp
        scene.sync_mode, scene.use_audio_scrub = "AUDIO_SYNC", True
    if strip:
        strip.mute = speed != 1
