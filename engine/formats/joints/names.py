"""The many spellings of joint names, reduced to one word for each point on the body."""

import re
import unicodedata
from functools import lru_cache

from ...motion.skeleton import SIDES

_MIDDLE = {
    "pelvis": "hip hips hipcenter hipcentre hipcentro centerhip centrehip midhip hipmid chip spinebase basespine waist",
    "spine": "spinemid midspine spinemiddle spinecenter torso spinenavel spinenaval navalspine abdomen",
    "spine_1": "spine01",
    "spine_chest": "chestspine",
    "chest": "thorax",
    "upper_chest": "",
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
    "hand_tip": "fingertip tiphand handmiddle4",
    "thumb": "thumb2 handthumb2 thumb02 handthumb handthumb4",
    "thigh": "upleg upperleg femur thighbend",
    "knee": "leg shin lowerleg lowleg calf tibia",
    "toe": "toes toebase bigtoe footindex ball toe0",
}
"""The same for the points that each side has."""
_SPELLED_ONE_WAY = ("shoulder", "wrist", "index", "pinky", "hip", "ankle", "foot", "foot_end", "heel", "eye", "ear")
_SIDED |= dict.fromkeys(_SPELLED_ONE_WAY, "")

_RIG_MIDDLE = {f"spine_{link}": f"spine0{link} torso{link} chest{link}" for link in range(1, 8)}
_RIG_MIDDLE |= {"spine_1": "spine001 torso1 chest1", "spine_2": "spine02 spine002 torso2 chest2"}
_RIG_MIDDLE |= {"spine_3": "spine03 spine003 torso3 chest3", "spine": "t12", "neck": "neck1", "face": ""}
_RIG_SIDED = {"knuckle": "middle1 fingers", "thumb": "thumbdistal", "elbow_end": "", "knee_end": ""}
"""Spellings that count only as a whole name. Inside a heading, a number after a joint tells bodies apart."""
_ENDS = {"head": "head_top", "neck": "face", "elbow": "elbow_end", "knee": "knee_end"}
_ENDS |= {"wrist": "knuckle", "hand": "knuckle", "ankle": "foot_end", "foot": "foot_end"}
"""The point at the far end of the bone that starts at each point, as a BVH End Site gives it."""
_MMD = {"上半身": "spine", "上半身2": "spine_2", "首": "neck", "頭": "head", "腕": "upper_arm", "ひじ": "elbow"}
_MMD |= {"手首": "wrist", "中指1": "knuckle", "親指2": "thumb", "足": "thigh", "ひざ": "knee", "足首": "ankle"}
_MMD |= {"つま先": "toe"}


def compact_name(name: str) -> str:
    """Return a name in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]+", "", name.lower())


def split_words(name: str) -> list[str]:
    """Split a name at punctuation, capitals and digits, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def spellings(middle: dict[str, str], sided: dict[str, str]) -> dict[str, str]:
    """Map every compact spelling to its point. A sided one has left, right, l or r before or after it."""
    return {compact_name(word): point for point, more in middle.items() for word in (point, *more.split())} | {
        compact_name(spelling): f"{side}_{point}"
        for point, more in sided.items()
        for word in (point, *more.split())
        for side in SIDES
        for spelling in (side + word, word + side, side[0] + word, word + side[0])
    }


_POINTS = spellings(_MIDDLE, _SIDED)
_WHOLE_NAMES = spellings(_RIG_MIDDLE, _RIG_SIDED) | _POINTS
_FILLER = re.compile(r"^(?:jointtype|joints?)|joint$")
_NO_PREFIX = {"left", "right", "l", "r", "to", *_POINTS}


def point_from_words(parts: list[str]) -> str | None:
    """Return the point that these words of a heading name, with nothing left over."""
    return _POINTS.get(_FILLER.sub("", "".join(parts)))


def point_from_name(name: str) -> str | None:
    """Return the point at the end of a name: "left_knee" for KneeLeft, l_knee or mixamorig:LeftLeg."""
    return split_name(name)[1]


@lru_cache(maxsize=4096)
def split_name(name: str) -> tuple[str, str | None]:
    """Split a name into its prefix, such as "def" or "mixamorig", and the point that the rest names."""
    if not name.isascii() and (point := _mmd_point(name[:200])):
        return "", point
    parts = split_words(name[:200])
    is_end = parts[-1:] == ["end"]
    for start, part in enumerate(parts):
        point = _WHOLE_NAMES.get(_FILLER.sub("", "".join(parts[start:])))
        if is_end and not point and (bone := point_from_words(parts[start:-1])):
            side, _, rest = bone.partition("_")
            point = f"{side}_{_ENDS[rest]}" if side in SIDES and rest in _ENDS else _ENDS.get(bone)
        if point or part in _NO_PREFIX:
            # VRM marks the midline's bones with a C where the others have their side.
            return " ".join(parts[:start]).removesuffix(" c"), point
    return "", None


def _mmd_point(name: str) -> str | None:
    """Read MikuMikuDance's names, whose side is 左 or 右 before them, or .L or .R after them once in Blender."""
    found = re.fullmatch(r"([左右]?)(.+?)(?:[._]([LR]))?", unicodedata.normalize("NFKC", name), re.DOTALL)
    if not found or not (point := _MMD.get(found[2])):
        return None
    side = {"左": "left", "L": "left", "右": "right", "R": "right"}.get(found[1] or found[3], "")
    return _WHOLE_NAMES.get(compact_name(side + point))
