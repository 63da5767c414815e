"""Jobs for a worker that can import bpy. Each starts from an empty file, so the user's own scene is never touched."""

import importlib.util
import shutil
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..addon.language import ENGLISH, choose_language
from ..engine.classroom.videos import LONGEST_SECONDS, VideoLog, fingerprint, frame_size
from ..engine.compare.result import Comparison
from ..engine.compare.template import Template
from ..engine.errors import Refusal, explain
from ..engine.motion.take import Take
from ..engine.network.assessment import Assessment
from ..engine.progress import Progress, time_left
from ..engine.storage import replacing
from .jobs import job

Cast = dict[str, Any]
"""`standard` is a packed template or None. `dancers` each have a `label`, a packed `take` and perhaps a `group`,
a `comparison` and an `assessment`. `staging` holds changes to the default `Staging`, and `language` is
that of the words on stage."""


def _staged(cast: Cast, size: tuple[int, int] | None = None) -> Any:
    if not importlib.util.find_spec("bpy"):
        raise Refusal(
            "This needs Blender. Run it as `blender -c choreoscope`, or `pip install bpy` on Python 3.11 or 3.13."
        )
    import bpy

    from ..addon.scene import stage

    choose_language(cast.get("language", ENGLISH))
    from ..addon.scene.staging import LONGEST_ROW

    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    scene = bpy.context.scene
    figures = [stage.add_take(scene, Take.unpack(d["take"]), d["label"], d.get("group", "")) for d in cast["dancers"]]
    if cast["standard"]:
        stage.set_standard(scene, Template.unpack(cast["standard"]))
    for figure, dancer in zip(figures, cast["dancers"], strict=True):
        if dancer.get("comparison"):
            stage.keep_comparison(figure, Comparison.unpack(dancer["comparison"]))
        if dancer.get("assessment"):
            stage.keep_assessment(figure, Assessment.unpack(dancer["assessment"]))
    if size:
        scene.render.resolution_x, scene.render.resolution_y = size
    stage.arrange(scene, **{"layout": "GRID" if len(figures) > LONGEST_ROW else "ROW"} | cast.get("staging", {}))
    return scene


@job
def save_scene_job(progress: Progress, cast: Cast, out: str) -> None:
    _staged(cast)
    import bpy

    # Saved here first, so that a fault at the destination is an OSError that names it.
    saved = Path(bpy.app.tempdir, "scene.blend")
    bpy.ops.wm.save_as_mainfile(filepath=str(saved), copy=True, compress=True)
    with replacing(Path(out)) as scratch:
        shutil.copyfile(saved, scratch)


@job
def picture_job(progress: Progress, cast: Cast, out: str, seconds: float, size: list[int], opengl: bool) -> None:
    scene = _staged(cast, (size[0], size[1]))
    from ..addon.render import video
    from ..addon.scene import timeline

    video.use_renderer(scene, opengl)
    scene.frame_set(scene.frame_start + round(seconds * timeline.frame_rate(scene)))
    video.render_picture(scene, Path(out))


@job
def video_job(
    progress: Progress, cast: Cast, out: str, kind: str, shape: str, quality: str, opengl: bool, span: Any = None
) -> float:
    """Returns its length in seconds. `span` keeps only those seconds of each shot."""
    for dancer in cast["dancers"]:
        if (take := Take.unpack(dancer["take"])).seconds > LONGEST_SECONDS:
            raise Refusal(f"{take.name}: a video can show up to {LONGEST_SECONDS // 60} minutes of a take. Trim it.")
    scene = _staged(cast, frame_size(shape, quality))
    from ..addon.render import shots, video

    video.use_renderer(scene, opengl)
    script = [replace(shot, span=span or shot.span) for shot in shots.SCRIPTS[kind](scene)]
    return video.render_video(scene, script, Path(out), progress)


@job
def videos_job(
    progress: Progress, videos: list[dict[str, Any]], folder: str, overwrite: bool, opengl: bool, **look: str
) -> list[dict[str, Any]]:
    """Each video has a file `name`, a `kind`, a `cast` and the `dancers` in it. Those already made are skipped."""
    log, rows, waiting = VideoLog(Path(folder)), [], []
    for video in videos:
        path, made_from = log.folder / video["name"], fingerprint(video["cast"], video["kind"], look)
        row = {"file": str(path), "made": False}
        rows.append(row)
        if not log.is_done(video["name"], made_from):
            if path.exists() and not overwrite:
                row["error"] = f"{path.name}: a different video has this name. Allow replacing it, or move it away."
            else:
                waiting.append((video, made_from, row))
    began = time.monotonic()
    for index, (video, made_from, row) in enumerate(waiting):

        def report(share: float, text: str, index: int = index) -> None:
            whole = (index + share) / len(waiting)
            progress(whole, f"Video {index + 1} of {len(waiting)}, {time_left(began, whole)}")

        try:
            video_job(report, video["cast"], str(row["file"]), video["kind"], opengl=opengl, **look)
            log.note(video["name"], made_from, video["dancers"])
            row["made"] = True
        except Refusal as refusal:
            row["error"] = explain(refusal)
    return rows
