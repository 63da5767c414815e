import pytest

from choreoscope.engine.film.labels import result_words
from choreoscope.engine.motion.skeleton import PARTS
from choreoscope.engine.network.opinion import second_opinion

COMPARED = {
    "corrections": [{"part": part, "kind": "shape"} for part in ("left_leg", "head", "left_arm")]
    + [{"part": "trunk", "kind": "timing"}],
    "lost": {"head": 3, "left_arm": 9, "trunk": 12},
}


def assessed(**shares):
    rest = (1 - sum(shares.values())) / (len(PARTS) - len(shares))
    return {"familiar": True, "score": 41.2, "uncertainty": 4.0, "parts": dict.fromkeys(PARTS, rest) | shares}


@pytest.mark.parametrize(
    ("shares", "words"),
    [
        ({"left_arm": 0.6}, "agrees that the main fault is in the left arm"),
        ({"right_arm": 0.4, "left_arm": 0.38}, "agrees that the main fault is in the left arm"),
        ({"left_leg": 0.6}, "agrees that the main fault is in the left leg"),
        ({"head": 0.6}, "would start with the correction to the head"),
        ({"trunk": 0.6}, "Look at the trunk too"),
        ({"trunk": 0.2}, "singles out no part"),
    ],
)
def test_one_line_says_what_the_network_adds_and_gives_no_second_score(shares, words):
    line = second_opinion(assessed(**shares), COMPARED)
    assert words in line and "41" not in line


def test_a_correction_of_both_arms_counts_for_each():
    both = {"corrections": [{"part": "left_arm", "kind": "shape", "side": "both"}], "lost": {"right_arm": 9}}
    assert "agrees that the main fault is in the right arm" in second_opinion(assessed(right_arm=0.6), both)
    assert "main fault is in the arms" in second_opinion(assessed(right_arm=0.5, left_arm=0.3), both)


def test_no_part_is_blamed_for_a_passage_that_was_left_out():
    stopped = {"corrections": [{"part": "trunk", "kind": "left_out"}], "lost": {"left_out": 54, "right_leg": 2}}
    assert "singles out no part" in second_opinion(assessed(right_leg=0.6), stopped)


def test_no_part_of_a_faultless_take_is_singled_out():
    assert "singles out no part" in second_opinion(assessed(head=0.6) | {"score": 99}, None)
    top_marks = assessed(trunk=0.6) | {"graded": True, "scale": [10, 44]}
    assert "singles out no part" in second_opinion(top_marks, COMPARED)


def test_a_take_that_was_mostly_hidden_is_told_so_and_not_called_strange():
    assert "Too little of the body" in second_opinion(assessed() | {"familiar": False, "seen": 0.36}, None)


def test_only_a_network_that_learnt_grades_and_trusts_itself_expects_one():
    graded = assessed(head=0.6) | {"graded": True, "scale": [10, 50]}
    assert second_opinion(graded, None).endswith("head. Your grades run from 10 to 50, and it expects 41 ± 4.")
    assert "41" not in second_opinion(graded | {"familiar": False}, COMPARED)


def test_a_label_keeps_one_headline_whatever_the_colours_show():
    compared = COMPARED | {"score": 91, "same_movement": True, "mirrored": False, "seen": 1, "notes": []}
    found = assessed(head=0.6) | {"mirrored": False}
    labels = [result_words(compared, found, colouring, 1) for colouring in ("DEVIATION", "ATTENTION")]
    assert labels == [("Score 91", []), ("Score 91", ["Network score 41 ± 4"])]
    assert result_words(compared, found | {"graded": True}, "ATTENTION", 1) == ("Score 91", ["Likely grade 41 ± 4"])
