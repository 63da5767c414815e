"""Writes a trial's results page, which is for researchers and stays English."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from ..batch import Notify, ignore
from ..formats.sheet import spreadsheet_bytes
from ..reports.charts import bar_chart, heat_map
from ..reports.page import Markup, page_bytes, table, tag
from ..studio.overwriting import OutputFolder
from .folder import Trial
from .plan import PRACTICE, REASON_ASPECTS, REASON_PARTS
from .protocol import CHOICES, CONDITIONS
from .results import Finding, Results
from .scores import Scorecard
from .sheets import DisplayNames, pick_rows, reason_rows
from .statistics import SHUFFLES, Interval, smallest_p
from .stimuli import FPS

Row = Sequence[object]
_NONE = "–"
_NO_SEED = "The seed is left out, because with the class list it would undo the codes."
_OUTLINE = "outline: 2px solid #d55e00; outline-offset: -2px"
_SIDE_BY_SIDE = "display: inline-block; width: 47%; min-width: 20rem; margin-right: 2%; vertical-align: top"


def write_results(trial: Trial, names: bool = False, note: Notify = ignore) -> list[Finding]:
    """Write the page and both spreadsheets into the trial's results folder, and return the findings."""
    results = Results.load(trial)
    findings, display = results.findings(), DisplayNames(results.plan, names)
    page = page_bytes(
        "Can dancers pick out their own movement?",
        *_summary(results, findings[0]),
        *_scores(results, findings),
        *_highest(results, findings, display),
        *_heat_maps(results, display),
        *_classifier(findings),
        *_reasons(results, display),
        *_method(results, names),
    )
    files = {
        trial.picks_sheet: spreadsheet_bytes(pick_rows(results, display)),
        trial.reasons_sheet: spreadsheet_bytes(reason_rows(results, display)),
        trial.page: page,
    }
    folder = OutputFolder(
        trial.page.parent, "trial results", note=note, unrecorded=lambda _: filter(Path.exists, files)
    )
    folder.write({path.name: content for path, content in files.items()})
    return findings


def _p(value: float | None) -> str:
    return _NONE if value is None else f"{value:.4f}" if value < 0.1 else f"{value:.2f}"


def _range(interval: Interval | None, style: str = ".2f") -> str:
    return f"{interval[0]:{style}} to {interval[1]:{style}}" if interval else _NONE


def _label(finding: Finding) -> str:
    return f"{finding.condition.capitalize()}: {finding.group}"


def _findings_table(findings: Sequence[Finding], header: Row, cells: Callable[[Finding], Row]) -> Markup:
    return table(("Condition and group", *header), ((_label(each), *cells(each)) for each in findings))


def _summary(results: Results, main: Finding) -> Iterator[Markup]:
    if main.p is None or smallest_p(results.cards(results.plan.protocol.conditions)) > 0.05:
        verdict = "Too few have taken part to say: even perfect picks could not reach p = 0.05."
    elif main.p <= 0.05:
        verdict = f"They picked themselves more than chance explains (p = {_p(main.p)})."
    else:
        verdict = f"This trial does not show that they can (p = {_p(main.p)})."
    scores = f"Their own figure got {main.own_score:.2f} points a round, where guessing gives {main.chance:.2f}."
    yield tag("p", tag("strong", verdict), f" {scores}")
    plan = results.plan
    begun = sum(len(answers) < len(plan.dancers[code].rounds) for code, answers in results.answers.items())
    counts = f"{len(results.answers)} of {len(plan.dancers)} dancers have taken part."
    if begun:
        counts += f" Not through all their rounds yet: {begun}. The rounds they answered are counted."
    if plan.withdrawn:
        counts += f" Withdrawn, and not counted: {len(plan.withdrawn)}."
    yield tag("p", counts)


