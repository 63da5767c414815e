"""The take: one person's movement, whichever sensor recorded it."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import Refusal
from ..messages import from_json, to_json
from ..storage import Archive, Arrays, Facts
from .footage import Footage
from .skeleton import JOINTS, MIRRORED_JOINTS

DEFAULT_FPS = 30.0
FEWEST_ANALYSED_FRAMES = 8
_ARCHIVE = Archive("take", 2)
"""Version 1 holds its layout and notes as plain English, which `from_json` leaves as it is."""
_SINCE_VERSION_2 = ("bodies", "cleaned", "hip_centred", "one_camera")


@dataclass(frozen=True, eq=False)
class Take:
    """One person's movement, with time as the first axis.

    A loaded take has evenly spaced times from 0, stands on Z = 0 and faces -Y.
    """

    name: str
    times: np.ndarray
    """(frames,) seconds."""
    positions: np.ndarray
    """(frames, joints, 3) metres, in the order of `JOINTS`. NaN where a joint is untracked or the sensor lacks it."""
    confidence: np.ndarray
    """(frames, joints): 1 tracked, about 0.5 inferred or repaired, 0 exactly where the position is NaN."""
    layout: str = ""
    """The kind of file and skeleton that it came from, as a `Message`; or "synthetic"."""
    notes: tuple[str, ...] = ()
    """What was assumed or repaired, as `Message`s."""
    flat: bool = False
    """Only two dimensions were recorded."""
    hand_states: np.ndarray | None = None
    """(frames, 2), left then right: 0 unknown, 1 open, 2 closed, 3 pointing."""
    viewpoint: np.ndarray | None = None
    """(3,): where the one sensor that saw it stood. None for motion capture, and where the file does not show it."""
    bodies: int = 1
    """How many people the recording showed, this one included."""
    cleaned: bool = True
    """False if it holds the sensor's own numbers, which are still to be repaired."""
    hip_centred: bool = False
    """Its file gave positions only relative to the hips, so its height and travel were not measured."""
    one_camera: bool = False
    """Its depth, along the line of sight from `viewpoint`, was only estimated from one camera's pictures."""
    footage: Footage | None = None
    """The video that it was tracked in."""

    def __post_init__(self) -> None:
        shape = (len(self.times), len(JOINTS))
        if self.positions.shape != (*shape, 3) or self.confidence.shape != shape:
            raise ValueError(f"A take needs positions of shape {(*shape, 3)} and confidence of shape {shape}.")

    def __len__(self) -> int:
        return len(self.times)

    @property
    def seconds(self) -> float:
        """The time from the first frame to the last."""
        return float(self.times[-1] - self.times[0])

    @property
    def fps(self) -> float:
        """The mean number of frames a second."""
        return (len(self) - 1) / self.seconds if self.seconds > 0 else DEFAULT_FPS

    @property
    def joints(self) -> tuple[str, ...]:
        """The joints that are tracked at some time."""
        return tuple(name for name, seen in zip(JOINTS, self.confidence.any(axis=0), strict=True) if seen)

    def with_notes(self, *notes: str) -> "Take":
        """Return the take with these notes added."""
        return replace(self, notes=(*self.notes, *notes))

    def mirrored(self) -> "Take":
        """Return the same movement done with the other side."""
        return replace(
            self,
            positions=self.positions[:, MIRRORED_JOINTS] * (-1, 1, 1),
            confidence=self.confidence[:, MIRRORED_JOINTS],
            hand_states=None if self.hand_states is None else self.hand_states[:, ::-1],
            viewpoint=None if self.viewpoint is None else self.viewpoint * (-1, 1, 1),
            footage=self.footage and replace(self.footage, mirrored=not self.footage.mirrored),
        )

    def rotated(self, matrix: np.ndarray) -> "Take":
        """Return the take turned about the origin by a (3, 3) rotation. If that stands it up, its picture follows."""
        positions = (self.positions.reshape(-1, 3) @ matrix.T).reshape(self.positions.shape)
        footage, viewpoint = self.footage, None if self.viewpoint is None else matrix @ self.viewpoint
        if footage and matrix[2, 2] < np.cos(np.pi / 4):
            footage = footage.upright_for(self.times, positions)
        return replace(self, positions=positions, viewpoint=viewpoint, footage=footage)

    def trimmed(self, start: float = 0.0, end: float = np.inf) -> "Take":
        """Return the frames from `start` to `end` seconds, with time counted from the first of them."""
        kept = (self.times >= start - 1e-6) & (self.times <= end + 1e-6)
        if not kept.any():
            raise Refusal(
                "the trim leaves nothing. Choose a start and a later end within its {seconds:.1f} s.",
                seconds=self.seconds,
            ).about(self.name)
        return replace(
            self,
            times=self.times[kept] - self.times[kept][0],
            positions=self.positions[kept],
            confidence=self.confidence[kept],
            hand_states=None if self.hand_states is None else self.hand_states[kept],
            footage=self.footage and replace(self.footage, start=self.footage.start + float(self.times[kept][0])),
        )

    def require_analysable(self) -> None:
        """Refuse a take from which no comparison, score or identity could be trusted."""
        if self.flat and not self.one_camera:
            refusal = Refusal("this take is flat (2D). It can be compared with a standard, but this needs 3D.")
            raise refusal.about(self.name)
        if (frames := int(self.confidence.any(axis=1).sum())) < FEWEST_ANALYSED_FRAMES:
            raise Refusal(
                "analysis needs {limit} tracked frames, and this take has {count}. Record a longer one.",
                limit=FEWEST_ANALYSED_FRAMES,
                count=frames,
            ).about(self.name)

    def pack(self) -> bytes:
        """Return the take as the bytes of an archive."""
        notes = [to_json(note) for note in self.notes]
        facts = {"name": self.name, "layout": to_json(self.layout), "notes": notes, "flat": self.flat}
        facts |= {key: getattr(self, key) for key in _SINCE_VERSION_2}
        arrays = {"times": self.times, "positions": self.positions, "confidence": self.confidence}
        if self.footage:
            facts["footage"], of_footage = self.footage.parts()
            arrays |= of_footage
        optional = {"hand_states": self.hand_states, "viewpoint": self.viewpoint}
        return _ARCHIVE.pack(facts, arrays | {key: array for key, array in optional.items() if array is not None})

    @staticmethod
    def unpack(source: Path | bytes) -> "Take":
        """Open what `pack` made, from a file or from bytes."""
        return _ARCHIVE.load(source, _build_take)


def _build_take(facts: Facts, arrays: Arrays, version: int) -> Take:
    times, positions, confidence = arrays["times"], arrays["positions"], arrays["confidence"]
    layout, notes = from_json(facts["layout"]), tuple(map(from_json, facts["notes"]))
    hand_states, viewpoint = arrays.get("hand_states"), arrays.get("viewpoint")
    take = Take(facts["name"], times, positions, confidence, layout, notes, facts["flat"], hand_states, viewpoint)
    footage = Footage.from_parts(facts["footage"], arrays) if "footage" in facts else None
    return replace(take, footage=footage, **{key: facts[key] for key in _SINCE_VERSION_2 if key in facts})
