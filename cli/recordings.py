"""`info` and `convert`: what a recording holds, and the same take in a form that other programs read."""

import argparse
from pathlib import Path

from ..engine.batch import attempt, try_each
from ..engine.jobs.takes import convert_recording, file_progress, load_people
from ..engine.motion.cleaning import verdict
from ..engine.motion.take import Take
from .inputs import file_paths, reading_options
from .output import Commands, Row, add_command, file_rows, note, print_rows, terminal_progress

_FILE_HELP = "a video, a recording, or a folder with a file for each frame"


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "info", _info, "say what recordings hold, and whether each is worth keeping")
    parser.add_argument("files", nargs="+", metavar="FILE", help=_FILE_HELP)

    parser = add_command(commands, "convert", _convert, "write a recording, cleaned, as CSV, BVH or TRC")
    parser.add_argument("file", metavar="FILE", help=_FILE_HELP)
    parser.add_argument("out", type=Path, metavar="OUT", help="the .csv, .bvh or .trc file to write")
    parser.add_argument("--all-bodies", action="store_true", help="also write the other people, as OUT-2, OUT-3, ...")
    parser.add_argument("--save-preset", type=Path, metavar="FILE", help="keep the reading options, for --preset")


def _info(options: argparse.Namespace) -> int:
    reading, progress = reading_options(options), terminal_progress()
    paths = file_paths(options)

    def summarise(index: int) -> Row:
        return _summary(
            load_people([paths[index]], reading, True, file_progress(progress, paths[index], index, len(paths)))
        )

    outcomes = try_each(range(len(paths)), summarise, progress, "Reading file")
    return print_rows(file_rows(options.files, outcomes, dict), _describe, options.json)


def _convert(options: argparse.Namespace) -> int:
    arguments = Path(options.file), options.out, reading_options(options), options.all_bodies, options.save_preset
    outcome = attempt(lambda: convert_recording(*arguments, options.overwrite, note, terminal_progress()))
    rows = file_rows([options.file], [outcome], lambda w: _summary(list(w.values())) | {"written": list(map(str, w))})
    return print_rows(rows, _describe, options.json)


def _summary(takes: list[Take]) -> Row:
    take, (keep, text) = takes[0], verdict(takes[0])
    row = {"layout": take.layout, "joints": len(take.joints), "frames": len(take), "fps": round(take.fps, 3)}
    row |= {"seconds": round(take.seconds, 3), "flat": take.flat, "notes": list(take.notes)}
    return row | {"keep": keep, "verdict": text, "bodies": max(len(takes), take.bodies)}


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
