"""`report` and `videos`: for a whole class at once."""

import argparse
from collections import defaultdict
from pathlib import Path, PurePath

from ..engine.classroom.report import write_report
from ..engine.classroom.results import StudentResult, assess_class, class_videos
from ..engine.compare.template import SUFFIX, Template
from ..engine.errors import Refusal
from ..engine.formats import load_take
from ..engine.formats.sheet import Sheet, read_sheet
from ..engine.studio.library import Library
from ..engine.studio.names import guess_labels
from .comparing import add_standard_options, as_judged, learn_standard, standard_reading
from .inputs import add_reading_options, reading_options
from .output import Commands, add_command, note, print_rows, terminal_progress
from .staging import add_language_option, add_video_options, assessor, in_blender


def add_commands(commands: Commands) -> None:
    report = add_command(commands, "report", _report, "write the class report: index.html and a spreadsheet")
    report.add_argument("--model", type=Path, help="a trained network, for attention")
    videos = add_command(commands, "videos", _videos, "render a video for each student; run it again to resume")
    videos.add_argument("--kind", choices=["feedback", "feedback-over", "progress"], default="feedback")
    videos.add_argument("--overwrite", action="store_true", help="replace videos that are out of date")
    add_video_options(videos)
    add_language_option(videos)
    for parser in (report, videos):
        parser.add_argument("sheet", type=Path)
        parser.add_argument("--out", required=True, type=Path, metavar="FOLDER")
        add_standard_options(parser, required=True)
        add_reading_options(parser)


def _standards(options: argparse.Namespace, sheet: Sheet) -> list[Template]:
    """A saved standard is for the action of its name; a recording, for the one that the sheet or its name gives."""
    listed, actions = {row.file.resolve(): row.action for row in sheet.rows}, {row.action for row in sheet.rows} - {""}
    templates, recordings = [], defaultdict(list)
    for path in options.to:
        if path.is_dir() and (saved := Library(path).templates()):
            templates += saved
        elif path.suffix.lower() == SUFFIX:
            templates.append(Template.unpack(path))
        else:
            action = listed.get(path.resolve()) or guess_labels(path, PurePath(path.name), list(actions)).action
            action = action if action in actions else next(iter(actions)) if len(actions) == 1 else "Standard"
            recordings[action].append(load_take(path, standard_reading(options)))
    templates += [learn_standard(takes, action) for action, takes in recordings.items()]
    return [as_judged(template, options) for template in templates]


def _lessons(options: argparse.Namespace) -> tuple[Sheet, list[StudentResult], dict[Path, str]]:
    reading, given = reading_options(options), {path.resolve() for path in options.to}
    sheet = read_sheet(options.sheet, reading.encoding)
    rows = [row for row in sheet.rows if row.file.resolve() not in given]
    assess = assessor(getattr(options, "model", None))
    return sheet, *assess_class(rows, _standards(options, sheet), reading, assess, terminal_progress())


def _report(options: argparse.Namespace) -> int:
    if options.sheet.resolve() == (options.out / "scores.csv").resolve():
        raise Refusal(f"{options.sheet}: the report would replace this sheet. Choose another folder for --out.")
    sheet, lessons, problems = _lessons(options)
    note(f"Saved {write_report(lessons, list(problems.values()), options.out, terminal_progress())}")
    found = {each.row.file: {"dancer": each.dancer} | each.comparison.summary() for each in lessons}
    found |= {file: {"error": problem} for file, problem in problems.items()}
    rows = [{"file": str(row.file)} | found[row.file] for row in sheet.rows if row.file in found]
    return print_rows(rows, "{dancer}, {standard}: {score:.0f} of 100".format_map, options.json)


def _videos(options: argparse.Namespace) -> int:
    _, lessons, problems = _lessons(options)
    look = {name: getattr(options, name) for name in ("shape", "quality", "overwrite")}
    videos = class_videos(lessons, options.kind)
    for video in videos:
        video["cast"]["language"] = options.language
    rows = in_blender("videos", videos=videos, folder=options.out.resolve(), opengl=True, **look)
    rows += [{"file": str(file), "error": problem} for file, problem in problems.items()]
    return print_rows(rows, lambda row: f"{row['file']}{'' if row['made'] else ' (already made)'}", options.json)
