"""`sample` writes the synthetic sample class, and `demo` runs the main job on it from end to end."""

import argparse
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

from ..addon.render.jobs import make_picture, save_scene
from ..engine.batch import Outcome
from ..engine.classroom.results import Selection
from ..engine.classroom.videos import Cast, frame_size
from ..engine.compare.result import Comparison
from ..engine.errors import Refusal
from ..engine.formats.sheet import SheetRow
from ..engine.jobs.casting import cast_recordings
from ..engine.jobs.classroom import report_on_studio
from ..engine.jobs.identity import enrol_dancers, identify_takes
from ..engine.jobs.network import train_network
from ..engine.jobs.sample import make_sample_class
from ..engine.jobs.sample_teams import cast_sample_dragon
from ..engine.jobs.sample_videos import FILMED, add_sample_videos
from ..engine.jobs.standards import add_standard
from ..engine.jobs.takes import LabelledTake
from ..engine.jobs.videos import make_video
from ..engine.ledger import Entry, Ledger, Origin
from ..engine.messages import ENGLISH
from ..engine.network import has_torch
from ..engine.studio.overwriting import OutputFolder
from ..engine.studio.starter import FEATURED
from ..engine.studio.studio import Studio
from .output import Commands, Row, add_command, file_rows, note, print_rows, take_cells, terminal_progress
from .worker import blender_fonts, in_blender

_PICTURE_AT = 6.6
_RENDERED = ("class.blend", "class.png", "class.mp4")
_DRAGON, _DRAGON_AT = ("dragon.blend", "dragon.png"), 4.3
_FEEDBACK = "feedback.mp4"


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "sample", _sample, "write a synthetic class, to try the other commands on")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")

    parser = add_command(commands, "demo", _demo, "run the main job on a synthetic class")
    parser.add_argument("--out", type=Path, default=Path("demo"), metavar="FOLDER")
    parser.add_argument("--effort", type=float, default=1.0, help="how much to train, as a multiple of the usual")


def _sample_studio(folder: Path) -> Studio:
    studio = Studio(folder.resolve())
    if any("(synthetic)" not in row.file.name for row in studio.rows()):
        raise Refusal(
            "{file}: this studio holds real takes, and synthetic ones must not join them. Choose another.", file=folder
        )
    return studio


def _sample(options: argparse.Namespace) -> int:
    studio = _sample_studio(options.out)
    make_sample_class(studio, terminal_progress())
    rows = list(map(take_cells, studio.rows()))
    note(f"Saved {studio.sheet}, which lists {len(rows)} synthetic takes.")
    return print_rows(rows if options.json else [], str, options.json)


def _demo(options: argparse.Namespace) -> int:
    out = options.out.resolve()
    studio = _sample_studio(out / "studio")
    folder = OutputFolder(out, "demo", (), options.overwrite, note)
    models = [path.relative_to(out).as_posix() for path in (studio.roster, studio.network)[: 1 + has_torch()]]
    folder.make_room([*models, *_RENDERED, *_DRAGON, _FEEDBACK])

    def claim(model: Path) -> None:
        Ledger(out).add([Entry.of(model.relative_to(out).as_posix(), "demo", model, Origin())])

    note("Making two synthetic phone videos, and tracking them")
    teacher, student = add_sample_videos(studio, terminal_progress())
    filmed = add_standard(studio, [LabelledTake(teacher, teacher.dancer, FILMED)], FILMED, None, {}, overwrite=True)
    performers, outcomes = cast_recordings([student.file], filmed, None)
    rows = _scored([student], outcomes)

    note("Making a synthetic Kinect class, and enrolling it")
    shown = make_sample_class(studio, terminal_progress())
    enrol_dancers(studio.sheet, studio.roster, overwrite=True, progress=terminal_progress())
    claim(studio.roster)
    unnamed = [row.file for row in studio.rows() if not row.dancer]
    rows += file_rows(unnamed, identify_takes(unnamed, studio.roster), asdict)
    if model := studio.network if has_torch() else None:
        note("Training the network")
        train_network(studio.sheet, model, effort=options.effort, overwrite=True, progress=terminal_progress())
        claim(model)

    template = next(each for each in studio.library.templates() if each.name == FEATURED)
    members, outcomes = cast_recordings([row.file for row in shown], template, model)
    rows += _scored(shown, outcomes)

    note("Staging and rendering")
    cast = Cast(template.pack(), [replace(each, label=row.dancer) for each, row in zip(members, shown, strict=True)])
    look = frame_size("landscape", "draft"), blender_fonts()
    with tempfile.TemporaryDirectory() as scratch:
        blend, picture, video = (Path(scratch, name) for name in _RENDERED)
        in_blender(save_scene, cast, blend)
        in_blender(make_picture, cast, picture, _PICTURE_AT, (1280, 480))
        make_video(cast, video, "side-by-side", *look, progress=terminal_progress())
        cast, feedback = Cast(filmed.pack(), [replace(performers[0], label=student.dancer)]), Path(scratch, _FEEDBACK)
        make_video(cast, feedback, "feedback", *look, progress=terminal_progress())
        dragon = cast_sample_dragon(studio)
        in_blender(save_scene, dragon, Path(scratch, _DRAGON[0]))
        in_blender(make_picture, dragon, Path(scratch, _DRAGON[1]), _DRAGON_AT, (1600, 900))
        made = (*_RENDERED, *_DRAGON, _FEEDBACK)
        folder.write({name: Path(scratch, name).read_bytes() for name in made}, whole=False)
    report_on_studio(studio, Selection(action=FEATURED), ENGLISH, progress=terminal_progress())
    note(f"Saved {', '.join(made)} and studio/report/index.html in {options.out}")
    return print_rows(rows, _describe, options.json)


def _scored(takes: list[SheetRow], outcomes: list[Outcome[tuple[list[Comparison], int]]]) -> list[Row]:
    found = file_rows([row.file for row in takes], outcomes, lambda compared: compared[0][0].summary())
    return [take_cells(row) | cells for row, cells in zip(takes, found, strict=True)]


def _describe(row: Row) -> str:
    if "probability" in row:
        return f"{Path(row['file']).stem} is {row['dancer']} ({row['probability']:.0%})"
    advice = "; ".join(each["cue"] for each in row["corrections"]) or "nothing to correct"
    return f"{row['dancer']}, {row['action']}, scores {row['score']:.0f}: {advice}"
