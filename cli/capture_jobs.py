"""Recording and practising, for Blender. The worker keeps the time, and Blender only shows what it is sent."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..engine.capture.frames import Sensor
from ..engine.capture.kinect import Kinect
from ..engine.capture.mirror import Mirror
from ..engine.capture.recorder import LONGEST_SECONDS, Moment, Recorder, RecordingPlan, RecordingResult
from ..engine.capture.replay import Replay
from ..engine.compare.comparison import compare
from ..engine.compare.template import Template
from ..engine.formats import load_take, load_takes
from ..engine.motion.take import Take
from ..engine.studio.class_list import list_take, new_row
from ..engine.studio.studio import Studio
from .jobs import Source, job

Reports = Callable[..., None]
"""The worker's progress report, which also carries the live picture."""


def _sensor(progress: Reports, replay: Source | None) -> Sensor:
    if replay is None:
        progress(0, "Waking the Kinect", live=None)
        return Kinect()
    progress(0, "Reading the recording", live=None)
    return Replay([Take.unpack(replay)] if isinstance(replay, bytes) else load_takes(Path(replay)))


def _run(
    progress: Reports,
    replay: Source | None,
    plan: RecordingPlan,
    mirror: Mirror,
    stop: str,
    begun: Callable[[float], None],
) -> RecordingResult:
    """`stop` names a file that Blender makes to end the take."""

    def show(moments: list[Moment]) -> None:
        now = moments[-1]
        seconds = None if now.zero is None else now.seconds
        live = mirror.picture(moments) | {"zero": now.zero, "seconds": seconds, "warning": now.warning}
        progress(max(now.seconds, 0) / plan.seconds, now.prompt or f"Dancing: {int(now.seconds)} s", live=live)

    outcome = Recorder(_sensor(progress, replay), plan, begun).run(show, Path(stop).exists)
    progress(1, "Looking at the take", live=None)
    return outcome


@job
def record_job(
    progress: Reports,
    folder: str,
    labels: dict[str, str],
    replay: Source | None,
    seconds: float,
    countdown: float,
    stop: str,
    music_start: float | None,
) -> dict[str, Any]:
    """`music_start` is where in its music Blender will be when the countdown ends."""
    studio = Studio(Path(folder))
    row = new_row(studio, **labels)

    def begun(late: float) -> None:
        list_take(studio, row, None if music_start is None else music_start + late)

    outcome = _run(
        progress, replay, RecordingPlan(row.file, seconds or LONGEST_SECONDS, countdown), Mirror(), stop, begun
    )
    return {
        "key": studio.key(row.file) if outcome.ticks else "",
        "problem": outcome.problem,
        "stopped": outcome.stopped,
    }


@job
def practise_job(
    progress: Reports, standard: bytes, replay: Source | None, seconds: float, countdown: float, stop: str
) -> dict[str, Any] | None:
    """The take and its comparison, neither of which is stored; or None if it was stopped before it began."""
    template = Template.unpack(standard)
    lateness: list[float] = []
    with tempfile.TemporaryDirectory(dir=Path(stop).parent) as folder:
        plan = RecordingPlan(Path(folder) / "Practice.csv", seconds, countdown)
        outcome = _run(progress, replay, plan, Mirror(template), stop, lateness.append)
        if not outcome.ticks:
            return None
        take = load_take(plan.path)
    comparison = compare(take, template, template.music.start + lateness[0] if template.music else None)
    return {"take": take.pack(), "comparison": comparison.pack(), "problem": outcome.problem}
