"""A class's takes, each matched to its standard and compared: what the report and the videos are made from."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TypedDict

import numpy as np

from ..batch import Notify, ignore, try_each
from ..compare.result import Comparison
from ..compare.template import Phrase, Template
from ..compare.upright import oriented_for
from ..errors import Refusal
from ..film.team.own_place import Membership
from ..formats import ReadOptions
from ..formats.sheet import SheetRow
from ..ledger import Origin
from ..messages import Message
from ..motion.group import Group
from ..motion.series import interpolate_gaps
from ..motion.take import Take
from ..network.abstaining import OTHER_MOVEMENT
from ..network.assessment import Assessment
from ..progress import Progress, silent
from ..studio.class_list import in_class
from ..studio.footage import load_row
from ..studio.groups import group_of, load_members
from ..studio.memory import compare_once
from ..studio.names import distinct_names, name_key
from ..studio.origins import origin_of
from ..studio.review.feedback import Feedback, apply_review
from ..studio.review.files import marking_for, review_of
from ..studio.review.marking import Marking
from ..studio.review.remarks import Review
from ..teams.comparison import compare_team
from ..teams.result import TeamComparison
from .chronology import in_date_order
from .languages import with_languages
from .strengths import Strength, find_strengths
from .verdict import why_set_apart
from .videos import Cast, CastMember, Video


@dataclass(frozen=True, eq=False)
class StudentResult:
    """One student's take, with its standard and what was found in it."""

    row: SheetRow
    take: Take
    template: Template
    comparison: Comparison
    assessment: Assessment | None
    review: Review = field(default_factory=Review)
    marking: Marking = field(default_factory=Marking)
    reading: ReadOptions = field(default_factory=ReadOptions)
    """How its recording was read."""
    membership: Membership | None = None
    """Its team, if it was judged in one."""

    @cached_property
    def feedback(self) -> Feedback:
        """What there is to say, once the teacher has had the last word."""
        return apply_review(self.review, self.comparison.corrections, self.take.seconds, self.comparison.seen)

    @cached_property
    def strengths(self) -> list[Strength]:
        """What went well, the most telling first."""
        return find_strengths(self.take, self.template, self.comparison, self.feedback.advice)

    @property
    def dancer(self) -> str:
        return self.row.dancer or self.row.file.stem

    @property
    def others_seen(self) -> list[str]:
        """The warning that others were in view, unless the teacher has said who is meant."""
        return others_seen(1 if self.row.reading.body else self.take.bodies)

    @property
    def score(self) -> float | None:
        """The teacher's own score where they gave one, and otherwise the measured one."""
        return self.comparison.score if self.row.score is None else self.row.score


@dataclass(frozen=True)
class Selection:
    """Some of a sheet's takes. What is left empty leaves nobody out."""

    class_name: str = ""
    action: str = ""
    dancer: str = ""

    def includes(self, row: SheetRow) -> bool:
        """Say whether a take is among them."""
        is_theirs = self.dancer in ("", row.dancer or row.file.stem)
        return is_theirs and self.action in ("", row.action) and in_class(row, self.class_name)


EVERYBODY = Selection()


class GridRow(TypedDict):
    """A student's latest take in the sidebar's grid. The .blend file stores it as JSON under these keys."""

    key: str
    dancer: str
    grade: float | str | None
    bodies: int
    score: float | None
    phrases: list[tuple[str, float | None]]


def others_seen(bodies: int) -> list[str]:
    """Make the sentence that goes with a score whose recording showed several people, if it did."""
    words = "{count} people were in view, and only one was followed. Check that it is the right one."
    return [Message(words, count=bodies)] if bodies > 1 else []


def standard_for(row: SheetRow, templates: Sequence[Template], only_action: bool) -> Template | None:
    """Choose the standard of a row's action, the teacher's own before a starter.

    A lone standard also serves a row with no action, and a sheet that has `only_action`.
    """
    own = [each for each in templates if not each.is_synthetic]
    for group in (own, templates) if row.action else ():
        for name, each in (*((t.name, t) for t in group), *((t.action, t) for t in group)):
            if name_key(name) == name_key(row.action):
                return each
    candidates = own or templates
    unclaimed = len(candidates) == 1 and (not row.action or only_action)
    return candidates[0] if unclaimed else None


def _as_listed(found: Assessment, row: SheetRow, template: Template, comparison: Comparison) -> Assessment:
    """Withhold a score that is for another action than the row's. A trained network scores whichever it sees."""
    listed = {name_key(name) for name in (row.action, template.name, template.action)}
    is_named_otherwise = found.action and row.action and name_key(found.action) not in listed
    if found.withheld or (comparison.same_movement and not is_named_otherwise):
        return found
    return Assessment.without_score(found.action, len(found.attention), found.seen, OTHER_MOVEMENT)


