"""Writes a trial's results page, which is for researchers and stays English."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from ..batch import Notify, ignore
from ..formats.sheet import spreadsheet_bytes
from ..ledger import digest_of
from ..reports.charts import bar_chart, heat_map
from ..reports.page import Markup, page_bytes, table, tag
from ..reports.provenance import Provenance, provenance_block
from ..statistics import interval_text
from ..studio.overwriting import OutputFolder
from .cues import Importance, classifier_importance
from .folder import Trial
from .plan import PRACTICE, REASON_ASPECTS, REASON_PARTS, Answer
from .protocol import CHOICES, CONDITIONS
from .results import Finding, Results
from .scores import Scorecard
from .sheets import DisplayNames, pick_rows, reason_rows
from .statistics import SHUFFLES, Interval, p_text
from .stimuli import FPS
from .verdict import Analysis, Verdict, analyse, verdict_words

Row = Sequence[object]
_NONE = "–"
_P_COLUMNS = ("p (uncorrected)", "p (Holm-corrected)")
_PLANNED = "planned test"
_NO_SEED = "The seed is left out, because with the class list it would undo the codes."
_ON_IMPORTANCE = (
    "The groups' columns count who ticked each cue. This classifier is the paper's random forest, on the single takes "
    "as they were shown: joint angles for shape, and distances moved for movement. An importance of 1 is the average "
    "joint's, and a dash is a part that it does not read. Accuracy is out of bag, which is harsh with few takes. "
    "If it is near chance, importance means nothing."
)
_OUTLINE = "outline: 2px solid #d55e00; outline-offset: -2px"
_SIDE_BY_SIDE = "display: inline-block; width: 47%; min-width: 20rem; margin-right: 2%; vertical-align: top"


def write_results(trial: Trial, names: bool = False, note: Notify = ignore) -> Analysis:
    """Write the page and both spreadsheets into the trial's results folder, and return what they say."""
    analysis = analyse(everybody := Results.load(trial))
    results, findings, display = analysis.counted, analysis.findings, DisplayNames(everybody.plan, names)
    counted = () if analysis.verdict == Verdict.PENDING else results.answers
    page = page_bytes(
        "Can dancers pick out their own movement?",
        tag("style", Markup("td { white-space: nowrap }")),
        *_summary(everybody, analysis),
        *_scores(findings),
        *_comparisons(analysis),
        *_highest(results, findings, display),
        *_heat_maps(results, display),
        *_classifier(findings),
        *_reasons(results, classifier_importance(trial, results.plan) if results.reasons else {}, display),
        *_method(results, names),
        provenance_block(_provenance(trial, everybody, names)),
    )
    files = {
        trial.picks_sheet: spreadsheet_bytes(pick_rows(everybody, display, counted)),
        trial.reasons_sheet: spreadsheet_bytes(reason_rows(everybody, display)),
        trial.page: page,
    }
    folder = OutputFolder(
        trial.page.parent, "trial results", note=note, unrecorded=lambda _: filter(Path.exists, files)
    )
    folder.write({path.name: content for path, content in files.items()})
    return analysis


def _range(interval: Interval | None, digits: int = 2, kind: str = "f") -> str:
    return interval_text(*interval, digits, kind) if interval else _NONE


def _label(finding: Finding) -> str:
    is_pooled = finding.condition not in CONDITIONS
    return f"{'Pooled' if is_pooled else finding.condition.capitalize()}: {finding.group}"


def _findings_table(findings: Sequence[Finding], header: Row, cells: Callable[[Finding], Row]) -> Markup:
    return table(("Condition and group", *header), ((_label(each), *cells(each)) for each in findings))


