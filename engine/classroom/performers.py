"""The dancers and the standard as the panes of a video."""

from dataclasses import dataclass, field

import numpy as np

from ..compare.result import Comparison
from ..compare.template import Template
from ..film.labels import result_words, standard_words
from ..film.shots import Pane, Role
from ..messages import Message, comma_list
from ..motion.segments import segment_confidence
from ..motion.take import Take
from ..network.assessment import Assessment
from ..reports import palette
from ..studio.review.marking import Marking
from ..studio.review.remarks import Review

_SCALES = {"DEVIATION": palette.DEVIATION, "ATTENTION": palette.ATTENTION, "CONFIDENCE": palette.CONFIDENCE}


@dataclass(frozen=True, eq=False)
class Performer:
    """A dancer in a video, with their results and the colouring that they are shown in."""

    label: str
    take: Take
    comparison: Comparison | None = None
    assessment: Assessment | None = None
    group: str = ""
    colouring: str = "DEVIATION"
    review: Review = field(default_factory=Review)
    marking: Marking = field(default_factory=Marking)
    grade: str = ""
    note: str = ""
    """These four are the teacher's."""

    @property
    def values(self) -> np.ndarray | None:
        """(frames, segments) on the colouring's scale, or None if there is no such result."""
        confidence = segment_confidence(self.take)
        found = {
            "DEVIATION": self.comparison.excess if self.comparison else None,
            "ATTENTION": self.assessment.attention if self.assessment else None,
            "CONFIDENCE": confidence,
        }
        values = found[self.colouring]
        return None if values is None else np.where(confidence > 0, values, np.nan)

    @property
    def scale(self) -> palette.Scale | None:
        """The legend of its colours, if it has any."""
        return None if self.values is None else _SCALES[self.colouring]

    @property
    def result(self) -> str:
        """The words beside its name."""
        comparison = self.comparison.summary() if self.comparison else None
        assessment = vars(self.assessment) if self.assessment else None
        text, remarks = result_words(comparison, assessment, self.colouring, self.take.bodies, self.marking)
        return comma_list([text, *remarks])

    def pane(self, times: np.ndarray, view: float = 0.0) -> Pane:
        """Show some seconds of the take."""
        return Pane([Role(self.take, times, self.values)], self.label, self.result, view)


def camera_view(take: Take) -> float:
    """Return the degrees round from a take's front at which its footage was filmed."""
    if not take.footage or take.viewpoint is None:
        return 0.0
    x, y, _ = take.viewpoint - np.nanmedian(take.positions.reshape(-1, 3), axis=0)
    return float(np.degrees(np.arctan2(x, -y)))


def standard_pane(template: Template, moments: np.ndarray, mirrored: bool, view: float = 0.0, turn: float = 0) -> Pane:
    """Show some seconds of the standard."""
    words = [standard_words(template.is_synthetic), *([Message("mirrored")] if mirrored else [])]
    take = (template.mirror_image if mirrored else template).take
    return Pane([Role(take, np.minimum(moments, take.seconds), turn=turn)], template.name, comma_list(words), view)


def phrase_names(template: Template, moments: np.ndarray, counts: bool = False) -> list[str]:
    """Name the phrase at each moment, with the count beside it if that is wanted."""
    names = [template.phrase_at(moment) for moment in moments.tolist()]
    if counts and template.beat:
        beats = np.floor((moments - template.beat.first) * template.beat.tempo / 60 + 1e-6).astype(int)
        names = [
            f"{name}   {beat % 8 + 1}".strip() if beat >= 0 else name for name, beat in zip(names, beats, strict=True)
        ]
    return names if any(names) else []


def is_mirrored(comparison: Comparison, template: Template) -> bool:
    """Say whether to show the standard's mirror image. Where sides are fixed, the dancer has to see the right one."""
    return comparison.mirrored and template.sides == "either"
