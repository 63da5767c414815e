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
_BOTH_SIDES = 0.5
"""A limb with this much of its twin's share is named with it."""
_NO_PART = Message("The network singles out no part.")
_PAIRS = {"arm": Message("arms"), "leg": Message("legs")}


def second_opinion(assessment: Facts, comparison: Facts | None) -> str:
    """Say whether a network agrees about the main fault, and what grade it expects if it learnt the teacher's.

    Both are summaries, and the assessment's also has its `parts`.
    """
    if doubt := doubt_about(assessment):
        return doubt
    score, uncertainty, (low, high) = assessment["score"], assessment["uncertainty"], assessment.get("scale", (0, 100))
    # A take that lost less than the score's error has a most attended part too, but nothing there is worth a look.
    opinion = _about_parts(assessment["parts"], comparison, is_faultless=score + uncertainty >= high)
    if not assessment.get("graded"):
        return opinion
    words = "{opinion} Your grades run from {low:g} to {high:g}, and it expects {score:.0f} ± {uncertainty:.0f}."
    return Message(words, opinion=opinion, low=low, high=high, score=score, uncertainty=uncertainty)


def _about_parts(shares: dict[str, float], comparison: Facts | None, is_faultless: bool) -> Message:
    lost, corrections = (comparison.get("lost", {}), comparison["corrections"]) if comparison else ({}, [])
    shapes = [_parts_of(each) for each in corrections if each["kind"] == "shape"]
    corrected = [part for parts in shapes for part in parts]
    top = max(shares, key=shares.__getitem__)
    leading = [part for part in sorted(shares, key=lambda part: -shares[part]) if shares[part] >= _NEARLY * shares[top]]
    # A passage that was left out is charged to the parts that move in it, though they did nothing wrong.
    if shares[top] < _STANDS_OUT or max(lost, key=lost.__getitem__, default="") == "left_out":
        return _NO_PART

    def worded(part: str) -> Message:
        other = other_side(part)
        is_shared = other != part and shares[other] >= _BOTH_SIDES * shares[part]
        is_pair = is_shared and (other in corrected) == (part in corrected)
        return _PAIRS[part.partition("_")[2]] if is_pair else body_words(part)

    main = [*shapes[0], max(corrected, key=lambda part: lost.get(part, 0))] if shapes else []
    if agreed := [part for part in leading if part in main]:
        return Message("The network agrees that the main fault is in the {part}.", part=worded(agreed[0]))
    if is_faultless:
        return _NO_PART
    if not comparison:
        return Message("The network finds the main fault in the {part}.", part=worded(top))
    if top in corrected:
        return Message("The network would start with the correction to the {part}.", part=worded(top))
    return Message("Look at the {part} too: the network finds the main fault there.", part=worded(top))


def _parts_of(correction: Facts) -> list[str]:
    part = correction["part"]
    return [part, other_side(part)] if correction.get("side") == "both" else [part]
