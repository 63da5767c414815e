"""A whole class at once: its report, and what goes into its videos and pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..batch import Notify, attempt, ignore
from ..classroom.report import FILES, first_release_report, report_files
from ..classroom.results import (
    EVERYBODY,
    GridRow,
    Selection,
    StudentResult,
    assess_class,
    class_videos,
    origin_of_results,
    score_grids,
)
from ..classroom.videos import Video
from ..compare.template import Template
from ..formats import ReadOptions
from ..formats.sheet import SheetRow
from ..messages import ENGLISH
from ..network import has_torch
from ..progress import Progress, silent, subprogress
from ..studio.origins import origin_of, record_elsewhere, with_ids
from ..studio.overwriting import OutputFolder
from ..studio.review.marking import Marking
from ..studio.studio import Studio
from .network import Assess, load_network
from .takes import AUTOMATIC, as_row


@dataclass(frozen=True)
class ClassReport:
    """A written report: its main page, each student's take in order of date, and why any take was left out."""

    page: Path
    results: list[StudentResult]
    problems: dict[Path, str]


def class_report(
    rows: Sequence[SheetRow],
    standards: Sequence[Template],
    out: Path,
    language: str = ENGLISH,
    assess: Assess | None = None,
    reading: ReadOptions = AUTOMATIC,
    progress: Progress = silent,
    *,
    chosen: Selection = EVERYBODY,
    marking: Marking | None = None,
    inputs: Sequence[Path] = (),
    overwrite: bool = False,
    note: Notify = ignore,
) -> ClassReport:
    """Compare each student's takes with the standard of their action, and write the report into the folder `out`.

    `language` is "en", "ja" or "zh", for the teacher and for any student whose rows name none. `assess` is a trained
    network's, and adds its opinion. `marking` replaces the studio's. An earlier report is refreshed. Any other file
    needs `overwrite`, and neither a recording nor one of the `inputs` is ever replaced.
    """
    recordings = [file for row in rows for file in row.files]
    folder = OutputFolder(out, "report", [*inputs, *recordings], overwrite, note, first_release_report)
    folder.require_free(FILES)
    rows = [with_ids(as_row(row, reading)) for row in rows]
    results, problems = assess_class(
        rows, standards, reading, assess, subprogress(progress, 0, 0.4), chosen, marking, note
    )
    files, shown = report_files(results, list(problems.values()), language, subprogress(progress, 0.4, 1))
    origins = {name: origin_of_results(each) for name, each in shown.items()}
    whole = origin_of(
        (row for row in rows if not row.standard and chosen.includes(row)), (each.template for each in results)
    )
    folder.write(files, dict.fromkeys(files, whole) | origins)
    record_elsewhere(out, whole, recordings)
    return ClassReport(out / FILES[0], results, problems)


def report_on_studio(
    studio: Studio, chosen: Selection, language: str, note: Notify = ignore, progress: Progress = silent
) -> dict[str, list[GridRow]]:
    """Write the studio's whole report. The grids and the notes are about the `chosen` takes alone."""
    assess, rows = None, studio.rows()
    if studio.network.exists() and has_torch():
        assess = attempt(lambda: load_network(studio.network).assess).value_or_note(note)
    report = class_report(
        rows, studio.library.templates(), studio.report, language, assess, progress=progress, note=note
    )
    for row in rows:
        if row.file in report.problems and chosen.includes(row):
            note(report.problems[row.file])
    keys = {row.take_id: key for key, row in studio.by_key(rows).items()}
    return score_grids([each for each in report.results if chosen.includes(each.row)], keys)


def plan_studio_videos(
    studio: Studio, chosen: Selection, kind: str, note: Notify = ignore, progress: Progress = silent
) -> list[Video]:
    """Plan a video for each student and action among the `chosen` takes."""
    results, problems = assess_class(
        studio.rows(), studio.library.templates(), AUTOMATIC, None, progress, chosen, note=note
    )
    for problem in problems.values():
        note(problem)
    return class_videos(results, kind)
