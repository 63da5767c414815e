"""The video that a take was tracked in."""

from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

import numpy as np

from ..storage import Arrays, Facts
from .skeleton import JOINTS


@dataclass(frozen=True, eq=False)
class Footage:
    """Where a take's video is, and where the dancer and everybody else are in its pictures.

    It keeps the video's own clock, so that it stays right when the take is trimmed or resampled.
    """

    path: str
    digest: str
    """Identifies the file's contents, so that another video at that path is never shown for this one."""
    size: tuple[int, int]
    """The upright picture's width and height in pixels."""
    times: np.ndarray
    """(samples,) evenly spaced seconds from the video's first picture."""
    points: np.ndarray
    """(samples, joints, 2) pixels from the top left corner, in the order of `JOINTS`. NaN where untracked."""
    others: np.ndarray
    """(samples, people, 4): the left, top, right and bottom of everybody else who was seen. NaN while absent."""
    start: float = 0.0
    """Seconds into the video at which the take starts."""
    mirrored: bool = False
    """The take is the mirror image of the video as it is stored. `points` are always as stored."""
    sound: np.ndarray | None = None
    """The fingerprint of its sound from the first picture on, by which it is placed on music. None if it is silent."""

    def __post_init__(self) -> None:
        samples, rises = len(self.times), (np.diff(self.times) > 0).all() and np.isfinite(self.times).all()
        if self.points.shape != (samples, len(JOINTS), 2) or self.others.shape[::2] != (samples, 4):
            raise ValueError("Footage needs the dancer's points and the others' boxes at each of its times.")
        if not (samples and rises and min(self.size) > 0 and np.isfinite(self.start)):
            raise ValueError("Footage needs rising times, a size and a start.")

    @property
    def fps(self) -> float:
        """How many samples it has to a second."""
        return (len(self.times) - 1) / float(self.times[-1] - self.times[0]) if len(self.times) > 1 else 1.0

    def samples_at(self, seconds: np.ndarray) -> np.ndarray:
        """Return the sample that is nearest to each of some seconds of the take."""
        samples = np.round((seconds + self.start - self.times[0]) * self.fps)
        return np.clip(samples, 0, len(self.times) - 1).astype(int)

    def as_named_in(self, file: Path) -> "Footage":
        """Return what may be believed of footage that a file names. It cannot send us to another network share.

        Windows signs in to any server that a path names, so a file from a stranger could learn who opened it.
        """
        own, of_file = PureWindowsPath(self.path), PureWindowsPath(file.absolute())
        is_remote = self.path.replace("/", "\\").startswith(("\\\\", "\\??"))
        return replace(self, path=own.name) if is_remote and own.drive.lower() != of_file.drive.lower() else self

    def parts(self) -> tuple[Facts, Arrays]:
        """Return what a take's archive stores of it."""
        facts = {key: getattr(self, key) for key in ("path", "digest", "size", "start", "mirrored")}
        arrays = {"footage_times": self.times, "footage_points": self.points, "footage_others": self.others}
        return facts, arrays | ({} if self.sound is None else {"footage_sound": self.sound})

    @staticmethod
    def from_parts(facts: Facts, arrays: Arrays) -> "Footage":
        """Rebuild it from `parts`."""
        (width, height), names = facts["size"], ("footage_times", "footage_points", "footage_others")
        times, points, others = (arrays[name] for name in names)
        size, start, mirrored = (int(width), int(height)), float(facts["start"]), bool(facts["mirrored"])
        path, digest, sound = str(facts["path"]), str(facts["digest"]), arrays.get("footage_sound")
        return Footage(path, digest, size, times, points, others, start, mirrored, sound)
