"""`report` and `videos`: for a whole class at once."""

import argparse
from pathlib import Path

from ..addon.render.jobs import make_videos
from ..engine.classroom.results import assess_class, class_videos
from ..engine.classroom.videos import frame_size
from ..engine.compare.template import Template
from ..engine.errors import Refusal
from ..engine.formats.sheet import SheetRow, read_sheet
from ..engine.jobs.classroom import class_report
from ..engine.jobs.network import load_network
from ..engine.jobs.standards import open_class_standards
from .comparing import add_standard_options, as_judged
from .inputs import reading_options
from .output import Commands, add_command, file_rows, note, print_rows, score_words, terminal_progress
from .staging import add_language_option, add_video_options
from .worker import in_blender


def add_commands(commands: Commands) -> None:
    report = add_command(commands, "report", _report, "write the class report: index.html and a spreadsheet")
    report.add_argument("--model", type=Path, help="a trained network, for attention")
    add_language_option(report, "the pages")
    videos = add_command(commands, "videos", _videos, "render a video for each student; run it again to resume")
    videos.add_argument("--kind", choices=["feedback", "feedback-over", "progress"], default="feedback")
    videos.add_argument("--overwrite", action="store_true", help="replace videos that are out of date")
    add_video_options(videos)
    add_language_option(videos)
    for parser in (report, videos):
        parser.add_argument("sheet", type=Path)
        parser.add_argument("--out", required=True, type=Path, metavar="FOLDER")
        add_standard_options(parser, required=True)


def _chosen_class(options: argparse.Namespace) -> tuple[list[SheetRow], list[Template]]:
    """Return the sheet's rows, less any that --to names, and the standards."""
    reading, given = reading_options(options), {path.resolve() for path in options.to}
    rows = read_sheet(options.sheet, reading.encoding).rows
    standards = open_class_standards(options.to, rows, reading, note, terminal_progress())
    return [row for row in rows if row.file.resolve() not in given], [as_judged(each, options) for each in standards]


def _report(options: argparse.Namespace) -> int:
    if options.sheet.resolve() == (options.out / "scores.csv").resolve():
        raise Refusal(
            "{file}: the report would replace this sheet. Choose another folder for --out.", file=options.sheet
        )
    assess, reading = load_network(options.model).assess if options.model else None, reading_options(options)
    listed, standards = _chosen_class(options)
    report = class_report(listed, standards, options.out, options.language, assess, reading, terminal_progress())
    note(f"Saved {report.page}")
    found = {each.row.file: {"dancer": each.dancer} | each.comparison.summary() for each in report.results}
    found |= {file: {"error": problem} for file, problem in report.problems.items()}
    rows = [{"file": str(row.file)} | found[row.file] for row in listed if row.file in found]
    return print_rows(
        rows, lambda row: f"{row['dancer']}, {row['standard']}: {score_words(row['score'])}", options.json
    )


def _videos(options: argparse.Namespace) -> int:
    results, problems = assess_class(*_chosen_class(options), reading_options(options), None, terminal_progress())
    videos, folder = class_videos(results, options.kind), options.out.resolve()
    size = frame_size(options.shape, options.quality)
    outcomes = in_blender(make_videos, videos, folder, size, options.language, options.overwrite)
    rows = file_rows((folder / each.name for each in videos), outcomes, lambda made: {"made": made})
    rows = [row | {"made": row.get("made", False)} for row in rows]
    rows += [{"file": str(file), "error": problem} for file, problem in problems.items()]
    return print_rows(rows, lambda row: f"{row['file']}{'' if row['made'] else ' (already made)'}", options.json)
