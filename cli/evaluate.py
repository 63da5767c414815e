"""`evaluate`: cross-validated figures for identification or for the network, and how well raters agree."""

import argparse
from pathlib import Path

from ..engine.errors import Refusal
from ..engine.identity.roster import METHODS
from ..engine.jobs.evaluation import cross_validate_identity, cross_validate_network, evaluate_raters
from ..engine.network.presets import NETWORKS
from ..engine.statistics import interval_text
from .inputs import reading_options
from .network import add_training_options
from .output import Commands, Row, add_command, note, print_rows, terminal_progress

_HEADLINES = ("accuracy", "f1", "spearman", "mae", "agreement", "faults_found", "milliseconds")


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "evaluate", _evaluate, "cross-validated figures and charts for a sheet of takes")
    parser.add_argument("sheet", type=Path)
    parser.add_argument(
        "--what", choices=["identity", "network", "raters"], default="identity", help="default: identity"
    )
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="where to write the report")
    parser.add_argument("--seed", type=int, default=0)

    group = parser.add_argument_group("evaluating identity")
    group.add_argument("--method", choices=METHODS, help="only this one; default: both")
    held = group.add_mutually_exclusive_group()
    held.add_argument(
        "--hold-out", metavar="COLUMN", help="test on values of it that were never enrolled, such as date"
    )
    held.add_argument("--unseen-actions", action="store_const", const="action", dest="hold_out", help="hold out action")
    groups = group.add_mutually_exclusive_group()
    groups.add_argument("--groups-of", type=int, dest="groups", metavar="N", help="random groups, not by experience")
    groups.add_argument("--group-by", dest="groups", metavar="COLUMN", help="a group for each value, such as genre")

    group = parser.add_argument_group("evaluating the network")
    add_training_options(group)
    group.add_argument("--folds", type=int, default=3, help="how many groups of dancers are held out; default: 3")
    group.add_argument("--seeds", type=int, default=1, metavar="N", help="repeat it all with N seeds, from --seed on")
    group.add_argument("--design", action="append", choices=NETWORKS, help="only this one, or these; default: all")

    group = parser.add_argument_group("evaluating against raters")
    group.add_argument("--pass-mark", type=float, help="a lower grade is a fault; default: the middle of the scale")
    group.add_argument(
        "--to", nargs="+", default=[], type=Path, metavar="STANDARD", help="set its scores beside theirs"
    )


def _evaluate(options: argparse.Namespace) -> int:
    shared = options.seed, reading_options(options), options.overwrite, note, terminal_progress()
    if options.to and options.what != "raters":
        raise Refusal("--to is for --what raters. Add that, or leave it out.")
    if options.what == "raters":
        rows = evaluate_raters(options.sheet, options.out, options.to, options.pass_mark, *shared)
    elif options.what == "identity":
        methods = [options.method] if options.method else METHODS
        rows = cross_validate_identity(options.sheet, options.out, methods, options.hold_out, options.groups, *shared)
    else:
        designs = list(dict.fromkeys(options.design or NETWORKS))
        training = designs, options.folds, options.recipe, options.effort, options.pass_mark, options.seeds
        rows = cross_validate_network(options.sheet, options.out, *training, *shared)
    if options.out:
        note(f"Saved {options.out / 'index.html'}.")
    return print_rows(rows, _describe_identity if options.what == "identity" else _describe_network, options.json)


def _describe_identity(row: Row) -> str:
    line = "{group}, {dancers} dancers  {method:<24} {accuracy:6.1%} "
    line += f"({interval_text(row['accuracy_low'], row['accuracy_high'], 1, '%')})"
    line += "  baseline" if row["baseline"] else "  calibration error {calibration_error:.1%}"
    if not row["baseline"] and row["stranger_auc"] is not None:
        line += ", strangers turned away {strangers_turned_away:.0%}, enrolled let in {enrolled_let_in:.0%}"
    return line.format_map(row)


def _describe_network(row: Row) -> str:
    shown = (f"{name.replace('_', ' ')} {row[name]:.3f}" for name in _HEADLINES if name in row)
    return f"{row['method']:<36}{'  '.join(shown)}"
