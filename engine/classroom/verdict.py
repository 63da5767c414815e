"""A take's one headline, and whether its score can stand beside the others'."""

from ..compare.result import WELL_SEEN, Comparison
from ..compare.words.phrase_names import phrase_words
from ..messages import Message
from ..motion.damage import damage_notes
from ..studio.review.feedback import Advice
from ..studio.review.marking import Marking


def is_marked(comparison: Comparison) -> bool:
    """Say whether a take has a score that tells anything about its dancer."""
    return comparison.score is not None and comparison.same_movement and not is_poorly_tracked(comparison)


def is_poorly_tracked(comparison: Comparison) -> bool:
    """Say whether the tracker saw so little that its mistakes would pass for the dancer's."""
    return comparison.seen < WELL_SEEN or (comparison.score is None and not damage_notes(comparison.notes))


def why_set_apart(comparison: Comparison) -> str:
    """Say why a take is not to be ranked, charted or praised by its score; or nothing if it is."""
    if damage_notes(comparison.notes):
        return Message("file damaged or cut off")
    if comparison.score is None:
        return Message("Too poorly tracked to score")
    if comparison.seen < WELL_SEEN:
        return Message("only {share:.0%} tracked", share=comparison.seen)
    return "" if comparison.same_movement else Message("Another movement")


def headline(comparison: Comparison, grade: str, marking: Marking) -> str:
    """Return the mark that a student is shown, if any: the teacher's grade, or else the score as they mark it."""
    if grade:
        return "" if marking.hide_numbers and any(map(str.isdigit, grade)) else grade
    return "" if why_set_apart(comparison) else marking.mark(comparison.score).text


def measured_words(advice: Advice, marking: Marking) -> str:
    """Word what was measured for a student, without its size or time where numbers are hidden."""
    if not (advice.text and advice.correction and marking.hide_numbers):
        return advice.text
    fault, phrase = advice.correction.fault, phrase_words(advice.correction.phrase)
    return Message("{fault} in {phrase}", fault=fault, phrase=phrase) if phrase else fault
