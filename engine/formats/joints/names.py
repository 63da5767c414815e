"""The many spellings of joint names, reduced to one word for each point on the body."""

import re
from functools import lru_cache

from ...motion.skeleton import SIDES

_MIDDLE = {
    "pelvis": "hip hips hipcenter hipcentre hipcentro centerhip centrehip midhip hipmid chip spinebase basespine waist",
    "spine": "spinemid midspine spinemiddle spinecenter torso spinenavel spinenaval navalspine abdomen",
    "upper_spine": "spine1 spine01 spine002",
    "spine_chest": "chestspine",
    "chest": "thorax upperchest",
    "spine_shoulder": "shoulderspine shouldercenter shouldercentre centershoulder shouldermid midshoulder",
    "neck": "neck01 spine004",
    "head": "spine006",
    "head_top": "tophead headend headtopend headnub",
    "nose": "",
}
"""Each point on the body's midline, and its other spellings."""
_SIDED = {
    "collar": "clavicle",
    "upper_arm": "arm uparm shldr humerus shldrbend",
    "elbow": "forearm lowerarm lowarm radius forearmbend",
    "hand": "palm",
    "knuckle": "mid1 handmiddle1 middle01 fmiddle01 middleproximal finger2 handindex1 handend",
    "hand_tip": "fingertip tiphand",
    "thumb": "thumb2 handthumb2 thumb02 handthumb",
    "thigh": "upleg upperleg femur thighbend",
    "knee": "leg shin lowerleg lowleg calf tibia",
    "toe": "toes toebase bigtoe footindex ball toe0",
}
"""The same for the points that each side has."""
_SPELLED_ONE_WAY = ("shoulder", "wrist", "index", "pinky", "hip", "ankle", "foot", "foot_end", "heel", "eye", "ear")
_SIDED |= dict.fromkeys(_SPELLED_ONE_WAY, "")


def compact_name(name: str) -> str:
    """Return a name in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]+", "", name.lower())


def split_words(name: str) -> list[str]:
    """Split a name at punctuation, capitals and digits, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


_POINTS = {compact_name(word): point for point, more in _MIDDLE.items() for word in (point, *more.split())} | {
    compact_name(spelling): f"{side}_{point}"
    for point, more in _SIDED.items()
    for word in (point, *more.split())
    for side in SIDES
    for spelling in (side + word, word + side, side[0] + word, word + side[0])
}
_FILLER = re.compile(r"^(?:jointtype|joints?)|joint$")
_NO_PREFIX = {"left", "right", "l", "r", "to", *_POINTS}


def point_from_words(parts: list[str]) -> str | None:
    """Return the point that these words name, with nothing left over."""
    return _POINTS.get(_FILLER.sub("", "".join(parts)))


@lru_cache(maxsize=4096)
def point_from_name(name: str) -> str | None:
    """Return the point at the end of a name: "left_knee" for KneeLeft, l_knee or mixamorig:LeftLeg."""
    parts = split_words(name[:200])
    for start, part in enumerate(parts):
        if (point := point_from_words(parts[start:])) or part in _NO_PREFIX:
            return point
    return None
