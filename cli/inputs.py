"""The options that the commands share: how recordings are read, and whether a file may be replaced."""

import argparse
from dataclasses import fields, replace
from pathlib import Path

from ..engine.formats import JOINT_ORDERS, UNITS, UP_AXES, ReadOptions
from ..engine.formats.options import load_preset
from ..engine.jobs.tables import TableWriter
from ..engine.studio.library import Library
from ..engine.studio.overwriting import OutputFolder
from .output import note


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that `reading_options` gathers."""
    group = parser.add_argument_group("reading recordings (each is worked out from the file unless given)")
    group.add_argument("--preset", type=Path, metavar="FILE", help="saved reading options; those below override it")
    group.add_argument(
        "--joint-order", metavar="ORDER", help=f"{', '.join(JOINT_ORDERS)}, or names with commas between"
    )
    group.add_argument("--units", choices=list(UNITS))
    group.add_argument("--up", choices=list(UP_AXES), help="the axis that points up; write --up=-y for a negative one")
    group.add_argument("--fps", type=float, help="frames a second")
    group.add_argument("--mirror", action="store_const", const=True, help="use the mirror image")
    group.add_argument("--no-clean", dest="clean", action="store_const", const=False, help="repair nothing")
    group.add_argument("--no-level", dest="level", action="store_const", const=False, help="keep the sensor's tilt")
    group.add_argument("--encoding", help="for text that is not Unicode, such as cp932, gbk or cp1252")
    group.add_argument("--body", type=int, metavar="N", help="which person; 1 is the main performer")
    group.add_argument("--start", type=float, metavar="SECONDS", help="leave out what comes before")
    group.add_argument("--end", type=float, metavar="SECONDS", help="leave out what comes after")


def file_paths(options: argparse.Namespace) -> list[Path]:
    """Return the FILE arguments as paths. They are parsed as text, so that rows name them as they were typed."""
    return list(map(Path, options.files))


def reading_options(options: argparse.Namespace) -> ReadOptions:
    """Gather the reading options that were given, over those of any preset."""
    given = {field.name: getattr(options, field.name, None) for field in fields(ReadOptions)}
    preset = load_preset(options.preset) if getattr(options, "preset", None) else ReadOptions()
    return replace(preset, **{name: value for name, value in given.items() if value is not None})


def add_overwrite_option(parser: argparse.ArgumentParser) -> None:
    """Add --overwrite."""
    parser.add_argument("--overwrite", action="store_true", help="replace an output that exists, unless it is an input")


def add_tables_option(parser: argparse.ArgumentParser) -> None:
    """Add the option that `table_writer` reads."""
    parser.add_argument("--tables", type=Path, metavar="FOLDER", help="also write each take's frames there, as CSV")


def table_writer(options: argparse.Namespace, command: str) -> TableWriter | None:
    """Make the writer for --tables, if that was given."""
    if not options.tables:
        return None
    folder = OutputFolder(options.tables, command, input_paths(options), options.overwrite, note)
    return TableWriter(folder, reading_options(options))


def input_paths(options: argparse.Namespace) -> list[Path]:
    """List every file that a command's arguments name for it to read. A folder of standards gives its standards."""
    paths: list[Path] = []
    for name in ("file", "files", "sheet", "to", "model", "music", "grades", "preset"):
        given = getattr(options, name, None) or []
        for path in map(Path, given if isinstance(given, list) else [given]):
            paths += (Library(path).files() if path.is_dir() else []) or [path]
    return paths