def _scores(results: Results, findings: Sequence[Finding]) -> Iterator[Markup]:
    yield tag("h2", "Points given to their own figure")
    bars = {_label(each): each.own_score for each in findings} | {"Chance": findings[0].chance}
    intervals = {_label(each): each.interval for each in findings if each.interval}
    yield bar_chart("Mean points a round, with 95% intervals", bars, intervals, digits=2)
    yield _findings_table(
        findings,
        ("Participants", "Own score", "95% interval", "Chance", "p", "p (Holm)"),
        lambda f: (f.participants, f"{f.own_score:.2f}", _range(f.interval), f"{f.chance:.2f}", _p(f.p), _p(f.p_holm)),
    )
    yield tag("p", "The first row is the main test. Holm's correction covers all the rows below it.")
    if contrasts := results.contrasts():
        rows = ((each.condition.capitalize(), f"{each.difference:+.2f}", _p(each.p)) for each in contrasts)
        yield table(("Does experience help?", "Rich minus little, in points", "p (two-sided, uncorrected)"), rows)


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
    count, interval = f"{finding.self_highest} of {finding.participants}", _range(finding.self_highest_interval, ".0%")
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
                chart = heat_map(title, scores, labels[: len(rows)], labels, digits=1, most=most)
                name = f"map-{rows[0]}-{condition}"
                yield tag("style", Markup(f"#{name} rect:nth-of-type({len(columns) + 1}n+1) {{ {_OUTLINE} }}"))
                yield tag("span", chart, id=name, style=_SIDE_BY_SIDE)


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


def _reasons(results: Results, display: DisplayNames) -> Iterator[Markup]:
    if not results.reasons:
        return
    yield tag("h2", "What they judged by")
    given: dict[str, list[list[str]]] = {group: [] for group in results.groups}
    for code, each in results.reasons.items():
        given[results.plan.dancers[code].group].append(each.judged_by)
    header = ("Reason", *(f"{group.capitalize()} (of {len(members)})" for group, members in given.items()))
    rows = (
        (reason.capitalize(), *(sum(reason in ticked for ticked in members) for members in given.values()))
        for reason in (*REASON_ASPECTS, *REASON_PARTS)
    )
    yield table(header, rows)
    said = ((display(code), display.in_text(each.words)) for code, each in results.reasons.items() if each.words)
    yield tag("ul", *(tag("li", tag("strong", who), f" {words}") for who, words in said))


def _method(results: Results, names: bool) -> Iterator[Markup]:
    plan, protocol = results.plan, results.plan.protocol
    scored = [each for own in results.answers.values() for each in own if each.condition != PRACTICE]
    figures = max(len(each.dancers) for each in scored)
    points = ", ".join(f"{each:g}" for each in protocol.points[: protocol.ranks(figures)])
    look, view, order = (CHOICES[name][getattr(protocol, name)] for name in ("look", "view", "order"))
    plays = f"Plays: {protocol.plays}." if protocol.plays else "The figures looped, and could be replayed."
    limit = f"Time limit: {protocol.time_limit} s, reached in {sum(each.timed_out for each in scored)} rounds."
    facts = [
        f"Action: {plan.action or 'not named'}. A round showed {figures} figures, ranked for {points} points.",
        f"Figures: {look}. {view}. All had one body and colour, faced the same way, stayed in their cells, and "
        f"were trimmed to {plan.frames / FPS:.1f} s at true speed.",
        *(f"{each.capitalize()} ({protocol.rounds} rounds): {CONDITIONS[each]}." for each in protocol.conditions),
        f"Order: {order}. An unscored practice round came first." if protocol.practice else f"Order: {order}.",
        f"{plays} {limit if protocol.time_limit else 'There was no time limit.'}",
        f"The median round took {np.median([each.seconds for each in scored]):.1f} s, and was drawn at "
        f"{np.median([each.screen_fps for each in scored]):.0f} frames a second.",
        *plan.notes,
        f"Each p is from {SHUFFLES:,} shuffles of whole scorecards among participants who saw the same line-up, "
        "one-sided. Neither sticking to one dancer nor a dancer whom everyone picks can make it small. Intervals are "
        "over participants: Student's for scores, Clopper and Pearson's for counts.",
        f"Seed: {plan.seed}." if names else _NO_SEED,
    ]
    yield tag("h2", "Method")
    yield tag("ul", *(tag("li", fact) for fact in facts))
