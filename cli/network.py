"""The commands that train a network and score takes with it."""

import argparse
from pathlib import Path

from ..engine.formats import load_take
from ..engine.network import require_torch
from ..engine.network.examples import examples_from
from ..engine.network.presets import PRESETS
from .inputs import add_reading_options, load_sheet, reading_options
from .output import Commands, Row, add_command, for_each_file, note, print_rows, terminal_progress


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "train", train, "Train a network on the standard and graded takes of a sheet.")
    parser.add_argument("sheet", type=Path, help="a .csv or .xlsx file with a row for each take")
    parser.add_argument("--out", type=Path, required=True, metavar="MODEL", help="where to save the network")
    parser.add_argument("--seed", type=int, default=0)
    add_evaluation_options(parser)
    add_reading_options(parser)

    parser = add_command(commands, "score", score, "Name each take's action, score it and show where points were lost.")
    parser.add_argument("model", type=Path, help="a network made by train")
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_reading_options(parser)


def add_evaluation_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recipe", choices=PRESETS, default="default", help="the preset size and training")
    parser.add_argument("--effort", type=float, default=1.0, help="how much to train, as a multiple of the usual")


def train(options: argparse.Namespace) -> int:
    require_torch()
    from ..engine.network import training

    examples, notes = examples_from(*load_sheet(options))
    for text in notes:
        note(text)
    network = training.train(
        examples,
        preset=options.recipe,
        seed=options.seed,
        effort=options.effort,
        checkpoint=options.out.with_name(f"{options.out.name}.checkpoint"),
        progress=terminal_progress(),
    )
    network.save(options.out)
    row = {"file": str(options.out), "takes": len(examples), "actions": network.actions, "curves": network.curves}
    return print_rows([row], lambda row: f"Learnt from {row['takes']} takes. Saved {row['file']}.", options.json)


def score(options: argparse.Namespace) -> int:
    require_torch()
    from ..engine.network.model import Network

    network = Network.load(options.model)

    def assess(file: str) -> Row:
        found = network.assess(load_take(Path(file), reading_options(options)))
        facts = {name: getattr(found, name) for name in ("action", "score", "uncertainty", "familiar", "next_action")}
        return facts | {"attention": found.parts}

    return print_rows(for_each_file(options.files, assess, "Scoring"), _describe, options.json)


def _describe(row: Row) -> str:
    return f"{row['file']}: {row['action']} {row['score']:.1f} ± {row['uncertainty']:.1f}"
