"""Records one take: waits for the dancer, counts down, and writes every frame as it comes."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..errors import Refusal, explain
from ..messages import Message
from .camera.videofile import VideoFile
from .frames import TICKS_PER_SECOND, Body, Frame, Sensor, SensorTraits
from .logfile import LogFile
from .tracking import DancerTracker, warning_for

MAX_RECORDING_SECONDS = 3600
LONGEST_COUNTDOWN = 60
_ABSENT_SECONDS = 10
"""With nobody in view for this long, the recorder gives up, or ends the take."""
_FRAMING_SECONDS = 20
"""How much longer a camera waits, for the dancer to walk back from the computer until all of them is in view."""
_DANCER_LEFT = Message("The dancer was out of view for {seconds} s.", seconds=_ABSENT_SECONDS)


@dataclass(frozen=True)
class RecordingPlan:
    """Where to record a take, for how many seconds at most, and after how many seconds of countdown."""

    path: Path
    seconds: float = MAX_RECORDING_SECONDS
    countdown: float = 0.0
    filmed: bool = False
    """It is kept as a video, and not as joints."""

    def __post_init__(self) -> None:
        name, seconds, countdown = self.path.name, self.seconds, self.countdown
        if self.filmed and self.path.suffix.lower() != ".mp4":
            raise Refusal("{file}: a camera's take is recorded as a video. End the name with .mp4.", file=name)
        if not self.filmed and self.path.suffix.lower() == ".mp4":
            raise Refusal("{file}: only a camera films. Add --camera, or end the name with .csv.", file=name)
        if not self.filmed and self.path.suffix.lower() != ".csv":
            raise Refusal("{file}: a take is recorded as CSV. End the name with .csv, and convert it later.", file=name)
        if self.path.exists():
            raise Refusal("{file}: it already exists, and is never recorded over. Choose another name.", file=name)
        if not 0 < seconds <= MAX_RECORDING_SECONDS:
            raise Refusal(
                "A take cannot last {seconds:g} s. Choose more than 0, and up to {limit}.",
                seconds=seconds,
                limit=MAX_RECORDING_SECONDS,
            )
        if not 0 <= countdown <= LONGEST_COUNTDOWN:
            raise Refusal(
                "A countdown cannot last {seconds:g} s. Choose from 0 to {limit}.",
                seconds=countdown,
                limit=LONGEST_COUNTDOWN,
            )


@dataclass(frozen=True, eq=False)
class TrackedFrame:
    """One frame, with the dancer picked out and the take's clock."""

    frame: Frame
    dancer: Body | None
    zero: float | None
    """When the countdown ends, on the computer's clock; None until somebody is in view."""
    traits: SensorTraits

    @property
    def seconds(self) -> float:
        """The time since the countdown's end, which is negative before it."""
        return -math.inf if self.zero is None else self.frame.arrived - self.zero

    @property
    def warning(self) -> str:
        """How the dancer should move to be seen whole; empty if they are."""
        return self.frame.waiting or warning_for(self.dancer, self.traits.reach)

    @property
    def prompt(self) -> str:
        """What to tell the dancer before the take; empty once it is running."""
        if self.zero is None:
            return Message("Waiting for the dancer")
        return Message("Starting in {number}", number=math.ceil(-self.seconds)) if self.seconds < 0 else ""


@dataclass
class RecordingResult:
    """What was recorded, and how the take ended."""

    ticks: list[int] = field(default_factory=list)
    """The sensor's time of each recorded frame. With none, there is no file."""
    people: int = 0
    floor_seen: bool = False
    stopped: bool = False
    problem: str = ""
    """What cut the take short."""
    gap: float = 0.0
    """The seconds of the take for which the sensor was silent, and after which it came back."""
    sensor_name: str = ""

    @property
    def gap_note(self) -> str:
        """Word the gap for the user; empty if there is none."""
        if not self.gap:
            return ""
        return Message(
            "{sensor} sent nothing for {seconds:.1f} s, so that part is missing.",
            sensor=self.sensor_name,
            seconds=self.gap,
        )

    @property
    def seconds(self) -> float:
        """The take's length, by the sensor's clock."""
        return (self.ticks[-1] - self.ticks[0]) / TICKS_PER_SECOND

    @property
    def missed(self) -> int:
        """How many frames never came, going by the gaps in the sensor's clock."""
        steps = np.diff(self.ticks)
        return int(np.maximum(np.round(steps / np.median(steps)) - 1, 0).sum()) if len(steps) else 0