def _summary(everybody: Results, analysis: Analysis) -> Iterator[Markup]:
    headline, grounds = verdict_words(analysis)
    yield tag("p", tag("strong", headline), f" {grounds}")
    plan, counted = everybody.plan, len(analysis.counted.answers)
    facts = [f"{len(everybody.answers)} of {len(plan.dancers)} dancers have taken part."]
    if counted < len(everybody.answers):
        facts.append(f"This page is about the first {counted} to finish, as planned. picks.csv has the others too.")
    elif begun := counted - len(everybody.finishers):
        facts.append(f"Not through all their rounds yet: {begun}. The rounds they answered are included.")
    if plan.withdrawn:
        facts.append(f"Withdrawn, and not counted: {len(plan.withdrawn)}.")
    if not plan.sample:
        facts.append("No sample size was planned, so each p holds only if the results did not decide when to stop.")
    elif plan.participants_needed < plan.sample.participants:
        facts.append(f"That leaves fewer than the {plan.sample.participants} who were planned.")
    yield tag("p", " ".join(facts))


def _scores(findings: Sequence[Finding]) -> Iterator[Markup]:
    yield tag("h2", "Points given to their own figure")
    bars = {_label(each): each.own_score for each in findings} | {"Chance": findings[0].chance}
    intervals = {_label(each): each.interval for each in findings if each.interval}
    title = "Own score, with 95% intervals" if intervals else "Own score so far"
    yield bar_chart(title, bars, intervals, digits=2, axis="Mean points a round")

    def cells(each: Finding) -> Row:
        corrected = _PLANNED if each is findings[0] else p_text(each.p_holm)
        scores = f"{each.own_score:.2f}", _range(each.interval), f"{each.chance:.2f}"
        return each.participants, *scores, p_text(each.p), corrected

    yield _findings_table(findings, ("Participants", "Own score", "95% interval", "Chance", *_P_COLUMNS), cells)
    yield tag(
        "p",
        f"The first row is the main test, of the {findings[0].condition} rounds. Holm's correction covers the rows "
        "below it. Each p is one-sided.",
    )


def _comparisons(analysis: Analysis) -> Iterator[Markup]:
    if analysis.comparisons:
        yield tag("h2", "One condition against another")
        rows = (
            (
                *(f"{each.condition.capitalize()} minus {each.other}", each.participants, f"{each.difference:+.2f}"),
                *(p_text(each.p), _PLANNED if each.planned else p_text(each.p_holm)),
            )
            for each in analysis.comparisons
        )
        yield table(("Conditions", "Participants", "Difference in points", *_P_COLUMNS), rows)
        planned = "The first row is the movement test, which counts only if the main test is passed. "
        yield tag(
            "p",
            planned if analysis.movement_test else "",
            "Each p is two-sided, from flipping the sign of each participant's own difference at random.",
        )
    if analysis.contrasts:
        yield tag("h2", "Does experience help?")
        cells = (
            (c.condition.capitalize(), f"{c.difference:+.2f}", p_text(c.p), p_text(c.p_holm))
            for c in analysis.contrasts
        )
        yield table(("Condition", "Rich minus little, in points", *_P_COLUMNS), cells)
        yield tag("p", "Each p is two-sided, from shuffling participants between the groups.")


def _highest(results: Results, findings: Sequence[Finding], display: DisplayNames) -> Iterator[Markup]:
    yield tag("h2", "Who ranked themselves highest")
    header = ("Self highest", "95% interval", "By chance", "Tied", "Kept choosing another")
    yield _findings_table(findings, header, _highest_cells)
    yield tag(
        "p",
        "Self highest: their own mean score was above every other dancer's. Tied: it shared the top. Kept choosing "
        "another: one other dancer came first in more than half of three or more rounds.",
    )
    conditions = results.plan.protocol.conditions
    cards = [{card.code: card for card in results.cards([condition])} for condition in conditions]
    rows = (
        (display(code), group, *(_outcome(each.get(code), display) for each in cards))
        for group in results.groups
        for code in sorted(results.answers, key=display)
        if results.plan.dancers[code].group == group
    )
    yield table(("Participant", "Group", *(f"{each.capitalize()}: own score" for each in conditions)), rows)


