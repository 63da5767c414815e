"""Says what was measured in a correction. Every result is a `Message`, so that it can be translated."""

from ...messages import Message, comma_list
from .finding import Finding
from .phrase_names import phrase_words

LIMB_SUBJECTS = {"arm": ("elbow", "upper_arm", "forearm"), "leg": ("knee", "thigh", "shin")}
"""What a correction can be about within each limb, besides the whole of it: its hinge, upper bone and lower bone."""
SHAPE_DIRECTIONS = (
    {way: f"too {way}" for way in ("bent", "straight", "low", "high")}
    | {way: f"too far {way}" for way in ("in", "out", "forward", "back", "left", "right")}
    | {f"{how}_{way}": f"{how} too far {way}" for how in ("turned", "tilted") for way in ("left", "right")}
    | {"small": "short of the range", "large": "beyond the range", "path": "off the path"}
)
"""The words for each direction of a fault of shape."""
_OTHER_FAULTS = {
    ("timing", "late"): ("late", "{amount} late"),
    ("timing", "early"): ("early", "{amount} early"),
    ("timing", "behind"): ("behind the team", "{amount} behind the team"),
    ("timing", "ahead"): ("ahead of the team", "{amount} ahead of the team"),
    ("formation", "forward"): ("out of place", "{amount:.1f} m too far forward"),
    ("formation", "back"): ("out of place", "{amount:.1f} m too far back"),
    ("formation", "left"): ("out of place", "{amount:.1f} m too far left"),
    ("formation", "right"): ("out of place", "{amount:.1f} m too far right"),
    **{
        ("formation", f"gap_{where}"): ("gap too wide", "gap {amount:.1f} m too wide")
        for where in ("in_front", "behind", "on_left", "on_right")
    },
    ("formation", "near"): ("too close", "{amount:.1f} m too close to the next dancer"),
    ("tempo", "slow"): ("too slow", "{amount:.0%} too slow throughout"),
    ("tempo", "fast"): ("too fast", "{amount:.0%} too fast throughout"),
    ("height", "low"): ("jump too low", "jump {amount:.0f} cm too low"),
    ("travel", "astray"): ("travelled the wrong way", "travelled the wrong way by {amount:.1f} m"),
    ("travel", "short"): ("travelled too little", "travelled {amount:.1f} m too little"),
    ("travel", "far"): ("travelled too far", "travelled {amount:.1f} m too far"),
    ("hold", "short"): ("hold too short", "hold {amount:.1f} s too short"),
    ("side", ""): ("wrong side", "danced as the mirror image throughout"),
    ("side", "passage"): ("wrong side", "danced as the mirror image"),
    ("left_out", ""): ("left out", "{passage} left out"),
    ("order", ""): ("danced out of order", "{passage} danced out of order"),
    ("other_movement", ""): ("another movement", "this looks like another movement, not {standard}"),
}
"""The fault and the sentence, by a correction's kind and direction."""
_LOSSES = {"timing": "Timing", "height": "Jumps", "travel": "Travel", "hold": "Holds", "side": "Wrong side"}
_LOSSES |= {"left_out": "Passages left out", "order": "Wrong order", "formation": "Place in the team"}
_FRACTIONS = {0.25: "a quarter of a", 0.5: "half a", 0.75: "three quarters of a", 1.0: "a"}


def body_words(name: str, capital: bool = False) -> Message:
    """Word a part or joint, such as `left_knee`."""
    words = name.replace("_", " ")
    return Message(words.capitalize() if capital else words)


def main_losses(lost: dict[str, float]) -> list[tuple[Message, float]]:
    """Name what cost a take over half a point, the dearest first."""
    dearest = sorted((item for item in lost.items() if item[1] > 0.5), key=lambda item: -item[1])
    return [(Message(_LOSSES[key]) if key in _LOSSES else body_words(key, capital=True), v) for key, v in dearest]


def sided_words(side: str, subject: str) -> Message:
    """Word something on the left, the right, both sides or neither."""
    return body_words(
        f"both_{subject}s".replace("foots", "feet") if side == "both" else f"{side}_{subject}" if side else subject
    )


def fault_words(finding: Finding) -> Message:
    """Word a fault without its size, phrase or time, as in "left knee too straight"."""
    if finding.kind != "shape":
        return Message(_OTHER_FAULTS[finding.kind, finding.direction][0])
    return Message("{limb} {wrong_way}", limb=_subject(finding), wrong_way=Message(SHAPE_DIRECTIONS[finding.direction]))


def sentence(finding: Finding) -> Message:
    """Word a fault with its size, phrase and time."""
    kind, amount = finding.kind, finding.stated_size
    if finding.stored_text:
        return Message(finding.stored_text)
    if kind == "shape":
        way = Message(SHAPE_DIRECTIONS[finding.direction])
        return with_time(
            Message("{limb} {degrees:.0f}° {wrong_way}", limb=_subject(finding), degrees=amount, wrong_way=way), finding
        )
    template = _OTHER_FAULTS[kind, finding.direction][1]
    if kind in ("left_out", "order"):
        return Message(template, passage=_passage(finding))
    if kind == "other_movement":
        return Message(template, standard=comma_list(finding.names))
    fault = Message(template, amount=_duration(amount, finding.in_beats) if kind == "timing" else amount)
    return fault if kind == "tempo" or (kind, finding.direction) == ("side", "") else with_time(fault, finding)


def _subject(finding: Finding) -> Message:
    leans = finding.subject == "body" and finding.direction not in ("small", "large", "path")
    return sided_words(finding.side, "body_leaning" if leans else finding.subject)


def with_time(fault: Message, finding: Finding) -> Message:
    """Add a finding's phrase and time to some words."""
    phrase, start, end = phrase_words(finding.phrase), finding.start, finding.end
    if phrase:
        return Message(
            "{fault} in {phrase}, {start:.1f} to {end:.1f} s", fault=fault, phrase=phrase, start=start, end=end
        )
    return Message("{fault}, {start:.1f} to {end:.1f} s", fault=fault, start=start, end=end)


def _duration(amount: float, in_beats: bool) -> Message:
    """Word some beats or seconds, as a simple fraction where one is near."""
    nearest = min(_FRACTIONS, key=lambda fraction: abs(fraction - amount))
    if abs(nearest - amount) < 0.25 * nearest:
        words = f"{_FRACTIONS[nearest]} {'beat' if in_beats else 'second'}"
        return Message(words)
    return Message("{number:.1f} beats" if in_beats else "{number:.1f} seconds", number=amount)


def _passage(finding: Finding) -> str:
    """Word the stretch of the standard that was left out or danced out of order."""
    if finding.names:
        return comma_list(map(phrase_words, finding.names))
    if finding.phrase:
        return Message("part of {phrase}", phrase=phrase_words(finding.phrase))
    start, end = finding.standard_span
    return Message("{start:.1f} to {end:.1f} s of the standard", start=start, end=end)
