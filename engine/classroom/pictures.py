"""The pictures of a page: the frames at which the student's video stops."""

import io
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from ..film.page import still
from ..film.shots import Shot
from ..film.source import with_footage_at_hand
from ..studio.review.feedback import Advice
from ..studio.review.remarks import Pin
from .feedback_script import FeedbackScript
from .performers import Performer
from .results import StudentResult

PANE_SIZE = (300, 340)


class Pictures:
    """Draws one take's corrections and notes as JPEG files, each only once."""

    def __init__(self, result: StudentResult) -> None:
        self._result = result
        self.of = cache(self._draw)

    @cached_property
    def _script(self) -> FeedbackScript:
        result = self._result
        template = replace(result.template, take=with_footage_at_hand(result.template.take))
        dancer = Performer("", with_footage_at_hand(result.take), result.comparison, review=result.review)
        return FeedbackScript(dancer, result.comparison, template, result.take.fps)

    def _draw(self, point: Advice | Pin) -> bytes:
        return _key_frame(self._script.pin_shot(point) if isinstance(point, Pin) else self._script.advice_shot(point))


def _key_frame(shot: Shot) -> bytes:
    panes = [pane.at(np.array([shot.key_frame])) for pane in shot.panes]
    still(panes, shot.scale, PANE_SIZE).save(jpeg := io.BytesIO(), "JPEG", quality=78, optimize=True)
    return jpeg.getvalue()
