import json
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from in_blender import staged

from choreoscope.addon import language
from choreoscope.addon.language import translated
from choreoscope.addon.scene import stage
from choreoscope.addon.scene.figure import dancers
from choreoscope.addon.scene.overlays.drawing import Drawing
from choreoscope.addon.scene.staging import staging_of
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.judge.misplacement import find_misplacement
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.compare.result import Correction
from choreoscope.engine.film.wrapping import wrap_text
from choreoscope.engine.messages import Message, translate
from choreoscope.engine.motion.segments import SEGMENT
from choreoscope.engine.motion.series import unit
from choreoscope.engine.motion.skeleton import PARTS
from choreoscope.engine.sample import Fault, choreography, perform, sample_dancer
from languages import english_in
from support import CRANE, danced

AWKWARD_NAMES = ("Standard", "left knee", "in Bow, 1.0 to 2.0 s", "{number} left out.", "弓步")
"""For phrases: a user's words that look like ours."""


@pytest.fixture(scope="module")
def faults():
    """The side, subject and direction of every fault of shape."""
    poses = unit(np.random.default_rng(0).normal(size=(1500, 2, 1, len(SEGMENT), 3)))

    def misplaced(part, take, standard):
        return find_misplacement(part, take, standard, np.ones(take.shape[:2]), np.arange(len(take)), slice(None))

    swings = unit(np.random.default_rng(0).normal(size=(40, 2, 30, len(SEGMENT), 3)) * [[[[[1]]], [[[0.1]]]]] + 0.3)
    poses = [*poses, *swings, *swings[:, ::-1], *zip(swings[:, 0], swings[::-1, 0], strict=True)]
    found = {(part.rpartition("_")[0], *misplaced(part, *pair)[:2]) for part in PARTS for pair in poses}
    return found | {("both", *fault[1:]) for fault in found if fault[0]}


def corrections_in(phrase, faults):
    made = partial(Correction, "trunk", 1, 2.5, phrase=phrase)
    found = [made("shape", way, side, subject, 20, stated_size=20) for side, subject, way in faults]
    lags = product((0.25, 0.5, 0.75, 1, 2.3), (False, True), ("late", "early"))
    found += [made("timing", way, size=lag, stated_size=lag, in_beats=beats) for lag, beats, way in lags]
    found += [made(kind, standard_span=(1, 2)) for kind in ("left_out", "order")]
    if not phrase:
        return found + [made("tempo", way, size=0.25, stated_size=0.2) for way in ("slow", "fast")]
    return found + [made(kind, names=(phrase,)) for kind in ("left_out", "order", "other_movement")]


@pytest.mark.parametrize("phrase", ["", *AWKWARD_NAMES])
def test_every_correction_is_translated_but_not_its_phrase(spoken, faults, phrase):
    assert len(faults) == 3 * 2 * (2 + 3 * 6 + 3) + 4 * 4 + 2 * 3
    whole_dance = [("height", "low"), ("hold", "short"), *product(["travel"], ("astray", "short", "far"))]
    found = [Correction("trunk", 1, 2.5, *each, phrase=phrase) for each in whole_dance]
    for correction in corrections_in(phrase, faults) + found + ([] if phrase else [Correction("trunk", 0, 9, "side")]):
        assert english_in(translated(correction.fault) + translated(correction.cue)) == [], correction.fault
        for words in map(translated, (correction.text, correction.caption)):
            assert (phrase in words, english_in(words, phrase)) == (True, []), correction.text


@pytest.mark.parametrize("phrase", ["", *AWKWARD_NAMES])
def test_a_version_1_correction_keeps_its_words_and_regains_its_fields(faults, phrase):
    for correction in corrections_in(phrase, faults):
        record = json.loads(json.dumps(correction.summary()))
        old = {key: value for key, value in record.items() if key not in ("side", "subject", "direction")}
        read = Correction.from_record(old, standard=phrase)
        assert read.summary() == record
        needs_more = correction.in_beats or (correction.kind in ("left_out", "order") and not phrase)
        assert bool(read.stored_text) == needs_more
        assert Correction.from_record(json.loads(json.dumps(read.to_record()))) == read


