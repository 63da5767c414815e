"""Says what to do about a fault, as a teacher would."""

from ...messages import Message
from .finding import Finding
from .wording import sided_words

_BY_KIND = {
    ("timing", "late"): "Move sooner",
    ("timing", "early"): "Wait for it",
    ("timing", "behind"): "Move sooner",
    ("timing", "ahead"): "Wait for the others",
    ("formation", "forward"): "Step back",
    ("formation", "back"): "Come forward",
    ("formation", "left"): "Move to your right",
    ("formation", "right"): "Move to your left",
    ("formation", "gap_in_front"): "Close up to the dancer in front",
    ("formation", "gap_behind"): "Close up to the dancer behind",
    ("formation", "gap_on_left"): "Close up to your left",
    ("formation", "gap_on_right"): "Close up to your right",
    ("formation", "near"): "Leave more room",
    ("tempo", "slow"): "Pick up the pace",
    ("tempo", "fast"): "Slow down",
    ("height", "low"): "Jump higher",
    ("travel", "astray"): "Check which way you travel",
    ("travel", "short"): "Travel further",
    ("travel", "far"): "Stay on your spot",
    ("hold", "short"): "Hold it longer",
    ("side", ""): "Dance it on the other side",
    ("side", "passage"): "Dance it on the other side",
    ("left_out", ""): "Dance all of it",
    ("order", ""): "Check the order",
    ("other_movement", ""): "Check which dance this is",
}
_IDIOMS = {
    ("both", "knee", "straight"): "Sit lower",
    ("both", "leg", "in"): "Feet wider",
    ("both", "leg", "out"): "Feet closer",
    ("", "body", "forward"): "Chest up",
    ("", "body", "back"): "Lean further forward",
    ("", "head", "forward"): "Head up",
}
"""By side, subject and direction."""
_BY_DIRECTION = {
    "straight": "Bend {limb} more",
    "bent": "Straighten {limb}",
    "low": "Lift {limb} higher",
    "high": "Lower {limb}",
    "in": "Take {limb} further out",
    "out": "Bring {limb} in",
    "forward": "Take {limb} further back",
    "back": "Bring {limb} forward",
    "left": "Bring {limb} more to your right",
    "right": "Bring {limb} more to your left",
    "turned_left": "Turn {limb} more to your right",
    "turned_right": "Turn {limb} more to your left",
    "tilted_left": "Tilt {limb} more to your right",
    "tilted_right": "Tilt {limb} more to your left",
    "small": "Move {limb} more fully",
    "large": "Move {limb} less",
    "path": "Check the path of {limb}",
}
_LEADS = {"upper_arm": "elbow", "forearm": "hand", "thigh": "knee", "shin": "foot"}
"""A dancer thinks of moving a bone by its far end."""
_STRAIGHTENS = {"elbow": "arm", "knee": "leg"}


def cue_words(finding: Finding) -> Message:
    """Word the cure for a fault, such as "Straighten the left arm"."""
    if finding.kind != "shape":
        return Message(_BY_KIND[finding.kind, finding.direction])
    if idiom := _IDIOMS.get((finding.side, finding.subject, finding.direction)):
        return Message(idiom)
    subject = (_STRAIGHTENS if finding.direction == "bent" else _LEADS).get(finding.subject, finding.subject)
    limb = sided_words(finding.side, subject)
    return Message(
        _BY_DIRECTION[finding.direction], limb=limb if finding.side == "both" else Message("the {limb}", limb=limb)
    )
