"""What a class most needs to be taught next, from the corrections that its teacher let stand."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..studio.names import name_key
from ..studio.review.feedback import Advice
from .results import StudentResult

_Case = tuple[StudentResult, Advice]
_OTHER = {"left": "right", "right": "left"}


class Priority(NamedTuple):
    """One thing to teach, and who needs it."""

    example: tuple[StudentResult, Advice]
    """The clearest case, among those worded as most of them are."""
    dancers: list[str]
    phrase: str
    """Where most of them go wrong, if that is one phrase."""


def teaching_priorities(latest: Sequence[StudentResult]) -> list[Priority]:
    """Group the students' corrections, and put first what most students need, and then what cost most."""
    groups = defaultdict[tuple[str, ...], list[_Case]](list)
    for result in latest:
        for advice in result.feedback.advice:
            groups[_lesson(advice)].append((result, advice))
    lessons = (part for cases in groups.values() for part in _split_sides(cases) if part)
    ranked = sorted(lessons, key=lambda cases: (-len(_dancers(cases)), -sum(_points(a) for _, a in cases)))
    return list(map(_priority, ranked))


def _lesson(advice: Advice) -> tuple[str, ...]:
    """Return what is equal for corrections that one exercise mends, such as a low left elbow and two low arms."""
    if not (found := advice.correction):
        return (name_key(advice.words),)
    is_limb = found.kind == "shape" and found.side
    return found.kind, found.direction, found.part.partition("_")[2] if is_limb else found.subject


def _split_sides(cases: list[_Case]) -> tuple[list[_Case], list[_Case]]:
    """Set apart those whose fault is on the opposite limb from the one that the group's cue would name."""
    opposite = _OTHER.get(_side(_example(cases)))
    return [each for each in cases if _side(each) != opposite], [each for each in cases if _side(each) == opposite]


def _side(case: _Case) -> str:
    """Return a fault's side as the standard has it, which for a mirrored dancer is their other one."""
    result, advice = case
    side = advice.correction.side if advice.correction else ""
    return _OTHER.get(side, side) if result.comparison.mirrored else side


def _example(cases: list[_Case]) -> _Case:
    cues = Counter(advice.cue for _, advice in cases)
    return max(cases, key=lambda case: (cues[case[1].cue], bool(case[1].words), _points(case[1])))


def _points(advice: Advice) -> float:
    return advice.correction.points if advice.correction else 0.0


def _dancers(cases: list[_Case]) -> list[str]:
    return list(dict.fromkeys(result.dancer for result, _ in cases))


def _priority(cases: list[_Case]) -> Priority:
    ((phrase, count),) = Counter(each.correction.phrase if each.correction else "" for _, each in cases).most_common(1)
    return Priority(_example(cases), _dancers(cases), phrase if count > max(len(cases) / 2, 1) else "")
