"""The class report's main page: what to teach next, everybody's marks, and then each student."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...compare.doubts import find_doubts, tracking_doubts
from ...compare.words.wording import body_words, main_losses
from ...messages import Message, comma_list
from ...motion.skeleton import PARTS
from ...network.opinion import second_opinion
from ...reports.charts import bar_links
from ...reports.page import Markup, table, tag
from ...reports.palette import Scale
from ...studio.review.marking import NO_MARK, Marking
from ..pictures import Pictures
from ..priorities import Priority, teaching_priorities
from ..provenance import results_provenance
from ..results import StudentResult, by_student
from ..verdict import is_marked, why_set_apart
from .progress import progress_chart
from .writer import Writer, dotted

_TO_TEACH = 3
_SHORT_OF_PASSING = Scale("", ((-40, "#f5a85c"), (-1, "#fdebd0"), (0, "#e6effc"), (20, "#c5dbfa")))
_MOST_POINTS = 40
"""The points lost that fill a bar."""


def teacher_page(
    results: Sequence[StudentResult],
    problems: Sequence[str],
    language: str,
    pictures: Callable[[StudentResult], Pictures],
) -> bytes:
    """Make the page from all the takes, which are in order of date. The latest lesson comes first."""
    writer, histories = Writer(language), list(by_student(results).values())
    page, order = _Page(writer, pictures, [takes[-1] for takes in histories]), {e: n for n, e in enumerate(results)}
    lessons = defaultdict[tuple[str, str], list[StudentResult]](list)
    for *_, latest in histories:
        lessons[latest.row.class_name, latest.template.name].append(latest)
    dated = [(max(each, key=order.__getitem__), each) for each in lessons.values()]
    blocks = [page.lesson(last, each) for last, each in sorted(dated, key=lambda item: -order[item[0]])]
    if problems:
        listed = tag("ul", *(tag("li", writer.say(each)) for each in problems))
        blocks.append(tag("section", tag("h2", writer.say("Left out")), listed))
    blocks += map(page.student, sorted(histories, key=lambda takes: takes[-1].dancer.casefold()))
    classes = writer.words(comma_list(sorted({name for name, _ in lessons if name})))
    title, date = writer.say("Class report"), writer.date(results[-1].row.date)
    heading = [tag("p", dotted(title if classes else "", date), class_="faint"), tag("h1", classes or title)]
    return writer.page(
        dotted(title, classes, date), heading, blocks, results_provenance(results, for_teacher=True), wide=True
    )


def _teachers(result: StudentResult) -> Marking:
    """Return a take's marking as its teacher reads it, with every number."""
    return replace(result.marking, hide_numbers=False)


def _remarks(result: StudentResult) -> list[str]:
    """List what has to stand beside a score."""
    remarks = [Message("your grade: {grade}", grade=result.row.grade)] if result.row.grade else []
    return [*remarks, *([Message("{count} people in view", count=n)] if (n := result.take.bodies) > 1 else [])]


