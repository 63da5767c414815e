"""Two synthetic phone videos, of a mannequin that is drawn as a camera would see it. No person was filmed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..film.encoding import write_video
from ..film.figures import Figure, draw_quads, to_screen
from ..formats.sheet import SheetRow
from ..messages import Message
from ..motion.kinematics import animate
from ..motion.segments import SEGMENTS
from ..motion.take import Take
from ..progress import Progress, silent, subprogress
from ..sample import Dancer, Fault, choreography, perform, sample_dancer
from ..studio.footage import load_row
from ..studio.starter import TEACHER
from ..studio.studio import Studio
from .takes import file_progress

if TYPE_CHECKING:
    from PIL.Image import Image

FILMED = "Crane stance on video"
_FPS, _SIZE = 15, (480, 640)
_METRES_HIGH, _DISTANCE, _MIDDLE = 2.7, 4.0, (0, 0, 1.0)
"""How much the picture holds where the dancer stands, how far off the camera is, and the point that it looks at."""
_WALL, _FLOOR = (206, 200, 188), (150, 112, 78)
_SKIN, _TROUSERS = (0.87, 0.68, 0.55), (0.16, 0.18, 0.25)


def add_sample_videos(studio: Studio, progress: Progress = silent) -> list[SheetRow]:
    """Film the sample teacher, and a student whose left arm is too low. Track both, and list them in a studio."""
    dance, rows = choreography("Crane stance"), []
    cast: tuple[tuple[Dancer, list[Fault], tuple[float, ...]], ...] = (
        (TEACHER, [], (0.75, 0.2, 0.2)),
        (sample_dancer(1), [Fault("lower", 45, dance.name, "left_arm")], (0.2, 0.5, 0.4)),
    )
    for index, (dancer, faults, shirt) in enumerate(cast):
        path = studio.recordings / f"{dancer.name} - {FILMED}.mp4"
        report = file_progress(progress, path, index, len(cast))
        if not path.exists():
            take = perform(dance, replace(dancer, looseness=0.3), 0, faults, _FPS)
            write_video(path, filmed_pictures(take, shirt, subprogress(report, 0, 0.3)), _SIZE, _FPS)
        rows.append(SheetRow(path, dancer.name, FILMED, "2026-09-07", dancer is TEACHER))
        load_row(rows[-1], progress=subprogress(report, 0.3, 1))
    studio.add(rows)
    return rows


def filmed_pictures(take: Take, shirt: tuple[float, ...], progress: Progress = silent) -> Iterator["Image"]:
    """Draw each frame of a take as a camera would see it in a plain room."""
    from PIL import Image, ImageDraw

    def colour(segment: str) -> tuple[float, ...]:
        is_clothed = segment.endswith(("torso", "shoulders", "upper_arm"))
        return _SKIN if segment.endswith(("head", "forearm", "foot")) else shirt if is_clothed else _TROUSERS

    figure, colours = Figure(animate(take), 0, 1.5), np.array([colour(each.name) for each in SEGMENTS])
    room = Image.new("RGB", (2 * _SIZE[0], 2 * _SIZE[1]), _WALL)
    room.paste(_FLOOR, (0, round(0.66 * room.height), *room.size))
    scale = room.height / _METRES_HIGH
    for frame in range(len(take)):
        progress(frame / len(take), Message("Making a synthetic video"))
        corners, lit = figure.quads(frame, colours)
        corners -= to_screen(np.array(_MIDDLE), 0)
        corners[..., :2] *= _DISTANCE / (_DISTANCE - corners[..., 2:])
        draw_quads(ImageDraw.Draw(picture := room.copy()), corners, lit, np.divide(room.size, -2 * scale), scale)
        yield picture.reduce(2)
