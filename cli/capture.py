"""`record`: a take from a Kinect or a camera, or a check that one works."""

import argparse
import tempfile
from pathlib import Path

from ..engine.capture.recorder import MAX_RECORDING_SECONDS, RecordingResult, TrackedFrame
from ..engine.errors import Refusal
from ..engine.formats import load_take
from ..engine.jobs.recording import LiveOptions, list_cameras, raised_hand, record_file
from ..engine.motion.cleaning import verdict
from ..engine.motion.take import Take
from .inputs import reading_options
from .output import Commands, Row, add_command, note, print_rows, terminal_progress

_COUNTDOWN, _CHECK_SECONDS = 3, 5


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "record", _record, "record from a Kinect v2 or a camera, or check that one works")
    goal = parser.add_mutually_exclusive_group(required=True)
    goal.add_argument("out", nargs="?", type=Path, metavar="OUT", help="the file to write: .csv, or .mp4 for a camera")
    goal.add_argument("--check", action="store_true", help="try the sensor for five seconds, and keep nothing")
    goal.add_argument("--list-cameras", action="store_true", help="name the cameras, without turning any on")
    parser.add_argument("--seconds", type=float, metavar="N", help="default: until Ctrl+C, or the replay's end")
    parser.add_argument("--countdown", type=float, metavar="N", help=f"default: {_COUNTDOWN} s, and none for a replay")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--camera", action="store_const", const="", help="film with the first camera")
    source.add_argument("--camera-named", dest="camera", metavar="NAME", help="film with this camera")
    source.add_argument("--replay", type=Path, metavar="FILE", help="play a recording or a video in the sensor's place")


def _record(options: argparse.Namespace) -> int:
    if options.list_cameras:
        return print_rows([{"camera": name} for name in list_cameras()], "{camera}".format_map, options.json)
    countdown = (0 if options.replay else _COUNTDOWN) if options.countdown is None else options.countdown
    usual_seconds = _CHECK_SECONDS if options.check else MAX_RECORDING_SECONDS
    seconds = usual_seconds if options.seconds is None else options.seconds
    live = LiveOptions(seconds, countdown, options.replay, reading=reading_options(options), camera=options.camera)
    if not options.check:
        return print_rows([{"file": str(options.out)} | _row(*_run(options.out, live))], _describe, options.json)
    note("Stand 2 to 4 m from the sensor, face it, and hold your RIGHT hand above your head.")
    with tempfile.TemporaryDirectory() as folder:
        result, take = _run(Path(folder) / f"check{live.suffix}", live)
    return print_rows([_row(result, take) | {"raised_hand": raised_hand(take)}], _describe_check, options.json)


def _run(path: Path, live: LiveOptions) -> tuple[RecordingResult, Take]:
    countdown, said = live.countdown, ""

    def show(moments: list[TrackedFrame]) -> None:
        nonlocal said
        prompt = moments[-1].prompt
        words = moments[-1].warning or ("Recording. Ctrl+C stops it" if not prompt else prompt if countdown else "")
        if words not in (said, ""):
            note(f"{words}.")
        said = words

    result = record_file(path, live, show)
    if not result.ticks:
        raise Refusal("{file}: stopped before the take began, so nothing was recorded.", file=path.name)
    if result.gap:
        note(result.gap_note)
    return result, load_take(path, progress=terminal_progress())


def _row(result: RecordingResult, take: Take) -> Row:
    judged = verdict(take)
    row: Row = {"frames": len(result.ticks), "seconds": round(result.seconds, 2), "fps": round(take.fps, 1)}
    row |= {"missed": result.missed, "bodies": result.people, "floor": result.floor_seen}
    if take.footage and result.seconds:  # A video's take is resampled, and its people are counted afresh.
        row |= {"fps": round((len(result.ticks) - 1) / result.seconds, 1), "bodies": take.bodies, "floor": None}
    return row | {"keep": judged.keep, "verdict": judged.text} | ({"error": result.problem} if result.problem else {})


def _describe(row: Row) -> str:
    return "Saved {file}: {frames} frames in {seconds} s, {missed} missed. {verdict}".format_map(row)


def _describe_check(row: Row) -> str:
    floor = {True: "found", False: "not found (tilt the sensor down until it sees some)", None: "estimated"}[
        row["floor"]
    ]
    lines = [
        "Frames: {frames} at {fps} a second, {missed} missed (expect 30 a second, and none missed)",
        "People seen: {bodies}",
        f"Floor: {floor}",
        "Hand raised: {raised_hand} (expect right)",
        "{verdict}",
    ]
    return "\n".join(lines).format_map(row)
