"""Recording and practising live. The job keeps the time, and its caller only shows what it is sent."""

import math
import tempfile
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

import numpy as np

from ..batch import Notify, attempt, ignore
from ..capture.camera import camera_sensor, video_sensor
from ..capture.camera.devices import cameras
from ..capture.frames import Sensor
from ..capture.kinect import Kinect
from ..capture.mirror import LivePicture, Mirror
from ..capture.recorder import Recorder, RecordingPlan, RecordingResult, TrackedFrame
from ..capture.replay import Replay
from ..compare.comparison import compare
from ..compare.result import Comparison
from ..compare.template import Template
from ..film.source import is_at_hand
from ..formats import ReadOptions, load_take, load_takes
from ..messages import Message
from ..motion.skeleton import JOINT, SIDES
from ..motion.take import Take
from ..progress import Progress, silent
from ..studio.class_list import list_take, new_row
from ..studio.studio import Studio
from ..video.decoding import is_video
from .takes import AUTOMATIC, TakeRef

Show = Callable[[LivePicture | None], None]
"""Called with each live picture, and with None once there is none to show."""
_LISTING_PAUSE_SECONDS = 0.5


@dataclass(frozen=True)
class LiveOptions:
    """How one take is danced."""

    seconds: float
    countdown: float
    replay: TakeRef | None = None
    """What plays in the sensor's place."""
    stop_file: Path | None = None
    """The take ends once this file exists."""
    reading: ReadOptions = AUTOMATIC
    camera: str | None = None
    """The camera to open, as `list_cameras` names it, or "" for the first. With None, no camera is ever opened."""

    @property
    def suffix(self) -> str:
        """How the recorded file's name ends."""
        is_filmed = self.camera is not None if self.replay is None else _replayed_video(self) is not None
        return ".mp4" if is_filmed else ".csv"


def list_cameras() -> list[str]:
    """Name this computer's cameras, without turning any on."""
    return list(cameras())


def _replayed_video(options: LiveOptions) -> tuple[Path, float, float] | None:
    """Return the video that a replay plays, if it is one, with the seconds at which to start and end."""
    replay, reading = options.replay, options.reading
    if isinstance(replay, bytes):
        footage = (take := Take.unpack(replay)).footage
        # With others in the picture, the live view might follow one of them and not this take's dancer.
        if footage and take.bodies == 1 and not footage.mirrored and is_at_hand(footage):
            return Path(footage.path), footage.start, footage.start + take.seconds
    elif replay and is_video(replay):
        return replay, reading.start or 0, math.inf if reading.end is None else reading.end
    return None


def _open_sensor(options: LiveOptions, progress: Progress) -> Sensor:
    replay = options.replay
    if replay is None:
        progress(0, "Waking the Kinect" if options.camera is None else "Turning the camera on")
        return Kinect() if options.camera is None else camera_sensor(options.camera)
    progress(0, "Reading the recording")
    if video := _replayed_video(options):
        return video_sensor(*video)
    return Replay([Take.unpack(replay)] if isinstance(replay, bytes) else load_takes(replay, options.reading))


def record_file(
    path: Path,
    options: LiveOptions,
    on_frames: Callable[[list[TrackedFrame]], None],
    on_start: Callable[[float], None] = lambda late: None,
    progress: Progress = silent,
) -> RecordingResult:
    """Record one take. `on_start` gets the seconds from the countdown's end to the first frame."""
    plan = RecordingPlan(path, options.seconds, options.countdown, filmed=options.suffix == ".mp4")
    sensor, stop_file = _open_sensor(options, progress), options.stop_file
    return Recorder(sensor, plan, on_start).run(on_frames, lambda: bool(stop_file and stop_file.exists()))


def _record_mirrored(
    path: Path,
    options: LiveOptions,
    mirror: Mirror,
    on_start: Callable[[float], None],
    show: Show,
    note: Notify,
    progress: Progress,
) -> RecordingResult:
    def on_frames(moments: list[TrackedFrame]) -> None:
        seconds = max(moments[-1].seconds, 0)
        share = min(seconds / options.seconds, 1)
        progress(share, moments[-1].prompt or Message("Dancing: {seconds} s", seconds=int(seconds)))
        show(mirror.picture(moments))

    result = record_file(path, options, on_frames, on_start, progress)
    progress(1, "Looking at the take")
    show(None)
    for remark in filter(None, (result.problem, result.gap_note)):
        note(remark)
    return result


def record_into_studio(
    studio: Studio,
    dancer: str,
    action: str,
    date: str,
    options: LiveOptions,
    music_start: float | None = None,
    show: Show = lambda picture: None,
    note: Notify = ignore,
    progress: Progress = silent,
    class_name: str = "",
) -> tuple[str, bool]:
    """Record and list a take. Returns its key, which is empty if it is not listed, and whether it was recorded whole.

    `music_start` is where in its music the caller will be when the countdown ends.
    """
    row, ended = replace(new_row(studio, dancer, action, date, options.suffix), class_name=class_name), Event()
    listings: list[Future[str]] = []

    def keep_listing(late: float) -> str:
        """Try to list the take until a try that began after its end has failed, and return that one's problem."""
        while True:
            is_last = ended.is_set()
            outcome = attempt(lambda: list_take(studio, row, None if music_start is None else music_start + late))
            if is_last or not outcome.problem:
                return outcome.problem
            ended.wait(_LISTING_PAUSE_SECONDS)

    def on_start(late: float) -> None:
        # On a thread, so that a sheet which another program holds can neither end the take nor stall it.
        listings.append(thread.submit(keep_listing, late))
        wait(listings, _LISTING_PAUSE_SECONDS)

    with ThreadPoolExecutor(1) as thread:
        try:
            result = _record_mirrored(row.file, options, Mirror(), on_start, show, note, progress)
        finally:
            ended.set()
    if not listings:
        return "", False
    if problem := listings[0].result():
        note(
            Message(
                "The take is saved, but is not in the list. {problem} Then press Add Folder, and choose {folder}.",
                problem=problem,
                folder=str(studio.recordings),
            )
        )
        return "", False
    return studio.key(row.file), not (result.stopped or result.problem or result.gap)


def practise(
    standard: Template,
    options: LiveOptions,
    show: Show = lambda picture: None,
    note: Notify = ignore,
    progress: Progress = silent,
) -> tuple[Take, Comparison] | None:
    """Dance against a standard and compare, storing nothing. Returns None if it was stopped before it began."""
    standard.require_soloist()
    lateness: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"Practice{options.suffix}"
        if not _record_mirrored(path, options, Mirror(standard), lateness.append, show, note, progress).ticks:
            return None
        take = replace(load_take(path, progress=progress), footage=None)  # Its video goes with the folder.
    return take, compare(take, standard, standard.music.start + lateness[0] if standard.music else None)


def raised_hand(take: Take) -> str:
    """Say which hand is mostly above the head, so that whoever raised it can tell if the sides are read rightly."""
    heights = take.positions[..., 2] - take.positions[:, [JOINT["head"]], 2]
    raised = [side for side in SIDES if np.mean(heights[:, JOINT[f"{side}_wrist"]] > 0) > 0.5]
    return {0: "neither", 2: "both"}.get(len(raised)) or raised[0]
