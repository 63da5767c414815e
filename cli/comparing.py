"""`compare`, `find` and `standard`."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from ..engine.compare.doubts import find_doubts
from ..engine.compare.result import WELL_SEEN
from ..engine.compare.template import SIDES, STRICTNESS, SUFFIX, Place, Template
from ..engine.compare.words.wording import main_losses
from ..engine.errors import Refusal
from ..engine.jobs.comparing import compare_takes, find_in_takes
from ..engine.jobs.standards import (
    anchor_standard,
    describe_music,
    is_saved_standard,
    make_standard,
    open_standard,
    with_beat,
    with_music,
)
from ..engine.jobs.takes import AUTOMATIC, LabelledTake, files_of, open_sheet
from ..engine.jobs.teams import make_team_standard
from ..engine.ledger import Origin
from ..engine.motion.damage import damage_notes
from ..engine.motion.skeleton import PARTS
from ..engine.props import PROPS
from ..engine.storage import write_atomically
from ..engine.studio.origins import record_elsewhere, source_id
from ..engine.studio.overwriting import require_free
from .inputs import add_tables_option, file_paths, input_paths, reading_options, table_writer
from .output import Commands, Row, add_command, file_rows, note, print_rows, terminal_progress, with_others_seen


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "compare", _compare, "score takes against a standard, with corrections")
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_tables_option(parser)
    add_standard_options(parser, required=True)

    parser = add_command(commands, "find", _find, "find which standard actions occur in a long recording, and when")
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--library", nargs="+", required=True, type=Path, help="standards, or a folder of them")

    parser = add_command(commands, "standard", _standard, "save a standard made from one or several good takes")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--out", required=True, type=Path, metavar=f"NAME{SUFFIX}")
    parser.add_argument("--name", help="default: the name of --out")
    parser.add_argument("--phrase", nargs=2, action="append", metavar=("SECONDS", "NAME"), help="its start in FILE 1")
    parser.add_argument("--tempo", type=float, help="beats a minute, or 0 for none; default: as heard in a video")
    parser.add_argument("--first-beat", type=float, metavar="SECONDS")
    parser.add_argument("--music", type=Path, metavar="FILE", help="default: that of a video")
    parser.add_argument("--music-start", type=float, metavar="SECONDS", help="where FILE 1 starts in it")
    parser.add_argument("--grades", type=Path, metavar="SHEET", help="anchor the scale on the takes that it scores")
    parser.add_argument("--out-of", type=float, default=100.0, metavar="N", help="full marks there; default: 100")
    parser.add_argument("--team", action="store_true", help="the files are partners, or one holds everybody")
    add_team_options(parser, "with --team: a name for each file or body, in order; default: numbers along the line")
    parser.add_argument("--prop", default="", choices=PROPS, help="with --team: what they carry")
    _add_judging_options(parser)


def add_team_options(parser: argparse.ArgumentParser, about_roles: str) -> None:
    """Add --roles and --bodies."""
    parser.add_argument("--roles", nargs="+", default=[], metavar="ROLE", help=about_roles)
    words = "those in one file who are in the team; default: all but passers-by"
    parser.add_argument("--bodies", nargs="+", default=[], type=int, metavar="N", help=words)


def add_standard_options(parser: argparse.ArgumentParser, required: bool = False) -> None:
    """Add the options that `chosen_standard` gathers."""
    words = "one saved standard, or recordings of good takes"
    parser.add_argument("--to", nargs="+", required=required, type=Path, metavar="STANDARD", help=words)
    _add_judging_options(parser)


def _add_judging_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strictness", choices=list(STRICTNESS))
    parser.add_argument(
        "--parts", nargs="+", choices=PARTS, metavar="PART", help=f"those that matter: {' '.join(PARTS)}"
    )
    parser.add_argument("--sides", choices=SIDES, help="fixed corrects a take danced as the mirror image")
    words = "do not judge this part over these seconds of the standard"
    parser.add_argument("--unjudged", nargs=3, action="append", default=[], metavar=("PART", "FROM", "TO"), help=words)


def as_judged(template: Template, options: argparse.Namespace) -> Template:
    """Apply --strictness, --parts, --sides and --unjudged to a standard."""
    given = {"strictness": options.strictness, "parts": tuple(options.parts or ()), "sides": options.sides}
    try:
        places = tuple(Place(part, float(start), float(end)) for part, start, end in options.unjudged)
        if any(place.start > template.take.seconds for place in places):
            words = "--unjudged counts seconds of the standard, which lasts {seconds:.1f}. Choose times within it."
            raise Refusal(words, seconds=template.take.seconds)
        return replace(template, unjudged=template.unjudged + places, **{key: v for key, v in given.items() if v})
    except ValueError as error:
        raise Refusal("--unjudged takes a part and two times in seconds, as in --unjudged left_arm 3 5.5.") from error


def chosen_standard(options: argparse.Namespace) -> Template:
    """Open or make the standard that --to names."""
    with explaining_settings(options):
        standard = open_standard(options.to, note, terminal_progress())
    return as_judged(standard, options)


@contextmanager
def explaining_settings(options: argparse.Namespace) -> Iterator[None]:
    """Add to a refusal of the recordings after --to that the reading settings which were given do not apply to them."""
    try:
        yield
    except Refusal as refusal:
        if reading_options(options) == AUTOMATIC or all(map(is_saved_standard, options.to)):
            raise
        words = "{problem} Reading settings apply only to the takes: save a standard that needs any with `standard`."
        raise Refusal(words, problem=refusal.message) from refusal


def _compare(options: argparse.Namespace) -> int:
    paths, standard = file_paths(options), chosen_standard(options)
    tables = table_writer(options, "compare")
    outcomes = compare_takes(paths, standard, (), reading_options(options), tables, terminal_progress())
    rows = file_rows(options.files, outcomes, lambda found: found[0].summary() | {"bodies": found[1]})
    status = print_rows(rows, lambda row: with_others_seen(_describe_comparison(row), row), options.json)
    for doubt in find_doubts(standard, [each.value[0] for each in outcomes if each.value]):
        note("{} To stop judging it, add --unjudged {} {} {}".format(doubt.text, *doubt.place))
    return status


def _describe_comparison(row: Row) -> str:
    if row["score"] is None:
        return "\n  ".join([f"{row['file']}: no score", *row["notes"]])
    lines = [f"{row['file']}: {row['score']:.0f} of 100 (shape {row['shape']:.0f}, timing {row['timing']:.0f})"]
    lines += (damage := damage_notes(row["notes"]))
    lines += [f"{n}. {each['cue']}: {each['text']}" for n, each in enumerate(row["corrections"], 1)] or [
        "No corrections."
    ]
    if lost := main_losses(row["lost"]):
        lines.append(f"Points lost: {', '.join(f'{name.lower()} {points:.0f}' for name, points in lost)}.")
    if len(row["repetitions"]) > 1:
        scores = ("-" if each["score"] is None else f"{each['score']:.0f}" for each in row["repetitions"])
        lines.append(f"{len(row['repetitions'])} repetitions: {', '.join(scores)}.")
    if row["seen"] < WELL_SEEN:
        lines.append(f"Only {row['seen']:.0%} of it was tracked, and the score rests on that.")
    return "\n  ".join([*lines, *(each for each in row["notes"] if each not in damage)])


def _find(options: argparse.Namespace) -> int:
    outcomes = find_in_takes(file_paths(options), options.library, reading_options(options), terminal_progress(), note)
    rows = file_rows(
        options.files,
        outcomes,
        lambda found: {"found": list(map(asdict, found[0])), "left_out": found[1], "bodies": found[2]},
    )
    return print_rows(rows, lambda row: with_others_seen(_describe_search(row), row), options.json)


def _describe_search(row: Row) -> str:
    lines = ["{start:6.1f} to {end:6.1f} s  {standard}, {score:.0f} of 100".format(**each) for each in row["found"]]
    return "\n  ".join([row["file"], *lines, f"Left out: {', '.join(row['left_out']) or 'nothing'}"])


def _standard(options: argparse.Namespace) -> int:
    if options.out.is_dir():
        raise Refusal("{file}: this is a folder. Give --out a file's name, such as Crane.standard.", file=options.out)
    out = options.out if is_saved_standard(options.out) else options.out.with_name(options.out.name + SUFFIX)
    reading = reading_options(options)
    grades = options.grades and open_sheet(options.grades, reading, note)
    require_free([out], [*input_paths(options), *(files_of(grades) if grades else ())], options.overwrite)
    try:
        phrases = {float(seconds): name for seconds, name in options.phrase or ()}
    except ValueError as error:
        raise Refusal("--phrase takes a time in seconds and then a name, as in --phrase 3.5 Turn.") from error
    is_timed = phrases or options.tempo or options.music or options.first_beat is not None
    takes, lead = list(map(LabelledTake, options.files)), 0 if is_timed else None
    name = options.name or out.stem
    if options.team or options.roles or options.bodies:
        team = options.roles, options.prop, options.bodies
        template = make_team_standard(options.files, name, *team, reading, note, terminal_progress())
        template = template.with_phrases({start - template.origin: phrase for start, phrase in phrases.items()})
    else:
        template = make_standard(takes, name, lead, phrases, reading, note, terminal_progress())
    if late := [phrase for start, phrase in phrases.items() if not start - template.origin < template.take.seconds]:
        words = "The phrase {phrase} starts after the dance in {file} has ended. Check its time."
        raise Refusal(words, phrase=late[0], file=template.sources[0].take)
    template = with_beat(as_judged(template, options), options.tempo, options.first_beat)
    if options.music:
        template = with_music(template, options.music, options.music_start, template.origin)
    if words := describe_music(template):
        note(words)
    if grades:
        template = anchor_standard(template, grades.rows, options.out_of, reading, note, terminal_progress())
    write_atomically(out, template.pack())
    record_elsewhere(out, Origin(list(map(source_id, template.sources))), options.files)
    row = {"file": str(out), "name": name, "takes": len(template.sources), "seconds": round(template.take.seconds, 2)}
    row |= {"music": bool(template.music), "tempo": template.beat and template.beat.tempo}
    made = f"with the roles {', '.join(template.roles)}" if template.roles else f"from {row['takes']} take(s)"
    saved = f"Saved {name} as {out}: {row['seconds']} s, {made}."
    return print_rows([row | {"roles": template.roles}], lambda _: saved, options.json)
