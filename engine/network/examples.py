"""The labelled takes that a network learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..batch import Notify
from ..compare.template import Template
from ..errors import Refusal
from ..formats.sheet import Sheet, SheetRow
from ..messages import Message
from ..motion.take import Take


@dataclass(frozen=True, eq=False)
class Example:
    """A take that is a `standard`, has a teacher's `score`, or both. It may be a `step` of a `routine`."""

    take: Take
    action: str = ""
    dancer: str = ""
    standard: bool = False
    score: float | None = None
    routine: str = ""
    step: float | None = None
    template: Template | None = None
    """The standard whose average `take` is, so that its parts, strictness and spread are kept."""

    @property
    def is_labelled(self) -> bool:
        """Whether a network can learn from it."""
        return self.standard or self.score is not None


def examples_from_sheet(sheet: Sheet, takes: Sequence[tuple[SheetRow, Take]], note: Notify) -> list[Example]:
    """Return the takes that are marked standard or have a score, and note what was assumed or left out."""
    file, rows = sheet.path.name, len(takes)
    unlabelled = not {"standard", "score"} & set(sheet.columns)
    candidates = [
        Example(take, row.action, row.dancer, row.standard or unlabelled, row.score, row.routine, row.step)
        for row, take in takes
    ]
    examples = [example for example in candidates if example.is_labelled]
    if not examples:
        raise Refusal(
            "no take is marked standard or has a score, so there is nothing to learn from. "
            "Mark the best takes as standard, or give scores."
        ).about(file)
    if unlabelled:
        note(Message("{file} has no standard or score column, so every take counts as a standard.", file=file))
    if count := rows - len(examples):
        note(Message("Left out {count} of {rows} takes: neither standard nor graded.", count=count, rows=rows))
    return examples
