"""`info` and `convert`: what a recording holds, and the same take in a form that other programs read."""

import argparse
from pathlib import Path

from ..engine.errors import Refusal
from ..engine.formats import load_take, load_takes, save_preset
from ..engine.formats.writing import write_take
from ..engine.motion.cleaning import verdict
from ..engine.motion.take import Take
from .inputs import add_reading_options, reading_options
from .output import Commands, Row, add_command, for_each_file, note, print_rows, terminal_progress


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "info", info, "Say what recordings hold, and whether each is worth keeping.")
    parser.add_argument("files", nargs="+", metavar="FILE", help="a recording, or a folder with a file for each frame")
    add_reading_options(parser)

    parser = add_command(commands, "convert", convert, "Write a recording, cleaned, as CSV or BVH.")
    parser.add_argument("file", metavar="FILE", help="a recording, or a folder with a file for each frame")
    parser.add_argument("out", type=Path, metavar="OUT", help="the .csv or .bvh file to write")
    parser.add_argument("--all-bodies", action="store_true", help="also write the other people, as OUT-2, OUT-3, ...")
    parser.add_argument("--save-preset", type=Path, metavar="FILE", help="keep the reading options, for --preset")
    add_reading_options(parser)


def info(options: argparse.Namespace) -> int:
    reading = reading_options(options)

    def examine(file: str) -> Row:
        takes = load_takes(Path(file), reading, terminal_progress())
        return _summary(takes[0]) | {"bodies": len(takes)}

    return print_rows(for_each_file(options.files, examine, "Reading file"), _describe, options.json)


def convert(options: argparse.Namespace) -> int:
    reading, out = reading_options(options), options.out

    def write(file: str) -> Row:
        source, progress = Path(file), terminal_progress()
        takes = load_takes(source, reading, progress) if options.all_bodies else [load_take(source, reading, progress)]
        paths = [out, *(out.parent / f"{out.stem}-{number}{out.suffix}" for number in range(2, len(takes) + 1))]
        if any(path and path.exists() and path.samefile(source) for path in (*paths, options.save_preset)):
            raise Refusal(f"{source.name}: this would overwrite the recording itself. Choose another name to write to.")
        for take, path in zip(takes, paths, strict=True):
            for warning in write_take(take, path, cleaned=reading.clean):
                note(warning)
        if options.save_preset:
            save_preset(reading, options.save_preset)
        return _summary(takes[0]) | {"bodies": len(takes), "written": [str(path) for path in paths]}

    return print_rows(for_each_file([options.file], write, "Converting file"), _describe, options.json)


def _summary(take: Take) -> Row:
    keep, text = verdict(take)
    return {
        "layout": take.layout,
        "joints": len(take.joints),
        "frames": len(take),
        "fps": round(take.fps, 3),
        "seconds": round(take.seconds, 3),
        "flat": take.flat,
        "notes": list(take.notes),
        "keep": keep,
        "verdict": text,
    }


def _describe(row: Row) -> str:
    people = "" if row["bodies"] == 1 else f", {row['bodies']} people"
    lines = [
        f"{row['file']}: {row['layout']}",
        f"{row['frames']} frames at {row['fps']:.4g} a second, {row['seconds']:.1f} s{people}",
        *row["notes"],
        row["verdict"],
        *(f"Wrote {path}" for path in row.get("written", ())),
    ]
    return "\n  ".join(lines)
