"""Whether a take is worth keeping."""

from typing import NamedTuple

import numpy as np

from ..series import true_spans
from ..skeleton import JOINT, SIDES
from ..take import FEWEST_ANALYSED_FRAMES, Take
from .repairs import REPAIRED

_LIMBS = {
    f"{side} {limb}": [JOINT[f"{side}_{joint}"] for joint in joints]
    for limb, joints in (("arm", ("shoulder", "elbow", "wrist")), ("leg", ("hip", "knee", "ankle")))
    for side in SIDES
}
_SLOWEST_USEFUL_FPS = 9.5


class Verdict(NamedTuple):
    keep: bool
    text: str


def verdict(take: Take) -> Verdict:
    """Judged by the limbs, since every sensor gives them and every analysis reads them."""
    if take.flat:
        return Verdict(True, "Keep it for viewing only: it is flat (2D), and analysis needs 3D.")
    if len(take) < FEWEST_ANALYSED_FRAMES:
        return Verdict(False, f"Record it again: analysis needs at least {FEWEST_ANALYSED_FRAMES} frames.")
    if take.fps < _SLOWEST_USEFUL_FPS:
        return Verdict(False, f"Record it again: {take.fps:.0f} frames a second is too few to follow a dance.")
    confidence = take.confidence[:, list(_LIMBS.values())].min(axis=2)
    lost, unsure = (confidence == 0).mean(axis=0), (confidence <= REPAIRED).mean(axis=0)
    absent = (confidence == 0).all(axis=1)
    if absent.mean() > 0.2:
        return Verdict(False, f"Record it again, or trim it: the dancer is lost for {absent.mean():.0%} of the take.")
    for shares, limit, fault in ((lost, 0.2, "is lost"), (unsure, 0.6, "is only guessed")):
        if shares.max() > limit:
            limb = list(_LIMBS)[np.argmax(shares)]
            return Verdict(
                False,
                f"Record it again with the whole body in view: the {limb} {fault} for {shares.max():.0%} of the take.",
            )
    if gaps := true_spans((confidence == 0).any(axis=1)):
        start, end = max(gaps, key=lambda gap: gap[1] - gap[0])
        return Verdict(
            True, f"Worth keeping, though tracking fails from {start / take.fps:.1f} to {end / take.fps:.1f} s."
        )
    return Verdict(True, f"Worth keeping: the limbs are tracked for {1 - unsure.mean():.0%} of the take.")
