"""The scene's copies of the teacher's reviews and marking. The studio's folder is the truth."""

import json
from collections.abc import Mapping
from functools import partial

import bpy

from ...engine.batch import Notify, attempt
from ...engine.formats.sheet import SheetRow
from ...engine.studio.review.editing import Editor
from ...engine.studio.review.feedback import Feedback
from ...engine.studio.review.files import marking_of, review_of
from ...engine.studio.review.marking import Marking
from ...engine.studio.review.remarks import Review
from ...engine.studio.studio import Studio
from .figure import Figure

_MARKING = "choreoscope_marking"


def copy_reviews(scene: bpy.types.Scene, studio: Studio, rows: Mapping[Figure, SheetRow], note: Notify) -> None:
    """Copy a studio's marking to the scene, and each row's review to its figure. A damaged file is noted."""
    if marking := attempt(partial(marking_of, studio)).value_or_note(note):
        scene[_MARKING] = json.dumps(marking.to_json())
    for figure, row in rows.items():
        review = attempt(partial(review_of, row)).value_or_note(note)
        if review is not None and review != staged_review(figure):
            figure.store("review", None, review.to_json())


def staged_marking(scene: bpy.types.Scene) -> Marking:
    """Return how the scene's studio marks. This reads no file, so a panel may call it."""
    return Marking.from_json(json.loads(scene[_MARKING])) if _MARKING in scene else Marking()


def staged_review(figure: Figure) -> Review:
    """Return what the teacher has said about a figure's take."""
    return Review.from_json(stored) if (stored := figure.summary("review")) else Review()


def editor_of(figure: Figure) -> Editor:
    """Return a figure's review, together with the corrections that it is laid over."""
    seconds, seen = figure.summary("take")["seconds"], (figure.summary("comparison") or {}).get("seen", 1.0)
    return Editor(staged_review(figure), figure.corrections(), seconds, seen)


def feedback_on(figure: Figure) -> Feedback:
    """Return what there is to say about a figure's take. This unpacks nothing, so a panel may call it."""
    return editor_of(figure).feedback
