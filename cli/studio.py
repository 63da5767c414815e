"""The `studio` commands: add, rename and erase, as the sidebar's buttons do them."""

import argparse
from pathlib import Path

from ..engine.jobs.erasure import ORIGINALS_REMAIN, erase_dancer, plan_erasure
from ..engine.jobs.intake import add_folder
from ..engine.jobs.people import rename_dancer
from ..engine.studio.studio import Studio
from .inputs import add_reading_options, reading_options
from .output import Commands, Row, add_command, note, print_rows, take_cells, terminal_progress


def add_commands(commands: Commands) -> None:
    summary = "look after a studio: add recordings, and rename or erase a dancer"
    steps = commands.add_parser("studio", help=summary, description=summary).add_subparsers(
        required=True, metavar="STEP"
    )
    add = add_command(
        steps, "add", _add, "copy a folder of videos or recordings into a studio, which is made if need be"
    )
    rename = add_command(steps, "rename", _rename, "rename a dancer")
    erase = add_command(steps, "erase", _erase, "delete a dancer, and all that was made from their takes")
    for parser in (add, rename, erase):
        parser.add_argument("studio", type=lambda path: Studio(Path(path)), metavar="STUDIO")
    add.add_argument("folder", type=Path, metavar="FOLDER")
    add.add_argument("--class", dest="class_name", default="", metavar="NAME", help="the class that danced these takes")
    add_reading_options(add)
    rename.add_argument("old", metavar="OLD")
    rename.add_argument("new", metavar="NEW")
    rename.add_argument("--yes", action="store_true", help="if somebody is already called NEW, make the two one person")
    erase.add_argument("dancer", metavar="DANCER")
    erase.add_argument("--yes", action="store_true", help="do it; without this, only list what would go")


def _add(options: argparse.Namespace) -> int:
    added, refused = add_folder(
        options.studio, options.folder, reading_options(options), note, terminal_progress(), options.class_name
    )
    note(f"Added {len(added)} take(s) to {options.studio.sheet}.")
    rows = [*map(take_cells, added), *({"file": str(file), "error": problem} for file, problem in refused.items())]
    return print_rows(rows, lambda row: "  ".join(filter(None, row.values())), options.json)


def _rename(options: argparse.Namespace) -> int:
    merged = rename_dancer(options.studio, options.old, options.new, options.yes)
    words = "{old} and {dancer} are now one person." if merged else "{old} is now {dancer}."
    return print_rows([{"old": options.old, "dancer": options.new, "merged": merged}], words.format_map, options.json)


def _erase(options: argparse.Namespace) -> int:
    erasure = (erase_dancer if options.yes else plan_erasure)(options.studio, options.dancer)
    row: Row = {"dancer": erasure.dancer, "erased": options.yes, "takes": erasure.listed, "left": erasure.left}
    kinds = {
        kind: getattr(erasure, kind) for kind in ("recordings", "standards", "remade", "unfilmed", "trials", "files")
    }
    opening = "Deleted:" if options.yes else "Nothing has been deleted. With --yes, this would delete:"
    lines = [
        *erasure.shared_warning(),
        opening,
        *(f"  {line}" for line in erasure.summary(most=None)),
        *erasure.left,
        ORIGINALS_REMAIN,
    ]
    row |= {kind: list(map(str, paths)) for kind, paths in kinds.items()} | {"separated": erasure.separated}
    return print_rows([row], lambda row: "\n".join(lines), options.json)
