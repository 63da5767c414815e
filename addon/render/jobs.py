"""Jobs that need a Blender of their own. Each starts from an empty file, so the user's scene is never touched.

bpy is imported only as they run, so that plain Python can name them. Without OpenGL a render kills its Blender, and
the worker then tries again with `opengl=False`.
"""

import importlib.util
import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...engine.batch import Outcome, try_each
from ...engine.classroom.videos import MAX_VIDEO_SECONDS, Cast, Video, VideoLog
from ...engine.compare.result import Comparison
from ...engine.compare.template import Template
from ...engine.errors import Refusal
from ...engine.messages import ENGLISH, Message
from ...engine.motion.take import Take
from ...engine.network.assessment import Assessment
from ...engine.progress import Progress, silent, time_left
from ...engine.storage import replacing
from ..language import choose_language


def _staged(cast: Cast, language: str, size: tuple[int, int] | None = None) -> Any:
    if not importlib.util.find_spec("bpy"):
        raise Refusal(
            "This needs Blender. Run it as `blender -c choreoscope`, or `pip install bpy` on Python 3.11 or 3.13."
        )
    import bpy

    from ..scene import stage
    from ..scene.staging import LONGEST_ROW

    choose_language(language)
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    scene = bpy.context.scene
    figures = [stage.add_take(scene, Take.unpack(each.take), each.label, each.group) for each in cast.dancers]
    if cast.standard:
        stage.set_standard(scene, Template.unpack(cast.standard))
    for figure, dancer in zip(figures, cast.dancers, strict=True):
        if dancer.comparison:
            stage.keep_comparison(figure, Comparison.unpack(dancer.comparison))
        if dancer.assessment:
            stage.keep_assessment(figure, Assessment.unpack(dancer.assessment))
    if size:
        scene.render.resolution_x, scene.render.resolution_y = size
    changes: dict[str, Any] = {"layout": "GRID" if len(figures) > LONGEST_ROW else "ROW", **cast.staging}
    stage.arrange(scene, **changes)
    return scene


def save_scene(cast: Cast, out: Path, language: str = ENGLISH) -> None:
    """Save the cast as a .blend file."""
    _staged(cast, language)
    import bpy

    # Saved here first, so that a fault at the destination is an OSError that names it.
    saved = Path(bpy.app.tempdir, "scene.blend")
    bpy.ops.wm.save_as_mainfile(filepath=str(saved), copy=True, compress=True)
    with replacing(out) as scratch:
        shutil.copyfile(saved, scratch)


def make_picture(
    cast: Cast, out: Path, seconds: float, size: tuple[int, int], language: str = ENGLISH, opengl: bool = True
) -> None:
    """Render one moment as a PNG file."""
    scene = _staged(cast, language, size)
    from ..scene import timeline
    from . import video

    video.use_renderer(scene, opengl)
    scene.frame_set(scene.frame_start + round(seconds * timeline.frame_rate(scene)))
    video.render_picture(scene, out)


def make_video(
    cast: Cast,
    out: Path,
    kind: str,
    size: tuple[int, int],
    language: str = ENGLISH,
    span: tuple[float, float] | None = None,
    opengl: bool = True,
    progress: Progress = silent,
) -> None:
    """Render one of `KINDS` as an MP4 file. `span` keeps only those seconds of each shot."""
    for dancer in cast.dancers:
        if (take := Take.unpack(dancer.take)).seconds > MAX_VIDEO_SECONDS:
            minutes = MAX_VIDEO_SECONDS // 60
            raise Refusal(
                "{file}: a video can show up to {limit} minutes of a take. Trim it.", file=take.name, limit=minutes
            )
    scene = _staged(cast, language, size)
    from . import shots, video

    video.use_renderer(scene, opengl)
    script = [replace(shot, span=span or shot.span) for shot in shots.SCRIPTS[kind](scene)]
    video.render_video(scene, script, out, progress)


def make_videos(
    videos: Sequence[Video],
    folder: Path,
    size: tuple[int, int],
    language: str,
    overwrite: bool,
    opengl: bool = True,
    progress: Progress = silent,
) -> list[Outcome[bool]]:
    """Render the videos that the folder lacks. Each outcome says whether that video was made now."""
    log, began = VideoLog(folder), time.monotonic()
    fingerprints = {each.name: each.fingerprint(size, language) for each in videos}
    missing = [name for name, made_from in fingerprints.items() if not log.is_done(name, made_from)]
    waiting = [name for name in missing if overwrite or not (folder / name).exists()]

    def make(video: Video) -> bool:
        if video.name not in missing:
            return False
        if video.name not in waiting:
            raise Refusal(
                "{file}: a different video has this name. Allow replacing it, or move it away.", file=video.name
            )
        index, total = waiting.index(video.name), len(waiting)

        def report(share: float, text: str) -> None:
            left = time_left(began, whole := (index + share) / total)
            progress(whole, Message("Video {number} of {total}, {left}", number=index + 1, total=total, left=left))

        make_video(video.cast, folder / video.name, video.kind, size, language, None, opengl, report)
        log.add(video.name, fingerprints[video.name], video.origin)
        return True

    return try_each(videos, make)
