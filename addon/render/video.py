"""Renders shots of the stage, and joins them into an MP4 with Blender's own encoder."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import bpy
import numpy as np

from ...engine.errors import Refusal
from ...engine.messages import Message
from ...engine.progress import Progress, silent, subprogress, time_left
from ...engine.storage import replacing
from ..scene import stage, timeline
from ..scene.body.nodes import FIRST_FRAME
from ..scene.compat import set_output_format
from ..scene.data import ensure_collection
from ..scene.figure import figures, find_figure, staged_template
from ..scene.overlays.compose import MOVING
from ..scene.overlays.drawing import SCREEN_AXES, Box
from ..scene.posing import clock_of
from ..scene.staging import Staging, staging_of
from .shots import Shot

_SAFETY_PIXELS = 6


@dataclass(frozen=True)
class Footage:
    """One shot: a still of the whole picture, and frames of only the part that moves."""

    still: Path
    frames: list[Path]
    offset: tuple[float, float]
    """Pixels from the picture's middle to the moving part's."""
    zoom: int
    """How many times too large the frames are."""
    music_frame: int | None
    """The frame of the shot, from 0, at which the standard starts; None for a silent shot."""


def use_renderer(scene: bpy.types.Scene, opengl: bool = True) -> None:
    """Switch to Cycles where there is no OpenGL. Workbench is faster and needs no GPU, but does need OpenGL."""
    if not opengl:
        scene.render.engine, scene.render.use_persistent_data = "CYCLES", True
        cycles = scene.cycles
        cycles.device, cycles.samples, cycles.max_bounces, cycles.use_denoising = "CPU", 8, 0, False


def render_picture(scene: bpy.types.Scene, path: Path) -> None:
    """Render the current frame to a PNG file."""
    set_output_format(scene, "PNG")
    scene.display.render_aa, scene.render.use_border, scene.render.film_transparent = "8", False, False
    bpy.ops.render.render(scene=scene.name)
    with replacing(path) as scratch:
        bpy.data.images["Render Result"].save_render(str(scratch), scene=scene)


def render_video(scene: bpy.types.Scene, shots: Sequence[Shot], path: Path, progress: Progress = silent) -> None:
    """Render an MP4 at the scene's size and frame rate. This changes the render settings."""
    colouring = staging_of(scene).colouring
    stagings = [asdict(Staging(colouring=colouring)) | shot.staging for shot in shots]
    ranges = [_frame_range(scene, shot, Staging(**staging)) for shot, staging in zip(shots, stagings, strict=True)]
    total, done, began = sum(map(len, ranges)), 0, time.monotonic()

    def report(*_: object) -> None:
        nonlocal done
        done += 1
        left = time_left(began, done / total)
        progress(0.92 * done / total, Message("Frame {number} of {total}, {left}", number=done, total=total, left=left))

    with tempfile.TemporaryDirectory(dir=bpy.app.tempdir) as scratch:
        footage = []
        for number, (staging, frames) in enumerate(zip(stagings, ranges, strict=True)):
            stage.arrange(scene, move_view=False, **staging)
            footage.append(_render_shot(scene, frames, Path(scratch, str(number)), report))
        _encode(scene, footage, path, subprogress(progress, 0.92, 1))


def _frame_range(scene: bpy.types.Scene, shot: Shot, staging: Staging) -> range:
    fps, focused = timeline.frame_rate(scene), find_figure(scene, staging.focus)
    clocks = [clock_of(figure, staging, fps) for figure in ([focused] if focused else figures(scene))]
    longest = max(clocks, key=lambda clock: len(clock.times))
    first, last = map(longest.frame, shot.span) if shot.span else longest.frames[[0, -1]]
    return range(first, last + 1)


