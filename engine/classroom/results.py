"""A class's takes, each matched to its standard and compared: what the report and the videos are made from."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from ..compare.comparison import compare
from ..compare.result import Comparison, Correction
from ..compare.template import Template
from ..errors import Refusal, explain
from ..formats import ReadOptions, load_take
from ..formats.parsing.dates import is_ambiguous
from ..formats.sheet import SheetRow
from ..motion.take import Take
from ..network.assessment import Assessment
from ..progress import Progress, silent, with_progress
from ..studio.names import distinct_names, plain


@dataclass(frozen=True, eq=False)
class StudentResult:
    """One student's take."""

    row: SheetRow
    take: Take
    template: Template
    comparison: Comparison
    assessment: Assessment | None

    @property
    def dancer(self) -> str:
        return self.row.dancer or self.row.file.stem

    @property
    def score(self) -> float:
        """The teacher's own, where they gave one."""
        return self.comparison.score if self.row.score is None else self.row.score


def standard_for(row: SheetRow, templates: Sequence[Template], only_action: bool) -> Template | None:
    """By action, and the teacher's own before a starter. A lone one also serves no action, and a sheet of only one."""
    own = [each for each in templates if not each.is_synthetic]
    for each in (*own, *templates):
        if row.action and plain(row.action) in (plain(each.name), plain(each.action)):
            return each
    candidates = own or templates
    unclaimed = len(candidates) == 1 and (not row.action or only_action)
    return candidates[0] if unclaimed else None


def _in_order(rows: list[SheetRow]) -> list[SheetRow]:
    """By date; or as the sheet lists them, where it has words such as "week 3" instead."""
    dates = {row.date for row in rows} - {""}
    if len(dates) > 1 and (unclear := sorted(filter(is_ambiguous, dates))):
        raise Refusal(
            f"The date {unclear[0]} may be day or month first, so the latest take is unknown. Write it as 2026-03-31."
        )
    if not all(re.match(r"\d{4}-", date) for date in dates):
        return rows
    # A row with no date keeps its place after the row above it.
    filled: Iterable[str] = accumulate([row.date for row in rows], lambda above, date: date or above)
    return [row for _, row in sorted(zip(filled, rows, strict=True), key=lambda pair: pair[0])]


def assess_class(
    rows: Sequence[SheetRow],
    templates: Sequence[Template],
    reading: ReadOptions | None = None,
    assess: Callable[[Take], Assessment] | None = None,
    progress: Progress = silent,
) -> tuple[list[StudentResult], dict[Path, str]]:
    """In order of date, with a message for each take that was left out. Standard takes are not students'."""
    rows = _in_order([row for row in rows if not row.standard])
    lessons, problems, only_action = [], {}, len({row.action for row in rows}) == 1
    for row in with_progress(rows, progress, "Comparing take"):
        try:
            if not (template := standard_for(row, templates, only_action)):
                raise Refusal(f"{row.file.name}: no standard is called '{row.action}'. Make one, or change its action.")
            take = load_take(row.file, reading or ReadOptions())
            lessons.append(
                StudentResult(row, take, template, compare(take, template, row.music_start), assess and assess(take))
            )
        except (Refusal, OSError) as error:
            problems[row.file] = explain(error)
    if not lessons:
        raise Refusal(next(iter(problems.values()), "Every take is marked standard, so there are no students' takes."))
    return lessons, problems


def by_student(lessons: Sequence[StudentResult]) -> dict[tuple[str, str], list[StudentResult]]:
    """Each standard's name and dancer, with their takes of it from first to latest."""
    groups = defaultdict(list)
    for lesson in lessons:
        groups[lesson.template.name, lesson.dancer].append(lesson)
    return dict(sorted(groups.items(), key=lambda item: [name.casefold() for name in item[0]]))


def shared_faults(latest: Sequence[StudentResult]) -> list[tuple[Correction, list[str]]]:
    """Faults that two or more students have in the same phrase, the commonest first."""
    groups: dict[tuple[str, str], tuple[Correction, list[str]]] = {}
    for lesson in latest:
        for correction in lesson.comparison.corrections:
            groups.setdefault((correction.fault, correction.phrase), (correction, []))[1].append(lesson.dancer)
    return sorted((group for group in groups.values() if len(group[1]) > 1), key=lambda group: -len(group[1]))


def class_videos(lessons: Sequence[StudentResult], kind: str) -> list[dict[str, Any]]:
    """What to render for each student and standard. No video holds a classmate's take or name."""
    groups = {key: takes for key, takes in by_student(lessons).items() if kind != "progress" or len(takes) > 1}
    if not groups:
        raise Refusal("A progress video needs two takes of one action by one dancer. Name the takes, or record more.")
    names = distinct_names([f"{dancer} - {standard} - {kind}" for standard, dancer in groups])
    videos = []
    for (standard, dancer), takes in groups.items():
        shown = [takes[0], takes[-1]] if kind == "progress" else takes[-1:]
        labels = [f"{dancer}, {each.row.date}" if kind == "progress" and each.row.date else dancer for each in shown]
        figures = [
            {"label": label, "take": each.take.pack(), "comparison": each.comparison.pack()}
            for label, each in zip(labels, shown, strict=True)
        ]
        cast = {"standard": takes[-1].template.pack(), "dancers": figures}
        name = names[f"{dancer} - {standard} - {kind}"]
        videos.append(
            {
                "name": f"{name}.mp4",
                "kind": kind,
                "cast": cast,
                "dancers": [dancer, *(each.row.file.name for each in shown)],
            }
        )
    return videos
