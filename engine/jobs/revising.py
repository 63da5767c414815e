"""Changing one take: trimming, turning or mirroring it, or following another person in it.

A studio's take is changed in a copy. Its row and its id stay, and so does the original recording.
"""

from dataclasses import replace

import numpy as np

from ..compare.angles import joint_angle
from ..errors import Refusal
from ..formats import MIRRORED_NOTE
from ..formats.sheet import SheetRow
from ..formats.writing import write_take
from ..messages import Message
from ..motion.segments import segment_directions
from ..motion.skeleton import SIDES
from ..motion.take import Take
from ..motion.turning import level_take_at
from ..progress import Progress, silent
from ..studio.footage import load_row
from ..studio.studio import Studio

_MOST_BEND = 45
"""Degrees at a knee or a hip, past which nobody is standing upright."""


def trim_take(whole: Take, start: float, end: float, studio: Studio, key: str) -> Take:
    """Trim a take. If it has a `key` in the studio, that row is pointed at a trimmed copy."""
    take = whole.trimmed(start, end + 1e-3).with_notes(Message("Trimmed to start at {start:.1f} s.", start=start))
    if key:
        keep_copy(studio, key, take, "trimmed", start)
    return take


def keep_copy(studio: Studio, key: str, take: Take, change: str, start: float = 0.0) -> None:
    """Point a row at a changed copy of its take, which begins `start` seconds into what the row had."""
    with studio.changing() as contents:
        row = required_row(studio, rows := contents.rows, key)
        path = studio.recording_names(rows).claim(f"{row.files[-1].stem} {change}", ".csv")
        write_take(take, path)
        contents.register.takes[row.take_id].files.append(studio.key(path))  # Or it would count as another recording.
        earlier = row.trim_start if row.original else 0.0  # The first release did not record it.
        rows[rows.index(row)] = replace(
            row,
            file=path,
            original=row.files[-1],
            trim_start=None if earlier is None else earlier + start,
            music_start=None if row.music_start is None else row.music_start + start,
        )


def mirror_take(take: Take, studio: Studio, key: str) -> Take:
    """Flip a take's left and right. If it has a `key` in the studio, that row is read so from now on."""
    notes = tuple(note for note in take.notes if note != MIRRORED_NOTE)
    take = replace(take.mirrored(), notes=notes if notes != take.notes else (*notes, MIRRORED_NOTE))
    if key:
        with studio.editing() as rows:
            row = required_row(studio, rows, key)
            rows[rows.index(row)] = replace(row, reading=replace(row.reading, mirror=not row.reading.mirror))
        if row.original:  # A copy is read as it was written.
            keep_copy(studio, key, take, "mirrored")
    return take


def level_take(take: Take, seconds: float) -> Take:
    """Level a take from the dancer's stance at this time. Refuses unless they stand on at least one straight leg."""
    directions = segment_directions(take.positions[np.abs(take.times - seconds).argmin()][None])[0]
    bends = np.array([[joint_angle(directions, f"{side}_{joint}") for joint in ("knee", "hip")] for side in SIDES])
    if len(seen := bends[np.isfinite(bends).any(axis=1)]) and (seen > _MOST_BEND).any(axis=1).all():
        words = "the dancer is bent at the knees or hips at this frame. Move to one where they stand upright."
        raise Refusal(words).about(take.name)
    return level_take_at(take, seconds)


def restore_original(studio: Studio, key: str, body: int | None = None, progress: Progress = silent) -> Take:
    """Undo every trim and turn of a row, and return its take. With `body`, it then follows that person."""
    with studio.editing() as rows:
        new = unchanged(row := required_row(studio, rows, key))
        if body:
            new = replace(new, reading=replace(row.reading, body=None if body == 1 else body))
        rows[rows.index(row)] = new
        return load_row(new, progress=progress)


def unchanged(row: SheetRow) -> SheetRow:
    """Return a row as it was before any trim or turn."""
    if not row.original:
        return row
    start = None if row.music_start is None or row.trim_start is None else row.music_start - row.trim_start
    return replace(row, file=row.original, original=None, trim_start=None, music_start=start)


def required_row(studio: Studio, rows: list[SheetRow], key: str) -> SheetRow:
    """Return the row with this key or id, or refuse."""
    if not (row := studio.by_key(rows).get(key) or next((each for each in rows if each.take_id == key), None)):
        raise Refusal("This take is no longer in the studio's list. Select it again.")
    return row