def assess_class(
    rows: Sequence[SheetRow],
    templates: Sequence[Template],
    reading: ReadOptions,
    assess: Callable[[Take], Assessment] | None = None,
    progress: Progress = silent,
    chosen: Selection = EVERYBODY,
    marking: Marking | None = None,
    note: Notify = ignore,
) -> tuple[list[StudentResult], dict[Path, str]]:
    """Compare the students' takes, in order of date, with a message for each that was left out.

    Each has its studio's review, and its studio's marking unless another is given.
    """
    marking = marking or (marking_for(rows[0]) if rows else Marking())
    everybody, rows = rows, in_date_order(with_languages([row for row in rows if not row.standard], note))
    only_action = len({row.action for row in rows}) == 1
    if rows and not (rows := list(filter(chosen.includes, rows))):
        raise Refusal("No student's take is of this class and action. Choose others.")

    @cache
    def judged_team(label: str, template: Template) -> tuple[list[int], Group, TeamComparison]:
        members = [each for each in everybody if each.together == label]
        group = group_of(members, load_members(members, reading))
        return [each.line for each in members], group, compare_team(group, template)

    def result_of(row: SheetRow) -> StudentResult:
        if not (template := standard_for(row, templates, only_action)):
            cause = Refusal("no standard is called '{action}'. Make one, or change its action.", action=row.action)
            raise cause.about(row.file.name)
        if row.together and template.roles:
            lines, group, team = judged_team(row.together, template)
            take, (role, _, _, comparison) = group.members[at := lines.index(row.line)], team.members[at]
            if role is None or not comparison:
                raise Refusal("this dancer has no role in {standard}.", standard=template.name).about(row.file.name)
            take, template = replace(take, bodies=1), template.role_templates[role]
            membership = Membership(team, at, take)
        else:
            take, membership = load_row(row, reading), None
            comparison = compare_once(take, template, row.music_start)
        take = oriented_for(take, comparison)
        assessment, review = assess and _as_listed(assess(take), row, template, comparison), review_of(row, reading)
        return StudentResult(
            row, take, template, comparison, assessment, review, marking, row.options(reading), membership
        )

    outcomes = try_each(rows, result_of, progress, "Comparing take")
    problems = {row.file: outcome.problem for row, outcome in zip(rows, outcomes, strict=True) if outcome.problem}
    if not (results := [outcome.value for outcome in outcomes if outcome.value]):
        raise Refusal(
            outcomes[0].problem if rows else "Every take is marked standard, so there are no students' takes."
        )
    return results, problems


def by_student(results: Sequence[StudentResult]) -> dict[tuple[str, str], list[StudentResult]]:
    """Group the takes by standard and dancer, each group from first to latest."""
    groups = defaultdict(list)
    for result in results:
        groups[result.template.name, result.dancer].append(result)
    return dict(sorted(groups.items(), key=lambda item: [name.casefold() for name in item[0]]))


def origin_of_results(results: Sequence[StudentResult]) -> Origin:
    """Describe something that shows these takes and their standards."""
    return origin_of((each.row for each in results), (each.template for each in results))


def score_grids(results: Sequence[StudentResult], keys: Mapping[str, str]) -> dict[str, list[GridRow]]:
    """Tabulate each student's latest take by phrase, from the lowest score to the unranked. `keys` are by id."""
    grids = defaultdict[str, list[GridRow]](list)
    for (standard, dancer), (*_, latest) in by_student(results).items():
        row, is_ranked = latest.row, not why_set_apart(latest.comparison)
        score = latest.comparison.score if is_ranked else None
        phrases = [(marks.name, marks.score if is_ranked else None) for marks in latest.comparison.phrase_marks]
        grade, bodies = row.worded_grade or row.score, latest.take.bodies
        grids[standard].append(
            GridRow(key=keys[row.take_id], dancer=dancer, grade=grade, bodies=bodies, score=score, phrases=phrases)
        )
    return {
        standard: sorted(rows, key=lambda row: (row["score"] is None, row["score"])) for standard, rows in grids.items()
    }


def phrase_in_take(template: Template, comparison: Comparison, index: int) -> Phrase:
    """Find when a phrase was danced, in seconds of the take. An `index` of no phrase gives the whole dance, unnamed."""
    name, *span = template.phrases[index][:3] if 0 <= index < len(template.phrases) else ("", 0, np.inf)
    moments = np.linspace(0, template.take.seconds, len(comparison.aligned_times))
    return Phrase(name, *np.interp(span, moments, interpolate_gaps(comparison.aligned_times)))


def class_videos(results: Sequence[StudentResult], kind: str) -> list[Video]:
    """Plan a video for each student and standard. No video holds a classmate's take or name."""
    groups = {key: takes for key, takes in by_student(results).items() if kind != "progress" or len(takes) > 1}
    if not groups:
        raise Refusal("A progress video needs two takes of one action by one dancer. Name the takes, or record more.")
    names = distinct_names([f"{dancer} - {standard} - {kind}" for standard, dancer in groups])
    videos, packed = [], cache(Template.pack)
    for (standard, dancer), takes in groups.items():
        shown = [takes[0], takes[-1]] if kind == "progress" else takes[-1:]
        labels = [f"{dancer}, {each.row.date}" if kind == "progress" and each.row.date else dancer for each in shown]
        members = [
            CastMember.of(label, each.take, each.comparison).with_teachers_words(
                each.review, each.row.grade, each.row.note
            )
            for label, each in zip(labels, shown, strict=True)
        ]
        name, template = names[f"{dancer} - {standard} - {kind}"], takes[-1].template
        origin = origin_of_results(shown)
        cast = Cast(packed(template), members, marking=takes[-1].marking.to_json())
        videos.append(Video(f"{name}.mp4", kind, cast, origin, takes[-1].row.language))
    return videos
