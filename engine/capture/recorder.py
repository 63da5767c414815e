"""One take: wait for the dancer, count down, and write every frame as it comes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..errors import Refusal, explain
from .frames import TICKS, Body, Frame, Sensor
from .logfile import LogFile
from .watching import Watcher, warning_for

LONGEST_SECONDS = 3600
LONGEST_COUNTDOWN = 60
EMPTY_SECONDS = 10
"""With nobody in view for this long, the recorder gives up, or ends the take."""
_NOBODY = "The Kinect works, but nobody is in view. Stand 2 to 4 m in front of it, facing it, and try again."


@dataclass(frozen=True)
class RecordingPlan:
    path: Path
    seconds: float = LONGEST_SECONDS
    countdown: float = 0.0

    def __post_init__(self) -> None:
        if self.path.suffix.lower() != ".csv":
            raise Refusal(f"{self.path.name}: a take is recorded as CSV. End the name with .csv, and convert it later.")
        if self.path.exists():
            raise Refusal(f"{self.path.name}: it already exists, and is never recorded over. Choose another name.")
        if not 0 < self.seconds <= LONGEST_SECONDS:
            raise Refusal(f"A take cannot last {self.seconds:g} s. Choose more than 0, and up to {LONGEST_SECONDS}.")
        if not 0 <= self.countdown <= LONGEST_COUNTDOWN:
            raise Refusal(f"A countdown cannot last {self.countdown:g} s. Choose from 0 to {LONGEST_COUNTDOWN}.")


@dataclass(frozen=True, eq=False)
class Moment:
    """One frame, as the recorder understands it."""

    frame: Frame
    dancer: Body | None
    zero: float | None
    """When the countdown ends, on the computer's clock; None until somebody is in view."""

    @property
    def seconds(self) -> float:
        """Since the countdown's end, and so negative before it."""
        return -math.inf if self.zero is None else self.frame.arrived - self.zero

    @property
    def warning(self) -> str:
        return warning_for(self.dancer)

    @property
    def prompt(self) -> str:
        """What to tell the dancer before the take; empty once it is running."""
        if self.zero is None:
            return "Waiting for the dancer"
        return f"Starting in {math.ceil(-self.seconds)}" if self.seconds < 0 else ""


@dataclass
class RecordingResult:
    ticks: list[int] = field(default_factory=list)
    """Of each frame since the take began. With none, there is no file."""
    people: int = 0
    floor_seen: bool = False
    stopped: bool = False
    problem: str = ""
    """What cut the take short."""

    @property
    def seconds(self) -> float:
        return (self.ticks[-1] - self.ticks[0]) / TICKS

    @property
    def missed(self) -> int:
        """Frames that the gaps in the sensor's clock show never came."""
        steps = np.diff(self.ticks)
        return int(np.maximum(np.round(steps / np.median(steps)) - 1, 0).sum()) if len(steps) else 0


class Recorder:
    def __init__(self, source: Sensor, plan: RecordingPlan, begun: Callable[[float], None] = lambda late: None) -> None:
        """`begun` is called once the file exists, with the seconds from the countdown's end to its first frame."""
        self._source, self._plan, self._begun = source, plan, begun
        self._watcher, self._outcome = Watcher(), RecordingResult()
        self._log: LogFile | None = None
        self._zero: float | None = None
        self._last_seen: float | None = None

    def run(self, show: Callable[[list[Moment]], None], stopped: Callable[[], bool] = lambda: False) -> RecordingResult:
        """`show` gets the frames that were just written. If it is slow, it gets more of them at a time."""
        outcome = self._outcome
        try:
            while frames := self._source.read():
                moments = [moment for frame in frames if (moment := self._take_in(frame))]
                outcome.stopped = stopped()
                if outcome.stopped or len(moments) < len(frames):
                    break
                show(moments)
        except KeyboardInterrupt:
            outcome.stopped = True
        except (Refusal, OSError) as error:
            if not outcome.ticks:
                raise
            outcome.problem = f"{explain(error)} The first {outcome.seconds:.0f} s are kept."
        finally:
            if self._log:
                outcome.people = self._log.people
                self._log.close()
            self._source.close()
        return outcome

    def _take_in(self, frame: Frame) -> Moment | None:
        """None once the take's time is up."""
        dancer = self._watcher.dancer_in(frame, settled=bool(self._log))
        if dancer or self._last_seen is None:
            self._last_seen = frame.arrived
        if frame.arrived - self._last_seen > EMPTY_SECONDS:
            raise Refusal(f"The dancer was out of view for {EMPTY_SECONDS} s." if self._log else _NOBODY)
        if dancer and self._zero is None:
            # Never this very frame, so that a replay is recorded from its first frame and not from the held pose.
            self._zero = frame.arrived + max(self._plan.countdown, 0.01)
            self._source.cue(self._zero)
        moment = Moment(frame, dancer, self._zero)
        if self._log and moment.seconds > self._plan.seconds:
            return None
        first = self._log is None and dancer is not None and moment.seconds >= 0
        if first:
            self._log = LogFile(self._plan.path, self._source.replayed)
        if self._log:
            self._log.write(frame)
            self._outcome.ticks.append(frame.ticks)
            self._outcome.floor_seen |= any(frame.floor)
        if first:
            self._begun(moment.seconds)
        return moment