def test_a_version_1_stage_shows_its_correction_in_the_chosen_language(scene, spoken):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "stored" / "version-1" / "stage.blend"))
    (figure,) = dancers(bpy.context.scene)
    (correction,) = figure.corrections()
    assert (correction,) == figure.comparison().corrections
    assert correction.caption == "Lift the left arm higher: left arm 43° too low in Rise, 0.0 to 1.5 s"
    assert english_in(translated(correction.caption) + translated(figure.comparison().notes[0])) == ["Rise"]
    assert figure.verdict() == figure.summary("take")["verdict"]
    assert english_in(translated(figure.verdict())) == []


def test_messages_survive_saving_and_reopening(scene, spoken, tmp_path):
    (figure,) = staged(scene, CRANE, danced(CRANE, Fault("lower", 40, "Crane stance")))
    note = Message("Often untracked, and not judged then: {parts}.", parts=Message("head"))
    figure.store("signature", None, {"sentences": [note]})
    stage.focus_on(scene, figure, figure.corrections()[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "class.blend"), copy=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "class.blend"))
    (figure,) = dancers(bpy.context.scene)
    assert figure.corrections() == figure.comparison().corrections
    texts = [*figure.summary("signature")["sentences"], *figure.comparison().notes]
    for text in (*texts, figure.summary("comparison")["corrections"][0]["text"], staging_of(bpy.context.scene).caption):
        assert english_in(translate(text, spoken), "Crane stance") == []


def test_the_stage_is_in_the_chosen_language_and_names_are_untouched(scene, spoken):
    dance = choreography("Horse stance")
    template = make_template([perform(dance, sample_dancer(0))], "Standard").with_phrases({0: "Head"})
    take = perform(dance, sample_dancer(1), faults=[Fault("lower", 40, list(dance.phrases)[1])])
    comparison = compare(take, template)
    figure = stage.add_take(scene, take, "Dancer")
    stage.set_standard(scene, template)
    stage.keep_comparison(figure, comparison)
    stage.arrange(scene, charts=True)

    def english_on_stage():
        return {word for item in scene.objects if item.type == "FONT" for word in english_in(item.data.body)}

    assert english_on_stage() == {"Dancer", "Head", "Standard"}
    stage.focus_on(scene, dancers(scene)[0], comparison.corrections[0])
    assert english_on_stage() == {"Dancer", "Head"}
    language.choose_language("")
    stage.arrange(scene)
    assert {"arm", "low", "Deviation"} <= english_on_stage()


def test_chinese_characters_keep_their_strokes_on_stage(scene):
    words = Drawing(scene.collection, 0).text("使", 0, 0, 1)

    def ink():
        return sum(face.area for face in words.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh().polygons)

    shown, words.data.offset = ink(), 0
    assert shown >= ink() > 0.1


def test_lines_break_between_characters_but_not_before_punctuation_or_within_a_span():
    assert wrap_text("左膝偏低，右膝偏高。", 4, len) == ["左膝偏", "低，右膝", "偏高。"]
    assert wrap_text("Late in Bow, 1.0 to 2.5 s", 20, len) == ["Late in Bow,", "1.0 to 2.5 s"]


@given(st.text("ab 。（左テー1.\n"), st.integers(1, 12))
def test_wrapping_loses_nothing_and_always_fits(text, room):
    lines = wrap_text(text, room, len)
    assert "".join("".join(lines).split()) == "".join(text.split())
    assert all(len(line) <= room for line in lines)


def test_remarks_on_a_score_go_under_it_and_leave_it_its_size(scene):
    plain, *_ = takes = [danced(CRANE, dancer=each) for each in range(7)]
    staged(scene, CRANE, replace(plain.mirrored(), bodies=2), *takes[1:])
    words = [each.data for each in scene.objects if each.type == "FONT"]
    assert len({round(each.size, 2) for each in words if each.body.startswith("Score")}) == 1
    assert ["mirrored" in each.body for each in words if "2 people in view" in each.body] == [True]
