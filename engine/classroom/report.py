"""The class report: one page for the teacher, one for each student alone, and a spreadsheet."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..compare.result import WELL_SEEN
from ..compare.template import Template
from ..errors import Refusal
from ..formats.sheet import spreadsheet_bytes
from ..motion.skeleton import PARTS
from ..progress import Progress, silent, with_progress
from ..reports.charts import bar_chart
from ..reports.page import Markup, table, tag, write_page
from ..reports.palette import Scale
from ..storage import write_atomically
from ..studio.names import distinct_names
from .pictures import correction_picture
from .results import StudentResult, by_student, shared_faults

_NEED = Scale("", ((40, "#f08c3c"), (70, "#ffd9a0"), (90, "#eef3fb"), (100, "#d3e3fa")))
_KEY = "In the pictures, grey is the standard, blue the dancer, and orange the part to correct."
_STUDENT_PAGE = "Choreoscope: "


def write_report(
    lessons: Sequence[StudentResult], problems: Sequence[str], folder: Path, progress: Progress = silent
) -> Path:
    """index.html, scores.csv and students/. An earlier report there is replaced; anything else is left alone."""
    index = folder / "index.html"
    if not (index.exists() and _is_ours(index)) and (
        taken := [p for p in (index, folder / "scores.csv") if p.exists()]
    ):
        raise Refusal(f"{taken[0]}: this is not a Choreoscope report, and would be lost. Choose another folder.")
    groups = by_student(lessons)
    dancers = sorted({dancer for _, dancer in groups}, key=str.casefold)
    sections = {
        dancer: [block for (_, who), takes in groups.items() if who == dancer for block in _student(takes)]
        for dancer in with_progress(dancers, progress, "Writing page")
    }
    pages = {dancer: folder / "students" / f"{name}.html" for dancer, name in distinct_names(dancers).items()}
    for dancer, path in pages.items():
        write_page(path, _STUDENT_PAGE + dancer, tag("p", _KEY), *sections[dancer])
    for stale in set((folder / "students").glob("*.html")) - set(pages.values()):
        if _is_ours(stale):
            stale.unlink()
    blocks = []
    for standard in dict.fromkeys(standard for standard, _ in groups):
        blocks += _overview([takes[-1] for (name, _), takes in groups.items() if name == standard], dancers)
    if problems:
        blocks += [tag("h2", "Left out"), tag("ul", *(tag("li", problem) for problem in problems))]
    blocks.append(tag("p", f"Measured scores run from 0 to 100, for each student's latest take. {_KEY}"))
    for number, dancer in enumerate(dancers):
        blocks.append(tag("section", tag("h2", dancer), *sections[dancer], id=f"s{number}"))
    write_page(index, _STUDENT_PAGE + "class report", *blocks)
    write_atomically(folder / "scores.csv", _spreadsheet(lessons))
    return index


def _is_ours(page: Path) -> bool:
    with page.open("rb") as file:
        return f"<title>{_STUDENT_PAGE}".encode() in file.read(2000)


def _cell(score: float | None, *more: object) -> Markup:
    colour = (
        "#" + (_NEED.colours(np.array(90.0 if score is None else score)) * 255).round().astype(np.uint8).tobytes().hex()
    )
    return tag(
        "div", "–" if score is None else f"{score:.0f}", *more, style=f"background:{colour}", **{"class": "mark"}
    )


def _score(lesson: StudentResult) -> Markup:
    measured = tag("small", f" teacher's; measured {lesson.comparison.score:.0f}")
    doubt = [tag("small", f" only {lesson.comparison.seen:.0%} tracked")] * (lesson.comparison.seen < WELL_SEEN)
    if lesson.row.score is None:
        return _cell(lesson.comparison.score, *doubt)
    return tag("b", f"{lesson.score:g}", measured, *doubt)


def _title(template: Template) -> str:
    return template.name + " (against a synthetic standard)" * template.is_synthetic


def _words(name: str) -> str:
    return name.replace("_", " ").capitalize() if name in PARTS else name


def _overview(latest: Sequence[StudentResult], dancers: list[str]) -> list[Markup]:
    """Whoever needs the most help, or a new recording, comes first."""
    names = [phrase.name for phrase in latest[0].template.phrases] or list(PARTS)
    rows = []
    for lesson in sorted(latest, key=lambda lesson: lesson.comparison.score * (lesson.comparison.seen >= WELL_SEEN)):
        scores: list[float | None] = [marks.score for marks in lesson.comparison.phrase_marks]
        scores = scores or [{m.name: m.score for m in lesson.comparison.part_marks}.get(part) for part in PARTS]
        link = tag("a", lesson.dancer, href=f"#s{dancers.index(lesson.dancer)}")
        rows.append([link, _score(lesson), *map(_cell, scores)])
    shared = [
        tag("li", tag("b", fault.fault.capitalize(), f" in {fault.phrase}" * bool(fault.phrase)), f": {', '.join(who)}")
        for fault, who in shared_faults(latest)
    ]
    blocks = [tag("h2", _title(latest[0].template)), table(["Student", "Score", *map(_words, names)], rows)]
    return blocks + [tag("h3", "Faults that students share"), tag("ul", *shared)] * bool(shared)


def _student(takes: Sequence[StudentResult]) -> list[Markup]:
    """Their latest take of one standard, and how they got there."""
    lesson = takes[-1]
    result = lesson.comparison
    columns = [("Shape", result.shape), ("Timing", result.timing), *((m.name, m.score) for m in result.phrase_marks)]
    blocks = [
        tag("h3", _title(lesson.template), f", {lesson.row.date}" * bool(lesson.row.date)),
        table(["Score", *(name for name, _ in columns)], [[_score(lesson), *(_cell(score) for _, score in columns)]]),
    ]
    blocks += [tag("blockquote", f"Teacher's note: {lesson.row.note}")] * bool(lesson.row.note)
    figures = [
        tag(
            "figure",
            correction_picture(lesson, each),
            tag("figcaption", f"{number}. {each.text[0].upper()}{each.text[1:]}"),
        )
        for number, each in enumerate(result.corrections, 1)
    ]
    blocks.append(tag("div", *figures) if figures else tag("p", "Nothing to correct."))
    charts = [
        bar_chart("Worst deviation, in tolerances", {_words(p): v for p, v in result.parts.items()}, digits=1, top=4)
    ]
    if lesson.assessment:
        shares = {_words(part): 100 * share for part, share in lesson.assessment.parts.items()}
        charts.append(bar_chart("The network's attention, per cent", shares, digits=0, top=100))
    if len(takes) > 1:
        scores = {
            f"{n}. {each.row.date or each.row.file.stem}": each.comparison.score for n, each in enumerate(takes, 1)
        }
        charts.append(bar_chart("Progress, as measured", scores, digits=0, top=100))
    return [tag("article", *blocks, tag("div", *charts), tag("small", " ".join(result.notes)))]


def _spreadsheet(lessons: Sequence[StudentResult]) -> bytes:
    """A row for every take, not only the latest."""
    rows = []
    for lesson in lessons:
        row, result = lesson.row, lesson.comparison
        cells: dict[str, object] = {"dancer": lesson.dancer, "action": lesson.template.name, "date": row.date}
        cells |= {"file": row.file.name, "score": lesson.score, "teacher's score": row.score}
        cells |= {"measured score": result.score, "shape": result.shape, "timing": result.timing}
        cells |= {"tracked": result.seen, "mirrored": "yes" * result.mirrored, "note": row.note}
        texts = [each.text for each in result.corrections] + [""] * 3
        cells |= {f"correction {number + 1}": texts[number] for number in range(3)}
        cells |= {f"deviation {part}": value for part, value in result.parts.items()}
        if network := lesson.assessment:
            cells |= {"network score": round(network.score, 2)}
            cells |= {f"attention {part}": round(share, 3) for part, share in network.parts.items()}
        rows.append(cells | {f"phrase {n} {marks.name}": marks.score for n, marks in enumerate(result.phrase_marks, 1)})
    header = list(dict.fromkeys(name for cells in rows for name in cells))
    return spreadsheet_bytes([header, *([cells.get(name) for name in header] for cells in rows)])
