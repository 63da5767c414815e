"""Which parts and moments set a dancer apart from a group who danced the same choreography."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..compare.aligning.alignment import align
from ..compare.poses import RATE, Poses, frames_at_rate, poses_of
from ..errors import Refusal
from ..messages import from_json, to_json
from ..motion.segments import SEGMENT, SEGMENTS
from ..motion.series import interpolate_at, interpolate_gaps
from ..motion.skeleton import SIDES
from ..motion.take import Take
from ..progress import Progress, silent, with_progress
from ..storage import Archive, Arrays, Facts
from .deviation import GroupDeviation
from .sentences import describe_habits
from .traits import HAND_TRAITS, TRAITS, measure_traits

MAX_OTHERS = 100
"""A larger group is sampled evenly."""
MAX_MINUTES = 5
_ARCHIVE = Archive("signature", 2)
"""Version 1 holds its sentences as plain English, which loads as it is and cannot be translated."""
_WINDOW_RADIUS = round(0.2 * RATE)
_NOISE = np.array([8.0 if segment.name.endswith("foot") else 2.0 for segment in SEGMENTS])
"""Degrees that a depth sensor cannot tell apart."""
_TRAIT_NOISE = np.array([trait.noise for trait in TRAITS.values()])


@dataclass(frozen=True, eq=False)
class Signature:
    """Where and when one dancer's take differs from a group's, and their habits in words."""

    strength: np.ndarray
    """(take frames, segments): how far the dancer is from the group, in its standard deviations. A usual member is
    at about 1. A forearm shows its hand too. NaN where the segment is untracked, or nobody else danced that moment."""
    sentences: tuple[str, ...]
    """Messages, the clearest habit first."""

    def mean_strengths(self) -> dict[str, float]:
        """Return the mean strength of each segment that has one."""
        known = (
            (segment.name, each[np.isfinite(each)]) for segment, each in zip(SEGMENTS, self.strength.T, strict=True)
        )
        return {name: float(values.mean()) for name, values in known if len(values)}

    def pack(self) -> bytes:
        """Return the signature as the bytes of an archive."""
        return _ARCHIVE.pack({"sentences": list(map(to_json, self.sentences))}, {"strength": self.strength})

    @staticmethod
    def unpack(source: Path | bytes) -> "Signature":
        """Read what `pack` returned, from a file or from bytes."""
        return _ARCHIVE.load(source, _build_signature)


def signature(take: Take, others: Sequence[Take], own: Sequence[Take] = (), progress: Progress = silent) -> Signature:
    """Find what sets a take apart from `others`, which are other dancers' takes of the same choreography.

    `own` are further takes by the same dancer, which tell a habit from a slip.
    """
    if len(others) < 2:
        refusal = Refusal("a signature needs at least two takes by other dancers. Add takes of this dance.")
        raise refusal.about(take.name)
    if take.seconds > 60 * MAX_MINUTES:
        refusal = Refusal("a signature covers up to {limit} minutes. Trim the take to one dance.", limit=MAX_MINUTES)
        raise refusal.about(take.name)
    further = [*own, *others[:: -(-len(others) // MAX_OTHERS)]]
    for each in (take, *further):
        each.require_analysable()
    poses = poses_of(take)
    measured = [_measure(take, poses, np.arange(len(poses), dtype=float))]
    measured += [_measure_aligned(poses, each) for each in with_progress(further, progress, "Aligning take")]
    own_count = 1 + len(own)
    directions, traits = (np.array(values, np.float32) for values in zip(*measured, strict=True))
    by_segment = GroupDeviation(directions[:own_count], directions[own_count:], _NOISE)
    by_trait = GroupDeviation(traits[:own_count], traits[own_count:], _TRAIT_NOISE)

    strength, trait_strength = by_segment.in_windows(_WINDOW_RADIUS)[1], by_trait.in_windows(_WINDOW_RADIUS)[1]
    for side in SIDES:
        hand = trait_strength[:, [list(TRAITS).index(f"{side} {name}") for name in HAND_TRAITS]]
        forearm = SEGMENT[f"{side}_forearm"]
        strength[:, forearm] = np.fmax(strength[:, forearm], np.fmax.reduce(hand, axis=1))
    strength[poses.confidence == 0] = np.nan
    return Signature(interpolate_at(strength, (take.times - take.times[0]) * RATE), describe_habits(by_trait))


def _measure_aligned(reference: Poses, take: Take) -> list[np.ndarray]:
    poses = poses_of(take)
    alignment = align(poses, reference)
    if alignment.mirrored:
        take, poses = take.mirrored(), poses.mirrored()
    return _measure(take, poses, alignment.take_frames(len(reference)))


def _measure(take: Take, poses: Poses, frames: np.ndarray) -> list[np.ndarray]:
    """Return the segments, in about degrees, and the traits at `frames` of the poses. A NaN frame gives NaN."""
    directions = np.where(poses.confidence[..., None] > 0, np.degrees(poses.directions), np.nan)
    traits = interpolate_at(measure_traits(take), frames_at_rate(take))[..., None]
    filled, gaps = interpolate_gaps(frames), np.isnan(frames)[:, None, None]
    return [np.where(gaps, np.nan, interpolate_at(values, filled)) for values in (directions, traits)]


def _build_signature(facts: Facts, arrays: Arrays, version: int) -> Signature:
    if arrays["strength"].shape[1:] != (len(SEGMENTS),):
        raise ValueError("A signature has a strength for each segment.")
    return Signature(arrays["strength"], tuple(map(from_json, facts["sentences"])))
