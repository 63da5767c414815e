"""Puts a correction into a dancer's words. Every result is a `Message`, so that it can be translated."""

from typing import Any

from ..messages import Message, comma_list
from .finding import Finding

LIMB_SUBJECTS = {"arm": ("elbow", "upper_arm", "forearm"), "leg": ("knee", "thigh", "shin")}
"""What a correction can be about within each limb, besides the whole of it: its hinge, upper bone and lower bone."""
SHAPE_DIRECTIONS = (
    {way: f"too {way}" for way in ("bent", "straight", "low", "high")}
    | {way: f"too far {way}" for way in ("in", "out", "forward", "back", "left", "right")}
    | {f"{how}_{way}": f"{how} too far {way}" for how in ("turned", "tilted") for way in ("left", "right")}
)
"""The words for each direction of a fault of shape."""
_OTHER_FAULTS = {
    "late": ("late", "{amount} late"),
    "early": ("early", "{amount} early"),
    "slow": ("too slow", "{amount:.0%} too slow throughout"),
    "fast": ("too fast", "{amount:.0%} too fast throughout"),
    "left_out": ("left out", "{passage} left out"),
    "order": ("danced out of order", "{passage} danced out of order"),
    "other_movement": ("another movement", "this looks like another movement, not {standard}"),
}
"""The fault and the sentence, by a correction's direction, or by its kind where it has none."""
_FRACTIONS = {0.25: "a quarter of a", 0.5: "half a", 0.75: "three quarters of a", 1.0: "a"}


def body_words(name: str, capital: bool = False) -> Message:
    """Word a part or joint, such as `left_knee`."""
    return _opening(name.replace("_", " "), capital)


def fault_words(finding: Finding) -> Message:
    """Word a fault without its size, phrase or time, as in "left knee too straight"."""
    if finding.kind != "shape":
        return Message(_OTHER_FAULTS[finding.direction or finding.kind][0])
    wrong_way = Message(SHAPE_DIRECTIONS[finding.direction])
    return Message("{limb} {wrong_way}", limb=_subject(finding, False), wrong_way=wrong_way)


def sentence(finding: Finding, capital: bool) -> Message:
    """Word a whole correction. A user's own name for a phrase is never given a `capital`."""
    kind, amount = finding.kind, finding.stated_size
    if finding.stored_text:
        return _opening(finding.stored_text, capital and kind not in ("left_out", "order"))
    if kind == "shape":
        limb, way = _subject(finding, capital), Message(SHAPE_DIRECTIONS[finding.direction])
        fault = Message("{limb} {degrees:.0f}° {wrong_way}", limb=limb, degrees=amount, wrong_way=way)
        return _with_time(fault, finding)
    template = _OTHER_FAULTS[finding.direction or kind][1]
    if kind == "timing":
        return _with_time(Message(template, amount=_duration(amount, finding.in_beats, capital)), finding)
    if kind == "tempo":
        return Message(template, amount=amount)
    if kind == "other_movement":
        return _opening(template, capital, standard=comma_list(finding.names))
    return Message(template, passage=_passage(finding, capital))


def _opening(template: str, capital: bool, **values: Any) -> Message:
    """Make the words that open a sentence. The catalogues hold each of these with and without its capital."""
    template = template[0].upper() + template[1:] if capital else template
    return Message(template, **values)


def _subject(finding: Finding, capital: bool) -> Message:
    side, subject = finding.side, "body_leaning" if finding.subject == "body" else finding.subject
    return body_words(f"both_{subject}s" if side == "both" else f"{side}_{subject}" if side else subject, capital)


def _with_time(fault: Message, finding: Finding) -> Message:
    phrase, start, end = finding.phrase, finding.start, finding.end
    if phrase:
        return Message(
            "{fault} in {phrase}, {start:.1f} to {end:.1f} s", fault=fault, phrase=phrase, start=start, end=end
        )
    return Message("{fault}, {start:.1f} to {end:.1f} s", fault=fault, start=start, end=end)


def _duration(amount: float, in_beats: bool, capital: bool) -> Message:
    """Word some beats or seconds, as a simple fraction where one is near."""
    nearest = min(_FRACTIONS, key=lambda fraction: abs(fraction - amount))
    if abs(nearest - amount) < 0.25 * nearest:
        return _opening(f"{_FRACTIONS[nearest]} {'beat' if in_beats else 'second'}", capital)
    return Message("{number:.1f} beats" if in_beats else "{number:.1f} seconds", number=amount)


def _passage(finding: Finding, capital: bool) -> str:
    """Word the stretch of the standard that was left out or danced out of order."""
    if finding.names:
        return comma_list(finding.names)
    if finding.phrase:
        return _opening("part of {phrase}", capital, phrase=finding.phrase)
    start, end = finding.standard_span
    return Message("{start:.1f} to {end:.1f} s of the standard", start=start, end=end)
