"""The pictures of a page: the frames at which the student's video stops."""

import io
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..film.page import still
from ..film.shots import Shot
from ..film.source import with_footage_at_hand
from ..film.team.own_place import paint_own_place
from ..studio.review.feedback import Advice
from ..studio.review.remarks import Pin
from .feedback_script import FeedbackScript
from .performers import Performer
from .results import StudentResult

if TYPE_CHECKING:
    from PIL.Image import Image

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

    @property
    def are_coloured(self) -> bool:
        """Whether the dancer is coloured by deviation. One whose score says little is plain."""
        return self._script.scale is not None

    def is_from_above(self, advice: Advice) -> bool:
        """Say whether a correction is of the dancer's place in a team, which two lone figures would not show."""
        return bool(self._result.membership and advice.correction and advice.correction.kind == "formation")

    def _draw(self, point: Advice | Pin) -> bytes:
        if isinstance(point, Pin):
            picture = _key_frame(self._script.pin_shot(point))
        elif (membership := self._result.membership) and self.is_from_above(point):
            picture = paint_own_place(membership, point.start, point.end, (2 * PANE_SIZE[0], PANE_SIZE[1]))
        else:
            picture = _key_frame(self._script.advice_shot(point))
        picture.save(jpeg := io.BytesIO(), "JPEG", quality=78, optimize=True)
        return jpeg.getvalue()


def _key_frame(shot: Shot) -> "Image":
    panes = [pane.at(np.array([shot.key_frame])) for pane in shot.panes]
    return still(panes, shot.scale, PANE_SIZE)
