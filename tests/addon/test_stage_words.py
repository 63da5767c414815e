from itertools import product

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.addon import language
from choreoscope.addon.language import translated
from choreoscope.addon.scene import stage
from choreoscope.addon.scene.overlays.drawing import Drawing
from choreoscope.addon.scene.overlays.wrapping import wrapped
from choreoscope.engine.compare import corrections
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.compare.result import Correction
from choreoscope.engine.compare.template import Beat
from choreoscope.engine.compare.wording import duration, misplacement
from choreoscope.engine.motion.segments import SEGMENT
from choreoscope.engine.motion.series import unit
from choreoscope.engine.motion.skeleton import PARTS
from choreoscope.engine.sample import Fault, choreography, perform, sample_dancer
from languages import english_in

AWKWARD_NAMES = ("Standard", "left knee", "in Bow, 1.0 to 2.0 s", "{number} left out.", "弓步")
"""For phrases: a user's words that look like ours."""


def faults_of_shape():
    poses = unit(np.random.default_rng(0).normal(size=(1500, 2, 1, len(SEGMENT), 3)))
    return {misplacement(part, *pair)[:2] for part in PARTS for pair in poses}


def corrections_in(phrase, faults):
    where = corrections._where(phrase, 1, 2.5)
    texts = [f"{subject} 20° {way}{where}" for subject, way in faults]
    for subject, way in (fault for fault in faults if fault[0].startswith("left")):
        one_side = Correction("left_arm", 1, 2.5, "", "shape", f"{subject} {way}", 20, phrase)
        texts.append(corrections._both_sides(one_side, one_side).text)
    lags = product((0.25, 0.5, 0.75, 1, 2.3), (None, Beat(60, 0)), ("late", "early"))
    return texts + [f"{duration(seconds, beat)} {fault}{where}" for seconds, beat, fault in lags]


@pytest.fixture(scope="module")
def faults():
    return faults_of_shape()


@pytest.mark.parametrize("phrase", ["", *AWKWARD_NAMES])
def test_every_correction_is_translated_but_not_its_phrase(spoken, faults, phrase):
    assert len(faults) == 2 * 2 * (2 + 3 * 6) + 4 * 4
    texts = corrections_in(phrase, faults)
    if phrase:
        texts += [f"this looks like another movement, not {phrase}"]
    else:
        texts += ["12% too slow throughout", "12% too fast throughout"]
    kinds = dict.fromkeys(texts, "shape")
    for what in (phrase, f"part of {phrase}") if phrase else ("1.0 to 2.5 s of the standard",):
        kinds |= {f"{what} left out": "left_out", f"{what} danced out of order": "order"}
    for text, kind in kinds.items():
        caption = translated(stage.caption_of({"text": text, "kind": kind}))
        assert (phrase in caption, english_in(caption, phrase)) == (True, []), text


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
    stage.focus_on(scene, stage.dancers(scene)[0], comparison.summary()["corrections"][0])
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
    assert wrapped("左膝偏低，右膝偏高。", 4, len) == ["左膝偏", "低，右膝", "偏高。"]
    assert wrapped("Late in Bow, 1.0 to 2.5 s", 20, len) == ["Late in Bow,", "1.0 to 2.5 s"]


@given(st.text("ab 。（左テー1.\n"), st.integers(1, 12))
def test_wrapping_loses_nothing_and_always_fits(text, room):
    lines = wrapped(text, room, len)
    assert "".join("".join(lines).split()) == "".join(text.split())
    assert all(len(line) <= room for line in lines)
