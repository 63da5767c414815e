"""Jobs that need a Blender of their own. Each starts from an empty file, so the user's scene is never touched.

bpy is imported only as they run, so that plain Python can name them. Without OpenGL a render kills its Blender, and
the worker then tries again with `opengl=False`.
"""

import importlib.util
import shutil
from pathlib import Path
from typing import Any

from ...engine.classroom.videos import Cast
from ...engine.compare.result import Comparison
from ...engine.compare.template import Template
from ...engine.errors import Refusal
from ...engine.messages import ENGLISH
from ...engine.motion.take import Take
from ...engine.network.assessment import Assessment
from ...engine.storage import replacing
from ...engine.teams.result import TeamComparison
from ..language import choose_language
from .fonts import NEEDS_BLENDER, fonts_folder


def find_fonts() -> Path:
    """Return the folder of this Blender's fonts, for a command that runs outside it."""
    return fonts_folder()


def _staged(cast: Cast, language: str, size: tuple[int, int] | None = None) -> Any:
    if not importlib.util.find_spec("bpy"):
        raise Refusal(NEEDS_BLENDER)
    import bpy

    from ..scene import stage
    from ..scene.figure import staged_template
    from ..scene.staging import LONGEST_ROW
    from ..scene.team import show_team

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
    if cast.team:
        show_team(scene, figures, TeamComparison.unpack(cast.team), staged_template(scene))
    if size:
        scene.render.resolution_x, scene.render.resolution_y = size
    changes: dict[str, Any] = {"layout": "GRID" if len(figures) > LONGEST_ROW else "ROW"}
    changes |= {"active": figures[0].uid if figures else "", **cast.staging}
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
    from . import picture

    picture.use_renderer(scene, opengl)
    scene.frame_set(scene.frame_start + round(seconds * timeline.frame_rate(scene)))
    picture.render_picture(scene, out)
