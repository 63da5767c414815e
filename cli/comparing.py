"""`compare`, `find` and `standard`."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path

from ..engine.compare.comparison import compare
from ..engine.compare.learning import make_template
from ..engine.compare.result import WELL_SEEN
from ..engine.compare.spotting import find_actions
from ..engine.compare.template import STRICTNESS, SUFFIX, Beat, Template, read_music
from ..engine.errors import Refusal
from ..engine.formats import ReadOptions, load_take
from ..engine.motion.skeleton import PARTS
from ..engine.motion.take import Take
from ..engine.storage import write_atomically
from ..engine.studio.library import Library
from .inputs import add_reading_options, reading_options
from .output import Commands, Row, add_command, for_each_file, note, print_rows, require_free, terminal_progress


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "compare", _compare, "score takes against a standard, with corrections")
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_standard_options(parser, required=True)
    add_reading_options(parser)

    parser = add_command(commands, "find", _find, "find which standard actions occur in a long recording, and when")
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--library", nargs="+", required=True, type=Path, help="standards, or a folder of them")
    add_reading_options(parser)

    parser = add_command(commands, "standard", _standard, "save a standard made from one or several good takes")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--out", required=True, type=Path, metavar=f"NAME{SUFFIX}")
    parser.add_argument("--overwrite", action="store_true", help="replace --out if it exists")
    parser.add_argument("--name", help="default: the name of --out")
    parser.add_argument("--phrase", nargs=2, action="append", metavar=("SECONDS", "NAME"), help="its start in FILE 1")
    parser.add_argument("--tempo", type=float, help="beats a minute")
    parser.add_argument("--first-beat", type=float, default=0.0, metavar="SECONDS")
    parser.add_argument("--music", type=Path, metavar="FILE")
    parser.add_argument("--music-start", type=float, default=0.0, metavar="SECONDS", help="where FILE 1 starts in it")
    _add_judging_options(parser)
    add_reading_options(parser)


def add_standard_options(parser: argparse.ArgumentParser, required: bool = False) -> None:
    words = "one saved standard, or recordings of good takes"
    parser.add_argument("--to", nargs="+", required=required, type=Path, metavar="STANDARD", help=words)
    _add_judging_options(parser)


def _add_judging_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strictness", choices=list(STRICTNESS))
    parser.add_argument(
        "--parts", nargs="+", choices=PARTS, metavar="PART", help=f"those that matter: {' '.join(PARTS)}"
    )


def as_judged(template: Template, options: argparse.Namespace) -> Template:
    parts = tuple(options.parts or template.parts)
    return replace(template, strictness=options.strictness or template.strictness, parts=parts)


def standard_reading(options: argparse.Namespace) -> ReadOptions:
    """Mirroring, trimming and the choice of body are meant for the takes, not for their standard."""
    return replace(reading_options(options), mirror=False, body=None, start=None, end=None)


def learn_standard(takes: list[Take], name: str, lead: int | None = None) -> Template:
    template = make_template(takes, name, lead=lead, progress=terminal_progress())
    for text in template.take.notes:
        note(text)
    return template


def load_standard(options: argparse.Namespace) -> Template:
    saved = [path for path in options.to if path.suffix.lower() == SUFFIX]
    if saved and len(options.to) > 1:
        raise Refusal(f"{saved[0].name}: a saved standard stands alone. Give either it or recordings after --to.")
    if saved:
        return as_judged(Template.unpack(saved[0]), options)
    takes = [load_take(path, standard_reading(options)) for path in options.to]
    name = takes[0].name if len(takes) == 1 else f"average of {len(takes)} takes"
    return as_judged(learn_standard(takes, name), options)


def _compare(options: argparse.Namespace) -> int:
    template, reading = load_standard(options), reading_options(options)
    rows = for_each_file(options.files, lambda f: compare(load_take(Path(f), reading), template).summary(), "Comparing")
    return print_rows(rows, _describe_comparison, options.json)


def _describe_comparison(row: Row) -> str:
    lines = [f"{row['file']}: {row['score']:.0f} of 100 (shape {row['shape']:.0f}, timing {row['timing']:.0f})"]
    lines += [f"{number}. {each['text']}" for number, each in enumerate(row["corrections"], 1)] or ["No corrections."]
    doubt = [f"Only {row['seen']:.0%} of it was tracked, and the score rests on that."] * (row["seen"] < WELL_SEEN)
    return "\n  ".join([*lines, *doubt, *row["notes"]])


def _find(options: argparse.Namespace) -> int:
    templates = [t for p in options.library for t in (Library(p).templates() if p.is_dir() else [Template.unpack(p)])]
    if not templates:
        raise Refusal(f"{options.library[0]}: it holds no {SUFFIX} files. Choose a studio's standards folder.")

    def work(file: str) -> Row:
        found, missed = find_actions(load_take(Path(file), reading_options(options)), templates, terminal_progress())
        return {"found": [asdict(each) for each in found], "left_out": missed}

    def describe(row: Row) -> str:
        lines = ["{start:6.1f} to {end:6.1f} s  {standard}, {score:.0f} of 100".format(**each) for each in row["found"]]
        return "\n  ".join([row["file"], *lines, f"Left out: {', '.join(row['left_out']) or 'nothing'}"])

    return print_rows(for_each_file(options.files, work, "Searching"), describe, options.json)


def _standard(options: argparse.Namespace) -> int:
    if options.out.is_dir():
        raise Refusal(f"{options.out}: this is a folder. Give --out a file's name, such as Crane{SUFFIX}.")
    out = options.out if options.out.suffix.lower() == SUFFIX else options.out.with_name(options.out.name + SUFFIX)
    require_free(out, options.overwrite)
    takes = [load_take(path, reading_options(options)) for path in options.files]
    timed = options.phrase or options.tempo or options.music
    template = learn_standard(takes, options.name or out.stem, 0 if timed else None)
    try:
        starts = {float(seconds) - template.origin: name for seconds, name in options.phrase or ()}
    except ValueError as error:
        raise Refusal("--phrase takes a time in seconds and then a name, as in --phrase 3.5 Turn.") from error
    if late := [name for start, name in starts.items() if not start < template.take.seconds]:
        raise Refusal(f"The phrase {late[0]} starts after the dance in {takes[0].name} has ended. Check its time.")
    template = replace(
        as_judged(template.with_phrases(starts), options),
        beat=Beat(options.tempo, options.first_beat - template.origin) if options.tempo else None,
        music=read_music(options.music, options.music_start + template.origin) if options.music else None,
    )
    write_atomically(out, template.pack())
    row = {
        "file": str(out),
        "name": template.name,
        "takes": len(template.sources),
        "seconds": round(template.take.seconds, 2),
    }
    return print_rows([row], "Saved {name} as {file}: {seconds} s, from {takes} take(s).".format_map, options.json)
