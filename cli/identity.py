"""The commands that say who is dancing."""

import argparse
from dataclasses import asdict
from pathlib import Path

from ..engine.formats import load_take
from ..engine.identity.enrolment import enrol
from ..engine.identity.roster import Roster
from .inputs import add_reading_options, load_sheet, reading_options
from .output import Commands, add_command, for_each_file, print_rows, terminal_progress


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "enrol", _enrol, "Learn to tell apart the dancers named in a sheet.")
    parser.add_argument("sheet", type=Path, metavar="SHEET")
    parser.add_argument("--out", type=Path, required=True, metavar="MODEL")
    add_reading_options(parser)

    parser = add_command(commands, "identify", _identify, "Say which enrolled dancer each take shows.")
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_reading_options(parser)


def add_evaluation_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", choices=["default", "paper"], default="default")


def evaluate(options: argparse.Namespace) -> int:
    _, loaded = load_sheet(options)
    takes = sorted(((row.dancer, take) for row, take in loaded if row.dancer), key=lambda named: named[0])
    right = 0
    for held in (0, 1):
        roster = enrol(takes[1 - held :: 2], method=options.method)
        right += sum(roster.identify(take).dancer == dancer for dancer, take in takes[held::2])
    return print_rows([{"accuracy": right / len(takes)}], lambda row: f"{row['accuracy']:.1%} right", options.json)


def _enrol(options: argparse.Namespace) -> int:
    _, takes = load_sheet(options)
    roster = enrol([(row.dancer, take) for row, take in takes if row.dancer], progress=terminal_progress())
    roster.save(options.out)
    rows = [{"model": str(options.out), "dancers": roster.dancers}]
    return print_rows(rows, lambda row: f"{row['model']}: {len(row['dancers'])} dancers enrolled.", options.json)


def _identify(options: argparse.Namespace) -> int:
    roster, reading = Roster.load(options.model), reading_options(options)
    rows = for_each_file(
        options.files, lambda file: asdict(roster.identify(load_take(Path(file), reading))), "Identifying"
    )
    return print_rows(rows, lambda row: f"{row['file']}: {row['dancer']} ({row['probability']:.0%})", options.json)