class _Page:
    """Makes the sections of the page."""

    def __init__(
        self, writer: Writer, pictures: Callable[[StudentResult], Pictures], latest: list[StudentResult]
    ) -> None:
        self._writer, self._pictures = writer, pictures
        self._anchors = {each: f"s{number}" for number, each in enumerate(latest)}

    def lesson(self, last: StudentResult, latest: Sequence[StudentResult]) -> Markup:
        """Sum up one class's latest takes of one standard, of which `last` is the very latest."""
        writer, marking = self._writer, _teachers(last)
        ranked = sorted((e for e in latest if not why_set_apart(e.comparison)), key=lambda e: e.comparison.score or 0)
        about = tag("p", dotted(last.row.class_name, writer.date(last.row.date)), class_="faint")
        passed = sum(bool(marking.mark(each.comparison.score).passed) for each in ranked)
        reached = Message("reached the pass mark of {mark:g}", mark=marking.pass_mark)
        badge = [writer.badge(f"{passed} / {len(ranked)}", reached, True)] if ranked else []
        blocks = [tag("header", tag("div", tag("h2", writer.standard(last)), about), *badge)]
        blocks += [tag("p", writer.words(each), class_="warning") for each in tracking_doubts(last.template)]
        blocks += self._to_teach(teaching_priorities(ranked), len(ranked)) if ranked else []
        doubts = find_doubts(last.template, [each.comparison for each in latest])
        blocks += [tag("p", writer.words(doubt.text), class_="warning") for doubt in doubts]
        blocks += self._marks(ranked, last.row.date) if ranked else []
        if apart := [each for each in latest if each not in ranked]:
            blocks += [tag("h3", writer.say("Not ranked: look at these, or record them again"))]
            blocks.append(tag("ul", *map(self._set_apart, apart)))
        return tag("section", *blocks)

    def _to_teach(self, priorities: list[Priority], total: int) -> list[Markup]:
        writer, points = self._writer, []
        for number, each in enumerate(priorities[:_TO_TEACH], 1):
            (result, advice), count = each.example, len(each.dancers)
            need = Message("{count} of {total} students", count=count, total=total)
            need = Message("{need}, mostly in {phrase}", need=need, phrase=each.phrase) if each.phrase else need
            picture = self._pictures(result).of(advice)
            points.append(writer.point(picture, number, advice.cue, need, comma_list(each.dancers)))
        shown = tag("div", *points, class_="points") if points else tag("p", writer.say("Nothing to correct."))
        blocks = [tag("h3", writer.say("To teach next")), shown]
        if shared := [each for each in priorities[_TO_TEACH:] if len(each.dancers) > 1]:
            names = (writer.say(": {names}", names=comma_list(each.dancers)) for each in shared)
            cues = (tag("b", writer.words(each.example[1].cue)) for each in shared)
            items = tag("ul", *(tag("li", *pair) for pair in zip(cues, names, strict=True)))
            blocks.append(tag("details", tag("summary", writer.say("Other faults that students share")), items))
        return blocks

    def _marks(self, ranked: Sequence[StudentResult], date: str) -> list[Markup]:
        """Tabulate the marks by phrase, or by part where there are none. Whoever needs the most help comes first."""
        writer, phrases, rows = self._writer, ranked[0].template.phrases, []
        scored = [index for index, phrase in enumerate(phrases) if phrase.scored]
        names = [phrases[i].name for i in scored] or [writer.words(body_words(part, capital=True)) for part in PARTS]
        for result in ranked:
            comparison, marking = result.comparison, _teachers(result)
            parts = {each.name: each.score for each in comparison.part_marks}
            by_phrase = [each.score for index, each in enumerate(comparison.phrase_marks) if index in scored]
            scores = by_phrase or [parts.get(part) for part in PARTS]
            older = [writer.date(result.row.date)] if result.row.date != date else []
            mark = marking.mark(comparison.score)
            remarks = dotted(*older, *map(writer.words, (mark.band, *_remarks(result))))
            name = tag("div", self._link(result), tag("small", remarks))
            score = _cell(comparison.score, marking, tag("b", mark.number))
            cue = tag("small", writer.words(next((each.cue for each in result.feedback.advice), "")))
            rows.append([name, score, *(_cell(e, marking, marking.mark(e).number or NO_MARK) for e in scores), cue])
        header = [writer.say("Student"), writer.say("Score"), *names, writer.say("First correction")]
        scale = writer.say("Measured scores run from 0 to 100, for each student's latest take.")
        marks = tag("div", table(header, rows), class_="scroll")
        return [tag("h3", writer.say("Marks")), marks, tag("p", scale, class_="faint key")]

    def _link(self, result: StudentResult) -> Markup:
        return tag("a", result.dancer, href=f"#{self._anchors[result]}")

    def _set_apart(self, result: StudentResult) -> Markup:
        reasons = comma_list([why_set_apart(result.comparison), *_remarks(result)])
        return tag("li", tag("b", self._link(result)), self._writer.say(": {names}", names=reasons))

    def student(self, takes: Sequence[StudentResult]) -> Markup:
        """Show all that is known of a student's latest take of one standard, and their progress."""
        writer, result = self._writer, takes[-1]
        comparison, feedback, marking, pictures = (
            result.comparison,
            result.feedback,
            _teachers(result),
            self._pictures(result),
        )
        about = dotted(writer.standard(result), writer.date(result.row.date))
        title = tag("div", tag("h2", result.dancer), tag("p", about, class_="faint"))
        blocks = [tag("header", title, *self._badge(result))]
        warnings = [why_set_apart(comparison), *result.others_seen]
        blocks += [tag("p", writer.words(each), class_="warning sentence") for each in warnings if each]
        blocks += [*writer.went_well(result), *writer.note(result)]
        blocks += writer.corrections(pictures, [(each, each.text) for each in feedback.advice])
        blocks += writer.pins(pictures, feedback.pins)
        charts = [
            *(self._breakdown(result) if is_marked(comparison) else ()),
            progress_chart(writer, takes, marking, with_links=True),
        ]
        blocks.append(tag("div", *(tag("div", *chart) for chart in charts if chart), class_="columns"))
        network = result.assessment
        opinion = (
            [second_opinion(network.summary() | {"parts": network.parts}, comparison.summary())] if network else []
        )
        return tag("section", *blocks, writer.small_print([*opinion, *comparison.notes]), id=self._anchors[result])

    def _badge(self, result: StudentResult) -> list[Markup]:
        score = result.comparison.score if is_marked(result.comparison) else None
        if grade := result.row.grade:
            about = (
                Message("teacher's grade") if score is None else Message("teacher's; measured {score:.0f}", score=score)
            )
            return [self._writer.badge(grade, about, True)]
        mark = _teachers(result).mark(score)
        return [] if score is None else [self._writer.badge(mark.text, Message("out of 100"), bool(mark.passed))]

    def _breakdown(self, result: StudentResult) -> list[list[Markup]]:
        comparison, marking = result.comparison, _teachers(result)

        def links(title: str, values: Sequence[tuple[str, float]], top: float, axis: str) -> list[Markup]:
            words = self._writer.words
            named = [(words(name), value) for name, value in values]
            return [bar_links(words(title), named, top, words(axis), self._writer.language)] if values else []

        def bars(title: str, scores: Sequence[tuple[str, float | None]]) -> list[Markup]:
            marks = [(name, score, marking.mark(score)) for name, score in scores if score is not None]
            drawn = self._writer.bars(title, [(name, s, mark.number, bool(mark.passed)) for name, s, mark in marks])
            return drawn + links(title, [(name, score) for name, score, _ in marks], 100, Message("out of 100"))

        scores = [(Message("Shape"), comparison.shape), (Message("Timing"), comparison.timing)]
        repetitions = [(str(number), each.score) for number, each in enumerate(comparison.repetitions, 1)]
        title, losses = Message("Where the points went"), main_losses(comparison.lost)
        lost = [(name, min(100 * v / _MOST_POINTS, 100), f"{v:.0f}", False) for name, v in losses]
        return [
            bars(Message("Marks"), [*scores, *((each.name, each.score) for each in comparison.phrase_marks)]),
            self._writer.bars(title, lost) + links(title, losses, _MOST_POINTS, Message("out of 100")),
            bars(Message("Repetition"), repetitions if len(repetitions) > 1 else []),
        ]


def _cell(score: float | None, marking: Marking, words: str) -> Markup:
    if score is None:
        return tag("div", words, class_="mark")
    colour = (_SHORT_OF_PASSING.colours(np.array(round(score) - marking.pass_mark)) * 255).round().astype(np.uint8)
    return tag("div", words, style=f"background:#{colour.tobytes().hex()}", class_="mark")
