"""Which parts and moments set a dancer apart from a group who danced the same choreography."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..compare.alignment import align
from ..compare.poses import RATE, Poses, frames_at_rate, poses_of
from ..errors import Refusal
from ..motion.segments import SEGMENT, SEGMENTS
from ..motion.series import interpolate_at, interpolate_gaps
from ..motion.skeleton import SIDES
from ..motion.take import Take
from ..progress import Progress, silent, with_progress
from ..storage import Archive, Arrays, Facts
from .departure import Departure
from .sentences import describe_habits
from .traits import HAND_TRAITS, TRAITS, measure_traits

MOST_OTHERS = 100
"""A larger group is sampled evenly."""
LONGEST_MINUTES = 5
_ARCHIVE = Archive("signature", 1)
_MOMENT = round(0.2 * RATE)
_NOISE = np.array([8.0 if segment.name.endswith("foot") else 2.0 for segment in SEGMENTS])
"""Degrees that a depth sensor cannot tell apart."""


@dataclass(frozen=True, eq=False)
class Signature:
    strength: np.ndarray
    """(take frames, segments): how far the dancer is from the group, in its standard deviations. A usual member is
    at about 1. A forearm shows its hand too. NaN where the segment is untracked, or nobody else danced that moment."""
    sentences: tuple[str, ...]
    """The clearest habit first."""

    def pack(self) -> bytes:
        return _ARCHIVE.pack({"sentences": self.sentences}, {"strength": self.strength})

    @staticmethod
    def unpack(source: Path | bytes) -> "Signature":
        return _ARCHIVE.load(source, _built)


def signature(take: Take, others: Sequence[Take], own: Sequence[Take] = (), progress: Progress = silent) -> Signature:
    """`own` are further takes by the same dancer, which tell a habit from a slip."""
    if len(others) < 2:
        raise Refusal(f"{take.name}: a signature needs at least two takes by other dancers. Add takes of this dance.")
    if take.seconds > 60 * LONGEST_MINUTES:
        raise Refusal(f"{take.name}: a signature covers up to {LONGEST_MINUTES} minutes. Trim the take to one dance.")
    further = [*own, *others[:: -(-len(others) // MOST_OTHERS)]]
    for each in (take, *further):
        each.require_analysable()
    poses = poses_of(take)
    measured = [_measured(take, poses, np.arange(len(poses), dtype=float))]
    measured += [_in_time_with(poses, each) for each in with_progress(further, progress, "Aligning take")]
    mine = 1 + len(own)
    directions, traits = (np.array(values, np.float32) for values in zip(*measured, strict=True))
    of_segments = Departure(directions[:mine], directions[mine:], _NOISE)
    of_traits = Departure(traits[:mine], traits[mine:], np.array([trait.noise for trait in TRAITS.values()]))

    strength, trait_strength = of_segments.around(_MOMENT)[1], of_traits.around(_MOMENT)[1]
    for side in SIDES:
        hand = trait_strength[:, [list(TRAITS).index(f"{side} {name}") for name in HAND_TRAITS]]
        forearm = SEGMENT[f"{side}_forearm"]
        strength[:, forearm] = np.fmax(strength[:, forearm], np.fmax.reduce(hand, axis=1))
    strength[poses.confidence == 0] = np.nan
    return Signature(interpolate_at(strength, (take.times - take.times[0]) * RATE), describe_habits(of_traits))


def _in_time_with(leader: Poses, take: Take) -> tuple[np.ndarray, np.ndarray]:
    poses = poses_of(take)
    alignment = align(poses, leader)
    if alignment.mirrored:
        take, poses = take.mirrored(), poses.mirrored()
    return _measured(take, poses, alignment.first_frames(len(leader)))


def _measured(take: Take, poses: Poses, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At `frames` of the poses, which are NaN where none fits: the segments, in about degrees, and the traits."""
    directions = np.where(poses.confidence[..., None] > 0, np.degrees(poses.directions), np.nan)
    traits = interpolate_at(measure_traits(take), frames_at_rate(take))[..., None]
    places, gaps = interpolate_gaps(frames), 0 * frames[:, None, None]
    return interpolate_at(directions, places) + gaps, interpolate_at(traits, places) + gaps


def _built(facts: Facts, arrays: Arrays, version: int) -> Signature:
    if arrays["strength"].shape[1:] != (len(SEGMENTS),):
        raise ValueError("A signature has a strength for each segment.")
    return Signature(arrays["strength"], tuple(facts["sentences"]))
