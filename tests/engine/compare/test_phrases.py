"""Suggesting and editing phrases, leaving one unscored, and tapping a tempo."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.batch import attempt
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.compare.phrasing import suggest_boundaries
from choreoscope.engine.compare.tapping import Taps
from choreoscope.engine.compare.template import Beat, Phrase, Template
from choreoscope.engine.errors import Refusal
from choreoscope.engine.jobs import phrases
from choreoscope.engine.jobs.standards import with_settings_of
from choreoscope.engine.sample import Fault, choreography
from support import HIP_HOP, danced, frames_of, joined, standard


def test_a_suggested_phrase_begins_where_a_new_movement_sets_off():
    template = replace(standard("Bow stance"), beat=None)
    assert suggest_boundaries(template)[:-1] == pytest.approx([each.start for each in template.phrases], abs=0.3)


def test_suggested_phrases_begin_on_the_beat():
    beat, (_, *starts, _) = standard().beat, suggest_boundaries(standard())
    counts = (np.array(starts) - beat.first) * beat.tempo / 60
    assert len(counts) > 1
    assert counts / 2 == pytest.approx((counts / 2).round(), abs=0.01)


def test_a_drill_is_divided_into_its_repetitions_and_its_bow_still_does_not_count():
    squat = danced(dancer=None).trimmed(*choreography(HIP_HOP).phrases["Squat"])
    template = make_template([joined(danced("Lion-head raise", dancer=None).trimmed(0, 3), *[squat] * 5)], "Drill")
    phrased = phrases.with_suggested_phrases(template, "ja")
    assert [each.name for each in phrased.phrases] == [f"フレーズ{number}" for number in range(1, 6)]
    assert phrased.without_bows == template.without_bows != (0, len(template.take))
    with_bow = phrases.add_phrase(phrased, 0, "Bow")
    assert with_bow.without_bows[0] == 0
    take = joined(*[danced(dancer=1).trimmed(*choreography(HIP_HOP).phrases["Squat"])] * 3)
    for each in (phrases.with_suggested_phrases(with_bow), phrases.score_phrase(with_bow, 0, False)):
        assert each.without_bows == template.without_bows
    assert compare(take, phrased).score == compare(take, template).score


EDITS = st.tuples(st.sampled_from(["add", "start", "end", "remove", "unscore"]), st.floats(-1, 17))


@given(st.lists(EDITS, min_size=3, max_size=12))
def test_phrases_always_follow_one_another_under_different_names(edits):
    template = standard()
    for kind, at in edits:
        edit, *values = {
            "add": (phrases.add_phrase, at),
            "start": (phrases.trim_phrase, at, False),
            "end": (phrases.trim_phrase, at, True),
            "remove": (phrases.remove_phrase, int(at / 3)),
            "unscore": (phrases.score_phrase, int(at / 3), False),
        }[kind]
        template = attempt(lambda: edit(template, *values)).value or template  # noqa: B023
    found = Template.unpack(template.pack()).phrases
    assert found == template.phrases
    assert all(a.end == b.start for a, b in pairwise(found))
    assert all(0 <= each.start <= each.end - phrases.SHORTEST_PHRASE < template.take.seconds for each in found)
    assert len({each.name for each in found}) == len(found)


def test_editing_at_the_playhead():
    template = phrases.add_phrase(phrases.add_phrase(replace(standard(), phrases=()), 8), 2)
    template = phrases.add_phrase(phrases.rename_phrase(template, 0, " Low  turn "), 5)
    template = phrases.trim_phrase(phrases.trim_phrase(template, 1, end=False), 7, end=True)
    assert [each[:2] for each in template.phrases] == [("Low turn", 1), ("Phrase 2", 5), ("Phrase 3", 7)]
    assert [each[:2] for each in phrases.remove_phrase(template, 1).phrases] == [("Low turn", 1), ("Phrase 2", 7)]
    with pytest.raises(Refusal, match="Another phrase"):
        phrases.rename_phrase(template, 1, "low turn")
    with pytest.raises(Refusal, match="must be scored"):
        phrases.score_phrase(replace(template, phrases=template.phrases[:1]), 0, False)


def test_a_markers_own_name_never_becomes_a_phrase():
    assert [each.name for each in standard().with_phrases({0: "Rise", 3: "F_203"}).phrases] == ["Rise", "Phrase 2"]
    stored = replace(standard(), phrases=(Phrase("F_01", 0, 3),)).pack()
    assert Template.unpack(stored).phrases[0].name == "Phrase 1"


@pytest.mark.parametrize("instead", ["shallow", "nothing", "another dance"])
def test_nothing_that_is_done_in_an_unscored_phrase_counts(instead):
    arm = Fault("lower", 40, "Groove", "left_arm")
    take = danced(HIP_HOP, arm, Fault("shallow", 0.6, "Squat"))
    first, last = (round(30 * each) for each in choreography(HIP_HOP).phrases["Squat"])
    before, after = frames_of(take, range(first)), frames_of(take, range(last, len(take)))
    middle = [frames_of(danced("Lion-head raise"), range(30, 200))] if instead == "another dance" else []
    take = take if instead == "shallow" else joined(before, *middle, after)
    scored, unscored = compare(take, standard()), compare(take, phrases.score_phrase(standard(), 2, False))
    assert [(each.part, each.phrase) for each in unscored.corrections] == [("left_arm", "Groove")]
    assert [each.score is None for each in unscored.phrase_marks] == [False, False, True, False, False]
    assert unscored.score > scored.score + 2


def test_what_is_unnamed_after_an_unscored_ending_is_not_scored_either():
    trimmed, take = phrases.trim_phrase(standard(), 12.3, end=True), danced().trimmed(0, 12)
    assert [each.kind for each in compare(take, trimmed).corrections] == ["left_out"]
    assert compare(take, phrases.score_phrase(trimmed, 4, False)).corrections == ()


def test_a_remade_standard_keeps_trims_and_what_is_unscored():
    old = phrases.trim_phrase(phrases.score_phrase(standard(), 2, False), 14, end=True)
    new = with_settings_of(old, make_template([danced(dancer=2)], "Again"))
    assert [each.scored for each in new.phrases] == [True, True, False, True, True]
    assert new.phrases[-1].end == pytest.approx(14, abs=0.5)


@pytest.mark.parametrize("speed", [1, 0.5])
def test_uneven_taps_with_a_missed_beat_give_the_tempo_and_where_it_falls(speed):
    taps, noise = Taps(), np.random.default_rng(0)
    taps.tap(0)  # From an earlier try.
    for count in (0, 1, 2, 4, 5, 6, 7, 8, 9, 10):
        moment = 0.2 + 0.6 * count + noise.normal(0, 0.02)
        taps.tap(100 + moment / speed, moment % 5, speed)  # The playhead loops.
        if count == 2:
            assert "Tap at least" in attempt(taps.beat).problem
    beat = taps.beat(Beat(60, 0.5))
    assert (beat.tempo, beat.first) == (pytest.approx(100, abs=1), pytest.approx(0.2, abs=0.04))


def test_a_correction_names_its_phrase_only_if_it_is_mostly_there():
    take, whole = danced(HIP_HOP, Fault("lean", 25, "Squat")), standard(HIP_HOP)
    found = compare(take, whole).corrections[0]
    starts = np.linspace(*found.standard_span, 5)[:-1]
    divided = whole.with_phrases({0: "Before"} | {float(start): f"Part {start:.1f}" for start in starts})
    assert (found.phrase, compare(take, divided).corrections[0].phrase) == ("Squat", "")
