"""Where reviews and the marking are kept: in the studio's folder, by the ids of takes."""

from pathlib import Path

from ...formats import ReadOptions
from ...formats.sheet import SheetRow
from ...storage import JsonFormat
from ..origins import with_ids
from ..studio import Studio, delete
from .marking import Marking
from .remarks import Review

_REVIEW = JsonFormat("review", 1, "Restore it from a backup, or delete it.")
"""Its times and sides are those of the original recording, so that no trim or mirroring disturbs it."""
_MARKING = JsonFormat("marking", 1, "Restore it from a backup, or delete it.")
_AS_LISTED = ReadOptions()


def read_review(path: Path) -> Review:
    """Read a review's file, in the original recording's time."""
    return _REVIEW.load(path, lambda facts, _: Review.from_json(facts)) if path.exists() else Review()


def _start_of(row: SheetRow) -> float:
    return (row.trim_start or 0.0) if row.original else 0.0


def review_of(row: SheetRow, reading: ReadOptions = _AS_LISTED) -> Review:
    """Return what the teacher has said about a take, in its own seconds as it is loaded with `reading`.

    It is empty for a take of no studio. Refuses if its file is damaged, so that nothing struck out is sent by mistake.
    """
    if not (row := with_ids(row)).studio:
        return Review()
    review = read_review(Studio(row.studio).review_file(row.take_id)).shifted(-_start_of(row) - (reading.start or 0))
    is_mirrored = row.reading.mirror != reading.mirror if row.original else row.reading.mirror or reading.mirror
    return review.mirrored() if is_mirrored else review


def save_review(studio: Studio, row: SheetRow, review: Review) -> None:
    """Store the review of one of a studio's rows, given as `review_of` returns it."""
    path, review = studio.review_file(row.take_id), review.shifted(_start_of(row))
    if review:
        _REVIEW.save(path, (review.mirrored() if row.reading.mirror else review).to_json())
    else:
        delete(path)


def marking_of(studio: Studio | None) -> Marking:
    """Return how a studio marks, or the usual way for none."""
    if not studio or not studio.marking.exists():
        return Marking()
    return _MARKING.load(studio.marking, lambda facts, _: Marking.from_json(facts))


def marking_for(row: SheetRow) -> Marking:
    """Return how a take's studio marks, or the usual way for a take of none."""
    return marking_of(Studio(folder) if (folder := with_ids(row).studio) else None)


def save_marking(studio: Studio, marking: Marking) -> None:
    """Store how a studio marks."""
    _MARKING.save(studio.marking, marking.to_json())
