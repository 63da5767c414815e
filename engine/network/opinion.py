"""What a network adds to a comparison, in one line. The comparison's score stays the take's only headline."""

from ..compare.words.wording import body_words
from ..messages import Message
from ..motion.skeleton import PARTS, other_side
from ..storage import Facts
from .abstaining import doubt_about

_STANDS_OUT = 1.5 / len(PARTS)
"""The share of the attention from which a part is singled out."""
_NEARLY = 0.8
"""A part with this much of the most attended part's share is as good as level with it."""
_FAULTLESS = 95
"""Out of 100. Such a take has a most attended part too, but nothing there is worth a look."""
_NO_PART = Message("The network singles out no part.")


def second_opinion(assessment: Facts, comparison: Facts | None) -> str:
    """Say whether a network agrees about the weakest part, and what grade it expects if it learnt the teacher's.

    Both are summaries, and the assessment's also has its `parts`.
    """
    if doubt := doubt_about(assessment):
        return doubt
    lost = comparison.get("lost", {}) if comparison else {}
    shapes = [each for each in comparison["corrections"] if each["kind"] == "shape"] if comparison else []
    corrected = [each["part"] for each in shapes]
    corrected += [other_side(each["part"]) for each in shapes if each.get("side") == "both"]
    weakest = max(corrected, key=lambda part: lost.get(part, 0), default="")
    opinion = _about_parts(assessment["parts"], weakest, corrected)
    if not assessment.get("graded"):
        return opinion if assessment["score"] < _FAULTLESS else _NO_PART
    words = "{opinion} On the scale of your grades, it expects {score:.0f} ± {uncertainty:.0f}."
    return Message(words, opinion=opinion, score=assessment["score"], uncertainty=assessment["uncertainty"])


def _about_parts(shares: dict[str, float], weakest: str, corrected: list[str]) -> Message:
    top = max(shares, key=shares.__getitem__)
    if shares[top] < _STANDS_OUT:
        return _NO_PART
    if shares.get(weakest, 0) >= _NEARLY * shares[top]:
        return Message("The network agrees that the {part} is the weakest.", part=body_words(weakest))
    if top in corrected:
        return Message("The network would start with the {part}, which is corrected too.", part=body_words(top))
    return Message("The network points to the {part}, which is worth a look.", part=body_words(top))
