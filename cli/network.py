"""The commands that train a network, and score takes with it."""

import argparse
from dataclasses import asdict
from pathlib import Path

from ..engine.compare.result import WELL_SEEN
from ..engine.errors import Refusal
from ..engine.jobs.network import score_against, score_takes, train_network
from ..engine.jobs.tables import write_attention_tables
from ..engine.network import require_torch
from ..engine.network.abstaining import doubt_about
from ..engine.network.assessment import Assessment
from ..engine.network.presets import PRESETS
from .comparing import add_standard_options, chosen_standard
from .inputs import add_tables_option, reading_options, table_writer
from .output import Commands, Row, add_command, file_rows, note, print_rows, terminal_progress, with_others_seen


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "train", _train, "train a network on the standard and graded takes of a sheet")
    parser.add_argument("sheet", type=Path, help="a .csv or .xlsx file with a row for each take")
    parser.add_argument("--out", type=Path, required=True, metavar="MODEL", help="where to save the network")
    parser.add_argument("--seed", type=int, default=0)
    add_training_options(parser)

    parser = add_command(commands, "score", _score, "score takes with a network, and say where points were lost")
    words = "a network made by train; with --to, the ready-trained one is used, and this is the first recording"
    parser.add_argument("model", metavar="MODEL", help=words)
    # With nargs="*", an option could not stand between the two.
    parser.add_argument("files", nargs="+", default=[], metavar="FILE").required = False
    add_standard_options(parser)
    parser.add_argument("--routine", action="store_true", help="the files are one routine in order, for next_action")
    add_tables_option(parser)


def add_training_options(parser: argparse._ActionsContainer) -> None:
    """Add --recipe and --effort."""
    parser.add_argument("--recipe", choices=PRESETS, default="default", help="paper is the published size and schedule")
    parser.add_argument("--effort", type=float, default=1.0, help="how long to train, as a multiple of the usual")


def _train(options: argparse.Namespace) -> int:
    settings = options.recipe, options.effort, options.seed, reading_options(options), options.overwrite
    trained = train_network(options.sheet, options.out, *settings, note, terminal_progress())
    losses = [epoch["loss"] for epoch in trained.curves]
    descent = f" The loss went from {losses[0]:.2f} to {losses[-1]:.2f}." if losses else ""
    summary = f"{trained.sentence()}. {trained.about_scores()}{descent} Saved {options.out}."
    return print_rows([{"file": str(options.out)} | asdict(trained)], lambda row: summary, options.json)


def _score(options: argparse.Namespace) -> int:
    files, reading = [options.model, *options.files] if options.to else options.files, reading_options(options)
    paths = list(map(Path, files))
    if options.to and options.routine:
        raise Refusal("--routine needs a network made by train. Name one first, and leave out --to.")
    if options.to:
        require_torch()
        outcomes = score_against(paths, chosen_standard(options), reading, terminal_progress(), note)
    elif not files or options.strictness or options.parts or options.sides or options.unjudged:
        raise Refusal("Name a standard with --to, or else a trained network and then only recordings.")
    else:
        outcomes = score_takes(paths, Path(options.model), options.routine, reading, terminal_progress(), note)
    if tables := table_writer(options, "score"):
        outcomes = write_attention_tables(paths, outcomes, tables, terminal_progress())
    rows = file_rows(files, outcomes, lambda found: _score_cells(found[0]) | {"bodies": found[1]})
    return print_rows(rows, lambda row: with_others_seen(_score_line(row), row), options.json)


def _score_cells(assessment: Assessment) -> Row:
    return assessment.summary() | {"attention": assessment.parts, "hyperedges": assessment.hyperedges}


def _score_line(row: Row) -> str:
    if doubt := doubt_about(row):
        return f"{row['file']}: {doubt}"
    part = max(row["attention"], key=row["attention"].get)
    digits = 0 if row["uncertainty"] >= 3 else 1 if row["uncertainty"] >= 0.3 else 2
    pieces = [
        f"{row['action']} {row['score']:.{digits}f} ± {row['uncertainty']:.{digits}f}".lstrip(),
        "danced with the other side" if row["mirrored"] else "",
        f"only {row['seen']:.0%} tracked" if row["seen"] < WELL_SEEN else "",
        f"most attention on the {part.replace('_', ' ')} ({row['attention'][part]:.0%})",
        f"likely next: {row['next_action']}" if row["next_action"] else "",
    ]
    return f"{row['file']}: {'; '.join(filter(None, pieces))}"
