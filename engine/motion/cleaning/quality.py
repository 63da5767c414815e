"""Whether a take is worth keeping."""

from typing import NamedTuple

import numpy as np

from ...messages import Message
from ..series import true_spans, unit
from ..skeleton import JOINT, SIDES
from ..take import FEWEST_ANALYSED_FRAMES, Take
from .measures import midpoint
from .repairs import REPAIRED

_ARM, _LEG = ("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle")
_LIMBS = [[JOINT[f"{side}_{joint}"] for joint in limb] for limb in (_ARM, _LEG) for side in SIDES]
_LIMB_NAMES = (Message("left arm"), Message("right arm"), Message("left leg"), Message("right leg"))
_LOST = "Record it again with the whole body in view: the {limb} is lost for {share:.0%} of the take."
_GUESSED = "Record it again with the whole body in view: the {limb} is only guessed for {share:.0%} of the take."
_NEVER_UPRIGHT = (
    "Check it: the dancer is upside down or lying down throughout. If only the picture is, use Turn or Level."
)
_SLOWEST_USEFUL_FPS = 9.5


class Verdict(NamedTuple):
    """Whether to keep a take, and a message that says why."""

    keep: bool
    text: str


def verdict(take: Take) -> Verdict:
    """Judge a take by its limbs, since every sensor gives them and every analysis reads them."""
    if len(take) < FEWEST_ANALYSED_FRAMES:
        return _reject("Record it again: analysis needs at least {limit} frames.", limit=FEWEST_ANALYSED_FRAMES)
    if take.fps < _SLOWEST_USEFUL_FPS:
        return _reject("Record it again: {fps:.0f} frames a second is too few to follow a dance.", fps=take.fps)
    confidence = take.confidence[:, _LIMBS].min(axis=2)
    lost, guessed = (confidence == 0).mean(axis=0), (confidence <= REPAIRED).mean(axis=0)
    if (absent := (confidence == 0).all(axis=1).mean()) > 0.2:
        return _reject("Record it again, or trim it: the dancer is lost for {share:.0%} of the take.", share=absent)
    for shares, limit, text in ((lost, 0.2, _LOST), (guessed, 0.6, _GUESSED)):
        if shares.max() > limit:
            return _reject(text, limb=_LIMB_NAMES[np.argmax(shares)], share=shares.max())
    if take.one_camera and _is_never_upright(take):
        return _reject(_NEVER_UPRIGHT)
    if gaps := true_spans((confidence == 0).any(axis=1)):
        start, end = (frame / take.fps for frame in max(gaps, key=lambda gap: gap[1] - gap[0]))
        return _keep("Worth keeping, though tracking fails from {start:.1f} to {end:.1f} s.", start=start, end=end)
    return _keep("Worth keeping: the limbs are tracked for {share:.0%} of the take.", share=1 - guessed.mean())


def _is_never_upright(take: Take) -> bool:
    rises = unit(midpoint(take.positions, "shoulder") - midpoint(take.positions, "hip"))[:, 2]
    return bool((rises > 0.6).sum() < 0.1 * np.isfinite(rises).sum())


def _keep(template: str, **values: object) -> Verdict:
    return Verdict(True, Message(template, **values))


def _reject(template: str, **values: object) -> Verdict:
    return Verdict(False, Message(template, **values))
