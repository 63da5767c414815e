"""The video that a take was tracked in."""

from dataclasses import dataclass

import numpy as np

from ..storage import Arrays, Facts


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