def _highest_cells(finding: Finding) -> Row:
    count, interval = f"{finding.self_highest} of {finding.participants}", _range(finding.self_highest_interval, 0, "%")
    return count, interval, f"{finding.self_highest_by_chance:.1f}", finding.self_tied, finding.kept_to_another


def _outcome(card: Scorecard | None, display: DisplayNames) -> Markup | str:
    if not card:
        return _NONE
    if card.highest == [card.code]:
        return tag("strong", f"self highest · {card.own:.1f}")
    tied = "tied for highest · " if card.code in card.highest else ""
    favourite = f"kept choosing {display(card.favourite)} · " if card.favourite else ""
    return f"{tied}{favourite}{card.own:.1f}"


def _heat_maps(results: Results, display: DisplayNames) -> Iterator[Markup]:
    yield tag("h2", "Mean score of every skeleton")
    yield tag("p", "A row is a participant, and a column is a dancer they saw. Their own figure is outlined.")
    most = max(results.plan.protocol.points)
    cards = {condition: results.cards([condition]) for condition in results.plan.protocol.conditions}
    for lineup in sorted({card.lineup for each in cards.values() for card in each}):
        for condition, each in cards.items():
            if peers := sorted((card for card in each if card.lineup == lineup), key=lambda card: display(card.code)):
                rows = [card.code for card in peers]
                columns = rows + sorted({code for card in peers for code in card.means} - set(rows), key=display)
                scores = np.array([[card.means.get(code, np.nan) for code in columns] for card in peers])
                title = f"{condition.capitalize()}: {results.plan.dancers[rows[0]].group}, line-up {lineup}"
                labels = list(map(display, columns))
                chart = heat_map(title, scores, labels[: len(rows)], labels, 1, most, ("Participant", "Dancer seen"))
                name = f"map-{rows[0]}-{condition}"
                diagonal = f"rect:nth-of-type({len(columns) + 1}n+1):nth-of-type(-n+{scores.size})"
                yield tag("style", Markup(f"#{name} {diagonal} {{ {_OUTLINE} }}"))
                yield tag("div", chart, id=name, style=_SIDE_BY_SIDE)


def _classifier(findings: Sequence[Finding]) -> Iterator[Markup]:
    yield tag("h2", "The classifier on the same figures")
    yield tag(
        "p",
        "For each round that a participant answered, it ranked the figures by how like that participant they are. It "
        "learned only from takes that were not in the round, and it reads the figures in 3D. It sits out the "
        "controls, and any round that uses every take of some dancer, as an average of all their takes does.",
    )
    if classified := [each for each in findings if each.classifier_participants]:
        yield _findings_table(
            classified,
            ("Participants", "Points it gave them", "Put them first"),
            lambda f: (f.classifier_participants, f"{f.classifier_score:.2f}", f"{f.classifier_first:.0%}"),
        )
    else:
        yield tag("p", "No round of this trial leaves it a take of each dancer to learn from.")


def _reasons(results: Results, importance: Mapping[str, Importance], display: DisplayNames) -> Iterator[Markup]:
    if not results.reasons:
        return
    yield tag("h2", "What they judged by")
    given: dict[str, list[list[str]]] = {group: [] for group in results.groups}
    for code, each in results.reasons.items():
        given[results.plan.dancers[code].group].append(each.judged_by)
    groups = [f"{group.capitalize()} (of {len(members)})" for group, members in given.items()]

    def ticks(reason: str) -> Row:
        return reason.capitalize(), *(sum(reason in ticked for ticked in members) for members in given.values())

    def weights(part: str) -> Row:
        return [f"{each.parts[part]:.2f}" if part in each.parts else _NONE for each in importance.values()]

    def accuracy(aspect: str) -> Row:
        return [f"{found.accuracy:.0%} (chance {found.chance:.0%})"] if (found := importance.get(aspect)) else []

    header = ("Part", *groups, *(f"Classifier's importance: {aspect}" for aspect in importance))
    yield table(header, ((*ticks(part), *weights(part)) for part in REASON_PARTS))
    header = ("Aspect", *groups, *(["Classifier's accuracy from it alone"] if importance else []))
    yield table(header, ((*ticks(aspect), *accuracy(aspect)) for aspect in REASON_ASPECTS))
    yield tag(
        "p", _ON_IMPORTANCE if importance else "The classifier's importance needs two single takes of two dancers."
    )
    said = ((display(code), display.in_text(each.words)) for code, each in results.reasons.items() if each.words)
    yield tag("ul", *(tag("li", tag("strong", who), f" {words}") for who, words in said))


