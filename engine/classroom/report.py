"""The class report: one page for the teacher, one for each student alone, and a spreadsheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..compare.doubts import find_doubts
from ..compare.result import WELL_SEEN
from ..compare.template import Template
from ..compare.words.wording import body_words, main_losses
from ..formats.sheet import spreadsheet_bytes
from ..messages import ENGLISH, Message, comma_list, translate
from ..motion.damage import damage_notes
from ..motion.skeleton import PARTS
from ..network.abstaining import doubt_about
from ..progress import Progress, silent, with_progress
from ..reports.charts import bar_chart
from ..reports.page import Markup, page_bytes, table, tag
from ..reports.palette import Scale
from ..studio.names import distinct_names
from .pictures import correction_picture, is_filmed
from .results import StudentResult, by_student, others_seen, shared_faults

FILES = ("index.html", "scores.csv")
"""Those that every report has, beside the pages in students/."""
_MARK_COLOURS = Scale("", ((40, "#f08c3c"), (70, "#ffd9a0"), (90, "#eef3fb"), (100, "#d3e3fa")))
_DRAWING_KEY = Message("In the pictures, grey is the standard, blue the dancer, and orange the part to correct.")
_PHOTOGRAPH_KEY = Message("In each picture the standard is on the left, and the ring is round the part to correct.")
_ATTENTION_KEY = Message(
    "The network's attention is a second opinion on where the take is weakest. It does not change the score."
)
_TITLE_PREFIX = "Choreoscope: "


def report_files(
    results: Sequence[StudentResult], problems: Sequence[str], language: str = ENGLISH, progress: Progress = silent
) -> tuple[dict[str, bytes], dict[str, list[StudentResult]]]:
    """Make the report's files, by name, and say which results each student's page shows. scores.csv stays English."""
    writer = _Writer(language)
    groups = by_student(results)
    dancers = sorted({dancer for _, dancer in groups}, key=str.casefold)
    sections = {
        dancer: [writer.student(takes) for (_, who), takes in groups.items() if who == dancer]
        for dancer in with_progress(dancers, progress, "Writing page")
    }
    pages = {f"students/{name}.html": dancer for dancer, name in distinct_names(dancers).items()}
    files = {name: page_bytes(_TITLE_PREFIX + who, *sections[who], language=language) for name, who in pages.items()}
    blocks = []
    for standard in dict.fromkeys(standard for standard, _ in groups):
        blocks += writer.overview([takes[-1] for (name, _), takes in groups.items() if name == standard], dancers)
    if problems:
        blocks += [tag("h2", writer.say("Left out")), tag("ul", *(tag("li", writer.say(each)) for each in problems))]
    scale = writer.say("Measured scores run from 0 to 100, for each student's latest take.")
    blocks.append(tag("p", scale))
    for number, dancer in enumerate(dancers):
        blocks.append(tag("section", tag("h2", dancer), *sections[dancer], id=f"s{number}"))
    index = page_bytes(_TITLE_PREFIX + writer.say("class report"), *blocks, language=language)
    files |= zip(FILES, (index, _spreadsheet(results)), strict=True)
    return files, {name: [each for each in results if each.dancer == dancer] for name, dancer in pages.items()}


def first_release_report(folder: Path) -> list[Path]:
    """List the files of a report that has no ledger, by the titles of its pages."""
    if not (index := folder / FILES[0]).is_file() or not _is_ours(index):
        return []
    return [index, *folder.glob(FILES[1]), *filter(_is_ours, sorted(folder.glob("students/*.html")))]


def _is_ours(page: Path) -> bool:
    with page.open("rb") as file:
        return f"<title>{_TITLE_PREFIX}".encode() in file.read(2000)


def _mark(score: float | None, *more: object) -> Markup:
    colour = (_MARK_COLOURS.colours(np.array(90.0 if score is None else score)) * 255).round().astype(np.uint8)
    style = {"style": f"background:#{colour.tobytes().hex()}", "class": "mark"}
    return tag("div", "–" if score is None else f"{score:.0f}", *more, **style)


@dataclass(frozen=True)
class _Writer:
    """Makes the parts of the pages in one language."""

    language: str

    def say(self, template: str, /, **values: object) -> str:
        return translate(Message(template, **values), self.language)

    def overview(self, latest: Sequence[StudentResult], dancers: list[str]) -> list[Markup]:
        """Tabulate the class's marks for one standard. Whoever needs the most help, or a new recording, comes first."""
        names = [phrase.name for phrase in latest[0].template.phrases] or list(map(self._part, PARTS))
        rows = []
        for result in sorted(
            latest, key=lambda each: (each.comparison.score or 0) if each.comparison.seen >= WELL_SEEN else 0
        ):
            scores = [marks.score for marks in result.comparison.phrase_marks]
            scores = scores or [{m.name: m.score for m in result.comparison.part_marks}.get(part) for part in PARTS]
            link = tag("a", result.dancer, href=f"#s{dancers.index(result.dancer)}")
            rows.append([link, self._score(result), *map(_mark, scores)])
        shared = []
        for correction, who in shared_faults(latest):
            fault, phrase = correction.fault, correction.phrase
            words = self.say("{fault} in {phrase}", fault=fault, phrase=phrase) if phrase else self.say(fault)
            listed = self.say(": {names}", names=comma_list(who))
            shared.append(tag("li", tag("b", words[0].upper() + words[1:]), listed))
        header = [self.say("Student"), self.say("Score"), *names]
        blocks = [tag("h2", self._title(latest[0].template)), table(header, rows)]
        doubts = find_doubts(latest[0].template, [each.comparison for each in latest])
        blocks += [tag("blockquote", self.say(doubt.text)) for doubt in doubts]
        return [*blocks, tag("h3", self.say("Faults that students share")), tag("ul", *shared)] if shared else blocks

    def student(self, takes: Sequence[StudentResult]) -> Markup:
        """Show a student's latest take of one standard, and their progress."""
        result, comparison, row = takes[-1], takes[-1].comparison, takes[-1].row
        header = [*map(self.say, ("Score", "Shape", "Timing")), *(marks.name for marks in comparison.phrase_marks)]
        scores = [comparison.shape, comparison.timing, *(marks.score for marks in comparison.phrase_marks)]
        blocks = [
            tag("h3", self._title(result.template), f", {row.date}" if row.date else ""),
            table(header, [[self._score(result), *map(_mark, scores)]]),
        ]
        unchosen = 1 if row.reading.body else result.take.bodies
        blocks += [tag("p", self.say(warning)) for warning in others_seen(unchosen)]
        blocks.append(tag("ul", *(tag("li", self.say(note)) for note in comparison.notes)))
        if row.note:
            blocks.append(tag("blockquote", self.say("Teacher's note: {note}", note=row.note)))
        figures = []
        for number, correction in enumerate(comparison.corrections, 1):
            picture = correction_picture(result, correction, self.say(correction.text))
            figures.append(tag("figure", picture, tag("figcaption", f"{number}. ", self.say(correction.caption))))
        if comparison.score is not None and figures:
            key = _PHOTOGRAPH_KEY if is_filmed(result) else _DRAWING_KEY
            blocks += [tag("div", *figures), tag("p", tag("small", self.say(key)))]
        elif comparison.score is not None:
            blocks.append(tag("p", self.say("Nothing to correct.")))
        if len(comparison.repetitions) > 1:
            numbers = range(1, len(comparison.repetitions) + 1)
            marks = [self.say("Score"), *(_mark(each.score) for each in comparison.repetitions)]
            blocks.append(table([self.say("Repetition"), *numbers], [marks]))
        charts = []
        if comparison.same_movement and (lost := {self.say(name): v for name, v in main_losses(comparison.lost)}):
            charts.append(bar_chart(self.say("Where the points went"), lost, digits=0, top=20))
        if result.assessment and result.assessment.familiar:
            shares = {self._part(part): 100 * share for part, share in result.assessment.parts.items()}
            charts.append(bar_chart(self.say("The network's attention, per cent"), shares, digits=0, top=100))
        scored = [(each.row, each.comparison.score) for each in takes if each.comparison.score is not None]
        if len(scored) > 1:
            history = {f"{n}. {row.date or row.file.stem}": score for n, (row, score) in enumerate(scored, 1)}
            charts.append(bar_chart(self.say("Progress, as measured"), history, digits=0, top=100))
        remark = (doubt_about(result.assessment.summary()) or _ATTENTION_KEY) if result.assessment else ""
        return tag("article", *blocks, tag("div", *charts), tag("small", self.say(remark)) if remark else "")

    def _score(self, result: StudentResult) -> Markup:
        score, seen, bodies = result.comparison.score, result.comparison.seen, result.take.bodies
        remarks = [self.say("only {share:.0%} tracked", share=seen)] if seen < WELL_SEEN else []
        remarks += [self.say("{count} people in view", count=bodies)] if bodies > 1 else []
        remarks += [self.say("file damaged or cut off")] if damage_notes(result.comparison.notes) else []
        if result.row.grade and score is not None:
            remarks.insert(0, self.say("teacher's; measured {score:.0f}", score=score))
        small = tag("small", " ", "; ".join(remarks)) if remarks else ""
        return tag("b", result.row.grade, small) if result.row.grade else _mark(score, small)

    def _title(self, template: Template) -> str:
        name = template.name
        return self.say("{name} (against a synthetic standard)", name=name) if template.is_synthetic else name

    def _part(self, part: str) -> str:
        return self.say(body_words(part, capital=True))


