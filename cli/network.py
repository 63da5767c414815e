"""The commands that train a network, score takes with it, and compare it with its baselines."""

import argparse
import math
from pathlib import Path

from ..engine.errors import Refusal
from ..engine.formats import load_take
from ..engine.network import require_torch
from ..engine.network.examples import Example, examples_from
from ..engine.network.presets import DESIGNS, PRESETS
from .inputs import add_reading_options, load_sheet, reading_options
from .output import Commands, Row, add_command, for_each_file, note, print_rows, terminal_progress

_HEADLINES = ("accuracy", "f1", "spearman", "mae", "faults_found", "milliseconds")


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "train", _train, "train a network on the standard and graded takes of a sheet")
    parser.add_argument("sheet", type=Path, help="a .csv or .xlsx file with a row for each take")
    parser.add_argument("--out", type=Path, required=True, metavar="MODEL", help="where to save the network")
    parser.add_argument("--seed", type=int, default=0)
    _add_training_options(parser)
    add_reading_options(parser)

    parser = add_command(commands, "score", _score, "name each take's action, score it and say where points were lost")
    parser.add_argument("model", type=Path, help="a network made by train")
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--routine", action="store_true", help="the files are one routine in order, for next_action")
    add_reading_options(parser)


def add_evaluation_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("evaluating the network")
    _add_training_options(group)
    group.add_argument("--folds", type=int, default=3, help="how many groups of dancers are held out; default: 3")
    group.add_argument("--design", action="append", choices=DESIGNS, help="only this one, or these; default: all")
    group.add_argument("--pass-mark", type=float, help="a lower score is a fault; default: the middle of the scale")


def _add_training_options(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--recipe", choices=PRESETS, default="default", help="paper is the published size and schedule")
    parser.add_argument("--effort", type=float, default=1.0, help="how long to train, as a multiple of the usual")


def _examples(options: argparse.Namespace) -> list[Example]:
    examples, notes = examples_from(*load_sheet(options))
    for text in notes:
        note(text)
    return examples


def _train(options: argparse.Namespace) -> int:
    require_torch()
    if options.out.is_dir() or options.out.resolve() == options.sheet.resolve():
        raise Refusal(f"{options.out}: this is a folder or the sheet itself. Give --out a new file's name.")
    examples = _examples(options)
    from ..engine.network.training import train

    network = train(
        examples,
        preset=options.recipe,
        seed=options.seed,
        effort=options.effort,
        checkpoint=options.out.with_name(f"{options.out.name}.checkpoint"),
        progress=terminal_progress(),
    )
    network.save(options.out)
    schooling, losses = network.schooling, [epoch["loss"] for epoch in network.curves]
    facts = {name: getattr(schooling, name) for name in ("actions", "graded", "scale", "curves")}
    summary = (
        f"Learnt {len(network.actions)} action(s) from {len(examples)} take(s), "
        f"{'with' if schooling.graded else 'without'} grades. Scores run from {schooling.scale[0]:g} to "
        f"{schooling.scale[1]:g}. The loss went from {losses[0]:.2f} to {losses[-1]:.2f}. Saved {options.out}."
    )
    return print_rows([{"file": str(options.out), "takes": len(examples)} | facts], lambda row: summary, options.json)


def _score(options: argparse.Namespace) -> int:
    require_torch()
    from ..engine.network.model import Network

    network, reading = Network.load(options.model), reading_options(options)
    danced: list[str] = []

    def assess(file: str) -> Row:
        found = network.assess(load_take(Path(file), reading), after=danced if options.routine else ())
        danced.append(found.action)
        names = ("action", "score", "uncertainty", "familiar", "mirrored", "next_action")
        return {name: getattr(found, name) for name in names} | {"attention": found.parts}

    return print_rows(for_each_file(options.files, assess, "Scoring take"), _score_line, options.json)


def _score_line(row: Row) -> str:
    if not row["familiar"]:
        return f"{row['file']}: unlike anything that the network was trained on, so any score would be a guess"
    part = max(row["attention"], key=row["attention"].get)
    digits = 0 if row["uncertainty"] >= 3 else 1 if row["uncertainty"] >= 0.3 else 2
    pieces = [
        f"{row['action']} {row['score']:.{digits}f} ± {row['uncertainty']:.{digits}f}".lstrip(),
        "danced with the other side" if row["mirrored"] else "",
        f"most attention on the {part.replace('_', ' ')} ({row['attention'][part]:.0%})",
        f"likely next: {row['next_action']}" if row["next_action"] else "",
    ]
    return f"{row['file']}: {'; '.join(filter(None, pieces))}"


def evaluate(options: argparse.Namespace) -> int:
    require_torch()
    if options.pass_mark is not None and not math.isfinite(options.pass_mark):
        raise Refusal(f"--pass-mark cannot be {options.pass_mark}. Give a score on the sheet's scale.")
    examples = _examples(options)
    if len({example.dancer for example in examples}) < 2 or not all(example.dancer for example in examples):
        note("Dancers are unnamed, or there is only one, so single takes are held out. The figures will be too good.")
    if options.out:
        # A folder that cannot be made should fail now, not after an hour's training.
        options.out.mkdir(parents=True, exist_ok=True)
    from ..engine.network.evaluation.cross_validation import evaluate_network
    from ..engine.network.evaluation.metrics import compute_metrics
    from ..engine.network.evaluation.report import write_report

    truth, answers = evaluate_network(
        examples,
        designs=list(dict.fromkeys(options.design or DESIGNS)),
        folds=options.folds,
        preset=options.recipe,
        effort=options.effort,
        seed=options.seed,
        progress=terminal_progress(),
    )
    pass_mark = sum(truth.scale) / 2 if options.pass_mark is None else options.pass_mark
    figures = {method: compute_metrics(each, truth, pass_mark, options.seed) for method, each in answers.items()}
    if options.out:
        protocol = (
            f"{len(examples)} takes from {options.sheet.name}, in {len(next(iter(answers.values())).curves)} folds "
            f"with no named dancer on both sides. Every design had the {options.recipe} recipe at effort "
            f"{options.effort:g} and seed {options.seed}, and the same number of batches."
        ) + f" The pass mark is {pass_mark:g}." * truth.graded
        write_report(figures, answers, truth, protocol, options.out)
        note(f"Saved {options.out / 'index.html'}.")
    rows = [
        {"method": method, "losses": answers[method].mean_losses()}
        | {name + end: number for name in found for end, number in zip(("", "_low", "_high"), found[name], strict=True)}
        for method, found in figures.items()
    ]
    return print_rows(rows, _figures_line, options.json)


def _figures_line(row: Row) -> str:
    shown = (f"{name.replace('_', ' ')} {row[name]:.3f}" for name in _HEADLINES if name in row)
    return f"{row['method']:<36}{'  '.join(shown)}"
