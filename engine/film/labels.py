"""The words under a dancer's name, on stage and in videos."""

from ..compare.result import WELL_SEEN
from ..messages import Message
from ..motion.damage import damage_notes
from ..storage import Facts
from ..studio.review.marking import Marking

_USUAL = Marking()


def standard_words(synthetic: bool) -> str:
    """Word the line under a standard's name."""
    return Message("Standard (synthetic)" if synthetic else "Standard")


def marked_score(comparison: Facts) -> float | None:
    """Return the score in a comparison's summary, unless it says little: of another movement, or poorly tracked."""
    score: float | None = comparison["score"]
    return score if comparison["same_movement"] and comparison["seen"] >= WELL_SEEN else None


def brief_result(comparison: Facts, marking: Marking) -> str:
    """Word a result in as few letters as will do, for a label among a whole class's."""
    if (score := marked_score(comparison)) is None:
        return Message("not scored")
    return marking.mark(score).number or marking.mark(score).text


def result_words(
    comparison: Facts | None, assessment: Facts | None, colouring: str, bodies: int, marking: Marking = _USUAL
) -> tuple[str, list[str]]:
    """Word a dancer's result and the remarks on it, from the summaries of whichever results they have."""
    if comparison:
        text, remarks = _compared(comparison, marking)
        # The headline stays the same whatever the colours show.
        if assessment and colouring == "ATTENTION" and (other := _assessed(assessment, marking)[0]) not in ("", text):
            remarks.insert(0, other)
    elif assessment:
        text, remarks = _assessed(assessment, marking)
    else:
        return "", []
    return text, [*remarks, Message("{count} people in view", count=bodies)] if bodies > 1 else remarks


def _assessed(assessment: Facts, marking: Marking) -> tuple[str, list[str]]:
    if (withheld := assessment.get("withheld")) == "untracked":
        return Message("Too poorly tracked to score"), []
    if withheld in ("still", "other_movement"):
        return Message("Another movement"), []
    if not assessment["familiar"]:
        return Message("Unlike the good takes"), []
    score, uncertainty = assessment["score"], assessment["uncertainty"]
    if assessment.get("graded"):  # Its scale is the teacher's, so it must not pass for a score out of 100.
        text = Message("Likely grade {score:.0f} ± {uncertainty:.0f}", score=score, uncertainty=uncertainty)
    else:
        text = Message("Network score {score:.0f} ± {uncertainty:.0f}", score=score, uncertainty=uncertainty)
    return "" if marking.hide_numbers else text, [Message("mirrored")] if assessment["mirrored"] else []


def _compared(comparison: Facts, marking: Marking) -> tuple[str, list[str]]:
    if comparison["score"] is None:
        return Message("Too poorly tracked to score"), []
    if comparison["seen"] < WELL_SEEN:
        return Message("only {share:.0%} tracked", share=comparison["seen"]), []
    if not comparison["same_movement"]:
        return Message("Another movement"), []
    remarks: list[str] = [Message("mirrored")] if comparison["mirrored"] else []
    if damage_notes(comparison["notes"]):
        remarks.append(Message("file damaged or cut off"))
    mark = marking.mark(comparison["score"])
    return Message("Score {score:.0f}", score=comparison["score"]) if mark.text == mark.number else mark.text, remarks
