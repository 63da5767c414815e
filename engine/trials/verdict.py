"""Decides what a trial has shown, by tests that were fixed before it was run."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import StrEnum

from .power import ALPHA, smallest_p
from .results import Contrast, Finding, PairedContrast, Results
from .statistics import p_text


class Verdict(StrEnum):
    """What can be said, from the least to the most."""

    PENDING = "pending"
    """The planned sample has not been reached."""
    TOO_FEW = "too few"
    NOT_SHOWN = "not shown"
    FIGURE = "figure"
    """They know their figure, which may be by its posture alone."""
    MOVEMENT = "movement"


@dataclass(frozen=True)
class Analysis:
    """A trial's verdict, with the tests behind it. While it is pending, there is no test and no interval."""

    verdict: Verdict
    counted: Results
    """The answers that it rests on."""
    findings: list[Finding]
    comparisons: list[PairedContrast]
    contrasts: list[Contrast]

    @property
    def movement_test(self) -> PairedContrast | None:
        """The comparison of single takes with their stills, where the trial planned one."""
        return next((each for each in self.comparisons if each.planned), None)


def analyse(results: Results) -> Analysis:
    """Test the planned sample. The movement test counts only after the main test, so neither needs correcting."""
    if not (counted := results.planned_sample()):
        return Analysis(Verdict.PENDING, results, results.findings(tested=False), [], [])
    analysis = Analysis(Verdict.NOT_SHOWN, counted, counted.findings(), counted.comparisons(), counted.contrasts())
    p, movement = analysis.findings[0].p, analysis.movement_test
    lineups = Counter(card.lineup for card in counted.cards(counted.plan.protocol.conditions))
    if p is None or smallest_p(lineups.values()) > ALPHA:
        return replace(analysis, verdict=Verdict.TOO_FEW)
    if p > ALPHA:
        return analysis
    by_movement = movement and movement.difference > 0 and movement.p <= ALPHA
    return replace(analysis, verdict=Verdict.MOVEMENT if by_movement else Verdict.FIGURE)


def verdict_words(analysis: Analysis) -> tuple[str, str]:
    """Word the verdict as a headline and its grounds."""
    results, main = analysis.counted, analysis.findings[0]
    if analysis.verdict == Verdict.PENDING:
        done = f"{len(results.finishers)} of the {results.plan.participants_needed} planned participants have finished."
        return "No verdict yet.", f"{done} Nothing is tested until then, because testing as you go finds false effects."
    scores = f"Their own figure got {main.own_score:.2f} points a round, where guessing gives {main.chance:.2f}"
    if analysis.verdict == Verdict.TOO_FEW:
        return "Too few have taken part to say.", f"{scores}, but even perfect picks could not reach p = {ALPHA}."
    scores += f" (uncorrected p = {p_text(main.p)})."
    if analysis.verdict == Verdict.NOT_SHOWN:
        return "This trial does not show that they can pick out their own figure.", scores
    if test := analysis.movement_test:
        scores += f" Moving takes scored {test.difference:+.2f} against still poses of the same takes"
        scores += f" (uncorrected p = {p_text(test.p)})."
    else:
        scores += " This trial cannot set single takes against still poses from all through them."
    if analysis.verdict == Verdict.MOVEMENT:
        return "They can pick out their own movement, and better than their still poses.", scores
    return "They can pick out their own figure, but posture alone could explain it.", scores
