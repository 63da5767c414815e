"""Lays a review over what the judge has just found, which gives the final list of things to say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...compare.result import WELL_SEEN, Correction
from ...messages import Message
from ...motion.skeleton import other_side
from .remarks import Pin, Remark, Review

_SLACK = 0.05
"""Seconds by which a moment may lie outside the take, for having been rounded."""


@dataclass(frozen=True)
class Advice(Remark):
    """One correction as the student is to get it."""

    is_found: bool = False
    """The judge finds it in this analysis, so `correction` is fresh. Otherwise it stands on the teacher's word."""
    is_new: bool = False
    """It has come up since the teacher last changed the list."""

    @property
    def cue(self) -> str:
        """What to do: the teacher's words, which are not to be translated, or else the judge's `Message`."""
        return self.words or (self.correction.cue if self.correction else "")

    @property
    def text(self) -> str:
        """What was measured, as a `Message`; empty for what stands on the teacher's word."""
        return self.correction.text if self.correction and self.is_found else ""

    @property
    def caption(self) -> Message:
        """The cue, with anything that was measured beside it. It is always safe to translate."""
        if self.text:
            return Message("{cue}: {measured}", cue=self.cue, measured=self.text)
        return Message("{words}", words=self.cue)


@dataclass(frozen=True)
class Feedback:
    """What there is to say about a take, once the teacher has had the last word."""

    listed: tuple[Advice, ...] = ()
    """The teacher's list, in their order, with what they struck out."""
    pins: tuple[Pin, ...] = ()
    """In order of time."""
    praise: str = ""
    unlisted: tuple[Remark, ...] = ()
    """Remarks that are kept for later: on what the judge does not find now, or on a moment that is trimmed away."""

    @property
    def advice(self) -> tuple[Advice, ...]:
        """The corrections that go home, in order."""
        return tuple(each for each in self.listed if not each.struck)


def apply_review(review: Review, corrections: Sequence[Correction], seconds: float, seen: float = 1.0) -> Feedback:
    """Lay a review over a comparison's corrections, for a take of so many `seconds`, of which a share was `seen`.

    The teacher's order is kept, and whatever they have not seen yet comes last. In a take that was poorly tracked
    it starts struck out, since the fault may be the tracker's.
    """
    fresh = {index: _remark_on(each, review.remarks) for index, each in enumerate(corrections)}
    listed, unlisted = list[Advice](), list[Remark]()
    for at, remark in enumerate(review.remarks):
        found = [corrections[index] for index in fresh if fresh[index] == at]
        if found:
            # A fault of both sides may now be told as two. The teacher's words stand for both, and are said once.
            shown = found[:1] if remark.words else found
            listed += [_advice(Remark.about(each, remark.words, remark.struck), is_found=True) for each in shown]
        elif remark.words and not (remark.struck and remark.correction) and remark.start < seconds and remark.end > 0:
            listed.append(_advice(remark))
        elif remark.words or remark.struck:
            unlisted.append(remark)
    unseen = (Remark.about(corrections[index], struck=seen < WELL_SEEN) for index in fresh if fresh[index] is None)
    listed += [_advice(each, is_found=True, is_new=bool(review.remarks)) for each in unseen]
    pins = (pin for pin in review.pins if -_SLACK <= pin.time <= seconds + _SLACK)
    return Feedback(
        tuple(replace(each, start=max(each.start, 0), end=min(each.end, seconds)) for each in listed),
        tuple(sorted(pins, key=lambda pin: pin.time)),
        review.praise,
        tuple(unlisted),
    )


def _advice(remark: Remark, is_found: bool = False, is_new: bool = False) -> Advice:
    return Advice(**vars(remark), is_found=is_found, is_new=is_new)


def _remark_on(correction: Correction, remarks: Sequence[Remark]) -> int | None:
    """Find the remark that is about the same fault. Among equals, one in which the teacher said something wins."""
    ranks = {
        at: (likeness, each.struck or bool(each.words))
        for at, each in enumerate(remarks)
        if each.correction and (likeness := _likeness(each.correction, correction))
    }
    return max(ranks, key=ranks.__getitem__, default=None)


def _likeness(old: Correction, new: Correction) -> int:
    """Rate how surely two analyses mean the same fault, from 0 for not at all.

    The judge says a fault once however often it happens, at its worst moment. So its time says little, and may jump
    to another repetition. Its words may change too, as a low arm becomes a low forearm or a bent elbow.
    """
    same_limb = new.part in (old.part, other_side(old.part)) and (
        old.side == new.side or "both" in (old.side, new.side)
    )
    if old.kind != new.kind or not same_limb:
        return 0
    if old.kind == "left_out":
        return int(_overlaps(old.standard_span, new.standard_span))
    same_way, same_time = old.direction == new.direction, _overlaps((old.start, old.end), (new.start, new.end))
    if not (same_way or (same_time and old.kind == "shape")):
        return 0
    return 4 * same_way + 2 * ((old.side, old.subject) == (new.side, new.subject)) + same_time


def _overlaps(first: tuple[float, float], second: tuple[float, float]) -> bool:
    """Say whether two spans share at least half of the shorter."""
    shared = min(first[1], second[1]) - max(first[0], second[0])
    return shared >= 0.5 * min(first[1] - first[0], second[1] - second[0])
