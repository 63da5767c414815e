"""Showing each person in a recording, and making a take of each one whom the teacher names."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..errors import Refusal
from ..film.figures import Figure, draw_quads
from ..film.look import BACKDROP
from ..film.source import Source
from ..formats import ReadOptions, load_takes
from ..formats.sheet import SheetRow
from ..motion.footage import Footage
from ..motion.kinematics import animate
from ..motion.segments import SEGMENTS
from ..motion.take import Take
from ..progress import Progress, silent, subprogress, with_progress
from ..studio.studio import Studio
from .revising import required_row, unchanged

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_PORTRAITS = 24
PORTRAIT_SIDE = 256
_PICKED, _REST = (1.0, 0.62, 0.2), (0.36, 0.39, 0.45)


def portraits(recording: Path, reading: ReadOptions, progress: Progress = silent) -> list[np.ndarray]:
    """Return a square RGB picture of each person, in the order of their bodies. None of them is written to a file."""
    people = load_takes(recording, replace(reading, body=None, mirror=False), subprogress(progress, 0, 0.7))
    shown = with_progress(people[:MOST_PORTRAITS], subprogress(progress, 0.7, 1), "Finding person")
    return [np.asarray(_photograph(each, each.footage) if each.footage else _drawing(each, people)) for each in shown]


def _photograph(take: Take, footage: Footage) -> "Image":
    """Show somebody where they are large, well seen and clear of the others, who are blurred."""
    samples = footage.samples_at(take.times)
    points, others = footage.points[samples], footage.others[samples]
    low, high = np.fmin.reduce(points, axis=1), np.fmax.reduce(points, axis=1)
    overlaps = (np.fmin(high[:, None], others[..., 2:]) - np.fmax(low[:, None], others[..., :2])).clip(0).prod(axis=2)
    covered = np.nansum(np.where(np.isnan(others[..., 0]), 0, overlaps), axis=1) / ((high - low).prod(axis=1) + 1)
    merit = np.nan_to_num(take.confidence.mean(axis=1) ** 2 * (high - low)[:, 1] / (1 + 2 * covered))
    best = int(merit.argmax())
    half = 0.62 * float(np.nan_to_num((high - low)[best].max(), nan=min(footage.size)).clip(16))
    middle = np.nan_to_num((low + high)[best] / 2, nan=half).clip(0, footage.size)
    source = Source(footage)
    try:
        return source.picture(samples[best], np.r_[middle - half, middle + half], (PORTRAIT_SIDE,) * 2)
    finally:
        source.close()


def _drawing(take: Take, people: Sequence[Take]) -> "Image":
    """Draw somebody among the others, as they stood halfway through that person's time in view."""
    from PIL import Image, ImageDraw

    seen = np.flatnonzero(take.confidence.any(axis=1))
    frame, quads = seen[len(seen) // 2], []
    present = [each for each in people if frame < len(each) and each.confidence[frame].any()]
    for each in present:
        colours = np.tile(_PICKED if each is take else _REST, (len(SEGMENTS), 1))
        quads.append(Figure(animate(each).at(np.array([frame])), 0, 1).quads(0, colours))
    corners, colours = map(np.concatenate, zip(*quads, strict=True))
    low, high = corners[..., :2].min(axis=(0, 1)), corners[..., :2].max(axis=(0, 1))
    side, picture = 1.1 * (high - low).max(), Image.new("RGB", (2 * PORTRAIT_SIDE,) * 2, BACKDROP)
    draw_quads(ImageDraw.Draw(picture), corners, colours, (low + high - side) / 2, picture.width / side)
    return picture.reduce(2)


def tidy_names(names: Sequence[str]) -> dict[int, str]:
    """Map each body that has a name to that name. Refuses if none has."""
    if not (named := {body: " ".join(name.split()) for body, name in enumerate(names, 1) if name.strip()}):
        raise Refusal("Name at least one person. To be rid of the whole recording, choose Delete Take.")
    return named


def rows_of_recording(rows: Sequence[SheetRow], row: SheetRow) -> list[SheetRow]:
    """List the rows that come from the same recording as this one."""
    return [each for each in rows if each.files[-1] == row.files[-1]]


def name_people(studio: Studio, key: str, names: Sequence[str]) -> list[str]:
    """Give a row's recording a take for each body that has a name, and none for the rest. Returns those takes' ids.

    A take stays with its body. One whose body is now nobody's goes to its dancer's new body, or else is deleted.
    """
    named = tidy_names(names)
    with studio.locked():
        with studio.editing() as rows:
            own = rows_of_recording(rows, first := required_row(studio, rows, key))
            spare = [row for row in own if len(names) >= (row.reading.body or 1) not in named]
            whole, places = unchanged(first), []
            blank = SheetRow(
                whole.file, "", whole.action, whole.date, music_start=whole.music_start, class_name=whole.class_name
            )
            blank = replace(blank, together=whole.together)
            for body, name in named.items():
                old = next((row for row in own if (row.reading.body or 1) == body), None)
                new = old or blank
                if not old and (old := next((row for row in spare if row.dancer == name), None)):
                    spare.remove(old)
                    new = unchanged(old)
                places.append(place := rows.index(old) if old else len(rows))
                reading = replace((old or first).reading, body=body)
                rows[place : place + 1] = [replace(new, dancer=name, reading=reading)]
        studio.remove(row.take_id for row in spare)
    return [rows[place].take_id for place in places]