class Recorder:
    """Records one take from a sensor, and then closes the sensor.

    `on_start` is called once the file exists, with the seconds from the countdown's end to its first frame.
    """

    def __init__(self, sensor: Sensor, plan: RecordingPlan, on_start: Callable[[float], None] = lambda _: None) -> None:
        self._sensor, self._plan, self._on_start = sensor, plan, on_start
        self._tracker, self._result = DancerTracker(), RecordingResult(sensor_name=sensor.traits.name)
        self._log: LogFile | VideoFile | None = None
        self._people: set[int] = set()
        self._first_seen = math.inf
        self._zero: float | None = None
        self._last_seen: float | None = None
        self._last_heard, self._was_silent = 0.0, False

    def run(
        self, show: Callable[[list[TrackedFrame]], None], stopped: Callable[[], bool] = lambda: False
    ) -> RecordingResult:
        """Record until the take ends. `show` gets the frames just written: more at a time if it is slow."""
        result = self._result
        try:
            while frames := self._sensor.read():
                moments = [moment for frame in frames if (moment := self._record(frame))]
                result.stopped = stopped()
                if result.stopped or len(moments) < len(frames):
                    break
                show(moments)
            if self._zero is None and not result.stopped:
                raise self._nobody()
        except KeyboardInterrupt:
            result.stopped = True
        except (Refusal, OSError) as error:
            if not result.ticks:
                raise
            cause, seconds = explain(error), result.seconds
            result.problem = Message("{cause} The first {seconds:.0f} s are kept.", cause=cause, seconds=seconds)
        finally:
            result.people = len(self._people)
            with closing(self._sensor):
                if self._log:
                    self._log.close()
        return result

    def _record(self, frame: Frame) -> TrackedFrame | None:
        """Write a frame if the take has begun. Returns None once the take's time is up."""
        traits = self._sensor.traits
        if frame.waiting:  # Neither the take nor the wait for the dancer ends before it is known why.
            self._last_seen, self._was_silent = frame.arrived, True
            return TrackedFrame(frame, None, self._zero, traits)
        if self._was_silent and self._zero is not None:
            start, end = max(self._last_heard, self._zero), min(frame.arrived, self._zero + self._plan.seconds)
            self._result.gap += max(end - start, 0)
        self._last_heard, self._was_silent = frame.arrived, False
        dancer = self._tracker.find_dancer(frame, locked=bool(self._log))
        if dancer or self._last_seen is None:
            self._last_seen = frame.arrived
        framing = _FRAMING_SECONDS if traits.needs_framing and not self._log else 0
        if frame.arrived - self._last_seen > _ABSENT_SECONDS + framing:
            raise Refusal(_DANCER_LEFT) if self._log else self._nobody()
        if dancer:
            self._first_seen = min(self._first_seen, frame.arrived)
        # A small room may never show the whole dancer, so the wait has an end.
        if dancer and self._zero is None and (not dancer.clipped or frame.arrived - self._first_seen >= framing):
            # Never this very frame, so that a replay is recorded from its first frame and not from the held pose.
            self._zero = frame.arrived + max(self._plan.countdown, 0.01)
            self._sensor.cue(self._zero)
        moment = TrackedFrame(frame, dancer, self._zero, traits)
        if self._log and moment.seconds > self._plan.seconds:
            return None
        first = self._log is None and dancer is not None and moment.seconds >= 0
        if first:
            (path := self._plan.path).parent.mkdir(parents=True, exist_ok=True)
            self._log = VideoFile(path) if self._plan.filmed else LogFile(path, traits)
        if self._log:
            self._log.write(frame)
            self._result.ticks.append(frame.ticks)
            self._result.floor_seen |= bool(frame.height)
            self._people |= {body.tracking_id for body in frame.bodies}
        if first:
            self._on_start(moment.seconds)
        return moment

    def _nobody(self) -> Refusal:
        if self._sensor.traits.replayed:
            return Refusal("The recording plays, but nobody is in view. Choose one that starts with the dancer.")
        return Refusal(
            "{sensor} works, but nobody is in view. Stand 2 to 4 m in front of it, facing it, and try again.",
            sensor=self._sensor.traits.name,
        )
