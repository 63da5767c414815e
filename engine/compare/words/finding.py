"""The data of a correction, without its words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """What is wrong, where, when and by how much. `wording` words it, and a `Correction` is one with its words."""

    part: str
    """One of `PARTS`; `trunk` for what concerns the whole body."""
    start: float
    end: float
    """Seconds into the take."""
    kind: str
    """shape, height, travel, hold, side, timing, tempo, formation, left_out, order or other_movement."""
    direction: str = ""
    """Which way it is wrong: a key of `wording.SHAPE_DIRECTIONS` for shape, or else such as late, slow or short."""
    side: str = ""
    """For a limb: left, right or both."""
    subject: str = ""
    """For shape: arm, elbow, upper_arm, forearm, leg, knee, thigh, shin, head, body, shoulders or hips."""
    size: float = 0.0
    """Degrees for shape, metres for height, travel and formation, the share slower for tempo, and otherwise seconds."""
    phrase: str = ""
    view: float = 0.0
    """Where it shows best from: degrees round from the take's front, toward the dancer's left."""
    stated_size: float = 0.0
    """The number in the sentence, unrounded and unsigned: degrees, a length, seconds, beats or a share of the speed."""
    in_beats: bool = False
    names: tuple[str, ...] = ()
    """The whole phrases that were left out or out of order, or the standard that another movement is not."""
    standard_span: tuple[float, float] = (0.0, 0.0)
    """The seconds of the standard that it concerns."""
    points: float = 0.0
    """What it cost the score, over all the times that it happened. Timing is charged as a whole, and not here."""
    stored_text: str = ""
    """The English of a version 1 correction, where its fields cannot give the same sentence."""