def _render_shot(scene: bpy.types.Scene, frames: range, folder: Path, report: object) -> Footage:
    """Render the words and legends once and finely, since they stand still, and only the dancers for each frame."""
    render, staging, still = scene.render, staging_of(scene), folder / "still.png"
    static = [item for item in ensure_collection(scene, "Stage").objects if not (item.animation_data or item.modifiers)]
    with _hidden([item for item in scene.objects if item.type in ("MESH", "FONT") and item not in static]):
        render_picture(scene, still)
    size = np.array([render.resolution_x, render.resolution_y])
    low, high = _moving_pixels(scene, size)
    render.use_border = render.use_crop_to_border = True
    (render.border_min_x, render.border_min_y), (render.border_max_x, render.border_max_y) = (
        np.minimum((corner + 0.125) / size, 1) for corner in (low, high)
    )
    # Without a GPU, drawing twice as large and shrinking is both quicker and cleaner than Workbench's anti-aliasing.
    zoom = 2 if render.engine == "BLENDER_WORKBENCH" else 1
    scene.display.render_aa, render.resolution_percentage, render.use_sequencer = "OFF", 100 * zoom, False
    set_output_format(scene, "TARGA")
    render.film_transparent, render.image_settings.color_mode = True, "RGBA"
    render.filepath = str(folder / "frame-######")
    scene.frame_start, scene.frame_end = frames.start, frames[-1]
    bpy.app.handlers.render_write.append(report)
    try:
        with _hidden(static):
            bpy.ops.render.render(animation=True, scene=scene.name)
    finally:
        bpy.app.handlers.render_write.remove(report)
        render.resolution_percentage = 100
    music_frame = round(staging.delay * timeline.frame_rate(scene)) if staging.speed == 1 else None
    return Footage(still, sorted(folder.glob("frame-*")), tuple((low + high - size) / 2), zoom, music_frame)


@contextmanager
def _hidden(items: list[bpy.types.Object]) -> Iterator[None]:
    showing = [item for item in items if not item.hide_render]
    for item in showing:
        item.hide_render = True
    yield
    for item in showing:
        item.hide_render = False


def _moving_pixels(scene: bpy.types.Scene, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return two corners of the moving part, on even pixels so that it has a whole pixel at its middle."""
    box, centre = Box(*scene[MOVING]), np.array(scene.camera.location) @ SCREEN_AXES[:, :2]
    low, high = (np.reshape(box, (2, 2)) - centre) * size[0] / scene.camera.data.ortho_scale + size / 2
    low, high = (np.clip(corner, 0, size) // 2 * 2 for corner in (low - _SAFETY_PIXELS, high + _SAFETY_PIXELS))
    return low, high


def _encode(stage_scene: bpy.types.Scene, footage: Sequence[Footage], path: Path, progress: Progress) -> None:
    scene = bpy.data.scenes.new("Video")
    render, strips = scene.render, scene.sequence_editor_create().strips
    for name in ("resolution_x", "resolution_y", "fps", "fps_base", "dither_intensity"):
        setattr(render, name, getattr(stage_scene.render, name))
    scene.view_settings.view_transform = "Standard"
    music = template.music if (template := staged_template(stage_scene)) else None
    start = FIRST_FRAME
    for shot in footage:
        end = start + len(shot.frames)
        strips.new_image("Still", str(shot.still), 1, start).frame_final_end = end
        moving = strips.new_image("Dancers", str(shot.frames[0]), 2, start)
        for frame in shot.frames[1:]:
            moving.elements.append(frame.name)
        moving.blend_type, moving.transform.filter = "ALPHA_OVER", "BILINEAR"
        moving.transform.scale_x = moving.transform.scale_y = 1 / shot.zoom
        moving.transform.offset_x, moving.transform.offset_y = shot.offset
        if music and shot.music_frame is not None:
            timeline.add_sound(scene, music, start + shot.music_frame, within=(start, end))
        start = end
    scene.frame_end = start - 1
    set_output_format(scene, "FFMPEG")
    settings = render.ffmpeg
    settings.format, settings.codec, settings.constant_rate_factor = "MPEG4", "H264", "HIGH"
    settings.ffmpeg_preset, settings.gopsize, settings.audio_codec = "GOOD", 30, "AAC" if music else "NONE"
    progress(0, Message("Encoding the video"))
    with replacing(path) as scratch, tempfile.TemporaryDirectory(dir=bpy.app.tempdir) as folder:
        # Blender reads #, { and // in an output path as its own syntax, and users' folders may hold them.
        render.filepath = str(Path(folder, "video.mp4"))
        bpy.ops.render.render(animation=True, scene=scene.name)
        if not Path(render.filepath).exists():
            raise Refusal("{file}: Blender could not encode it. Check the free disk space.", file=path.name)
        scratch.write_bytes(Path(render.filepath).read_bytes())
    bpy.data.scenes.remove(scene)
