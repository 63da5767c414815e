"""What the class's pages were made from."""

from collections.abc import Sequence

from ..compare.template import Template
from ..formats import ReadOptions
from ..formats.sheet import SheetRow
from ..ledger import digest_of
from ..messages import Message
from ..reports.provenance import Provenance, file_hash, reading_settings
from ..studio.review.marking import Marking
from .results import StudentResult


def results_provenance(results: Sequence[StudentResult], for_teacher: bool = False) -> Provenance:
    """Describe the recordings and the standards behind some results."""
    takes = [(result.row, result.reading) for result in results]
    return lesson_provenance(takes, [result.template for result in results], results[-1].marking, for_teacher)


def lesson_provenance(
    takes: Sequence[tuple[SheetRow, ReadOptions]],
    standards: Sequence[Template],
    marking: Marking,
    for_teacher: bool = False,
) -> Provenance:
    """Describe recordings, each with how it was read, and standards.

    Only the teacher sees the files' names, which may be those of classmates who were filmed too.
    """
    inputs = []
    for number, (row, reading) in enumerate(takes, 1):
        name = row.file.name if for_teacher else Message("Take {number}", number=number)
        if options := ", ".join(f"{option}: {value}" for option, value in reading_settings(reading).items()):
            name = Message("{name} ({options})", name=name, options=options)
        inputs += [(name, file_hash(row.file))] if row.file.exists() else []
    for standard in dict.fromkeys(standards):
        inputs.append((standard.name if for_teacher else Message("Standard"), digest_of(standard.pack())))
    return Provenance({"pass-mark": marking.pass_mark} if for_teacher or not marking.hide_numbers else {}, inputs)
