"""Moves a standard's scale to suit its own good takes, or a teacher's grades. Colours and corrections move with it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import Refusal
from ..motion.take import Take
from ..progress import Progress, silent, with_progress
from ..video.lifting.flat import with_depth
from .comparison import align_and_judge
from .judge.shape import Shape
from .poses import poses_of
from .settings import SETTINGS
from .template import Template

FEWEST_GRADES = 3
_FURTHEST = 30
_LENIENCIES = np.arange(-12, 17) / 4


def leniency_for_good_takes(shapes: Sequence[Shape]) -> float:
    """Return the least leniency at which the typical one of a standard's takes, held against the rest, does well."""
    for leniency in _LENIENCIES[_LENIENCIES >= 0]:
        if np.median([replace(shape, leniency=leniency).losses.sum() for shape in shapes]) <= SETTINGS.good_take_loss:
            break
    return float(leniency)


def anchor_on_grades(template: Template, graded: Sequence[tuple[Take, float]], progress: Progress = silent) -> Template:
    """Set the leniency at which some takes' scores come nearest to their grades, which run from 0 to 100."""
    scores, grades = [], []
    for take, grade in with_progress(graded, progress, "Comparing take"):
        with_depth(take).require_analysable()
        _, judgement = align_and_judge(poses_of(take), template)
        if judgement.seen() >= SETTINGS.least_seen:
            shapes = (replace(judgement.shape, leniency=each) for each in _LENIENCIES)
            scores.append([replace(judgement, shape=shape).score for shape in shapes])
            grades.append([grade])
    if len(grades) < FEWEST_GRADES:
        words = (
            "{standard}: anchoring needs {limit} graded takes that can be scored, and there are {number}. Grade more."
        )
        raise Refusal(words, standard=template.name, limit=FEWEST_GRADES, number=len(grades))
    measured, given = np.median(np.array(scores)[:, _LENIENCIES == 0]), np.median(grades)
    # Where nobody has over half marks, the grades are more likely out of something else.
    if abs(measured - given) > _FURTHEST or np.max(grades) <= 50 < measured:
        raise Refusal(
            "{standard}: your grades are about {grade:.0f} of 100 and the scores about {score:.0f}, too far apart to "
            "match. Check what the grades are out of, and that the takes are of this dance.",
            standard=template.name,
            grade=given,
            score=measured,
        )
    misses = np.abs(np.subtract(scores, grades)).mean(axis=0)
    # Of leniencies that suit the grades equally, the one that changes least.
    leniency = float(_LENIENCIES[(misses + 0.1 * np.abs(_LENIENCIES)).argmin()])
    return replace(template, leniency=leniency, matches_grades=True)
