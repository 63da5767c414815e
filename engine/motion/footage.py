"""The video that a take was tracked in."""

from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

import numpy as np

from ..storage import Arrays, Facts
from .series import length
from .skeleton import JOINTS, MIRRORED_JOINTS

_FITTED_FRAMES = 200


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
    """The take is the mirror image of the video as it is stored. `points` are never mirrored."""
    sound: np.ndarray | None = None
    """The fingerprint of its sound from the first picture on, by which it is placed on music. None if it is silent."""
    spines: np.ndarray | None = None
    """(samples, people, 2, 2): the head and pelvis of the first few `others`. NaN where only their box is known."""
    turns: int = 0
    """Quarter turns clockwise that make the video's picture upright. The size and all places are after them."""

    def __post_init__(self) -> None:
        samples, rises = len(self.times), (np.diff(self.times) > 0).all() and np.isfinite(self.times).all()
        if self.points.shape != (samples, len(JOINTS), 2) or self.others.shape[::2] != (samples, 4):
            raise ValueError("Footage needs the dancer's points and the others' boxes at each of its times.")
        if self.spines is not None and self.spines.shape != (*self.others[:, : self.spines.shape[1]].shape[:2], 2, 2):
            raise ValueError("Footage needs a box for each spine.")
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

    def turned(self, turns: int) -> "Footage":
        """Return the footage with its picture turned clockwise by some more quarter turns."""
        if not (turns := turns % 4):
            return self
        return replace(
            self,
            size=(self.size[1], self.size[0]) if turns % 2 else self.size,
            points=turn_points(self.points, turns, self.size),
            others=turn_boxes(self.others, turns, self.size),
            spines=None if self.spines is None else turn_points(self.spines, turns, self.size),
            turns=(self.turns + turns) % 4,
        )

    def upright_for(self, times: np.ndarray, positions: np.ndarray) -> "Footage":
        """Turn the picture so that its top is up for a take's joints, unless the camera looks down on them."""
        frames = slice(None, None, len(times) // _FITTED_FRAMES + 1)
        points = self.points[self.samples_at(times[frames])][:, MIRRORED_JOINTS if self.mirrored else slice(None)]
        joints, points = (each - each[:, :1] for each in (positions[frames], points))
        seen = np.isfinite(joints[..., 0] + points[..., 0])
        camera = np.linalg.lstsq(joints[seen], points[seen], rcond=1e-2)[0]
        is_plain = length(camera[2]) > 0.5 * length(camera).max()
        return self.turned(turns_to_top(camera[2])) if is_plain else self

    def as_named_in(self, file: Path) -> "Footage":
        """Return what may be believed of footage that a file names. It cannot send us to another network share.

        Windows signs in to any server that a path names, so a file from a stranger could learn who opened it.
        """
        own, of_file = PureWindowsPath(self.path), PureWindowsPath(file.absolute())
        is_remote = self.path.replace("/", "\\").startswith(("\\\\", "\\??"))
        return replace(self, path=own.name) if is_remote and own.drive.lower() != of_file.drive.lower() else self

    def parts(self) -> tuple[Facts, Arrays]:
        """Return what a take's archive stores of it."""
        facts = {key: getattr(self, key) for key in ("path", "digest", "size", "start", "mirrored", "turns")}
        arrays = {"footage_times": self.times, "footage_points": self.points, "footage_others": self.others}
        optional = {"footage_sound": self.sound, "footage_spines": self.spines}
        return facts, arrays | {key: array for key, array in optional.items() if array is not None}

    @staticmethod
    def from_parts(facts: Facts, arrays: Arrays) -> "Footage":
        """Rebuild it from `parts`."""
        (width, height), names = facts["size"], ("footage_times", "footage_points", "footage_others")
        times, points, others = (arrays[name] for name in names)
        size, start, mirrored = (int(width), int(height)), float(facts["start"]), bool(facts["mirrored"])
        path, digest, sound = str(facts["path"]), str(facts["digest"]), arrays.get("footage_sound")
        spines, turns = arrays.get("footage_spines"), int(facts.get("turns", 0)) % 4
        return Footage(path, digest, size, times, points, others, start, mirrored, sound, spines, turns)


def turn_points(points: np.ndarray, turns: int, size: tuple[int, int] = (0, 0)) -> np.ndarray:
    """Carry (..., 2) places along with a picture of this size that is turned clockwise by some quarter turns."""
    for turn in range(turns):
        points = np.stack([size[1 - turn % 2] - points[..., 1], points[..., 0]], axis=-1)
    return points


def turn_boxes(boxes: np.ndarray, turns: int, size: tuple[int, int]) -> np.ndarray:
    """Do the same for (..., 4) boxes."""
    return np.sort(turn_points(boxes.reshape(-1, 2, 2), turns, size), axis=1).reshape(boxes.shape)


def turns_to_top(direction: np.ndarray) -> int:
    """Count the quarter turns clockwise after which a direction in a picture points most nearly to its top."""
    return int(np.argmin([turn_points(direction, turns)[1] for turns in range(4)]))
