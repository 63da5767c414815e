"""`evaluate`: cross-validated figures for identification or for the network."""

import argparse
from pathlib import Path

from . import identity, network
from .inputs import add_reading_options
from .output import Commands, add_command


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "evaluate", _run, "cross-validated figures and charts for a sheet of takes")
    parser.add_argument("sheet", type=Path)
    parser.add_argument("--what", choices=["identity", "network"], default="identity", help="default: identity")
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="where to write the report")
    parser.add_argument("--seed", type=int, default=0)
    identity.add_evaluation_options(parser)
    network.add_evaluation_options(parser)
    add_reading_options(parser)


def _run(options: argparse.Namespace) -> int:
    return (identity if options.what == "identity" else network).evaluate(options)