def _spreadsheet(results: Sequence[StudentResult]) -> bytes:
    """Make a row for every take, not only the latest."""
    rows = []
    for result in results:
        row, comparison = result.row, result.comparison
        cells: dict[str, object] = {"dancer": result.dancer, "action": result.template.name, "date": row.date}
        cells |= {"file": row.file.name, "score": comparison.score, "teacher's score": row.grade}
        cells |= {"shape": comparison.shape, "timing": comparison.timing, "bodies": result.take.bodies}
        cells |= {"tracked": comparison.seen, "mirrored": "yes" if comparison.mirrored else "", "note": row.note}
        texts = [*(each.caption for each in comparison.corrections), "", "", ""]
        cells |= {f"correction {number + 1}": texts[number] for number in range(3)}
        cells |= {f"deviation {part}": value for part, value in comparison.parts.items()}
        cells |= {f"points lost {name}": points for name, points in comparison.lost.items()}
        cells |= {"damaged file": "yes"} if damage_notes(comparison.notes) else {}
        if (network := result.assessment) and network.familiar:
            cells |= {"network score": round(network.score, 2)}
            cells |= {f"attention {part}": round(share, 3) for part, share in network.parts.items()}
        elif network:
            cells |= {"network score": None}
        rows.append(cells | {f"phrase {n} {m.name}": m.score for n, m in enumerate(comparison.phrase_marks, 1)})
    header = list(dict.fromkeys(name for cells in rows for name in cells))
    return spreadsheet_bytes([header, *([cells.get(name) for name in header] for cells in rows)])
