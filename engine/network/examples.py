"""What a network learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..errors import Refusal
from ..motion.take import Take

if TYPE_CHECKING:
    from ..formats.sheet import Sheet, SheetRow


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

    @property
    def teaches(self) -> bool:
        return self.standard or self.score is not None


def examples_from(sheet: "Sheet", takes: Sequence[tuple["SheetRow", Take]]) -> tuple[list[Example], list[str]]:
    """The takes that are marked standard or have a score, and notes on what was assumed or left out."""
    unmarked = not {"standard", "score"} & set(sheet.columns)
    every = [
        Example(take, row.action, row.dancer, row.standard or unmarked, row.score, row.routine, row.step)
        for row, take in takes
    ]
    examples = [example for example in every if example.teaches]
    if not examples:
        raise Refusal(
            f"{sheet.path.name}: no take is marked standard or has a score, so there is nothing to learn from. "
            "Mark the best takes as standard, or give scores."
        )
    notes = []
    if unmarked:
        notes.append(f"{sheet.path.name} has no standard or score column, so every take counts as a standard.")
    if len(examples) < len(every):
        notes.append(f"Left out {len(every) - len(examples)} of {len(every)} takes: neither standard nor graded.")
    return examples, notes
