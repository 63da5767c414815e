"""`report`, `videos` and `send`: for a whole class at once."""

import argparse
from dataclasses import replace
from pathlib import Path

from ..engine.classroom.results import Selection, assess_class, class_videos
from ..engine.classroom.verdict import why_set_apart
from ..engine.classroom.videos import frame_size
from ..engine.compare.template import Template
from ..engine.formats.sheet import SheetRow
from ..engine.jobs.classroom import class_report
from ..engine.jobs.network import load_network
from ..engine.jobs.sending import prepare_sending
from ..engine.jobs.standards import open_class_standards
from ..engine.jobs.takes import as_row, files_of, open_sheet
from ..engine.jobs.videos import make_videos
from ..engine.studio.origins import origin_of, record_elsewhere
from ..engine.studio.overwriting import require_free
from ..engine.studio.review.files import marking_for
from ..engine.studio.review.marking import Marking
from .comparing import add_standard_options, as_judged, explaining_settings
from .inputs import input_paths, reading_options
from .output import (
    Commands,
    Row,
    add_command,
    file_rows,
    note,
    print_rows,
    score_words,
    terminal_progress,
    with_others_seen,
)
from .staging import add_language_option, add_video_options
from .worker import blender_fonts


def add_commands(commands: Commands) -> None:
    report = add_command(commands, "report", _report, "write the class report: index.html and a spreadsheet")
    report.add_argument("--model", type=Path, help="a trained network, for its second opinion")
    add_language_option(report, "the pages")
    videos = add_command(commands, "videos", _videos, "render a video for each student; run it again to resume")
    videos.add_argument("--kind", choices=["feedback", "feedback-over", "progress"], default="feedback")
    add_video_options(videos)
    add_language_option(videos)
    send = add_command(commands, "send", _send, "write one file for each student: a page with their video in it")
    add_video_options(send)
    send.set_defaults(shape="portrait")
    add_language_option(send, "a student whose rows name none")
    for parser in (report, videos, send):
        parser.add_argument("sheet", type=Path)
        parser.add_argument("--out", required=True, type=Path, metavar="FOLDER")
        parser.add_argument("--class", dest="class_name", default="", metavar="NAME", help="only this class's takes")
        parser.add_argument("--pass-mark", type=float, metavar="N", help="from 0 to 100 (default: the studio's, or 80)")
        parser.add_argument("--hide-scores", action="store_true", help="students see no number")
        add_standard_options(parser, required=True)


def _marking(options: argparse.Namespace, rows: list[SheetRow]) -> Marking:
    """Return the marking of the takes' studio, as the options change it."""
    marking = marking_for(rows[0]) if rows else Marking()
    pass_mark = marking.pass_mark if options.pass_mark is None else options.pass_mark
    return replace(marking, pass_mark=pass_mark, hide_numbers=marking.hide_numbers or options.hide_scores)


def _chosen_class(options: argparse.Namespace) -> tuple[list[SheetRow], list[Template], list[Path]]:
    """Return the sheet's rows, less any that --to names, the standards, and every file that is read."""
    reading, given = reading_options(options), {path.resolve() for path in options.to}
    sheet = open_sheet(options.sheet, reading, note)
    with explaining_settings(options):
        standards = open_class_standards(options.to, sheet.rows, note, terminal_progress())
    rows = [as_row(row, reading) for row in sheet.rows if row.file.resolve() not in given]
    return rows, [as_judged(each, options) for each in standards], [*input_paths(options), *files_of(sheet)]


def _report(options: argparse.Namespace) -> int:
    assess, reading = load_network(options.model).assess if options.model else None, reading_options(options)
    listed, standards, inputs = _chosen_class(options)
    settings = options.out, options.language, assess, reading, terminal_progress()
    report = class_report(
        listed,
        standards,
        *settings,
        chosen=Selection(options.class_name),
        marking=_marking(options, listed),
        inputs=inputs,
        overwrite=options.overwrite,
        note=note,
    )
    note(f"Saved {report.page}")
    rows: dict[int, Row] = {r.line: {"error": report.problems[r.file]} for r in listed if r.file in report.problems}
    for each in report.results:
        about = {"dancer": each.dancer, "bodies": each.take.bodies, "set_apart": why_set_apart(each.comparison)}
        rows[each.row.line] = about | each.comparison.summary()
    return print_rows([{"file": str(r.file)} | rows[r.line] for r in listed if r.line in rows], _describe, options.json)


def _describe(row: Row) -> str:
    result = f"not ranked ({row['set_apart'].lower()})" if row["set_apart"] else score_words(row["score"])
    return with_others_seen(f"{row['dancer']}, {row['standard']}: {result}", row)


def _videos(options: argparse.Namespace) -> int:
    listed, standards, inputs = _chosen_class(options)
    settings = terminal_progress(), Selection(options.class_name), _marking(options, listed), note
    results, problems = assess_class(listed, standards, reading_options(options), None, *settings)
    videos, folder = class_videos(results, options.kind), options.out.resolve()
    require_free((folder / each.name for each in videos), inputs, overwrite=True)
    record_elsewhere(folder, origin_of((each.row for each in results), standards), inputs)
    look = frame_size(options.shape, options.quality), blender_fonts(), options.language
    outcomes = make_videos(videos, folder, *look, options.overwrite, note, terminal_progress())
    rows = file_rows((folder / each.name for each in videos), outcomes, lambda made: {"made": made})
    rows = [row | {"made": row.get("made", False)} for row in rows]
    rows += [{"file": str(file), "error": problem} for file, problem in problems.items()]
    return print_rows(rows, lambda row: f"{row['file']}{'' if row['made'] else ' (already made)'}", options.json)


def _send(options: argparse.Namespace) -> int:
    listed, standards, inputs = _chosen_class(options)
    look = blender_fonts(), options.language, frame_size(options.shape, options.quality)
    settings = options.out, *look, reading_options(options), terminal_progress()
    chosen, marking = Selection(options.class_name), _marking(options, listed)
    sending = prepare_sending(
        listed,
        standards,
        *settings,
        chosen=chosen,
        marking=marking,
        inputs=inputs,
        overwrite=options.overwrite,
        note=note,
    )
    rows: list[Row] = [{"file": str(page), "dancer": dancer} for dancer, page in sending.pages.items()]
    rows += [{"file": str(file), "error": problem} for file, problem in sending.problems.items()]
    return print_rows(rows, lambda row: str(row["file"]), options.json)
