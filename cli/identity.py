"""The commands that say who is dancing, and who moves alike."""

import argparse
from dataclasses import asdict
from pathlib import Path

from ..engine.errors import Refusal
from ..engine.formats.sheet import SheetRow
from ..engine.identity.paper import FEATURE_JOINTS
from ..engine.identity.roster import METHODS
from ..engine.identity.signature import Signature
from ..engine.jobs.identity import enrol_dancers, identify_takes, sheet_signatures
from ..engine.jobs.matrices import MATRICES, sheet_matrix
from ..engine.jobs.styles import similar_dancers, similar_takes
from .inputs import add_tables_option, file_paths, reading_options, table_writer
from .output import Commands, Row, add_command, file_rows, note, print_rows, take_cells, terminal_progress


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "enrol", _enrol, "learn to tell apart the dancers named in a sheet")
    parser.add_argument("sheet", type=Path, help="a .csv or .xlsx file with the columns file and dancer")
    parser.add_argument("--out", type=Path, required=True, metavar="MODEL", help="where to save the model")
    parser.add_argument("--method", choices=METHODS, default="default", help="paper is the published random forest")
    parser.add_argument("--features", choices=list(FEATURE_JOINTS), help="for --method paper; default: angles")

    parser = add_command(commands, "identify", _identify, "say which enrolled dancer each take shows")
    parser.add_argument("model", type=Path, help="a model made by enrol")
    parser.add_argument("files", nargs="+", metavar="FILE")

    parser = add_command(commands, "similar", _similar, "rank a sheet's takes or dancers by likeness of style")
    parser.add_argument("sheet", type=Path, help="its dancer and action columns sharpen the search")
    query = parser.add_mutually_exclusive_group(required=True)
    query.add_argument("--take", type=Path, metavar="FILE", help="find takes like this one, in the sheet or not")
    query.add_argument("--dancer", metavar="NAME", help="find dancers like this one")
    parser.add_argument("--action", default="", help="what is danced in a --take that is not in the sheet")
    parser.add_argument("--top", type=int, default=10, metavar="N", help="how many to list; default: 10")

    parser = add_command(commands, "signature", _signature, "say what sets each take apart from others of its action")
    parser.add_argument("sheet", type=Path, help="with the columns file, dancer and action")
    parser.add_argument("--dancer", default="", metavar="NAME", help="only this dancer's takes")
    parser.add_argument("--action", default="", help="only the takes of this action")
    add_tables_option(parser)

    parser = add_command(commands, "matrix", _matrix, "say how alike every two of a sheet's takes or dancers are")
    parser.add_argument("sheet", type=Path)
    about = "takes by their score against each other (the default), takes by style, or dancers by style"
    parser.add_argument("--of", choices=MATRICES, default="score", help=about)
    parser.add_argument("--action", default="", help="only the takes of this action")
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="where to write a heat map and matrix.csv")


def _enrol(options: argparse.Namespace) -> int:
    if options.features and options.method != "paper":
        raise Refusal("--features chooses between the paper's features. Add --method paper, or leave it out.")
    settings = options.method, options.features or "angles", reading_options(options), options.overwrite
    dancers, takes = enrol_dancers(options.sheet, options.out, *settings, note, terminal_progress())
    row = {"file": str(options.out), "method": options.method, "takes": takes, "dancers": dancers}
    summary = f"Enrolled {len(dancers)} dancers from {takes} takes. Saved {options.out}."
    return print_rows([row], lambda row: summary, options.json)


def _identify(options: argparse.Namespace) -> int:
    outcomes = identify_takes(file_paths(options), options.model, reading_options(options), terminal_progress(), note)
    return print_rows(file_rows(options.files, outcomes, asdict), _describe_guess, options.json)


def _describe_guess(row: Row) -> str:
    if row["known"]:
        doubt = "; from video, which is unmeasured" if row["from_video"] else ""
        return f"{row['file']}: {row['dancer']} ({min(row['probability'], 0.99):.0%}{doubt})"
    return f"{row['file']}: nobody I know (nearest: {row['dancer']})"


def _similar(options: argparse.Namespace) -> int:
    if options.top < 1:
        raise Refusal("--top cannot be {number}. Ask for 1 or more.", number=options.top)
    shared = reading_options(options), note, terminal_progress()
    if options.take:
        matches = similar_takes(options.sheet, SheetRow(options.take, action=options.action), *shared)
        rows = [{"likeness": each.likeness} | take_cells(each.row) for each in matches]
    else:
        ranked = similar_dancers(options.sheet, options.dancer, *shared)
        rows = [{"likeness": likeness, "dancer": name} for name, likeness in ranked]
    return print_rows(rows[: options.top], _describe_match, options.json)


def _describe_match(row: Row) -> str:
    likeness, *labels = row.values()
    return "  ".join([f"{likeness:+.2f}", *filter(None, labels)])


def _signature(options: argparse.Namespace) -> int:
    shared = reading_options(options), table_writer(options, "signature"), note, terminal_progress()
    found = sheet_signatures(options.sheet, options.dancer, options.action, *shared)
    cells = file_rows((row.file for row, _ in found), (outcome for _, outcome in found), _signature_cells)
    rows = [take_cells(row) | each for (row, _), each in zip(found, cells, strict=True)]
    return print_rows(rows, lambda row: "\n  ".join([row["file"], *row["habits"]]), options.json)


def _signature_cells(signature: Signature) -> Row:
    return {"habits": list(signature.sentences), "strength": signature.mean_strengths()}


def _matrix(options: argparse.Namespace) -> int:
    shared = reading_options(options), options.overwrite, note, terminal_progress()
    names, matrix = sheet_matrix(options.sheet, options.of, options.action, options.out, *shared)
    if options.out:
        note(f"Saved {options.out / 'index.html'}.")
    rows = [{"name": name, "similarity": row} for name, row in zip(names, matrix.tolist(), strict=True)]
    cell = "{:3.0f} " if options.of == "score" else "{:+.2f} "
    return print_rows(rows, lambda row: "".join(map(cell.format, row["similarity"])) + f" {row['name']}", options.json)
