from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from choreoscope.engine.compare.template import Place
from choreoscope.engine.motion.group import Group
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.props.paths import LINKS_PER_SPAN, prop_path
from choreoscope.engine.sample import Fault, team_choreography
from choreoscope.engine.studio.starter import starter_team_template
from choreoscope.engine.teams.carrying import judge_prop
from choreoscope.engine.teams.comparison import compare_team
from support import DRAGON, LION, team_danced

LOW_HEAD = {0: [Fault("sag", 0.3, "Raise")]}


@cache
def standard(dance):
    return starter_team_template(team_choreography(dance))


def test_every_role_of_a_sample_standard_says_that_it_is_synthetic():
    assert all(each.is_synthetic for each in standard(LION).role_templates)


def prop_cues(dance, takes):
    result = compare_team(Group.of(takes), standard(dance))
    return [cue for cue in result.cues if cue.kind == "prop"]


def third_pole(takes):
    """How high the dragon on stage is there, at the end."""
    path = prop_path("dragon", np.stack([take.positions for take in takes], axis=1), 30)
    return path.tracks["body"].places[-1, 2 * LINKS_PER_SPAN, 2] * path.size


def test_a_dragon_that_sags_or_bunches_names_who_does_it_and_spares_who_is_only_late():
    faults = {2: [Fault("sag", 0.3, "Rise")], 5: [Fault("close", 0.55, "Swimming")]}
    takes = team_danced(DRAGON, faults | {7: [Fault("late", 0.35, "Figure of eight")]}, seed=3)[::-1]
    cues = {cue.called("IHGFEDCBA"): cue for cue in prop_cues(DRAGON, takes)}
    assert set(cues) == {"C: Lift your pole", "F: Leave the dragon more room in front of you"}
    sag, bunch = (cues[name].measured.values for name in sorted(cues))
    drop = third_pole(team_danced(DRAGON, seed=3)) - third_pole(takes[::-1])
    assert (sag["fault"].values["metres"], sag["phrase"]) == (pytest.approx(drop, abs=0.05), "Rise")
    assert bunch["fault"].values["metres"] == pytest.approx(0.55, abs=0.1)


def test_one_who_crowds_on_a_bend_is_told_only_that_even_beside_an_empty_place():
    takes = [take.trimmed(0, 5) for take in team_danced(DRAGON, {5: [Fault("close", 0.6, "Swimming")]}, seed=3)]
    result = compare_team(Group.of(takes[:4] + takes[5:]), standard(DRAGON))
    assert [each.role for each in result.members] == [0, 1, 2, 3, 5, 6, 7, 8]
    found = [each for each in result.members[4].comparison.corrections if each.kind != "left_out"]
    assert [(each.kind, each.direction) for each in found] == [("formation", "gap_behind")]


def test_a_low_lions_head_is_the_heads_fault_and_costs_points():
    group = Group.of(team_danced(LION, LOW_HEAD))
    result, bare = (compare_team(group, each) for each in (standard(LION), replace(standard(LION), prop="")))
    (cue,) = (cue for cue in result.cues if cue.kind == "prop")
    assert (cue.who, cue.advice) == ((0,), "Hold the lion's head higher")
    assert result.score == pytest.approx(bare.score - cue.points) and cue.points > 2
    assert result.cues == (cue,) != bare.cues  # It is said in place of the low arms.


def test_children_are_not_told_to_reach_as_high_as_adults():
    assert prop_cues(LION, [replace(take, positions=0.7 * take.positions) for take in team_danced(LION)]) == []


def test_hands_that_were_guessed_or_that_the_teacher_excused_are_not_judged():
    head, tail = team_danced(LION, LOW_HEAD)
    result = compare_team(Group.of([head, tail]), standard(LION))
    guessed = np.where(np.isin(np.arange(len(JOINT)), [JOINT["left_wrist"], JOINT["right_wrist"]]), 0.3, 1)
    assert judge_prop([replace(head, confidence=head.confidence * guessed), tail], standard(LION), result) == []
    excused = replace(standard(LION), unjudged=(Place("left_arm", 5, 11), Place("right_arm", 5, 11)))
    assert judge_prop([head, tail], excused, result) == [] != judge_prop([head, tail], standard(LION), result)
