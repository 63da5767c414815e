"""`scene` and `render`. The analysis happens here, and Blender's part in a worker, whose chatter stays out of sight."""

import argparse
from dataclasses import replace
from pathlib import Path

from ..addon.render.jobs import make_picture, save_scene
from ..engine.classroom.videos import KINDS, QUALITIES, SHAPES, Cast, frame_size
from ..engine.compare.result import Comparison
from ..engine.compare.template import Template
from ..engine.errors import Refusal
from ..engine.jobs.casting import cast_recordings
from ..engine.jobs.standards import is_saved_standard, make_standard, with_music
from ..engine.jobs.takes import LabelledTake, as_row
from ..engine.jobs.videos import make_video, prepare_footage
from ..engine.messages import ENGLISH, LANGUAGES
from ..engine.studio.origins import origin_of, record_file
from ..engine.studio.overwriting import require_free
from .comparing import add_standard_options, chosen_standard
from .inputs import file_paths, input_paths, reading_options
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
from .worker import blender_fonts, in_blender

_VIEWS = {"front": 0.0, "side": 90.0, "back": 180.0}


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "scene", _scene, "save takes as a staged, coloured .blend file")
    _add_cast_options(parser, "X.blend", "+")
    parser.add_argument("--layout", choices=["row", "grid", "ghost"])
    parser.add_argument("--view", choices=list(_VIEWS), default="front")
    for switch in ("aligned", "common-body", "trails", "charts"):
        parser.add_argument(f"--{switch}", action="store_true")

    parser = add_command(commands, "render", _render, "render a teaching video, or with X.png one picture")
    _add_cast_options(parser, "X.mp4", "*")
    parser.add_argument(
        "--kind", choices=KINDS, help="default: feedback for one take and a standard, else side-by-side"
    )
    parser.add_argument("--at", type=float, default=0.0, metavar="SECONDS", help="the moment for a picture")
    parser.add_argument("--music", type=Path, metavar="FILE", help="in place of the standard's own")
    parser.add_argument("--music-start", type=float, metavar="SECONDS", help="where the dance starts in it")
    add_video_options(parser)


def _add_cast_options(parser: argparse.ArgumentParser, out: str, files: str) -> None:
    parser.add_argument("files", nargs=files, metavar="FILE")
    parser.add_argument("--out", required=True, type=Path, metavar=out)
    parser.add_argument("--model", type=Path, help="a trained network, for attention")
    parser.add_argument("--colour", choices=["deviation", "attention", "confidence"])
    parser.add_argument("--together", action="store_true", help="the files are partners, and keep their places")
    parser.add_argument("--all-bodies", action="store_true", help="everyone in each file")
    add_language_option(parser)
    add_standard_options(parser)


def add_language_option(parser: argparse.ArgumentParser, of: str = "the words on stage") -> None:
    """Add --language."""
    parser.add_argument("--language", choices=LANGUAGES, default=ENGLISH, help=f"of {of} (default: en)")


def add_video_options(parser: argparse.ArgumentParser) -> None:
    """Add --shape and --quality."""
    parser.add_argument("--shape", choices=SHAPES, default="landscape")
    parser.add_argument("--quality", choices=list(QUALITIES), default="final", help="480, 720 or 1080 lines")


def _cast(options: argparse.Namespace, template: Template | None) -> tuple[Cast, list[Row]]:
    """Prepare the stage's contents, and a row for each file."""
    paths, choices = file_paths(options), (options.together, options.all_bodies, reading_options(options))
    members, outcomes = cast_recordings(paths, template, options.model, *choices, terminal_progress())

    def cells(found: tuple[list[Comparison], int]) -> Row:
        return ({"score": found[0][0].score} if found[0] else {}) | {"out": str(options.out), "bodies": found[1]}

    rows = file_rows(options.files, outcomes, cells)
    colouring = options.colour or ("attention" if options.model and not template else "deviation")
    return Cast(template.pack() if template else None, members, {"colouring": colouring.upper()}), rows


def _prepare_footage(cast: Cast) -> None:
    standard = [Template.unpack(cast.standard).take.pack()] if cast.standard else []
    prepare_footage([*standard, *(each.take for each in cast.dancers)], None, note, terminal_progress())


def _require_free(options: argparse.Namespace, *endings: str) -> None:
    if options.out.suffix.lower() not in endings:
        raise Refusal("{file}: end the name with {endings}.", file=options.out.name, endings=" or ".join(endings))
    require_free([options.out], input_paths(options), options.overwrite)


def _finish(options: argparse.Namespace, cast: Cast, rows: list[Row]) -> int:
    if not rows or any("error" not in row for row in rows):
        note(f"Saved {options.out}")
        reading, standards = reading_options(options), [Template.unpack(cast.standard)] if cast.standard else []
        bodies = (
            (row, range(1, row["bodies"] + 1) if options.all_bodies else [reading.body])
            for row in rows
            if "error" not in row
        )
        shown = [as_row(Path(row["file"]), replace(reading, body=body)) for row, each in bodies for body in each]
        record_file(options.out, "render", origin_of(shown, standards), input_paths(options))
    return print_rows(rows, _describe, options.json)


def _describe(row: Row) -> str:
    return with_others_seen(f"{row['file']}: {score_words(row['score'])}", row) if "score" in row else row["file"]


def _scene(options: argparse.Namespace) -> int:
    _require_free(options, ".blend")
    cast, rows = _cast(options, chosen_standard(options) if options.to else None)
    cast.staging.update({name: getattr(options, name) for name in ("aligned", "common_body", "trails", "charts")})
    cast.staging.update({"view": _VIEWS[options.view]} | ({"layout": options.layout.upper()} if options.layout else {}))
    if cast.dancers:
        _prepare_footage(cast)
        in_blender(save_scene, cast, options.out.resolve(), options.language)
    return _finish(options, cast, rows)


def _render(options: argparse.Namespace) -> int:
    _require_free(options, ".mp4", ".png")
    kind = options.kind or ("feedback" if options.to and len(options.files) == 1 else "side-by-side")
    kind = kind if options.files else "demonstration"
    if not (options.files or options.to) or (kind.startswith("feedback") and not options.to):
        raise Refusal("There is nothing to show it against. Name a standard with --to.")
    template = chosen_standard(options) if options.to else None
    if not template and (kind == "demonstration" or options.music):
        first = [LabelledTake(Path(options.files[0]))]
        template = make_standard(first, reading=reading_options(options), note=note, progress=terminal_progress())
    if template and options.music:
        # A saved standard's start is its own. That of recordings is given in the first of them, before it was cut.
        cut = 0 if options.to and is_saved_standard(options.to[0]) else template.origin
        template = with_music(template, options.music, options.music_start, cut)
    (cast, rows), size = _cast(options, template), frame_size(options.shape, options.quality)
    if kind == "demonstration":
        cast.dancers.clear()
    elif not cast.dancers:
        return _finish(options, cast, rows)
    if options.out.suffix.lower() == ".png":
        cast.staging["layout"] = "GRID"
        _prepare_footage(cast)
        in_blender(make_picture, cast, options.out.resolve(), options.at, size, options.language)
    else:
        make_video(
            cast, options.out.resolve(), kind, size, blender_fonts(), options.language, note, terminal_progress()
        )
    return _finish(options, cast, rows)
