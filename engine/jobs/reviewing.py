"""Changing what the teacher says about one of a studio's takes."""

from collections.abc import Callable, Sequence

from ..compare.result import Correction
from ..studio.review.editing import Editor
from ..studio.review.files import review_of, save_review
from ..studio.review.remarks import Review
from ..studio.studio import Studio
from .revising import required_row


def change_review(
    studio: Studio, key: str, corrections: Sequence[Correction], seconds: float, change: Callable[[Editor], Review]
) -> Review:
    """Change the review of the take with this key or id, as it is now on disk, and return it.

    `corrections` are the judge's that the teacher is looking at, and `seconds` is the take's length.
    """
    with studio.locked():
        row = required_row(studio, studio.rows(), key)
        save_review(studio, row, review := change(Editor(review_of(row), corrections, seconds)))
    return review
