import re
from dataclasses import replace

import numpy as np
import pytest
from layouts import LAYOUTS
from recorders import dance, pose_error, saved

from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import ReadOptions, load_take
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.motion.series import unit
from choreoscope.engine.motion.skeleton import JOINT

RIGS = {
    "mixamo": ("Hips Spine Neck Head", "mixamorig:{side}{bone}", "Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase"),
    "rigify": (
        "spine spine.002 spine.004 spine.006",
        "{bone}.{s}",
        "shoulder upper_arm forearm hand thigh shin foot toe",
    ),
    "daz": ("hip abdomen neck head", "{s}{bone}", "Collar Shldr ForeArm Hand Thigh Shin Foot Toe"),
    "biped": ("Pelvis Spine Neck Head", "Bip01 {s} {bone}", "Clavicle UpperArm Forearm Hand Thigh Calf Foot Toe0"),
}


def rig(middle, pattern, limbs):
    """A T-pose in odd units. In the second frame the left forearm is turned about Z and then Y, to point forward."""

    def chain(bones, offsets, inner=""):
        for bone, offset in reversed(list(zip(bones, offsets, strict=True))):
            inner = inner or "End Site\n{\nOFFSET 0 0 0\n}\n"
            inner = f"JOINT {bone}\n{{\nOFFSET {offset}\nCHANNELS 2 Zrotation Yrotation\n{inner}}}\n"
        return inner

    arms, legs = "", ""
    for side, x in (("Left", ""), ("Right", "-")):
        bones = middle.split() + [pattern.format(side=side, s=side[0], bone=bone) for bone in limbs.split()]
        arms += chain(bones[4:8], [f"{x}0.4 2.2 0", f"{x}1.4 0 0", f"{x}2.8 0 0", f"{x}2.5 0 0"])
        legs += chain(bones[8:], [f"{x}0.9 -0.2 0", "0 -4.2 0", "0 -4 0", "0 -0.5 1.3"])
    trunk = chain(bones[1:2], ["0 2.5 0"], arms + chain(bones[2:4], ["0 2.6 0", "0 1.6 0"]))
    turns = np.zeros((2, 3 + 2 * 19))
    turns[1, 3 + 2 * 3 :][:2] = 90, -90
    motion = "\n".join(" ".join(map(str, row)) for row in turns)
    root = f"ROOT {bones[0]}\n{{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n{trunk}{legs}}}"
    return f"HIERARCHY\n{root}\nMOTION\nFrames: 2\nFrame Time: 0.02\n{motion}\n"


@pytest.mark.parametrize("scheme", RIGS)
def test_a_rig_names_a_joint_by_the_bone_that_starts_there(scheme, tmp_path):
    take = load_take(saved(tmp_path, rig(*RIGS[scheme]), "take.bvh"))
    at = {name: take.positions[:, index] for name, index in JOINT.items()}
    assert take.fps == pytest.approx(50)
    np.testing.assert_allclose(at["left_elbow"][0] - at["left_shoulder"][0], (0.28, 0, 0), atol=0.02)
    np.testing.assert_allclose(unit(at["left_wrist"] - at["left_elbow"]), [(1, 0, 0), (0, -1, 0)], atol=0.02)
    np.testing.assert_allclose(at["right_foot"][0] - at["right_ankle"][0], (0, -0.13, -0.05), atol=0.01)


def test_end_sites_finish_limbs_that_have_no_hand_or_foot(tmp_path):
    middle, pattern, _ = RIGS["rigify"]
    text = rig(middle, pattern, "shoulder upper_arm forearm tip thigh shin sole nail")
    text = re.sub(r"JOINT (?:tip|sole)\.[LR]\n\{\n(OFFSET .*\n)", r"End Site\n{\n\1}\n\g<0>", text)
    take, whole = (load_take(saved(tmp_path, each, "take.bvh")) for each in (text, rig(*RIGS["rigify"])))
    assert {"left_wrist", "right_ankle"} <= set(take.joints)
    assert pose_error(take, whole) < 0.001


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:300], lambda text: text.replace("}\n", "", 1), lambda text: text.replace(" Zrotation", "", 1)],
)
def test_a_damaged_skeleton_is_refused(damage, tmp_path):
    with pytest.raises(Refusal, match="BVH skeleton"):
        load_take(saved(tmp_path, damage(rig(*RIGS["daz"])), "take.bvh"))


@pytest.mark.parametrize("suffix", [".csv", ".bvh"])
@pytest.mark.parametrize("layout", ["ntu", "cornell_activity_set", "clock_ticks"])
def test_what_we_wrote_is_not_cleaned_or_moved_again(layout, suffix, tmp_path):
    take = load_take(saved(tmp_path, LAYOUTS[layout][0](), "source"))
    take = replace(take, positions=take.positions + np.array([1.0, 2.0, 0.5]))
    write_take(take, tmp_path / f"out{suffix}")
    again = load_take(tmp_path / f"out{suffix}")
    np.testing.assert_allclose(again.positions, take.positions, atol=1e-4)
    np.testing.assert_allclose(again.times, take.times, atol=1e-5)


def test_our_csv_keeps_gaps_confidence_hands_and_flatness(tmp_path):
    take = load_take(saved(tmp_path, LAYOUTS["openpose_folder"][0](), "source"))
    take.positions[:3], take.confidence[:3] = np.nan, 0
    take = replace(take, hand_states=np.arange(2 * len(take)).reshape(-1, 2) % 4)
    write_take(take, tmp_path / "out.csv")
    again = load_take(tmp_path / "out.csv")
    assert again.flat
    np.testing.assert_allclose(again.positions, take.positions, atol=1e-4)
    np.testing.assert_allclose(again.confidence, take.confidence, atol=0.006)
    np.testing.assert_array_equal(again.hand_states, take.hand_states)


def test_our_uncleaned_csv_is_cleaned_unless_that_is_turned_off(tmp_path):
    positions = dance().positions.copy()
    positions[20, JOINT["left_wrist"], 2] += 0.5
    write_take(replace(dance(), positions=positions), tmp_path / "out.csv", cleaned=False)
    assert "Removed spikes in 1 frame(s)." in load_take(tmp_path / "out.csv").notes
    np.testing.assert_allclose(
        load_take(tmp_path / "out.csv", ReadOptions(clean=False)).positions, positions, atol=1e-4
    )


def test_a_newer_csv_is_refused(tmp_path):
    write_take(dance(), tmp_path / "out.csv")
    with pytest.raises(Refusal, match="newer"):
        load_take(saved(tmp_path, (tmp_path / "out.csv").read_text().replace(",1,1,0\n", ",2,1,0\n")))
