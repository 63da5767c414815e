"""Changing what the teacher says about one of a studio's takes."""

from collections.abc import Callable
from dataclasses import replace

from ..studio.review.editing import Editor
from ..studio.review.files import review_of, save_review
from ..studio.review.remarks import Review
from ..studio.studio import Studio
from .revising import required_row


def change_review(studio: Studio, key: str, shown: Editor, change: Callable[[Editor], Review]) -> Review:
    """Change the review of the take with this key or id, as it is now on disk, and return it.

    `shown` is what the teacher is looking at, whose own copy of the review may be out of date.
    """
    with studio.locked():
        row = required_row(studio, studio.rows(), key)
        save_review(studio, row, review := change(replace(shown, review=review_of(row))))
    return review