def _timing(answers: Sequence[Answer]) -> Iterator[str]:
    """Imported answers may have no times, and have no frame rates."""
    if seconds := [each.seconds for each in answers if each.seconds]:
        yield f"The median round took {np.median(seconds):.1f} s."
    if rates := [each.screen_fps for each in answers if each.screen_fps]:
        yield f"The median round was drawn at {np.median(rates):.0f} frames a second."


def _method(results: Results, names: bool) -> Iterator[Markup]:
    plan, protocol = results.plan, results.plan.protocol
    scored = [each for own in results.answers.values() for each in own if each.condition != PRACTICE]
    figures = max(len(each.dancers) for each in scored)
    points = ", ".join(f"{each:g}" for each in protocol.points[: protocol.ranks(figures)])
    look, view, order = (CHOICES[name][getattr(protocol, name)] for name in ("look", "view", "order"))
    plays = f"Plays: {protocol.plays}." if protocol.plays else "The figures looped, and could be replayed."
    limit = f"Time limit: {protocol.time_limit} s, reached in {sum(each.timed_out for each in scored)} rounds."
    poses = f"{len(plan.stills)} poses, starting with the first" if 0 in plan.stills else "only the middle pose"
    stills = [f"The still control showed {poses}."] if "still" in protocol.conditions else []
    facts = [
        f"Action: {plan.action or 'not named'}. A round showed {figures} figures, ranked for {points} points.",
        f"Figures: {look}. {view}. All had one body and colour, faced the same way, stayed in their cells, and "
        f"were trimmed to {plan.frames / FPS:.1f} s at true speed.",
        *(f"{each.capitalize()} ({protocol.rounds} rounds): {CONDITIONS[each]}." for each in protocol.conditions),
        f"Order: {order}. An unscored practice round came first." if protocol.practice else f"Order: {order}.",
        f"{plays} {limit if protocol.time_limit else 'There was no time limit.'}",
        *stills,
        *_timing(scored),
        *plan.notes,
        f"A p against chance is from {SHUFFLES:,} shuffles of scorecards among participants who saw the same line-up. "
        "Neither sticking to one dancer nor a dancer whom everyone picks can make it small. Intervals are "
        "over participants: Student's for scores, Clopper and Pearson's for counts, and for scores that all agree.",
        f"Seed: {plan.seed}." if names else _NO_SEED,
    ]
    yield tag("h2", "Method")
    yield tag("ul", *(tag("li", fact) for fact in facts))


def _provenance(trial: Trial, results: Results, names: bool) -> Provenance:
    """Recordings are listed by hash alone, since beside a code one would tell its holder whose that is."""
    plan = results.plan
    recordings = sorted({digest for each in plan.stimuli.values() for digest in each.recordings})
    inputs = [(trial.plan_file.name, digest_of(trial.plan_file))]
    inputs += [(f"answers/{code}", digest_of(trial.answers_folder(code))) for code in results.answers]
    inputs += [("a recording", digest) for digest in recordings]
    return Provenance(asdict(plan.protocol) | plan.planned_with, inputs, plan.seed if names else None)
