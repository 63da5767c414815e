import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from choreoscope.engine.errors import Refusal
from choreoscope.engine.identity.deviation import GroupDeviation
from choreoscope.engine.identity.signature import Signature, signature
from choreoscope.engine.messages import translate
from choreoscope.engine.motion.segments import SEGMENT, SEGMENTS
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.sample import Dancer, Fault, choreography, perform
from choreoscope.engine.storage import Archive

DANCE = choreography("Horse stance")


@pytest.fixture
def group(danced):
    return [danced(number) for number in range(8)]


def strongest(found):
    return SEGMENTS[np.nanmean(found.strength, axis=0).argmax()]


@pytest.mark.parametrize("part", ["left_arm", "right_arm", "left_leg", "right_leg"])
def test_a_habit_planted_in_one_limb_is_the_one_shown(group, part):
    found = signature(
        perform(DANCE, Dancer(), faults=[Fault("straighten", -25, name, part) for name in DANCE.phrases]), group
    )
    assert strongest(found).part == part
    assert found.sentences[0].lower().startswith(part.split("_")[0])


def test_a_habit_in_one_phrase_shows_there_on_the_takes_own_frames(group):
    take = perform(DANCE, Dancer(), faults=[Fault("straighten", 30, "Punches", "left_leg")], fps=50)
    found, (start, end) = signature(take, group), DANCE.phrases["Punches"]
    assert found.strength.shape == (len(take), len(SEGMENTS))
    shin = found.strength[:, SEGMENT["left_shin"]]
    assert shin[(take.times > start) & (take.times < end)].min() > 3 > np.nanmax(shin[take.times < start - 1])
    words = re.fullmatch(r"Left knee (\d+)° straighter than the group, from (\S+) to (\S+) s\.", found.sentences[0])
    assert list(map(float, words.groups())) == pytest.approx([30, start, end], rel=0.12)


def test_a_habit_of_both_sides_is_one_sentence(group):
    sentences = signature(perform(DANCE, Dancer(depth=1.4)), group).sentences
    assert re.fullmatch(r"Knees \d+° deeper than the group\.", sentences[0])
    assert sum("nee" in sentence for sentence in sentences) == 1


def test_a_dancer_in_the_middle_of_the_group_has_no_habit_whatever_their_tempo_and_side(group):
    slow = replace(plain := perform(DANCE, Dancer()), times=plain.times * 1.05)
    found = signature(slow, [take.mirrored() for take in group[:4]] + group[4:])
    assert found.sentences == ("Nothing sets this dancer clearly apart from the group.",)
    assert np.nanmean(found.strength) < 1


def test_further_takes_tell_a_slip_from_a_habit(group):
    slip = perform(DANCE, Dancer(), faults=[Fault("straighten", 30, "Punches", "left_leg")])
    own = [perform(DANCE, Dancer(looseness=0.3), seed) for seed in (1, 2)]
    assert np.nanmax(signature(slip, group).strength) > 2 * np.nanmax(signature(slip, group, own).strength)


def test_a_curled_hand_shows_on_the_forearm(group):
    take = perform(DANCE, Dancer())
    positions = take.positions.copy()
    hand, wrist, tip = (JOINT[f"right_{name}"] for name in ("hand", "wrist", "hand_tip"))
    positions[:, tip] = positions[:, hand] + np.cross(positions[:, hand] - positions[:, wrist], (0.3, 0.5, 0.8))
    found = signature(replace(take, positions=positions), group)
    assert strongest(found).name == "right_forearm"
    assert re.match(r"Right hand curled \d+° more", found.sentences[0])


def test_hand_states_are_used_where_the_sensor_gives_them(group):
    def with_hands(take, left):
        return replace(take, hand_states=np.tile([left, 1], (len(take), 1)))

    found = signature(with_hands(perform(DANCE, Dancer()), 2), [with_hands(take, 1) for take in group])
    assert found.sentences == ("Left hand closed for 100% more of the time than the group.",)


def test_an_untracked_segment_has_no_strength(group):
    positions = group[0].positions.copy()
    positions[:, JOINT["left_foot"]] = np.nan
    take = replace(group[0], positions=positions, confidence=np.isfinite(positions[..., 0]) * 1.0)
    assert np.flatnonzero(np.isnan(signature(take, group[1:]).strength).all(axis=0)) == [SEGMENT["left_foot"]]


def test_strength_is_in_sample_standard_deviations():
    own, group = (np.multiply.outer(values, np.ones((20, 1, 1))) for values in ([25.0], [7.0, 10.0, 13.0]))
    difference, strength = GroupDeviation(own, group, noise=np.ones(1)).in_windows(2)
    assert difference == pytest.approx(15)
    assert strength == pytest.approx(5)


def test_a_signature_survives_packing(group):
    found = signature(group[0], group[1:])
    unpacked = Signature.unpack(found.pack())
    assert unpacked.sentences == found.sentences
    np.testing.assert_array_equal(unpacked.strength, found.strength)


@pytest.mark.parametrize(
    ("dancer", "japanese"),
    [
        (Dancer(depth=1.4), r"両ひざ：グループより\d+°深く曲がっている"),
        (Dancer(), "グループとはっきり違う点はありません"),
    ],
)
def test_an_unpacked_signature_can_still_be_translated(group, dancer, japanese):
    unpacked = Signature.unpack(signature(perform(DANCE, dancer), group).pack())
    assert re.fullmatch(japanese, translate(unpacked.sentences[0], "ja"))


@pytest.mark.parametrize(
    ("version", "stored"),
    [
        (1, "Knees 14° deeper than the group."),
        (
            2,
            {
                "template": "{subject} {way} than the group.",
                "values": {
                    "subject": {"template": "Knees", "values": {}},
                    "way": {"template": "{size}° deeper", "values": {"size": 14}},
                },
            },
        ),
    ],
)
def test_each_version_of_a_signature_loads(version, stored):
    packed = Archive("signature", version).pack({"sentences": [stored]}, {"strength": np.ones((3, len(SEGMENTS)))})
    assert Signature.unpack(packed).sentences == ("Knees 14° deeper than the group.",)


def test_a_group_of_one_and_a_whole_lesson_are_refused(group):
    with pytest.raises(Refusal, match="two takes by other dancers"):
        signature(group[0], group[1:2])
    with pytest.raises(Refusal, match="up to 5 minutes"):
        signature(replace(group[0], times=group[0].times * 100), group[1:])


def test_panels_can_import_these_without_the_heavy_libraries():
    code = (
        "import sys; from choreoscope.engine.identity import roster, signature, style;"
        "print(*{'sklearn', 'scipy', 'torch'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
