"""The orders in which sensors and pose estimators list their joints, for files that do not name them."""


def _sided(words: str, sides: str = "left right") -> str:
    """List one side's joints, then the other's."""
    return " ".join(word if word == "-" else f"{side}_{word}" for side in sides.split() for word in words.split())


def _paired(words: str, sides: str = "left right") -> str:
    """List each joint on both sides before the next."""
    return " ".join(_sided(word, sides) for word in words.split())


def _unused(count: int) -> str:
    return " ".join("-" * count)


_RIGHT_FIRST = "right left"
_ARM, _LEG = "shoulder elbow wrist", "hip knee ankle"
_KINECT_LIMBS = f"{_sided(f'{_ARM} hand')} {_sided(f'{_LEG} foot')}"
_KINECT_V2 = f"pelvis spine neck head {_KINECT_LIMBS} spine_shoulder"
_AZURE = (
    f"pelvis spine_navel spine_chest neck {_sided(f'collar {_ARM} hand hand_tip thumb')} "
    f"{_sided(f'{_LEG} foot')} head nose {_sided('eye ear')}"
)
_NUITRACK = f"head neck torso waist {_sided(f'collar {_ARM} hand hand_tip')} {_sided(f'{_LEG} foot')}"
_COCO = f"nose {_paired(f'eye ear {_ARM} {_LEG}')}"
_OPENPOSE_ARMS, _OPENPOSE_LEGS = f"neck {_sided(_ARM, _RIGHT_FIRST)}", _sided(_LEG, _RIGHT_FIRST)
_OPENPOSE_FACE, _OPENPOSE_FEET = _paired("eye ear", _RIGHT_FIRST), _sided("toe small_toe heel")
_SMPL = (
    f"pelvis {_paired('hip')} - {_paired('knee')} spine {_paired('ankle')} - {_paired('foot')} neck "
    f"{_paired('collar')} head {_paired(_ARM)}"
)
_HALPE = f"{_COCO} head_top neck pelvis {_paired('toe small_toe heel')}"
_MEDIAPIPE = f"nose - left_eye - - right_eye - {_paired('ear')} - - " + _paired(
    f"{_ARM} pinky index thumb {_LEG} heel toe"
)
_FACE_AND_HANDS = f"{_unused(68)} " + _sided("- - - - thumb - - - - hand - - hand_tip - - - - - - - -")
_SMPL_FINGERS = _sided(f"- - - hand {_unused(9)} thumb -")
_SMPL_SURFACE = f"nose {_OPENPOSE_FACE} {_OPENPOSE_FEET} {_sided('- - hand_tip - -')}"

_ORDERS = {
    "kinect-v2": f"{_KINECT_V2} {_sided('hand_tip thumb')}",
    "kinect-v2-21": _KINECT_V2,
    "kinect-v1": f"pelvis spine shoulder_center head {_KINECT_LIMBS}",
    "kinect-v1-16": f"pelvis spine shoulder_center head {_sided(_ARM)} {_sided(_LEG)}",
    "kinect-v1-head-first": f"head shoulder_center spine pelvis {_KINECT_LIMBS}",
    "azure": _AZURE,
    "azure-26": f"pelvis spine_navel spine_chest neck {_sided(f'collar {_ARM}')} {_sided(f'{_LEG} foot')} "
    f"head nose {_sided('eye ear')}",
    "azure-unity": f"pelvis spine_navel spine_chest neck head {_sided(f'collar {_ARM} hand')} "
    f"{_sided(f'{_LEG} foot')} nose {_sided('eye ear')} {_sided('hand_tip thumb')}",
    "nite": f"head neck {_paired(_ARM)} torso {_paired(_LEG)}",
    "openni": f"head neck torso {_sided(_ARM)} {_sided(_LEG)}",
    "openni-ends-last": f"head neck torso {_sided('shoulder elbow')} {_sided('hip knee')} {_paired('wrist ankle')}",
    "nuitrack": f"- {_NUITRACK}",
    "nuitrack-24": _NUITRACK,
    "nuitrack-20": f"head neck torso waist {_sided(f'collar {_ARM} hand')} {_sided(_LEG)}",
    "openpose-25": f"nose {_OPENPOSE_ARMS} pelvis {_OPENPOSE_LEGS} {_OPENPOSE_FACE} {_OPENPOSE_FEET}",
    "openpose-25b": f"{_COCO} neck head_top {_OPENPOSE_FEET}",
    "openpose-18": f"nose {_OPENPOSE_ARMS} {_OPENPOSE_LEGS} {_OPENPOSE_FACE}",
    "openpose-15": f"head_top {_OPENPOSE_ARMS} {_OPENPOSE_LEGS} torso",
    "coco": _COCO,
    "coco-wholebody": f"{_COCO} {_OPENPOSE_FEET} {_FACE_AND_HANDS}",
    "halpe": _HALPE,
    "halpe-136": f"{_HALPE} {_FACE_AND_HANDS}",
    "mediapipe": _MEDIAPIPE,
    "freemocap": f"{_MEDIAPIPE} {_unused(2 * 21 + 468)}",
    "freemocap-553": f"{_MEDIAPIPE} {_unused(2 * 21 + 478)}",
    "mpii": f"{_sided('ankle knee hip', 'right')} {_sided(_LEG, 'left')} pelvis chest neck head_top "
    f"{_sided('wrist elbow shoulder', 'right')} {_sided(_ARM, 'left')}",
    "human36m": f"pelvis {_OPENPOSE_LEGS} spine chest neck head {_sided(_ARM)}",
    "human36m-16": f"pelvis {_OPENPOSE_LEGS} spine chest head {_sided(_ARM)}",
    "human36m-32": f"pelvis {_sided(f'{_LEG} foot -', _RIGHT_FIRST)} - spine chest neck head "
    + _sided(f"- {_ARM} - - - -"),
    "zed-34": f"{_AZURE} {_paired('heel')}",
    "zed-38": "pelvis - spine - neck nose "
    + _paired(f"eye ear collar {_ARM} {_LEG} toe small_toe heel thumb index hand_tip pinky"),
    "smpl": f"{_SMPL} {_paired('hand')}",
    "smpl-22": _SMPL,
    "smpl-45": f"{_SMPL} {_paired('hand')} {_SMPL_SURFACE}",
    "smplh": f"{_SMPL} {_SMPL_FINGERS}",
    "smplx": f"{_SMPL} - - - {_SMPL_FINGERS}",
    "smplx-127": f"{_SMPL} - - - {_SMPL_FINGERS} {_SMPL_SURFACE} {_unused(51)}",
}
JOINT_ORDERS = {key: tuple(names.split()) for key, names in _ORDERS.items()}
"""A dash stands for a point that has no use here."""


def parse_joint_order(joint_order: str) -> tuple[str, ...]:
    """Return the joint names of a key of `JOINT_ORDERS`, or of a list with commas."""
    return JOINT_ORDERS.get(joint_order) or tuple(name.strip() for name in joint_order.split(","))
