"""`team`."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..engine.classroom.videos import QUALITIES
from ..engine.compare.template import Template
from ..engine.jobs.team_pages import PAGE, VIDEO, write_team_page
from ..engine.jobs.teams import judge_team, open_people, open_team_standard
from ..engine.messages import Message
from ..engine.motion.group import Group
from ..engine.motion.take import Take
from ..engine.studio.origins import row_of, with_ids
from ..engine.studio.overwriting import OutputFolder
from ..engine.teams.result import Member, TeamComparison
from ..engine.teams.standard import in_line
from ..engine.teams.words import lag_words, scores_of
from .comparing import add_standard_options, add_team_options, as_judged, explaining_settings
from .inputs import file_paths, input_paths, reading_options
from .output import Commands, Row, add_command, note, print_rows, terminal_progress
from .staging import add_language_option
from .worker import blender_fonts


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "team", _team, "judge a pair or a team: each dancer, unison and formation")
    parser.add_argument("files", nargs="+", metavar="FILE", help="one that holds everybody, or one for each partner")
    parser.add_argument("--names", nargs="+", default=[], metavar="NAME", help="for the files or bodies, in order")
    add_team_options(parser, "the role that each dances, in order, with - for one that is to be matched")
    words = "with no standard: whether each is meant to trail the one before; default: worked out"
    parser.add_argument("--wave", action=argparse.BooleanOptionalAction, help=words)
    parser.add_argument("--out", type=Path, metavar="FOLDER", help=f"write {PAGE} there, and {VIDEO}")
    parser.add_argument("--quality", choices=[*QUALITIES, "none"], default="final", help="of the video")
    add_language_option(parser, "the page and the video")
    add_standard_options(parser)


def _chosen_standard(options: argparse.Namespace) -> Template | None:
    if not options.to:
        return None
    with explaining_settings(options):
        return as_judged(open_team_standard(options.to, note, terminal_progress()), options)


def _team(options: argparse.Namespace) -> int:
    standard, paths = _chosen_standard(options), file_paths(options)
    people = open_people(paths, reading_options(options), options.bodies, note, terminal_progress())
    has_roles = bool(standard and standard.roles)
    if len(paths) == 1 and not (has_roles or options.bodies or options.names):
        people = [people[each] for each in in_line([take for _, _, take in people])]
    listed = [with_ids(row_of(file, body), body) for file, body, _ in people]
    takes = [take for _, _, take in people]
    unnamed = _numbered(takes, has_roles) if len(paths) == 1 else [""] * len(takes)
    names = options.names or [row.dancer or name for row, name in zip(listed, unnamed, strict=True)]
    roles = ["" if role == "-" else role for role in options.roles]
    if folder := options.out and OutputFolder(options.out, "team", input_paths(options), options.overwrite, note):
        folder.require_free([PAGE, VIDEO])
    group = Group.of(takes, dancers=names, roles=roles)
    result = judge_team(group, standard, options.wave, terminal_progress())
    if folder:
        look = blender_fonts(), options.language, QUALITIES.get(options.quality)
        note(f"Saved {write_team_page(group, result, standard, listed, folder, *look, note, terminal_progress())}")
    files, team = options.files if len(paths) > 1 else options.files * len(group), result.summary(group.dancers)
    rows = [
        {"file": file, "body": body, "dancer": dancer} | _member_cells(member) | {"team": team}
        for file, (_, body, _), dancer, member in zip(files, people, group.dancers, result.members, strict=True)
    ]
    if not options.json:
        print(_describe_team(result, group.dancers))
    return print_rows(rows, partial(_describe_member, with_body=len(paths) == 1), options.json)


def _numbered(takes: Sequence[Take], has_roles: bool) -> list[str]:
    """Name the people of one file by the numbers that they get in pictures. Roles are numbered along the line."""
    order = in_line(takes) if has_roles else list(range(len(takes)))
    return [Message("Dancer {number}", number=order.index(index) + 1) for index in range(len(takes))]


def _member_cells(member: Member) -> Row:
    found = member.comparison.summary() if member.comparison else {"score": None, "corrections": []}
    return {"role": member.role_name or None, "lag": member.lag} | found


def _describe_team(result: TeamComparison, dancers: Sequence[str]) -> str:
    cues = [f"{number}. {cue.called(dancers)}: {cue.measured}" for number, cue in enumerate(result.cues, 1)]
    return "\n  ".join(
        [
            ", ".join(f"{what} {score:.0f}" for what, score in scores_of(result)) or "No score",
            *(["Nothing to correct."] if result.is_faultless else cues),
            *result.notes,
        ]
    )


def _describe_member(row: Row, with_body: bool) -> str:
    facts = [
        f"body {row['body']}" if with_body else "",
        row["role"] and f"role {row['role']}",
        "no score" if row["score"] is None else f"{row['score']:.0f} of 100",
        lag_words(row["lag"], [each["kind"] for each in row["corrections"]]),
    ]
    corrections = [f"{each['cue']}: {each['text']}" for each in row["corrections"]]
    return "\n  ".join([f"{row['dancer']}: {', '.join(filter(None, facts))}", *corrections])
