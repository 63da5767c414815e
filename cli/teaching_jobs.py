"""Worker jobs for a whole class: the report, and what goes into each video."""

import importlib.util
from pathlib import Path
from typing import Any

from ..engine.classroom.report import write_report
from ..engine.classroom.results import StudentResult, assess_class, by_student, class_videos
from ..engine.errors import Refusal, explain
from ..engine.progress import Progress, subprogress
from ..engine.studio.studio import Studio
from .jobs import job


def _class_of(
    studio: Studio, action: str, assess: Any, progress: Progress
) -> tuple[list[StudentResult], dict[Path, str]]:
    """The takes of one action, or of all."""
    rows = [row for row in studio.rows() if action in ("", row.action)]
    return assess_class(rows, studio.library.templates(), assess=assess, progress=progress)


@job
def report_job(progress: Progress, folder: str, action: str) -> dict[str, Any]:
    """For the whole class. Also gives Blender the grid for one action, or all: each student's latest take by phrase."""
    studio, assess, unscored = Studio(Path(folder)), None, []
    if studio.network.exists() and importlib.util.find_spec("torch"):
        from ..engine.network.model import Network

        try:
            assess = Network.load(studio.network).assess
        except Refusal as refusal:
            unscored.append(explain(refusal))
    lessons, problems = _class_of(studio, "", assess, subprogress(progress, 0, 0.7))
    write_report(lessons, list(problems.values()), studio.report, subprogress(progress, 0.7, 1))
    grids: dict[str, list[Any]] = {}
    for (standard, dancer), (*_, lesson) in by_student(
        [each for each in lessons if action in ("", each.row.action)]
    ).items():
        phrases = [(marks.name, marks.score) for marks in lesson.comparison.phrase_marks]
        row = {
            "grade": lesson.row.score,
            "dancer": dancer,
            "key": studio.key(lesson.row.file),
            "score": lesson.comparison.score,
            "phrases": phrases,
        }
        grids.setdefault(standard, []).append(row)
    return {
        "grids": {name: sorted(rows, key=lambda r: r["score"]) for name, rows in grids.items()},
        "problems": unscored
        + [problems[r.file] for r in studio.rows() if r.file in problems and action in ("", r.action)],
    }


@job
def plan_videos_job(progress: Progress, folder: str, action: str, kind: str, dancer: str) -> dict[str, Any]:
    """For one dancer, or with "" for the class."""
    lessons, problems = _class_of(Studio(Path(folder)), action, None, progress)
    return {
        "videos": class_videos([each for each in lessons if dancer in ("", each.dancer)], kind),
        "problems": list(problems.values()),
    }
