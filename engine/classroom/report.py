"""The class report: one page for the teacher, one for each student alone, and a spreadsheet."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ..batch import map_in_threads
from ..messages import ENGLISH
from ..progress import Progress, silent
from ..studio.names import distinct_names
from .pages.student import student_page
from .pages.teacher import teacher_page
from .pages.writer import TITLE_PREFIX
from .pictures import Pictures
from .results import StudentResult
from .spreadsheet import scores_spreadsheet

FILES = ("index.html", "scores.csv")
"""Those that every report has, beside the pages in students/."""


def page_names(results: Sequence[StudentResult]) -> dict[str, list[StudentResult]]:
    """Name a page for each student, and list their takes."""
    takes = defaultdict(list)
    for result in results:
        takes[result.dancer].append(result)
    return {f"{name}.html": takes[dancer] for dancer, name in distinct_names(sorted(takes, key=str.casefold)).items()}


def report_files(
    results: Sequence[StudentResult], problems: Sequence[str], language: str = ENGLISH, progress: Progress = silent
) -> tuple[dict[str, bytes], dict[str, list[StudentResult]]]:
    """Make the report's files, by name, and say which results each student's page shows."""
    shown, pictures = {f"students/{name}": takes for name, takes in page_names(results).items()}, cache(Pictures)
    pages = map_in_threads([*shown.values()], lambda t: student_page(t, language, pictures), progress, "Writing page")
    files = dict(zip(shown, pages, strict=True))
    files |= zip(FILES, (teacher_page(results, problems, language, pictures), scores_spreadsheet(results)), strict=True)
    return files, shown


def first_release_report(folder: Path) -> list[Path]:
    """List the files of a report that has no ledger, by the titles of its pages."""
    if not (index := folder / FILES[0]).is_file() or not _is_ours(index):
        return []
    return [index, *folder.glob(FILES[1]), *filter(_is_ours, sorted(folder.glob("students/*.html")))]


def _is_ours(page: Path) -> bool:
    with page.open("rb") as file:
        return f"<title>{TITLE_PREFIX}".encode() in file.read(2000)
