"""The tidy spreadsheets: a row for each pick, and a row for each participant's reasons."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from .plan import PRACTICE, REASON_ASPECTS, REASON_PARTS, Plan, replace_names
from .results import Results
from .scores import classifier_ballot

_PICK_COLUMNS = (
    *("participant", "group", "lineup", "round", "condition", "figures", "own_place"),
    *("rank", "points", "place", "picked", "is_self", "stimulus", "pick_seconds", "classifier_picked"),
    *("round_seconds", "timed_out", "replays", "enlargements", "screen_fps", "counted"),
)


@dataclass(frozen=True)
class DisplayNames:
    """Gives the label under which each person appears in the results: their code, unless names are asked for."""

    plan: Plan
    names: bool

    def __call__(self, code: str) -> str:
        if code not in self.plan.dancers:
            return f"{code} (withdrawn)"
        return self.plan.dancers[code].name if self.names else code

    def in_text(self, words: str) -> str:
        """Put each dancer's label in place of their full name, in a participant's own words."""
        return replace_names(words, {dancer.name: self(code) for code, dancer in self.plan.dancers.items()})


def pick_rows(results: Results, display: DisplayNames, counted: Collection[str]) -> Iterator[Sequence[object]]:
    """Yield the rows of picks.csv, header first.

    Places count from 1, across and then down. A rank that time left empty has a row with no place. `counted` are the
    participants on whom the verdict rests.
    """
    yield _PICK_COLUMNS
    plan = results.plan
    for code, answers in results.answers.items():
        dancer = plan.dancers[code]
        for index, answer in enumerate(answers):
            if answer.condition == PRACTICE:
                continue
            by_classifier = ballot.ranked if (ballot := classifier_ballot(plan, code, index)) else []
            before = [display(code), dancer.group, dancer.lineup, index + 1 - plan.protocol.practice, answer.condition]
            before += [len(answer.dancers), answer.dancers.index(code) + 1]
            after = [answer.seconds, int(answer.timed_out), answer.replays, answer.enlargements, answer.screen_fps]
            for rank, place in enumerate(answer.picks):
                pick: list[object] = [0, "", "", 0, "", ""]
                if place is not None:
                    picked = answer.dancers[place]
                    pick = [plan.protocol.points[rank], place + 1, display(picked), int(picked == code)]
                    pick += [answer.stimuli[place], answer.pick_seconds[rank]]
                classified = display(str(by_classifier[rank])) if rank < len(by_classifier) else ""
                yield [*before, rank + 1, *pick, classified, *after, int(code in counted)]


def reason_rows(results: Results, display: DisplayNames) -> Iterator[Sequence[object]]:
    """Yield the rows of reasons.csv, header first."""
    yield ["participant", "group", *(reason.replace(" ", "_") for reason in (*REASON_PARTS, *REASON_ASPECTS)), "words"]
    for code, reasons in results.reasons.items():
        ticks = [int(reason in reasons.judged_by) for reason in (*REASON_PARTS, *REASON_ASPECTS)]
        yield [display(code), results.plan.dancers[code].group, *ticks, display.in_text(reasons.words)]
