"""Changing one take: trimming it, turning it, following another person in it, or keeping it in a studio.

A studio's take is changed in a copy. Its row and its id stay, and so does the original recording.
"""

from dataclasses import replace

from ..errors import Refusal
from ..formats import ReadOptions
from ..formats.sheet import SheetRow
from ..formats.writing import write_take
from ..messages import Message
from ..motion.take import Take
from ..studio.studio import Studio


def trim_take(whole: Take, start: float, end: float, studio: Studio, key: str) -> Take:
    """Trim a take. If it has a `key` in the studio, that row is pointed at a trimmed copy."""
    take = whole.trimmed(start, end + 1e-3).with_notes(Message("Trimmed to start at {start:.1f} s.", start=start))
    if key:
        keep_copy(studio, key, take, "trimmed", start)
    return take


def keep_copy(studio: Studio, key: str, take: Take, change: str, start: float = 0.0) -> None:
    """Point a row at a changed copy of its take, which begins `start` seconds into what the row had."""
    with studio.editing() as rows:
        row = _row(studio, rows, key)
        path = studio.recording_names(rows).claim(f"{row.files[-1].stem} {change}", ".csv")
        write_take(take, path)
        earlier = row.trim_start if row.original else 0.0  # The first release did not record it.
        rows[rows.index(row)] = replace(
            row,
            file=path,
            original=row.files[-1],
            trim_start=None if earlier is None else earlier + start,
            music_start=None if row.music_start is None else row.music_start + start,
        )


def follow_body(studio: Studio, key: str, body: int) -> Take:
    """Have a row follow another person in its recording, and return their take. This undoes any trim or turn."""
    with studio.editing() as rows:
        row = _row(studio, rows, key)
        new = replace(row, reading=replace(row.reading, body=None if body == 1 else body))
        if row.original:
            start = None if row.music_start is None or row.trim_start is None else row.music_start - row.trim_start
            new = replace(new, file=row.original, original=None, trim_start=None, music_start=start)
        rows[rows.index(row)] = new
        return new.load()


def keep_take(studio: Studio, take: Take, row: SheetRow) -> SheetRow:
    """Store a take as it now is, under `row`'s labels, so that it reads back the same."""
    with studio.editing() as rows:
        path = studio.recording_names(rows).claim(take.name, ".csv")
        write_take(take, path)
        rows.append(replace(row, file=path, reading=ReadOptions(clean=take.cleaned)))
    return rows[-1]


def _row(studio: Studio, rows: list[SheetRow], key: str) -> SheetRow:
    if not (row := studio.by_key(rows).get(key)):
        raise Refusal("This take is no longer in the studio's list. Select it again.")
    return row
