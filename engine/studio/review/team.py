"""Lays the teacher's review of each member over a team's cues."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...messages import Message
from ...teams.result import Cue
from .feedback import Advice, Feedback

_ARMS = ("left_arm", "right_arm")


def review_cues(cues: Sequence[Cue], feedback: Sequence[Feedback]) -> tuple[Cue, ...]:
    """Return the cues as the team is to get them. `feedback` is each member's, in the group's order.

    Somebody whose correction was struck out is not called, and somebody whose was reworded is called in those words.
    """
    return tuple(reviewed for cue in cues for reviewed in _review_cue(cue, feedback))


def _review_cue(cue: Cue, feedback: Sequence[Feedback]) -> Iterator[Cue]:
    behind = {
        member: next((each for each in feedback[member].listed if _is_behind(each, cue)), None)
        for member in cue.who or range(len(feedback))
    }
    if not any(advice and (advice.struck or advice.words) for advice in behind.values()):
        yield cue
        return
    by_words: dict[str, list[int]] = {}
    for member, advice in behind.items():
        if advice and not advice.struck:
            by_words.setdefault(advice.words, []).append(member)
        elif not advice and cue.who:
            by_words.setdefault("", []).append(member)
    for words, members in by_words.items():
        who = () if len(members) == len(feedback) else tuple(members)
        yield replace(cue, who=who, advice=Message("{words}", words=words) if words else cue.advice)


def _is_behind(advice: Advice, cue: Cue) -> bool:
    """Say whether a cue was made from this correction. A prop's stands for that of the arms or the place."""
    if not (found := advice.correction) or not advice.is_found:
        return False
    if cue.kind != "prop":
        return (found.kind, found.cue) == (cue.kind, cue.advice)
    is_of_prop = found.kind == "formation" or (found.kind == "shape" and found.part in _ARMS)
    return is_of_prop and cue.covers(replace(cue, start=found.start, end=found.end))
