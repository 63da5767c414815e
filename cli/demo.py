"""`sample` writes the synthetic sample class, and `demo` runs the main job on it from end to end."""

import argparse
import importlib.util
from pathlib import Path

from ..engine.compare.comparison import compare
from ..engine.errors import Refusal
from ..engine.formats import load_take
from ..engine.studio.starter import FEATURED, make_sample_class
from ..engine.studio.studio import Studio
from .identity_jobs import enrol_job, identify_job
from .network_jobs import train_job
from .output import Commands, add_command, note, print_rows, terminal_progress
from .staging import assessor, in_blender
from .teaching_jobs import report_job

_PICTURE_AT, _VIDEO_SPAN = 6.6, (2.0, 8.5)


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "sample", _sample, "write a synthetic class, to try the other commands on")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")

    parser = add_command(commands, "demo", _demo, "run the main job on a synthetic class")
    parser.add_argument("--out", type=Path, default=Path("demo"), metavar="FOLDER")
    parser.add_argument("--effort", type=float, default=1.0, help="how much to train, as a multiple of the usual")


def _sample_studio(folder: Path) -> Studio:
    studio = Studio(folder.resolve())
    if any("(synthetic)" not in row.file.name for row in studio.rows()):
        raise Refusal(f"{folder}: this studio holds real takes, and synthetic ones must not join them. Choose another.")
    return studio


def _sample(options: argparse.Namespace) -> int:
    studio = _sample_studio(options.out)
    make_sample_class(studio, terminal_progress())
    rows = [{"file": str(row.file), "dancer": row.dancer, "action": row.action} for row in studio.rows()]
    note(f"Saved {studio.sheet}, which lists {len(rows)} synthetic takes.")
    return print_rows(rows if options.json else [], str, options.json)


def _demo(options: argparse.Namespace) -> int:
    out = options.out.resolve()
    studio = _sample_studio(out / "studio")
    note("Making a synthetic class, and enrolling it")
    shown = make_sample_class(studio, terminal_progress())
    enrol_job(terminal_progress(), str(studio.folder))
    unnamed = [str(row.file) for row in studio.rows() if not row.dancer]
    guesses = identify_job(terminal_progress(), str(studio.roster), unnamed)
    rows = [{"file": file} | guess["value"] for file, guess in zip(unnamed, guesses, strict=True)]
    if has_torch := importlib.util.find_spec("torch") is not None:
        note("Training the network")
        train_job(terminal_progress(), str(studio.folder), options.effort)
    assess = assessor(studio.network if has_torch else None)

    template = next(each for each in studio.library.templates() if each.name == FEATURED)
    dancers = []
    for row in shown:
        take = load_take(row.file)
        comparison, assessment = compare(take, template), assess and assess(take)
        packed = {"take": take.pack(), "comparison": comparison.pack(), "assessment": assessment and assessment.pack()}
        dancers.append({"label": row.dancer} | packed)
        rows.append({"file": str(row.file), "dancer": row.dancer} | comparison.summary())

    note("Staging and rendering")
    cast = {"standard": template.pack(), "dancers": dancers}
    in_blender("save_scene", cast=cast, out=out / "class.blend")
    in_blender("picture", cast=cast, out=out / "class.png", seconds=_PICTURE_AT, size=(1280, 480), opengl=True)
    look = {"kind": "side-by-side", "shape": "landscape", "quality": "draft", "span": _VIDEO_SPAN}
    in_blender("video", cast=cast, out=out / "class.mp4", opengl=True, **look)
    report_job(terminal_progress(), str(studio.folder), FEATURED)
    note(f"Saved class.blend, class.png, class.mp4 and studio/report/index.html in {options.out}")
    return print_rows(rows, _describe, options.json)


def _describe(row: dict) -> str:
    if "probability" in row:
        return f"{Path(row['file']).stem} is {row['dancer']} ({row['probability']:.0%})"
    advice = "; ".join(each["text"] for each in row["corrections"]) or "nothing to correct"
    return f"{row['dancer']} scores {row['score']:.0f}: {advice}"
