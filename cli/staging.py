"""`scene` and `render`. The analysis happens here, and Blender's part in a worker, whose chatter stays out of sight."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..addon.worker import BLENDER, Worker
from ..engine.classroom.videos import KINDS, QUALITIES, SHAPES, frame_size
from ..engine.compare.comparison import compare
from ..engine.compare.template import SUFFIX, Template, read_music
from ..engine.errors import Refusal
from ..engine.formats import load_together
from ..engine.messages import ENGLISH, LANGUAGES
from ..engine.motion.take import Take
from ..engine.network import require_torch
from ..engine.network.assessment import Assessment
from ..engine.studio.intake import load_people
from .comparing import add_standard_options, learn_standard, load_standard
from .inputs import add_reading_options, reading_options
from .output import Commands, Row, add_command, for_each_file, note, print_rows, require_free, terminal_progress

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
    parser.add_argument(
        "--music-start", type=float, default=0.0, metavar="SECONDS", help="where the dance starts in it"
    )
    add_video_options(parser)


def _add_cast_options(parser: argparse.ArgumentParser, out: str, files: str) -> None:
    parser.add_argument("files", nargs=files, metavar="FILE")
    parser.add_argument("--out", required=True, type=Path, metavar=out)
    parser.add_argument("--overwrite", action="store_true", help="replace --out if it exists")
    parser.add_argument("--model", type=Path, help="a trained network, for attention")
    parser.add_argument("--colour", choices=["deviation", "attention", "confidence"])
    parser.add_argument("--together", action="store_true", help="the files are partners, and keep their places")
    parser.add_argument("--all-bodies", action="store_true", help="everyone in each file")
    add_language_option(parser)
    add_standard_options(parser)
    add_reading_options(parser)


def add_language_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--language", choices=LANGUAGES, default=ENGLISH, help="of the words on stage (default: en)")


def add_video_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--shape", choices=SHAPES, default="landscape")
    parser.add_argument("--quality", choices=list(QUALITIES), default="final", help="480, 720 or 1080 lines")


def in_blender(job: str, **arguments: Any) -> Any:
    worker = Worker()
    try:
        return worker.run(job, arguments, BLENDER, terminal_progress())
    finally:
        worker.stop()


def assessor(model: Path | None) -> Callable[[Take], Assessment] | None:
    if not model:
        return None
    require_torch()
    from ..engine.network.model import Network

    return Network.load(model).assess


def _cast(options: argparse.Namespace, template: Template | None) -> tuple[dict[str, Any], list[Row]]:
    """The stage's contents, and a row for each file."""
    reading, assess = reading_options(options), assessor(options.model)
    dancers: list[Row] = []
    paths = [Path(file) for file in options.files]
    partners = dict(zip(paths, load_together(paths, reading), strict=True)) if options.together else {}

    def add(file: str) -> Row:
        takes = [partners[Path(file)]] if partners else load_people([Path(file)], reading, options.all_bodies)
        row: Row = {"out": str(options.out)}
        group = "partners" if partners else str(len(dancers))
        for take in takes:
            comparison, assessment = template and compare(take, template), assess and assess(take)
            packed = {"comparison": comparison and comparison.pack(), "assessment": assessment and assessment.pack()}
            dancers.append({"label": take.name, "take": take.pack(), "group": group} | packed)
            row = ({"score": comparison.score} if comparison else {}) | row
        return row

    rows = for_each_file(options.files, add, "Preparing")
    colouring = options.colour or ("attention" if assess and not template else "deviation")
    return {
        "standard": template and template.pack(),
        "dancers": dancers,
        "staging": {"colouring": colouring.upper()},
        "language": options.language,
    }, rows


def _require_free(options: argparse.Namespace, *endings: str) -> None:
    if options.out.suffix.lower() not in endings:
        raise Refusal(f"{options.out.name}: end the name with {' or '.join(endings)}.")
    require_free(options.out, options.overwrite)


def _finish(options: argparse.Namespace, rows: list[Row]) -> int:
    if not rows or any("error" not in row for row in rows):
        note(f"Saved {options.out}")
    return print_rows(rows, lambda r: r["file"] + (f": {r['score']:.0f} of 100" if "score" in r else ""), options.json)


def _scene(options: argparse.Namespace) -> int:
    _require_free(options, ".blend")
    cast, rows = _cast(options, load_standard(options) if options.to else None)
    cast["staging"] |= {name: getattr(options, name) for name in ("aligned", "common_body", "trails", "charts")}
    cast["staging"] |= {"view": _VIEWS[options.view]} | ({"layout": options.layout.upper()} if options.layout else {})
    if cast["dancers"]:
        in_blender("save_scene", cast=cast, out=options.out.resolve())
    return _finish(options, rows)


def _render(options: argparse.Namespace) -> int:
    _require_free(options, ".mp4", ".png")
    kind = options.kind or ("feedback" if options.to and len(options.files) == 1 else "side-by-side")
    kind = kind if options.files else "demonstration"
    if not (options.files or options.to) or (kind.startswith("feedback") and not options.to):
        raise Refusal("There is nothing to show it against. Name a standard with --to.")
    template = load_standard(options) if options.to else None
    if not template and (kind == "demonstration" or options.music):
        takes = load_together([Path(options.files[0])], reading_options(options))
        template = learn_standard(takes, takes[0].name)
    if template and options.music:
        saved = options.to and options.to[0].suffix.lower() == SUFFIX
        template = replace(
            template, music=read_music(options.music, options.music_start + template.origin * (not saved))
        )
    cast, rows = _cast(options, template)
    if kind == "demonstration":
        cast["dancers"] = []
    elif not cast["dancers"]:
        return _finish(options, rows)
    if options.out.suffix.lower() == ".png":
        size, cast["staging"]["layout"] = frame_size(options.shape, options.quality), "GRID"
        in_blender("picture", cast=cast, out=options.out.resolve(), seconds=options.at, size=size, opengl=True)
    else:
        look = {"shape": options.shape, "quality": options.quality}
        in_blender("video", cast=cast, out=options.out.resolve(), kind=kind, opengl=True, **look)
    return _finish(options, rows)
