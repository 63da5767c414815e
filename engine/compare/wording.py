"""Names a fault as a dancer would: which joint or limb, which way, and by how much."""

from typing import NamedTuple

import numpy as np

from ..motion.segments import SEGMENT
from ..motion.series import cross, degrees_between, length, unit
from .angles import HINGES
from .template import Beat

_LIMB_WORDS = {"arm": ("elbow", "upper arm", "forearm"), "leg": ("knee", "thigh", "shin")}
_FRACTIONS = {0.25: "a quarter of a {}", 0.5: "half a {}", 0.75: "three quarters of a {}", 1.0: "a {}"}
_PLAINER = 1.2
"""A bend or a whole limb is easier to act on than one bone, so it wins a close call."""


class Misplacement(NamedTuple):
    subject: str
    """Such as "left knee"."""
    way: str
    """Such as "too straight"."""
    degrees: float
    axis: np.ndarray
    """What it turns about, in the dancer's own frame: the best direction to look along."""


def misplacement(part: str, mine: np.ndarray, theirs: np.ndarray) -> Misplacement:
    """The plainest account of how `part` differs over some frames of (frames, segments, 3) directions."""
    if part in HINGES:
        candidates = _of_limb(part, mine, theirs)
    else:
        segment = SEGMENT["head" if part == "head" else "torso"]
        subject, sideways = "head" if part == "head" else "body leaning", ("too far right", "too far left")
        ways = (sideways, ("too far forward", "too far back"))
        candidates = [(_PLAINER, _displacement(subject, mine[:, segment], theirs[:, segment], ways))]
    if part == "trunk":
        ways_of_line = (
            ("turned too far right", "turned too far left"),
            ("tilted too far left", "tilted too far right"),
        )
        for line in ("shoulders", "hips"):
            a, b = mine[:, SEGMENT[line]], theirs[:, SEGMENT[line]]
            candidates.append((1.0, _displacement(line, a, b, ways_of_line, first_axis=1)))
    return max(candidates, key=lambda candidate: candidate[0] * candidate[1].degrees)[1]


def _of_limb(part: str, mine: np.ndarray, theirs: np.ndarray) -> list[tuple[float, Misplacement]]:
    side, limb = part.split("_")
    (upper, lower), (hinge, *bones) = HINGES[part], _LIMB_WORDS[limb]
    across = ("too far in", "too far out") if side == "left" else ("too far out", "too far in")
    ways = (across, ("too far forward", "too far back"), ("too low", "too high"))
    bends = [degrees_between(each[:, upper], each[:, lower]) for each in (mine, theirs)]
    bend = float(np.median(bends[0] - bends[1]))
    axis = (cross(mine[:, upper], mine[:, lower]) + cross(theirs[:, upper], theirs[:, lower])).mean(axis=0)
    # When only the upper bone is out of place the joint bends differently too, but bending it is not the cure.
    upper_off, lower_off = (np.median(degrees_between(mine[:, each], theirs[:, each])) for each in (upper, lower))
    cure = _PLAINER if lower_off > 0.5 * upper_off else 1 / _PLAINER
    whole = [unit(each[:, upper] + each[:, lower]) for each in (mine, theirs)]
    return [
        (cure, Misplacement(f"{side} {hinge}", "too bent" if bend > 0 else "too straight", abs(bend), axis)),
        (_PLAINER, _displacement(f"{side} {limb}", whole[0], whole[1], ways)),
        *(
            (1.0, _displacement(f"{side} {bone}", mine[:, segment], theirs[:, segment], ways))
            for bone, segment in zip(bones, (upper, lower), strict=True)
        ),
    ]


def _displacement(
    subject: str, mine: np.ndarray, theirs: np.ndarray, ways: tuple[tuple[str, str], ...], first_axis: int = 0
) -> Misplacement:
    """`ways` words a step down and up each of the axes X, Y and Z, from `first_axis` on."""
    step = (mine - theirs).mean(axis=0)[first_axis : first_axis + len(ways)]
    if len(ways) == 3 and length(mine[:, :2] + theirs[:, :2]).mean() > 1:
        step = step * (1, 1, 1.5)  # A limb held well out is corrected by its height first.
    axis = int(np.abs(step).argmax())
    degrees = float(np.median(degrees_between(mine, theirs)))
    return Misplacement(subject, ways[axis][int(step[axis] > 0)], degrees, cross(theirs, mine).mean(axis=0))


def duration(seconds: float, beat: Beat | None) -> str:
    """In beats where there is a tempo, and as a simple fraction where one is near."""
    amount, name = (seconds * beat.tempo / 60, "beat") if beat else (seconds, "second")
    nearest = min(_FRACTIONS, key=lambda fraction: abs(fraction - amount))
    return _FRACTIONS[nearest].format(name) if abs(nearest - amount) < 0.25 * nearest else f"{amount:.1f} {name}s"
