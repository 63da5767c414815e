"""Opening a group, making a team's standard from it, and judging it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..batch import Notify, ignore
from ..compare.template import SourceTake, Template
from ..errors import Refusal
from ..formats import ReadOptions, load_takes, load_together
from ..messages import Message, comma_list
from ..motion.damage import ALREADY_CLEANED
from ..motion.group import Group
from ..motion.take import Take
from ..progress import Progress, silent
from ..studio.origins import row_of, with_ids
from ..teams.comparison import compare_team
from ..teams.result import TeamComparison
from ..teams.standard import make_team_template
from .standards import is_saved_standard, open_standard
from .takes import AUTOMATIC, note_cleaned

Person = tuple[Path, int, Take]
_PASSER_BY = 0.4
"""Somebody who is in view for less than this share of the main performer's time is not in the team."""


def open_people(
    paths: Sequence[Path],
    reading: ReadOptions = AUTOMATIC,
    bodies: Sequence[int] = (),
    note: Notify = ignore,
    progress: Progress = silent,
) -> list[Person]:
    """Open a team, as each member's file, body and take: a partner from each file, or the `bodies` of one.

    By default those are everybody in it but passers-by.
    """
    if len(paths) > 1:
        if bodies:
            raise Refusal("Bodies are chosen from one file that holds everybody. Give only that file.")
        if len({path.resolve() for path in paths}) < len(paths):
            raise Refusal("One file is given twice. Give each partner's once.")
        partners = list(zip(paths, load_together(paths, reading, progress), strict=True))
        note_cleaned([path.name for path, take in partners if ALREADY_CLEANED in take.notes], len(paths), note)
        return [(path, reading.body or 1, take) for path, take in partners]
    people = dict(enumerate(load_takes(paths[0], replace(reading, body=None), progress), 1))
    note_cleaned([paths[0].name] if ALREADY_CLEANED in people[1].notes else [], 1, note)
    if len(set(bodies)) < len(bodies) or not set(bodies) <= set(people):
        words = "it shows {count} people. Choose bodies from 1 to {last}, each once."
        raise Refusal(words, count=len(people), last=len(people)).about(paths[0].name)
    in_view = {body: take.confidence.any(axis=1).sum() for body, take in people.items()}
    if not bodies and (passing := [body for body in people if in_view[body] < _PASSER_BY * in_view[1]]):
        words = "{file}: left out these bodies, which are only briefly in view: {bodies}."
        note(Message(words, file=paths[0].name, bodies=comma_list(map(str, passing))))
        bodies = [body for body in people if body not in passing]
    return [(paths[0], body, people[body]) for body in bodies or people]


def load_group(paths: Path | str | Sequence[Path | str], options: ReadOptions = AUTOMATIC) -> Group:
    """Load a team from one recording that holds everybody, or from a file for each partner."""
    files = [Path(paths)] if isinstance(paths, Path | str) else list(map(Path, paths))
    return Group.of([take for _, _, take in open_people(files, options)])


def make_team_standard(
    paths: Sequence[Path],
    name: str,
    roles: Sequence[str] = (),
    prop: str = "",
    bodies: Sequence[int] = (),
    reading: ReadOptions = AUTOMATIC,
    note: Notify = ignore,
    progress: Progress = silent,
) -> Template:
    """Make a standard from a team's recordings. `roles` names the files, or the bodies, in their order."""
    return _standard_of(open_people(paths, reading, bodies, note, progress), name, roles, prop)


def _standard_of(people: Sequence[Person], name: str, roles: Sequence[str] = (), prop: str = "") -> Template:
    group = Group.of([take for _, _, take in people], roles=roles)
    sources = [SourceTake(take.name, take_id=with_ids(row_of(file, body), body).take_id) for file, body, take in people]
    return make_team_template(group, name, sources, prop)


def open_team_standard(paths: Sequence[Path], note: Notify = ignore, progress: Progress = silent) -> Template:
    """Open a saved standard, or make one from a team's recordings. One soloist's serves for everybody."""
    people = [] if any(map(is_saved_standard, paths)) else open_people(paths, note=note, progress=progress)
    # A soloist's is read as its studio's sheet says, with any trim.
    return _standard_of(people, paths[0].stem) if len(people) > 1 else open_standard(paths, note, progress)


def judge_team(
    group: Group, standard: Template | None, wave: bool | None = None, progress: Progress = silent
) -> TeamComparison:
    """Judge a group against a standard, or its dancers against each other."""
    return compare_team(group, standard, wave, progress)
